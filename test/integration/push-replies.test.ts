import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { startReceiver } from '../../sandbox/receiver.js';
import { startPush } from '../support/push.js';
import { until } from '../support/world.js';

const lettersOf = async ({ world }) =>
  (await world.sql("SELECT * FROM kdflow_dead_letter WHERE strategy LIKE '%-wms' AND closed_at IS NULL")).map(
    ({ bill_number, reason }) => `${bill_number}: ${reason}`,
  );
const retrying = ({ world }) =>
  until(async () => (await world.status('wms')).jobs.find((job) => job.retrying)?.retrying);

/** The mirror's sync wakes the push. */
async function sync({ world }) {
  await world.job('sync');
  await world.ok('sync', 'wms');
}

test.each([
  ['HTTP 500', () => ({ status: 500 })],
  ['HTTP 403', () => ({ status: 403 })],
  ['no answer', () => Promise.reject(new Error('The receiver hangs up.'))],
])('%s for one bill sets that bill aside, and it arrives by itself later', async (reason, fail) => {
  const push = await startPush({ bills: 6, wms: { sessions: 1 } });
  const { world } = push;
  await push.goLive();
  const bad = world.out.create();
  push.reply = ({ bill }) => (bill.id === bad.id ? fail() : undefined);

  // No other bill has changed that could show whether the receiver works.
  await sync(push);
  expect(await lettersOf(push)).toEqual([expect.stringMatching(`${bad.number}: .*${reason}`)]);
  expect((await world.status('wms')).problems).toEqual([expect.stringContaining(bad.number)]);
  world.out.create();
  await sync(push);
  expect(push.held()).toEqual(push.inKingdee((row) => row.FID !== bad.id));

  push.reply = undefined;
  await world.ok('sync', 'wms');
  expect(push.held()).toEqual(push.inKingdee());
  await world.ok('status', '--check');
});

test('a receiver that fails on a repeat too is shown to work by the next bill that changes', async () => {
  const push = await startPush({ bills: 3 });
  const { world } = push;
  await push.goLive();
  const bad = world.out.create();
  const failing = new Set(world.out.ids());
  push.reply = ({ bill }) => (failing.has(bill.id) ? { status: 500 } : undefined);
  await world.job('sync');
  expect((await retrying(push)).error).toContain(bad.number);

  world.out.create();
  await sync(push);
  expect(push.held()).toEqual(push.inKingdee((row) => row.FID !== bad.id));
  expect(await lettersOf(push)).toHaveLength(1);
});

test.each([
  ['404', { status: 404 }],
  ['400', { status: 400 }],
  ['a 200 that says it failed', { status: 200, body: '{"success":false}' }],
])('after %s for every bill, they all arrive by themselves, removals too', async (_, reply) => {
  const push = await startPush({ bills: 30 });
  const { world } = push;
  await push.goLive();
  const [deleted, ...others] = world.out.ids();
  for (const id of others) world.out.editLine(id, world.out.bill(id).lineIds[0], { FQty: '7' });
  await world.job('sync');
  await push.idle();
  push.reply = () => reply;
  for (const id of others) world.out.editLine(id, world.out.bill(id).lineIds[0], { FQty: '8' });
  world.out.delete(deleted);
  await world.job('sync');
  await retrying(push);
  expect(await lettersOf(push)).toEqual([]);

  push.reply = undefined;
  await until(() => push.held().join() === push.inKingdee().join());
  await push.idle();
  await world.ok('status', '--check');
});

test.each([
  [undefined, '\ufeff{"Success":"false","msg":"no such warehouse"}', '{"success":true,"code":500}'],
  [undefined, '{"errcode":40001}', '{"errcode":0,"error":null,"errors":[]}'],
  [undefined, '{"code":"500"}', '{"code":1}'],
  [undefined, `{"trace":"${'x'.repeat(5000)}","status":"error"}`, '<html>error pages</html>'],
  [undefined, 'FAIL\r\n', ''],
  [{ 'result.code': 0 }, '{"result":{"code":7}}', '{"result":{"code":"0"},"error":"none"}'],
  [{ code: 0 }, '<html>Log in</html>', '{"code":0}'],
  ['OK', 'NOT OK', 'OK\n'],
])('a 200 is judged by its body (%#)', async (success, failed, taken) => {
  const push = await startPush({ bills: 2, wms: { success } });
  const bad = push.world.out.bill(push.world.out.ids()[0]);
  push.reply = ({ bill }) => ({ status: 200, body: bill.id === bad.id ? failed : taken });
  await push.goLive();
  expect(await lettersOf(push)).toEqual([expect.stringContaining(bad.number)]);
});

test('while the secret is rotated, a message is signed with both', async () => {
  const push = await startPush({ bills: 2 });
  const { wms } = push.connections;
  const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
  await push.world.reconfigure({ connections: { wms: { ...wms, secret, previousSecret: wms.secret } } });
  await push.world.job('backfill');
  await push.world.ok('backfill', 'wms');
  expect(push.held()).toEqual(push.inKingdee());
  for (const { body, headers, message } of push.deliveries)
    expect(new Webhook(secret).verify(body, headers)).toEqual(message);
});

test('a long Retry-After shows as a wait with its cause, also after someone has asked again', async () => {
  const push = await startPush({ bills: 3, wms: { sessions: 1 } });
  const { world, deliveries } = push;
  await push.goLive();
  await world.moveToTemporal();
  push.reply = () => ({ status: 429, headers: { 'Retry-After': '3600' } });
  world.out.create();
  await world.job('sync');

  const waiting = async () => (await world.status('wms')).jobs.filter(({ held }) => held?.why === 'retry-after');
  const { held } = await until(async () => (await waiting())[0]);
  expect(Date.parse(held.until) - Date.now()).toBeGreaterThan(3_400_000);
  expect((await world.kdflow('status', 'wms')).stdout).toContain('as the receiver asked');
  await world.start('backfill', 'wms');
  await until(async () => (await waiting()).some(({ kind }) => kind === 'backfill'));
  expect(deliveries).toHaveLength(1);
});

test.each([
  [{}, 'Basic d21zOnBAc3M='],
  [{ authorization: 'Bearer token' }, 'Bearer token'],
])('the login in the address is sent, unless the headers %j have one', async (headers, authorization) => {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.stop());
  const seen = [];
  receiver.answer = ({ headers }) => void seen.push(headers);
  const url = receiver.url.replace('//', '//wms:p%40ss@');
  const wms = { url, secret: receiver.secret, headers: { 'user-agent': 'ours', ...headers } };
  await (await startPush({ bills: 3, wms })).goLive();

  expect(seen[0]).toMatchObject({ authorization, host: new URL(url).host, 'user-agent': 'ours' });
});
