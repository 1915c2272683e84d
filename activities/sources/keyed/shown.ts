// One reading of a report, as it came.
import type { ReportQuery } from '../../../strategies/model.js';
import { addedTo } from '../../../strategies/queries.js';
import type { Cell } from '../source.js';

export interface Shown {
  query: ReportQuery;
  /** Names the report and its period. */
  where: string;
  fields: string[];
  rows: Cell[][];
}

/** Those of the fields that are the report's own columns. */
export const ownFields = (query: ReportQuery, fields = query.fields): string[] =>
  fields.filter((field) => !addedTo(query).includes(field));

export const cellsOf = ({ fields }: Shown, row: Cell[], some: string[]): Cell[] =>
  some.map((field) => row[fields.indexOf(field)] ?? null);

/** A number that names something, as a line's does. */
export const isCode = ({ key, shownAs }: ReportQuery, field: string): boolean =>
  key.includes(field) || /((?<!pa)id|seq|no|code)$/i.test(field) || (!shownAs[field] && /number$/i.test(field));

/** How Kingdee marks a cell that is merged with the one above. Its database also stores empty text so. */
export const isSpace = (cell: Cell | undefined): boolean => typeof cell === 'string' && /^\s+$/.test(cell);

/** Without a key, rows are numbered within each value of the first column that is no number or flag. */
export function keyFieldsOf(query: ReportQuery): string[] {
  const { key, shownAs } = query;
  if (key.length > 0) return key;
  const own = ownFields(query);
  return [own.find((field) => (shownAs[field] ?? 'date') === 'date') ?? own[0]!];
}
