/** What posting keeps: the sums of each account by period, from which GL_BALANCE is written. */
import type { Book, Posting } from './model.js';

export interface Sums {
  debit: bigint;
  credit: bigint;
  debitFor: bigint;
  creditFor: bigint;
}

export const NO_SUMS: Readonly<Sums> = { debit: 0n, credit: 0n, debitFor: 0n, creditFor: 0n };
/** Stands for the period of the balances that the books began with. It sorts before every other. */
export const OPENING = '';

export interface Balance {
  book: Book;
  account: string;
  /** 0 stands for all, in both. */
  currency: number;
  dimensions: number;
  periods: Map<string, Sums>;
}

export const signed = ({ side, baseAmount }: Posting): bigint => (side === 'debit' ? baseAmount : -baseAmount);

export class Balances {
  readonly all = new Map<string, Balance>();
  /** Those that the books began with, which have no voucher. */
  readonly opening = new Map<Book, Posting[]>();
  /** The keys of those whose rows are behind. */
  readonly unwritten = new Set<string>();

  /** A posting adds to its account and its parent, each also over all currencies and over all dimensions. */
  post(book: Book, period: string, postings: Posting[], sign = 1n): void {
    for (const posting of postings) {
      for (const account of new Set([posting.account, posting.account.replace(/\..*/, '')])) {
        for (const currency of [posting.currency, 0]) {
          for (const dimensions of new Set([posting.dimensions, 0])) {
            const sums = this.sums({ book, account, currency, dimensions }, period);
            sums[posting.side] += sign * posting.baseAmount;
            if (currency) sums[`${posting.side}For`] += sign * posting.amount;
          }
        }
      }
    }
  }

  private sums(place: Omit<Balance, 'periods'>, period: string): Sums {
    const key = `${place.book.id} ${place.account} ${place.currency} ${place.dimensions}`;
    this.unwritten.add(key);
    let balance = this.all.get(key);
    if (!balance) this.all.set(key, (balance = { ...place, periods: new Map() }));
    let sums = balance.periods.get(period);
    if (!sums) balance.periods.set(period, (sums = { ...NO_SUMS }));
    return sums;
  }
}
