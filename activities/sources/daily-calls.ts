// `callsPerDay`: a day is the connection's own, syncs come first, and long jobs wait for the next.
import { DateTime } from 'luxon';
import type { Config, KingdeeConnection, Strategy, Timing } from '../../strategies/model.js';
import { runsPerDay, shortestGap } from '../../strategies/next-runs.js';
import { showZonedTime } from '../contract/times.js';
import { DAY, grouped } from '../contract/words.js';
import { followsMirror } from '../hub/strategies.js';
import { MustWait } from '../runtime/fault.js';

/** With nothing to do: one for the changes, and four counts. */
export const CALLS_OF_AN_IDLE_SYNC = 5;
/** A sync that has changes to read, or a deletion to find, takes more. */
const MARGIN = 2;
/** Long jobs must get somewhere, however often the syncs run. */
const MOST_RESERVED = 0.8;

export function dayOf({ timeZone }: { timeZone: string }, now = Date.now()): { date: string; endsIn: number } {
  const time = DateTime.fromMillis(now, { zone: timeZone });
  return { date: time.toISODate()!, endsIn: time.endOf('day').toMillis() + 1 - now };
}

export const syncsPerDay = ({ schedules }: Strategy): number =>
  schedules.reduce((runs, schedule) => runs + (schedule.job === 'sync' ? runsPerDay(schedule.when) : 0), 0);

export const hasFastSchedule = ({ schedules }: Strategy, { countEvery }: Timing): boolean =>
  schedules.some(({ job, when }) => job === 'sync' && shortestGap(when) < countEvery);

/** How many of a day's syncs count, at most. The others are light. */
export const countsPerDay = (strategy: Strategy, timing: Timing): number =>
  Math.min(syncsPerDay(strategy), hasFastSchedule(strategy, timing) ? DAY / timing.countEvery : Infinity);

export function callsOfIdleSyncs(strategy: Strategy, timing: Timing): number {
  if (followsMirror(strategy)) return 0;
  const syncs = syncsPerDay(strategy);
  if (strategy.kind === 'keep-alive') return syncs;
  const isReadWhole = strategy.kind === 'mirror' && strategy.source.changeDates.length === 0;
  const counts = isReadWhole ? syncs : countsPerDay(strategy, timing);
  return (
    (syncs - counts + counts * CALLS_OF_AN_IDLE_SYNC) * (strategy.kind === 'writeback' ? strategy.steps.length : 1)
  );
}

export function spent(connection: KingdeeConnection, said: string): MustWait {
  const now = Date.now();
  const { endsIn } = dayOf(connection, now);
  const limit = `Connection "${connection.name}" may make ${grouped(connection.callsPerDay!)} calls a day`;
  return new MustWait(
    `${limit}, and ${said}. The work can go on at ${showZonedTime(now + endsIn, connection.timeZone)}, or once callsPerDay is raised.`,
    {
      why: 'calls',
      until: now + endsIn,
    },
    { type: 'kingdee', name: connection.name },
  );
}

/** Fails, until the day is over, once no more calls are left than its syncs will need. */
export function requireCallsForLongJob(config: Config, connection: KingdeeConnection, used: number): void {
  const { callsPerDay = Infinity, name } = connection;
  const strategies = Object.values(config.strategies).filter(({ from }) => from === name);
  const perDay = MARGIN * strategies.reduce((calls, strategy) => calls + callsOfIdleSyncs(strategy, config.timing), 0);
  const reserved = (Math.min(perDay, callsPerDay * MOST_RESERVED) * dayOf(connection).endsIn) / DAY;
  if (used >= callsPerDay - reserved) throw spent(connection, 'what is left of them is kept for syncs');
}
