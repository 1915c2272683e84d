/** 科目余额表, worked out from postings. */
import type { Random } from '../random.js';
import { NO_ROWS, numberIn, periodOf, sumOf, type Report, type ReportRow } from './display.js';

export interface Posting {
  period: string;
  debit: string;
  credit: string;
  hundredths: bigint;
}

const ACCOUNTS: Record<string, string> = {
  1001: '库存现金',
  1002: '银行存款',
  '1002.01': '基本户',
  '1002.02': '一般户',
  1122: '应收账款',
  1405: '库存商品',
  2202: '应付账款',
  2221: '应交税费',
  4001: '实收资本',
  6001: '主营业务收入',
  6602: '管理费用',
  '6602.01': '办公费',
  '6602.02': '综合计量费',
};
/** Nothing is posted to these in the seeded books. The last is forbidden. */
const IDLE: Record<string, string> = { 1511: '长期股权投资', 1901: '待处理财产损溢' };
const FORBIDDEN = '1901';
const NAMES = { ...ACCOUNTS, ...IDLE };
const LEAVES = Object.keys(ACCOUNTS).filter((code) => !Object.hasOwn(ACCOUNTS, `${code}.01`));
const AMOUNTS = ['FBEGIN', 'F', 'FYTD', 'FEND'].flatMap((stage) => [`${stage}DEBIT`, `${stage}CREDIT`]);

export function seedPostings(periods: string[], random: Random): Posting[] {
  return periods.flatMap((period) =>
    LEAVES.map((debit) => ({
      period,
      debit,
      credit: random.pick(LEAVES),
      hundredths: BigInt(random.between(1, 900_000_000)),
    })),
  );
}

/** An account with no balance, an idle one and a forbidden one are each left out, unless their switch is on. */
function isShown(row: ReportRow, model: Record<string, unknown>): boolean {
  const has = (stage: string): boolean => Boolean(row[`${stage}DEBIT`] || row[`${stage}CREDIT`]);
  const isOn = (key: string): boolean => String(model[key]).toLowerCase() === 'true';
  return (
    (has('FEND') || isOn('fbalancezero')) &&
    (has('F') || isOn('fperiodnobalance')) &&
    (has('FYTD') || isOn('fyearnobalance')) &&
    (row.FBALANCEID !== FORBIDDEN || isOn('fforbidbalance'))
  );
}

export function accountBalances(postings: Posting[]): Report {
  function rowOf(code: string, period: string): ReportRow {
    const side = (which: 'debit' | 'credit', from: string, before = false): bigint =>
      postings
        .filter(
          (one) =>
            `${one[which]}.`.startsWith(`${code}.`) &&
            one.period >= from &&
            (before ? one.period < period : one.period <= period),
        )
        .reduce((sum, { hundredths }) => sum + hundredths, 0n);
    const balance = (net: bigint): bigint[] => (net > 0n ? [net, 0n] : [0n, -net]);
    const amounts = [
      ...balance(side('debit', '', true) - side('credit', '', true)),
      ...[period, period.slice(0, 4)].flatMap((from) => [side('debit', from), side('credit', from)]),
      ...balance(side('debit', '') - side('credit', '')),
    ];
    const text = { FBALANCEID: code, FBALANCENAME: NAMES[code]!, FDETAILNUMBER: null, FDETAILNAME: null };
    return { ...text, ...Object.fromEntries(AMOUNTS.map((column, index) => [column, amounts[index]!])) };
  }

  return {
    columns: [
      'FBALANCEID',
      'FBALANCENAME',
      'FDETAILNUMBER',
      'FDETAILNAME',
      ...AMOUNTS.flatMap((one) => [one, `${one}LOCAL`]),
    ],
    run(model) {
      const period = periodOf(model.fstartyear, model.fstartperiod);
      if (numberIn(model.facctbookid) !== '001' || !postings.some((one) => one.period <= period)) return NO_ROWS;
      const codes = Object.keys(NAMES).filter((code) => code.split('.').length <= Number(model.fbalancelevel ?? 1));
      const rows = codes
        .sort()
        .map((code) => rowOf(code, period))
        .filter((row) => isShown(row, model));
      const top = rows.filter((row) => !String(row.FBALANCEID).includes('.'));
      const total = { FBALANCEID: '', FBALANCENAME: '合计', ...sumOf(top, AMOUNTS) };
      // One currency fills the plain columns, all currencies the LOCAL ones, and a blank neither.
      const ending = { 0: 'LOCAL', 1: '' }[String(model.fcurrency)] ?? 'NONE';
      const filled = (row: ReportRow): ReportRow =>
        Object.fromEntries(
          Object.entries(row).map(([key, cell]) => [AMOUNTS.includes(key) ? key + ending : key, cell]),
        );
      return { real: rows.map(filled), laidOut: [...rows, total].map(filled) };
    },
  };
}
