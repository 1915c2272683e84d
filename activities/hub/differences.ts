// The cells that comparisons found different: all of a proof's, and a few examples for any other job. They hold row
// values, so they stay in the hub and out of Temporal.
import type { Text } from '../contract/catalogue/text.js';
import { excerpt } from '../contract/words.js';
import type { Session, Sql } from '../databases/mysql/database.js';
import { literal, runForLists, tuple } from '../databases/mysql/statements.js';
import type { JobScope } from './bill-lists.js';
import { withReason, type WithWords } from './dead-letters.js';

export const DIFFERENCE_KINDS = ['missing', 'extra', 'different', 'unproven'] as const;
export type DifferenceKind = (typeof DIFFERENCE_KINDS)[number];

export interface Difference {
  kind: DifferenceKind;
  billNumber: string | null;
  rowKey: string;
  column: string | null;
  kingdee: string | null;
  target: string | null;
}

const EXAMPLES_OF_A_KIND = 20;
export const BILLS_NAMED = 5;
const CELLS_FOR_EXAMPLES = 500;
const LONGEST_EXAMPLE = 1000;
/** A cell of a spreadsheet holds no more. */
const LONGEST_VALUE = 32_767;

type Row = Pick<Difference, 'billNumber' | 'rowKey'>;

/** A row of a bill that has no number stands for itself. */
export const billOf = ({ billNumber, rowKey }: Row): string => billNumber ?? rowKey;

/** The first few. One bill may have many rows, so the first row of each of the first few bills is always among them. */
export function chooseExamples<Item>(rows: Item[], nameOf: (row: Item) => string, kept: Row[] = []): Item[] {
  const bills = new Set(kept.map(billOf));
  return rows.filter((row, index) => {
    const isNewBill = bills.size < BILLS_NAMED && !bills.has(nameOf(row));
    if (isNewBill) bills.add(nameOf(row));
    return isNewBill || kept.length + index < EXAMPLES_OF_A_KIND;
  });
}

/** Keeps the job's first few of a kind. */
export async function keepExamples(tx: Session, { strategy, job }: JobScope, ofOneKind: Difference[]): Promise<void> {
  if (!ofOneKind[0]) return;
  const { kind } = ofOneKind[0];
  const kept = await tx.rows<Row>(
    'SELECT bill_number AS billNumber, row_key AS rowKey FROM kdflow_difference WHERE job = ? AND kind = ?',
    [job, kind],
  );
  const pieces = chooseExamples(ofOneKind, billOf, kept).map((example) => {
    const { billNumber, rowKey, column, kingdee, target } = example;
    const values = [strategy, job, kind, excerpt(billNumber, 255), rowKey, column];
    return `(${[...values, excerpt(kingdee, LONGEST_EXAMPLE), excerpt(target, LONGEST_EXAMPLE)].map(literal).join(',')},UTC_TIMESTAMP(3))`;
  });
  await runForLists(
    tx,
    pieces,
    (list) => `INSERT INTO kdflow_difference
      (strategy, job, kind, bill_number, row_key, column_name, kingdee_value, target_value, found_at) VALUES ${list}`,
  );
}

/** The examples of each kind. A proof has several cells of a row, and the first stands for them. */
export async function readDifferences(db: Sql, job: string): Promise<Difference[]> {
  const first = DIFFERENCE_KINDS.flatMap((kind) => {
    const ofKind = `kdflow_difference WHERE job = ${literal(job)} AND kind = '${kind}'`;
    return [
      `(SELECT id FROM ${ofKind} ORDER BY id LIMIT ${CELLS_FOR_EXAMPLES})`,
      `(SELECT MIN(id) FROM ${ofKind} GROUP BY bill ORDER BY bill LIMIT ${BILLS_NAMED})`,
    ];
  });
  const cells = await db.rows<Difference & { id: string; bill: string | null }>(
    `SELECT id, kind, bill, bill_number AS billNumber, row_key AS rowKey, column_name AS \`column\`,
      LEFT(kingdee_value, ${LONGEST_EXAMPLE}) AS kingdee, LEFT(target_value, ${LONGEST_EXAMPLE}) AS target
    FROM kdflow_difference JOIN (${first.join(' UNION ')}) chosen USING (id) ORDER BY id`,
  );
  const rows = new Map<string, Difference>();
  for (const { id, bill, ...cell } of cells) {
    const row = JSON.stringify([bill ?? id, cell.rowKey]);
    const isOneSided = bill !== null && (cell.kind === 'missing' || cell.kind === 'extra');
    if (!rows.has(row)) rows.set(row, isOneSided ? { ...cell, column: null, kingdee: null, target: null } : cell);
  }
  return DIFFERENCE_KINDS.toSorted().flatMap((kind) =>
    chooseExamples(
      [...rows.values()].filter((row) => row.kind === kind),
      billOf,
    ),
  );
}

