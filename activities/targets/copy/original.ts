// The table or view in the hub that a copy is made from: its columns, and the SQL that reads them.
import { readingOf } from '../../../strategies/load/business-views/reading.js';
import { readersSelect } from '../../../strategies/load/business-views/sql.js';
import type { Column, Config, Copy, Mirror } from '../../../strategies/model.js';
import { sameName, suggest } from '../../../strategies/problems.js';
import { viewFiles } from '../../../strategies/view-files.js';
import type { BusinessView } from '../../../strategies/view-model.js';
import type { Window } from '../../contract/ranges.js';
import type { Sql } from '../../databases/mysql/database.js';
import { literal, quoteName } from '../../databases/mysql/statements.js';
import { Fault } from '../../runtime/fault.js';
import { capacityFor, retyped, typedColumns, typedLike } from '../mysql/column-types.js';
import { columnsHolding, layoutOf, requireShape } from '../mysql/layout.js';
import { asText, readTableShape, type Capacity, type ColumnShape, type TableShape } from '../mysql/table-shape.js';
import { FLAG } from './capacities.js';
import type { WantedColumn } from './database.js';

export interface OriginalColumn extends WantedColumn {
  /** Its name in the hub, and what gives its value there. */
  column: string;
  sql: string;
  /** What it may hold in the hub, which is `other` where that has no exact type. */
  holds: Capacity;
}

export interface Original {
  label?: string;
  /** Those that are copied, under the names that the config gives them. The key and the bill are among them. */
  columns: OriginalColumn[];
  key: OriginalColumn;
  bill: OriginalColumn;
  /** These may have been left out of the copy. */
  number?: OriginalColumn;
  businessDate?: OriginalColumn;
  changeDates: OriginalColumn[];
  indexes: OriginalColumn[][];
  /** SQL for where its rows are, and for which of them count. */
  table: string;
  where: string;
}

export const businessViewOf = ({ businessViews }: Config, copy: Copy): BusinessView | undefined =>
  copy.isBusinessView ? businessViews.find(({ name }) => name === copy.original) : undefined;

export async function readOriginal(db: Sql, config: Config, copy: Copy): Promise<Original> {
  const [view, mirror] = [businessViewOf(config, copy), config.strategies[copy.mirror] as Mirror];
  if (!view) return originalOfMirror(copy, mirror, await requireShape(db, mirror));
  const shape = view.kept ? undefined : await readTableShape(db, view.name);
  if (!view.kept && !shape) throw new Fault('Config', `The view ${view.name} does not exist. Run: kdflow apply`);
  return originalOfView(config, copy, view, shape);
}

function columnOf(column: Column, actual?: ColumnShape): OriginalColumn {
  const { name, type, label } = column;
  const holds = actual?.capacity ?? capacityFor(column);
  const capacity =
    type === 'boolean' ? FLAG : holds.family === capacityFor(column).family ? holds : capacityFor(column);
  const sql = actual && holds.family === 'other' ? asText(actual) : quoteName(name);
  return { name, column: name, type, label, capacity, holds, sql };
}

/** `always` are copied whether they were chosen or not. */
function choose({ columns, original }: Copy, all: OriginalColumn[], always: OriginalColumn[]): OriginalColumn[] {
  const chosen = columns?.map(({ name, column }) => {
    const found = all.find((one) => sameName(one.column, column));
    if (found) return { ...found, name };
    const known = all.map((one) => one.column);
    throw new Fault('Config', `${original} has no column ${column}. ${suggest(column, known)}`);
  });
  const lacking = [...new Set(always)].filter((one) => !(chosen ?? all).some(({ column }) => column === one.column));
  return [...(chosen ?? all), ...lacking];
}

/** The first of the copy's columns that holds it. */
export const copiedAs = (columns: OriginalColumn[], one?: OriginalColumn): OriginalColumn | undefined =>
  columns.find(({ column }) => column === one?.column);

