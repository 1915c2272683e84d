// The bills that are known to be unequal. Each stands until a job reads that very bill and finds it right.
import type { Facts } from '../contract/health.js';
import { excerpt, nameBill } from '../contract/words.js';
import { countOf, type Session, type Sql } from '../mysql/database.js';
import { literal, runForLists, tuple } from '../mysql/statements.js';
import { inStep, type JobScope } from './bill-lists.js';
import type { DifferenceKind } from './differences.js';
import { fromUtc } from './runs.js';

export interface OpenDifference {
  bill: string;
  billNumber: string | null;
  kind: DifferenceKind;
  columns: string[];
}

const INTO = 'INTO kdflow_open_difference (strategy, step, job, bill, kind, bill_number, column_names, found_at)';
const EXAMPLES = 5;

export async function openDifferences(tx: Session, scope: JobScope, found: OpenDifference[]): Promise<void> {
  const pieces = found.map(({ bill, kind, billNumber, columns }) => {
    const values = [scope.strategy, scope.step, scope.job, bill, kind, excerpt(billNumber, 255)];
    return `(${[...values, excerpt(columns.join(', '), 255) || null].map(literal).join(',')},UTC_TIMESTAMP(3))`;
  });
  await runForLists(tx, pieces, (list) => `REPLACE ${INTO} VALUES ${list}`);
}

/** For the rows that the guard holds back. */
export async function openHeldRemovals(tx: Session, { job, round }: JobScope): Promise<void> {
  await tx.run(
    `REPLACE ${INTO} SELECT strategy, step, job, bill, 'extra', MAX(bill_number), NULL, UTC_TIMESTAMP(3)
    FROM kdflow_removal WHERE job = ? AND round = ? AND NOT done GROUP BY strategy, step, job, bill`,
    [job, round],
  );
}

/** Returns whether any of them was open. */
export async function closeDifferences(tx: Session, scope: JobScope, bills: string[]): Promise<boolean> {
  const open = `kdflow_open_difference WHERE ${inStep(scope)}`;
  if ((await tx.arrays(`SELECT 1 FROM ${open} LIMIT 1`)).length === 0) return false;
  return (await runForLists(tx, bills.map(literal), (list) => `DELETE FROM ${open} AND bill IN (${list})`)) > 0;
}

/** For a step that is gone, or fills another column now. */
export async function closeDifferencesOf(db: Sql, strategy: string, step: string): Promise<void> {
  await db.run('DELETE FROM kdflow_open_difference WHERE strategy = ? AND step = ?', [strategy, step]);
}

/** A query for `suspectUnseen`. */
export const billsThatDiffer = (scope: JobScope): string =>
  `SELECT bill FROM kdflow_open_difference WHERE ${inStep(scope)}`;

export async function summariseOpenDifferences(db: Sql, strategy: string): Promise<Facts['differences']> {
  const open = `kdflow_open_difference WHERE strategy = ${literal(strategy)}`;
  const [row = []] = await db.arrays(`SELECT SUM(kind <> 'unproven'), SUM(kind = 'unproven') FROM ${open}`);
  const [differing = 0, unproven = 0] = row.map(Number);
  const select = `SELECT bill, bill_number AS number, COALESCE(column_names, kind) AS detail FROM ${open} LIMIT ${EXAMPLES}`;
  const first = differing + unproven > 0 ? await db.rows<Record<'bill' | 'number' | 'detail', string>>(select) : [];
  return { differing, unproven, examples: first.map(({ bill, number, detail }) => nameBill(bill, number, detail)) };
}

export interface OpenDifferences {
  total: number;
  first: (OpenDifference & { foundAt: number })[];
}

export async function readOpenDifferences(
  db: Sql,
  strategy: string,
  kinds: DifferenceKind[],
  limit: number,
): Promise<OpenDifferences> {
  const open = `kdflow_open_difference WHERE strategy = ${literal(strategy)} AND kind IN ${tuple(kinds)}`;
  const rows = await db.rows<Omit<OpenDifference, 'columns'> & { columns: string | null; foundAt: string }>(
    `SELECT bill, bill_number AS billNumber, kind, column_names AS \`columns\`, found_at AS foundAt FROM ${open}
    ORDER BY step, bill LIMIT ${limit}`,
  );
  return {
    total: rows.length < limit ? rows.length : await countOf(db, `SELECT COUNT(*) FROM ${open}`),
    first: rows.map((row) => ({ ...row, columns: row.columns?.split(', ') ?? [], foundAt: fromUtc(row.foundAt) })),
  };
}
