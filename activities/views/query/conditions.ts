// A query's conditions as SQL. A value is only ever a literal: digits that were checked, or quoted text.
import { DateTime } from 'luxon';
import { parseMonth, parseWhen } from '../../../strategies/dates.js';
import { mistakes, queryNotes } from '../../contract/catalogue/queries.js';
import type { Text } from '../../contract/catalogue/text.js';
import { literal } from '../../databases/mysql/statements.js';
import { QueryFault } from './fault.js';
import type { Condition, Query, Table, TableColumn } from './model.js';
import { columnOf, folded } from './names.js';
import { isNumber } from './source.js';

/** `sqlOf` gives a column's SQL in the table that is read. */
export type Test = (sqlOf: (column: string) => string) => string;

type Comparison = '=' | '<' | '<=' | '>' | '>=';

interface Context {
  timeZone: string;
  notes: Text[];
}

const NUMBER = /^[-+]?(\d{1,40}|\d{1,3}(,\d{3}){1,12}|(?=\.))(\.\d{1,20})?$/;
const [YES, NO] = [/^(1|true|yes|y|是)$/, /^(0|false|no|n|否)$/];

/** A figure that went by an empty column would be wrong, with no sign of it. */
export function filledColumn(table: Table, typed: string): TableColumn {
  const column = columnOf(table, typed);
  if (column.isEmpty) throw new QueryFault(mistakes.empty(column.name));
  return column;
}

export function testsOf(table: Table, query: Query, context: Context): Test[] {
  return [...datesOf(table, query, context), ...(query.where ?? [])].map((one) => testOf(table, one, context));
}

function datesOf({ name, roles }: Table, { month, from, to }: Query, { timeZone }: Context): Condition[] {
  if ((month ?? from ?? to) === undefined) return [];
  const column = roles.date;
  if (!column) throw new QueryFault(mistakes.noDate(name));
  if (month !== undefined && (from ?? to) !== undefined) throw new QueryFault(mistakes.monthAndDays);
  if (month !== undefined) return [{ column, is: '=', value: readDate(month, () => parseMonth(month)) }];
  if (from && to && spanOf(from, timeZone).first > spanOf(to, timeZone).last) throw new QueryFault(mistakes.backwards);
  const edges: Condition[] = [
    { column, is: '>=', value: from },
    { column, is: '<=', value: to },
  ];
  return edges.filter(({ value }) => value !== undefined);
}

function testOf(table: Table, { column: typed, is, value = [] }: Condition, context: Context): Test {
  const named = [typed].flat().map((one) => columnOf(table, one));
  const filled = named.filter(({ isEmpty }) => !isEmpty);
  const { name } = filledColumn(table, (filled[0] ?? named[0])?.name ?? '');
  const values = [value].flat();
  if (is === 'empty' || is === 'filled') {
    if (values.some((one) => one !== '')) throw new QueryFault(mistakes.needlessValue(name, is));
  } else if (values.length === 0 || values.some((one) => one.trim() === '')) {
    throw new QueryFault(mistakes.noValue(name, is));
  } else if (values.length > 1 && /[<>]/.test(is)) throw new QueryFault(mistakes.oneValue(name, is));

  const tests = filled.flatMap((column): Test[] => {
    const on =
      (test: (sql: string) => string): Test =>
      (sqlOf) =>
        test(sqlOf(column.name));
    if (is === 'empty' || is === 'filled')
      return [on((sql) => (column.type.endsWith('text') ? `${sql} <> ''` : `${sql} IS NOT NULL`))];
    if (is === 'contains' || is === 'starts') return values.map((one) => on(searchFor(one, is)));
    return values.map((one) => on(comparison(column, is === '!=' ? '=' : is, one, context)));
  });
  const any: Test = (sqlOf) => `(${tests.map((test) => test(sqlOf)).join(' OR ')})`;
  // A row with no value is not equal to any. With IS NOT TRUE, MySQL 5.7 would lose the rows that an outer join adds.
  return is === '!=' || is === 'empty' ? (sqlOf) => `COALESCE(${any(sqlOf)}, 0) = 0` : any;
}

