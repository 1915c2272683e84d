import { collate, comparable, toStored, type Value } from './columns.js';
import { COPY_STATEMENTS } from './copy-statements.js';
import { DEFINITIONS } from './definitions.js';
import { notUnderstood, SqlError } from './errors.js';
import type { Parameters } from './requests.js';
import {
  listed,
  NAME,
  parameter,
  shapeWith,
  unquote,
  valuesList,
  type Parts,
  type Plan,
  type Planner,
} from './shapes.js';
import { bothForms, columnOf, type Store } from './store.js';
import type { ResultSet } from './tokens.js';

const PATTERNS: Record<string, string> = {
  table: `(?:${NAME}\\.)?${NAME}`,
  key: NAME,
  value: NAME,
  rows: String.raw`\([@\w]+(?:, @\w+)+\)(?:, \([@\w]+(?:, @\w+)+\))*`,
  sentKey: String.raw`v\.k|v\.k COLLATE \w+|CAST\(v\.k COLLATE \w+ AS (?:var)?char\(\w+\)\)|CAST\(v\.k AS uniqueidentifier\)`,
  collation: String.raw`\w+`,
  isSet: `IS NOT NULL|<> ''`,
};

const shape = (template: string): RegExp => shapeWith(PATTERNS, template);

/** The table and its key, as SQLite names and compares them. */
function resolve(parts: Parts, store: Store) {
  const table = store.table(unquote(parts.table));
  const column = columnOf(table, unquote(parts.key));
  const key = `t.${column.compared}`;
  return {
    table,
    from: `${table.storage} AS t`,
    key,
    keyColumn: column.storage,
    keyText: `CAST(t.${column.storage} AS TEXT)`,
    hasKey: `${key} ${parts.isSet}`,
    /** A key that the client sent, in the form that `key` has. */
    sent(value: Value = null): Value {
      const collation = /COLLATE (\w+)/.exec(parts.sentKey ?? '')?.[1];
      if (collation && collation !== column.collation) throw notUnderstood("a collation other than the column's");
      if ((typeof value === 'string') === column.type.endsWith('int')) {
        throw new SqlError(245, `Conversion failed for the value '${value}'.`);
      }
      return comparable(column, value);
    },
  };
}

const describe: Planner = (_, store, parameters) => {
  const table = store.find(unquote(String(parameter(parameters, '@table'))));
  const shown = table?.view ? undefined : table;
  const columns: ResultSet = {
    columns: {
      ...({ name: 'text', type: 'text', bytes: 'int', digits: 'int', scale: 'int', nullable: 'bit' } as const),
      ...({ computed: 'bit', collation: 'text', codePage: 'int', mayUpdate: 'int', isTable: 'int' } as const),
    },
    rows: (table?.columns ?? []).map(({ name, type, bytes, digits, scale, nullable, collation, codePage }) => {
      return [name, type, bytes, digits, scale, nullable, false, collation, codePage, 1, shown ? 1 : 0];
    }),
  };
  const indexes: ResultSet = {
    columns: { name: 'text', filter: 'text' },
    rows: (shown?.columns ?? []).filter(({ indexed }) => indexed).map(({ name }) => [name, null]),
  };
  const triggers: ResultSet = {
    columns: { name: 'text' },
    rows: shown?.trigger || shown?.logsTo ? [[`${shown.name}_updated`]] : [],
  };
  return { kind: 'describe', table, results: [columns, indexes, triggers] };
};

function selectByKey(kind: 'select' | 'lock'): Planner {
  return (parts, store, parameters) => {
    const target = resolve(parts, store);
    const list = valuesList(listed(parts, parameters).map(([n = null, key]) => [n, target.sent(key)]));
    // Nothing orders the result, so it comes back in an order that a client is unlikely to assume.
    const sql = `SELECT v.column1, ${target.keyText}, t.${columnOf(target.table, unquote(parts.value)).storage}
      FROM ${list.sql} CROSS JOIN ${target.from} ON ${target.key} = v.column2 ORDER BY 1 DESC`;
    return { kind, table: target.table, query: { ...list, sql }, columns: { n: 'int', key: 'text', value: 'text' } };
  };
}

/** Its query gives the key of each row that it changed. Without a collation, it has no condition on the old value. */
const update: Planner = (parts, store, parameters) => {
  const target = resolve(parts, store);
  const { trigger = (value) => value } = target.table;
  const { collation } = parts;
  const column = columnOf(target.table, unquote(parts.value));
  const list = valuesList(
    listed(parts, parameters).map(([key, value = null, old = null]) => [
      target.sent(key),
      ...bothForms(column, trigger(toStored(column, value))),
      collation && old !== null ? collate(collation, String(old)) : null,
    ]),
  );
  const condition = collation ? `collated('${collation}', COALESCE(t.${column.storage}, '')) = v.column4` : 'TRUE';
  const sql = `UPDATE ${target.from} SET ${column.storage} = v.column2, ${column.compared} = v.column3 FROM ${list.sql}
    WHERE ${target.key} = v.column1 AND ${condition} RETURNING CAST(${target.keyColumn} AS TEXT)`;
  return { kind: 'update', table: target.table, query: { ...list, sql } };
};

