// What a table looks like now, read from information_schema.
import type { Sql } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';

/** What a column can hold exactly. Floats, timestamps, enums and blobs are `other`. */
export type Capacity =
  | { family: 'text'; characters: number; bytes: number; keepsTrailingSpaces: boolean }
  | { family: 'number'; wholeDigits: number; scale: number; min?: bigint; max?: bigint }
  | { family: 'datetime'; decimals: number }
  | { family: 'date' }
  | { family: 'other' };

export interface ColumnShape {
  name: string;
  /** As in DDL. */
  type: string;
  capacity: Capacity;
  charset: string | null;
  collation: string | null;
  nullable: boolean;
  hasDefault: boolean;
  autoIncrement: boolean;
  generated: boolean;
  comment: string;
}

export interface IndexShape {
  name: string;
  unique: boolean;
  /** In lower case. A column of which only a prefix is indexed is listed as `name(length)`. */
  columns: string[];
}

export interface TableShape {
  isView: boolean;
  engine: string;
  /** By name in lower case. */
  columns: Map<string, ColumnShape>;
  indexes: IndexShape[];
}

const INTEGER_BITS: Record<string, number> = { tinyint: 8, smallint: 16, mediumint: 24, int: 32, bigint: 64 };

/** `database` is another on the same server. */
export async function readTableShape(db: Sql, table: string, database?: string): Promise<TableShape | undefined> {
  const thisTable = `TABLE_SCHEMA = ${database ? '?' : 'DATABASE()'} AND TABLE_NAME = ?`;
  const names = database ? [database, table] : [table];
  const [found] = await db.rows<{ type: string; engine: string }>(
    `SELECT TABLE_TYPE AS type, ENGINE AS engine FROM information_schema.TABLES WHERE ${thisTable}`,
    names,
  );
  if (!found) return undefined;
  const columns = await db.rows<ColumnRow>(
    `SELECT COLUMN_NAME AS name, COLUMN_TYPE AS type, DATA_TYPE AS base, CHARACTER_SET_NAME AS charset,
      CHARACTER_MAXIMUM_LENGTH AS characters, CHARACTER_OCTET_LENGTH AS bytes, NUMERIC_PRECISION AS digits,
      NUMERIC_SCALE AS scale, DATETIME_PRECISION AS decimals, IS_NULLABLE AS nullable, COLUMN_DEFAULT AS fallback,
      EXTRA AS extra, COLUMN_COMMENT AS comment, COLLATION_NAME AS \`collation\`
    FROM information_schema.COLUMNS WHERE ${thisTable} ORDER BY ORDINAL_POSITION`,
    names,
  );
  const parts = await db.rows<{ name: string; repeats: string; part: string | null; prefix: string | null }>(
    `SELECT INDEX_NAME AS name, NON_UNIQUE AS repeats, COLUMN_NAME AS part, SUB_PART AS prefix
    FROM information_schema.STATISTICS WHERE ${thisTable} ORDER BY INDEX_NAME, SEQ_IN_INDEX`,
    names,
  );
  const indexes = new Map<string, IndexShape>();
  for (const { name, repeats, part, prefix } of parts) {
    if (!indexes.has(name)) indexes.set(name, { name, unique: Number(repeats) === 0, columns: [] });
    indexes.get(name)!.columns.push(`${part?.toLowerCase() ?? '(expression)'}${prefix ? `(${prefix})` : ''}`);
  }
  return {
    isView: found.type === 'VIEW',
    engine: found.engine,
    columns: new Map(columns.map((row) => [row.name.toLowerCase(), columnShape(row)])),
    indexes: [...indexes.values()],
  };
}

/** The tables whose foreign keys point at this one. */
export async function referringTables(db: Sql, table: string): Promise<string[]> {
  const rows = await db.rows<{ name: string }>(
    `SELECT DISTINCT TABLE_NAME AS name FROM information_schema.KEY_COLUMN_USAGE
    WHERE REFERENCED_TABLE_SCHEMA = DATABASE() AND REFERENCED_TABLE_NAME = ?`,
    [table],
  );
  return rows.map(({ name }) => name);
}

export function integerCapacity(bits: number, unsigned = false): Capacity {
  const max = 2n ** BigInt(unsigned ? bits : bits - 1) - 1n;
  return { family: 'number', wholeDigits: String(max).length, scale: 0, min: unsigned ? 0n : -max - 1n, max };
}

type ColumnRow = Record<'name' | 'type' | 'base' | 'nullable' | 'extra' | 'comment', string> &
  Record<
    'charset' | 'collation' | 'characters' | 'bytes' | 'digits' | 'scale' | 'decimals' | 'fallback',
    string | null
  >;

function columnShape(row: ColumnRow): ColumnShape {
  return {
    name: row.name,
    type: row.type,
    capacity: capacityOf(row),
    charset: row.charset,
    collation: row.collation,
    nullable: row.nullable === 'YES',
    hasDefault: row.fallback !== null,
    autoIncrement: row.extra.includes('auto_increment'),
    generated: /(VIRTUAL|STORED) GENERATED/.test(row.extra),
    comment: row.comment,
  };
}

function capacityOf({ base, type, characters, bytes, digits, scale, decimals }: ColumnRow): Capacity {
  const bits = INTEGER_BITS[base];
  if (bits) return integerCapacity(bits, type.includes('unsigned'));
  if (base === 'decimal')
    return { family: 'number', wholeDigits: Number(digits) - Number(scale), scale: Number(scale) };
  if (base === 'datetime') return { family: 'datetime', decimals: Number(decimals) };
  if (base === 'date') return { family: 'date' };
  if (!/(char|text)$/.test(base)) return { family: 'other' };
  return { family: 'text', characters: Number(characters), bytes: Number(bytes), keepsTrailingSpaces: base !== 'char' };
}

export const isBinary = ({ type }: ColumnShape): boolean =>
  /^(\w*blob|\w*binary|bit|geom|\w*point|\w*linestring|\w*polygon)/.test(type);

/** MySQL prints a FLOAT with too few digits to give the same one again. */
export function asText(column: ColumnShape): string {
  const name = quoteName(column.name);
  return isBinary(column) ? `HEX(${name})` : `CAST(${name}${column.type.startsWith('float') ? ' + 0e0' : ''} AS CHAR)`;
}
