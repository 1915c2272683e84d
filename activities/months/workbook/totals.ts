// Totals as rows, on the first sheet and in the lists.
import { measures } from '../../contract/catalogue/proofs.js';
import type { Text } from '../../contract/catalogue/text.js';
import { headings, values } from '../../contract/catalogue/workbook.js';
import type { Cells } from '../../journal/store.js';
import type { Measure, Proof, Total } from '../store/model.js';
import type { Book } from './book.js';
import { number, text, typed, type Cell } from './cells.js';

/** Kingdee's labels are Chinese, so in English the column's name goes with them. */
export function labelOf({ language }: Book, { columns }: Proof, column: string, between = ' '): string {
  const label = columns[column]?.label;
  return !label ? column : language === 'zh' ? label : `${label}${between}(${column})`;
}

export const valueCell = (book: Book, { columns }: Proof, column: string, value: string | null): Cell =>
  value === null ? text(book.say(values.blank), 'faint') : typed(value, columns[column]?.type);

/** Each code with its name. */
export const spellCodes = (book: Book, codes: Cells, { names }: Measure): string =>
  Object.entries(codes)
    .map(([column, code]) => [...new Set([code ?? book.say(values.blank), names[column] ?? []].flat())].join(' '))
    .join(' / ');

const countedCell = (book: Book, { plan }: Proof, { counted }: Measure): Cell =>
  text(book.say(plan.counted === undefined ? values.all : counted ? measures.counted : measures.notCounted));

export function measureCells(book: Book, proof: Proof, measure: Measure): Cell[] {
  const { of, column, unit } = measure;
  return [
    countedCell(book, proof, measure),
    text(of === 'sum' ? labelOf(book, proof, column!) : book.say(measures[of])),
    text(unit && spellCodes(book, unit, measure)),
  ];
}

/** A column's totals line up, unless one of them has very many. */
export function decimalsOf({ columns }: Proof, { column = '' }: Measure): number {
  const { type, decimals = 0 } = columns[column] ?? {};
  return type === 'decimal' ? Math.min(Math.max(decimals, 2), 4) : 0;
}

export const headed = (book: Book, ...words: Text[]): Cell[] => words.map((one) => text(book.say(one), 'heading'));

export const totalHeadings = (book: Book): Cell[] =>
  headed(
    book,
    headings.counted,
    headings.measure,
    headings.unit,
    headings.kingdee,
    headings.table,
    headings.difference,
  );

export function totalCells(book: Book, proof: Proof, total: Total): Cell[] {
  const { kingdee, table, difference } = total;
  const decimals = decimalsOf(proof, total);
  return [
    ...measureCells(book, proof, total),
    ...[kingdee, table].map((sum) => number(sum, { decimals })),
    number(difference, { decimals, look: difference === '0' ? undefined : 'wrong' }),
  ];
}
