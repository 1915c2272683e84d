// How logins reach the console. Every connection here is to 127.0.0.1.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { Agent } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { makeAuthority } from '../support/certificates.js';
import { openConsole, USERS } from '../support/console.js';
import { startWorld } from '../support/world.js';

const worldWith = (console) =>
  startWorld({ apply: false, worker: false, sections: { console: { users: USERS, ...console } } });

/** The console is told that its connections come from this address. */
function seenFrom(address: string, { url }) {
  const rename = ({ socket }) => {
    if (url.endsWith(`:${socket.localPort}`)) Object.defineProperty(socket, 'remoteAddress', { value: address });
  };
  subscribe('net.server.socket', rename);
  onTestFinished(() => void unsubscribe('net.server.socket', rename));
}

test('it serves TLS itself, with a cookie for TLS only, and names a certificate that it cannot use', async () => {
  const authority = await makeAuthority('company');
  const { certFile, keyFile } = await authority.issue('127.0.0.1');
  const world = await worldWith({ tls: { certFile, keyFile } });
  const site = await openConsole(world, { agent: new Agent({ ca: authority.cert }) });
  seenFrom('192.0.2.1', site);
  expect(site.url).toMatch(/^https:/);
  expect((await site.post('/login', {}, { origin: site.url.replace('https', 'http') })).status).toBe(403);
  expect((await site.logIn('audit')).headers['set-cookie']).toEqual([expect.stringMatching(/^__Host-.*; Secure;/)]);
  expect((await site.get('/')).text).toContain('The MySQL database is not set up');
  await expect(fetch(site.url.replace('https', 'http'))).rejects.toThrow();

  for (const [settings, cause] of [
    [{ tls: { certFile, keyFile: `${keyFile}.absent` } }, /console\.tls.*ENOENT.*\.absent/],
    [{ tls: { certFile, keyFile: authority.keyFile } }, /console\.tls.*mismatch/],
    [{ tls: { certFile: keyFile, keyFile } }, /console\.tls.*PEM/],
    [{ url: 'http://kdflow.example.com' }, /clear text.*https:\/\//],
  ])
    await expect(openConsole(world, { settings })).rejects.toThrow(cause);
});

test('without TLS it takes logins only from this machine, through a declared proxy, or with allowCleartext', async () => {
  const world = await worldWith({});
  const url = 'https://kdflow.example.com';
  for (const settings of [{ url }, { url: 'http://kdflow.example.com', proxies: ['127.0.0.1'] }, { listen: '[::]:0' }])
    await expect(openConsole(world, { settings })).rejects.toThrow(/clear text.*allowCleartext/);

  const forwarded = { 'x-forwarded-for': '198.51.100.1' };
  for (const [settings, peer, headers, taken] of [
    [{}, '127.0.0.1', {}, true],
    [{}, '127.0.0.1', forwarded, false],
    [{ proxies: ['192.0.2.0/30'] }, '::ffff:192.0.2.1', forwarded, true],
    [{ proxies: ['192.0.2.0/30'] }, '192.0.2.9', {}, false],
    [{ proxies: ['192.0.2.0/30'] }, '192.0.2.9', { 'x-forwarded-for': '192.0.2.1' }, false],
    [{ allowCleartext: true, url: 'http://kdflow.example.com' }, '192.0.2.9', {}, true],
  ]) {
    const site = await openConsole(world, { settings });
    seenFrom(peer, site);
    const visitor = site.visitor(headers);
    const [form, login] = [await visitor.get('/login'), await visitor.logIn('audit')];
    expect([form.html.includes('type="password"'), login.status], JSON.stringify([settings, peer, headers])).toEqual([
      taken,
      taken ? 303 : 403,
    ]);
  }
});

test.each([
  (port: number) => `192.0.2.1:${port}`,
  (port: number) => `[2001:db8::1]:${port}`,
  (port: number) => `2001:db8::1:${port}`,
  (port: number) => `203.0.113.${port % 200}, 192.0.2.1:${port}, 10.0.0.2:${port}`,
])('one address is one guesser, whatever ports its proxies add (%#)', async (written) => {
  const site = await openConsole(await worldWith({ proxies: ['127.0.0.1', '10.0.0.0/24'] }));
  const from = (address: string) => site.visitor({ 'x-forwarded-for': address });
  const statuses = [];
  for (let port = 50_000; port < 50_031; port++)
    statuses.push((await from(written(port)).post('/login', { name: 'audit', password: 'a guess' })).status);
  expect(statuses).toEqual([...Array(5).fill(401), ...Array(26).fill(429)]);
  expect((await from('198.51.100.7:4000, 10.0.0.2:4001').logIn('audit')).to).toBe('/');
  expect(site.log.at(-1)).toMatchObject({ person: 'audit', address: '198.51.100.7' });
});

test('guesses from many addresses leave each of them two tries, and do not lock the user out', async () => {
  const site = await openConsole(await worldWith({ proxies: ['127.0.0.1'] }));
  const from = (address: string) => site.visitor({ 'x-forwarded-for': address });
  const guess = async (address: string) =>
    (await from(address).post('/login', { name: 'audit', password: 'a guess' })).status;
  for (let host = 0; host < 30; host++) await guess(`192.0.2.${host}`);
  expect([await guess('192.0.2.99'), await guess('192.0.2.99'), await guess('192.0.2.99')]).toEqual([401, 401, 429]);
  expect(await guess('198.51.100.7')).toBe(401);
  expect((await from('198.51.100.7').logIn('audit')).to).toBe('/');
});
