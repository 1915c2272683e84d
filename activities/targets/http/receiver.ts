// Posts signed messages to an http connection, by the Standard Webhooks specification.
import { createHmac, createSecretKey, type KeyObject } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import type { HttpConnection } from '../../../strategies/model.js';
import { because } from '../../contract/catalogue/reasons.js';
import type { Text } from '../../contract/catalogue/text.js';
import type { FaultKind } from '../../contract/faults.js';
import { DAY, duration } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import type { Budget } from '../../sources/budget.js';
import { networkFault, systemOf } from '../../sources/faults.js';
import { retryAfter } from '../../sources/retry-after.js';
import { withRetries } from '../../sources/retry.js';
import type { OnCall } from '../../sources/transport.js';
import { whyFailed } from './reply.js';

export interface Message {
  id: string;
  body: string;
}

/** One message was not taken. Only what happens to other messages shows whose fault that is. */
export class NotTaken extends Fault {
  constructor(
    fault: Fault,
    /** For a dead letter: why, and the receiver's reply, which may quote the bill. */
    readonly letterReason: Text,
    readonly reply: string | null,
  ) {
    super(fault.kind, fault.message, {
      system: fault.system,
      symptom: fault.kind === 'Unavailable' || fault.kind === 'BadData' ? 'takes-nothing' : undefined,
    });
  }

  /** The reply itself puts the fault on the message. */
  get isRefusal(): boolean {
    return this.kind === 'BadData';
  }
}

const isNotTaken = (fault: Fault): boolean => fault instanceof NotTaken;

export interface Receiver {
  connection: HttpConnection;
  /** Throws what no message can have caused. */
  send(message: Message, signal: AbortSignal, attempts: 'one' | 'several'): Promise<'taken' | NotTaken>;
  /** How many milliseconds its latest messages took. Undefined before the first. */
  usualTime(): number | undefined;
  close(): void;
}

interface Reply {
  status: number;
  retryAfter: string;
  words: string;
}

const MOST_REPLY_BYTES = 1_000_000;
/** Of one message, in the usual time. */
const WEIGHT_OF_ONE = 1 / 50;
const IDLE_SOCKET = 4000;
/** A wait up to this long is made between two attempts. */
const SHORT_WAIT = 10_000;
/** The receiver had the message, and hung up. */
const HUNG_UP = ['ECONNRESET', 'EPIPE'];

