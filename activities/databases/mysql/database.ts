// MySQL as the rest of kdflow sees it: every read is from the primary, and every wait has a deadline.
import type { ResultSetHeader } from 'mysql2';
import { duration } from '../../contract/words.js';
import { shareOut, type Share } from '../shares.js';
import type { Connection, Statement } from './connection.js';
import { mysqlFault, unavailable, type MysqlSettings } from './errors.js';
import { openPool } from './pool.js';

/** A stored value. Big integers, decimals and dates are text, exactly as MySQL prints them. */
export type Stored = string | number | null;

export interface Sql {
  rows<Row>(sql: string, values?: unknown[]): Promise<Row[]>;
  arrays(sql: string): Promise<Stored[][]>;
  /** Returns how many rows the statement matched. */
  run(sql: string, values?: unknown[]): Promise<number>;
}

/** One connection, for as long as some work lasts. */
export interface Session extends Sql {
  /** The most bytes that one statement may have. */
  maxStatement: number;
  /** How long a connection is waited for, in milliseconds. Other waits are measured by it. */
  patience: number;
  /** Sends its values in binary, where `run` would double the size of a blob. */
  runPrepared(sql: string, values: (string | number | Buffer)[]): Promise<void>;
  /** For a statement that reads a local file. These pieces stand for it, whichever file the server asks for. */
  sendFile(sql: string, file: Buffer[]): Promise<ResultSetHeader>;
  /** What this database's sessions have found out about that. */
  bulk: { works?: boolean };
}

/** Every read sees the database as it was at one moment. It locks no row, and cannot write. */
export interface Snapshot extends Session {
  /** Pieces of whole rows, for `row-bytes.ts` to read. Leaving the loop early ends the snapshot. */
  stream(sql: string): AsyncIterable<Buffer>;
}

export interface Database extends Sql {
  name: string;
  /** Each statement commits by itself. If `work` fails the connection is closed, which drops whatever it had locked. */
  session<T>(work: (session: Session) => Promise<T>): Promise<T>;
  transaction<T>(work: (tx: Session) => Promise<T>): Promise<T>;
  /**
   * While it lasts, no table that it has read can be altered. The server itself ends any statement that takes longer
   * than `timeLimit` milliseconds, even if this process has gone.
   */
  snapshot<T>(work: (tx: Snapshot) => Promise<T>, timeLimit?: number): Promise<T>;
  /**
   * The connections for one strategy's work. Whatever can wait on its table belongs in a lane, and so does whatever
   * can wait on those who do, such as raising its epoch. A lane is sure of one connection only, so work that holds
   * one must not wait for a second.
   *
   * Once `signal` aborts, waits and statements fail with its reason, and nothing more commits. A COMMIT that is
   * already under way is waited for.
   */
  lane(name: string, signal?: AbortSignal): Database;
  /** For short work that must commit while its caller holds a transaction. No lane's signal reaches it. */
  readonly aside: Database;
  /** Closes every connection, those of the lanes and of `aside` too. */
  close(): Promise<void>;
}

export interface DatabaseOptions {
  /** Either side ends a connection that is silent for this long. That frees the locks of a frozen worker. */
  silenceLimit: number;
  /** For work outside the lanes. The lanes share as many again, besides the one that each has. */
  connections: number;
}

const CONNECTIONS_ASIDE = 4;
/** These belong in no transaction. Every proxy sends them to the primary. */
const STANDS_ALONE = /^\s*(CREATE|ALTER|DROP|RENAME|SET)\b/i;
/** Nor does a read that locks its rows need one, to get there. */
const LOCKING_READ = /^SELECT .* LOCK IN SHARE MODE$/;

/** MySQL and MariaDB each take the other's setting for a comment. */
const limitingTime = (milliseconds?: number): string =>
  `SET SESSION autocommit = 1 /*!50708 , max_execution_time = ${milliseconds ?? 'DEFAULT'} */
    /*M! , max_statement_time = ${milliseconds === undefined ? 'DEFAULT' : milliseconds / 1000} */`;

