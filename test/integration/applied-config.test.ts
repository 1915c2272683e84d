// Running workers and consoles take up the config that is applied, and with it each new secret.
import { createHmac, randomBytes } from 'node:crypto';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startReceiver } from '../../sandbox/receiver.js';
import { freePort } from '../../sandbox/services/index.js';
import { makeAuthority } from '../support/certificates.js';
import { cosmicConnection } from '../support/cosmic.js';
import { READY, spawnService, spawnStart } from '../support/service.js';
import { standInFixture, transferTable } from '../support/sqlserver.js';
import { startGateway } from '../support/temporal-gateway.js';
import { startWebhook } from '../support/webhook.js';
import { holdPagesAfter, onTemporal, OUT, startWorld, until } from '../support/world.js';

const timesFollowed = (service) => service.log.split('Following the applied config').length - 1;

/** Waits until each has taken up what `change` applies or delivers. */
async function followedBy(services, change: () => unknown) {
  await until(() => services.every((service) => timesFollowed(service) > 0));
  const before = services.map(timesFollowed);
  await change();
  await until(() => services.every((service, index) => timesFollowed(service) > before[index]));
}

async function logIn(url: string, name: string, password: string) {
  const body = new URLSearchParams({ name, password });
  const reply = await fetch(`${url}/login`, { method: 'POST', body, headers: { origin: url }, redirect: 'manual' });
  const cookie = reply.headers.get('set-cookie')?.split(';')[0];
  return (
    cookie &&
    ((path: string) => fetch(url + path, { headers: { cookie, 'accept-language': 'en' }, redirect: 'manual' }))
  );
}

test('a worker and a console follow an apply, once their own file is the applied one, and never an edit alone', async () => {
  const port = await freePort();
  const password = 'an operator’s password';
  const sections = { metrics: { listen: `127.0.0.1:${port}` }, console: { users: { ops: { password } } } };
  const world = await onTemporal({
    galaxy: { data: { STK_TRANSFEROUT: { bills: 30 }, BD_MATERIAL: { bills: 4 }, BD_Customer: { bills: 3 } } },
    erp: { pageSize: 20, sessions: 1 },
    strategies: { [OUT]: { use: OUT }, customers: { use: 'customers', orgs: 'all', staleAfter: '1h' } },
    sections,
    worker: false,
  });
  // The worker is on another machine, to which the file is delivered later.
  const elsewhere = join(world.folder, 'elsewhere');
  mkdirSync(elsewhere);
  const deliver = () => copyFileSync(world.file, join(elsewhere, 'kdflow.yaml'));
  deliver();
  const worker = spawnService(elsewhere, 'worker');
  const site = spawnService(world.folder, 'console', '--listen', '127.0.0.1:0');
  const [, url] = await site.shows(/"url":"(.*?)"/);
  const visit = await logIn(url, 'ops', password);
  const page = async (path: string) => (await visit(path)).text();
  const gauge = async (name: string) =>
    new RegExp(`^kdflow_${name}\\{.*strategy="customers".*\\} (\\S+)`, 'm').exec(
      await (await fetch(`http://127.0.0.1:${port}/metrics`)).text(),
    )?.[1];
  await worker.shows(/Worker started/);
  await until(async () => (await gauge('stale_after_seconds')) === '3600');

  const held = holdPagesAfter(world, 2);
  const backfill = world.kdflow('backfill', OUT);
  await until(() => held.reached > 0);
  const strategies = {
    [OUT]: { use: OUT, columns: { keeper: 'FSTOCKERID.FName' } },
    materials: { use: 'materials', orgs: 'all' },
  };
  world.configure({ strategies });
  await followedBy([site], () => world.ok('apply'));
  expect(await page(`/strategies/${OUT}/mapping`)).toMatch(/keeper/);
  expect(await page('/')).not.toMatch(/differs from the one|not been applied|customers/);
  await worker.shows(/is not the file that was applied/);

  await followedBy([worker], deliver);
  held.open();
  expect((await backfill).code).toBe(0);
  await world.ok('backfill', 'materials');
  await world.ok('reconcile', OUT);
  await world.expectEqual();
  await world.expectEqual('materials');
  expect([await gauge('stale_after_seconds'), await gauge('failing')]).toEqual(['NaN', 'NaN']);

  // The console's file is edited again, and the apply is of the worker's.
  world.configure({ strategies: { ...strategies, [OUT]: { use: OUT, columns: { unapplied: 'FBillNo' } } } });
  await followedBy([worker], () => world.ok('apply', '--config', join(elsewhere, 'kdflow.yaml')));
  await site.shows(/is not the file that was applied/);
  expect(await page(`/strategies/${OUT}/mapping`)).toMatch(/^(?!.*unapplied).*keeper/s);
  expect(await Promise.all([worker.kill('SIGTERM'), site.kill('SIGTERM')])).toEqual([0, 0]);
});

