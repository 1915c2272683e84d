/** Numbers as a report shows them. Values are kept as whole hundredths. */
import { exact } from '../company/amounts.js';
import type { GalaxyCall } from '../types.js';

/** Where nobody has published what servers do, there is a switch. */
export interface ReportSettings {
  pageCap: number;
  rowCount: 'whole' | 'page';
  pastTheEnd: 'empty' | 'error';
  unknownColumn: 'error' | 'null';
  /** What the account balances hold when the book's own currency is asked for: the postings in it, or all of them. */
  bookCurrency: 'own' | 'all';
  /** Changes the whole report's cells, before they are cut into pages. */
  tamper?: (rows: (string | null)[][], call: GalaxyCall) => void;
}

/** With thousands separators, and blank for zero. Some reports drop the zeros that end a fraction. */
export function shown(hundredths: bigint, trimmed = false): string {
  const text = exact(hundredths).replace(/\B(?=(\d{3})+\.)/g, ',');
  return hundredths === 0n ? '' : trimmed ? text.replace(/\.?0+$/, '') : text;
}

/** A cell is text, a number in hundredths, or null where the model does not fill it. */
export type ReportRow = Record<string, string | bigint | null>;

export interface Report {
  columns: string[];
  trimsZeros?: boolean;
  /** The rows for a filter dialog whose keys are in lower case: without totals, and as the report lays them out. */
  run(model: Record<string, unknown>): { real: ReportRow[]; laidOut: ReportRow[] };
}

export const NO_ROWS = { real: [], laidOut: [] };

export const isOn = (flag: unknown): boolean => String(flag).toLowerCase() === 'true';

export const numberIn = (reference: unknown): string | undefined =>
  Object.entries(reference ?? {}).find(([key]) => key.toLowerCase() === 'fnumber')?.[1] as string | undefined;

export const periodOf = (year: unknown, period: unknown): string =>
  `${String(year)}-${String(period).padStart(2, '0')}`;

export const sumOf = (rows: ReportRow[], columns: string[]): ReportRow =>
  Object.fromEntries(columns.map((column) => [column, rows.reduce((sum, row) => sum + (row[column] as bigint), 0n)]));
