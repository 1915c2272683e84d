import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { freePort, promtool as findPromtool } from '../../sandbox/services/index.js';
import { run } from '../../sandbox/services/install.js';
import { COPY, startCopy } from '../support/copy.js';
import { MAIN } from '../support/processes.js';
import { holdPagesAfter, isPage, OUT, onTemporal, until } from '../support/world.js';

const RULES = 'monitoring/alerts.yml';

test('promtool accepts the alert rules, and they fire when they should', async () => {
  const promtool = await findPromtool();
  expect(await run(promtool, ['check', 'rules', RULES])).toContain('SUCCESS');
  expect(await run(promtool, ['test', 'rules', 'monitoring/alerts.test.yml'])).toContain('SUCCESS');
});

/** Gives the value of a metric, summed over the series that have these labels. */
async function scrape(listen: string) {
  const lines = (await (await fetch(`http://${listen}/metrics`)).text()).split('\n');
  return (name: string, labels = {}) => {
    const wanted = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
    const series = lines.filter((line) => line.startsWith(`${name}{`) && wanted.every((pair) => line.includes(pair)));
    return series.length ? series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0) : undefined;
  };
}

const FOLLOWING = 'Following the applied config';

const linesOf = ({ log }) =>
  log
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

test('workers hand a backfill over on SIGTERM, log little, and serve their metrics', async () => {
  const listen = `127.0.0.1:${await freePort()}`;
  const world = await onTemporal({
    bills: 30,
    out: { staleAfter: '1h' },
    erp: { pageSize: 25, sessions: 1 },
    sections: { metrics: { listen } },
    worker: false,
  });
  const total = world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length;
  const ours = { namespace: 'default', task_queue: world.queue };
  const strategy = { ...ours, strategy: OUT };

  const first = await world.spawnWorker();
  await until(() => first.log.includes(FOLLOWING));
  const held = holdPagesAfter(world, 1);
  const backfill = await world.start('backfill', OUT);
  await until(() => held.reached > 0);
  first.child.kill('SIGTERM');
  await until(() => first.log.includes('Worker stopping'));
  held.open();
  expect(await first.exited).toEqual([0, null]);
  expect(linesOf(first).map(({ msg }) => msg)).toEqual([
    'Worker started',
    FOLLOWING,
    'Worker stopping',
    'Worker stopped',
  ]);
  expect(await world.runs()).toEqual([]);

  const second = await world.spawnWorker();
  expect((await backfill.result()).counts).toMatchObject({ read: total, written: total });
  await world.expectEqual();

  const before = await scrape(listen);
  world.galaxy.stats.reset();
  // One more than a call's own attempts, so that the activity is tried again.
  world.galaxy.plant({ kind: 'badGateway' }, { when: isPage, times: 5 });
  const { number } = world.out.create({ lines: [{ FQty: 'not-a-quantity' }, { FQty: '1' }, { FQty: '2' }] });
  const { counts } = await world.job('sync');
  const after = await scrape(listen);
  const rise = (name, labels) => after(name, labels) - (before(name, labels) ?? 0);
  expect(rise('kdflow_rows_total', { ...strategy, action: 'written' })).toBe(2);
  expect(rise('kdflow_rejects_total', strategy)).toBe(1);
  expect(rise('kdflow_retries_total', { ...strategy, fault: 'Unavailable' })).toBe(1);
  expect(rise('kdflow_kingdee_calls_total', { ...ours, outcome: 'Unavailable' })).toBe(5);
  expect(rise('kdflow_kingdee_calls_total', { ...ours, connection: 'erp' })).toBe(world.galaxy.stats.calls.length);
  const [sync] = await world.runs();
  const seconds = (Date.parse(sync.endedAt) - Date.parse(sync.startedAt)) / 1000;
  expect(rise('kdflow_job_seconds_sum', { ...strategy, kind: 'sync', outcome: 'done' })).toBeCloseTo(seconds);

  const holding = holdPagesAfter(world, 0);
  await world.start('verify', OUT);
  await until(() => holding.reached > 0);
  await world.ok('pause', OUT);
  const clash = await run(process.execPath, [MAIN, 'worker'], world.env).catch((error) => error);
  expect(clash).toMatchObject({ code: 2, stderr: expect.stringContaining(`Cannot serve metrics at ${listen}`) });

  const retried = { level: 'warn', activityType: 'fetchBatch', error: expect.stringMatching(/HTTP 502\.$/) };
  // Its first look at the hub may come before or after the backfill's end.
  expect(linesOf(second).filter(({ msg }) => msg !== FOLLOWING)).toMatchObject([
    { level: 'info', msg: 'Worker started' },
    { level: 'info', msg: 'Job ended', strategy: OUT, kind: 'backfill', outcome: 'done', counts: { written: total } },
    retried,
    { level: 'info', msg: 'Job ended', kind: 'sync', counts },
  ]);
  for (const text of [world.galaxy.credentials.appSecret, 'not-a-quantity', number]) {
    expect(second.log).not.toContain(text);
  }

  await second.kill();
  await world.spawnWorker();
  const restarted = await until(async () => {
    const metric = await scrape(listen);
    return metric('kdflow_open_dead_letters') && metric('kdflow_hub_up') && metric;
  });
  const { lastGoodSync, paused } = await world.status();
  expect(restarted('kdflow_last_success_timestamp_seconds', strategy)).toBe(Date.parse(lastGoodSync) / 1000);
  expect(restarted('kdflow_paused_timestamp_seconds', strategy)).toBe(Date.parse(paused.since) / 1000);
  expect(restarted('kdflow_stale_after_seconds', strategy)).toBe(3600);
  for (const name of readFileSync(RULES, 'utf8').match(/kdflow_\w+/g))
    expect(restarted(name, ours), name).toBeDefined();
});

