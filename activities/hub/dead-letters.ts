// Rows that could not be written as they are. A letter stays open until its row loads or leaves Kingdee.
import type { Text } from '../contract/catalogue/text.js';
import { sumCounts, type CountName, type Counts } from '../contract/counts.js';
import type { Facts } from '../contract/health.js';
import { excerpt, nameBill } from '../contract/words.js';
import type { Session, Sql } from '../databases/mysql/database.js';
import { insertAll, literal, renewing, rowsForLists, runForLists, tuple } from '../databases/mysql/statements.js';
import { inList, inStep, type JobScope } from './bill-lists.js';
import { noteNewLetters } from './notices.js';

export type LetterKind =
  /** The row was not written, or not removed. */
  | 'rejected'
  /** The row was written with NULL where a lookup found no match. */
  | 'lookup-miss'
  /** Write-back: someone else's value is there; the key has no row yet; the bill is no longer audited. */
  | 'conflict'
  | 'no-row-yet'
  | 'withdrawn';

export interface RowRef {
  bill: string;
  rowKey: string;
}

/** Why a row cannot be made equal. */
export interface Obstacle {
  kind: LetterKind;
  column: string | null;
  value: string | null;
  /** Letters are grouped by it, and it may reach workflow history, so it never quotes the value. */
  reason: Text;
  /** For one that goes away with no date moving: for how many days every sync tries again. */
  retryDays?: number;
  /** The row was sent, and the target's own rules refused it. They may be refusing every row. */
  isRefused?: boolean;
  /** The codes, by column, for which a lookup found no single value. The row is read again when one does. */
  awaits?: Record<string, string>;
}

export interface Letter extends RowRef, Obstacle {
  billNumber: string | null;
  /** Its line's number, or what else people call the row. */
  line?: string | null;
  /** Of the row on both sides. When either changes, an acceptance no longer holds. */
  digest: string | null;
}

export interface OpenLetter extends Letter {
  step: string;
  openedAt: string;
  acceptedAt: string | null;
  acceptedNote: string | null;
}

/** What letters are grouped by. */
export type LetterCause = Pick<OpenLetter, 'step' | 'kind' | 'column' | 'reason'>;
/** `newest` is when the last of them was opened. */
export type LetterGroup = LetterCause & { count: number; accepted: number; awaiting: number; newest: string };

/** As the hub's tables have a reason. */
export type WithWords<Row> = Omit<Row, 'reason'> & { reason: string; reasonZh: string | null };

export const withReason = <Row>({ reason, reasonZh, ...rest }: WithWords<Row>): Row =>
  ({ ...rest, reason: reason && { en: reason, zh: reasonZh ?? reason } }) as Row;

/** For JSON that programs read. */
export const inEnglish = <Row extends { reason: Text }>(row: Row): Omit<Row, 'reason'> & { reason: string } => ({
  ...row,
  reason: row.reason.en,
});

/** A key with no row yet is routine, and is tried again without anyone being told. */
const ANNOUNCED_AS: Record<LetterKind, CountName | undefined> = {
  rejected: 'newDeadLetters',
  'lookup-miss': 'newDeadLetters',
  conflict: 'newConflicts',
  withdrawn: 'newWithdrawn',
  'no-row-yet': undefined,
};

const ALARMING = `accepted_at IS NULL AND (kind <> 'no-row-yet' OR opened_at < UTC_TIMESTAMP(3) - INTERVAL 1 DAY)`;
const AWAITING = 'accepted_at IS NULL AND awaits IS NOT NULL';
const EXAMPLES = 5;

const openOf = (strategy: string): string =>
  `kdflow_dead_letter WHERE strategy = ${literal(strategy)} AND closed_at IS NULL`;
/** A query that gives a row for each. */
export const openLettersOf = (strategy: string): string => `SELECT 1 FROM ${openOf(strategy)}`;

