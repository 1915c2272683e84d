// One kdflow to measure: a simulator, a database and a config with default settings.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { parse, stringify } from 'yaml';
import { loadConfig } from '../../strategies/load/index.js';
import { MAIN, spawnWorker } from '../support/processes.js';
import { forkGalaxy } from './simulator.js';

const STRATEGY = 'transfer-out';
export const COPY = 'to-bi';
/** The same 35 for every release, whatever else its built-in has. */
const COLUMNS =
  `id FSTKTRSOUTENTRY_FEntryID FID FBillNo FBillTypeID_FNumber FDate FDocumentStatus FCancelStatus FCreateDate
  FModifyDate FApproveDate FCancelDate FTransferDirect FTransferBizType FBizType FIsGenForIOS FStockOrgID_FNumber
  FStockOrgID_FName FStockInOrgID_FNumber FStockInOrgID_FName FNOTE FSTKTRSOUTENTRY_FSeq FMaterialID FMaterialID_FNumber
  FMaterialID_FName FMaterialID_FSpecification FUnitID_FNumber FQty FBaseUnitID_FNumber FBaseQty FSrcStockID_FNumber
  FSrcStockID_FName FDestStockID_FNumber FDestStockID_FName FEntryNote`.split(/\s+/);
export const PRINT_USAGE_AT_EXIT = `data:text/javascript,import{isMainThread}from'node:worker_threads';
  if(isMainThread)process.on('exit',()=>console.log(JSON.stringify(process.resourceUsage())))`;

export interface Servers {
  temporal: string;
  metrics?: string;
  mysql: string;
  /** With it, the mirror has a copy there. */
  postgres?: string;
  client: Client;
}

/** Has an owner's schedule start a sync, and gives its result. `wait` comes before each look at the schedule. */
export async function tick({ client }: Servers, owner: string, wait = () => sleep(1000)) {
  const schedule = client.schedule.getHandle(`${owner}-sync`);
  const { numActionsTaken } = (await schedule.describe()).info;
  // A tick's id holds the second in which it was asked for.
  await sleep(1000);
  await schedule.trigger();
  for (;;) {
    await wait();
    const { info } = await schedule.describe();
    if (info.numActionsTaken === numActionsTaken) continue;
    return client.workflow.getHandle(info.recentActions.at(-1).action.workflow.workflowId).result();
  }
}

export async function install(
  servers: Servers,
  name: string,
  { lines, clumps, latency, pageCap = 2000, erp, schedule = 'manual', main = MAIN },
) {
  const galaxy = await forkGalaxy({ data: { STK_TRANSFEROUT: { lines, clumps } }, latency, pageCap });
  const db = mysql.createPool({ uri: servers.mysql, connectionLimit: 1 });
  await db.query(`CREATE DATABASE ${name}`);
  await db.query(`USE ${name}`);
  const folder = mkdtempSync(join(tmpdir(), 'kdflow-bench-'));
  const config = join(folder, 'kdflow.yaml');
  const { acctId, username, appId, appSecret } = galaxy.credentials;
  const builtIn = parse(execFileSync(process.execPath, [main, 'built-ins', STRATEGY]).toString());
  const leftOut = Object.keys(builtIn.columns).filter((column) => !COLUMNS.includes(column));
  const columns = Object.fromEntries(leftOut.map((column) => [column, null]));
  const views = { '{table}_counted': null };
  const settings = {
    temporal: { address: servers.temporal, taskQueue: name },
    connections: {
      erp: { type: 'galaxy', url: galaxy.url, acctId, username, appId, appSecret, ...erp },
      warehouse: { type: 'mysql', url: `${servers.mysql}/${name}` },
    },
    strategies: { [STRATEGY]: { use: STRATEGY, from: 'erp', schedule, reconcile: 'manual', columns, views } },
  };
  const postgres = servers.postgres && `${servers.postgres}/${name}`;
  if (postgres) {
    const admin = new pg.Client(`${servers.postgres}/postgres`);
    await admin.connect();
    await admin.query(`CREATE DATABASE ${name}`).finally(() => admin.end());
    settings.connections.bi = { type: 'postgres', url: postgres };
    settings.strategies[COPY] = { kind: 'copy', from: STRATEGY, to: 'bi', schedule, reconcile: 'manual' };
  }
  const configure = (more = {}) => (
    Object.assign(settings.strategies[STRATEGY], more),
    writeFileSync(config, stringify(settings))
  );
  configure();
  const apply = () => execFileSync(process.execPath, [main, 'apply', '--config', config]);
  apply();

  async function job(kind: string, input = {}) {
    await galaxy.ask('tally');
    const began = performance.now();
    const workflowId = `${name}-${kind}-${Date.now()}`;
    const { counts } = await servers.client.workflow.execute(kind, {
      taskQueue: name,
      workflowId,
      args: [{ strategy: STRATEGY, ...input }],
    });
    const seconds = (performance.now() - began) / 1000;
    if (['backfill', 'verify', 'prove'].includes(kind) && counts.read !== lines)
      throw new Error(`The ${kind} read ${counts.read} of ${lines} lines.`);
    return { counts, seconds, rate: lines / seconds, ...(await galaxy.ask('tally')) };
  }

  return {
    servers,
    galaxy,
    tick: () => tick(servers, `${name}-${STRATEGY}`),
    db,
    postgres,
    config,
    /** For keys of the strategy that need no `apply`. */
    configure,
    apply,
    settings: settings.strategies[STRATEGY],
    get columns() {
      return loadConfig(config, {}).strategies[STRATEGY].columns;
    },
    /** Runs these jobs on a new worker, each timed from its start to its result. A function runs jobs of its own. */
    async run(...kinds: (string | ((run: typeof job) => Promise<object | void>))[]) {
      const profile = process.env.KDFLOW_BENCH_PROFILE
        ? ['--cpu-prof', `--cpu-prof-dir=${process.env.KDFLOW_BENCH_PROFILE}`]
        : [];
      const worker = spawnWorker(config, {}, ['--import', PRINT_USAGE_AT_EXIT, ...profile], main);
      await worker.started;
      const jobs = [];
      try {
        for (const kind of kinds) jobs.push(await (typeof kind === 'string' ? job(kind) : kind(job)));
      } finally {
        await worker.kill('SIGTERM');
      }
      const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(worker.log.trim().split('\n').at(-1));
      return { ...jobs[0], megabytes: (maxRSS * 1024) / 1e6, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6 };
    },
    async remove() {
      await db.query(`DROP DATABASE ${name}`);
      await Promise.all([db.end(), galaxy.stop()]);
      rmSync(folder, { recursive: true });
    },
  };
}
