// What the owner has yet to hand out. Like its state, this survives continue-as-new.
import type { JobResult, Plan, Requester, Run } from '../../activities/contract/jobs.js';
import type { Notice } from '../../activities/contract/notices.js';
import type { OwnerState } from '../../activities/contract/owner.js';

export interface Outbox {
  results: { requester: Requester; result: JobResult }[];
  /** For the run log. */
  runs: Run[];
  /** Someone wants another login after a refused one. */
  allowLogin: boolean;
  /** Recently answered tickets, so that an ask that crossed its result starts no second job. */
  answered: string[];
}

/** All that the owner's rules work on. They are plain functions, with no I/O. */
export interface Desk {
  state: OwnerState;
  outbox: Outbox;
  plan: Plan;
  newId(): string;
}

/** Bounds on what waits for a hub or a webhook that is away. */
const MOST = { runs: 50, notices: 20, tickets: 100 };
const LONGEST_NOTICE = 1000;

export const newOutbox = (): Outbox => ({ results: [], runs: [], allowLogin: false, answered: [] });

export function answer({ outbox }: Desk, requester: Requester, result: JobResult): void {
  outbox.results.push({ requester, result });
  outbox.answered = [...outbox.answered, requester.ticket].slice(-MOST.tickets);
}

export function logRun({ outbox }: Desk, run: Run): void {
  outbox.runs = [...outbox.runs, run].slice(-MOST.runs);
}

/** Notices wait in the state, which the hub has a copy of, so they outlive an owner that is terminated. */
export function tell({ state, plan }: Desk, event: Notice['event'], text: string): void {
  if (!plan.notifies) return;
  const message = text.slice(0, LONGEST_NOTICE).toWellFormed();
  state.notices = [...state.notices, { strategy: state.strategy, event, message, at: Date.now() }].slice(-MOST.notices);
}
