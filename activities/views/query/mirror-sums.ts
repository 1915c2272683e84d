// Which of a mirror's columns can be added up, and what must be equal for that.
import type { Column, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import type { TableColumn } from './model.js';

const BASE_CURRENCY = /^F(LocalCurr|MainBook(Std)?Curr?|BaseCurr)Id\.FNumber$/i;

/** Kingdee's usual fields that a proof does not add up, and the references that they are measured in. */
const FURTHER_SUMS: [sum: (column: Column) => boolean, unit: RegExp][] = [
  [({ from, label = '' }) => /Amount(_LC|_D)?$/i.test(from) && label.endsWith('（本位币）'), BASE_CURRENCY],
  [({ from }) => /^FBase(Unit)?Qty$/i.test(from), /^FBaseUnitId\.FNumber$/i],
  [({ from }) => /^F(Real|Actual|Gain|Loss)?Qty$/i.test(from), /^FUnitId\.FNumber$/i],
];

/** A return has no minus sign, and an estimate overlaps its invoice. */
const KEPT_APART = /^F((Transfer|Stock)Direct|SetAccountType)$/i;

/** What moved within a period. Anything else in a table of periods may be a balance. */
const MOVEMENT = /^F(Debit|Credit|Receive|Send|(Real|Off)?Amount)/i;

/** `period` is the column of a table whose rows each belong to an accounting period. */
export function sumOf(mirror: Mirror, column: Column, period?: string): Pick<TableColumn, 'per' | 'noSum'> {
  const { totals, header, billAmounts = [], source, columns } = mirror;
  const isOfBill = source.type !== 'report' && source.lineKey !== undefined && header.includes(column.name);
  const units = Object.entries(totals.sums).find(([name]) => sameName(name, column.name))?.[1] ?? usualUnits();
  if (billAmounts.includes(column.name) || (isOfBill && units)) return { noSum: 'wholeBill' };
  if (!units) return { noSum: 'unknownUnit' };
  return { per: period && !MOVEMENT.test(column.from) ? [period, ...units] : units };

  function usualUnits(): string[] | undefined {
    const plain = columns.filter(({ codeMap, lookup }) => !codeMap && !lookup);
    const pattern = plain.includes(column) && FURTHER_SUMS.find(([isSum]) => isSum(column))?.[1];
    const unit = pattern && plain.find(({ from }) => pattern.test(from));
    if (!unit) return undefined;
    const splits = Object.values(totals.sums).flat();
    const apart = columns.filter(({ name, from }) => KEPT_APART.test(from) && splits.includes(name));
    return [unit, ...apart].map(({ name }) => name);
  }
}
