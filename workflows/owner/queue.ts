// The owner's rules for taking requests in, and for what runs next.
import { ofOwners } from '../../activities/contract/catalogue/refusals.js';
import type { Text } from '../../activities/contract/catalogue/text.js';
import { refusalOf, type FaultReport } from '../../activities/contract/faults.js';
import { becauseOf, hasWindow, type JobKind, type JobRequest, type Requester } from '../../activities/contract/jobs.js';
import { isHeavy, type OwnerState, type QueuedJob } from '../../activities/contract/owner.js';
import { onlyCompares, sameSelection, stopsForPause } from '../../activities/contract/requests.js';
import { DAY } from '../../activities/contract/words.js';
import { answer, type OwnerContext } from './outbox.js';

/** Requests that people have made, and that wait or run. Schedules and the owner's own jobs are few, and always fit. */
export const MOST_REQUESTS = 50;
export const MOST_PAUSES = 10;
/** A comparison that stopped longer ago than this proves too little about today. */
const COMPARISON_KEEPS = DAY;

/** Queues a job for a workflow, or answers it at once. */
export function takeRequest(context: OwnerContext, request: JobRequest, requester: Requester): void {
  const { state, outbox } = context;
  const { ticket, scheduled } = requester;
  if (outbox.answered.includes(ticket) || jobOfTicket(state, ticket)) return;
  const skip = scheduled ? whySkipped(context, request) : undefined;
  const refusal = skip ? refusalOf(skip) : whyRefused(context, request, scheduled);
  if (refusal) {
    const outcome = scheduled ? 'skipped' : 'failed';
    return answer(context, requester, {
      strategy: state.strategy,
      kind: request.kind,
      outcome,
      ...becauseOf(refusal),
      counts: {},
      notes: [],
    });
  }
  if (request.undone) pauseForUndo(state, request.undone);
  if (request.kind === 'prove' && context.plan.live) prepareProof(context, request);
  const isLight = scheduled && request.kind === 'sync' && context.plan.hasFastSchedule;
  join(context, isLight ? { ...request, light: true } : request).requesters.push(requester);
  // A person who asks wants an attempt now.
  if (!scheduled) retryNow(state);
}

/** These are jobs of their own, so that what they write or fail on is no part of the proof's verdict. */
function prepareProof(context: OwnerContext, request: JobRequest): void {
  const { sync = true, repair, from, to, by, month } = request;
  // With no window it is a table of balances, which each sync compares whole.
  if (sync || repair) enqueue(context, { kind: 'sync' });
  if (repair && hasWindow(request)) enqueue(context, { kind: 'reconcile', from, to, by, month });
}

/** A proof, and a copy's verify, wait for the syncs that were asked for before them. A proof also waits for its repair. */
function isUnprepared({ plan }: OwnerContext, { request }: QueuedJob, index: number, jobs: QueuedJob[]): boolean {
  const followsSync = jobs.slice(0, index).some(isSync);
  if (request.kind !== 'prove') return request.kind === 'verify' && Boolean(plan.copies) && followsSync;
  return followsSync || jobs.some(({ request: other }) => other.kind === 'reconcile' && other.month === request.month);
}

function pauseForUndo({ pauses }: OwnerState, job: string): void {
  const reason = `the job ${job} was undone; put its cause right before you resume`;
  if (pauses.length < MOST_PAUSES && pauses.every((pause) => pause.reason !== reason))
    pauses.push({ at: Date.now(), reason });
}

/** Queues a job that no workflow waits for. */
export function enqueue(context: OwnerContext, request: JobRequest): void {
  join(context, request).standalone = true;
}

export const jobOfTicket = ({ jobs }: OwnerState, ticket: unknown): QueuedJob | undefined =>
  jobs.find(({ requesters }) => requesters.some((requester) => requester.ticket === ticket));

function whySkipped({ state, plan }: OwnerContext, request: JobRequest): Text | undefined {
  if (state.pauses.length > 0) {
    if (plan.live) owe(state, request);
    return ofOwners.paused(state.strategy);
  }
  const backfill = state.jobs.find(isBackfill);
  return backfill && (!plan.live || runsAlone(backfill)) ? ofOwners.backfilling(state.strategy) : undefined;
}

export function whyRefused(context: OwnerContext, request: JobRequest, scheduled = false): FaultReport | undefined {
  const { state } = context;
  const asked = state.jobs.reduce((sum, job) => sum + Math.max(job.requesters.length, 1), 0);
  if (asked >= MOST_REQUESTS && !scheduled) return refusalOf(ofOwners.tooManyRequests(state.strategy, MOST_REQUESTS));
  return state.jobs.some(isBackfill) ? undefined : whyNotYet(context, request);
}

export function whyNotYet({ state, plan }: OwnerContext, request: JobRequest): FaultReport | undefined {
  if (!plan.movesRows) return refusalOf(ofOwners.nowKeepAlive(state.strategy));
  if (plan.live || request.kind === 'backfill' || request.kind === 'undo' || onlyCompares(request)) return undefined;
  return refusalOf(ofOwners.notLive(state.strategy), `Run its backfill first: kdflow backfill ${state.strategy}`);
}

