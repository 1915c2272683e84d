// Starts a job's workflow, and waits for it while telling how it is doing.
import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, WorkflowFailedError, type WorkflowHandle } from '@temporalio/client';
import type { ActionRef } from '../../activities/contract/actions.js';
import type { FaultReport } from '../../activities/contract/faults.js';
import type { JobKind, JobResult } from '../../activities/contract/jobs.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { Fault } from '../../activities/runtime/fault.js';
import { watchUpdate, type Watched } from '../../workflows/messages.js';
import type { Connections } from '../invocation.js';

/** A workflow's input, as it would be typed into the Temporal UI. */
export type JobInput = { strategy: string } & Record<string, unknown>;

/** A short job is over before it has any progress to show. */
const FIRST_LOOK_AFTER = 2000;

export async function startJob(
  connections: Pick<Connections, 'config' | 'temporal'>,
  kind: JobKind,
  input: JobInput,
  origin = 'from the command line',
  /** The console's record, which gets the job's result. */
  action?: number,
): Promise<WorkflowHandle> {
  const config = connections.config();
  const client = await connections.temporal();
  return client.workflow.start(kind, {
    workflowId: `${strategyId(config, input.strategy)}-${kind}-${randomBytes(4).toString('hex')}`,
    taskQueue: config.temporal.taskQueue,
    args: [input],
    memo: action ? { action: { id: action, strategy: input.strategy } satisfies ActionRef } : undefined,
    staticSummary: `${kind} of ${input.strategy}, ${origin}`,
  });
}

/** `leave` stops the waiting, and not the job. It throws the fault of a request that never became a job. */
export async function followJob(
  connections: Pick<Connections, 'temporal'>,
  handle: WorkflowHandle,
  hear: (news: Watched) => void,
  leave: AbortSignal,
): Promise<JobResult> {
  const client = await connections.temporal();
  const ended = new AbortController();
  const signal = AbortSignal.any([leave, ended.signal]);

  /** The SDK leaves a listener on the signal for each of its requests, so each call has a signal of its own. */
  function untilLeft<T>(call: () => Promise<T>): Promise<T> {
    const own = AbortSignal.any([signal]);
    setMaxListeners(0, own);
    return client.withAbortSignal(own, call);
  }

  async function watch(): Promise<void> {
    let seen = '';
    for (let wait = FIRST_LOOK_AFTER; await sleep(wait, true, { signal }).catch(() => false);) {
      const ask = () => handle.executeUpdate(watchUpdate, { args: [seen] });
      const watched = await untilLeft(ask).catch(() => undefined);
      wait = watched && watched.seen !== seen ? 0 : FIRST_LOOK_AFTER;
      if (!watched) continue;
      seen = watched.seen;
      hear(watched);
    }
  }

  const watching = watch();
  try {
    return await untilLeft(() => resultOf(handle));
  } finally {
    ended.abort();
    await watching;
  }
}

async function resultOf(handle: WorkflowHandle): Promise<JobResult> {
  try {
    return (await handle.result()) as JobResult;
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    const detail = error.cause instanceof ApplicationFailure ? error.cause.details?.[0] : undefined;
    if (!detail) throw new Fault('Superseded', `${handle.workflowId}: ${error.message}.`);
    const ending = detail as JobResult | FaultReport;
    if ('outcome' in ending) return ending;
    throw new Fault(ending.kind, ending.message, ending);
  }
}
