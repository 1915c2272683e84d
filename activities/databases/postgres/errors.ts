// What PostgreSQL's errors mean. The server's own words can quote a cell, so they are shown only where they cannot.
import pg from 'pg';
import type { PostgresConnection } from '../../../strategies/model.js';
import { because, type ReasonKey } from '../../contract/catalogue/reasons.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { FaultKind } from '../../contract/faults.js';
import { Fault } from '../../runtime/fault.js';
import { OFFERS_NO_TLS, whyTlsFailed } from '../tls.js';

/** What a statement is about. */
export interface Subject {
  table?: string;
  /** It makes or alters a table. */
  defines?: boolean;
}

/** An error from the server, with its SQLSTATE. */
export class PostgresFault extends Fault {
  code = '';
  /** If some row is at fault: why, with no values. */
  letterReason?: Text;
  #serverMessage = '';

  /** It may quote a cell. A getter, so that logging the error does not print it. */
  get serverMessage(): string {
    return this.#serverMessage;
  }

  from({ code = '', message, detail }: pg.DatabaseError, reason?: Text): this {
    this.#serverMessage = detail ? `${message}. ${detail}` : message;
    return Object.assign(this, { code, letterReason: reason });
  }
}

export const LOCK_NOT_AVAILABLE = '55P03';
const OUTSIDE_ENCODING = '22P05';

/** By how a SQLSTATE begins. The first match counts. */
type Meanings<Meaning> = [RegExp, Meaning][];

const REFUSALS: Meanings<ReasonKey> = [
  [/^22P05/, 'outsideEncoding'],
  [/^22/, 'doesNotFit'],
  [/^23502/, 'mustNotBeNull'],
  [/^2350[13]|^23001/, 'foreignKey'],
  [/^23505/, 'repeatsKey'],
  [/^23514/, 'failsCheck'],
  [/^54000/, 'tooLargeForIndex'],
  [/^(23|27|P0)/, 'postgresError'],
];

/** What passes by itself. */
const OUTAGES: Meanings<string> = [
  [/^53300/, 'it has too many connections'],
  [/^53/, 'it is out of disk space or memory'],
  [/^25006/, 'it is read-only, as in a failover'],
  [/^57P0[23]/, 'it is starting or stopping'],
  [/^(08|57|25P0[34])/, 'the connection or its statement was ended'],
  [/^58/, 'its operating system gave an error'],
];

const meaningOf = <Meaning>(code: string, meanings: Meanings<Meaning>): Meaning | undefined =>
  meanings.find(([start]) => start.test(code))?.[1];

export const postgresFault = (
  { name }: PostgresConnection,
  kind: FaultKind,
  text: string,
  table?: string,
): PostgresFault =>
  new PostgresFault(kind, `PostgreSQL "${name}": ${text}`, { system: { type: 'postgres', name }, table });

export const unavailable = (settings: PostgresConnection, why: string): Fault =>
  postgresFault(settings, 'Unavailable', `${settings.host}:${settings.port} is unavailable: ${why}`);

/** A login has no subject. */
export function classify(error: NodeJS.ErrnoException, settings: PostgresConnection, subject?: Subject): Fault {
  if (error instanceof pg.DatabaseError) return serverFault(error, settings, subject);
  // The driver gives its own errors no code.
  if (error.message === 'The server does not support SSL connections') {
    return postgresFault(settings, 'Config', OFFERS_NO_TLS);
  }
  if (error.message.startsWith('SASL')) {
    return postgresFault(settings, 'Credentials', `kdflow cannot log in (${error.message}). Check its password.`);
  }
  const why = whyTlsFailed(error);
  return why ? postgresFault(settings, 'Config', why) : unavailable(settings, error.message || String(error.code));
}

function serverFault(error: pg.DatabaseError, settings: PostgresConnection, subject?: Subject): Fault {
  const { code = '', message, detail, routine } = error;
  const { host, port, database } = settings;
  const table = subject?.table ?? 'a table';
  const fault = (kind: FaultKind, text: string, reason?: Text): Fault =>
    postgresFault(settings, kind, text, subject?.table).from(error, reason);

  // First, since a trigger's RAISE can give any code and any words.
  const refusal = routine === 'exec_stmt_raise' ? 'trigger' : meaningOf(code, REFUSALS);
  if (refusal && subject && !subject.defines) {
    const reason = because(refusal, code);
    return fault('BadData', `it refused a row of ${table}: ${reason.en} (error ${code}).`, reason);
  }
  if (/^(28|42501)/.test(code)) return fault('Credentials', `${message}. Check its user, password and privileges.`);
  if (code === '3D000') {
    return fault('Config', `there is no database ${database}. Create it: CREATE DATABASE "${database}";`);
  }
  if (code === '3F000') return fault('Config', 'its schema is missing, or kdflow may not use it. Run: kdflow check');
  if (/^42(P01|703)/.test(code)) return fault('Config', `${message}. Run: kdflow apply`);
  if (code === LOCK_NOT_AVAILABLE) {
    const holder = 'such as a report, a backup or an open transaction. pg_stat_activity lists the sessions';
    return fault('Deadlock', `${table} is locked by another session, ${holder}.`);
  }
  if (code.startsWith('40')) return fault('Deadlock', `another transaction won a conflict over ${table} (${code}).`);
  const isClosed = code === '55000' && !subject;
  const outage = isClosed ? 'the database takes no connections' : meaningOf(code, OUTAGES);
  if (outage) {
    // A pooler has one code for everything, a refused login too, and only its words say which.
    const words = subject ? '' : ` It says: ${message}.`;
    return postgresFault(
      settings,
      'Unavailable',
      `${host}:${port} is unavailable: ${outage} (error ${code}).${words}`,
    ).from(error);
  }
  if (code === OUTSIDE_ENCODING) {
    return fault('Config', `the encoding of ${database} cannot hold a name or a label. Use a database in UTF8.`);
  }
  const holdsNoCells = !subject || (subject.defines && !refusal);
  const words = holdsNoCells
    ? `: ${message}. ${detail ?? ''}`
    : '. Its words are left out, since they may quote a cell.';
  return fault(
    'Config',
    `it refused ${subject ? `a statement on ${table}` : 'the login'} (error ${code})${words}`.trim(),
  );
}
