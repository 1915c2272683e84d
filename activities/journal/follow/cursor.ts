// Reads a mirror's journal from a cursor, for all that follow it: pushes, closed months and `kdflow changes`. It says
// what a follower has missed, and each follower decides what that means for it.
import {
  billsChanged,
  gapsAfter,
  hasPosition,
  journalAfter,
  journalEnd,
  type Entry,
  type Gap,
  type GapCause,
} from '../store.js';
import type { Sql } from '../../databases/mysql/database.js';

/** What the journal does not say about the time after a cursor. */
export interface Missed {
  /** The last gap of each cause. */
  gaps: Partial<Record<GapCause, Gap>>;
  /** The journal has no such position. It has expired, or was lost when the hub was restored from a backup. */
  isUnknown: boolean;
}

/** `mirror` is its id in the hub. Ask after reading, since entries can expire at any time. */
export async function findMissed(db: Sql, mirror: string, cursor: number): Promise<Missed> {
  const isUnknown = cursor > 0 && !(await hasPosition(db, mirror, cursor));
  return { gaps: Object.fromEntries((await gapsAfter(db, mirror, cursor)).map((gap) => [gap.cause, gap])), isUnknown };
}

/** For a follower that reads whole bills from the table. `bills` is a query for those that changed, up to `end`. */
export async function findChangedBills(
  db: Sql,
  mirror: string,
  cursor: number,
): Promise<Missed & { end: number; bills: string }> {
  const end = await journalEnd(db, mirror);
  return { end, bills: billsChanged(mirror, cursor, end), ...(await findMissed(db, mirror, cursor)) };
}

/** Some entries in a row, or one gap. */
export interface Stretch {
  /** The cursor to go on from. */
  upTo: number;
  seenAt: number;
  entries: Entry[];
  gap?: GapCause;
}

/** At most `limit` entries. Undefined at the journal's end. */
export async function readStretch(
  db: Sql,
  mirror: string,
  cursor: number,
  limit: number,
): Promise<Stretch | undefined> {
  const next = await journalAfter(db, mirror, cursor, limit);
  const [first] = next;
  if (!first) return undefined;
  if (first.action === 'gap') return { upTo: first.position, seenAt: first.seenAt, entries: [], gap: first.cause };
  const gap = next.findIndex(({ action }) => action === 'gap');
  return stretchOf(next.slice(0, gap < 0 ? undefined : gap) as Entry[]);
}

/** The same, but it never ends in the middle of a bill's edit, and so may be longer. */
export async function readWholeEdits(
  db: Sql,
  mirror: string,
  cursor: number,
  limit: number,
): Promise<Stretch | undefined> {
  const stretch = await readStretch(db, mirror, cursor, limit);
  if (!stretch || stretch.entries.length < limit) return stretch;
  const { entries } = stretch;
  const whole = entries.findLastIndex(({ bill }) => bill !== entries.at(-1)!.bill) + 1;
  return whole > 0 ? stretchOf(entries.slice(0, whole)) : readWholeEdits(db, mirror, cursor, 4 * limit);
}

const stretchOf = (entries: Entry[]): Stretch => ({
  upTo: entries.at(-1)!.position,
  seenAt: entries.at(-1)!.seenAt,
  entries,
});
