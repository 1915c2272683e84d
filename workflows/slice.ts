// A slice: a bounded part of one step of a job. It returns its checkpoint.
import {
  CancellationScope,
  getExternalWorkflowHandle,
  isCancellation,
  setCurrentDetails,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import type { FaultReport } from '../activities/contract/faults.js';
import { progressOf } from '../activities/contract/owner.js';
import { sliceDetails } from './details.js';
import { progressSignal, stopSignal, type SliceProgress, type Stop } from './messages.js';
import { badInput, chores, failure, faultOf, work } from './proxies.js';
import { requireOwnRelease } from './release.js';
import { runPasses, type Host, type SliceInput } from './run-passes.js';
import { forwardTo, onSignals } from './signals.js';

/** About 20 events each, which keeps a slice's history well under 10,000. */
const MOST_BATCHES = 250;
export const REPORT_EVERY = 5000;

export interface Slice {
  stop(how: Stop): void;
  /** How many batches it has written. */
  written(): number;
  /** Gives the fault that ended it, if any. */
  ended: Promise<FaultReport | undefined>;
}

/** Moves the input's checkpoint on, with the activities of the workflow that calls this. */
export function runSlice(input: SliceInput, mostBatches: number, onProgress: () => void): Slice {
  const { checkpoint, plan } = input;
  const batchesBefore = checkpoint.batches;
  const activities = new CancellationScope();
  let draining = false;
  const host: Host = {
    written: 0,
    activities: (summary, quick, queue) => (quick ? chores(summary) : work(plan.timing, summary, queue)),
    shouldStop() {
      // A drained slice still does a batch, so that frequent syncs cannot starve a long job.
      const batches = checkpoint.batches - batchesBefore;
      return activities.consideredCancelled || batches >= mostBatches || (draining && batches > 0);
    },
    onProgress,
  };
  return {
    stop: (how) => (how === 'now' ? activities.cancel() : void (draining = true)),
    written: () => host.written,
    // Not at once, so that the caller has this before its first progress.
    ended: Promise.resolve()
      .then(() => activities.run(() => runPasses(input, host)))
      .then(
        () => undefined,
        (error: unknown) => (isCancellation(error) ? undefined : faultOf(error)),
      ),
  };
}

/** A slice as a child workflow of the owner. */
export async function jobSlice(input: SliceInput): Promise<SliceProgress> {
  const { parent, workflowId } = workflowInfo();
  if (!parent) throw badInput('A slice is started by its strategy. Start backfill, sync, verify or reconcile instead.');
  requireOwnRelease();
  const owner = getExternalWorkflowHandle(parent.workflowId);
  const { checkpoint, plan, job } = input;
  const progress = (): SliceProgress => ({ slice: workflowId, checkpoint, written: slice.written() });
  let reportIsDue = false;

  // The owner hears a little later, and then of all that was done meanwhile.
  const slice = runSlice(input, MOST_BATCHES, () => {
    setCurrentDetails(sliceDetails(progressOf(checkpoint, plan.steps)));
    if (reportIsDue) return;
    reportIsDue = true;
    sleep(REPORT_EVERY)
      .then(() => ((reportIsDue = false), owner.signal(progressSignal, progress())))
      .catch(() => undefined);
  });
  onSignals(
    { [stopSignal.name]: (how: Stop) => slice.stop(how) },
    forwardTo(() => Promise.resolve(parent.workflowId), { job }),
  );

  const fault = await slice.ended;
  const cancelled = CancellationScope.current().consideredCancelled;
  const ending = fault ? 'failed' : checkpoint.finished ? 'finished its job' : 'stopped at a checkpoint';
  setCurrentDetails(sliceDetails(progressOf(checkpoint, plan.steps), cancelled ? 'was cancelled' : ending));
  if (cancelled) await CancellationScope.current().cancelRequested;
  if (fault) throw failure(fault, progress());
  return progress();
}
