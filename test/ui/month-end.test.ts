import { expect, test } from 'vitest';
import { openConsole } from '../support/console.js';
import { MARCH, openWorkbook } from '../support/workbook.js';
import { onTemporal, OUT } from '../support/world.js';
import { openBrowser } from './console-browser.js';

test('finance proves, repairs and closes a whole month, and deals with what changes afterwards', async () => {
  const uses = ['receivables', OUT, 'inventory', 'keep-alive'];
  const world = await onTemporal({
    galaxy: { data: { AR_receivable: { bills: 0 }, STK_TRANSFEROUT: { bills: 2 }, STK_Inventory: { bills: 3 } } },
    strategies: Object.fromEntries(uses.map((use) => [use, { use }])),
  });
  for (const id of world.out.ids()) world.out.edit(id, { FDate: '2025-07-07T00:00:00' }, null);
  const form = world.galaxy.form('AR_receivable');
  const header = { FDate: `${MARCH}-10T00:00:00`, FSetAccountType: '1', FWrittenOffStatus: 'A' };
  const lines = [{ FAllAmountFor_D: '102120' }, { FAllAmountFor_D: '153966.82' }];
  const create = () => form.create({ status: 'C', header, lines, stamp: '2026-04-02T09:00:00' });
  const [deleted, unaudited, paid] = Array.from({ length: 7 }, create);
  // It is settled, since the sync before a proof would read an open bill again and repair it.
  const edited = form.create({
    ...{ status: 'C', header: { ...header, FWrittenOffStatus: 'C' }, stamp: '2026-04-02T09:00:00' },
    lines: lines.map((line) => ({ ...line, FNoReceiveAmount: '0' })),
  });
  await world.ok('backfill', '--all');
  await world.sql('UPDATE receivable SET FPriceQty = 999 WHERE FID = ?', [edited.id]);
  const site = await openConsole(world);
  const { page, errors, showing, showsGreen, look } = await openBrowser(world, site.url);
  const click = (role, name) => page.getByRole(role, { name, exact: true }).first().click();

  await page.goto(`/months?month=${MARCH}`);
  await showing('共 2 项，已结账 0 项');
  await click('button', '全部核对');
  await showing(edited.number);
  await showing('本月无单据');
  await look('whole-month');
  await click('button', '修复并重新核对');
  await showing('开始核对，已提交');
  await click('button', '确认本月没有业务');
  await click('button', '将一致的 2 项结账');
  await showing('共 2 项，已结账 2 项');
  const [download] = await Promise.all([page.waitForEvent('download'), click('link', '下载本月 Excel 报告')]);
  const book = await openWorkbook(await download.path());
  expect(book.names.slice(0, 4)).toEqual(['核对结论', '1. 应收单', '2. 分步式调出单', '3. 即时库存']);
  expect(book.facts()).toMatchObject({ 'keep-alive': '', 结账情况: '共 2 项，已结账 2 项' });

  form.delete(deleted.id);
  form.unaudit(unaudited.id);
  form.edit(paid.id, { FWrittenOffStatus: 'C' });
  await world.ok('sync', 'receivables');
  await click('link', '应收单（receivables）');
  await showing('结账后有 2 处变动，其中 2 处尚未确认');
  await showing('-256,086.82');
  await showing('-512,173.64');
  await showing('完全核销');
  await look('late-changes');
  await click('button', '全部确认（2 处）');
  await showing('已确认 2 处变动。');
  await click('link', '反结账');
  await showing('反结账吗？');
  await look('reopen');
  await click('button', '反结账');
  await showing('核对之后本月又有变动');
  expect(await page.locator('#proof .notice.good, #close button:visible').count()).toBe(0);
  await click('button', '重新核对');
  await click('button', '结账');
  await showing('结账后没有变动。');
  expect(await showsGreen()).toBe(true);
  expect(errors).toEqual([]);
});
