// What a strategy's owner holds, and the record that it makes of it for everyone else.
import type { ActionNews } from './actions.js';
import { fieldsOf, type FaultFields, type FaultReport, type Wait } from './faults.js';
import { hasWindow, OWNER_VERSION, type JobKind, type JobRequest, type Requester, type Run } from './jobs.js';
import type { Checkpoint, HubPosition } from './passes.js';
import { duration, grouped, plural } from './words.js';

export interface QueuedJob {
  id: string;
  request: JobRequest;
  requesters: Requester[];
  /** The owner, or a signal, asked for it too, so it outlives its requesters. */
  standalone?: boolean;
  askedAt: number;
  startedAt?: number;
  checkpoint?: Checkpoint;
  /** Since when it has been able to run, and has got no further. */
  stillSince?: number;
  /** The transient fault that the job is waiting out. */
  backOff?: {
    fault: FaultReport;
    /** When it first met a fault, and when last. */
    since: number;
    at: number;
    attempts: number;
    until: number;
    /** What it met last was a hold. That ends no outage, so `fault` may be from before it. */
    held?: FaultReport;
    /** For a fault with a signature: how often in a row it has been the same, and since when. */
    same?: { times: number; since: number };
  };
  cancelling?: boolean;
}

export interface Pause {
  at: number;
  reason?: string;
  /** It came with `--all`. */
  all?: boolean;
  /** When it lifts itself. */
  until?: number;
  /** Who asked, in their own words. */
  by?: string;
}

/** In place of a pause's id, for a resume that only asks for another attempt. */
export const NO_PAUSE = 'none';

/** The end of a pause: in epoch milliseconds, and as people read it. */
export interface PauseEnd {
  at: number;
  shown: string;
}

/** Whether the job reads every bill, and so keeps to the heavy hours. */
export const isHeavy = (request: JobRequest): boolean =>
  request.kind === 'backfill' ||
  ((request.kind === 'reconcile' || request.kind === 'verify') && !hasWindow(request) && !request.billList);

/** It stands until a job that covers its request succeeds. */
export interface Failure {
  request: JobRequest;
  fault: FaultReport;
  at: number;
}

export type Phase = 'new' | 'backfilling' | 'verifying' | 'live';

export type ProblemKind =
  'failing' | 'differs' | 'overdue' | 'stale' | 'dead-letters' | 'closed-month' | 'never-loaded' | 'setup';

/** Private to the owner. Every list in it is bounded. What is true of the target itself is in the hub, not here. */
export interface OwnerState {
  version: typeof OWNER_VERSION;
  strategy: string;
  /** Oldest first. */
  pauses: Pause[];
  /** In the order asked. */
  jobs: QueuedJob[];
  /** The job whose slice is running. */
  running?: string;
  /** Jobs that failed or were cancelled, whose checkpoints the same request goes on from. */
  parked: (Pick<QueuedJob, 'id' | 'request' | 'checkpoint'> & { parkedAt: number })[];
  failures: Failure[];
  /** Scheduled reconciles that were skipped or failed, to run when the pause or the outage ends. */
  owed: JobRequest[];
  /** When the last good sync that counted ended, and whether a light one has begun since. */
  countedAt?: number;
  uncounted?: boolean;
  /** When to sync again for the trigger's calls: for the first that has had no second look, and for the last. */
  lookAgain?: { next: number; last: number };
  position?: HubPosition;
  /** Rises with each copy, so that a late one cannot replace a newer one in the hub. */
  savedAt?: number;
  lastReplay?: { at: string; summary: string };
  ignoredSignals: { at: string; message: string }[];
}

export function newOwnerState(strategy: string): OwnerState {
  const lists = { pauses: [], jobs: [], parked: [], failures: [], owed: [], ignoredSignals: [] };
  return { version: OWNER_VERSION, strategy, ...lists };
}

/** Times are ISO 8601 in UTC. */
export interface OwnerRecord extends Pick<OwnerState, 'strategy' | 'lastReplay' | 'ignoredSignals'> {
  /**
   * `holding` is false until the batches under way have stopped. `reason` and `by` join those of all the pauses, and
   * there is an `until` if each of them has an end.
   */
  paused?: { since: string; reason?: string; by?: string; until?: string; holding: boolean; each?: ShownPause[] };
  /** The running job first, then those that wait. */
  jobs: JobStatus[];
  /** How far a backfill has come that is under way, or has stopped before the strategy went live. */
  backfill?: { phase: 'backfilling' | 'verifying'; begun: boolean };
  /** Newest first. */
  failures: (FaultReport & { job: JobKind; at: string })[];
  /** What the owner last showed of the strategy's health, so that a worker can tell when that is out of date. */
  shown?: string;
}

export interface ShownPause extends Pick<Pause, 'reason' | 'by' | 'all'> {
  /** A resume that gives it lifts this pause and no other. */
  id: string;
  since: string;
  until?: string;
}

export interface JobStatus {
  id: string;
  kind: JobKind;
  state: 'running' | 'queued' | 'retrying' | 'cancelling';
  requesters: string[];
  heavy?: boolean;
  progress?: Progress;
  /** Since when it has been able to run, and has got no further. */
  stillSince?: string;
  /** With no attempts, it only waits. */
  retrying?: FaultFields & {
    error: string;
    fault: FaultReport['kind'];
    since: string;
    attempts: number;
    lastAttempt: string;
    nextAttempt: string;
  };
  /** It goes on by itself at that time. */
  held?: Omit<Wait, 'until'> & { until: string };
}

export interface Progress {
  /** The passes that are over, and the one under way. */
  done: string[];
  doing: string;
  /** The parts of `doing`. Only a strategy with several steps names the step. */
  step?: string;
  pass: string;
  rows: number;
  expectedRows?: number;
  rowsPerSecond?: number;
  secondsLeft?: number;
}

