// A copy's table in SQL Server: what it is, and the statements that make it what it should be.
import mssql from 'mssql';
import { because } from '../../../contract/catalogue/reasons.js';
import { asInteger, asText, quote, type ColumnFacts } from '../../../databases/sqlserver/table.js';
import { whyUnfit } from '../../../databases/sqlserver/values.js';
import { groupBy } from '../../../runtime/collections.js';
import { FLAG, UNLIMITED_TEXT } from '../capacities.js';
import type { ActualColumn, ActualTable, TableChange, WantedColumn } from '../database.js';

const LONGEST = { nvarchar: 4000, decimal: 38, name: 128, comment: 3750 };
/** Under the usual collations, two keys that differ in case or width would be one row. */
const EXACT = ' COLLATE Latin1_General_BIN2';

export function typeOf({ type, capacity }: WantedColumn): string {
  if (type === 'boolean') return 'bit';
  switch (capacity.family) {
    case 'text':
      return `nvarchar(${capacity.characters > LONGEST.nvarchar ? 'max' : capacity.characters})`;
    case 'number': {
      const { wholeDigits, scale, max } = capacity;
      if (max !== undefined && max < 2n ** 63n) return 'bigint';
      return `decimal(${Math.min(wholeDigits + scale, LONGEST.decimal)},${scale})`;
    }
    case 'datetime':
      return `datetime2(${capacity.decimals})`;
    default:
      return 'date';
  }
}

/** The old type counts in 300ths of a second, and rounds without an error. */
const whyRounded: ActualColumn['whyUnfit'] = (time) => (/\.\d\d[^037]/.test(time) ? because('tooFine') : undefined);

/** A text's `definition` is its COLLATE clause. */
function kindOf(facts: ColumnFacts): Pick<ActualColumn, 'type' | 'capacity' | 'whyUnfit' | 'definition'> {
  const { type, digits, scale } = facts;
  const text = asText(facts);
  if (text) {
    const sized = { characters: text.length, bytes: text.length * 4, keepsTrailingSpaces: type.includes('var') };
    return {
      type: text.type,
      capacity: text.length === Infinity ? UNLIMITED_TEXT : { family: 'text', ...sized },
      whyUnfit: (value) => whyUnfit(text, value),
      definition: ` COLLATE ${text.collation}`,
    };
  }
  if (/^(decimal|numeric|money|smallmoney)$/.test(type)) {
    if (type.endsWith('money')) return { type, capacity: { family: 'number', wholeDigits: digits - scale - 1, scale } };
    return { type: `decimal(${digits},${scale})`, capacity: { family: 'number', wholeDigits: digits - scale, scale } };
  }
  const { min, max } = asInteger(facts) ?? {};
  if (max) return { type, capacity: { family: 'number', wholeDigits: String(max).length, scale: 0, min, max } };
  if (type === 'datetime2') return { type: `${type}(${scale})`, capacity: { family: 'datetime', decimals: scale } };
  if (type === 'datetime') return { type, capacity: { family: 'datetime', decimals: 3 }, whyUnfit: whyRounded };
  return { type, capacity: type === 'bit' ? FLAG : { family: type === 'date' ? 'date' : 'other' } };
}

type Catalog = [
  (ColumnFacts & { table: string; filled: number; comment: string | null })[],
  { id: number; unique: boolean; filter: string | null; column: string }[],
];

const CATALOG = `
  SELECT c.name, OBJECT_NAME(c.object_id) AS [table], TYPE_NAME(c.system_type_id) AS [type], c.max_length AS [bytes],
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
  ORDER BY i.index_id, k.key_ordinal`;

/** A unique index takes only one NULL, unless it leaves them out. */
const withoutNulls = (columns: string[]): string => columns.map((name) => `${quote(name)} IS NOT NULL`).join(' AND ');

