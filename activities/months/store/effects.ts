// Adds up what changes did to the totals: for a bill, or for the whole month.
import Big from 'big.js';
import { groupBy } from '../../runtime/collections.js';
import type { Effect } from './model.js';

/** Over all groups. Bills are left out, since one may be in several groups. What counts comes first, then sums. */
export function sumEffects(effects: Effect[]): Effect[] {
  const summable = effects.filter(({ of }) => of !== 'bills');
  return [...groupBy(summable, ({ counted, column, unit }) => JSON.stringify([counted, column, unit])).values()]
    .map((same) => ({
      ...same[0]!,
      group: undefined,
      change: same.reduce((sum, { change }) => sum.plus(change), Big(0)).toFixed(),
    }))
    .filter(({ change }) => change !== '0')
    .sort((a, b) => Number(b.counted) - Number(a.counted) || Number(a.of === 'lines') - Number(b.of === 'lines'));
}
