// The one judge of a strategy's health: for `kdflow status`, the owner's details, the metrics and the notices.
import { lineFor, type Message } from './catalogue/problems.js';
import { sentences, type Text } from './catalogue/text.js';
import { verdicts } from './catalogue/verdicts.js';
import { reportOf, type FaultReport } from './faults.js';
import { iso, type OwnerRecord, type Phase, type ProblemKind } from './owner.js';
import { whatIsStuck, type Patience } from './progress.js';
import type { Verdict } from './verdict.js';

export { NO_ROWS } from './catalogue/problems.js';

/** What the hub knows of a strategy. Times are epoch milliseconds, and limits are lengths of time. */
export interface Facts extends Patience {
  /** The zone in which people are shown its times. */
  timeZone: string;
  movesRows: boolean;
  live: boolean;
  watermark?: number;
  lastGoodSync?: number;
  /** The strategy's own, and longer where quiet hours kept the next sync back. */
  staleAfter?: number;
  /** For each reconcile that has a schedule. */
  reconciles: { whole: boolean; lastGood?: number; within: number }[];
  /** A full reconcile may then take several nights. */
  keepsHeavyHours: boolean;
  /** It is held against the hub, and not against Kingdee. */
  isCopy?: boolean;
  verdict?: Verdict;
  /** Bills that a job found unequal, or could not prove, and no job has found right since. */
  differences: { differing: number; unproven: number; examples: string[] };
  /** Bills with rows that Kingdee no longer gives, and that the guard keeps from going. */
  held: { count: number; examples: string[] };
  /** By how many rows, while a sync leaves that to the heavy hours. */
  countsDifferBy: number;
  /** `alarming` leaves out those that were accepted, and rows that are only just late. `bills` have those. */
  letters: { open: number; accepted: number; alarming: number; awaiting: number; bills: number; examples: string[] };
  /** Changes to closed months that nobody has acknowledged. */
  lateChanges: { month: string; changes: number; examples: string[] }[];
  /** The steps for which Kingdee gives no rows at all. */
  noRows: string[];
  absentFields: string[];
  /** Those of them whose columns hold values. */
  lostFields: string[];
  /** Those of them that a view or a total needs, and nobody has waived. */
  neededFields?: string[];
  unreadableViews?: { views: string[]; makerGone: boolean };
  /** A live mirror's table, while it is new or lacks the values of a needed field. */
  unfilled?: string;
  /** What is worth knowing, and no problem. */
  remarks: Text[];
  /** Why a keep-alive's last call failed. */
  callFault?: FaultReport & { at?: number };
  pausedSchedules: string[];
}

export type Problem = Message & {
  kind: ProblemKind;
  /** One line of English. */
  message: string;
  /** Nobody needs a notice: it is expected, is being seen to, or follows from another problem. */
  quiet?: boolean;
  /** When a job last met this fault, in epoch milliseconds. */
  failedAt?: number;
};

/** Times are ISO 8601 in UTC. */
export interface StrategyStatus extends Omit<OwnerRecord, 'backfill' | 'failures' | 'shown'> {
  phase: Phase;
  timeZone: string;
  watermark?: string;
  lastGoodSync?: string;
  /** When it is stale, unless a sync succeeds first. */
  staleAt?: string;
  /** The last verdict, but never better than what is known to be wrong now. */
  lastVerification?: Verdict;
  /** The gravest problem, if the strategy's work or its table is wrong. */
  failing?: string;
  problems: string[];
  /** The same problems, for `explain` to put in any language. */
  problemDetails: Problem[];
  openDeadLetters: number;
  acceptedDeadLetters: number;
  /** Temporal Schedules that someone paused, which is not the same as pausing the strategy. */
  pausedSchedules: string[];
  /** Optional fields that the tenant lacks. */
  absentFields: string[];
  remarks: Text[];
}

const FAILING: ProblemKind[] = ['failing', 'differs', 'overdue'];

export const describeLostFields = (fields: string[]): string => lineFor({ key: 'lostFields', args: { fields } });

export function problemOf(kind: ProblemKind, said: Message, more?: Pick<Problem, 'quiet' | 'failedAt'>): Problem {
  return { kind, ...said, message: lineFor(said), ...more };
}

export const faultProblem = (fault: FaultReport, failedAt?: number): Problem =>
  problemOf('failing', { key: 'fault', args: reportOf(fault) }, { failedAt });