export async function readTable(request: mssql.Request, name: string): Promise<ActualTable | undefined> {
  const { recordsets } = await request.input('table', mssql.NVarChar(4000), quote(name)).query(CATALOG);
  const [columns, parts] = recordsets as unknown as Catalog;
  if (!columns[0]) return undefined;
  return {
    name: columns[0].table,
    columns: columns.map((facts) => {
      const { name, nullable, filled, comment } = facts;
      return { name, nullable, hasDefault: filled === 1, comment: comment ?? '', ...kindOf(facts) };
    }),
    indexes: [...groupBy(parts, ({ id }) => id).values()].flatMap((some) => {
      const [{ unique, filter }, names] = [some[0]!, some.map(({ column }) => column)];
      return !filter || filter === `(${withoutNulls(names)})` ? { columns: names, unique } : [];
    }),
  };
}

const literal = (text: string): string => `N'${text.replaceAll("'", "''")}'`;

/** SQL Server's tools show this property as the description. */
function comment(table: string, { name, label = '' }: Partial<WantedColumn>, mayExist = false): string {
  const property = "N'MS_Description'";
  const place = `N'SCHEMA', @schema, N'TABLE', ${literal(table)}, ${name ? `N'COLUMN', ${literal(name)}` : 'NULL, NULL'}`;
  const set = (how: string): string =>
    `EXEC sys.sp_${how}extendedproperty ${property}, ${literal(label.slice(0, LONGEST.comment))}, ${place}`;
  const ifThere = `IF EXISTS (SELECT 1 FROM sys.fn_listextendedproperty(${property}, ${place})) ${set('update')} ELSE `;
  const schema = `DECLARE @schema sysname = OBJECT_SCHEMA_NAME(OBJECT_ID(${literal(quote(table))}));`;
  return `${schema} ${mayExist ? ifThere : ''}${set('add')}`;
}

export function statementsFor({ table, actual, create, added, widened, relabelled, indexes }: TableChange): string[] {
  const target = quote(table);
  const before = (name: string): ActualColumn | undefined => actual?.columns.find((column) => column.name === name);

  function defined(column: WantedColumn): string {
    const { name, capacity } = column;
    const isKey = name === create?.key;
    const { definition = isKey && capacity.family === 'text' ? EXACT : '', nullable = !isKey } = before(name) ?? {};
    return `${quote(name)} ${typeOf(column)}${definition} ${nullable ? 'NULL' : 'NOT NULL'}`;
  }

  function canIndex(name: string): boolean {
    const changed = [...added, ...widened].find((column) => column.name === name);
    return !(changed ? typeOf(changed) : before(name)!.type).endsWith('(max)');
  }

  function index({ columns, unique }: TableChange['indexes'][number]): string {
    const name = quote([unique ? 'ux' : 'ix', ...columns].join('_').slice(0, LONGEST.name));
    const on = `INDEX ${name} ON ${target} (${columns.map(quote).join(', ')})`;
    const allowsNull = columns.some((column) => before(column)?.nullable ?? true);
    return unique ? `CREATE UNIQUE ${on}${allowsNull ? ` WHERE ${withoutNulls(columns)}` : ''}` : `CREATE ${on}`;
  }

  const definitions = added.map(defined).join(', ');
  return [
    create && `CREATE TABLE ${target} (${definitions}, PRIMARY KEY (${quote(create.key)}))`,
    !create && definitions && `ALTER TABLE ${target} ADD ${definitions}`,
    ...widened
      .filter((column) => typeOf(column) !== before(column.name)?.type)
      .map((column) => `ALTER TABLE ${target} ALTER COLUMN ${defined(column)}`),
    ...indexes.filter(({ columns }) => columns.every(canIndex)).map(index),
    create?.label && comment(table, { label: create.label }),
    ...added.map((column) => column.label && comment(table, column)),
    ...relabelled.map((column) => comment(table, column, true)),
  ].filter((statement): statement is string => Boolean(statement));
}
