// The statements that make and alter tables, and those that read the catalog for a copy.
import { defineColumn, type ColumnDefinition } from './columns.js';
import { SqlError } from './errors.js';
import { NAME, parameter, shapeWith, unquote, type Parts, type Plan, type Planner } from './shapes.js';
import { columnOf, type Store, type Table } from './store.js';
import type { ResultSet } from './tokens.js';

const TYPE = String.raw`bit|bigint|date|datetime2\([0-7]\)|decimal\(\d+,\d+\)|nvarchar\((?:\d+|max)\)`;
const COLUMN = String.raw`(${NAME}) (${TYPE})(?: COLLATE (\w+))? (NOT )?NULL`;
const TEXT = "N'(?:[^']|'')*'";

const PATTERNS = {
  table: NAME,
  name: NAME,
  column: COLUMN,
  columns: `${COLUMN}(?:, ${COLUMN})*`,
  names: `${NAME}(?:, ${NAME})*`,
  unique: '(?:UNIQUE )?',
  filter: `(?: WHERE ${NAME} IS NOT NULL(?: AND ${NAME} IS NOT NULL)*)?`,
  object: TEXT,
  label: TEXT,
  tableName: TEXT,
  level: `NULL, NULL|N'COLUMN', ${TEXT}`,
};
const shape = (template: string): RegExp => shapeWith(PATTERNS, template);

const namesIn = (text = ''): string[] => Array.from(text.matchAll(new RegExp(NAME, 'g')), ([name]) => unquote(name));
const textIn = (text = ''): string => text.slice(2, -1).replaceAll("''", "'");
const bracketed = (name: string): string => `[${name.replaceAll(']', ']]')}]`;

function columnsIn(text = ''): [string, ColumnDefinition][] {
  return Array.from(text.matchAll(new RegExp(COLUMN, 'g')), ([, name, type, collation, not]) => [
    unquote(name),
    { type, collation, notNull: Boolean(not), indexed: false } as ColumnDefinition,
  ]);
}

const altering =
  (change: (table: Table, parts: Parts, store: Store) => void): Planner =>
  (parts, store) => {
    const table = store.table(parts.table ? unquote(parts.table) : textIn(parts.tableName));
    return { kind: 'define', table, run: () => change(table, parts, store) };
  };

const createTable: Planner = (parts, store) => ({
  kind: 'define',
  run() {
    const name = unquote(parts.table);
    const columns = Object.fromEntries(columnsIn(parts.columns));
    const key = columns[unquote(parts.name)];
    if (!key?.notNull) throw new SqlError(8111, 'Cannot define a PRIMARY KEY constraint on a nullable column.');
    if (key.type.endsWith('(max)')) throw new SqlError(1919, 'A column is of a type that is invalid for a key.');
    store.createTable({ name, columns });
    store.addIndex(store.table(name), { name: `PK_${name}`, columns: namesIn(parts.name), unique: true });
  },
});

const addColumns = altering((table, { columns }, store) => {
  for (const [name, definition] of columnsIn(columns)) store.addColumn(table, defineColumn(name, definition, false));
});

/** Of the columns in an index, only a text may change, and only in length. */
const alterColumn = altering((table, { column: text }, store) => {
  const [[name, definition]] = columnsIn(text) as [[string, ColumnDefinition]];
  const [now, next] = [columnOf(table, name), defineColumn(name, definition, false)];
  const onlyGrows =
    now.type === next.type && now.type.includes('var') && now.collation === next.collation && next.bytes >= now.bytes;
  const index = table.indexes.find(({ columns, filtered }) => columns.includes(now.name) && (filtered || !onlyGrows));
  if (index) throw new SqlError(5074, `The index '${index.name}' is dependent on column '${name}'.`);
  store.alterColumn(table, next);
});

const createIndex = altering((table, { name, names, unique, filter }, store) => {
  const columns = namesIn(names).map((column) => columnOf(table, column));
  if (columns.some(({ bytes }) => bytes === -1))
    throw new SqlError(1919, 'A column is of a type that is invalid for a key.');
  store.addIndex(table, {
    name: unquote(name),
    columns: columns.map(({ name }) => name),
    unique: Boolean(unique),
    filtered: Boolean(filter),
  });
});

const describing = (mayExist: boolean): Planner =>
  altering((table, { level = '', label }) => {
    if (level.startsWith('NULL')) return;
    const { name } = columnOf(table, textIn(level.slice("N'COLUMN', ".length)));
    const column = table.columns.find((one) => one.name === name)!;
    if (column.description !== undefined && !mayExist) throw new SqlError(15_233, 'The property exists already.');
    column.description = textIn(label);
  });

const answer = (...results: ResultSet[]): Plan => ({ kind: 'describe', results });

const catalog: Planner = (_, store, parameters) => {
  const found = store.find(unquote(String(parameter(parameters, '@table'))));
  const table = found?.view ? undefined : found;
  return answer(
    {
      columns: {
        ...({ name: 'text', table: 'text', type: 'text', bytes: 'int', digits: 'int', scale: 'int' } as const),
        ...({ nullable: 'bit', collation: 'text', codePage: 'int', comment: 'text', filled: 'int' } as const),
      },
      rows: (table?.columns ?? []).map(
        ({ name, type, bytes, digits, scale, nullable, collation, codePage, description }) => {
          return [name, table!.name, type, bytes, digits, scale, nullable, collation, codePage, description ?? null, 0];
        },
      ),
    },
    {
      columns: { id: 'int', unique: 'bit', filter: 'text', column: 'text' },
      rows: (table?.indexes ?? []).flatMap(({ columns, unique, filtered }, id) => {
        const filter = filtered ? `(${columns.map((name) => `${bracketed(name)} IS NOT NULL`).join(' AND ')})` : null;
        return columns.map((column) => [id + 1, unique, filter, column]);
      }),
    },
  );
};

