// What the pipeline asks about a mirror's table as a whole.
import type { Mirror } from '../../../strategies/model.js';
import type { Window } from '../../contract/ranges.js';
import { digestOfBills } from '../../hub/bill-lists.js';
import { countOf, type Session } from '../../databases/mysql/database.js';
import { literal, quoteName } from '../../databases/mysql/statements.js';
import { keyConditions } from '../row-counter.js';
import type { BillList, Lines, Listed, ListedBill, References } from '../target.js';
import { columnsHolding, type Layout } from './layout.js';
import { keyLiteral, keyOf, matching } from './table.js';

const BILLS_AT_ONCE = 10_000;
const ROWS_OF_A_SMALL_WINDOW = 100_000;

export type TableQueries = BillList & { lines: Lines; references: References };

export function tableQueries(tx: Session, mirror: Mirror, layout: Layout): TableQueries {
  const table = quoteName(mirror.table);
  const billKey = layout.columns[layout.billKey]!;
  const bill = quoteName(billKey.name);

  async function rowsByBill(conditions: string[], limit = ''): Promise<Required<ListedBill>[]> {
    const where = conditions.map((condition) => `(${condition})`).join(' AND ') || 'TRUE';
    const groups = await tx.arrays(
      `SELECT ${bill}, COUNT(*) FROM ${table} WHERE ${where} GROUP BY ${bill} ORDER BY ${bill} ${limit}`,
    );
    return groups.map(([key, rows]) => ({ key: keyOf(key), rows: Number(rows) }));
  }

  async function countRowsOf(bills: string[]): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for (const condition of matching(tx, billKey, bills)) {
      for (const { key, rows } of await rowsByBill([condition])) counts.set(key, rows);
    }
    return counts;
  }

  /** One for each change date. A bill is in the window if any holds for any of its rows. */
  function inWindow({ from, to, by }: Window): string[] {
    const columns = by
      ? columnsHolding(layout.columns, by).slice(0, 1)
      : layout.changeDates.map((at) => layout.columns[at]!);
    return (from || to ? columns : []).map(({ name }) => {
      const date = quoteName(name);
      return [from && `${date} >= ${literal(from)}`, to && `${date} < ${literal(to)}`].filter(Boolean).join(' AND ');
    });
  }

  /** By the dates' own indexes, so at the window's cost and not the table's. Undefined for a large window. */
  async function billsOfSmallWindow(dates: string[]): Promise<Listed | undefined> {
    const found = new Set<string>();
    for (const date of dates) {
      const rows = await tx.arrays(`SELECT ${bill} FROM ${table} WHERE ${date} LIMIT ${ROWS_OF_A_SMALL_WINDOW + 1}`);
      if (rows.length > ROWS_OF_A_SMALL_WINDOW) return undefined;
      for (const [key] of rows) found.add(keyOf(key));
    }
    return { bills: Array.from(await countRowsOf([...found]), ([key, rows]) => ({ key, rows })) };
  }

  return {
    lines: {
      countOf: countRowsOf,
      digest: () => digestOfBills(tx, `SELECT ${bill} AS bill, COUNT(*) AS line_count FROM ${table} GROUP BY 1`),
    },

    async listBills({ after, upTo, open, ...window }) {
      const dates = inWindow(window);
      const small = dates.length > 0 && after === undefined && upTo === undefined && (await billsOfSmallWindow(dates));
      if (small) return small;
      const keys = keyConditions(
        { bill: billKey.name, keyLiteral: (key) => keyLiteral(billKey, key) },
        { after, upTo },
      );
      const conditions = [
        ...keys,
        ...(dates.length > 0 ? [`(${dates.join(') OR (')})`] : []),
        ...(open ? [mirror.open!.inTable] : []),
      ];
      const bills = await rowsByBill(conditions, `LIMIT ${BILLS_AT_ONCE}`);
      return { bills, next: bills[BILLS_AT_ONCE - 1]?.key };
    },

    async billsNumbered(numbers) {
      const column = layout.columns[layout.billNumber ?? -1];
      const found = [];
      for (const condition of column ? matching(tx, column, numbers) : []) {
        found.push(
          await tx.arrays(`SELECT DISTINCT ${bill}, ${quoteName(column!.name)} FROM ${table} WHERE ${condition}`),
        );
      }
      return found.flat().map(([key, number]) => ({ key: keyOf(key), number: String(number) }));
    },

    countRows: (enough) =>
      countOf(tx, `SELECT COUNT(*) FROM ${enough ? `(SELECT 1 FROM ${table} LIMIT ${enough}) counted` : table}`),

    references: {
      async rowsWith(field, value, most) {
        const [condition = 'FALSE'] = matching(tx, columnsHolding(layout.columns, field)[0]!, [value]);
        const rowKey = quoteName(layout.columns[layout.rowKey]!.name);
        const { status } = layout;
        const isDraft = status
          ? `${quoteName(layout.columns[status.column]!.name)} <> ${literal(status.audited)}`
          : 'NULL';
        const rows = await tx.arrays(
          `SELECT ${bill}, MIN(${rowKey}), COALESCE(MIN(${isDraft}), 0) FROM ${table} WHERE ${condition}
          GROUP BY ${bill} ORDER BY 3, 1 LIMIT ${most}`,
        );
        return rows.map(([key, row, draft]) => ({
          bill: keyOf(key),
          rowKey: keyOf(row),
          isDraft: Number(draft) === 1,
        }));
      },
    },
  };
}
