// The trigger of real worker processes, on Temporal.
import { once } from 'node:events';
import https from 'node:https';
import { expect, test } from 'vitest';
import { freePort } from '../../sandbox/services/index.js';
import { makeAuthority } from '../support/certificates.js';
import { startPush } from '../support/push.js';
import { OUT, until } from '../support/world.js';

const SECRET = 'first+secret/of-the-trigger';
const NEXT_SECRET = 'second-secret-of-the-trigger';

test('a call brings a change to the table and the receiver, from whichever worker has the address', async () => {
  const [listen, metrics] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const timing = { firstRetry: '500ms', longestRetry: '2s', workerTimeout: '10s', countEvery: '5s' };
  const trigger = { listen, secret: SECRET, lookAgainAfter: '1s' };
  const { world, goLive, held, inKingdee } = await startPush({
    sections: { timing, trigger, metrics: { listen: '${METRICS}' } },
    apply: false,
    worker: false,
  });
  world.env.METRICS = metrics;
  await world.ok('apply');
  await world.work();
  await goLive();
  await world.moveToTemporal({ worker: false });
  const { out } = world;
  const first = await world.spawnWorker();
  await until(() => first.log.includes('Trigger started'));

  const call = (path: string, init = {}) => fetch(`http://${listen}${path}`, { method: 'POST', ...init });
  const statusOf = async (path: string, init = {}) => (await call(path, init)).status;
  const good = `/sync/${OUT}?key=${SECRET}`;
  const arrived = () => until(() => String(held()) === String(inKingdee()));

  expect([
    await statusOf(`/sync/${OUT}`),
    await statusOf(`/sync/nothing?key=${SECRET}x`),
    await statusOf(`/sync/nothing?key=${SECRET}`),
    await statusOf(`/sync/%E0?key=${SECRET}`),
    await statusOf(good, { method: 'GET' }),
    await statusOf(good, { headers: { 'x-forwarded-for': '192.0.2.1' } }),
  ]).toEqual([401, 401, 404, 400, 400, 403]);

  out.create({ status: 'C', lines: 2 });
  const reply = await call(`/sync/stk_transferout?key=${encodeURIComponent(SECRET)}`, { body: '{"encrypt": not JSON' });
  expect(await reply.json()).toEqual({ strategies: [OUT] });
  await arrived();
  await world.expectEqual();

  // No schedule and no further call: only the owner's timers can find this.
  out.delete(out.ids()[2]);
  expect(await statusOf(`/sync/${OUT}`, { headers: { authorization: `Bearer ${SECRET}` } })).toBe(200);
  await arrived();
  expect(await (await fetch(`http://${metrics}/metrics`)).text()).toMatch(
    /kdflow_trigger_calls_total\{.*"taken".*\} 2/,
  );

  const second = await world.spawnWorker({ METRICS: '127.0.0.1:0' });
  await until(() => second.log.includes("Another process has the trigger's address"));
  await first.kill('SIGTERM');
  await until(() => second.log.includes('Trigger started'));
  expect(await statusOf(good)).toBe(200);

  // An apply turns TLS on, and changes the secret.
  const authority = await makeAuthority('Trigger CA');
  const { certFile, keyFile } = await authority.issue('127.0.0.1');
  const next = { ...trigger, secret: NEXT_SECRET, previousSecret: SECRET, tls: { certFile, keyFile } };
  async function overTls(path: string) {
    const [response] = await once(
      https.request(`https://${listen}${path}`, { method: 'POST', ca: authority.cert }).end(),
      'response',
    );
    return response.resume().statusCode;
  }
  const follows = () => second.log.split('Following the applied config').length;
  async function apply(changes: object) {
    const before = await until(() => follows() > 1 && follows());
    world.configure(changes);
    await world.ok('apply');
    await until(() => follows() > before);
  }
  await apply({ sections: { timing, trigger: next } });
  expect([await overTls(good), await overTls(`/sync/wms?key=${NEXT_SECRET}`)]).toEqual([200, 200]);

  await apply({ sections: { timing } });
  await expect(overTls(good)).rejects.toThrow('ECONNREFUSED');
  for (const secret of [SECRET, encodeURIComponent(SECRET), NEXT_SECRET])
    expect(first.log + second.log).not.toContain(secret);
});
