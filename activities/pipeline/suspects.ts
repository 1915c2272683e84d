// Finds the bills that a job must read again by id, beyond those whose cells differed.
import { hasWindow } from '../contract/jobs.js';
import type { Checked, Tally } from '../contract/passes.js';
import type { Window } from '../contract/ranges.js';
import { listed, oneLine, plural } from '../contract/words.js';
import {
  addSuspects,
  countSeen,
  digestOfSeen,
  highestSeen,
  linesSeen,
  noteSeen,
  readList,
  suspectUnseen,
  type JobScope,
} from '../hub/bill-lists.js';
import { readBillNumbers } from '../hub/bill-numbers.js';
import { billsWithLetters } from '../hub/dead-letters.js';
import { billsImprinted } from '../hub/imprints.js';
import { unsettledBills } from '../hub/unsettled.js';
import type { PassContext } from './context.js';
import { changesSince } from './selections.js';

const BILLS_AT_ONCE = 10_000;
const NUMBERS_NAMED = 100;

/**
 * Holds the target's bills against those that the job saw, as both stand now: what the scan wrote or compared may
 * have been truncated since. Where the job covers everything, so do the bills known to be wrong.
 */
export const suspectUnmatched = (context: PassContext, tally: Tally): Promise<Checked> => match(context, tally, false);

/** The same, but rows that another tool left behind must not keep a backfill from going live. */
export async function suspectUnloaded(context: PassContext, tally: Tally): Promise<Checked> {
  const inherited = await context.withTarget(async (target) => (await target.isInherited?.()) ?? false);
  return match(context, tally, inherited && !context.pass.request.allowDeletes);
}

async function match(context: PassContext, { window }: Tally, spares: boolean): Promise<Checked> {
  const { pass, together } = context;
  const whole = !hasWindow(pass.request);
  const [isSame] = await together(
    async () => whole && (await holdsWhatWasSeen(context)),
    async () => whole && !spares && (await suspectKnown(context)),
  );
  const spared = !isSame && (await suspectAmiss(context, whole ? {} : window, spares));

  const note = `The table was there before kdflow, so rows that Kingdee lacks were left alone. See them with: kdflow verify ${pass.strategy}`;
  return { notes: spared ? [note] : [] };
}

/** Usually the two lists are the same, which MySQL can tell without sending either. */
async function holdsWhatWasSeen({ hub, scope, withTarget, together }: PassContext): Promise<boolean> {
  const [held, seen] = await together(
    () => withTarget(async (target) => target.digestOfBills?.()),
    () => digestOfSeen(hub, scope),
  );
  return held === seen;
}

/** Returns whether it spared any bill. */
async function suspectAmiss(context: PassContext, window: Window, spares: boolean): Promise<boolean> {
  const { hub, scope, withTarget } = context;
  let [matched, spared] = [0, false];

  for (let after: string | undefined, more = true; more;) {
    await withTarget(async (target, tx) => {
      const { bills: held, next } = await target.listBills({ ...window, after });
      const seen = await linesSeen(tx, scope, keysOf(held));
      const amiss = held.filter(({ key, rows }) =>
        seen.has(key) ? (rows ?? seen.get(key)) !== seen.get(key) : !spares,
      );
      await addSuspects(tx, scope, keysOf(amiss));
      matched += held.filter(({ key }) => seen.get(key)).length;
      spared ||= spares && held.some(({ key }) => !seen.has(key));
      [after, more] = [next, next !== undefined];
    });
  }
  if (matched < (await countSeen(hub, scope)).bills) await suspectMissing(context);
  return spared;
}

const keysOf = (bills: { key: string }[]): string[] => bills.map(({ key }) => key);

async function suspectMissing({ scope, withTarget }: PassContext): Promise<void> {
  for (let after: string | undefined, more = true; more;) {
    await withTarget(async (target, tx) => {
      const seen = target.countRowsOf ? await readList(tx, scope, 'seen', { after, limit: BILLS_AT_ONCE }) : [];
      const rows = await target.countRowsOf?.(keysOf(seen));
      await addSuspects(tx, scope, keysOf(seen.filter(({ key, lines }) => lines !== (rows!.get(key) ?? 0))));
      [after, more] = [seen.at(-1)?.key, seen.length > 0];
    });
  }
}

