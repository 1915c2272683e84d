// What a day of a strategy's schedules asks of Kingdee, from how many rows it has now.
import type { KingdeeConnection, Strategy } from '../../../strategies/model.js';
import { runsPerDay } from '../../../strategies/next-runs.js';
import { DAY, grouped, plural } from '../../contract/words.js';
import type { Follower } from '../../hub/strategies.js';
import { notice, ok, problem, type Finding } from '../../runtime/findings.js';
import type { Asked } from '../../sources/adapter.js';
import { countsPerDay, syncsPerDay } from '../../sources/daily-calls.js';
import { adapterOf, sourceOf } from '../../sources/index.js';
import { add } from '../../sources/prices.js';
import { toWallTime } from '../../sources/wall-time.js';
import { kingdeeOf, stepsOf, type Systems } from '../../systems.js';

export interface Cost extends Asked {
  /** The calls that its syncs make even when nothing changes. */
  idleCalls: number;
}

/** What `check` has found out already. */
export interface Known {
  absentFields: string[];
  rows: number;
}

export async function dailyCost(systems: Systems, strategy: Exclude<Strategy, Follower>, known?: Known): Promise<Cost> {
  const syncs = syncsPerDay(strategy);
  if (strategy.kind === 'keep-alive') return { calls: syncs, rows: syncs, idleCalls: syncs };
  const { absentFields = [], rows = 0 } = known ?? {};
  const context = { absentFields, rememberAbsent: () => Promise.resolve() };
  const { timeZone } = kingdeeOf(systems.config, strategy);
  const ago = (days: number): string => toWallTime(Date.now() - days * DAY, timeZone);

  const counts = countsPerDay(strategy, systems.config.timing);
  const day = { calls: 0, rows: 0 };
  let idleCalls = 0;
  for (const step of stepsOf(strategy).keys()) {
    const source = sourceOf(systems, strategy, step, context);
    const prices = await adapterOf(systems, strategy, step).price({ strategy, source, context, ago, rows });
    const { sync, lightSync = sync } = prices;
    idleCalls += counts * sync.calls + (syncs - counts) * lightSync.calls;
    add(day, counts, sync);
    add(day, syncs - counts, lightSync);
    if (prices.changes) add(day, 1, prices.changes);
    for (const { job, when, days = strategy.kind === 'writeback' ? strategy.days : undefined } of strategy.schedules)
      if (job === 'reconcile') add(day, runsPerDay(when), await prices.reconcile(days));
  }
  return { ...day, idleCalls };
}

/** To two digits: it is an estimate. */
const about = (count: number): number => Math.ceil(Number(count.toPrecision(2)));

export const describeCost = ({ calls, rows }: Cost): string =>
  `about ${plural(about(calls), 'call')} and ${plural(about(rows), 'row')}`;

export function judgeCost({ callsPerDay = Infinity }: KingdeeConnection, total: Cost): Finding {
  const said = `A day of its schedules costs ${describeCost(total)}`;
  if (total.calls <= callsPerDay)
    return ok(`${said}${callsPerDay < Infinity ? `, of ${grouped(callsPerDay)} calls allowed` : ''}.`);
  const over = `${said}, and callsPerDay is ${grouped(callsPerDay)}`;
  return total.idleCalls > callsPerDay
    ? problem(`${over}. The syncs alone would use it up before the day is over: schedule them less often.`)
    : notice(`${over}, so reconciles will wait for the next day. Schedule them less often.`);
}

export function sumOfCosts(costs: Cost[]): Cost {
  const sum = (part: keyof Cost): number => costs.reduce((total, cost) => total + cost[part], 0);
  return { calls: sum('calls'), rows: sum('rows'), idleCalls: sum('idleCalls') };
}
