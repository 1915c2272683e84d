// The one judge of a strategy's health: for `kdflow status`, the owner's details, the metrics and the notices.
import { iso, type OwnerRecord, type ProblemKind } from './owner.js';
import type { Verdict } from './verdict.js';
import { duration, listed, plural } from './words.js';

/** What the hub knows of a strategy. Times are epoch milliseconds, and limits are lengths of time. */
export interface Facts {
  movesRows: boolean;
  live: boolean;
  watermark?: number;
  lastGoodSync?: number;
  staleAfter?: number;
  /** For each reconcile that has a schedule. */
  reconciles: { name: string; lastGood?: number; within: number }[];
  verdict?: Verdict;
  /** Bills that a job found unequal, or could not prove, and no job has found right since. */
  differences: { differing: number; unproven: number; examples: string[] };
  /** `alarming` leaves out those that were accepted, and rows that are only just late. */
  letters: { open: number; accepted: number; alarming: number; examples: string[] };
  /** The steps for which Kingdee gives no rows at all. */
  noRows: string[];
  absentFields: string[];
  /** Those of them whose columns hold values. */
  lostFields: string[];
  /** What is worth knowing, and no problem. */
  remarks: string[];
  /** Why a keep-alive's last call failed. */
  callFault?: string;
  pausedSchedules: string[];
  /** How long a worker may take to be restarted with a new config. */
  restartWithin: number;
}

export interface Problem {
  kind: ProblemKind;
  message: string;
  /** Nobody needs a notice: it is expected, is being seen to, or follows from another problem. */
  quiet?: boolean;
}

export type Phase = 'new' | 'backfilling' | 'verifying' | 'live';

/** Times are ISO 8601 in UTC. */
export interface StrategyStatus extends Omit<OwnerRecord, 'backfill' | 'failures' | 'shown'> {
  phase: Phase;
  watermark?: string;
  lastGoodSync?: string;
  /** The last verdict, but never better than what is known to be wrong now. */
  lastVerification?: Verdict;
  /** The gravest problem, if the strategy's work or its table is wrong. */
  failing?: string;
  problems: string[];
  openDeadLetters: number;
  acceptedDeadLetters: number;
  /** Temporal Schedules that someone paused, which is not the same as pausing the strategy. */
  pausedSchedules: string[];
  /** Optional fields that the tenant lacks. */
  absentFields: string[];
  remarks: string[];
}

/** A job that has backed off this often in a row is an outage, not a blip. */
const ATTEMPTS_BEFORE_FAILING = 3;
const FAILING: ProblemKind[] = ['failing', 'differs', 'overdue'];

export const NO_ROWS = "Kingdee gives no rows at all, as after a lost permission. Check the Kingdee user's rights";

export const describeLostFields = (fields: string[]): string =>
  `Kingdee no longer gives ${fields.join(', ')}, so the table keeps the old values. ` +
  "Restore the field or the Kingdee user's right to it, or drop its column from the config.";

/** Gravest first. With none, the strategy is healthy. */
export function judgeHealth(record: OwnerRecord, facts: Facts, now: number): Problem[] {
  const failing = whatFails(record, facts, now).map((message): Problem => ({ kind: 'failing', message }));
  return [...failing, ...whatIsUnequal(record, facts), ...whatIsLate(record, facts, now, failing.length > 0)];
}

function whatFails({ jobs, failures }: OwnerRecord, facts: Facts, now: number): string[] {
  const stuck = jobs.flatMap(({ retrying }) => {
    const overdue = retrying?.fault === 'Outdated' && now - Date.parse(retrying.since) > facts.restartWithin;
    return retrying && (overdue || retrying.attempts >= ATTEMPTS_BEFORE_FAILING) ? retrying.error : [];
  });
  const unsaid = (kind: string): boolean => failures.every((failure) => failure.kind !== kind);
  const messages = [
    ...stuck,
    ...failures.map(({ message }) => message),
    facts.callFault,
    facts.noRows.length > 0 && unsaid('NoRows') && `${NO_ROWS}. If it is truly empty, sync with --allow-empty.`,
    facts.lostFields.length > 0 && unsaid('FieldLost') && describeLostFields(facts.lostFields),
  ];
  return [...new Set(messages.flatMap((message) => message || []))];
}

