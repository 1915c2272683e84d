// What is known of Kingdee's count, what it should be for a key range, and where it is not.
import type { KeyRange } from '../../contract/ranges.js';
import type { Counting, HeldValues, Search, TargetState } from '../../hub/target-state.js';
import { stateKey, sumAllowances, type BillRange } from '../../hub/unsettled.js';
import type { State, Unit } from '../../sources/source.js';
import type { Counter } from '../../targets/row-counter.js';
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
function expectedCounts(
  context: PassContext,
  range: KeyRange,
  states: (State | undefined)[],
  unit: Unit,
  count = (rowCounter: Counter): Promise<number[]> => rowCounter.count(range, states, unit),
): Promise<number[]> {
  return context.withTarget(async ({ rowCounter }, tx) => {
    const counts = await count(rowCounter!);
    const keys = states.map(stateKey);
    const allowed = await sumAllowances(tx, context.scope, billRange(context, range), keys, unit === 'bills');
    return counts.map((count, index) => count + allowed[index]!);
  });
}

/** The same for the whole table, in one scan. Only if it has gained a value does a second one list them again. */
export async function expectedTotals(
  context: PassContext,
  states: (State | undefined)[],
  unit: Unit,
): Promise<number[]> {
  const known = await heldValues(context);
  let isOutdated = false;
  const totals = await expectedCounts(context, {}, states, unit, async (rowCounter) => {
    const { counts, hasOthers } = await rowCounter.countAll(states, unit, known);
    isOutdated = hasOthers;
    return counts;
  });
  if (isOutdated) await listValues(context);
  return totals;
}

export async function heldValues(context: PassContext): Promise<HeldValues> {
  return countingOf(context.applied.targetState, context.scope.step).values ?? listValues(context);
}

async function listValues(context: PassContext): Promise<HeldValues> {
  const values = await context.withTarget(({ rowCounter }) => rowCounter!.heldValues());
  await note(context, { values });
  return values;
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
