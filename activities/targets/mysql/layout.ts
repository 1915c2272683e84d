// How a strategy's columns lie on its real table.
import { codeColumn } from '../../../strategies/load/columns.js';
import type { Column, Mirror } from '../../../strategies/model.js';
import { factsOf } from '../../../strategies/query-facts.js';
import { ofJobs } from '../../contract/catalogue/refusals.js';
import type { Reference } from '../../hub/removals.js';
import type { Sql } from '../../databases/mysql/database.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { refusal } from '../../runtime/fault.js';
import { capacityFor, typedColumns } from './column-types.js';
import { readTableShape, type Capacity, type TableShape } from './table-shape.js';
import { toValue, Unfit, type Value } from './values.js';

export interface LaidColumn extends Column {
  capacity: Capacity;
  nullable: boolean;
}

export interface Layout {
  /** The columns that kdflow fills. The numbers below are positions among them. */
  columns: LaidColumn[];
  rowKey: number;
  billKey: number;
  billNumber?: number;
  changeDates: number[];
  /** One for each field by which a permission is likely to select rows. */
  references: { column: number; kind: Reference[2] }[];
  /** The document status, and what it holds for an audited bill. */
  status?: { column: number; audited: Value };
}

/** A surrogate auto-increment id is the table's own, even if the strategy has a column of that name. */
export function filledColumns(mirror: Mirror, shape?: TableShape): Column[] {
  return typedColumns(mirror, shape).filter(({ name }) => !shape?.columns.get(name.toLowerCase())?.autoIncrement);
}

/** The columns that hold a field as it is. */
export function columnsHolding<C extends Column>(columns: C[], field: string | undefined): C[] {
  return columns.filter(({ from, codeMap, lookup }) => from === field && !codeMap && !lookup);
}

export const rowKeyField = ({ source }: Mirror): string => source.lineKey ?? source.billKey;

/** What a column holds where Kingdee gives this code. */
export function storedCode({ codeMap, type }: Column, code: string): Value {
  const isListed = codeMap && Object.hasOwn(codeMap.codes, code);
  const value = toValue(isListed ? codeMap.codes[code]! : !codeMap || codeMap.unlisted === 'keep' ? code : null, type);
  return value instanceof Unfit ? null : value;
}

/** Each of these is on a few bills only, so two deletions could well take the last of one. */
const OF_AN_ITEM = /material|lot|unitid|unit_|bom|auxprop|stockloc/i;

/** These change whenever someone works on a bill, and no permission selects by them. */
const WHO_ACTED = /^F(Modifier|Approver|Checker|Poster)Id/i;

/**
 * Kingdee grants data by organisation, and by any other base data: a warehouse, a department, a bill type, a customer.
 * Each is taken by its code where that is stored, since people know it by that.
 */
function referenceFields({ source, orgField }: Mirror): [field: string, kind: Reference[2]][] {
  const { hiddenOnlyBy } = factsOf(source);
  if (hiddenOnlyBy) return hiddenOnlyBy.map((field) => [field, 'organisation']);
  const owner = (field: string): string => field.replace(/\.F(Number|Name)$|_number$/i, '').toLowerCase();
  const isOrganisation = (field: string): boolean =>
    /org(id)?$/.test(owner(field)) || owner(field) === owner(orgField ?? '');
  const isCode = (field: string): number => Number(/(\.F|_)Number$/i.test(field));
  const named = source.fields
    .filter((field) => isOrganisation(field) || (owner(field) !== field.toLowerCase() && !OF_AN_ITEM.test(field)))
    .filter((field) => !WHO_ACTED.test(field))
    .sort((a, b) => isCode(a) - isCode(b));
  const fields = new Map(named.map((field) => [owner(field), field])).values();
  return Array.from(fields, (field) => [field, isOrganisation(field) ? 'organisation' : 'other']);
}

/** The column that the table keeps unique, of those that hold the row's key. */
export function uniqueKeyColumn(mirror: Mirror, shape: TableShape): Column | undefined {
  return columnsHolding(filledColumns(mirror, shape), rowKeyField(mirror)).find(({ name }) =>
    shape.indexes.some(({ unique, columns }) => unique && columns.length === 1 && columns[0] === name.toLowerCase()),
  );
}

/** Without a shape, the layout of the table that `apply` would create. */
export function layoutOf(mirror: Mirror, shape?: TableShape): Layout {
  const columns = filledColumns(mirror, shape).map((column) => {
    const { capacity = capacityFor(column), nullable = true } = shape?.columns.get(column.name.toLowerCase()) ?? {};
    return { ...column, capacity, nullable };
  });
  const position = (column?: Column): number => columns.findIndex(({ name }) => name === column?.name);
  const holding = (field?: string): number => position(columnsHolding(columns, field)[0]);
  const { billKey, billNumber, changeDates } = mirror.source;
  const unique = shape && uniqueKeyColumn(mirror, shape);
  const rowKey = unique ? position(unique) : holding(rowKeyField(mirror));
  const statusField = columns.find(({ from }) => /^(FDocumentStatus|billstatus)$/i.test(from))?.from;
  const status = statusField === undefined ? undefined : codeColumn(columns, statusField);
  return {
    columns,
    rowKey,
    billKey: billKey === rowKeyField(mirror) ? rowKey : holding(billKey),
    billNumber: billNumber === undefined ? undefined : holding(billNumber),
    changeDates: changeDates.map(holding),
    references: referenceFields(mirror)
      .map(([field, kind]) => ({ column: holding(field), kind }))
      .filter(({ column }) => column >= 0),
    status: status && { column: position(status), audited: storedCode(status, 'C') },
  };
}

export async function requireShape(db: Sql, { table }: Mirror): Promise<TableShape> {
  const shape = await readTableShape(db, table);
  if (!shape) throw refusal(ofJobs.noTable(quoteName(table)), 'Run: kdflow apply', 'Config');
  return shape;
}
