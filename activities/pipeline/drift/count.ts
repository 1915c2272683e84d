// Holds Kingdee's counts against the target's, once.
import { remarks } from '../../contract/catalogue/remarks.js';
import type { HeldValues } from '../../hub/target-state.js';
import { sumAllowances, WITHOUT_LINES } from '../../hub/unsettled.js';
import { Fault } from '../../runtime/fault.js';
import type { State, Unit } from '../../sources/source.js';
import type { RowCounter } from '../../targets/target.js';
import type { PassContext } from '../context.js';
import { countingOf, expectedTotals, heldValues, note } from './counts.js';
import { allowForArrivals } from './keys.js';

/** Audited and submitted: whatever changes a document's status without a date enters or leaves one of them. */
const ALWAYS_COUNTED = { field: 'FDocumentStatus', codes: ['C', 'B'] };
const COUNTS_IN_A_SYNC = 4;
/** A count is slow if it takes this share of a call's time limit. Slow ones then get this share of Kingdee's time. */
const SLOW = { ofTimeout: 0.1, ofTheDay: 0.05 };
const TRIES_AT_A_STILL_COUNT = 3;

export interface Counted {
  /** Kingdee's count of everything, and how much of that has rows. Absent if it was not answered in time. */
  total?: number;
  withRows?: number;
  /** The first count that the target does not account for, and how many more Kingdee has. */
  differing?: { state?: State; surplus: number };
}

/** Undefined if the server will not count, this time. */
export async function count(context: PassContext, unit: Unit, notes: string[]): Promise<Counted | undefined> {
  const { pass, scope, source, applied, fenced, withTarget } = context;
  const { byDate, countsBillsWithoutLines } = source.counter!;
  const turn = (countingOf(applied.targetState, scope.step).turn ?? 0) + (pass.keyScan ? 0 : 1);
  const values = await heldValues(context);
  const states = byDate
    ? [undefined]
    : await withTarget(({ rowCounter }) => Promise.resolve(statesToCompare(rowCounter!, values, turn)));
  const expectedNow = (): Promise<number[]> => expectedTotals(context, states, unit);

  let counted = await countInKingdee(context, states, turn, notes);
  if (!counted) return undefined;
  let [expected, earlier]: [number[], number[]?] = [await expectedNow()];
  const firstDiffering = (): number => counted!.findIndex((count, index) => count !== expected[index]);
  // Bills that arrive while the arrivals are read look like a difference. Where a search is costly, that is waited out.
  for (let tries = byDate ? TRIES_AT_A_STILL_COUNT : 1; tries > 0 && firstDiffering() >= 0; tries--) {
    if (String(counted) === String(earlier) || (!(await allowForArrivals(context)) && !earlier)) break;
    if (byDate) [earlier, counted] = [counted, await countInKingdee(context, states, turn, notes)];
    if (!counted) return undefined;
    expected = await expectedNow();
  }

  const [total] = counted;
  const [lineless = 0] = countsBillsWithoutLines
    ? await fenced((tx) => sumAllowances(tx, scope, { numeric: false }, [WITHOUT_LINES], true))
    : [];
  const at = firstDiffering();
  const [surplus, before] = [counted, earlier ?? counted].map((counts) => counts[at]! - expected[at]!);
  const differing = surplus! * before! > 0 ? { state: states[at], surplus: surplus! } : undefined;
  return { total, withRows: total === undefined ? undefined : total - lineless, differing };
}

/** Gives fewer counts than states if one takes too long to be answered, which must not cost the sync. */
async function countInKingdee(context: PassContext, states: (State | undefined)[], turn: number, notes: string[]) {
  const { scope, source, connection, applied } = context;
  const began = performance.now();
  const isSlow = (): boolean => performance.now() - began > states.length * SLOW.ofTimeout * connection.timeout;
  const counted: number[] = [];
  try {
    for (const state of states) {
      const count = await source.counter!.count({}, state);
      if (count === undefined) return undefined;
      counted.push(count);
    }
  } catch (error) {
    if (!(error instanceof Fault && error.kind === 'Unavailable' && isSlow())) throw error;
  }
  const took = performance.now() - began;
  const wait = isSlow() ? Math.ceil(took / SLOW.ofTheDay) : 0;
  const remark = wait ? remarks.slowCount(took, wait) : undefined;
  const wasSlow = countingOf(applied.targetState, scope.step).slowUntil;
  await note(context, { turn, slowUntil: wait && Date.now() + wait, ...((wait || wasSlow) && { remark }) });
  if (remark) notes.push(remark.en);
  return counted;
}

/** All lines, the audited and the submitted ones, and the other states whose turn it is. */
function statesToCompare(rowCounter: RowCounter, values: HeldValues, turn: number): (State | undefined)[] {
  const status = rowCounter.fields.find((field) => field.toLowerCase() === ALWAYS_COUNTED.field.toLowerCase());
  const named = ALWAYS_COUNTED.codes.flatMap((code) => (status && rowCounter.stateOf?.(status, code)) || []);
  const always = new Map(named.map((state) => [state.value, state]));
  const held = rowCounter.statesOf(values);
  const others = rowCounter.fields.flatMap((field) => {
    const states = held.filter((state) => state.field === field);
    if (field === status) return states.filter(({ value }) => !always.has(value));
    // Of two values, the count of one moves whenever the other's does.
    return states.length === 2 ? states.slice(0, 1) : states;
  });
  const room = COUNTS_IN_A_SYNC - 1 - always.size;
  const first = (turn * room) % others.length;
  return [undefined, ...always.values(), ...[...others.slice(first), ...others.slice(0, first)].slice(0, room)];
}
