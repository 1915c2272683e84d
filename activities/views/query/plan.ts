// Turns a query into one SELECT. Every name in it comes from the table's own list.
import { mistakes, queryNotes } from '../../contract/catalogue/queries.js';
import type { Text } from '../../contract/catalogue/text.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { testsOf, type Test } from './conditions.js';
import { QueryFault } from './fault.js';
import { groupsOf, read, shown, splitsOf, summedColumn, type Output } from './groups.js';
import type { Query, Table, TableColumn } from './model.js';
import { columnOf } from './names.js';
import type { Source } from './source.js';

export interface Plan {
  source: Source;
  tests: Test[];
  outputs: Output[];
  order: (Pick<Output, 'sql' | 'reads'> & { descending?: boolean })[];
  isGrouped: boolean;
  /** What its totals add up. */
  sums: TableColumn[];
  notes: Text[];
}

const MOST_VALUES = 2000;

export function planQuery(source: Source, query: Query, timeZone: string): Plan {
  const { table } = source;
  const { columns = [], groupBy = [], sum = [], count = [], where = [], order = [] } = query;
  const inTests = where.map(({ column, value }) => [column].flat().length * [value].flat().length);
  const inLists = [columns, groupBy, sum, count, order, ...groupBy.map(({ bands = [] }) => bands)];
  if ([...inTests, ...inLists.map(({ length }) => length)].reduce((all, one) => all + one) > MOST_VALUES)
    throw new QueryFault(mistakes.tooMany(MOST_VALUES));

  const notes = table.counts ? [queryNotes.onlyCounted(table.counts)] : [];
  const tests = testsOf(table, query, { timeZone, notes });
  const isGrouped = groupBy.length + sum.length + count.length > 0;
  if (isGrouped && columns.length > 0) throw new QueryFault(mistakes.columnsOfGroups);
  const chosen = [...new Set((columns.length > 0 ? columns : source.usualColumns).map((one) => columnOf(table, one)))];
  const outputs = isGrouped ? groupsOf(source, query) : chosen.map((column) => shown(column));
  const sums = isGrouped ? [...new Set(sum.map((one) => summedColumn(table, one)))] : chosen.filter(({ per }) => per);

  const splits = isGrouped ? splitsOf(table, sums) : [];
  if (splits.length > 0) notes.push(queryNotes.split(splits.map(({ label }) => label)));
  const empty = chosen.filter(({ isEmpty }) => isEmpty && !isGrouped).map(({ name }) => name);
  if (empty.length > 0) notes.push(queryNotes.emptyColumns(empty));
  return {
    ...{ source, tests, outputs, isGrouped, sums, notes },
    order: isGrouped
      ? orderOfGroups(outputs, order)
      : orderOfRows(source, order.length > 0 ? order : usualOrder(table, query)),
  };
}

function orderOfGroups(outputs: Output[], asked: NonNullable<Query['order']>): Plan['order'] {
  const columns = outputs.map((output) => {
    const { column, reads, isKey } = output;
    return { ...column, otherNames: isKey ? [reads!] : [], output };
  });
  const by = ({ sql, orderedBy = sql }: Output, descending?: boolean) => ({ sql: orderedBy, descending });
  return [
    ...asked.map(({ column, descending }) => by(columnOf({ name: 'The answer', columns }, column).output, descending)),
    ...outputs.filter(({ isKey }) => isKey).map((output) => by(output)),
  ];
}

/** To sort a whole table takes as long as to read it, while the index of the date gives chosen dates in order. */
function usualOrder({ roles }: Table, { month, from, to }: Query): NonNullable<Query['order']> {
  return (month ?? from ?? to) !== undefined ? [{ column: roles.date! }] : [];
}

/** The key runs the same way as the last column, so that one index can give both. */
function orderOfRows({ table, key, agesSince = {} }: Source, asked: NonNullable<Query['order']>): Plan['order'] {
  const order = asked.map(({ column, descending = false }) => {
    const { name } = columnOf(table, column);
    return Object.hasOwn(agesSince, name) ? { name: agesSince[name]!, descending: !descending } : { name, descending };
  });
  const last = key.map((name) => ({ name, descending: order.at(-1)?.descending }));
  return [...order, ...last].map(({ name, descending }) => ({ sql: read(name), reads: name, descending }));
}

/** The conditions stand inside each part, since not every server moves them into a UNION. */
export function selectOf({ source, tests, outputs, order }: Omit<Plan, 'isGrouped' | 'sums' | 'notes'>): string {
  const { dataCentre } = source.table.roles;
  const needed = new Set([...outputs, ...order].flatMap(({ reads }) => reads ?? []).concat(dataCentre ?? []));
  const parts = source.parts.map(({ from, where, formulas }) => {
    const sqlOf = (name: string): string => (Object.hasOwn(formulas, name) ? formulas[name]! : quoteName(name));
    const list = [...needed].map((name) => `${sqlOf(name)} AS ${quoteName(name)}`);
    const conditions = [...(where ? [`(${where})`] : []), ...tests.map((test) => test(sqlOf))];
    return `SELECT ${list.join(', ') || 1} FROM ${from} WHERE ${conditions.join(' AND ') || 'TRUE'}`;
  });
  const keys = outputs.flatMap(({ isKey }, index) => (isKey ? index + 1 : []));
  return [
    `SELECT ${outputs.map(({ sql }, index) => `${sql} AS c${index}`).join(', ')} FROM (${parts.join(' UNION ALL ')}) v`,
    keys.length > 0 && `GROUP BY ${keys.join(', ')}`,
    order.length > 0 && `ORDER BY ${order.map(({ sql, descending }) => sql + (descending ? ' DESC' : '')).join(', ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}
