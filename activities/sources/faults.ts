// What can go wrong between kdflow and either kind of Kingdee, short of an answer from Kingdee itself.
import { hash } from 'node:crypto';
import type { KingdeeConnection } from '../../strategies/model.js';
import { ofJobs } from '../contract/catalogue/refusals.js';
import type { FaultFields, FaultKind, System } from '../contract/faults.js';
import { Fault } from '../runtime/fault.js';
import type { Budgeted } from './budget.js';
import { parseJson, TooComplex } from './json.js';
import type { Reply } from './reply.js';
import { withoutValues } from './scrub.js';

const DEFAULT_WAIT = 5_000;
const LONGEST_WAIT = 15 * 60_000;

/** Words by which a failure shows that it will pass, whatever its code. */
export const OVERLOAD = /超时|死锁|繁忙|维护|数据库执行异常|连接池|timeout|timed out|deadlock/i;

export const systemOf = ({ type, name }: Budgeted): System => ({
  type: type === 'http' ? 'receiver' : 'kingdee',
  name,
});

const about = (connection: Budgeted, problem: string): string =>
  `${connection.type === 'http' ? 'The receiver' : 'Connection'} "${connection.name}": ${problem}`;

/** Names its connection, in its message and in its fields. */
export class ConnectionFault extends Fault {
  constructor(connection: Budgeted, kind: FaultKind, problem: string, fields?: FaultFields) {
    super(kind, about(connection, problem), { ...fields, system: systemOf(connection) });
  }
}

/** No whole reply came, so Kingdee may still be working on the request. */
export class NoReply extends ConnectionFault {
  constructor(connection: Budgeted, problem: string, fields?: FaultFields) {
    super(connection, 'Unavailable', problem, fields);
  }
}

/** A login was refused in a way that can lock the account, so it is never tried again with these credentials. */
export class LoginRefused extends Fault {
  constructor(connection: Budgeted, message: string) {
    super('Credentials', message, { system: systemOf(connection), symptom: 'login-refused' });
  }
}

/** `said` is what Kingdee said, quoted. */
export function refusedLogin(connection: KingdeeConnection, said: string, fix: string): LoginRefused {
  return new LoginRefused(connection, about(connection, `Kingdee refused the login: ${said}. ${fix}`));
}

/** Kingdee answered a login with any other failure. It is tried again, but slowly. */
export class LoginFailure extends ConnectionFault {}

/** Kingdee says that the session or the token is dead. With signed headers, wrong credentials look the same. */
export class SessionLost extends ConnectionFault {}

/** Kingdee names what is wrong with the query, and so has run it on a live session. */
export class QueryRefused extends ConnectionFault {}

/** For a promise's `catch`: an error that is expected gives undefined, and any other is thrown again. */
export function ignoring(isExpected: (error: unknown) => boolean): (error: unknown) => undefined {
  return (error) => {
    if (!isExpected(error)) throw error;
  };
}

const QUOTES = ["''", '""', '“”', '‘’', '「」', '『』', '《》', '【】', '[]', '()', '（）'];

/** A value may itself hold quotes, so all goes from the first to the last, or to the end if the last is left open. */
function withoutQuoted(text: string, [open = '', close = '']: string): string {
  const [first, last] = [text.indexOf(open), text.lastIndexOf(close)];
  if (first < 0) return text;
  const closed = last > first && last >= text.lastIndexOf(open);
  return `${text.slice(0, first)}${open}…${close}${closed ? text.slice(last + 1) : ''}`;
}

function withoutCredentials(connection: KingdeeConnection, words: string, tokens: string[]): string {
  const own = connection.type === 'galaxy' ? connection.password : connection.gatewayIdentity;
  const secrets = [connection.appSecret, connection.appId, own, ...tokens];
  return secrets.reduce<string>((text, secret) => (secret ? text.replaceAll(secret, '***') : text), words);
}

function inQuotes(words: string): string {
  const [firstLine = ''] = words.trim().split(/[\r\n]/, 1);
  const safe = firstLine.replace(/\p{C}/gu, ' ');
  return `"${[...safe].slice(0, 200).join('') || 'no reason given'}"`;
}

/** Kingdee's words about a login, or its gateway's, which have seen no row: one short line, without what they quote. */
export function quoteKingdee(connection: KingdeeConnection, words: string, tokens: string[] = []): string {
  return inQuotes(QUOTES.reduce(withoutQuoted, withoutCredentials(connection, words, tokens)));
}

/** Kingdee's words about a query, with no secret. */
export interface Said {
  /** With the keys of fields, but no value. */
  safe: string;
  whole: string;
}

