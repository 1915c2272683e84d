// A workbook that is written a row at a time, no faster than its destination takes it.
import { once } from 'node:events';
import { PassThrough, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { AddWorksheetOptions, Row, Worksheet } from 'exceljs';
import type { Language } from '../../../../strategies/model.js';
import type { Text } from '../../../contract/catalogue/text.js';
import { values } from '../../../contract/catalogue/workbook.js';
import { createStyles, text, textWidth, WIDEST_COLUMN, type Cell } from './cells.js';

export interface Book {
  language: Language;
  say(words: Text): string;
  /** A page to print, laid out by the caller. */
  page(
    name: string,
    widths: number[],
    fill: (add: (cells: Cell[], height?: number) => Row, sheet: Worksheet) => void,
  ): void;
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

const A4 = 9;
const LONGEST_NAME = 31;
/** Widths come before the rows in the file, so they go by the first rows. */
const ROWS_MEASURED = 500;
const HEIGHTS = { line: 14, margins: 3, tallest: 409 };
const WIDTHS = { margins: 3, filterButton: 4 };

export async function writeBook(
  out: Writable,
  { language, footer, mostRows }: BookOptions,
  fill: (book: Book) => Promise<void>,
): Promise<void> {
  // It is slow to import, and most commands never need it.
  const { default: excel } = await import('exceljs');
  const stream = new PassThrough();
  const delivered = pipeline(stream, out);
  const failed = new AbortController();
  delivered.catch((error: unknown) => failed.abort(error));
  const workbook = new excel.stream.xlsx.WorkbookWriter({ stream, useStyles: true, zip: { zlib: { level: 4 } } });
  workbook.creator = workbook.lastModifiedBy = 'kdflow';
  const styleOf = createStyles(language === 'zh' ? '微软雅黑' : 'Calibri');
  const say = (words: Text): string => words[language];

  function addSheet(name: string, widths: number[], options: Partial<AddWorksheetOptions>): Worksheet {
    const margins = { left: 0.6, right: 0.6, top: 0.6, bottom: 0.7, header: 0.3, footer: 0.35 };
    const sheet = workbook.addWorksheet(name, {
      ...options,
      pageSetup: { paperSize: A4, fitToPage: true, fitToWidth: 1, fitToHeight: 0, margins, ...options.pageSetup },
      headerFooter: { oddFooter: `&L${footer}&C&A&R${say(values.page)}` },
    });
    sheet.columns = widths.map((width) => ({ width }));
    return sheet;
  }

  function addRow(sheet: Worksheet, cells: Cell[], height?: number): Row {
    const row = sheet.addRow([]);
    for (const [index, cell] of cells.entries()) {
      const [{ value }, style] = [cell, styleOf(cell)];
      // The library keeps white space only in rich text.
      const isSpaced = typeof value === 'string' && /^\s|\n|\s$/.test(value);
      Object.assign(row.getCell(index + 1), {
        value: isSpaced ? { richText: [{ text: value, font: style.font }] } : value,
        style,
      });
    }
    const heights = cells.map(({ value, look }, index) =>
      look === 'wrapped' && typeof value === 'string' ? heightOf(value, sheet.getColumn(index + 1).width!) : 0,
    );
    row.height = height ?? Math.max(HEIGHTS.line + HEIGHTS.margins, ...heights);
    return row;
  }

  /** The library never waits, but the stream into which it pipes a sheet says when it should. */
  async function keepPace(sheet: Worksheet): Promise<void> {
    const [pipe] = (sheet as unknown as { stream: { pipes: Writable[] } }).stream.pipes;
    if (!pipe!.write('')) await once(pipe!, 'drain', failed);
  }

  const book: Book = {
    language,
    say,
    page(name, widths, fill) {
      const pageSetup = { orientation: 'portrait', horizontalCentered: true } as const;
      const sheet = addSheet(name.slice(0, LONGEST_NAME), widths, { views: [{ showGridLines: false }], pageSetup });
      fill((cells, height) => addRow(sheet, cells, height), sheet);
      sheet.commit();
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
      for (let part = 1; row; part++) {
        const sheet = addSheet(part === 1 ? name : `${name} (${part})`, widths, {
          views: [{ state: 'frozen', ySplit: 1 }],
          pageSetup: { orientation: 'landscape', printTitlesRow: '1:1' },
        });
        addRow(sheet, heading, 30).commit();
        let count = 1;
        for (; row && count < mostRows; count++, row = await take()) {
          addRow(sheet, row).commit();
          await keepPace(sheet);
        }
        sheet.autoFilter = { from: { row: 1, column: 1 }, to: { row: count, column: heading.length } };
        sheet.commit();
      }
    },
  };

  try {
    await fill(book);
    await Promise.all([workbook.commit(), delivered]);
  } catch (error) {
    // Whoever reads it must not take half of a workbook for the whole.
    stream.destroy(error as Error);
    throw failed.signal.aborted ? failed.signal.reason : error;
  }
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