/** A scheduled reconcile may not come round again for a week, so one that was missed is made up. */
export function owe(state: OwnerState, request: JobRequest): void {
  if (request.kind !== 'reconcile') return;
  state.owed = [...state.owed.filter((owed) => hasWindow(owed) !== hasWindow(request)), { ...request, now: undefined }];
}

export function payOwed(context: OwnerContext): void {
  const owed = context.state.owed.splice(0);
  const whole = owed.find((request) => !hasWindow(request));
  for (const request of whole ? [whole] : owed) enqueue(context, request);
}

function join(context: OwnerContext, request: JobRequest): QueuedJob {
  const { state } = context;
  const queued = state.jobs.find((job) => canJoin(state, job, request));
  if (queued && request.now) queued.request = { ...queued.request, now: true };
  if (queued?.request.light && !request.light) queued.request = { ...queued.request, light: undefined };
  if (queued) return queued;
  const parked = state.parked.find((job) => sameSelection(job.request, request));
  state.parked = state.parked.filter((job) => job !== parked);
  const goesOn =
    parked && !request.restart && (request.kind === 'backfill' || Date.now() - parked.parkedAt < COMPARISON_KEEPS);
  const { id, checkpoint } = goesOn ? parked : { id: context.newId(), checkpoint: undefined };
  const job = { id, request, requesters: [], askedAt: Date.now(), checkpoint };
  state.jobs.push(job);
  return job;
}

function canJoin(state: OwnerState, job: QueuedJob, request: JobRequest): boolean {
  const allowances = ({ allowDeletes, allowEmpty }: JobRequest): string => String([!allowDeletes, !allowEmpty]);
  // Nobody asks for a reload, so a full reconcile hurries it.
  const hurries = request.now && !request.restart && job.backOff?.held !== undefined && isHeavy(job.request);
  const wanted = hurries ? { ...request, reload: job.request.reload } : request;
  if (job.cancelling || !sameSelection(job.request, wanted) || allowances(job.request) !== allowances(request))
    return false;
  const begun = job.id === state.running || Boolean(job.checkpoint?.batches);
  // A backfill under way ends with a catch-up, so it also serves whoever asks later.
  return !begun || hurries || (request.kind === 'backfill' && !request.restart);
}

const isBackfill = ({ request }: QueuedJob): boolean => request.kind === 'backfill';
const runsAlone = (job: QueuedJob): boolean => isBackfill(job) && job.startedAt !== undefined && !job.backOff;
const isSync = ({ request }: QueuedJob): boolean => request.kind === 'sync';

/**
 * Jobs run in the order asked, passing those that are backing off. A sync takes turns with the slices of anything but
 * a backfill that is under way.
 */
export function nextJob(context: OwnerContext, lastRun?: JobKind): QueuedJob | undefined {
  const ready = contenders(context)
    .filter((job) => !job.backOff || job.backOff.until <= Date.now())
    .filter((job, index, jobs) => !isUnprepared(context, job, index, jobs));
  const [sync, other] = [ready.find(isSync), ready.find((job) => !isSync(job))];
  return ready.find(runsAlone) ?? (lastRun === 'sync' ? (other ?? sync) : (sync ?? other));
}

/** When the next back-off ends. */
export function nextAttemptAt(context: OwnerContext): number | undefined {
  const times = contenders(context).flatMap((job) => job.backOff?.until ?? []);
  return times.length === 0 ? undefined : Math.min(...times);
}

/** Everything waits for an undo, and what was asked for after a first backfill waits for that. */
function contenders({ state: { pauses, jobs }, plan }: OwnerContext): QueuedJob[] {
  const undoing = jobs.filter(({ request }) => !stopsForPause(request));
  if (pauses.length > 0 || undoing.length > 0) return undoing;
  const backfill = plan.live ? -1 : jobs.findIndex(isBackfill);
  return backfill < 0
    ? jobs
    : jobs.filter((job, index) => isBackfill(job) || (index < backfill && onlyCompares(job.request)));
}

export function retryNow(state: OwnerState): void {
  for (const { backOff } of state.jobs) if (backOff) backOff.until = Date.now();
}

/** Ends the waits that were made under other limits than these. */
export function wakeUnder(state: OwnerState, limits: unknown): void {
  for (const { backOff } of state.jobs) {
    if (backOff?.held && backOff.held.hold?.limits !== limits) backOff.until = Date.now();
  }
}

/** Starts the clock of the job whose turn it is. It is saved, so it runs on even if the owner is lost. */
export function noteTurn(context: OwnerContext, lastRun?: JobKind): void {
  const { jobs, running, pauses } = context.state;
  const job = jobs.find(({ id }) => id === running) ?? nextJob(context, lastRun);
  if (pauses.length > 0) for (const paused of jobs) paused.stillSince = undefined;
  else if (job) job.stillSince ??= Date.now();
}

export const mustStop = ({ pauses }: OwnerState, { request, cancelling = false }: QueuedJob): boolean =>
  cancelling || (pauses.length > 0 && stopsForPause(request));
