import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../strategies/load/index.js';
import { openConsole, USERS } from '../support/console.js';
import { MAIN } from '../support/processes.js';
import { OUT, startWorld } from '../support/world.js';

const PAUSE = [`/strategies/${OUT}/pause`, { reason: 'stocktaking' }] as const;

test('on loopback, another site can neither read nor act, and nothing else is served without logins', async () => {
  const world = await startWorld();
  const site = await openConsole(world);
  const { port } = new URL(site.url);

  const { status, headers } = await site.get('/');
  expect(status).toBe(200);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none';.*frame-ancestors 'none';script-src 'self';/);
  expect(headers['content-security-policy']).not.toContain('unsafe');
  expect(headers).toMatchObject({
    'x-frame-options': 'DENY',
    'cross-origin-resource-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });

  for (const host of [`localhost:${port}`, `[::1]:${port}`]) expect((await site.get('/', { host })).status).toBe(200);
  const fetching = (from: string, mode: string, dest: string) => ({
    'sec-fetch-site': from,
    'sec-fetch-mode': mode,
    'sec-fetch-dest': dest,
  });
  expect((await site.get('/', fetching('cross-site', 'navigate', 'document'))).status).toBe(200);
  for (const [refusal, sent] of [
    [421, { host: `rebound.example:${port}` }],
    [421, { host: 'localhost.rebound.example' }],
    [421, { host: '192.0.2.1' }],
    [403, { 'x-forwarded-for': '192.0.2.1' }],
    [403, { origin: 'https://other.example' }],
    [403, fetching('cross-site', 'no-cors', 'script')],
    [403, fetching('cross-site', 'navigate', 'iframe')],
    [403, fetching('same-site', 'cors', 'empty')],
  ]) {
    const reply = await site.get('/', sent);
    expect([reply.status, reply.html.includes(OUT)], JSON.stringify(sent)).toEqual([refusal, false]);
  }

  for (const sent of [
    ...['https://other.example', 'null', '', `http://127.0.0.1:${Number(port) + 1}`].map((origin) => ({ origin })),
    fetching('cross-site', 'navigate', 'document'),
  ]) {
    expect((await site.post(...PAUSE, sent)).status, JSON.stringify(sent)).toBe(403);
  }
  expect((await site.get(`/actions/sync?strategy=${OUT}`)).status).toBe(404);
  expect((await site.post(PAUSE[0], { reason: 'x'.repeat(200_000) })).status).toBe(413);
  expect((await site.get('/assets/..%2fserver.ts')).html).not.toContain('startConsole');
  expect((await world.status()).paused).toBeUndefined();
  expect(await world.sql('SELECT * FROM kdflow_action')).toEqual([]);
  expect((await site.post(PAUSE[0], { ...PAUSE[1], back: '/.//other.example/a' })).to).toBe('/other.example/a?done=1');
  expect((await world.status()).paused).toMatchObject({ reason: 'stocktaking' });

  for (const settings of [{ listen: '0.0.0.0:0' }, { url: 'https://kdflow.example.com' }, { proxies: ['127.0.0.1'] }])
    await expect(openConsole(world, { settings })).rejects.toThrow(/needs logins to/);
  await expect(openConsole(world, { settings: { listen: `127.0.0.1:${port}` } })).rejects.toThrow(/EADDRINUSE/);
});

test('with logins a viewer looks, an operator acts under their name, and wrong passwords are slowed', async () => {
  const url = 'https://kdflow.example.com';
  const world = await startWorld({ sections: { console: { users: USERS, url, proxies: '127.0.0.1' } } });
  expect(loadConfig(world.file, world.env).secrets).toContain(USERS.audit.password);
  const site = await openConsole(world);
  const from = (address: string) =>
    site.visitor({ host: 'kdflow.example.com', origin: url, 'x-forwarded-for': address });

  const [viewer, operator] = [from('192.0.2.1'), from('192.0.2.2')];
  for (const path of [
    '/pulse',
    '/activity',
    '/months',
    '/reports',
    '/reports/net_sales/csv',
    '/workbooks/1',
    '/bills',
    `/strategies/${OUT}`,
    '/nothing',
  ])
    expect((await viewer.get(path)).to).toBe(`/login?next=${encodeURIComponent(path)}`);
  expect((await viewer.post(...PAUSE)).to).toBe('/login');
  expect((await viewer.get('/login')).html).not.toContain(OUT);
  expect((await viewer.get('/login', { host: 'rebound.example' })).status).toBe(421);
  for (const name of ['nobody', '', 'constructor'])
    expect((await viewer.post('/login', { name, password: '' })).status).toBe(401);

  const { to, headers } = await viewer.logIn('audit', '/login?next=https://other.example/activity');
  expect(to).toBe('/activity');
  expect(headers['set-cookie']).toEqual([expect.stringMatching(/^__Host-.*; HttpOnly; Secure; SameSite=Lax$/)]);
  expect((await viewer.get(`/strategies/${OUT}`)).html).toMatch(/^(?!.*(\/actions\/|\/pause)).*Last good sync/);
  for (const action of [
    'resume',
    'sync',
    'verify',
    'remove-held',
    'replay-bill',
    'replay-letters',
    'prove',
    'close',
    'acknowledge',
    'reopen',
    'accept',
    'unaccept',
  ])
    expect((await viewer.post(`/actions/${action}`, { strategy: OUT })).status).toBe(403);
  expect((await viewer.post(...PAUSE)).status).toBe(403);

  await operator.logIn('运维');
  expect((await operator.post(...PAUSE, { origin: 'http://kdflow.example.com' })).status).toBe(403);
  expect((await world.status()).paused).toBeUndefined();
  await operator.post(...PAUSE);
  expect((await world.status()).paused).toMatchObject({ reason: 'stocktaking', by: '运维' });
  expect((await viewer.get('/activity')).text).toContain(`运维 192.0.2.2 Pause stocktaking ${OUT}`);
  const cookie = [...operator.cookies.values()].join();
  await operator.post('/logout');
  expect((await operator.get('/', { cookie })).to).toBe('/login');

  const guess = async (address: string, name = 'AUDIT') =>
    (await from(address).post('/login', { name, password: 'a guess' })).status;
  for (let tries = 0; tries < 5; tries++) expect(await guess('192.0.2.3')).toBe(401);
  expect((await from('192.0.2.3').logIn('audit')).status).toBe(429);
  expect((await from('192.0.2.4').post('/login', { name: 'Ａudit', password: USERS.audit.password })).to).toBe('/');
  const statuses = [];
  for (let tries = 0; tries < 31; tries++) statuses.push(await guess('192.0.2.5', `user${tries}`));
  expect(statuses).toEqual([...Array(30).fill(401), 429]);
  expect(JSON.stringify(site.log)).toMatch(/^(?!.*(a guess|s password)).*Wrong name or password/);
});

test('the built command takes a login from the environment, serves its own files, and stops on SIGTERM', async () => {
  const world = await startWorld({ apply: false, worker: false });
  const password = 'from the environment';
  const env = { ...world.env, KDFLOW_CONSOLE_PASSWORD: password };
  const child = spawn(process.execPath, [MAIN, 'console', '--listen=127.0.0.1:0', '--allow-cleartext'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const { url } = JSON.parse((await once(child.stdout, 'data'))[0]);

  expect((await fetch(url, { headers: { via: 'a proxy' } })).url).toBe(`${url}/login`);
  const body = new URLSearchParams({ name: 'admin', password });
  const { headers } = await fetch(`${url}/login`, {
    method: 'POST',
    body,
    headers: { origin: url },
    redirect: 'manual',
  });
  const page = await fetch(url, { headers: { cookie: headers.get('set-cookie').split(';')[0] } });
  expect(await page.text()).toContain('The MySQL database is not set up');
  for (const file of ['console.css', 'console.js', 'chart.js', 'idiomorph.js'])
    expect((await fetch(`${url}/assets/${file}`, { method: 'HEAD' })).status).toBe(200);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});
