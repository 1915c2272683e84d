// Adds up what changes did to the totals: for a bill, or for the whole month.
import Big from 'big.js';
import { groupBy } from '../../runtime/collections.js';
import type { Cells } from '../../journal/store.js';
import type { Effect, Measure, TotalsPlan } from './model.js';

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

/** The codes and the names of the currencies and units that a change was in, by column. Its entries lack them. */
export function unitsOf({ names }: TotalsPlan, effects: Measure[]): Cells {
  const cells = effects.flatMap((effect) =>
    Object.entries(effect.unit ?? {}).flatMap(([column, code]): [string, string | null][] => [
      [column, code],
      [names[column] ?? column, effect.names[column] ?? code],
    ]),
  );
  return Object.fromEntries(cells);
}
