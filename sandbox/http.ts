/** What the two Kingdee simulators share: a small HTTP server, planted faults, latency and call counting. */
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Request {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
  /** Settles when the reply has been sent or the caller has gone. */
  closed: Promise<void>;
}

export interface Reply {
  status?: number;
  type?: string;
  headers?: Record<string, string | string[]>;
  body: string | Buffer;
  fault?: DeliveryFault;
}

export type NetworkFault =
  /** A proxy's HTML page, 502 unless `status` says otherwise. The call never reaches the server. */
  { kind: 'badGateway'; status?: number } | DeliveryFault;

/** The server does its work, and the reply is spoilt on the way back. */
type DeliveryFault =
  /** Half of the reply, then a dropped connection; or, with `cleanly`, half of it passed off as the whole. */
  | { kind: 'cutShort'; cleanly?: boolean }
  /** A reply that never comes. */
  | { kind: 'hang' }
  /** The right reply, padded with white space to `bytes` (default 1 GiB) and streamed with no Content-Length. */
  | { kind: 'oversized'; bytes?: number };

export function isDeliveryFault(fault: { kind: string } | undefined): fault is DeliveryFault {
  return ['cutShort', 'hang', 'oversized'].includes(fault?.kind ?? '');
}

export interface ListenOptions {
  /** Default 127.0.0.1. */
  host?: string;
  /** Default: a free one. */
  port?: number;
}

export interface Listener {
  origin: string;
  stop: () => Promise<void>;
}

