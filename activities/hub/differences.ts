// Examples of what a job's comparison found. They hold row values, so they stay in the hub and out of Temporal.
import { excerpt } from '../contract/words.js';
import type { Session, Sql } from '../mysql/database.js';
import { literal, runForLists } from '../mysql/statements.js';
import type { JobScope } from './bill-lists.js';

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
    return `(${[...values, excerpt(kingdee, 1000), excerpt(target, 1000)].map(literal).join(',')},UTC_TIMESTAMP(3))`;
  });
  await runForLists(
    tx,
    pieces,
    (list) => `INSERT INTO kdflow_difference
      (strategy, job, kind, bill_number, row_key, column_name, kingdee_value, target_value, found_at) VALUES ${list}`,
  );
}

export function readDifferences(db: Sql, job: string): Promise<Difference[]> {
  return db.rows(
    `SELECT kind, bill_number AS billNumber, row_key AS rowKey, column_name AS \`column\`,
      kingdee_value AS kingdee, target_value AS target
    FROM kdflow_difference WHERE job = ? ORDER BY kind, id`,
    [job],
  );
}
