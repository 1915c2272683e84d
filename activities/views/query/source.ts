// A table, with how its rows are read.
import type { ColumnType } from '../../../strategies/model.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { isBinary, type ColumnShape } from '../../targets/mysql/table-shape.js';
import type { Table, TableColumn } from './model.js';

export interface Source {
  table: Table;
  /** One for each data centre that has a table of its own. */
  parts: Part[];
  /** What a query gets if it names no columns. */
  usualColumns: string[];
  /** These tell its rows apart, and so end every order. They need not be among its columns. */
  key: string[];
  /** The date from which each age is counted, which has an index. */
  agesSince?: Record<string, string>;
  /** A column that every group shows, since it says what the group's figures leave out. */
  warning?: string;
  isBehind?: boolean;
}

export interface Part {
  from: string;
  where?: string;
  /** The SQL of the columns that are not read as they are. */
  formulas: Record<string, string>;
}

export const isNumber = ({ type }: { type: string }): boolean => type === 'decimal' || type === 'integer';

/** The table's own type decides, where the config's does not fit it. */
export function typeOf({ capacity, type }: ColumnShape, declared?: ColumnType): ColumnType {
  const either = (...types: ColumnType[]): ColumnType => (declared && types.includes(declared) ? declared : types[0]!);
  switch (capacity.family) {
    case 'text':
      return either('text', 'longtext');
    case 'number':
      if (declared === 'text') return 'id';
      return either(capacity.scale > 0 ? 'decimal' : 'integer', 'decimal', 'id', 'boolean');
    case 'other':
      return isInexact(type) ? 'decimal' : type.startsWith('timestamp') ? 'datetime' : 'text';
    default:
      return capacity.family;
  }
}

const isInexact = (type: string): boolean => /^(float|double)/.test(type);

/** For the columns that MySQL would not print as plain text or plain digits. */
export function formulasOf(shapes: ColumnShape[]): Part['formulas'] {
  const formulas = shapes.flatMap((shape): [string, string][] => {
    const name = quoteName(shape.name);
    if (isInexact(shape.type)) return [[shape.name, `CAST(${name} AS DECIMAL(65, 20))`]];
    return isBinary(shape) ? [[shape.name, `HEX(${name})`]] : [];
  });
  return Object.fromEntries(formulas);
}

/** A sum is no better than the columns that split it. */
export function withoutEmptySums(columns: TableColumn[]): TableColumn[] {
  const isEmpty = (name: string): boolean => columns.some((column) => column.name === name && column.isEmpty);
  return columns.map((column) =>
    column.per && [column.name, ...column.per].some(isEmpty) ? { ...column, per: undefined, noSum: 'empty' } : column,
  );
}
