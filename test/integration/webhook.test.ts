import { expect, test } from 'vitest';
import { startRelay } from '../support/mysql-proxies.js';
import { startWebhook } from '../support/webhook.js';
import { OUT, onTemporal, until } from '../support/world.js';

test('two workers tell people once of each outage and each recovery, whatever was down', async () => {
  const hook = await startWebhook();
  const timing = { firstRetry: '100ms', longestRetry: '400ms', workerTimeout: '4s' };
  const strategies = { [OUT]: { use: OUT }, ping: { use: 'keep-alive' } };
  const sections = { timing, webhook: { url: hook.url } };
  const world = await onTemporal({ bills: 3, erp: { sessions: 1 }, strategies, sections, worker: false });
  const relay = await startRelay(`${world.servers.mysql}/${world.queue}`);
  world.configure({ connections: { warehouse: { type: 'mysql', url: relay.url } } });
  await Promise.all([world.work(), world.work()]);
  const told = async (count: number) => (await until(() => hook.received.length >= count), hook.events());

  hook.status = 503;
  world.out.create({ lines: [{ FQty: '***' }] });
  await world.job('backfill');
  await world.ok('pause', OUT, '--until', '5s');
  await world.owner().terminate();
  await told(1);
  Object.assign(hook, { status: 200, received: [] });
  await told(1);
  expect(hook.received[0].body).toMatchObject({ event: 'dead-letters', taskQueue: world.queue, strategy: OUT });
  expect(hook.received[0].body.message).toMatch(`1 new dead letter. List them with: kdflow dead-letters ${OUT}`);
  // The pause has ended by itself, with one sync.
  await until(async () => (await world.runs()).length === 2);

  const outage = world.galaxy.plant({ kind: 'badGateway' });
  const sync = world.kdflow('sync', OUT);
  expect((await world.kdflow('sync', 'ping')).code).toBe(1);
  await until(async () => (await world.status()).jobs[0]?.retrying?.attempts >= 3);
  const { code, stdout } = await world.kdflow('status', '--check');
  expect(code).toBe(1);
  expect(stdout).toMatch(/transfer-out +failing .* sync: retrying[^]*transfer-out: Failing: .*HTTP 502/);
  await told(2);
  outage.clear();
  expect(await sync).toMatchObject({ code: 0, stderr: expect.stringMatching(/Retrying\. .*HTTP 502/) });
  expect(await told(3)).toEqual(['dead-letters', 'failing', 'recovered']);
  await world.ok('sync', 'ping');

  relay.frozen = true;
  relay.silence();
  await told(4);
  expect(hook.received[3].body.message).toMatch(/^kdflow cannot use the MySQL database/);
  relay.frozen = false;
  expect((await told(5)).slice(3)).toEqual(['failing', 'recovered']);
  await world.ok('accept', OUT, '--all');
  await world.ok('status', '--check');
  expect(hook.received).toHaveLength(5);
});
