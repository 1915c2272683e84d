import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, vi } from 'vitest';
import { Fault } from '../../activities/runtime/fault.js';
import { createCosmicClient } from '../../activities/sources/cosmic/client.js';
import { createGalaxyClient } from '../../activities/sources/galaxy/client.js';
import { localBudget } from '../../activities/sources/local-budget.js';
import type { Reading } from '../../activities/sources/source.js';
import { startCosmic, USERS_PATH, type CosmicOptions } from '../../sandbox/cosmic/index.js';
import { startGalaxy, type GalaxyOptions } from '../../sandbox/galaxy/index.js';
import { DEFAULT_CREDENTIALS } from '../../sandbox/galaxy/types.js';
import type { ApiQuery, CosmicConnection, GalaxyConnection } from '../../strategies/model.js';

const KINGDEE_SETTINGS = {
  timeZone: 'Asia/Shanghai',
  sessions: 4,
  callsPerMinute: 100_000,
  timeout: 30_000,
  maxReplyBytes: 64 * 2 ** 20,
};

export function galaxyConnection(settings: Partial<GalaxyConnection> = {}): GalaxyConnection {
  return {
    ...KINGDEE_SETTINGS,
    ...DEFAULT_CREDENTIALS,
    type: 'galaxy',
    name: 'erp',
    url: 'http://127.0.0.1/k3cloud',
    auth: 'sign',
    signHash: 'sha256',
    lcid: 2052,
    orgNum: '0',
    pageSize: 2000,
    largestPage: settings.pageSize ?? 10_000,
    ...settings,
  };
}

export function galaxyClient(settings: Partial<GalaxyConnection>) {
  const connection = galaxyConnection(settings);
  const outcomes: string[] = [];
  const client = createGalaxyClient(connection, localBudget(connection), (outcome) => outcomes.push(outcome));
  onTestFinished(() => client.close());
  return { client, outcomes };
}

/** The waits between the retries of a call are the only timers this short. */
function hurryRetries() {
  const { setTimeout } = globalThis;
  const hurried = (run, wait = 0, ...rest) => setTimeout(run, wait < 1000 ? 0 : wait, ...rest);
  Object.assign(globalThis, { setTimeout: hurried });
  onTestFinished(() => void Object.assign(globalThis, { setTimeout }));
}

/** A simulator and a client of it, both ended with the test. */
export async function galaxyAndClient(options: GalaxyOptions = {}, settings: Partial<GalaxyConnection> = {}) {
  hurryRetries();
  const galaxy = await startGalaxy(options);
  onTestFinished(() => galaxy.stop());
  const queries = () => galaxy.stats.calls.filter((call) => call.kind === 'query');
  return { galaxy, queries, ...galaxyClient({ url: galaxy.url, ...settings }) };
}

export const USERS: ApiQuery = {
  type: 'cosmic',
  path: USERS_PATH,
  method: 'POST',
  data: {},
  pageSize: 10,
  maxRows: 100_000,
  billKey: 'id',
  billNumber: 'number',
  changeDates: ['modifytime'],
  fields: ['id', 'number', 'name', 'modifytime'],
};

/** The same for Cosmic. The budget notes each hold-off in `waits`, and does not wait it out. */
export async function cosmicAndClient(options: CosmicOptions = {}, settings: Partial<CosmicConnection> = {}) {
  hurryRetries();
  const cosmic = await startCosmic(options);
  const { clientId: appId, clientSecret: appSecret, ...account } = cosmic.credentials;
  const connection: CosmicConnection = {
    ...KINGDEE_SETTINGS,
    ...account,
    type: 'cosmic',
    name: 'people',
    url: cosmic.url,
    auth: 'token',
    appId,
    appSecret,
    userType: 'UserName',
    language: 'zh_CN',
    ...settings,
  };
  const waits: number[] = [];
  const client = createCosmicClient(connection, {
    ...localBudget(connection),
    holdOff: async (wait) => void waits.push(wait),
  });
  onTestFinished(() => {
    client.close();
    return cosmic.stop();
  });
  return { cosmic, client, waits, queries: () => cosmic.stats.calls.filter((call) => call.kind === 'query') };
}

/** Listens on loopback until the test ends, for replies that no simulator gives. Returns `host:port`. */
export async function listen(handler: RequestListener | Server) {
  const server = typeof handler === 'function' ? createServer(handler) : handler;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Lets a test move the monotonic clock, while timers run as they do. */
export function fakeStopwatch() {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  return (milliseconds: number) => void vi.advanceTimersByTime(milliseconds);
}

export async function faultOf(work: Promise<unknown>) {
  const error = await work.then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  expect(error).toBeInstanceOf(Fault);
  expect(error).not.toHaveProperty('cause');
  return error as Fault;
}

export async function pagesOf({ pages }: Reading) {
  const all = [];
  for await (const page of pages) all.push(page);
  return all;
}

export async function billsOf(reading: Reading) {
  return (await pagesOf(reading)).flatMap((page) => page.bills);
}

export async function linesOf(reading: Reading) {
  return (await billsOf(reading)).flatMap((bill) => bill.lines);
}
