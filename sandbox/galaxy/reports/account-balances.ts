/** 科目余额表, worked out from the company's vouchers. */
import { recordOf, recordsOf } from '../base-data.js';
import { total } from '../company/amounts.js';
import { FORBIDDEN_ACCOUNT } from '../company/records.js';
import type { State } from '../company/state.js';
import { BOOKS } from '../company/structure.js';
import { turnoverOf, type Turnover } from '../company/turnover.js';
import {
  isOn,
  NO_ROWS,
  numberIn,
  periodOf,
  sumOf,
  type Report,
  type ReportRow,
  type ReportSettings,
} from './display.js';

const AMOUNTS = ['FBEGIN', 'F', 'FYTD', 'FEND'].flatMap((stage) => [`${stage}DEBIT`, `${stage}CREDIT`]);

/** An account with no balance, an idle one and a forbidden one are each left out, unless their switch is on. */
function isShown(row: ReportRow, model: Record<string, unknown>): boolean {
  const has = (stage: string): boolean => Boolean(row[`${stage}DEBIT`] || row[`${stage}CREDIT`]);
  return (
    (has('FEND') || isOn(model.fbalancezero)) &&
    (has('F') || isOn(model.fperiodnobalance)) &&
    (has('FYTD') || isOn(model.fyearnobalance)) &&
    (row.FBALANCEID !== FORBIDDEN_ACCOUNT || isOn(model.fforbidbalance))
  );
}

function rowOf(code: string, name: string, leaves: Map<string, Turnover>): ReportRow {
  const under = [...leaves].filter(([leaf]) => `${leaf}.`.startsWith(`${code}.`));
  const sum = (key: keyof Turnover): bigint => total(under, ([, figures]) => figures[key]);
  const balance = (net: bigint): bigint[] => (net > 0n ? [net, 0n] : [0n, -net]);
  const amounts = [
    ...balance(sum('opening')),
    ...(['debit', 'credit', 'yearDebit', 'yearCredit'] as const).map(sum),
    ...balance(sum('opening') + sum('debit') - sum('credit')),
  ];
  const text = { FBALANCEID: code, FBALANCENAME: name, FDETAILNUMBER: null, FDETAILNAME: null };
  return { ...text, ...Object.fromEntries(AMOUNTS.map((column, index) => [column, amounts[index]!])) };
}

export function accountBalances(state: State | undefined, settings: ReportSettings): Report {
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
      const book = BOOKS.find(
        ({ id }) => state?.tenant.attribute('book', id, 'fnumber') === numberIn(model.facctbookid),
      );
      if (!state || !book || period < state.firstPeriod) return NO_ROWS;
      const asked = recordOf('currency', Number(model.fcurrency))?.id as number | undefined;
      const currency = asked === book.currency && settings.bookCurrency === 'all' ? undefined : asked;
      const leaves = turnoverOf(state, book, period, { currency, withUnposted: isOn(model.fnotpostvoucher) });
      const rows = recordsOf('account')
        .filter(({ fnumber }) => fnumber.split('.').length <= Number(model.fbalancelevel ?? 1))
        .map(({ id, fnumber }) => rowOf(fnumber, state.tenant.attribute('account', id, 'fname') as string, leaves))
        .filter((row) => isShown(row, model));
      const top = rows.filter((row) => !String(row.FBALANCEID).includes('.'));
      const last = { FBALANCEID: '', FBALANCENAME: '合计', ...sumOf(top, AMOUNTS) };
      // One currency fills the plain columns, all currencies the LOCAL ones, and a blank neither.
      const ending = asked ? '' : String(model.fcurrency) === '0' ? 'LOCAL' : 'NONE';
      const filled = (row: ReportRow): ReportRow =>
        Object.fromEntries(
          Object.entries(row).map(([key, cell]) => [AMOUNTS.includes(key) ? key + ending : key, cell]),
        );
      return { real: rows.map(filled), laidOut: [...rows, last].map(filled) };
    },
  };
}
