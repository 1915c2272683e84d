// What the start and the end of a slice, or of a job, do to the owner's state.
import { describeCounts } from '../../activities/contract/counts.js';
import { isTransient, type FaultReport, type Wait } from '../../activities/contract/faults.js';
import { becauseOf, hasWindow, type JobRequest, type JobResult } from '../../activities/contract/jobs.js';
import { iso, type OwnerState, type QueuedJob } from '../../activities/contract/owner.js';
import { newCheckpoint, type Checkpoint } from '../../activities/contract/passes.js';
import { ATTEMPTS_BEFORE_FAILING } from '../../activities/contract/progress.js';
import {
  covers,
  isStrategysOwn,
  readsOnlyNewColumns,
  sameSelection,
  skipsCount,
} from '../../activities/contract/requests.js';
import { capitalised } from '../../activities/contract/words.js';
import { answer, logRun, type OwnerContext } from './outbox.js';
import { enqueue, owe, payOwed } from './queue.js';

const MOST_PARKED = 5;
const MOST_FAILURES = 10;
/** An unknown error has had time to pass when it has stayed the same this often, and for this many of the longest waits. */
const SAME_ERROR = { times: 5, longestRetries: 3 };
/** What the job found must be found afresh after these, since the cause may be gone by then. */
const SPOIL_FINDINGS: FaultReport['kind'][] = ['RemovalRefused', 'NoRows', 'MostlyRejected'];

/** The checkpoint that a job's next slice starts from. Its new lists come after `lastRound`, the last in the hub. */
export function checkpointFor({ plan }: OwnerContext, job: QueuedJob, lastRound = -1): Checkpoint {
  job.startedAt ??= Date.now();
  const rounds = Math.max(job.checkpoint?.rounds ?? -1, lastRound);
  if (job.checkpoint?.revision === plan.revision) return Object.assign(job.checkpoint, { rounds });
  // Its lists in the hub are of no use any more, so it starts on new ones.
  return (job.checkpoint = newCheckpoint(plan.revision, plan.watermark, rounds + 1));
}

export function startOver({ checkpoint }: Pick<QueuedJob, 'checkpoint'>): void {
  if (checkpoint) Object.assign(checkpoint, { revision: '', pass: undefined, scan: undefined, finished: false });
}

/** The hub no longer holds what the checkpoints say was written. */
export function afterRestore(state: OwnerState): void {
  state.parked = [];
  state.countedAt = undefined;
  state.jobs.forEach(startOver);
}

export function noteProgress(job: QueuedJob, checkpoint: Checkpoint): void {
  const advance = (at?: Checkpoint): number => (at?.batches ?? 0) + (at?.done.length ?? 0);
  if (advance(checkpoint) > advance(job.checkpoint)) job.backOff = job.stillSince = undefined;
  job.checkpoint = checkpoint;
}

export function afterSlice(context: OwnerContext, job: QueuedJob, fault?: FaultReport): void {
  if (job.checkpoint?.finished) return succeed(context, job, job.checkpoint);
  if (job.cancelling) return cancel(context, job);
  // It waits for its next turn, or for something that has a problem of its own if it does not come.
  if (!fault || fault.kind === 'Waiting' || fault.kind === 'Outdated') job.stillSince = undefined;
  if (!fault) return;
  if (fault.hold) wait(context, job, fault, fault.hold);
  else if (isTransient(fault)) backOff(context, job, fault);
  else fail(context, job, fault);
}

/** An outage that the job was in stays known, since waiting does not show that it is over. */
function wait({ plan }: OwnerContext, job: QueuedJob, held: FaultReport, hold: Wait): void {
  const now = Date.now();
  const outage = job.backOff && job.backOff.attempts >= ATTEMPTS_BEFORE_FAILING ? job.backOff : undefined;
  // The hours are looked at again now and then, since that costs no call and a clock may have been put right.
  const latest = hold.why === 'calls' ? Infinity : now + plan.timing.longestRetry;
  const until = hold.why === 'heavy' && job.request.now ? now : Math.min(now + (held.retryAfter ?? 0), latest);
  job.backOff = { fault: held, attempts: 0, since: job.backOff?.since ?? now, at: now, ...outage, until, held };
}

function backOff(context: OwnerContext, job: QueuedJob, fault: FaultReport): void {
  const { firstRetry, longestRetry } = context.plan.timing;
  const same = repeatsOf(job, fault);
  if (same && willNotPass(context, fault, same)) {
    const message = `${fault.message} It was the same each time, so the job has stopped.`;
    return fail(context, job, { ...fault, kind: 'UnknownError', symptom: undefined, message });
  }
  const attempts = fault.kind === 'Waiting' || fault.kind === 'Outdated' ? 0 : (job.backOff?.attempts ?? 0) + 1;
  const delay = Math.min(firstRetry * 2 ** Math.max(attempts - 1, 0), longestRetry);
  const until = Date.now() + Math.max(delay, fault.retryAfter ?? 0);
  const since = job.backOff && (job.backOff.attempts || !job.backOff.held) ? job.backOff.since : Date.now();
  job.backOff = { fault, attempts, until, since, at: Date.now(), same };
}

type Repeats = NonNullable<QueuedJob['backOff']>['same'];

function repeatsOf({ backOff }: QueuedJob, { signature }: FaultReport): Repeats {
  if (!signature) return undefined;
  const before = backOff?.fault.signature === signature ? backOff.same : undefined;
  return { times: (before?.times ?? 0) + 1, since: before?.since ?? Date.now() };
}

