import { addAbortSignal, type Readable } from 'node:stream';
import type { KingdeeConnection } from '../../strategies/model.js';
import { valueAt } from '../../strategies/problems.js';
import { type FaultKind } from '../contract/faults.js';
import { loadAxios } from '../runtime/axios.js';
import { Fault } from '../runtime/fault.js';
import type { Budget } from './budget.js';
import { ConnectionFault, networkFault, NoReply, QueryRefused, replyTooLarge, SessionLost } from './faults.js';
import { textAt } from './json.js';
import { createAgent, isProxyFault, proxyRefusal, proxyUnreachable, viaProxy } from './proxy.js';
import { shapeOf } from './reply-shape.js';
import type { Reply } from './reply.js';

/** Kingdee's clock may have been put right since, and a login with a wrong time is refused. */
const CLOCK_KNOWN_FOR = 60_000;
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

/** Told how each HTTP request ended. */
export type OnCall = (outcome: 'ok' | FaultKind) => void;

export interface Request {
  method: 'GET' | 'POST';
  /** What follows the connection's url. */
  path: string;
  headers?: Record<string, string>;
  body?: unknown;
}

/** A session slot of the budget. */
export interface Turn {
  /** Makes one paced request. It is built after the wait, so that its timestamp is fresh; `read` throws its faults. */
  send<T>(build: () => Request, read: (reply: Reply) => T): Promise<T>;
  /** Learns Kingdee's clock, unless a recent reply has shown it, from a request that carries no credentials. */
  learnClock(request: Request): Promise<void>;
}

export interface Transport {
  withTurn<T>(work: (turn: Turn) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** Kingdee's clock, in epoch milliseconds. */
  now(): number;
  /** For a reply that is found to be of no use after its turn. */
  noteFailed(reply: Reply, fault: Fault): void;
  close(): void;
}

/** The server had closed a kept connection by the time that it was used. */
class StaleSocket extends NoReply {}

export function createTransport(connection: KingdeeConnection, budget: Budget, onCall?: OnCall): Transport {
  const agent = createAgent(connection);
  /** Kingdee's clock minus the monotonic one. */
  let clockOffset: number | undefined;
  let clockSeenAt = -Infinity;

  async function exchange(request: Request, signal?: AbortSignal): Promise<Reply> {
    signal?.throwIfAborted();
    const axios = loadAxios();
    const call = new AbortController();
    const abort = () => call.abort();
    const timer = setTimeout(abort, connection.timeout);
    signal?.addEventListener('abort', abort);
    const began = performance.now();
    try {
      const { status, headers, data } = await axios.request<Readable>({
        method: request.method,
        url: connection.url + request.path,
        headers: { Accept: 'application/json', 'Accept-Encoding': 'gzip', 'User-Agent': 'kdflow', ...request.headers },
        data: request.body,
        httpAgent: agent,
        httpsAgent: agent,
        proxy: false,
        maxRedirects: 0,
        responseType: 'stream',
        validateStatus: null,
        signal: call.signal,
      });
      if (status === 407 && connection.proxy) {
        data.destroy();
        throw proxyRefusal(connection, status);
      }
      const date = Date.parse(textAt(headers, 'date'));
      if (!Number.isNaN(date)) {
        clockSeenAt = performance.now();
        clockOffset = date - clockSeenAt;
      }
      const startedAt = clockOffset === undefined ? undefined : Math.floor(clockOffset + began);
      const body = await readBody(addAbortSignal(call.signal, data));
      return {
        status,
        headers,
        body,
        startedAt,
        took: performance.now() - began,
        asked: request.body,
        path: request.path,
      };
    } catch (error) {
      signal?.throwIfAborted();
      throw call.signal.aborted ? timedOut() : describe(error);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }

  async function readBody(stream: Readable): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > connection.maxReplyBytes) throw replyTooLarge(connection);
      chunks.push(chunk);
    }
    const body = Buffer.concat(chunks, size);
    return body.subarray(0, 3).equals(BYTE_ORDER_MARK) ? body.subarray(3) : body;
  }

  function timedOut(): Fault {
    const problem = `Kingdee did not answer within ${connection.timeout / 1000} s.`;
    return new NoReply(connection, `${problem} If this lasts, lower pageSize or raise timeout.`, {
      symptom: 'time-out',
    });
  }

  function describe(error: unknown): Fault {
    const cause = valueAt(error, 'cause') ?? error;
    if (cause instanceof Fault) return cause;
    const code = textAt(error, 'code') || 'unknown error';
    // The only address that is looked up or connected to is the proxy's.
    if (connection.proxy && /^(connect|getaddrinfo)$/.test(textAt(cause, 'syscall')))
      return proxyUnreachable(connection, code);
    const stale = /^(ECONNRESET|EPIPE)$/.test(code) && valueAt(error, 'request', 'reusedSocket') === true;
    return stale ? new StaleSocket(connection, 'the server closed the connection.') : networkFault(connection, code);
  }

  function noteFailed(reply: Reply, fault: Fault): void {
    const isOrdinary = fault instanceof QueryRefused || fault instanceof SessionLost;
    if (!isOrdinary) budget.noteFailedReply?.(shapeOf(reply, fault.kind));
  }

  function turnOf(pace: () => Promise<void>, signal?: AbortSignal): Turn {
    async function send<T>(build: () => Request, read: (reply: Reply) => T, isRepeat = false): Promise<T> {
      await pace();
      let reply: Reply | undefined;
      try {
        const result = read((reply = await exchange(build(), signal)));
        onCall?.('ok');
        return result;
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        if (reply?.status !== 200 && !isProxyFault(error)) error.message += viaProxy(connection);
        onCall?.(error.kind);
        if (reply) noteFailed(reply, error);
        if (error.symptom === 'time-out') await budget.noteTimeOut?.(error);
        if (error.retryAfter !== undefined) await budget.holdOff(error.retryAfter);
        if (isRepeat || !(error instanceof StaleSocket)) throw error;
        for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
        return send(build, read, true);
      }
    }

    async function learnClock(request: Request): Promise<void> {
      // Any reply will do, even a refusal: only its Date header is wanted.
      const anyReply = (): void => {};
      if (performance.now() - clockSeenAt >= CLOCK_KNOWN_FOR) await send(() => request, anyReply);
    }
    return { send, learnClock };
  }

  return {
    withTurn: (work, signal) => budget.withSession((pace) => work(turnOf(pace, signal)), signal),
    now: () => (clockOffset === undefined ? Date.now() : Math.floor(clockOffset + performance.now())),
    noteFailed,
    close: () => agent.destroy(),
  };
}

/** Kingdee's clock at the start of a call. A watermark is never taken from the worker's. */
export function startOf(connection: KingdeeConnection, reply: Reply): number {
  if (reply.startedAt !== undefined) return reply.startedAt;
  const problem =
    "replies have no Date header, so Kingdee's clock is unknown. Have the proxy in front of it pass one on.";
  throw new ConnectionFault(connection, 'Config', problem);
}
