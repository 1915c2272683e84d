// The ledger of every change made in SQL Server, and the stamps: the values that kdflow has left there.
import { randomUUID } from 'node:crypto';
import type { WallTime, Window } from '../../contract/ranges.js';
import { excerpt } from '../../contract/words.js';
import { fromUtc } from '../../hub/runs.js';
import { countOf, type Database, type Session, type Sql } from '../../databases/mysql/database.js';
import {
  insertAll,
  lists,
  literal,
  rowsForLists,
  runForLists,
  tuple,
  UTC_NOW,
} from '../../databases/mysql/statements.js';

/** Whose entries these are. `columnId`, stored as `place`, stands for the column, so a new one starts with no stamps. */
export interface LedgerScope {
  strategy: string;
  step: string;
  columnId: string;
  table: string;
  column: string;
}

/** A value that kdflow wrote into a row for a bill. It is kdflow's own only while the row still holds it. */
export interface Stamp {
  key: string;
  bill: string;
  billNumber: string | null;
  value: string;
  changedAt: WallTime | null;
  /** The bill's, where the guard needs it. */
  organisation?: string | null;
  /** It was found after a restore, and someone else may have written it. So it is listed, but never cleared or replaced. */
  unsure?: boolean;
}

export interface Intent extends Omit<Stamp, 'value' | 'unsure'> {
  intent: string;
  old: string | null;
  /** Null clears the row. */
  value: string | null;
  /** An undo puts back a value that was not kdflow's, and so gets no stamp. */
  theirs?: boolean;
}

export interface LedgerEntry extends Intent {
  job: string;
  table: string;
  state: string;
  /** Epoch milliseconds. */
  writtenAt: number;
}

const BILLS_AT_ONCE = 10_000;
const COLUMNS = 'row_key AS `key`, bill, bill_number AS billNumber, changed_at AS changedAt, organisation';
const stamps = ({ columnId }: LedgerScope): string => `kdflow_stamp WHERE place = ${literal(columnId)}`;
const openIntents = ({ columnId }: LedgerScope): string =>
  `kdflow_ledger WHERE place = ${literal(columnId)} AND state = 'intended'`;

/** A scan would wait for the entries that the batch's own transaction has locked. */
const BY_INTENT = 'kdflow_ledger FORCE INDEX (intent)';
/** As MySQL named them. Left to choose, it reads all of a column's entries for each page of rows. */
const BY_JOB = 'kdflow_ledger FORCE INDEX (job)';
const BY_ROW = 'kdflow_ledger FORCE INDEX (place_2)';
const idsOf = (intents: Intent[]): string[] => intents.map(({ intent }) => literal(intent));

/**
 * Commits at once, so that the intents outlive a batch that is rolled back after SQL Server has committed. An intent that
 * came after its writer was replaced would pass for the write of the replacement, so `beforeCommit` must rule that out.
 */
export async function recordIntents<C extends Omit<Intent, 'intent'>>(
  hub: Database,
  { strategy, step, columnId, table, column }: LedgerScope,
  job: string,
  changes: C[],
  beforeCommit: () => Promise<void>,
): Promise<(C & Intent)[]> {
  const intents = changes.map((change) => ({ ...change, intent: randomUUID() }));
  const rows = intents.map(({ intent, bill, billNumber, changedAt, organisation, key, old, value, theirs }) => [
    ...[intent, strategy, step, columnId, job, table, column],
    ...[bill, excerpt(billNumber, 255), changedAt, organisation, key, old, value, Boolean(theirs), 'intended', UTC_NOW],
  ]);
  const into = `INSERT INTO kdflow_ledger (intent, strategy, step, place, job, table_name, column_name, bill, bill_number,
    changed_at, organisation, row_key, old_value, new_value, theirs, state, written_at)`;
  await hub.transaction((tx) => insertAll(tx, into, rows).then(beforeCommit));
  return intents;
}

