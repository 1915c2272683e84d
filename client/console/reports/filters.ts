// A report's address as a query. The page and its downloads both come from here, so they have the same rows.
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { runQuery } from '../../../activities/views/query/index.js';
import type { Condition, Query, Row, Table, TableColumn } from '../../../activities/views/query/model.js';
import { field } from '../fields.js';
import type { Visit } from '../visit.js';
import { columnNamed, headingOf, layoutOf } from './layout.js';
import { filterWords as words } from './words.js';

export interface Filter {
  /** In the address. */
  name: string;
  label: Text;
  input: 'text' | 'choice' | 'date' | 'month' | 'number';
  /** A row passes if any of them matches. */
  columns: TableColumn[];
  value: string;
}

export const ORGANISATION = 'organisation';

/** With the values that the address has. */
export function filtersOf(table: Table, address: unknown): Filter[] {
  const { organisation, party, material, date, age, dataCentre } = table.roles;
  const filter = (name: string, label: Text, input: Filter['input'], columns: TableColumn[]): Filter[] => [
    { name, label, input, columns, value: field(address, name) },
  ];
  const shown = layoutOf(table).columns;
  const organisations = shown.filter(({ name }) => organisation.includes(name));
  const hasRole = (name: string): boolean => [...organisation, ...party, ...material, dataCentre].includes(name);
  const [day, days] = [columnNamed(table, date), columnNamed(table, age)];
  return [
    ...(organisations.length > 1 ? filter(ORGANISATION, words.organisation, 'text', organisations) : []),
    ...shown
      .filter(({ name, names, codes }) => names ?? codes ?? hasRole(name))
      .sort((one, other) => Number(!!one.codes) - Number(!!other.codes))
      .flatMap((column) => filter(`is.${column.name}`, headingOf(column), column.codes ? 'choice' : 'text', [column])),
    ...(!day || day.isEmpty
      ? []
      : day.type === 'month'
        ? filter('month', headingOf(day), 'month', [day])
        : [...filter('from', words.from, 'date', [day]), ...filter('to', words.to, 'date', [day])]),
    ...(days && !days.isEmpty ? filter('over', words.over(headingOf(days)), 'number', [days]) : []),
  ];
}

/** It also fills in the month of a view whose months overlap, since their figures cannot be added up. */
export async function queryOf(visit: Visit, table: Table, filters: Filter[], address: unknown): Promise<Query> {
  const firstRow = async (query: Omit<Query, 'table'>): Promise<Row | undefined> =>
    (await runQuery(visit.backend.hub(), visit.config, { table: table.name, ...query }, { limit: 1 })).rows[0];
  const { date, age } = table.roles;

  async function conditionOf({ input, columns, value }: Filter): Promise<Condition> {
    const column = columns.map(({ name }) => name);
    const exact: Condition = { column, is: input === 'number' ? '>' : '=', value };
    if (input !== 'text') return exact;
    // The code 100 must not also find 1001. A long text is a list of codes.
    const isList = columns.some(({ type }) => type === 'longtext');
    if (!isList && (await firstRow({ columns: column, where: [exact] }))) return exact;
    return { column: [...column, ...columns.flatMap(({ names }) => names ?? [])], is: 'contains', value };
  }

  const month = filters.find(({ input }) => input === 'month');
  if (month && !month.value && table.columns.some(({ per }) => per?.includes(date!)))
    month.value = (await firstRow({ columns: [date!], order: [{ column: date!, descending: true }] }))?.[date!] ?? '';
  const given = filters.filter(({ value }) => value);
  const dates = given.filter(({ input }) => input === 'date' || input === 'month');
  const sort = field(address, 'sort');
  const usual = age ?? (month?.value ? undefined : date);
  return {
    table: table.name,
    ...Object.fromEntries(dates.map(({ name, value }) => [name, value])),
    where: await Promise.all(given.filter((one) => !dates.includes(one)).map(conditionOf)),
    order: sort
      ? [{ column: sort, descending: field(address, 'order') !== 'rising' }]
      : usual
        ? [{ column: usual, descending: true }]
        : [],
  };
}
