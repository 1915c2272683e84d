/** ExecuteBillQuery and BillQuery: which rows, in which order. */
import {
  column,
  joinOf,
  readerOf,
  shownColumn,
  unknownField,
  visibleColumn,
  type Column,
  type Join,
} from './columns.js';
import { encodeRows, type Row } from './encode.js';
import { parseFilter } from './filter-parser.js';
import { comparableOf, compileFilter, type Filter as Conditions } from './filter.js';
import type { Random } from './random.js';
import type { Bill, Line, Table } from './table.js';
import type { Tenant } from './tenant.js';
import { Refusal, type GalaxyCall, type GalaxySettings } from './types.js';
import { toPlain, type PlainValue } from './values.js';

interface OrderKey {
  column: Column;
  descending: boolean;
}

interface Filter extends Conditions {
  /** The lines of a bill that the user may see, or undefined if the bill itself is hidden. */
  permitted: (bill: Bill) => Line[] | undefined;
}

/** The left join of a bill with no lines, and the one row of a query on the header alone. */
const NO_LINES = [undefined];

export function runQuery(tenant: Tenant, call: GalaxyCall, seesNothing: boolean): { body: Buffer; rows: number } {
  if (call.fields.length === 0) throw new Refusal(8, 'data数据包中的参数FieldKeys的值不能为空。');
  const { settings } = tenant;
  const table = tenant.table(call.form);
  const counting = /^count\(1\)$/i.test(call.fields.join());
  const columns = counting ? [] : call.fields.map((key) => shownColumn(tenant, table, key));
  const named = new Map<string, Column>();
  const resolve = (key: string): Column => named.set(key, visibleColumn(tenant, table, key)).get(key) as Column;
  const conditions = compileFilter(parseFilter(withDatesAsTaken(call.filter, settings.datesInFilters)), table, resolve);
  const order = parseOrder(settings.ignores === 'order' ? '' : call.order, resolve);
  const join = joinOf([...columns, ...named.values()]);
  const filter = { ...conditions, permitted: permission(tenant, table, join) };
  if (seesNothing) filter.spans = [];

  if (counting) {
    if (settings.count === 'unsupported') throw unknownField('count(1)');
    if (call.limit !== 0) throw new Refusal(6, '数据库执行异常');
    const total = settings.count === 'wrong' ? table.bills.length : count(table, filter, settings.count === 'lines');
    return { body: Buffer.from(`[[${total}]]`), rows: 1 };
  }
  if (settings.abovePageCap === 'refused' && call.limit > settings.pageCap) throw new Refusal(8, '参数Limit超出范围。');

  const joinsLines = !!filter.lineTest || [...columns, ...order.map((key) => key.column)].some((c) => c.onLine);
  const size = Math.min(call.limit || Infinity, settings.pageCap, (call.topRowCount || Infinity) - call.startRow);
  const skip = settings.ignores === 'startRow' ? 0 : call.startRow;
  const rows = select({ table, filter, order, joinsLines, join, skip, size }, tenant.scrambler);
  const names = call.operation.toLowerCase() === 'billquery' ? call.fields : undefined;
  return { body: encodeRows(rows, columns, names), rows: rows.length };
}

function withDatesAsTaken(filter: string, taken: GalaxySettings['datesInFilters']): string {
  if (taken === 'exact') return filter;
  return filter.replace(/'(\d{4}-\d\d-\d\d)([T ][\d:]+)?(\.\d+)?'/g, (_, day: string, time = '') => {
    if (taken === 'refused') throw new Refusal(4, 'GetRealExpress error');
    return `'${day}${taken === 'seconds' ? time : ''}'`;
  });
}

function parseOrder(order: string, resolve: (key: string) => Column): OrderKey[] {
  return (order.trim() ? order.split(',') : []).map((part) => {
    const [, key, direction = ''] = /^\s*(\S+)(?:\s+(asc|desc))?\s*$/i.exec(part) ?? [];
    if (!key) throw new Refusal(4, `GetRealExpress error, 无法解析排序: ${order}`);
    return { column: resolve(key), descending: direction.toLowerCase() === 'desc' };
  });
}

function permission(tenant: Tenant, table: Table, { entry, sub }: Join): Filter['permitted'] {
  const { hiddenBills, hiddenLines } = table;
  if (!hiddenBills) return (bill) => (hiddenLines ? [] : table.joined(table.linesOf(bill, entry), sub));
  const columns = hiddenBills.fields
    .map((field) => column(tenant, table, field))
    .map((found) => ({ ...found, read: readerOf(found) }));
  const isHidden = (bill: Bill, line?: Line): boolean =>
    columns.some(({ type, read }) => toPlain(type, read(bill, line)) === hiddenBills.value);
  return (bill) => {
    const all = table.linesOf(bill, entry);
    const lines = all.filter((line) => !isHidden(bill, line));
    if (lines.length === 0 && isHidden(bill, all[0])) return undefined;
    return hiddenLines ? [] : table.joined(lines, sub);
  };
}

