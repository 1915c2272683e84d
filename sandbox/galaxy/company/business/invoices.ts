/** Receivables and payables: invoices, estimates and their reversals, and debts for anything but goods. */
import { DAY } from '../../values.js';
import { spread } from '../amounts.js';
import { after, enterAudited, hasFollower, submit } from '../life.js';
import { follow, isPriced, moneyOfAll } from '../lines.js';
import { hasParty, type Bill, type Line, type PartyBill, type Side } from '../model.js';
import type { State } from '../state.js';
import { addDebt, match, planPayment, planRefund, someAmount } from './cash.js';
import { firstBill, nextBill } from './terms.js';
import { planVoucher } from './vouchers.js';

const isInvoice = (bill: Bill): bill is PartyBill => bill.kind === 'invoice';

/** The payment plan: the whole amount on one day, or in two parts. */
export function addPlan(bill: PartyBill, dues: number[]): void {
  const { withTax, baseWithTax } = moneyOfAll(bill.lines);
  const weights = dues.map((_, index) => (index ? 7n : 3n));
  const [amounts, baseAmounts] = [spread(withTax, weights), spread(baseWithTax, weights)];
  for (const [index, due] of dues.entries()) addDebt(bill, due, amounts[index] ?? 0n, baseAmounts[index]);
}

/** At the rate of its source. A kit is billed by the lines that are priced. */
function newInvoice(
  state: State,
  source: PartyBill,
  type: PartyBill['invoiceType'],
  goods: Line[],
  sign: bigint,
): PartyBill {
  const bill = Object.assign(nextBill(state, 'invoice', source), { terms: source.terms, invoiceType: type });
  for (const line of goods.filter(isPriced))
    follow(bill, line, { quantity: sign * line.quantity, kit: undefined, parent: undefined });
  return bill;
}

function dueDays(state: State, { terms }: PartyBill): number[] {
  const days = state.every(4, `${terms.side} in two parts`) ? [10, 60] : [state.random.pick([7, 15, 30])];
  return days.map((count) => state.today + count * DAY);
}

export function whenOwed(state: State, bill: PartyBill): void {
  bill.onAudit = () => {
    planVoucher(state, bill);
    planPayment(state, bill);
  };
}

/** Bills a shipment, or a return in red. Some shipments get an estimate first. */
export function invoice(state: State, source: PartyBill): void {
  if (hasFollower(source, isInvoice) || moneyOfAll(source.lines).withTax === 0n) return;
  const isRed = source.kind === 'return';
  const isEstimate = !isRed && !source.generated && state.every(3, `${source.terms.side} estimate`);
  const bill = newInvoice(state, source, isEstimate ? 'estimate' : 'business', source.lines, isRed ? -1n : 1n);
  addPlan(bill, isRed ? [state.today] : dueDays(state, bill));
  if (isEstimate) {
    const waits = state.every(3, `${source.terms.side} estimate waits`);
    bill.onAudit = () => waits || after(state, bill, 3, 20, () => replaceEstimate(state, bill, source.lines));
  } else if (isRed) {
    bill.onAudit = () => {
      planVoucher(state, bill);
      after(state, bill, 1, 3, () => settleRed(state, bill, source.source?.followers ?? []));
    };
  } else whenOwed(state, bill);
  submit(state, bill);
}

/** Against what the same goods were billed at. What that leaves is paid back, or stays as a credit. */
function settleRed(state: State, red: PartyBill, ofShipment: Bill[]): void {
  const invoices = ofShipment.filter(isInvoice).flatMap((bill) => [bill, ...bill.followers.filter(isInvoice)]);
  if (state.every(3, `${red.terms.side} credit stays`)) return;
  for (const blue of invoices) if (blue.invoiceType !== 'estimate') match(state, red, blue);
  planRefund(state, red);
}

/** The audit of the financial invoice adds a second estimate, which reverses the first. */
function replaceEstimate(state: State, estimate: PartyBill, goods: Line[]): void {
  if (hasFollower(estimate, isInvoice)) return;
  const bill = newInvoice(state, estimate, 'financial', goods, 1n);
  addPlan(bill, dueDays(state, bill));
  whenOwed(state, bill);
  const { onAudit } = bill;
  bill.onAudit = () => {
    onAudit?.();
    if (hasFollower(bill, (next) => hasParty(next) && next.invoiceType === 'estimate')) return;
    const reversal = newInvoice(state, bill, 'estimate', goods, -1n);
    Object.assign(reversal, { number: `${estimate.number}-000001`, day: bill.day, automatic: true });
    addPlan(
      reversal,
      estimate.debts.map(({ due }) => due),
    );
    enterAudited(state, reversal);
    match(state, reversal, estimate);
  };
  submit(state, bill);
}

export function oweOther(state: State, side: Side): void {
  const bill = firstBill(state, 'other', side);
  const due = state.today + 20 * DAY;
  for (let lines = state.random.between(1, 2); lines > 0; lines--) addDebt(bill, due, someAmount(state));
  whenOwed(state, bill);
  submit(state, bill);
}
