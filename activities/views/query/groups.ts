// The columns of a grouped answer. Whatever is asked for, a sum is also split by its currency, its unit and its period.
import { addedLabels, mistakes } from '../../contract/catalogue/queries.js';
import { literal, quoteName } from '../../databases/mysql/statements.js';
import { filledColumn } from './conditions.js';
import { QueryFault } from './fault.js';
import type { Column, Grouping, Query, Table, TableColumn } from './model.js';
import { columnOf, namesOf } from './names.js';
import { isNumber, type Source } from './source.js';

/** One column of an answer. */
export interface Output {
  column: Column;
  sql: string;
  /** The table's column that it reads. */
  reads?: string;
  /** Rows are grouped by it. */
  isKey?: boolean;
  orderedBy?: string;
}

const DATE_LENGTHS = { year: 4, month: 7, day: 10 };

/** With its table's name, so that MySQL cannot take it for a column of the answer. */
export const read = (name: string): string => `v.${quoteName(name)}`;

export function shown({ name, label, type, codes }: Column, sql = read(name)): Output {
  return { column: { name, label, type, codes }, sql, reads: name };
}

export function summedColumn(table: Table, typed: string): TableColumn {
  const column = columnOf(table, typed);
  if (column.per) return column;
  const others = namesOf(table.columns.filter(({ per }) => per));
  throw new QueryFault(mistakes.noSum(column.name, column.noSum, others, table.kind === 'own'));
}

export const splitsOf = (table: Table, sums: TableColumn[]): TableColumn[] =>
  [...new Set(sums.flatMap(({ per }) => per!))].map((name) => columnOf(table, name));

export function groupsOf({ table, warning }: Source, query: Pick<Query, 'groupBy' | 'sum' | 'count'>): Output[] {
  const sums = [...new Set(query.sum?.map((typed) => summedColumn(table, typed)))];
  const splits = splitsOf(table, sums).map(({ name }): Grouping => ({ column: name }));
  const keys = [...(query.groupBy ?? []), ...splits]
    .map((grouping) => ({ ...keyOf(table, grouping), isKey: true }))
    .filter(isFirstOfItsSql);
  const along = (name?: string): Output[] =>
    name && !keys.some(({ column }) => column.name === name)
      ? [shown(columnOf(table, name), `MAX(${read(name)})`)]
      : [];
  const namesFor = ({ column }: Output): string | undefined =>
    table.columns.find(({ name }) => name === column.name)?.names;
  const counted = [...new Set(query.count?.map((typed) => filledColumn(table, typed)))];

  const outputs: Output[] = [
    ...keys.flatMap((key) => [key, ...along(namesFor(key))]).filter(isFirstOfItsSql),
    { column: { name: 'rows', label: addedLabels.rows, type: 'integer' }, sql: 'COUNT(*)' },
    ...counted.map(({ name, label }): Output => {
      const column: Column = { name: `${name}_count`, label: addedLabels.count(label), type: 'integer' };
      // Two data centres may use one number for two bills.
      const told = new Set([table.roles.dataCentre ?? name, name]);
      return { column, sql: `COUNT(DISTINCT ${[...told].map(read).join(', ')})`, reads: name };
    }),
    ...sums.map((column) => shown(column, `SUM(${read(column.name)})`)),
    ...along(warning),
  ];
  const names = outputs.map(({ column }) => column.name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new QueryFault(mistakes.twice(repeated));
  return outputs;
}

const isFirstOfItsSql = (output: Output, index: number, all: Output[]): boolean =>
  all.findIndex(({ sql }) => sql === output.sql) === index;

function keyOf(table: Table, { column: typed, by, bands }: Grouping): Output {
  const column = filledColumn(table, typed);
  const { name, label, type } = column;
  if (bands) return bandsOf(column, bands);
  if (!by || by === type) return shown(column);
  if (!type.startsWith('date') && !(type === 'month' && by === 'year'))
    throw new QueryFault(mistakes.notByDate(name, by));
  const types = { year: 'text', month: 'month', day: 'date' } as const;
  return {
    column: { name: `${name}_${by}`, label: addedLabels[by](label), type: types[by] },
    sql: `LEFT(${read(name)}, ${DATE_LENGTHS[by]})`,
    reads: name,
  };
}

function bandsOf(column: TableColumn, tops: number[]): Output {
  const { name, label, type } = column;
  const isRising = tops.every((top, index) => Number.isSafeInteger(top) && top > (tops[index - 1] ?? -Infinity));
  if (!isNumber(column) || tops.length === 0 || !isRising) throw new QueryFault(mistakes.badBands(name));
  const cases = tops.map((top, index) => {
    const below = tops[index - 1];
    const words =
      below === undefined ? `≤ ${top}` : type === 'integer' ? `${below + 1}–${top}` : `> ${below}, ≤ ${top}`;
    return `WHEN ${read(name)} <= ${top} THEN ${literal(words)}`;
  });
  return {
    column: { name: `${name}_band`, label, type: 'text' },
    sql: `CASE ${cases.join(' ')} WHEN ${read(name)} IS NOT NULL THEN ${literal(`> ${tops.at(-1)}`)} END`,
    reads: name,
    orderedBy: `MIN(${read(name)})`,
  };
}
