// What a day of a strategy's schedules asks of Kingdee, from how many rows it has now.
import type { KingdeeConnection, Mirror, Push, Strategy, Writeback } from '../../../strategies/model.js';
import { runsPerDay } from '../../../strategies/next-runs.js';
import type { Window } from '../../contract/ranges.js';
import { DAY, grouped, plural } from '../../contract/words.js';
import { CALLS_TO_END_A_SCAN } from '../../pipeline/narrow.js';
import { notice, ok, problem, type Finding } from '../../runtime/findings.js';
import { callsOfIdleSyncs, syncsPerDay } from '../../sources/daily-calls.js';
import { galaxySource } from '../../sources/galaxy/source.js';
import { isIncremental, queryOf, sourceOf } from '../../sources/index.js';
import { asFormQuery } from '../../sources/keyed/list.js';
import type { Source, SourceContext } from '../../sources/source.js';
import { toWallTime } from '../../sources/wall-time.js';
import { kingdeeOf, stepsOf, type Systems } from '../../systems.js';

export interface Cost {
  calls: number;
  rows: number;
  /** The calls that its syncs make even when nothing changes. */
  idleCalls: number;
}

/** What `check` has found out already. */
export interface Known {
  absentFields: string[];
  /** How many rows a Cosmic API has. */
  rows?: number;
}

/** Of one job. */
type Reading = Omit<Cost, 'idleCalls'>;

const RECENT_DAYS = 30;
/** A reconcile splits its keys, ends each range, and checks the count. */
const CALLS_AROUND_A_RECONCILE = 20;
/** One to find its first key, one for a page that is not full, and those that end it. */
const CALLS_AROUND_A_RANGE = 2 + CALLS_TO_END_A_SCAN;
/** With no `since`, a report's first period is found by asking back until a year of them is empty. */
const EMPTY_PERIODS_ASKED = 12;
/** More than any report has periods. */
const ALL_PERIODS = 10_000;

export async function dailyCost(systems: Systems, strategy: Exclude<Strategy, Push>, known?: Known): Promise<Cost> {
  const [syncs, idleCalls] = [syncsPerDay(strategy), callsOfIdleSyncs(strategy)];
  if (strategy.kind === 'keep-alive') return { calls: idleCalls, rows: syncs, idleCalls };
  const context = { absentFields: known?.absentFields ?? [], rememberAbsent: () => Promise.resolve() };
  const query = queryOf(strategy, 0);
  if (query.type !== 'report' && isIncremental(query)) return costOfChanges(systems, strategy, context, known?.rows);

  const { sync, all } = await wholeReadings(systems, strategy, context, known?.rows);
  const cost = { calls: syncs * sync.calls, rows: syncs * sync.rows, idleCalls: syncs * sync.calls };
  for (const { when, days } of strategy.schedules.filter(({ job }) => job === 'reconcile')) {
    const { calls, rows } = days ? sync : all;
    cost.calls += runsPerDay(when) * calls;
    cost.rows += runsPerDay(when) * rows;
  }
  return cost;
}

/** For a source that cannot be asked for its changes: what a sync reads whole, and what a full reconcile does. */
async function wholeReadings(
  systems: Systems,
  strategy: Mirror | Writeback,
  context: SourceContext,
  apiRows = 0,
): Promise<Record<'sync' | 'all', Reading>> {
  const query = queryOf(strategy, 0);
  const always = (reading: Reading): Record<'sync' | 'all', Reading> => ({ sync: reading, all: reading });
  if (query.type === 'cosmic') return always({ rows: apiRows, calls: Math.ceil(apiRows / query.pageSize) + 1 });

  const client = systems.galaxy(strategy.from);
  const { pageSize, sessions, timeZone } = client.connection;
  const paged = (rows: number, moreCalls: number): Reading => ({ rows, calls: Math.ceil(rows / pageSize) + moreCalls });
  if (query.type === 'list')
    return always(paged(await rowsOf(galaxySource(client, asFormQuery(query), pageSize, context), {}), 1));
  const source = sourceOf(systems, strategy, 0, context);
  if (query.type === 'galaxy') {
    const { ranges, rows = 0 } = await source.split({}, sessions);
    return always(paged(rows, ranges.length * CALLS_AROUND_A_RANGE));
  }

  // A report cannot be counted, so it is read as one sync would read it.
  let rows = 0;
  for await (const { bills } of source.read(query.periods ? { from: toWallTime(Date.now(), timeZone) } : {}, {}).pages)
    rows += bills.reduce((sum, { lines }) => sum + lines.length, 0);
  if (!query.periods) return always(paged(rows, 1));
  const { recent, since } = query.periods;
  const calls = recent * paged(rows / recent, 1).calls;
  // Each range has as many periods as a sync reads.
  const { length } = (await source.split({}, ALL_PERIODS)).ranges;
  const search = since ? 0 : length * recent + EMPTY_PERIODS_ASKED;
  return { sync: { rows, calls: calls + 1 }, all: { rows: length * rows, calls: length * calls + search + 1 } };
}

const rowsOf = async (source: Source, window: Window): Promise<number> => (await source.split(window, 1)).rows ?? 0;

async function costOfChanges(
  systems: Systems,
  strategy: Mirror | Writeback,
  context: SourceContext,
  apiRows?: number,
): Promise<Cost> {
  const { timeZone } = kingdeeOf(systems.config, strategy);
  const query = queryOf(strategy, 0);
  const { pageSize } = query.type === 'cosmic' ? query : systems.galaxy(strategy.from).connection;
  const [syncs, idleCalls] = [syncsPerDay(strategy), callsOfIdleSyncs(strategy)];
  const cost = { calls: idleCalls, rows: 0, idleCalls };
  const add = (times: number, rows: number, moreCalls: number): void => {
    cost.calls += times * (Math.ceil(rows / pageSize) + moreCalls);
    cost.rows += times * rows;
  };
  for (const step of stepsOf(strategy).keys()) {
    const source = sourceOf(systems, strategy, step, context);
    const all = apiRows ?? (await rowsOf(source, {}));
    const counted = new Map<number | undefined, number>([[undefined, all]]);
    async function rowsOfLast(days?: number): Promise<number> {
      const from = days ? toWallTime(Date.now() - days * DAY, timeZone) : undefined;
      return counted.set(days, counted.get(days) ?? (await rowsOf(source, { from }))).get(days)!;
    }
    for (const { job, when, days = strategy.kind === 'writeback' ? strategy.days : undefined } of strategy.schedules) {
      if (job === 'reconcile') add(runsPerDay(when), await rowsOfLast(days), CALLS_AROUND_A_RECONCILE);
    }
    // The look-back has each change read by more than one sync.
    const changes = (await rowsOfLast(RECENT_DAYS)) / RECENT_DAYS;
    add(1, changes * (1 + (strategy.lookBack * syncs) / DAY), Math.min(syncs, changes));
    if (query.type === 'galaxy' && all <= pageSize / 4) cost.rows += syncs * all;
    const open = strategy.kind === 'mirror' && strategy.open && source.where?.(strategy.open.inKingdee);
    if (open) add(2 * Math.min(syncs, 24), await rowsOf(open, {}), CALLS_TO_END_A_SCAN);
  }
  return cost;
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
