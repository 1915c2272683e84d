// Reads only keys and watched fields, and suspects the bills that the target counts differently.
import type { Checked, Tally } from '../contract/passes.js';
import type { KeyRange } from '../contract/ranges.js';
import { addSuspects, linesSeen, noteSeen, suspectUnseen, type JobScope } from '../hub/bill-lists.js';
import { lettersOfBills } from '../hub/dead-letters.js';
import { billsWithGaps, forgetGaps, readGaps, sameCounts, saveGaps, type Gap, type GapRange } from '../hub/gaps.js';
import { billsImprinted } from '../hub/imprints.js';
import { billsThatDiffer } from '../hub/open-differences.js';
import type { Session } from '../mysql/database.js';
import type { Page } from '../sources/source.js';
import { toWallTime } from '../sources/wall-time.js';
import type { Target } from '../targets/target.js';
import type { PassContext } from './context.js';

export function gapRange({ query }: PassContext, range: KeyRange): GapRange {
  return { ...range, numeric: query.type === 'galaxy' && query.numericKeys.bill };
}

export const watchedFieldsOf = ({ strategy }: PassContext): string[] =>
  strategy.kind === 'mirror' ? strategy.watch : [];

/** How Kingdee and the target count each of these bills, which are among those that were mapped. */
export async function gapsOf({ census }: Target, mapped: unknown, bills: string[]): Promise<Map<string, Gap>> {
  if (!census || bills.length === 0) return new Map();
  const [kingdee, target] = [census.countsIn(mapped), await census.countsOf(bills)];
  return new Map(bills.map((bill) => [bill, { kingdee: kingdee.get(bill) ?? {}, target: target.get(bill) ?? {} }]));
}

/** Where the bills with no lines are listed, as gaps that stay although nothing is wrong. */
export const withoutLines = (scope: JobScope): JobScope => ({ ...scope, step: `${scope.step}(no lines)` });

/** An API's total includes them, and they have no row in the table. */
export async function noteBillsWithoutLines(
  tx: Session,
  { query, pass, scope }: PassContext,
  bills: { key: string; lines: number }[],
): Promise<void> {
  if (query.type !== 'cosmic' || !query.lineKey) return;
  // A suspect that has gone is staged with no lines too.
  const told = pass.select === 'suspects' ? bills.filter(({ lines }) => lines > 0) : bills;
  const gaps = told.map(({ key, lines }): [string, Gap] => [key, { kingdee: { '': lines > 0 ? 0 : 1 }, target: {} }]);
  await saveGaps(tx, withoutLines(scope), new Map(gaps));
}

/** After rows of these bills have gone from the target. */
export async function recountGaps(tx: Session, scope: JobScope, { census }: Target, bills: string[]): Promise<void> {
  const [gaps, byBill] = [await readGaps(tx, scope, bills), await census!.countsOf(bills)];
  for (const [bill, gap] of gaps) gap.target = byBill.get(bill) ?? {};
  await saveGaps(tx, scope, gaps);
}

/** Those that differ, other than as they are known to. */
async function unaccounted(tx: Session, { scope }: PassContext, gaps: Map<string, Gap>): Promise<string[]> {
  const known = await readGaps(tx, scope, [...gaps.keys()]);
  return [...gaps].flatMap(([bill, { kingdee, target }]) => {
    const was = known.get(bill) ?? { kingdee: target, target };
    return sameCounts(kingdee, was.kingdee) && sameCounts(target, was.target) ? [] : bill;
  });
}

const withLetters = async (tx: Session, scope: JobScope, bills: string[]): Promise<string[]> =>
  Array.from((await lettersOfBills(tx, scope, bills)).values(), ({ bill }) => bill);

const lineCounts = ({ bills }: Page): { key: string; lines: number }[] =>
  bills.map(({ key, lines }) => ({ key, lines: lines.length }));

export function suspectMiscounted(context: PassContext, page: Page): Promise<void> {
  const { scope } = context;
  return context.withTarget(async (target, tx) => {
    const seen = lineCounts(page);
    const bills = seen.map(({ key }) => key);
    await noteSeen(tx, scope, seen);
    await noteBillsWithoutLines(tx, context, seen);
    const amiss = await unaccounted(tx, context, await gapsOf(target, await target.map(page), bills));
    await target.census!.learn?.(amiss);
    // A target that only learns of the others must still settle those that it took for withdrawn.
    const filed = target.census!.learn && (await withLetters(tx, scope, amiss));
    await addSuspects(tx, scope, filed ?? amiss);
    // When a lost permission is back, what the guard held with its bills may be ordinary deletions.
    const isBack = [...(await readGaps(tx, scope, amiss)).values()].some(({ kingdee }) => !kingdee['']);
    if (isBack || filed?.length) await suspectUnseen(tx, scope, billsThatDiffer(scope));
  });
}

/** The bills that the target has in the scanned ranges, and that the scan did not meet. */
export async function suspectVanished(context: PassContext, { window }: Tally): Promise<Checked> {
  const { pass, scope, withTarget, fenced } = context;
  const isWhole = !window.from && !window.to;
  for (const range of pass.ranges ?? [{}]) {
    for (let after = range.after, more = true; more;) {
      await withTarget(async (target, tx) => {
        const { bills, next } = await target.census!.listBills({ ...window, after, upTo: range.upTo });
        const seen = await linesSeen(
          tx,
          scope,
          bills.map(({ key }) => key),
        );
        const unseen = bills.flatMap(({ key }) => (seen.has(key) ? [] : key));
        const byBill = await target.census!.countsOf(unseen);
        const gaps = new Map(unseen.map((bill) => [bill, { kingdee: {}, target: byBill.get(bill) ?? { '': 1 } }]));
        const vanished = await unaccounted(tx, context, gaps);
        // Were a bill that is only listed read again, and back by then, it would be written, however old.
        const written = await target.census!.forget?.(vanished);
        await addSuspects(tx, scope, written ? [...written, ...(await withLetters(tx, scope, vanished))] : vanished);
        [after, more] = [next, next !== undefined];
      });
    }
    if (isWhole) await fenced((tx) => suspectUnseen(tx, scope, billsWithGaps(scope, gapRange(context, range))));
  }
  if (isWhole && context.query.type === 'cosmic') await fenced((tx) => forgetVanishedWithoutLines(tx, scope));
  // After a truncate, say: a bill that neither side has any more is still a removal for the journal.
  if (!pass.ranges && isWhole) await fenced((tx) => suspectUnseen(tx, scope, billsImprinted(scope.strategy)));
  return {};
}

async function forgetVanishedWithoutLines(tx: Session, scope: JobScope): Promise<void> {
  const listed = (await tx.arrays(billsWithGaps(withoutLines(scope), { numeric: false }))).map(([bill]) =>
    String(bill),
  );
  const seen = await linesSeen(tx, scope, listed);
  await forgetGaps(
    tx,
    withoutLines(scope),
    listed.filter((bill) => !seen.has(bill)),
  );
}

/** Bills that changed since the sync read its changes are the next sync's. Returns whether there were any. */
export async function allowForArrivals(context: PassContext): Promise<boolean> {
  const { pass, scope, source, connection, withTarget } = context;
  const window = { from: toWallTime(pass.since!.at, connection.timeZone) };
  let any = false;
  for await (const page of source.read(window, {}, watchedFieldsOf(context)).pages) {
    any = true;
    const bills = page.bills.map(({ key }) => key);
    await withTarget(async (target, tx) => {
      await saveGaps(tx, scope, await gapsOf(target, await target.map(page), bills));
      await noteBillsWithoutLines(tx, context, lineCounts(page));
    });
  }
  return any;
}
