// A digest of each row as kdflow last left it. It tells an edit that someone made in MySQL from a change in Kingdee.
import type { Session } from '../databases/mysql/database.js';
import {
  fitsAlone,
  insertAll,
  literal,
  renewing,
  rowsForLists,
  runForLists,
  tuple,
} from '../databases/mysql/statements.js';

export interface RowDigests {
  /** Stands for the columns that the digests cover. */
  layout: string;
  /** By row key. */
  rows: Map<string, string>;
}

const of = (strategy: string): string => `kdflow_imprint WHERE strategy = ${literal(strategy)}`;

export async function readRowDigests(tx: Session, strategy: string, bills: string[]): Promise<Map<string, RowDigests>> {
  const select = (list: string): string => `SELECT bill, layout, digests FROM ${of(strategy)} AND bill IN (${list})`;
  const found = await rowsForLists<Record<'bill' | 'layout' | 'digests', string>>(tx, bills, select);
  return new Map(
    found.map(({ bill, layout, digests }) => [
      bill,
      { layout, rows: new Map(JSON.parse(digests) as [string, string][]) },
    ]),
  );
}

/** How many rows kdflow left in each of these bills. */
export async function countRowDigests(tx: Session, strategy: string, bills: string[]): Promise<Map<string, number>> {
  const select = (list: string): string =>
    `SELECT bill, JSON_LENGTH(digests) AS count FROM ${of(strategy)} AND bill IN (${list})`;
  const found = await rowsForLists<Record<'bill' | 'count', string>>(tx, bills, select);
  return new Map(found.map(({ bill, count }) => [bill, Number(count)]));
}

export const anyDigest = async (tx: Session, strategy: string): Promise<boolean> =>
  (await tx.arrays(`SELECT 1 FROM ${of(strategy)} LIMIT 1`)).length > 0;

/** That of a bill with no rows is dropped. That of a report's period with too many for one statement has no layout. */
export async function saveRowDigests(tx: Session, strategy: string, rowDigests: [string, RowDigests][]): Promise<void> {
  const [kept, gone]: [string[], string[]] = [[], []];
  for (const [bill, { layout, rows }] of rowDigests) {
    const piece = tuple([strategy, bill, layout, JSON.stringify([...rows])]);
    if (rows.size === 0 && layout) gone.push(literal(bill));
    else kept.push(fitsAlone(tx, piece) ? piece : tuple([strategy, bill, '', '[]']));
  }
  const into = 'INSERT INTO kdflow_imprint (strategy, bill, layout, digests)';
  await insertAll(tx, into, kept, renewing('layout', 'digests'));
  await runForLists(tx, gone, (list) => `DELETE FROM ${of(strategy)} AND bill IN (${list})`);
}

export async function dropRowDigests(tx: Session, strategy: string): Promise<void> {
  await tx.run(`DELETE FROM ${of(strategy)}`);
}

/** A query for `suspectUnseen`. */
export const billsWithDigests = (strategy: string): string => `SELECT bill FROM ${of(strategy)}`;
