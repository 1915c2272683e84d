// The changes that were made to closed months. They are kept for good, acknowledged or not.
import { excerpt, nameBill } from '../../contract/words.js';
import type { Session, Sql } from '../../databases/mysql/database.js';
import { insertAll, lists, literal, runForLists, tuple } from '../../databases/mysql/statements.js';
import { isLineNumber, LONGEST_ROW_NAME } from '../../display/rows.js';
import { columnsThatDiffer, type Cells } from '../../journal/store.js';
import { fromUtc, toUtc } from '../../hub/runs.js';
import { sumEffects } from './effects.js';
import { signatureIn, signing, type Signer } from './closes.js';
import type { Close, Effect, LateChange, LateEntry, LateRename } from './model.js';

/** One that has just been read from the journal. It goes by the position of its last entry. */
export interface FoundChange extends Pick<LateChange, 'job' | 'seenAt' | 'bill' | 'billNumber' | 'effects' | 'minor'> {
  position: number;
  entries: ({ position: number } & Pick<LateEntry, 'line' | 'cause'>)[];
}

const EXAMPLES = 5;
/** A bill may have changed several times, so more changes are read than bills are named. */
const CHANGES_OF_ONE = 4;
const WITH_CLOSE = 'kdflow_late_change c JOIN kdflow_close m ON m.id = c.close_id';
/** Every index starts with the close, and left to choose, MySQL often reads all of a close's changes by another one. */
const BY_BILL = 'kdflow_late_change FORCE INDEX (close_id_2)';
const WITH_WAITING = 'kdflow_close m STRAIGHT_JOIN kdflow_late_change c FORCE INDEX (waiting) ON c.close_id = m.id';
const WAITING = 'm.reopened_at IS NULL AND c.acknowledged_at IS NULL AND c.minor IS NULL';
const waitingOf = (strategy: string): string =>
  `${WITH_WAITING} WHERE m.strategy = ${literal(strategy)} AND ${WAITING}`;
/** A query that gives a row for each change that nobody has acknowledged. */
export const waitingChangesOf = (strategy: string): string => `SELECT 1 FROM ${waitingOf(strategy)}`;
const ofMonth = (strategy: string, month: string): string =>
  `m.strategy = ${literal(strategy)} AND m.month = ${literal(month)}`;

export async function saveLateChanges(
  tx: Session,
  strategy: string,
  close: number,
  changes: FoundChange[],
): Promise<void> {
  const rows = changes.map((one) => [
    close,
    one.position,
    one.job,
    toUtc(one.seenAt),
    one.bill,
    one.billNumber,
    one.minor,
  ]);
  await insertAll(
    tx,
    'INSERT INTO kdflow_late_change (close_id, position, job, seen_at, bill, bill_number, minor)',
    rows,
  );
  const json = (cells?: Cells): string | null => (cells ? JSON.stringify(cells) : null);
  const effects = changes.flatMap(({ position, effects }) =>
    effects.map(({ counted, group, of, column, unit, names, change }, index) => {
      return [close, position, index, counted, json(group), of, column, json(unit), json(names), change];
    }),
  );
  const ofEffect = 'position, counted, group_values, total_of, column_name, unit, code_names, amount';
  await insertAll(tx, `INSERT INTO kdflow_late_effect (close_id, change_position, ${ofEffect})`, effects);
  const entries = changes.flatMap((change) =>
    change.entries.map(({ position, line, cause }) => [
      close,
      change.position,
      position,
      excerpt(line, LONGEST_ROW_NAME),
      '',
      '',
      cause,
    ]),
  );
  const keys = 'close_id, change_position, position, line_number, row_key, action, cause';
  await insertAll(tx, `INSERT INTO kdflow_late_entry (${keys})`, entries);
  // Inside MySQL, since an entry can be larger than a statement.
  const copied = ['changed_at', 'row_key', 'action', 'old_values', 'new_values'];
  await runForLists(
    tx,
    changes.map(({ position }) => String(position)),
    (list) => `UPDATE kdflow_late_entry e FORCE INDEX (PRIMARY)
      STRAIGHT_JOIN kdflow_journal j FORCE INDEX (PRIMARY) ON j.strategy = ${literal(strategy)} AND j.position = e.position
      SET ${copied.map((column) => `e.${column} = j.${column}`).join(', ')}
      WHERE e.close_id = ${close} AND e.change_position IN (${list})`,
  );
}

/** Those of these bills that have changed since the close. */
export async function billsChangedLate(tx: Session, close: number, bills: string[]): Promise<Set<string>> {
  const found = new Set<string>();
  for (const list of lists(tx, bills.map(literal))) {
    const select = `SELECT bill FROM ${BY_BILL} WHERE close_id = ${close} AND bill IN (${list})`;
    for (const [bill] of await tx.arrays(select)) found.add(String(bill));
  }
  return found;
}