function willNotPass({ state, plan }: OwnerContext, { signature }: FaultReport, same: NonNullable<Repeats>): boolean {
  if (state.failures.some(({ fault }) => fault.kind === 'UnknownError' && fault.signature === signature)) return true;
  return (
    same.times >= SAME_ERROR.times && Date.now() - same.since >= SAME_ERROR.longestRetries * plan.timing.longestRetry
  );
}

function succeed(context: OwnerContext, job: QueuedJob, { counts, verdict }: Checkpoint): void {
  const { state } = context;
  const { request } = job;
  // Other jobs may meet one bad row twice, and count their new dead letters instead.
  const described = describeCounts({ ...counts, unproven: 0, accepted: 0 }) || 'no rows to read';
  end(context, job, 'done', { summary: verdict?.summary ?? `${capitalised(described)}.` });

  // A job that waits for its hours cannot find out for itself that an outage is over.
  for (const { backOff } of state.jobs) if (backOff?.held) Object.assign(backOff, { fault: backOff.held, attempts: 0 });

  if (skipsCount(request, context.plan)) return;
  if (request.kind === 'sync') state.countedAt = Date.now();
  const wasFailing = state.failures.some((failure) => failure.request.kind === 'sync');
  const settles = readsOnlyNewColumns(request, context.plan) ? sameSelection : covers;
  state.failures = state.failures.filter((failure) => !settles(request, failure.request));
  state.owed = state.owed.filter((owed) => !settles(request, owed));
  // What stopped the syncs has most likely stopped the reconciles too.
  if (request.kind === 'sync' && wasFailing) payOwed(context);
}

function noteFailure(state: OwnerState, request: JobRequest, fault: FaultReport): void {
  const others = state.failures.filter((failure) => !sameSelection(failure.request, request));
  const failures = [...others, { request, fault, at: Date.now() }];
  // When there are too many, the oldest is widened to stand for those that are dropped.
  if (failures.length > MOST_FAILURES) {
    const [oldest, next] = failures.filter((failure) => hasWindow(failure.request));
    failures.splice(failures.indexOf(next!), 1);
    oldest!.request = { kind: 'reconcile', from: '0' };
  }
  state.failures = failures;
}

function fail(context: OwnerContext, job: QueuedJob, fault: FaultReport): void {
  const { state } = context;
  const { request, requesters, standalone } = job;
  end(context, job, 'failed', becauseOf(fault));
  if (isStrategysOwn(request)) noteFailure(state, request, fault);
  if (!request.reload && (standalone || requesters.some(({ scheduled }) => scheduled))) owe(state, request);
  // What was read without a field must be read again once it is back.
  if (fault.kind === 'FieldLost' || job.checkpoint?.counts.unread) job.checkpoint = undefined;
  if (job.checkpoint && SPOIL_FINDINGS.includes(fault.kind)) job.checkpoint = keptForRestart(job.checkpoint);
  park(state, job);
}

function keptForRestart(checkpoint: Checkpoint): Checkpoint | undefined {
  const end = checkpoint.done.findIndex(({ keepOnRestart }) => !keepOnRestart);
  const done = end < 0 ? checkpoint.done : checkpoint.done.slice(0, end);
  const last = done.at(-1);
  if (!last?.readBills) return undefined;
  const { read, written } = checkpoint.counts;
  return {
    ...checkpoint,
    done,
    step: last.step,
    round: last.round,
    scan: undefined,
    counts: { read, written },
    notes: [],
  };
}

export function cancel(context: OwnerContext, job: QueuedJob): void {
  const { state } = context;
  // Giving up on a job does not end the outage that it was waiting out: a later success does.
  if (job.backOff && job.backOff.attempts >= ATTEMPTS_BEFORE_FAILING) {
    noteFailure(state, isStrategysOwn(job.request) ? job.request : { kind: 'sync' }, job.backOff.fault);
  }
  end(context, job, 'cancelled', { summary: `The ${job.request.kind} was cancelled.` });
  park(state, job);
}

export function refuse(context: OwnerContext, job: QueuedJob, refusal: FaultReport): void {
  end(context, job, 'failed', becauseOf(refusal));
}

function end(
  context: OwnerContext,
  job: QueuedJob,
  outcome: JobResult['outcome'],
  { summary, fault }: Pick<JobResult, 'summary' | 'fault'>,
): void {
  const { state } = context;
  const { strategy } = state;
  const { counts = {}, notes = [], verdict } = job.checkpoint ?? {};
  const result = { strategy, kind: job.request.kind, job: job.id, outcome, summary, verdict, fault, counts, notes };
  state.jobs = state.jobs.filter((other) => other !== job);
  for (const requester of job.requesters) answer(context, requester, result);
  logRun(context, { ...result, startedAt: job.startedAt ?? Date.now(), endedAt: Date.now() });
  if (result.kind === 'replay') {
    state.lastReplay = { at: iso(Date.now()), summary: [summary, ...notes].join(' ').slice(0, 2000).toWellFormed() };
  }
}

function park(state: OwnerState, { id, request, checkpoint }: QueuedJob): void {
  if (!checkpoint?.batches || request.kind === 'sync' || request.kind === 'replay') return;
  const others = state.parked.filter((job) => job.request.kind !== request.kind || job.request.days !== request.days);
  state.parked = [...others, { id, request, checkpoint, parkedAt: Date.now() }].slice(-MOST_PARKED);
}

/** Fills new columns, and follows a changed filter, without anyone asking. */
export function reloadIfConfigChanged(context: OwnerContext): void {
  const { state, plan } = context;
  if (!plan.live || !plan.movesRows || plan.filled) return;
  if (state.jobs.some(({ request }) => request.reload || request.kind === 'backfill')) return;
  enqueue(context, { kind: 'reconcile', reload: true });
}
