// How workflows call activities, and read their failures.
import {
  ActivityCancellationType,
  ApplicationFailure,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  rootCause,
  TemporalFailure,
  type ActivityInterfaceFor,
} from '@temporalio/workflow';
import type { FaultReport } from '../activities/contract/faults.js';
import type { Activities } from '../activities/index.js';
import type { Timing } from '../strategies/model.js';

/** A job's work. It gets a few quick attempts: the long back-off is the owner's, which can show what is wrong. */
export function work(timing: Timing, summary: string, workersQueue?: string): ActivityInterfaceFor<Activities> {
  return proxyActivities<Activities>({
    summary,
    // Nobody will ever poll the queue of a worker that has gone.
    ...(workersQueue && { taskQueue: workersQueue, scheduleToStartTimeout: timing.workerTimeout }),
    startToCloseTimeout: '1 hour',
    heartbeatTimeout: timing.workerTimeout,
    retry: { maximumAttempts: 3, initialInterval: Math.ceil(timing.firstRetry / 5) },
    // So that "paused" means that no call and no write is still under way.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
}

/** For what nothing waits on: Temporal retries a transient fault for as long as it lasts, unless given a limit. */
export function patiently(timing: Timing, summary: string, maximumAttempts?: number): ActivityInterfaceFor<Activities> {
  const { firstRetry, longestRetry, workerTimeout } = timing;
  return proxyActivities<Activities>({
    summary,
    startToCloseTimeout: '1 hour',
    heartbeatTimeout: workerTimeout,
    retry: { maximumAttempts, initialInterval: firstRetry, maximumInterval: Math.max(firstRetry, longestRetry) },
  });
}

/** Bookkeeping: one short attempt, whose input stays out of history. The caller decides when to try again. */
export function chores(summary?: string): ActivityInterfaceFor<Activities> {
  return proxyLocalActivities<Activities>({ summary, startToCloseTimeout: '1 minute', retry: { maximumAttempts: 1 } });
}

/** For a row that must reach the hub, even if that is away for a while. */
export function forRecords(summary: string): ActivityInterfaceFor<Activities> {
  return proxyActivities<Activities>({ summary, startToCloseTimeout: '1 minute', scheduleToCloseTimeout: '1 day' });
}

/** Runs a chore, and gives its fault instead of throwing. */
export async function attempt(chore: () => Promise<unknown>): Promise<FaultReport | undefined> {
  try {
    await chore();
    return undefined;
  } catch (error) {
    if (isCancellation(error)) throw error;
    return faultOf(error);
  }
}

/** Time-outs and terminations carry no report of their own, and are transient. */
export function faultOf(error: unknown): FaultReport {
  for (let cause = error; cause instanceof TemporalFailure; cause = cause.cause) {
    const report = cause instanceof ApplicationFailure ? cause.details?.[0] : undefined;
    if (report) return report as FaultReport;
  }
  if (!(error instanceof TemporalFailure)) throw error;
  return { kind: 'Unavailable', message: `The work was interrupted: ${rootCause(error)}` };
}

/** A failure that is meant, and so shows no stack trace in the UI. */
export function ending(message: string, type: string, ...details: unknown[]): ApplicationFailure {
  return Object.assign(ApplicationFailure.nonRetryable(message, type, ...details), { stack: '' });
}

export function failure(fault: FaultReport, ...details: unknown[]): ApplicationFailure {
  return ending(fault.message, fault.kind, fault, ...details);
}

export function badInput(message: string): ApplicationFailure {
  return failure({ kind: 'BadRequest', message });
}
