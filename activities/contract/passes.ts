// A pass is one step of a job: what it selects in Kingdee, how it writes that, and what it checks afterwards.
import type { Counts } from './counts.js';
import type { Clock, JobRequest } from './jobs.js';
import type { KeyRange, Window } from './ranges.js';
import type { Verdict } from './verdict.js';

/**
 * - `write`: make the target equal to these bills.
 * - `compare`: change nothing, and suspect the bills that differ.
 * - `report`: change nothing, and note each difference.
 * - `repair`: note each difference, and write it.
 * - `findLosses`: change nothing, and show the guard which rows Kingdee no longer gives.
 */
export type WriteMode = 'write' | 'compare' | 'report' | 'repair' | 'findLosses';

export interface Pass<Select extends string = string, Check extends string = string, Action extends string = string> {
  /** What people see it called. */
  title: string;
  /** Names one of the pipeline's selections. Without it, the pass has no batches. */
  select?: Select;
  write?: WriteMode;
  /** Names the pipeline's checks to run after the batches, in order. Those in a list of their own run side by side. */
  checks?: (Check | Check[])[];
  /** Names the pipeline's actions to take, in order, once the checks have passed. */
  actions?: Action[];
  /** What an earlier pass found, for the selection or the checks to go by. */
  since?: Clock;
  window?: Window;
  /** The keys to read; for a count, those that were read after the last one. */
  keyScan?: KeyScan;
  cursor?: number;
  /** In place of the job's own, for a pass that covers more than was asked for. */
  request?: JobRequest;
  /** Forgets which bills the job has seen, so that none is taken for present on an earlier pass's word. */
  newLists?: boolean;
  /** Its result still holds when a job is started again after the guard stopped it. */
  keepOnRestart?: boolean;
  /** Its checks only touch the hub's own tables, so they are not worth a trip through Temporal. */
  quick?: boolean;
  /** Fails when nearly all rows are rejected for one reason. */
  stopIfMostlyRejected?: boolean;
}

/** A pass, and whose it is. */
export interface PassInput extends Pass {
  strategy: string;
  /** A write from an older epoch aborts. */
  epoch: number;
  step: number;
  job: string;
  /** Numbers the job's lists of bills in the hub, so that a new list never has to clear an old one. */
  round: number;
  request: JobRequest;
  /** Whether it may use the calls that are kept for syncs. */
  urgent: boolean;
  /** Whether it is the first in its step to read bills. */
  first: boolean;
  /** For an activity that writes to the hub with no batch. It is counted as one, under this name. */
  countAs?: string;
}

export interface OpenedPass {
  window: Window;
  ranges: KeyRange[];
  /** How many rows the pass should read, if that is known. */
  expected?: number;
  /** How many rows make a full batch. */
  batchRows: number;
}

/** What one fetch reads: the start of a range, until it has about so many rows. */
export interface Portion extends KeyRange {
  rows: number;
}

export interface Fetched {
  /** Absent when there was nothing to stage. */
  batch?: string;
  /** The task queue of the worker that holds it. */
  queue?: string;
  rows: number;
  /** The last bill in the batch. */
  after?: string;
  done: boolean;
  /** Before the first call. */
  clock?: Clock;
}

/** What a pass's batches came to, for its checks. */
export interface PassTotals {
  window: Window;
  rows: number;
  clock?: Clock;
  /** The whole job's so far, and when it began. */
  counts: Counts;
  startedAt: number;
  /** Whether the job has written any row in this step. */
  wrote: boolean;
  /** How many batches this slice has written. A hub that holds fewer has lost some. */
  batches: number;
}

/** Which keys to read, since the counts differ or cannot be had. */
export interface KeyScan {
  window?: Window;
  /** Only those of the ranges in which the counts differ. */
  search?: boolean;
  /** They are many, and so are read in parallel. */
  split?: boolean;
  /** How the counts differed, and for how many rounds they have differed just so. */
  difference?: string;
  rounds?: number;
  /** It found bills to read again, so the same difference afterwards may be a new one. */
  found?: boolean;
  /** There is no count to check it by afterwards. */
  last?: boolean;
}

/** What a check found. */
export interface Checked {
  /** Kingdee gives no rows at all, and nobody has said that this is right. */
  empty?: boolean;
  /** Whether Kingdee's count agrees with the rows read. */
  agrees?: boolean;
  /** Kingdee's clock was put back, so changes must be read again from here; `null` is from the start. */
  againSince?: Clock | null;
  scan?: KeyScan;
  /** The counts allowed for bills that are about to be read again, so they must be compared once more. */
  provisional?: boolean;
  /** For a push or a copy: the end of the journal that it follows, and the window whose bills were listed. */
  cursor?: number;
  covered?: Window;
  verdict?: Verdict;
  counts?: Counts;
  notes?: string[];
}

export interface ClosedPass extends Checked {
  /** How many bills wait to be read again by id, and how many rows for the guard. */
  suspects: number;
  removals: number;
}

export interface PassResult extends Pick<
  ClosedPass,
  'empty' | 'agrees' | 'againSince' | 'scan' | 'provisional' | 'cursor' | 'covered' | 'suspects' | 'removals'
> {
  window: Window;
  clock?: Clock;
  /** How many rows it read, and how many the job has found different so far. */
  rows: number;
  different: number;
}

export interface Checkpoint {
  revision: string;
  startedAt: number;
  /** The strategy's when the job began. */
  watermark?: Clock;
  /** The passes that are over, in order. */
  done: DonePass[];
  /** The pass under way, or the next. */
  step: number;
  round: number;
  pass?: Pick<Pass, 'title' | 'write'>;
  scan?: ScanProgress;
  /** What another release had loaded, whose passes were others. Each step's load goes on from its own. */
  loads?: Load[];
  /** The highest round so far. */
  rounds: number;
  batches: number;
  counts: Counts;
  /** The last step in which a row was written. */
  wroteIn?: number;
  notes: string[];
  verdict?: Verdict;
  finished: boolean;
}

/** How far a step's load has come, and the round of its lists. */
export interface Load {
  step: number;
  round: number;
  scan: ScanProgress;
}

export interface DonePass extends Pick<Pass, 'title' | 'keepOnRestart'> {
  readBills: boolean;
  step: number;
  round: number;
  result: PassResult;
}

export interface ScanProgress extends OpenedPass {
  /** A range's `after` advances only once a write has committed. */
  ranges: (KeyRange & { rows?: number; done?: boolean })[];
  rows: number;
  clock?: Clock;
  /** Milliseconds spent scanning, without pauses and back-offs. */
  elapsed: number;
}

/** How far the hub has been written. One that is found short of this was restored from a backup. */
export interface HubPosition {
  epoch: number;
  /** Those of all earlier epochs, and those of this one. */
  earlier?: number;
  batches: number;
}

export function newCheckpoint(revision: string, watermark?: Clock, round = 0): Checkpoint {
  const progress = { done: [], step: 0, round, rounds: round, batches: 0, finished: false };
  return { revision, startedAt: Date.now(), watermark, ...progress, counts: {}, notes: [] };
}
