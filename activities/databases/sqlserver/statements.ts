import mssql from 'mssql';
import { quote, type KeyedTable } from './table.js';
import { keyToSend } from './values.js';

/** Far below the 5,000 locks that make SQL Server lock a table. */
export const KEYS_PER_STATEMENT = 1000;
/** Each takes three of a call's 2,100 parameters. */
export const ROWS_PER_UPDATE = 500;

/** In a deadlock with the database's own users, kdflow is the one to give way. */
const GIVE_WAY = 'SET DEADLOCK_PRIORITY LOW;';

/** As the table holds them, with any padding. */
export interface KeyedValue {
  key: string;
  value: string | null;
}

export interface ValueUpdate {
  key: string;
  /** What the row must still hold, by `sameValue`. */
  expected: string | null;
  /** Null clears the column: to NULL, or to '' where it allows no NULL. */
  value: string | null;
}

export function inGroups<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

/** Converted by the server, so that neither a big integer nor a code page depends on the driver. */
export function rowColumns({ key, value }: KeyedTable): string {
  const asText = (column: string) => `CAST(t.${quote(column)} AS nvarchar(max))`;
  return `${asText(key.name)} AS [key], ${asText(value.name)} AS [value]`;
}

/** Brings the key to the column's type and collation. The other way round, the server could not use its index. */
function keysMatch({ key }: KeyedTable): string {
  const column = `t.${quote(key.name)}`;
  if (key.kind === 'integer') return `${column} = v.k`;
  if (key.kind === 'guid') return `${column} = CAST(v.k AS uniqueidentifier)`;
  const collated = `v.k COLLATE ${key.collation}`;
  return `${column} = ${key.codePage === undefined ? collated : `CAST(${collated} AS ${key.type})`}`;
}

export function textType(text: string | null): mssql.ISqlType {
  return mssql.NVarChar((text?.length ?? 0) > 4000 ? mssql.MAX : 4000);
}

function bindKeys(request: mssql.Request, table: KeyedTable, keys: string[]): void {
  keys.forEach((key, n) => {
    request.input(`k${n}`, table.key.kind === 'integer' ? mssql.BigInt() : textType(key), keyToSend(table, key));
  });
}

/** The rows of each key, in the order of `keys`. `lock` asks to keep other writers off until the transaction ends. */
export async function selectRows(
  request: mssql.Request,
  table: KeyedTable,
  keys: string[],
  lock = false,
): Promise<KeyedValue[][]> {
  bindKeys(request, table, keys);
  const { recordset } = await request.query<KeyedValue & { n: number }>(`${GIVE_WAY}
    SELECT v.n, ${rowColumns(table)}
    FROM (VALUES ${keys.map((_, n) => `(${n}, @k${n})`).join(', ')}) AS v (n, k)
    JOIN ${table.name} AS t ${lock ? 'WITH (UPDLOCK, ROWLOCK)' : ''} ON ${keysMatch(table)}`);
  const rows = keys.map((): KeyedValue[] => []);
  for (const { n, key, value } of recordset) rows[n]?.push({ key, value });
  return rows;
}

/**
 * Changes only rows that still hold what is expected, and returns how many. The condition is `sameValue` in T-SQL,
 * whatever the column's collation, and it holds where an engine ignores lock hints.
 */
export async function updateRows(request: mssql.Request, table: KeyedTable, rows: ValueUpdate[]): Promise<number> {
  const keys = rows.map((row) => row.key);
  const column = quote(table.value.name);
  const empty = table.value.nullable ? null : '';
  bindKeys(request, table, keys);
  rows.forEach(({ value, expected }, n) => {
    request.input(`x${n}`, textType(value), value ?? empty).input(`o${n}`, textType(expected), expected ?? '');
  });
  // The driver's own counts will not do: triggers add to them, and NOCOUNT hides them.
  const { recordsets } = await request.query<{ changed: number }>(`${GIVE_WAY}
    UPDATE t SET ${column} = v.x
    FROM (VALUES ${rows.map((_, n) => `(@k${n}, @x${n}, @o${n})`).join(', ')}) AS v (k, x, o)
    JOIN ${table.name} AS t ON ${keysMatch(table)}
    WHERE COALESCE(CAST(t.${column} AS nvarchar(max)), N'') COLLATE Latin1_General_BIN2 = v.o;
    SELECT @@ROWCOUNT AS [changed]`);
  // A trigger may return rows of its own first.
  return recordsets.at(-1)![0]!.changed;
}
