/** Each account's figures for a period, added up from the vouchers. */
import { signed } from './balances.js';
import { isVoucher, type Book, type Posting, type Voucher } from './model.js';
import type { State } from './state.js';
import { bookOf } from './structure.js';

export interface Turnover {
  /** A credit balance is negative. */
  opening: bigint;
  debit: bigint;
  credit: bigint;
  yearDebit: bigint;
  yearCredit: bigint;
}

export const NO_TURNOVER: Readonly<Turnover> = { opening: 0n, debit: 0n, credit: 0n, yearDebit: 0n, yearCredit: 0n };

export const vouchersOf = (state: State, book: Book): Voucher[] =>
  state
    .counted()
    .filter(isVoucher)
    .filter(({ org }) => bookOf(org) === book);

interface Scope {
  withUnposted?: boolean;
  /** Only the postings in this currency, by their amounts in it. Default: all, in the book's currency. */
  currency?: number;
}

/** By leaf account. */
export function turnoverOf(state: State, book: Book, period: string, scope: Scope = {}): Map<string, Turnover> {
  const accounts = new Map<string, Turnover>();
  function add(postings: Posting[], when: string): void {
    for (const posting of postings) {
      if (scope.currency && posting.currency !== scope.currency) continue;
      const { account, side } = posting;
      const baseAmount = scope.currency ? posting.amount : posting.baseAmount;
      const figures = accounts.get(account) ?? { ...NO_TURNOVER };
      accounts.set(account, figures);
      if (when < period) figures.opening += signed({ ...posting, baseAmount });
      else figures[side] += baseAmount;
      if (when.startsWith(period.slice(0, 4))) figures[side === 'debit' ? 'yearDebit' : 'yearCredit'] += baseAmount;
    }
  }
  add(state.balances.opening.get(book) ?? [], '');
  for (const voucher of vouchersOf(state, book)) {
    if (voucher.period <= period && (voucher.posted || scope.withUnposted)) add(voucher.postings, voucher.period);
  }
  return accounts;
}