test('every secret is rotated as the manual says, while kdflow start runs', async () => {
  const fresh = () => randomBytes(24).toString('base64');
  const [{ cosmic, connection: cloud }, store, receiver, hook, authority] = await Promise.all([
    ...[cosmicConnection(), standInFixture(), startReceiver(), startWebhook(), makeAuthority('company')],
  ]);
  onTestFinished(async () => void (await Promise.all([store.stop(), receiver.stop()])));
  const world = await onTemporal({ bills: 3, apply: false, worker: false });
  const { queue, folder, galaxy, sql } = world;
  const keys = [fresh()];
  const [gateway, certificate] = await Promise.all([startGateway(authority, keys), authority.issue('kdflow')]);
  const variables = {
    ...{ GALAXY: galaxy.credentials.appSecret, COSMIC: cloud.appSecret, STORES: store.connection.password },
    ...{ MYSQL: fresh(), CONSOLE: fresh(), PUSH: receiver.secret, WEBHOOK: hook.url, SIGNING: fresh() },
    ...{ TEMPORAL_ADDRESS: gateway, TEMPORAL_API_KEY: keys[0], TEMPORAL_GRPC_META_X_TENANT_ID: 'east' },
    ...{ TEMPORAL_TLS_SERVER_NAME: 'temporal.test', TEMPORAL_TLS_SERVER_CA_CERT_PATH: authority.certFile },
    ...{ TEMPORAL_TLS_CLIENT_CERT_PATH: certificate.certFile, TEMPORAL_TLS_CLIENT_KEY_PATH: certificate.keyFile },
  };
  const everySecret = new Set();
  function setVariables(changes = {}) {
    Object.assign(variables, changes);
    for (const name of ['GALAXY', 'COSMIC', 'STORES', 'MYSQL', 'CONSOLE', 'SIGNING', 'TEMPORAL_API_KEY'])
      everySecret.add(variables[name]);
    writeFileSync(
      join(folder, '.env'),
      Object.entries(variables)
        .map((pair) => `${pair.join('=')}\n`)
        .join(''),
    );
  }
  await sql(`CREATE USER ${queue} IDENTIFIED BY ?`, [variables.MYSQL]);
  onTestFinished(() => sql(`DROP USER ${queue}`).then());
  await sql(`GRANT ALL ON ${queue}.* TO ${queue}`);
  await store.createTable(transferTable('T_STK_STKTRANSFEROUT'), [{ FID: 1 }]);
  writeFileSync(join(folder, 'stores.pem'), store.connection.ca);
  const { host, port, user, database } = store.connection;
  const connectionsWith = (push = {}) => ({
    warehouse: { type: 'mysql', url: `${world.servers.mysql}/${queue}`, user: queue, password: '${MYSQL}' },
    cloud: { ...cloud, appSecret: '${COSMIC}' },
    stores: { type: 'sqlserver', host, port, user, database, password: '${STORES}', caFile: 'stores.pem' },
    wms: { type: 'http', url: receiver.url, secret: '${PUSH}', ...push },
  });
  world.configure({
    erp: { appSecret: '${GALAXY}' },
    connections: connectionsWith(),
    strategies: {
      [OUT]: { use: OUT },
      users: { use: 'users', from: 'cloud' },
      numbers: { use: 'transfer-writeback', to: 'stores', sId: 'F_CDPS_SID', steps: { 'transfer-in': null } },
      push: { kind: 'push', from: OUT, to: 'wms', columns: { number: 'FBillNo' } },
    },
    sections: {
      temporal: { taskQueue: queue },
      console: { users: { ops: { password: '${CONSOLE}' } } },
      webhook: { url: '${WEBHOOK}', format: 'dingtalk', secret: '${SIGNING}' },
    },
  });
  hook.answer = { errcode: 0 };
  setVariables();
  const start = spawnStart(folder);
  const [, url] = await start.shows(READY);
  await world.ok('backfill', '--all', '--allow-empty');
  const rotate = (changes) => followedBy([start], () => (setVariables(changes), world.ok('apply')));
  const visit = await logIn(url, 'ops', variables.CONSOLE);

  // Kingdee has one secret at a time. A sync that comes between the two steps is refused once, and locks no account.
  galaxy.credentials.appSecret = fresh();
  galaxy.dropSessions();
  await world.ok('sync', OUT, '--detach');
  await until(async () => JSON.stringify((await world.status()).problems).includes('refused the login'));
  await rotate({ GALAXY: galaxy.credentials.appSecret });
  await world.job('sync');

  // The others change at once, and every old session ends.
  const oldPassword = variables.CONSOLE;
  expect((await visit('/')).status).toBe(200);
  cosmic.credentials.clientSecret = fresh();
  cosmic.expireTokens();
  const [MYSQL, STORES] = [fresh(), fresh()];
  await sql(`ALTER USER ${queue} IDENTIFIED BY ?`, [MYSQL]);
  for (const { ID } of await sql('SELECT ID FROM information_schema.PROCESSLIST WHERE USER = ?', [queue]))
    await sql(`KILL ${ID}`).catch(() => undefined);
  store.standIn.changePassword(STORES);
  await store.standIn.restart();
  keys.push(fresh());
  const WEBHOOK = hook.url.replace('1234', '5678');
  // The receiver gets the new secret last, so until then the old one must sign too.
  world.configure({ connections: connectionsWith({ previousSecret: receiver.secret }) });
  await rotate({
    ...{ COSMIC: cosmic.credentials.clientSecret, MYSQL, STORES, TEMPORAL_API_KEY: keys[1] },
    ...{ CONSOLE: fresh(), PUSH: fresh(), WEBHOOK, SIGNING: fresh() },
  });
  keys.shift();

  let signatures;
  receiver.answer = ({ headers }) => void (signatures = headers['webhook-signature'].split(' '));
  const bill = world.out.create({ status: 'C', stamp: galaxy.now(-60_000), header: { F_CDPS_SID: '1' } });
  cosmic.addUser();
  await world.ok('sync', '--all');
  await world.ok('sync', 'push');
  await world.expectEqual();
  expect(await store.rows('T_STK_STKTRANSFEROUT')).toMatchObject([{ F_CDPS_INTEGRATIONNO: bill.number }]);
  expect(signatures).toHaveLength(2);
  await world.ok('verify', 'users');

  expect((await visit('/')).status).toBe(303);
  expect(await logIn(url, 'ops', oldPassword)).toBeUndefined();
  expect((await (await logIn(url, 'ops', variables.CONSOLE))('/')).status).toBe(200);

  world.out.delete(bill.id);
  await world.job('sync');
  const { query } = await until(() => hook.received.find(({ query }) => query.get('access_token').endsWith('5678')));
  const signed = `${query.get('timestamp')}\n${variables.SIGNING}`;
  expect(query.get('sign')).toBe(createHmac('sha256', variables.SIGNING).update(signed).digest('base64'));

  expect(await start.kill('SIGTERM')).toBe(0);
  const kept = JSON.stringify(await sql('SELECT * FROM kdflow_apply')) + start.log + start.said;
  expect([...everySecret].filter((secret) => kept.includes(secret))).toEqual([]);
});

