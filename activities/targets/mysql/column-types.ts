// The MySQL type behind each of the config's column types.
import type { Column, ColumnType, Mirror } from '../../../strategies/model.js';
import { integerCapacity, type Capacity, type ColumnShape, type TableShape } from './table-shape.js';

export function sqlTypeOf(column: Column): string {
  switch (column.type) {
    case 'id':
    case 'integer':
      return 'BIGINT';
    case 'boolean':
      return 'TINYINT(1)';
    case 'decimal':
      return `DECIMAL(${column.precision},${column.scale})`;
    case 'date':
      return 'DATE';
    case 'datetime':
      return 'DATETIME(3)';
    case 'text':
      return `VARCHAR(${column.length}) CHARACTER SET utf8mb4`;
    case 'longtext':
      return 'LONGTEXT CHARACTER SET utf8mb4';
  }
}

export const retyped = (column: Column, type: ColumnType, precision = 38, scale = 10): Column => ({
  ...{ ...column, type, length: undefined },
  ...(type === 'decimal' && { precision, scale }),
});

/** The column with the type that holds what the table's does. One that would be text is left as it is. */
export function typedLike(column: Column, { type, capacity }: ColumnShape): Column {
  if (capacity.family === 'number') {
    const { wholeDigits, scale, max } = capacity;
    return max === undefined ? retyped(column, 'decimal', wholeDigits + scale, scale) : retyped(column, 'integer');
  }
  if (capacity.family === 'date' || capacity.family === 'datetime') return retyped(column, capacity.family);
  if (/^(float|double)/.test(type)) return retyped(column, 'decimal');
  if (/^(bit|year)/.test(type)) return retyped(column, 'integer');
  return type.startsWith('timestamp') ? retyped(column, 'datetime') : column;
}

/** A column that the config gives no type has the table's. */
export function typedColumns({ columns, untyped = [] }: Mirror, shape?: TableShape): Column[] {
  return columns.map((column) => {
    const actual = untyped.includes(column.name) && shape?.columns.get(column.name.toLowerCase());
    return actual ? typedLike(column, actual) : column;
  });
}

export function capacityFor({ type, length = 0, precision = 0, scale = 0 }: Column): Capacity {
  switch (type) {
    case 'id':
    case 'integer':
      return integerCapacity(64);
    case 'boolean':
      return integerCapacity(8);
    case 'decimal':
      return { family: 'number', wholeDigits: precision - scale, scale };
    case 'date':
      return { family: 'date' };
    case 'datetime':
      return { family: 'datetime', decimals: 3 };
    case 'text':
      return { family: 'text', characters: length, bytes: length * 4, keepsTrailingSpaces: true };
    case 'longtext':
      return { family: 'text', characters: 2 ** 32 - 1, bytes: 2 ** 32 - 1, keepsTrailingSpaces: true };
  }
}

/** Whether a column of the first capacity can hold every value of the second. */
export function covers(wide: Capacity, narrow: Capacity): boolean {
  if (wide.family === 'text') return wide.characters >= charactersOf(narrow);
  if (wide.family === 'number' && narrow.family === 'number') {
    const wholeFits = wide.max === undefined ? wide.wholeDigits >= narrow.wholeDigits : wide.max >= highest(narrow);
    return wholeFits && wide.scale >= narrow.scale;
  }
  if (wide.family === 'datetime' && narrow.family === 'datetime') return wide.decimals >= narrow.decimals;
  return narrow.family === 'date' && (wide.family === 'date' || wide.family === 'datetime');
}

function highest({ max, wholeDigits }: Capacity & { family: 'number' }): bigint {
  return max ?? 10n ** BigInt(wholeDigits) - 1n;
}

function charactersOf(capacity: Capacity): number {
  if (capacity.family === 'text') return capacity.characters;
  if (capacity.family === 'number') return capacity.wholeDigits + capacity.scale + 2;
  return capacity.family === 'other' ? Infinity : 26;
}

/** A TEXT column. It holds whatever a VARCHAR can, and is kept outside the row when the row is full. */
export const TEXT = { family: 'text', characters: 65_535, bytes: 65_535, keepsTrailingSpaces: true } satisfies Capacity;

/** MySQL's limit on the declared size of a row, in which a TEXT counts only as a pointer. */
const ROW_BYTES = 65_535;
/** InnoDB's limit on the part of a row that stays in its page, less the row's header. */
const PAGE_BYTES = 8100;
/** The most that stays in the page of a value that can move out, as those of columns over 255 bytes can. */
const LEFT_IN_PAGE = 41;

function bytesOf(capacity: Capacity): { declared: number; inPage: number } {
  if (capacity.family === 'other') return { declared: 12, inPage: LEFT_IN_PAGE };
  if (capacity.family === 'text') {
    const { bytes } = capacity;
    return { declared: bytes >= TEXT.bytes ? 12 : bytes + 2, inPage: bytes > 255 ? LEFT_IN_PAGE : bytes + 1 };
  }
  const isDecimal = capacity.family === 'number' && capacity.max === undefined;
  const bytes = isDecimal ? (capacity.wholeDigits + capacity.scale) / 2 + 1 : 8;
  return { declared: bytes, inPage: bytes };
}

/** Whether every row of such columns can be stored. It errs towards no, and only a server can refuse a table. */
export function rowFits(capacities: Capacity[]): boolean {
  const total = (part: 'declared' | 'inPage'): number =>
    capacities.reduce((bytes, capacity) => bytes + bytesOf(capacity)[part] + 1 / 8, 1);
  return total('declared') <= ROW_BYTES && total('inPage') <= PAGE_BYTES;
}

/** Whether a column would take less of its row as TEXT. */
export const gainsAsText = (capacity: Capacity): boolean =>
  capacity.family === 'text' && capacity.bytes >= LEFT_IN_PAGE && capacity.bytes < TEXT.bytes;

/** Whether `apply` can make a table of these columns, with room for a few that are indexed and so stay VARCHAR. */
export function fitsInRow(columns: Column[]): boolean {
  const indexed = Array<Capacity>(3).fill({ ...TEXT, bytes: 255 });
  return rowFits([...indexed, ...columns.map(capacityFor).map((each) => (gainsAsText(each) ? TEXT : each))]);
}
