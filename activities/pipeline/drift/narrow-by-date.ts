// Finds a stretch of time in which two counts of bills differ, for a source that cannot count by key.
import type { Window } from '../../contract/ranges.js';
import { DAY } from '../../contract/words.js';
import { toWallTime } from '../../sources/wall-time.js';
import type { PassContext } from '../context.js';
import { billsIn, forEachListed } from './match.js';

const AGES = { least: 60_000, most: 30 * 365 * DAY };
const SHORTEST_WINDOW = 2000;
/** A surplus of more bills is never divided, so that the guard sees it whole. */
const MOST_DIVIDED = 5;

interface Counted {
  /** Kingdee's count of every bill, and how many more that is than is accounted for. */
  total: number;
  surplus: number;
  pageSize: number;
}

/** Goes by the first change date, and to the newer half where both differ. Undefined if every key must be read. */
export async function narrowByDate(
  context: PassContext,
  { total, surplus, pageSize }: Counted,
): Promise<Window | undefined> {
  const { pass, query, source, connection } = context;
  const { byDate } = source.counter!;
  const by = query.changeDates[0]!;
  // A list that is kept apart from the target has no dates.
  if (await context.withTarget(({ rowCounter }) => Promise.resolve(rowCounter!.learn !== undefined))) return undefined;
  if (total <= 4 * pageSize || (await byDate!.ignored([by])).length > 0) return undefined;

  async function inTargetWithin(window: Window): Promise<number> {
    let inTarget = 0;
    await forEachListed(context, billsIn({ ...window, by }, 'counted'), (bills) => (inTarget += bills.length));
    return inTarget;
  }

  // Bills that changed after the sync read its changes are left out: they would hide as many deleted ones.
  const now = pass.since!.at;
  const to = toWallTime(now, connection.timeZone);
  let newer = await byDate!.countFrom(by, to);
  if (newer === undefined) return undefined;
  let part = { window: { to } as Window, ages: AGES, inKingdee: total - newer, inTarget: await inTargetWithin({ to }) };
  const least = Math.abs(surplus) > MOST_DIVIDED ? Math.abs(surplus) : 1;
  let narrowed: Window | undefined;

  while (Math.max(part.inKingdee, part.inTarget) > pageSize && part.ages.most - part.ages.least > SHORTEST_WINDOW) {
    const { window, ages, inKingdee, inTarget } = part;
    // Most deleted bills are recent, so the first cuts are near the present.
    const age = Math.sqrt(ages.least * ages.most);
    const cut = toWallTime(now - age, connection.timeZone);
    const fromCut = await byDate!.countFrom(by, cut);
    if (fromCut === undefined) break;
    const late = { ...window, from: cut };
    const second = {
      window: late,
      ages: { ...ages, most: age },
      inKingdee: fromCut - newer,
      inTarget: await inTargetWithin(late),
    };
    const first = {
      window: { ...window, to: cut },
      ages: { ...ages, least: age },
      inKingdee: inKingdee - second.inKingdee,
      inTarget: inTarget - second.inTarget,
    };
    const differing = [second, first].find((half) => (half.inKingdee - half.inTarget) * Math.sign(surplus) >= least);
    if (!differing) break;
    if (differing === first) newer = fromCut;
    part = differing;
    narrowed = { ...part.window, by };
  }
  return narrowed;
}
