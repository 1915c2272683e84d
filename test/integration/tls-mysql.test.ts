import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { startMysql } from '../../sandbox/services/index.js';
import { makeAuthority } from '../support/certificates.js';
import { startWorld } from '../support/world.js';

const CLIENT_SSL = 0x800;

test("MySQL is trusted only with a certificate from the named authority, for the config's host", async () => {
  const [authority, stranger] = await Promise.all([makeAuthority('company'), makeAuthority('stranger')]);
  const [byName, byAddress] = await Promise.all([authority.issue('localhost'), authority.issue('127.0.0.1')]);
  const server = await startMysql({ serverArgs: [`--ssl-cert=${byName.certFile}`, `--ssl-key=${byName.keyFile}`] });
  const world = await startWorld({ servers: { mysql: server.url }, apply: false, worker: false });
  onTestFinished(() => world.close().then(server.stop));
  await world.sql(`CREATE USER secure IDENTIFIED BY 'secure-password' REQUIRE SSL`);
  await world.sql(`GRANT ALL ON ${world.queue}.* TO secure`);
  async function apply(keys: object) {
    const login = { url: `${server.url}/${world.queue}`, user: 'secure', password: 'secure-password' };
    world.configure({ connections: { warehouse: { type: 'mysql', ...login, ...keys } } });
    const { code, stderr } = await world.kdflow('apply', '--dry-run');
    return `${code} ${stderr}`.trim();
  }
  const caFile = authority.certFile;

  expect(await apply({ host: 'localhost', caFile })).toBe('0');
  expect(await apply({ host: 'localhost' })).toMatch(/^1 .*Access denied/);
  for (const trust of [{ caFile: stranger.certFile }, { tls: true }]) {
    expect(await apply({ host: 'localhost', ...trust })).toMatch(/^2 .*certificate is not trusted.*caFile.*$/);
  }
  expect(await apply({ host: '127.0.0.1', caFile })).toMatch(/^2 .*certificate is not for 127\.0\.0\.1.*$/);

  await server.restart(async () => {
    copyFileSync(byAddress.certFile, byName.certFile);
    copyFileSync(byAddress.keyFile, byName.keyFile);
  });
  expect(await apply({ host: '127.0.0.1', caFile })).toBe('0');
  expect(await apply({ host: 'localhost', caFile })).toMatch(/^2 .*certificate is not for localhost.*$/);

  // The option that turns TLS off differs between servers, so a relay takes the offer out of the greeting.
  const relay = createServer((client) => {
    const upstream = connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.once('data', (greeting: Buffer) => {
      const capabilities = greeting.indexOf(0, 5) + 14;
      greeting.writeUInt16LE(greeting.readUInt16LE(capabilities) & ~CLIENT_SSL, capabilities);
      client.write(greeting);
      upstream.pipe(client);
    });
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void relay.close());
  await once(relay, 'listening');
  expect(await apply({ port: (relay.address() as AddressInfo).port, caFile })).toMatch(/^2 .*offers no TLS.*$/);
});
