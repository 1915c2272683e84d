// write: applies a mapped batch, with its suspects, dead letters and removals, in one transaction.
import { sumCounts, type Counts } from '../contract/counts.js';
import type { WriteMode } from '../contract/passes.js';
import { writeOnce } from '../hub/batches.js';
import { addSuspects, noteSeen } from '../hub/bill-lists.js';
import { closeLetters, lettersOfBills, rowId, type OpenLetter } from '../hub/dead-letters.js';
import { dropRemovals } from '../hub/removals.js';
import { readUnsettled } from '../hub/unsettled.js';
import type { Comparison, Mismatch } from '../targets/target.js';
import type { PassContext } from './context.js';
import { fileObstacles, NEARLY_ALL, stopIfMostlyRejected } from './dead-letters.js';
import { noteRepairs, reportMismatches, weigh } from './differences.js';
import { noteCompared, noteWritten, type Given } from './drift/unsettled.js';
import { completeBills } from './fill.js';
import { collectLosses, collectLossesElsewhere, takeLosses } from './guard/losses.js';
import { noteMasks } from './guard/masked-fields.js';
import { keepForProof } from '../months/jobs/proof.js';
import type { MappedPart, Staging } from './staging.js';

const FIRST_ROWS = 1000;

/** One page of a batch. */
interface Work extends Given {
  bills: string[];
  /** The bills' open dead letters. */
  filed: Map<string, OpenLetter>;
  /** The fields that are known to be masked, or known not to be. */
  examined: string[];
}

/** Takes a batch's transaction back, since Kingdee must first be asked whether these fields are masked. */
class MayBeMasked extends Error {
  constructor(readonly fields: string[]) {
    super();
  }
}

function unlessMasked<Result extends Comparison>({ examined }: Work, result: Result): Result {
  const doubted = result.blanked?.filter((field) => !examined.includes(field)) ?? [];
  if (doubted.length > 0) throw new MayBeMasked(doubted);
  return result;
}

export async function writeBatch(context: PassContext, staging: Staging, batch: string): Promise<Counts> {
  for (const examined = Object.keys(context.applied.targetState.masked ?? {}); ;) {
    try {
      const counts = await writeParts(context, staging, batch, examined);
      staging.drop(batch);
      return counts;
    } catch (error) {
      if (!(error instanceof MayBeMasked)) throw error;
      await noteMasks(context, error.fields);
      examined.push(...error.fields);
    }
  }
}

function writeParts(context: PassContext, staging: Staging, batch: string, examined: string[]): Promise<Counts> {
  const { scope, pass } = context;
  return context.withTarget((target, tx) =>
    writeOnce(tx, scope.strategy, batch, async () => {
      let counts: Counts = {};
      for (const { bills: seen, mapped } of staging.get(batch) as MappedPart[]) {
        const bills = seen.map(({ key }) => key);
        const [filed, known] = [await lettersOfBills(tx, scope, bills), await readUnsettled(tx, scope, bills)];
        const work = { context, target, tx, mapped, seen, bills, filed, known, examined };
        // Suspects are rows that the job has counted already, unless they are all that it reads.
        const rereads = pass.select === 'suspects' && !pass.first;
        if (!rereads) await noteSeen(tx, scope, seen);
        const read = rereads ? 0 : seen.reduce((sum, { lines }) => sum + lines, 0);
        counts = sumCounts(counts, { read }, await MODES[pass.write!](work));
      }
      // The check reads all that the job has seen, so only a batch that is itself nearly all rejected sets it off.
      if (counts.rejected && counts.rejected >= (counts.read ?? 0) * NEARLY_ALL)
        await stopIfMostlyRejected(tx, context, FIRST_ROWS);
      return counts;
    }),
  );
}

const MODES: Record<WriteMode, (work: Work) => Promise<Counts>> = {
  async compare(work) {
    const { context, target, tx, mapped, bills, filed } = work;
    const comparison = unlessMasked(work, await target.compare(mapped));
    const { mismatches, unread } = comparison;
    await keepForProof(tx, context, comparison);
    const suspects = new Set([...mismatches, ...filed.values()].map(({ bill }) => bill));
    await addSuspects(tx, context.scope, [...suspects]);
    const equal = bills.filter((bill) => !suspects.has(bill));
    await noteCompared(work, equal);
    return { unread };
  },

  async report(work) {
    const { context, target, tx, mapped, filed } = work;
    const comparison = unlessMasked(work, await target.compare(mapped));
    const { mismatches, unread } = comparison;
    const weighed = weigh(work, mismatches, filed);
    await keepForProof(tx, context, comparison, weighed);
    // Noted, so that a dry run can say what the guard would do.
    await collectLosses(work, mismatches);
    return { unread, ...(await reportMismatches(work, weighed)) };
  },

  async findLosses(work) {
    await collectLossesElsewhere(work, (await work.target.compare(work.mapped)).mismatches);
    return {};
  },

  async write(work) {
    return (await makeEqual(work.context.pass.select === 'newColumns' ? await completeBills(work) : work)).counts;
  },

  async repair(work) {
    const { counts, mismatches, accepted } = await makeEqual(work);
    return sumCounts(counts, await noteRepairs(work.tx, work.context, mismatches, accepted));
  },
};

async function makeEqual(work: Work): Promise<{ counts: Counts; mismatches: Mismatch[]; accepted: Set<string> }> {
  const { context, target, tx, mapped, bills, filed } = work;
  const { scope } = context;
  const { mismatches, written, moved = 0, takenOver = [], unread } = unlessMasked(work, await target.write(mapped));
  await dropRemovals(tx, scope, bills);
  const { removed, waiting } = await takeLosses(work, mismatches);

  const { counts: letters, accepted } = await fileObstacles(tx, context, mismatches, filed);
  // The letter of a row that waits for the guard closes when the row goes.
  const obstructed = mismatches.filter(({ obstacle }) => obstacle);
  const stillOpen = new Set([...obstructed, ...waiting].map(rowId));
  await closeLetters(tx, scope, [
    ...[...filed.values()].filter((letter) => !stillOpen.has(rowId(letter))),
    ...takenOver,
  ]);
  await noteWritten(work, mismatches, obstructed, waiting);
  return { counts: sumCounts(letters, { written, removed: removed + moved, unread }), mismatches, accepted };
}
