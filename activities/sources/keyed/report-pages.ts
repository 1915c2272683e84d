// Reads all pages of a report. Each is computed anew, so rows can come, go and change between two of them.
import { capitalised } from '../../contract/words.js';
import type { ReportAnswer } from '../galaxy/client.js';
import type { Cell } from '../source.js';
import { byOffset, Shifted } from './by-offset.js';
import { isEmpty } from './merged-cells.js';
import { tooManyRows } from './rows-as-bills.js';
import { isSpace, keyFieldsOf, type Shown } from './shown.js';

export interface ReportPages {
  rows: Cell[][];
  startedAt: number;
  /** All rows are of one moment. */
  isOnePage: boolean;
  /** Each page was joined to the one before by a row that no other resembles, so no movement can have hidden a row. */
  isJoinedByNames: boolean;
}

/** Some servers count only the page's rows. */
const countsWhole = ({ rowCount, rows }: ReportAnswer): boolean => rowCount !== rows.length;

/** `fields` gives those that were asked for, which the first call can change. */
export async function readPages(
  { query, where, fields }: Pick<Shown, 'query' | 'where'> & { fields: () => string[] },
  ask: (startRow: number) => Promise<ReportAnswer>,
): Promise<ReportPages> {
  const first = await ask(0);
  const counts = countsWhole(first) ? [first.rowCount] : [];
  const isName = fields().map((field) => query.shownAs[field] !== 'number');
  const namesOf = (row: Cell[]): string => JSON.stringify(row.filter((_, at) => isName[at]));
  const leading = fields().indexOf(keyFieldsOf(query)[0]!);
  const rows: Cell[][] = [];
  const timesSeen = new Map<string, number>();
  let [isJoinedByNames, isLast] = [true, false];

  async function page(startRow: number): Promise<Cell[][]> {
    const answer = rows.length === 0 ? first : await ask(startRow);
    if (Math.max(answer.rowCount, startRow + answer.rows.length) > query.maxRows)
      throw tooManyRows(capitalised(where), query.maxRows);
    if (rows.length === 0) return answer.rows;
    // The first page was whole if it had all that this server counts, or if the report does not page.
    const wasWhole = countsWhole(answer) || (startRow > 0 && String(answer.rows) === String(first.rows));
    if (wasWhole && !countsWhole(first) && rows.length === first.rows.length) return rows.slice(-1);
    if (countsWhole(answer)) counts.push(answer.rowCount);
    isLast = countsWhole(answer) && startRow + answer.rows.length >= answer.rowCount;
    return answer.rows;
  }

  function join(page: Cell[][], before: Cell[][]): number {
    const last = before.at(-1)!;
    const [names, given] = [namesOf(last), page.map(namesOf)];
    const at = given.indexOf(names);
    if (at >= 0 && at === given.lastIndexOf(names) && timesSeen.get(names) === 1 && !isSpace(last[leading])) return at;
    if (!page[0] || !isSameRow(last, page[0])) return -1;
    isJoinedByNames = false;
    return 0;
  }

  function isAtEnd(page: Cell[][], newRows: number): boolean {
    if (isLast || newRows > 0) return isLast;
    if (page.length >= first.rows.length) throw new Shifted();
    return true;
  }

  for await (const more of byOffset({ ask: page, join, isAtEnd })) {
    for (const row of more) {
      rows.push(row);
      timesSeen.set(namesOf(row), (timesSeen.get(namesOf(row)) ?? 0) + 1);
    }
  }
  const [fewest, most] = [Math.min(...counts), Math.max(...counts)];
  const agrees = rows.length >= fewest && rows.length <= most && (isJoinedByNames || fewest === most);
  if (counts.length > 0 && !agrees) throw new Shifted();
  return { rows, startedAt: first.startedAt, isOnePage: rows.length === first.rows.length, isJoinedByNames };
}

/** A server may merge cells within each page, and so give the first row of a page in full. */
const isSameRow = (before: Cell[], now: Cell[]): boolean =>
  before.every((cell, at) => cell === now[at] || (isEmpty(cell) && before.some(isSpace)));
