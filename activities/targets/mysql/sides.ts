// The two sides of a comparison, each tallied by itself, for a proof.
import { hash } from 'node:crypto';
import type { Cells } from '../../journal/store.js';
import type { TotalsPlan } from '../../months/store/model.js';
import type { Stored } from '../../databases/mysql/database.js';
import type { Page } from '../../sources/source.js';
import type { ProvenBill } from '../target.js';
import type { LaidTable } from './counted.js';
import type { Layout } from './layout.js';
import type { MappedBill } from './map-page.js';
import { keyOf } from './table.js';
import { inKeyOrder, isInMonth, tallyBills } from './tally.js';
import { spelled, type Value } from './values.js';

/** A cell that the table cannot hold, as Kingdee gave it. */
export type UnfitCell = [bill: number, row: number, column: number, value: Value];

export interface MappedPage {
  columns: string[];
  /** The columns whose fields Kingdee did not give. */
  absent: number[];
  bills: MappedBill[];
  /** Kingdee's totals have them, though the table's cannot. */
  unfit?: UnfitCell[];
  /** Its bills' rows in the table, if this transaction has read them already. */
  stored?: Map<string, Stored[][]>;
}

export function unfitCells({ columns }: Layout, page: Page, bills: MappedBill[]): UnfitCell[] {
  return bills.flatMap(({ flaws = {} }, bill) =>
    Object.entries(flaws).flatMap(([row, { unfit }]) =>
      unfit.map((column): UnfitCell => {
        const { from, type } = columns[column]!;
        const cell = page.bills[bill]!.lines[Number(row)]![page.fields.indexOf(from)] ?? null;
        return [bill, Number(row), column, spelled(cell === null ? null : String(cell).toWellFormed(), type)];
      }),
    ),
  );
}

/** The comparison has filled the absent columns from the table, and Kingdee's side must owe it nothing. */
function kingdeesRows({ bills, absent, unfit = [] }: MappedPage): Value[][][] {
  if (absent.length + unfit.length === 0) return bills.map(({ rows }) => rows);
  const given = bills.map(({ rows }) => rows.map((row) => [...row]));
  for (const row of given.flat()) for (const column of absent) row[column] = null;
  for (const [bill, row, column, value] of unfit) given[bill]![row]![column] = value;
  return given;
}

export async function tallySides(
  table: LaidTable,
  plan: TotalsPlan,
  page: MappedPage,
  stored: Map<string, Stored[][]>,
): Promise<ProvenBill[]> {
  const { layout } = table;
  const inKingdee = kingdeesRows(page).map((rows) => inKeyOrder(layout, rows));
  const inTable = page.bills.map(({ key }) => inKeyOrder(layout, stored.get(key)!));
  const tallies = await tallyBills(table, plan, [...inKingdee, ...inTable]);
  const inMonth = isInMonth(layout, plan);
  // So that the order of the config's columns does not change the digest.
  const byName = page.columns.toSorted().map((name) => page.columns.indexOf(name));
  const keyOfRow = (row: Stored[]): string => keyOf(row[layout.rowKey]);
  const cellsByKey = (rows: Stored[][]): Map<string, Cells> =>
    new Map(
      rows.map((row) => [
        keyOfRow(row),
        Object.fromEntries(layout.columns.map(({ name, type }, at) => [name, spelled(row[at]!, type)])),
      ]),
    );

  return page.bills.map(({ key }, bill) => {
    const [given, held] = [inKingdee[bill]!, inTable[bill]!];
    // Most cells repeat the one above, and a 0 for those is less to hash.
    const ofMonth = given
      .filter(inMonth)
      .map((row, at, rows) => byName.map((column) => (row[column] === rows[at - 1]?.[column] ? 0 : row[column])));
    return {
      key,
      rows: new Set([...given, ...held].map(keyOfRow)).size,
      digest: ofMonth.length > 0 ? hash('sha256', JSON.stringify(ofMonth), 'base64') : null,
      kingdee: tallies[bill]!,
      table: tallies[page.bills.length + bill]!,
      cells: () => ({ kingdee: cellsByKey(given), table: cellsByKey(held) }),
    };
  });
}
