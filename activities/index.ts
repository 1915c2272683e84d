// Every activity. Workflows import only the types.
import { activityInfo, log } from '@temporalio/activity';
import type { ActionRef } from './contract/actions.js';
import { answerOfJob } from './contract/catalogue/actions.js';
import type { Counts } from './contract/counts.js';
import type { JobKind, JobRequest, JobResult, Requester, Run } from './contract/jobs.js';
import type { OwnerCopy, OwnerState, PauseEnd } from './contract/owner.js';
import type {
  ClosedPass,
  Fetched,
  HubPosition,
  OpenedPass,
  PassInput,
  Portion,
  PassTotals,
} from './contract/passes.js';
import type { Window } from './contract/ranges.js';
import { zoneOf } from './contract/times.js';
import { recordAnswer } from './hub/actions.js';
import { changeTargetState } from './hub/target-state.js';
import { noteBatch } from './hub/batches.js';
import { askOwner, readReplay, type Asked } from './owner/asking.js';
import {
  accept,
  allowLogin,
  beginSlice,
  brief,
  loadOwner,
  saveOwner,
  type BegunSlice,
  type Briefing,
  type Fence,
} from './owner/chores.js';
import { followerWaker } from './owner/followers.js';
import { keepAlive } from './owner/keep-alive.js';
import { readPauseEnd } from './owner/pause-end.js';
import { findStrategy } from './owner/requests.js';
import type { SignalOwner } from './owner/signal.js';
import { closePass } from './pipeline/close.js';
import { passContext, type PassContext } from './pipeline/context.js';
import { fetchBatch } from './pipeline/fetch.js';
import { mapBatch } from './pipeline/map.js';
import { openPass } from './pipeline/open.js';
import { openStaging } from './pipeline/staging.js';
import { writeBatch } from './pipeline/write.js';
import { asActivity } from './runtime/activity.js';
import { reportingAnswers } from './runtime/answers.js';
import { Fault, MustWait } from './runtime/fault.js';
import { orFault } from './runtime/findings.js';
import type { Metrics } from './runtime/metrics.js';
import { requireHoursFor } from './sources/hours.js';
import type { Systems } from './systems.js';
import { followViewsOf } from './views/follow.js';

export interface PassActivities {
  openPass(pass: PassInput): Promise<OpenedPass>;
  fetchBatch(pass: PassInput, window: Window, portion: Portion): Promise<Fetched>;
  /** With `ifHere`, it gives false for a batch that another worker holds. */
  mapBatch(pass: PassInput, batch: string, ifHere?: boolean): Promise<boolean>;
  writeBatch(pass: PassInput, batch: string): Promise<Counts>;
  closePass(pass: PassInput, totals: PassTotals): Promise<ClosedPass>;
}

export interface Activities extends PassActivities {
  askOwner(kind: JobKind, input: unknown, requester: Requester): Promise<Asked>;
  keepAlive(strategy: string, attempts: number): Promise<JobResult>;
  answerAction(action: ActionRef, result: JobResult): Promise<void>;

  loadOwner(strategy: string, workflowId: string): Promise<Briefing & { state?: OwnerState }>;
  brief(strategy: string, fence: HubPosition | boolean): Promise<Briefing & { fenced?: Fence }>;
  beginSlice(copy: OwnerCopy): Promise<BegunSlice>;
  saveOwner(copy: OwnerCopy): Promise<void>;
  readReplay(strategy: string, input: unknown): Promise<JobRequest>;
  readPauseEnd(strategy: string, typed: string): Promise<PauseEnd>;
  accept(strategy: string, input: unknown): Promise<number>;
  allowLogin(strategy: string): Promise<void>;
}

export interface Dependencies {
  systems: Systems;
  metrics: Metrics;
  signalOwner: SignalOwner;
  /** The task queue that only this worker polls. */
  ownQueue?: string;
}

const WORKER_TIMEOUTS_TO_KEEP_A_BATCH = 20;

function answerNoter(context: PassContext): () => Promise<unknown> {
  const { strategy, job } = context.scope;
  const began = Date.now();
  return () =>
    context.fenced((tx) =>
      changeTargetState(tx, strategy, (targetState) => (targetState.answered = { job, began, at: Date.now() })),
    );
}

