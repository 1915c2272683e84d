import { expect, onTestFinished, test, vi } from 'vitest';
import { migrate } from '../../activities/hub/migrations.js';
import { sharedBudget } from '../../activities/sources/shared-budget.js';
import { openHub } from '../../activities/hub/open.js';
import { loadConfig } from '../../strategies/load/index.js';
import { OUT, startWorld, until } from '../support/world.js';

/** The budgets of several workers, which share nothing but the hub. */
async function budgets(workers: number, erp: object) {
  const { file, env } = await startWorld({ erp, apply: false, worker: false });
  const config = loadConfig(file, env);
  const hubs = Array.from({ length: workers }, () => openHub(config));
  onTestFinished(async () => void (await Promise.all(hubs.map((hub) => hub.close()))));
  await migrate(hubs[0]);
  return hubs.map((hub) => sharedBudget(hub, config.connections.erp));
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
