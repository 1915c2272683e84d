import { setTimeout as sleep } from 'node:timers/promises';

/** The work goes on when its time is up, but nothing waits for it any more. */
export async function within<T>(time: number, work: Promise<T>, otherwise: () => T): Promise<T> {
  const over = new AbortController();
  return Promise.race([work, sleep(time, undefined, over).then(otherwise)]).finally(() => over.abort());
}
