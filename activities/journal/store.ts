// The journal: every change that kdflow makes to a mirror's table, in the order in which the changes committed.
import type { WallTime } from '../contract/ranges.js';
import { excerpt } from '../contract/words.js';
import { countOf, type Database, type Session, type Sql } from '../databases/mysql/database.js';
import { fitsAlone, insertAll, lists, literal, MICROSECONDS_NOW, rowsForLists } from '../databases/mysql/statements.js';
import { fromUtc } from '../hub/runs.js';

/** By column name. Every value is text, and a binary one is in hex. */
export type Cells = Record<string, string | null>;

/** The columns that both rows have, and in which they differ. */
export const columnsThatDiffer = (a: Cells, b: Cells): string[] =>
  Object.keys(a).filter((column) => Object.hasOwn(b, column) && a[column] !== b[column]);

/**
 * `rename`: a record that the row refers to, or is, got another code or name. `repair`: the row had been changed in
 * MySQL. `both`: in Kingdee too. `unknown`: kdflow has no record of what it last wrote there.
 */
export type Cause = 'kingdee' | 'rename' | 'repair' | 'both' | 'unknown' | 'config' | 'undo';

export interface Change {
  bill: string;
  billNumber: string | null;
  /** If this change renumbers the bill. */
  formerNumber?: string | null;
  rowKey: string;
  action: 'added' | 'changed' | 'removed';
  cause: Cause;
  /** The columns that changed, and for a rename the record's others too. Null where there is no row. */
  old: Cells | null;
  new: Cells | null;
  /** The latest change date of the bill, if the change moved one. */
  changedAt: WallTime | null;
}

export interface Entry extends Change {
  position: number;
  job: string;
  /** Epoch milliseconds, by the hub's clock. */
  seenAt: number;
}

/**
 * - `missing`: changes were not journalled, or have expired.
 * - `restored`: the hub was put back to a backup. Entries that were made since then are lost, and the changes with them.
 * - `added`: a new column was filled.
 * - `renamed`: a column that takes another's place is being filled, and changes to it are not journalled meanwhile.
 */
export type GapCause = 'missing' | 'restored' | 'added' | 'renamed';

/** Stands for what happened to the table before its position, and is in no entry. */
export interface Gap {
  action: 'gap';
  cause: GapCause;
  position: number;
  seenAt: number;
}

/**
 * As MySQL named them. Every index starts with the strategy, and left to choose, MySQL often reads all of a strategy's
 * entries by another one.
 */
const INDEXES = { position: 'PRIMARY', bill: 'strategy', job: 'strategy_2' };
type Index = keyof typeof INDEXES;

const of = (strategy: string, by?: Index): string =>
  `kdflow_journal${by ? ` FORCE INDEX (${INDEXES[by]})` : ''} WHERE strategy = ${literal(strategy)}`;
const PRUNED_AT_ONCE = 5000;

/**
 * The row of the journal's end stays locked until the commit, so positions become visible in order, and a reader that
 * has passed one has missed none below it. It should be a transaction's last work.
 */
async function takePositions(tx: Session, strategy: string, count: number): Promise<{ first: number; last: number }> {
  const last = await holdJournal(tx, strategy);
  // Positions are microseconds, so they go on rising after the hub is restored from a backup.
  const first = Math.max(last + 1, await countOf(tx, `SELECT ${MICROSECONDS_NOW}`));
  await tx.run('UPDATE kdflow_journal_end SET position = ? WHERE strategy = ?', [first + count - 1, strategy]);
  return { first, last };
}

