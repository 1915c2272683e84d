// The owner on Temporal: what a signal acts on, what the UI shows, and what it all costs in history.
import { expect, test } from 'vitest';
import { MOST_REQUESTS } from '../../workflows/owner/queue.js';
import { failureOf, historiesOn, metadataOf } from '../support/histories.js';
import { startRelay } from '../support/mysql-proxies.js';
import { holdPagesAfter, onTemporal, OUT, pauseSchedule, startWorld, until } from '../support/world.js';

const detailsOf = async (handle) => (await metadataOf(handle)).currentDetails;
const attributesOf = async (handle) =>
  Object.fromEntries(
    (await handle.describe()).typedSearchAttributes.getAll().map(({ key, value }) => [key.name, value]),
  );
const kinds = async (world) => (await world.status()).jobs.map(({ kind }) => kind);

test('a signal acts only on the job that it was sent to, and a terminated request is not run', async () => {
  const world = await onTemporal({ bills: 5 });
  const held = holdPagesAfter(world, 0);
  const backfill = await world.start('backfill', OUT);
  await until(() => held.reached);
  const [verify, reconcile] = [await world.start('verify', OUT), await world.start('reconcile', OUT)];
  await until(async () => (await kinds(world)).length === 3);
  expect(await until(async () => /queued/.test(await detailsOf(verify)) && detailsOf(verify))).not.toContain(
    'backfill',
  );
  expect(await attributesOf(verify)).toMatchObject({ KdflowStrategy: OUT });

  await verify.signal('cancel');
  await reconcile.terminate();
  expect(await failureOf(verify)).toBe('The verify was cancelled.');
  expect(await detailsOf(verify)).toContain('The verify was cancelled');
  held.open();

  expect((await backfill.result()).outcome).toBe('done');
  await until(async () => (await kinds(world)).length === 0);
  expect((await world.runs()).find(({ kind }) => kind === 'reconcile')).toMatchObject({
    outcome: 'cancelled',
    counts: {},
  });
});

test('an owner shows what is wrong, and one that comes back after a cancellation is found in its place', async () => {
  const timing = { firstRetry: '500ms', workerTimeout: '6s' };
  const world = await onTemporal({
    bills: 5,
    out: { schedule: '0 0 29 2 *', reconcile: 'manual' },
    sections: { timing },
  });
  const { number } = world.out.create({ lines: [{ FQty: '***' }] });
  await world.job('backfill');
  const denied = world.galaxy.plant({ kind: 'msgCode', code: 2 });
  await world.kdflow('sync', OUT);
  await pauseSchedule(world.client.schedule.getHandle(`${world.queue}-${OUT}-sync`));
  const details = await until(
    async () => /Paused schedules/.test(await detailsOf(world.owner())) && detailsOf(world.owner()),
  );
  expect(details).toMatch(
    new RegExp(`Phase:.. live, failing[^]*denied access[^]*${number} \\(FQty\\)[^]*Open dead letters:.. 1`),
  );

  await world.ok('pause', OUT);
  const old = world.client.workflow.getHandle(world.owner().workflowId, (await world.owner().describe()).runId);
  await until(async () => (await attributesOf(old)).KdflowPhase === 'paused');
  await old.cancel();
  await failureOf(old);
  await world.ok('resume', OUT);

  expect((await attributesOf(old)).KdflowPhase).toBeUndefined();
  await until(async () => (await attributesOf(world.owner())).KdflowPhase === 'failing');
  denied.clear();
});

test('seven replays of 10,000 bill numbers wait and run, and a request past the limit is refused at once', async () => {
  const world = await onTemporal({ bills: 3 });
  await world.job('backfill');
  await world.ok('pause', OUT);
  const numbers = (list) => Array.from({ length: 10_000 }, (_, n) => `FBDC-${list}-${String(n).padStart(12, '0')}`);
  for (let list = 0; list < 7; list++) await world.owner().signal('replay', { bills: numbers(list) });
  await until(async () => (await kinds(world)).length === 7);
  const [{ bytes }] = await world.sql('SELECT LENGTH(owner_state) AS bytes FROM kdflow_strategy');
  expect(Number(bytes)).toBeLessThan(10_000);

  await world.ok('resume', OUT);
  await until(async () => (await kinds(world)).length === 0);
  const replays = (await world.runs()).filter(({ kind }) => kind === 'replay');
  expect(replays.map(({ notes }) => notes[0].slice(0, 30))).toEqual(Array(7).fill('10,000 numbers matched no bill'));

  await world.ok('pause', OUT);
  await Promise.all(
    Array.from({ length: MOST_REQUESTS }, (_, days) => world.owner().signal('replay', { days: days + 1 })),
  );
  expect(await world.kdflow('verify', OUT)).toMatchObject({ code: 1, stderr: expect.stringContaining('its limit') });
});

