// A workbook that is written a row at a time, no faster than its destination takes it.
import type { Writable } from 'node:stream';
import type { Language } from '../../../strategies/model.js';
import type { Text } from '../../contract/catalogue/text.js';
import { values } from '../../contract/catalogue/workbook.js';
import { text, textWidth, WIDEST_COLUMN, type Cell } from './cells.js';
import { writeXlsx, type Row, type Xlsx } from './xlsx.js';

/** Adds a row. Its cells from `mergedFrom` on are shown as one. */
export type AddRow = (cells: Cell[], height?: number, mergedFrom?: number) => void;

export interface Book {
  language: Language;
  say(words: Text): string;
  /** A page to print, laid out by the caller. */
  page(name: string, widths: number[], fill: (add: AddRow) => void): void;
  /** Rows under a frozen heading with filters. Those that a sheet cannot hold go on in the next. */
  list(name: string, heading: Cell[], rows: AsyncIterable<Cell[]>): Promise<void>;
}

export interface BookOptions {
  language: Language;
  /** For the foot of each page. */
  footer: string;
  /** In a sheet, with its heading. */
  mostRows: number;
}

const LONGEST_NAME = 31;
/** Widths come before the rows in the file, so they go by the first rows. */
const ROWS_MEASURED = 500;
const HEIGHTS = { line: 14, margins: 3, heading: 30, tallest: 409 };
const WIDTHS = { margins: 3, filterButton: 4 };

export function writeBook(out: Writable, options: BookOptions, fill: (book: Book) => Promise<void>): Promise<void> {
  const { language } = options;
  const font = language === 'zh' ? '微软雅黑' : 'Calibri';
  const footer = `&L${options.footer}&C&A&R${values.page[language]}`;
  return writeXlsx(out, { font, footer }, (file) => fill(bookIn(file, options)));
}

function bookIn(file: Xlsx, { language, mostRows }: BookOptions): Book {
  const say = (words: Text): string => words[language];
  return {
    language,
    say,
    page(name, widths, fill) {
      const rows: Row[] = [];
      fill((cells, height = fittingHeight(cells, widths), mergedFrom) => rows.push({ cells, height, mergedFrom }));
      file.addPage(name.slice(0, LONGEST_NAME), widths, rows);
    },

    async list(name, heading, rows) {
      const source = rows[Symbol.asyncIterator]();
      const ahead: Cell[][] = [];
      for (let next; ahead.length < ROWS_MEASURED && !(next = await source.next()).done;) ahead.push(next.value);
      const widths = heading.map((cell, column) =>
        widthOf(
          cell,
          ahead.map((row) => row[column]!),
        ),
      );
      const take = async (): Promise<Cell[] | undefined> => ahead.shift() ?? ((await source.next()).value as Cell[]);

      let row: Cell[] | undefined = (await take()) ?? [text(say(values.none), 'faint')];
      async function* sheet(): AsyncGenerator<Row> {
        yield { cells: heading, height: HEIGHTS.heading };
        for (let count = 1; row && count < mostRows; count++, row = await take())
          yield { cells: row, height: fittingHeight(row, widths) };
      }
      for (let part = 1; row; part++) await file.addList(part === 1 ? name : `${name} (${part})`, widths, sheet());
    },
  };
}

function fittingHeight(cells: Cell[], widths: number[]): number {
  const heights = cells.map(({ value, look }, column) =>
    look === 'wrapped' && typeof value === 'string' ? heightOf(value, widths[column]!) : 0,
  );
  return Math.max(HEIGHTS.line + HEIGHTS.margins, ...heights);
}

/** Not every spreadsheet fits a row to its text, and none does for a merged cell. In points. */
export function heightOf(words: string, width: number): number {
  const linesOf = (line: string): number => Math.max(Math.ceil(textWidth(line) / (width - WIDTHS.margins)), 1);
  const lines = words.split('\n').reduce((sum, line) => sum + linesOf(line), 0);
  return Math.min(lines * HEIGHTS.line + HEIGHTS.margins, HEIGHTS.tallest);
}

function widthOf(heading: Cell, cells: Cell[]): number {
  const widest = Math.max(
    shownWidth(heading) + WIDTHS.filterButton,
    ...cells.map((cell) => shownWidth(cell) + WIDTHS.margins),
  );
  return Math.ceil(widest);
}

const widestLine = (words: string): number => Math.max(...words.split('\n').map((line) => textWidth(line)));

function shownWidth({ value, format = '' }: Cell): number {
  if (value instanceof Date) return format.length;
  if (typeof value === 'number')
    return Math.trunc(value).toLocaleString('en-US').length + Math.max(format.length - 5, 0);
  // Capitals, which most codes are, are wider than the digit by which a column is measured.
  return typeof value === 'string' ? 1.1 * Math.min(widestLine(value.slice(0, 200)), WIDEST_COLUMN) : 0;
}
