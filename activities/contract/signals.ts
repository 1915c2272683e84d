// The names by which activities and commands reach a strategy's owner, and what they send.
import type { ActionRef } from './actions.js';

export const OWNER_TYPE = 'owner';

/** Owners and slices run on the task queue that is the config's, then this, then the release. */
export const RELEASE_MARK = '@release-';

export interface OwnerInput {
  strategy: string;
}

/** What a schedule gives its sync. With `askAgainAfter`, that can ask its owner without an activity. */
export interface TickInput {
  strategy: string;
  days?: number;
  askAgainAfter?: number;
}

/** With an `Ask`. */
export const ASK = 'kdflow.ask';
/** The hub has news that no job of the owner's made: `apply` has run, say, or a sync is overdue. */
export const REFRESH = 'kdflow.refresh';
/** To a push or a copy: its mirror's journal has grown. To a mirror: one of those has found the hub restored. */
export const FOLLOW = 'kdflow.follow';
/** With a `TriggerCall`. */
export const TRIGGER = 'kdflow.trigger';

export interface TriggerCall {
  /** False in a storm of calls, which the second looks alone serve. */
  atOnce: boolean;
  lookAgainAfter: number;
}

/** A signal's second argument, which people never give: where it was first sent, or who wants its answer. */
export interface Origin {
  /** A requester's. */
  ticket?: string;
  /** A slice's. */
  job?: string;
  /** A command's, for the update that fetches the answer. */
  command?: string;
  /** The console's, whose record gets the answer. */
  action?: ActionRef;
}