export async function appendChanges(tx: Session, strategy: string, job: string, changes: Change[]): Promise<void> {
  if (changes.length === 0) return;
  const { first } = await takePositions(tx, strategy, changes.length);
  const [[seenAt] = []] = await tx.arrays('SELECT UTC_TIMESTAMP(3)');
  const shared = [strategy, job, seenAt!].map(literal).join(',');
  const json = (cells: Cells | null): string | null => cells && JSON.stringify(cells);
  const large: [number, Change][] = [];
  const pieces = changes.map((change, index) => {
    const { bill, billNumber, formerNumber = null, rowKey, action, cause, changedAt } = change;
    const about = [bill, excerpt(billNumber, 255), excerpt(formerNumber, 255), rowKey, action, cause, changedAt];
    const start = `(${shared},${first + index},${about.map(literal).join(',')}`;
    const whole = `${start},${literal(json(change.old))},${literal(json(change.new))})`;
    return fitsAlone(tx, whole) ? whole : (large.push([first + index, change]), `${start},NULL,NULL)`);
  });
  const columns = 'bill, bill_number, former_number, row_key, action, cause, changed_at, old_values, new_values';
  await insertAll(tx, `INSERT INTO kdflow_journal (strategy, job, seen_at, position, ${columns})`, pieces);
  // Each side fitted in a statement when it was written to the table, but both together need not.
  for (const [position, change] of large) {
    for (const side of ['old', 'new'] as const) {
      const update = `UPDATE kdflow_journal SET ${side}_values = ? WHERE strategy = ? AND position = ?`;
      if (change[side]) await tx.runPrepared(update, [json(change[side])!, strategy, position]);
    }
  }
}

const gapAt = (strategy: string, position: number, seenAt: string, cause: GapCause): string =>
  `REPLACE INTO kdflow_journal (strategy, position, job, seen_at, bill, row_key, action, cause)
  VALUES (${literal(strategy)}, ${position}, '', ${seenAt}, '', '', 'gap', '${cause}')`;

/** For a transaction that changes the table and journals nothing. A load has many, and leaves one gap. */
export async function appendGap(tx: Session, strategy: string, cause: GapCause = 'missing'): Promise<void> {
  const { first, last } = await takePositions(tx, strategy, 1);
  if (cause === 'missing') await tx.run(`DELETE FROM ${of(strategy)} AND position = ${last} AND cause = 'missing'`);
  await tx.run(gapAt(strategy, first, 'UTC_TIMESTAMP(3)', cause));
}

/** The position of the last change that has committed. */
export const journalEnd = (db: Sql, strategy: string): Promise<number> =>
  countOf(db, 'SELECT position FROM kdflow_journal_end WHERE strategy = ?', [strategy]);

/** The same, and no more can commit until the transaction ends. So the table is as the journal leaves it. */
export async function holdJournal(tx: Session, strategy: string): Promise<number> {
  await tx.run(
    `INSERT INTO kdflow_journal_end (strategy, position) VALUES (?, 0) ON DUPLICATE KEY UPDATE position = position`,
    [strategy],
  );
  return countOf(tx, 'SELECT position FROM kdflow_journal_end WHERE strategy = ? FOR UPDATE', [strategy]);
}

/** Oldest first. */
export async function gapsAfter(db: Sql, strategy: string, cursor: number): Promise<Gap[]> {
  const gaps = (await select(db, strategy, 'job', `job = ''`)) as Gap[];
  return gaps.filter(({ position }) => position > cursor).sort((a, b) => a.position - b.position);
}

/** The journal has every change since this one. */
export const latestGap = async (db: Sql, strategy: string): Promise<Gap | undefined> =>
  (await gapsAfter(db, strategy, 0)).findLast(({ cause }) => cause === 'missing');

export const hasPosition = async (db: Sql, strategy: string, position: number): Promise<boolean> =>
  (await countOf(db, `SELECT COUNT(*) FROM ${of(strategy)} AND position = ${position}`)) > 0;

type EntryOrGap = Entry | Gap;

/** A gap that 0.2.0 wrote has no cause. */
async function select(db: Sql, strategy: string, by: Index, rest: string): Promise<EntryOrGap[]> {
  const rows = await db.rows<Record<keyof Entry, string>>(
    `SELECT position, job, seen_at AS seenAt, changed_at AS changedAt, bill, bill_number AS billNumber,
      former_number AS formerNumber, row_key AS rowKey,
      action, IF(cause = '', 'missing', cause) AS cause,
      old_values AS \`old\`, new_values AS \`new\` FROM ${of(strategy, by)} AND ${rest}`,
  );
  return rows.map((row) => ({
    ...(row as unknown as Entry),
    position: Number(row.position),
    seenAt: fromUtc(row.seenAt),
    old: JSON.parse(row.old) as Cells | null,
    new: JSON.parse(row.new) as Cells | null,
  }));
}

export const journalAfter = (db: Sql, strategy: string, cursor: number, limit: number): Promise<EntryOrGap[]> =>
  select(db, strategy, 'position', `position > ${cursor} ORDER BY position LIMIT ${limit}`);

