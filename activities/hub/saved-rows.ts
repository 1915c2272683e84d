// One of the user's views is worked out whole for any question, so a job that reads it in many batches saves its rows
// here first. They are only a short cut: a bill that is not saved is read from the view.
import { randomBytes } from 'node:crypto';
import type { KeyRange } from '../contract/ranges.js';
import type { Session, Sql } from '../databases/mysql/database.js';
import { literal, rowsForLists, runForLists } from '../databases/mysql/statements.js';
import { billsInList, type JobScope } from './bill-lists.js';
import { billsWithOtherDigests } from './copied.js';

/** `query` is a digest of the SQL that gives the rows. */
export interface SavedView extends JobScope {
  query: string;
}

type Line = (string | null)[];

const ofView = ({ job, strategy, round, query }: SavedView): string =>
  `b.job = ${literal(job)} AND b.strategy = ${literal(strategy)} AND b.round = ${round} AND b.query = ${literal(query)}`;

const THEIR_ROWS =
  'kdflow_saved_row r FORCE INDEX (PRIMARY) ON r.job = b.job AND r.saving = b.saving AND r.bill = b.bill';

const withRows = (view: SavedView, list: string): string =>
  `kdflow_saved_bill b LEFT JOIN ${THEIR_ROWS} WHERE ${ofView(view)} AND b.bill IN (${list})`;

/** Saves the suspects in a range that are not saved yet. `rows` gives each row's `bill`, and its `cells` as JSON. */
export async function saveSuspects(tx: Session, view: SavedView, range: KeyRange, rows: string): Promise<void> {
  const { job, strategy, round, query } = view;
  const saving = literal(randomBytes(6).toString('hex'));
  await tx.run(
    `INSERT IGNORE INTO kdflow_saved_bill (job, strategy, round, query, saving, bill)
    SELECT ${[job, strategy, round, query].map(literal).join()}, ${saving}, bill FROM ${billsInList(view, 'suspects', range)}`,
  );
  // Without IGNORE, what is a warning in a SELECT, such as a division by zero, would be an error.
  await tx.run(
    `INSERT IGNORE INTO kdflow_saved_row (job, saving, bill, id, cells)
    SELECT b.job, b.saving, b.bill, UUID_SHORT(), one.cells FROM (${rows}) one
    STRAIGHT_JOIN kdflow_saved_bill b ON ${ofView(view)} AND b.bill = CONVERT(one.bill USING utf8mb4) COLLATE utf8mb4_bin
    WHERE b.saving = ${saving}`,
  );
}

/** How many rows each has, of those that are saved. */
export async function countSaved(tx: Session, view: SavedView, bills: string[]): Promise<Map<string, number>> {
  const select = (list: string): string =>
    `SELECT b.bill, COUNT(r.id) AS count FROM ${withRows(view, list)} GROUP BY b.bill`;
  const counts = await rowsForLists<{ bill: string; count: string }>(tx, bills, select);
  return new Map(counts.map(({ bill, count }) => [bill, Number(count)]));
}

/** Undefined unless all of them are saved whole. MySQL gives NULL for JSON that is longer than a packet. */
export async function readSaved(tx: Session, view: SavedView, bills: string[]): Promise<Line[] | undefined> {
  const select = (list: string): string => `SELECT b.bill, r.id, r.cells FROM ${withRows(view, list)}`;
  const rows = await rowsForLists<Record<'bill' | 'id' | 'cells', string | null>>(tx, bills, select);
  const lines = rows.filter(({ id }) => id !== null).map(({ cells }) => JSON.parse(String(cells)) as Line | null);
  return new Set(rows.map(({ bill }) => bill)).size === bills.length && lines.every((line) => line !== null)
    ? lines
    : undefined;
}

async function savedByOthers(db: Sql, { job, strategy }: JobScope): Promise<SavedView[]> {
  // Each batch asks, so it must not read the job's own rows.
  const select = 'SELECT DISTINCT job, strategy, round, query FROM kdflow_saved_bill WHERE job <> ?';
  return (await db.rows<SavedView>(select, [job])).filter((one) => one.strategy === strategy);
}

/** Before a job writes these bills, so that no other job of its strategy goes on to write an older state of them. */
export async function outdateSaved(tx: Session, scope: JobScope, bills: string[]): Promise<void> {
  for (const other of await savedByOthers(tx, scope)) {
    const remove = `DELETE b FROM kdflow_saved_bill b WHERE ${ofView(other)}`;
    await runForLists(tx, bills.map(literal), (list) => `${remove} AND b.bill IN (${list})`);
  }
}

/**
 * The same for a sync that passes over each bill which is as it was last copied. One that was saved otherwise has
 * changed back since, or is about to be read. A row's last cell is its digest.
 */
export async function outdateSavedChanges(db: Sql, scope: JobScope): Promise<void> {
  const digest = `CAST(SUBSTRING_INDEX(SUBSTRING_INDEX(r.cells, '"', -2), '"', 1) AS UNSIGNED)`;
  for (const other of await savedByOthers(db, scope)) {
    const rows = `SELECT b.bill, ${digest} AS digest FROM kdflow_saved_bill b JOIN ${THEIR_ROWS} WHERE ${ofView(other)}`;
    await db.run(
      `DELETE b FROM (${billsWithOtherDigests(scope.strategy, rows)}) changed
      STRAIGHT_JOIN kdflow_saved_bill b ON ${ofView(other)} AND b.bill = changed.bill`,
    );
  }
}
