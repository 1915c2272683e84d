// A table's rows as the journal spells them: every column, the user's own too, as text that can be written back.
import type { Mirror } from '../../../strategies/model.js';
import type { Cells } from '../../journal/store.js';
import type { Session, Stored } from '../../databases/mysql/database.js';
import { literal, quoteName } from '../../databases/mysql/statements.js';
import { groupBy } from '../../runtime/collections.js';
import type { Layout } from './layout.js';
import { asText, isBinary, type TableShape } from './table-shape.js';
import { keyOf, matching } from './table.js';
import { spelled } from './values.js';

export interface WholeRow {
  bill: string;
  rowKey: string;
  cells: Cells;
}

interface ReadOptions {
  /** A condition that the rows must also meet. */
  where?: string;
  lock?: boolean;
}

export interface WholeRows {
  /** The columns that kdflow does not fill. */
  others: string[];
  /** In the order of their keys. */
  ofBills(bills: string[], options?: ReadOptions): Promise<WholeRow[]>;
  withKeys(rowKeys: string[]): Promise<WholeRow[]>;
  /** Undefined for a column that is gone, or that MySQL works out by itself. */
  toSql(column: string, value: string | null): string | undefined;
}

export function wholeRows(tx: Session, mirror: Mirror, shape: TableShape, layout: Layout): WholeRows {
  const filled = new Set(layout.columns.map(({ name }) => name.toLowerCase()));
  const others = [...shape.columns.values()].filter(
    ({ name, generated }) => !generated && !filled.has(name.toLowerCase()),
  );
  const names = layout.columns.map(({ name }) => quoteName(name));
  const select = `SELECT ${[...names, ...others.map(asText)].join(',')} FROM ${quoteName(mirror.table)}`;

  function rowOf(stored: Stored[]): WholeRow {
    const cells = Object.fromEntries([
      ...layout.columns.map(({ name, type }, column) => [name, spelled(stored[column]!, type)]),
      ...others.map(({ name }, index) => [name, stored[names.length + index]]),
    ]) as Cells;
    return { bill: keyOf(stored[layout.billKey]), rowKey: keyOf(stored[layout.rowKey]), cells };
  }

  async function read(column: number, keys: string[], { where = 'TRUE', lock }: ReadOptions = {}): Promise<WholeRow[]> {
    const found: Stored[][][] = [];
    for (const condition of matching(tx, layout.columns[column]!, keys)) {
      found.push(
        await tx.arrays(
          `${select} WHERE ${condition} AND (${where}) ORDER BY ${names[layout.rowKey]}${lock ? ' FOR UPDATE' : ''}`,
        ),
      );
    }
    return found.flat().map(rowOf);
  }

  return {
    others: others.map(({ name }) => name),
    ofBills: (bills, options) => read(layout.billKey, bills, options),
    withKeys: (rowKeys) => read(layout.rowKey, rowKeys),
    toSql(name, value) {
      const column = shape.columns.get(name.toLowerCase());
      if (!column || column.generated) return undefined;
      return value !== null && isBinary(column) ? `UNHEX(${literal(value)})` : literal(value);
    },
  };
}

export const byBill = (rows: WholeRow[]): Map<string, WholeRow[]> => groupBy(rows, ({ bill }) => bill);
