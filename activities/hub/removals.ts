// Every row that a job has removed, or means to once the guard has passed it.
import { excerpt, nameBill } from '../contract/words.js';
import { countOf, type Session, type Sql } from '../databases/mysql/database.js';
import { insertAll, lists, literal, runForLists } from '../databases/mysql/statements.js';
import { inList, inStep, noteTakenOver, type JobScope } from './bill-lists.js';
import type { RowRef } from './dead-letters.js';
import { BILL_NAME } from './table-parts.js';

/** A Kingdee field by which a permission can select rows, such as a warehouse, and one of its values. */
export type Reference = [field: string, value: string, kind: 'organisation' | 'other'];

/** What is known of the rows that one bill loses. */
export interface Loss {
  /** Whether the bill keeps no row. */
  wholeBill: boolean;
  /** As the target holds it. Absent where it holds no status. */
  audited?: boolean;
  /** The bill keeps other rows, and none of its change dates has moved since the lost ones were written. */
  undated?: boolean;
  /** Those that the rows name, and no row that their bill keeps does. */
  references?: Reference[];
}

export interface Removal extends RowRef {
  billNumber: string | null;
  loss: Loss;
  /** The guard holds it already. */
  held?: boolean;
}

export interface LossTotal {
  rows: number;
  bills: number;
  wholeBills: number;
  /** The rows that have gone already. */
  done: number;
}

const ROWS_AT_ONCE = 2000;

const ofJob = ({ job, round }: JobScope): string => `job = ${literal(job)} AND round = ${round}`;
const waitingIn = (scope: JobScope): string => `kdflow_removal WHERE ${ofJob(scope)} AND done = 0`;

/**
 * Which of a job's removals: those that the guard holds, those of them that it did not hold before, those that it does
 * not hold, all, or those that have been made.
 */
export type Which = 'held' | 'newly held' | 'free' | 'all' | 'done';
/** A row that is `elsewhere` lies outside what the job covers. The guard weighs it, and the job never removes it. */
export type Stage = 'waiting' | 'elsewhere' | 'done';
const NEWLY_HELD = 2;
const WHICH: Record<Which, string> = {
  held: 'held',
  'newly held': `held = ${NEWLY_HELD}`,
  free: 'NOT held',
  all: 'TRUE',
  done: 'done',
};

/** A bill's rows come together. Its loss is kept with the first of them. */
export async function noteRemovals(tx: Session, scope: JobScope, removals: Removal[], stage: Stage): Promise<void> {
  const done = stage === 'done';
  const { strategy, step, job, round } = scope;
  const rows = removals.map(({ bill, rowKey, billNumber, loss, held = false }, index) => {
    const signs = !done && bill !== removals[index - 1]?.bill ? JSON.stringify(loss) : null;
    const what = [excerpt(billNumber, 255), loss.wholeBill, signs, held, stage === 'elsewhere', done];
    return [strategy, step, bill, rowKey, job, round, ...what];
  });
  const columns = 'strategy, step, bill, row_key, job, round, bill_number, whole_bill, loss, held, elsewhere, done';
  await insertAll(tx, `REPLACE INTO kdflow_removal (${columns})`, rows);
}

const waitingInStep = (scope: JobScope): string => `kdflow_removal WHERE ${inStep(scope)} AND done = 0`;

/** The jobs that these rows waited for until now may still go on, and want them back. */
async function takeOver(tx: Session, scope: JobScope, bills: string[]): Promise<void> {
  for (const list of lists(tx, bills.map(literal))) {
    await noteTakenOver(
      tx,
      `SELECT job, round, bill, COUNT(*) AS row_count FROM ${waitingInStep(scope)} AND bill IN (${list})
        AND job <> ${literal(scope.job)} AND NOT elsewhere GROUP BY job, round, bill`,
    );
  }
}

/** Goes with every write of these bills, by any job: it has the newer word on them. */
export async function dropRemovals(tx: Session, scope: JobScope, bills: string[]): Promise<void> {
  if ((await tx.arrays(`SELECT 1 FROM ${waitingInStep(scope)} LIMIT 1`)).length === 0) return;
  await takeOver(tx, scope, bills);
  await runForLists(tx, bills.map(literal), (list) => `DELETE FROM ${waitingInStep(scope)} AND bill IN (${list})`);
}

/**
 * Jobs take turns. Where another has found as many rows of a bill gone as this one had, and has not removed them, this
 * one must not end as if they were dealt with. A job that only compares takes no row from another, so several may have one.
 */
