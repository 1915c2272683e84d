// Deleting or un-auditing a bill moves no date, but it does move a count. So each sync ends by comparing counts.
import { remarks } from '../contract/catalogue/remarks.js';
import type { Checked, KeyScan, Tally } from '../contract/passes.js';
import type { KeyRange } from '../contract/ranges.js';
import { DAY } from '../contract/words.js';
import { countSuspects, suspectUnseen } from '../hub/bill-lists.js';
import { dropUnaccountedGaps, sumGaps } from '../hub/gaps.js';
import { billsThatDiffer } from '../hub/open-differences.js';
import type { Counting, Standing } from '../hub/standing.js';
import { Fault } from '../runtime/fault.js';
import type { State, Unit } from '../sources/source.js';
import { toWallTime } from '../sources/wall-time.js';
import { stateKey } from '../targets/census.js';
import type { PassContext } from './context.js';
import { requireRows } from './guard.js';
import { allowForArrivals, gapRange, withoutLines } from './keys.js';
import { narrow } from './narrow.js';
import { narrowByDate } from './narrow-by-date.js';
import { suspectOpen } from './open-bills.js';
import { pageSizeOf, recentDays } from './selections.js';

/** A little under, so that it falls due on the sync before the hour is over and not the one after. */
const HOURLY = 55 * 60_000;
/** Audited and submitted: whatever changes a document's status without a date enters or leaves one of them. */
const ALWAYS_COUNTED = { field: 'FDocumentStatus', values: ['C', 'B'] };
const COUNTS_IN_A_SYNC = 4;
/** A count is slow if it takes this share of a call's time limit. Slow ones then get this share of Kingdee's time. */
const SLOW = { ofTimeout: 0.1, ofTheDay: 0.05 };
/** The rounds in which one and the same gap is narrowed down. The next reads every key, and the last gives up. */
const NARROWING_ROUNDS = 2;
/** The same, where a round can read only one stretch of time. A sync has room for two rounds more. */
const WINDOW_ROUNDS = 5;
/** Those of two workers may. */
const CLOCKS_DIFFER_BY = 60_000;
const TRIES_AT_A_STILL_COUNT = 3;

/** The server would not count, this time. */
class NoCount extends Error {}

interface Compared {
  scan?: KeyScan;
  /** Kingdee's count of everything, if it gave one. */
  all?: number;
  /** Whether it was a count of lines, and the target accounts for it. */
  agrees?: boolean;
}

const rowsInACall = (context: PassContext): number =>
  context.query.type === 'cosmic' ? context.query.pageSize : pageSizeOf(context);

