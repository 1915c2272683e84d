import mssql from 'mssql';
import { ofJobs } from '../../contract/catalogue/refusals.js';
import { Fault } from '../../runtime/fault.js';
import { withPool, type SqlServer } from './pool.js';

export interface TableNames {
  /** `T`, `schema.T`, or either with [brackets]. */
  table: string;
  keyColumn: string;
  column: string;
}

export interface IntegerColumn {
  kind: 'integer';
  name: string;
  type: string;
  min: bigint;
  max: bigint;
}

export interface GuidColumn {
  kind: 'guid';
  name: string;
  type: string;
}

export interface TextColumn {
  kind: 'text';
  name: string;
  /** As in a table's definition, such as `nvarchar(50)`. */
  type: string;
  /** UTF-16 units, or bytes where there is a code page. Infinity for `max`. */
  length: number;
  /** Absent for the Unicode types. */
  codePage?: number;
  collation: string;
  nullable: boolean;
}

/** A table, the column that identifies a row, and the column that kdflow fills. */
export interface KeyedTable {
  /** Quoted, ready for a statement. */
  name: string;
  key: IntegerColumn | GuidColumn | TextColumn;
  value: TextColumn;
  /** False when the server says that the user may not update the column. */
  mayUpdate: boolean;
  /** A view hides the indexes and triggers of the table behind it. */
  isView: boolean;
  /** Whether an index starts with the key column. */
  keyIndexed: boolean;
  /** The names of the triggers that an update sets off. */
  triggers: string[];
}

/** From sys.columns. */
export interface ColumnFacts {
  name: string;
  type: string;
  bytes: number;
  digits: number;
  scale: number;
  nullable: boolean;
  collation: string;
  codePage: number;
}

interface CatalogRow extends ColumnFacts {
  computed: boolean;
  mayUpdate: number | null;
  isTable: number | null;
}

/** The columns; the first column of each index; and the triggers, counting any whose event the server does not give. */
type Catalog = [CatalogRow[], { name: string; filter: string | null }[], { name: string }[]];

const CATALOG = `
  SELECT c.name, TYPE_NAME(c.system_type_id) AS [type], c.max_length AS [bytes], c.precision AS [digits], c.scale,
    c.is_nullable AS [nullable], c.is_computed AS [computed], c.collation_name AS [collation],
    CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int) AS [codePage],
    HAS_PERMS_BY_NAME(@table, 'OBJECT', 'UPDATE', QUOTENAME(c.name), 'COLUMN') AS [mayUpdate],
    OBJECTPROPERTY(c.object_id, 'IsTable') AS [isTable]
  FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(@table);

  SELECT c.name, i.filter_definition AS [filter] FROM sys.indexes AS i
  JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.key_ordinal = 1
  JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
  WHERE i.object_id = OBJECT_ID(@table) AND i.is_disabled = 0 AND i.is_hypothetical = 0;

  SELECT g.name FROM sys.triggers AS g WHERE g.parent_id = OBJECT_ID(@table) AND g.is_disabled = 0
    AND COALESCE(OBJECTPROPERTY(g.object_id, 'ExecIsUpdateTrigger'), 1) = 1`;

const BIGINT_MAX = 2n ** 63n - 1n;
const NAME_PART = String.raw`\[(?:[^\]]|\]\])+\]|[^.[\]]+`;
const TABLE_NAME = new RegExp(`^(?:(${NAME_PART})\\.)?(${NAME_PART})$`);

export function quote(identifier: string): string {
  return `[${identifier.replaceAll(']', ']]')}]`;
}

function unquote(name: string): string {
  return /^\[.+\]$/s.test(name) ? name.slice(1, -1).replaceAll(']]', ']') : name;
}

function quoteTable(table: string): string {
  const parts = TABLE_NAME.exec(table)?.slice(1);
  if (!parts) {
    const fix = 'Write "table" or "schema.table", with [brackets] round a name that holds a dot.';
    throw new Fault('Config', `"${table}" is not a table's name. ${fix}`);
  }
  return parts.flatMap((part) => (part ? quote(unquote(part)) : [])).join('.');
}