function whatIsUnequal({ strategy, failures }: OwnerRecord, { differences, letters, live }: Facts): Problem[] {
  const problems: Problem[] = [];
  const bills = differences.differing + differences.unproven;
  if (bills > 0) {
    const what = differences.differing > 0 ? 'Differs from Kingdee' : 'Unproven';
    problems.push({
      kind: 'differs',
      message: `${what} in ${plural(bills, 'bill')}: ${listed(differences.examples, bills)}. Run: kdflow reconcile ${strategy}`,
      quiet: !live || failures.some(({ kind }) => kind === 'RemovalRefused'),
    });
  }
  if (letters.alarming > 0) {
    const message = `${plural(letters.alarming, 'dead letter')}: ${listed(letters.examples, letters.alarming)}. See: kdflow dead-letters ${strategy}`;
    // Each job announces its own new ones.
    problems.push({ kind: 'dead-letters', message, quiet: true });
  }
  return problems;
}

function whatIsLate({ strategy, paused, jobs, backfill }: OwnerRecord, facts: Facts, now: number, failing: boolean) {
  const { live, lastGoodSync, staleAfter } = facts;
  const problems: Problem[] = [];
  const quietWhile = (kind: string): boolean =>
    failing ||
    paused !== undefined ||
    jobs.some((job) => (job.kind === kind || job.kind === 'backfill') && job.retrying?.fault !== 'Waiting');
  for (const { name, lastGood = now, within } of live ? facts.reconciles : []) {
    if (now - lastGood <= within) continue;
    const message = `No ${name} has succeeded for ${duration(now - lastGood)}. Run: kdflow reconcile ${strategy}`;
    problems.push({ kind: 'overdue', message, quiet: quietWhile('reconcile') });
  }
  if (!live && (staleAfter !== undefined || lastGoodSync !== undefined)) {
    const message = backfill?.begun
      ? 'Its backfill has not finished yet.'
      : `It ${lastGoodSync ? 'needs a new backfill' : 'has never been loaded'}. Run: kdflow backfill ${strategy}`;
    problems.push({ kind: 'never-loaded', message, quiet: true });
  } else if (staleAfter !== undefined && lastGoodSync !== undefined && now - lastGoodSync > staleAfter) {
    const message = `Stale: no good sync for ${duration(now - lastGoodSync)}.`;
    problems.push({ kind: 'stale', message, quiet: quietWhile('sync') });
  }
  return problems;
}

export const isFailing = ({ kind }: Problem): boolean => FAILING.includes(kind);

export function statusOf(record: OwnerRecord, facts: Facts, now: number): StrategyStatus {
  const { strategy, paused, jobs, backfill, lastReplay, ignoredSignals } = record;
  const { live, watermark, lastGoodSync, letters, pausedSchedules, absentFields, remarks } = facts;
  const problems = judgeHealth(record, facts, now);
  return {
    strategy,
    phase: backfill && (backfill.begun || !live) ? backfill.phase : live ? 'live' : 'new',
    paused,
    jobs,
    watermark: watermark === undefined ? undefined : iso(watermark),
    lastGoodSync: lastGoodSync === undefined ? undefined : iso(lastGoodSync),
    lastVerification: standingVerdict(facts),
    failing: problems.find(isFailing)?.message,
    problems: problems.map(({ kind, message }) => (kind === 'failing' ? `Failing: ${message}` : message)),
    openDeadLetters: letters.open,
    acceptedDeadLetters: letters.accepted,
    ...{ pausedSchedules, absentFields, remarks, lastReplay, ignoredSignals },
  };
}

/** A narrower or earlier success never hides a known problem. */
function standingVerdict({ verdict, differences, letters, noRows, lostFields }: Facts): Verdict | undefined {
  const doubts = differences.unproven + letters.alarming + noRows.length + lostFields.length;
  const outcome = differences.differing > 0 ? 'differs' : doubts > 0 ? 'unproven' : undefined;
  if (!verdict || !outcome || verdict.outcome === outcome || verdict.outcome === 'differs') return verdict;
  const summary = `It ${outcome === 'differs' ? 'differs' : 'is unproven'}, for reasons outside its last comparison.`;
  return { ...verdict, outcome, summary };
}

/** Changes when the owner has something new to show or tell that none of its own jobs caused. */
export function outlookOf(record: OwnerRecord, facts: Facts, now: number): string {
  const problems = judgeHealth(record, facts, now).map(({ kind, quiet }) => (quiet ? `(${kind})` : kind));
  return [...problems, facts.letters.open, facts.letters.accepted, ...facts.pausedSchedules].join();
}
