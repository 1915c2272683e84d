// The bills that the target does not simply hold as Kingdee has them. Each stands until a job reads that very bill again.
import { hash } from 'node:crypto';
import type { Facts } from '../contract/health.js';
import type { KeyRange } from '../contract/ranges.js';
import { excerpt, nameBill } from '../contract/words.js';
import { countOf, type Session, type Sql } from '../databases/mysql/database.js';
import { insertAll, lists, literal, runForLists, tuple } from '../databases/mysql/statements.js';
import { inStep, type JobScope } from './bill-lists.js';
import { fromUtc } from './runs.js';
import { BILL_NAME } from './table-parts.js';

/** Known to be wrong, as a comparison found it. */
const DIFFERING = ['missing', 'extra', 'different'] as const;
/** May be wrong: it could not be compared, or a job's changes to it were undone. */
const IN_DOUBT = ['unproven', 'undone'] as const;
/** A `held` bill has rows that the guard keeps from going. */
export const PROBLEM_REASONS = [...DIFFERING, ...IN_DOUBT, 'held'] as const;
export type ProblemReason = (typeof PROBLEM_REASONS)[number];

export type Reason =
  | ProblemReason
  /** The others only explain a count. A dead letter is a problem of its own. */
  | 'dead-letter'
  /** Kingdee counts it, and it has no row. */
  | 'no-lines'
  /** Some of its rows wait for the guard. */
  | 'to-remove'
  /** It was written while Kingdee withheld a field. */
  | 'incomplete'
  /** It changed after the sync had read its changes. */
  | 'changing';

/** A bill's rows, by `stateKey`. */
export type RowCounts = Record<string, number>;
export type BothCounts = Record<'kingdee' | 'target', RowCounts>;

export const ALL_ROWS = 'everything';
export const WITHOUT_LINES = 'noLines';

/** One value of a watched field: as the target holds it, and the codes that Kingdee gives for it. */
export interface CountedState {
  field: string;
  value: string;
  codes: string[];
}

/** A state is asked for its key once for each row. */
const keys = new WeakMap<CountedState, string>();

/** Any value gives a key that is safe in a JSON path. */
export function stateKey(state?: CountedState): string {
  if (!state) return ALL_ROWS;
  if (!keys.has(state)) keys.set(state, `s${hash('sha1', `${state.field}=${state.value}`).slice(0, 12)}`);
  return keys.get(state)!;
}

export function sameCounts(a: RowCounts = {}, b: RowCounts = {}): boolean {
  return Object.keys({ ...a, ...b }).every((state) => (a[state] ?? 0) === (b[state] ?? 0));
}

export interface UnsettledBill {
  bill: string;
  billNumber: string | null;
  reason: Reason;
  /** Those that differ. */
  columns?: string[];
  /** One of the rows that are to go, if the bill keeps others. */
  lostRow?: string | null;
  /** How each side counted it. A comparison of counts allows for these, and so finds a bill that has none. */
  counts?: BothCounts;
  /** The counts hold only in this round of this job, which has yet to deal with the bill. */
  temporary?: boolean;
}

export const isProblem = (reason?: Reason): reason is ProblemReason => PROBLEM_REASONS.some((one) => one === reason);

const EXAMPLES = 5;
const COLUMNS =
  'bill, bill_number AS billNumber, reason, column_names AS `columns`, lost_row AS lostRow, found_at AS foundAt';

type Row = Omit<UnsettledBill, 'columns' | 'counts'> &
  Record<'columns' | 'counts', string | null> & { foundAt: string };

const ofStep = (scope: JobScope): string => `kdflow_unsettled_bill WHERE ${inStep(scope)}`;
const roundOf = ({ job, round }: JobScope): string => literal(`${job} ${round}`);
const countsHold = (scope: JobScope): string => `(counted_in IS NULL OR counted_in = ${roundOf(scope)})`;

export async function readUnsettled(
  tx: Session,
  scope: JobScope,
  bills: string[],
): Promise<Map<string, UnsettledBill>> {
  const found = new Map<string, UnsettledBill>();
  const any = bills.length > 0 && (await tx.arrays(`SELECT 1 FROM ${ofStep(scope)} LIMIT 1`)).length > 0;
  const select = `SELECT ${COLUMNS}, IF(${countsHold(scope)}, counts, NULL) AS counts,
    counted_in IS NOT NULL AS temporary FROM ${ofStep(scope)}`;
  for (const list of any ? lists(tx, bills.map(literal)) : []) {
    for (const { columns, counts, ...row } of await tx.rows<Row>(`${select} AND bill IN (${list})`)) {
      found.set(row.bill, {
        ...row,
        temporary: Boolean(Number(row.temporary)),
        columns: columns?.split(', '),
        counts: counts ? (JSON.parse(counts) as BothCounts) : undefined,
      });
    }
  }
  return found;
}

