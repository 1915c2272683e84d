import { expect, onTestFinished, test, vi } from 'vitest';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { tidyHub } from '../../activities/hub/upkeep.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startPush } from '../support/push.js';
import { watchStatements } from '../support/statements.js';
import { gate, until } from '../support/world.js';

test('a backfill sends every bill, and a change goes out after the sync that saw it, whole and signed', async () => {
  const push = await startPush({ wms: { headers: { Authorization: 'Bearer a-long-enough-token' } } });
  const { world, deliveries } = push;
  await push.goLive();
  expect(push.held()).toEqual(push.inKingdee());

  const bill = world.out.create({
    header: { FNOTE: '备注 "x"' },
    lines: [{ id: '9007199254740993', FQty: '0.1' }, { FQty: '12' }],
  });
  await world.job('sync');
  await until(() => deliveries.length > 0);
  world.out.delete(bill.id);
  await world.job('sync');
  await until(() => deliveries.length > 1);

  const [added, removed] = deliveries.map(({ message }) => message);
  const about = { strategy: 'wms', id: bill.id, number: bill.number, version: expect.any(Number) };
  const lines = [
    { line: '9007199254740993', quantity: '0.1' },
    { line: '9007199254740994', quantity: '12' },
  ];
  expect(added).toEqual({
    type: 'bill.updated',
    timestamp: expect.any(String),
    data: { ...about, header: { number: bill.number, note: '备注 "x"' }, lines },
  });
  expect(removed).toEqual({ type: 'bill.removed', timestamp: expect.any(String), data: about });
  expect(removed.data.version).toBeGreaterThan(added.data.version);
  expect(deliveries.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill('Bearer a-long-enough-token'));
  await push.idle();
  await world.ok('status', '--check');
});

test('a bill that leaves the view is removed, one that was never in it is never sent, and new columns reload', async () => {
  const push = await startPush({ push: { view: 'transfer_out_counted' } });
  const { world, deliveries } = push;
  const [leaves, draft, quiet] = ['C', 'A', 'C'].map((status) =>
    world.out.create({ status, header: { FIsGenForIOS: false } }),
  );
  await push.goLive();

  world.out.unaudit(leaves.id);
  world.out.edit(draft.id, { FNOTE: 'still a draft' });
  world.out.edit(quiet.id, { FBizType: 'not sent' });
  await world.job('sync');
  await until(() => deliveries.length > 0);
  await world.ok('sync', 'wms');
  expect(deliveries.map(({ message }) => [message.type, message.data.id])).toEqual([['bill.removed', leaves.id]]);

  await world.reconfigure({
    strategies: push.strategies({ columns: ['FBillNo', 'fisgenforios', 'FSTKTRSOUTENTRY_FSeq'] }),
  });
  const [{ bills }] = await world.sql('SELECT COUNT(DISTINCT FID) AS bills FROM transfer_out_counted');
  expect(
    push.receiver.bills().map(({ header, lines }) => [header.fisgenforios, lines[0].FSTKTRSOUTENTRY_FSeq]),
  ).toEqual(Array(Number(bills)).fill([false, 1]));
});

test('time-outs, 429 and 5xx are retried under the same id, no sooner than Retry-After', async () => {
  const push = await startPush({ wms: { timeout: '4s' } });
  const { world, deliveries } = push;
  await push.goLive();
  const replies = [
    () => gate().wait(),
    () => ({ status: 503 }),
    () => ({ status: 429, headers: { 'Retry-After': '2' } }),
  ];
  push.reply = () => replies.shift()?.();

  world.out.create();
  await world.job('sync');
  await until(() => push.held().join() === push.inKingdee().join());
  expect(new Set(deliveries.map(({ headers, body }) => headers['webhook-id'] + body)).size).toBe(1);
  expect(deliveries).toHaveLength(4);
  expect(deliveries[3].at - deliveries[2].at).toBeGreaterThanOrEqual(1990);
});

test('a refused bill is a dead letter and the rest go on; a replay sends it again', async () => {
  const push = await startPush();
  const { world } = push;
  const refused = world.out.bill(world.out.ids()[3]);
  push.reply = ({ bill }) => (bill.id === refused.id ? { status: 422, body: 'unknown warehouse' } : undefined);
  await push.goLive();
  expect(push.held()).toEqual(push.inKingdee((row) => row.FID !== refused.id));
  expect(await world.ok('dead-letters', 'wms')).toMatch(/HTTP 422.*unknown warehouse/s);

  push.reply = undefined;
  await world.ok('replay', 'wms', '--dead-letters');
  expect(push.held()).toEqual(push.inKingdee());
  await world.ok('replay', 'wms', '--bill', refused.number);
  expect(push.deliveries.map(({ bill }) => bill.id)).toEqual([refused.id, refused.id]);
  await world.ok('status', '--check');
});

test.each([
  [401, 'secret and headers'],
  [403, 'secret and headers'],
  [307, 'no redirect is followed'],
])('HTTP %i fails the job, and loses nothing', async (status, words) => {
  const push = await startPush({ wms: { sessions: 1 } });
  const { world } = push;
  await world.job('backfill');
  push.reply = () => ({ status, headers: { Location: push.receiver.url } });
  expect(await world.kdflow('backfill', 'wms')).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
  // One bill, and two more to see whether it is the only one.
  expect(push.deliveries).toHaveLength(3);

  push.reply = undefined;
  await world.ok('backfill', 'wms');
  expect(push.held()).toEqual(push.inKingdee());
});

