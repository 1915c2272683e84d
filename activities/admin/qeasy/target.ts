// What a scheme writes: for each of its statements, the table and what goes into each column.
import { sameName } from '../../../strategies/problems.js';
import { itemNamed, itemsOf, keyIn, textIn, type Item, type Json } from './side.js';
import { readInsert, type Insert } from './statements.js';

export interface Statement {
  /** `main_sql`, or `extend_sql_N`. */
  key: string;
  sql: string;
  /** Its values. Absent in a request that Qeasy has built, which has only those of one row. */
  items?: Item[];
}

/** A column of the old table. */
export interface Written extends Partial<Item> {
  name: string;
  /** The scheme does not say what fills it, so it goes by its name. */
  byName?: boolean;
  /** Why nothing can be made of it. */
  lost?: string;
}

const SETTING = /^((main|extend)_(sql|params)(_\d+)?|limit)$/i;

export function statementsOf(target: Json): Statement[] {
  const built = textIn(keyIn(target, 'sql'), 'main_sql');
  if (built) return [{ key: 'main_sql', sql: built }];
  const items = itemsOf(target);
  return items
    .filter(({ name, value }) => /^(main_sql|extend_sql_\d+)$/i.test(name) && value?.trim())
    .map(({ name: key, value }) => {
      const own = itemNamed(items, key.replace(/sql/i, 'params'))?.children;
      const loose = sameName(key, 'main_sql') ? items.filter(({ name }) => !SETTING.test(name)) : [];
      return { key, sql: value!, items: own?.length ? own : loose };
    });
}

/** The item that `:name` stands for. */
export const parameterIn = ({ items = [] }: Statement, written: string): Item | undefined =>
  /^:[\p{L}\p{N}_]+$/u.test(written) ? itemNamed(items, written.slice(1)) : undefined;

/** A text says why the statement cannot be followed. */
export function columnsOf(statement: Statement): { insert: Insert; columns: Written[] } | string {
  const [insert, { key, items }] = [readInsert(statement.sql), statement];
  if (!insert) return `Its ${key} is neither an INSERT with a list of columns, nor an UPDATE of a row by one key.`;
  const { columns, values = columns.map(() => '?') } = insert;
  if (!items) return { insert, columns: columns.map((name) => ({ name, byName: true })) };
  const marks = values.filter((value) => value === '?').length;
  if (values.length !== columns.length || (marks > 0 && marks !== items.length)) {
    const given = values.length === columns.length ? values.length - marks + items.length : values.length;
    return `Its ${key} has ${columns.length} columns and ${given} values, so it is not known which goes where.`;
  }
  const byPosition = [...items];
  const written = columns.map((name, index): Written => {
    const value = values[index]!;
    const item = value === '?' ? byPosition.shift() : parameterIn(statement, value);
    if (item) return { ...item, name };
    const constant = /^N?'((?:[^'\\]|'')*)'$|^(-?\d+(?:\.\d+)?)$/.exec(value);
    if (constant) return { name, value: constant[2] ?? constant[1]!.replaceAll("''", "'") };
    return {
      name,
      lost: value.startsWith(':') ? `the scheme has no parameter ${value}` : 'the statement works it out',
    };
  });
  return { insert, columns: written };
}
