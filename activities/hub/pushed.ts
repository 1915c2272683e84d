// What a push last sent of each bill. A message is noted before it goes, so that a retry has the same id and version.
import { excerpt } from '../contract/words.js';
import { countOf, type Session, type Sql } from '../databases/mysql/database.js';
import { insertAll, literal, rowsForLists, runForLists } from '../databases/mysql/statements.js';
import { latestChanges } from '../journal/store.js';

export interface Pushed {
  bill: string;
  billNumber: string | null;
  version: number;
  digest: string;
  isRemoval: boolean;
  /** The job in which the receiver took it. */
  takenIn: string | null;
}

const of = (strategy: string): string => `kdflow_pushed WHERE strategy = ${literal(strategy)}`;

export async function readPushed(
  tx: Session,
  strategy: string,
  column: 'bill' | 'bill_number',
  values: string[],
): Promise<Pushed[]> {
  const columns = 'bill, bill_number AS billNumber, version, digest, is_removal AS isRemoval, taken_in AS takenIn';
  const select = `SELECT ${columns} FROM ${of(strategy)}`;
  const found = await rowsForLists<Pushed>(tx, values, (list) => `${select} AND ${column} IN (${list})`);
  return found.map((row) => ({ ...row, version: Number(row.version), isRemoval: Boolean(row.isRemoval) }));
}

export async function noteSending(tx: Session, strategy: string, messages: Pushed[]): Promise<void> {
  const rows = messages.map((m) => [strategy, m.bill, excerpt(m.billNumber, 255), m.version, m.digest, m.isRemoval]);
  await insertAll(tx, 'REPLACE INTO kdflow_pushed (strategy, bill, bill_number, version, digest, is_removal)', rows);
}

export async function noteTaken(tx: Session, strategy: string, job: string, messages: Pushed[]): Promise<void> {
  const bills = messages.map(({ bill }) => literal(bill));
  const versions = [...new Set(messages.map(({ version }) => version))].join();
  await runForLists(
    tx,
    bills,
    (list) => `UPDATE kdflow_pushed SET taken_in = ${literal(job)}
    WHERE strategy = ${literal(strategy)} AND bill IN (${list}) AND version IN (${versions})`,
  );
}

/** No digest is empty, so each bill's next message is a new one. */
export async function forgetTaken(tx: Session, strategy: string): Promise<void> {
  await tx.run(`UPDATE kdflow_pushed SET digest = '', taken_in = NULL WHERE strategy = ?`, [strategy]);
}

/** Each of these that has no message on record gets one: the bill, or its removal. */
export async function noteMaybeSent(tx: Session, strategy: string, bills: string[]): Promise<void> {
  const rows = bills.map((bill) => [strategy, bill, 0, '', true]);
  await insertAll(tx, 'INSERT IGNORE INTO kdflow_pushed (strategy, bill, version, digest, is_removal)', rows);
}

/** A query for `suspectUnseen`: the bills that the receiver may hold. */
export const billsPushed = (strategy: string): string =>
  `SELECT bill FROM ${of(strategy)} AND (NOT is_removal OR taken_in IS NULL)`;

const LETTERS_RETRIED = 50;
const MORE_FOR_EACH_MENDED = 10;

/**
 * A query for `suspectUnseen`: the dead letters that a job tries again. Each job takes others, and only a few, so that
 * they do not hold up new messages. It takes more while they are getting through.
 */
export async function billsToRetry(db: Sql, strategy: string, job: string): Promise<string> {
  const letters = `kdflow_dead_letter WHERE strategy = ${literal(strategy)}`;
  const mended = await countOf(
    db,
    `SELECT COUNT(*) FROM ${letters} AND closed_at > UTC_TIMESTAMP(3) - INTERVAL 1 HOUR`,
  );
  return `SELECT bill FROM ${letters} AND closed_at IS NULL AND accepted_at IS NULL
    ORDER BY SHA2(CONCAT(bill, ${literal(job)}), 256) LIMIT ${LETTERS_RETRIED + MORE_FOR_EACH_MENDED * mended}`;
}

const TO_CHOOSE_FROM = 20;

/** The mirror's latest changes, other than the job's own bills and the dead letters; and some bills that were taken. */
export async function billsToTestWith(
  db: Sql,
  strategy: string,
  mirror: string,
  job: string,
): Promise<Record<'changed' | 'taken', string[]>> {
  const some = async (select: string): Promise<string[]> =>
    (await db.arrays(`${select} LIMIT ${TO_CHOOSE_FROM}`)).map(([bill]) => String(bill));
  return {
    changed: await some(`SELECT bill FROM (${latestChanges(mirror)}) latest
      WHERE bill NOT IN (SELECT bill FROM kdflow_job_bill WHERE job = ${literal(job)})
        AND bill NOT IN (SELECT bill FROM kdflow_dead_letter WHERE strategy = ${literal(strategy)} AND closed_at IS NULL)
      GROUP BY bill ORDER BY MAX(position) DESC`),
    taken: await some(
      `SELECT bill FROM ${of(strategy)} AND taken_in IS NOT NULL AND NOT is_removal ORDER BY bill DESC`,
    ),
  };
}
