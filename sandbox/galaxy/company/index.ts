/**
 * A company whose books agree. One stream of business events makes its bills, its stock, its vouchers and its balances,
 * and Kingdee's reports and the company's own answers are worked out from the same events.
 *
 *     const { company } = await startGalaxy({ company: { orders: 40 }, unknownKeys: 'accepted' });
 *     company.trade(100);
 *     const expected = company.answers.netSales();
 *
 * model.ts has its terms, business/ what it does, and forms/ how Kingdee shows that. A bill that is made or changed with
 * the controls of a form is not in its books.
 */
import { parseExact } from './amounts.js';
import { answersOf, type Answers } from './answers.js';
import { runCosting } from './business/month-end.js';
import { balanced, enterPosted, netPosting, newVoucher, post } from './business/vouchers.js';
import { lastDay } from './calendar.js';
import { ALL_TRADE, makePast, trade, type Trade, type TradeKind } from './changes.js';
import { Writer } from './forms/writer.js';
import { isVoucher } from './model.js';
import { addRecords } from './records.js';
import type { State } from './state.js';
import { bookOf, ORG } from './structure.js';

export interface Company {
  /** Oldest first, up to the present one. Each is `YYYY-MM`. The last two are open. */
  readonly periods: string[];
  answers: Answers;
  /** Makes this many changes now, of any kind unless some are named. */
  trade: (count?: number, kinds?: readonly TradeKind[]) => Trade[];
  /** Costs the open months, and posts the difference from the last run. */
  runCosting: () => void;
  /** Posts every audited voucher. */
  postVouchers: () => void;
  /** Takes the latest voucher of a bill in this period out of the balances, and returns its number. Default: last month. */
  unpostVoucher: (period?: string) => string;
  /** Enters and posts a voucher in the first book, even in a closed period. Accounts go by number. */
  addVoucher: (voucher: { period: string; debit: string; credit: string; amount: string }) => void;
}

export function openCompany(state: State): Company {
  const writer = new Writer(state);
  function now<T>(change: () => T): T {
    state.now = state.tenant.wallClock();
    const result = change();
    writer.write();
    return result;
  }
  addRecords(state);
  makePast(state);
  writer.write();

  return {
    get periods() {
      return state.periods;
    },
    answers: answersOf(state),
    trade: (count = 1, kinds = ALL_TRADE) => Array.from({ length: count }, () => now(() => trade(state, kinds))),
    runCosting: () => now(() => runCosting(state)),
    postVouchers: () =>
      now(() =>
        state
          .counted()
          .filter(isVoucher)
          .forEach((voucher) => post(state, voucher)),
      ),
    unpostVoucher: (period = state.periods.at(-2) ?? '') =>
      now(() => {
        const voucher = state
          .billsOf(period)
          .filter(isVoucher)
          .findLast(({ posted, source }) => posted && source);
        if (!voucher) throw new Error(`No bill of ${period} has a posted voucher`);
        post(state, voucher, false);
        return voucher.number;
      }),
    addVoucher: ({ period, debit, credit, amount }) =>
      now(() => {
        const book = bookOf(ORG.headOffice);
        const postings = balanced(book, [netPosting(book, debit, parseExact(amount))], credit);
        enterPosted(state, newVoucher(state, book, '手工凭证', postings, Math.min(lastDay(period), state.today)));
      }),
  };
}
