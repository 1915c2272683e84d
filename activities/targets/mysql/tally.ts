// What each bill adds to a month's totals, from the rows of one side.
import Big from 'big.js';
import { monthTest } from '../../months/store/in-month.js';
import type { BillTally, TotalsPlan } from '../../months/store/model.js';
import type { Stored } from '../../databases/mysql/database.js';
import { perCombination } from './combinations.js';
import { rowsMeeting, type LaidTable } from './counted.js';
import type { Layout } from './layout.js';
import { keyOf } from './table.js';
import { spelled, type Value } from './values.js';

const NUMBER = /^-?\d+(\.\d+)?$/;
const MASK = /^\*+$/;

/** The columns whose values follow whether it counts, in the key of a tally's part. */
export const dimensionsOf = ({ by, sums, names, organisations }: TotalsPlan): string[] => [
  ...new Set([...by, ...sums.flatMap(({ units }) => units), ...Object.values(names), ...organisations.flat()]),
];

function readerOf({ columns }: Layout, name: string): (row: Stored[]) => Value {
  const at = columns.findIndex((column) => column.name === name);
  const type = columns[at]?.type ?? 'text';
  return type === 'text' ? (row) => row[at]?.toString() ?? null : (row) => spelled(row[at]!, type);
}

export const isInMonth = ({ columns }: Layout, plan: TotalsPlan): ((row: Stored[]) => boolean) =>
  monthTest<Stored[]>(plan, (column) => {
    const at = columns.findIndex(({ name }) => name === column);
    return (row) => row[at];
  });

/** The same on both sides, however each sorts. Numeric keys come in their own order. */
export function inKeyOrder<Row extends Stored[]>({ rowKey }: Layout, rows: Row[]): Row[] {
  return rows.toSorted((one, other) => {
    const [a, b] = [keyOf(one[rowKey]), keyOf(other[rowKey])];
    return a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);
  });
}

/** Each bill is given whole and in key order. Only its lines that are dated in the month are tallied. */
export async function tallyBills(table: LaidTable, plan: TotalsPlan, bills: Stored[][][]): Promise<BillTally[]> {
  const { layout } = table;
  const meeting = plan.counted === undefined ? undefined : await rowsMeeting(table, plan.counted, bills);
  const counts = (row: Stored[]): boolean => meeting?.has(row) ?? true;
  const inMonth = isInMonth(layout, plan);
  const dimensions = [
    (row: Stored[]) => (counts(row) ? '1' : '0'),
    ...dimensionsOf(plan).map((name) => readerOf(layout, name)),
  ];
  const keyFor = perCombination((values: Value[]) => values);
  const sums = plan.sums.map(({ column, units, header }) => {
    const [value, unit] = [readerOf(layout, column), units.map((name) => readerOf(layout, name))];
    // Behind a mask there may be several units.
    return { header, read: (row: Stored[]) => (unit.some((of) => MASK.test(of(row) ?? '')) ? null : value(row)) };
  });

  return bills.map((rows) => {
    // A header's amount goes with one line, so it is in one group and in one month.
    const first = rows.find(counts) ?? rows[0];
    const parts = new Map<Value[], BillTally[number]>();
    for (const row of rows.filter(inMonth)) {
      const key = keyFor(dimensions.map((read) => read(row)));
      const part = parts.get(key) ?? parts.set(key, [key, 0, sums.map(() => null)]).get(key)!;
      part[1]++;
      for (const [index, { read, header }] of sums.entries()) {
        const [sum, value] = [part[2][index], header && row !== first ? null : read(row)];
        if (value !== null && NUMBER.test(value)) part[2][index] = sum ? Big(sum).plus(value).toFixed() : value;
      }
    }
    return [...parts.values()];
  });
}