const COLUMNS = `step, kind, bill, row_key AS rowKey, bill_number AS billNumber, column_name AS \`column\`, value, reason,
  reason_zh AS reasonZh, line_number AS line, digest, opened_at AS openedAt, accepted_at AS acceptedAt, accepted_note AS acceptedNote`;

export const openIn = (scope: JobScope): string => `${inStep(scope)} AND closed_at IS NULL`;

export const rowId = ({ bill, rowKey }: RowRef): string => `${bill}\0${rowKey}`;

/** Whether a letter was filed for the row as it is now. One from 0.1.0 has no digest. */
export const isFiledFor = (filed: OpenLetter | undefined, digest: string | null): filed is OpenLetter =>
  filed !== undefined && (filed.digest ?? digest) === digest;

/** By `rowId`. */
export async function lettersOfBills(tx: Session, scope: JobScope, bills: string[]): Promise<Map<string, OpenLetter>> {
  const any = await tx.arrays(`SELECT 1 FROM kdflow_dead_letter WHERE ${openIn(scope)} LIMIT 1`);
  const select = `SELECT ${COLUMNS} FROM kdflow_dead_letter FORCE INDEX (PRIMARY) WHERE ${openIn(scope)}`;
  const asked = any.length > 0 ? bills : [];
  const rows = await rowsForLists<WithWords<OpenLetter>>(tx, asked, (list) => `${select} AND bill IN (${list})`);
  return new Map(rows.map((row) => [rowId(row), withReason(row)]));
}

/** Opens or renews letters, given those that were open before. Returns those that stand accepted, and counts the news. */
export async function fileLetters(
  tx: Session,
  scope: JobScope,
  letters: Letter[],
  before: Map<string, OpenLetter>,
): Promise<{ news: Counts; accepted: Set<string> }> {
  let news: Counts = {};
  const accepted = new Set<string>();
  const pieces = letters.map((letter) => {
    const { kind, bill, rowKey, billNumber, column, value, reason, digest, retryDays, isRefused, awaits } = letter;
    const filed = before.get(rowId(letter));
    const kept = filed?.kind === kind && isFiledFor(filed, digest) && filed.acceptedAt ? filed : undefined;
    if (kept) accepted.add(rowId(letter));
    const name = filed?.kind !== kind || (filed.acceptedAt && !kept) ? ANNOUNCED_AS[kind] : undefined;
    if (name) news = sumCounts(news, { [name]: 1 });

    const openedAt = filed ? literal(filed.openedAt) : 'UTC_TIMESTAMP(3)';
    const retryUntil = retryDays ? `${openedAt} + INTERVAL ${retryDays} DAY` : 'NULL';
    const ids = [scope.strategy, scope.step, bill, rowKey, kind, excerpt(billNumber, 255), column];
    const texts = [
      excerpt(value, 1000),
      excerpt(reason.en, 255),
      excerpt(reason.zh, 255),
      digest,
      kept?.acceptedAt ?? null,
      kept?.acceptedNote ?? null,
      awaits ? JSON.stringify(awaits) : null,
      letter.line ?? null,
    ];
    return `(${[...ids, ...texts].map(literal).join(',')},${openedAt},${retryUntil},NULL,${literal(isRefused ? scope.job : null)})`;
  });
  const renewed = [
    ...['kind', 'bill_number', 'column_name', 'value', 'reason', 'reason_zh', 'digest', 'accepted_at', 'accepted_note'],
    ...['awaits', 'line_number', 'opened_at', 'retry_until', 'closed_at'],
  ];
  // A refusal that is known to be the row's own stays so. This comes first, since it reads the letter as it was.
  const doubt = 'IF(doubted_by IS NULL AND closed_at IS NULL AND reason = VALUES(reason), NULL, VALUES(doubted_by))';
  const into = `INSERT INTO kdflow_dead_letter (strategy, step, bill, row_key, ${renewed.join(', ')}, doubted_by)`;
  await insertAll(tx, into, pieces, `doubted_by = ${doubt}, ${renewing(...renewed)}`);
  await noteNewLetters(tx, scope, news);
  return { news, accepted };
}

