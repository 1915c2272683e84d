// Streams a query's rows as a workbook or as CSV, no faster than the destination takes them.
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Config, Language } from '../../../strategies/model.js';
import { exported } from '../../contract/catalogue/queries.js';
import type { Database, Snapshot } from '../../databases/mysql/database.js';
import { rowsIn } from '../../databases/mysql/row-bytes.js';
import { codesOf, headingOf, type DescribedTable } from '../../display/columns.js';
import { formatOf, type ColumnFormat, type RowValues } from '../../display/values.js';
import { EXCELS_ROWS, writeBook } from '../../spreadsheet/book.js';
import { LONGEST_TEXT, written, type Cell, type Written } from '../../spreadsheet/cells.js';
import { addAboutSheet } from './about-sheet.js';
import { csvOf, type CsvColumn } from './csv.js';
import { describeAnswer } from './described.js';
import { inSnapshot, prepare } from './index.js';
import type { About, Column, ExportOptions, Query } from './model.js';
import { selectOf, type Plan } from './plan.js';
import { cellOf, readTotals } from './rows.js';

export type Exported = About & { rows: number };

/** It includes the time in which MySQL waits for the destination. */
const TIME_LIMIT = 60 * 60_000;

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
function headingsOf(described: DescribedTable, columns: Column[], { language, raw }: ExportOptions): string[] {
  const all = columns.map(({ name }) => (raw ? name : headingOf(described, name)[language]));
  return all.map((one, at) => (all.indexOf(one) === all.lastIndexOf(one) ? one : `${one} (${columns[at]!.name})`));
}

async function writeCsv({ tx, plan, result, out, options }: Writing): Promise<void> {
  function onRows(count: number): void {
    result.rows += count;
    options.onRows?.(result.rows);
  }
  const described = describeAnswer(result, options.raw);
  const headings = headingsOf(described, result.columns, options);
  const columns = result.columns.map(({ name, type }, index): CsvColumn => {
    const words = Object.entries(codesOf(described, name) ?? {}).map(
      ([code, means]) => [code, means[options.language]] as const,
    );
    return { heading: headings[index]!, type, words: words.length > 0 ? new Map(words) : undefined };
  });
  await pipeline(csvOf(columns, tx.stream(selectOf(plan)), { raw: options.raw, onRows }), out);
  if (result.rows >= EXCELS_ROWS && !options.raw) result.notes.push(exported.tooLongForExcel(EXCELS_ROWS));
}

/** Of a column's values. Most repeat the one above, or one not far above. */
const REMEMBERED = { values: 1000, longest: 255 };

function cellMaker(format: ColumnFormat, type: Column['type'], language: Language) {
  /** An amount has the decimals of its currency. */
  const byDecimals: Map<string | null, Written>[] = [];
  let above: { stored: string | null; decimals: number; cell: Written } | undefined;

  function make(stored: string | null, decimals: number, row: RowValues): Written {
    const known = (byDecimals[decimals] ??= new Map<string | null, Written>());
    const earlier = known.get(stored);
    if (earlier) return earlier;
    const cell = written(format.cell(cellOf(stored, type), row), language);
    if (known.size === REMEMBERED.values) known.clear();
    if ((stored?.length ?? 0) <= REMEMBERED.longest) known.set(stored, cell);
    return cell;
  }

  return (stored: string | null, row: RowValues): Written => {
    const decimals = type === 'decimal' ? format.decimals(row) : 0;
    if (above?.stored !== stored || above.decimals !== decimals)
      above = { stored, decimals, cell: make(stored, decimals, row) };
    return above.cell;
  };
}

function writeXlsx({ tx, query, plan, result, out, options }: Writing): Promise<void> {
  const { language, mostRows } = options;
  const { columns } = result;
  const described = describeAnswer(result, options.raw);
  const makers = columns.map(({ name, type }) => cellMaker(formatOf(described, name), type, language));
  const units = new Set(Object.values(described.columns).flatMap(({ per = [] }) => per));
  const unitsAt = columns.flatMap(({ name }, index) => (units.has(name) ? { name, index } : []));
  let cut = 0;
  function cellsOf(row: (string | null)[]): Cell[] {
    const inUnits: RowValues = {};
    for (const { name, index } of unitsAt) inUnits[name] = row[index];
    return row.map((stored, index) => {
      if (stored !== null && stored.length > LONGEST_TEXT) cut++;
      return makers[index]!(stored, inUnits);
    });
  }
  async function* rows(): AsyncGenerator<Cell[]> {
    for await (const bytes of tx.stream(selectOf(plan))) {
      const some = rowsIn(bytes, columns.length);
      result.rows += some.length;
      options.onRows?.(result.rows);
      for (const row of some) yield cellsOf(row);
    }
  }
  return writeBook(out, { language, footer: 'kdflow', mostRows }, async (book) => {
    await book.list(result.table.label[language], headingsOf(described, columns, options), rows());
    const counted = { totals: { rows: result.rows, sums: [] }, notes: [] };
    // With nothing to add up, a second reading would only count the rows again.
    const { totals, notes } = plan.sums.length === 0 && !plan.isGrouped ? counted : await readTotals(tx, plan);
    result.notes.push(...notes, ...(cut > 0 ? [exported.cut(cut, LONGEST_TEXT)] : []));
    await addAboutSheet(book, result, query, totals, language);
  });
}
