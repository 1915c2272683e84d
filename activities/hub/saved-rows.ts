// One of the user's views is worked out whole for any question, so a job that reads it in many batches saves its rows
// here first. They are only a short cut: a bill that is not saved is read from the view.
import { randomBytes } from 'node:crypto';
import type { KeyRange } from '../contract/ranges.js';
import type { Session, Sql } from '../databases/mysql/database.js';
import { literal, tuple } from '../databases/mysql/statements.js';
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

const withRows = (view: SavedView, bills: string[]): string =>
  `kdflow_saved_bill b LEFT JOIN ${THEIR_ROWS} WHERE ${ofView(view)} AND b.bill IN ${tuple(bills)}`;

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
export async function countSaved(db: Sql, view: SavedView, bills: string[]): Promise<Map<string, number>> {
  const counts = await db.arrays(`SELECT b.bill, COUNT(r.id) FROM ${withRows(view, bills)} GROUP BY b.bill`);
  return new Map(counts.map(([bill, rows]) => [String(bill), Number(rows)]));
}

/** Undefined unless all of them are saved whole. MySQL gives NULL for JSON that is longer than a packet. */
export async function readSaved(db: Sql, view: SavedView, bills: string[]): Promise<Line[] | undefined> {
  const rows = await db.arrays(`SELECT b.bill, r.id IS NOT NULL, r.cells FROM ${withRows(view, bills)}`);
  const lines = rows
    .filter(([, isRow]) => Number(isRow))
    .map(([, , cells]) => JSON.parse(String(cells)) as Line | null);
  return new Set(rows.map(([bill]) => bill)).size === bills.length && lines.every((line) => line !== null)
    ? lines
    : undefined;
}

async function savedByOthers(db: Sql, { job, strategy }: JobScope): Promise<SavedView[]> {
  const saved = await db.rows<SavedView>('SELECT DISTINCT job, strategy, round, query FROM kdflow_saved_bill');
  return saved.filter((one) => one.strategy === strategy && one.job !== job);
}

/** Before a job writes these bills, so that no other job of its strategy goes on to write an older state of them. */
export async function outdateSaved(db: Sql, scope: JobScope, bills: string[]): Promise<void> {
  for (const other of await savedByOthers(db, scope))
    await db.run(`DELETE b FROM kdflow_saved_bill b WHERE ${ofView(other)} AND b.bill IN ${tuple(bills)}`);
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