test("a copy's rows, rejects, jobs and dead letters are in the metrics under its own name", async () => {
  const listen = `127.0.0.1:${await freePort()}`;
  const copy = await startCopy({ temporal: true, worker: false, sections: { metrics: { listen } } });
  const { world } = copy;
  const strategy = COPY;
  const worker = await world.spawnWorker();
  const gone = world.out.create({ lines: 3 });
  const total = world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length;
  await copy.goLive();
  const loaded = await scrape(listen);
  for (const action of ['read', 'written']) expect(loaded('kdflow_rows_total', { strategy, action })).toBe(total);
  expect(loaded('kdflow_job_seconds_count', { strategy, kind: 'backfill', outcome: 'done' })).toBe(1);

  world.out.delete(gone.id);
  world.out.create({ lines: 2 });
  // The hub can hold a NUL, and PostgreSQL cannot.
  world.out.create({ lines: [{ FEntryNote: 'a\0b' }] });
  await world.job('sync');
  await copy.job('sync');
  const synced = await scrape(listen);
  expect(synced('kdflow_rows_total', { strategy, action: 'written' })).toBe(total + 2);
  expect(synced('kdflow_rows_total', { strategy, action: 'removed' })).toBe(3);
  // Each sync that the mirror sets off may meet it again.
  expect(synced('kdflow_rejects_total', { strategy })).toBeGreaterThan(0);
  expect(synced('kdflow_rejects_total', { strategy: OUT })).toBe(0);

  // A worker sets its gauges when it starts, and then only now and then.
  await worker.kill();
  await world.spawnWorker();
  const gauges = await until(async () => {
    const metric = await scrape(listen);
    return metric('kdflow_unaccepted_dead_letters', { strategy }) !== undefined && metric;
  });
  expect(gauges('kdflow_open_dead_letters', { strategy })).toBe(1);
  expect(gauges('kdflow_unaccepted_dead_letters', { strategy })).toBe(1);
  expect(gauges('kdflow_last_success_timestamp_seconds', { strategy })).toBeGreaterThan(0);
});