/** In any letter case. */
function searchFor(typed: string, where: 'contains' | 'starts'): (sql: string) => string {
  const pattern = `${where === 'contains' ? '%' : ''}${typed.trim().replace(/[!%_]/g, '!$&')}%`;
  return (sql) => `LOWER(CONVERT(${sql} USING utf8mb4)) COLLATE utf8mb4_bin LIKE LOWER(${literal(pattern)}) ESCAPE '!'`;
}

function comparison(column: TableColumn, is: Comparison, typed: string, context: Context): (sql: string) => string {
  const { type, name } = column;
  if (type === 'date' || type === 'datetime' || type === 'month') {
    const { first, last, next } = spanOf(typed, context.timeZone);
    const cut = (edge: string): string => literal(edge.slice(0, { month: 7, date: 10, datetime: Infinity }[type]));
    // A server may round the last moment of a span up to the first of the next.
    const [upTo, after] =
      type === 'datetime' ? [`< ${cut(next)}`, `>= ${cut(next)}`] : [`<= ${cut(last)}`, `> ${cut(last)}`];
    const [from, before] = [`>= ${cut(first)}`, `< ${cut(first)}`];
    const tests = { '=': [from, upTo], '<': [before], '<=': [upTo], '>': [after], '>=': [from] }[is];
    return (sql) => tests.map((test) => `${sql} ${test}`).join(' AND ');
  }
  const word = folded(typed);
  if (type === 'boolean') {
    if (!YES.test(word) && !NO.test(word)) throw new QueryFault(mistakes.notYesOrNo(typed, name));
    return (sql) => `${sql} ${is} ${Number(YES.test(word))}`;
  }
  const code = is === '=' ? codeOf(column, typed, context) : typed;
  if (isNumber(column) || type === 'id') {
    const digits = code.normalize('NFKC').trim();
    if (!NUMBER.test(digits) || !/\d/.test(digits)) throw new QueryFault(mistakes.notANumber(typed, name));
    // Quoted, a long number would be compared as a double.
    return (sql) => `${sql} ${is} ${digits.replaceAll(',', '')}`;
  }
  // A value that is pasted often comes with a space or a tab, and one that is stored may have its own.
  const spellings = [...new Set([code, code.trim()])].map(literal);
  return (sql) => (is === '=' ? `${sql} IN (${spellings.join(', ')})` : `${sql} ${is} ${literal(code.trim())}`);
}

/** A code may be given by its meaning. One that is not known may be the tenant's own. */
function codeOf({ name, codes }: TableColumn, typed: string, { notes }: Context): string {
  if (!codes || Object.hasOwn(codes, typed)) return typed;
  const isMeant = (words: string): boolean => folded(words) === folded(typed);
  const found = Object.keys(codes).find((code) => [code, codes[code]!.en, codes[code]!.zh].some(isMeant));
  if (found === undefined) notes.push(queryNotes.unknownCode(name, typed, Object.keys(codes)));
  return found ?? typed;
}

function readDate<T>(typed: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new QueryFault(mistakes.notADate(typed, (error as Error).message));
  }
}

/** A year, a month, a day or a second: its first moment, its last, and the one after it. */
function spanOf(typed: string, timeZone: string): Record<'first' | 'last' | 'next', string> {
  const plain = typed.normalize('NFKC').trim();
  const [, year] = /^(\d{4})\s*年?$/.exec(plain) ?? [];
  const isMonth = /^\d{4}(\D+\d\d?\D*|\d\d)$/.test(plain);
  const day = year ? `${year}-01-01` : isMonth ? `${readDate(typed, () => parseMonth(plain))}-01` : plain;
  const first = readDate(typed, () => parseWhen(day, timeZone, 'from'));
  const unit = year ? 'year' : isMonth ? 'month' : plain.includes(':') ? 'second' : 'day';
  const end = DateTime.fromSQL(first, { zone: 'utc' }).endOf(unit);
  // MySQL's calendar ends with the year 9999.
  const [last, next] = [end, end.year < 9999 ? end.plus(1) : end].map((time) => time.toSQL({ includeOffset: false })!);
  return { first, last: last!, next: next! };
}
