// Which keys to read, once a count is known to differ.
import type { KeyScan } from '../../contract/passes.js';
import { stateKey } from '../../hub/unsettled.js';
import type { Unit } from '../../sources/source.js';
import type { PassContext } from '../context.js';
import type { Counted } from './count.js';
import { note, rowsIn } from './counts.js';
import { narrowByDate } from './narrow-by-date.js';
import { isWorthHalving } from './narrow.js';

/** The rounds in which one and the same difference is searched for. The next reads every key, and the last gives up. */
const SEARCH_ROUNDS = 2;
/** The same, where a round can read only one stretch of time. A sync has room for two rounds more. */
const WINDOW_ROUNDS = 5;
/** In pages. Reading its keys costs no more than a search. */
const SMALL_TABLE = 4;

/** `cost` is about how many rows it takes to put the difference right. */
export interface Planned {
  scan?: KeyScan;
  cost?: number;
  /** Every key has been read, and the counts differ as before. */
  isCountWrong?: boolean;
}

type Differing = NonNullable<Counted['differing']>;

export async function planByKey(context: PassContext, unit: Unit, { state, surplus }: Differing): Promise<Planned> {
  const before = context.pass.keyScan;
  const difference = `${stateKey(state)} ${surplus}`;
  const rounds = before?.difference === difference ? before.rounds! + 1 : 0;
  if (rounds > SEARCH_ROUNDS) return { isCountWrong: true };

  const [rows, { pageSize }] = [await rowsIn(context, {}), context.adapter];
  if (rounds === SEARCH_ROUNDS || !isWorthHalving(rows, surplus, SMALL_TABLE * pageSize))
    return { scan: { split: true, difference, rounds: SEARCH_ROUNDS }, cost: rows + Math.abs(surplus) };
  await note(context, { search: { state, unit, surplus, rows } });
  return { scan: { search: true, split: Math.abs(surplus) > pageSize, difference, rounds }, cost: Math.abs(surplus) };
}

/** Where only the total can be had. Each round reads one stretch of time, and the last reads everything. */
export async function planByDate(context: PassContext, total: number, { surplus }: Differing): Promise<Planned> {
  const before = context.pass.keyScan;
  if (before?.rounds === WINDOW_ROUNDS) return { isCountWrong: before.difference === String(surplus) };
  const rounds = (before?.rounds ?? -1) + 1;
  const { pageSize } = context.adapter;
  const window = rounds < WINDOW_ROUNDS && (await narrowByDate(context, { total, surplus, pageSize }));
  const where = window && `${surplus} ${window.from} ${window.to}`;
  const scan =
    where && where !== before?.difference
      ? { window, difference: where, rounds }
      : { split: true, difference: String(surplus), rounds: WINDOW_ROUNDS };
  return { scan, cost: Math.abs(surplus) };
}
