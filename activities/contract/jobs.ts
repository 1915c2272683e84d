// A job as people ask for it, and as it ends. All of this enters workflow history: ids and counts, never rows.
import type { Timing } from '../../strategies/model.js';
import { anyDifference, type Counts } from './counts.js';
import type { FaultReport } from './faults.js';
import type { Window } from './ranges.js';
import type { Verdict } from './verdict.js';

export const JOB_KINDS = ['backfill', 'sync', 'verify', 'reconcile', 'replay', 'prove', 'undo'] as const;
export type JobKind = (typeof JOB_KINDS)[number];

/** What someone asked for, checked, with dates in Kingdee's time. */
export interface JobRequest extends Window {
  kind: JobKind;
  /** A window of the last so many days. */
  days?: number;
  /** `YYYY-MM`, where the window is that month of business dates. */
  month?: string;
  /** The columns that a proof groups its totals by, in place of the strategy's. */
  groupBy?: string[];
  /** What comes before a proof: a sync unless this is false, and with `repair` a reconcile of its month. */
  sync?: boolean;
  repair?: boolean;
  /** Names a list of bill numbers in the hub. */
  billList?: string;
  deadLetters?: boolean;
  /** The job that an undo puts back. */
  undone?: string;
  allowDeletes?: boolean;
  allowEmpty?: boolean;
  dryRun?: boolean;
  /** Run outside the connection's heavy hours too. */
  now?: boolean;
  /** Ignore the checkpoint of an earlier job that failed or was cancelled. */
  restart?: boolean;
  /** A sync that only the trigger, a fast schedule or a follower's mirror asked for. It may leave out the costly checks. */
  light?: boolean;
  /** A reconcile after a config change, which expects most rows to differ and so writes at first sight. */
  reload?: boolean;
}

export const hasWindow = ({ from, to, days }: JobRequest): boolean => Boolean(from || to || days);

/** A workflow that waits for a job. */
export interface Requester {
  /** Tells this request from an earlier one under the same workflow id. */
  ticket: string;
  workflowId: string;
  scheduled: boolean;
}

/** The version of the owner's state. Each has a step in `admin/apply/upgrade/` that leads to it. */
export const OWNER_VERSION = 3;

/** The version of the requests that an owner takes. It is raised only if an older `Ask` would be misread. */
export const ASK_VERSION = 2;

export interface Ask {
  version: number;
  request: JobRequest;
  requester: Requester;
}

/** A reading of Kingdee's clock. */
export interface Clock {
  /** Epoch milliseconds. */
  at: number;
  /** How far it was ahead of the hub's. When this falls, Kingdee's clock has been put back. */
  ahead: number;
}

/** What workflows need to know of a strategy. */
export interface Plan {
  steps: string[];
  /** Whether a sync can ask for changes. If not, it reads everything. */
  incremental: boolean;
  /** Whether its schedule starts syncs more often than they count. */
  hasFastSchedule?: boolean;
  /** False for a keep-alive, which has no jobs for its owner to run. */
  movesRows: boolean;
  /** A push or a copy, which reads the hub. Only a copy can be compared with it. */
  follows: boolean;
  copies?: boolean;
  /** Its target is someone else's table, which is examined before a backfill. */
  writesBack: boolean;
  live: boolean;
  /** Every change that Kingdee stamped before this is in the target. */
  watermark?: Clock;
  /** Changes whenever `apply` changes what the target should hold. */
  revision: string;
  /** Whether the whole target has been written under this revision. */
  filled: boolean;
  /** Whether its reload need only read the fields of some columns. */
  onlyNewColumns: boolean;
  timing: Timing;
  /** Whether the search attributes are registered. */
  searchable: boolean;
}

export interface JobResult {
  strategy: string;
  kind: JobKind;
  /** Absent if no job was started. */
  job?: string;
  outcome: 'done' | 'failed' | 'cancelled' | 'skipped';
  summary: string;
  /** Of a verify, a reconcile or a proof that is done. */
  verdict?: Verdict;
  /** Why it failed or was skipped, for any language. Its message is the summary. */
  fault?: Omit<FaultReport, 'message'>;
  counts: Counts;
  notes: string[];
}

/** What a result says of a fault. */
export const becauseOf = ({
  kind,
  message,
  system,
  symptom,
  reason,
}: FaultReport): Pick<JobResult, 'summary' | 'fault'> => ({
  summary: message,
  fault: { kind, system, symptom, reason },
});

/** Whether a job did what was asked, and found nothing wrong. */
export function isSuccess({ kind, outcome, verdict, counts }: JobResult): boolean {
  if (counts.leftAlone) return false;
  // A requester may still hold a result from 0.1.0, which has no verdict.
  return outcome === 'done' && (verdict ? verdict.outcome === 'equal' : kind !== 'verify' || !anyDifference(counts));
}

export interface Run extends JobResult {
  job: string;
  startedAt: number;
  endedAt: number;
}
