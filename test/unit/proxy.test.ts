import { createServer, request, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeAuthority } from '../support/certificates.js';
import { cosmicAndClient, faultOf, galaxyAndClient, galaxyClient, listen, USERS } from './kingdee-support.js';

const query = { form: 'STK_TRANSFEROUT', fields: ['FID'], limit: 5 };
const ACCOUNT = 'corp%5Cli:p%40ss%';

/** A forward proxy. With `answer`, it gives that status to everything, or with 0 says nothing. */
async function startProxy(server: Server = createServer()) {
  const proxy = { host: '', asked: [] as string[], open: 0, answer: undefined as number | undefined };
  function statusFor({ method, url, headers }) {
    proxy.asked.push(`${method} ${url}`);
    const given = Buffer.from(headers['proxy-authorization']?.slice(6) ?? '', 'base64').toString();
    return proxy.answer ?? (given === 'corp\\li:p@ss%' ? 200 : 407);
  }
  server.on('request', (asked, response) => {
    const status = statusFor(asked);
    if (status !== 200) return status && response.writeHead(status).end('<html>Squid</html>');
    const onward = request(asked.url!, { method: asked.method, headers: asked.headers, agent: false });
    onward.on('error', () => response.destroy());
    asked.pipe(onward).on('response', (reply) => reply.pipe(response.writeHead(reply.statusCode!, reply.headers)));
  });
  server.on('connect', (asked, socket) => {
    const status = statusFor(asked);
    proxy.open++;
    socket.on('error', () => undefined).on('end', () => (proxy.open--, socket.end()));
    onTestFinished(() => void socket.destroy());
    if (status) socket.write(`HTTP/1.1 ${status} So\r\n\r\n`);
    if (status !== 200) return socket.resume();
    const { hostname, port } = new URL(`http://${asked.url}`);
    socket.pipe(connect(Number(port), hostname).on('error', () => socket.destroy())).pipe(socket);
  });
  proxy.host = await listen(server);
  return proxy;
}

test('Galaxy and Cosmic are called through their own proxy, and never through the environment’s', async () => {
  const [own, ambient] = [await startProxy(), await startProxy()];
  for (const name of ['HTTP_PROXY', 'http_proxy', 'ALL_PROXY']) vi.stubEnv(name, `http://${ambient.host}`);
  for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const proxy = `http://${ACCOUNT}@${own.host}/`;

  const { galaxy, client } = await galaxyAndClient({ data: { STK_TRANSFEROUT: { bills: 3 } } }, { proxy });
  expect((await client.query(query)).rows.flat().sort()).toEqual(galaxy.form('STK_TRANSFEROUT').ids());
  const { cosmic, client: other } = await cosmicAndClient({ users: 3 }, { proxy });
  expect((await other.page(USERS, 1, 10)).rows.map(({ id }) => id)).toEqual(cosmic.users().map(({ id }) => id));
  const calls = own.asked.length;
  expect(calls).toBeGreaterThanOrEqual(galaxy.stats.calls.length + cosmic.stats.calls.length);

  await galaxyClient({ url: galaxy.url }).client.query(query);
  expect([own.asked.length, ambient.asked]).toEqual([calls, []]);
});

test('https goes through one kept tunnel, under the private authority, and each failure names the proxy', async () => {
  const authority = await makeAuthority('Company CA');
  const { key, cert } = await authority.issue('127.0.0.1');
  const seen: object[] = [];
  const host = await listen(
    createSecureServer({ key, cert }, ({ headers }, reply) => (seen.push(headers), reply.end('[[1]]'))),
  );
  const [plain, secure] = [await startProxy(), await startProxy(createSecureServer({ key, cert }))];
  const clientOf = (settings = {}) => {
    const usual = { url: `https://${host}/k3cloud`, ca: authority.cert, proxy: `http://${ACCOUNT}@${plain.host}/` };
    return galaxyClient({ auth: 'headers', ...usual, ...settings }).client;
  };

  for (const client of [clientOf(), clientOf({ proxy: `https://${ACCOUNT}@${secure.host}/` })]) {
    for (let calls = 0; calls < 3; calls++) expect((await client.query(query)).rows).toEqual([['1']]);
  }
  expect([plain.asked, secure.asked]).toEqual([[`CONNECT ${host}`], [`CONNECT ${host}`]]);
  expect(JSON.stringify(seen)).not.toMatch(/proxy/i);

  const closed = createServer();
  const gone = await listen(closed);
  closed.close();
  // Only so that the retries of a call do not wait.
  await galaxyAndClient();
  for (const scheme of ['https', 'http']) {
    const url = `${scheme}://${host}/k3cloud`;
    const failures: [object, number | undefined, string, string][] = [
      [{ proxy: `http://${plain.host}/` }, undefined, 'Config', `${plain.host} needs a user and password`],
      [{ proxy: `http://corp:wrong-word@${plain.host}/` }, undefined, 'Config', `${plain.host} refuses the user`],
      [{ proxy: `http://${ACCOUNT}@${gone}/` }, undefined, 'Unavailable', `${gone} cannot be reached (ECONNREFUSED)`],
      [{ proxy: `https://${ACCOUNT}@${plain.host}/` }, undefined, 'Config', plain.host],
      [{}, 403, 'Config', plain.host],
      [{}, 302, 'Config', plain.host],
      [{}, 503, 'Unavailable', plain.host],
      [{ timeout: 50 }, 0, 'Unavailable', plain.host],
    ];
    for (const [settings, answer, kind, words] of failures) {
      plain.answer = answer;
      const fault = await faultOf(clientOf({ url, ...settings }).query(query));
      expect(fault).toMatchObject({ kind, message: expect.stringContaining(`the proxy ${words}`) });
      expect(fault.message).toMatch(/^Connection "erp"/);
      expect(fault.message).not.toMatch(/corp|wrong-word|p%40ss|p@ss/);
    }
  }
  // Only the kept one is left of the tunnels.
  await vi.waitUntil(() => plain.open === 1, { timeout: 20_000 });

  plain.answer = undefined;
  expect((await faultOf(clientOf({ ca: undefined }).query(query))).message).toMatch(/not trusted.*caFile/);
  const elsewhere = await listen(
    createSecureServer(await authority.issue('other.test'), (_, reply) => reply.end('[[1]]')),
  );
  expect((await faultOf(clientOf({ url: `https://${elsewhere}/k3cloud` }).query(query))).message).toContain('ALTNAME');
});

test('a certificate for the proxy’s name does not pass for Kingdee’s', async () => {
  const authority = await makeAuthority('Company CA');
  const host = await listen(createSecureServer(await authority.issue('localhost'), (_, reply) => reply.end('[[1]]')));
  const proxy = `http://${ACCOUNT}@localhost:${(await startProxy()).host.split(':')[1]}/`;
  const { client } = galaxyClient({ auth: 'headers', url: `https://${host}/k3cloud`, ca: authority.cert, proxy });
  expect((await faultOf(client.query(query))).message).toContain('ALTNAME');
});
