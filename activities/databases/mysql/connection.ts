// One connection to MySQL. Whatever waits on it can be ended at once, which the driver alone does not allow.
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import mysql, { type QueryError, type QueryValues } from 'mysql2';
import type { MysqlConnection } from '../../../strategies/model.js';
import { OFFERS_NO_TLS, whyTlsFailed, whyUntrusted } from '../tls.js';
import { classifyMysqlError, mysqlFault, unavailable } from './errors.js';

export interface Statement {
  sql: string;
  values?: unknown[];
  rowsAsArray?: boolean;
  prepared?: boolean;
  file?: Buffer[];
}

/** With the parts that the driver's types leave out. */
type Driver = mysql.Connection & { stream: Socket; startTLS(done: (error?: NodeJS.ErrnoException) => void): void };

/** One row, as the driver hands it to its parser. */
interface Packet {
  buffer: Buffer;
  offset: number;
  end: number;
}

/**
 * A proxy that splits reads from writes sends a transaction to the primary. Those of the Chinese clouds can split a
 * transaction too, but then obey this hint, which they take on reads alone.
 */
const TO_PRIMARY = '/*FORCE_MASTER*/ ';
const READS = /^\/\* kdflow \w+ \*\/[\s(]*(SELECT|WITH|SHOW|DO)\b/i;
const TIME_FOR_GOODBYE = 1000;
const STREAMED = { bytesAtOnce: 256 * 1024, piecesAhead: 4 };

export class Connection {
  /** Heads each statement, so that the server's list of sessions shows whether one is running. */
  readonly tag = `/* kdflow ${randomBytes(6).toString('hex')} */`;
  readonly closed: Promise<void>;
  /** Why it can no longer be used. */
  ended?: Error;
  /** The most bytes that the server takes in one packet. Known once the connection is ready for work. */
  packetLimit?: number;
  private readonly driver: Driver;
  private readonly waiting = new Set<(reason: Error) => void>();

  constructor(private readonly settings: MysqlConnection) {
    const { host, port, user, password, database, tls, ca } = settings;
    this.driver = mysql.createConnection({
      host,
      port,
      user,
      password: tls ? undefined : password,
      database,
      // The driver can neither pin a certificate nor check one against an IP address, so `verifyFirst` judges it.
      ssl: tls ? { ca, rejectUnauthorized: false } : undefined,
      // MySQL 8 and later need this to log in without TLS, which is only on this machine or by the config's word.
      allowPublicKeyRetrieval: !tls,
      charset: 'utf8mb4_general_ci',
      dateStrings: true,
      supportBigNumbers: true,
      bigNumberStrings: true,
      // Capturing a stack for every statement is costly, and faults say where they come from.
      trace: false,
      connectTimeout: 0,
    }) as Driver;
    if (tls) this.verifyFirst();
    this.driver.on('error', (error: QueryError) =>
      this.cut(
        error.code === 'HANDSHAKE_NO_SSL_SUPPORT'
          ? mysqlFault(settings, 'Config', OFFERS_NO_TLS)
          : classifyMysqlError(error, settings),
      ),
    );
    this.closed = new Promise((resolve) => this.socket.once('close', () => resolve()));
    void this.closed.then(() => this.cut(unavailable(settings, 'it closed the connection.')));
  }

  get socket(): Socket {
    return this.driver.stream;
  }

  get threadId(): number {
    return this.driver.threadId;
  }

  get busy(): boolean {
    return this.waiting.size > 0;
  }

  loggedIn(): Promise<void> {
    return this.wait((done) => this.driver.once('connect', () => done(null)));
  }

  ping(): Promise<void> {
    return this.wait((done) => this.driver.ping(done));
  }

  send<Result>({ sql, values, rowsAsArray, prepared, file }: Statement): Promise<Result> {
    // The driver opens no file by itself: without this, it refuses a server that asks for one.
    const options = { sql: this.headed(sql), rowsAsArray, infileStreamFactory: file && (() => Readable.from(file)) };
    const send = prepared ? 'execute' : 'query';
    return this.wait((done) => this.driver[send as 'query'](options, values as QueryValues, done), sql);
  }

  /** Pieces of whole rows, for `row-bytes.ts` to read. The server waits for a slow reader. */
  stream(sql: string): Readable {
    const { bytesAtOnce, piecesAhead } = STREAMED;
    const pieces = new Readable({ objectMode: true, highWaterMark: piecesAhead, read: () => this.socket.resume() });
    let [piece, used] = [Buffer.alloc(0), 0];
    const handOver = (): unknown => used > 0 && !pieces.push(piece.subarray(0, used)) && this.socket.pause();
    function next({ buffer, offset, end }: Packet): void {
      if (used + end - offset > piece.length) {
        handOver();
        [piece, used] = [Buffer.allocUnsafe(Math.max(bytesAtOnce, end - offset)), 0];
      }
      used += buffer.copy(piece, used, offset, end);
    }
    this.wait((done) => {
      const query = this.driver.query(this.headed(sql));
      // The driver has no setting for rows that are left unparsed.
      Object.defineProperty(query, '_rowParser', { get: () => ({ next }), set: () => undefined });
      query.on('error', done).on('end', () => done(null));
    }, sql).then(
      () => (handOver(), pieces.push(null), this.socket.resume()),
      (error: Error) => pieces.destroy(error),
    );
    return pieces;
  }

  /** Says goodbye, or the server would count it among its Aborted_clients. An open transaction is rolled back. */
  end(): void {
    const reason = unavailable(this.settings, 'the connection was closed.');
    if (this.ended) return;
    if (this.busy) return this.cut(reason);
    this.ended = reason;
    this.driver.end();
    setTimeout(() => this.socket.destroy(), TIME_FOR_GOODBYE).unref();
  }

  /** Waits for nothing, and fails whatever was waiting. */
  cut(reason: Error): void {
    this.ended ??= reason;
    for (const reject of this.waiting) reject(reason);
    this.waiting.clear();
    this.socket.destroy();
  }

  private headed(sql: string): string {
    // Tested with its tag on, since each test and each prefix copies a long statement.
    const tagged = `${this.tag} ${sql}`;
    return READS.test(tagged) ? TO_PRIMARY + tagged : tagged;
  }

  private wait<T>(
    start: (done: (error: QueryError | null, result?: unknown) => void) => void,
    sql?: string,
  ): Promise<T> {
    if (this.ended) return Promise.reject(this.ended);
    return new Promise((resolve, reject) => {
      start((error, result) => {
        this.waiting.delete(reject);
        if (!error) return resolve(result as T);
        const fault = classifyMysqlError(error, this.settings, sql);
        if (error.fatal) this.cut(fault);
        reject(fault);
      });
      this.waiting.add(reject);
    });
  }

  /** The driver has no password until the certificate is accepted, so it could not send one even if this were skipped. */
  private verifyFirst(): void {
    const startTls = this.driver.startTLS.bind(this.driver);
    this.driver.startTLS = (done) =>
      startTls((error) => {
        const why = error ? whyTlsFailed(error) : whyUntrusted(this.socket as TLSSocket, this.settings);
        if (why) return this.cut(mysqlFault(this.settings, 'Config', why));
        if (error) return this.cut(unavailable(this.settings, error.message));
        this.driver.config.password = this.settings.password;
        done();
      });
  }
}
