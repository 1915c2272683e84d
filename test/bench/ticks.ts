// Forty strategies on one worker, tick after tick: are the tables equal, and does anything keep growing?
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import mysql from 'mysql2/promise';
import { stringify } from 'yaml';
import { compareTable } from '../../sandbox/compare.js';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { runKdflow, spawnWorker } from '../support/processes.js';
import { tick, type Servers } from './installation.js';

const FORMS = {
  'sales-orders': 'SAL_SaleOrder',
  'purchase-orders': 'PUR_PurchaseOrder',
  payables: 'AP_Payable',
  'transfer-out': 'STK_TRANSFEROUT',
};
/** In each stage all 40 tick once, and the busy ones 12 times more, so that their owners continue as new. */
const [STAGES, BUSY, MORE_TICKS] = [5, 5, 12];
/** Those that the next sync must bring. */
const CHANGES = ['create', 'edit', 'editLine', 'addLine', 'removeLine', 'audit', 'delete'];

export async function measureTicks(servers: Servers, show) {
  const galaxy = await startGalaxy({
    data: Object.fromEntries(Object.values(FORMS).map((form) => [form, { lines: 3000 }])),
    unknownKeys: 'accepted',
  });
  const admin = await mysql.createConnection(servers.mysql);
  await admin.query('CREATE DATABASE ticks').finally(() => admin.end());
  const exact = { dateStrings: true, supportBigNumbers: true, bigNumberStrings: true };
  const db = mysql.createPool({ uri: `${servers.mysql}/ticks`, ...exact });
  const folder = mkdtempSync(join(tmpdir(), 'kdflow-bench-'));
  const config = join(folder, 'kdflow.yaml');
  const { acctId, username, appId, appSecret } = galaxy.credentials;
  const settings = {
    temporal: { address: servers.temporal, taskQueue: 'ticks' },
    // Short, so that what is meant to expire does so within the run.
    retention: { runs: '1m', removedRows: '1m', journal: '1m' },
    connections: {
      erp: { type: 'galaxy', url: galaxy.url, acctId, username, appId, appSecret, callsPerMinute: 6000 },
      warehouse: { type: 'mysql', url: `${servers.mysql}/ticks` },
    },
    strategies: Object.fromEntries(
      Array.from({ length: 40 }, (_, n) => [
        `s${n}`,
        { use: Object.keys(FORMS)[n % 4], from: 'erp', table: `t${n}`, schedule: '0 0 29 2 *', reconcile: 'manual' },
      ]),
    ),
  };
  writeFileSync(config, stringify(settings));
  const strategies = Object.values(loadConfig(config, {}).strategies);

  async function kdflow(...args: string[]) {
    const { code, stdout, stderr } = await runKdflow(config, ...args);
    if (code !== 0) throw new Error(stdout + stderr);
  }

  /** Waits on the hub, since forty callers that poll their schedules would swamp Temporal. */
  async function tickOf({ name }) {
    const owner = `ticks-${name}`;
    const latest = async () =>
      (await db.query('SELECT MAX(ended_at) AS at FROM kdflow_run WHERE strategy = ?', [owner]))[0][0].at ?? '';
    const before = await latest();
    return tick(servers, owner, async () => {
      do await sleep(500);
      while ((await latest()) <= before);
    });
  }

  let ticks = 0;
  async function round(some) {
    for (let changes = 0; changes < 4; changes++) galaxy.churn({ kinds: CHANGES });
    for (const { outcome, summary } of await Promise.all(some.map(tickOf))) {
      if (outcome !== 'done') throw new Error(summary);
      ticks++;
    }
  }

  async function requireEqual({ table, source, columns }) {
    const key = columns.findLast(({ from }) => from === source.lineKey).name;
    const expected = galaxy.iterateRows(source.form, source.fields);
    const { rows, differences } = await compareTable(db, { table, columns, key }, expected);
    if (rows === 0 || differences.length > 0) throw new Error(`${table} differs: ${differences[0]}`);
  }

  async function levels(pid: number) {
    const kilobytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)]));
    const owners = await Promise.all(
      strategies.map(({ name }) => servers.client.workflow.getHandle(`ticks-${name}`).describe()),
    );
    const hub = [];
    for (const table of (await db.query("SHOW TABLES LIKE 'kdflow\\_%'"))[0].flatMap(Object.values)) {
      const [[{ n }]] = await db.query(`SELECT COUNT(*) AS n FROM ${table}`);
      if (n > 40) hub.push(`${table.slice('kdflow_'.length)} ${n}`);
    }
    const events = Math.max(...owners.map(({ historyLength }) => historyLength));
    return `${Math.round((kilobytes * 1024) / 1e6)} MB; longest history ${events}; hub rows: ${hub.join(', ')}`;
  }

  await kdflow('apply');
  const worker = spawnWorker(config);
  try {
    await worker.started;
    await kdflow('backfill', '--all');
    show('loaded', await levels(worker.child.pid));
    for (let stage = 0; stage < STAGES; stage++) {
      for (let more = 0; more < MORE_TICKS; more++) await round(strategies.slice(0, BUSY));
      await round(strategies);
      for (const strategy of strategies) await requireEqual(strategy);
      show(`${ticks} ticks, 40 tables equal`, await levels(worker.child.pid));
    }
  } finally {
    await worker.kill('SIGTERM');
    await Promise.all([db.end(), galaxy.stop()]);
    rmSync(folder, { recursive: true });
  }
}
