// A workbook that is written a row at a time, no faster than its destination takes it.
import type { Writable } from 'node:stream';
import type { Language } from '../../strategies/model.js';
import { values } from '../contract/catalogue/workbook.js';
import { text, textWidth, WIDEST_COLUMN, written, type Cell, type Written } from './cells.js';
import { writeXlsx, type AddSheet, type Row } from './xlsx.js';

/** A row of a page. Without a height, it fits its text. */
export interface PageRow {
  cells: Cell[];
  height?: number;
  /** The last cell takes the rest of the row. */
  spreads?: boolean;
}

export interface Book {
  /** A page to print, laid out by the caller. */
  page(name: string, widths: number[], rows: PageRow[]): Promise<void>;
  /** Rows under a frozen heading with filters. Those that a sheet cannot hold go on in the next. */
  list(name: string, heading: Cell[], rows: AsyncIterable<Cell[]>): Promise<void>;
}

export interface BookOptions {
  language: Language;
  /** For the foot of each page. */
  footer: string;
  /** In a sheet, with its heading. Excel's limit by default. */
  mostRows?: number;
}

export const EXCELS_ROWS = 1_048_576;
const LONGEST_NAME = 31;
/** Widths come before the rows in the file, so they go by the first rows. */
const ROWS_MEASURED = 500;
const HEIGHTS = { line: 14, margins: 3, heading: 30, tallest: 409 };
/** In points: an upright A4 page within its margins, and one character of a column's width. */
const PRINTED = { width: 508, height: 745, character: 5.25 };
const WIDTHS = { margins: 3, filterButton: 4 };

export function writeBook(out: Writable, options: BookOptions, fill: (book: Book) => Promise<void>): Promise<void> {
  const { language } = options;
  const font = language === 'zh' ? '微软雅黑' : 'Calibri';
  const footer = `&L${options.footer}&C&A&R${values.page[language]}`;
  return writeXlsx(out, { font, footer }, (add) => fill(bookIn(add, options)));
}

function bookIn(add: AddSheet, { language, mostRows = EXCELS_ROWS }: BookOptions): Book {
  const write = (cells: Cell[]): Written[] => cells.map((cell) => written(cell, language));

  const taken = new Set<string>();

  /** Excel refuses a workbook in which a name is too long, has these characters, or comes twice. */
  function sheetName(wanted: string): string {
    const plain = wanted.replace(/[\\/?*:[\]'\p{Cc}]/gu, ' ').trim() || 'Sheet';
    for (let part = 1; ; part++) {
      const ending = part === 1 ? '' : ` (${part})`;
      const name = plain.slice(0, LONGEST_NAME - ending.length).toWellFormed() + ending;
      if (taken.size < taken.add(name.toLowerCase()).size) return name;
    }
  }

  return {
    page(name, widths, rows) {
      const laid = rows.map((row) => laidOut(row, widths, language));
      return add({ name: sheetName(name), widths, isList: false }, laid);
    },

    async list(name, titles, rows) {
      const source = rows[Symbol.asyncIterator]();
      const read = (): Promise<Written[] | undefined> =>
        source.next().then(({ done, value }) => (done ? undefined : write(value)));
      const heading = write(titles).map((cell): Written => ({ ...cell, look: 'heading', xml: undefined }));
      const ahead: Written[][] = [];
      for (let next; ahead.length < ROWS_MEASURED && (next = await read());) ahead.push(next);
      const widths = heading.map((_, column) => widthOf(column, heading, ahead));
      const take = async (): Promise<Written[] | undefined> => ahead.shift() ?? read();

      let row: Written[] | undefined = (await take()) ?? write([text(values.none, 'faint')]);
      async function* sheet(): AsyncGenerator<Row> {
        yield { cells: heading, height: HEIGHTS.heading };
        for (let count = 1; row && count < mostRows; count++, row = await take())
          yield { cells: row, height: fittingHeight(row, widths) };
      }
      while (row) await add({ name: sheetName(name), widths, isList: true }, sheet());
    },
  };
}

function laidOut({ cells: given, height, spreads }: PageRow, widths: number[], language: Language): Row {
  const cells = given.map((cell) => written(cell, language));
  if (!spreads) return { cells, height: height ?? fittingHeight(cells, widths) };
  const [mergedFrom, { value, look }] = [cells.length - 1, cells.at(-1)!];
  const width = widths.slice(mergedFrom).reduce((sum, one) => sum + one);
  const rest = widths.slice(cells.length).map(() => written(text(null, look), language));
  return { cells: [...cells, ...rest], height: height ?? heightOf(String(value), width), mergedFrom };
}

/** How much of a printed page the rows take. Excel shrinks a page until its columns fit, and so its rows too. */
export function shareOfPage(rows: PageRow[], widths: number[], language: Language): number {
  const width = widths.reduce((sum, one) => sum + one, 0) * PRINTED.character;
  const height = rows.reduce((sum, row) => sum + laidOut(row, widths, language).height, 0);
  return (height * Math.min(PRINTED.width / width, 1)) / PRINTED.height;
}

function fittingHeight(cells: Written[], widths: number[]): number {
  return cells.reduce(
    (most, { value, look }, column) =>
      look === 'wrapped' && typeof value === 'string' ? Math.max(most, heightOf(value, widths[column]!)) : most,
    HEIGHTS.line + HEIGHTS.margins,
  );
}

/** Not every spreadsheet fits a row to its text, and none does for a merged cell. In points. */
function heightOf(words: string, width: number): number {
  const linesOf = (line: string): number => Math.max(Math.ceil(textWidth(line) / (width - WIDTHS.margins)), 1);
  const lines = words.split('\n').reduce((sum, line) => sum + linesOf(line), 0);
  return Math.min(lines * HEIGHTS.line + HEIGHTS.margins, HEIGHTS.tallest);
}

function widthOf(column: number, heading: Written[], rows: Written[][]): number {
  const widths = rows.map((row) => shownWidth(row[column]!) + WIDTHS.margins);
  return Math.ceil(Math.max(shownWidth(heading[column]!) + WIDTHS.filterButton, ...widths));
}

const widestLine = (words: string): number => Math.max(...words.split('\n').map((line) => textWidth(line)));

function shownWidth({ value, format = '' }: Written): number {
  if (value instanceof Date) return format.length;
  if (typeof value === 'number')
    return Math.trunc(value).toLocaleString('en-US').length + Math.max(format.length - 5, 0);
  // Capitals, which most codes are, are wider than the digit by which a column is measured.
  return typeof value === 'string' ? 1.1 * Math.min(widestLine(value.slice(0, 200)), WIDEST_COLUMN) : 0;
}
