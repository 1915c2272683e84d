// fetch: reads the next pages of a key range, and stages them.
import type { Fetched, Portion } from '../contract/passes.js';
import type { Window } from '../contract/ranges.js';
import type { Bill, Page } from '../sources/source.js';
import { yieldToSyncs, type PassContext } from './context.js';
import { fold, type FoldedPage } from './folding.js';
import { pageSizeOf, SELECTIONS, type SelectionName } from './selections.js';
import type { Staging } from './staging.js';

/** A part is mapped and written at once. Small pages share one, and so its statements. A large page makes several. */
const ROWS_IN_A_PART = 2500;
const LINES_OF_A_LONG_BILL = 100;

export async function fetchBatch(
  context: PassContext,
  staging: Staging,
  window: Window,
  portion: Portion,
): Promise<Fetched> {
  const { pass, applied, source } = context;
  await yieldToSyncs(context);
  const parts: FoldedPage[][] = [];
  let [rows, rowsInPart] = [0, 0];

  function keep(page: Page): boolean {
    const before = rows;
    for (const bills of source.batch?.isOnePart ? [page.bills] : inParts(page.bills))
      keepPart({ fields: page.fields, bills });
    const pageSize = pageSizeOf(context);
    // A page leaves its last bill to the next, and those few rows are not worth a call. Nor are a range's last few
    // worth a batch, and a short page shows that it is about to end.
    const isShort = rows - before < pageSize - LINES_OF_A_LONG_BILL;
    return rows >= portion.rows + (isShort ? pageSize : -Math.floor(pageSize / 20));
  }

  function keepPart(page: Page): void {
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
    rows += folded.rows;
  }

  const { startedAt, ...cursor } = await SELECTIONS[pass.select as SelectionName].read(context, window, portion, keep);
  const clock = startedAt === undefined ? undefined : { at: startedAt, ahead: startedAt - applied.readAt };
  if (parts.length === 0) return { rows, ...cursor, clock };
  return { ...cursor, rows, clock, batch: staging.put(pass, parts), queue: staging.queue };
}

function inParts(bills: Bill[]): Bill[][] {
  const parts: Bill[][] = [[]];
  let rows = 0;
  for (const bill of bills) {
    if (rows >= ROWS_IN_A_PART) rows = (parts.push([]), 0);
    parts.at(-1)!.push(bill);
    rows += bill.lines.length;
  }
  return parts;
}
