// Posts signed messages to an http connection, by the Standard Webhooks specification.
import { createHmac } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { addAbortSignal, type Readable } from 'node:stream';
import axios from 'axios';
import type { HttpConnection } from '../../../strategies/model.js';
import type { FaultKind } from '../../contract/faults.js';
import { DAY, duration } from '../../contract/words.js';
import { Fault } from '../../runtime/fault.js';
import type { Budget } from '../../sources/budget.js';
import { networkFault, systemOf } from '../../sources/faults.js';
import { withRetries } from '../../sources/retry.js';
import type { OnCall } from '../../sources/transport.js';

/** The receiver will not take this one message. */
export interface Refusal {
  status: number;
  /** The start of its reply. */
  words: string;
}

export interface Receiver {
  connection: HttpConnection;
  /** Undefined once the receiver has taken it. Throws what concerns every message. */
  send(message: { id: string; body: string }, signal: AbortSignal): Promise<Refusal | undefined>;
  close(): void;
}

const MOST_REPLY_BYTES = 1000;
const IDLE_SOCKET = 4000;

export function createReceiver(connection: HttpConnection, budget: Budget, onCall?: OnCall): Receiver {
  const kept = { keepAlive: true, timeout: IDLE_SOCKET };
  const agent = connection.url.startsWith('https:')
    ? new https.Agent({ ...kept, ca: connection.ca, rejectUnauthorized: true })
    : new http.Agent(kept);
  const key = Buffer.from(connection.secret.replace(/^whsec_/, ''), 'base64');
  const fault = (kind: FaultKind, problem: string, wait?: number): Fault =>
    new Fault(kind, `The receiver "${connection.name}" ${problem}`, { system: systemOf(connection), retryAfter: wait });

  async function post({ id, body }: { id: string; body: string }, signal: AbortSignal): Promise<Refusal | undefined> {
    const timestamp = Math.floor(Date.now() / 1000);
    const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
    const deadline = AbortSignal.timeout(connection.timeout);
    const either = AbortSignal.any([signal, deadline]);
    const reply = await axios
      .post<Readable>(connection.url, Buffer.from(body), {
        headers: {
          ...{ 'User-Agent': 'kdflow', ...connection.headers, 'Content-Type': 'application/json' },
          ...{ 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` },
        },
        ...{ httpAgent: agent, httpsAgent: agent, proxy: false, maxRedirects: 0, maxBodyLength: Infinity },
        ...{ responseType: 'stream', validateStatus: null, signal: either },
      })
      .catch((error: NodeJS.ErrnoException) => {
        signal.throwIfAborted();
        if (!deadline.aborted) throw networkFault(connection, error.code ?? 'no code');
        throw fault('Unavailable', `did not answer within ${duration(connection.timeout)}.`);
      });
    const words = await startOf(addAbortSignal(either, reply.data));
    return judge(reply.status, waitAskedFor(String(reply.headers['retry-after'] ?? '')), words);
  }

  async function judge(status: number, wait: number | undefined, words: string): Promise<Refusal | undefined> {
    const answered = `answered HTTP ${status}`;
    if (status < 300) return undefined;
    if (status < 400) throw fault('Config', `${answered}, and no redirect is followed. Set url to the final address.`);
    if ([401, 403, 407].includes(status)) throw fault('Credentials', `${answered}. Check its secret and headers.`);
    if ([405, 410].includes(status))
      throw fault('Config', `${answered}, so it takes no messages there. Check its url.`);
    if (status < 500 && ![408, 425, 429].includes(status)) return { status, words };
    if (wait) await budget.holdOff(wait);
    throw fault(status === 429 ? 'RateLimited' : 'Unavailable', `${answered}.`, wait);
  }

  async function attempt(message: { id: string; body: string }, signal: AbortSignal): Promise<Refusal | undefined> {
    try {
      const refusal = await budget.withSession((pace) => pace().then(() => post(message, signal)), signal);
      onCall?.(refusal ? 'BadData' : 'ok');
      return refusal;
    } catch (error) {
      if (error instanceof Fault) onCall?.(error.kind);
      throw error;
    }
  }

  return {
    connection,
    send: (message, signal) => withRetries(() => attempt(message, signal), signal),
    close: () => agent.destroy(),
  };
}

/** `Retry-After` holds seconds or a date. */
function waitAskedFor(header: string): number | undefined {
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return wait > 0 ? Math.min(wait, DAY) : undefined;
}

/** The status is the answer, so a reply that breaks off or never ends changes nothing. */
async function startOf(reply: Readable): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of reply as AsyncIterable<Buffer>) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length >= MOST_REPLY_BYTES) break;
    }
  } catch {
    reply.destroy();
  }
  return bytes.subarray(0, MOST_REPLY_BYTES).toString();
}
