/** How vouchers, balances, books and rates appear in their forms. */
import { recordOf } from '../../base-data.js';
import { formControls } from '../../controls.js';
import { idAt } from '../../fields.js';
import { accountId } from '../../forms/ledger.js';
import { formatStamp } from '../../values.js';
import { decimalCell, RATE_ONE, share } from '../amounts.js';
import { NO_SUMS, OPENING, type Balance, type Sums } from '../balances.js';
import { adjustmentOf, firstDay, isAdjustment, lastDay, periodOf } from '../calendar.js';
import type { Posting, Voucher } from '../model.js';
import type { State } from '../state.js';
import { bookOf, BOOKS } from '../structure.js';
import type { Cells, Contents } from './cells.js';

const yearAndPeriod = (period: string, prefix = 'F'): Cells => ({
  [`${prefix}Year`]: Number(period.slice(0, 4)),
  [`${prefix}Period`]: Math.min(12, Number(period.slice(5))),
});

export function voucherContents(voucher: Voucher): Contents {
  const { period, posted, serial, explanation } = voucher;
  const cells = ({ account, side, currency, amount, baseAmount, dimensions }: Posting): Cells => ({
    FExplanation: explanation,
    FAccountId: accountId(account),
    FDetailId: dimensions,
    FCurrencyId: currency,
    FExchangeRate: decimalCell(amount ? share(RATE_ONE, baseAmount, amount) : RATE_ONE, 4),
    FAmountFor: decimalCell(amount),
    FDebit: decimalCell(side === 'debit' ? baseAmount : 0n),
    FCredit: decimalCell(side === 'credit' ? baseAmount : 0n),
    FDC: side === 'debit' ? 1 : -1,
  });
  return {
    header: {
      FAccountBookId: bookOf(voucher.org).id,
      ...yearAndPeriod(period),
      FVoucherGroupNo: serial,
      FIsAdjustVoucher: isAdjustment(period),
      // Nobody is written both ways.
      FPosterId: posted ? idAt('user', posted.user) : serial % 2 ? -1 : 0,
      FPostDate: posted?.at ?? null,
    },
    entries: [voucher.postings.map((posting) => ({ cells: [cells(posting)] }))],
  };
}

const plus = (a: Sums, b: Sums): Sums => ({
  debit: a.debit + b.debit,
  credit: a.credit + b.credit,
  debitFor: a.debitFor + b.debitFor,
  creditFor: a.creditFor + b.creditFor,
});

function amountCells(before: Sums, within: Sums, year: Sums): Cells {
  const cells: Cells = {};
  for (const twin of ['', 'For'] as const) {
    const [debit, credit] = [`debit${twin}`, `credit${twin}`] as const;
    const opening = before[debit] - before[credit];
    const amounts = {
      ...{ FBeginBalance: opening, FDebit: within[debit], FCredit: within[credit] },
      ...{ FYtdDebit: year[debit], FYtdCredit: year[credit], FEndBalance: opening + within[debit] - within[credit] },
    };
    for (const [key, amount] of Object.entries(amounts)) cells[key + twin] = decimalCell(amount);
  }
  return cells;
}

/** A balance has a row in each period from the first in which anything was posted to it. */
function* rowsOf({ options }: State, balance: Balance, periods: string[]): Generator<[period: string, cells: Cells]> {
  const { book, account, currency, dimensions } = balance;
  const place = {
    FAccountBookId: book.id,
    FAccountId: accountId(account),
    FCurrencyId: currency,
    FDetailId: dimensions,
  };
  let [before, year] = [balance.periods.get(OPENING), NO_SUMS];
  for (const period of periods) {
    const within = balance.periods.get(period);
    if (!before && !within) continue;
    year = plus(period.endsWith('-01') ? NO_SUMS : year, within ?? NO_SUMS);
    const amounts = amountCells(before ?? NO_SUMS, within ?? NO_SUMS, year);
    before = plus(before ?? NO_SUMS, within ?? NO_SUMS);
    if (isAdjustment(period) && !options.adjustments) continue;
    yield [period, { ...place, ...yearAndPeriod(period), FAdjustPeriod: isAdjustment(period) ? 1 : 0, ...amounts }];
  }
}

/** The rows of GL_BALANCE for the balances that `keep` picks, each under a key of its own. */
export function balanceRows(state: State, keep: (key: string) => boolean): [key: string, cells: Cells][] {
  const { options, balances } = state;
  const periods = state.periods.flatMap((period) =>
    period.endsWith('-12') && period < periodOf(state.now) ? [period, adjustmentOf(period)] : [period],
  );
  return [...balances.all]
    .filter(([key]) => keep(key))
    .filter(
      ([, { currency, dimensions }]) => (currency || options.allCurrencies) && (!dimensions || options.dimensions),
    )
    .flatMap(([key, balance]) =>
      [...rowsOf(state, balance, periods)].map(([period, cells]): [string, Cells] => [`${period} ${key}`, cells]),
    )
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

export function writeBooks({ tenant, firstPeriod, firstOpenPeriod, now }: State): void {
  const books = formControls(tenant, tenant.table('BD_AccountBook'));
  const cells = { ...yearAndPeriod(firstPeriod, 'FStart'), ...yearAndPeriod(firstOpenPeriod, 'FCurrent') };
  for (const { id } of BOOKS) books.edit(id, cells, tenant.settings.writeBackMovesModifyDate ? formatStamp(now) : null);
}

export function writeRates({ tenant, now }: State, period: string, rates: Map<string, bigint>, stamp = now): void {
  for (const [pair, rate] of rates) {
    const [FCyForID = 0, FCyToID = 0] = pair.split(' ').map((id) => recordOf('currency', Number(id))?.id);
    const days = { FBegDate: formatStamp(firstDay(period)), FEndDate: formatStamp(lastDay(period)) };
    const header = { FCyForID, FCyToID, FExchangeRate: decimalCell(rate, 4), ...days };
    formControls(tenant, tenant.table('BD_Rate')).create({ status: 'C', stamp: formatStamp(stamp), header });
  }
}
