// What both the terminal and the workbook's first sheet say.
import Big from 'big.js';
import { cover, habits, values, verdicts } from '../../contract/catalogue/compare.js';
import { phrases, sentences, type Text } from '../../contract/catalogue/text.js';
import { labelOf } from '../../display/columns.js';
import { groupBy } from '../../runtime/collections.js';
import type { Total } from '../../months/store/model.js';
import { isMoneyTotal } from '../../months/store/order.js';
import { showTotal, unitWords } from '../../months/workbook/totals.js';
import { ERRORS, MONTH, type ColumnResult, type Comparison, type Habit } from './model.js';

const CURRENCIES_NAMED = 6;

const errorsIn = ({ found }: Comparison): number => ERRORS.reduce((sum, reason) => sum + (found[reason] ?? 0), 0);

export function verdictOf(comparison: Comparison): { words: Text; look: Comparison['outcome'] } {
  const { outcome } = comparison;
  if (outcome !== 'differs') return { words: verdicts[outcome], look: outcome };
  return errorsIn(comparison) > 0
    ? { words: verdicts.wrong, look: 'differs' }
    : { words: verdicts.otherBills, look: 'unproven' };
}

export function gistOf(comparison: Comparison): Text {
  const { rows, totals, found } = comparison;
  const monthsOf = (some: Total[]): number => new Set(some.flatMap(({ group }) => group?.[MONTH] ?? [])).size;
  const [errors, months, missing] = [errorsIn(comparison), monthsOf(totals), found.neverLoaded ?? 0];
  const money = totals.filter((one) => !one.group && one.counted && isOff(one) && isMoneyTotal(comparison, one));
  const column = money.at(-1)?.column;
  const amounts = money
    .filter((total) => total.column === column)
    .map((total) => {
      const amount = showTotal(comparison, total, total.difference.replace('-', ''));
      return cover.offBy(unitWords(comparison, total)!, amount, total.difference.startsWith('-'));
    });
  return sentences(
    cover.rows(rows.old, rows.equal),
    errors > 0 && cover.errors(errors - missing, missing),
    errors > 0 && months > 0 && cover.monthsOff(monthsOf(totals.filter(isOff)), months),
    column && amounts.length <= CURRENCIES_NAMED && cover.overAll(labelOf(comparison, column), phrases(...amounts)),
  );
}

export const isOff = ({ difference }: Total): boolean => difference !== '0';

export const monthOf = ({ group }: Total): Text | string =>
  group ? (group[MONTH] ?? values.noMonth) : values.allMonths;

/** In per cent of what it should be. */
export function shareOf({ kingdee, difference }: Total): string | undefined {
  return kingdee === '0' ? undefined : Big(difference).times(100).div(Big(kingdee).abs()).toFixed(2);
}

/** Each figure's months, and then its total of all months. Money comes first, then rows, then quantities. */
export function byFigure(comparison: Comparison): Total[][] {
  const rank = (total: Total): number =>
    (total.counted ? 0 : 3) + (total.of !== 'sum' ? 1 : isMoneyTotal(comparison, total) ? 0 : 2);
  const ordered = comparison.totals.toSorted((a, b) => rank(a) - rank(b));
  const figures = groupBy(ordered, ({ counted, of, column, unit }) => JSON.stringify([counted, of, column, unit]));
  return [...figures.values()].map(([all, ...months]) =>
    months.some(({ group }) => group![MONTH] !== null) ? [...months, all!] : [all!],
  );
}

/** Of the bills that count. A figure that is off has every month, but quantities have no room for that beside money. */
export function mainTotals(comparison: Comparison): Total[] {
  const isMain = (total: Total): boolean => total.of !== 'sum' || isMoneyTotal(comparison, total);
  const hasMoney = comparison.totals.some((total) => isMoneyTotal(comparison, total));
  return byFigure(comparison).flatMap((totals) => {
    const [all, isAnyOff] = [totals.at(-1)!, totals.some(isOff)];
    if (!all.counted || !(isAnyOff || isMain(all))) return [];
    return isAnyOff && (isMain(all) || !hasMoney) ? totals : all;
  });
}

export function habitsOf(columns: ColumnResult[]): Text {
  return phrases(
    ...(Object.keys(habits) as Habit[]).map((habit) => {
      const cells = columns.reduce((sum, column) => sum + (column.habits[habit] ?? 0), 0);
      return cells > 0 && cover.cells(habits[habit], cells);
    }),
  );
}

/** Undefined if nothing was taken to be outside a filter that was not given. */
export function leftOutOf(comparison: Comparison): Text | undefined {
  const { seemsLeftOut } = comparison;
  const kinds = seemsLeftOut
    .filter(({ test }) => test !== '<>')
    .map(({ column, test, value }) => cover.kind(labelOf(comparison, column), test === '<', value));
  if (seemsLeftOut.length === 0) return undefined;
  return sentences(kinds.length < seemsLeftOut.length && cover.onlyOfAudited, kinds.length > 0 && cover.leftOut(kinds));
}
