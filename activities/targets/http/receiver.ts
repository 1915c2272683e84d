// Posts signed messages to an http connection, by the Standard Webhooks specification.
import { createHmac } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { addAbortSignal, type Readable } from 'node:stream';
import axios from 'axios';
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

export interface Receiver {
  connection: HttpConnection;
  /** Throws what no message can have caused. */
  send(message: Message, signal: AbortSignal, attempts: 'one' | 'several'): Promise<'taken' | NotTaken>;
  close(): void;
}

const MOST_REPLY_BYTES = 1_000_000;
const IDLE_SOCKET = 4000;
/** A wait up to this long is made between two attempts. */
const SHORT_WAIT = 10_000;
/** The receiver had the message, and hung up. */
const HUNG_UP = ['ECONNRESET', 'EPIPE'];

export function createReceiver(connection: HttpConnection, budget: Budget, onCall?: OnCall): Receiver {
  const kept = { keepAlive: true, timeout: IDLE_SOCKET };
  const agent = connection.url.startsWith('https:')
    ? new https.Agent({ ...kept, ca: connection.ca, rejectUnauthorized: true })
    : new http.Agent(kept);
  const keys = [connection.secret, connection.previousSecret].flatMap((secret) =>
    secret ? [Buffer.from(secret.replace(/^whsec_/, ''), 'base64')] : [],
  );
  const fault = (kind: FaultKind, problem: string, wait?: number): Fault =>
    new Fault(kind, `The receiver "${connection.name}" ${problem}`, { system: systemOf(connection), retryAfter: wait });

  async function post({ id, body }: Message, signal: AbortSignal): Promise<void> {
    const timestamp = Math.floor(Date.now() / 1000);
    const sign = (key: Buffer): string =>
      `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
    const deadline = AbortSignal.timeout(connection.timeout);
    const either = AbortSignal.any([signal, deadline]);
    const reply = await axios
      .post<Readable>(connection.url, Buffer.from(body), {
        headers: {
          ...{ 'User-Agent': 'kdflow', ...connection.headers, 'Content-Type': 'application/json' },
          ...{ 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': keys.map(sign).join(' ') },
        },
        ...{ httpAgent: agent, httpsAgent: agent, proxy: false, maxRedirects: 0, maxBodyLength: Infinity },
        ...{ responseType: 'stream', validateStatus: null, signal: either },
      })
      .catch(({ code = 'no code' }: NodeJS.ErrnoException) => {
        signal.throwIfAborted();
        if (!deadline.aborted && !HUNG_UP.includes(code)) throw networkFault(connection, code);
        const problem = deadline.aborted
          ? `did not answer within ${duration(connection.timeout)}.`
          : `hung up (${code}).`;
        throw new NotTaken(fault('Unavailable', problem), because('noAnswer'), null);
      });
    const words = await startOf(addAbortSignal(either, reply.data));
    signal.throwIfAborted();
    await judge(reply.status, waitAskedFor(String(reply.headers['retry-after'] ?? '')), words);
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
      await budget.withSession((pace) => pace().then(() => post(message, signal)), signal);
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
      return orFault(sent, (fault) => fault instanceof NotTaken) as Promise<'taken' | NotTaken>;
    },
    close: () => agent.destroy(),
  };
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

/** A reply that breaks off or never ends is judged by what came of it. */
async function startOf(reply: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of reply as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((bytes += chunk.length) >= MOST_REPLY_BYTES) break;
    }
  } catch {
    reply.destroy();
  }
  return Buffer.concat(chunks).toString();
}