/** Replaces what was known of these bills. */
export async function saveUnsettled(tx: Session, scope: JobScope, bills: UnsettledBill[]): Promise<void> {
  const pieces = bills.map(({ bill, billNumber, reason, columns = [], lostRow = null, counts, temporary }) => {
    const said = [excerpt(billNumber, 255), reason, excerpt(columns.join(', '), 255) || null, lostRow];
    const values = [scope.strategy, scope.step, bill, ...said, counts ? JSON.stringify(counts) : null];
    return `(${values.map(literal).join(',')},${temporary ? roundOf(scope) : 'NULL'},UTC_TIMESTAMP(3))`;
  });
  const columns = 'strategy, step, bill, bill_number, reason, column_names, lost_row, counts, counted_in, found_at';
  await insertAll(tx, `REPLACE INTO kdflow_unsettled_bill (${columns})`, pieces);
}

export async function settle(tx: Session, scope: JobScope, bills: string[]): Promise<void> {
  await runForLists(tx, bills.map(literal), (list) => `DELETE FROM ${ofStep(scope)} AND bill IN (${list})`);
}

/** For a step that is gone, or fills another column now. */
export async function settleStep(db: Sql, strategy: string, step: string): Promise<void> {
  await db.run('DELETE FROM kdflow_unsettled_bill WHERE strategy = ? AND step = ?', [strategy, step]);
}

/**
 * For the bills of a query, whose rows were to go and stay. Counts allow for a held bill from now on, so that no sync
 * looks for it. An extra one is left for the next sync to find.
 */
export async function noteNotRemoved(
  tx: Session,
  scope: JobScope,
  bills: string,
  reason: 'held' | 'extra',
): Promise<void> {
  const forGood = reason === 'held' ? `, counted_in = NULLIF(counted_in, ${roundOf(scope)})` : '';
  await tx.run(
    `UPDATE kdflow_unsettled_bill JOIN (${bills}) staying USING (bill) SET reason = '${reason}'${forGood}
    WHERE ${inStep(scope)} AND reason <> 'held'`,
  );
}

/** The target may no longer equal Kingdee, and no date has moved. What the guard holds stays held. */
export async function noteUndone(
  tx: Session,
  scope: JobScope,
  bills: Pick<UnsettledBill, 'bill' | 'billNumber'>[],
): Promise<void> {
  const keys = bills.map(({ bill }) => bill);
  const known = await readUnsettled(tx, scope, keys);
  const undone = bills.map(({ bill, billNumber }): UnsettledBill => {
    const was = known.get(bill);
    return was?.reason === 'held' ? { ...was, counts: undefined } : { bill, billNumber, reason: 'undone' };
  });
  await saveUnsettled(tx, scope, undone);
}

export interface BillRange extends KeyRange {
  numeric: boolean;
}

function inRange({ after, upTo, numeric }: BillRange): string {
  const [bill, key] = numeric ? ['CAST(bill AS DECIMAL(30))', BigInt] : ['bill', literal];
  return (
    [after !== undefined && `${bill} > ${key(after)}`, upTo !== undefined && `${bill} <= ${key(upTo)}`]
      .filter(Boolean)
      .join(' AND ') || 'TRUE'
  );
}

const countIn = (side: keyof BothCounts, state: string): string =>
  `COALESCE(JSON_EXTRACT(counts, '$.${side}.${state}') + 0, 0)`;

/** How many more Kingdee is known to count than the target does, for each `stateKey`. */
export async function sumAllowances(
  tx: Session,
  scope: JobScope,
  range: BillRange,
  states: string[],
  ofBills: boolean,
): Promise<number[]> {
  const count = (side: keyof BothCounts, state: string): string => `(${countIn(side, state)}${ofBills ? ' > 0' : ''})`;
  const sums = states.map((state) => `SUM(${count('kingdee', state)} - ${count('target', state)})`);
  const [row = []] = await tx.arrays(
    `SELECT ${sums.join()} FROM ${ofStep(scope)} AND ${countsHold(scope)} AND ${inRange(range)}`,
  );
  return row.map(Number);
}

