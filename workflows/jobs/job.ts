// What a job's function is given. It is run from the top in every slice, and each pass that is over returns at once.
import type { Clock, JobRequest, Plan } from '../../activities/contract/jobs.js';
import type { Pass, PassResult } from '../../activities/contract/passes.js';
import type { CheckName } from '../../activities/pipeline/close.js';
import type { SelectionName } from '../../activities/pipeline/selections.js';
import type { ACTIONS } from './actions.js';

export type JobPass = Pass<SelectionName, CheckName>;

export interface Step {
  /** Reads bills, or checks what has been read. */
  pass: (pass: JobPass) => Promise<PassResult>;
  do: (
    action: keyof typeof ACTIONS,
    given?: Pick<Pass, 'since' | 'window' | 'cursor' | 'request'>,
  ) => Promise<PassResult>;
}

/** Its own `pass` and `do` are for what concerns all of its steps. */
export interface Job extends Step {
  request: JobRequest;
  plan: Plan;
  /** The strategy's when the job began. */
  watermark?: Clock;
  /** A mirror has one. A write-back's are in order: transfer-in, then transfer-out. */
  steps: Step[];
}
