// Holds the target's list of bills against those that a job saw, and suspects the bills on which they disagree.
import { hasWindow } from '../../contract/jobs.js';
import type { Checked, PassTotals } from '../../contract/passes.js';
import {
  addSuspects,
  countSeen,
  digestOfSeen,
  keysOf,
  linesSeen,
  readList,
  suspectUnseen,
} from '../../hub/bill-lists.js';
import { billsWithLetters } from '../../hub/dead-letters.js';
import { billsWithDigests } from '../../hub/row-digests.js';
import { unsettledBills } from '../../hub/unsettled.js';
import type { Session } from '../../databases/mysql/database.js';
import type { BillScope, Listed, ListedBill, Target } from '../../targets/target.js';
import type { PassContext } from '../context.js';

const BILLS_AT_ONCE = 10_000;

/** Gives the next few bills of a list. */
type Lister = (target: Target, after: string | undefined) => Promise<Listed>;

export const billsIn =
  (scope: BillScope, list: 'target' | 'counted' = 'target'): Lister =>
  (target, after) =>
    (list === 'target' ? target : target.rowCounter!).listBills({ ...scope, after: after ?? scope.after });

/** Each part of the list has a transaction of its own. */
export async function forEachListed(
  { withTarget }: PassContext,
  list: Lister,
  work: (bills: ListedBill[], target: Target, tx: Session) => unknown,
): Promise<void> {
  let after: string | undefined;
  do {
    after = await withTarget(async (target, tx) => {
      const { bills, next } = await list(target, after);
      await work(bills, target, tx);
      return next;
    });
  } while (after !== undefined);
}

/** The listed bills that the job did not see, and those that it saw with another number of lines. */
type Unmatched = Record<'unseen' | 'uneven', string[]>;

/** Suspects those that `choose` gives. Returns how many of the listed bills the job saw with lines. */
export async function matchBills(
  context: PassContext,
  list: Lister,
  choose: (unmatched: Unmatched, target: Target, tx: Session) => string[] | Promise<string[]>,
): Promise<number> {
  let matched = 0;
  await forEachListed(context, list, async (bills, target, tx) => {
    const seen = await linesSeen(tx, context.scope, keysOf(bills));
    const unseen = keysOf(bills.filter(({ key }) => !seen.has(key)));
    const uneven = keysOf(bills.filter(({ key, rows }) => rows !== undefined && rows !== (seen.get(key) ?? rows)));
    await addSuspects(tx, context.scope, await choose({ unseen, uneven }, target, tx));
    matched += bills.filter(({ key }) => seen.get(key)).length;
  });
  return matched;
}

/**
 * Both lists are taken as they stand now: what the scan wrote or compared may have been truncated since. Where the job
 * covers everything, the bills known to be wrong are suspects too.
 */
export const suspectUnmatched = (context: PassContext, totals: PassTotals): Promise<Checked> =>
  match(context, totals, false);

/** The same, but rows that another tool left behind must not keep a backfill from going live. */
export async function suspectUnloaded(context: PassContext, totals: PassTotals): Promise<Checked> {
  const inherited = await context.withTarget(async ({ takeover }) => (await takeover?.isInherited?.()) ?? false);
  return match(context, totals, inherited && !context.pass.request.allowDeletes);
}

async function match(context: PassContext, { window }: PassTotals, sparesUnseen: boolean): Promise<Checked> {
  const { pass, hub, scope, together } = context;
  const whole = !hasWindow(pass.request);
  const [isSame] = await together(
    async () => whole && (await holdsWhatWasSeen(context)),
    async () => whole && !sparesUnseen && (await suspectKnown(context)),
  );
  if (isSame) return {};

  let spared = false;
  const matched = await matchBills(context, billsIn(whole ? {} : window), ({ unseen, uneven }) => {
    spared ||= sparesUnseen && unseen.length > 0;
    return sparesUnseen ? uneven : [...unseen, ...uneven];
  });
  if (matched < (await countSeen(hub, scope)).bills) await suspectMissing(context);
  const note = `The table was there before kdflow, so rows that Kingdee lacks were left alone. See them with: kdflow verify ${pass.strategy}`;
  return { notes: spared ? [note] : [] };
}

/** Usually the two lists are the same, which MySQL can tell without sending either. */
async function holdsWhatWasSeen({ hub, scope, withTarget, together }: PassContext): Promise<boolean> {
  const [inTarget, seen] = await together(
    () => withTarget(async ({ lines }) => lines?.digest()),
    () => digestOfSeen(hub, scope),
  );
  return inTarget === seen;
}

async function suspectMissing({ scope, withTarget }: PassContext): Promise<void> {
  let after: string | undefined;
  do {
    after = await withTarget(async ({ lines }, tx) => {
      if (!lines) return undefined;
      const seen = await readList(tx, scope, 'seen', { after, limit: BILLS_AT_ONCE });
      const rows = await lines.countOf(keysOf(seen));
      await addSuspects(tx, scope, keysOf(seen.filter((bill) => bill.lines !== (rows.get(bill.key) ?? 0))));
      return seen.at(-1)?.key;
    });
  } while (after !== undefined);
}

function suspectKnown({ scope, fenced }: PassContext): Promise<void> {
  const lists = [billsWithLetters(scope), unsettledBills(scope), billsWithDigests(scope.strategy)];
  return fenced(async (tx) => {
    for (const list of lists) await suspectUnseen(tx, scope, list);
  });
}