export async function hasWaitingGap(db: Sql, close: number): Promise<boolean> {
  const gap = `close_id = ${close} AND bill IS NULL AND acknowledged_at IS NULL`;
  return (await db.arrays(`SELECT 1 FROM ${BY_BILL} WHERE ${gap} LIMIT 1`)).length > 0;
}

export interface ChangeFilter {
  /** `figures` can move one. `others` cannot, and leave out renames, which are listed once each. By default, all. */
  only?: 'figures' | 'others';
  /** The id of the last change of the page before. */
  after?: number;
  /** With this, those that wait come first. It is how many come before the page. */
  skip?: number;
  /** What is read of each change. By default both; the other is left empty. */
  parts?: ('entries' | 'effects')[];
  limit: number;
}

const PARTS = { entries: 'kdflow_late_entry', effects: 'kdflow_late_effect' };
const ONLY = { figures: 'c.minor IS NULL', others: "c.minor <> 'rename'" };

/** Those after one close, oldest first. */
export async function readLateChanges(
  db: Sql,
  { id: close, month }: Close,
  { only, after = 0, skip, limit, parts = ['entries', 'effects'] }: ChangeFilter,
): Promise<LateChange[]> {
  const rows = await db.rows<Record<string, string>>(
    `SELECT c.*, m.reopened_at, m.reopened_by, m.reopened_note
    FROM kdflow_late_change c FORCE INDEX (in_order) JOIN kdflow_close m ON m.id = ${close}
    WHERE c.close_id = ${close} AND ${only ? ONLY[only] : 'TRUE'} AND c.id > ${literal(after)}
    ORDER BY ${skip === undefined ? '' : `(${WAITING}) DESC,`} c.id LIMIT ${literal(skip ?? 0)}, ${literal(limit)}`,
  );
  const changes = new Map(
    rows.map((row): [string, LateChange] => [
      String(row.position),
      {
        ...{ id: Number(row.id), month, job: row.job!, seenAt: fromUtc(row.seen_at!) },
        ...{ bill: row.bill ?? null, billNumber: row.bill_number ?? null, entries: [], effects: [] },
        minor: (row.minor ?? undefined) as LateChange['minor'],
        acknowledged: signatureIn(row, 'acknowledged'),
        reopened: signatureIn(row, 'reopened'),
      },
    ]),
  );
  if (changes.size === 0) return [];
  const partsIn = async (part: (typeof parts)[number], columns: string): Promise<Record<string, string>[]> =>
    parts.includes(part)
      ? db.rows(
          `SELECT change_position AS id, ${columns} FROM ${PARTS[part]} e FORCE INDEX (PRIMARY)
          WHERE close_id = ${close} AND change_position IN (${[...changes.keys()].join()})
          ORDER BY change_position, position`,
        )
      : [];
  const entry =
    'row_key AS rowKey, line_number AS line, action, cause, changed_at AS changedAt, old_values, new_values';
  for (const { id, old_values, new_values, ...rest } of await partsIn('entries', entry)) {
    changes.get(String(id))!.entries.push({ ...rest, old: cells(old_values), new: cells(new_values) } as LateEntry);
  }
  for (const row of await partsIn('effects', 'e.*')) changes.get(String(row.id))!.effects.push(effectIn(row));
  return [...changes.values()];
}

const cells = (json: string | null = null): Cells | null => JSON.parse(json!) as Cells | null;

const effectIn = (row: Record<string, string>): Effect => ({
  ...{ counted: Boolean(row.counted), group: cells(row.group_values)!, of: row.total_of as Effect['of'] },
  ...{ column: row.column_name ?? undefined, unit: cells(row.unit) ?? undefined, names: cells(row.code_names)! },
  change: row.amount!,
});

const timeOf = (at?: number): string => literal(at === undefined ? '9999-01-01' : toUtc(at));

/** The parts, `e`, are read first. Left to choose, MySQL may read all of a close's parts for each of its changes. */
const partsOfClose = (parts: string, { id }: Close, at?: number): string =>
  `${parts} STRAIGHT_JOIN kdflow_late_change c FORCE INDEX (close_id) ON c.close_id = e.close_id AND c.position = e.change_position
  WHERE e.close_id = ${id} AND c.seen_at <= ${timeOf(at)}`;

/** What all changes after the close add up to. With `at`, here and below, as things stood at that time. */
export async function readMonthEffects(db: Sql, close: Close, at?: number): Promise<Effect[]> {
  const rows = await db.rows<Record<string, string>>(
    `SELECT counted, total_of, column_name, unit, MAX(code_names) AS code_names,
      SUM(CAST(amount AS DECIMAL(65, 30))) AS amount
    FROM ${partsOfClose('kdflow_late_effect e', close, at)}
    GROUP BY counted, total_of, column_name, unit ORDER BY column_name, unit`,
  );
  return sumEffects(rows.map(effectIn));
}

