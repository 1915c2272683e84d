// What people see in place of column names, codes, SQL and cron.
import { expect, test } from 'vitest';
import { describeMirror, withLabels, withoutIds } from '../../activities/display/columns.js';
import { describeCondition, describeFilter } from '../../activities/display/conditions.js';
import { nameRow, namingOf } from '../../activities/display/rows.js';
import { describeWhen } from '../../activities/display/schedules.js';
import { titleOf } from '../../activities/display/titles.js';
import { formatOf, showNumber } from '../../activities/display/values.js';
import { asSettings } from '../../activities/sources/adapter.js';
import { builtIns } from '../../strategies/built-ins.js';
import { load, withStrategies } from './config-files.js';

const OF_GALAXY = builtIns().filter(({ form }) => form);
const { strategies } = load(
  withStrategies(
    ...OF_GALAXY.map(
      ({ name, firstKeys }) => `${name}: { use: ${name}, from: erp${firstKeys ? `, ${firstKeys}` : ''} }`,
    ),
  ),
);
const tableOf = (name) => describeMirror(strategies[name]);
const inChinese = (name, column, value, row?) => {
  const shown = formatOf(tableOf(name), column).text(value, row);
  return shown.zh ?? shown;
};

test.each(OF_GALAXY)('$name has its own title, and no SQL, field or cron line in its Chinese', ({ name, title }) => {
  const { views, open, source, schedules, columns, header } = strategies[name];
  expect(titleOf(strategies[name])).toBe(title);
  const conditions = [...Object.values(views), ...(open ? [open.inKingdee] : []), ...(source.conditions ?? [])];
  const said = [
    ...conditions.map((condition) => describeCondition(tableOf(name), condition)),
    describeFilter(tableOf(name), asSettings(source.model ?? {})),
    ...schedules.map(({ when }) => describeWhen(when)),
  ];
  // The codes of the accounting system and its policy are the tenant's own.
  for (const { zh } of said) expect(zh.replace(/KJ\w+_SYS/g, '')).not.toMatch(/[A-Za-z*=<>]/);
  if (source.type === 'galaxy' && source.lineKey && header.length > 0)
    expect(columns.find((column) => column.name === namingOf(strategies[name]).line)?.label).toBe('序号');
});

test.each([
  ["FDocumentStatus = 'C' AND FCancelStatus <> 'B'", '单据状态为“已审核”，作废状态不是“已作废”'],
  ["fsetaccounttype not in ('2','3')", '立账类型不是“暂估应收”、“财务应收”'],
  ["FCustomerID.FNumber like 'C0%' or FCustomerID.FName like N'%云%'", '客户编码开头是“C0”或客户名称包含“云”'],
  [
    "FDate between '2026-01-01' and '2026-06-30' and FIsInit=0",
    '业务日期介于“2026-01-01”至“2026-06-30”，是否期初单据为“否”',
  ],
  ['FPriceQty > 0 or FIsFree = 1 and FTaxPrice <= 0.5', '计价数量大于“0”或（是否赠品为“是”且含税单价不大于“0.5”）'],
  [
    "(FPriceQty > 0 or FIsFree = 1) and not (FBillNo = '')",
    '（计价数量大于“0”或是否赠品为“是”），不满足（单据编号为空）',
  ],
  ["FBillNo = 'a or b''s' and F_ABC_Text is not null", "单据编号为“a or b's”，F_ABC_Text不为空"],
  // What has no words is never guessed at.
  ["FIsInit = 0 and LEFT(FBillNo, 2) = 'AR'", "是否期初单据为“否”，LEFT(FBillNo, 2) = 'AR'"],
  ['(FPriceQty) > (FTaxPrice)', '(FPriceQty) > (FTaxPrice)'],
  ["FBillNo like 'A_%'", '单据编号形如“A_%”'],
])('%s is put into words', (condition, words) => {
  expect(describeCondition(tableOf('receivables'), condition).zh).toBe(words);
});

test("a report's inputs are put into words, without those that only choose the period", () => {
  const inputs = {
    FNOAUDIT: false,
    FBeginDate: '{firstDay}',
    FACCTBOOKID: { FNumber: '001' },
    orgs: ['1', '2'],
    FOwn: true,
  };
  expect(describeFilter(tableOf('receivables-summary'), asSettings(inputs))).toEqual({
    en: 'With unaudited bills: no; Book is “001”; Book or organisation is “1” or “2”; FOwn = true',
    zh: '不包括未审核单据，账簿为“001”，账簿或组织为“1”或“2”，FOwn = true',
  });
});