export function createReceiver(connection: HttpConnection, budget: Budget, onCall?: OnCall): Receiver {
  const kept = { keepAlive: true, timeout: IDLE_SOCKET };
  const isSecure = /^https:/i.test(connection.url);
  const agent = isSecure
    ? new https.Agent({ ...kept, ca: connection.ca, rejectUnauthorized: true })
    : new http.Agent(kept);
  const keys = [connection.secret, connection.previousSecret].flatMap((secret) =>
    secret ? [createSecretKey(secret.replace(/^whsec_/, ''), 'base64')] : [],
  );
  const fault = (kind: FaultKind, problem: string, wait?: number): Fault =>
    new Fault(kind, `The receiver "${connection.name}" ${problem}`, { system: systemOf(connection), retryAfter: wait });

  const { hostname: host, port, path } = urlToHttpOptions(new URL(connection.url));
  const usualHeaders = headersOf(connection);
  let usualTime: number | undefined;

  /** With Node's own client, since axios takes longer over a message than a quick receiver does. */
  async function post({ id, body }: Message, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const timestamp = String(Math.floor(Date.now() / 1000));
    const sign = (key: KeyObject): string =>
      `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
    const signed = ['webhook-id', id, 'webhook-timestamp', timestamp, 'webhook-signature', keys.map(sign).join(' ')];
    const headers = usualHeaders.concat(signed, 'Content-Length', String(Buffer.byteLength(body)));
    const request = (isSecure ? https : http).request({ host, port, path, method: 'POST', agent, headers });
    const began = performance.now();
    let isLate = false;
    const giveUp = (): void => void request.destroy();
    const timer = setTimeout(() => ((isLate = true), giveUp()), connection.timeout);
    signal.addEventListener('abort', giveUp);
    const reply = await replyTo(request.end(body));
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
    signal.throwIfAborted();
    const time = performance.now() - began;
    usualTime = time * WEIGHT_OF_ONE + (usualTime ?? time) * (1 - WEIGHT_OF_ONE);

    if ('status' in reply) return judge(reply.status, waitAskedFor(reply.retryAfter), reply.words);
    if (!isLate && !HUNG_UP.includes(reply.code)) throw networkFault(connection, reply.code);
    const problem = isLate ? `did not answer within ${duration(connection.timeout)}.` : `hung up (${reply.code}).`;
    throw new NotTaken(fault('Unavailable', problem), because('noAnswer'), null);
  }

  async function judge(status: number, wait: number | undefined, words: string): Promise<void> {
    const reason = status < 300 ? whyFailed(words, connection.success) : because('httpStatus', status);
    if (!reason) return;
    const answered = `answered HTTP ${status}`;
    if (status === 429 || (wait && status >= 500)) {
      if (wait) await budget.holdOff(wait);
      if (wait && wait > SHORT_WAIT) throw retryAfter(connection, wait);
      throw fault(status === 429 ? 'RateLimited' : 'Unavailable', `${answered}.`, wait);
    }
    const [kind, more] = meaningOf(status);
    throw new NotTaken(fault(kind, `${answered}${more}`), reason, words);
  }

  async function attempt(message: Message, signal: AbortSignal): Promise<'taken'> {
    try {
      // Given back as a value, since nothing is wrong with the session that it was sent in.
      const sent = () => orFault(post(message, signal), isNotTaken);
      const notTaken = await budget.withSession((pace) => pace().then(sent), signal);
      if (notTaken) throw notTaken;
      onCall?.('ok');
      return 'taken';
    } catch (error) {
      if (error instanceof Fault) onCall?.(error.kind);
      throw error;
    }
  }

  return {
    connection,
    send(message, signal, attempts) {
      const sent = attempts === 'one' ? attempt(message, signal) : withRetries(() => attempt(message, signal), signal);
      return orFault(sent, isNotTaken) as Promise<'taken' | NotTaken>;
    },
    usualTime: () => usualTime,
    close: () => agent.destroy(),
  };
}

/** Names and values in turn. Node sends such a list as it is, which is quicker, and adds no Host or Authorization. */
function headersOf(connection: HttpConnection): string[] {
  const url = new URL(connection.url);
  const { auth } = urlToHttpOptions(url);
  const all = [
    { Host: url.host, 'User-Agent': 'kdflow', Accept: 'application/json, text/plain, */*' },
    auth ? { Authorization: `Basic ${Buffer.from(auth).toString('base64')}` } : {},
    connection.headers,
    { 'Content-Type': 'application/json', 'Accept-Encoding': 'identity' },
  ].flatMap((some) => Object.entries<string>(some));
  return [...new Map(all.map((header) => [header[0].toLowerCase(), header])).values()].flat();
}

/** What a status means if every message gets it. */
function meaningOf(status: number): [FaultKind, string] {
  if (status < 300) return ['BadData', ', with a body that says it failed.'];
  if (status < 400) return ['Config', ', and no redirect is followed. Set url to the final address.'];
  if ([401, 403, 407].includes(status)) return ['Credentials', '. Check its secret and headers.'];
  if ([405, 410].includes(status)) return ['Config', ', so it takes no messages there. Check its url.'];
  if (status === 404) return ['Unavailable', '. If this lasts, check its url.'];
  return [status >= 500 || status === 408 || status === 425 ? 'Unavailable' : 'BadData', '.'];
}

/** `Retry-After` holds seconds or a date. */
function waitAskedFor(header: string): number | undefined {
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return wait > 0 ? Math.min(wait, DAY) : undefined;
}

/** A reply that breaks off or never ends is judged by what came of it. With none at all, it gives the error's code. */
function replyTo(request: http.ClientRequest): Promise<Reply | { code: string }> {
  return new Promise((resolve) => {
    let hasReply = false;
    request.on('error', ({ code = 'no code' }: NodeJS.ErrnoException) => hasReply || resolve({ code }));
    request.on('close', () => hasReply || resolve({ code: 'ECONNRESET' }));
    request.on('response', (reply) => {
      hasReply = true;
      const chunks: Buffer[] = [];
      let bytes = 0;
      reply.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        if ((bytes += chunk.length) >= MOST_REPLY_BYTES) reply.destroy();
      });
      reply.on('close', () => {
        const [status, retryAfter] = [reply.statusCode!, reply.headers['retry-after'] ?? ''];
        resolve({ status, retryAfter, words: Buffer.concat(chunks).toString() });
      });
    });
  });
}
