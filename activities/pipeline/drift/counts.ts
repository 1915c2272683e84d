// What is known of Kingdee's count, what it should be for a key range, and where it is not.
import type { KeyRange } from '../../contract/ranges.js';
import type { Counting, Search, TargetState } from '../../hub/target-state.js';
import { stateKey, sumAllowances, type BillRange } from '../../hub/unsettled.js';
import type { State, Unit } from '../../sources/source.js';
import type { PassContext } from '../context.js';
import { differingRanges } from './narrow.js';

/** Those of two workers may. */
const CLOCKS_DIFFER_BY = 60_000;

/** Times from a clock that has since been put back would put off the counts for as long, so they are forgotten. */
export function countingOf({ counting }: TargetState, step: string): Counting {
  const known = counting?.[step] ?? {};
  return Date.now() < (known.notedAt ?? 0) - CLOCKS_DIFFER_BY ? { unit: known.unit, turn: known.turn } : known;
}

export function note({ changeTargetState, scope }: PassContext, change: Partial<Counting>): Promise<void> {
  return changeTargetState((targetState) => {
    const counting = { ...countingOf(targetState, scope.step), ...change, notedAt: Date.now() };
    targetState.counting = { ...targetState.counting, [scope.step]: counting };
  });
}

export function billRange({ adapter }: PassContext, range: KeyRange): BillRange {
  return { ...range, numeric: Boolean(adapter.hasNumericKeys) };
}

/** The target's own count in each state, and what its unsettled bills add to that. */
export function expectedCounts(
  context: PassContext,
  range: KeyRange,
  states: (State | undefined)[],
  unit: Unit,
): Promise<number[]> {
  return context.withTarget(async ({ rowCounter }, tx) => {
    const counts = await rowCounter!.count(range, states, unit);
    const keys = states.map(stateKey);
    const allowed = await sumAllowances(tx, context.scope, billRange(context, range), keys, unit === 'bills');
    return counts.map((count, index) => count + allowed[index]!);
  });
}

export const rowsIn = ({ withTarget }: PassContext, range: KeyRange): Promise<number> =>
  withTarget(async ({ rowCounter }) => (await rowCounter!.count(range, [undefined], 'lines'))[0]!);

/** The parts of a range in which the count that is being searched differs. */
export async function* rangesToRead(
  context: PassContext,
  { state, unit, surplus, rows }: Search,
  range: KeyRange,
  pageSize: number,
): AsyncGenerator<KeyRange> {
  async function surplusIn(part: KeyRange): Promise<number | undefined> {
    const counted = await context.source.counter!.count(part, state);
    return counted === undefined ? undefined : counted - (await expectedCounts(context, part, [state], unit))[0]!;
  }
  async function halve(part: KeyRange, rows: number): Promise<{ key: string; rows: number } | undefined> {
    const key = await context.withTarget(({ rowCounter }) => rowCounter!.billAt(part, rows >> 1));
    const first = key === undefined ? rows : await rowsIn(context, { after: part.after, upTo: key });
    return first < rows ? { key: key!, rows: first } : undefined;
  }
  const how = { surplusIn, halve, pageSize };
  if (range.after === undefined && range.upTo === undefined) yield* differingRanges(how, range, rows, surplus);
  else yield* differingRanges(how, range, await rowsIn(context, range), await surplusIn(range));
}
