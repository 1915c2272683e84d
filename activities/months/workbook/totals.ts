// Totals in words, for the pages and the sheets.
import { measures, rowMeasures } from '../../contract/catalogue/proofs.js';
import type { Text } from '../../contract/catalogue/text.js';
import { headings, values } from '../../contract/catalogue/workbook.js';
import { headingOf, labelOf } from '../../display/columns.js';
import { currencyDecimals, formatOf, showNumber } from '../../display/values.js';
import type { Cells } from '../../journal/store.js';
import { number, text, type Cell } from '../../spreadsheet/cells.js';
import type { Described, Effect, Measure, Total } from '../store/model.js';
import { isMoneyTotal } from '../store/order.js';

/** Nobody needs the code of these. */
const KNOWN_BY_NAME = /^(?!.*往来).*(单位|币)/;
const MOST_LINED_UP = 4;

function spellCodes(proof: Described, codes: [column: string, code: string | null][], names: Cells): Text {
  const spell = (language: keyof Text): string => {
    const parts = codes.map(([column, code]) => {
      const name = names[column];
      if (name && language === 'zh' && KNOWN_BY_NAME.test(labelOf(proof, column).zh)) return name;
      const said = formatOf(proof, column).text(code) ?? values.blank;
      return [...new Set([typeof said === 'string' ? said : said[language], name ?? []].flat())].join(' ');
    });
    // A receipt has two currencies, which are nearly always the same.
    return parts.filter((part, at) => part !== parts[at - 1] || !names[codes[at]![0]]).join(' / ');
  };
  return { en: spell('en'), zh: spell('zh') };
}

export const groupWords = (proof: Described, { group = {}, names }: Measure): Text =>
  spellCodes(proof, Object.entries(group), names);

/** Blanks at its end say nothing, as for an account that has no dimensions. */
export function unitWords(proof: Described, { unit, names }: Measure): Text | undefined {
  const codes = Object.entries(unit ?? {});
  const given = codes.slice(0, Math.max(codes.findLastIndex(([, code]) => code) + 1, 1));
  return unit && spellCodes(proof, given, names);
}

const measuresOf = ({ plan }: Described): typeof measures => (plan.namedBy ? rowMeasures : measures);

/** Undefined where all rows count. */
export const scopeWords = (proof: Described, { counted }: Measure): Text | undefined =>
  proof.plan.counted === undefined ? undefined : measuresOf(proof)[counted ? 'counted' : 'notCounted'];

export const whatIsAdded = (proof: Described, { of, column }: Measure, label = labelOf): Text =>
  of === 'sum' ? label(proof, column!) : measuresOf(proof)[of];

export const measureWords = (proof: Described, measure: Measure): (Text | undefined)[] => [
  scopeWords(proof, measure) ?? measuresOf(proof).all,
  whatIsAdded(proof, measure, headingOf),
  unitWords(proof, measure),
];

const decimalsOfMoney = ({ unit = {}, names }: Measure): number =>
  currencyDecimals(Object.entries(unit).flatMap(([column, code]) => [code, names[column]]));

/** The fewest to show: nothing is rounded. Money has its currency's. Other totals line up, unless one has very many. */
export function decimalsOf(proof: Described, measure: Measure): number {
  if (isMoneyTotal(proof, measure)) return decimalsOfMoney(measure);
  return Math.min(proof.columns[measure.column ?? '']?.decimals ?? 0, MOST_LINED_UP);
}

/** For a page. */
export const showTotal = (proof: Described, measure: Measure, digits: string): string =>
  showNumber(digits, isMoneyTotal(proof, measure) ? decimalsOfMoney(measure) : 0);

export const effectCells = (proof: Described, effect: Effect, look?: 'wrapped'): Cell[] => [
  ...measureWords(proof, effect).map((words) => text(words, look)),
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
