// Streams a query's rows as a workbook or as CSV, no faster than the destination takes them.
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Config } from '../../../strategies/model.js';
import { exported } from '../../contract/catalogue/queries.js';
import { values } from '../../contract/catalogue/workbook.js';
import type { Database, Snapshot } from '../../databases/mysql/database.js';
import { rowsIn } from '../../databases/mysql/row-bytes.js';
import { EXCELS_ROWS, writeBook } from '../../spreadsheet/book.js';
import { typed, type Cell } from '../../spreadsheet/cells.js';
import { addAboutSheet } from './about-sheet.js';
import { csvOf, type CsvColumn } from './csv.js';
import { inSnapshot, prepare } from './index.js';
import type { About, Column, ExportOptions, Query } from './model.js';
import { selectOf, type Plan } from './plan.js';
import { cellOf, readTotals } from './rows.js';

export type Exported = About & { rows: number };

/** It includes the time in which MySQL waits for the destination. */
const TIME_LIMIT = 60 * 60_000;
const LONGEST_TEXT = 32_767;

/** Ends `out`. After a failure it is destroyed, unless nothing has been written and `onStart` has not been called. */
export function exportQuery(
  hub: Database,
  config: Config,
  query: Query,
  out: Writable,
  options: ExportOptions,
): Promise<Exported> {
  async function write(tx: Snapshot, applied: Config): Promise<Exported> {
    const [plan, about] = await prepare(tx, applied, query, options);
    const result = { ...about, rows: 0 };
    options.onStart?.(about);
    await (options.format === 'csv' ? writeCsv : writeXlsx)({ tx, query, plan, result, out, options });
    return result;
  }
  return inSnapshot(hub, config, { timeLimit: TIME_LIMIT, ...options }, write, 'exports');
}

interface Writing {
  tx: Snapshot;
  query: Query;
  plan: Plan;
  result: Exported;
  out: Writable;
  options: ExportOptions;
}

/** Columns that have one label are told apart by their names. */
function layOut(columns: Column[], { language, raw }: ExportOptions): CsvColumn[] {
  return columns.map(({ name, label, type, codes = type === 'boolean' ? { 0: values.no, 1: values.yes } : {} }) => {
    if (raw) return { heading: name, type };
    const isShared = columns.filter((other) => other.label[language] === label[language]).length > 1;
    const words = Object.entries(codes).map(([code, means]): [string, string] => [code, means[language]]);
    const heading = isShared ? `${label[language]} (${name})` : label[language];
    return { heading, type, words: words.length > 0 ? new Map(words) : undefined };
  });
}

async function writeCsv({ tx, plan, result, out, options }: Writing): Promise<void> {
  function onRows(count: number): void {
    result.rows += count;
    options.onRows?.(result.rows);
  }
  const columns = layOut(result.columns, options);
  await pipeline(csvOf(columns, tx.stream(selectOf(plan)), { raw: options.raw, onRows }), out);
  if (result.rows >= EXCELS_ROWS && !options.raw) result.notes.push(exported.tooLongForExcel(EXCELS_ROWS));
}

function writeXlsx({ tx, query, plan, result, out, options }: Writing): Promise<void> {
  const { language, mostRows } = options;
  const columns = layOut(result.columns, options);
  let cut = 0;
  function cellFor(stored: string | null, index: number): Cell {
    const { words, type } = columns[index]!;
    const value = cellOf(stored, type);
    if (value === null) return null;
    if (value.length > LONGEST_TEXT) cut++;
    return words?.get(value) ?? typed(value, type === 'month' ? 'text' : type);
  }
  async function* rows(): AsyncGenerator<Cell[]> {
    for await (const bytes of tx.stream(selectOf(plan))) {
      const some = rowsIn(bytes, columns.length);
      result.rows += some.length;
      options.onRows?.(result.rows);
      for (const row of some) yield row.map(cellFor);
    }
  }
  return writeBook(out, { language, footer: 'kdflow', mostRows }, async (book) => {
    const headings = columns.map(({ heading }) => heading);
    await book.list(result.table.label[language], headings, rows());
    const { totals, notes } = await readTotals(tx, plan);
    result.notes.push(...notes, ...(cut > 0 ? [exported.cut(cut, LONGEST_TEXT)] : []));
    await addAboutSheet(book, result, query, totals, language);
  });
}