/** Oldest first. */
export function readIntents(db: Sql, ledgerScope: LedgerScope): Promise<Intent[]> {
  return db.rows(
    `SELECT intent, ${COLUMNS}, old_value AS \`old\`, new_value AS value, theirs FROM ${openIntents(ledgerScope)} ORDER BY id`,
  );
}

/** Commits at once: a later intent on the same row must never stand behind one that changed nothing. */
export async function abandonIntents(hub: Database, unwritten: Intent[], unknown: Intent[] = []): Promise<void> {
  if (unwritten.length + unknown.length === 0) return;
  await hub.transaction(async (tx) => {
    await runForLists(tx, idsOf(unwritten), (ids) => `DELETE kdflow_ledger FROM ${BY_INTENT} WHERE intent IN (${ids})`);
    await mark(tx, unknown, 'unknown');
  });
}

/** `intents` are oldest first. */
export async function confirmIntents(tx: Session, ledgerScope: LedgerScope, intents: Intent[]): Promise<void> {
  await mark(tx, intents, 'written');
  const latest = [...new Map(intents.map((intent) => [intent.key, intent])).values()];
  const written = latest.flatMap(({ value, ...rest }) =>
    value === null || rest.theirs ? [] : { ...rest, value, unsure: false },
  );
  const cleared = latest.filter(({ value, theirs }) => value === null || theirs);
  await putStamps(tx, ledgerScope, written);
  await dropStamps(tx, ledgerScope, cleared);
}

function mark(tx: Session, intents: Intent[], state: 'written' | 'unknown'): Promise<number> {
  return runForLists(
    tx,
    idsOf(intents),
    (ids) => `UPDATE ${BY_INTENT} SET state = '${state}' WHERE intent IN (${ids})`,
  );
}

export async function putStamps(tx: Session, { columnId }: LedgerScope, some: Stamp[]): Promise<void> {
  const rows = some.map(({ key, bill, billNumber, value, changedAt, organisation, unsure }) => {
    return [columnId, key, bill, excerpt(billNumber, 255), value, changedAt, organisation, Boolean(unsure)];
  });
  const columns = 'place, row_key, bill, bill_number, value, changed_at, organisation, unsure';
  await insertAll(tx, `REPLACE INTO kdflow_stamp (${columns})`, rows);
}

export async function dropStamps(tx: Session, ledgerScope: LedgerScope, rows: { key: string }[]): Promise<void> {
  const keys = rows.map(({ key }) => literal(key));
  await runForLists(tx, keys, (list) => `DELETE FROM ${stamps(ledgerScope)} AND row_key IN (${list})`);
}

export async function readStamps(
  db: Session,
  ledgerScope: LedgerScope,
  column: 'bill' | 'row_key' | 'bill_number',
  values: string[],
): Promise<Stamp[]> {
  const select = `SELECT ${COLUMNS}, value, unsure FROM ${stamps(ledgerScope)}`;
  const found = await rowsForLists<Stamp>(db, values, (list) => `${select} AND ${column} IN (${list})`);
  return found.map((stamp) => ({ ...stamp, unsure: Boolean(Number(stamp.unsure)) }));
}

export async function billsStampedIn(
  db: Sql,
  ledgerScope: LedgerScope,
  organisation: string,
  most: number,
): Promise<string[]> {
  const select = `SELECT DISTINCT bill FROM ${stamps(ledgerScope)} AND organisation = ${literal(organisation)}`;
  return (await db.arrays(`${select} ORDER BY bill LIMIT ${most}`)).map(([bill]) => String(bill));
}

/** Those of these bills whose numbers kdflow has cleared at some time. */
export async function billsOnceCleared(db: Session, { columnId }: LedgerScope, bills: string[]): Promise<string[]> {
  const select = `SELECT DISTINCT bill FROM kdflow_ledger WHERE place = ${literal(columnId)} AND new_value IS NULL`;
  const found = await rowsForLists<{ bill: string }>(db, bills, (list) => `${select} AND bill IN (${list})`);
  return found.map(({ bill }) => String(bill));
}

