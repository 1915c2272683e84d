import type { RequestListener } from 'node:http';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import type { GalaxyConnection } from '../../strategies/model.js';
import { makeAuthority } from '../support/certificates.js';
import { faultOf, galaxyClient, listen } from './kingdee-support.js';

const query = { form: 'F', fields: ['FID'], limit: 1 };

/** With signed headers a query needs no login, so one handler is a whole server. */
async function clientOf(handler: RequestListener, settings: Partial<GalaxyConnection> = {}) {
  return galaxyClient({ url: `http://${await listen(handler)}/k3cloud`, auth: 'headers', ...settings }).client;
}

test('a gzipped reply with a byte order mark and spaces is read', async () => {
  const client = await clientOf((_, response) =>
    response.setHeader('Content-Encoding', 'gzip').end(gzipSync('\uFEFF[ [ 9007199254740993 ] ]\r\n')),
  );
  expect((await client.query(query)).rows).toEqual([['9007199254740993']]);
});

test('the size limit counts a gzipped reply unpacked', async () => {
  const body = gzipSync(`[["${'x'.repeat(100_000)}"]]`);
  const client = await clientOf((_, response) => response.setHeader('Content-Encoding', 'gzip').end(body), {
    maxReplyBytes: 10_000,
  });
  expect((await faultOf(client.query(query))).kind).toBe('BadData');
});

test.each<[string, RequestListener]>([
  ['never begins', () => undefined],
  ['stalls in its body', (_, response) => response.write('[[1],')],
])('a reply that %s times out', async (_, handler) => {
  const client = await clientOf(handler, { timeout: 100 });
  expect(await faultOf(client.query(query))).toMatchObject({
    kind: 'Unavailable',
    message: expect.stringContaining('0.1 s'),
  });
});

test('a redirect is not followed', async () => {
  let followed = 0;
  const elsewhere = await listen((_, response) => response.end(`[[${++followed}]]`));
  const client = await clientOf((_, response) => response.writeHead(307, { Location: `http://${elsewhere}/` }).end());
  expect(await faultOf(client.query(query))).toMatchObject({
    kind: 'Config',
    message: expect.stringContaining('redirects'),
  });
  expect(followed).toBe(0);
});

test('a kept connection that the server has dropped is replaced', async () => {
  const used = new Set();
  let dropped = 0;
  const client = await clientOf(({ socket }, response) => {
    if (used.has(socket)) {
      dropped++;
      socket.destroy();
    } else response.end('[[1]]');
    used.add(socket);
  });
  for (let calls = 0; calls < 3; calls++) expect((await client.query(query)).rows).toEqual([['1']]);
  expect(dropped).toBeGreaterThan(0);
});

test('the login is signed with the server’s time, however far that is from the worker’s', async () => {
  const serverTime = new Date('2020-02-02T02:02:02Z');
  let signedAt = 0;
  const client = await clientOf(
    async (request, response) => {
      const { parameters } = JSON.parse(await text(request));
      const isLogin = request.url?.includes('LoginBySign');
      if (isLogin) signedAt = Number(parameters[3]) * 1000;
      response.setHeader('Date', serverTime.toUTCString()).end(isLogin ? '{"LoginResultType":1}' : '[]');
    },
    { auth: 'sign' },
  );
  await client.query(query);
  expect(Math.abs(signedAt - serverTime.getTime())).toBeLessThan(60_000);
});

test('without a Date header, the worker’s clock is not taken for Kingdee’s', async () => {
  const client = await clientOf((_, response) => Object.assign(response, { sendDate: false }).end('[]'));
  expect(await faultOf(client.query(query))).toMatchObject({
    kind: 'Config',
    message: expect.stringContaining('Date'),
  });
});

test('a private certificate is refused until its authority is given', async () => {
  const authority = await makeAuthority('Company CA');
  const { key, cert } = await authority.issue('127.0.0.1');
  const host = await listen(createServer({ key, cert }, (_, response) => response.end('[[1]]')));
  const settings = { url: `https://${host}/k3cloud`, auth: 'headers' } as const;

  const fault = await faultOf(galaxyClient(settings).client.query(query));
  expect(fault).toMatchObject({ kind: 'Config', message: expect.stringContaining('caFile') });
  expect((await galaxyClient({ ...settings, ca: authority.cert }).client.query(query)).rows).toEqual([['1']]);
});
