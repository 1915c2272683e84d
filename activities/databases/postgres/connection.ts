// One connection to PostgreSQL. Whatever waits on it can be ended at once, which the driver alone does not allow.
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import type { TLSSocket } from 'node:tls';
import pg from 'pg';
import copyStreams from 'pg-copy-streams';
import type { PostgresConnection } from '../../../strategies/model.js';
import { whyUntrusted } from '../tls.js';
import { classify, postgresFault, unavailable, type Subject } from './errors.js';

/** Every cell is the server's own text, so nothing passes through a double or a time zone. */
export type Cells = (string | null)[];

const AS_TEXT = { getTypeParser: () => (text: string) => text } as pg.CustomTypesConfig;
const TIME_FOR_GOODBYE = 1000;

export class Connection {
  /** Heads each statement, so that the server's list of sessions shows whether one is running. */
  readonly tag = `/* kdflow ${randomBytes(6).toString('hex')} */`;
  /** Why it can no longer be used. */
  ended?: Error;
  private readonly client: pg.Client;
  private readonly waiting = new Set<(reason: Error) => void>();
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly settings: PostgresConnection) {
    const { host, port, user, password, database, tls, ca } = settings;
    this.client = new pg.Client({
      host,
      port,
      user,
      // As a function, so that the driver looks in no variable or file for an empty one.
      password: () => password,
      database,
      // The driver cannot pin a certificate. It is judged below, before anything that the server says is read.
      ssl: tls && { ca, rejectUnauthorized: false, checkServerIdentity: () => undefined },
      application_name: 'kdflow',
      types: AS_TEXT,
    });
    this.client.connection.once('sslconnect', () =>
      this.socket.once('secureConnect', () => {
        const why = whyUntrusted(this.socket as TLSSocket, settings);
        if (why) this.cut(postgresFault(settings, 'Config', why));
      }),
    );
    this.client.on('error', (error) => this.cut(classify(error, settings, {})));
  }

  get socket(): Socket {
    return this.client.connection.stream as Socket;
  }

  get busy(): boolean {
    return this.waiting.size > 0;
  }

  async logIn(): Promise<void> {
    await this.wait(() => this.client.connect());
  }

  /** Without values, `sql` may be several statements. They then give no rows. */
  async send(sql: string, values?: unknown[], subject: Subject = {}): Promise<Cells[]> {
    const query = { text: `${this.tag} ${sql}`, values, rowMode: 'array' } as const;
    return (await this.wait(() => this.client.query<Cells>(query), subject)).rows ?? [];
  }

  /** `sql` is a COPY FROM STDIN. Each piece is made while the server works on those before it. */
  copyIn(sql: string, pieces: Iterable<Buffer>, subject: Subject): Promise<void> {
    return this.wait(() => {
      const copy = this.client.query(copyStreams.from(`${this.tag} ${sql}`));
      // Once the server has refused a row, the stream has no connection left on which to say that it gives up.
      copy._destroy = (error, done) => done(error);
      return pipeline(pieces, copy);
    }, subject);
  }

  /** Says goodbye, or the server would log a warning. An open transaction is rolled back. */
  end(): void {
    const reason = unavailable(this.settings, 'the connection was closed.');
    if (this.ended) return;
    if (this.busy) return this.cut(reason);
    this.ended = reason;
    void this.client.end();
    setTimeout(() => this.socket.destroy(), TIME_FOR_GOODBYE).unref();
  }

  /** Waits for nothing, and fails whatever was waiting. */
  cut(reason: Error): void {
    this.ended ??= reason;
    for (const reject of this.waiting) reject(reason);
    this.waiting.clear();
    this.socket.destroy();
  }

  /** One at a time, as the driver needs. */
  private wait<T>(start: () => Promise<T>, subject?: Subject): Promise<T> {
    if (this.ended) return Promise.reject(this.ended);
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      this.last = this.last.then(start).then(
        (result) => (this.waiting.delete(reject), resolve(result)),
        (error: Error) => (this.waiting.delete(reject), reject(classify(error, this.settings, subject))),
      );
    });
  }
}