/** The next few bills that are stamped, as Kingdee last showed them changed in a window, or whose write was interrupted. */
export async function billsInLedger(
  db: Sql,
  ledgerScope: LedgerScope,
  { from, to }: Window,
  after = '',
): Promise<string[]> {
  const bounds = [from && `changed_at >= ${literal(from)}`, to && `changed_at < ${literal(to)}`].filter(Boolean);
  const inWindow = `changed_at IS NULL OR ${bounds.join(' AND ') || 'TRUE'}`;
  const next = `bill > ${literal(after)} ORDER BY bill LIMIT ${BILLS_AT_ONCE}`;
  const rows = await db.arrays(
    `(SELECT bill FROM ${stamps(ledgerScope)} AND (${inWindow}) AND ${next})
    UNION (SELECT bill FROM ${openIntents(ledgerScope)} AND ${next}) ORDER BY bill LIMIT ${BILLS_AT_ONCE}`,
  );
  return rows.map(([bill]) => String(bill));
}

export async function countStamps(db: Sql, ledgerScope: LedgerScope): Promise<number> {
  return countOf(
    db,
    `SELECT (SELECT COUNT(*) FROM ${stamps(ledgerScope)}) + (SELECT COUNT(*) FROM ${openIntents(ledgerScope)})`,
  );
}

async function selectEntries(db: Sql, where: string, from = 'kdflow_ledger'): Promise<LedgerEntry[]> {
  const rows = await db.rows<Omit<LedgerEntry, 'writtenAt'> & { writtenAt: string }>(
    `SELECT intent, job, table_name AS \`table\`, ${COLUMNS}, old_value AS \`old\`, new_value AS value, theirs, state,
      written_at AS writtenAt FROM ${from} WHERE ${where} ORDER BY id`,
  );
  return rows.map((row) => ({ ...row, theirs: Boolean(row.theirs), writtenAt: fromUtc(row.writtenAt) }));
}

/** Of every write-back. Ids repeat between forms, so the number must match too. */
export const entriesOfBill = (db: Sql, bill: string, numbers: string[]): Promise<LedgerEntry[]> =>
  selectEntries(db, `bill = ${literal(bill)} AND bill_number IN ${tuple([...new Set(numbers)])}`);

export async function billsOnceWritten(db: Sql, strategy: string, step: string, number: string): Promise<string[]> {
  const where = `strategy = ${literal(strategy)} AND step = ${literal(step)} AND bill_number = ${literal(number)}`;
  return (await selectEntries(db, where)).map(({ bill }) => bill);
}

const made = ({ columnId }: LedgerScope): string => `place = ${literal(columnId)} AND state IN ('written', 'intended')`;

/** The next few keys of the rows that a job wrote. */
export async function rowsOfJob(
  db: Sql,
  ledgerScope: LedgerScope,
  job: string,
  after: string,
  limit: number,
): Promise<string[]> {
  const rows = await db.arrays(
    `SELECT DISTINCT row_key FROM ${BY_JOB} WHERE ${made(ledgerScope)} AND job = ${literal(job)} AND row_key > ${literal(after)}
    ORDER BY row_key LIMIT ${limit}`,
  );
  return rows.map(([key]) => String(key));
}

/** Each row's entries, oldest first. */
export async function entriesOfRows(
  db: Session,
  ledgerScope: LedgerScope,
  keys: string[],
): Promise<Map<string, LedgerEntry[]>> {
  const found = new Map(keys.map((key) => [key, [] as LedgerEntry[]]));
  for (const list of lists(db, keys.map(literal))) {
    for (const entry of await selectEntries(db, `${made(ledgerScope)} AND row_key IN (${list})`, BY_ROW))
      found.get(entry.key)?.push(entry);
  }
  return found;
}
