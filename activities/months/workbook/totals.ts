// Totals as rows, on the first sheet and in the lists.
import { describeCondition, spellCode } from '../../contract/catalogue/codes.js';
import { measures } from '../../contract/catalogue/proofs.js';
import type { Text } from '../../contract/catalogue/text.js';
import { headings, values } from '../../contract/catalogue/workbook.js';
import { termsOf } from '../../../strategies/schema/conditions.js';
import { sameName } from '../../../strategies/problems.js';
import type { Cells } from '../../journal/store.js';
import type { Effect, Measure, Proof, Total } from '../store/model.js';
import { number, text, typed, type Cell } from '../../spreadsheet/cells.js';

/** As much of a proof as it takes to put totals into words. */
export type Described = Pick<Proof, 'columns' | 'source' | 'plan'>;

/** Kingdee's labels are Chinese, so in English the column's name goes with them. */
export function labelOf({ columns }: Described, column: string, between = ' '): Text {
  const label = columns[column]?.label;
  return { en: label ? `${label}${between}(${column})` : column, zh: label || column };
}

/** A column goes by its name in a view, and by its field in a filter. */
export const conditionOf = ({ columns, source }: Described, condition: string): Text =>
  describeCondition(
    termsOf(condition),
    (word) =>
      Object.entries(columns).find(
        ([name, { from = name }]) => sameName(name, word.replace('.', '_')) || sameName(from, word),
      )?.[1].label,
    source,
  );

const codeIn = ({ columns, source }: Described, column: string, value: string | null): Text | undefined =>
  spellCode(columns[column]?.from ?? column, value, source);

export const valueCell = (proof: Described, column: string, value: string | null): Cell => {
  if (value === null) return text(values.blank, 'faint');
  const type = proof.columns[column]?.type;
  return (type?.endsWith('text') && codeIn(proof, column, value)) || typed(value, type);
};

/** A group has each code with its name. In Chinese a unit or a currency goes by its name alone. */
export function spellCodes(proof: Described, codes: Cells, { names, unit }: Measure): Text {
  const spell = (language: keyof Text): string =>
    Object.entries(codes)
      .map(([column, code]) => {
        const name = names[column];
        if (name && language === 'zh' && codes === unit) return name;
        const said = codeIn(proof, column, code)?.[language] ?? code ?? values.blank[language];
        return [...new Set([said, name ?? []].flat())].join(' ');
      })
      .join(' / ');
  return { en: spell('en'), zh: spell('zh') };
}

export function measureWords(proof: Described, measure: Measure): (Text | undefined)[] {
  const { counted, of, column, unit } = measure;
  return [
    proof.plan.counted === undefined ? values.all : counted ? measures.counted : measures.notCounted,
    of === 'sum' ? labelOf(proof, column!) : measures[of],
    unit && spellCodes(proof, unit, measure),
  ];
}

const MONEY = /amount|amt|debit|credit|balance|金额|价税|税额|余额|借方|贷方/i;
const WHOLE_CURRENCY = /^(JPY|KRW|VND|日元|日圆|韩元|越南盾)$/i;

export const isMoney = ({ columns }: Described, { column = '', unit = {} }: Measure): boolean =>
  MONEY.test(`${column} ${columns[column]?.label}`) || Object.keys(unit).some((name) => /curr/i.test(name));

/** The fewest to show: nothing is rounded. Money has its currency's. Other totals line up, unless one has very many. */
export function decimalsOf(proof: Described, measure: Measure): number {
  const { type, decimals = 0 } = proof.columns[measure.column ?? ''] ?? {};
  if (type !== 'decimal') return 0;
  if (!isMoney(proof, measure)) return Math.min(decimals, 4);
  const words = Object.entries(measure.unit ?? {}).flatMap(([column, code]) => [code, measure.names[column]]);
  return words.some((word) => WHOLE_CURRENCY.test(word ?? '')) ? 0 : 2;
}

/** What counts comes first, and within it the counts, then money, then quantities, which may be in many units. */
export function byImportance<Some extends Measure>(proof: Described, measures: Some[]): Some[] {
  const rank = (one: Some): number => (one.counted ? 0 : 3) + (one.of !== 'sum' ? 0 : isMoney(proof, one) ? 1 : 2);
  return measures.toSorted((a, b) => rank(a) - rank(b));
}

export const effectCells = (proof: Described, effect: Effect): Cell[] => [
  ...measureWords(proof, effect),
  number(effect.change, { decimals: decimalsOf(proof, effect) }),
];

export const MEASURE_HEADINGS: Text[] = [headings.counted, headings.measure, headings.unit];
export const TOTAL_HEADINGS: Text[] = [...MEASURE_HEADINGS, headings.kingdee, headings.table, headings.difference];

/** `look` is for its words. */
export function totalCells(proof: Described, total: Total, look?: 'wrapped'): Cell[] {
  const { kingdee, table, difference } = total;
  const decimals = decimalsOf(proof, total);
  return [
    ...measureWords(proof, total).map((words) => text(words, look)),
    ...[kingdee, table].map((sum) => number(sum, { decimals })),
    number(difference, { decimals, look: difference === '0' ? undefined : 'wrong' }),
  ];
}