function suspectKnown({ scope, fenced }: PassContext): Promise<void> {
  const lists = [billsWithLetters(scope), unsettledBills(scope), billsImprinted(scope.strategy)];
  return fenced(async (tx) => {
    for (const list of lists) await suspectUnseen(tx, scope, list);
  });
}

/** Compares the lines that the job saw with Kingdee's count. `since` is when the job last read changes. */
export async function count(context: PassContext, { window, clock = context.pass.since }: Tally): Promise<Checked> {
  const { source, hub, scope, together } = context;
  const [counted, { lines }] = await together(
    () => source.count(window, {}),
    () => countSeen(hub, scope),
  );
  if (counted === undefined || counted === lines) return { agrees: true };
  // With no dates, nothing tells rows that have just arrived from those that the scan missed.
  if (context.query.changeDates.length === 0) return { agrees: false };

  // On a busy source: the count agrees over the keys that were read, and the next sync will bring every bill above them.
  const highest = await highestSeen(hub, scope);
  if (highest === undefined || (await source.count(window, { upTo: highest })) !== lines) return { agrees: false };
  const above = await source.count(window, { after: highest });
  return { agrees: above! <= (await source.count(changesSince(context, clock), { after: highest }))! };
}

/** A scan ends early if Kingdee answers one page with no rows. A bill that the target lacks too would go unnoticed. */
export async function suspectOverlooked(context: PassContext, tally: Tally): Promise<Checked> {
  const { source, scope, fenced } = context;
  if ((await count(context, tally)).agrees) return {};
  for await (const { bills } of source.read(tally.window, {}, []).pages) {
    await fenced(async (tx) => {
      const seen = await linesSeen(tx, scope, keysOf(bills));
      await addSuspects(tx, scope, keysOf(bills.filter(({ key, lines }) => lines.length !== (seen.get(key) ?? 0))));
    });
  }
  return {};
}

/** The bills that a replay names, or those that have dead letters. */
export async function suspectNamed(context: PassContext): Promise<Checked> {
  const { pass, query, hub, source, scope, fenced, withTarget } = context;
  const { billList, deadLetters } = pass.request;
  if (deadLetters) await fenced((tx) => suspectUnseen(tx, scope, billsWithLetters(scope)));
  if (!billList) return {};

  // The target is asked too, for bills that have left Kingdee or been given another number.
  const numbers = await readBillNumbers(hub, billList);
  const found = await withTarget((target) => target.billsNumbered(numbers));
  for await (const { fields, bills } of source.read({ numbers }, {}).pages) {
    const position = fields.indexOf(query.billNumber!);
    for (const { key, lines, header } of bills) found.push({ key, number: String((lines[0] ?? header)?.[position]) });
  }
  await noteNumbered(context, found);
  return {};
}

export function noteNumbered({ scope, fenced }: PassContext, found: { key: string; number: string }[]): Promise<void> {
  return fenced(async (tx) => {
    await addSuspects(tx, scope, keysOf(found));
    const matched = found.map(({ number }) => ({ key: fold(number), lines: 0 }));
    await noteSeen(tx, numbersMatched(scope), matched);
  });
}

/** Names the numbers that no step has matched. */
export async function listUnmatched({ pass, scope, fenced }: PassContext): Promise<Checked> {
  const { billList } = pass.request;
  if (!billList) return {};
  const unmatched = await fenced(async (tx) => {
    const numbers = await readBillNumbers(tx, billList);
    const matched = await linesSeen(tx, numbersMatched(scope), numbers.map(fold));
    return numbers.filter((number) => !matched.has(fold(number)));
  });
  if (unmatched.length === 0) return {};
  const named = listed(
    unmatched.slice(0, NUMBERS_NAMED).map((number) => oneLine(number)),
    unmatched.length,
  );
  return { notes: [`${plural(unmatched.length, 'number')} matched no bill within the filter: ${named}.`] };
}

/** One list for all of a job's steps. */
const numbersMatched = (scope: JobScope): JobScope => ({ ...scope, round: -1 });
const fold = (number: string): string => number.trim().toLowerCase();