export async function readLateRenames(db: Sql, close: Close, at?: number): Promise<LateRename[]> {
  const rows = await db.rows<Record<string, string>>(
    `SELECT old_values, new_values, COUNT(DISTINCT c.bill) AS bills, MIN(c.seen_at) AS seen_at
    FROM ${partsOfClose('kdflow_late_entry e FORCE INDEX (cause)', close, at)} AND e.cause = 'rename'
    GROUP BY old_values, new_values ORDER BY MIN(c.id)`,
  );
  // A table may hold one record in two fields, such as the material that leaves and the one that arrives.
  const renames = new Map<string, LateRename>();
  for (const row of rows) {
    const [old, now] = [cells(row.old_values)!, cells(row.new_values)!];
    const key = JSON.stringify(columnsThatDiffer(now, old).map((column) => [old[column], now[column]]));
    const bills = Number(row.bills);
    if (bills > (renames.get(key)?.bills ?? 0))
      renames.set(key, { old, new: now, bills, seenAt: fromUtc(row.seen_at!) });
  }
  return [...renames.values()];
}

export interface ChangeCounts {
  /** Those that can move a figure. */
  changes: number;
  /** Those of them that nobody has acknowledged, while the month is still closed. */
  waiting: number;
  /** Those that cannot. */
  minor: number;
  /** The id of the last that can, and its position in the journal. */
  lastId: number;
  lastPosition: number;
}

const NO_CHANGES: ChangeCounts = { changes: 0, waiting: 0, minor: 0, lastId: 0, lastPosition: 0 };

/** In one statement, however many closes there are. */
export async function countAfterCloses(
  db: Sql,
  closes: Close[],
  at?: number,
): Promise<(close?: Close) => ChangeCounts> {
  const notYet = (column: string): string => `(${column} IS NULL OR ${column} > ${timeOf(at)})`;
  const rows = await db.arrays(
    `SELECT m.id, SUM(c.minor IS NULL), SUM(c.minor IS NULL AND ${notYet('m.reopened_at')} AND ${notYet('c.acknowledged_at')}),
      COUNT(c.minor), MAX(IF(c.minor IS NULL, c.id, 0)), MAX(IF(c.minor IS NULL, c.position, 0))
    FROM ${WITH_CLOSE} WHERE m.id IN ${tuple([0, ...closes.map(({ id }) => id)])} AND c.seen_at <= ${timeOf(at)} GROUP BY m.id`,
  );
  const counts = new Map<number | undefined, ChangeCounts>();
  for (const [id, changes = 0, waiting = 0, minor = 0, lastId = 0, lastPosition = 0] of rows.map((row) =>
    row.map(Number),
  ))
    counts.set(id, { changes, waiting, minor, lastId, lastPosition });
  return (close) => counts.get(close?.id) ?? NO_CHANGES;
}

export const countLateChanges = async (db: Sql, close: Close | undefined, at?: number): Promise<ChangeCounts> =>
  close ? (await countAfterCloses(db, [close], at))(close) : NO_CHANGES;

/** For each closed month that has changes which nobody has acknowledged. */
export async function summariseLateChanges(
  db: Sql,
  strategy: string,
): Promise<{ month: string; changes: number; examples: string[] }[]> {
  const waiting = waitingOf(strategy);
  const months = [];
  for (const [month, changes] of await db.arrays(`SELECT m.month, COUNT(*) FROM ${waiting} GROUP BY 1 ORDER BY 1`)) {
    const first = await db.rows<{ bill: string; number: string | null; line: string | null }>(
      `SELECT bill, bill_number AS number, (SELECT line_number FROM kdflow_late_entry e
        WHERE e.close_id = c.close_id AND e.change_position = c.position LIMIT 1) AS line
      FROM ${waiting} AND m.month = ${literal(month)} AND bill IS NOT NULL LIMIT ${EXAMPLES * CHANGES_OF_ONE}`,
    );
    const named = first.map(({ bill, number, line }) => nameBill(bill, line && !isLineNumber(line) ? line : number));
    const examples = [...new Set(named)].slice(0, EXAMPLES);
    months.push({ month: String(month), changes: Number(changes), examples });
  }
  return months;
}

/** With none of these, every change that waits. */
export interface ChosenChanges {
  ids?: number[];
  /** The last that the person has seen, so that one which has just come is not acknowledged unseen. */
  upTo?: number;
  /** Bill numbers, or the ids of bills that have none. */
  bills?: string[];
}

/** Returns how many it acknowledged. */
export function acknowledgeLateChanges(
  db: Sql,
  strategy: string,
  month: string,
  { ids, upTo, bills }: ChosenChanges,
  signer: Signer,
): Promise<number> {
  const numbers = bills?.map((number) => number.trim().toLowerCase());
  return db.run(
    `UPDATE ${WITH_CLOSE} SET ${signing('acknowledged', signer)} WHERE ${ofMonth(strategy, month)} AND ${WAITING}
      ${ids ? `AND c.id IN ${tuple([null, ...ids])}` : ''}
      ${upTo === undefined ? '' : `AND c.id <= ${literal(upTo)}`}
      ${numbers ? `AND LOWER(COALESCE(c.bill_number, c.bill)) IN ${tuple([null, ...numbers])}` : ''}`,
  );
}