/** Gravest first. With none, the strategy is healthy. */
export function judgeHealth(record: OwnerRecord, facts: Facts, now: number): Problem[] {
  const failing = whatFails(record, facts, now);
  const wrong = [...whatIsUnequal(record, facts), ...whatMisleadsReaders(record, facts)];
  return [...failing, ...wrong, ...whatIsLate(record, facts, now, failing.length > 0)];
}

function whatFails(record: OwnerRecord, facts: Facts, now: number): Problem[] {
  // A sync has counted since, and what the guard held has come back or has been allowed to go.
  const isOver = ({ kind, at }: OwnerRecord['failures'][number]): boolean =>
    kind === 'RemovalRefused' &&
    (facts.lastGoodSync ?? 0) > Date.parse(at) &&
    facts.held.count + facts.differences.differing === 0;
  const failures = record.failures.filter((failure) => !isOver(failure));
  const { callFault, noRows, lostFields: fields } = facts;
  // Once the table is stale, people must not be kept waiting for the reason.
  const progressWithin = Math.min(facts.progressWithin, isStale(facts, now) ? facts.staleAfter! : Infinity);
  const stuck = whatIsStuck(record, { ...facts, progressWithin }, now).map((one) =>
    'fault' in one ? faultProblem(one.fault, one.at) : problemOf('failing', { key: 'stalled', args: one }),
  );
  const unsaid = (kind: string): boolean => failures.every((failure) => failure.kind !== kind);
  const problems = [
    ...stuck,
    ...failures.map((failure) => faultProblem(failure, Date.parse(failure.at))),
    callFault && faultProblem(callFault, callFault.at ?? 0),
    noRows.length > 0 && unsaid('NoRows') && problemOf('failing', { key: 'noRows', args: undefined }),
    fields.length > 0 && unsaid('FieldLost') && problemOf('failing', { key: 'lostFields', args: { fields } }),
  ].flatMap((problem) => problem || []);
  return problems.filter((problem) => problems.find(({ message }) => message === problem.message) === problem);
}

function whatIsUnequal(
  { strategy, failures }: OwnerRecord,
  { differences, held, countsDifferBy, letters, lateChanges, live, isCopy }: Facts,
): Problem[] {
  const problems: Problem[] = [];
  const quiet = !live || failures.some(({ kind }) => kind === 'RemovalRefused');
  if (held.count > 0)
    problems.push(
      problemOf('differs', { key: isCopy ? 'heldInCopy' : 'held', args: { strategy, ...held } }, { quiet }),
    );
  if (countsDifferBy > 0)
    problems.push(problemOf('differs', { key: 'countsDiffer', args: { strategy, count: countsDifferBy } }));
  const count = differences.differing + differences.unproven;
  if (count > 0) {
    const key = differences.differing === 0 ? 'unproven' : isCopy ? 'copyDiffers' : 'differs';
    problems.push(problemOf('differs', { key, args: { strategy, count, examples: differences.examples } }, { quiet }));
  }
  if (letters.alarming > 0) {
    const args = {
      strategy,
      count: letters.alarming,
      bills: letters.bills,
      examples: letters.examples,
      awaiting: letters.awaiting,
    };
    // New ones have a notice of their own.
    problems.push(problemOf('dead-letters', { key: 'deadLetters', args }, { quiet: true }));
  }
  for (const late of lateChanges)
    problems.push(problemOf('closed-month', { key: 'lateChanges', args: { strategy, ...late } }, { quiet: true }));
  return problems;
}

/** A sync in the future was timed by a clock that was wrong, and shows nothing of how fresh the table is. */
const ageOf = ({ lastGoodSync }: Facts, now: number): number => Math.abs(now - (lastGoodSync ?? now));

const isStale = (facts: Facts, now: number): boolean => ageOf(facts, now) > (facts.staleAfter ?? Infinity);

/** The table may equal Kingdee, and a report still be wrong. */
function whatMisleadsReaders({ jobs }: OwnerRecord, facts: Facts): Problem[] {
  const { neededFields = [], lostFields, unreadableViews, unfilled: table } = facts;
  const fields = neededFields.filter((field) => !lostFields.includes(field));
  const isBackfilling = jobs.some(({ kind }) => kind === 'backfill');
  return [
    fields.length > 0 && problemOf('differs', { key: 'neededFields', args: { fields } }),
    unreadableViews && problemOf('differs', { key: 'unreadableViews', args: unreadableViews }),
    table && !isBackfilling && problemOf('differs', { key: 'unfilled', args: { table } }),
  ].flatMap((problem) => problem || []);
}

