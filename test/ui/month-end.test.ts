import { expect, test } from 'vitest';
import { openConsole } from '../support/console.js';
import { MARCH, openWorkbook } from '../support/workbook.js';
import { holdPagesAfter, onTemporal, OUT } from '../support/world.js';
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
  const lines = ['102120', '153966.82'].map((FAllAmountFor_D) => ({
    FAllAmountFor_D,
    'FMaterialID.FNumber': 'M-0001',
  }));
  const create = () => form.create({ status: 'C', header, lines, stamp: '2026-04-02T09:00:00' });
  const [deleted, unaudited, paid, refused, recent] = Array.from({ length: 7 }, create);
  // It is settled, since the sync before a proof would read an open bill again and repair it.
  const edited = form.create({
    ...{ status: 'C', header: { ...header, FWrittenOffStatus: 'C' }, stamp: '2026-04-02T09:00:00' },
    lines: lines.map((line) => ({ ...line, FNoReceiveAmount: '0' })),
  });
  await world.ok('backfill', '--all');
  await world.sql('UPDATE receivable SET FPriceQty = 999 WHERE FID = ?', [edited.id]);
  // No sync has seen this, so a proof that did not sync first would be unproven.
  form.editLine(recent.id, recent.lineIds[0], { FAllAmountFor_D: '1' });
  const site = await openConsole(world);
  const { page, errors, showing, showsGreen, look } = await openBrowser(world, site.url);
  const click = (role, name) => page.getByRole(role, { name, exact: true }).first().click();

  await page.goto(`/months?month=${MARCH}`);
  await showing('共 2 项，已结账 0 项');
  await click('button', '全部核对');
  await showing(edited.number);
  await showing('本月无单据');
  expect(await page.getByText(recent.number).count()).toBe(0);
  await look('whole-month');
  await click('button', '修复并重新核对');
  await showing('开始核对，已提交');
  await click('button', '确认本月没有业务');
  await click('button', '将一致的 2 项结账');
  await showing('共 2 项，已结账 2 项');
  async function download(link) {
    const [file] = await Promise.all([page.waitForEvent('download'), click('link', link)]);
    return openWorkbook(await file.path());
  }
  const book = await download('下载本月 Excel 报告');
  expect(book.names.slice(0, 4)).toEqual(['核对结论', '1. 应收单', '2. 分步式调出单', '3. 即时库存']);
  expect(book.facts().结账情况).toBe('共 2 项，已结账 2 项');
  expect(book.rows('核对结论').find(([name]) => name === 'keep-alive')[2]).toContain('未核对');

  form.delete(deleted.id);
  form.unaudit(unaudited.id);
  form.edit(paid.id, { FWrittenOffStatus: 'C' });
  form.editLine(refused.id, refused.lineIds[1], { FPriceQty: '十二' });
  await world.kdflow('sync', 'receivables');
  world.galaxy.rename('material', 'M-0001', '改名后的物料');
  await world.kdflow('reconcile', 'receivables');
  await click('link', '应收单（receivables）');
  await showing('结账后有 2 处变动，其中 2 处尚未确认');
  await showing('-256,086.82');
  await showing('-512,173.64');
  await showing('完全核销');
  await showing('1 处变动无法写入中间库');
  expect(await page.getByText('改名后的物料').count()).toBe(1);
  await look('late-changes');
  await click('button', '全部确认（2 处）');
  await showing('已确认 2 处变动。');
  await click('link', '反结账');
  await showing('反结账吗？');
  await look('reopen');
  await click('button', '反结账');
  await showing('核对之后本月又有变动');
  expect(await page.locator('#proof .notice.good, #close button:visible').count()).toBe(0);
  form.editLine(refused.id, refused.lineIds[1], { FPriceQty: '12' });
  await click('button', '重新核对');
  await click('button', '结账');
  await showing('结账后没有变动。');
  expect(await showsGreen()).toBe(true);
  const signed = await download('下载 Excel 报告');
  expect([signed.verdict().split(':')[0], signed.names.includes('结账后变动')]).toEqual(['与金蝶一致', false]);

  // The month that is under way has one bill, and cannot be closed while it is being proved.
  const today = world.galaxy.now().slice(0, 10);
  form.create({ status: 'C', header: { ...header, FDate: `${today}T00:00:00` }, lines });
  await page.goto(`/months?month=${today.slice(0, 7)}`);
  await click('button', '开始核对');
  await showing('尚未结束');
  await click('link', '应收单（receivables）');
  const held = holdPagesAfter(world, 0);
  await click('button', '重新核对');
  await showing('正在核对');
  expect(await page.locator('#close button:visible').count()).toBe(0);
  held.open();
  await page.getByRole('button', { name: '结账', exact: true }).waitFor();
  expect(errors).toEqual([]);
});
