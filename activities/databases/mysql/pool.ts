// Opens connections, keeps those that are idle, and tells one that has gone silent from one whose statement is slow.
import { setTimeout as sleep } from 'node:timers/promises';
import type { MysqlConnection } from '../../../strategies/model.js';
import { duration } from '../../contract/words.js';
import { Connection } from './connection.js';
import { MysqlFault, unavailable } from './errors.js';

export interface Pool {
  take(signal?: AbortSignal): Promise<Connection>;
  giveBack(connection: Connection): void;
  /** Also on the server, where a statement that waits for a lock would keep the locks that it has. */
  abandon(connection: Connection, reason: Error): void;
  close(): Promise<void>;
}

const TIME_TO_LOG_IN = { least: 3000, most: 10_000 };
const TIME_TO_CLOSE = 2000;
/** Questions to the server that come this close together share a connection. */
const GATHER_FOR = 50;
/** How many times longer a statement is waited for when the server is there, but will not say what it is running. */
const BENEFIT_OF_DOUBT = 10;

export function openPool(settings: MysqlConnection, silenceLimit: number): Pool {
  const all = new Set<Connection>();
  const idle = new Set<Connection>();
  const abandoned: Connection[] = [];
  const quiet = silenceLimit / 3;
  let nextLook: Promise<string[]> | undefined;
  let closed: Error | undefined;

  /** A new connection, and its first use, under one deadline. */
  async function connect<T>(use: (connection: Connection) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const connection = new Connection(settings);
    all.add(connection);
    void connection.closed.then(() => [all, idle].forEach((set) => set.delete(connection)));
    const limit = Math.min(Math.max(silenceLimit, TIME_TO_LOG_IN.least), TIME_TO_LOG_IN.most);
    const timer = setTimeout(() => connection.cut(unavailable(settings, `no answer in ${duration(limit)}.`)), limit);
    const onAbort = (): void => connection.cut(signal!.reason as Error);
    signal?.addEventListener('abort', onAbort);
    try {
      await connection.loggedIn();
      return await use(connection);
    } catch (error) {
      connection.end();
      throw error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  async function prepare(connection: Connection): Promise<Connection> {
    const seconds = Math.ceil(silenceLimit / 1000);
    // Strict, so that nothing is cut silently. A lock is waited for a little longer than a frozen worker can hold one.
    // A long list of keys is planned by the index itself: by the statistics of a growing table, it would be a full scan.
    await connection.send({
      sql: `SET NAMES utf8mb4, SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1,
        sql_safe_updates = 0, sql_select_limit = DEFAULT, wait_timeout = ${seconds}, net_write_timeout = ${seconds},
        lock_wait_timeout = ${seconds + 1}, innodb_lock_wait_timeout = ${seconds + 1},
        eq_range_index_dive_limit = 0 /*M! , in_predicate_conversion_threshold = 0 */`,
    });
    // At the default level, parallel writers deadlock.
    await connection.send({ sql: 'SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED' });
    const [row] = await readOnPrimary<{ packet: string }>(connection, 'SELECT @@max_allowed_packet AS packet');
    if (closed) throw closed;
    connection.packetLimit = Number(row!.packet);
    connection.socket.setTimeout(quiet).on('timeout', () => {
      if (connection.ended) return;
      if (connection.busy) void watch(connection);
      else if (idle.has(connection)) connection.end();
      else connection.ping().catch(() => undefined);
    });
    return connection;
  }

  /** Until an answer comes. A statement may take as long as it likes, while the server says that it is running. */
  async function watch(connection: Connection): Promise<void> {
    const { bytesRead } = connection.socket;
    const isSilent = (): boolean => !connection.ended && connection.socket.bytesRead === bytesRead;
    for (let aliveAt = performance.now() - quiet; isSilent(); await sleep(quiet, undefined, { ref: false })) {
      let limit = silenceLimit;
      try {
        if ((await look()).some((statement) => statement.includes(connection.tag))) aliveAt = performance.now();
      } catch (error) {
        if (error instanceof MysqlFault) limit *= BENEFIT_OF_DOUBT;
      }
      if (isSilent() && performance.now() - aliveAt >= limit) {
        connection.cut(unavailable(settings, `a connection was silent for ${duration(limit)}, as after a failover.`));
      }
    }
  }

  /** Lists the running statements, and kills those abandoned. On a new connection, since the old may all be silent. */
  function look(): Promise<string[]> {
    return (nextLook ??= sleep(GATHER_FOR).then(() => {
      nextLook = undefined;
      const doomed = abandoned.splice(0);
      return connect(async (connection) => {
        const sessions = await readOnPrimary<{ Id: string; Info: string | null }>(connection, 'SHOW PROCESSLIST');
        for (const { tag, threadId } of doomed) {
          // After a failover, or behind a proxy, the number alone could be someone else's.
          const isOurs = sessions.some(({ Id, Info }) => Number(Id) === threadId && Info?.includes(tag));
          if (isOurs) await connection.send({ sql: `KILL ${threadId}` }).catch(() => undefined);
        }
        connection.end();
        return sessions.map(({ Info }) => Info ?? '');
      });
    }));
  }

  function abandon(connection: Connection, reason: Error): void {
    const wasRunning = connection.busy && connection.packetLimit;
    connection.cut(reason);
    if (!wasRunning) return;
    abandoned.push(connection);
    look().catch(() => undefined);
  }

  return {
    async take(signal) {
      signal?.throwIfAborted();
      if (closed) throw closed;
      // The latest, so that the others come to be closed.
      const connection = [...idle].findLast(({ ended }) => !ended);
      if (connection) idle.delete(connection);
      return connection ?? connect(prepare, signal);
    },
    giveBack: (connection) => void (connection.ended || idle.add(connection)),
    abandon,
    async close() {
      closed ??= unavailable(settings, 'kdflow is closing its connections.');
      for (const connection of all) {
        if (!connection.packetLimit) continue;
        if (connection.busy) abandon(connection, closed);
        else connection.end();
      }
      // Until that look has its connection, so that the deadline holds for it too.
      if (nextLook) await sleep(GATHER_FOR);
      const timer = setTimeout(() => all.forEach((connection) => connection.cut(closed!)), TIME_TO_CLOSE);
      await Promise.all(Array.from(all, (connection) => connection.closed));
      clearTimeout(timer);
    },
  };
}

async function readOnPrimary<Row>(connection: Connection, sql: string): Promise<Row[]> {
  await connection.send({ sql: 'START TRANSACTION' });
  const rows = await connection.send<Row[]>({ sql });
  await connection.send({ sql: 'COMMIT' });
  return rows;
}
