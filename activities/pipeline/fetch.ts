// fetch: reads the next pages of a key range, and stages them.
import type { Fetched, Portion } from '../contract/passes.js';
import type { Window } from '../contract/ranges.js';
import type { Page } from '../sources/source.js';
import { yieldToSyncs, type PassContext } from './context.js';
import { fold, type FoldedPage } from './folding.js';
import { SELECTIONS, type SelectionName } from './selections.js';
import type { Staging } from './staging.js';

/** A scan ends on a page of one bill. Joined to the one before, it costs no statements of its own. */
const ROWS_IN_A_PART = 2500;

export async function fetchBatch(
  context: PassContext,
  staging: Staging,
  window: Window,
  portion: Portion,
): Promise<Fetched> {
  const { pass, applied } = context;
  await yieldToSyncs(context);
  const parts: FoldedPage[][] = [];
  let [rows, rowsInPart] = [0, 0];

  function keep(page: Page): number {
    const folded = fold(page);
    const part = parts.at(-1);
    const fits = part && rowsInPart + folded.rows <= ROWS_IN_A_PART;
    if (fits && (page.fields.length === 0 || String(page.fields) === String(part[0]!.fields))) {
      part.push(folded);
      rowsInPart += folded.rows;
    } else {
      parts.push([folded]);
      rowsInPart = folded.rows;
    }
    return (rows += folded.rows);
  }

  const { startedAt, ...cursor } = await SELECTIONS[pass.select as SelectionName].read(context, window, portion, keep);
  const clock = startedAt === undefined ? undefined : { at: startedAt, ahead: startedAt - applied.readAt };
  if (parts.length === 0) return { rows, ...cursor, clock };
  return { ...cursor, rows, clock, batch: staging.put(pass, parts), queue: staging.queue };
}