export const countAfter = (db: Sql, strategy: string, cursor: number): Promise<number> =>
  countOf(db, `SELECT COUNT(*) FROM ${of(strategy, 'position')} AND position > ${cursor}`);

/** Each bill's entries, oldest first. */
export async function entriesOfBills(
  tx: Session,
  strategy: string,
  bills: string[],
  after = 0,
): Promise<Map<string, Entry[]>> {
  const found = new Map(bills.map((bill) => [bill, [] as Entry[]]));
  for (const list of lists(tx, bills.map(literal))) {
    for (const entry of await select(tx, strategy, 'bill', `bill IN (${list}) AND position > ${after}`)) {
      if (entry.action !== 'gap') found.get(entry.bill)?.push(entry);
    }
  }
  for (const entries of found.values()) entries.sort((a, b) => a.position - b.position);
  return found;
}

/** The bills that have, or once had, one of these numbers. */
export function billsOnceNumbered(
  tx: Session,
  strategy: string,
  numbers: string[],
): Promise<{ key: string; number: string }[]> {
  const among = (column: string, list: string): string =>
    `SELECT bill AS \`key\`, ${column} AS number FROM ${of(strategy)} AND ${column} IN (${list})`;
  return rowsForLists(tx, numbers, (list) => `${among('bill_number', list)} UNION ${among('former_number', list)}`);
}

/** Queries for each `number` that an entry has or had. With `cursor`, they read only the entries after it. */
export const numbersAfter = (strategy: string, cursor?: number): string[] =>
  ['bill_number', 'former_number'].map((column) => {
    const entries = cursor === undefined ? of(strategy) : `${of(strategy, 'position')} AND position > ${cursor}`;
    return `SELECT ${column} AS number FROM ${entries} AND ${column} IS NOT NULL`;
  });

/** A query for `suspectUnseen`. */
export const billsChanged = (strategy: string, after: number, upTo: number): string =>
  `SELECT DISTINCT bill FROM ${of(strategy)} AND position > ${after} AND position <= ${upTo} AND action <> 'gap'`;

/** A query for the `bill` and `position` of the last entries. */
export const latestChanges = (strategy: string): string =>
  `SELECT bill, position FROM ${of(strategy)} AND action <> 'gap' ORDER BY position DESC LIMIT 1000`;

/** The bills of a job's next `limit` entries, in the order of bills. */
export async function billsOfJob(
  db: Sql,
  strategy: string,
  job: string,
  limit: number,
  after?: string,
): Promise<string[]> {
  const beyond = after === undefined ? '' : `AND bill > ${literal(after)}`;
  const rows = await db.arrays(
    `SELECT bill FROM ${of(strategy, 'job')} AND job = ${literal(job)} ${beyond} ORDER BY bill LIMIT ${limit}`,
  );
  return [...new Set(rows.map(([bill]) => String(bill)))];
}

/** A query for the next entries that `pruneJournal` may drop. */
export function prunable(strategy: string, age: number, most: number): string {
  const unread = `SELECT 1 FROM kdflow_close WHERE strategy = ${literal(strategy)} AND reopened_at IS NULL AND position < oldest.position`;
  return `SELECT position, seen_at FROM (SELECT position, seen_at, action FROM ${of(strategy)} ORDER BY position LIMIT ${PRUNED_AT_ONCE}) oldest
      WHERE action <> 'gap' AND position <= ${most} AND NOT EXISTS (${unread})
        AND seen_at < UTC_TIMESTAMP(3) - INTERVAL ${Math.ceil(age / 1000)} SECOND`;
}

/**
 * Drops the entries that are older than `age`, up to the position `most`, and leaves a gap in place of the last. Those
 * that a closed month has yet to read stay.
 */
export async function pruneJournal(db: Database, strategy: string, age: number, most: number): Promise<void> {
  for (;;) {
    const [last] = await db.arrays(`${prunable(strategy, age, most)} ORDER BY position DESC LIMIT 1`);
    if (!last) return;
    await db.transaction(async (tx) => {
      await tx.run(gapAt(strategy, Number(last[0]), literal(last[1]), 'missing'));
      await tx.run(`DELETE FROM ${of(strategy)} AND position < ${Number(last[0])}`);
    });
  }
}
