import { expect, test } from 'vitest';
import { gate, holdPagesAfter, isPage, OUT, onTemporal, startWorld, until } from '../support/world.js';

const MINUTE = 60_000;

test.each([
  {
    setting: 'in Los Angeles, with its clock half an hour ahead',
    clockOffsetMs: -30 * MINUTE,
    TZ: 'America/Los_Angeles',
  },
  {
    setting: 'on Kiritimati, with its clock half an hour behind',
    clockOffsetMs: 30 * MINUTE,
    TZ: 'Pacific/Kiritimati',
  },
])('a sync brings every kind of change to a worker $setting', async ({ clockOffsetMs, TZ }) => {
  const world = await onTemporal({ bills: 20, galaxy: { pageCap: 25, clockOffsetMs }, worker: false });
  const { galaxy, out } = world;
  const stamp = galaxy.now(-120 * MINUTE);
  const [edited, audited, shortened, emptied] = [1, 2, 3, 4].map(() => out.create({ lines: 3, status: 'B', stamp }));
  await world.spawnWorker({ TZ });
  await world.job('backfill');
  await world.expectEqual();

  out.editLine(edited.id, edited.lineIds[1], { FQty: '7.5' });
  out.audit(audited.id);
  out.removeLines(shortened.id, [shortened.lineIds[0]]);
  out.removeLines(emptied.id, 'all');
  out.create({ stamp: galaxy.now(-5 * MINUTE) });
  const shared = galaxy.now();
  for (let bill = 0; bill < 60; bill++) out.create({ stamp: shared });
  const { counts } = await world.job('sync');

  await world.expectEqual();
  expect(counts).toEqual({ read: 69, written: 69, removed: 4 });
  const watermark = Date.parse((await world.status()).watermark);
  expect(Math.abs(watermark - (Date.now() + clockOffsetMs))).toBeLessThan(5 * MINUTE);
  const kept = await world.sql('SELECT last_values FROM kdflow_removed_row WHERE row_key = ?', [shortened.lineIds[0]]);
  expect(JSON.parse(kept[0].last_values)).toMatchObject({ FBillNo: shortened.number, id: shortened.lineIds[0] });
});

test('a sync with nothing to do makes five calls, and a spell without permission skips nothing', async () => {
  const world = await startWorld({ bills: 10, out: { lookBack: '1s' } });
  const { galaxy, out } = world;
  const imported = galaxy.now(-30 * MINUTE);
  for (let bill = 0; bill < 50; bill++) out.create({ stamp: imported });
  await world.job('backfill');
  galaxy.stats.reset();

  await world.job('sync');
  expect(galaxy.stats.calls.length).toBeLessThanOrEqual(5);
  expect(galaxy.stats.calls.filter((call) => isPage(call) && call.rows > 1)).toEqual([]);

  const { watermark, lastGoodSync } = await world.status();
  const lost = galaxy.plant({ kind: 'empty' });
  out.edit(out.ids()[0], { FNOTE: 'changed while unseen' });
  galaxy.settings.clockOffsetMs = 10 * MINUTE;
  expect(await world.kdflow('sync', OUT)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('lost permission'),
  });
  expect(await world.status()).toMatchObject({ watermark, lastGoodSync, failing: expect.stringContaining('no rows') });
  lost.clear();
  await world.job('sync');
  await world.expectEqual();
});

test('a write from a cancelled job that arrives late changes nothing', async () => {
  const world = await startWorld({ bills: 3, sections: { timing: { workerTimeout: '3s' } } });
  await world.job('backfill');
  await world.moveToTemporal({ worker: false });
  const late = gate();
  let holdNextWrite = false;
  let lateOutcome;
  await world.work((activities) => ({
    ...activities,
    async writeBatch(pass, batch) {
      if (!holdNextWrite) return activities.writeBatch(pass, batch);
      holdNextWrite = false;
      await late.wait();
      const { asyncLocalStorage, Context } = await import('@temporalio/activity');
      const deaf = Object.create(Context.current(), { cancellationSignal: { value: new AbortController().signal } });
      lateOutcome = await asyncLocalStorage
        .run(deaf, () => activities.writeBatch(pass, batch))
        .catch((error) => error.type);
      return {};
    },
  }));
  const [id] = world.out.ids();
  world.out.edit(id, { FNOTE: 'older' });
  holdNextWrite = true;
  const cancelled = await world.start('sync', OUT);
  await until(() => late.reached);
  await cancelled.cancel();
  await until(async () => (await world.runs())[0].outcome === 'cancelled');

  // Its worker still holds the batch, so only the fence stands in the way.
  late.open();

  expect(await until(() => lateOutcome)).toBe('Superseded');
  expect(await world.sql("SELECT id FROM transfer_out WHERE FNOTE = 'older'")).toEqual([]);
  await world.job('sync');
  await world.expectEqual();
});

test('ticks before and during the backfill write nothing, and later ones sync', async () => {
  const world = await onTemporal({ bills: 10, out: { schedule: 'every 3s', reconcile: 'manual' } });
  const schedule = world.client.schedule.getHandle(`${world.queue}-${OUT}-sync`);
  const lastTick = async () => {
    const workflow = (await schedule.describe()).info.recentActions.at(-1)?.action.workflow;
    return workflow && world.client.workflow.getHandle(workflow.workflowId).result();
  };

  expect(await until(lastTick)).toMatchObject({ outcome: 'skipped', summary: expect.stringContaining('not live yet') });
  expect(world.galaxy.stats.calls).toEqual([]);

  const held = holdPagesAfter(world, 0);
  const backfill = world.job('backfill');
  await until(async () => (await lastTick()).summary.includes('being backfilled'));
  expect(await world.count()).toBe(0);
  expect(world.galaxy.stats.calls.filter(isPage).length).toBeLessThanOrEqual(1);
  held.open();
  await backfill;

  world.out.create({ lines: 2 });
  await until(async () => (await world.compare()).differences.length === 0);
  expect(Date.parse((await world.status()).nextRun)).toBeGreaterThan(Date.now() - MINUTE);
});

test('a wrong secret fails at once, and no strategy or worker logs in again until it changes or someone resumes', async () => {
  const strategies = { [OUT]: { use: OUT }, alive: { use: 'keep-alive' } };
  const world = await onTemporal({ bills: 5, strategies, erp: { appSecret: 'not-the-right-secret' } });
  const { stats } = world.galaxy;

  const refused = await world.kdflow('backfill', OUT);
  expect(refused.code).toBe(1);
  expect(refused.stderr).toMatch(/erp.*appSecret/s);
  expect(refused.stderr).not.toContain('not-the-right-secret');
  const attempts = stats.loginsAttempted;
  expect(attempts).toBeLessThanOrEqual(2);

  await world.stopWorkers();
  await world.work();
  expect((await world.kdflow('sync', 'alive')).stderr).toContain('kdflow resume');
  expect(stats.loginsAttempted).toBe(attempts);
  expect((await world.kdflow('status', '--check')).code).toBe(1);

  await world.ok('resume', 'alive');
  await until(() => stats.loginsAttempted > attempts);

  await world.reconfigure({ erp: {} });
  await world.job('backfill');
  await world.expectEqual();
});
