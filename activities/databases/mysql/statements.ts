// Building statements that carry many values.
import mysql from 'mysql2';
import type { Session, Stored } from './database.js';

export const quoteName = (name: string): string => mysql.escapeId(name, true);

/** In the sessions' character set and SQL mode, any other character stands for itself. */
const TO_ESCAPE = /['\\\0]/;

/** Undefined is NULL. */
export type Given = Stored | boolean | undefined | ReturnType<typeof mysql.raw>;

export const UTC_NOW: Given = mysql.raw('UTC_TIMESTAMP(3)');

export const literal = (value: Given): string =>
  typeof value === 'string' && !TO_ESCAPE.test(value) ? `'${value}'` : mysql.escape(value);

export const tuple = (values: Given[]): string => `(${values.map(literal).join(',')})`;

/** The server's clock, since the epoch. */
export const MICROSECONDS_NOW = `TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))`;

/** Room for the words around a list. */
const SPARE_BYTES = 16 * 1024;
/** A longer statement is no faster, and its text lives long enough to burden the garbage collector. */
const USUAL_BYTES = 400 * 1024;

export function fitsAlone(db: Session, item: string): boolean {
  return item.length * 3 < roomIn(db) || Buffer.byteLength(item) < roomIn(db);
}

function roomIn({ maxStatement }: Session): number {
  return maxStatement - Math.min(SPARE_BYTES, maxStatement / 4);
}

/** Groups items so that each group, joined by commas, fits in one statement. */
export function* inGroups<T>(db: Session, items: T[], bytesOf: (item: T) => number, most = 2000): Generator<T[]> {
  const room = Math.min(roomIn(db), USUAL_BYTES);
  let group: T[] = [];
  let bytes = 0;
  for (const item of items) {
    const size = bytesOf(item) + 1;
    if (group.length > 0 && (group.length === most || bytes + size > room)) {
      yield group;
      [group, bytes] = [[], 0];
    }
    group.push(item);
    bytes += size;
  }
  if (group.length > 0) yield group;
}

/** The same for plain pieces, each group joined and ready for `IN (...)` or `VALUES`. */
export function lists(db: Session, pieces: string[]): string[] {
  return Array.from(
    inGroups(db, pieces, (piece) => Buffer.byteLength(piece)),
    (group) => group.join(','),
  );
}

/** Runs one statement for each list that the pieces need, and adds up the rows matched. */
export async function runForLists(db: Session, pieces: string[], sql: (list: string) => string): Promise<number> {
  let matched = 0;
  for (const list of lists(db, pieces)) matched += await db.run(sql(list));
  return matched;
}

/** The rows of one query for each list that these values need. */
export async function rowsForLists<Row>(db: Session, values: Stored[], sql: (list: string) => string): Promise<Row[]> {
  const found: Row[][] = [];
  for (const list of lists(db, values.map(literal))) found.push(await db.rows<Row>(sql(list)));
  return found.flat();
}

/** `into` is the statement up to VALUES. A row that is text has been made by `tuple`. */
export async function insertAll(
  db: Session,
  into: string,
  rows: (Given[] | string)[],
  onDuplicate = '',
): Promise<void> {
  const pieces = rows.map((row) => (typeof row === 'string' ? row : tuple(row)));
  await runForLists(
    db,
    pieces,
    (list) => `${into} VALUES ${list}${onDuplicate && ` ON DUPLICATE KEY UPDATE ${onDuplicate}`}`,
  );
}

/** For `insertAll`: these columns of a row that is there already take their new values. */
export const renewing = (...columns: string[]): string => columns.map((name) => `${name} = VALUES(${name})`).join(', ');
