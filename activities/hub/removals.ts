// Rows that a job means to remove. They wait here until its scan is over and the guard has passed them.
import { countOf, type Session, type Sql } from '../mysql/database.js';
import { literal, runForLists, tuple } from '../mysql/statements.js';
import type { JobScope } from './bill-lists.js';

export interface Removal {
  bill: string;
  rowKey: string;
}

const inStep = ({ strategy, step }: JobScope): string => `strategy = ${literal(strategy)} AND step = ${literal(step)}`;
const ofJob = (scope: JobScope): string =>
  `${inStep(scope)} AND job = ${literal(scope.job)} AND round = ${scope.round}`;

export async function collectRemovals(tx: Session, scope: JobScope, removals: Removal[]): Promise<void> {
  const { strategy, step, job, round } = scope;
  const pieces = removals.map(({ bill, rowKey }) => tuple([strategy, step, bill, rowKey, job, round]));
  await runForLists(tx, pieces, (list) => `REPLACE INTO kdflow_removal VALUES ${list}`);
}

/** Goes with every write of these bills: a sync between two slices has the newer word on them. */
export async function dropRemovals(tx: Session, scope: JobScope, bills: string[]): Promise<void> {
  if ((await tx.arrays(`SELECT 1 FROM kdflow_removal WHERE ${inStep(scope)} LIMIT 1`)).length === 0) return;
  const pieces = bills.map(literal);
  await runForLists(tx, pieces, (list) => `DELETE FROM kdflow_removal WHERE ${inStep(scope)} AND bill IN (${list})`);
}

export function countRemovals(db: Sql, scope: JobScope): Promise<number> {
  return countOf(db, `SELECT COUNT(*) FROM kdflow_removal WHERE ${ofJob(scope)}`);
}

/** Takes the next few off the list. */
export async function takeRemovals(tx: Session, scope: JobScope): Promise<Removal[]> {
  const removals = await tx.rows<Removal>(
    `SELECT bill, row_key AS rowKey FROM kdflow_removal WHERE ${ofJob(scope)} ORDER BY bill, row_key LIMIT 2000`,
  );
  await runForLists(
    tx,
    removals.map(({ bill, rowKey }) => tuple([scope.strategy, scope.step, bill, rowKey])),
    (list) => `DELETE FROM kdflow_removal WHERE ${inStep(scope)} AND (strategy, step, bill, row_key) IN (${list})`,
  );
  return removals;
}
