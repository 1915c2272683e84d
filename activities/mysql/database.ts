// Connections to MySQL, set up so that results do not depend on the server's own settings.
import { connect, isIP } from 'node:net';
import mysql, { type PoolConnection, type ResultSetHeader } from 'mysql2/promise';
import type { MysqlConnection } from '../../strategies/model.js';
import { classifyMysqlError } from './errors.js';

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
  /** Sends its values in binary, where `run` would double the size of a blob. */
  runPrepared(sql: string, values: (string | number | Buffer)[]): Promise<void>;
}

export interface Database extends Sql {
  name: string;
  /** If `work` fails the connection is closed, which drops whatever it had locked. */
  session<T>(work: (session: Session) => Promise<T>): Promise<T>;
  transaction<T>(work: (tx: Session) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export interface DatabaseOptions {
  /** MySQL ends a connection that is silent for this long, which frees the locks of a frozen worker. */
  silenceLimit: number;
  connections: number;
}

export function openDatabase(settings: MysqlConnection, { silenceLimit, connections }: DatabaseOptions): Database {
  const { host, port, user, password, database, tls, ca } = settings;
  const pool = mysql.createPool({
    host,
    port,
    user,
    password,
    database,
    ssl: tls ? { ca, rejectUnauthorized: true, verifyIdentity: true } : undefined,
    // The driver tells TLS no IP address, so Node would check the certificate against `localhost` instead.
    stream:
      tls && isIP(host)
        ? () => Object.assign(connect({ host, port, noDelay: true, keepAlive: true }), { _host: host })
        : undefined,
    // MySQL 8 and later need this to log in without TLS. Whoever could swap the key could take over the session anyway.
    allowPublicKeyRetrieval: !tls,
    charset: 'utf8mb4_general_ci',
    dateStrings: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    // Capturing a stack for every statement is costly, and faults say where they come from.
    trace: false,
    flags: ['-LOCAL_FILES'],
    connectionLimit: connections,
    maxIdle: connections - 1,
    idleTimeout: silenceLimit / 3,
  });
  const packetLimits = new WeakMap<object, number>();
  const classify = (error: unknown): never => {
    throw classifyMysqlError(error, settings);
  };

  async function prepare(connection: PoolConnection): Promise<number> {
    // Strict, so that nothing is cut silently. At the default isolation level, parallel writers deadlock.
    await connection.query(
      `SET NAMES utf8mb4, SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1,
        wait_timeout = ?, lock_wait_timeout = 60, sql_safe_updates = 0, sql_select_limit = DEFAULT`,
      [Math.ceil(silenceLimit / 1000)],
    );
    await connection.query('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED');
    const [rows] = await connection.query({ sql: 'SELECT @@max_allowed_packet', rowsAsArray: true });
    const limit = Number((rows as Stored[][])[0]![0]);
    packetLimits.set(connection.connection, limit);
    return limit;
  }

  async function session<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const connection = await pool.getConnection().catch(classify);
    const stayAwake = setInterval(() => void connection.ping().catch(() => undefined), silenceLimit / 3);
    try {
      const packet = packetLimits.get(connection.connection) ?? (await prepare(connection).catch(classify));
      const result = await work({
        maxStatement: packet - 1024,
        rows: async <Row>(sql: string, values?: unknown[]) =>
          (await connection.query(sql, values).catch(classify))[0] as Row[],
        arrays: async (sql) => (await connection.query({ sql, rowsAsArray: true }).catch(classify))[0] as Stored[][],
        run: async (sql, values) =>
          ((await connection.query(sql, values).catch(classify))[0] as ResultSetHeader).affectedRows,
        runPrepared: async (sql, values) => void (await connection.execute(sql, values).catch(classify)),
      });
      connection.release();
      return result;
    } catch (error) {
      connection.destroy();
      throw error;
    } finally {
      clearInterval(stayAwake);
    }
  }

  return {
    name: database,
    session,
    transaction: (work) =>
      session(async (tx) => {
        await tx.run('START TRANSACTION');
        const result = await work(tx);
        await tx.run('COMMIT');
        return result;
      }),
    rows: (sql, values) => session((db) => db.rows(sql, values)),
    arrays: (sql) => session((db) => db.arrays(sql)),
    run: (sql, values) => session((db) => db.run(sql, values)),
    close: () => pool.end().catch(() => undefined),
  };
}

export async function countOf(db: Sql, sql: string, values?: unknown[]): Promise<number> {
  const [row] = await db.rows<Record<string, Stored>>(sql, values);
  return Number(Object.values(row ?? {})[0] ?? 0);
}
