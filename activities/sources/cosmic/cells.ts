// Finds keys, lines and values in an API's rows.
import { DateTime } from 'luxon';
import { entriesOf, placeOf, type ApiQuery } from '../../../strategies/api-query.js';
import { Fault } from '../../runtime/fault.js';
import type { Cell } from '../source.js';
import { toWallTime } from '../wall-time.js';
import type { ApiRow } from './client.js';

const TIME = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)?)?$/;

/** A row's own value under a name in any letter case, or undefined if it lacks one. */
function valueOf(row: ApiRow, name: string): ApiRow[string] | undefined {
  if (Object.hasOwn(row, name)) return row[name];
  const wanted = name.toLowerCase();
  return Object.entries(row).find(([key]) => key.toLowerCase() === wanted)?.[1];
}

export function cellOf(row: ApiRow, name: string): Cell | undefined {
  const value = valueOf(row, name);
  return Array.isArray(value) ? undefined : value;
}

/** A bill, then its line, then that line's sub-line, as far down as the query's lineKey goes. */
export type Line = ApiRow[];

export function linesOf(query: ApiQuery, bill: ApiRow): Line[] {
  return entriesOf(query).reduce<Line[]>(
    (lines, entry) =>
      lines.flatMap((line) => {
        const rows = valueOf(line.at(-1)!, entry) ?? [];
        if (Array.isArray(rows)) return rows.map((row) => [...line, row]);
        const fix = "Begin lineKey with the name of the bill's entry, as in billentry.id.";
        throw new Fault('BadData', `${entry} of ${query.path} is not a list of lines. ${fix}`);
      }),
    [[bill]],
  );
}

/** Reads a field. Undefined where the row lacks it, or the line does not go down that far. */
export function readerOf(query: ApiQuery, field: string): (line: Line) => Cell | undefined {
  const { depth, name } = placeOf(query, field);
  return (line) => line[depth] && cellOf(line[depth], name);
}

export const isKey = (cell?: Cell): cell is string => typeof cell === 'string' && cell.trim() !== '';

export function keyOf({ billKey, path }: ApiQuery, row: ApiRow): string {
  const key = cellOf(row, billKey);
  if (isKey(key)) return key;
  const problem = `The billKey ${billKey} of ${path} is blank or missing in some rows.`;
  throw new Fault('BadData', `${problem} Use the API's primary key, usually id.`);
}

export function repeatedBill({ billKey, path }: ApiQuery): Fault {
  return new Fault(
    'BadData',
    `The billKey ${billKey} of ${path} is not unique: two rows have the same value. Use the API's primary key, ` +
      "usually id. If the API gives one flat row for each line, use the line's id as billKey, and no lineKey.",
  );
}

/** Gives any of Cosmic's spellings of a time as wall time in `timeZone`. Anything else is left for the mapper to judge. */
export function asWallTime(cell: Cell, timeZone: string): Cell {
  const [, date, time = '00:00:00', fraction = '', offset] = (typeof cell === 'string' && TIME.exec(cell)) || [];
  if (!date) return cell;
  const decimals = fraction.replace(/\.?0*$/, '');
  if (!offset) return `${date} ${time}${decimals}`;
  const instant = DateTime.fromISO(`${date}T${time}${offset}`);
  return instant.isValid ? toWallTime(instant.toMillis(), timeZone) + decimals : cell;
}

/** A header's time as wall time, or an empty text. */
export const timeOf = (row: ApiRow, date: string, timeZone: string): string =>
  String(asWallTime(cellOf(row, date) ?? '', timeZone));