export function createActivities({ systems, metrics, signalOwner, ownQueue }: Dependencies): Activities {
  const { config } = systems;
  const staging = openStaging(WORKER_TIMEOUTS_TO_KEEP_A_BATCH * config.timing.workerTimeout, ownQueue);
  const wakeFollowers = followerWaker(systems, signalOwner);

  function forPass<T>(pass: PassInput, work: (context: PassContext) => Promise<T>): Promise<T> {
    return asActivity(config, async (signal) => {
      try {
        const context = await passContext(systems, pass, signal);
        const result = await reportingAnswers(config.timing.workerTimeout, answerNoter(context), () => work(context));
        if (pass.countAs) await context.fenced((tx) => noteBatch(tx, context.scope.strategy, pass.countAs!));
        return result;
      } catch (error) {
        if (error instanceof Fault && error.transient && !(error instanceof MustWait))
          metrics.countRetry(pass.strategy, error.kind);
        throw error;
      }
    });
  }

  /** What has been read is still written when the hours end. */
  function forReading<T>(pass: PassInput, work: (context: PassContext) => Promise<T>): Promise<T> {
    return forPass(pass, (context) => (requireHoursFor(config, pass.strategy, pass.request), work(context)));
  }

  /** Every job ends in an action. The views must also learn of what made it fail. */
  async function afterActions({ actions, strategy }: PassInput): Promise<void> {
    if (actions) await followViewsOf(systems.hub, config, strategy);
  }

  function counted({ strategy }: PassInput, counts: Counts = {}): Counts {
    metrics.countRows(strategy, counts);
    return counts;
  }

  /** Without its notes, which may be long. */
  function reportRun(run: Run): void {
    const { strategy, kind, job, outcome, summary, counts, startedAt, endedAt } = run;
    const line = { strategy, kind, job, outcome, seconds: (endedAt - startedAt) / 1000, counts, summary };
    metrics.timeJob(run);
    log[outcome === 'failed' ? 'warn' : 'info']('Job ended', line);
  }

  function saving<T>(copy: OwnerCopy, save: (systems: Systems, copy: OwnerCopy) => Promise<T>): Promise<T> {
    return asActivity(config, async () => {
      const saved = await save(systems, copy);
      copy.runs.forEach(reportRun);
      // A follower that misses this has its own schedule.
      if (copy.runs.length > 0) await orFault(wakeFollowers.afterJobs(copy.state.strategy, copy.runs));
      return saved;
    });
  }

  async function fencing<T extends { fenced?: Fence }>(strategy: string, work: Promise<T>): Promise<T> {
    const result = await work;
    if (result.fenced?.restored) await orFault(wakeFollowers.afterRestore(strategy));
    return result;
  }

  return {
    openPass: (pass) => forReading(pass, openPass),
    fetchBatch: (pass, window, portion) => forReading(pass, (context) => fetchBatch(context, staging, window, portion)),
    mapBatch: async (pass, batch, ifHere) =>
      (!ifHere || staging.has(batch)) && forPass(pass, (context) => mapBatch(context, staging, batch).then(() => true)),
    writeBatch: (pass, batch) =>
      forPass(pass, async (context) => {
        const counts = counted(pass, await writeBatch(context, staging, batch));
        if (counts.written) await orFault(wakeFollowers.afterWrite(context));
        return counts;
      }),
    closePass: (pass, totals) =>
      forPass(pass, async (context) => {
        const closed = await closePass(context, totals).finally(() => afterActions(pass));
        return { ...closed, counts: counted(pass, closed.counts) };
      }),

    askOwner: (kind, input, requester) =>
      asActivity(config, () => askOwner(systems, signalOwner, { kind, input, requester })),
    keepAlive: (name, attempts) =>
      asActivity(config, async (signal) => {
        const run = await keepAlive(systems, signalOwner, { name, isLast: activityInfo().attempt >= attempts, signal });
        if (run.outcome !== 'skipped') reportRun(run);
        return run;
      }),
    answerAction: (action, result) =>
      asActivity(config, () => systems.hub.transaction((tx) => recordAnswer(tx, action, answerOfJob(result)))),

    loadOwner: (strategy, workflowId) => asActivity(config, () => loadOwner(systems, strategy, workflowId)),
    brief: (strategy, fence) => asActivity(config, () => fencing(strategy, brief(systems, strategy, fence))),
    beginSlice: (copy) => saving(copy, () => fencing(copy.state.strategy, beginSlice(systems, copy))),
    saveOwner: (copy) => saving(copy, saveOwner),
    readReplay: (strategy, input) => asActivity(config, () => readReplay(systems, strategy, input)),
    readPauseEnd: (strategy, typed) =>
      asActivity(config, () => readPauseEnd(typed, zoneOf(config, [findStrategy(config, strategy)]))),
    accept: (strategy, input) => asActivity(config, () => accept(systems, strategy, input)),
    allowLogin: (strategy) => asActivity(config, () => allowLogin(systems, strategy)),
  };
}
