import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Budget, Budgeted } from './budget.js';
import { LoginRefused } from './faults.js';
import { requireNotQuiet } from './hours.js';
import { isRetryAfter, retryAfter } from './retry-after.js';

const MINUTE = 60_000;

/** A budget kept in this process alone, for commands that run without the hub. */
export function localBudget(connection: Budgeted): Budget {
  const sessions = new PQueue({ concurrency: connection.sessions });
  const logins = new PQueue({ concurrency: 1 });
  /** When the latest calls began, oldest first. */
  const calls: number[] = [];
  let heldUntil = 0;
  let refusal: LoginRefused | undefined;

  const keepQuiet = (): void => void (connection.type !== 'http' && requireNotQuiet(connection));

  async function pace(signal?: AbortSignal): Promise<void> {
    for (;;) {
      signal?.throwIfAborted();
      keepQuiet();
      const now = performance.now();
      // Half at a time, since taking one from the front moves all the rest.
      const half = calls.length >> 1;
      if (half > 0 && calls[half]! + MINUTE <= now) calls.splice(0, half);
      const oldest = calls.at(-connection.callsPerMinute);
      const wait = Math.max(heldUntil, oldest === undefined ? 0 : oldest + MINUTE) - now;
      if (wait <= 0) {
        calls.push(now);
        return;
      }
      if (isRetryAfter(connection, wait)) throw retryAfter(connection, wait);
      await sleep(wait, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }

  return {
    withSession: (work, signal) => sessions.add(async () => (keepQuiet(), work(() => pace(signal))), { signal }),
    login: (attempt) =>
      logins.add(async () => {
        if (refusal) throw refusal;
        try {
          return await attempt();
        } catch (error) {
          if (error instanceof LoginRefused) refusal = error;
          throw error;
        }
      }),
    holdOff(milliseconds) {
      heldUntil = Math.max(heldUntil, performance.now() + milliseconds);
      return Promise.resolve();
    },
  };
}
