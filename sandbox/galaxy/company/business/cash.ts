/** Receipts, payments and refunds, and how they are matched with debts. */
import { DAY } from '../../values.js';
import { abs, atRate, least, share, total } from '../amounts.js';
import { after, hasFollower, submit, writeBack } from '../life.js';
import { unsettledOf } from '../lines.js';
import { counts, hasParty, type Bill, type PartyBill, type Side } from '../model.js';
import type { State } from '../state.js';
import { firstBill, nextBill } from './terms.js';
import { planVoucher } from './vouchers.js';

const FEE = 1500n;

export const someAmount = ({ random }: State): bigint => BigInt(random.between(20_000, 500_000));

export function addDebt(bill: PartyBill, due: number, amount: bigint, baseAmount?: bigint): void {
  bill.debts.push({ bill, due, amount, baseAmount: baseAmount ?? atRate(amount, bill.terms.rate), matches: [] });
}

/** Settles two bills against each other as far as they go, the earliest debt first. */
export function match(state: State, first: PartyBill, second: PartyBill): void {
  if (!counts(first) || !counts(second)) return;
  for (const one of first.debts) {
    for (const other of second.debts) {
      const [open, opposite] = [unsettledOf(one), unsettledOf(other)];
      if (open * opposite >= 0n) continue;
      const amount = least(abs(open), abs(opposite)) * (open < 0n ? -1n : 1n);
      one.matches.push({ other, amount });
      other.matches.push({ other: one, amount: -amount });
      writeBack(state, first);
      writeBack(state, second);
    }
  }
}

const isUnmatchedCash = (bill: Bill): boolean =>
  hasParty(bill) &&
  (bill.kind === 'cash' || bill.kind === 'refund') &&
  bill.debts.some((debt) => unsettledOf(debt) !== 0n);

/** Pays this much of the source's open amount. A few bills of cash are never matched. */
function settleInCash(state: State, kind: 'cash' | 'refund', source: PartyBill, amount: bigint): void {
  const bill = nextBill(state, kind, source);
  const every = (times: number, what: string): boolean => state.every(times, `${bill.form} ${what}`);
  addDebt(bill, state.today, -amount);
  if (amount > 2n * FEE && every(5, 'fee')) bill.fee = FEE;
  const isMatched = !every(kind === 'cash' ? 7 : 2, 'is not matched');
  bill.onAudit = () => {
    planVoucher(state, bill);
    if (isMatched) after(state, bill, 1, 2, () => match(state, bill, source));
  };
  submit(state, bill);
}

/** Around the day on which it is due. Some debts are paid in part, and some not at all. */
export function planPayment(state: State, bill: PartyBill): void {
  const every = (times: number, what: string): boolean => state.every(times, `${bill.form} ${what}`);
  const next = bill.debts.find((debt) => unsettledOf(debt) > 0n);
  if (!next || every(7, 'is not paid')) return;
  const days = (next.due - state.today) / DAY;
  after(state, bill, days - 5, days + 10, () => {
    const open = unsettledOf(next);
    if (open <= 0n || hasFollower(bill, isUnmatchedCash)) return;
    const amount = every(4, 'is paid in part') ? share(open, 60n, 100n) : open;
    settleInCash(state, 'cash', bill, amount);
    if (amount < total(bill.debts, unsettledOf)) after(state, bill, 15, 40, () => planPayment(state, bill));
  });
}

/** Pays back this many hundredths of what a red invoice or an advance has left. */
export function planRefund(state: State, bill: PartyBill, percent = 100n): void {
  after(state, bill, 2, 10, () => {
    const amount = share(total(bill.debts, unsettledOf), percent, 100n);
    if (amount < 0n && !hasFollower(bill, ({ kind }) => kind === 'refund')) settleInCash(state, 'refund', bill, amount);
  });
}

/** Cash that belongs to no bill. Half of it is often paid back. */
export function payInAdvance(state: State, side: Side): void {
  const bill = firstBill(state, 'cash', side);
  addDebt(bill, state.today, -someAmount(state));
  const isRefunded = state.turn(`${side} advances`) % 3 < 2;
  bill.onAudit = () => {
    planVoucher(state, bill);
    if (isRefunded) planRefund(state, bill, 50n);
  };
  submit(state, bill);
}
