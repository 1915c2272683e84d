// Tries a single call again, so that a brief fault costs that call and not the step that it is part of.
import pRetry from 'p-retry';
import { noteAnswered } from '../runtime/answers.js';
import { Fault } from '../runtime/fault.js';
import { LoginFailure, SessionLost } from './faults.js';

const RETRIES = 3;
const FIRST_RETRY = 100;
/** After this long a fault is left to the job, which can show it. */
const PATIENCE = 10_000;
/** The first retry is made however slow the call was, unless Kingdee asks for a longer wait than this. */
const LONGEST_FIRST_WAIT = 60_000;

/** Attempts are numbered from 1. The budget keeps a wait that Kingdee has asked for. */
export async function withRetries<T>(call: (attempt: number) => Promise<T>, signal?: AbortSignal): Promise<T> {
  const began = performance.now();
  signal?.throwIfAborted();
  const first = call(1);
  // Setting up the retries takes a tenth as long as a quick receiver's whole call, so it waits for a failure.
  const answer = await first.catch(() => retry((attempt) => (attempt === 1 ? first : call(attempt)), began, signal));
  signal?.throwIfAborted();
  noteAnswered();
  return answer;
}

function retry<T>(call: (attempt: number) => Promise<T>, began: number, signal?: AbortSignal): Promise<T> {
  return pRetry(call, {
    retries: RETRIES,
    minTimeout: FIRST_RETRY,
    signal,
    shouldRetry({ error, attemptNumber }) {
      // Each retry of these would be another login.
      if (error instanceof SessionLost || error instanceof LoginFailure) return false;
      if (!(error instanceof Fault && error.transient)) return false;
      const wait = error.retryAfter ?? 0;
      return attemptNumber === 1 ? wait <= LONGEST_FIRST_WAIT : performance.now() - began + wait < PATIENCE;
    },
  });
}
