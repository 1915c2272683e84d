// An installation that is measured as users call it: by its commands, and by the pages of its console.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import mysql from 'mysql2/promise';
import { stringify } from 'yaml';
import type { GalaxyOptions } from '../../sandbox/galaxy/index.js';
import { MAIN } from '../support/processes.js';
import type { Servers } from './installation.js';
import { show, whole } from './report.js';
import { forkGalaxy } from './simulator.js';

type Costs = Map<string, Record<'seconds' | 'statements' | 'reads' | 'calls', number>>;

/** What `steps` measures, by title. No schedule fires meanwhile. */
export async function costsOfCommands(
  servers: Servers,
  simulated: GalaxyOptions,
  strategies: Record<string, object>,
  steps: (commands) => Promise<void>,
): Promise<Costs> {
  const name = `commands_${Date.now()}`;
  const galaxy = await forkGalaxy({ unknownKeys: 'accepted', ...simulated });
  const db = await mysql.createConnection(servers.mysql);
  await db.query(`CREATE DATABASE ${name}`);
  await db.query(`USE ${name}`);
  const cwd = mkdtempSync(join(tmpdir(), 'kdflow-bench-'));
  const { acctId, username, appId, appSecret } = galaxy.credentials;
  const usual = { from: 'erp', schedule: '0 0 29 2 *', reconcile: 'manual' };
  const settings = {
    temporal: { address: servers.temporal, taskQueue: name },
    connections: {
      erp: { type: 'galaxy', url: galaxy.url, acctId, username, appId, appSecret, callsPerMinute: 60_000 },
      warehouse: { type: 'mysql', url: `${servers.mysql}/${name}` },
    },
    strategies: Object.fromEntries(Object.entries(strategies).map(([key, own]) => [key, { ...usual, ...own }])),
  };
  writeFileSync(join(cwd, 'kdflow.yaml'), stringify(settings));

  const costs: Costs = new Map();
  const counted = async (pattern: string) =>
    (await db.query(`SHOW GLOBAL STATUS LIKE '${pattern}'`))[0].reduce((sum, { Value }) => sum + Number(Value), 0);
  async function measure(title: string, work: () => Promise<unknown>) {
    await galaxy.ask('tally');
    const [reads, statements, began] = [await counted('Handler_read%'), await counted('Questions'), performance.now()];
    await work();
    costs.set(title, {
      seconds: (performance.now() - began) / 1000,
      statements: (await counted('Questions')) - statements - 1,
      reads: (await counted('Handler_read%')) - reads,
      calls: (await galaxy.ask('tally')).calls,
    });
  }

  /** `status` is the exit status that it must have. */
  async function run(command: string, status = 0) {
    const args = [MAIN, ...command.split(' ')];
    const ended = await promisify(execFile)(process.execPath, args, { cwd, maxBuffer: 1e9 }).catch((error) => error);
    if ((ended.code ?? 0) !== status)
      throw new Error(`kdflow ${command} exited with ${ended.code ?? 0}.\n${ended.stdout.slice(-4000)}${ended.stderr}`);
  }

  let service;
  let url: string;
  async function start() {
    const args = [MAIN, 'start', '--listen', '127.0.0.1:0'];
    service = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
    let said = '';
    for await (const more of service.stderr.iterator({ destroyOnReturn: false })) {
      [, url] = /^Console +(http:\S+)/m.exec((said += more)) ?? [];
      if (url) return service.stderr.resume();
    }
    throw new Error(`kdflow start has ended.\n${said}`);
  }

  /** Until it is whole. */
  async function open(path: string) {
    const page = await fetch(url + path);
    const html = await page.text();
    if (!page.ok) throw new Error(`${path} answered ${page.status}.`);
    return html.includes('data-soon') ? sleep(200).then(() => open(path)) : html;
  }

  try {
    const time = (command: string, title = command, status = 0) => measure(title, () => run(command, status));
    await steps({ cwd, db, galaxy, measure, run, time, start, open });
    return costs;
  } finally {
    if (service?.kill()) await once(service, 'exit');
    await db.query(`DROP DATABASE ${name}`);
    await Promise.all([db.end(), galaxy.stop()]);
    rmSync(cwd, { recursive: true });
  }
}

export function showGrowth(small: Costs, large: Costs) {
  for (const [title, one] of small) {
    const other = large.get(title);
    const counts = ['statements', 'reads', 'calls']
      .filter((what) => one[what] + other[what] > 0)
      .map((what) => `${whole(one[what])} and ${whole(other[what])} ${what}`);
    show(title, [`${one.seconds.toFixed(1)} and ${other.seconds.toFixed(1)} s`, ...counts].join('; '));
  }
}
