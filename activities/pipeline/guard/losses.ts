// What a write does with the rows that Kingdee no longer gives: an edit's go at once, and the others wait for the guard.
import { rowId } from '../../hub/dead-letters.js';
import { noteRemovals, totalLoss, type Reference, type Removal, type Stage } from '../../hub/removals.js';
import type { Mismatch } from '../../targets/target.js';
import { noteCompared, stillHeld, type Given } from '../drift/unsettled.js';
import { LARGE_TABLE, MOST_REFERENCES_ASKED, whyTooMany } from './limits.js';

/** They wait until the job has read everything, and the guard can see the whole loss. */
export function collectLosses(
  { tx, context, known }: Given,
  mismatches: Mismatch[],
  stage: Stage = 'waiting',
): Promise<void> {
  const held = stillHeld(known, mismatches);
  const removals = mismatches.flatMap(({ bill, rowKey, billNumber, loss }): Removal[] =>
    loss ? [{ bill, rowKey, billNumber, loss, held: held.has(bill) }] : [],
  );
  return noteRemovals(tx, context.scope, removals, stage);
}

/** Of bills outside what the job covers. They stand as known differences, until a sync deals with them. */
export async function collectLossesElsewhere(given: Given, mismatches: Mismatch[]): Promise<void> {
  // A bill that has been counted is among the job's own, or is accounted for.
  const losses = mismatches.filter(({ bill, loss }) => loss && !given.known.get(bill)?.counts);
  await collectLosses(given, losses, 'elsewhere');
  const bills = new Map(losses.map(({ bill, billNumber }) => [bill, { bill, billNumber, reason: 'extra' as const }]));
  await noteCompared(given, [], [...bills.values()], stillHeld(given.known, losses));
}

/**
 * Removes at once what an edit took from a bill, so that readers never see half of the edit, and collects the rest.
 * A row that the target will not let go gets an obstacle.
 */
export async function takeLosses(
  given: Given,
  mismatches: Mismatch[],
): Promise<{ removed: number; waiting: Mismatch[] }> {
  const losses = mismatches.filter(({ loss }) => loss);
  if (losses.length === 0) return { removed: 0, waiting: [] };
  const held = stillHeld(given.known, losses);
  const isEdit = given.context.pass.select === 'changes';
  const lines = await withReferencesStillGiven(
    given,
    losses.filter(({ bill, loss }) => {
      const { wholeBill, replaced, audited, undated } = loss!;
      return !wholeBill && !held.has(bill) && (replaced || (isEdit && !(audited && undated)));
    }),
  );
  const dropped = lines.filter(({ loss }) => !loss!.replaced);
  const edited = (await isWithinLimits(given, dropped)) ? dropped : [];

  const now = new Map([...lines.filter(({ loss }) => loss!.replaced), ...edited].map((line) => [rowId(line), line]));
  const { removed, refused } =
    now.size > 0 ? await given.target.remove([...now.values()]) : { removed: [], refused: [] };
  for (const refusal of refused)
    Object.assign(now.get(rowId(refusal))!, { obstacle: refusal.obstacle, loss: undefined });
  await collectLosses(given, edited, 'done');
  const waiting = losses.filter((mismatch) => !now.has(rowId(mismatch)));
  await collectLosses(given, waiting);
  return { removed: removed.length, waiting };
}

/** An edit of a bill does not explain a line of it that a permission hides. */
async function withReferencesStillGiven({ context: { source } }: Given, lines: Mismatch[]): Promise<Mismatch[]> {
  if (!source.has) return lines;
  const referencesOf = ({ loss }: Mismatch): Reference[] => loss!.references ?? [];
  const distinct = new Map(lines.flatMap(referencesOf).map((reference) => [String(reference), reference]));
  const asked = [...distinct.values()].slice(0, MOST_REFERENCES_ASKED);
  const answers = await source.has(asked);
  const given = new Set(asked.filter((_, at) => answers[at]).map(String));
  return lines.filter((line) => referencesOf(line).every((reference) => given.has(String(reference))));
}

async function isWithinLimits({ tx, context, target }: Given, lines: Mismatch[]): Promise<boolean> {
  if (lines.length === 0) return false;
  const { rows, bills, done } = await totalLoss(tx, context.scope, 'free');
  const loss = { rows: rows + lines.length, bills: bills + new Set(lines.map(({ bill }) => bill)).size };
  return !whyTooMany(loss, (await target.countRows(LARGE_TABLE)) + done);
}
