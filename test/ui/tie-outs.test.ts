import { expect, test } from 'vitest';
import { openConsole } from '../support/console.js';
import { startWorld } from '../support/world.js';
import { openBrowser } from './console-browser.js';

const MIRRORED = ['vouchers', 'gl-balances', 'receivables', 'receivables-summary', 'sales-deliveries'];

test('finance signs the gaps of a tie-out, and finds a bill by its last digits while Kingdee hangs', async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 12, months: 3 }, unknownKeys: 'accepted' },
    strategies: Object.fromEntries(MIRRORED.map((use) => [use, { use }])),
  });
  const { company, settings } = world.galaxy;
  const month = company.periods.at(-2);
  company.unpostVoucher(month);
  for (const name of MIRRORED) await world.ok('backfill', name);
  const site = await openConsole(world);
  const { page, errors, press, type, showing, look, measure } = await openBrowser(world, site.url);

  await look('tie-outs', `/tie-outs/${month}`);
  for (const words of ['勾稽相符', '已审核但未过账', '没有策略同步 存货收发存汇总表', '有差额']) await showing(words);
  await press('checkbox', /./, 'Space');
  await type('差额说明', '收款单尚未同步');
  await press('button', '签认所选差额');
  await showing('已签认 1 项');
  await look('tie-outs-signing');
  await type('差额说明', '同上');
  await press('button', /签认全部/);
  await showing('差额已签认');

  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  settings.beforeQuery = () => answered;
  const { billNo } = company.answers.netSales().find(({ form }) => form === 'SAL_OUTSTOCK');
  await look('search-ending', `/bills?number=${billNo.slice(-4)}`);
  await press('link', new RegExp(billNo));
  await showing('金蝶尚未响应');
  await measure('bill-waiting');
  answer();
  await showing('目标表中的数据与金蝶一致');
  expect(await page.getByText('金蝶尚未响应').count()).toBe(0);
  expect(errors).toEqual([]);
});
