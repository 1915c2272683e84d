// The statements that put a mirror's rows back, each for many rows.
import type { Session } from '../../databases/mysql/database.js';
import { inGroups, lists, quoteName } from '../../databases/mysql/statements.js';
import { groupBy } from '../../runtime/collections.js';
import type { Layout } from '../../targets/mysql/layout.js';
import { keyLiteral, matching, NO_KEY } from '../../targets/mysql/table.js';
import type { WholeRows } from '../../targets/mysql/whole-rows.js';
import type { UndoneBill } from './undoing.js';

export interface UndoneTable {
  tx: Session;
  name: string;
  layout: Layout;
  whole: WholeRows;
}

/** SQL for the key, and for each cell to write by its column. */
interface Written {
  key: string;
  cells: Map<string, string>;
}

/** Each row goes through a CASE from its start, so a longer one costs more for each row. */
const ROWS_IN_A_CASE = 1000;

/** Removals come first, since a row that comes back may need their unique keys. */
export function statementsFor(table: UndoneTable, bills: UndoneBill[]): string[] {
  const { layout, whole } = table;
  const rows = bills.flatMap(({ rows }) => rows);
  const written = (action: string): Written[] =>
    rows
      .filter((row) => row.action === action)
      .map((row) => ({
        key: keyLiteral(layout.columns[layout.rowKey]!, row.rowKey) ?? 'NULL',
        cells: new Map(
          Object.entries(row.new!).flatMap(([column, value]): [string, string][] => {
            const sql = whole.toSql(column, value);
            return sql === undefined ? [] : [[column, sql]];
          }),
        ),
      }))
      .filter(({ cells }) => cells.size > 0);
  return [...deletes(table, bills), ...updates(table, written('changed')), ...inserts(table, written('added'))];
}

const columnsOf = (rows: Written[]): string[] => [...new Set(rows.flatMap(({ cells }) => [...cells.keys()]))];

/** `beside` is what each cell needs apart from its value. */
const bytesOf = ({ cells }: Written, beside: number): number =>
  [...cells.values()].reduce((sum, sql) => sum + Buffer.byteLength(sql) + beside, beside);

function deletes({ tx, name, layout }: UndoneTable, bills: UndoneBill[]): string[] {
  const [billKey, rowKey] = [layout.columns[layout.billKey]!, layout.columns[layout.rowKey]!];
  const gone = bills.flatMap(({ bill, rows }) => rows.flatMap((row) => (row.new ? [] : { bill, key: row.rowKey })));
  const keys = gone.flatMap(({ key }) => (key === NO_KEY ? [] : key));
  const keyless = gone
    .filter(({ key }) => key === NO_KEY)
    .map(({ bill }) => `${quoteName(rowKey.name)} IS NULL AND ${matching(tx, billKey, [bill]).at(-1)} LIMIT 1`);
  return [...matching(tx, rowKey, keys), ...keyless].map((where) => `DELETE FROM ${quoteName(name)} WHERE ${where}`);
}

function updates({ tx, name, layout, whole }: UndoneTable, rows: Written[]): string[] {
  const key = quoteName(layout.columns[layout.rowKey]!.name);
  function assignment(column: string, group: Written[]): string {
    const cases = group.flatMap(({ key, cells }) => (cells.has(column) ? `WHEN ${key} THEN ${cells.get(column)}` : []));
    const otherwise = cases.length < group.length ? ` ELSE ${quoteName(column)}` : '';
    return `${quoteName(column)} = CASE ${key} ${cases.join(' ')}${otherwise} END`;
  }
  // ELSE takes a value through text. That is exact for the types that kdflow fills, but not for all of the user's own.
  const alike = groupBy(rows, ({ cells }) => JSON.stringify(whole.others.filter((column) => cells.has(column))));
  const sizeOf = (row: Written): number => bytesOf(row, Buffer.byteLength(`WHEN ${row.key} THEN  `));
  return [...alike.values()]
    .flatMap((some) => [...inGroups(tx, some, sizeOf, ROWS_IN_A_CASE)])
    .map((group) => {
      const assignments = columnsOf(group).map((column) => assignment(column, group));
      return `UPDATE ${quoteName(name)} SET ${assignments.join()} WHERE ${key} IN (${group.map((row) => row.key).join()})`;
    });
}

function inserts({ tx, name }: UndoneTable, rows: Written[]): string[] {
  const columns = columnsOf(rows);
  const tuples = rows.map(({ cells }) => `(${columns.map((column) => cells.get(column) ?? 'DEFAULT').join()})`);
  return lists(tx, tuples).map(
    (list) => `INSERT INTO ${quoteName(name)} (${columns.map(quoteName).join()}) VALUES ${list}`,
  );
}