const mayEndSessions = ({ lacking }: Store): boolean =>
  !lacking.has('VIEW SERVER STATE') && !lacking.has('ALTER ANY CONNECTION');

/** Its readers never wait, as under READ_COMMITTED_SNAPSHOT. */
const facts: Planner = (_, store) =>
  answer({
    columns: { version: 'text', schema: 'text', readOnly: 'bit', snapshots: 'bit', mayEndSessions: 'int' },
    rows: [['11.0.0.0', 'dbo', false, true, Number(mayEndSessions(store))]],
  });

const privilege: Planner = (_, { lacking }, parameters) =>
  answer({ columns: { held: 'int' }, rows: [[Number(!lacking.has(String(parameter(parameters, '@privilege'))))]] });

const killHolder: Planner = (_, store, parameters) => ({
  kind: 'kill',
  table: mayEndSessions(store) ? store.find(unquote(String(parameter(parameters, '@table')))) : undefined,
});

const SCHEMA = 'DECLARE @schema sysname = OBJECT_SCHEMA_NAME(OBJECT_ID({object}));';
const PLACE = "N'SCHEMA', @schema, N'TABLE', {tableName}, {level}";
const property = (how: string): string => `EXEC sys.sp_${how}extendedproperty N'MS_Description', {label}, ${PLACE}`;
const MAY_END_SESSIONS = `HAS_PERMS_BY_NAME(NULL, NULL, 'VIEW SERVER STATE') = 1
  AND HAS_PERMS_BY_NAME(NULL, NULL, 'ALTER ANY CONNECTION') = 1`;

export const DEFINITIONS: [RegExp, Planner][] = [
  [shape('CREATE TABLE {table} ({columns}, PRIMARY KEY ({name}))'), createTable],
  [shape('ALTER TABLE {table} ADD {columns}'), addColumns],
  [shape('ALTER TABLE {table} ALTER COLUMN {column}'), alterColumn],
  [shape('CREATE {unique}INDEX {name} ON {table} ({names}){filter}'), createIndex],
  [shape(`${SCHEMA} ${property('add')}`), describing(false)],
  [
    shape(`${SCHEMA} IF EXISTS (SELECT 1 FROM sys.fn_listextendedproperty(N'MS_Description', ${PLACE}))
      ${property('update')} ELSE ${property('add')}`),
    describing(true),
  ],
  [
    shape(`SELECT c.name, OBJECT_NAME(c.object_id) AS [table], TYPE_NAME(c.system_type_id) AS [type], c.max_length AS [bytes],
      c.precision AS [digits], c.scale, c.is_nullable AS [nullable], c.collation_name AS [collation],
      CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int) AS [codePage], CAST(p.value AS nvarchar(4000)) AS [comment],
      CASE WHEN c.default_object_id <> 0 OR c.is_identity = 1 OR c.is_computed = 1
      OR TYPE_NAME(c.system_type_id) = 'timestamp' THEN 1 ELSE 0 END AS [filled]
      FROM sys.columns AS c LEFT JOIN sys.extended_properties AS p
      ON p.class = 1 AND p.major_id = c.object_id AND p.minor_id = c.column_id AND p.name = 'MS_Description'
      WHERE c.object_id = OBJECT_ID(@table, 'U') ORDER BY c.column_id;
      SELECT i.index_id AS [id], i.is_unique AS [unique], i.filter_definition AS [filter],
      COL_NAME(k.object_id, k.column_id) AS [column]
      FROM sys.indexes AS i JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
      WHERE i.object_id = OBJECT_ID(@table, 'U') AND i.is_disabled = 0 AND i.is_hypothetical = 0 AND k.key_ordinal > 0
      ORDER BY i.index_id, k.key_ordinal`),
    catalog,
  ],
  [
    shape(`SELECT CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(128)) AS [version], SCHEMA_NAME() AS [schema],
      d.is_read_only AS [readOnly], d.is_read_committed_snapshot_on AS [snapshots],
      CASE WHEN ${MAY_END_SESSIONS} THEN 1 ELSE 0 END AS [mayEndSessions] FROM sys.databases AS d WHERE d.name = DB_NAME()`),
    facts,
  ],
  [shape('SELECT HAS_PERMS_BY_NAME(@on, @kind, @privilege) AS [held]'), privilege],
  [
    shape(`DECLARE @kill nvarchar(20); IF ${MAY_END_SESSIONS}
      SELECT @kill = N'KILL ' + CAST(s.session_id AS nvarchar(10))
      FROM sys.dm_tran_locks AS l JOIN sys.dm_exec_sessions AS s ON s.session_id = l.request_session_id
      WHERE l.resource_type = 'OBJECT' AND l.resource_database_id = DB_ID() AND l.resource_associated_entity_id = OBJECT_ID(@table)
      AND l.request_mode = 'X' AND l.request_status = 'GRANT' AND s.program_name = 'kdflow' AND s.login_name = SUSER_SNAME();
      IF @kill IS NOT NULL EXEC (@kill)`),
    killHolder,
  ],
];
