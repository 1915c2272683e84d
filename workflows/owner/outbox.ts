// What the owner has yet to hand out. Like its state, this survives continue-as-new.
import type { ActionNews } from '../../activities/contract/actions.js';
import type { JobResult, Plan, Requester, Run } from '../../activities/contract/jobs.js';
import type { OwnerCopy, OwnerRecord, OwnerState } from '../../activities/contract/owner.js';

export interface Outbox {
  results: { requester: Requester; result: JobResult }[];
  /** For the run log. */
  runs: Run[];
  /** For the record of actions. */
  actions: ActionNews[];
  /** Someone wants another login after a refused one. */
  allowLogin: boolean;
  /** Recently answered tickets, so that an ask that crossed its result starts no second job. */
  answered: string[];
}

/** All that the owner's rules work on. They are plain functions, with no I/O. */
export interface OwnerContext {
  state: OwnerState;
  outbox: Outbox;
  plan: Plan;
  newId(): string;
}

/** Bounds on what waits for a hub that is away. */
const MOST = { runs: 50, actions: 50, tickets: 100 };

export const newOutbox = (): Outbox => ({ results: [], runs: [], actions: [], allowLogin: false, answered: [] });

export function copyOf({ state, outbox }: OwnerContext, record: OwnerRecord): OwnerCopy {
  // Never earlier than the last, though the clock may have been put back.
  state.savedAt = Math.max(Date.now(), (state.savedAt ?? 0) + 1);
  return { state, record, runs: [...outbox.runs], actions: [...outbox.actions] };
}

export function answer({ outbox }: OwnerContext, requester: Requester, result: JobResult): void {
  outbox.results.push({ requester, result });
  outbox.answered = [...outbox.answered, requester.ticket].slice(-MOST.tickets);
}

export function logAction({ outbox }: OwnerContext, news: ActionNews): void {
  outbox.actions = [...outbox.actions, news].slice(-MOST.actions);
}

export function logRun({ outbox }: OwnerContext, run: Run): void {
  outbox.runs = [...outbox.runs, run].slice(-MOST.runs);
}
