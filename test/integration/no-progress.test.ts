// No lack of progress is silent, and a wait ends with the setting that caused it.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { whatIsStuck } from '../../activities/contract/progress.js';
import { REFRESH } from '../../activities/contract/signals.js';
import { readFacts } from '../../activities/hub/facts.js';
import { requireApplied } from '../../activities/hub/strategies.js';
import { ownerSignaller } from '../../activities/owner/signal.js';
import { openHub } from '../../activities/hub/open.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startWebhook } from '../support/webhook.js';
import { isPage, OUT, startWorld, until } from '../support/world.js';

const timing = { longestRetry: '1h', workerTimeout: '6s' };

test('a sync whose owner is terminated again and again is a problem with a notice, until it gets through', async () => {
  const world = await startWorld({ bills: 2, erp: { sessions: 8 }, out: { staleAfter: '8s' } });
  await world.job('backfill');
  const hook = await startWebhook();
  world.configure({ sections: { timing, webhook: { url: hook.url } } });
  await world.moveToTemporal({ worker: false });
  const signalOwner = ownerSignaller(world.client, loadConfig(world.file, world.env));
  const sync = await world.start('sync', { strategy: OUT });
  let [terminations, endsOwners] = [0, true];
  await world.work((activities) => ({
    ...activities,
    async fetchBatch(...args) {
      if (!endsOwners) return activities.fetchBatch(...args);
      terminations++;
      await world.owner().terminate();
      await signalOwner(OUT, REFRESH);
      throw new Error('Its owner has gone');
    },
  }));

  await until(async () => terminations > 2 && (await world.status()).failing);
  expect((await world.status()).failing).toMatch(/^The sync has made no progress for/);
  await until(() => hook.received.length > 0);
  expect(hook.events()).toEqual(['failing']);
  endsOwners = false;
  await sync.result();
  await until(() => hook.events().includes('recovered'));
});

test('an activity that outlasts the limit is progress while Kingdee answers it, unless it only repeats lost work', async () => {
  const world = await startWorld({ bills: 40, erp: { pageSize: 10, sessions: 1 } });
  await world.job('backfill');
  world.configure({ sections: { timing: { workerTimeout: '2s' } } });
  await world.work();
  const config = loadConfig(world.file, world.env);
  const hub = openHub(config);
  onTestFinished(() => hub.close());
  const facts = async () => readFacts(hub, config, await requireApplied(hub, config, OUT));
  expect((await facts()).answered).toBeUndefined();

  let slowCalls = 1;
  world.galaxy.settings.beforeQuery = (call) => isPage(call) && slowCalls-- > 0 && sleep(2100);
  const { job } = await world.job('reconcile');
  const { answered } = await until(() => facts().then((now) => now.answered && now));
  const stuck = (stillSince: number) => {
    const jobs = [{ id: job, kind: 'reconcile', stillSince: new Date(stillSince).toISOString() }];
    return whatIsStuck({ jobs }, { answered, progressWithin: 1000 }, answered.at + 500).length;
  };
  expect([stuck(answered.began), stuck(answered.began - 1001)]).toEqual([0, 1]);
});

const wall = (hours: number) => new Date(Date.now() + (8 + hours) * 3_600_000).toISOString().slice(11, 16);

test.each([
  ['calls', { callsPerDay: 1 }, { callsPerDay: 1000 }],
  ['quiet', { quietHours: [`${wall(-1)}-${wall(3)}`] }, {}],
])('a sync that waits (%s) goes on once the workers have a config that allows it', async (why, barring, allowing) => {
  const world = await startWorld({ bills: 2 });
  await world.job('backfill');
  world.configure({ erp: barring, sections: { timing } });
  await world.moveToTemporal();
  const sync = await world.start('sync', { strategy: OUT });
  await until(async () => (await world.status()).jobs[0]?.held?.why === why);

  await world.stopWorkers();
  world.configure({ erp: allowing });
  await world.work();
  await until(async () => (await world.status()).jobs.length === 0);
  expect(await sync.result()).toMatchObject({ outcome: 'done' });
});

test("a command's calls count in callsPerDay, and apply's scan of the keys stops at it", async () => {
  const world = await startWorld({ bills: 60, erp: { pageSize: 10, callsPerDay: 10_000 } });
  await world.job('backfill');
  const counted = async () => Number((await world.sql('SELECT calls_that_day AS n FROM kdflow_connection'))[0].n);
  const { calls } = world.galaxy.stats;
  const before = calls.length;
  world.configure({ out: { filter: 'FQty > 50' } });
  await world.kdflow('apply', '--dry-run', '--allow-deletes');
  expect(calls.length).toBeGreaterThan(before + 5);
  expect(await counted()).toBe(calls.length);

  const callsPerDay = calls.length + 4;
  world.configure({ erp: { pageSize: 10, callsPerDay } });
  const { code, stderr } = await world.kdflow('apply', '--allow-deletes');
  expect([code, stderr]).toEqual([1, expect.stringContaining(`may make ${callsPerDay} calls a day`)]);
  expect(calls.length).toBeLessThanOrEqual(callsPerDay);
});
