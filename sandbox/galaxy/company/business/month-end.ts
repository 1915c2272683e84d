/** Costing at the month's weighted average, the vouchers that follow from it, and closing the month. */
import { DAY } from '../../values.js';
import { share } from '../amounts.js';
import { signed } from '../balances.js';
import { addMonths, adjustmentOf, lastDay, periodOf } from '../calendar.js';
import { writeBack } from '../life.js';
import { counts, hasParty, isVoucher, type Book, type StockValues, type Voucher } from '../model.js';
import type { State } from '../state.js';
import { bookHolding, costOf, crossesBooks, movesOf, ownCost, type Move } from '../stock.js';
import { bookOf, BOOKS, standardCost } from '../structure.js';
import { ACCOUNT, balanced, enterPosted, netPosting, newVoucher, post } from './vouchers.js';

const COSTING = '结转存货成本';

const movesIn = (state: State, book: Book, period: string): Move[] =>
  state
    .billsOf(period)
    .filter(counts)
    .flatMap(movesOf)
    .filter(({ holding }) => bookHolding(holding) === book);

const vouchersIn = (state: State, book: Book, period: string): Voucher[] =>
  state
    .billsOf(period)
    .filter(isVoucher)
    .filter((voucher) => counts(voucher) && bookOf(voucher.org) === book && voucher.period === period);

class Totals extends Map<string, bigint> {
  add(key: string, amount: bigint): void {
    this.set(key, (this.get(key) ?? 0n) + amount);
  }
}

function plus(before: StockValues, moves: Move[]): StockValues {
  const after = new Map(before);
  for (const move of moves) {
    const { quantity = 0n, value = 0n } = after.get(move.line.material) ?? {};
    after.set(move.line.material, { quantity: quantity + move.quantity, value: value + costOf(move) });
  }
  return after;
}

/** A material's average is that of its opening stock and of what came in at a price of its own. */
function cost(state: State, book: Book, period: string): Move[] {
  const { stockValues } = state;
  const [moves, before] = [movesIn(state, book, period), addMonths(period, -1)];
  const opening = stockValues.get(`${book.id} ${before}`) ?? plus(new Map(), movesIn(state, book, before));
  const available = plus(
    opening,
    moves.filter((each) => ownCost(each) !== undefined),
  );
  for (const { line, end, quantity } of moves.filter((each) => ownCost(each) === undefined)) {
    const { quantity: held = 0n, value = 0n } = available.get(line.material) ?? {};
    const worth =
      held > 0n ? share(value, quantity, held) : share(standardCost(line.material, book.currency), quantity, 100n);
    if (line.costs?.[end] === worth) continue;
    line.costs = { ...line.costs, [end]: worth };
    // A receivable shows the cost of what it bills.
    const invoiced = line.followers.filter(({ bill }) => bill.kind === 'invoice' && !bill.deleted);
    for (const { bill } of [line, ...invoiced]) writeBack(state, bill);
  }
  stockValues.set(`${book.id} ${period}`, plus(opening, moves));
  return moves;
}

/** The account that goods come from, or go to. */
function otherAccount({ line, end }: Move): string {
  const { bill } = line;
  if (hasParty(bill)) return bill.terms.side === 'sales' ? ACCOUNT.costOfSales : ACCOUNT.goodsOnTheWay;
  if (crossesBooks(line)) return end === 'from' ? ACCOUNT.costOfSales : ACCOUNT.goodsOnTheWay;
  return bill.kind === 'production' ? ACCOUNT.production : ACCOUNT.stockLosses;
}

/** Posts what the earlier runs have not, so that the stock account equals the goods. */
function postCosts(state: State, book: Book, period: string, day: number): void {
  const due = new Totals();
  for (const move of cost(state, book, period)) due.add(otherAccount(move), -costOf(move));
  for (const { postings } of vouchersIn(state, book, period).filter(({ explanation }) => explanation === COSTING)) {
    for (const posted of postings) if (posted.account !== ACCOUNT.stock) due.add(posted.account, -signed(posted));
  }
  const postings = [...due].map(([account, amount]) => netPosting(book, account, amount));
  enterPosted(state, newVoucher(state, book, COSTING, balanced(book, postings, ACCOUNT.stock), day));
}

/** Empties the accounts of profit and loss. */
function carryForward(state: State, book: Book, period: string): void {
  const left = new Totals();
  for (const each of vouchersIn(state, book, period).flatMap(({ postings }) => postings)) {
    if (each.account.startsWith('6')) left.add(`${each.account} ${each.dimensions}`, signed(each));
  }
  const postings = [...left].map(([key, amount]) => {
    const [account = '', dimensions] = key.split(' ');
    return netPosting(book, account, -amount, Number(dimensions));
  });
  enterPosted(state, newVoucher(state, book, '结转损益', balanced(book, postings, ACCOUNT.profit), lastDay(period)));
}

function adjustYear(state: State, book: Book, december: string): void {
  if (state.turn(`adjustments ${book.id} ${december}`) > 0) return;
  const postings = balanced(book, [netPosting(book, ACCOUNT.profit, 500_000n)], ACCOUNT.otherPayables);
  const voucher = newVoucher(state, book, '年末审计调整', postings, lastDay(december));
  enterPosted(state, Object.assign(voucher, { period: adjustmentOf(december) }));
}

/** Costs the open months, ends those whose last day has come, and closes all but the last of these. It may run at any time. */
export function runCosting(state: State): void {
  const lastEnded = addMonths(periodOf(state.today + DAY), -1);
  for (const period of state.periods.filter((each) => each >= state.firstOpenPeriod)) {
    for (const book of BOOKS) {
      postCosts(state, book, period, Math.min(lastDay(period), state.today));
      if (period <= lastEnded) carryForward(state, book, period);
      if (period < periodOf(state.now) && period.endsWith('-12')) adjustYear(state, book, period);
    }
    if (period >= lastEnded) continue;
    for (const voucher of state.billsOf(period).filter(isVoucher)) post(state, voucher);
    state.firstOpenPeriod = addMonths(period, 1);
  }
}
