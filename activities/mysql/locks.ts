// MySQL's named locks: shared by every worker, and freed when their holder's connection ends.
import { createHash } from 'node:crypto';
import { countOf, type Database, type Session } from './database.js';

/** Lock names are server-wide, and at most 64 characters. */
export function lockName(db: Database, ...parts: (string | number)[]): string {
  return `kdflow:${createHash('sha256')
    .update(JSON.stringify([db.name, ...parts]))
    .digest('hex')
    .slice(0, 40)}`;
}

export async function takeLock(session: Session, name: string, signal?: AbortSignal): Promise<void> {
  while ((await countOf(session, 'SELECT GET_LOCK(?, 2)', [name])) !== 1) signal?.throwIfAborted();
}

export function withLock<T>(db: Database, name: string, work: (session: Session) => Promise<T>): Promise<T> {
  return db.session(async (session) => {
    await takeLock(session, name);
    const result = await work(session);
    await session.run('DO RELEASE_LOCK(?)', [name]);
    return result;
  });
}
