// `kdflow start`, as a process. Each test names a port of its own for Temporal, so none looks at the usual one.
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../sandbox/services/index.js';
import { run } from '../../sandbox/services/install.js';
import { READY, spawnService, spawnStart } from '../support/service.js';
import { onTemporal, OUT, until } from '../support/world.js';

/** An installation that names no Temporal, and has not been applied. */
async function unnamed() {
  const port = await freePort();
  const world = await onTemporal({ bills: 5, apply: false, worker: false });
  world.configure({ sections: { temporal: { taskQueue: world.queue } } });
  const setVariables = (lines = `KDFLOW_TEMPORAL_PORT=${port}`) => writeFileSync(join(world.folder, '.env'), lines);
  setVariables();
  return { world, port, setVariables, state: join(world.folder, '.kdflow', 'kdflow') };
}

/** Makes the tests' Temporal answer at that port, until it is closed. */
async function answerAt(port: number, { servers }) {
  const sockets = [];
  const relay = createServer((client) => {
    const [host, upstreamPort] = servers.temporal.split(':');
    const upstream = connect(Number(upstreamPort), host);
    for (const socket of [client, upstream]) sockets.push(socket.on('error', () => undefined));
    client.pipe(upstream).pipe(client);
  });
  await once(relay.listen(port, '127.0.0.1'), 'listening');
  const close = () => void (relay.close(), sockets.forEach((socket) => socket.destroy()));
  onTestFinished(close);
  return close;
}

const isFree = (port: number) => freePort(port).then(Boolean, () => false);
const childOf = async (pid: number) => Number(await run('pgrep', ['-P', String(pid)]));

async function refusal(folder: string, ...args: string[]) {
  const start = spawnStart(folder, ...args);
  await start.shows(/\n$/);
  expect(await start.exited, start.said).toBe(2);
  return start.said;
}

function copyOf(folder: string) {
  const copy = mkdtempSync(join(tmpdir(), 'kdflow-test-'));
  onTestFinished(() => rmSync(copy, { recursive: true, force: true }));
  cpSync(folder, copy, { recursive: true });
  return copy;
}

test('with no Temporal it runs one, only one, and outlives its death, a move and the loss of its state', async () => {
  const { world, port, state } = await unnamed();
  const { folder } = world;

  // Three at once. One is from another folder and for another port, so that only the hub can tell it of the first.
  const rival = copyOf(folder);
  const rivalPort = await freePort();
  writeFileSync(join(rival, '.env'), `KDFLOW_TEMPORAL_PORT=${rivalPort}`);
  let start = spawnStart(folder);
  await start.shows(/Starting one/);
  const [fromElsewhere, fromHere] = await Promise.all([refusal(rival), refusal(folder)]);
  expect(fromElsewhere).toContain(`belongs to the Temporal that kdflow start runs at localhost:${port}`);
  expect(existsSync(join(rival, '.kdflow'))).toBe(false);
  expect(fromHere).toContain('kdflow start is running already');

  const [, consoleUrl] = await start.shows(READY);
  expect(start.said).toMatch(/development server\. It is good for a trial/);
  expect(statSync(state).mode & 0o077).toBe(0);
  expect(readFileSync(join(state, '.gitignore'), 'utf8')).toBe('*\n');
  const { job } = await world.job('backfill');
  await world.expectEqual();
  const [, ui] = await start.shows(/Temporal UI +(\S+)/);
  const link = await fetch(`${consoleUrl}/strategies/${OUT}/jobs/${job}`, { redirect: 'manual' });
  expect(link.headers.get('location')).toContain(`${ui}/namespaces/default`);
  const histories = async () =>
    (
      await (await fetch(`${/Temporal UI +(\S+)/.exec(start.said)[1]}/api/v1/namespaces/default/workflows`)).json()
    ).executions.map(({ type }) => type.name);

  // A copy of the folder holds the same state, and still may not run beside the first.
  cpSync(join(folder, '.kdflow'), join(rival, '.kdflow'), { recursive: true });
  expect(await refusal(rival)).toContain('Stop the workers first');

  process.kill(await childOf(await childOf(start.child.pid)), 'SIGKILL');
  await start.shows(/Temporal has ended, and is started again/);
  world.out.create();
  await until(async () => (await world.kdflow('sync', OUT)).code === 0);
  await world.expectEqual();

  await world.ok('pause', OUT, '--reason', 'stocktaking');
  expect(await start.kill('SIGINT')).toBe(0);
  expect(start.log).toMatch(/Worker stopped/);
  expect(await isFree(port)).toBe(true);

  // While it is stopped, another Temporal takes its port.
  const close = await answerAt(port, world);
  expect(await refusal(folder)).toMatch(/belongs to the Temporal that kdflow start runs.* is another/);
  close();

  renameSync(state, join(folder, 'moved'));
  start = spawnStart(folder, '--state', 'moved');
  await start.shows(READY);
  expect(await histories()).toContain('backfill');
  await start.kill('SIGKILL');
  await until(() => isFree(port));
  expect(await refusal(folder)).toContain(`from ${join(folder, 'moved')}`);

  rmSync(join(folder, 'moved'), { recursive: true });
  start = spawnStart(folder, '--state', 'moved');
  await start.shows(READY);
  expect(start.said).toContain('It is made again from the hub');
  expect(await histories()).not.toContain('backfill');
  expect((await world.status()).paused.reason).toBe('stocktaking');
  await world.ok('resume', OUT);
  world.out.create();
  await world.job('sync');
  await world.expectEqual();

  // The hub moves to a Temporal of the company's, from another machine. The first process must not go on.
  writeFileSync(join(rival, '.env'), `TEMPORAL_ADDRESS=${world.servers.temporal}`);
  expect(await spawnService(rival, 'apply').exited).toBe(2);
  expect(await spawnService(rival, 'apply', '--take-over').exited).toBe(0);
  expect(await start.exited).toBe(2);
  expect(start.said).toContain(`belongs to the Temporal at ${world.servers.temporal}`);
  expect(await isFree(port)).toBe(true);
}, 600_000);

test('it waits for a Temporal that is only down, named or not, and starts none for an older hub', async () => {
  const { world, port, setVariables } = await unnamed();
  const { folder } = world;
  async function waitsFor(reason: RegExp) {
    const start = spawnStart(folder);
    await start.shows(/Waiting for it/);
    expect(start.said).toMatch(reason);
    const close = await answerAt(port, world);
    await start.shows(READY);
    expect(start.said).not.toContain('Temporal UI');
    expect(await start.kill('SIGTERM')).toBe(0);
    close();
  }

  // The hub is empty, so only the name keeps it from starting its own.
  setVariables(`TEMPORAL_ADDRESS=127.0.0.1:${port}`);
  await waitsFor(/did not answer/);
  setVariables();
  await waitsFor(/belongs to the Temporal at 127\.0\.0\.1:\d+ on .*, so kdflow starts no second one/);

  await world.sql('DELETE FROM kdflow_apply');
  expect(await refusal(folder)).toContain('the Temporal that an earlier release of kdflow used');

  world.configure({
    sections: { temporal: { address: `127.0.0.1:${port}` }, timing: { workerTimeout: '200ms', firstRetry: '100ms' } },
  });
  const start = spawnStart(folder);
  expect(await start.exited).toBe(1);
  expect(existsSync(join(folder, '.kdflow'))).toBe(false);
});
