// A slow batch is progress too, for as long as its calls are answered.
import { AsyncLocalStorage } from 'node:async_hooks';

const listeners = new AsyncLocalStorage<() => void>();

export const noteAnswered = (): void => listeners.getStore()?.();

/** Runs `work`, and reports its calls' answers, at most once in `every` milliseconds. Most work ends before the first. */
export function reportingAnswers<T>(every: number, report: () => Promise<unknown>, work: () => Promise<T>): Promise<T> {
  let reportedAt = performance.now();
  return listeners.run(() => {
    if (performance.now() - reportedAt < every) return;
    reportedAt = performance.now();
    // The work must neither wait for it nor fail by it.
    report().catch(() => undefined);
  }, work);
}