test('a waiting request hears nothing of the others', async () => {
  const world = await onTemporal({ bills: 3, sections: { timing: { workerTimeout: '10m' } } });
  await world.ok('pause', OUT);
  const news = async (handle) =>
    (await handle.fetchHistory()).events.filter((e) => e.workflowExecutionSignaledEventAttributes);
  const first = await world.start('verify', { strategy: OUT, days: 1 });
  await until(async () => (await news(first)).length === 1);

  const others = await Promise.all([2, 3, 4].map((days) => world.start('verify', { strategy: OUT, days })));
  await until(async () => (await kinds(world)).length === 4);
  await others[0].cancel();
  await until(async () => (await kinds(world)).length === 3);

  expect(await news(first)).toHaveLength(1);
});

test('a keep-alive is one workflow and one call, and a worker that lacks a new strategy waits for its new config', async () => {
  const world = await onTemporal({ strategies: {} });
  world.configure({ strategies: { alive: { use: 'keep-alive' } } });
  await world.ok('apply');
  const sync = await world.start('sync', 'alive');
  await until(async () => /Give the worker the applied file/.test(await detailsOf(sync)));
  await world.ok('status', '--check');

  await world.reconfigure({});

  expect(await sync.result()).toMatchObject({ outcome: 'done' });
  expect(world.galaxy.stats.calls.filter(({ kind }) => kind === 'query')).toHaveLength(1);
  expect((await historiesOn(world.client, world.queue, ['sync'])).map(({ type }) => type).sort()).toEqual([
    'owner',
    'sync',
  ]);
  expect((await world.status('alive')).lastGoodSync).toBeDefined();
});

test('when open connections to MySQL go silent, a pause and a sync both go through', async () => {
  const world = await onTemporal({
    bills: 5,
    apply: false,
    worker: false,
    sections: { timing: { firstRetry: '500ms', workerTimeout: '4s' } },
  });
  const relay = await startRelay(`${world.servers.mysql}/${world.queue}`);
  await world.reconfigure({ connections: { warehouse: { type: 'mysql', url: relay.url } } });
  await world.job('backfill');
  const held = holdPagesAfter(world, 0);
  world.out.create();
  const sync = await world.start('sync', OUT);
  await until(() => held.reached);

  relay.silence();
  held.open();
  await world.owner().signal('pause');
  await until(async () => (await world.status()).paused?.holding);
  await world.owner().signal('resume');

  await sync.result();
  await world.expectEqual();
});

test("a trial with a hub of its own cannot take production's task queue, nor two names one id", async () => {
  const out = { use: OUT, schedule: '0 0 29 2 *' };
  const production = await onTemporal({ strategies: { 'test-out': out }, worker: false });
  const { queue, servers } = production;
  const trial = await onTemporal({ apply: false, worker: false });
  const onQueue = (taskQueue) => ({ temporal: { address: servers.temporal, taskQueue } });
  const refused = (words) => ({ code: 2, stderr: expect.stringContaining(words) });
  await until(async () => {
    for await (const { scheduleId } of production.client.schedule.list()) if (scheduleId.startsWith(queue)) return true;
  });

  for (const strategies of [{ other: out }, { 'test-out': { use: OUT } }]) {
    trial.configure({ strategies, sections: onQueue(queue) });
    expect(await trial.kdflow('apply')).toMatchObject(refused('in use with another hub'));
  }
  trial.configure({ strategies: { out }, sections: onQueue(`${queue}-test`) });
  expect(await trial.kdflow('apply')).toMatchObject(refused(`the workflow id ${queue}-test-out`));
  expect(await trial.sql('SHOW TABLES')).toEqual([]);
  const schedule = production.client.schedule.getHandle(`${queue}-test-out-reconcile-all`);
  expect((await schedule.describe()).policies.catchupWindow).toBe(30 * 60_000);

  const sharing = await startWorld({ apply: false, worker: false });
  const warehouse = { type: 'mysql', url: `${servers.mysql}/${queue}` };
  sharing.configure({
    strategies: { out: { ...out, table: 'other' } },
    sections: onQueue(`${queue}-test`),
    connections: { warehouse },
  });
  expect(await sharing.kdflow('apply')).toMatchObject(refused('the workflow id'));

  trial.configure({ strategies: { 'test-out': out }, sections: onQueue(queue) });
  await trial.ok('apply', '--take-over');
  await until(async () => (await trial.kdflow('apply')).code === 0);
  expect(await production.kdflow('apply')).toMatchObject(refused('in use with another hub'));
});
