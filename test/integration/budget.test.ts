import { setImmediate } from 'node:timers/promises';
import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { migrate } from '../../activities/hub/migrations.js';
import { sharedBudget } from '../../activities/sources/shared-budget.js';
import { openHub } from '../../activities/hub/open.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startRelay } from '../support/mysql-proxies.js';
import { gate, OUT, startWorld, until } from '../support/world.js';

/** The budgets of several workers, which share nothing but the hub. */
async function budgets(workers: number, erp: object, options = {}) {
  const { file, env } = await startWorld({ erp, apply: false, worker: false, ...options });
  const config = loadConfig(file, env);
  const hubs = Array.from({ length: workers }, () => openHub(config));
  onTestFinished(async () => void (await Promise.all(hubs.map((hub) => hub.close()))));
  await migrate(hubs[0]);
  return hubs.map((hub) => sharedBudget(hub, config.connections.wms ?? config.connections.erp));
}

// A slow machine can only make calls later, so these lower bounds hold on any.
test('three workers together are held to one callsPerMinute', async () => {
  const workers = await budgets(3, { callsPerMinute: 1200 });
  const burst = 1200 / 40;
  const began = Date.now();

  await Promise.all(
    workers.flatMap((budget) => Array.from({ length: 30 }, () => budget.withSession((pace) => pace()))),
  );

  expect(Date.now() - began).toBeGreaterThanOrEqual((90 - burst - 1) * (60_000 / 1200));
});

test("a wait that Kingdee asks of one worker holds back the others' calls too", async () => {
  const [first, second] = await budgets(2, {});
  await first.withSession((pace) => pace());
  const began = Date.now();

  await first.holdOff(1500);
  await second.withSession((pace) => pace());

  expect(Date.now() - began).toBeGreaterThanOrEqual(1490);
});

describe("a receiver's budget, of which a worker takes several calls at a time", () => {
  const wms = { type: 'http', url: 'http://127.0.0.1:9/bills', secret: `whsec_${'A'.repeat(32)}` };
  const budgetsOf = (workers: number, keys: object, options = {}) =>
    budgets(workers, {}, { connections: { wms: { ...wms, ...keys } }, ...options });

  test('three workers together keep to sessions and callsPerMinute', async () => {
    const workers = await budgetsOf(3, { sessions: 2, callsPerMinute: 6000 });
    let [open, most] = [0, 0];
    async function call(pace) {
      most = Math.max(most, ++open);
      await pace().then(() => setImmediate());
      open--;
    }
    const began = Date.now();

    await Promise.all(workers.flatMap((budget) => Array.from({ length: 150 }, () => budget.withSession(call))));

    expect(most).toBe(2);
    expect(Date.now() - began).toBeGreaterThanOrEqual((450 - 6000 / 40 - 1) * (60_000 / 6000));
  });

  test('a worker that never stops calling lets another call, and hears of a wait that the other was asked for', async () => {
    const [busy, other] = await budgetsOf(2, { sessions: 1, callsPerMinute: 10_000_000 });
    let calls = 0;
    async function load() {
      for (;;) await busy.withSession((pace) => pace().then(() => setImmediate(calls++)));
    }
    const stopped = load().catch((fault) => fault.kind);
    await until(() => calls > 0);

    await other.withSession((pace) => pace().then(() => other.holdOff(3_600_000)));

    expect(await stopped).toBe('Waiting');
  });

  test('a worker that has gone silent loses its session, and makes no call in it afterwards', async () => {
    const relay = await startRelay(inject('servers').mysql);
    const options = { servers: { mysql: relay.url }, sections: { timing: { workerTimeout: '2s' } } };
    const [frozen, other] = await budgetsOf(2, { sessions: 1, callsPerMinute: 10_000_000 }, options);
    const [first, second] = [gate(), gate()];
    const order = [];
    const under = frozen.withSession((pace) => pace().then(first.wait)).finally(() => order.push('first ended'));
    const next = frozen.withSession(async () => order.push('next call'));
    await until(() => first.reached);
    relay.silence();

    const taken = other.withSession(() => second.wait().then(() => order.push('other ended')));
    await until(() => second.reached);
    first.open();
    await under.catch(() => undefined);
    second.open();
    await Promise.all([taken, next]);

    expect(order).toEqual(['first ended', 'other ended', 'next call']);
  });
});

/** Sets the clock to this hour of the connection's next day. */
function tomorrowAt(hour: number) {
  const day = new Date(Date.now() + 32 * 3_600_000).toISOString().slice(0, 10);
  vi.useFakeTimers({
    toFake: ['Date'],
    shouldAdvanceTime: true,
    now: Date.parse(`${day}T00:00+08:00`) + hour * 3_600_000,
  });
  onTestFinished(() => void vi.useRealTimers());
}

test("three workers together make exactly callsPerDay, and go on after the connection's midnight", async () => {
  tomorrowAt(12);
  const workers = await budgets(3, { callsPerDay: 20 });
  const call = (budget) => budget.withSession((pace) => pace());

  const outcomes = await Promise.allSettled(
    workers.flatMap((budget) => Array.from({ length: 10 }, () => call(budget))),
  );
  const refused = outcomes.flatMap(({ reason }) => reason ?? []);
  expect(refused.map(({ kind }) => kind)).toEqual(Array(10).fill('Waiting'));
  expect(refused[0].retryAfter / 3_600_000).toBeCloseTo(12, 1);

  tomorrowAt(0);
  await call(workers[0]);
});

test('a long job leaves the last calls of the day to the syncs, and ends on the next', async () => {
  tomorrowAt(1);
  const out = { schedule: 'every 1h' };
  const world = await startWorld({ bills: 500, erp: { pageSize: 20, callsPerDay: 1000 }, out });
  await world.job('backfill');
  // The 23 syncs that are left are owed 230 calls.
  await world.sql('UPDATE kdflow_connection SET calls_that_day = 765');

  const reconciling = world.job('reconcile');
  const job = await until(async () => (await world.status()).jobs.find(({ retrying }) => retrying));
  expect(job.retrying.error).toContain('kept for syncs');
  world.out.edit(world.out.ids()[0], { FNOTE: 'while the reconcile waits' });
  const syncing = world.job('sync');
  await until(async () => (await world.compare(OUT)).differences.length === 0);
  expect((await world.status()).jobs.map(({ kind }) => kind)).toContain('reconcile');

  tomorrowAt(0.5);
  await Promise.all([reconciling, syncing]);
});