function whatIsLate({ strategy, paused, jobs, backfill }: OwnerRecord, facts: Facts, now: number, failing: boolean) {
  const { live, lastGoodSync, staleAfter } = facts;
  const problems: Problem[] = [];
  // A job that gets nowhere is failing, so one that is merely there is making progress.
  const quietWhile = (kind: string): boolean =>
    failing ||
    paused !== undefined ||
    jobs.some((job) => (job.kind === kind || job.kind === 'backfill') && job.retrying?.fault !== 'Waiting');
  const takesItsTime = facts.keepsHeavyHours && !paused && jobs.some(({ heavy, kind }) => heavy && kind !== 'verify');
  for (const { whole, lastGood = now, within } of live ? facts.reconciles : []) {
    if (now - lastGood <= within || (whole && takesItsTime)) continue;
    const args = { strategy, whole, age: now - lastGood };
    problems.push(problemOf('overdue', { key: 'overdue', args }, { quiet: quietWhile('reconcile') }));
  }
  if (!live && (staleAfter !== undefined || lastGoodSync !== undefined)) {
    const said: Message =
      backfill?.begun || jobs.some(({ kind }) => kind === 'backfill')
        ? { key: 'backfilling', args: undefined }
        : { key: lastGoodSync ? 'needsBackfill' : 'neverLoaded', args: { strategy } };
    problems.push(problemOf('never-loaded', said, { quiet: true }));
  } else if (isStale(facts, now)) {
    const lacksCalls = jobs.some(({ held }) => held?.why === 'calls');
    const because = paused ? undefined : failing ? 'fault' : lacksCalls ? 'calls' : jobs[0] && 'job';
    const args = { age: ageOf(facts, now), because } as const;
    problems.push(problemOf('stale', { key: 'stale', args }, { quiet: quietWhile('sync') }));
  }
  return problems;
}

export const isFailing = ({ kind }: Problem): boolean => FAILING.includes(kind);

export function statusOf(record: OwnerRecord, facts: Facts, now: number): StrategyStatus {
  const { strategy, paused, jobs, backfill, lastReplay, ignoredSignals } = record;
  const { live, watermark, lastGoodSync, staleAfter, letters, pausedSchedules, absentFields, remarks } = facts;
  const problems = judgeHealth(record, facts, now);
  return {
    strategy,
    phase: backfill && (backfill.begun || !live) ? backfill.phase : live ? 'live' : 'new',
    timeZone: facts.timeZone,
    paused,
    jobs,
    watermark: watermark === undefined ? undefined : iso(watermark),
    lastGoodSync: lastGoodSync === undefined ? undefined : iso(lastGoodSync),
    staleAt: lastGoodSync && staleAfter ? iso(lastGoodSync + staleAfter) : undefined,
    lastVerification: presentVerdict(facts),
    failing: problems.find(isFailing)?.message,
    problems: problems.map(({ kind, message }) => (kind === 'failing' ? `Failing: ${message}` : message)),
    problemDetails: problems,
    openDeadLetters: letters.open,
    acceptedDeadLetters: letters.accepted,
    ...{ pausedSchedules, absentFields, remarks, lastReplay, ignoredSignals },
  };
}

/** A narrower or earlier success never hides a known problem, and no bill is named once it has been put right. */
function presentVerdict(facts: Facts): Verdict | undefined {
  const { verdict, differences, held, countsDifferBy, letters, noRows, lostFields } = facts;
  if (!verdict) return undefined;
  const doubts = differences.unproven + letters.alarming + noRows.length + lostFields.length;
  const outcome =
    differences.differing + held.count + countsDifferBy > 0 ? 'differs' : doubts > 0 ? 'unproven' : undefined;
  const saying = (summary: Text): Verdict => ({ ...verdict, summary: summary.en, text: { ...verdict.text, summary } });
  if (outcome && verdict.outcome !== outcome && verdict.outcome !== 'differs')
    return { ...saying(verdicts.since[outcome]), outcome };

  const { withoutBills } = verdict.text;
  if (!withoutBills) return verdict;
  const open = [differences, held, letters].find(({ examples }) => examples.length > 0)?.examples;
  return {
    ...saying(sentences(withoutBills, open ? verdicts.stillOpen(open) : verdicts.mended)),
    mended: !open && !outcome,
  };
}

/** Changes when the owner has something new to show that none of its own jobs caused. */
export function outlookOf(record: OwnerRecord, facts: Facts, now: number): string {
  const problems = judgeHealth(record, facts, now).map(({ kind, quiet }) => (quiet ? `(${kind})` : kind));
  return [...problems, facts.letters.open, facts.letters.accepted, ...facts.pausedSchedules].join();
}
