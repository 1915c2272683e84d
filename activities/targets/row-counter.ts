// Counts a target's rows as Kingdee counts its lines: all of them, or those that have one value in a watched field.
import type { KeyRange } from '../contract/ranges.js';
import type { HeldValues } from '../hub/target-state.js';
import { ALL_ROWS, stateKey, type RowCounts } from '../hub/unsettled.js';
import type { Session, Stored } from '../databases/mysql/database.js';
import { lists, literal, quoteName } from '../databases/mysql/statements.js';
import type { State, Unit } from '../sources/source.js';

export interface Counter {
  /** One count for each state; `undefined` stands for all rows. */
  count(range: KeyRange, states: (State | undefined)[], unit: Unit): Promise<number[]>;
  /** The same for the whole table. That one scan also tells whether it holds other values than these. */
  countAll(
    states: (State | undefined)[],
    unit: Unit,
    known: HeldValues,
  ): Promise<{ counts: number[]; hasOthers: boolean }>;
  /** It takes a scan of its own. */
  heldValues(): Promise<HeldValues>;
  /** The states that rows with these values are in. */
  statesOf(values: HeldValues): State[];
  /** The bill that the row at this offset of a range belongs to. */
  billAt(range: KeyRange, offset: number): Promise<string | undefined>;
  countsOf(bills: string[]): Promise<Map<string, RowCounts>>;
}

export interface CountedTable {
  table: string;
  /** Which of its rows count. */
  where?: string;
  bill: string;
  /** Undefined for a key that the column cannot hold. */
  keyLiteral: (key: string) => string | undefined;
  watched: { field: string; column: string; stateOf: (stored: Stored) => State | undefined }[];
}

const MOST_COMBINATIONS = 200;
const LONGEST_VALUE = 100;

/** Adds rows that are in these states. */
export function addRows(counts: RowCounts, states: (State | undefined)[], rows = 1): RowCounts {
  for (const key of [ALL_ROWS, ...states.flatMap((state) => (state ? stateKey(state) : []))])
    counts[key] = (counts[key] ?? 0) + rows;
  return counts;
}

export function keyConditions(
  { bill, keyLiteral }: Pick<CountedTable, 'bill' | 'keyLiteral'>,
  { after, upTo }: KeyRange,
): string[] {
  const name = quoteName(bill);
  // Rows that someone wrote with no bill are in the first range.
  const below =
    upTo === undefined ? [] : [`${name} <= ${keyLiteral(upTo)}${after === undefined ? ` OR ${name} IS NULL` : ''}`];
  return [...(after === undefined ? [] : [`${name} > ${keyLiteral(after)}`]), ...below].map(
    (condition) => `(${condition})`,
  );
}

export function tableCounter(tx: Session, counted: CountedTable): Counter {
  const { watched, where = 'TRUE' } = counted;
  const bill = quoteName(counted.bill);
  const columns = watched.map(({ column }) => quoteName(column));
  const from = (...conditions: string[]): string =>
    `FROM ${quoteName(counted.table)} WHERE ${[where, ...conditions].join(' AND ')}`;
  const statesIn = (values: Stored[]): (State | undefined)[] =>
    watched.map(({ stateOf }, index) => stateOf(values[index]!));

  async function count(
    range: KeyRange,
    states: (State | undefined)[],
    unit: Unit,
    ...more: string[]
  ): Promise<number[]> {
    const counts = states.map((state) => {
      const column = columns[watched.findIndex(({ field }) => field === state?.field)];
      const is = state ? `${column} = ${literal(state.value)}` : 'TRUE';
      return unit === 'lines' ? `SUM(${is})` : `COUNT(DISTINCT IF(${is}, ${bill}, NULL))`;
    });
    const [row = []] = await tx.arrays(
      `SELECT ${[...counts, ...more].join(', ')} ${from(...keyConditions(counted, range))}`,
    );
    return row.map(Number);
  }

  return {
    count,

    async countAll(states, unit, known) {
      const isOther = watched.map(({ field }, at) =>
        known[field]?.length
          ? `${columns[at]} NOT IN (${known[field].map(literal).join()})`
          : `${columns[at]} IS NOT NULL`,
      );
      const counts = await count({}, states, unit, `MAX(${isOther.join(' OR ') || 'FALSE'})`);
      return { hasOthers: counts.pop() === 1, counts };
    },

    async heldValues() {
      const combinations =
        columns.length > 0
          ? await tx.arrays(`SELECT DISTINCT ${columns.join(', ')} ${from()} LIMIT ${MOST_COMBINATIONS}`)
          : [];
      const valuesAt = (at: number): string[] =>
        [...new Set(combinations.flatMap((row) => row[at]?.toString() ?? []))].filter(
          ({ length }) => length <= LONGEST_VALUE,
        );
      return Object.fromEntries(watched.map(({ field }, at) => [field, valuesAt(at)]));
    },

    statesOf(values) {
      const states = watched.flatMap(
        ({ field, stateOf }) => values[field]?.flatMap((value) => stateOf(value) ?? []) ?? [],
      );
      const distinct = new Map(states.map((state) => [`${state.field}=${state.value}`, state]));
      return [...distinct.keys()].sort().map((key) => distinct.get(key)!);
    },

    async billAt(range, offset) {
      const [row] = await tx.arrays(
        `SELECT ${bill} ${from(...keyConditions(counted, range))} ORDER BY ${bill} LIMIT 1 OFFSET ${offset}`,
      );
      return row?.[0]?.toString();
    },

    async countsOf(bills) {
      const byBill = new Map<string, RowCounts>();
      const groups = [bill, ...columns].join(', ');
      for (const list of lists(
        tx,
        bills.flatMap((key) => counted.keyLiteral(key) ?? []),
      )) {
        for (const [rows, key, ...values] of await tx.arrays(
          `SELECT COUNT(*), ${groups} ${from(`${bill} IN (${list})`)} GROUP BY ${groups}`,
        )) {
          byBill.set(String(key), addRows(byBill.get(String(key)) ?? {}, statesIn(values), Number(rows)));
        }
      }
      return byBill;
    },
  };
}
