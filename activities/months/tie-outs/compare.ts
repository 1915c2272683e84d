// Finds the gaps between the sums of a tie-out's two sides.
import Big from 'big.js';
import { groupBy } from '../../runtime/collections.js';
import type { Definition } from './definitions.js';
import type { Gap } from './model.js';
import type { Sum } from './sides.js';

export interface Comparison {
  compared: number;
  gaps: Omit<Gap, 'id'>[];
  /** The places with a gap in which the mirrors have no bill at all. */
  unseen: string[];
}

type Sided = Sum & { isReport: boolean };

const AMOUNTS = ['one', 'two'] as const;

function totalOf(sums: Sided[], amount: (typeof AMOUNTS)[number], isReport: boolean): Big {
  return sums.reduce((total, sum) => (sum.isReport === isReport ? total.plus(sum[amount]) : total), Big(0));
}

export function compareSides({ measures, isPerPartOfKey }: Definition, bills: Sum[], report: Sum[]): Comparison {
  // The report comes first, so that its names are shown. It also lists what has a balance and did not move.
  const moved = [
    ...report.map((sum) => ({ ...sum, isReport: true })),
    ...bills.map((sum) => ({ ...sum, isReport: false })),
  ].filter((sum) => AMOUNTS.some((amount) => !Big(sum[amount]).eq(0)));
  // A report's cells are as people see them, without the spaces around them.
  const groups = groupBy(moved, ({ code, per }) => JSON.stringify([isPerPartOfKey ? per.trim() : '', code.trim()]));

  const gaps = [...groups.keys()].sort().flatMap((key) =>
    measures.flatMap((measure, index) => {
      const [sums, amount] = [groups.get(key)!, AMOUNTS[index]!];
      const gapIn = (some: Sided[]): Big => totalOf(some, amount, true).minus(totalOf(some, amount, false));
      if (gapIn(sums).eq(0)) return [];
      const byPlace = [...groupBy(sums, ({ place }) => place.trim())];
      const { code, name, per } = sums[0]!;
      return {
        ...{ code, name, per, measure },
        bills: totalOf(sums, amount, false).toFixed(),
        report: totalOf(sums, amount, true).toFixed(),
        gap: gapIn(sums).toFixed(),
        places: byPlace.flatMap(([place, some]) => (place && !gapIn(some).eq(0) ? place : [])).sort(),
      };
    }),
  );
  const seen = new Set(bills.map(({ place }) => place.trim()));
  const unseen = [...new Set(gaps.flatMap(({ places }) => places))].filter((place) => !seen.has(place));
  return { compared: groups.size, gaps, unseen: unseen.sort() };
}
