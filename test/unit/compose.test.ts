import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { DEFAULT_CREDENTIALS as COSMIC } from '../../sandbox/cosmic/types.js';
import { DEFAULT_CREDENTIALS as GALAXY } from '../../sandbox/galaxy/types.js';
import { loadConfig } from '../../strategies/load/index.js';

const read = (file: string) => readFileSync(file, 'utf8');
const { services } = parse(read('docker-compose.yml'), { merge: true });

test('every image is pinned, every port is on loopback, both can be moved, and every password comes from .env', () => {
  for (const { image, ports = [], environment = {} } of Object.values(services)) {
    if (image !== 'kdflow:local')
      expect(image).toMatch(/^\$\{\w*REGISTRY_PREFIX:-.*:(\d+\.\d+\.\d+$|(?<=postgres:)\d+\.\d+$|\d{4}-CU\d+-)/);
    for (const port of ports) expect(port).toMatch(/^127\.0\.0\.1:\$\{\w+_PORT:-\d+\}:/);
    for (const [name, value] of Object.entries(environment)) {
      if (/PASSWORD|PWD|URL/.test(name)) expect(value).toMatch(/\$\{\w+_PASSWORD/);
    }
  }
});

test('one service builds the image, and none pulls it', () => {
  const users = Object.values(services).filter(({ image }) => image === 'kdflow:local');
  expect(users.filter(({ build }) => build)).toEqual([services.worker]);
  expect(users.map((service) => service.pull_policy)).toEqual(users.map(() => 'never'));
});

test('a clone with core.autocrlf and a strict umask gives containers files that they can use, and no secret', () => {
  const folder = mkdtempSync(join(tmpdir(), 'kdflow-clone-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['.gitattributes', 'docker']) cpSync(name, join(folder, 'origin', name), { recursive: true });
  const shell = (command: string) =>
    execFileSync('sh', ['-ec', command], { cwd: folder, env: { PATH: process.env.PATH }, stdio: 'pipe' });
  shell('cd origin; git init; git add .; git -c user.name=a -c user.email=a@example.com commit -m a');
  shell('umask 027; git clone -c core.autocrlf=true origin clone');
  const inClone = (path: string) => join(folder, 'clone', path);
  writeFileSync(inClone('docker/config/.env'), 'SECRET=1', { mode: 0o640 });
  shell('clone/docker/write-env.sh');

  const sources = Object.values(services).flatMap(({ volumes = [] }) => volumes.map((volume) => volume.split(':')[0]));
  const mounted = sources.filter((source) => source.startsWith('.')).map(inClone);
  const inside = (path: string) =>
    statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [];
  const shipped = [...mounted, ...mounted.flatMap(inside)].filter((path) => !path.endsWith('.env'));
  expect(shipped).toContain(inClone('docker/temporal/schema.sh'));
  for (const path of shipped) {
    const { mode } = statSync(path);
    expect(mode & 0o007, path).toBe((mode >> 6) & 0o005);
    if (statSync(path).isFile()) expect(read(path), path).not.toContain('\r');
  }
  for (const secrets of ['.env', 'docker/config/.env']) expect(statSync(inClone(secrets)).mode & 0o007).toBe(0);
});

test("the simulators' config has their addresses and credentials, and each of its strategies is backfilled", () => {
  const { connections, strategies } = loadConfig('docker/config/simulators.yaml', { MYSQL_URL: 'mysql://u:p@h/d' });
  const origin = (name: string) => `http://${name}:${JSON.parse(services[name].command[0]).port}`;
  const settings = JSON.stringify(connections);
  const { acctId, username, appId, appSecret } = GALAXY;
  const origins = [origin('galaxy-simulator'), origin('cosmic-simulator')];
  for (const value of [...origins, acctId, username, appId, appSecret, ...Object.values(COSMIC)]) {
    expect(settings).toContain(value);
  }
  expect(services['simulated-backfill'].entrypoint[2]).toContain(`in ${Object.keys(strategies).join(' ')};`);
});

test.each(['apply', 'worker', 'console', 'simulated-backfill'])(
  "%s can log in to the stack's MySQL, whose certificate no one trusts",
  (name) => {
    const MYSQL_URL = services[name].environment.MYSQL_URL.replace(/\$\{.*\}/, 'password');
    expect(loadConfig('docker/config/simulators.yaml', { MYSQL_URL }).hub).toMatchObject({ host: 'mysql', tls: false });
  },
);

test("a config can name the stack's PostgreSQL", () => {
  const folder = mkdtempSync(join(tmpdir(), 'kdflow-compose-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const config = parse(read('docker/config/simulators.yaml'));
  config.connections.bi = { type: 'postgres', url: '${STACK_POSTGRES_URL}' };
  writeFileSync(join(folder, 'kdflow.yaml'), JSON.stringify(config));
  const STACK_POSTGRES_URL = services.apply.environment.STACK_POSTGRES_URL.replace(/\$\{.*\}/, 'password');
  const { bi } = loadConfig(join(folder, 'kdflow.yaml'), {
    MYSQL_URL: 'mysql://u:p@h/d',
    STACK_POSTGRES_URL,
  }).connections;
  expect(bi).toMatchObject({ host: 'postgres', tls: false });
  expect(read('docker/postgres-account.sh')).toContain(`CREATE DATABASE ${bi.database} OWNER ${bi.user};`);
});

test("the stack's MySQL accounts have the privileges that the manual lists", () => {
  const grants = (file: string) =>
    [...read(file).matchAll(/GRANT (.*) ON .*\.\* TO '?(kdflow_\w+)/g)].map(([, list, user]) => `${user}: ${list}`);
  expect(grants('docker/mysql-accounts.sh')).toEqual(grants('docs/reference/mysql.md'));
  expect(grants('docs/reference/mysql.md')).toHaveLength(2);
});

test('the image is built from every source folder', () => {
  const folders = JSON.parse(read('tsconfig.json')).include.map((folder) => `!${folder}`);
  expect(read('.dockerignore').split('\n')).toEqual(expect.arrayContaining(folders));
});
