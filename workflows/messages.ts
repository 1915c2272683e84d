import { defineQuery, defineSignal, defineUpdate } from '@temporalio/workflow';
import type { Text } from '../activities/contract/catalogue/text.js';
import type { StrategyStatus } from '../activities/contract/health.js';
import type { JobResult } from '../activities/contract/jobs.js';
import type { JobStatus } from '../activities/contract/owner.js';
import type { Checkpoint } from '../activities/contract/passes.js';

/** Their input is whatever was typed into the Temporal UI, so it is `unknown` until checked. */
export const SIGNALS_FOR_PEOPLE = {
  pause:
    'Pause the strategy at the next batch boundary. Optional input: {"reason":"month-end close","until":"2026-04-01 08:00","by":"your name"}',
  resume:
    'Lift the latest pause, retry at once, and allow another login after a refused one. Optional input: {"reason":"month-end close"} for that pause, or {"force":true} for all',
  replay:
    'Read bills from Kingdee again. Input: {"from":"2026-03-01","to":"2026-03-31"}, {"bills":["FBDC000123"]} or {"deadLetters":true}',
  cancel: "End this job; sent to the strategy's own workflow, the job that is running. No input",
  accept: 'Accept open dead letters as they stand. Input: {"all":true}, {"bills":["FBDC000123"]} or {"column":"FQty"}',
};
export type SignalForPeople = keyof typeof SIGNALS_FOR_PEOPLE;

export const statusQuery = defineQuery<StrategyStatus>('status');

// Between kdflow's own workflows, and from its command. The prefix keeps them apart in the UI's lists.
/** To the owner, with the ticket of a requester that was cancelled. */
export const withdrawSignal = defineSignal<[unknown]>('kdflow.withdraw');
/** To the owner, from its slice. */
export const progressSignal = defineSignal<[SliceProgress]>('kdflow.progress');
/** To a slice. */
export const stopSignal = defineSignal<[Stop]>('kdflow.stop');
/** To a requester. */
export const newsSignal = defineSignal<[News]>('kdflow.news');
/** To the owner: what came of the signal that a command sent. It answers once that has taken hold. */
export const answerUpdate = defineUpdate<Answer, [command: string]>('kdflow.answer');
/** To a requester: its news, once there is more than the caller has seen. */
export const watchUpdate = defineUpdate<Watched, [seen: string]>('kdflow.watch');

export interface SliceProgress {
  slice: string;
  checkpoint: Checkpoint;
  written: number;
}

/** `drain` finishes the batches under way, and `now` abandons them. */
export type Stop = 'drain' | 'now';

/** A refusal has its reason in every language. */
export type Answer = Said & ({ refused?: false } | { refused: true; said: Text });

interface Said {
  text: string;
  /** All was as asked already. */
  unchanged?: boolean;
  /** For the console: why not, or what else the person should know. */
  said?: Text;
}

/** A requester hears only of its own job. */
export interface News {
  ticket: string;
  job?: JobStatus;
  /** Why nothing is happening. */
  waiting?: string;
  timeZone?: string;
  result?: JobResult;
}

export interface Watched extends Omit<News, 'ticket' | 'result'> {
  seen: string;
}
