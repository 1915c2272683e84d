// What the first day's commands cost, with a few strategies and bills, and with ten times as many of both.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import mysql from 'mysql2/promise';
import { stringify } from 'yaml';
import { MAIN } from '../support/processes.js';
import { batch, scheme, source } from '../support/qeasy.js';
import type { Servers } from './installation.js';
import { forkGalaxy } from './simulator.js';

const FORMS = { 'sales-orders': 'SAL_SaleOrder', payables: 'AP_Payable', 'transfer-out': 'STK_TRANSFEROUT' };
const LINES_OF_A_FORM = 2000;
const KEYS = ['FBillNo', 'FDate', 'FDocumentStatus'];

/** By command: its seconds, its statements and its calls to Kingdee. */
async function costsAt(servers: Servers, times: number): Promise<Map<string, string>> {
  const [name, forms] = [`first${times}_${Date.now()}`, Object.entries(FORMS)];
  const data = Object.fromEntries(forms.map(([, form]) => [form, { lines: LINES_OF_A_FORM * times }]));
  const galaxy = await forkGalaxy({ data, unknownKeys: 'accepted' });
  const db = await mysql.createConnection(servers.mysql);
  await db.query(`CREATE DATABASE ${name}`);
  const cwd = mkdtempSync(join(tmpdir(), 'kdflow-bench-'));
  const { acctId, username, appId, appSecret } = galaxy.credentials;
  const each = Array.from({ length: forms.length * times }, (_, n) => forms[n % forms.length]);
  const settings = {
    temporal: { address: servers.temporal, taskQueue: name },
    connections: {
      erp: { type: 'galaxy', url: galaxy.url, acctId, username, appId, appSecret, callsPerMinute: 60_000 },
      warehouse: { type: 'mysql', url: `${servers.mysql}/${name}` },
    },
    strategies: Object.fromEntries(
      each.map(([use], n) => [
        `s${n}`,
        { use, from: 'erp', table: `t${n}`, schedule: '0 0 29 2 *', reconcile: 'manual' },
      ]),
    ),
  };
  writeFileSync(join(cwd, 'kdflow.yaml'), stringify(settings));
  const columns = Object.fromEntries(KEYS.map((key) => [key, `{{${key}}}`]));
  const schemes = each.map(([, form], n) => scheme(source(form, KEYS), batch(`old${n}`, columns)));
  writeFileSync(join(cwd, 'schemes.json'), JSON.stringify(schemes));

  const costs = new Map<string, string>();
  const statements = async () => Number((await db.query("SHOW GLOBAL STATUS LIKE 'Questions'"))[0][0].Value);
  async function measure(title: string, work: () => Promise<unknown>) {
    await galaxy.ask('tally');
    const [before, began] = [await statements(), performance.now()];
    await work();
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    costs.set(
      title,
      `${seconds} s, ${(await statements()) - before - 1} statements, ${(await galaxy.ask('tally')).calls} queries`,
    );
  }
  // Exit status 1 is a finding, such as a strategy that is not loaded yet.
  const run = (command: string) =>
    promisify(execFile)(process.execPath, [MAIN, ...command.split(' ')], { cwd, maxBuffer: 1e8 }).catch((error) => {
      if (error.code !== 1 || /^\s+at /m.test(error.stderr)) throw error;
    });
  const time = (command: string, title = command) => measure(title, () => run(command));

  let service;
  try {
    for (const command of ['survey', 'import schemes.json', 'check --offline', 'check', 'apply']) await time(command);
    await measure('start', async () => {
      const args = [MAIN, 'start', '--listen', '127.0.0.1:0'];
      service = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
      for await (const said of service.stderr.iterator({ destroyOnReturn: false }))
        if (said.includes('kdflow is running')) return service.stderr.resume();
      throw new Error('kdflow start has ended.');
    });
    await run('backfill s0 s1 s2');
    for (const command of ['status', 'support-bundle']) await time(command);
    await time('apply', 'apply, with no change');
    // An apply has every owner look at its strategy again.
    await sleep(60_000);
    await measure('a minute of start, idle', () => sleep(60_000));
    return costs;
  } finally {
    if (service?.kill()) await once(service, 'exit');
    await Promise.all([db.end(), galaxy.stop()]);
    rmSync(cwd, { recursive: true });
  }
}

export async function measureFirstDay(servers: Servers, show) {
  const [few, many] = [await costsAt(servers, 1), await costsAt(servers, 10)];
  for (const [command, cost] of few) show(command, `${cost}; then ${many.get(command)}`);
}
