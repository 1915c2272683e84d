/** The vouchers of invoices and of cash, and their posting. Goods reach the books with the month's costing. */
import { idAt } from '../../fields.js';
import { abs, atRate, total } from '../amounts.js';
import { signed } from '../balances.js';
import { periodOf } from '../calendar.js';
import { after, blankBill, enterAudited, hasFollower, submit, writeBack } from '../life.js';
import { moneyOfAll } from '../lines.js';
import { counts, isVoucher, type Book, type PartyBill, type Posting, type Voucher } from '../model.js';
import type { State } from '../state.js';
import { bookOf, BOOKS } from '../structure.js';

export const ACCOUNT = {
  pettyCash: '1001',
  bank: '1002.01',
  foreignBank: '1002.02',
  receivables: '1122',
  otherReceivables: '1221',
  goodsOnTheWay: '1402',
  stock: '1405',
  payables: '2202',
  tax: '2221',
  otherPayables: '2241',
  capital: '4001',
  profit: '4103',
  production: '5001',
  sales: '6001',
  otherIncome: '6051',
  costOfSales: '6401',
  office: '6602.01',
  stockLosses: '6602.02',
  fees: '6603',
} as const;

type Direction = Posting['side'];
const opposite = (side: Direction): Direction => (side === 'debit' ? 'credit' : 'debit');

export function posting(book: Book, account: string, side: Direction, amount: bigint, dimensions = 0): Posting {
  return { account, side, currency: book.currency, amount, baseAmount: amount, dimensions };
}

/** A debit, or a credit if the amount is negative. */
export const netPosting = (book: Book, account: string, amount: bigint, dimensions = 0): Posting =>
  posting(book, account, amount < 0n ? 'credit' : 'debit', abs(amount), dimensions);

/** With one more posting, to `account`, which makes the debits equal the credits. */
export const balanced = (book: Book, postings: Posting[], account: string): Posting[] => [
  ...postings,
  netPosting(book, account, -total(postings, signed)),
];

function dimensionSet({ dimensionSets, tenant }: State, dimension: string, id: number): number {
  const key = `${dimension} ${id}`;
  if (!dimensionSets.has(key)) dimensionSets.set(key, Number(tenant.withDimension('dimensions', 0, dimension, id)));
  return dimensionSets.get(key) ?? 0;
}

/** What the bill does to the party's own account. */
export function partyPosting(state: State, bill: PartyBill): Posting {
  const { side, party, currency } = bill.terms;
  const sells = side === 'sales';
  const forOther = bill.kind === 'other' || bill.source?.kind === 'other';
  const [goods, other] = sells
    ? [ACCOUNT.receivables, ACCOUNT.otherReceivables]
    : [ACCOUNT.payables, ACCOUNT.otherPayables];
  const sign = bill.kind === 'cash' ? -1n : 1n;
  return {
    account: forOther ? other : goods,
    side: sells === sign > 0n ? 'debit' : 'credit',
    currency,
    amount: sign * total(bill.debts, ({ amount }) => amount),
    baseAmount: sign * total(bill.debts, ({ baseAmount }) => baseAmount),
    dimensions: dimensionSet(state, sells ? 'fflex6' : 'fflex4', party.ids[0] ?? 0),
  };
}

/** The money that reaches the bank or leaves it. */
export const cashOf = ({ debts, terms, fee = 0n }: PartyBill): bigint =>
  abs(total(debts, ({ amount }) => amount)) + (terms.side === 'sales' ? -fee : fee);

function postingsOf(state: State, bill: PartyBill): Posting[] {
  const book = bookOf(bill.org);
  const { side, currency, rate } = bill.terms;
  const sells = side === 'sales';
  const debt = partyPosting(state, bill);
  const against = (account: string, amount: bigint): Posting => posting(book, account, opposite(debt.side), amount);
  if (bill.kind === 'other') return [debt, against(sells ? ACCOUNT.otherIncome : ACCOUNT.fees, debt.baseAmount)];
  if (bill.kind === 'invoice') {
    const { baseNet } = moneyOfAll(bill.lines);
    return [
      debt,
      against(sells ? ACCOUNT.sales : ACCOUNT.goodsOnTheWay, baseNet),
      against(ACCOUNT.tax, debt.baseAmount - baseNet),
    ];
  }
  const bank = against(currency === book.currency ? ACCOUNT.bank : ACCOUNT.foreignBank, atRate(cashOf(bill), rate));
  return balanced(book, [debt, { ...bank, currency, amount: cashOf(bill) }], ACCOUNT.fees);
}

export function newVoucher(
  state: State,
  book: Book,
  explanation: string,
  postings: Posting[],
  day = state.today,
): Voucher {
  const period = periodOf(day);
  return Object.assign(blankBill(state, 'GL_VOUCHER', book.org), {
    ...{ kind: 'voucher' as const, day, period, explanation, serial: state.turn(`vouchers ${book.id} ${period}`) + 1 },
    postings: postings.filter(({ baseAmount }) => baseAmount !== 0n),
  });
}

/** With `false`, takes the voucher out of the balances again. */
export function post(state: State, voucher: Voucher, posted = true): void {
  if (!counts(voucher) || !!voucher.posted === posted) return;
  voucher.posted = posted ? state.sign() : undefined;
  state.balances.post(bookOf(voucher.org), voucher.period, voucher.postings, posted ? 1n : -1n);
  writeBack(state, voucher);
}

export function enterPosted(state: State, voucher: Voucher): void {
  if (voucher.postings.length === 0) return;
  enterAudited(state, voucher);
  post(state, voucher);
}

/** Some wait until their month is closed. */
function planPosting(state: State, voucher: Voucher): void {
  if (!state.every(7, 'a voucher waits')) after(state, voucher, 1, 6, () => post(state, voucher));
}

const EXPLANATIONS: Partial<Record<PartyBill['kind'], [sales: string, purchases: string]>> = {
  invoice: ['确认销售收入', '确认采购应付'],
  other: ['其他应收', '其他应付'],
  cash: ['收到货款', '支付货款'],
  refund: ['退还货款', '收到退款'],
};

/** It has the bill's date, so that the books and the bills agree month by month. */
export function planVoucher(state: State, bill: PartyBill): void {
  if (bill.opening || hasFollower(bill, isVoucher)) return;
  const explanation = EXPLANATIONS[bill.kind]?.[bill.terms.side === 'sales' ? 0 : 1] ?? '';
  const voucher = newVoucher(
    state,
    bookOf(bill.org),
    `${explanation} ${bill.number}`,
    postingsOf(state, bill),
    bill.day,
  );
  Object.assign(voucher, { source: bill, automatic: true, onAudit: () => planPosting(state, voucher) });
  enterAudited(state, voucher);
}

/** A voucher that no bill is behind. */
export function payExpense(state: State): void {
  const { random } = state;
  const book = random.pick(BOOKS);
  const expense = dimensionSet(state, 'fflex9', Number(idAt('expense', random.between(0, 2))));
  const spent = posting(book, ACCOUNT.office, 'debit', BigInt(random.between(5000, 200_000)), expense);
  const voucher = newVoucher(state, book, '报销费用', balanced(book, [spent], ACCOUNT.pettyCash));
  voucher.onAudit = () => planPosting(state, voucher);
  submit(state, voucher);
}