test('a receiver that is down holds up no sync, loses nothing to retention, and ends right after A to B to A', async () => {
  const push = await startPush();
  const { world, deliveries } = push;
  const [bill, changedOnce] = [1, 2].map(() => world.out.create({ lines: [{ FQty: '1' }] }));
  await push.goLive();
  const setQuantity = (FQty) => (world.out.editLine(bill.id, bill.lineIds[0], { FQty }), world.job('sync'));
  push.reply = () => ({ status: 502 });

  world.out.editLine(changedOnce.id, changedOnce.lineIds[0], { FQty: '3' });
  await setQuantity('2');
  await until(async () => (await world.status('wms')).jobs.some((job) => job.retrying));
  await setQuantity('1');
  world.out.delete(world.out.ids()[0]);
  await world.job('sync');
  await world.expectEqual();
  await world.sql('UPDATE kdflow_journal SET seen_at = seen_at - INTERVAL 500 DAY');
  const tidy = () => withLocalSystems(loadConfig(world.file, world.env), ({ hub, config }) => tidyHub(hub, config));
  await tidy();
  expect(await world.count('kdflow_change')).toBeGreaterThan(2);

  push.reply = undefined;
  await world.ok('sync', 'wms');
  expect(push.held()).toEqual(push.inKingdee());
  // The receiver may have taken the 2 before it failed.
  const ofBill = deliveries.filter((delivery) => delivery.bill.id === bill.id).map((delivery) => delivery.bill);
  expect(ofBill.at(-1).lines[0].quantity).toBe('1');
  expect(ofBill.at(-1).version).toBeGreaterThan(ofBill[0].version);
  await tidy();
  expect(await world.count('kdflow_change')).toBe(0);
});

test('a truncated table removes nothing from the receiver but what Kingdee has deleted', async () => {
  const push = await startPush({ bills: 200 });
  const { world, deliveries } = push;
  await push.goLive();
  await world.sql('TRUNCATE TABLE transfer_out');
  await world.ok('reconcile', 'wms');
  expect(deliveries).toEqual([]);

  const [deleted] = world.out.ids();
  world.out.delete(deleted);
  await world.job('reconcile');
  await world.ok('sync', 'wms');
  expect(deliveries.map(({ message }) => [message.type, message.data.id])).toEqual([['bill.removed', deleted]]);
});

test('with its rate limit lifted, a push costs under one MySQL statement for each bill', async () => {
  const statements = await watchStatements();
  const push = await startPush({ bills: 2000, wms: { callsPerMinute: 10_000_000 }, servers: statements.servers });
  await push.world.job('backfill');
  // Sessions are taken anew each second, and the size of a batch goes by the receiver's speed.
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());

  const sent = await statements.during(() => push.world.ok('backfill', 'wms'));

  expect(push.held()).toEqual(push.inKingdee());
  expect(sent.length / push.deliveries.length).toBeLessThan(1);
});

test('several bills go at once, and no more than sessions', async () => {
  const push = await startPush({ wms: { sessions: 3 } });
  let [open, most] = [0, 0];
  push.reply = async () => {
    most = Math.max(most, ++open);
    await new Promise((done) => setTimeout(done, 100));
    open--;
  };
  await push.goLive();
  expect(most).toBe(3);
});

test(
  'the receiver ends equal to the table after killed workers, failing replies and a pause',
  { timeout: 300_000 },
  async () => {
    const timing = { firstRetry: '200ms', longestRetry: '1s', workerTimeout: '6s' };
    const push = await startPush({ bills: 60, temporal: true, worker: false, sections: { timing } });
    const { world, deliveries } = push;
    let worker = await world.spawnWorker();
    await world.job('backfill');
    async function killWhileSending() {
      const held = gate();
      let left = 5;
      push.reply = () => (left-- > 0 ? undefined : held.wait());
      await until(() => held.reached > 0);
      await worker.kill('SIGKILL');
      let replies = 0;
      push.reply = () => (++replies % 5 === 0 ? { status: 500 } : undefined);
      held.open();
      worker = await world.spawnWorker();
    }
    const churn = () =>
      Array.from({ length: 40 }, () =>
        world.galaxy.churn({ kinds: ['create', 'editLine', 'addLine', 'removeLine', 'audit'] }),
      );

    await Promise.all([killWhileSending(), world.ok('backfill', 'wms')]);
    await world.ok('pause', 'wms');
    churn();
    world.out.delete(world.out.ids()[0]);
    const sent = deliveries.length;
    await world.job('sync');
    expect(deliveries).toHaveLength(sent);

    await Promise.all([killWhileSending(), world.ok('resume', 'wms')]);
    await until(() => push.held().join() === push.inKingdee().join());
    await push.idle();
    const versions = new Map();
    for (const { bill, headers } of deliveries) {
      const last = versions.get(bill.id) ?? { version: 0 };
      expect(bill.version).toBeGreaterThanOrEqual(last.version);
      expect(headers['webhook-id'] === last.id).toBe(bill.version === last.version);
      versions.set(bill.id, { version: bill.version, id: headers['webhook-id'] });
    }
    await world.ok('status', '--check');
  },
);
