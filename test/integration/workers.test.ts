import { Worker } from '@temporalio/worker';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startMysql } from '../../sandbox/services/index.js';
import { isPage, OUT, onTemporal, startWorld, until } from '../support/world.js';

test("two workers together keep to a connection's sessions, and a backfill starves no one", async () => {
  // The backfill has about six times as many calls to make as it gets in while the syncs take their turns.
  const world = await onTemporal({
    galaxy: { data: { STK_TRANSFEROUT: { lines: 6000 }, STK_TRANSFERIN: { bills: 3 } }, latency: { perCallMs: 400 } },
    erp: { sessions: 2, pageSize: 20 },
    strategies: { [OUT]: { use: OUT }, in: { use: 'transfer-in' }, alive: { use: 'keep-alive' } },
    worker: false,
  });
  const { stats } = world.galaxy;
  const fetches = [0, 0];
  for (const worker of [0, 1]) {
    await world.work((activities) => ({
      ...activities,
      fetchBatch: (...args) => (fetches[worker]++, activities.fetchBatch(...args)),
    }));
  }
  await world.ok('backfill', 'in');

  const backfill = await world.start('backfill', OUT);
  await until(() => stats.calls.filter((call) => isPage(call) && call.form === 'STK_TRANSFEROUT').length > 4);
  world.galaxy.form('STK_TRANSFERIN').create();
  await Promise.all([world.ok('sync', 'in'), world.ok('sync', 'alive')]);
  expect((await world.status()).phase).toBe('backfilling');
  world.galaxy.settings.latency = {};
  await backfill.result();

  await Promise.all([world.expectEqual(), world.expectEqual('in')]);
  expect(Math.min(...fetches)).toBeGreaterThan(0);
  expect(stats.peakConcurrentCalls).toBe(2);
});

test('with a small max_allowed_packet, batches are split to fit; with MySQL away, kdflow says so and catches up', async () => {
  const mysql = await startMysql({
    serverArgs: ['--max-allowed-packet=64K', '--sql-mode=NO_BACKSLASH_ESCAPES,ANSI_QUOTES'],
  });
  onTestFinished(mysql.stop);
  const world = await startWorld({ bills: 700, servers: { mysql: mysql.url } });
  const noise = (length) => Array.from({ length }, (_, n) => String.fromCharCode(0x4e00 + ((n * n) % 20_011))).join('');
  const huge = world.out.create({ header: { FNOTE: noise(40_000) } });
  world.out.create({ header: { FNOTE: `it's \\ ${noise(10_000)}` }, lines: 5 });
  const fits = (row) => row.FID !== huge.id;

  await world.job('backfill');

  await world.expectEqual(OUT, fits);
  expect(await world.ok('dead-letters', OUT, '--json')).toMatchObject([
    { reason: "larger than MySQL's max_allowed_packet", letters: [{ billNumber: huge.number }] },
  ]);
  await world.moveToTemporal();
  // The owner must have read its state before the hub goes.
  await until(() =>
    world
      .owner()
      .query('status')
      .catch(() => undefined),
  );

  let sync;
  await mysql.restart(async () => {
    world.out.create();
    sync = await world.start('sync', OUT);
    await until(async () => (await world.status()).failing);
    const { code, stdout } = await world.kdflow('status', '--check');
    expect(code).toBe(1);
    expect(stdout).toMatch(/transfer-out: Failing: MySQL "warehouse": .* is unavailable/);
  });
  await sync.result();
  await world.expectEqual(OUT, fits);
  expect((await world.status()).failing).toBeUndefined();
});

test('a reply over the size limit fails the job at once, naming the limit', async () => {
  const world = await startWorld({ bills: 3, erp: { maxReplyMegabytes: 1 } });
  const oversized = world.galaxy.plant({ kind: 'oversized' }, { when: isPage });

  expect(await world.kdflow('backfill', OUT)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('maxReplyMegabytes'),
  });
  expect(oversized.hits).toBe(1);
});

test('the SDK does not take a machine that was paused for minutes for a workflow that loops', async () => {
  const create = vi.spyOn(Worker, 'create');
  onTestFinished(() => create.mockRestore());
  await onTemporal({ bills: 1 });

  const { options } = await create.mock.results[0].value;
  expect(options.isolateExecutionTimeoutMs).toBe(600_000);
});
