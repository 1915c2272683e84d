// Adds bills' tallies up, exactly, and each side apart.
import Big from 'big.js';
import { nameColumnOf, organisationColumns } from '../../../strategies/load/totals.js';
import { countedView } from '../../../strategies/load/views.js';
import type { Mirror } from '../../../strategies/model.js';
import { ofMonths } from '../../contract/catalogue/refusals.js';
import { namingOf } from '../../display/rows.js';
import type { Cells } from '../../journal/store.js';
import type { BillTally, Measure, Total, TotalsPlan } from '../store/model.js';
import { type Fault, refusal } from '../../runtime/fault.js';
import { columnsHolding } from '../../targets/mysql/layout.js';
import { dimensionsOf } from '../../targets/mysql/tally.js';
import type { Value } from '../../targets/mysql/values.js';
import { periodColumns } from './input.js';

/** They are summed in memory. */
const MOST_TOTALS = 500_000;

export function planTotals(mirror: Mirror, month: string, by = mirror.totals.by): TotalsPlan {
  const { columns, totals, header, views } = mirror;
  const grouped = by.filter((name) => columns.some((column) => column.name === name));
  const names = [...grouped, ...Object.values(totals.sums).flat()].flatMap((code): [string, string][] => {
    const name = nameColumnOf(columns, code);
    return name && !grouped.includes(name) ? [[code, name]] : [];
  });
  return {
    month,
    date: mirror.businessDate && columnsHolding(columns, mirror.businessDate)[0]!.name,
    period: periodColumns(mirror),
    by: grouped,
    sums: Object.entries(totals.sums).map(([column, units]) => ({ column, units, header: header.includes(column) })),
    counted: views[countedView(mirror)],
    names: Object.fromEntries(names),
    organisations: organisationColumns(columns, mirror.orgField),
    ...namingOf(mirror),
  };
}

export interface Adder {
  add(kingdee: BillTally, table: BillTally): void;
  /** The whole month's first, then each group's. What counts comes before what does not. */
  totals(): Total[];
  /** Those on Kingdee's side. */
  organisations(): Value[][];
}

interface Sum {
  measure: Measure;
  order: Value[];
  sides: [Big?, Big?];
}

/** The lines of every bill that have one key. */
interface Part {
  valueOf: (column: string) => Value;
  counted: boolean;
  /** How many bills each side has in its group, and in the whole month. Parts share these. */
  bills: number[][];
  lines: number[];
  sums: [Big?, Big?][];
}

export function createAdder(plan: TotalsPlan): Adder {
  const dimensions = dimensionsOf(plan);
  const parts = new Map<Value[], Part>();
  const billCounts = new Map<string, number[]>();

  function addPart(key: Value[]): Part {
    const [counted, ...values] = key;
    if (parts.size * (plan.sums.length + 2) > MOST_TOTALS) throw tooManyGroups(plan);
    const valueOf = (column: string): Value => values[dimensions.indexOf(column)]!;
    const bills = [String(counted), JSON.stringify([counted, plan.by.map(valueOf)])].map(
      (level) => billCounts.get(level) ?? billCounts.set(level, [0, 0]).get(level)!,
    );
    const part: Part = { valueOf, counted: counted === '1', bills, lines: [0, 0], sums: plan.sums.map(() => []) };
    parts.set(key, part);
    return part;
  }

  function addSide(tally: BillTally, side: 0 | 1): void {
    const counts = new Set<number[]>();
    for (const [key, lines, sums] of tally) {
      const part = parts.get(key) ?? addPart(key);
      for (const count of part.bills) counts.add(count);
      part.lines[side]! += lines;
      for (const [index, sum] of sums.entries()) {
        if (sum !== null) part.sums[index]![side] = part.sums[index]![side]?.plus(sum) ?? Big(sum);
      }
    }
    for (const count of counts) count[side]!++;
  }

  function totalsAt(level: 0 | 1): Total[] {
    const sums = new Map<string, Sum>();
    // Where the sides have different names for a code, Kingdee's is shown.
    const kingdeesFirst = [...parts.values()].sort((a, b) => b.lines[0]! - a.lines[0]!);
    for (const { valueOf, counted, bills, lines, sums: amounts } of kingdeesFirst) {
      const by = level === 0 ? [] : plan.by;
      const cells = (columns: string[]): Cells => Object.fromEntries(columns.map((name) => [name, valueOf(name)]));
      function sumOf(rank: number, of: Measure['of'], { column, units }: Partial<TotalsPlan['sums'][0]> = {}): Sum {
        const order = [
          counted ? '0' : '1',
          ...by.map(valueOf),
          String(rank).padStart(4),
          ...(units ?? []).map(valueOf),
        ];
        const key = JSON.stringify(order);
        const group = level === 0 ? undefined : cells(by);
        const measure = { counted, group, of, column, unit: units && cells(units), names: {} };
        const sum = sums.get(key) ?? sums.set(key, { measure, order, sides: [] }).get(key)!;
        for (const code of [...by, ...(units ?? [])].filter((name) => Object.hasOwn(plan.names, name))) {
          sum.measure.names[code] ??= valueOf(plan.names[code]!);
        }
        return sum;
      }
      // A table of balances has no bills to count.
      if (!plan.namedBy) sumOf(0, 'bills').sides = [Big(bills[level]![0]!), Big(bills[level]![1]!)];
      increase(sumOf(1, 'lines'), lines);
      for (const [index, summed] of plan.sums.entries()) {
        if (amounts[index]!.length > 0) increase(sumOf(2 + index, 'sum', summed), amounts[index]!);
      }
    }
    return [...sums.values()]
      .sort((a, b) => compareValues(a.order, b.order))
      .map(({ measure, sides: [kingdee = Big(0), table = Big(0)] }) => ({
        ...measure,
        ...{ kingdee: kingdee.toFixed(), table: table.toFixed(), difference: table.minus(kingdee).toFixed() },
      }));
  }

  return {
    add(kingdee, table) {
      addSide(kingdee, 0);
      addSide(table, 1);
    },
    totals: () => [...totalsAt(0), ...totalsAt(1)],
    organisations() {
      const seen = [...parts.values()]
        .filter(({ lines }) => lines[0]! > 0)
        .flatMap(({ valueOf }) => plan.organisations.map((columns) => columns.map(valueOf)))
        .filter((values) => values.some((value) => value !== null));
      return [...new Map(seen.map((values) => [JSON.stringify(values), values])).values()].sort(compareValues);
    },
  };
}

function increase(sum: Sum, by: (Big | number | undefined)[]): void {
  sum.sides = [Big(sum.sides[0] ?? 0).plus(by[0] ?? 0), Big(sum.sides[1] ?? 0).plus(by[1] ?? 0)];
}

function compareValues(a: Value[], b: Value[]): number {
  const at = a.findIndex((value, index) => value !== b[index]);
  return at < 0 ? 0 : (a[at] ?? '') < (b[at] ?? '') || a[at] === null ? -1 : 1;
}

const tooManyGroups = ({ by }: TotalsPlan): Fault =>
  refusal(ofMonths.tooManyTotals(by, MOST_TOTALS), 'Choose fewer columns with --by.');