function findColumn(rows: CatalogRow[], table: string, setting: string): CatalogRow {
  const name = unquote(setting);
  const row = rows.find((c) => c.name === name) ?? rows.find((c) => c.name.toLowerCase() === name.toLowerCase());
  if (!row)
    throw new Fault('Config', `${table} has no column ${quote(name)}. Correct the name, or add the column.`, {
      reason: ofJobs.noTableOrColumn(table),
    });
  return row;
}

export function asText({ name, type, bytes, codePage, collation, nullable }: ColumnFacts): TextColumn | undefined {
  if (!/^n?(var)?char$/.test(type)) return undefined;
  const unicode = type.startsWith('n');
  const length = bytes === -1 ? Infinity : bytes / (unicode ? 2 : 1);
  const declared = `${type}(${bytes === -1 ? 'max' : length})`;
  return { kind: 'text', name, type: declared, length, collation, nullable, ...(!unicode && { codePage }) };
}

export function asInteger({ name, type, bytes, digits, scale }: ColumnFacts): IntegerColumn | undefined {
  if (type === 'tinyint') return { kind: 'integer', name, type, min: 0n, max: 255n };
  if (/^(small|big)?int$/.test(type)) {
    const limit = 2n ** BigInt(bytes * 8 - 1);
    return { kind: 'integer', name, type, min: -limit, max: limit - 1n };
  }
  if (!/^(decimal|numeric)$/.test(type) || scale !== 0) return undefined;
  // Keys are sent as bigint.
  const max = digits > 18 ? BIGINT_MAX : 10n ** BigInt(digits) - 1n;
  return { kind: 'integer', name, type: `${type}(${digits},0)`, min: -max, max };
}

function asGuid({ name, type }: CatalogRow): GuidColumn | undefined {
  return type === 'uniqueidentifier' ? { kind: 'guid', name, type } : undefined;
}

/** Reads how the two columns are defined. Whatever is missing or unsuitable is a fault that names it. */
export async function describeTable(server: SqlServer, names: TableNames): Promise<KeyedTable> {
  const name = quoteTable(names.table);
  const { recordsets } = await withPool(server, name, (pool) =>
    pool.request().input('table', mssql.NVarChar(4000), name).query(CATALOG),
  );
  const [rows, indexes, triggers] = recordsets as unknown as Catalog;
  if (rows.length === 0) {
    const { database, user } = server.settings;
    const fix = 'Correct the name (as "schema.table" if it is in another schema), or grant SELECT and UPDATE on it.';
    throw new Fault('Config', `The database "${database}" has no table ${name} that "${user}" can see. ${fix}`, {
      reason: ofJobs.noTableOrColumn(name),
    });
  }

  const keyRow = findColumn(rows, name, names.keyColumn);
  const valueRow = findColumn(rows, name, names.column);
  const unsuitable = (row: CatalogRow, why: string) =>
    new Fault('Config', `${name}.${quote(row.name)} ${why}`, { reason: ofJobs.unfitTable(name) });
  const key = asInteger(keyRow) ?? asGuid(keyRow) ?? asText(keyRow);
  const value = asText(valueRow);
  if (!key) throw unsuitable(keyRow, `is ${keyRow.type}. Name a key column that holds whole numbers, GUIDs or text.`);
  if (keyRow === valueRow) throw unsuitable(keyRow, 'is both the key and the column to fill. Name two columns.');
  if (!value) throw unsuitable(valueRow, `is ${valueRow.type}. Name an nvarchar, varchar, nchar or char column.`);
  if (valueRow.computed) throw unsuitable(valueRow, 'is computed. Name a column that can be updated.');
  // A filtered index serves a search by key only if it leaves out nothing but the rows with no key.
  const coversEveryKey = (filter: string | null) => !filter || filter === `(${quote(key.name)} IS NOT NULL)`;
  return {
    name,
    key,
    value,
    mayUpdate: valueRow.mayUpdate !== 0,
    isView: keyRow.isTable === 0,
    keyIndexed: indexes.some((index) => index.name === key.name && coversEveryKey(index.filter)),
    triggers: triggers.map((trigger) => quote(trigger.name)),
  };
}
