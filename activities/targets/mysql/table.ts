// The statements that read, write and remove a mirror's rows.
import type { Mirror } from '../../../strategies/model.js';
import { because } from '../../contract/catalogue/reasons.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { RowRef } from '../../hub/dead-letters.js';
import type { Session, Stored } from '../../databases/mysql/database.js';
import { RowRefused } from '../../databases/mysql/errors.js';
import { fitsAlone, inGroups, lists, literal, quoteName } from '../../databases/mysql/statements.js';
import { mostBytesOf } from '../../databases/tab-separated.js';
import { layoutOf, type LaidColumn, type Layout } from './layout.js';
import type { MappedRow } from './map-page.js';
import { asText, type TableShape } from './table-shape.js';
import { tuples } from './tuples.js';

/** Stands for the bill, or the key, of a row that someone else wrote without one. */
export const NO_KEY = '';
const MANY_BILLS = 50;
const WHOLE_NUMBER = /^\d+$/;

/** Why MySQL would not take a row, or let it go. Only `detail` may quote a value. */
export interface RowRefusal {
  reason: Text;
  detail: string | null;
}

export interface MirrorTable {
  layout: Layout;
  /** The rows of each of these bills. */
  readBills(bills: string[]): Promise<Map<string, Stored[][]>>;
  /** These two return the rows that MySQL refused, and deal with the others. */
  write(rows: MappedRow[]): Promise<Map<MappedRow, RowRefusal>>;
  remove(by: { strategy: string; job: string }, rows: RowRef[]): Promise<Map<RowRef, RowRefusal>>;
}

export const keyOf = (stored: Stored | undefined): string =>
  stored === null || stored === undefined ? NO_KEY : String(stored);

/** Numbers go unquoted, or MySQL might compare them as doubles. Undefined for a key that the column cannot hold. */
export function keyLiteral({ capacity }: Pick<LaidColumn, 'capacity'>, key: string): string | undefined {
  return capacity.family !== 'number' ? literal(key) : /^-?\d+(\.\d+)?$/.test(key) ? key : undefined;
}

/** Conditions that between them match these keys. */
export function matching(tx: Session, column: LaidColumn, keys: string[]): string[] {
  const name = quoteName(column.name);
  const literals = keys.flatMap((key) => keyLiteral(column, key) ?? []);
  const conditions = lists(tx, literals).map((list) => `${name} IN (${list})`);
  return keys.includes(NO_KEY) ? [...conditions, `${name} IS NULL`] : conditions;
}

/** A refused attempt changes nothing, so halving it finds the items at fault. */
export async function findRefused<T>(items: T[], attempt: (some: T[]) => Promise<unknown>): Promise<[T, RowRefusal][]> {
  try {
    await attempt(items);
    return [];
  } catch (error) {
    if (!(error instanceof RowRefused)) throw error;
    if (items.length === 1) return [[items[0]!, { reason: error.letterReason, detail: error.serverMessage }]];
    const half = items.length >> 1;
    return [...(await findRefused(items.slice(0, half), attempt)), ...(await findRefused(items.slice(half), attempt))];
  }
}

/** If MySQL refuses a row in one of them, none has changed anything. */
export async function runAsOne(tx: Session, statements: string[]): Promise<void> {
  if (statements.length === 0) return;
  await tx.run('SAVEPOINT attempt');
  try {
    for (const statement of statements) await tx.run(statement);
  } catch (error) {
    if (error instanceof RowRefused) await tx.run('ROLLBACK TO SAVEPOINT attempt');
    throw error;
  }
}

export function openTable(tx: Session, mirror: Mirror, shape: TableShape): MirrorTable {
  const layout = layoutOf(mirror, shape);
  const [billKey, rowKey] = [layout.columns[layout.billKey]!, layout.columns[layout.rowKey]!];
  const table = quoteName(mirror.table);
  const names = layout.columns.map(({ name }) => quoteName(name));
  const insert = `${mirror.write === 'replace' ? 'REPLACE' : 'INSERT'} INTO ${table} (${names.join(',')}) VALUES `;
  const onDuplicate =
    mirror.write === 'replace'
      ? ''
      : ` ON DUPLICATE KEY UPDATE ${names.map((name) => `${name}=VALUES(${name})`).join(',')}`;

  async function archiveAndDelete(by: { strategy: string; job: string }, rows: RowRef[]): Promise<void> {
    const everyColumn = [...shape.columns.values()].map((column) => `${literal(column.name)}, ${asText(column)}`);
    const keys = rows.flatMap((row) => (row.rowKey === NO_KEY ? [] : row.rowKey));
    const billsOfKeyless = rows.flatMap((row) => (row.rowKey === NO_KEY ? row.bill : []));
    const keyless = matching(tx, billKey, billsOfKeyless).map(
      (bills) => `${names[layout.rowKey]} IS NULL AND ${bills}`,
    );

    const statements = [...matching(tx, rowKey, keys), ...keyless].flatMap((condition) => [
      `INSERT INTO kdflow_removed_row (strategy, job, row_key, last_values, removed_at)
      SELECT ${literal(by.strategy)}, ${literal(by.job)}, COALESCE(${names[layout.rowKey]}, ''),
        JSON_OBJECT(${everyColumn.join(', ')}), UTC_TIMESTAMP(3)
      FROM ${table} WHERE ${condition}`,
      `DELETE FROM ${table} WHERE ${condition}`,
    ]);
    await runAsOne(tx, statements);
  }

  /** A load's pages are mostly where the table has nothing yet, which one look at the index shows. */
  async function mayHoldAny(bills: string[]): Promise<boolean> {
    if (bills.length < MANY_BILLS || billKey.capacity.family !== 'number') return true;
    if (!bills.every((bill) => WHOLE_NUMBER.test(bill))) return true;
    const keys = bills.map(BigInt);
    const between = `${keys.reduce((a, b) => (a < b ? a : b))} AND ${keys.reduce((a, b) => (a > b ? a : b))}`;
    return (
      (await tx.arrays(`SELECT 1 FROM ${table} WHERE ${names[layout.billKey]} BETWEEN ${between} LIMIT 1`)).length > 0
    );
  }

  return {
    layout,

    async readBills(bills) {
      const found = new Map(bills.map((bill) => [bill, [] as Stored[][]]));
      for (const condition of (await mayHoldAny(bills)) ? matching(tx, billKey, bills) : []) {
        for (const row of await tx.arrays(`SELECT ${names.join(',')} FROM ${table} WHERE ${condition}`)) {
          found.get(keyOf(row[layout.billKey]))?.push(row);
        }
      }
      return found;
    },

    async write(rows) {
      const refused = new Map<MappedRow, RowRefusal>();
      const send = (some: MappedRow[]) => tx.run(insert + tuples(some) + onDuplicate);
      for (const group of inGroups(tx, rows, mostBytesOf, mirror.writeBatch)) {
        if (group.length === 1 && !fitsAlone(tx, tuples(group))) {
          refused.set(group[0]!, { reason: because('overPacket'), detail: null });
        } else for (const [row, refusal] of await findRefused(group, send)) refused.set(row, refusal);
      }
      return refused;
    },

    remove: async (by, rows) => new Map(await findRefused(rows, (some) => archiveAndDelete(by, some))),
  };
}