/** Serves `handle`'s replies, dated by the clock `now`. */
export async function listen(
  { host = '127.0.0.1', port = 0 }: ListenOptions,
  now: () => number,
  handle: (request: Request) => Promise<Reply>,
): Promise<Listener> {
  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const closed = new Promise<void>((resolve) => response.once('close', resolve));
    const { method = '', url = '/', headers } = incoming;
    const body = await text(incoming);
    const reply = await handle({ method, url: new URL(url, 'http://localhost'), headers, body, closed });
    response.setHeader('Date', new Date(now()).toUTCString());
    await send(response, reply, closed);
  }

  // As on IIS, idle connections stay open for two minutes.
  const server = createServer({ keepAliveTimeout: 120_000 }, (incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      if (response.destroyed) return;
      console.error('The simulator, or a hook given to it, failed:', error);
      response.destroy();
    });
  });
  await once(server.listen(port, host), 'listening');
  return {
    origin: `http://${host === '0.0.0.0' ? '127.0.0.1' : host}:${(server.address() as AddressInfo).port}`,
    stop: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function send(response: ServerResponse, reply: Reply, closed: Promise<void>): Promise<void> {
  const { fault, status = 200, type = 'application/json; charset=utf-8' } = reply;
  if (fault?.kind === 'hang') return;

  const body = typeof reply.body === 'string' ? Buffer.from(reply.body) : reply.body;
  const headers = { 'Content-Type': type, ...reply.headers };
  if (fault?.kind === 'oversized') {
    const padding = Buffer.alloc(64 * 1024, ' ');
    response.writeHead(status, headers).write(body);
    for (let left = (fault.bytes ?? 2 ** 30) - body.length; left > 0 && !response.destroyed; left -= padding.length) {
      await Promise.race([closed, new Promise((resolve) => response.write(padding.subarray(0, left), resolve))]);
    }
    response.end();
    return;
  }

  const sent = fault ? body.subarray(0, body.length >> 1) : body;
  if (fault && !fault.cleanly) {
    response.writeHead(status, { ...headers, 'Content-Length': body.length }).write(sent, () => response.destroy());
  } else {
    response.writeHead(status, { ...headers, 'Content-Length': sent.length }).end(sent);
  }
}

export function htmlPage(status: number, title: string): Reply {
  const heading = `${status} ${title}`;
  return { status, type: 'text/html', body: `<html><head><title>${heading}</title></head><h1>${heading}</h1></html>` };
}

export function badGateway(status = 502): Reply {
  return htmlPage(status, 'Bad Gateway');
}

export function json(value: unknown, status = 200): Reply {
  return { status, body: JSON.stringify(value) };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The parsed text, or undefined when it is not JSON. */
export function parseJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}

export interface FaultScope<Call> {
  /** How many calls the fault hits. Default: all of them, until it is cleared. */
  times?: number;
  /** How many calls in scope to let through first. */
  after?: number;
  /** Which calls are in scope. It is shown logins too; without it, only queries are in scope. */
  when?: (call: Call) => boolean;
}

export interface PlantedFault {
  /** How many calls it has hit so far. */
  hits: number;
  clear: () => void;
}

export class Faults<Fault, Call extends { kind: string }> {
  private readonly planted = new Map<PlantedFault, FaultScope<Call> & { fault: Fault; seen: number }>();

  plant(fault: Fault, scope: FaultScope<Call> = {}): PlantedFault {
    const handle: PlantedFault = { hits: 0, clear: () => void this.planted.delete(handle) };
    this.planted.set(handle, { ...scope, fault, seen: 0 });
    return handle;
  }

  clear(): void {
    this.planted.clear();
  }

  /** The oldest fault that applies to this call. */
  take(call: Call): Fault | undefined {
    for (const [handle, entry] of this.planted) {
      const inScope = handle.hits < (entry.times ?? Infinity) && (entry.when?.(call) ?? call.kind === 'query');
      if (!inScope || ++entry.seen <= (entry.after ?? 0)) continue;
      handle.hits++;
      return entry.fault;
    }
    return undefined;
  }
}

export interface Latency {
  perCallMs?: number;
  perRowMs?: number;
}

/** Waits out what is left of a call's modelled time; `startedAt` is from `performance.now()`. */
export async function waitOut(latency: Latency, rows: number, startedAt: number): Promise<void> {
  const left = (latency.perCallMs ?? 0) + rows * (latency.perRowMs ?? 0) - (performance.now() - startedAt);
  if (left > 0) await sleep(left, undefined, { ref: false });
}

/** Admits so many calls in any sixty seconds. */
export class MinuteWindow {
  private times: number[] = [];

  /** Counts the call and returns 0, or refuses it and returns the seconds to wait. */
  admit(now: number, limit: number): number {
    if (limit === Infinity) return 0;
    this.times = this.times.filter((time) => time > now - 60_000);
    if (this.times.length >= limit) return Math.ceil(((this.times.at(-limit) ?? now) + 60_000 - now) / 1000);
    this.times.push(now);
    return 0;
  }
}

export class Stats<Call> {
  /** Every check of credentials counts, including a signed request that has no live session. */
  loginsAttempted = 0;
  loginsRefused = 0;
  /** Every call, in order of arrival. */
  calls: Call[] = [];
  /** Calls that have arrived and are not yet answered or abandoned. */
  concurrentCalls = 0;
  peakConcurrentCalls = 0;

  record(call: Call, closed: Promise<void>): void {
    this.calls.push(call);
    this.peakConcurrentCalls = Math.max(this.peakConcurrentCalls, ++this.concurrentCalls);
    void closed.then(() => this.concurrentCalls--);
  }

  reset(): void {
    this.loginsAttempted = this.loginsRefused = 0;
    this.calls = [];
    this.peakConcurrentCalls = this.concurrentCalls;
  }
}

/** Runs a simulator as a process: options as JSON in the first argument, one JSON line out when it is ready. */
export async function serveFromArguments<Options>(
  start: (options: Options) => Promise<{ url: string; credentials: object; stop: () => Promise<void> }>,
): Promise<void> {
  const { url, credentials, stop } = await start(JSON.parse(process.argv[2] ?? '{}') as Options);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void stop());
  console.log(JSON.stringify({ url, credentials }));
}