export async function closeLetters(tx: Session, scope: JobScope, rows: RowRef[]): Promise<void> {
  await runForLists(
    tx,
    rows.map(({ bill, rowKey }) => tuple([scope.strategy, scope.step, bill, rowKey])),
    (list) => `UPDATE kdflow_dead_letter SET closed_at = UTC_TIMESTAMP(3)
      WHERE ${openIn(scope)} AND (strategy, step, bill, row_key) IN (${list})`,
  );
}

/** A query for `suspectUnseen`: the bills that have open letters, or only those that every sync tries again. */
export function billsWithLetters(scope: JobScope, which: 'all' | 'to retry' = 'all'): string {
  const due = which === 'all' ? '' : 'AND retry_until > UTC_TIMESTAMP(3)';
  return `SELECT DISTINCT bill FROM kdflow_dead_letter WHERE ${openIn(scope)} ${due}`;
}

/** The commonest reason for which rows that this job has read were rejected. */
export async function commonestRejection(
  db: Sql,
  scope: JobScope,
): Promise<{ column: string | null; reason: string; count: number } | undefined> {
  const [group] = await db.rows<WithWords<LetterGroup>>(
    `SELECT column_name AS \`column\`, reason, COUNT(*) AS count
    FROM kdflow_dead_letter JOIN kdflow_job_bill USING (bill)
    WHERE ${openIn(scope)} AND kind = 'rejected' AND ${inList(scope, 'seen')}
    GROUP BY column_name, reason ORDER BY count DESC LIMIT 1`,
  );
  return group && { ...group, count: Number(group.count) };
}

export async function summariseLetters(db: Sql, strategy: string): Promise<Facts['letters']> {
  const open = openOf(strategy);
  const name = 'COALESCE(bill_number, bill)';
  const [row = []] = await db.arrays(
    `SELECT COUNT(*), COUNT(accepted_at), SUM(${ALARMING}), COUNT(DISTINCT IF(${ALARMING}, ${name}, NULL)),
    SUM(${AWAITING}) FROM ${open}`,
  );
  const [all = 0, accepted = 0, alarming = 0, bills = 0, awaiting = 0] = row.map(Number);
  const select = `SELECT MIN(bill) AS bill, MIN(bill_number) AS number, COALESCE(MIN(column_name), MIN(kind)) AS detail
    FROM (SELECT ${name} AS name, bill, bill_number, column_name, kind FROM ${open} AND ${ALARMING}) letters
    GROUP BY name ORDER BY name LIMIT ${EXAMPLES}`;
  const first = alarming ? await db.rows<Record<'bill' | 'number' | 'detail', string>>(select) : [];
  const examples = first.map(({ bill, number, detail }) => nameBill(bill, number, detail));
  return { open: all, accepted, alarming, awaiting, bills, examples };
}

export async function letterGroups(db: Sql, strategy: string): Promise<LetterGroup[]> {
  const groups = await db.rows<WithWords<LetterGroup>>(
    `SELECT step, kind, column_name AS \`column\`, reason, COUNT(*) AS count, COUNT(accepted_at) AS accepted,
      COUNT(awaits) AS awaiting, MAX(reason_zh) AS reasonZh, MAX(opened_at) AS newest
    FROM kdflow_dead_letter
    WHERE strategy = ? AND closed_at IS NULL GROUP BY step, kind, column_name, reason ORDER BY count DESC, reason`,
    [strategy],
  );
  return groups.map((group) => ({
    ...withReason(group),
    count: Number(group.count),
    accepted: Number(group.accepted),
    awaiting: Number(group.awaiting),
  }));
}

const withCause = ({ step, kind, column, reason }: LetterCause): string =>
  `step = ${literal(step)} AND kind = ${literal(kind)} AND column_name <=> ${literal(column)} AND reason = ${literal(reason.en)}`;

