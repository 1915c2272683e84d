// What an owner needs from whatever runs it: Temporal, or a plain loop in the tests.
import type { FaultReport } from '../../activities/contract/faults.js';
import type { StrategyStatus } from '../../activities/contract/health.js';
import type { Plan } from '../../activities/contract/jobs.js';
import type { Activities } from '../../activities/index.js';
import type { News, SliceProgress, Stop } from '../messages.js';
import type { SliceInput } from '../run-passes.js';

export interface OwnerHost {
  /** Each gets one short attempt. */
  chores: Activities;
  newId(): string;
  /** The deadline may be infinite. */
  waitFor(done: () => boolean, deadline: number): Promise<unknown>;
  sliceId(input: SliceInput): string;
  /** A slice's progress comes through `report`, or as a signal. */
  startSlice(input: SliceInput, report: (progress: SliceProgress) => void): Promise<StartedSlice>;
  /** False if the requester is gone. */
  tell(workflowId: string, news: News): Promise<boolean>;
  show(status: StrategyStatus, plan: Plan): void;
  /** A keep-alive's call, which nothing waits for. */
  callKingdee(strategy: string, plan: Plan): void;
  /** Whether the running slice must end soon, so that the owner can continue as new. */
  needsNewRun(): boolean;
  isCancelled(): boolean;
}

export interface SliceEnd {
  progress?: SliceProgress;
  fault?: FaultReport;
}

export interface StartedSlice {
  stop(how: Stop): unknown;
  /** Fails if the slice was cancelled or terminated. */
  ended: Promise<SliceEnd>;
}
