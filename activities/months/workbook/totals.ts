// Totals as rows, on the first sheet and in the lists.
import { measures } from '../../contract/catalogue/proofs.js';
import type { Text } from '../../contract/catalogue/text.js';
import { headings, values } from '../../contract/catalogue/workbook.js';
import type { Cells } from '../../journal/store.js';
import type { Measure, Proof, Total } from '../store/model.js';
import { number, text, typed, type Cell } from './cells.js';

/** Kingdee's labels are Chinese, so in English the column's name goes with them. */
export function labelOf({ columns }: Proof, column: string, between = ' '): Text {
  const label = columns[column]?.label;
  return { en: label ? `${label}${between}(${column})` : column, zh: label || column };
}

export const valueCell = ({ columns }: Proof, column: string, value: string | null): Cell =>
  value === null ? text(values.blank, 'faint') : typed(value, columns[column]?.type);

/** Each code with its name. */
export function spellCodes(codes: Cells, { names }: Measure): Text {
  const spell = (blank: string): string =>
    Object.entries(codes)
      .map(([column, code]) => [...new Set([code ?? blank, names[column] ?? []].flat())].join(' '))
      .join(' / ');
  return { en: spell(values.blank.en), zh: spell(values.blank.zh) };
}

export function measureWords(proof: Proof, measure: Measure): (Text | undefined)[] {
  const { counted, of, column, unit } = measure;
  return [
    proof.plan.counted === undefined ? values.all : counted ? measures.counted : measures.notCounted,
    of === 'sum' ? labelOf(proof, column!) : measures[of],
    unit && spellCodes(unit, measure),
  ];
}

/** A column's totals line up, unless one of them has very many. */
export function decimalsOf({ columns }: Proof, { column = '' }: Measure): number {
  const { type, decimals = 0 } = columns[column] ?? {};
  return type === 'decimal' ? Math.min(Math.max(decimals, 2), 4) : 0;
}

export const MEASURE_HEADINGS: Text[] = [headings.counted, headings.measure, headings.unit];
export const TOTAL_HEADINGS: Text[] = [...MEASURE_HEADINGS, headings.kingdee, headings.table, headings.difference];

/** `look` is for its words. */
export function totalCells(proof: Proof, total: Total, look?: 'wrapped'): Cell[] {
  const { kingdee, table, difference } = total;
  const decimals = decimalsOf(proof, total);
  return [
    ...measureWords(proof, total).map((words) => text(words, look)),
    ...[kingdee, table].map((sum) => number(sum, { decimals })),
    number(difference, { decimals, look: difference === '0' ? undefined : 'wrong' }),
  ];
}
