// MySQL's named locks: shared by every worker, and freed when their holder's connection ends.
import { createHash } from 'node:crypto';
import { duration } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import type { Database, Session, Stored } from './database.js';

/** Lock names are server-wide, and at most 64 characters. */
export function lockName(db: Database, ...parts: (string | number)[]): string {
  return `kdflow:${createHash('sha256')
    .update(JSON.stringify([db.name, ...parts]))
    .digest('hex')
    .slice(0, 40)}`;
}

/** Ten minutes by default: a holder may itself be waiting for its turn at Kingdee, or for a call that is slow. */
const TIMES_THE_PATIENCE = 10;

export async function takeLock(session: Session, name: string, signal?: AbortSignal): Promise<void> {
  const limit = TIMES_THE_PATIENCE * session.patience;
  for (const deadline = performance.now() + limit; performance.now() < deadline; signal?.throwIfAborted()) {
    const [row] = await session.rows<{ taken: Stored }>('SELECT GET_LOCK(?, 2) AS taken', [name]);
    if (row!.taken === null) throw new Fault('Unavailable', 'MySQL ended the wait for a named lock.');
    if (Number(row!.taken) === 1) return;
  }
  throw new Fault(
    'Unavailable',
    `Another kdflow command or worker has held a lock in MySQL for ${duration(limit)}. ` +
      `To find its session: SELECT IS_USED_LOCK('${name}');`,
  );
}

export function withLock<T>(
  db: Database,
  name: string,
  work: (session: Session) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return db.session(async (session) => {
    await takeLock(session, name, signal);
    const result = await work(session);
    await session.run('DO RELEASE_LOCK(?)', [name]);
    return result;
  });
}