export async function compareCounts(context: PassContext, tally: Tally): Promise<Checked> {
  // A report's periods were read whole, and it has nothing to count.
  if (context.query.type === 'report') return requireRows(context, { ...tally, rows: 0 });
  const notes: string[] = [];
  // When the changes were last read: by this pass, or by an earlier one.
  const since = tally.clock ?? context.pass.since;
  const { all = 0, ...found } = await chooseScan({ ...context, pass: { ...context.pass, since } }, notes);
  // Held bills that are back would cancel out as many that have gone.
  const { hub, scope } = context;
  const provisional = all > 0 && !found.scan && (await countSuspects(hub, scope, billsThatDiffer(scope))) > 0;
  // A count shows that Kingdee still gives rows, which saves a call.
  return {
    ...found,
    ...(provisional && { provisional }),
    notes,
    ...(await requireRows(context, { ...tally, rows: all })),
  };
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

async function chooseScan(context: PassContext, notes: string[]): Promise<Compared> {
  const { pass, query, scope, source, applied, withTarget, fenced } = context;
  const known = countingOf(applied.standing, scope.step);
  const note = (change: Partial<Counting>): Promise<void> =>
    context.changeStanding((standing) => {
      const counting = { ...countingOf(standing, scope.step), ...change, notedAt: Date.now() };
      standing.counting = { ...standing.counting, [scope.step]: counting };
    });
  const now = Date.now();
  await fenced((tx) => dropUnaccountedGaps(tx, scope));
  if (!pass.before) {
    // What the guard held is allowed for in the counts, so it is only met again on request.
    if (pass.request.allowDeletes) await fenced((tx) => suspectUnseen(tx, scope, billsThatDiffer(scope)));
    if (now >= (known.openReadAt ?? 0) + HOURLY && (await suspectOpen(context))) await note({ openReadAt: now });
  }

  // Reading the keys of a small table costs no more calls than counting it, and misses nothing.
  const pageSize = rowsInACall(context);
  const rows = await withTarget((target) => target.census!.countRows(2 * pageSize + 1));
  if (rows <= pageSize / 4 && !pass.before) return { scan: { ranges: [{}], last: true } };

  let { unit } = known;
  if (now >= (known.askAgainAt ?? 0)) {
    unit = (await source.counter?.unit()) ?? 'nothing';
    const ignored = (await source.counter?.byDate?.ignored(query.changeDates)) ?? [];
    const remark = ignored.length > 0 ? remarks.ignoredInputs(ignored) : undefined;
    await note({ unit, askAgainAt: now + DAY, remark });
    if (remark) notes.push(remark.en);
  }
  if (unit === 'lines' || unit === 'bills') {
    if (now < (known.slowUntil ?? 0) && !pass.before) return {};
    try {
      return await (source.counter!.byDate ? countBills(context, note) : count(context, unit, known, note, notes));
    } catch (error) {
      if (!(error instanceof NoCount)) throw error;
      await note({ unit: 'nothing', askAgainAt: now + HOURLY });
    }
  }

  if (rows <= 2 * pageSize) return { scan: { ranges: [{}], last: true } };
  if (now < (known.scannedAt ?? 0) + HOURLY) return {};
  const days = recentDays(context) ?? 30;
  const remark = remarks.noCount(days);
  await note({ scannedAt: now, remark });
  notes.push(remark.en);
  return { scan: { window: { from: toWallTime(now - days * DAY, context.connection.timeZone) }, last: true } };
}

type Note = (change: Partial<Counting>) => Promise<void>;

async function count(
  context: PassContext,
  unit: Unit,
  known: Counting,
  note: Note,
  notes: string[],
): Promise<Compared> {
  const { pass, scope, source, connection, withTarget } = context;
  const turn = (known.turn ?? 0) + (pass.before ? 0 : 1);
  const states = await withTarget(async ({ census }) => statesToCompare(await census!.states(), census!.fields, turn));

  async function inKingdee(range: KeyRange, state?: State): Promise<number> {
    const counted = await source.counter!.count(range, state);
    if (counted === undefined) throw new NoCount();
    return counted;
  }
  const expected = (range: KeyRange, some: (State | undefined)[]): Promise<number[]> =>
    withTarget(async (target, tx) => {
      const counts = await target.census!.count(range, some, unit);
      for (const [index, state] of some.entries()) {
        counts[index]! += await sumGaps(tx, scope, gapRange(context, range), stateKey(state), unit === 'bills');
      }
      return counts;
    });

  const began = performance.now();
  const isSlow = (calls: number): boolean => performance.now() - began > calls * SLOW.ofTimeout * connection.timeout;
  const counted: number[] = [];
  try {
    for (const state of states) counted.push(await inKingdee({}, state));
  } catch (error) {
    // A count that takes too long to be answered must not cost the sync.
    if (!(error instanceof Fault && error.kind === 'Unavailable' && isSlow(states.length))) throw error;
  }
  const took = performance.now() - began;
  const wait = isSlow(states.length) ? Math.ceil(took / SLOW.ofTheDay) : 0;
  const remark = wait ? remarks.slowCount(took, wait) : undefined;
  await note({ turn, slowUntil: wait && Date.now() + wait, remark });
  if (remark) notes.push(remark.en);
  const found = { all: counted[0] };

  const gapsNow = async (): Promise<number[]> =>
    (await expected({}, states)).map((count, index) => (counted[index] ?? count) - count);
  let gaps = await gapsNow();
  if (gaps.some(Boolean) && (await allowForArrivals(context))) gaps = await gapsNow();
  const differing = gaps.findIndex(Boolean);
  if (differing < 0) return { ...found, agrees: unit === 'lines' && counted.length > 0 };

  const state = states[differing];
  const gap = `${stateKey(state)} ${gaps[differing]}`;
  const rounds = pass.before?.gap === gap ? pass.before.rounds! + 1 : 0;
  const scanned = (scan: KeyScan): Compared => ({
    ...found,
    scan: { ...scan, gap, rounds: scan.ranges ? rounds : NARROWING_ROUNDS },
  });
  if (rounds > NARROWING_ROUNDS) {
    // Every key has been read, so it is the count that is wrong: of bills instead of lines, or of rows that are hidden.
    const other = await source.counter!.unit();
    await note({ unit: other === unit ? 'nothing' : other, askAgainAt: Date.now() + DAY });
    return found;
  }
  if (rounds === NARROWING_ROUNDS) return scanned({});

  const rowsIn = async (range: KeyRange): Promise<number> =>
    (await withTarget((target) => target.census!.count(range, [undefined], 'lines')))[0]!;
  const how = {
    pageSize: pageSizeOf(context),
    gapIn: async (range: KeyRange) => (await inKingdee(range, state)) - (await expected(range, [state]))[0]!,
    async halve(range: KeyRange, rows: number) {
      const key = await withTarget((target) => target.census!.billAt(range, rows >> 1));
      const first = key === undefined ? rows : await rowsIn({ after: range.after, upTo: key });
      return first < rows ? { key: key!, rows: first } : undefined;
    },
  };
  return scanned({ ranges: await narrow(how, await rowsIn({}), gaps[differing]!) });
}

/** Where only the total can be had. Each round reads one stretch of time, and the last reads everything. */
async function countBills(context: PassContext, note: Note): Promise<Compared> {
  const { pass, scope, source, withTarget } = context;
  const everyKey = gapRange(context, {});
  async function inKingdee(): Promise<number> {
    const counted = await source.counter!.count({});
    if (counted === undefined) throw new NoCount();
    return counted;
  }
  const accountedFor = (): Promise<{ expected: number; lineless: number }> =>
    withTarget(async (target, tx) => {
      const [held = 0] = await target.census!.count({}, [undefined], 'bills');
      const lineless = await sumGaps(tx, withoutLines(scope), everyKey, '', true);
      return { expected: held + lineless + (await sumGaps(tx, scope, everyKey, '', true)), lineless };
    });

  let total = await inKingdee();
  let { expected, lineless } = await accountedFor();
  let earlier: number | undefined;
  // Bills that arrive while the arrivals are read would look like a gap.
  for (let tries = 0; tries < TRIES_AT_A_STILL_COUNT && total !== expected && total !== earlier; tries++) {
    if (!(await allowForArrivals(context)) && earlier === undefined) break;
    [earlier, total, { expected, lineless }] = [total, await inKingdee(), await accountedFor()];
  }
  const gap = total - expected;
  // Bills with no lines are no sign that Kingdee still gives rows.
  const all = total - lineless;
  if (gap * ((earlier ?? total) - expected) <= 0) return { all };

  const { before } = pass;
  if (before?.rounds === WINDOW_ROUNDS) {
    // Every key has been read. If that changed nothing, it is the count that is wrong.
    if (before.gap === String(gap)) await note({ unit: 'nothing', askAgainAt: Date.now() + HOURLY });
    return { all };
  }
  const rounds = (before?.rounds ?? -1) + 1;
  const window =
    rounds < WINDOW_ROUNDS && (await narrowByDate(context, { total, gap, pageSize: rowsInACall(context) }));
  const where = window && `${gap} ${window.from} ${window.to}`;
  if (where && where !== before?.gap) return { all, scan: { window, gap: where, rounds } };
  return { all, scan: { gap: String(gap), rounds: WINDOW_ROUNDS } };
}

/** All lines, the audited and the submitted ones, and the other states whose turn it is. */
function statesToCompare(held: State[], fields: string[], turn: number): (State | undefined)[] {
  const status = fields.find((field) => field.toLowerCase() === ALWAYS_COUNTED.field.toLowerCase());
  const always = status ? ALWAYS_COUNTED.values.map((value) => ({ field: status, value })) : [];
  const others = fields.flatMap((field) => {
    const values = held.filter((state) => state.field === field);
    if (field === status) return values.filter(({ value }) => !ALWAYS_COUNTED.values.includes(value));
    // Of two values, the count of one moves whenever the other's does.
    return values.length === 2 ? values.slice(0, 1) : values;
  });
  const room = COUNTS_IN_A_SYNC - 1 - always.length;
  const first = (turn * room) % others.length;
  return [undefined, ...always, ...[...others.slice(first), ...others.slice(0, first)].slice(0, room)];
}
