/** The life of a bill. Each step keeps the stock, the debts and the earlier bills in agreement with it. */
import { nextNumber } from '../seed.js';
import { addToId } from '../values.js';
import { periodOf } from './calendar.js';
import { isFinished } from './lines.js';
import { counts, hasParty, isAlive, isVoucher, type Bill, type Common, type PartyBill } from './model.js';
import type { State } from './state.js';

/** Not yet entered. */
export function blankBill(state: State, form: string, org: number, source?: Bill): Common {
  const created = state.sign();
  return {
    form,
    id: 0,
    number: ' ',
    org,
    day: state.today,
    status: 'A',
    created,
    modified: created,
    source,
    followers: [],
    lines: [],
  };
}

const isOpen = (state: State, bill: Bill): boolean => periodOf(bill.day) >= state.firstOpenPeriod;

function giveNumber(state: State, bill: Bill): void {
  if (bill.number === ' ' && bill.status !== 'Z') bill.number = nextNumber(state.tenant.table(bill.form));
}

function enter(state: State, bill: Bill): void {
  const table = state.tenant.table(bill.form);
  bill.id = table.lastBillId = addToId(table.lastBillId, 1);
  giveNumber(state, bill);
  bill.source?.followers.push(bill);
  const period = periodOf(bill.day);
  if (!state.bills.has(period)) state.bills.set(period, []);
  state.billsOf(period).push(bill);
  state.unwritten.add(bill);
}

export function enterAudited(state: State, bill: Bill): void {
  enter(state, bill);
  approve(state, bill);
}

/** As people enter bills: most are audited at once, and the rest are audited later, voided or forgotten. */
export function submit(state: State, bill: Bill): void {
  if (!state.every(13, `a late ${bill.form}`) && state.stock.allows(bill, 1n)) return enterAudited(state, bill);
  const turn = state.turn(`late ones of ${bill.form}`) % 5;
  bill.status = turn === 2 ? 'A' : state.random.pick(['Z', 'A', 'B'] as const);
  enter(state, bill);
  if (turn === 2) state.later(1, 2, () => withdraw(state, bill, 'void'));
  else if (turn !== 1) state.later(1, 4, () => audit(state, bill));
}

/** Returns whether the rules allowed it, as the other steps do. */
export function audit(state: State, bill: Bill): boolean {
  const isAllowed = isAlive(bill) && bill.status !== 'C' && isOpen(state, bill) && state.stock.allows(bill, 1n);
  if (isAllowed) approve(state, bill);
  return isAllowed;
}

function approve(state: State, bill: Bill): void {
  bill.status = 'C';
  bill.audited = state.sign();
  giveNumber(state, bill);
  const table = state.tenant.table(bill.form);
  // It stays a change that moves a date, also where the tenant shows no date of audit.
  const showsNoDate = state.tenant.lacks(table, table.headerKey('FApproveDate', 'FAuditDate') ?? '');
  if (state.tenant.settings.auditMovesModifyDate || showsNoDate) bill.modified = bill.audited;
  takeEffect(state, bill, 1n);
  bill.onAudit?.();
}

function takeEffect(state: State, bill: Bill, sign: bigint): void {
  state.unwritten.add(bill);
  state.stock.move(bill, sign, state.now);
  const earlier = new Set<Bill>();
  for (const line of bill.lines) for (let { source } = line; source; source = source.source) earlier.add(source.bill);
  for (const source of earlier) writeBack(state, source);
}

/** Something else has changed what the bill shows. */
export function writeBack(state: State, bill: Bill): void {
  if (hasParty(bill) && (bill.kind === 'order' || bill.kind === 'notice') && !bill.closed?.byHand) {
    bill.closed = bill.lines.every(isFinished) ? (bill.closed ?? { at: state.now, byHand: false }) : undefined;
  }
  if (state.tenant.settings.writeBackMovesModifyDate) bill.modified = { ...bill.modified, at: state.now };
  state.unwritten.add(bill);
}

/** Somebody has changed the bill and saved it. */
export function save(state: State, bill: Bill): void {
  writeBack(state, bill);
  bill.modified = state.sign();
}

const isPosted = (bill: Bill): boolean => isVoucher(bill) && !!bill.posted;

/** Refused while the bill's month is closed, a later bill rests on it, or its goods have been used. */
export function unaudit(state: State, bill: Bill): boolean {
  const later = bill.followers.filter(({ deleted }) => !deleted);
  if (!counts(bill) || !isOpen(state, bill) || isPosted(bill) || !state.stock.allows(bill, -1n)) return false;
  if (later.some((next) => !next.automatic || isPosted(next))) return false;
  for (const next of later) {
    unaudit(state, next);
    next.deleted = true;
    state.unwritten.add(next);
  }
  bill.status = 'D';
  bill.audited = undefined;
  for (const line of bill.lines) line.costs = undefined;
  if (hasParty(bill)) unmatch(state, bill);
  takeEffect(state, bill, -1n);
  return true;
}

function unmatch(state: State, { debts }: PartyBill): void {
  for (const debt of debts) {
    for (const { other } of debt.matches.splice(0)) {
      other.matches = other.matches.filter((match) => match.other !== debt);
      writeBack(state, other.bill);
    }
  }
}

/** For a bill that is not audited. What it had taken of its source is free again. */
export function withdraw(state: State, bill: Bill, how: 'void' | 'delete'): boolean {
  if (bill.status === 'C' || bill.deleted || (how === 'void' && (!isAlive(bill) || bill.status === 'Z'))) return false;
  if (how === 'void') bill.voidedAt = state.now;
  else bill.deleted = true;
  state.unwritten.add(bill);
  bill.source?.onAudit?.();
  return true;
}

/** Plans a step that is taken only if the bill still counts by then. */
export function after(state: State, bill: Bill, soonest: number, latest: number, step: () => void): void {
  state.later(soonest, latest, () => counts(bill) && step());
}

export const hasFollower = (bill: Bill, keep: (next: Bill) => boolean): boolean =>
  bill.followers.some((next) => isAlive(next) && keep(next));
