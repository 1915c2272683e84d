// What a pass can select: each chooses a window and its key ranges, and reads a portion of them.
import type { Clock } from '../contract/jobs.js';
import type { OpenedPass, Portion } from '../contract/passes.js';
import type { KeyRange, WallTime, Window } from '../contract/ranges.js';
import { DAY } from '../contract/words.js';
import { countSuspects, readList } from '../hub/bill-lists.js';
import { overtaken } from '../hub/epoch.js';
import { Fault } from '../runtime/fault.js';
import type { Page } from '../sources/source.js';
import { lookBackFrom, toWallTime } from '../sources/wall-time.js';
import type { PassContext } from './context.js';
import { rangesToRead } from './drift/counts.js';
import { suspectMiscounted, suspectVanishedIn, watchedFieldsOf } from './drift/keys.js';
import { fieldsToFill } from './fill.js';

/** Moves a page's lines to the batch, and says whether the batch then has enough. */
export type Keep = (page: Page) => boolean;

export interface Cursor {
  after?: string;
  done: boolean;
  /** Kingdee's clock before the first call. */
  startedAt?: number;
  /** How many rows it read and dealt with itself, without staging them. */
  rows?: number;
}

interface Selector {
  open(context: PassContext): Promise<Omit<OpenedPass, 'batchRows'>>;
  read(context: PassContext, window: Window, portion: Portion, keep: Keep): Promise<Cursor>;
}

export const SELECTIONS = {
  /** Every bill that the request covers. */
  requested: {
    open: (context) => splitWindow(context, requestedWindow(context)),
    read: readOn,
  },
  /** Every bill, with only the keys, the dates and the fields of the columns that are to be filled. */
  newColumns: {
    open: (context) => splitWindow(context, {}),
    read: (context, window, portion, keep) => readOn(context, window, portion, keep, fieldsToFill(context)),
  },
  /** The bills changed since the pass's `since`. */
  changes: {
    open: (context) => Promise.resolve({ window: changesSince(context, context.pass.since), ranges: [{}] }),
    read: readOn,
  },
  /** The job's suspects, by id. */
  suspects: {
    open: async (context) => ({ window: {}, ranges: await splitSuspects(context) }),
    read: readSuspectsAgain,
  },
  /** Only the keys and the watched fields, for the pass's `keyScan`. */
  keys: {
    async open(context) {
      const { window = {}, split } = context.pass.keyScan!;
      return split ? splitWindow(context, window) : { window, ranges: [{}] };
    },
    read: (context, window, portion) =>
      (context.pass.keyScan!.search ? searchKeys : readKeys)(context, window, portion),
  },
} satisfies Record<string, Selector>;

export type SelectionName = keyof typeof SELECTIONS;

/** Keeps checkpoints close together when Kingdee is slow. */
const LONGEST_READ = 15_000;
const SUSPECTS_IN_A_BATCH = 2000;
const KEY_PAGES_IN_A_BATCH = 25;

export const pageSizeOf = ({ adapter }: PassContext): number => (adapter.pagesBills ? 1 : adapter.pageSize);

export const recentDays = ({ strategy }: PassContext): number | undefined =>
  strategy.kind === 'writeback' ? strategy.days : strategy.schedules.find(({ days }) => days)?.days;

async function splitWindow(context: PassContext, window: Window): Promise<Omit<OpenedPass, 'batchRows'>> {
  const { ranges, rows } = await context.source.split(window, parallelRanges(context));
  return { window, ranges, expected: rows };
}

export function changesSince({ strategy, connection }: PassContext, since?: Clock): Window {
  return since ? { from: lookBackFrom(since.at, strategy.lookBack, connection.timeZone) } : {};
}

/** Neither a watermark that has fallen behind nor a clock that ran ahead may shorten the days. */
function daysBack({ connection, applied }: PassContext, days: number): WallTime {
  const end = Math.min(applied.targetState.watermark?.at ?? Infinity, applied.readAt);
  return toWallTime(end - days * DAY, connection.timeZone);
}

export function requestedWindow(context: PassContext): Window {
  const { pass, strategy } = context;
  const { request } = pass;
  if (!request.days && (request.from || request.to)) return { from: request.from, to: request.to, by: request.by };
  const days = request.days ?? (strategy.kind === 'writeback' ? strategy.days : undefined);
  return days === undefined ? {} : { from: daysBack(context, days), to: request.to };
}

/**
 * More ranges than sessions, so that a session never idles while a range waits for Temporal. A write-back goes one
 * batch at a time, in key order. A copy has two, so that its database works while the next rows are spelled.
 */
function parallelRanges({ strategy, connection }: PassContext): number {
  return strategy.kind === 'mirror' ? connection.sessions + 2 : strategy.kind === 'copy' ? 2 : 1;
}

