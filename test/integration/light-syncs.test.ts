// What the owner makes of the trigger's calls and of a fast schedule, with this process's clock put forward.
import { expect, onTestFinished, test, vi } from 'vitest';
import { ASK_VERSION } from '../../activities/contract/jobs.js';
import { ASK, REFRESH, TRIGGER } from '../../activities/contract/signals.js';
import { Connection } from '../../activities/databases/mysql/connection.js';
import { openHub } from '../../activities/hub/open.js';
import { ownerSignaller } from '../../activities/owner/signal.js';
import { callTaker } from '../../activities/owner/trigger.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startPush } from '../support/push.js';
import { costOf } from '../support/views.js';
import { OUT, startWorld, until, type WorldOptions } from '../support/world.js';

const [SECOND, MINUTE] = [1000, 60_000];
const FORM = 'STK_TRANSFEROUT';
/** Longer than any test really takes, so that only `wait` brings these times. */
const [LOOK_AGAIN, COUNT_EVERY] = [5 * MINUTE, 20 * MINUTE];
const sections = { timing: { firstRetry: '100ms', longestRetry: '200ms', countEvery: '20m' } };

async function live({ galaxy: more, ...options }: WorldOptions = {}) {
  const { now } = Date;
  let ahead = 0;
  Date.now = () => now() + ahead;
  onTestFinished(() => void (Date.now = now));
  const data = { [FORM]: { bills: 60, fromDaysAgo: 400, toDaysAgo: 60 } };
  const world = await startWorld({ erp: { pageSize: 20 }, sections, ...options, galaxy: { data, ...more } });
  await world.job('backfill');
  await world.job('sync');
  const signalOwner = ownerSignaller(world.directClient, loadConfig(world.file, world.env));
  let ticks = 0;

  /** Gives what Kingdee was asked until the owner was at rest again. */
  async function signal(name: string, input?: object) {
    world.galaxy.stats.reset();
    await signalOwner(OUT, name, input);
    const calls = world.galaxy.stats.calls.filter(({ kind }) => kind === 'query');
    return { calls: calls.length, counted: calls.some(({ fields }) => fields[0] === 'count(1)') };
  }
  return {
    ...world,
    call: (atOnce = true) => signal(TRIGGER, { atOnce, lookAgainAfter: LOOK_AGAIN }),
    tick() {
      const requester = { ticket: `tick ${++ticks}`, workflowId: 'tick', scheduled: true };
      return signal(ASK, { version: ASK_VERSION, request: { kind: 'sync' }, requester });
    },
    skip: (time: number) => void (ahead += time),
    /** Without Temporal's timers, an idle owner must be made to look at the clock. */
    wait: (time: number) => ((ahead += time), signal(REFRESH)),
  };
}

const NOTHING = { calls: 0, counted: false };
const ONE_CALL = { calls: 1, counted: false };
const COUNTED = { counted: true };

test('a call costs one query and so does its second look, and a deletion is then found unasked', async () => {
  const world = await live();
  world.out.delete(world.out.ids()[7]);
  expect(await world.call()).toEqual(ONE_CALL);
  expect(await world.wait(SECOND)).toEqual(NOTHING);
  expect(await world.wait(LOOK_AGAIN)).toEqual(ONE_CALL);
  expect(await world.wait(LOOK_AGAIN)).toEqual(NOTHING);
  expect(await world.wait(COUNT_EVERY - 2 * LOOK_AGAIN)).toMatchObject(COUNTED);
  await world.expectEqual();
  expect(await world.wait(10 * COUNT_EVERY)).toEqual(NOTHING);

  // A count is due now. It is kept for the second look, by when Kingdee has committed.
  expect(await world.call()).toMatchObject({ counted: false });
  world.out.delete(world.out.ids()[9]);
  world.out.edit(world.out.ids()[3], { FNOTE: 'committed after its call' });
  expect(await world.wait(LOOK_AGAIN)).toMatchObject(COUNTED);
  await world.expectEqual();
  expect(await world.wait(10 * COUNT_EVERY)).toEqual(NOTHING);
});

test('a storm that never ends still syncs and counts, and its last call has a look of its own', async () => {
  const world = await live();
  const costs = [];
  for (let minutes = 0; minutes < 32; minutes++) costs.push(await world.call(false), await world.wait(MINUTE));
  expect(costs.filter(({ calls }) => calls > 0).length).toBeLessThanOrEqual(8);
  expect(costs.filter(({ counted }) => counted)).toHaveLength(1);
  await world.call(false);
  await world.wait(LOOK_AGAIN - MINUTE);
  world.out.edit(world.out.ids()[3], { FNOTE: 'the last' });
  await world.wait(MINUTE);
  await world.expectEqual();
});

test("a fast schedule counts now and then, and a slow one's sync and a person's always do", async () => {
  const world = await live({ out: { schedule: 'every 10s', reconcile: 'manual' } });
  expect([await world.tick(), await world.tick()]).toEqual([ONE_CALL, ONE_CALL]);
  world.skip(COUNT_EVERY);
  expect(await world.tick()).toMatchObject(COUNTED);
  expect(await world.tick()).toEqual(ONE_CALL);

  world.out.delete(world.out.ids()[7]);
  await world.job('sync');
  await world.expectEqual();

  await world.reconfigure({ out: { schedule: 'every 20m', reconcile: 'manual' } });
  expect([await world.tick(), await world.tick()]).toMatchObject([COUNTED, COUNTED]);
});

