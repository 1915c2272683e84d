// Every row that a job has removed, or means to once the guard has passed it.
import { excerpt, nameBill } from '../contract/words.js';
import { countOf, type Session, type Sql } from '../mysql/database.js';
import { literal, runForLists, tuple } from '../mysql/statements.js';
import { inStep, type JobScope } from './bill-lists.js';
import type { RowRef } from './dead-letters.js';

/** A Kingdee field that names an organisation, and one of its values. */
export type Organisation = [field: string, value: string];

export interface Removal extends RowRef {
  billNumber: string | null;
  /** Whether the bill keeps no row. */
  wholeBill: boolean;
  /** Those that the row names, and no row that its bill keeps does. */
  organisations: Organisation[];
}

export interface LossTotal {
  rows: number;
  bills: number;
  wholeBills: number;
  /** The rows that have gone already. */
  done: number;
}

const ofJob = ({ job, round }: JobScope): string => `job = ${literal(job)} AND round = ${round}`;

export async function noteRemovals(tx: Session, scope: JobScope, removals: Removal[], done: boolean): Promise<void> {
  const { strategy, step, job, round } = scope;
  const pieces = removals.map(({ bill, rowKey, billNumber, wholeBill, organisations }) => {
    const what = [excerpt(billNumber, 255), +wholeBill, JSON.stringify(organisations), +done];
    return tuple([strategy, step, bill, rowKey, job, round, ...what]);
  });
  await runForLists(
    tx,
    pieces,
    (list) => `REPLACE INTO kdflow_removal
      (strategy, step, bill, row_key, job, round, bill_number, whole_bill, organisations, done) VALUES ${list}`,
  );
}

/** Goes with every write of these bills, by any job: it has the newer word on them. */
export async function dropRemovals(tx: Session, scope: JobScope, bills: string[]): Promise<void> {
  const waiting = `kdflow_removal WHERE ${inStep(scope)} AND done = 0`;
  if ((await tx.arrays(`SELECT 1 FROM ${waiting} LIMIT 1`)).length === 0) return;
  await runForLists(tx, bills.map(literal), (list) => `DELETE FROM ${waiting} AND bill IN (${list})`);
}

export function countWaitingRemovals(db: Sql, scope: JobScope): Promise<number> {
  return countOf(db, `SELECT COUNT(*) FROM kdflow_removal WHERE ${ofJob(scope)} AND done = 0`);
}

export async function totalLoss(db: Sql, scope: JobScope): Promise<LossTotal> {
  const [row = []] = await db.arrays(
    `SELECT COUNT(*), COUNT(DISTINCT bill), COUNT(DISTINCT IF(whole_bill, bill, NULL)), SUM(done)
    FROM kdflow_removal WHERE ${ofJob(scope)}`,
  );
  const [rows = 0, bills = 0, wholeBills = 0, done = 0] = row.map(Number);
  return { rows, bills, wholeBills, done };
}

/** The commonest first. */
export async function organisationsLosingRows(db: Sql, scope: JobScope, most: number): Promise<Organisation[]> {
  const groups = await db.arrays(
    `SELECT organisations FROM kdflow_removal WHERE ${ofJob(scope)} AND done = 0
    GROUP BY organisations ORDER BY COUNT(*) DESC LIMIT ${most}`,
  );
  const named = groups.flatMap(([json]) => JSON.parse(String(json)) as Organisation[]);
  return [...new Map(named.map((organisation) => [String(organisation), organisation])).values()];
}

export async function billsWaiting(db: Sql, scope: JobScope): Promise<string[]> {
  const rows = await db.arrays(`SELECT DISTINCT bill FROM kdflow_removal WHERE ${ofJob(scope)} AND done = 0`);
  return rows.map(([bill]) => String(bill));
}

export async function nameLosingBills(db: Sql, scope: JobScope, most: number, onlyWhole: boolean): Promise<string[]> {
  const bills = await db.rows<{ bill: string; number: string | null }>(
    `SELECT bill, MAX(bill_number) AS number FROM kdflow_removal WHERE ${ofJob(scope)} ${onlyWhole ? 'AND whole_bill' : ''}
    GROUP BY bill ORDER BY bill LIMIT ${most}`,
  );
  return bills.map(({ bill, number }) => nameBill(bill, number));
}

/** Takes the next few that wait off the list. */
export async function takeRemovals(tx: Session, scope: JobScope): Promise<Removal[]> {
  const waiting = `kdflow_removal WHERE ${ofJob(scope)} AND done = 0`;
  const rows = await tx.rows<Omit<Removal, 'organisations'>>(
    `SELECT bill, row_key AS rowKey, bill_number AS billNumber, whole_bill AS wholeBill FROM ${waiting}
    ORDER BY bill, row_key LIMIT 2000`,
  );
  await runForLists(
    tx,
    rows.map(({ bill, rowKey }) => tuple([scope.job, scope.round, 0, bill, rowKey])),
    (list) => `DELETE FROM ${waiting} AND (job, round, done, bill, row_key) IN (${list})`,
  );
  return rows.map((row) => ({ ...row, wholeBill: Boolean(row.wholeBill), organisations: [] }));
}
