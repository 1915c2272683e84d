// Maps a page of Kingdee's cells to table rows, and sets aside those that cannot be stored exactly.
import type { CodeMap } from '../../../strategies/model.js';
import { excerpt } from '../../contract/words.js';
import type { Obstacle } from '../../hub/dead-letters.js';
import type { Session, Stored } from '../../databases/mysql/database.js';
import type { Bill, Cell, Page } from '../../sources/source.js';
import type { LaidColumn, Layout } from './layout.js';
import { lookUp } from './lookups.js';
import { checkFit, MASKED, toValue, Unfit, type Value } from './values.js';

/** Values in the order of the layout's columns. */
export type MappedRow = Value[];

export interface MappedBill {
  key: string;
  /** One for each line, with NULL for a cell that cannot be stored. */
  rows: MappedRow[];
  /** By the position of the row. */
  flaws?: Record<number, Flaw>;
  /** The change dates of a bill that has no rows to carry them. */
  stamps?: Value[];
}

export interface Flaw {
  /** Of the row's gravest. Unless it is only a lookup's miss, the row must not be written. */
  obstacle: Obstacle;
  /** The columns whose cells cannot be stored, and so cannot be compared. */
  unfit: number[];
  /** As Kingdee gave them, since they may be among the unfit. */
  rowKey: string;
  billNumber: string | null;
}

/** A lookup that found no single value. */
class NoMatch extends Unfit {}
/** In a column that may stay empty. */
class Miss extends NoMatch {}

type Convert = (cell: Cell) => Value | Unfit;

export async function mapPage(db: Session, layout: Layout, page: Page): Promise<MappedBill[]> {
  // An optional field that the tenant lacks is not in the page, and reads as empty.
  const positions = layout.columns.map(({ from }) => page.fields.indexOf(from));
  const cellOf = (line: Cell[], column: number): Cell => line[positions[column]!] ?? null;
  const converters: Convert[] = [];
  for (const [index, column] of layout.columns.entries()) {
    const cells = (): Cell[] => page.bills.flatMap((bill) => bill.lines.map((line) => cellOf(line, index)));
    converters.push(await converterFor(db, column, cells));
  }

  function flawOf(line: Cell[], problems: Map<number, Unfit>): Flaw {
    const text = (index?: number): string | null => (index === undefined ? null : textOf(cellOf(line, index)));
    const unfit = [...problems].flatMap(([column, problem]) => (problem instanceof Miss ? [] : column));
    const column = unfit[0] ?? [...problems.keys()][0]!;
    const obstacle: Obstacle = {
      kind: unfit.length > 0 ? 'rejected' : 'lookup-miss',
      column: layout.columns[column]!.name,
      value: excerpt(text(column), 1000),
      reason: problems.get(column)!.reason,
    };
    // A row with another kind of flaw could not be written even with the values.
    if (unfit.every((index) => problems.get(index) instanceof NoMatch)) {
      const codes = [...problems.keys()].map(
        (index) => [layout.columns[index]!.name, excerpt(text(index), 1000)!] as const,
      );
      obstacle.awaits = Object.fromEntries(codes);
    }
    return { obstacle, unfit, rowKey: text(layout.rowKey) ?? '', billNumber: text(layout.billNumber) };
  }

  const isMasked = ({ masked }: Bill, column: number, cell: Cell): boolean =>
    masked !== undefined && masked.includes(layout.columns[column]!.from) && /^\*+$/.test(String(cell));

  // Most cells repeat the one above, since header fields come with every line.
  const lastCells = new Array<Cell | undefined>(converters.length).fill(undefined);
  const lastValues = new Array<Value | Unfit>(converters.length).fill(null);

  function addRow(mapped: MappedBill, bill: Bill, line: Cell[]): void {
    const row = new Array<Value>(converters.length);
    let problems: Map<number, Unfit> | undefined;
    for (let column = 0; column < row.length; column++) {
      const cell = cellOf(line, column);
      if (cell !== lastCells[column]) lastValues[column] = converters[column]!((lastCells[column] = cell));
      const value = isMasked(bill, column, cell) ? MASKED : lastValues[column]!;
      const fits = typeof value === 'string' || value === null;
      row[column] = fits ? value : null;
      if (!fits) (problems ??= new Map()).set(column, value);
    }
    if (problems) (mapped.flaws ??= {})[mapped.rows.length] = flawOf(line, problems);
    mapped.rows.push(row);
  }

  return page.bills.map((bill) => {
    const mapped: MappedBill = { key: bill.key, rows: [] };
    for (const line of bill.lines) addRow(mapped, bill, line);
    const header = bill.header;
    if (mapped.rows.length === 0 && header) {
      const stamps = layout.changeDates.map((column) => converters[column]!(cellOf(header, column)));
      mapped.stamps = stamps.map((stamp) => (stamp instanceof Unfit ? null : stamp));
    }
    return mapped;
  });
}

async function converterFor(db: Session, column: LaidColumn, cells: () => Cell[]): Promise<Convert> {
  const { type, capacity, codeMap, lookup, value: constant } = column;
  const store: Convert = (cell) => {
    const value = toValue(cell, type);
    return typeof value === 'string' ? checkFit(value, capacity) : value;
  };
  if (constant !== undefined) return () => store(constant);
  const translate: Convert = codeMap ? (cell) => throughCodeMap(codeMap, cell, store) : store;
  if (!lookup) return translate;

  const codes = new Set(cells().flatMap((cell) => textOf(cell) ?? []));
  const found = await lookUp(db, lookup, [...codes]);
  const Problem = lookup.required ? NoMatch : Miss;
  return (cell) => {
    const code = textOf(cell);
    if (code === null) return null;
    const values: Stored[] = [...(found.get(code) ?? [])];
    if (values.length === 1) return translate(values[0]?.toString() ?? null);
    // Kingdee gives an empty reference the id 0.
    if (code === '0' && values.length === 0) return null;
    return new Problem(values.length === 0 ? 'noMatch' : 'severalMatches', `${lookup.table}.${lookup.match}`);
  };
}

function throughCodeMap({ name, codes, unlisted }: CodeMap, cell: Cell, store: Convert): Value | Unfit {
  const code = textOf(cell);
  if (code === null) return null;
  if (Object.hasOwn(codes, code)) return store(codes[code]!);
  return unlisted === 'keep' ? store(code) : unlisted === 'blank' ? null : new Unfit('notInCodeMap', name);
}

function textOf(cell: Cell): string | null {
  return cell === null || String(cell).trim() === '' ? null : String(cell).toWellFormed();
}