test('a light sync passes no change that a lost permission hides, and hides no failure', async () => {
  const world = await live({ out: { lookBack: '1s' } });
  const { out } = world;
  out.edit(out.ids()[3], { FNOTE: 'hidden' });
  out.hideBills({ field: 'FNOTE', value: 'hidden' });
  world.skip(MINUTE);
  expect(await world.call()).toEqual(ONE_CALL);
  out.hideBills(undefined);
  await world.call();
  await world.expectEqual();

  out.hideLines(true);
  expect((await world.kdflow('sync', OUT)).code).toBe(1);
  await world.call();
  expect((await world.status()).failing).toBeTruthy();
  out.hideLines(false);
  expect(await world.call()).toMatchObject(COUNTED);
  expect((await world.status()).problems).toEqual([]);
});

test('a light sync removes a line that its bill has lost', async () => {
  const world = await live();
  const { id } = world.out.create({ lines: 3, status: 'A' });
  await world.call();
  world.out.removeLines(id, [world.out.bill(id).lineIds[1]]);
  await world.call();
  await world.expectEqual();
});

test('a light sync wakes its push once: as it has written, or at its end if a bill has lost a line', async () => {
  const push = await startPush({ sections });
  const { world, deliveries } = push;
  await push.goLive();
  await world.job('sync');
  const signalOwner = ownerSignaller(world.directClient, loadConfig(world.file, world.env));
  const call = () => signalOwner(OUT, TRIGGER, { atOnce: true, lookAgainAfter: LOOK_AGAIN }).then(push.idle);
  const runs = (await world.runs('wms')).length;

  const { id, lineIds } = world.out.create({ lines: 3, status: 'A' });
  world.hooks.beforeActivity = (name, [pass]) =>
    name === 'closePass' && pass.strategy === OUT && until(() => deliveries.length > 0);
  await call();
  expect(await world.runs('wms')).toHaveLength(runs + 1);

  world.out.removeLines(id, [lineIds[0]]);
  await call();
  await until(() => deliveries.length > 1);
  expect(deliveries.map(({ bill }) => bill.lines.length)).toEqual([3, 2]);
});

test('calls ask Kingdee nothing during a pause or the quiet hours, and are one sync after them', async () => {
  const clock = (hours: number) => new Date(Date.now() + (8 + hours) * 60 * MINUTE).toISOString().slice(11, 16);
  const world = await live({
    erp: { pageSize: 20, quietHours: [`${clock(2)}-${clock(4)}`] },
    // An attempt that was under way as the clock moved on would come too early to be the second look as well.
    sections: { timing: { ...sections.timing, longestRetry: '30m' } },
  });
  await world.ok('pause', OUT);
  expect([await world.call(), await world.wait(COUNT_EVERY)]).toEqual([NOTHING, NOTHING]);
  expect((await world.status()).jobs).toEqual([]);
  await world.ok('resume', OUT);

  world.skip(2 * 60 * MINUTE);
  world.out.edit(world.out.ids()[3], { FNOTE: 'at night' });
  const before = (await world.runs()).length;
  const calls = [world.call(), world.call(), world.call()];
  await until(async () => (await world.status()).jobs[0]?.held?.why === 'quiet');
  expect(world.galaxy.stats.calls).toEqual([]);
  await Promise.all([...calls, world.wait(2 * 60 * MINUTE)]);
  await world.expectEqual();
  expect(await world.runs()).toHaveLength(before + 1);
});

test.each(['lines', 'headersOnly'] as const)(
  'an idle sync scans one index of the table, and a light one none, when the server counts %s',
  async (count) => {
    const world = await live({ galaxy: { count, data: { [FORM]: { bills: 400, fromDaysAgo: 400, toDaysAgo: 60 } } } });
    const lines = await world.count();
    const send = vi.spyOn(Connection.prototype, 'send');
    onTestFinished(() => send.mockRestore());
    async function readsOf(sync: () => Promise<unknown>) {
      send.mockClear();
      await sync();
      const queries = send.mock.calls.map(([{ sql }]) => sql).filter((sql) => /^SELECT.* `transfer_out`/s.test(sql));
      let reads = 0;
      for (const query of queries) reads += (await costOf(world, query)).reads;
      return { reads, last: queries.at(-1) };
    }

    const { reads, last } = await readsOf(() => world.job('sync'));
    expect(reads / lines).toBeGreaterThan(0.99);
    expect(reads / lines).toBeLessThan(1.2);
    expect(await world.sql(`EXPLAIN ${last}`)).toMatchObject([{ Extra: expect.stringContaining('Using index') }]);
    expect((await readsOf(() => world.call())).reads).toBe(0);
  },
);

test('a value that the table gains is counted from then on', async () => {
  const world = await live({ out: { watch: ['FTransferDirect'] } });
  const [first, second] = world.out.ids();
  world.out.edit(first, { FTransferDirect: 'UP' });
  world.out.edit(second, { FTransferDirect: 'DOWN' });
  for (const time of [60 * MINUTE, 60 * MINUTE]) await world.wait(time).then(() => world.job('sync'));
  world.out.edit(first, { FTransferDirect: 'DOWN' }, null);
  for (let syncs = 0; syncs < 2; syncs++) await world.job('sync');
  await world.expectEqual();
});

test("a call is refused once the day's last calls are needed by the schedule", async () => {
  const trigger = { secret: 'a-secret-of-some-length' };
  const world = await live({ erp: { pageSize: 20, callsPerDay: 1000 }, sections: { ...sections, trigger } });
  const config = loadConfig(world.file, world.env);
  const hub = openHub(config);
  onTestFinished(() => hub.close());
  const call = () => callTaker(config, hub, ownerSignaller(world.directClient, config))(config.strategies[OUT]);
  await call();
  // On any later day too, so that midnight cannot come between.
  await world.sql("UPDATE kdflow_connection SET calls_that_day = 1000, call_day = '2999-01-01'");
  await expect(call()).rejects.toThrow('kept for syncs');
});
