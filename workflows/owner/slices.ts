// Where a slice runs: in a child workflow, or in the owner itself if it is the start of a sync.
import { ApplicationFailure, ChildWorkflowFailure, startChild, workflowInfo } from '@temporalio/workflow';
import type { Checkpoint } from '../../activities/contract/passes.js';
import { STRATEGY_ATTRIBUTE } from '../../activities/contract/search-attributes.js';
import { stopSignal, type SliceProgress } from '../messages.js';
import { attempt, faultOf } from '../proxies.js';
import type { SliceInput } from '../run-passes.js';
import { jobSlice, REPORT_EVERY, runSlice } from '../slice.js';
import type { SliceEnd, StartedSlice } from './host.js';

/** Nearly every sync is over by then, and a child workflow would add a third to what Temporal does for it. */
const BATCHES_IN_THE_OWNER = 5;

const stepOf = ({ plan, checkpoint }: SliceInput): string | undefined =>
  plan.steps.length > 1 ? plan.steps[checkpoint.step] : undefined;

export const sliceId = (input: SliceInput): string =>
  [workflowInfo().workflowId, input.request.kind, stepOf(input) ?? [], input.job, input.epoch].flat().join('-');

/** `report` hears of progress in the owner. A child signals its own. */
export async function startSlice(input: SliceInput, report: (progress: SliceProgress) => void): Promise<StartedSlice> {
  const isShort = input.request.kind === 'sync' && !stepOf(input) && input.checkpoint.batches < BATCHES_IN_THE_OWNER;
  return isShort ? inOwner(input, report) : await inChild(input);
}

function inOwner(input: SliceInput, report: (progress: SliceProgress) => void): StartedSlice {
  const copyOf = (original: Checkpoint): Checkpoint => JSON.parse(JSON.stringify(original)) as Checkpoint;
  const checkpoint = copyOf(input.checkpoint);
  const progress = (): SliceProgress => ({
    slice: sliceId(input),
    checkpoint: copyOf(checkpoint),
    written: slice.written(),
  });
  let reportedAt = Date.now();
  const slice = runSlice({ ...input, checkpoint }, BATCHES_IN_THE_OWNER - checkpoint.batches, () => {
    if (Date.now() - reportedAt < REPORT_EVERY) return;
    reportedAt = Date.now();
    report(progress());
  });
  return { stop: (how) => slice.stop(how), ended: slice.ended.then((fault) => ({ progress: progress(), fault })) };
}

async function inChild(input: SliceInput): Promise<StartedSlice> {
  const { strategy, request, plan } = input;
  const step = stepOf(input);
  const child = await startChild(jobSlice, {
    workflowId: sliceId(input),
    args: [input],
    staticSummary: `${request.kind} of ${strategy}${step ? `, step ${step}` : ''}`,
    typedSearchAttributes: plan.searchable ? [{ key: STRATEGY_ATTRIBUTE, value: strategy }] : undefined,
  });
  return {
    stop: (how) => attempt(() => child.signal(stopSignal, how)),
    ended: child.result().then((progress) => ({ progress }), readFailure),
  };
}

/** A slice that failed leaves its checkpoint. */
function readFailure(error: unknown): SliceEnd {
  const cause = error instanceof ChildWorkflowFailure ? error.cause : undefined;
  if (!(cause instanceof ApplicationFailure)) throw error;
  return { progress: cause.details?.[1] as SliceProgress | undefined, fault: faultOf(error) };
}
