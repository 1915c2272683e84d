// Paging by StartRow, for rows that have no id to page by. Each page begins with the last row of the one before, which
// shows that nothing between them was skipped, and never asks for a row past the end.
import { Fault } from '../../runtime/fault.js';
import type { Cell } from '../source.js';

const READINGS = 4;

/** The rows moved between two pages, so what was read may have gaps. */
export class Shifted extends Error {}

export interface Paging {
  ask(startRow: number): Promise<Cell[][]>;
  /** Where in a page the rows of the page before end, or -1 if the two are not shown to join. */
  join(page: Cell[][], before: Cell[][]): number;
  /** On a busy source no page may ever be the last row alone, so this says whether the end is reached all the same. */
  isAtEnd(page: Cell[][], newRows: number): boolean | Promise<boolean>;
}

/** Yields the rows that each page adds. */
export async function* byOffset(paging: Paging): AsyncGenerator<Cell[][]> {
  let page = await paging.ask(0);
  if (page.length === 0) return;
  yield page;
  const stepBack = page.length >> 1;
  for (let start = 0; ;) {
    const before = page;
    start += page.length - 1;
    page = await paging.ask(start);
    let at = paging.join(page, before);
    // Rows before it may have gone.
    if (at < 0) at = paging.join((page = await paging.ask((start = Math.max(start - stepBack, 0)))), before);
    if (at < 0) throw new Shifted();
    if (at + 1 < page.length) yield page.slice(at + 1);
    if (page.length === 1 || (await paging.isAtEnd(page, page.length - at - 1))) return;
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
