// A job's lists: the bills that it has seen in Kingdee, the suspects that it must read again by id, the bill numbers
// that it has found, and the bills whose removal another job has taken over.
import type { KeyRange } from '../contract/ranges.js';
import { countOf, type Session, type Sql } from '../databases/mysql/database.js';
import { insertAll, literal, renewing, rowsForLists } from '../databases/mysql/statements.js';

/** Names a job's lists, and the strategy and step that its dead letters and removals belong to. */
export interface JobScope {
  strategy: string;
  step: string;
  job: string;
  round: number;
}

export interface SeenBill {
  key: string;
  lines: number;
  /** It was asked for by id, and Kingdee does not give it. */
  gone?: boolean;
}

export const keysOf = (bills: { key: string }[]): string[] => bills.map(({ key }) => key);

const INTO = 'INTO kdflow_job_bill (job, round, list, bill, line_count)';

const LISTS = { seen: 0, suspects: 1, numbers: 2, takenOver: 3 };

export const inList = ({ job, round }: JobScope, list: keyof typeof LISTS): string =>
  `job = ${literal(job)} AND round = ${round} AND list = ${LISTS[list]}`;

/** For the hub's tables that are kept by strategy and step. */
export const inStep = ({ strategy, step }: JobScope): string =>
  `strategy = ${literal(strategy)} AND step = ${literal(step)}`;

/** Of the job's bills and its removals. -1 if it has neither. */
export function lastRoundOf(db: Sql, job: string): Promise<number> {
  const lastIn = (table: string): string =>
    `(SELECT COALESCE(MAX(round), -1) FROM ${table} WHERE job = ${literal(job)})`;
  return countOf(db, `SELECT GREATEST(${lastIn('kdflow_job_bill')}, ${lastIn('kdflow_removal')})`);
}

export async function noteSeen(tx: Session, scope: JobScope, bills: SeenBill[]): Promise<void> {
  const rows = bills.map(({ key, lines }) => [scope.job, scope.round, LISTS.seen, key, lines]);
  await insertAll(tx, `INSERT ${INTO}`, rows, renewing('line_count'));
}

/** `bills` are those that have lines. */
export async function countSeen(db: Sql, scope: JobScope): Promise<{ bills: number; lines: number }> {
  const [[bills, lines] = []] = await db.arrays(
    `SELECT SUM(line_count > 0), SUM(line_count) FROM kdflow_job_bill WHERE ${inList(scope, 'seen')}`,
  );
  return { bills: Number(bills), lines: Number(lines) };
}

/** One number for a list of bills with their numbers of lines, in any order. `select` gives `bill` and `line_count`. */
export async function digestOfBills(db: Sql, select: string): Promise<string> {
  const digest = `CAST(CONV(LEFT(SHA2(CONCAT_WS(' ', bill, line_count), 256), 16), 16, 10) AS UNSIGNED)`;
  return String(await db.arrays(`SELECT COUNT(*), SUM(${digest}) FROM (${select}) bills`));
}

export const digestOfSeen = (db: Sql, scope: JobScope): Promise<string> =>
  digestOfBills(db, `SELECT bill, line_count FROM kdflow_job_bill WHERE ${inList(scope, 'seen')} AND line_count > 0`);

/** How many lines each of these bills had, if it was seen. */
export async function linesSeen(db: Session, scope: JobScope, bills: string[]): Promise<Map<string, number>> {
  const select = `SELECT bill, line_count AS count FROM kdflow_job_bill WHERE ${inList(scope, 'seen')} AND bill IN`;
  const seen = await rowsForLists<{ bill: string; count: number }>(db, bills, (list) => `${select} (${list})`);
  return new Map(seen.map(({ bill, count }) => [bill, count]));
}

/** For keys that are whole numbers. */
export async function highestSeen(db: Sql, scope: JobScope): Promise<string | undefined> {
  const [row] = await db.arrays(
    `SELECT MAX(CAST(bill AS DECIMAL(30))) FROM kdflow_job_bill WHERE ${inList(scope, 'seen')}`,
  );
  return row?.[0]?.toString();
}

export async function addSuspects(tx: Session, { job, round }: JobScope, bills: string[]): Promise<void> {
  const rows = [...new Set(bills)].map((bill) => [job, round, LISTS.suspects, bill, 0]);
  await insertAll(tx, `INSERT IGNORE ${INTO}`, rows);
}

/** Suspects each bill that a query on the hub's tables gives as `bill`. */
export async function suspectAll(tx: Session, { job, round }: JobScope, select: string): Promise<void> {
  await tx.run(
    `INSERT IGNORE ${INTO} SELECT ${literal(job)}, ${round}, ${LISTS.suspects}, bill, 0 FROM (${select}) due`,
  );
}

/** The same, apart from those that the job has seen. */
export function suspectUnseen(tx: Session, scope: JobScope, select: string): Promise<void> {
  const seen = `kdflow_job_bill seen ON ${inList(scope, 'seen')} AND seen.bill = known.bill`;
  return suspectAll(tx, scope, `SELECT known.bill FROM (${select}) known LEFT JOIN ${seen} WHERE seen.bill IS NULL`);
}

/** `among` is a query for bills. */
export function countSuspects(db: Sql, scope: JobScope, among?: string): Promise<number> {
  const only = among ? ` AND bill IN (${among})` : '';
  return countOf(db, `SELECT COUNT(*) FROM kdflow_job_bill WHERE ${inList(scope, 'suspects')}${only}`);
}

/** What follows FROM. Ranges of a list follow the hub's order, not Kingdee's. */
export const billsInList = (scope: JobScope, list: 'seen' | 'suspects', { after, upTo }: KeyRange): string =>
  `kdflow_job_bill WHERE ${inList(scope, list)}
    ${after === undefined ? '' : `AND bill > ${literal(after)}`}
    ${upTo === undefined ? '' : `AND bill <= ${literal(upTo)}`}`;

export async function readList(
  db: Sql,
  scope: JobScope,
  list: 'seen' | 'suspects',
  { limit, skip = 0, ...range }: KeyRange & { limit: number; skip?: number },
): Promise<SeenBill[]> {
  const rows = await db.arrays(
    `SELECT bill, line_count FROM ${billsInList(scope, list, range)} ORDER BY bill LIMIT ${limit} OFFSET ${skip}`,
  );
  return rows.map(([bill, lines]) => ({ key: String(bill), lines: Number(lines) }));
}

/** `select` gives a job, its round, a bill, and how many of its rows that job meant to remove. */
export async function noteTakenOver(tx: Session, select: string): Promise<void> {
  await tx.run(`REPLACE ${INTO} SELECT job, round, ${LISTS.takenOver}, bill, row_count FROM (${select}) taken`);
}

export async function noteNumbersFound(tx: Session, { job, round }: JobScope, numbers: string[]): Promise<void> {
  const rows = numbers.map((number) => [job, round, LISTS.numbers, number, 0]);
  await insertAll(tx, `INSERT IGNORE ${INTO}`, rows);
}

/** In any of the job's steps. */
export async function numbersFound(db: Sql, job: string): Promise<Set<string>> {
  const rows = await db.arrays(
    `SELECT bill FROM kdflow_job_bill WHERE job = ${literal(job)} AND list = ${LISTS.numbers}`,
  );
  return new Set(rows.map(([number]) => String(number)));
}