test("the console takes up a renewed certificate, and keeps its old one if the new one's files are wrong", async () => {
  const [first, second] = await Promise.all(
    ['first', 'second'].map(async (name) => {
      const authority = await makeAuthority(name);
      return { ca: authority.cert, ...(await authority.issue('127.0.0.1')) };
    }),
  );
  const tls = { certFile: first.certFile, keyFile: first.keyFile };
  const world = await startWorld({ strategies: {}, sections: { console: { tls } }, worker: false });
  const site = spawnService(world.folder, 'console', '--listen', '127.0.0.1:0');
  const [, url] = await site.shows(/"url":"(.*?)"/);
  const trusts = ({ ca }) =>
    new Promise((resolve) =>
      get(`${url}/assets/icon.svg`, { ca, agent: false }, (reply) => resolve(reply.resume().statusCode === 200)).on(
        'error',
        () => resolve(false),
      ),
    );
  await until(() => timesFollowed(site) > 0);

  copyFileSync(second.certFile, tls.certFile);
  await world.ok('apply');
  await site.shows(/console\.tls cannot be used/);
  expect([await trusts(first), await trusts(second)]).toEqual([true, false]);

  copyFileSync(second.keyFile, tls.keyFile);
  await followedBy([site], () => world.ok('apply'));
  expect([await trusts(first), await trusts(second)]).toEqual([false, true]);
});
