// Adds both tables up by month, with a proof's own adder: exactly, and never across units or currencies.
import Big from 'big.js';
import { sameName } from '../../../strategies/problems.js';
import { createAdder, planTotals } from '../../months/jobs/totals.js';
import type { BillTally, Total, TotalsPlan } from '../../months/store/model.js';
import { perCombination } from '../../targets/mysql/combinations.js';
import { dimensionsOf } from '../../targets/mysql/tally.js';
import type { Value } from '../../targets/mysql/values.js';
import { NUMBER } from './cells.js';
import { isError, MONTH, REASON, type Reason, type Row } from './model.js';
import type { Plan } from './plan.js';

export interface Totals {
  plan: TotalsPlan;
  /** The positions of the summed columns, and of those that a total goes by. */
  summed: number[];
  needed: number[];
  monthOf: (row: Row) => Value;
  sawMirror(row: Row): void;
  agreed(row: Row): void;
  /** `right` is the row that the old table should have. */
  differs(reason: Reason, rows: { old?: Row; mirror?: Row; right?: Row }): void;
  /** `withoutUnit` counts the rows that have a figure which is in no total. */
  result(): { totals: Total[]; byReason: Total[]; withoutUnit: number };
}

/** Stands for a unit that is not known. Rows with it may be in several, so they are only counted. */
const UNKNOWN = '?';

export function startTotals(comparing: Plan, counts: (row: Row) => boolean): Totals {
  const { mirror, columns } = comparing;
  const indexOf = (name?: string): number => columns.findIndex((column) => column.name === name);
  const whole = planTotals(mirror, '', []);
  // Rows come in the order of their keys and not bill by bill, so a header's amount would be added on each line.
  const sums = whole.sums.filter(
    ({ column, units, header }) =>
      comparing.isPaired(indexOf(column)) && !(header && mirror.source.lineKey) && units.every((u) => indexOf(u) >= 0),
  );
  const unitNames = [...new Set(sums.flatMap(({ units }) => units))];
  const names = Object.entries(whole.names).filter(([code, name]) => unitNames.includes(code) && indexOf(name) >= 0);
  const plan: TotalsPlan = { ...whole, by: [MONTH], sums, names: Object.fromEntries(names), organisations: [] };
  const [byMonth, byReason] = [createAdder(plan), createAdder({ ...plan, by: [MONTH, REASON] })];

  const dateAt = comparing.holding(mirror.businessDate);
  const [yearAt = -1, periodAt = -1] = plan.period?.map(indexOf) ?? [];
  function monthOf(row: Row): Value {
    if (dateAt !== undefined) return /^\d{4}-\d\d/.test(row[dateAt] ?? '') ? row[dateAt]!.slice(0, 7) : null;
    return row[yearAt] && row[periodAt] ? `${row[yearAt]}-${row[periodAt].padStart(2, '0')}` : null;
  }
  const dimensions = dimensionsOf({ ...plan, by: [] }).map(indexOf);
  const amounts = sums.map(({ column, units }) => ({ at: indexOf(column), units: units.map(indexOf) }));
  const keyFor = perCombination((values: Value[]) => values);
  const keyOf = (row: Row, ...more: Value[]): Value[] =>
    keyFor([counts(row) ? '1' : '0', monthOf(row), ...more, ...dimensions.map((at) => row[at]!)]);
  const valuesOf = (row: Row): Value[] =>
    amounts.map(({ at, units }) =>
      NUMBER.test(row[at] ?? '') && units.every((unit) => row[unit] !== UNKNOWN) ? row[at]! : null,
    );
  const tally = (row?: Row, ...more: Value[]): BillTally => (row ? [[keyOf(row, ...more), 1, valuesOf(row)]] : []);

  // The old table may have only a unit's name, or nothing of it.
  const units = unitNames.map((code) => {
    const reference = columns[indexOf(code)]!.from.split('.')[0]!;
    const clues = comparing.pairs.flatMap(({ at }) =>
      sameName(columns[at]!.from.split('.')[0]!, reference) ? at : [],
    );
    const [at, nameAt] = [indexOf(code), indexOf(plan.names[code])];
    const known = perCombination(() => new Set<Value>());
    const codesFor = (row: Row): Set<Value> => known(clues.flatMap((clue) => (clue === at ? [] : row[clue]!)));
    return { at, nameAt, codesFor, nameOf: new Map<Value, Value>() };
  });
  /** An old row that does not say its unit has the mirror's, if that leaves no doubt of it. */
  function withUnits(old: Row, ofMirror?: Row): Row {
    const row = [...old];
    for (const { at, nameAt, codesFor, nameOf } of units) {
      const [only = UNKNOWN, ...others] = ofMirror ? [ofMirror[at]!] : codesFor(old);
      const mayBeBlank = !ofMirror && comparing.isPaired(at) && nameOf.has(null);
      row[at] ??= mayBeBlank ? null : others.length > 0 ? UNKNOWN : only;
      if (nameAt >= 0) row[nameAt] = nameOf.get(row[at]) ?? null;
    }
    return row;
  }

  // Nearly every row agrees, so those are added once and then given to both sides.
  const agreed = new Map<Value[], { lines: number; sums: (Big | undefined)[] }>();
  let withoutUnit = 0;
  return {
    ...{ plan, monthOf },
    summed: amounts.map(({ at }) => at),
    needed: [...dimensions, dateAt ?? -1, yearAt, periodAt].filter((at) => at >= 0),
    sawMirror(row) {
      for (const { at, nameAt, codesFor, nameOf } of units) {
        codesFor(row).add(row[at]!);
        nameOf.set(row[at]!, row[nameAt] ?? null);
      }
    },
    agreed(row) {
      const key = keyOf(row);
      const part = agreed.get(key) ?? agreed.set(key, { lines: 0, sums: [] }).get(key)!;
      part.lines++;
      for (const [index, { at }] of amounts.entries()) {
        if (row[at] !== null) part.sums[index] = part.sums[index]?.plus(row[at]!) ?? Big(row[at]!);
      }
    },
    differs(reason, { old: given, mirror: ofMirror, right }) {
      const old = given && withUnits(given, ofMirror);
      const lacksUnit = ({ at, units }: (typeof amounts)[0]): boolean =>
        old?.[at] != null && units.some((unit) => old[unit] === UNKNOWN);
      if (amounts.some(lacksUnit)) withoutUnit++;
      // What is not known to be wrong is taken as it stands.
      byMonth.add(tally(isError(reason) ? right : old), tally(old));
      byReason.add(tally(isError(reason) ? right : ofMirror, reason), tally(old, reason));
    },
    result() {
      const both = [...agreed].map(([key, part]): BillTally[0] => [
        key,
        part.lines,
        sums.map((_, index) => part.sums[index]?.toFixed() ?? null),
      ]);
      byMonth.add(both, both);
      // The adder counts each row as a bill.
      const [totals, ofReasons] = [byMonth, byReason].map((adder) => adder.totals().filter(({ of }) => of !== 'bills'));
      return {
        totals: totals!,
        byReason: ofReasons!.filter((one) => one.group && one.difference !== '0'),
        withoutUnit,
      };
    },
  };
}
