// Deleting or un-auditing a bill moves no date, but it does move a count. So each sync ends by comparing counts.
import { barredUntil } from '../../../strategies/hours.js';
import { remarks } from '../../contract/catalogue/remarks.js';
import type { Checked, KeyScan, Tally } from '../../contract/passes.js';
import { DAY } from '../../contract/words.js';
import { countSuspects } from '../../hub/bill-lists.js';
import type { Counting, Standing } from '../../hub/standing.js';
import { billsWithProblems, stateKey, sumAllowances, WITHOUT_LINES } from '../../hub/unsettled.js';
import { Fault } from '../../runtime/fault.js';
import type { State, Unit } from '../../sources/source.js';
import { toWallTime } from '../../sources/wall-time.js';
import type { Census } from '../../targets/target.js';
import type { PassContext } from '../context.js';
import { requireRows } from '../guard/no-rows.js';
import { pageSizeOf, recentDays } from '../selections.js';
import { expectedCounts, rowsIn } from './counts.js';
import { allowForArrivals } from './keys.js';
import { narrowByDate } from './narrow-by-date.js';
import { isWorthHalving } from './narrow.js';
import { suspectOpen } from './open-bills.js';
import { suspectProblems } from './unsettled.js';

/** A little under, so that it falls due on the sync before the hour is over and not the one after. */
const HOURLY = 55 * 60_000;
/** Audited and submitted: whatever changes a document's status without a date enters or leaves one of them. */
const ALWAYS_COUNTED = { field: 'FDocumentStatus', codes: ['C', 'B'] };
const COUNTS_IN_A_SYNC = 4;
/** A count is slow if it takes this share of a call's time limit. Slow ones then get this share of Kingdee's time. */
const SLOW = { ofTimeout: 0.1, ofTheDay: 0.05 };
/** The rounds in which one and the same difference is searched for. The next reads every key, and the last gives up. */
const NARROWING_ROUNDS = 2;
/** The same, where a round can read only one stretch of time. A sync has room for two rounds more. */
const WINDOW_ROUNDS = 5;
/** Those of two workers may. */
const CLOCKS_DIFFER_BY = 60_000;
const TRIES_AT_A_STILL_COUNT = 3;
/** In pages. Reading the keys of so small a table costs no more than a search, and reading so much is heavy work. */
const [SMALL_TABLE, HEAVY_READ] = [4, 25];

/** The server would not count, this time. */
class NoCount extends Error {}

interface Compared {
  scan?: KeyScan;
  /** Kingdee's count of everything, if it gave one. */
  all?: number;
  /** Whether it was a count of lines, and the target accounts for it. */
  agrees?: boolean;
  /** How far the counts differ, and how many rows it would take to put that right. */
  surplus?: number;
  cost?: number;
}

/** Until the reload, a table with a new filter is not meant to count as Kingdee does. */
const awaitsReload = ({ applied, pass }: PassContext): boolean =>
  Boolean(applied.standing.newSelection) && pass.request.kind !== 'backfill';

/** The bills that a sync reads again although neither a date nor a count has moved. */
export async function suspectDue(context: PassContext): Promise<Checked> {
  const { pass, scope, applied, fenced } = context;
  if (pass.request.allowDeletes) await fenced((tx) => suspectProblems(tx, scope));
  const now = Date.now();
  const isDue = now >= (countingOf(applied.standing, scope.step).openReadAt ?? 0) + HOURLY && !awaitsReload(context);
  if (isDue && (await suspectOpen(context))) await note(context, { openReadAt: now });
  return {};
}

export async function compareCounts(given: PassContext, tally: Tally): Promise<Checked> {
  // A report's periods were read whole, and it has nothing to count.
  if (!given.source.counter || awaitsReload(given)) return requireRows(given, { ...tally, rows: 0 });
  // When the changes were last read: by this pass, or by an earlier one.
  const context = { ...given, pass: { ...given.pass, since: tally.clock ?? given.pass.since } };
  const { hub, scope } = context;
  const notes: string[] = [];
  const compared = await chooseScan(context, notes);
  const { all = 0, agrees } = compared;
  const scan = (await leaveToHeavyHours(context, compared)) ? undefined : compared.scan;
  // Held bills that are back would cancel out as many that have gone.
  const provisional = all > 0 && !compared.scan && (await countSuspects(hub, scope, billsWithProblems(scope))) > 0;
  // A count shows that Kingdee still gives rows, which saves a call.
  return { scan, agrees, provisional, notes, ...(await requireRows(context, { ...tally, rows: all })) };
}

