/** How cells are stored, compared and written on the wire. */
import { createHash } from 'node:crypto';

/** A number while that is exact and a bigint beyond, so that `===` and `<` both work. */
export type Id = number | bigint;

/** A few forms have text ids. */
export type BillId = Id | string;

export class Raw {
  constructor(readonly json: string) {}
}

/** A cell that goes on the wire as exactly this JSON text: `raw('1E-7')`, `raw('"12"')`. */
export function raw(json: string): Raw {
  return new Raw(json);
}

/** Dates are wall-clock milliseconds and decimals are digit strings. Any cell may hold a value of the wrong sort. */
export type Cell = string | number | bigint | boolean | null | Raw;
export type PlainValue = string | boolean | null;
export type ValueType = 'integer' | 'decimal' | 'text' | 'date' | 'boolean';
export type Comparable = string | number | bigint | null;

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
export const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const STAMP = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,3})?)?)?$/;

export function toId(value: string | number | bigint): Id {
  return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
}

export function addToId(id: Id, step: number): Id {
  return typeof id === 'number' && Number.isSafeInteger(id + step) ? id + step : toId(BigInt(id) + BigInt(step));
}

/** The same for the same serial, and in no order. */
export function guid(serial: Id): string {
  const hex = createHash('sha256').update(String(serial)).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

export function parseStamp(text: string): number | undefined {
  const [, date, minutes = '00:00', seconds = ':00'] = STAMP.exec(text) ?? [];
  const stamp = Date.parse(`${date}T${minutes}${seconds}Z`);
  return date && !Number.isNaN(stamp) && formatStamp(stamp).startsWith(date) ? stamp : undefined;
}

const dayTexts = new Map<number, string>();
const twoDigits = (value: number): string => (value < 10 ? '0' : '') + Math.floor(value);

/** No zone, no trailing zeros, and no fraction when it is zero. Formatting a Date each time would slow every page. */
export function formatStamp(stamp: number): string {
  const day = Math.floor(stamp / DAY);
  let date = dayTexts.get(day);
  if (!date) dayTexts.set(day, (date = new Date(stamp).toISOString().slice(0, 11)));
  const ms = stamp - day * DAY;
  const fraction = ms % 1000 ? String((ms % 1000) / 1000).slice(1) : '';
  return `${date}${twoDigits(ms / HOUR)}:${twoDigits((ms / 60_000) % 60)}:${twoDigits((ms / 1000) % 60)}${fraction}`;
}

export function toPlain(type: ValueType, cell: Cell): PlainValue {
  if (cell === null || typeof cell === 'boolean') return cell;
  if (cell instanceof Raw) return cell.json.startsWith('"') ? (JSON.parse(cell.json) as string) : cell.json;
  return type === 'date' && typeof cell === 'number' ? formatStamp(cell) : String(cell);
}

export function toJson(type: ValueType, cell: Cell): string {
  if (typeof cell === 'string') return type === 'decimal' && NUMBER.test(cell) ? cell : JSON.stringify(cell);
  if (cell instanceof Raw) return cell.json;
  return type === 'date' && typeof cell === 'number' ? `"${formatStamp(cell)}"` : String(cell);
}

/** As in SQL Server's usual collations, text compares without regard to case or trailing spaces. */
export function toComparable(type: ValueType, cell: Cell): Comparable {
  if (cell === null || (typeof cell === 'number' && type !== 'text')) return cell;
  if (type === 'text') return String(toPlain(type, cell)).trimEnd().toLowerCase();
  if (typeof cell === 'bigint') return cell;
  const number = Number(toPlain(type, cell));
  return Number.isNaN(number) ? null : number;
}
