// What people call a table's columns, and what kind of thing each holds. Pages, sheets and exports all go by this.
import { nameColumnOf } from '../../strategies/load/totals.js';
import type { ColumnType, Mirror } from '../../strategies/model.js';
import { sameName } from '../../strategies/problems.js';
import { factsOf } from '../../strategies/query-facts.js';
import { codesOfField, FLAG } from '../contract/catalogue/codes.js';
import type { Text } from '../contract/catalogue/text.js';

/** A proof stores these, and 0.2.0 kept neither `from`, `isMapped` nor `per`. */
export interface ColumnFacts {
  /** Kingdee's own are Chinese only. */
  label?: string | Text;
  /** Kingdee's field. */
  from?: string;
  type?: ColumnType;
  /** It is the same on all lines of a bill. */
  header?: boolean;
  /** A code map or a lookup has put the user's own value in place of Kingdee's. */
  isMapped?: boolean;
  /** The columns with its currency or its unit. */
  per?: string[];
  codes?: Record<string, Text>;
}

export interface DescribedTable {
  /** The form, the report or the API's path. Empty for a view. */
  source: string;
  columns: Record<string, ColumnFacts>;
}

const MONEY = /amount|amt|debit|credit|balance|金额|价税|税额|余额|借方|贷方/i;
const CURRENCY = /curr|币/i;
const IN_BASE_CURRENCY = /本位币/;

const described = new WeakMap<Mirror, DescribedTable>();

export function describeMirror(mirror: Mirror): DescribedTable {
  if (described.has(mirror)) return described.get(mirror)!;
  const { columns, computed, header, totals } = mirror;
  const withNames = (codes: string[] = []): string[] =>
    codes.flatMap((code) => [code, nameColumnOf(columns, code) ?? []].flat());
  const table: DescribedTable = {
    source: factsOf(mirror.source).name,
    columns: Object.fromEntries(
      [...columns, ...computed].map(({ name, label, from, type, codeMap, lookup }) => [
        name,
        { label, from, type, header: header.includes(name), ...((codeMap ?? lookup) && { isMapped: true }) },
      ]),
    ),
  };
  const summed = Object.keys(totals.sums);
  for (const name of summed) table.columns[name]!.per = withNames(totals.sums[name]);
  // An amount that no total adds up is in the base currency if its label says so, or else in that of the others.
  const base = columns.filter(({ label = '', type }) => type === 'text' && IN_BASE_CURRENCY.test(label));
  const usual = table.columns[summed.find((name) => isMoney(table, name)) ?? '']?.per;
  for (const { name, label = '' } of columns.filter(({ name }) => isMoney(table, name)))
    table.columns[name]!.per ??= IN_BASE_CURRENCY.test(label) ? base.map(({ name }) => name) : usual;
  described.set(mirror, table);
  return table;
}

export const factsOfColumn = ({ columns }: DescribedTable, column: string): ColumnFacts =>
  Object.hasOwn(columns, column) ? columns[column]! : {};

/** The column that a name or one of Kingdee's fields stands for. */
export function findColumn({ columns }: DescribedTable, word: string): string | undefined {
  if (Object.hasOwn(columns, word)) return word;
  const all = Object.entries(columns);
  const found =
    all.find(([, { from = '', isMapped }]) => !isMapped && sameName(from, word)) ??
    all.find(([name]) => sameName(name, word.replace('.', '_')));
  return found?.[0];
}

/** In English, a column with only Kingdee's label goes by its name. */
export function labelOf(table: DescribedTable, column: string): Text {
  const { label = '' } = factsOfColumn(table, column);
  return typeof label === 'string' ? { en: column, zh: label || column } : label;
}

/** For a sheet, where an English reader has room for both Kingdee's label and the column's name. */
export function headingOf(table: DescribedTable, column: string, between = ' '): Text {
  const { en, zh } = labelOf(table, column);
  return { en: en === column && zh !== column ? `${zh}${between}(${column})` : en, zh };
}

/** Each code that the column is known to hold, with its meaning. */
export function codesOf(table: DescribedTable, column: string): Record<string, Text> | undefined {
  const { from = column, type, codes, isMapped } = factsOfColumn(table, column);
  return (
    codes ??
    (isMapped || !table.source ? undefined : codesOfField(from, table.source)) ??
    (type === 'boolean' ? FLAG : undefined)
  );
}

export function isMoney(table: DescribedTable, column: string): boolean {
  const { type, per = [] } = factsOfColumn(table, column);
  const says = (pattern: RegExp, name: string): boolean => pattern.test(`${name} ${labelOf(table, name).zh}`);
  return type === 'decimal' && (says(MONEY, column) || per.some((name) => says(CURRENCY, name)));
}

/** Leaves out the internal id of a record whose code or name is among the columns too. */
export function withoutIds(table: DescribedTable, columns: string[]): string[] {
  const fieldOf = (column: string): string => factsOfColumn(table, column).from?.toLowerCase() ?? '';
  const named = new Set(columns.flatMap((column) => /^(.+)\.f(number|name)$/.exec(fieldOf(column))?.[1] ?? []));
  return columns.filter((column) => !named.has(fieldOf(column)));
}

/** Puts labels in place of the columns and fields that a Chinese sentence names. */
export const withLabels = (table: DescribedTable, { en, zh }: Text): Text => ({
  en,
  zh: zh.replace(
    /(?<![\w.-])[A-Za-z]\w*(\.\w+)*(?![\w-])/g,
    (word) => labelOf(table, findColumn(table, word) ?? word).zh,
  ),
});
