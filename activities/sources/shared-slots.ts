// A connection's `sessions`, as named locks in the hub. MySQL frees those of a worker that has gone silent.
import { setTimeout as sleep } from 'node:timers/promises';
import { countOf, type Database, type Session } from '../databases/mysql/database.js';
import { lockName, takeLock } from '../databases/mysql/locks.js';

/** For a slot that another worker frees. One that this worker frees is taken at once. */
const LOOK_FOR_A_SLOT_EVERY = 25;

export interface Slot {
  /** The one that holds the lock. */
  session: Session;
  /** By the monotonic clock. The lock was not taken before then. */
  takenAt: number;
  release(): Promise<void>;
  /** Closes the session, which frees the lock without waiting for a hub that may be silent. */
  drop(): void;
}

/** `whenNext` is awaited once nobody is ahead in line, and before a slot is looked for. */
export type TakeSlot = (whenNext: (session: Session) => Promise<void>, signal?: AbortSignal) => Promise<Slot>;

export function sharedSlots(db: Database, account: string, sessions: number): TakeSlot {
  const turnstile = lockName(db, account, 'turnstile');
  const locks = Array.from({ length: sessions }, (_, slot) => lockName(db, account, slot));
  const take = (lock: string, index: number): string =>
    `WHEN GET_LOCK('${lock}', 0) THEN ${index} + RELEASE_LOCK('${turnstile}')`;
  const takeAny = `SELECT CASE ${locks.map(take).join(' ')} END`;
  let onSlotFreed: (() => void) | undefined;

  async function findFree(session: Session, signal?: AbortSignal): Promise<{ lock: string; takenAt: number }> {
    for (;;) {
      const freed = new Promise<void>((resolve) => (onSlotFreed = resolve));
      const takenAt = performance.now();
      const lock = locks[(await countOf(session, takeAny)) - 1];
      if (lock) return { lock, takenAt };
      await Promise.race([freed, sleep(LOOK_FOR_A_SLOT_EVERY)]);
      signal?.throwIfAborted();
    }
  }

  return (whenNext, signal) =>
    new Promise((resolve, reject) => {
      const ended = db.session(async (session) => {
        // Whoever is next holds the turnstile, so a worker that has just freed a slot queues behind them.
        await takeLock(session, turnstile, signal);
        await whenNext(session);
        const { lock, takenAt } = await findFree(session, signal);
        await new Promise<void>((finish, fail) =>
          resolve({ session, takenAt, release: () => (finish(), ended), drop: () => fail(new Error('Dropped')) }),
        );
        await session.run('DO RELEASE_LOCK(?)', [lock]);
        onSlotFreed?.();
      });
      ended.catch(reject);
    });
}
