// What each way of reading a bill says about whether it is settled, and when the unsettled ones are read again.
import { suspectAll, suspectUnseen, type JobScope, type SeenBill } from '../../hub/bill-lists.js';
import {
  ALL_ROWS,
  billsLeftOver,
  billsWithProblems,
  isProblem,
  readUnsettled,
  sameCounts,
  saveUnsettled,
  settle,
  WITHOUT_LINES,
  type BothCounts,
  type UnsettledBill,
} from '../../hub/unsettled.js';
import { fieldsInDoubt, maskedFields } from '../../hub/target-state.js';
import type { Session } from '../../databases/mysql/database.js';
import type { Mismatch, Target } from '../../targets/target.js';
import type { PassContext } from '../context.js';

/** What was known of some bills before they were read. */
export type Known = Map<string, UnsettledBill>;

/** Bills as Kingdee has just given them. */
export interface Given {
  context: PassContext;
  target: Target;
  tx: Session;
  mapped: unknown;
  seen: SeenBill[];
  known: Known;
}

/** Whenever changes are read: what a job that was cut short left, and every problem once a person allows removals. */
export async function suspectDue(tx: Session, { scope, pass }: PassContext): Promise<void> {
  await suspectAll(tx, scope, billsLeftOver(scope));
  if (pass.request.allowDeletes) await suspectAll(tx, scope, billsWithProblems(scope));
}

/**
 * Bills with problems are also read again when a sync finds that one of them has changed. A lost permission comes back
 * for all of them at once, and in a count they could cancel out as many that have gone.
 */
export const suspectProblems = (tx: Session, scope: JobScope): Promise<void> =>
  suspectUnseen(tx, scope, billsWithProblems(scope));

const countedWithoutLines = ({ context, seen }: Given): string[] =>
  context.source.counter?.countsBillsWithoutLines
    ? seen.flatMap(({ key, lines, gone }) => (lines === 0 && !gone ? key : []))
    : [];

/** How Kingdee and the target count each of these bills. */
export async function countBothSides(given: Given, bills: string[]): Promise<Map<string, BothCounts>> {
  const { rowCounter } = given.target;
  if (!rowCounter || bills.length === 0) return new Map();
  const [kingdee, target] = [rowCounter.countsIn(given.mapped), await rowCounter.countsOf(bills)];
  for (const bill of countedWithoutLines(given)) kingdee.set(bill, { [ALL_ROWS]: 1, [WITHOUT_LINES]: 1 });
  return new Map(bills.map((bill) => [bill, { kingdee: kingdee.get(bill) ?? {}, target: target.get(bill) ?? {} }]));
}

const agree = (counts?: BothCounts): boolean => sameCounts(counts?.kingdee, counts?.target);

/** The held bills among these mismatches that Kingdee has not given back. */
export function stillHeld(known: Known, mismatches: Mismatch[]): Set<string> {
  const isHeld = ({ bill, rowKey, loss }: Mismatch): boolean => {
    const was = loss && known.get(bill);
    return was?.reason === 'held' && (loss!.wholeBill || was.lostRow === rowKey);
  };
  return new Set(known.size > 0 ? mismatches.filter(isHeld).map(({ bill }) => bill) : []);
}

/**
 * No date or count would bring back a bill that is written without a field, so each sync reads it until it is whole.
 * A load has no need of this, since it fails and is done again.
 */
function incomplete({ applied: { targetState, revision } }: PassContext, bills: string[]): UnsettledBill[] {
  const isWithheld = fieldsInDoubt(targetState).length + maskedFields(targetState).length > 0;
  return isWithheld && targetState.filledRevision === revision
    ? bills.map((bill) => ({ bill, billNumber: null, reason: 'incomplete', temporary: true }))
    : [];
}

