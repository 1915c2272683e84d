// What each mismatch means for a verdict: a difference, a row that cannot be proven, or a change that a sync will bring.
import type { Counts } from '../contract/counts.js';
import type { WallTime } from '../contract/ranges.js';
import { isFiledFor, rowId, type Obstacle, type OpenLetter } from '../hub/dead-letters.js';
import { billOf, chooseExamples, DIFFERENCE_KINDS, keepExamples, type DifferenceKind } from '../hub/differences.js';
import { isProblem, type UnsettledBill } from '../hub/unsettled.js';
import type { Session } from '../databases/mysql/database.js';
import { toWallTime } from '../sources/wall-time.js';
import type { Mismatch } from '../targets/target.js';
import type { PassContext } from './context.js';
import { noteCompared, stillHeld, type Given } from './drift/unsettled.js';

export interface Weighed {
  mismatch: Mismatch;
  as: DifferenceKind | 'accepted' | 'unsynced';
  /** The dead letter that stands for it. */
  letter?: Obstacle & Partial<Pick<OpenLetter, 'acceptedNote'>>;
}

/** For a comparison that changes nothing. */
export function weigh({ context, known }: Given, mismatches: Mismatch[], filed: Map<string, OpenLetter>): Weighed[] {
  const synced = syncedUpTo(context);
  return mismatches.flatMap((mismatch): Weighed[] => {
    const { difference, obstacle } = mismatch;
    if ((!difference && !obstacle) || mismatch.mayBeTheirs) return [];
    const letter = filed.get(rowId(mismatch));
    // A row that was written with a miss has no excuse for differing, and nor has a number that waits for the guard.
    const hasNoExcuse = letter?.kind === 'lookup-miss' ? difference : letter?.kind === 'withdrawn' && mismatch.loss;
    if (letter && isFiledFor(letter, mismatch.details().digest) && !hasNoExcuse) {
      return [{ mismatch, letter, as: letter.acceptedAt ? 'accepted' : 'unproven' }];
    }
    const isNews = !letter && !isProblem(known.get(mismatch.bill)?.reason);
    // No sync will bring a row that is a dead letter.
    if (awaitsSync(mismatch, synced) || (isNews && movedUndated(context, mismatch, synced)))
      return [{ mismatch, as: obstacle?.kind === 'rejected' ? 'unproven' : 'unsynced' }];
    return [{ mismatch, as: difference ?? 'unproven' }];
  });
}

/** They stand until a later job finds those bills right. */
export async function reportMismatches(given: Given, weighed: Weighed[]): Promise<Counts> {
  const { context, tx, seen, known } = given;
  const found = new Map<string, UnsettledBill>();
  for (const { mismatch, as: reason, letter } of weighed) {
    const { bill, billNumber } = mismatch;
    if (letter || reason === 'accepted' || reason === 'unsynced') continue;
    const columns = reason === 'missing' || reason === 'extra' ? [] : columnsOf(mismatch);
    if (!found.has(bill) || found.get(bill)!.reason === 'unproven')
      found.set(bill, { bill, billNumber, reason, columns });
  }
  const undecided = new Set(weighed.filter(({ as }) => as === 'unsynced').map(({ mismatch }) => mismatch.bill));
  const decided = seen.flatMap(({ key }) => (undecided.has(key) ? [] : key));
  const mismatches = weighed.map(({ mismatch }) => mismatch);
  await noteCompared(given, decided, [...found.values()], stillHeld(known, mismatches));
  return { ...(await count(tx, context, weighed)), rejected: weighed.filter(({ letter }) => letter).length };
}

/** For a comparison that has just put right what it could. `accepted` are rows, by `rowId`. */
export function noteRepairs(
  tx: Session,
  context: PassContext,
  mismatches: Mismatch[],
  accepted: Set<string>,
): Promise<Counts> {
  const synced = syncedUpTo(context);
  const weighed = mismatches.flatMap((mismatch): Weighed[] => {
    const { difference, obstacle: letter, loss } = mismatch;
    if (mismatch.mayBeTheirs) return [];
    if (letter && !loss) return [{ mismatch, letter, as: accepted.has(rowId(mismatch)) ? 'accepted' : 'unproven' }];
    return difference ? [{ mismatch, as: awaitsSync(mismatch, synced) ? 'unsynced' : difference }] : [];
  });
  return count(tx, context, weighed);
}

/** The watermark, on Kingdee's clock. */
function syncedUpTo({ applied, connection }: PassContext): WallTime | undefined {
  const { watermark } = applied.targetState;
  return watermark && toWallTime(watermark.at, connection.timeZone);
}

const awaitsSync = (mismatch: Mismatch, synced?: WallTime): boolean =>
  synced !== undefined && (mismatch.changedAt?.() ?? '') >= synced;

/** A snapshot's sync reads everything, and a report's only its recent periods. */
function movedUndated({ source }: PassContext, { bill, isAsLeft }: Mismatch, synced?: WallTime): boolean {
  return Boolean(isAsLeft && synced && (source.isRecent?.(bill, synced) ?? true));
}

function columnsOf(mismatch: Mismatch, obstacle = mismatch.obstacle): string[] {
  const { columns } = mismatch.details();
  return columns.length > 0 || !obstacle?.column ? columns : [obstacle.column];
}

/** Also keeps the first few of each kind, with their values, for whoever asked. A proof has kept them all. */
async function count(tx: Session, { scope, pass }: PassContext, weighed: Weighed[]): Promise<Counts> {
  for (const kind of pass.request.kind === 'prove' ? [] : DIFFERENCE_KINDS) {
    const first = chooseExamples(
      weighed.filter(({ as }) => as === kind),
      ({ mismatch }) => billOf(mismatch),
    );
    const examples = first.map(({ mismatch, letter }) => {
      const { billNumber, rowKey } = mismatch;
      const { columns, kingdee, target, kept } = mismatch.details();
      const { column, value = null } = (kind === 'unproven' && (letter ?? mismatch.obstacle)) || {};
      const cells =
        column && !columns.includes(column)
          ? { column, kingdee: value, target: kept }
          : { column: columns[0] ?? null, kingdee, target };
      return { kind, billNumber, rowKey, ...cells };
    });
    await keepExamples(tx, scope, examples);
  }
  const counts: Counts = {};
  for (const { as } of weighed) counts[as] = (counts[as] ?? 0) + 1;
  return counts;
}
