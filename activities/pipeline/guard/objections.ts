// The guard's judgement: which of the rows that Kingdee no longer gives look hidden, and not deleted.
import { lostBy, signs } from '../../contract/catalogue/guard.js';
import { names, type Text } from '../../contract/catalogue/text.js';
import { nameBill, oneLine } from '../../contract/words.js';
import { readRowDigests } from '../../hub/row-digests.js';
import {
  commonestLosses,
  holdRemovals,
  nameLosingBills,
  readRemovals,
  totalLoss,
  type Reference,
  type Removal,
} from '../../hub/removals.js';
import type { PassContext } from '../context.js';
import { MOST_REFERENCES_ASKED, MOST_ROWS, MOST_VANISHED, whyTooMany } from './limits.js';
import { notGiven } from './vanished.js';

export const BILLS_NAMED = 10;
const BILLS_SAMPLED = 20;

/** Marks the job's removals that must not be made, and gives the reasons as clauses. `inTarget` is how many rows there were. */
export async function holdWhatLooksHidden(context: PassContext, inTarget: number): Promise<Text[]> {
  const { scope, fenced } = context;
  const lost = await lostReferences(context);
  for (const reference of lost) await fenced((tx) => holdRemovals(tx, scope, { reference }));
  const named = [...new Map(lost.map(nameReference).map((name) => [name.en, name])).values()];
  const reasons = lost.length > 0 ? [signs.lostReferences(named)] : [];

  const againstAll = await objectionToAll(context, inTarget);
  if (!againstAll) return [...reasons, ...(await holdVanishedFromAudited(context)), ...(await holdReturned(context))];
  await fenced((tx) => holdRemovals(tx, scope, 'all'));
  return [againstAll, ...reasons];
}

/** The reason enters Temporal's history, so of all values only an organisation's code is given. */
const nameReference = ([field, value, kind]: Reference): Text =>
  kind === 'organisation' ? lostBy.organisation(oneLine(value, 60), field) : lostBy.other(field);

/**
 * Any bill can show that an organisation is lost. Drafts are deleted all day, so they show nothing of other references.
 * The table's rows decide, and not the job's: a permission may have gone after the job looked for what it has lost.
 */
async function lostReferences(context: PassContext): Promise<Reference[]> {
  const { hub, scope, strategy, withTarget } = context;
  // A write-back holds only some of an organisation's bills, so Kingdee is asked for the others too.
  const [source, fewest] = strategy.kind === 'writeback' ? [context.unfilteredSource(), 1] : [context.source, 2];
  const losing = new Map<string, { reference: Reference; bills: number }>();
  for (const [{ references = [] }, bills] of await commonestLosses(hub, scope, MOST_ROWS)) {
    for (const reference of references)
      losing.set(String(reference), { reference, bills: (losing.get(String(reference))?.bills ?? 0) + bills });
  }
  const isOrganisation = ([, , kind]: Reference): boolean => kind === 'organisation';
  const doubted = [...losing.values()]
    .sort((a, b) => b.bills - a.bills || Number(isOrganisation(b.reference)) - Number(isOrganisation(a.reference)))
    .slice(0, MOST_REFERENCES_ASKED)
    .map(({ reference }) => reference);
  const given = await source.has?.(doubted);

  const lost: Reference[] = [];
  for (const reference of doubted.filter((_, at) => given?.[at] === false)) {
    const [field, value] = reference;
    // Where no bill goes by itself, neither do all of an organisation's rows in one.
    if (context.adapter.objectToLoss) {
      lost.push(reference);
      continue;
    }
    // One bill of a whole table is no sign. Rows that Kingdee still gives have been renumbered, or have left the filter.
    const rows = (await withTarget(async ({ references }) => references?.rowsWith(field, value, BILLS_SAMPLED))) ?? [];
    const isSign = rows.length >= fewest && (isOrganisation(reference) || rows.some(({ isDraft }) => !isDraft));
    if (isSign && (await notGiven(context, rows)).length === rows.length) lost.push(reference);
  }
  return lost;
}

