// Reads only keys and watched fields, and suspects the bills that the target counts differently.
import type { Checked, PassTotals } from '../../contract/passes.js';
import type { KeyRange, WallTime, Window } from '../../contract/ranges.js';
import { addSuspects, keysOf, noteSeen, suspectUnseen, type JobScope } from '../../hub/bill-lists.js';
import { lettersOfBills } from '../../hub/dead-letters.js';
import { billsWithDigests } from '../../hub/row-digests.js';
import {
  ALL_ROWS,
  billsAllowedFor,
  isProblem,
  readUnsettled,
  sameCounts,
  type BothCounts,
} from '../../hub/unsettled.js';
import type { Session } from '../../databases/mysql/database.js';
import type { Page } from '../../sources/source.js';
import { toWallTime } from '../../sources/wall-time.js';
import type { PassContext } from '../context.js';
import { noteVanishedUnwritten } from '../guard/vanished.js';
import { billRange, note } from './counts.js';
import { billsIn, matchBills } from './match.js';
import { countBothSides, noteChanging, suspectProblems, type Given, type Known } from './unsettled.js';

export const watchedFieldsOf = ({ strategy, query }: PassContext): string[] =>
  strategy.kind === 'mirror' ? strategy.watch : query.changeDates;

/** Those that differ, other than as they are known to. */
function unaccounted(known: Known, counts: Map<string, BothCounts>): string[] {
  return [...counts].flatMap(([bill, { kingdee, target }]) => {
    const was = known.get(bill)?.counts ?? { kingdee: target, target };
    return sameCounts(kingdee, was.kingdee) && sameCounts(target, was.target) ? [] : bill;
  });
}

const withLetters = async (tx: Session, scope: JobScope, bills: string[]): Promise<string[]> =>
  Array.from((await lettersOfBills(tx, scope, bills)).values(), ({ bill }) => bill);

function withKeys(context: PassContext, page: Page, work: (given: Given, bills: string[]) => Promise<void>) {
  return context.withTarget(async (target, tx) => {
    const seen = page.bills.map(({ key, lines }) => ({ key, lines: lines.length }));
    const bills = keysOf(seen);
    const known = await readUnsettled(tx, context.scope, bills);
    await work({ context, target, tx, seen, known, mapped: await target.map(page) }, bills);
  });
}

/** `recentFrom` is where the strategy's recent days begin. */
export function suspectMiscounted(context: PassContext, page: Page, recentFrom: WallTime): Promise<void> {
  const { scope } = context;
  return withKeys(context, page, async (given, bills) => {
    const { target, tx, seen, known } = given;
    await noteSeen(tx, scope, seen);
    const amiss = unaccounted(known, await countBothSides(given, bills));
    const returned = await target.rowCounter!.learn?.(amiss, given.mapped, recentFrom);
    // A target that only learns of the others must still settle those that it took for withdrawn.
    const filed = returned && [...returned, ...(await withLetters(tx, scope, amiss))];
    await addSuspects(tx, scope, filed ?? amiss);
    if (filed?.length || amiss.some((bill) => isProblem(known.get(bill)?.reason))) await suspectProblems(tx, scope);
  });
}

/** The bills that the target has in a range whose keys were read, and that were not among them. */
export async function suspectVanishedIn(context: PassContext, window: Window, range: KeyRange): Promise<void> {
  const { scope, fenced } = context;
  await matchBills(context, billsIn({ ...window, ...range }, 'counted'), async ({ unseen }, { rowCounter }, tx) => {
    const inTarget = await rowCounter!.countsOf(unseen);
    const countsOf = (bill: string): BothCounts => ({ kingdee: {}, target: inTarget.get(bill) ?? { [ALL_ROWS]: 1 } });
    const counts = new Map(unseen.map((bill) => [bill, countsOf(bill)]));
    const vanished = unaccounted(await readUnsettled(tx, scope, unseen), counts);
    // Were a bill that is only listed read again, and back by then, it would be written, however old.
    const written = await rowCounter!.forget?.(vanished);
    if (!written) return vanished;
    await noteVanishedUnwritten(
      context,
      tx,
      vanished.filter((bill) => !written.has(bill)),
    );
    return [...written, ...(await withLetters(tx, scope, vanished))];
  });
  if (!window.from && !window.to)
    await fenced((tx) => suspectUnseen(tx, scope, billsAllowedFor(scope, billRange(context, range))));
}

/** After a scan of every key in a window. A search has done this for each range that it read. */
export async function suspectVanished(context: PassContext, { window }: PassTotals): Promise<Checked> {
  const { pass, scope, fenced } = context;
  if (pass.keyScan!.search) return {};
  await suspectVanishedIn(context, window, {});
  if (pass.keyScan!.last && window.from) await note(context, { scannedAt: Date.now() });
  // After a truncate, say: a bill that neither side has any more is still a removal for the journal.
  if (pass.keyScan!.split && !window.from && !window.to)
    await fenced((tx) => suspectUnseen(tx, scope, billsWithDigests(scope.strategy)));
  return {};
}

/** Bills that changed since the sync read its changes are the next sync's. Returns whether there were any. */
export async function allowForArrivals(context: PassContext): Promise<boolean> {
  const { pass, source, connection } = context;
  const window = { from: toWallTime(pass.since!.at, connection.timeZone) };
  let any = false;
  for await (const page of source.read(window, {}, watchedFieldsOf(context)).pages) {
    any = true;
    await withKeys(context, page, noteChanging);
  }
  return any;
}