export const isSameCause = (a: LetterCause, b: LetterCause): boolean => withCause(a) === withCause(b);

export async function lettersInGroup(
  db: Sql,
  strategy: string,
  cause: LetterCause,
  limit: number,
  skip = 0,
): Promise<OpenLetter[]> {
  const [key, order] = [
    'strategy, step, bill, row_key',
    'ORDER BY accepted_at IS NOT NULL, opened_at DESC, bill, row_key',
  ];
  // Only keys are sorted, since a value makes a row wide.
  const rows = await db.rows<WithWords<OpenLetter>>(
    `SELECT ${COLUMNS} FROM kdflow_dead_letter JOIN (
      SELECT ${key} FROM kdflow_dead_letter WHERE strategy = ${literal(strategy)} AND closed_at IS NULL AND ${withCause(cause)}
      ${order} LIMIT ${skip}, ${limit}
    ) chosen USING (${key}) ${order}`,
  );
  return rows.map(withReason);
}

export interface Acceptance {
  /** Bill numbers, or the ids of bills that have none. With neither these nor a column, every open letter. */
  bills?: string[];
  column?: string;
  /** Only those of one group. */
  cause?: LetterCause;
  /** Only those that were open by this time of the hub's, and so on the page that the person saw. */
  openedBy?: string;
  note?: string;
  /** Takes the acceptance back. */
  undo?: boolean;
}

function chosenBy(strategy: string, { bills, column, cause, openedBy, undo }: Acceptance): string {
  const numbers = bills && tuple(bills.map((number) => number.toLowerCase()));
  return `strategy = ${literal(strategy)} AND closed_at IS NULL AND accepted_at IS ${undo ? 'NOT NULL' : 'NULL'}
    ${numbers ? `AND LOWER(COALESCE(bill_number, bill)) IN ${numbers}` : ''}
    ${column ? `AND LOWER(column_name) = LOWER(${literal(column)})` : ''}
    ${cause ? `AND ${withCause(cause)}` : ''} ${openedBy ? `AND opened_at <= ${literal(openedBy)}` : ''}`;
}

/** The numbers of the bills whose letters it would change. They stay locked until the transaction ends. */
export async function billsOfAcceptance(tx: Session, strategy: string, acceptance: Acceptance): Promise<string[]> {
  const select = `SELECT COALESCE(bill_number, bill) FROM kdflow_dead_letter WHERE ${chosenBy(strategy, acceptance)}`;
  return [...new Set((await tx.arrays(`${select} FOR UPDATE`)).map(([bill]) => String(bill)))].sort();
}

/** Returns how many letters it changed. */
export function acceptLetters(db: Sql, strategy: string, acceptance: Acceptance): Promise<number> {
  const { note = null, undo } = acceptance;
  return db.run(
    `UPDATE kdflow_dead_letter SET accepted_at = ${undo ? 'NULL' : 'UTC_TIMESTAMP(3)'},
      accepted_note = ${literal(undo ? null : excerpt(note, 255))} WHERE ${chosenBy(strategy, acceptance)}`,
  );
}

type Step = Pick<JobScope, 'strategy' | 'step'>;

/** For a step that goes on under another name. */
export async function handOverLetters(db: Sql, from: Step, to: Step): Promise<void> {
  const move = 'UPDATE IGNORE kdflow_dead_letter SET strategy = ?, step = ? WHERE strategy = ? AND step = ?';
  await db.run(move, [to.strategy, to.step, from.strategy, from.step]);
}

/** For a step that is gone, or fills another column now. */
export async function closeLettersOf(db: Sql, { strategy, step }: Step): Promise<void> {
  const open = 'strategy = ? AND step = ? AND closed_at IS NULL';
  await db.run(`UPDATE kdflow_dead_letter SET closed_at = UTC_TIMESTAMP(3) WHERE ${open}`, [strategy, step]);
}
