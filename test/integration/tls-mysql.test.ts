import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { TLSSocket, type SecureContextOptions } from 'node:tls';
import { generate } from 'selfsigned';
import { expect, inject, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../activities/databases/mysql/database.js';
import { collect } from '../../activities/runtime/findings.js';
import { checkMysql } from '../../activities/targets/mysql/check.js';
import { startMysql } from '../../sandbox/services/index.js';
import { makeAuthority } from '../support/certificates.js';
import { load } from '../unit/config-files.js';

const CLIENT_SSL = 0x800;
const SSL_REQUEST_BYTES = 36;

/** The first thing that `kdflow check` says of a connection with these keys. */
async function check(keys: object) {
  const { hub } = load(JSON.stringify({ connections: { warehouse: { type: 'mysql', ...keys } } }));
  const db = openDatabase(hub, { connections: 2, silenceLimit: 30_000 });
  const [{ level, message }] = await collect(checkMysql(db, hub));
  await db.close();
  return `${level}: ${message}`;
}
const LOGGED_IN = /^ok: Logged in .* with TLS\.$/;
const fingerprintOf = ({ cert }) => new X509Certificate(cert).fingerprint256;

test("MySQL is trusted by its fingerprint, or with a certificate from the named authority for the config's host", async () => {
  const [authority, stranger] = await Promise.all([makeAuthority('company'), makeAuthority('stranger')]);
  const [byName, byAddress] = await Promise.all([authority.issue('localhost'), authority.issue('127.0.0.1')]);
  const server = await startMysql({ serverArgs: [`--ssl-cert=${byName.certFile}`, `--ssl-key=${byName.keyFile}`] });
  onTestFinished(server.stop);
  const url = `${server.url}/mysql`;
  const caFile = authority.certFile;

  expect(await check({ url, host: 'localhost', caFile })).toMatch(LOGGED_IN);
  expect(await check({ url, host: 'localhost' })).toMatch(/^ok: .*without TLS/);
  for (const trust of [{ caFile: stranger.certFile }, { tls: true }]) {
    expect(await check({ url, host: 'localhost', ...trust })).toMatch(/certificate is not trusted.*caFile/);
  }
  expect(await check({ url, caFile })).toMatch(/certificate is not for 127\.0\.0\.1/);

  const fingerprint = (await check({ url, tls: true })).split('fingerprint: ')[1];
  expect(fingerprint).toBe(fingerprintOf(byName));
  expect(await check({ url, fingerprint })).toMatch(LOGGED_IN);

  await server.restart(async () => {
    copyFileSync(byAddress.certFile, byName.certFile);
    copyFileSync(byAddress.keyFile, byName.keyFile);
  });
  expect(await check({ url, caFile })).toMatch(LOGGED_IN);
  expect(await check({ url, host: 'localhost', caFile })).toMatch(/certificate is not for localhost/);
  expect(await check({ url, fingerprint })).toMatch(/not the one that `fingerprint` names/);
  expect(await check({ url, fingerprint: [fingerprint, fingerprintOf(byAddress)] })).toMatch(LOGGED_IN);
});

/** Greets as the real server does, with or without an offer of TLS, and keeps what it is told in return. */
async function startStandIn(certificate?: SecureContextOptions) {
  const { hostname, port } = new URL(inject('servers').mysql);
  const real = connect(Number(port), hostname);
  const [greeting] = await once(real, 'data');
  real.destroy();
  const at = greeting.indexOf(0, 5) + 14;
  greeting.writeUInt16LE((greeting.readUInt16LE(at) & ~CLIENT_SSL) | (certificate ? CLIENT_SSL : 0), at);

  let heard: Promise<string>;
  async function hear(client: Socket) {
    client.write(greeting);
    if (certificate) while (!client.read(SSL_REQUEST_BYTES)) await once(client, 'readable');
    const socket = certificate ? new TLSSocket(client, { isServer: true, ...certificate }) : client;
    return new Promise<string>((resolve) => {
      socket.on('error', () => undefined).on('close', () => resolve(''));
      socket.on('data', (data) => (resolve(String(data)), socket.destroy()));
    });
  }
  const listener = createServer((client) => (heard = hear(client))).listen(0, '127.0.0.1');
  onTestFinished(() => void listener.close());
  await once(listener, 'listening');
  return {
    url: `mysql://someone:a-password@127.0.0.1:${(listener.address() as AddressInfo).port}/d`,
    heard: () => heard,
  };
}

test('no login is sent to a server that offers no TLS, or whose certificate is not accepted', async () => {
  const [authority, stranger] = await Promise.all([makeAuthority('company'), makeAuthority('stranger')]);
  const plain = await startStandIn();
  expect(await check({ url: plain.url, tls: true })).toMatch(/offers no TLS.*`tls: false`/);
  expect(await plain.heard()).toBe('');

  const certificate = await authority.issue('another.example.com');
  const old = await startStandIn({ ...certificate, minVersion: 'TLSv1', maxVersion: 'TLSv1.1' });
  expect(await check({ url: old.url, tls: true })).toMatch(/offer TLS 1\.2 or later.*`tls: false`/);

  const { url, heard } = await startStandIn(certificate);
  for (const trust of [{ tls: true }, { caFile: authority.certFile }, { fingerprint: fingerprintOf(stranger) }]) {
    expect(await check({ url, ...trust })).toMatch(/^problem: .*its certificate is not/);
    expect(await heard()).toBe('');
  }
  await check({ url, fingerprint: fingerprintOf(certificate) });
  expect(await heard()).toContain('someone');
});

test("a certificate that MySQL generated needs no host's name, but does need its own authority", async () => {
  const [authority, stranger] = await Promise.all([makeAuthority('generated'), makeAuthority('stranger')]);
  for (const [role, caFile, accepted] of [
    ['Server', authority.certFile, true],
    ['Server', stranger.certFile, false],
    ['Client', authority.certFile, false],
  ]) {
    const { cert, private: key } = await generate(
      [{ name: 'commonName', value: `MySQL_Server_8.4.2_Auto_Generated_${role}_Certificate` }],
      { algorithm: 'sha256', ca: authority, extensions: [{ name: 'basicConstraints', cA: false }] },
    );
    const { url, heard } = await startStandIn({ cert, key });
    await check({ url, caFile });
    expect((await heard()).includes('someone')).toBe(accepted);
  }
});
