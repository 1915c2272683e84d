// Counts a form's lines and cuts them into ranges. Not every server can count lines: some refuse, some count bills.
import type { FormQuery } from '../../../strategies/model.js';
import type { KeyRange, Window } from '../../contract/ranges.js';
import { together } from '../../runtime/together.js';
import { ignoring } from '../faults.js';
import type { Bill, Source, State, Unit } from '../source.js';
import { readKey } from './bills.js';
import { blamesQuery } from './errors.js';
import { compareNumbers, inRange, inWindow, isEqual, realLines } from './filter.js';
import { keysOf, type Reader } from './reader.js';
import { canCutBills, select } from './select.js';

/** A smaller range costs more in probes and last pages than it gains by running in parallel. */
const PAGES_PER_RANGE = 2;
/** A line added between a count and its check makes a good count look short, so it gets another chance. */
const COUNTS = 2;
/** Ranges cut from a count that is short by less than this are still of like size. */
const TOLERANCE = 1.1;

type Split = Awaited<ReturnType<Source['split']>>;
/** The bill that the line at an offset belongs to. */
type KeyAt = (offset: number) => Promise<string | undefined>;

export function createMeasure(reader: Reader, pageSize: number): Pick<Source, 'split' | 'count' | 'counter'> {
  const query = reader.query();
  const keys = keysOf(query);
  const smallestRange = PAGES_PER_RANGE * pageSize;
  const linesIn = (current: FormQuery, window: Window, range: KeyRange) => [
    ...inWindow(current, window),
    ...inRange(current, range),
    ...realLines(current),
  ];

  /** Undefined if the server will not count. */
  async function serverCount(window: Window, range: KeyRange, state?: State): Promise<number | undefined> {
    const inState = state ? [state.codes.map((code) => isEqual(state.field, code)).join(' or ')] : [];
    const conditions = (current: FormQuery) => [...linesIn(current, window, range), ...inState];
    const answer = await reader
      .ask((current) => ({ fields: ['count(1)'], conditions: conditions(current), limit: 0 }))
      .catch(ignoring(blamesQuery));
    const count = String(answer?.rows[0]?.[0]);
    return answer?.rows.length === 1 && /^\d+$/.test(count) ? Number(count) : undefined;
  }

  /** The bill that the line at an offset belongs to, if there are that many. */
  async function billAt(startRow: number, window: Window, range: KeyRange = {}): Promise<string | undefined> {
    const probe = { fields: keys, orderBy: keys, startRow, limit: 1 };
    const { rows } = await reader.ask((current) => ({ ...probe, conditions: linesIn(current, window, range) }));
    return rows[0] && readKey(query, 'bill', rows[0][0]);
  }

  async function* keysIn(window: Window, range: KeyRange): AsyncGenerator<Bill> {
    for await (const { bills } of select(reader, window, { fields: keysOf, range, pageSize })) yield* bills;
  }

  async function countKeys(window: Window, range: KeyRange): Promise<number> {
    let lines = 0;
    for await (const bill of keysIn(window, range)) lines += bill.lines.length;
    return lines;
  }

  /** Undefined if the server will not count, and there are too few lines to split. */
  async function estimateLines(window: Window, count: number | undefined): Promise<number | undefined> {
    if (count !== undefined && (count <= smallestRange || !query.lineKey)) return count;

    // Doubling and then halving finds roughly where the lines end.
    let [low, high] = [0, count === undefined ? smallestRange : Math.ceil(count * TOLERANCE)];
    while (await billAt(high, window)) [low, high] = [high, 2 * high];
    if (low === 0) return count;
    while (high > low * TOLERANCE + 1) {
      const middle = Math.floor((low + high) / 2);
      if (await billAt(middle, window)) low = middle;
      else high = middle;
    }
    return high;
  }

  async function cut(rows: number | undefined, parts: number, keyAt: KeyAt): Promise<Split> {
    if (!rows) return { ranges: [{}], rows };
    const count = Math.min(parts, Math.ceil(rows / smallestRange));
    const offsets = Array.from({ length: count - 1 }, (_, index) => Math.floor(((index + 1) * rows) / count) - 1);
    // Rows move between probes, so the bounds are only hints. The outer ranges are open, so no key can be missed.
    const found = await together(...offsets.map((offset) => () => keyAt(offset)));
    const bounds = [...new Set(found.filter((key) => key !== undefined))];
    if (query.numericKeys.bill) bounds.sort(compareNumbers);
    const ranges = [...bounds, undefined].map((upTo, index) => ({
      ...(index > 0 && { after: bounds[index - 1] }),
      ...(upTo !== undefined && { upTo }),
    }));
    return { ranges, rows };
  }

  /** No filter shows how many lines a window has if it can cut bills. */
  async function splitByKeys(window: Window, parts: number): Promise<Split> {
    const billOfLine: string[] = [];
    for await (const { key, lines } of keysIn(window, {})) lines.forEach(() => billOfLine.push(key));
    return cut(billOfLine.length, parts, (offset) => Promise.resolve(billOfLine[offset]));
  }

  /** The count is nearly always right, so the bounds are probed while it is checked. */
  async function splitByCount(window: Window, parts: number): Promise<Split> {
    const keyAt: KeyAt = (offset) => billAt(offset, window);
    const count = await serverCount(window, {});
    const [rows, byCount] = await together(
      () => estimateLines(window, count),
      () => cut(count, parts, keyAt),
    );
    return rows === count ? byCount : cut(rows, parts, keyAt);
  }

  /** A line beyond the count shows that it was a count of bills. */
  async function countAndUnit(window: Window, range: KeyRange): Promise<{ count: number; unit: Unit } | undefined> {
    for (let counts = 1; ; counts++) {
      const count = await serverCount(window, range);
      if (count === undefined) return undefined;
      if (!query.lineKey || count === 0 || !(await billAt(count, window, range))) return { count, unit: 'lines' };
      if (counts === COUNTS) return { count, unit: 'bills' };
    }
  }

  return {
    counter: {
      count: (range, state) => serverCount({}, range, state),
      unit: async () => (await countAndUnit({}, {}))?.unit,
    },

    async split(window, parts) {
      if (await canCutBills(reader, window)) return splitByKeys(window, parts);
      // The catch-up will need the dates. Asking now logs in a second session while the first one counts.
      const [split] = await together(
        () => splitByCount(window, parts),
        async () => query.lineKey && reader.headerDates(),
      );
      return split;
    },

    async count(window, range) {
      const counted = (await canCutBills(reader, window)) ? undefined : await countAndUnit(window, range);
      return counted?.unit === 'lines' ? counted.count : countKeys(window, range);
    },
  };
}
