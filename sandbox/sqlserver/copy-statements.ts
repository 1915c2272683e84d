// The statements that read and write whole rows, and the bulk load.
import { comparable, toStored, type Column, type Value } from './columns.js';
import { notUnderstood, SqlError } from './errors.js';
import type { BulkRows, Parameters } from './requests.js';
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
import { bothForms, columnOf, insertion, type Query, type Store, type Table } from './store.js';

const listOf = (item: string, between = ', '): string => `(?:${item})(?:${between}(?:${item}))*`;

const CELL = String.raw`t\.${NAME}`;
const WIDE = String.raw`(?:${CELL}|CAST\(${CELL} AS nvarchar\(max\)\))`;
const SHOWN = String.raw`${WIDE}|RTRIM\(${WIDE}\)|CONVERT\(nvarchar\(50\), ${CELL}, \d+\)`;
/** What follows a value that is cast to a column's type. */
const CAST = String.raw`(?: COLLATE \w+)? AS \w+(?:\([\w,]+\))?`;
const BYTES = String.raw`COALESCE\(CAST\((?:${CELL}|DATALENGTH\(${CELL}\)) AS varbinary\(8000\)\), 0x00\)`;
const BOUND = String.raw` AND t\.(${NAME}) (>=|>|<) CAST\((@\w+)(${CAST})\)`;

const PATTERNS = {
  table: NAME,
  by: NAME,
  cells: listOf(SHOWN),
  cast: CAST,
  rows: listOf(String.raw`\(${listOf(String.raw`@\w+`)}\)`),
  names: listOf(String.raw`c\d+`),
  changes: listOf(String.raw`${NAME} = v\.c\d+`),
  key: String.raw`c\d+`,
  bytes: listOf(BYTES, String.raw` \+ 0x1f \+ `),
  bounds: `(?:${BOUND})*`,
  limit: String.raw`\d+`,
  columns: listOf(String.raw`${NAME} nvarchar\((?:\d+|max)\)`),
};
const shape = (template: string): RegExp => shapeWith(PATTERNS, template);

const each = (text = '', pattern: string): RegExpExecArray[] => [...text.matchAll(new RegExp(pattern, 'g'))];
const columnIn = (table: Table, text = '') => columnOf(table, unquote(each(text, NAME)[0]![0]));

/** A value in the form that the column compares. A cast to another type or collation would have other rules. */
function castTo(column: Column, cast = '', value: Value): string | null {
  const [, collation = null, type] = /^(?: COLLATE (\w+))? AS (\w+)/.exec(cast)!;
  if (collation !== column.collation || type !== column.type)
    throw notUnderstood("a cast other than to the column's type");
  return comparable(column, toStored({ ...column, nullable: true }, value));
}

function where(table: Table, { by, cast, ...parts }: Parts, parameters: Parameters): Query {
  if (!by) return { sql: '', values: [] };
  const column = columnIn(table, by);
  const list = valuesList(listed(parts, parameters).map(([value = null]) => [castTo(column, cast, value)]));
  return { ...list, sql: `WHERE ${column.compared} IN (SELECT column1 FROM ${list.sql})` };
}

function selection(kind: 'select' | 'lock', table: Table, cells: string[], { sql, values }: Query): Plan {
  const query = { sql: `SELECT ${cells.join(', ')} FROM ${table.storage} ${sql}`, values };
  return { kind, table, query, columns: Object.fromEntries(cells.map((_, n) => [n, 'text'])) };
}

function shown(table: Table, cells?: string): string[] {
  return each(cells, SHOWN).map(([text]) => {
    const { type, storage, collation } = columnIn(table, text);
    const [, style] = /^CONVERT.*, (\d+)\)$/s.exec(text) ?? [];
    const exactStyle = { money: '2', datetime: '121', datetime2: '121', date: '121' }[type] ?? '0';
    if (style !== (collation ? undefined : exactStyle)) throw notUnderstood(`this way to show a ${type}`);
    return text.startsWith('RTRIM') ? `CAST(rtrim(${storage}) AS BLOB)` : `CAST(${storage} AS BLOB)`;
  });
}

const read =
  (kind: 'select' | 'lock'): Planner =>
  (parts, store, parameters) => {
    const table = store.table(unquote(parts.table));
    const { sql, values } = where(table, parts, parameters);
    // Nothing orders the result, so it comes back in an order that a client is unlikely to assume.
    return selection(kind, table, shown(table, parts.cells), { sql: `${sql} ORDER BY rowid DESC`, values });
  };

const summarise: Planner = (parts, store, parameters) => {
  const table = store.table(unquote(parts.table));
  const bytes = each(parts.bytes, BYTES).map(([text]) => {
    const { storage } = columnIn(table, text);
    const value = text.includes('(DATALENGTH(t.') ? `length(${storage})` : storage;
    return `IIF(${storage} IS NULL, '00', hex(${value}))`;
  });
  const sum = `CAST(SUM(CAST(digest(${bytes.join(" || '1f' || ")}) AS INTEGER)) AS TEXT)`;
  return selection('select', table, ['COUNT(*)', sum], where(table, parts, parameters));
};

