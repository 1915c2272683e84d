import type { Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import { MESSAGE, openChannel, type Channel } from './channel.js';
import { announceBulk, type BulkLoad } from './copy-statements.js';
import { DEADLOCK, notUnderstood, SqlError } from './errors.js';
import type { Hook, Moment, Statement } from './hooks.js';
import {
  parseBatch,
  parseBulkRows,
  parseLogin,
  parseQuery,
  parseTransactionRequest,
  wantsEncryption,
} from './requests.js';
import type { Plan } from './shapes.js';
import { plan } from './statements.js';
import type { Store } from './store.js';
import * as tokens from './tokens.js';
import { Transaction, type Locks, type Quirks } from './transaction.js';

export interface LoginAttempt {
  user: string;
  encrypted: boolean;
  /** The name that the client asked for in TLS. */
  serverName?: string;
}

/** What all sessions of one stand-in share. */
export interface Instance {
  account: { user: string; password: string; database: string };
  tls?: { context: SecureContext; required: boolean };
  quirks: Quirks;
  /** While there are any, every login gets these errors. */
  loginErrors: number[];
  store: Store;
  locks: Locks;
  hooks: Set<Hook>;
  statements: Statement[];
  logins: LoginAttempt[];
}

interface Request {
  statement: Statement;
  /** Returns the tokens of the reply. */
  run: (signal: AbortSignal) => Buffer[] | Promise<Buffer[]>;
}

const { ENCRYPTION, STATUS } = tokens;
const LOGIN_FAILED = 18456;
const CANNOT_OPEN_DATABASE = 4060;
const SESSION_OPTIONS = /^(set [\w ]+\n?)+$/;

/** One client's connection. */
export class Session {
  private readonly channel: Channel;
  private encrypted = false;
  private serverName?: string;
  private loggedIn = false;
  private abortOnError = false;
  private transaction?: Transaction;
  private running?: AbortController;
  private announced?: BulkLoad;

  constructor(
    private readonly socket: Socket,
    private readonly instance: Instance,
  ) {
    this.channel = openChannel(socket, (type, payload) => void this.receive(type, payload).catch(() => this.drop()));
    socket.setNoDelay().on('error', () => this.drop());
    socket.on('close', () => this.drop());
  }

  drop(): void {
    this.running?.abort();
    this.endTransaction('rollback');
    this.socket.destroy();
  }

  private async receive(type: number, payload: Buffer): Promise<void> {
    if (type === MESSAGE.prelogin) this.negotiate(payload);
    else if (type === MESSAGE.login) this.logIn(payload);
    else if (!this.loggedIn) this.drop();
    else if (type === MESSAGE.attention) this.cancel();
    else await this.answer(type, payload);
  }

  private negotiate(payload: Buffer): void {
    const { tls } = this.instance;
    this.encrypted = tls !== undefined && (tls.required || wantsEncryption(payload));
    const offer = tls?.required ? ENCRYPTION.required : ENCRYPTION.on;
    this.channel.reply(tokens.preloginReply(this.encrypted ? offer : ENCRYPTION.notSupported));
    if (tls && this.encrypted) this.channel.startTls(tls.context, (name) => (this.serverName = name));
  }

  private logIn(payload: Buffer): void {
    const { account, logins, loginErrors } = this.instance;
    const { user, password, database } = parseLogin(payload);
    logins.push({ user, encrypted: this.encrypted, serverName: this.serverName });
    const errors = [...loginErrors];
    if (user !== account.user || password !== account.password) errors.push(LOGIN_FAILED);
    else if (database !== account.database) errors.push(CANNOT_OPEN_DATABASE, LOGIN_FAILED);
    this.loggedIn = errors.length === 0;
    if (this.loggedIn) return this.channel.reply(tokens.loginAccepted(), tokens.done());
    const refusals = errors.map((number) => new SqlError(number, `Login failed for user '${user}'.`, 14));
    this.channel.reply(...refusals.map(tokens.errorToken), tokens.done(STATUS.error));
  }

  /** The driver waits for the request's own end, and then for the acknowledgement. */
  private cancel(): void {
    if (this.running) {
      this.running.abort();
      this.running = undefined;
      this.channel.reply(...(this.abortOnError ? this.endTransaction('rollback') : []), tokens.done(STATUS.error));
    }
    this.channel.reply(tokens.done(STATUS.attention));
  }

  private async answer(type: number, payload: Buffer): Promise<void> {
    const { signal } = (this.running = new AbortController());
    const finish = type === MESSAGE.rpc ? tokens.procedureDone : tokens.done;
    let reply: Buffer[];
    try {
      const { statement, run } = this.prepare(type, payload);
      await this.consultHooks(statement, 'before', signal);
      reply = [...(await run(signal)), finish()];
      await this.consultHooks(statement, 'after', signal);
    } catch (error) {
      if (signal.aborted) return;
      const failure = error instanceof SqlError ? error : new SqlError(50_000, `The stand-in failed: ${String(error)}`);
      const rollback = this.abortOnError || failure.number === DEADLOCK ? this.endTransaction('rollback') : [];
      reply = [tokens.errorToken(failure), ...rollback, finish(STATUS.error)];
    }
    if (signal.aborted) return;
    this.running = undefined;
    this.channel.reply(...reply);
  }

  private async consultHooks(statement: Statement, moment: Moment, signal: AbortSignal): Promise<void> {
    for (const hook of [...this.instance.hooks]) {
      const verdict = await hook(statement, moment);
      if (verdict === 'drop') this.drop();
      signal.throwIfAborted();
      if (verdict instanceof SqlError) throw verdict;
    }
  }

  /** Logs the request, whether or not it is understood. */
  private prepare(type: number, payload: Buffer): Request {
    const statement: Statement = { kind: 'invalid', sql: '' };
    this.instance.statements.push(statement);
    const request = (known: Omit<Statement, 'sql'>, run: Request['run']) => ({
      statement: Object.assign(statement, known),
      run,
    });

    const planned = (work: Plan) =>
      request({ kind: work.kind, table: work.table?.name }, async (signal) => {
        if (this.transaction) return this.transaction.execute(work, signal);
        const own = this.newTransaction();
        return own.execute(work, signal).finally(() => own.end('commit'));
      });
    const { announced } = this;
    this.announced = undefined;

    if (type === MESSAGE.bulk) {
      if (!announced) throw notUnderstood('rows that no INSERT BULK announced');
      return planned(announced(parseBulkRows(payload)));
    }
    if (type === MESSAGE.transaction) {
      const kind = parseTransactionRequest(payload);
      statement.sql = kind.toUpperCase();
      return request({ kind, table: this.transaction?.updated }, () => this.changeTransaction(kind));
    }
    if (type === MESSAGE.rpc) {
      const { sql, parameters } = parseQuery(payload);
      statement.sql = sql;
      return planned(plan(sql, parameters, this.instance.store));
    }
    statement.sql = parseBatch(payload);
    this.announced = announceBulk(statement.sql, this.instance.store);
    if (this.announced) return request({ kind: 'announce' }, () => []);
    if (!SESSION_OPTIONS.test(statement.sql)) throw notUnderstood(`this batch: ${statement.sql}`);
    this.abortOnError = statement.sql.includes('set xact_abort on');
    return request({ kind: 'set' }, () => []);
  }

  private newTransaction(): Transaction {
    return new Transaction(this.instance.store, this.instance.locks, this.instance.quirks, () => this.drop());
  }

  private changeTransaction(kind: 'begin' | 'commit' | 'rollback'): Buffer[] {
    if (kind !== 'begin') {
      if (!this.transaction) throw new SqlError(kind === 'commit' ? 3902 : 3903, 'No transaction has begun.');
      return this.endTransaction(kind);
    }
    if (this.transaction) throw notUnderstood('nested transactions');
    this.transaction = this.newTransaction();
    return [tokens.transactionChange('begin')];
  }

  private endTransaction(how: 'commit' | 'rollback'): Buffer[] {
    if (!this.transaction) return [];
    this.transaction.end(how);
    this.transaction = undefined;
    return [tokens.transactionChange(how)];
  }
}