/** After a write of `mismatches`, which left some rows as dead letters, and some waiting for the guard. */
export async function noteWritten(
  given: Given,
  mismatches: Mismatch[],
  letters: Mismatch[],
  waiting: Mismatch[],
): Promise<void> {
  const { context, tx, known } = given;
  const held = stillHeld(known, waiting);
  const left = new Map<string, UnsettledBill>();
  for (const bill of countedWithoutLines(given)) left.set(bill, { bill, billNumber: null, reason: 'no-lines' });
  for (const { bill, billNumber } of letters) left.set(bill, { bill, billNumber, reason: 'dead-letter' });
  for (const { bill, billNumber, rowKey, loss } of waiting) {
    const was = known.get(bill);
    const reason = held.has(bill) ? 'held' : isProblem(was?.reason) ? 'extra' : 'to-remove';
    const lostRow = loss!.wholeBill ? null : held.has(bill) ? was!.lostRow : rowKey;
    left.set(bill, { bill, billNumber, reason, lostRow, temporary: !held.has(bill) });
  }
  const counts = await countBothSides(given, [...left.keys()]);
  const unsettled = [...left.values()]
    .map((bill) => ({ ...bill, counts: counts.get(bill.bill) }))
    .filter(({ reason, counts }) => reason !== 'dead-letter' || !agree(counts));
  const touched = [...mismatches, ...[...known.values()].filter(({ reason }) => reason === 'incomplete')];
  const lacking = incomplete(context, [...new Set(touched.map(({ bill }) => bill))]);
  await replace(tx, context.scope, [...known.keys()], [...lacking, ...unsettled]);

  const hasChanged = ({ bill, reason }: UnsettledBill): boolean => isProblem(reason) && !held.has(bill);
  if (context.pass.select === 'changes' && [...known.values()].some(hasChanged))
    await suspectProblems(tx, context.scope);
}

/** After rows of these bills have gone. What Kingdee still counts differently has a dead letter, or no lines. */
export async function noteRemoved(
  tx: Session,
  context: PassContext,
  { rowCounter }: Target,
  bills: string[],
): Promise<void> {
  const { scope } = context;
  const [known, inTarget] = [await readUnsettled(tx, scope, bills), await rowCounter?.countsOf(bills)];
  const unsettled = [...known.values()].flatMap(({ bill, billNumber, counts: before }): UnsettledBill[] => {
    const counts = before && { ...before, target: inTarget?.get(bill) ?? {} };
    const reason = counts?.kingdee[WITHOUT_LINES] ? 'no-lines' : 'dead-letter';
    return agree(counts) ? [] : [{ bill, billNumber, reason, counts }];
  });
  const staying = bills.filter((bill) => inTarget?.has(bill));
  await replace(tx, scope, [...known.keys()], [...incomplete(context, staying), ...unsettled]);
}

/**
 * After a comparison of `bills` that changed nothing. Those `found` wrong get no counts, so that the next sync meets them
 * if a count can tell. The `held` ones stay as they are.
 */
export function noteCompared(
  { context, tx, known }: Given,
  bills: string[],
  found: UnsettledBill[] = [],
  held = new Set<string>(),
): Promise<void> {
  const outdated = bills.filter((bill) => isProblem(known.get(bill)?.reason) && !held.has(bill));
  const news = found.filter(({ bill }) => !held.has(bill));
  return replace(tx, context.scope, outdated, news);
}

/** The bills have changed since the sync read its changes, so they are the next sync's. */
export async function noteChanging(given: Given): Promise<void> {
  const { context, tx, seen, known } = given;
  const keys = seen.map(({ key }) => key);
  const changing = [...(await countBothSides(given, keys))].flatMap(([bill, counts]): UnsettledBill[] => {
    const was = known.get(bill);
    if (was) return [{ ...was, counts, temporary: was.temporary || !was.counts }];
    return agree(counts) ? [] : [{ bill, billNumber: null, reason: 'changing', counts, temporary: true }];
  });
  await saveUnsettled(tx, context.scope, changing);
}

/** Where a bill is given twice, the later stands. */
async function replace(tx: Session, scope: JobScope, outdated: string[], unsettled: UnsettledBill[]): Promise<void> {
  const staying = new Set(unsettled.map(({ bill }) => bill));
  const settled = outdated.filter((bill) => !staying.has(bill));
  await settle(tx, scope, settled);
  await saveUnsettled(tx, scope, unsettled);
}