const repeatedKeys: Planner = (parts, store, parameters) => {
  const { table, from, key, keyText, hasKey } = resolve(parts, store);
  const sql = `SELECT ${keyText}, COUNT(*) FROM ${from} WHERE ${hasKey}
    GROUP BY ${key} HAVING COUNT(*) > 1 ORDER BY ${key} LIMIT ?`;
  const values = [Number(parameter(parameters, '@limit'))];
  return { kind: 'select', table, query: { sql, values }, columns: { key: 'text', rows: 'int' } };
};

const filledRows: Planner = (parts, store, parameters) => {
  const { table, from, key, keyText, hasKey } = resolve(parts, store);
  const value = `t.${columnOf(table, unquote(parts.value)).storage}`;
  const sql = `SELECT ${keyText}, ${value} FROM ${from} WHERE ${hasKey} AND rtrim(${value}) <> ''
    ORDER BY ${key} DESC LIMIT ?`;
  const values = [Number(parameter(parameters, '@limit'))];
  return { kind: 'select', table, query: { sql, values }, columns: { key: 'text', value: 'text' } };
};

const KEY = 'CAST(t.{key} AS nvarchar(max)) AS [key]';
const ROW = `${KEY}, CAST(t.{value} AS nvarchar(max)) AS [value]`;
const BY_KEY = `SELECT v.n, ${ROW} FROM (VALUES {rows}) AS v (n, k) JOIN {table} AS t`;
const UPDATE = `UPDATE t SET {value} = v.x FROM (VALUES {rows}) AS v (k, x, o) JOIN {table} AS t ON t.{key} = {sentKey}`;
const STILL_OLD = `WHERE COALESCE(CAST(t.{value} AS nvarchar(max)), N'') COLLATE {collation} = v.o`;
const COUNT = 'SELECT @@ROWCOUNT AS [changed]';

/** SQLite runs much that SQL Server refuses, and gives some of it another meaning, so only these are let through. */
const KNOWN: [RegExp, Planner][] = [
  [shape('SELECT 1;'), () => ({ kind: 'ping', results: [{ columns: { '': 'int' }, rows: [[1]] }] })],
  [
    shape(`SELECT c.name, TYPE_NAME(c.system_type_id) AS [type], c.max_length AS [bytes], c.precision AS [digits],
      c.scale, c.is_nullable AS [nullable], c.is_computed AS [computed], c.collation_name AS [collation],
      CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int) AS [codePage],
      HAS_PERMS_BY_NAME(@table, 'OBJECT', 'UPDATE', QUOTENAME(c.name), 'COLUMN') AS [mayUpdate],
      OBJECTPROPERTY(c.object_id, 'IsTable') AS [isTable]
      FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(@table);
      SELECT c.name, i.filter_definition AS [filter] FROM sys.indexes AS i
      JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.key_ordinal = 1
      JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
      WHERE i.object_id = OBJECT_ID(@table) AND i.is_disabled = 0 AND i.is_hypothetical = 0;
      SELECT g.name FROM sys.triggers AS g WHERE g.parent_id = OBJECT_ID(@table) AND g.is_disabled = 0
      AND COALESCE(OBJECTPROPERTY(g.object_id, 'ExecIsUpdateTrigger'), 1) = 1`),
    describe,
  ],
  [shape(`${BY_KEY} ON t.{key} = {sentKey}`), selectByKey('select')],
  [shape(`${BY_KEY} WITH (UPDLOCK, ROWLOCK) ON t.{key} = {sentKey}`), selectByKey('lock')],
  [shape(`${UPDATE} ${STILL_OLD}; ${COUNT}`), update],
  [shape(`${UPDATE}; ${COUNT}`), update],
  [
    shape(`SELECT TOP (@limit) ${KEY}, COUNT(*) AS [rows] FROM {table} AS t WHERE t.{key} {isSet}
      GROUP BY t.{key} HAVING COUNT(*) > 1 ORDER BY t.{key}`),
    repeatedKeys,
  ],
  [
    shape(`SELECT TOP (@limit) ${ROW} FROM {table} AS t WHERE t.{key} {isSet} AND t.{value} <> ''
      ORDER BY t.{key} DESC`),
    filledRows,
  ],
  ...COPY_STATEMENTS,
  ...DEFINITIONS,
];

export function plan(sql: string, parameters: Parameters, store: Store): Plan {
  for (const [pattern, planner] of KNOWN) {
    const match = pattern.exec(sql);
    if (match) return planner(match.groups ?? {}, store, parameters);
  }
  throw notUnderstood(`this statement: ${sql}`);
}
