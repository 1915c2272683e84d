// A receiver that asks for a long wait gets it from the owner, which shows the wait and its cause.
import { duration } from '../contract/words.js';
import { MustWait } from '../runtime/fault.js';
import type { Budgeted } from './budget.js';
import { systemOf } from './faults.js';

/** `callsPerMinute` alone never makes a call wait this long. */
const LONGER_THAN_PACING = 65_000;

export const isRetryAfter = ({ type }: Budgeted, wait: number): boolean => type === 'http' && wait > LONGER_THAN_PACING;

export function retryAfter(connection: Budgeted, wait: number): MustWait {
  const message = `The receiver "${connection.name}" asked for a wait with Retry-After, of which ${duration(wait)} are left.`;
  return new MustWait(message, { why: 'retry-after', until: Date.now() + Math.ceil(wait) }, systemOf(connection));
}