export type DifferingCellKind = DifferenceKind | 'accepted' | 'unsynced';

/** One cell that differs, or that could not be compared. */
export interface DifferingCell {
  kind: DifferingCellKind;
  difference: 'missing' | 'extra' | 'different' | null;
  bill: string;
  billNumber: string | null;
  dated: string | null;
  rowKey: string;
  line: string | null;
  column: string | null;
  kingdee: string | null;
  table: string | null;
  /** Of a dead letter. */
  reason: Text | null;
  acceptedNote: string | null;
}

/** For a proof, in place of what was found in these bills before. They have no `found_at`, so they never expire. */
export async function saveDifferingCells(
  tx: Session,
  scope: JobScope,
  bills: string[],
  differingCells: DifferingCell[],
): Promise<void> {
  const ofJob = `kdflow_difference WHERE job = ${literal(scope.job)}`;
  await runForLists(tx, bills.map(literal), (list) => `DELETE FROM ${ofJob} AND bill IN (${list})`);
  const pieces = differingCells.map(({ bill, kind, difference, rowKey, column, acceptedNote, ...texts }, position) =>
    tuple([
      ...[scope.strategy, scope.job, bill, position, kind, difference, excerpt(rowKey, 255), column, acceptedNote],
      ...[excerpt(texts.billNumber, 255), excerpt(texts.dated, 32), excerpt(texts.line, 255)],
      ...[excerpt(texts.kingdee, LONGEST_VALUE), excerpt(texts.table, LONGEST_VALUE)],
      ...[excerpt(texts.reason?.en ?? null, 255), excerpt(texts.reason?.zh ?? null, 255)],
    ]),
  );
  const columns = `strategy, job, bill, position, kind, difference, row_key, column_name, accepted_note,
    bill_number, dated, line_number, kingdee_value, target_value, reason, reason_zh`;
  await runForLists(tx, pieces, (list) => `INSERT INTO kdflow_difference (${columns}) VALUES ${list}`);
}

/** In rows, not cells. */
export async function countDifferingCells(db: Sql, job: string): Promise<Partial<Record<DifferingCellKind, number>>> {
  const counts = await db.arrays(
    `SELECT kind, COUNT(DISTINCT bill, row_key) FROM kdflow_difference WHERE job = ${literal(job)} GROUP BY kind`,
  );
  return Object.fromEntries(counts.map(([kind, rows]) => [kind as DifferingCellKind, Number(rows)]));
}

export async function* readDifferingCells(
  db: Sql,
  job: string,
  kinds: DifferingCellKind[],
): AsyncGenerator<DifferingCell> {
  const atOnce = 1000;
  for (let beyond = 'TRUE'; ;) {
    const rows = await db.rows<WithWords<DifferingCell> & { position: number }>(
      `SELECT position, kind, difference, bill, bill_number AS billNumber, dated, row_key AS rowKey, line_number AS line,
        column_name AS \`column\`, kingdee_value AS kingdee, target_value AS \`table\`, reason, reason_zh AS reasonZh,
        accepted_note AS acceptedNote
      FROM kdflow_difference WHERE job = ${literal(job)} AND kind IN ${tuple(kinds)} AND (${beyond})
      ORDER BY bill, position LIMIT ${atOnce}`,
    );
    yield* rows.map(withReason<DifferingCell>);
    if (rows.length < atOnce) return;
    const { bill, position } = rows.at(-1)!;
    beyond = `bill > ${literal(bill)} OR (bill = ${literal(bill)} AND position > ${position})`;
  }
}
