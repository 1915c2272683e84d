import { expect, test } from 'vitest';
import { openConsole } from '../support/console.js';
import { startWorld } from '../support/world.js';
import { openBrowser } from './console-browser.js';

const MIRRORED = ['vouchers', 'gl-balances', 'receivables', 'receivables-summary', 'sales-deliveries', 'stock-summary'];

test('finance signs the gaps of a tie-out, finds a deleted bill, and another by its last digits while Kingdee hangs', async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 12, months: 3 }, unknownKeys: 'accepted' },
    strategies: Object.fromEntries(MIRRORED.map((use) => [use, { use }])),
  });
  const { company, settings } = world.galaxy;
  const month = company.periods.at(-2);
  company.unpostVoucher(month);
  const sold = company.answers
    .stockMovements()
    .filter(({ form, date }) => form === 'SAL_OUTSTOCK' && date.startsWith(month));
  const { warehouse, warehouseName } = sold[0];
  world.galaxy.hideWarehouse(warehouse);
  for (const name of MIRRORED) await world.ok('backfill', name);
  const site = await openConsole(world);
  const { page, errors, press, type, showing, look, measure } = await openBrowser(world, site.url);

  await look('tie-outs', `/tie-outs/${month}`);
  for (const words of [
    '勾稽相符',
    '已审核但未过账',
    '没有策略同步 其他应收单',
    '缺少勾稽所需的数据',
    new RegExp(`报表中有\\S*${warehouseName}`),
  ])
    await showing(words);
  await press('checkbox', /./, 'Space');
  await type('差额说明', '收款单尚未同步');
  await press('button', '签认所选差额');
  await showing('已签认 1 项');
  await look('tie-outs-signing');
  await type('差额说明', '同上');
  await press('button', /签认全部/);
  await showing('差额已签认');

  await press('link', '本月全部项目');
  await page.locator('#tie-outs').getByText('差额已签认').waitFor();

  const [{ FID: id, FBillNo: number, FCustomerID_FName: customer }] = await world.sql('SELECT * FROM receivable');
  world.galaxy.form('AR_receivable').delete(id);
  await world.ok('sync', 'receivables', '--allow-deletes');
  await press('link', '查单据');
  await type('单据编号', `${number.slice(0, 2)} ${number.slice(2, 4)}\u200B${number.slice(4)}`);
  await page.keyboard.press('Enter');
  await page.locator('#removed').getByText(customer).waitFor();
  await look('bill-deleted');

  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  settings.beforeQuery = () => answered;
  const [{ FBillNo: billNo }] = await world.sql('SELECT FBillNo FROM sales_delivery');
  await look('search-ending', `/bills?number=${billNo.slice(-4)}`);
  await press('link', new RegExp(billNo));
  await showing('金蝶尚未响应');
  await measure('bill-waiting');
  answer();
  await showing('目标表中的数据与金蝶一致');
  expect(await page.getByText('金蝶尚未响应').count()).toBe(0);
  expect(errors).toEqual([]);
});
