// What a day of a strategy's schedules asks of Kingdee, from how many rows it has now.
import type {
  ApiQuery,
  KingdeeConnection,
  Mirror,
  Push,
  ReportQuery,
  Strategy,
  Writeback,
} from '../../../strategies/model.js';
import { runsPerDay } from '../../../strategies/next-runs.js';
import type { Window } from '../../contract/ranges.js';
import { DAY, grouped, plural } from '../../contract/words.js';
import { CALLS_TO_END_A_SCAN } from '../../pipeline/drift/narrow.js';
import { notice, ok, problem, type Finding } from '../../runtime/findings.js';
import { callsOfIdleSyncs, syncsPerDay } from '../../sources/daily-calls.js';
import { galaxySource } from '../../sources/galaxy/source.js';
import { isIncremental, queryOf, sourceOf } from '../../sources/index.js';
import { asFormQuery } from '../../sources/keyed/list.js';
import type { Source } from '../../sources/source.js';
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

type Asked = Omit<Cost, 'idleCalls'>;

/** What one step's source is asked. */
interface Prices {
  /** By each sync, whatever has changed. */
  sync: Asked;
  /** By a reconcile of the last so many days, or of everything. */
  reconcile(days?: number): Promise<Asked>;
  /** Over a day, to read what changes. */
  changes?: Asked;
}

interface Pricing {
  systems: Systems;
  strategy: Mirror | Writeback;
  source: Source;
  /** The time that many days ago, on Kingdee's clock. */
  ago: (days: number) => string;
}

const RECENT_DAYS = 30;
/** A reconcile splits its keys, ends each range, and checks the count. */
const CALLS_AROUND_A_RECONCILE = 20;
/** One to find its first key, one for a page that is not full, and those that end it. */
const CALLS_AROUND_A_RANGE = 2 + CALLS_TO_END_A_SCAN;
/** With no `since`, a report's first period is found by asking back until a year of them is empty. */
const EMPTY_PERIODS_ASKED = 12;
/** More than any report has periods. */
const ALL_PERIODS = 10_000;
/** A Cosmic API's pages overlap, so that a moving list skips nothing. */
const NEW_IN_A_PAGE = 0.85;

export async function dailyCost(systems: Systems, strategy: Exclude<Strategy, Push>, known?: Known): Promise<Cost> {
  const syncs = syncsPerDay(strategy);
  if (strategy.kind === 'keep-alive') return { calls: syncs, rows: syncs, idleCalls: syncs };
  const context = { absentFields: known?.absentFields ?? [], rememberAbsent: () => Promise.resolve() };
  const { timeZone } = kingdeeOf(systems.config, strategy);
  const ago = (days: number): string => toWallTime(Date.now() - days * DAY, timeZone);

  const day = { calls: 0, rows: 0 };
  let idleCalls = 0;
  for (const step of stepsOf(strategy).keys()) {
    const query = queryOf(strategy, step);
    // A list is counted as the form that it is.
    const client = systems.galaxy(strategy.from);
    const source =
      query.type === 'list'
        ? galaxySource(client, asFormQuery(query), client.connection.pageSize, context)
        : sourceOf(systems, strategy, step, context);
    const pricing = { systems, strategy, source, ago };
    const prices = await (query.type === 'cosmic'
      ? priceApi(pricing, query, known?.rows ?? 0)
      : query.type === 'report'
        ? priceReport(pricing, query)
        : isIncremental(query)
          ? priceForm(pricing)
          : priceSnapshot(pricing, query.type === 'list'));

    idleCalls += syncs * prices.sync.calls;
    add(day, syncs, prices.sync);
    if (prices.changes) add(day, 1, prices.changes);
    for (const { job, when, days = strategy.kind === 'writeback' ? strategy.days : undefined } of strategy.schedules)
      if (job === 'reconcile') add(day, runsPerDay(when), await prices.reconcile(days));
  }
  return { ...day, idleCalls };
}

function add(total: Asked, times: number, { calls, rows }: Asked): void {
  total.calls += times * calls;
  total.rows += times * rows;
}

const rowsOf = async (source: Source, window: Window = {}): Promise<number> =>
  (await source.split(window, 1)).rows ?? 0;
