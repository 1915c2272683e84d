// fetch: reads the next pages of a key range, and stages them.
import type { Fetched, Portion } from '../contract/passes.js';
import type { Window } from '../contract/ranges.js';
import type { Page } from '../sources/source.js';
import { named, yieldToSyncs, type PassContext } from './context.js';
import { SELECTIONS } from './selections.js';
import type { Staging } from './staging.js';

/** A scan ends on a page of one bill. Joined to the one before, it costs no statements of its own. */
const ROWS_IN_A_JOINED_PAGE = 2500;

export async function fetchBatch(
  context: PassContext,
  staging: Staging,
  window: Window,
  portion: Portion,
): Promise<Fetched> {
  const { pass, applied } = context;
  await yieldToSyncs(context);
  const pages: Page[] = [];
  let last: { page: Page; rows: number } | undefined;
  let rows = 0;

  function keep(page: Page): number {
    const more = page.bills.reduce((sum, { lines }) => sum + lines.length, 0);
    const fits = last && last.rows + more <= ROWS_IN_A_JOINED_PAGE;
    if (last && fits && (page.fields.length === 0 || String(page.fields) === String(last.page.fields))) {
      last = { page: { ...last.page, bills: last.page.bills.concat(page.bills) }, rows: last.rows + more };
    } else {
      if (last) pages.push(last.page);
      last = { page, rows: more };
    }
    return (rows += more);
  }

  const { startedAt, ...cursor } = await named(SELECTIONS, pass.select!).read(context, window, portion, keep);
  const clock = startedAt === undefined ? undefined : { at: startedAt, ahead: startedAt - applied.readAt };
  if (!last) return { rows, ...cursor, clock };
  return { ...cursor, rows, clock, batch: staging.put(pass, [...pages, last.page]), queue: staging.queue };
}
