// Whether each job is getting anywhere, and if not, why. It goes by what was saved, so it needs no word from the owner.
import type { FaultReport } from './faults.js';
import { faultBeingRetried, type JobStatus, type OwnerRecord } from './owner.js';

/** A job that has backed off this often in a row is an outage, not a blip. */
export const ATTEMPTS_BEFORE_FAILING = 3;

/** A call that got no answer. Times are epoch milliseconds. */
export interface TimeOut {
  fault: FaultReport;
  began: number;
  at: number;
}

/** When a slow activity of a job began, and when a call of its was last answered. */
export interface Answered {
  job: string;
  began: number;
  at: number;
}

export interface Patience {
  /** How long a worker may take to follow an `apply`, or to be restarted with its release. */
  restartWithin: number;
  /** How long a job may go without finishing a batch or a pass. */
  progressWithin: number;
  /** The last one of the strategy's Kingdee. */
  timeOut?: TimeOut;
  answered?: Answered;
}

/** A job is stuck on a fault, which it last met at that time, or has been still for so long with no known cause. */
export type Stuck = { fault: FaultReport; at: number } | { job: JobStatus['kind']; age: number };

export function whatIsStuck({ jobs, paused }: OwnerRecord, patience: Patience, now: number): Stuck[] {
  const { restartWithin, progressWithin, timeOut } = patience;
  return jobs.flatMap((job): Stuck | [] => {
    const { retrying, kind } = job;
    const retried = retrying && { fault: faultBeingRetried(retrying), at: Date.parse(retrying.lastAttempt) };
    const overdue = retrying?.fault === 'Outdated' && now - Date.parse(retrying.since) > restartWithin;
    if (retrying && (overdue || retrying.attempts >= ATTEMPTS_BEFORE_FAILING)) return retried!;

    const stillSince = lastProgress(job, patience);
    if (paused || Number.isNaN(stillSince)) return [];
    // Batches that were under way may still have been written just after the call began.
    if (timeOut && stillSince < (timeOut.began + timeOut.at) / 2) return { fault: timeOut.fault, at: timeOut.at };
    if (now - stillSince <= progressWithin) return [];
    return retrying?.attempts ? retried! : { job: kind, age: now - stillSince };
  });
}

/** NaN for a job that is not expected to make any. */
function lastProgress({ id, stillSince, held }: JobStatus, { answered, progressWithin }: Patience): number {
  // A wait that is over, and after which nothing began, has lost its owner.
  const saved = Date.parse(stillSince ?? held?.until ?? '');
  // An activity that began much later is only doing again what was lost.
  const counts = answered !== undefined && answered.job === id && answered.began - saved <= progressWithin;
  return counts ? Math.max(saved, answered.at) : saved;
}
