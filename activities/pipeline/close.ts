// close: the checks that a pass can ask for after its batches, and the actions that a job can take.
import { sumCounts } from '../contract/counts.js';
import type { Checked, ClosedPass, PassTotals } from '../contract/passes.js';
import { countSuspects } from '../hub/bill-lists.js';
import { countWritten, overtaken } from '../hub/epoch.js';
import { countWaitingRemovals, takeBackRemovals } from '../hub/removals.js';
import { makeUndo } from '../journal/undo/index.js';
import { followClosedMonths } from '../months/jobs/closed-months.js';
import type { PassContext } from './context.js';
import { stopIfAllRefused, stopIfMostlyRejected, suspectRetries } from './dead-letters.js';
import { compareCounts, compareCountsOfOwnTable, suspectOpenHourly } from './drift/counting.js';
import { suspectVanished } from './drift/keys.js';
import { suspectUnloaded, suspectUnmatched } from './drift/match.js';
import { checkScan, suspectOverlooked } from './drift/whole-scan.js';
import { suspectUndated } from './fill.js';
import { moveCursor, suspectFollowed } from './following.js';
import { requireFields, seeFields } from './guard/lost-fields.js';
import { requireRows, seeRows } from './guard/no-rows.js';
import { foreseeRemovals, removeCollected } from './guard/removals.js';
import { beginProof, judgeProof } from '../months/jobs/proof.js';
import { suspectRenamed } from './renames.js';
import { requestedWindow } from './selections.js';
import { listUnmatched, suspectNamed } from './suspects.js';
import { judgeAsFound, judgeAsRepaired, noteReconciled } from './verdict.js';
import { checkClock, moveWatermark, noteFilled } from './watermark.js';

/** A table too small for the check on the first thousand rows still gets one, at the end. */
const FEWEST_ROWS_TO_JUDGE = 100;

async function requireFitToGoLive(context: PassContext): Promise<Checked> {
  await context.withTarget(async ({ takeover }) => takeover?.requireFitToGoLive?.(requestedWindow(context)));
  return {};
}

function putBack({ systems, pass, scope, signal, fenced, strategy }: PassContext): Promise<Checked> {
  return makeUndo({ systems, undone: pass.request.undone!, scope, signal, transaction: fenced }, strategy);
}

type Work = (context: PassContext, totals: PassTotals) => Checked | Promise<Checked>;

/** They find things out, and may fail the job. */
const CHECKS = {
  ...{ checkScan, checkClock, compareCounts, compareCountsOfOwnTable },
  ...{ suspectUnmatched, suspectUnloaded, suspectOverlooked, suspectVanished, suspectRetries, suspectOpenHourly },
  ...{ suspectNamed, suspectFollowed, suspectUndated, suspectRenamed, listUnmatched },
  ...{ seeRows, requireRows, seeFields, requireFields, requireFitToGoLive, foreseeRemovals },
} satisfies Record<string, Work>;

/** They change the target, or what is on record about it. */
const ACTIONS = {
  ...{ removeCollected, putBack },
  ...{ moveWatermark, moveCursor, noteFilled, noteReconciled },
  ...{ judgeAsFound, judgeAsRepaired, beginProof, judgeProof },
} satisfies Record<string, Work>;

export type CheckName = keyof typeof CHECKS;
export type ActionName = keyof typeof ACTIONS;

async function noteLateChanges({ strategy, scope, hub }: PassContext): Promise<void> {
  if (strategy.kind === 'mirror') await followClosedMonths(hub, strategy, scope.strategy);
}

export async function closePass(context: PassContext, totals: PassTotals): Promise<ClosedPass> {
  const { pass, hub, scope, fenced } = context;
  await fenced(async (tx) => {
    // After a failover to a replica that was behind, say. The owner sees it too, and starts the job again.
    if ((await countWritten(tx, scope.strategy)) < totals.batches) throw overtaken();
    await takeBackRemovals(tx, scope);
  });
  if (pass.select) await stopIfMostlyRejected(hub, context, FEWEST_ROWS_TO_JUDGE);

  // Before the checks, since one of them may fail the job.
  await noteLateChanges(context);
  if (pass.write === 'write' || pass.write === 'repair') await stopIfAllRefused(context, totals);
  let found: Checked = {};
  const checks: Work[][] = (pass.checks ?? []).map((names) => [names].flat().map((name) => CHECKS[name as CheckName]));
  const actions: Work[][] = (pass.actions ?? []).map((name) => [ACTIONS[name as ActionName]]);
  for (const works of [...checks, ...actions]) {
    for (const more of await context.together(...works.map((work) => async () => work(context, totals)))) {
      const notes = [...(found.notes ?? []), ...(more.notes ?? [])];
      found = { ...found, ...more, notes, counts: sumCounts(found.counts, more.counts) };
    }
    // With nothing to go by, the others would suspect every bill.
    if (found.empty && !pass.request.allowDeletes) break;
    // The pass is run again, with all of its checks.
    if (found.againSince !== undefined) break;
  }
  if (found.counts?.removed) await noteLateChanges(context);
  return hub.transaction(async (tx) => ({
    ...found,
    suspects: await countSuspects(tx, scope),
    removals: await countWaitingRemovals(tx, scope),
  }));
}