export function saidOfQuery(connection: KingdeeConnection, reply: Reply, words: string, tokens: string[] = []): Said {
  const whole = withoutCredentials(connection, words, tokens);
  return { safe: inQuotes(withoutValues(whole, JSON.stringify(reply.asked))), whole: inQuotes(whole) };
}

/** Kingdee, or its database, failed on a query, in words that name no mistake of kdflow's. */
export class ServerError extends ConnectionFault {
  readonly #said: Said;

  constructor(connection: KingdeeConnection, problem: string, said: Said) {
    const signature = OVERLOAD.test(said.whole) ? undefined : hash('sha256', problem).slice(0, 8);
    super(connection, 'Unavailable', problem, { symptom: 'server-error', signature });
    this.#said = said;
  }

  override get wholeMessage(): string {
    const { safe, whole } = this.#said;
    return safe === whole ? this.message : `${this.message} Kingdee's whole words: ${whole}.`;
  }
}

export function rateLimited(connection: KingdeeConnection, reply: Reply, words = ''): Fault {
  const seconds = Number(/(\d+)\s*秒后/.exec(words)?.[1] ?? reply.headers['retry-after']);
  const wait = seconds > 0 ? Math.min(seconds * 1000, LONGEST_WAIT) : DEFAULT_WAIT;
  const problem = `Kingdee is limiting calls; waiting ${wait / 1000} s. If this is frequent, lower callsPerMinute.`;
  return new ConnectionFault(connection, 'RateLimited', problem, { retryAfter: wait });
}

/** The fault for a reply that is not in Kingdee's format. Its body may hold rows, so none of it is repeated. */
export function strangeReply(connection: KingdeeConnection, reply: Reply, urlAdvice: string): Fault {
  const { status } = reply;
  if (status === 429) return rateLimited(connection, reply);
  if (status >= 500 || status === 408) {
    return new ConnectionFault(
      connection,
      'Unavailable',
      `Kingdee, or a proxy in front of it, answered HTTP ${status}.`,
    );
  }
  const reason = ofJobs.wrongUrl(new URL(connection.url).host, status);
  if (status >= 400)
    return new ConnectionFault(connection, 'Config', `the server answered HTTP ${status}. ${urlAdvice}`, { reason });
  if (status >= 300) {
    const problem = `the server redirects (HTTP ${status}), and credentials are never sent on. Set url to the final address.`;
    return new ConnectionFault(connection, 'Config', `${problem} ${urlAdvice}`, { reason });
  }
  const problem = `the reply was cut short, or is not from Kingdee's API. If this lasts: ${urlAdvice}`;
  return new ConnectionFault(connection, 'Unavailable', problem);
}

/** The reply's JSON, or undefined if it is not JSON. */
export function jsonOf(connection: KingdeeConnection, { body }: Reply): unknown {
  try {
    return parseJson(body);
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    throw new ConnectionFault(connection, 'BadData', `a reply ${error.message}. Lower pageSize, or check url.`);
  }
}

export function replyTooLarge(connection: KingdeeConnection): Fault {
  const megabytes = Number((connection.maxReplyBytes / 2 ** 20).toPrecision(3));
  const problem = `a reply is larger than ${megabytes} MB. Lower pageSize, or raise maxReplyMegabytes.`;
  return new ConnectionFault(connection, 'BadData', problem);
}

/** Takes only the code of a failed request's error, since the error itself carries the request's headers and body. */
export function networkFault(connection: Budgeted, code: string): Fault {
  const { host } = new URL(connection.url);
  if (/CERT|UNABLE_TO_VERIFY|INVALID_CA/.test(code)) {
    const fix = /ALTNAME|EXPIRED|NOT_YET/.test(code)
      ? 'It must be in date, and name the host in url.'
      : "If a private authority signed it, set caFile to that authority's certificate.";
    return new ConnectionFault(
      connection,
      'Config',
      `the TLS certificate of ${host} is not trusted (${code}). ${fix}`,
      { reason: ofJobs.untrusted(host) },
    );
  }
  if (/^EPROTO$|WRONG_VERSION|UNSUPPORTED_PROTOCOL/.test(code)) {
    const problem = `${host} does not speak TLS 1.2 or later (${code}). Check the scheme and the port in url.`;
    return new ConnectionFault(connection, 'Config', problem, { reason: ofJobs.oldTls(host) });
  }
  return new NoReply(
    connection,
    `no whole reply came from ${host} (${code}). If this lasts, check url and the network.`,
  );
}