/** What the owner hands to the hub. */
export interface OwnerCopy {
  state: OwnerState;
  record: OwnerRecord;
  runs: Run[];
  actions: ActionNews[];
}

export const iso = (time: number): string => new Date(time).toISOString();

export function recordOf(state: OwnerState, steps: string[]): OwnerRecord {
  const { strategy, pauses, running, lastReplay, ignoredSignals } = state;
  const jobs = state.jobs.toSorted((a, b) => Number(b.id === running) - Number(a.id === running));
  const backfill = [...jobs, ...state.parked].find(({ request }) => request.kind === 'backfill');
  const loads = (backfill?.checkpoint?.pass?.write ?? 'write') === 'write' && !isChecking(backfill?.checkpoint);
  return {
    strategy,
    paused: pauseOf(pauses, running === undefined),
    jobs: jobs.map((job) => jobStatus(job, job.id === running, steps)),
    backfill: backfill && { phase: loads ? 'backfilling' : 'verifying', begun: 'startedAt' in backfill },
    failures: state.failures
      .toReversed()
      .map(({ request, fault, at }) => ({ ...fault, job: request.kind, at: iso(at) })),
    lastReplay,
    ignoredSignals,
  };
}

function pauseOf(pauses: Pause[], holding: boolean): OwnerRecord['paused'] {
  if (!pauses[0]) return undefined;
  const joined = (key: 'reason' | 'by'): string | undefined =>
    [...new Set(pauses.flatMap((pause) => pause[key] ?? []))].join('; ') || undefined;
  const end = Math.max(...pauses.map(({ until = Infinity }) => until));
  const until = end === Infinity ? undefined : iso(end);
  const each = pauses.map((pause): ShownPause => {
    const { at, reason, by, all, until } = pause;
    return { id: idOfPause(pause), since: iso(at), reason, by, all, until: until ? iso(until) : undefined };
  });
  return { since: iso(pauses[0].at), reason: joined('reason'), by: joined('by'), until, holding, each };
}

/**
 * What makes two pauses the same one. A pause with no reason may be a script's, whose end must not become the end of
 * a person's pause under the same user name.
 */
export const nameOfPause = ({ all, by, reason, until }: Pause | ShownPause): string =>
  [Boolean(all), by ?? '', reason ?? '', !reason && Boolean(until)].map(encodeURIComponent).join();

/** One that was lifted, and then made again, has the same name and another id. */
export const idOfPause = (pause: Pause): string => `${pause.at},${nameOfPause(pause)}`;

const isChecking = (checkpoint?: Checkpoint): boolean =>
  checkpoint?.pass !== undefined &&
  !checkpoint.pass.write &&
  checkpoint.done.some(({ keepOnRestart }) => keepOnRestart);

export function jobStatus(job: QueuedJob, running: boolean, steps: string[]): JobStatus {
  const { id, request, backOff, checkpoint } = job;
  const progress = checkpoint && progressOf(checkpoint, steps);
  const hold = backOff?.held?.hold;
  return {
    id,
    kind: request.kind,
    state: job.cancelling ? 'cancelling' : backOff ? 'retrying' : running ? 'running' : 'queued',
    requesters: job.requesters.map(({ workflowId }) => workflowId),
    heavy: isHeavy(request) || undefined,
    progress:
      progress && (running && !backOff ? progress : { ...progress, rowsPerSecond: undefined, secondsLeft: undefined }),
    stillSince: job.stillSince === undefined ? undefined : iso(job.stillSince),
    retrying: backOff && {
      ...fieldsOf(backOff.fault),
      error: backOff.fault.message,
      fault: backOff.fault.kind,
      since: iso(backOff.since),
      attempts: backOff.attempts,
      lastAttempt: iso(backOff.at),
      nextAttempt: iso(hold?.until ?? backOff.until),
    },
    held: hold && { ...hold, until: iso(hold.until) },
  };
}

export function faultBeingRetried(retrying: NonNullable<JobStatus['retrying']>): FaultReport {
  return { kind: retrying.fault, message: retrying.error, ...fieldsOf(retrying) };
}

export function progressOf({ pass, step, scan, done: passes }: Checkpoint, steps: string[]): Progress | undefined {
  if (!pass) return undefined;
  const named = (title: string, step: number): string => (steps.length > 1 ? `${steps[step]}: ${title}` : title);
  const done = passes.map(({ title, step }) => named(title, step));
  const { rows = 0, elapsed = 0, expected } = scan ?? {};
  const expectedRows = expected === undefined ? undefined : Math.max(expected, rows);
  const now = { doing: named(pass.title, step), step: steps.length > 1 ? steps[step] : undefined, pass: pass.title };
  const progress = { done, ...now, rows, expectedRows };
  if (rows === 0 || elapsed === 0) return progress;
  const rate = (rows * 1000) / elapsed;
  const secondsLeft = expectedRows === undefined ? undefined : Math.ceil((expectedRows - rows) / rate);
  return { ...progress, rowsPerSecond: Math.round(rate), secondsLeft };
}

export function describeProgress({ doing, rows, expectedRows, rowsPerSecond, secondsLeft }: Progress): string {
  const percent = expectedRows ? ` (${Math.floor((rows * 100) / expectedRows)}%)` : '';
  return [
    doing,
    expectedRows ? `${grouped(rows)} of ${plural(expectedRows, 'row')}${percent}` : rows > 0 && plural(rows, 'row'),
    rowsPerSecond && `${grouped(rowsPerSecond)} a second`,
    secondsLeft && `about ${duration(secondsLeft * 1000)} left`,
  ]
    .filter(Boolean)
    .join(', ');
}
