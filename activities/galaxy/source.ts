import type { FormQuery } from '../../strategies/model.js';
import { Fault } from '../fault.js';
import type { KeyRange, Page, Selection, Source, SourceContext, Window } from '../source.js';
import { readKey } from './bills.js';
import type { GalaxyClient } from './client.js';
import { DatabaseError } from './errors.js';
import { compareNumbers, inLists, inRange, inWindow, realLines } from './filter.js';
import { createReader, keysOf, type Reader } from './reader.js';
import { scan } from './scan.js';

/** A smaller range costs more in probes and last pages than it gains by running in parallel. */
const PAGES_PER_RANGE = 2;

export function galaxySource(client: GalaxyClient, query: FormQuery, pageSize: number, context: SourceContext): Source {
  const reader = createReader(client, query, context);
  const keys = keysOf(query);
  const smallestRange = PAGES_PER_RANGE * pageSize;

  async function* pages(read: Reader, selection: Selection, range: KeyRange): AsyncGenerator<Page> {
    const every = { fields: ({ fields }: FormQuery) => fields, range, pageSize };
    if (!('keys' in selection || 'numbers' in selection)) {
      yield* scan(read, { ...every, conditions: (current) => inWindow(current, selection) });
      return;
    }
    // Two spellings of one number may fall in different lists, and match the same bill.
    const seen = new Set<string>();
    for (const list of listsOf(query, selection)) {
      for await (const page of scan(read, { ...every, conditions: () => [list] })) {
        const bills = page.bills.filter(({ key }) => !seen.has(key));
        for (const { key } of bills) seen.add(key);
        if (bills.length > 0) yield { ...page, bills };
      }
    }
  }

  /** Undefined if the server will not count. */
  async function serverCount(window: Window, range: KeyRange): Promise<number | undefined> {
    try {
      const { rows } = await reader((current) => ({
        fields: ['count(1)'],
        conditions: [...inWindow(current, window), ...inRange(current, range), ...realLines(current)],
        limit: 0,
      }));
      const count = String(rows[0]?.[0]);
      return rows.length === 1 && /^\d+$/.test(count) ? Number(count) : undefined;
    } catch (error) {
      if (error instanceof DatabaseError || (error instanceof Fault && error.kind === 'BadQuery')) return undefined;
      throw error;
    }
  }

  async function countKeys(window: Window, range: KeyRange): Promise<number> {
    const conditions = (current: FormQuery) => inWindow(current, window);
    let lines = 0;
    for await (const { bills } of scan(reader, { fields: () => keys, conditions, range, pageSize })) {
      for (const bill of bills) lines += bill.lines.length;
    }
    return lines;
  }

  async function billAt(window: Window, startRow: number): Promise<string | undefined> {
    const probe = { fields: keys, orderBy: keys, startRow, limit: 1 };
    const { rows } = await reader((current) => ({ ...probe, conditions: inWindow(current, window) }));
    return rows[0] && readKey(query, 'bill', rows[0][0]);
  }

  /** Finds roughly where the rows end, in a few probes. Undefined if there are too few to split. */
  async function estimateRows(window: Window): Promise<number | undefined> {
    let [low, high] = [0, smallestRange];
    while (await billAt(window, high)) [low, high] = [high, 2 * high];
    if (low === 0) return undefined;
    for (let halvings = 0; halvings < 4; halvings++) {
      const middle = Math.floor((low + high) / 2);
      if (await billAt(window, middle)) low = middle;
      else high = middle;
    }
    return high;
  }

  return {
    resumable: true,

    read(selection, range) {
      let startedAt: number | undefined;
      const timed: Reader = async (build) => {
        const answer = await reader(build);
        startedAt ??= answer.startedAt;
        return answer;
      };
      return { pages: pages(timed, selection, range), startedAt: () => startedAt };
    },

    async split(window, parts) {
      const rows = (await serverCount(window, {})) ?? (await estimateRows(window));
      if (!rows) return { ranges: [{}], rows };
      const count = Math.min(parts, Math.ceil(rows / smallestRange));
      const offsets = Array.from({ length: count - 1 }, (_, index) => Math.floor(((index + 1) * rows) / count) - 1);
      // Rows move between probes, so the bounds are only hints. The outer ranges are open, so no key can be missed.
      const found = await Promise.all(offsets.map((offset) => billAt(window, offset)));
      const bounds = [...new Set(found.filter((key) => key !== undefined))];
      if (query.numericKeys.bill) bounds.sort(compareNumbers);
      const ranges = [...bounds, undefined].map((upTo, index) => ({
        ...(index > 0 && { after: bounds[index - 1] }),
        ...(upTo !== undefined && { upTo }),
      }));
      return { ranges, rows };
    },

    count: async (window, range) => (await serverCount(window, range)) ?? countKeys(window, range),

    isEmpty: async () => (await reader(() => ({ fields: keys, limit: 1 }))).rows.length === 0,
  };
}

function listsOf(query: FormQuery, selection: { keys: string[] } | { numbers: string[] }): string[] {
  if ('keys' in selection) return inLists(query.billKey, selection.keys, query.numericKeys.bill);
  if (query.billNumber) return inLists(query.billNumber, selection.numbers, false);
  throw new Fault('BadRequest', `Bills of ${query.form} cannot be selected by number: the strategy has no billNumber.`);
}
