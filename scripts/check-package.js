// Packs kdflow, installs the tarball in an empty folder, and uses it there as a new user would.
// Given the path of a `kdflow` that is installed already, it tries that one instead.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { FORM_IDS, startGalaxy } from '../dist/sandbox/galaxy/index.js';
import { startMysql } from '../dist/sandbox/services/index.js';

const checkout = process.cwd();
const folder = mkdtempSync(join(tmpdir(), 'kdflow-package-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
const env = { ...process.env, KDFLOW_CONFIG: undefined };

async function run(program, ...args) {
  console.log(`\n$ ${program} ${args.join(' ')}`);
  const [code] = await once(spawn(program, args, { cwd: folder, env, stdio: 'inherit' }), 'exit');
  assert.equal(code, 0, `${program} ${args.join(' ')} failed.`);
}

async function install() {
  await run('npm', 'pack', '--loglevel=warn', checkout);
  const [tarball] = readdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  await run('npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund', `./${tarball}`);

  const installed = join(folder, 'node_modules/kdflow');
  for (const name of readdirSync(join(installed, 'dist'), { recursive: true }).filter((name) => /\.js$/.test(name))) {
    const [code, map = ''] = readFileSync(join(installed, 'dist', name), 'utf8').split(/sourceMappingURL=.*base64,/);
    assert(!`${code}${Buffer.from(map, 'base64')}`.includes(`${checkout}/dist/`), `${name} names the checkout's path.`);
  }
  return join(folder, 'node_modules/.bin/kdflow');
}

async function checkFirstConfig(kdflow) {
  const data = Object.fromEntries(FORM_IDS.filter((id) => id !== 'GL_BALANCE').map((form) => [form, { bills: 12 }]));
  const tenant = { company: { orders: 3, months: 2 }, data, unknownKeys: 'accepted' };
  const [galaxy, mysql] = await Promise.all([startGalaxy(tenant), startMysql()]);
  try {
    const admin = await createConnection(mysql.url);
    await admin.query('CREATE DATABASE kingdee');
    await admin.end();
    const { acctId, username, appId, appSecret } = galaxy.credentials;
    const answers = {
      KINGDEE_URL: galaxy.url,
      KINGDEE_ACCT_ID: acctId,
      KINGDEE_USERNAME: username,
      KINGDEE_APP_ID: appId,
      KINGDEE_APP_SECRET: appSecret,
      MYSQL_URL: `${mysql.url}/kingdee`,
    };
    const example = readFileSync(join(folder, '.env.example'), 'utf8');
    const filledIn = example.replace(/^(\w+)=.*/gm, (_, name) => `${name}=${answers[name]}`);
    writeFileSync(join(folder, '.env'), filledIn);
    await run(kdflow, 'check');
  } finally {
    await Promise.all([galaxy.stop(), mysql.stop()]);
  }
}

const kdflow = process.argv[2] ? resolve(process.argv[2]) : await install();
await run(kdflow, '--version');
await run(kdflow, 'init');
await checkFirstConfig(kdflow);
// It runs apply, worker, backfill and sync, and compares every table with its source.
await run(kdflow, 'demo', '--once');
