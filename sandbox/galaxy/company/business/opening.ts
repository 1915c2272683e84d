/** What the company had on the day before its books began: stock, debts and balances. None of it has a voucher. */
import { DAY } from '../../values.js';
import { total } from '../amounts.js';
import { OPENING } from '../balances.js';
import { enterAudited } from '../life.js';
import { addLine } from '../lines.js';
import { hasParty, type Holding, type Side } from '../model.js';
import type { State } from '../state.js';
import { bookHolding, costOf, movesOf } from '../stock.js';
import { bookOf, BOOKS, listPrice, ORG, STATUS } from '../structure.js';
import { addDebt, someAmount } from './cash.js';
import { newHolding } from './goods.js';
import { addPlan, whenOwed } from './invoices.js';
import { firstBill } from './terms.js';
import { ACCOUNT, balanced, netPosting, partyPosting } from './vouchers.js';
import { stockBill } from './warehouse.js';

function openStock(state: State, org: number, materials: number[], more?: Partial<Holding>): void {
  const bill = stockBill(state, 'opening', 'STK_InvInit', org);
  const usual = more ? 40 : 300 + Math.floor((30 * state.options.orders) / state.goods.length);
  for (const material of materials) {
    const quantity = 100n * BigInt(state.random.between(usual, 2 * usual));
    addLine(bill, { material, quantity, to: newHolding(state, org, material, more) });
  }
  enterAudited(state, bill);
}

function openDebts(state: State, side: Side): void {
  for (const kind of ['invoice', 'invoice', 'other', 'cash'] as const) {
    const bill = Object.assign(firstBill(state, kind, side), { opening: true });
    const material = state.random.pick(state.goods);
    if (kind === 'invoice') {
      addLine(bill, { material, quantity: 5000n, price: listPrice(material, bill.terms.currency) });
      addPlan(Object.assign(bill, { invoiceType: 'business' as const }), [state.today + 10 * DAY]);
    } else addDebt(bill, state.today, kind === 'cash' ? -someAmount(state) : someAmount(state));
    if (state.turn(`${side} opening debts`) % 2 === 0) whenOwed(state, bill);
    enterAudited(state, bill);
  }
}

export function openBooks(state: State): void {
  const few = state.goods.slice(1, 3);
  for (const org of Object.values(ORG)) openStock(state, org, state.goods);
  openStock(state, ORG.headOffice, few, { status: STATUS.frozen });
  openStock(state, ORG.hongKong, few, { owner: ORG.headOffice });
  for (const owner of state.parties.purchases.slice(0, 1)) openStock(state, ORG.factory, few, { owner });
  openDebts(state, 'sales');
  openDebts(state, 'purchases');

  const bills = state.counted();
  for (const book of BOOKS) {
    const goods = bills.flatMap(movesOf).filter(({ holding }) => bookHolding(holding) === book);
    const postings = [
      netPosting(book, ACCOUNT.pettyCash, 100_000n * BigInt(state.options.orders + 10)),
      netPosting(book, ACCOUNT.bank, 2_000_000n * BigInt(state.options.orders + 10)),
      netPosting(book, ACCOUNT.stock, total(goods, costOf)),
      ...bills.filter(hasParty).flatMap((bill) => (bookOf(bill.org) === book ? partyPosting(state, bill) : [])),
    ];
    const opening = balanced(book, postings, ACCOUNT.capital);
    state.balances.opening.set(book, opening);
    state.balances.post(book, OPENING, opening);
  }
}