const distinct: Planner = (parts, store, parameters) => {
  const table = store.table(unquote(parts.table));
  const { compared, name } = columnIn(table, parts.by);
  if (columnIn(table, parts.cells).name !== name) throw new SqlError(8120, 'A column is not in the GROUP BY clause.');
  const bounds = each(parts.bounds, BOUND).map(([, name, sign, variable, cast]) => {
    const column = columnIn(table, name);
    return { sql: ` AND ${column.compared} ${sign} ?`, value: castTo(column, cast, parameter(parameters, variable!)) };
  });
  const sql = `WHERE ${compared} IS NOT NULL${bounds.map(({ sql }) => sql).join('')}
    GROUP BY ${compared} ORDER BY ${compared} LIMIT ${parts.limit}`;
  return selection('select', table, shown(table, parts.cells), { sql, values: bounds.map(({ value }) => value) });
};

const whereNull: Planner = (parts, store) => {
  const table = store.table(unquote(parts.table));
  const sql = `WHERE ${columnIn(table, parts.by).compared} IS NULL LIMIT ${parts.limit}`;
  return selection('select', table, shown(table, parts.cells), { sql, values: [] });
};

const update: Planner = (parts, store, parameters) => {
  const table = store.table(unquote(parts.table));
  const names = parts.names!.split(', ');
  const key = columnIn(table, parts.by);
  const changes = each(parts.changes, String.raw`(${NAME}) = v\.(c\d+)`).map(([, name, from]) => ({
    column: columnIn(table, name),
    at: names.indexOf(from!),
  }));
  const sets = changes.map(({ column }) => `${column.storage} = ?, ${column.compared} = ?`);
  const sql = `UPDATE ${table.storage} SET ${sets.join(', ')} WHERE ${key.compared} = ?`;
  const queries = listed(parts, parameters).map((row) => {
    if (row.length !== names.length) throw new SqlError(8158, "'v' has other columns than its column list.");
    const values = changes.flatMap(({ column, at }) => bothForms(column, row[at]!));
    return { sql, values: [...values, castTo(key, parts.cast, row[names.indexOf(parts.key!)]!)] };
  });
  return { kind: 'write', table, queries };
};

const remove: Planner = (parts, store, parameters) => {
  const table = store.table(unquote(parts.table));
  const { sql, values } = where(table, parts, parameters);
  return { kind: 'write', table, queries: [{ sql: `DELETE FROM ${table.storage} ${sql}`, values }] };
};

const lockTable: Planner = (parts, store) =>
  selection('lock', store.table(unquote(parts.table)), ['1'], { sql: 'LIMIT 1', values: [] });

const AMONG = 'WHERE t.{by} IN (SELECT CAST(v.k{cast}) FROM (VALUES {rows}) AS v (k))';
const SUMMARY = `SELECT CAST(COUNT_BIG(*) AS nvarchar(50)),
  CAST(SUM(CAST(CAST(HASHBYTES('MD5', CAST({bytes} AS varbinary(8000))) AS binary(4)) AS bigint)) AS nvarchar(50))
  FROM {table} AS t`;

export const COPY_STATEMENTS: [RegExp, Planner][] = [
  [shape(`SELECT {cells} FROM {table} AS t ${AMONG}`), read('select')],
  [shape(`SELECT {cells} FROM {table} AS t WITH (UPDLOCK, ROWLOCK) ${AMONG}`), read('lock')],
  [shape(SUMMARY), summarise],
  [shape(`${SUMMARY} ${AMONG}`), summarise],
  [
    shape(
      'SELECT TOP ({limit}) {cells} FROM {table} AS t WHERE t.{by} IS NOT NULL{bounds} GROUP BY t.{by} ORDER BY t.{by}',
    ),
    distinct,
  ],
  [shape('SELECT TOP ({limit}) {cells} FROM {table} AS t WHERE t.{by} IS NULL'), whereNull],
  [
    shape(
      'UPDATE t SET {changes} FROM (VALUES {rows}) AS v ({names}) JOIN {table} AS t ON t.{by} = CAST(v.{key}{cast})',
    ),
    update,
  ],
  [shape(`DELETE t FROM {table} AS t ${AMONG}`), remove],
  [shape('SELECT TOP (1) 1 FROM {table} WITH (TABLOCKX, HOLDLOCK)'), lockTable],
];

/** Without these options a load skips the table's constraints and triggers, and puts defaults in place of NULL. */
const INSERT_BULK = shape('insert bulk {table}({columns}) WITH (CHECK_CONSTRAINTS,FIRE_TRIGGERS,KEEP_NULLS)');

export type BulkLoad = (sent: BulkRows) => Plan;

/** Undefined if the batch is no INSERT BULK. Otherwise its rows follow in the next message. */
export function announceBulk(sql: string, store: Store): BulkLoad | undefined {
  const parts = INSERT_BULK.exec(sql)?.groups;
  if (!parts) return undefined;
  const table = store.table(unquote(parts.table));
  const targets = each(parts.columns, NAME).map(([name]) => columnIn(table, name));
  return ({ columns, rows }) => {
    const odd = targets.findIndex(
      ({ nullable, bytes }, n) => nullable !== columns[n]?.nullable || (bytes === -1) !== columns[n].isMax,
    );
    if (odd >= 0) throw new SqlError(4816, `Invalid column type from bcp client for colid ${odd + 1}.`);
    const queries = rows.map((row) =>
      insertion(table, Object.fromEntries(targets.map(({ name }, n) => [name, row[n]!]))),
    );
    return { kind: 'write', table, queries };
  };
}