test.each([
  [{ cron: '2-59/10 * * * *' }, '每 10 分钟', 'every 10 minutes'],
  [{ cron: '34 * * * *' }, '每小时', 'every hour'],
  [{ every: 90 * 60_000 }, '每 90 分钟', 'every 90 minutes'],
  [{ cron: '4 2 * * 7' }, '每周日 02:04', 'Sundays at 02:04'],
  [{ cron: '5,20 * * * *' }, '在整点后的第 5 和 20 分钟', 'at 5 and 20 minutes past the hour'],
  [{ cron: '0 9,15 1 * *' }, '在 09:00 和 15:00，限每月 1 号', 'at 09:00 and 15:00, on day 1 of the month'],
])('the schedule %j is put into words', (when, zh, en) => {
  expect(describeWhen(when)).toEqual({ zh, en });
});

test('a code is shown by its meaning, unless it is unknown or the user has mapped it', () => {
  expect(inChinese('receivables', 'FSetAccountType', '1')).toBe('业务应收');
  expect(inChinese('payables', 'FSetAccountType', '2')).toBe('暂估应付');
  expect(inChinese('vouchers', 'FDC', '-1')).toBe('贷');
  expect(['X', 'constructor'].map((code) => inChinese('receivables', 'FDocumentStatus', code))).toEqual([
    'X',
    'constructor',
  ]);
  const own = 'm: { use: receivables, from: erp, columns: { state: { from: FDocumentStatus, codeMap: swapped } } }';
  const mapped = load(`${withStrategies(own)}codeMaps: { swapped: { codes: { A: C, C: A } } }`).strategies.m;
  expect(formatOf(describeMirror(mapped), 'state').text('A')).toBe('A');
});

test("an amount has its currency's decimals, and no digit is lost", () => {
  const yen = { FCurrencyID_FNumber: 'PRE004', FCurrencyID_FName: '日本日圆', FMainBookStdCurrId_FName: '人民币' };
  const shown = (column, value, row?) => inChinese('receivables', column, value, row);
  expect(shown('FAllAmountFor_D', '1234.5000000000')).toBe('1,234.50');
  expect(shown('FAllAmountFor_D', '1234.5678000000')).toBe('1,234.5678');
  expect(
    ['FAllAmountFor_D', 'FReceiveAmount', 'FAllAmount_D'].map((column) => shown(column, '1200.0000000000', yen)),
  ).toEqual(['1,200', '1,200', '1,200.00']);
  expect(shown('FAllAmountFor_D', '1.5', { FCurrencyID_FNumber: 'KWD' })).toBe('1.500');
  expect(shown('FPriceQty', '3.0000000000')).toBe('3');
  expect(formatOf(tableOf('receivables'), 'FAllAmountFor_D').cell('1200.0000000000', yen)).toMatchObject({
    value: 1200,
    format: '#,##0',
  });
  const digits = ['-1234567.5000000000', '1000.0000000000', '100', '9007199254740993.0000000001', '***'];
  expect(digits.map((one) => showNumber(one))).toEqual([
    '-1,234,567.5',
    '1,000',
    '100',
    '9,007,199,254,740,993.0000000001',
    '***',
  ]);
});

test('a row of balances is named by what it is about', () => {
  const name = (strategy, row) => nameRow(namingOf(strategies[strategy]), row);
  const account = { FAccountID_FNumber: '2202', FAccountID_FName: '应付账款', FAdjustPeriod: '0', FDetailID: '0' };
  expect(name('gl-balances', { ...account, FAccountBookID_FNumber: '001', FYear: '2026' })).toBe('001 / 2202 应付账款');
  expect(
    name('account-balances', { book_code: '001', book_name: '主账簿', FBALANCEID: '1001', FBALANCENAME: '库存现金' }),
  ).toBe('001 主账簿 / 1001 库存现金');
  expect(name('account-balances', { FBALANCEID: '1001' })).toBe('#1001');
});

test('a sentence gets labels, and a list of columns loses its ids', () => {
  const table = tableOf('receivables');
  const zh = 'AR-FID (FPriceQty, FCustomerID.FName)、FID7';
  expect(withLabels(table, { en: zh, zh })).toEqual({ en: zh, zh: 'AR-FID (计价数量, 客户名称)、FID7' });
  expect(withoutIds(table, ['FApproverId', 'FApproverId_FName', 'FCustomerID'])).toEqual([
    'FApproverId_FName',
    'FCustomerID',
  ]);
});
