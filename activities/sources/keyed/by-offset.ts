// Paging by StartRow, for rows that have no id to page by. Each page begins with the last row of the one before, which
// shows that nothing between them was skipped, and never asks for a row past the end.
import { Fault } from '../../runtime/fault.js';
import type { Cell } from '../source.js';

const READINGS = 4;

/** The rows moved between two pages, so what was read may have gaps. */
export class Shifted extends Error {}

/** `find` says where in a page an earlier row is, or -1. Yields the rows after it. */
export async function* byOffset(
  ask: (startRow: number) => Promise<Cell[][]>,
  find: (page: Cell[][], row: Cell[]) => number,
): AsyncGenerator<Cell[][]> {
  let page = await ask(0);
  if (page.length === 0) return;
  yield page;
  const stepBack = page.length >> 1;
  for (let start = 0; ;) {
    const last = page.at(-1)!;
    start += page.length - 1;
    page = await ask(start);
    // Rows before it may have gone.
    if (find(page, last) < 0) page = await ask((start = Math.max(start - stepBack, 0)));
    const at = find(page, last);
    if (at < 0) throw new Shifted();
    if (page.length === 1) return;
    if (at + 1 < page.length) yield page.slice(at + 1);
  }
}

/** Starts a reading again whenever its rows shift. */
export async function* untilSteady<T>(where: string, reading: () => AsyncIterable<T>): AsyncGenerator<T> {
  for (let readings = 1; ; readings++) {
    try {
      yield* reading();
      return;
    } catch (error) {
      if (!(error instanceof Shifted)) throw error;
      if (readings < READINGS) continue;
      const problem = `The rows of ${where} moved between pages each of the ${READINGS} times that it was read.`;
      throw new Fault(
        'Unavailable',
        `${problem} If this lasts, raise the connection's pageSize, or select fewer rows.`,
      );
    }
  }
}