/** These four are queries for suspects. */
export const unsettledBills = (scope: JobScope): string => `SELECT bill FROM ${ofStep(scope)}`;
export const billsWithProblems = (scope: JobScope): string =>
  `${unsettledBills(scope)} AND reason IN ${tuple([...PROBLEM_REASONS])}`;
/** Those that another job or round had yet to deal with. A count may no longer show them. */
export const billsLeftOver = (scope: JobScope): string =>
  `${unsettledBills(scope)} AND counted_in <> ${roundOf(scope)}`;
/** Those that Kingdee had when they were counted. */
export const billsAllowedFor = (scope: JobScope, range: BillRange): string =>
  `${unsettledBills(scope)} AND ${countsHold(scope)} AND ${countIn('kingdee', ALL_ROWS)} > 0 AND ${inRange(range)}`;

const withReasons = (strategy: string, reasons: readonly Reason[]): string =>
  `kdflow_unsettled_bill WHERE strategy = ${literal(strategy)} AND reason IN ${tuple([...reasons])}`;

/** A query for the bill, bill_number and found_at of a strategy's bills with problems. */
export const problemsOf = (strategy: string): string =>
  `SELECT bill, bill_number, found_at FROM ${withReasons(strategy, PROBLEM_REASONS)}`;

export async function summariseUnsettled(db: Sql, strategy: string): Promise<Pick<Facts, 'differences' | 'held'>> {
  const sums = [DIFFERING, IN_DOUBT, ['held']].map((reasons) => `SUM(reason IN ${tuple([...reasons])})`);
  const [row = []] = await db.arrays(`SELECT ${sums.join()} FROM ${withReasons(strategy, PROBLEM_REASONS)}`);
  const [differing = 0, unproven = 0, held = 0] = row.map(Number);
  async function examplesOf(reasons: ProblemReason[], count: number): Promise<string[]> {
    const detail = "IF(reason = 'held', NULL, COALESCE(column_names, reason))";
    const select = `SELECT MIN(bill) AS id, MIN(bill_number) AS number, MIN(${detail}) AS detail
      FROM ${withReasons(strategy, reasons)} GROUP BY ${BILL_NAME} ORDER BY id LIMIT ${EXAMPLES}`;
    const first = count > 0 ? await db.rows<Record<'id' | 'number' | 'detail', string>>(select) : [];
    return first.map(({ id, number, detail }) => nameBill(id, number, detail));
  }
  const others = [...DIFFERING, ...IN_DOUBT];
  return {
    differences: { differing, unproven, examples: await examplesOf(others, differing + unproven) },
    held: { count: held, examples: await examplesOf(['held'], held) },
  };
}

/** Those of these bills whose rows the guard holds. A bill with no number goes by its id. */
export async function heldAmong(db: Sql, strategy: string, bills: string[]): Promise<string[]> {
  const select = `SELECT ${BILL_NAME} FROM ${withReasons(strategy, ['held'])} AND ${BILL_NAME} IN ${tuple(bills)}`;
  return (await db.arrays(select)).map(([bill]) => String(bill));
}

/** Those of these ids that are of held bills with no number. */
export async function heldWithoutNumber(db: Sql, scope: JobScope, ids: string[]): Promise<string[]> {
  const select = `SELECT bill FROM ${ofStep(scope)} AND reason = 'held' AND bill_number IS NULL AND bill IN ${tuple(ids)}`;
  return (await db.arrays(select)).map(([bill]) => String(bill));
}

export interface ProblemBills {
  total: number;
  first: (Pick<UnsettledBill, 'bill' | 'billNumber'> & { reason: ProblemReason; columns: string[]; foundAt: number })[];
}

export async function listProblemBills(
  db: Sql,
  strategy: string,
  reasons: ProblemReason[],
  limit: number,
  skip = 0,
): Promise<ProblemBills> {
  const open = withReasons(strategy, reasons);
  const rows = await db.rows<Row & { reason: ProblemReason }>(
    `SELECT ${COLUMNS} FROM ${open} ORDER BY step, bill LIMIT ${skip}, ${limit}`,
  );
  return {
    total: skip === 0 && rows.length < limit ? rows.length : await countOf(db, `SELECT COUNT(*) FROM ${open}`),
    first: rows.map((row) => ({ ...row, columns: row.columns?.split(', ') ?? [], foundAt: fromUtc(row.foundAt) })),
  };
}
