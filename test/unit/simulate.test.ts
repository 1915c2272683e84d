import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCommand } from '../../client/program.js';
import { FORM_IDS } from '../../sandbox/galaxy/index.js';
import { startCompany } from '../../sandbox/practice/company.js';
import { freePort } from '../../sandbox/services/index.js';
import { loadConfig } from '../../strategies/load/index.js';

const MYSQL_URL = 'mysql://user:password@127.0.0.1:3306/practice';

function emptyFolder() {
  const cwd = mkdtempSync(join(tmpdir(), 'kdflow-simulate-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  function start(...args: string[]) {
    const said = { stdout: '', stderr: '' };
    const [stdout, stderr] = ['stdout', 'stderr'].map((name) =>
      new PassThrough().on('data', (text) => (said[name] += text)),
    );
    return { said, ended: runCommand(args, { stdout, stderr, cwd, env: { MYSQL_URL } }) };
  }
  async function kdflow(...args: string[]) {
    const { said, ended } = start(...args);
    return { code: await ended, ...said };
  }
  async function simulate(...args: string[]) {
    const others = process.listeners('SIGTERM');
    const { said, ended } = start('simulate', '--bills', '3', ...args);
    await vi.waitUntil(() => said.stderr.includes('is ready'), { timeout: 30_000 });
    const [listener] = process.listeners('SIGTERM').filter((one) => !others.includes(one));
    const stop = () => (listener('SIGTERM'), ended);
    onTestFinished(async () => void (await stop()));
    return { ...said, stop };
  }
  return { cwd, kdflow, simulate };
}

test('its output is the .env of the config that init writes, and it frees its port when it is stopped', async () => {
  const { cwd, kdflow, simulate } = emptyFolder();
  const { stdout, stderr, stop } = await simulate('--port', '0', '--lacking');
  writeFileSync(join(cwd, '.env'), stdout);
  await kdflow('init', '--area', 'all');
  const { url } = loadConfig(join(cwd, 'kdflow.yaml'), { MYSQL_URL }).connections.erp;
  expect(stdout).toContain(`KINGDEE_URL='${url}'`);
  expect(stderr).toContain(`connections:\n  erp:\n    type: galaxy\n    url: '${url}'`);
  expect(stderr.split('\n').filter((line) => line.length > 80)).toEqual([]);

  const { port } = new URL(url);
  const second = await kdflow('simulate', '--port', port);
  expect(second).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(`Port ${port} is in use`) });
  expect(await stop()).toBe(0);
  await freePort(Number(port));
});

test('--write makes the .env only where there is none, and takes it away again unless it was changed', async () => {
  const { cwd, kdflow, simulate } = emptyFolder();
  const file = join(cwd, '.env');
  const first = await simulate('--port', '0', '--write');
  await kdflow('init');
  expect(first.stderr).toContain(loadConfig(join(cwd, 'kdflow.yaml'), { MYSQL_URL }).connections.erp.url);
  await first.stop();
  expect([first.stdout, existsSync(file)]).toEqual(['', false]);

  const second = await simulate('--port', '0', '--write');
  writeFileSync(file, 'MINE=1');
  await second.stop();
  for (const [name, ...flags] of [['.env'], ['kdflow.yaml', '--print', 'config']]) {
    const refused = await kdflow('simulate', '--port', '0', '--write', ...flags);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(`${name} is already there`) });
  }
  expect(readFileSync(file, 'utf8')).toBe('MINE=1');
});

test.each([undefined, 'node_modules', 'dist\r\n.env.local\r\n', '# .env\n', '.env\r\n'])(
  'after init, git ignores .env, and the .gitignore %j keeps its lines',
  async (before) => {
    const { cwd, kdflow } = emptyFolder();
    const file = join(cwd, '.gitignore');
    if (before) writeFileSync(file, before);
    await kdflow('init');
    const after = readFileSync(file, 'utf8');
    const command = 'git init -q && git check-ignore .env .env.example kdflow.yaml';
    expect(execFileSync('sh', ['-c', command], { cwd, env: { PATH: process.env.PATH } }).toString()).toBe('.env\n');
    expect(after.startsWith(before ?? '')).toBe(true);
    await kdflow('init');
    expect(readFileSync(file, 'utf8')).toBe(after);
  },
);

test('it prints a whole config instead', async () => {
  const { cwd, simulate } = emptyFolder();
  writeFileSync(join(cwd, 'kdflow.yaml'), (await simulate('--port', '0', '--print', 'config')).stdout);
  const { strategies } = loadConfig(join(cwd, 'kdflow.yaml'), { MYSQL_URL });
  expect(Object.keys(strategies)).toEqual(expect.arrayContaining(['sales-orders', 'users']));
});

test.each([
  ['--bills', '20001', 'from 1 to 20000'],
  ['--port', '65535', 'from 0 to 65534'],
  ['--changes-per-minute', '-1', 'from 0 to 6000'],
  ['--lacking', '33', 'from 0 to 1'],
  ['--lacking', '0/0', 'from 0 to 1'],
])('%s %s is refused', async (flag, value, cause) => {
  const refused = await emptyFolder().kdflow('simulate', flag, value);
  expect(refused).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
});

async function company(allChanges: boolean) {
  const started = await startCompany({ port: 0, bills: 30, seed: 1, lacking: 0, allChanges });
  onTestFinished(started.stop);
  const { galaxy, cosmic } = started;
  const moving = () => ({
    stock: galaxy.rows('STK_Inventory', ['FID', 'FBaseQty', 'FUpdateTime']),
    balances: galaxy.rows('GL_BALANCE', ['FEndBalance']),
    sales: galaxy.company.answers.netSales(),
  });
  const ids = () =>
    FORM_IDS.flatMap((form) =>
      galaxy
        .form(form)
        .ids()
        .map((id) => `${form} ${id}`),
    );
  const names = () => galaxy.rows('BD_STOCK', ['FNumber', 'FName']);
  const orders = () => cosmic.orders.lines().map((line) => line['billentry.id']);
  return { ...started, moving, ids, names, orders };
}

test('every form has rows and business goes on; only with all changes do bills go and names change', async () => {
  const [calm, busy] = [await company(false), await company(true)];
  const [first, ids, names, orders] = [calm.moving(), calm.ids(), calm.names(), calm.orders()];
  expect(new Set(ids.map((id) => id.split(' ')[0])).size).toBe(FORM_IDS.length);
  expect([busy.moving(), busy.ids()]).toEqual([first, ids]);

  for (let made = 0; made < 400; made++) for (const { change } of [calm, busy]) change();
  const gone = (now: string[]) => ids.filter((id) => !now.includes(id));
  expect([calm.names(), gone(calm.ids())]).toEqual([names, []]);
  expect(calm.orders()).toEqual(expect.arrayContaining(orders));
  expect(calm.orders().length).toBeGreaterThan(orders.length);
  for (const [part, before] of Object.entries(first)) expect(calm.moving()[part]).not.toEqual(before);
  expect(gone(busy.ids())).not.toEqual([]);
  expect(busy.names()).not.toEqual(names);
});
