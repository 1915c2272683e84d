// PostgreSQL as the rest of kdflow sees it: all work is in transactions, and every wait has a deadline.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { PostgresConnection } from '../../../strategies/model.js';
import { duration } from '../../contract/words.js';
import { shareOut, type Share } from '../shares.js';
import { Connection } from './connection.js';
import { postgresFault, unavailable } from './errors.js';

export interface Postgres {
  /**
   * Each lane is sure of one connection, so a locked table holds up no other. Once `signal` aborts, waits and
   * statements fail with its reason, and nothing more commits. A COMMIT that is already under way is waited for.
   */
  transaction<T>(work: (tx: Connection) => Promise<T>, options?: { lane?: string; signal?: AbortSignal }): Promise<T>;
  close(): void;
}

const SPARE_CONNECTIONS = 8;
const TIME_TO_LOG_IN = { least: 3000, most: 10_000 };

export const quoteName = (name: string): string => pg.escapeIdentifier(name);

/** Either side ends a connection that is silent for `silenceLimit`. That frees the locks of a frozen worker. */
export function openPostgres(settings: PostgresConnection, silenceLimit: number): Postgres {
  const all = new Set<Connection>();
  const idle = new Set<Connection>();
  const lanes = new Map<string, Share>();
  const takeTurn = shareOut(SPARE_CONNECTIONS);
  const [quiet, patience] = [silenceLimit / 3, 2 * silenceLimit];
  let closed: Error | undefined;

  // Set for each transaction, so that they hold behind a pooler too. A lock is waited for a little longer than a frozen
  // worker can hold one. By the statistics of a growing table, a long list of keys would be found by a full scan.
  const begin = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL DateStyle = ISO;
    SET LOCAL idle_in_transaction_session_timeout = ${Math.ceil(silenceLimit)};
    SET LOCAL lock_timeout = ${Math.ceil(silenceLimit) + 1000}; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
    ${settings.schema ? `SET LOCAL search_path = ${quoteName(settings.schema)}` : ''}`;

  /** The work has `connection` alone, and the same deadline as its login. */
  async function logIn<T>(connection: Connection, work: () => Promise<T>): Promise<T> {
    const limit = Math.min(Math.max(silenceLimit, TIME_TO_LOG_IN.least), TIME_TO_LOG_IN.most);
    const timer = setTimeout(() => connection.cut(unavailable(settings, `no answer in ${duration(limit)}.`)), limit);
    try {
      await connection.logIn();
      return await work();
    } finally {
      clearTimeout(timer);
    }
  }

  /** Asks about the running statement of `other`. On a new connection, since the old may all be silent. */
  async function ask(other: Connection, question: string): Promise<boolean> {
    const connection = new Connection(settings);
    const sql = `SELECT ${question} FROM pg_stat_activity WHERE state = 'active' AND starts_with(query, $1)`;
    const rows = await logIn(connection, () => connection.send(sql, [other.tag])).catch(() => []);
    connection.end();
    return rows[0]?.[0] === 't';
  }

  /** Also on the server, where a statement that waits for a lock would keep the locks that it has. */
  function abandon(connection: Connection, reason: Error): void {
    const wasRunning = connection.busy;
    connection.cut(reason);
    if (wasRunning && !closed) void ask(connection, 'pg_terminate_backend(pid)');
  }

  /** Until an answer comes. A statement may take as long as it likes, while the server says that it is working on it. */
  async function watch(connection: Connection): Promise<void> {
    const moved = (): number => connection.socket.bytesRead + connection.socket.bytesWritten;
    const before = moved();
    const isSilent = (): boolean => !connection.ended && moved() === before;
    for (let aliveAt = performance.now() - quiet; isSilent(); await sleep(quiet, undefined, { ref: false })) {
      if (await ask(connection, "wait_event_type IS DISTINCT FROM 'Client'")) aliveAt = performance.now();
      if (isSilent() && performance.now() - aliveAt >= silenceLimit) {
        abandon(connection, unavailable(settings, `a connection was silent for ${duration(silenceLimit)}.`));
      }
    }
  }

  function keep(connection: Connection): void {
    connection.socket.setTimeout(quiet).on('timeout', () => {
      if (connection.ended) return;
      if (connection.busy) void watch(connection);
      else if (idle.has(connection)) connection.end();
      else connection.send('').catch(() => undefined);
    });
  }

  async function run<T>(work: (tx: Connection) => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (closed) throw closed;
    for (const known of all) if (known.ended) [all, idle].forEach((set) => set.delete(known));
    // The latest, so that the others come to be closed.
    const connection = [...idle].at(-1) ?? new Connection(settings);
    const onAbort = (): void => abandon(connection, signal!.reason as Error);
    signal?.throwIfAborted();
    signal?.addEventListener('abort', onAbort);
    try {
      all.add(connection);
      if (!idle.delete(connection)) await logIn(connection, () => Promise.resolve(keep(connection)));
      await connection.send(begin);
      const result = await work(connection);
      signal?.removeEventListener('abort', onAbort);
      // A COMMIT alone would roll a failed transaction back, and say nothing.
      await connection.send('SELECT 1; COMMIT');
      idle.add(connection);
      return result;
    } catch (error) {
      connection.end();
      throw error;
    } finally {
      signal?.removeEventListener('abort', onAbort);
    }
  }

  return {
    async transaction(work, { lane = '', signal } = {}) {
      if (!lanes.has(lane)) lanes.set(lane, { own: 1, borrows: true, inUse: 0 });
      const endTurn = await takeTurn(lanes.get(lane)!, patience, signal);
      if (endTurn) return run(work, signal).finally(endTurn);
      const cause = 'A table may be locked, or the server overloaded. pg_stat_activity lists the sessions.';
      throw postgresFault(
        settings,
        'Unavailable',
        `its connections have been busy for ${duration(patience)}. ${cause}`,
      );
    },
    close() {
      closed ??= unavailable(settings, 'kdflow is closing its connections.');
      for (const connection of all) connection.end();
    },
  };
}
