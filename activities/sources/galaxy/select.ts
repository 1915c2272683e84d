// Reads the bills of a selection, each with all of its lines that the strategy's filter keeps.
import type { FormQuery } from '../../../strategies/model.js';
import { ofSelections } from '../../contract/catalogue/refusals.js';
import type { Window } from '../../contract/ranges.js';
import { refusal } from '../../runtime/fault.js';
import type { Page, Selection } from '../source.js';
import { inLists, inWindow, isNested, realLines } from './filter.js';
import { keysOf, type Reader } from './reader.js';
import { scan, type ScanOptions } from './scan.js';

type Options = Omit<ScanOptions, 'conditions'>;

export async function* select(reader: Reader, selection: Selection, options: Options): AsyncGenerator<Page> {
  if ('keys' in selection || 'numbers' in selection) yield* listed(reader, selection, options);
  else if (await canCutBills(reader, selection)) yield* byKeysIn(reader, selection, options);
  else yield* scan(reader, { ...options, conditions: (query) => inWindowOrAll(query, selection) });
}

/**
 * Most lines may have no sub-rows, so a reading of everything leaves their blank rows out. A window keeps them: they
 * show that a bill which changed has lost all of its sub-rows.
 */
function inWindowOrAll(query: FormQuery, window: Window): string[] {
  const conditions = inWindow(query, window);
  return conditions.length === 0 && isNested(query) ? realLines(query) : conditions;
}

/** Whether the window, as a filter, could match only some lines of a bill: one of its dates may be a line's. */
export async function canCutBills(reader: Reader, { from, to, by }: Window): Promise<boolean> {
  const { lineKey, changeDates } = reader.query();
  const dates = by ? [by] : changeDates;
  if (!lineKey || (from === undefined && to === undefined)) return false;
  return (await reader.headerDates(dates)).length < dates.length;
}

/** The keys are found without the strategy's filter, since the line that changed may thereby have left it. */
async function* byKeysIn(reader: Reader, window: Window, options: Options): AsyncGenerator<Page> {
  const unfiltered: Reader = {
    ...reader,
    ask: (build) => reader.ask((query) => ({ ...build(query), unfiltered: true })),
  };
  const conditions = (query: FormQuery) => inWindow(query, window);
  for await (const { bills } of scan(unfiltered, { ...options, fields: keysOf, conditions })) {
    yield* listed(reader, { keys: bills.map(({ key }) => key) }, options);
  }
}

type List = Exclude<Selection, Window>;

async function* listed(reader: Reader, selection: List, options: Options): AsyncGenerator<Page> {
  // Two spellings of one number may fall in different lists, and match the same bill.
  const seen = new Set<string>();
  for (const list of listsOf(reader.query(), selection)) {
    for await (const page of scan(reader, { ...options, conditions: () => [list] })) {
      const bills = page.bills.filter(({ key }) => !seen.has(key));
      for (const { key } of bills) seen.add(key);
      if (bills.length > 0) yield { ...page, bills };
    }
  }
}

function listsOf(query: FormQuery, selection: List): string[] {
  if ('keys' in selection) return inLists(query.billKey, selection.keys, query.numericKeys.bill);
  if (query.billNumber) return inLists(query.billNumber, selection.numbers, false);
  throw refusal(ofSelections.noNumbers(query.form));
}
