// write: applies a mapped batch, with its suspects, dead letters and removals, in one transaction.
import { sumCounts, type Counts } from '../contract/counts.js';
import type { WriteMode } from '../contract/passes.js';
import { writeOnce } from '../hub/batches.js';
import { addSuspects, noteSeen, suspectUnseen } from '../hub/bill-lists.js';
import { closeLetters, lettersOfBills, rowId, type OpenLetter } from '../hub/dead-letters.js';
import { forgetGaps, saveGaps } from '../hub/gaps.js';
import { billsThatDiffer, closeDifferences } from '../hub/open-differences.js';
import { dropRemovals } from '../hub/removals.js';
import type { Session } from '../mysql/database.js';
import type { Mismatch, Target } from '../targets/target.js';
import type { PassContext } from './context.js';
import { fileObstacles, NEARLY_ALL, stopIfMostlyRejected } from './dead-letters.js';
import { noteRepairs, reportMismatches, weigh } from './differences.js';
import { collectLosses, takeLosses } from './guard.js';
import { gapsOf, noteBillsWithoutLines } from './keys.js';
import type { MappedPart, Staging } from './staging.js';
import { keepForProof } from './proof.js';

const FIRST_ROWS = 1000;

/** One page of a batch. */
interface Work {
  context: PassContext;
  target: Target;
  tx: Session;
  mapped: unknown;
  bills: string[];
  /** The bills' open dead letters. */
  filed: Map<string, OpenLetter>;
}

export async function writeBatch(context: PassContext, staging: Staging, batch: string): Promise<Counts> {
  const { scope, pass } = context;
  const written = await context.withTarget((target, tx) =>
    writeOnce(tx, scope.strategy, batch, async () => {
      let counts: Counts = {};
      for (const { bills: seen, mapped } of staging.get(batch) as MappedPart[]) {
        const bills = seen.map(({ key }) => key);
        const work = { context, target, tx, mapped, bills, filed: await lettersOfBills(tx, scope, bills) };
        // Suspects are rows that the job has counted already, unless they are all that it reads.
        const rereads = pass.select === 'suspects' && !pass.first;
        if (!rereads) await noteSeen(tx, scope, seen);
        await noteBillsWithoutLines(tx, context, seen);
        const read = rereads ? 0 : seen.reduce((sum, { lines }) => sum + lines, 0);
        counts = sumCounts(counts, { read }, await MODES[pass.write!](work));
      }
      // The check reads all that the job has seen, so only a batch that is itself nearly all rejected sets it off.
      if (counts.rejected && counts.rejected >= (counts.read ?? 0) * NEARLY_ALL)
        await stopIfMostlyRejected(tx, context, FIRST_ROWS);
      return counts;
    }),
  );
  staging.drop(batch);
  return written;
}

const MODES: Record<WriteMode, (work: Work) => Promise<Counts>> = {
  async compare({ context, target, tx, mapped, bills, filed }) {
    const { scope } = context;
    const comparison = await target.compare(mapped);
    const { mismatches, unread } = comparison;
    await keepForProof(tx, context, comparison);
    const suspects = new Set([...mismatches, ...filed.values()].map(({ bill }) => bill));
    await addSuspects(tx, scope, [...suspects]);
    await closeDifferences(tx, scope, without(bills, suspects));
    return { unread };
  },

  async report({ context, target, tx, mapped, bills, filed }) {
    const comparison = await target.compare(mapped);
    const { mismatches, unread } = comparison;
    const weighed = weigh(context, mismatches, filed);
    await keepForProof(tx, context, comparison, weighed);
    // Noted, so that a dry run can say what the guard would do.
    await collectLosses(tx, context, mismatches);
    return { unread, ...(await reportMismatches(tx, context, bills, weighed)) };
  },

  write: async (work) => (await makeEqual(work)).counts,

  async repair(work) {
    const { counts, mismatches, accepted } = await makeEqual(work);
    return sumCounts(counts, await noteRepairs(work.tx, work.context, mismatches, accepted));
  },
};

async function makeEqual(work: Work): Promise<{ counts: Counts; mismatches: Mismatch[]; accepted: Set<string> }> {
  const { context, target, tx, mapped, bills, filed } = work;
  const { scope } = context;
  const { mismatches, written, moved = 0, takenOver = [], unread } = await target.write(mapped);
  await dropRemovals(tx, scope, bills);
  const { removed, waiting } = await takeLosses(tx, context, target, mismatches);

  const { counts: letters, accepted } = await fileObstacles(tx, scope, mismatches, filed);
  // The letter of a row that waits for the guard closes when the row goes.
  const left = [...mismatches.filter(({ obstacle }) => obstacle), ...waiting];
  const stillOpen = new Set(left.map(rowId));
  await closeLetters(tx, scope, [
    ...[...filed.values()].filter((letter) => !stillOpen.has(rowId(letter))),
    ...takenOver,
  ]);
  const closedSome = await closeDifferences(tx, scope, without(bills, new Set(waiting.map(({ bill }) => bill))));
  // A lost permission may be back. In a count, the other bills that it hid could cancel out some that have gone.
  if (closedSome && context.pass.select === 'changes') await suspectUnseen(tx, scope, billsThatDiffer(scope));
  const unequal = new Set(left.map(({ bill }) => bill));
  await forgetGaps(tx, scope, bills);
  await saveGaps(tx, scope, await gapsOf(target, mapped, [...unequal]));
  return { counts: sumCounts(letters, { written, removed: removed + moved, unread }), mismatches, accepted };
}

const without = (bills: string[], others: Set<string>): string[] => bills.filter((bill) => !others.has(bill));