/** What speaks against all the removals that are not held yet. */
async function objectionToAll(context: PassContext, inTarget: number): Promise<Text | undefined> {
  const { hub, scope, adapter, withTarget } = context;
  const loss = await totalLoss(hub, scope, 'free');
  if (loss.rows === loss.done) return undefined;
  if (adapter.objectToLoss && loss.wholeBills > 0) {
    const bills = names(await nameLosingBills(hub, scope, BILLS_NAMED, 'free', true), loss.wholeBills);
    return signs.lostWhole(adapter.objectToLoss(bills.en), bills);
  }
  const tooMany = whyTooMany(loss, inTarget);
  if (tooMany) return signs.tooMany(tooMany);
  const inherited = loss.wholeBills > 0 && (await withTarget(async ({ takeover }) => takeover?.isInherited?.()));
  return inherited ? signs.inherited : undefined;
}

/** An audited bill must be un-audited before it can be edited or deleted, and few are both between two jobs. */
async function holdVanishedFromAudited(context: PassContext): Promise<Text[]> {
  const { scope, strategy, applied, fenced } = context;
  // They are within the limits by now, and so few enough for one read.
  const audited = (await fenced((tx) => readRemovals(tx, scope, 'free'))).filter(({ loss }) => loss.audited);
  const unwritten = applied.targetState.vanishedUnwritten?.[scope.step] ?? 0;
  const most = Math.max(MOST_VANISHED[strategy.kind === 'writeback' ? 'writeback' : 'mirror'] - unwritten, 0);
  const whole = oneOfEachBill(audited.filter(({ loss }) => loss.wholeBill));
  const undated = await writtenByKdflow(
    context,
    audited.filter(({ loss }) => loss.undated),
  );

  const vanished = await notGiven(context, [...(whole.length > most ? whole : []), ...undated]);
  const lines = oneOfEachBill(vanished.filter(({ loss }) => !loss.wholeBill));
  const bills = vanished.filter(({ loss }) => loss.wholeBill);
  const held = [...lines, ...(bills.length > most ? bills : [])];
  await fenced((tx) => holdRemovals(tx, scope, { bills: held.map(({ bill }) => bill) }));

  const shortened = [...new Set(lines.map(({ bill, billNumber }) => nameBill(bill, billNumber)))].slice(0, BILLS_NAMED);
  return [
    ...(lines.length > 0 ? [signs.undated(shortened, lines.length)] : []),
    ...(bills.length > most ? [signs.vanished(bills.length + unwritten)] : []),
  ];
}

/** A permission may have come back since the rows were read, and then none of the other signs shows. So this goes last. */
async function holdReturned(context: PassContext): Promise<Text[]> {
  const { scope, strategy, source, fenced } = context;
  if (strategy.kind !== 'mirror' || !source.resumable) return [];
  const free = await fenced((tx) => readRemovals(tx, scope, 'free'));
  // The very rows, since a bill that had lost every line may have gained others.
  const rows = free.map(({ bill, rowKey }) => ({ bill, rowKey }));
  const gone = new Set(await notGiven(context, rows, source));
  const bills = [...new Set(rows.flatMap((row) => (gone.has(row) ? [] : row.bill)))];
  await fenced((tx) => holdRemovals(tx, scope, { bills }));
  return bills.length > 0 ? [signs.returned] : [];
}

const oneOfEachBill = (rows: Removal[]): Removal[] => [...new Map(rows.map((row) => [row.bill, row])).values()];

/** Leaves out the rows that someone else has put in the table. */
async function writtenByKdflow({ scope, fenced }: PassContext, rows: Removal[]): Promise<Removal[]> {
  if (rows.length === 0) return [];
  const rowDigests = await fenced((tx) =>
    readRowDigests(tx, scope.strategy, [...new Set(rows.map(({ bill }) => bill))]),
  );
  return rows.filter(({ bill, rowKey }) => rowDigests.get(bill)?.rows.has(rowKey) ?? true);
}
