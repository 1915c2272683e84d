// What a target that follows mirrors adds: where it reads its bills, and how it finds those that it must read.
import type { JobRequest } from '../contract/jobs.js';
import type { Window } from '../contract/ranges.js';
import type { Database, Session } from '../databases/mysql/database.js';
import type { JobScope } from '../hub/bill-lists.js';
import type { AppliedStrategy } from '../hub/strategies.js';
import type { Source } from '../sources/source.js';
import type { Systems } from '../systems.js';
import type { Target } from './target.js';

export interface FollowerKind<S> {
  source(systems: Systems, strategy: S, signal?: AbortSignal, job?: ReadingJob): Source;
  survey(strategy: S, following: Following): Promise<Survey>;
}

/** The job whose suspects are read. */
export type ReadingJob = Pick<Following, 'scope' | 'fenced'>;

export interface Following {
  systems: Systems;
  hub: Database;
  signal: AbortSignal;
  scope: JobScope;
  applied: AppliedStrategy;
  request: JobRequest;
  mirrors: AppliedStrategy[];
  /** The job writes, and covers every change. */
  movesCursor: boolean;
  view?: ViewVersion;
  fenced: <T>(work: (tx: Session) => Promise<T>) => Promise<T>;
  withTarget: <T>(work: (target: Target, tx: Session) => Promise<T>) => Promise<T>;
}

/** How far a business view that kdflow ships has come. */
export interface ViewVersion {
  mark: string;
  /** The bills whose rows may have changed since an earlier mark. Undefined if any may have. */
  billsSince(mark: string): string[] | undefined;
}

export interface Survey {
  /** Where the job leaves the cursor. It is taken before any bill is read, so whatever commits later is after it. */
  cursor?: number;
  /** Queries for the bills that a sync must read. Absent if it must read them all. */
  changed?: string[];
  /** Those that the hub has under these numbers. */
  billsNumbered(tx: Session, numbers: string[]): Promise<{ key: string; number: string }[]>;
  /** Those of the hub, and those that only the target may have. */
  suspectEveryBill(window: Window): Promise<void>;
}