const readWhole = (whole: Asked): Prices => ({ sync: whole, reconcile: () => Promise.resolve(whole) });

function paged({ systems, strategy }: Pricing, rows: number, moreCalls: number): Asked {
  return { rows, calls: Math.ceil(rows / systems.galaxy(strategy.from).connection.pageSize) + moreCalls };
}

/** The look-back has each change read by more than one sync. */
const timesRead = (strategy: Strategy): number => 1 + (strategy.lookBack * syncsPerDay(strategy)) / DAY;

async function priceForm(pricing: Pricing): Promise<Prices> {
  const { systems, strategy, source, ago } = pricing;
  const syncs = syncsPerDay(strategy);
  const [all, recent] = [await rowsOf(source), await rowsOf(source, { from: ago(RECENT_DAYS) })];
  const changes = paged(pricing, (recent / RECENT_DAYS) * timesRead(strategy), Math.min(syncs, recent / RECENT_DAYS));
  const open = strategy.kind === 'mirror' && strategy.open && source.where?.(strategy.open.inKingdee);
  if (open) add(changes, 2 * Math.min(syncs, 24), paged(pricing, await rowsOf(open), CALLS_TO_END_A_SCAN));
  const isSmall = all <= systems.galaxy(strategy.from).connection.pageSize / 4;
  return {
    sync: { calls: callsOfIdleSyncs(strategy) / syncs / stepsOf(strategy).length, rows: isSmall ? all : 0 },
    changes,
    async reconcile(days) {
      const rows = !days ? all : days === RECENT_DAYS ? recent : await rowsOf(source, { from: ago(days) });
      return paged(pricing, rows, CALLS_AROUND_A_RECONCILE);
    },
  };
}

async function priceSnapshot(pricing: Pricing, isOneRange: boolean): Promise<Prices> {
  const { sessions } = kingdeeOf(pricing.systems.config, pricing.strategy);
  const { ranges, rows = 0 } = await pricing.source.split({}, isOneRange ? 1 : sessions);
  return readWhole(paged(pricing, rows, isOneRange ? 1 : ranges.length * CALLS_AROUND_A_RANGE));
}

/** A report cannot be counted, so it is read as one sync would read it. */
async function priceReport(pricing: Pricing, { periods }: ReportQuery): Promise<Prices> {
  const { source, ago } = pricing;
  let rows = 0;
  for await (const { bills } of source.read(periods ? { from: ago(0) } : {}, {}).pages)
    rows += bills.reduce((sum, { lines }) => sum + lines.length, 0);
  if (!periods) return readWhole(paged(pricing, rows, 1));

  const calls = periods.recent * paged(pricing, rows / periods.recent, 1).calls;
  return {
    sync: { rows, calls: calls + 1 },
    async reconcile() {
      // Each range has as many periods as a sync reads.
      const { length } = (await source.split({}, ALL_PERIODS)).ranges;
      const search = periods.since ? 0 : length * periods.recent + EMPTY_PERIODS_ASKED;
      return { rows: length * rows, calls: length * calls + search + 1 };
    },
  };
}

/** Its pages and its counts are of bills. */
async function priceApi({ strategy, source, ago }: Pricing, query: ApiQuery, rows: number): Promise<Prices> {
  const { changeDates, pageSize } = query;
  const { byDate } = source.counter!;
  const all = (query.lineKey && (await source.counter!.count({}))) || rows;
  const reading = (bills: number, scans = 1): Asked => ({
    rows: all && (bills * rows) / all,
    calls: scans * (Math.floor(bills / (NEW_IN_A_PAGE * pageSize)) + 1),
  });
  if (!isIncremental(query) || (await byDate!.ignored(changeDates)).length > 0) return readWhole(reading(all));

  const billsOfLast = async (days: number): Promise<number> =>
    (await byDate!.countFrom(changeDates[0]!, ago(days))) ?? all;
  return {
    sync: { calls: changeDates.length + 1, rows: 0 },
    changes: reading(((await billsOfLast(RECENT_DAYS)) / RECENT_DAYS) * timesRead(strategy)),
    reconcile: async (days) => (days ? reading(await billsOfLast(days), changeDates.length) : reading(all)),
  };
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
