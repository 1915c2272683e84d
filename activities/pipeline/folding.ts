// A page as it waits to be mapped. Most cells repeat the one above, so only the others are kept, in one list. That
// takes less memory, and spares the garbage collector the copying of every row.
import type { Bill, Cell, Page } from '../sources/source.js';

export interface FoldedPage {
  fields: string[];
  /** With the number of their lines. */
  bills: (Omit<Bill, 'lines'> & { lines: number })[];
  rows: number;
  /** For each cell, row by row: whether it is the next of `cells`. */
  differs: Uint8Array;
  cells: Cell[];
}

/** It takes the lines out of the page, which the source that gave it may still hold while it waits for the next. */
export function fold({ fields, bills }: Page): FoldedPage {
  const rows = bills.reduce((sum, { lines }) => sum + lines.length, 0);
  const differs = new Uint8Array(rows * fields.length);
  const cells = new Array<Cell>(differs.length);
  const folded: FoldedPage['bills'] = [];
  let above: Cell[] = fields.map(() => null);
  let at = 0;
  let next = 0;
  for (const bill of bills) {
    for (const line of bill.lines) {
      for (let field = 0; field < fields.length; field++, at++) {
        if (line[field] === above[field]) continue;
        differs[at] = 1;
        cells[next++] = line[field]!;
      }
      above = line;
    }
    folded.push({ ...bill, lines: bill.lines.length });
    bill.lines.length = 0;
  }
  return { fields, bills: folded, rows, differs, cells: cells.slice(0, next) };
}

export function unfold({ fields, bills, differs, cells }: FoldedPage): Bill[] {
  let above: Cell[] = fields.map(() => null);
  let at = 0;
  let next = 0;
  return bills.map((bill) => {
    const lines: Cell[][] = [];
    while (lines.length < bill.lines) {
      lines.push((above = above.slice()));
      for (let field = 0; field < fields.length; field++) if (differs[at++]) above[field] = cells[next++]!;
    }
    return { ...bill, lines };
  });
}
