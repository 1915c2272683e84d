// The practice company's month, read in Chinese by someone who has never seen the config.
import { expect, onTestFinished, test } from 'vitest';
import { openHub } from '../../activities/hub/open.js';
import { latestOfMonth } from '../../activities/months/admin/index.js';
import { differencesList } from '../../activities/months/workbook/lists.js';
import { loadConfig } from '../../strategies/load/index.js';
import { openConsole } from '../support/console.js';
import { prove } from '../support/workbook.js';
import { startWorld } from '../support/world.js';

const USES = [
  'receivables',
  'receivable-plans',
  'receipts',
  'vouchers',
  'gl-balances',
  'account-balances',
  'stock-summary',
];
/** A field's key, SQL, a cron line, a row's key or id, a report's input, or a bare status code. */
const JARGON =
  /\bF[A-Z][a-z]\w*|\bF[A-Z]{3,}(?![A-Z]*\d)|\b(AND|COALESCE|cron)\b|<>|\* \*|\d\|\d|行内码|分录内码|BD_|GENERAL|(状态|类型) [A-D1-3] /;

test('no page and no sheet shows a field, a code, an id, SQL or cron, and a total that differs is above the signatures', async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 10, months: 2 }, unknownKeys: 'accepted' },
    strategies: Object.fromEntries(USES.map((use) => [use, { use, schedule: undefined }])),
    sections: { language: 'zh' },
  });
  const { galaxy, ok, sql } = world;
  const month = galaxy.company.periods.at(-2);
  const form = galaxy.form('AR_receivable');
  const header = { FDate: `${month}-10T00:00:00`, FSetAccountType: '1', FWrittenOffStatus: 'C' };
  const inYen = { ...header, 'FCurrencyID.FNumber': 'PRE004' };
  const create = (header, ...amounts: string[]) =>
    form.create({
      status: 'C',
      header,
      lines: amounts.map((FAllAmountFor_D) => ({ FAllAmountFor_D, FNoReceiveAmount: '0' })),
    });
  const [yen, deleted, refused] = [create(inYen, '5000', '7000'), create(header, '10.5'), create(header, '1', '2')];
  galaxy.rename('currency', 'PRE004', '日本日圆');
  await ok('backfill', '--all');
  await ok('prove', '--all', '--month', month, '--out', 'proof.xlsx');
  await ok('close', '--all', '--month', month, '--by', '王会计');

  form.editLine(yen.id, yen.lineIds[1], { FAllAmountFor_D: '8200' });
  form.editLine(refused.id, refused.lineIds[1], { FPriceQty: '十二' });
  form.delete(deleted.id);
  const neverWritten = create({ ...header, FDate: '2020-01-10T00:00:00' }, '3', '4');
  form.editLine(neverWritten.id, neverWritten.lineIds[1], { FPriceQty: '十三' });
  galaxy.company.addVoucher({ period: month, debit: '1001', credit: '4001', amount: '12.3' });
  for (const name of USES) await world.kdflow('sync', name);
  // The last of this report's several hundred totals.
  await sql('UPDATE account_balance SET FENDCREDIT = 77.7 WHERE period = ? ORDER BY row_key DESC LIMIT 1', [month]);
  const { book } = await prove(world, '--all', '--month', month, '--no-sync');

  for (const name of book.names) expect(book.rows(name).flat().join(' '), name).not.toMatch(JARGON);
  expect(book.names.slice(0, 3)).toEqual(['核对结论', '1. 应收单', '2. 应收单收款计划']);
  expect(
    book
      .rows('核对结论')
      .find(([name]) => name === '1. 应收单')
      .slice(2, 4),
  ).toEqual(['无法确认', '已结账，2 处变动待确认']);
  expect(book.rows('1. 应收单')[0][0]).toMatch(/^\d{4} 年 \d+ 月应收单核对报告$/);
  expect(book.facts('1. 应收单').计入条件).toBe('单据状态为“已审核”，作废状态不是“已作废”，套件的金额只计一次');
  expect(book.rows('1. 应收单')).toContainEqual([
    '有效单据',
    '价税合计',
    '日本日圆 / 业务应收',
    { number: '13200' },
    { number: '13200' },
    { number: '0' },
  ]);
  expect(book.list('结账后变动')).toContainEqual(
    expect.objectContaining({ 单据编号: yen.number, 行号或项目: { number: '2' }, 字段: '价税合计' }),
  );
  const balances = book.rows('6. 科目余额表');
  const differing = balances.findIndex((row) => row[4]?.number === '77.7');
  const signatures = balances.findIndex(([first]) => first === '制表人');
  expect([differing > 0, differing < signatures, signatures < 50, balances.length > 200]).toEqual([
    true,
    true,
    true,
    true,
  ]);

  const site = await openConsole(world);
  const bill = ({ number }) => `/strategies/receivables/bill?number=${number}`;
  const pages = {
    '/': `${refused.number} (计价数量)`,
    [`/months?month=${month}`]: '查看异常数据',
    [`/months/receivables/${month}`]: '第 2 行 · 价税合计 7,000 → 8,200',
    [`/months/gl-balances/${month}`]: /1001 库存现金.* 本期借方 \+12\.30/,
    [`/months/account-balances/${month}`]: '1001 库存现金 · 本期发生（借方）',
    [`/tie-outs/${month}`]: '凭证与科目余额',
    '/strategies/receivables': '不是数字 计价数量',
    '/strategies/receivables/letters?kind=rejected&column=FPriceQty&cause=not+a+number': new RegExp(
      `(?=.*${refused.number} 第 2 行 十二).*${neverWritten.number} 第 2 行 十三`,
    ),
    [bill(yen)]: '第 2 行 · 价税合计 7,000 → 8,200',
    [bill(deleted)]: /第 1 行 删除.*价税合计 10\.50.*删除前的内容.*单据状态 已审核/,
    [bill(refused)]: /第 2 行 .*计价数量: 不是数字/,
  };
  const shown = async (path) => (await site.get(path)).visible;
  for (const [path, words] of Object.entries(pages)) {
    const text = await shown(path);
    expect(text, path).toMatch(words);
    expect(text, path).not.toMatch(JARGON);
  }
  // The dead letter is older than the proof, which knew of it.
  expect(await shown(`/months/receivables/${month}`)).not.toContain('核对之后本月又有变动');
  // Its table of fields is for a handover, and has their keys.
  const [settings] = (await shown('/strategies/receivables/mapping')).split('金蝶字段');
  expect(settings).toMatch(/核销状态为“未核销”或“部分核销”.*单据状态为“已审核”.*增量同步，每 10 分钟/);
  expect(settings).not.toMatch(JARGON);
});

test('a yen amount that differs is listed with no decimals', async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 2, months: 2 }, unknownKeys: 'accepted' },
    strategies: { receivables: { use: 'receivables' } },
  });
  const month = world.galaxy.company.periods.at(-2);
  const header = { FDate: `${month}-10T00:00:00`, 'FCurrencyID.FNumber': 'PRE004' };
  const { id } = world.galaxy.form('AR_receivable').create({ header, lines: [{ FAllAmountFor_D: '5000' }] });
  world.galaxy.rename('currency', 'PRE004', '日本日圆');
  await world.ok('backfill', '--all');
  await world.sql('UPDATE receivable SET FAllAmountFor_D = 6000 WHERE FID = ?', [id]);
  await prove(world, 'receivables', '--month', month, '--no-sync');

  const config = loadConfig(world.file, world.env);
  const systems = { config, hub: openHub(config) };
  onTestFinished(() => systems.hub.close());
  const formats = [];
  for await (const row of differencesList.rows(systems, (await latestOfMonth(systems, month)).proofs[0]))
    formats.push(...row.filter((cell) => cell?.value >= 5000 && cell.value <= 6000).map(({ format }) => format));
  expect(formats).toEqual(['#,##0', '#,##0']);
});
