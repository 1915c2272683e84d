// How a strategy's columns lie on its real table.
import type { Column, Mirror } from '../../../strategies/model.js';
import type { Sql } from '../../mysql/database.js';
import { quoteName } from '../../mysql/statements.js';
import { Fault } from '../../runtime/fault.js';
import { capacityFor } from './column-types.js';
import { readTableShape, type Capacity, type TableShape } from './table-shape.js';

export interface LaidColumn extends Column {
  capacity: Capacity;
}

export interface Layout {
  /** The columns that kdflow fills. The numbers below are positions among them. */
  columns: LaidColumn[];
  rowKey: number;
  billKey: number;
  billNumber?: number;
  changeDates: number[];
  /** One for each field that names an organisation. */
  organisations: number[];
}

/** A surrogate auto-increment id is the table's own, even if the strategy has a column of that name. */
export function filledColumns(mirror: Mirror, shape?: TableShape): Column[] {
  return mirror.columns.filter(({ name }) => !shape?.columns.get(name.toLowerCase())?.autoIncrement);
}

/** The columns that hold a field as it is. */
export function columnsHolding<C extends Column>(columns: C[], field: string | undefined): C[] {
  return columns.filter(({ from, codeMap, lookup }) => from === field && !codeMap && !lookup);
}

export const rowKeyField = ({ source }: Mirror): string => source.lineKey ?? source.billKey;

/** Kingdee grants data by organisation. Each is taken by its code where that is stored, since people know it by that. */
function organisationFields({ source, orgField }: Mirror): string[] {
  if (source.type === 'report') return [];
  if (source.type === 'cosmic') {
    const holdsBills = source.changeDates.length > 0 || source.lineKey;
    return holdsBills ? source.fields.filter((field) => /^\w*org_number$/i.test(field)) : [];
  }
  const own = (field: string): string => field.split('.')[0]!.toLowerCase();
  const isCode = (field: string): number => Number(/\.FNumber$/i.test(field));
  const named = source.fields
    .filter((field) => /org(id)?(\.F(Number|Name))?$/i.test(field) || own(field) === own(orgField ?? ''))
    .sort((a, b) => isCode(a) - isCode(b));
  return [...new Map(named.map((field) => [own(field), field])).values()];
}

/** The column that the table keeps unique, of those that hold the row's key. */
export function uniqueKeyColumn(mirror: Mirror, shape: TableShape): Column | undefined {
  return columnsHolding(filledColumns(mirror, shape), rowKeyField(mirror)).find(({ name }) =>
    shape.indexes.some(({ unique, columns }) => unique && columns.length === 1 && columns[0] === name.toLowerCase()),
  );
}

/** Without a shape, the layout of the table that `apply` would create. */
export function layoutOf(mirror: Mirror, shape?: TableShape): Layout {
  const columns = filledColumns(mirror, shape).map((column) => ({
    ...column,
    capacity: shape?.columns.get(column.name.toLowerCase())?.capacity ?? capacityFor(column),
  }));
  const position = (column?: Column): number => columns.findIndex(({ name }) => name === column?.name);
  const holding = (field?: string): number => position(columnsHolding(columns, field)[0]);
  const { billKey, billNumber, changeDates } = mirror.source;
  const unique = shape && uniqueKeyColumn(mirror, shape);
  const rowKey = unique ? position(unique) : holding(rowKeyField(mirror));
  return {
    columns,
    rowKey,
    billKey: billKey === rowKeyField(mirror) ? rowKey : holding(billKey),
    billNumber: billNumber === undefined ? undefined : holding(billNumber),
    changeDates: changeDates.map(holding),
    organisations: organisationFields(mirror)
      .map(holding)
      .filter((column) => column >= 0),
  };
}

export async function requireShape(db: Sql, { table }: Mirror): Promise<TableShape> {
  const shape = await readTableShape(db, table);
  if (!shape) throw new Fault('Config', `The table ${quoteName(table)} does not exist. Run: kdflow apply`);
  return shape;
}
