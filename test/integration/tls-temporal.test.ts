import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { makeAuthority } from '../support/certificates.js';
import { MAIN } from '../support/processes.js';
import { startGateway } from '../support/temporal-gateway.js';
import { OUT, onTemporal, until } from '../support/world.js';

const API_KEY = 'made-up-api-key-0123456789';

test('the TEMPORAL_* variables take the command and the worker through TLS, and each mistake is named', async () => {
  const [authority, stranger] = await Promise.all([makeAuthority('company'), makeAuthority('stranger')]);
  const [address, client] = await Promise.all([startGateway(authority, [API_KEY]), authority.issue('kdflow')]);
  const world = await onTemporal({ bills: 5, apply: false, worker: false });
  world.configure({ sections: { temporal: { taskQueue: world.queue } } });
  function setVariables(changes = {}) {
    const variables = {
      ADDRESS: address,
      API_KEY,
      GRPC_META_X_TENANT_ID: 'east',
      TLS_SERVER_NAME: 'temporal.test',
      TLS_SERVER_CA_CERT_PATH: authority.certFile,
      TLS_CLIENT_CERT_PATH: client.certFile,
      TLS_CLIENT_KEY_PATH: client.keyFile,
      ...changes,
    };
    const lines = Object.entries(variables).map(([name, value]) => (value ? `TEMPORAL_${name}=${value}\n` : ''));
    writeFileSync(join(world.folder, '.env'), lines.join(''));
  }

  setVariables();
  await world.ok('apply');
  const worker = await world.spawnWorker();
  await world.job('backfill');
  await world.expectEqual();
  await until(async () => (await world.kdflow('health')).code === 0);
  expect(worker.log).not.toContain(API_KEY);

  const mistakes: [object, RegExp][] = [
    [{ API_KEY: `${API_KEY}-old` }, /refused access.*\[secret\].*TEMPORAL_API_KEY/],
    [{ GRPC_META_X_TENANT_ID: '' }, /refused access/],
    [{ TLS_SERVER_CA_CERT_PATH: stranger.certFile }, /certificate.*TEMPORAL_TLS_/],
    [{ TLS_SERVER_NAME: 'other.test' }, /does not match.*TEMPORAL_TLS_/],
    [{ TLS_CLIENT_CERT_PATH: '', TLS_CLIENT_KEY_PATH: '' }, /did not answer.*TEMPORAL_TLS_/],
    [{ TLS_CLIENT_KEY_PATH: stranger.keyFile }, /cannot be used.*mismatch/],
    [{ TLS_CLIENT_KEY_PATH: join(world.folder, 'absent.key') }, /cannot be used.*absent\.key/],
  ];
  for (const [changes, expected] of mistakes) {
    setVariables(changes);
    const { code, stderr } = await world.kdflow('apply');
    expect.soft(code).not.toBe(0);
    expect.soft(stderr.trim().split('\n')).toEqual([expect.stringMatching(expected)]);
    expect.soft(stderr).not.toContain(API_KEY);
  }

  setVariables({ NAMESPACE: 'absent' });
  const onStrategy = ['backfill', 'sync', 'verify', 'reconcile', 'pause', 'resume'].map((name) => [name, OUT]);
  const said = `Temporal at ${address} has no namespace "absent". Create it, or correct temporal.namespace or TEMPORAL_NAMESPACE.`;
  for (const args of [['apply'], ['health'], ['replay', OUT, '--dead-letters'], ...onStrategy]) {
    expect.soft(await world.kdflow(...args), args[0]).toMatchObject({ code: 2, stderr: `${said}\n` });
  }
  expect(await world.kdflow('status', '--check')).toMatchObject({ code: 1, stdout: expect.stringContaining(said) });
  expect(await (await world.spawnWorker()).exited).toEqual([2, null]);
});

test('neither a command nor the worker sends Temporal traffic to a proxy that the environment names', async () => {
  let connections = 0;
  const proxy = createServer().on('connection', (socket) => (connections++, socket.destroy()));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const names = ['http_proxy', 'https_proxy', 'grpc_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  const proxies = Object.fromEntries(names.map((name) => [name, url]));
  const world = await onTemporal({ apply: false, worker: false });

  await promisify(execFile)(process.execPath, [MAIN, 'apply'], { env: { ...world.env, ...proxies } });
  expect((await world.spawnWorker(proxies)).log).toContain('Worker started');
  expect(connections).toBe(0);
});
