// A copy's table in PostgreSQL: what it is, and the statements that make it what it should be.
import pg from 'pg';
import { because } from '../../../contract/catalogue/reasons.js';
import type { Connection } from '../../../databases/postgres/connection.js';
import { quoteName } from '../../../databases/postgres/database.js';
import { integerCapacity, type Capacity } from '../../mysql/table-shape.js';
import { FLAG, UNLIMITED_TEXT } from '../capacities.js';
import type { ActualColumn, ActualTable, TableChange, WantedColumn } from '../database.js';

const LONGEST_VARCHAR = 10_485_760;
const INTEGER_BITS: Record<string, number> = { smallint: 16, integer: 32, bigint: 64 };

export function typeOf({ type, capacity }: WantedColumn): string {
  if (type === 'boolean') return 'boolean';
  switch (capacity.family) {
    case 'text':
      return capacity.characters > LONGEST_VARCHAR ? 'text' : `varchar(${capacity.characters})`;
    case 'number': {
      const { wholeDigits, scale, max } = capacity;
      return max !== undefined && max < 2n ** 63n ? 'bigint' : `numeric(${wholeDigits + scale},${scale})`;
    }
    case 'datetime':
      return `timestamp(${capacity.decimals})`;
    default:
      return 'date';
  }
}

function capacityOf(type: string, countsBytes: boolean): Capacity {
  const [, base = '', size, scale] = /^(\w+)(?:\((\d+)(?:,(\d+))?\))?$/.exec(type) ?? [];
  if (INTEGER_BITS[base]) return integerCapacity(INTEGER_BITS[base]);
  switch (base) {
    case 'boolean':
      return FLAG;
    case 'numeric':
      if (!size) return { family: 'number', wholeDigits: 131_072, scale: 16_383 };
      return { family: 'number', wholeDigits: Number(size) - Number(scale), scale: Number(scale) };
    case 'date':
      return { family: 'date' };
    case 'timestamp':
      return { family: 'datetime', decimals: Number(size ?? 6) };
    case 'text':
    case 'varchar':
    case 'character': {
      if (!size) return UNLIMITED_TEXT;
      const [characters, keepsTrailingSpaces] = [Number(size), base !== 'character'];
      return { family: 'text', characters, bytes: characters * (countsBytes ? 1 : 4), keepsTrailingSpaces };
    }
    default:
      return { family: 'other' };
  }
}

const whyUnfit: ActualColumn['whyUnfit'] = (text) => (text.includes('\0') ? because('holdsNul') : undefined);

/** A view is not found: its rows have no `xmin`. Making a table of its name then fails, and says why. */
const TABLE = `SELECT oid, relname, getdatabaseencoding() FROM pg_class
  WHERE lower(relname) = lower($1) AND relkind IN ('r', 'p') AND pg_table_is_visible(oid) ORDER BY relname <> $1`;

const COLUMNS = `SELECT attname, format_type(atttypid, atttypmod), attnotnull, atthasdef OR attidentity <> '',
  col_description(attrelid, attnum) FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

const INDEXES = `SELECT indisunique, (SELECT json_agg(COALESCE(attname, '(expression)') ORDER BY place)
    FROM unnest(indkey) WITH ORDINALITY AS part (number, place)
    LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = number WHERE place <= indnkeyatts)
  FROM pg_index WHERE indrelid = $1 AND indisvalid AND indpred IS NULL ORDER BY indexrelid`;

export async function readTable(tx: Connection, name: string): Promise<ActualTable | undefined> {
  const [[id, actualName, encoding] = []] = await tx.send(TABLE, [name]);
  if (!actualName) return undefined;
  const columns = (await tx.send(COLUMNS, [id])).map(([name, spelled, required, filled, comment]): ActualColumn => {
    const type = spelled!.replace('character varying', 'varchar').replace(' without time zone', '');
    const capacity = capacityOf(type, encoding === 'SQL_ASCII');
    const rules = { nullable: required === 'f', hasDefault: filled === 't' };
    return { name: name!, type, capacity, ...rules, comment: comment ?? '', whyUnfit };
  });
  const indexes = (await tx.send(INDEXES, [id])).map(([unique, names]) => ({
    columns: JSON.parse(names!) as string[],
    unique: unique === 't',
  }));
  return { name: actualName, columns, indexes };
}

export function statementsFor({ table: name, create, added, widened, relabelled, indexes }: TableChange): string[] {
  const table = quoteName(name);
  const defined = (column: WantedColumn): string => `${quoteName(column.name)} ${typeOf(column)}`;
  const comment = (on: string, label = ''): string => `COMMENT ON ${on} IS ${pg.escapeLiteral(label).trim()}`;
  const changes = [
    ...(create ? [] : added.map((column) => `ADD COLUMN ${defined(column)}`)),
    ...widened.map((column) => `ALTER COLUMN ${quoteName(column.name)} TYPE ${typeOf(column)}`),
  ];
  return [
    create && `CREATE TABLE ${table} (${added.map(defined).join(', ')}, PRIMARY KEY (${quoteName(create.key)}))`,
    changes.length > 0 && `ALTER TABLE ${table} ${changes.join(', ')}`,
    ...indexes.map(
      ({ columns, unique }) =>
        `CREATE ${unique ? 'UNIQUE ' : ''}INDEX ON ${table} (${columns.map(quoteName).join(', ')})`,
    ),
    create?.label && comment(`TABLE ${table}`, create.label),
    ...[...added.filter(({ label }) => label), ...relabelled].map(({ name, label }) =>
      comment(`COLUMN ${table}.${quoteName(name)}`, label),
    ),
  ].filter((statement): statement is string => Boolean(statement));
}