/** Without a shape, as `apply` would make the mirror's table. */
export function originalOfMirror(copy: Copy, mirror: Mirror, shape?: TableShape): Original {
  const all = [...typedColumns(mirror, shape), ...mirror.computed].map((column) =>
    columnOf(column, shape?.columns.get(column.name.toLowerCase())),
  );
  const named = (name?: string): OriginalColumn | undefined => all.find(({ column }) => column === name);
  const layout = layoutOf(mirror, shape);
  const at = (position = -1): OriginalColumn | undefined => named(layout.columns[position]?.name);
  const [key, bill, number] = [at(layout.rowKey)!, at(layout.billKey)!, at(layout.billNumber)];
  const businessDate = named(columnsHolding(mirror.columns, mirror.businessDate ?? '-')[0]?.name);
  const columns = choose(copy, all, [key, bill]);
  const indexes = [...mirror.uniqueKeys, ...mirror.indexes].map((names) => names.flatMap((name) => named(name) ?? []));
  return {
    ...{ columns, key: copiedAs(columns, key)!, bill: copiedAs(columns, bill)!, number, businessDate },
    changeDates: layout.changeDates.flatMap((position) => at(position) ?? []),
    indexes: [...indexes, ...[number, businessDate].flatMap((one) => (one ? [[one]] : []))],
    table: quoteName(mirror.table),
    where: `(${copy.condition ?? 'TRUE'}\n)`,
  };
}

/** SQL for a digest of these values, in hex. It tells NULL from any text, whatever the columns' character sets. */
export const digestInSql = (values: string[], digits: number): string =>
  `LEFT(SHA2(CONCAT_WS(',', ${values.map((value) => `QUOTE(CAST(${value} AS BINARY))`).join(', ')}), 256), ${digits})`;

const textColumn = (name: string, length: number, sql: string, label: string): OriginalColumn => ({
  ...columnOf({ name, from: '', type: 'text', length, label }),
  sql,
});

function typedAsInView(name: string, label: string | undefined, actual: ColumnShape): OriginalColumn {
  const column = typedLike({ name, from: '', type: 'longtext', label }, actual);
  const isFloat = /^(float|double)/.test(actual.type);
  return columnOf(isFloat ? retyped(column, 'decimal', 38, 18) : column, actual);
}

/** A view has neither keys nor bills, so its copy gets a column for each. `shape` is that of one of the user's own. */
export function originalOfView(config: Config, copy: Copy, view: BusinessView, shape?: TableShape): Original {
  const { name, kept, label } = view;
  const known = [view, ...readingOf(config, view).shipped].flatMap(({ columns }) => columns);
  const labelOf = (column: string): string | undefined =>
    known.find((one) => sameName(one.name, column))?.label[config.language];
  const all = shape
    ? Array.from(shape.columns.values(), (actual) => typedAsInView(actual.name, labelOf(actual.name), actual))
    : view.columns.map(({ name, type }) =>
        columnOf({ name, from: '', type: type!, length: 255, precision: 38, scale: 10, label: labelOf(name) }),
      );
  const named = (names: (string | undefined)[]): OriginalColumn[] =>
    all.filter(({ column }) => names.some((one) => one && sameName(one, column)));
  const [[number], [businessDate]] = [named(['bill_no']), named([copy.businessDate])];
  const identity = (named(view.key).length > 0 ? named(view.key) : all).map(({ sql }) => sql);

  const billSql = kept ? (kept.isHistory ? '`month`' : '`bill_id`') : digestInSql(number ? [number.sql] : identity, 16);
  const bill = textColumn('kdflow_bill', 255, billSql, 'Rows that kdflow writes together');
  const keySql = digestInSql([...(kept ? [billSql, '`connection`'] : []), ...identity], 24);
  const key = textColumn('kdflow_key', 40, keySql, "kdflow's key for the row");
  const file = viewFiles().find((one) => one.name === view.file);
  const relation = kept ? `(${readersSelect(name, file!, kept, kept.isHistory ? [] : ['bill_id'])})` : quoteName(name);
  return {
    ...{ key, bill, number, businessDate, changeDates: [], label: label[config.language] },
    columns: choose(copy, all, [bill, key]),
    indexes: (kept?.indexes ?? [view.key]).map((names) => names.flatMap((one) => named([one]))),
    table: `${relation} original`,
    where: 'TRUE',
  };
}

/** The columns by which a window selects. With none, it covers every bill. */
export const datesOf = ({ businessDate, changeDates }: Original, { from, to, by }: Window): OriginalColumn[] =>
  !from && !to ? [] : by ? [businessDate!] : changeDates;

/** A query for `suspectAll`. */
export function billsInWindow(original: Original, window: Window): string {
  const { from, to } = window;
  const dates = datesOf(original, window).map(({ sql }) =>
    [from && `${sql} >= ${literal(from)}`, to && `${sql} < ${literal(to)}`].filter(Boolean).join(' AND '),
  );
  const { sql } = original.bill;
  return `SELECT DISTINCT ${sql} AS bill FROM ${original.table} WHERE ${original.where} AND ${sql} IS NOT NULL AND (${dates.join(' OR ') || 'TRUE'})`;
}
