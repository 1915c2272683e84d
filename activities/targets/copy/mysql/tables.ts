// A copy's table in a second MySQL: what it is, and the statement that makes it what it should be.
import type { Sql } from '../../../databases/mysql/database.js';
import { literal, quoteName } from '../../../databases/mysql/statements.js';
import { gainsAsText, rowFits, TEXT } from '../../mysql/column-types.js';
import type { TableShape } from '../../mysql/table-shape.js';
import type { ActualColumn, ActualTable, TableChange, WantedColumn } from '../database.js';

/** A longer text is indexed by its start. */
const INDEXED = { whole: 255, start: 191 };
const LONGEST_COMMENT = 1024;
const COMMENT = / COMMENT '(?:[^'\\]|''|\\.)*'(?=( CHECK \(.*\))?$)|(?=( CHECK \(.*\))?$)/;

export function typeOf({ type, capacity }: WantedColumn): string {
  if (type === 'boolean') return 'tinyint(1)';
  switch (capacity.family) {
    case 'text':
      if (capacity.characters * 4 < TEXT.bytes) return `varchar(${capacity.characters})`;
      return capacity.bytes <= TEXT.bytes ? 'text' : 'longtext';
    case 'number': {
      const { wholeDigits, scale, max } = capacity;
      if (max === undefined) return `decimal(${wholeDigits + scale},${scale})`;
      return max < 2n ** 63n ? 'bigint' : 'bigint unsigned';
    }
    case 'datetime':
      return capacity.decimals > 0 ? `datetime(${capacity.decimals})` : 'datetime';
    default:
      return 'date';
  }
}

export async function describe(db: Sql, name: string, { columns, indexes }: TableShape): Promise<ActualTable> {
  const lines = String((await db.arrays(`SHOW CREATE TABLE ${quoteName(name)}`))[0]![1]).split(/,?\n */);
  return {
    name,
    columns: [...columns.values()].map((column): ActualColumn => {
      const { name, capacity, nullable, comment } = column;
      const start = `${quoteName(name)} ${column.type}`;
      return {
        ...{ name, capacity, nullable, comment },
        // Some servers give a whole number a width, which means nothing.
        type: column.type.replace(/(?<=int)\((?!1\))\d+\)/, ''),
        hasDefault: column.hasDefault || column.autoIncrement || column.generated,
        definition: lines.find((line) => line.startsWith(start))?.slice(start.length),
      };
    }),
    indexes: indexes.map(({ columns: parts, unique }) => ({
      columns: parts.map((part) => columns.get(part.replace(/\(\d+\)$/, ''))?.name ?? part),
      unique,
    })),
  };
}

export function statementsFor({ table, actual, create, added, widened, relabelled, indexes }: TableChange): string[] {
  const kept = actual?.columns ?? [];
  const indexed = [create?.key, ...indexes.flatMap(({ columns }) => columns)];
  const isCrowded = !rowFits([...kept, ...added].map(({ capacity }) => capacity));
  const commented = (label = ''): string => ` COMMENT ${literal(label.slice(0, LONGEST_COMMENT))}`;

  function defined(column: WantedColumn): string {
    const { name, capacity, label } = column;
    const type = isCrowded && gainsAsText(capacity) && !indexed.includes(name) ? 'text' : typeOf(column);
    // Under the usual collations, two keys that differ in case or accents would be one row.
    const letters = ` CHARACTER SET utf8mb4${name === create?.key ? ' COLLATE utf8mb4_bin' : ''}`;
    return `${quoteName(name)} ${type}${capacity.family === 'text' ? letters : ''}${label ? commented(label) : ''}`;
  }

  /** Whatever else the column has, such as a default or a collation, stays. */
  function restated({ name, type, definition = '' }: ActualColumn): string[] {
    const [wider, labelled] = [widened, relabelled].map((some) => some.find((column) => column.name === name));
    const rest = labelled ? definition.replace(COMMENT, () => commented(labelled.label)) : definition;
    return wider || labelled ? [`MODIFY ${quoteName(name)} ${wider ? typeOf(wider) : type}${rest}`] : [];
  }

  function part(name: string): string {
    const { capacity } = [...widened, ...added, ...kept].find((column) => column.name === name)!;
    const isLong = capacity.family === 'text' && capacity.characters > INDEXED.whole;
    return quoteName(name) + (isLong ? `(${INDEXED.start})` : '');
  }

  const keys = indexes.map(({ columns, unique }) => `${unique ? 'UNIQUE ' : ''}KEY (${columns.map(part).join(', ')})`);
  if (create) {
    const parts = [...added.map(defined), `PRIMARY KEY (${quoteName(create.key)})`, ...keys];
    const options = `ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4${commented(create.label)}`;
    return [`CREATE TABLE ${quoteName(table)} (\n  ${parts.join(',\n  ')}\n) ${options}`];
  }
  const changes = [...kept.flatMap(restated), ...[...added.map(defined), ...keys].map((one) => `ADD ${one}`)];
  return changes.length > 0 ? [`ALTER TABLE ${quoteName(table)}\n  ${changes.join(',\n  ')}`] : [];
}
