// One reading of a report, as it came.
import type { ReportQuery } from '../../../strategies/model.js';
import { ADDED } from '../../../strategies/queries.js';
import type { Cell } from '../source.js';

export interface Shown {
  query: ReportQuery;
  /** Names the report and its period. */
  where: string;
  fields: string[];
  rows: Cell[][];
}

export const isAdded = (field: string): boolean => Object.values<string>(ADDED).includes(field);

export const cellsOf = ({ fields }: Shown, row: Cell[], some: string[]): Cell[] =>
  some.map((field) => row[fields.indexOf(field)] ?? null);

/** A number that names something, as a line's does. */
export const isCode = ({ key, shownAs }: ReportQuery, field: string): boolean =>
  key.includes(field) || /((?<!pa)id|seq|no|code)$/i.test(field) || (!shownAs[field] && /number$/i.test(field));

/** How Kingdee marks a cell that is merged with the one above. Its database also stores empty text so. */
export const isSpace = (cell: Cell | undefined): boolean => typeof cell === 'string' && /^\s+$/.test(cell);

/** Without a key, rows are numbered within each value of the first column that is no number or flag. */
export function keyFieldsOf({ key, fields, shownAs }: ReportQuery): string[] {
  if (key.length > 0) return key;
  const own = fields.filter((field) => !isAdded(field));
  return [own.find((field) => (shownAs[field] ?? 'date') === 'date') ?? own[0]!];
}