export async function takeBackRemovals(tx: Session, scope: JobScope): Promise<void> {
  const rows = await tx.arrays(
    `SELECT bill FROM kdflow_job_bill taken WHERE ${inList(scope, 'takenOver')} AND line_count =
      (SELECT COUNT(DISTINCT row_key) FROM ${waitingInStep(scope)} AND bill = taken.bill AND job <> ${literal(scope.job)})`,
  );
  const bills = rows.map(String);
  await takeOver(tx, scope, bills);
  const own = `job = ${literal(scope.job)}, round = ${scope.round}, elsewhere = FALSE, held = held > 0`;
  await runForLists(
    tx,
    bills.map(literal),
    (list) => `UPDATE IGNORE kdflow_removal SET ${own} WHERE ${inStep(scope)} AND done = 0 AND bill IN (${list})`,
  );
}

export function countWaitingRemovals(db: Sql, scope: JobScope): Promise<number> {
  return countOf(db, `SELECT COUNT(*) FROM ${waitingIn(scope)}`);
}

export async function totalLoss(db: Sql, scope: JobScope, which: Which): Promise<LossTotal> {
  const [row = []] = await db.arrays(
    `SELECT COUNT(*), COUNT(DISTINCT bill), COUNT(DISTINCT IF(whole_bill, bill, NULL)), SUM(done)
    FROM kdflow_removal WHERE ${ofJob(scope)} AND ${WHICH[which]}`,
  );
  const [rows = 0, bills = 0, wholeBills = 0, done = 0] = row.map(Number);
  return { rows, bills, wholeBills, done };
}

/** The kinds of loss that wait, with how many bills have each. The commonest come first. */
export async function commonestLosses(db: Sql, scope: JobScope, most: number): Promise<[Loss, number][]> {
  const groups = await db.arrays(
    `SELECT loss, COUNT(*) FROM ${waitingIn(scope)} AND loss IS NOT NULL GROUP BY loss ORDER BY 2 DESC, 1 LIMIT ${most}`,
  );
  return groups.map(([loss, bills]) => [JSON.parse(String(loss)) as Loss, Number(bills)]);
}

/** A query for the bills whose rows wait. */
export const billsWaiting = (scope: JobScope, which: Which): string =>
  `SELECT DISTINCT bill FROM ${waitingIn(scope)} AND ${WHICH[which]}`;

/** Keeps from going the rows of these bills, of the bills that lose a reference, or of all. */
export async function holdRemovals(
  tx: Session,
  scope: JobScope,
  chosen: { bills: string[] } | { reference: Reference } | 'all',
): Promise<void> {
  const hold = (join: string, condition = 'TRUE'): string =>
    `UPDATE kdflow_removal ${join} SET held = ${NEWLY_HELD} WHERE ${ofJob(scope)} AND done = 0 AND NOT held AND ${condition}`;
  if (chosen === 'all') await tx.run(hold(''));
  else if ('bills' in chosen) await runForLists(tx, chosen.bills.map(literal), (list) => hold('', `bill IN (${list})`));
  else {
    const naming = `${billsWaiting(scope, 'free')} AND INSTR(loss, ${literal(JSON.stringify(chosen.reference))})`;
    await tx.run(hold(`JOIN (${naming}) naming USING (bill)`));
  }
}

export async function nameLosingBills(
  db: Sql,
  scope: JobScope,
  most: number,
  which: Which,
  onlyWhole = false,
): Promise<string[]> {
  const bills = await db.rows<{ id: string; number: string | null }>(
    `SELECT MIN(bill) AS id, MAX(bill_number) AS number FROM kdflow_removal
    WHERE ${ofJob(scope)} AND ${WHICH[which]} ${onlyWhole ? 'AND whole_bill' : ''}
    GROUP BY ${BILL_NAME} ORDER BY id LIMIT ${most}`,
  );
  return bills.map(({ id, number }) => nameBill(id, number));
}

/** The first few that wait, as whole bills. */
export async function readRemovals(tx: Session, scope: JobScope, which: Which, onlyOwn = false): Promise<Removal[]> {
  const waiting = `${waitingIn(scope)} AND ${WHICH[which]}${onlyOwn ? ' AND NOT elsewhere' : ''}`;
  const [last] = await tx.arrays(`SELECT bill FROM ${waiting} ORDER BY bill LIMIT ${ROWS_AT_ONCE}, 1`);
  const rows = await tx.rows<Omit<Removal, 'loss'> & { loss: string | null }>(
    `SELECT bill, row_key AS rowKey, bill_number AS billNumber, loss FROM ${waiting}
    ${last ? `AND bill <= ${literal(last[0])}` : ''} ORDER BY bill, row_key`,
  );
  const losses = new Map(rows.flatMap(({ bill, loss }) => (loss ? [[bill, JSON.parse(loss) as Loss] as const] : [])));
  return rows.map((row) => ({ ...row, loss: losses.get(row.bill)! }));
}

/** Takes these bills' rows off the list of those that wait. */
export async function forgetRemovals(tx: Session, scope: JobScope, bills: string[]): Promise<void> {
  await runForLists(tx, bills.map(literal), (list) => `DELETE FROM ${waitingIn(scope)} AND bill IN (${list})`);
}
