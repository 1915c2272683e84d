// A cell's value as people read it: as text for a page, and as a cell for a sheet. No digit is ever rounded away.
import type { Text } from '../contract/catalogue/text.js';
import { values } from '../contract/catalogue/workbook.js';
import { number, text, typed, type Cell } from '../spreadsheet/cells.js';
import { codesOf, factsOfColumn, isMoney, type DescribedTable } from './columns.js';

type Value = string | null | undefined;
/** As much of the value's row as is known. It says in which currency an amount is. */
export type RowValues = Record<string, unknown>;

/** Kingdee's codes for currencies are its own, such as PRE004, so most are known by their names. */
const WITHOUT_DECIMALS = /^(JPY|KRW|VND|CLP|ISK)$|日[元圆]|韩[元圆]|韩国[元圆]|越南盾|智利比索|冰岛克朗/i;
const WITH_THREE = /^(KWD|BHD|OMR|JOD|TND)$|(科威特|巴林|约旦|突尼斯)第纳尔|阿曼里亚尔/i;

/** `words` are a currency's code and its name, as far as they are known. */
export function currencyDecimals(words: unknown[]): number {
  const is = (pattern: RegExp): boolean => words.some((word) => typeof word === 'string' && pattern.test(word));
  return is(WITHOUT_DECIMALS) ? 0 : is(WITH_THREE) ? 3 : 2;
}

/** MySQL pads a decimal with zeros to its scale. What is not a number stays as it is. */
const trimmed = (digits: string): string => digits.replace(/^(-?\d+)(?:(\.\d*[1-9])0*|\.0*)$/, '$1$2');

/** With commas, and at least `decimals` after the point. */
export function showNumber(digits: string, decimals = 0): string {
  const [, whole, fraction = ''] = /^(-?\d+)(?:\.(\d+))?$/.exec(trimmed(digits)) ?? [];
  if (whole === undefined) return digits;
  const padded = fraction.padEnd(decimals, '0');
  return whole.replace(/\B(?=(\d{3})+$)/g, ',') + (padded && `.${padded}`);
}

export interface ColumnFormat {
  /** The fewest to show. */
  decimals(row?: RowValues): number;
  /** Null for a blank. */
  text(value: Value, row?: RowValues): Text | string | null;
  cell(value: Value, row?: RowValues): Cell;
}

const formats = new WeakMap<DescribedTable, Map<string, ColumnFormat>>();

/** It is worked out once for a column, however many rows there are. */
export function formatOf(table: DescribedTable, column: string): ColumnFormat {
  const known = formats.get(table) ?? formats.set(table, new Map()).get(table)!;
  return known.get(column) ?? known.set(column, createFormat(table, column)).get(column)!;
}

function createFormat(table: DescribedTable, column: string): ColumnFormat {
  const { type, per = [] } = factsOfColumn(table, column);
  const [codes = {}, isAmount] = [codesOf(table, column), isMoney(table, column)];
  const meaning = (value: string): Text | undefined => {
    // Kingdee itself spells a flag as a word.
    const code = type === 'boolean' ? value.replace(/^false$/i, '0').replace(/^true$/i, '1') : value;
    return Object.hasOwn(codes, code) ? codes[code] : undefined;
  };
  const decimals = (row: RowValues = {}): number => (isAmount ? currencyDecimals(per.map((name) => row[name])) : 0);
  const time = (value: string): string => value.replace(/^([\d-]{10})T/, '$1 ').replace(/( 00:00:00)?(\.0+)?$/, '');
  return {
    decimals,
    text(value, row) {
      if (value === null || value === undefined) return null;
      if (type === 'decimal') return showNumber(value, decimals(row));
      return type === 'date' || type === 'datetime' ? time(value) : (meaning(value) ?? value);
    },
    cell(value, row) {
      if (value === null || value === undefined) return null;
      if (type === 'decimal') return number(trimmed(value), { decimals: decimals(row) });
      return meaning(value) ?? typed(value, type);
    },
  };
}

/** For a sheet that sets two values side by side, where a blank must be seen. */
export const valueCell = (table: DescribedTable, column: string, value: Value, row?: RowValues): Cell =>
  formatOf(table, column).cell(value, row) ?? text(values.blank, 'faint');
