// The order in which people read totals.
import { isMoney } from '../../display/columns.js';
import type { Described, Measure } from './model.js';

export const isMoneyTotal = (proof: Described, { column }: Measure): boolean =>
  column !== undefined && isMoney(proof, column);

/** What counts comes first, and within it the counts, then money, then quantities, which may be in many units. */
export function byImportance<Some extends Measure>(proof: Described, measures: Some[]): Some[] {
  const sums = proof.plan.sums.map(({ column }) => column);
  const money = sums.filter((column) => isMoney(proof, column));
  const order = [undefined, ...money, ...sums.filter((column) => !money.includes(column))];
  const rank = ({ counted, column }: Measure): number => (counted ? 0 : order.length) + order.indexOf(column);
  return measures.toSorted((a, b) => rank(a) - rank(b));
}
