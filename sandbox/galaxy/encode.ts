/**
 * Writes a page as JSON. The benchmark shares its processor with this, so a header is written once for each bill and a
 * repeated value once for each page, and the text is held as one character for each UTF-8 byte, which is fastest to join.
 */
import type { Column, Reader } from './columns.js';
import type { Bill, Line } from './table.js';
import { toJson, type Cell } from './values.js';

export interface Row {
  bill: Bill;
  line: Line | undefined;
}

/** Rows are arrays, or objects when `names` are given. */
export function encodeRows(rows: Row[], columns: Column[], names?: string[]): Buffer {
  const [open, close] = names ? ['{', '}'] : ['[', ']'];
  const writers: Reader<string>[] = [];
  let headerRun: Reader<string>[] | undefined;
  columns.forEach((column, index) => {
    const writer = cellWriter(column, (index ? ',' : open) + (names ? `${JSON.stringify(names[index])}:` : ''));
    if (column.onLine) {
      headerRun = undefined;
      writers.push(writer);
    } else if (headerRun) {
      headerRun.push(writer);
    } else {
      writers.push(oncePerBill((headerRun = [writer])));
    }
  });

  let text = '[';
  let separator = '';
  for (const { bill, line } of rows) {
    text += separator;
    for (const write of writers) text += write(bill, line);
    separator = `${close},`;
  }
  return Buffer.from(`${text}${rows.length > 0 ? close : ''}]`, 'latin1');
}

function cellWriter({ type, stored, follow, distinct }: Column, prefix: string): Reader<string> {
  const write = (cell: Cell): string => {
    const json = toJson(type, follow ? follow(cell) : cell);
    return prefix + (typeof cell !== 'string' && !follow && typeof cell !== 'object' ? json : utf8Bytes(json));
  };
  if (distinct) return (bill, line) => write(stored(bill, line));
  const written = new Map<Cell, string>();
  return (bill, line) => {
    const cell = stored(bill, line);
    let text = written.get(cell);
    if (text === undefined) written.set(cell, (text = write(cell)));
    return text;
  };
}

function utf8Bytes(text: string): string {
  return /[^ -~]/.test(text) ? Buffer.from(text).toString('latin1') : text;
}

function oncePerBill(writers: Reader<string>[]): Reader<string> {
  let last: Bill | undefined;
  let text = '';
  return (bill) => {
    if (bill !== last) text = writers.map((write) => write(bill, undefined)).join('');
    last = bill;
    return text;
  };
}