/** Returns whether it did. Status then says how far the counts differ. */
async function leaveToHeavyHours(context: PassContext, { all, surplus, cost = 0 }: Compared): Promise<boolean> {
  const { pass, scope, connection, applied } = context;
  const isHeavy = cost > HEAVY_READ * context.adapter.pageSize && !pass.request.now;
  const waits = isHeavy && barredUntil(connection, 'heavy', Date.now()) !== undefined;
  const leftOver = waits ? surplus : undefined;
  if (all !== undefined && leftOver !== applied.standing.counting?.[scope.step]?.leftOver)
    await note(context, { leftOver });
  return waits;
}

/** For a backfill, which must leave alone the rows of a table that was there before. */
export async function compareCountsOfOwnTable(context: PassContext, tally: Tally): Promise<Checked> {
  const isOwn = (await context.withTarget(async (target) => target.isInherited?.())) === false;
  return isOwn ? compareCounts(context, tally) : {};
}

/** Times from a clock that has since been put back would put off the counts for as long, so they are forgotten. */
function countingOf({ counting }: Standing, step: string): Counting {
  const known = counting?.[step] ?? {};
  return Date.now() < (known.notedAt ?? 0) - CLOCKS_DIFFER_BY ? { unit: known.unit, turn: known.turn } : known;
}

function note({ changeStanding, scope }: PassContext, change: Partial<Counting>): Promise<void> {
  return changeStanding((standing) => {
    const counting = { ...countingOf(standing, scope.step), ...change, notedAt: Date.now() };
    standing.counting = { ...standing.counting, [scope.step]: counting };
  });
}

async function chooseScan(context: PassContext, notes: string[]): Promise<Compared> {
  const { pass, query, scope, source, applied, withTarget } = context;
  const known = countingOf(applied.standing, scope.step);
  const now = Date.now();

  // Reading the keys of a small table costs no more calls than counting it, and misses nothing.
  const pageSize = context.adapter.pageSize;
  const rows = await withTarget((target) => target.census!.countRows(2 * pageSize + 1));
  if (rows <= pageSize / 4 && !pass.keyScan) return { scan: { last: true } };

  let { unit } = known;
  if (now >= (known.askAgainAt ?? 0)) {
    unit = (await source.counter?.unit()) ?? 'nothing';
    const ignored = (await source.counter?.byDate?.ignored(query.changeDates)) ?? [];
    const remark = ignored.length > 0 ? remarks.ignoredInputs(ignored) : undefined;
    await note(context, { unit, askAgainAt: now + DAY, remark });
    if (remark) notes.push(remark.en);
  }
  if (unit === 'lines' || unit === 'bills') {
    if (now < (known.slowUntil ?? 0) && !pass.keyScan) return {};
    try {
      return await (source.counter!.byDate ? countBills(context) : count(context, unit, known, notes));
    } catch (error) {
      if (!(error instanceof NoCount)) throw error;
      await note(context, { unit: 'nothing', askAgainAt: now + HOURLY });
    }
  }

  if (rows <= 2 * pageSize) return { scan: { last: true } };
  if (now < (known.scannedAt ?? 0) + HOURLY) return {};
  const days = recentDays(context) ?? 30;
  const remark = remarks.noCount(days);
  await note(context, { scannedAt: now, remark });
  notes.push(remark.en);
  return {
    scan: { window: { from: toWallTime(now - days * DAY, context.connection.timeZone) }, split: true, last: true },
  };
}

async function countInKingdee({ source }: PassContext, state?: State): Promise<number> {
  const counted = await source.counter!.count({}, state);
  if (counted === undefined) throw new NoCount();
  return counted;
}