async function readOn(
  { source }: PassContext,
  window: Window,
  portion: Portion,
  keep: Keep,
  fields?: string[],
): Promise<Cursor> {
  const reading = source.read(window, portion, fields);
  const deadline = performance.now() + LONGEST_READ;
  let after: string | undefined;
  try {
    for await (const page of reading.pages) {
      const isEnough = keep(page);
      if (page.resumeAfter) return { after: page.resumeAfter, done: false, startedAt: reading.startedAt() };
      after = page.bills.at(-1)?.key;
      if (source.resumable && (isEnough || performance.now() > deadline)) {
        return { after, done: false, startedAt: reading.startedAt() };
      }
    }
    return { after: source.resumable ? after : undefined, done: true, startedAt: reading.startedAt() };
  } catch (error) {
    if (after === undefined || !source.resumable || !isTransientFault(error)) throw error;
    return { after, done: false, startedAt: reading.startedAt() };
  }
}

async function readKeys(context: PassContext, window: Window, portion: Portion): Promise<Cursor> {
  // Keys are small, and a range is seldom more than a page of them.
  const enough = { ...portion, rows: Math.max(portion.rows, KEY_PAGES_IN_A_BATCH * pageSizeOf(context)) };
  const pages: Page[] = [];
  let rows = 0;
  function keep(page: Page): boolean {
    pages.push(page);
    return (rows += page.bills.reduce((sum, { lines }) => sum + lines.length, 0)) >= enough.rows;
  }
  const cursor = await readOn(context, window, enough, keep, watchedFieldsOf(context));
  for (const page of pages) await suspectMiscounted(context, page, daysBack(context, recentDays(context) ?? 0));
  return { ...cursor, rows };
}

/** Reads only where the counts differ, from the lowest key up. So its cursor is all that it needs to go on. */
async function searchKeys(context: PassContext, window: Window, portion: Portion): Promise<Cursor> {
  const range = { after: portion.after, upTo: portion.upTo };
  const search = context.applied.targetState.counting?.[context.scope.step]?.search;
  // The hub has lost it in a failover.
  if (!search) throw overtaken();
  const began = performance.now();
  let [reached, rows, deadline]: [string | undefined, number, number?] = [undefined, 0];
  try {
    for await (const part of rangesToRead(context, search, range, pageSizeOf(context))) {
      // The way down to the first part is gone again by every portion, so it must stay a small share of each.
      deadline ??= began + Math.max(LONGEST_READ, 4 * (performance.now() - began));
      const cursor = await readKeys(context, window, { ...part, rows: portion.rows });
      const upTo = cursor.done ? part.upTo : cursor.after;
      await suspectVanishedIn(context, window, { after: part.after, upTo });
      [reached, rows] = [upTo, rows + cursor.rows!];
      if (upTo !== range.upTo && (!cursor.done || performance.now() > deadline))
        return { after: upTo, done: false, rows };
    }
    return { done: true, rows };
  } catch (error) {
    if (reached === undefined || !isTransientFault(error)) throw error;
    return { after: reached, done: false, rows };
  }
}

/** What was read before such a fault is good. If the fault lasts, the next fetch meets it first. */
const isTransientFault = (error: unknown): boolean => error instanceof Fault && error.transient;

async function splitSuspects(context: PassContext): Promise<KeyRange[]> {
  const { hub, scope, source } = context;
  const suspects = await countSuspects(hub, scope);
  const parts = source.resumable ? Math.min(parallelRanges(context), Math.ceil(suspects / SUSPECTS_IN_A_BATCH)) : 1;
  const bounds: (string | undefined)[] = [undefined];
  for (let part = 1; part < parts; part++) {
    const [bound] = await readList(hub, scope, 'suspects', { limit: 1, skip: Math.floor((suspects * part) / parts) });
    bounds.push(bound!.key);
  }
  return bounds.map((after, index) => ({ after, upTo: bounds[index + 1] }));
}

/** A suspect that Kingdee no longer gives is staged as a bill with no lines. */
async function readSuspectsAgain(context: PassContext, _: Window, range: KeyRange, keep: Keep): Promise<Cursor> {
  const { source, hub, scope } = context;
  const limit = source.batch?.bills ?? (source.resumable ? SUSPECTS_IN_A_BATCH : Number.MAX_SAFE_INTEGER);
  const listed = (await readList(hub, scope, 'suspects', { ...range, limit })).map(({ key }) => key);
  if (listed.length === 0) return { done: true };
  const keys = listed.slice(0, await source.batch?.countFitting?.(listed, range));
  const gone = new Set(keys);
  for await (const page of source.read({ keys }, {}).pages) {
    keep(page);
    for (const { key } of page.bills) gone.delete(key);
  }
  if (gone.size > 0) keep({ fields: [], bills: Array.from(gone, (key) => ({ key, lines: [], gone: true })) });
  return { after: keys.at(-1), done: listed.length < limit && keys.length === listed.length };
}