export function openDatabase(settings: MysqlSettings, { silenceLimit, connections }: DatabaseOptions): Database {
  const pool = openPool(settings, silenceLimit);
  const takeTurn = shareOut(connections);
  const lanes = new Map<string, Share>();
  const patience = 2 * silenceLimit;
  const bulk = {};

  function databaseFor(share: Share, purpose: string, signal?: AbortSignal): Database {
    async function withConnection<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
      const endTurn = await takeTurn(share, patience, signal);
      if (!endTurn) {
        const cause = 'A table may be locked, or the server overloaded. SHOW PROCESSLIST lists the sessions.';
        const problem = `the connections for ${purpose} have all been busy for ${duration(patience)}.`;
        throw mysqlFault(settings, 'Unavailable', `${problem} ${cause}`);
      }
      let connection: Connection | undefined;
      try {
        connection = await pool.take(signal);
        const result = await work(connection);
        pool.giveBack(connection);
        return result;
      } catch (error) {
        connection?.end();
        throw error;
      } finally {
        endTurn();
      }
    }

    async function send<Result>(connection: Connection, statement: Statement): Promise<Result> {
      signal?.throwIfAborted();
      const onAbort = (): void => pool.abandon(connection, signal!.reason as Error);
      signal?.addEventListener('abort', onAbort);
      return connection.send<Result>(statement).finally(() => signal?.removeEventListener('abort', onAbort));
    }

    async function inTransaction<T>(connection: Connection, work: () => Promise<T>): Promise<T> {
      await send(connection, { sql: 'START TRANSACTION' });
      const result = await work();
      signal?.throwIfAborted();
      await connection.send({ sql: 'COMMIT' });
      return result;
    }

    /** In a transaction of its own, a statement goes to the primary, and cannot commit once it has been given up. */
    async function sendAlone<Result>(connection: Connection, statement: Statement): Promise<Result> {
      if (STANDS_ALONE.test(statement.sql) || LOCKING_READ.test(statement.sql)) return send(connection, statement);
      return inTransaction(connection, () => send<Result>(connection, statement)).catch(async (error: unknown) => {
        // The caller may go on with its session.
        await send(connection, { sql: 'ROLLBACK' }).catch(() => connection.end());
        throw error;
      });
    }

    function sessionOf(connection: Connection, ask: <Result>(statement: Statement) => Promise<Result>): Session {
      return {
        maxStatement: connection.packetLimit! - 1024,
        patience,
        rows: (sql, values) => ask({ sql, values }),
        arrays: (sql) => ask({ sql, rowsAsArray: true }),
        run: async (sql, values) => (await ask<ResultSetHeader>({ sql, values })).affectedRows,
        runPrepared: async (sql, values) => void (await ask({ sql, values, prepared: true })),
        sendFile: (sql, file) => ask({ sql, file }),
        bulk,
      };
    }

    function session<T>(work: (session: Session) => Promise<T>): Promise<T> {
      return withConnection((connection) => {
        let last: Promise<unknown> = Promise.resolve();
        function ask<Result>(statement: Statement): Promise<Result> {
          const answer = last.then(() => sendAlone<Result>(connection, statement));
          last = answer.catch(() => undefined);
          return answer;
        }
        return work(sessionOf(connection, ask));
      });
    }

    async function* stream(connection: Connection, sql: string): AsyncGenerator<Buffer> {
      signal?.throwIfAborted();
      const onAbort = (): void => pool.abandon(connection, signal!.reason as Error);
      signal?.addEventListener('abort', onAbort);
      try {
        yield* connection.stream(sql);
      } finally {
        signal?.removeEventListener('abort', onAbort);
        if (connection.busy) pool.abandon(connection, unavailable(settings, 'a read was given up.'));
      }
    }

    function snapshot<T>(work: (tx: Snapshot) => Promise<T>, timeLimit?: number): Promise<T> {
      return withConnection(async (connection) => {
        const session = sessionOf(connection, (statement) => send(connection, statement));
        await session.run(limitingTime(timeLimit));
        await session.run('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
        await session.run('START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY');
        const result = await work({ ...session, stream: (sql) => stream(connection, sql) });
        if (!connection.ended) for (const sql of ['COMMIT', limitingTime()]) await session.run(sql);
        return result;
      });
    }

    return {
      name: settings.database,
      session,
      snapshot,
      transaction: (work) =>
        withConnection((connection) =>
          inTransaction(connection, () => work(sessionOf(connection, (statement) => send(connection, statement)))),
        ),
      rows: (sql, values) => session((db) => db.rows(sql, values)),
      arrays: (sql) => session((db) => db.arrays(sql)),
      run: (sql, values) => session((db) => db.run(sql, values)),
      lane(name, laneSignal) {
        if (!lanes.has(name)) lanes.set(name, { own: 1, borrows: true, inUse: 0 });
        return databaseFor(lanes.get(name)!, name, laneSignal);
      },
      get aside() {
        return aside;
      },
      close: () => pool.close(),
    };
  }

  const aside = databaseFor({ own: CONNECTIONS_ASIDE, borrows: false, inUse: 0 }, 'short writes');
  return databaseFor({ own: connections, borrows: false, inUse: 0 }, "kdflow's own records");
}

async function firstCell(db: Sql, sql: string, values?: unknown[]): Promise<Stored | undefined> {
  const [row] = await db.rows<Record<string, Stored>>(sql, values);
  return Object.values(row ?? {})[0];
}

export const countOf = async (db: Sql, sql: string, values?: unknown[]): Promise<number> =>
  Number((await firstCell(db, sql, values)) ?? 0);

/** Undefined for no row, and for NULL. */
export async function jsonOf<T>(db: Sql, sql: string, values: unknown[]): Promise<T | undefined> {
  const json = await firstCell(db, sql, values);
  return json ? (JSON.parse(String(json)) as T) : undefined;
}