async function count(context: PassContext, unit: Unit, known: Counting, notes: string[]): Promise<Compared> {
  const { pass, source, connection, withTarget } = context;
  const turn = (known.turn ?? 0) + (pass.keyScan ? 0 : 1);
  const states = await withTarget(({ census }) => statesToCompare(census!, turn));

  const began = performance.now();
  const isSlow = (calls: number): boolean => performance.now() - began > calls * SLOW.ofTimeout * connection.timeout;
  const counted: number[] = [];
  try {
    for (const state of states) counted.push(await countInKingdee(context, state));
  } catch (error) {
    // A count that takes too long to be answered must not cost the sync.
    if (!(error instanceof Fault && error.kind === 'Unavailable' && isSlow(states.length))) throw error;
  }
  const took = performance.now() - began;
  const wait = isSlow(states.length) ? Math.ceil(took / SLOW.ofTheDay) : 0;
  const remark = wait ? remarks.slowCount(took, wait) : undefined;
  await note(context, { turn, slowUntil: wait && Date.now() + wait, remark });
  if (remark) notes.push(remark.en);
  const found = { all: counted[0] };

  const surplusesNow = async (): Promise<number[]> =>
    (await expectedCounts(context, {}, states, unit)).map((count, index) => (counted[index] ?? count) - count);
  let surpluses = await surplusesNow();
  if (surpluses.some(Boolean) && (await allowForArrivals(context))) surpluses = await surplusesNow();
  const differing = surpluses.findIndex(Boolean);
  if (differing < 0) return { ...found, agrees: unit === 'lines' && counted.length > 0 };

  const [state, surplus] = [states[differing], surpluses[differing]!];
  const difference = `${stateKey(state)} ${surplus}`;
  const rounds = pass.keyScan?.difference === difference ? pass.keyScan.rounds! + 1 : 0;
  if (rounds > NARROWING_ROUNDS) {
    // Every key has been read, so it is the count that is wrong: of bills instead of lines, or of rows that are hidden.
    const other = await source.counter!.unit();
    await note(context, { unit: other === unit ? 'nothing' : other, askAgainAt: Date.now() + DAY });
    return found;
  }

  const [rows, pageSize] = [await rowsIn(context, {}), pageSizeOf(context)];
  if (rounds === NARROWING_ROUNDS || !isWorthHalving(rows, surplus, SMALL_TABLE * pageSize)) {
    const scan = { split: true, difference, rounds: NARROWING_ROUNDS };
    return { ...found, scan, surplus, cost: rows + Math.abs(surplus) };
  }
  await note(context, { search: { state, unit, surplus, rows } });
  const scan = { search: true, split: Math.abs(surplus) > pageSize, difference, rounds };
  return { ...found, scan, surplus, cost: Math.abs(surplus) };
}

/** Where only the total can be had. Each round reads one stretch of time, and the last reads everything. */
async function countBills(context: PassContext): Promise<Compared> {
  const { pass, scope, fenced } = context;
  const expectedNow = async (): Promise<number> => (await expectedCounts(context, {}, [undefined], 'bills'))[0]!;
  let [total, expected] = [await countInKingdee(context), await expectedNow()];
  let earlier: number | undefined;
  // Bills that arrive while the arrivals are read would look like a difference.
  for (let tries = 0; tries < TRIES_AT_A_STILL_COUNT && total !== expected && total !== earlier; tries++) {
    if (!(await allowForArrivals(context)) && earlier === undefined) break;
    [earlier, total, expected] = [total, await countInKingdee(context), await expectedNow()];
  }
  const surplus = total - expected;
  // Bills with no lines are no sign that Kingdee still gives rows.
  const [lineless = 0] = await fenced((tx) => sumAllowances(tx, scope, { numeric: false }, [WITHOUT_LINES], true));
  const all = total - lineless;
  if (surplus * ((earlier ?? total) - expected) <= 0) return { all };

  const before = pass.keyScan;
  if (before?.rounds === WINDOW_ROUNDS) {
    // Every key has been read. If that changed nothing, it is the count that is wrong.
    if (before.difference === String(surplus))
      await note(context, { unit: 'nothing', askAgainAt: Date.now() + HOURLY });
    return { all };
  }
  const rounds = (before?.rounds ?? -1) + 1;
  const window =
    rounds < WINDOW_ROUNDS && (await narrowByDate(context, { total, surplus, pageSize: context.adapter.pageSize }));
  const where = window && `${surplus} ${window.from} ${window.to}`;
  const scan =
    where && where !== before?.difference
      ? { window, difference: where, rounds }
      : { split: true, difference: String(surplus), rounds: WINDOW_ROUNDS };
  return { all, scan, surplus, cost: Math.abs(surplus) };
}

/** All lines, the audited and the submitted ones, and the other states whose turn it is. */
async function statesToCompare(census: Census, turn: number): Promise<(State | undefined)[]> {
  const status = census.fields.find((field) => field.toLowerCase() === ALWAYS_COUNTED.field.toLowerCase());
  const named = ALWAYS_COUNTED.codes.flatMap((code) => (status && census.stateOf?.(status, code)) || []);
  const always = new Map(named.map((state) => [state.value, state]));
  const held = await census.states();
  const others = census.fields.flatMap((field) => {
    const values = held.filter((state) => state.field === field);
    if (field === status) return values.filter(({ value }) => !always.has(value));
    // Of two values, the count of one moves whenever the other's does.
    return values.length === 2 ? values.slice(0, 1) : values;
  });
  const room = COUNTS_IN_A_SYNC - 1 - always.size;
  const first = (turn * room) % others.length;
  return [undefined, ...always.values(), ...[...others.slice(first), ...others.slice(0, first)].slice(0, room)];
}
