import mssql from 'mssql';
import { withPool, type SqlServer } from './pool.js';
import { inGroups, KEYS_PER_STATEMENT, rowColumns, selectRows, type KeyedValue } from './statements.js';
import { quote, type KeyedTable } from './table.js';
import { whyBadKey } from './values.js';

export interface RepeatedKey {
  key: string;
  rows: number;
}

/**
 * All rows of each key, under the key as it was given. One that `whyBadKey` faults has none, and is never sent.
 * `lock` waits for other writers, even where the database gives readers a snapshot.
 */
export async function readRows(
  server: SqlServer,
  table: KeyedTable,
  keys: string[],
  lock = false,
): Promise<Map<string, KeyedValue[]>> {
  const found = new Map(keys.map((key): [string, KeyedValue[]] => [key, []]));
  const good = [...found.keys()].filter((key) => !whyBadKey(table, key));
  for (const group of inGroups(good, KEYS_PER_STATEMENT)) {
    const rows = await withPool(server, table.name, (pool) => selectRows(pool.request(), table, group, lock));
    group.forEach((key, n) => found.set(key, rows[n] ?? []));
  }
  return found;
}

async function selectTop<T>(server: SqlServer, table: KeyedTable, limit: number, rest: string): Promise<T[]> {
  const { recordset } = await withPool(server, table.name, (pool) =>
    pool.request().input('limit', mssql.Int(), limit).query<T>(`SELECT TOP (@limit) ${rest}`),
  );
  return [...recordset];
}

/** Rows with an empty key are left out, as no bill can claim them. */
function hasKey({ key }: KeyedTable): string {
  return `t.${quote(key.name)} ${key.kind === 'text' ? "<> ''" : 'IS NOT NULL'}`;
}

/** Examples of keys that several rows share; none when the key column is unique. */
export function findRepeatedKeys(server: SqlServer, table: KeyedTable, limit = 5): Promise<RepeatedKey[]> {
  const key = `t.${quote(table.key.name)}`;
  const query = `CAST(${key} AS nvarchar(max)) AS [key], COUNT(*) AS [rows]
    FROM ${table.name} AS t WHERE ${hasKey(table)} GROUP BY ${key} HAVING COUNT(*) > 1 ORDER BY ${key}`;
  return selectTop(server, table, limit, query);
}

/** Rows that already hold a value, from the highest key down. */
export function readFilledRows(server: SqlServer, table: KeyedTable, limit: number): Promise<KeyedValue[]> {
  const query = `${rowColumns(table)} FROM ${table.name} AS t
    WHERE ${hasKey(table)} AND t.${quote(table.value.name)} <> '' ORDER BY t.${quote(table.key.name)} DESC`;
  return selectTop(server, table, limit, query);
}