function matchingLines(bill: Bill, filter: Filter, joinsLines: boolean): readonly (Line | undefined)[] {
  const { billTest, lineTest, permitted } = filter;
  const seen = billTest && !billTest(bill, undefined) ? undefined : permitted(bill);
  if (!seen) return [];
  const lines: readonly (Line | undefined)[] = joinsLines && seen.length > 0 ? seen : NO_LINES;
  return lineTest ? lines.filter((line) => lineTest(bill, line)) : lines;
}

function count(table: Table, filter: Filter, countsLines: boolean): number {
  let total = 0;
  for (const [from, to] of filter.spans) {
    for (let position = from; position < to; position++) {
      const { length } = matchingLines(table.bills[position] as Bill, filter, !!filter.lineTest);
      total += countsLines ? length : Math.min(length, 1);
    }
  }
  return total;
}

interface Selection {
  table: Table;
  filter: Filter;
  order: OrderKey[];
  joinsLines: boolean;
  join: Join;
  skip: number;
  size: number;
}

/** Rows that the order leaves tied come in a different order each time. */
function select({ table, filter, order, joinsLines, join, skip, size }: Selection, random: Random): Row[] {
  const [first, second] = order;
  const byKey = first?.column.role === 'billKey';
  const linesInOrder = byKey && second?.column.role === 'lineKey' && !second.descending && join.sub === undefined;
  const sortsEverything = first !== undefined && !byKey;
  const compare = comparator(order);
  const { length, at } = candidates(table, filter);
  const stride = byKey ? 1 : coprimeTo(length, random);
  const start = byKey ? 0 : random.between(0, length);

  let rows: Row[] = [];
  let lastWanted: Row | undefined;
  let toSkip = sortsEverything ? 0 : skip;
  for (let step = 0; step < length && (sortsEverything || rows.length < size); step++) {
    const bill = at(byKey ? (first.descending ? length - 1 - step : step) : (start + step * stride) % length);
    const lines = matchingLines(bill, filter, joinsLines);
    if (lines.length <= toSkip) {
      toSkip -= lines.length;
      continue;
    }
    const ofBill = lines.map((line) => ({ bill, line }));
    const wanted = ofBill.filter((row) => !lastWanted || compare(row, lastWanted) < 0);
    for (const row of (linesInOrder ? wanted : random.shuffled(wanted).sort(compare)).slice(toSkip)) rows.push(row);
    toSkip = 0;
    // With no index to follow, only the rows that can still reach the page are kept.
    if (sortsEverything && rows.length > 2 * (skip + size)) {
      rows = rows.sort(compare).slice(0, skip + size);
      lastWanted = rows.at(-1);
    }
  }
  return (sortsEverything ? rows.sort(compare).slice(skip) : rows).slice(0, Math.max(0, size));
}

function candidates({ bills }: Table, { spans }: Filter): { length: number; at: (index: number) => Bill } {
  const source = spans.length === 1 ? bills : spans.flatMap((span) => bills.slice(...span));
  const [from, to] = spans.length === 1 && spans[0] ? spans[0] : [0, source.length];
  return { length: to - from, at: (index) => source[from + index] as Bill };
}

/** Stepping by such a number visits every position once, which scrambles a form without copying it. */
function coprimeTo(length: number, random: Random): number {
  const divisor = (a: number, b: number): number => (b === 0 ? a : divisor(b, a % b));
  let stride = random.between(1, Math.max(1, length));
  while (divisor(stride, length) !== 1) stride++;
  return stride;
}

/** As in SQL Server, nulls come first. */
function comparator(order: OrderKey[]): (a: Row, b: Row) => number {
  const keys = order.map((key) => ({ read: comparableOf(key.column), sign: key.descending ? -1 : 1 }));
  return (a, b) => {
    for (const { read, sign } of keys) {
      const x = read(a.bill, a.line);
      const y = read(b.bill, b.line);
      if (x !== y) return x === null || (y !== null && x < y) ? -sign : sign;
    }
    return 0;
  };
}

export type PlainRow<Key extends string = string> = Record<Key, PlainValue>;

export function* plainRows<Key extends string>(
  tenant: Tenant,
  formId: string,
  keys: readonly Key[],
  keep?: (row: PlainRow<Key>) => boolean,
): Generator<PlainRow<Key>> {
  const table = tenant.table(formId);
  const columns = keys.map((key) => {
    const found = column(tenant, table, key);
    return { ...found, key, read: readerOf(found) };
  });
  const joinsLines = columns.some(({ onLine }) => onLine);
  const { entry, sub } = joinOf(columns);
  for (const bill of table.bills) {
    for (const line of joinsLines ? table.joined(table.linesOf(bill, entry), sub) : NO_LINES) {
      if (sub !== undefined && !line?.subRow) continue;
      const row = {} as PlainRow<Key>;
      for (const { key, type, read } of columns) row[key] = toPlain(type, read(bill, line));
      if (keep?.(row) ?? true) yield row;
    }
  }
}
