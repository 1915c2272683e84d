// Finds the rows of a selection: by the API's inputs where they work, or else in the whole list.
import { placeOf, type ApiQuery } from '../../../strategies/api-query.js';
import { ofSelections } from '../../contract/catalogue/refusals.js';
import type { Window } from '../../contract/ranges.js';
import { type Fault, refusal } from '../../runtime/fault.js';
import { QueryRefused } from '../faults.js';
import type { Selection } from '../source.js';
import { asWallTime, cellOf, isKey, keyOf, linesOf, readerOf, timeOf } from './cells.js';
import type { ApiPage, ApiRow, CosmicClient } from './client.js';
import { among, later, widened, within } from './inputs.js';
import { scan } from './scan.js';
import { canStretch, isLarge, stretchEnd } from './stretches.js';

/** So many ids fit in the address of a GET. */
const VALUES_IN_A_CALL = 90;
/** An input may go by whole days. */
const A_DAY = 86_400;

export interface FoundPage extends ApiPage {
  /** Where a later reading can go on. */
  resumeAfter?: string;
}

/** Yields pages that hold the selection's rows among others, and returns whether they hold them all. */
type Shortcut = AsyncGenerator<FoundPage, boolean>;

export interface Search {
  /** Every row that was read. They may repeat. */
  pages: AsyncIterable<FoundPage>;
  matches(row: ApiRow): boolean;
  /** Whether the pages have come to be the whole list. */
  isWhole(): boolean;
}

export const datesOf = (query: ApiQuery, selection: Selection): string[] =>
  'keys' in selection || 'numbers' in selection || !(selection.from ?? selection.to)
    ? []
    : selection.by
      ? [selection.by]
      : query.changeDates;

/** `after` is an earlier reading's `resumeAfter`. */
export function find(client: CosmicClient, query: ApiQuery, selection: Selection, after?: string): Search {
  const { timeZone } = client.connection;

  async function* byDates({ from, to }: Window, dates: string[]): Shortcut {
    const queries = dates.map((date) => within(client, query, date, widened({ from, to })));
    // A condition on a line may leave out the bill's other lines.
    if (queries.includes(undefined) || dates.some((date) => placeOf(query, date).depth > 0)) return false;
    const earliest = from ? later(from, -A_DAY - 1) : '';
    for (const [index, date] of dates.entries()) {
      const isStray = (row: ApiRow): boolean => timeOf(row, date, timeZone) < earliest;
      for await (const page of scan(client, queries[index]!)) {
        yield page;
        // The input is ignored. One scan of everything then serves for every date.
        if (dates.length > 1 && page.rows.some(isStray)) return false;
      }
    }
    return true;
  }

  /** A bill that is not found is removed. So two that are known to be there are asked for too, first and last. */
  async function* byValues(field: string, values: string[]): Shortcut {
    if (!among(query, field, [])) return false;
    const first = await client.page(query, 1, query.pageSize);
    yield first;
    const known = first.rows.map((row) => cellOf(row, field)).filter(isKey);
    const isSmall =
      first.lastPage || (first.totalCount ?? Infinity) <= Math.min(2 * (values.length + query.pageSize), query.maxRows);
    if (isSmall || known.length < 2) return false;
    for (let at = 0; at < values.length; at += VALUES_IN_A_CALL) {
      const asked = [known[0]!, ...values.slice(at, at + VALUES_IN_A_CALL), known.at(-1)!];
      const [wanted, found] = [new Set(asked.map(fold)), new Set<string>()];
      for await (const page of scan(client, among(query, field, asked)!)) {
        yield page;
        for (const row of page.rows) found.add(fold(cellOf(row, field)));
        if (![...found].every((value) => wanted.has(value))) return false;
      }
      if (!found.has(fold(asked[0])) || !found.has(fold(asked.at(-1)))) return false;
    }
    return true;
  }

  async function* byStretches(): Shortcut {
    const [date] = query.changeDates;
    if (!date) return false;
    if (after === undefined) {
      const first = await client.page(query, 1, 1);
      yield { ...first, rows: [] };
      if (!isLarge(query, first.totalCount) || !(await canStretch(client, query))) return false;
    }
    for (let from = after; ;) {
      const to = await stretchEnd(client, query, from);
      const asked = widened({ from, to });
      const isNeighbours = (row: ApiRow): boolean => {
        const time = timeOf(row, date, timeZone);
        return Boolean((from && time >= asked.from! && time < from) || (to && time >= to && time <= asked.to!));
      };
      let last: ApiPage | undefined;
      for await (last of scan(client, within(client, query, date, asked) ?? query))
        yield { ...last, rows: last.rows.filter((row) => !isNeighbours(row)) };
      if (to === undefined) return true;
      yield { ...last!, rows: [], resumeAfter: to };
      from = to;
    }
  }

  function plan(): { matches: Search['matches']; shortcut: Shortcut } {
    if ('keys' in selection) {
      const keys = new Set(selection.keys);
      return { matches: (row) => keys.has(keyOf(query, row)), shortcut: byValues(query.billKey, selection.keys) };
    }
    if ('numbers' in selection) {
      const { billNumber } = query;
      if (!billNumber) throw cannotSelect(query, 'number', 'billNumber');
      const numbers = new Set(selection.numbers.map(fold));
      return {
        matches: (row) => numbers.has(fold(cellOf(row, billNumber))),
        shortcut: byValues(billNumber, selection.numbers),
      };
    }
    const { from, to } = selection;
    if (from === undefined && to === undefined) return { matches: () => true, shortcut: byStretches() };
    const dates = datesOf(query, selection);
    if (dates.length === 0) throw cannotSelect(query, 'date', 'changeDates');
    const readers = dates.map((date) => readerOf(query, date));
    const isIn = (line: ApiRow[]): boolean =>
      readers.some((read) => {
        // Wall times sort as text.
        const time = asWallTime(read(line) ?? null, timeZone);
        return isKey(time) && (from === undefined || time >= from) && (to === undefined || time < to);
      });
    return { matches: (row) => isIn([row]) || linesOf(query, row).some(isIn), shortcut: byDates(selection, dates) };
  }

  const { matches, shortcut } = plan();
  let isWhole = false;
  async function* pages(): AsyncGenerator<FoundPage> {
    try {
      if (yield* shortcut) return;
    } catch (error) {
      // Some APIs refuse an input that they lack. Any other refusal comes again below.
      if (!(error instanceof QueryRefused)) throw error;
    }
    let isEmpty = true;
    for await (const page of scan(client, query)) {
      isEmpty &&= page.rows.length === 0;
      yield page;
    }
    // A bill that is not found by its key is removed, which one empty reply must not bring about.
    if (isEmpty && 'keys' in selection) yield* scan(client, query);
    isWhole = true;
  }
  return { pages: pages(), matches, isWhole: () => isWhole };
}

/** As Kingdee's database may compare them. */
const fold = (cell: unknown): string => (typeof cell === 'string' ? cell.trim().toLowerCase() : '');

function cannotSelect({ path }: ApiQuery, by: string, key: string): Fault {
  return refusal(ofSelections.noSetting(path, by, key));
}
