// A chaos run: real servers and two worker processes, bills changing all the time, and one fault after another.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { createConnection } from 'mysql2/promise';
import { audit, auditCopy, auditReceiver } from '../../sandbox/demo/audit.js';
import { COPY, startCompany, writeConfig } from '../../sandbox/demo/company.js';
import { Random } from '../../sandbox/galaxy/random.js';
import { startReceiver } from '../../sandbox/receiver.js';
import { startMysql, startPostgres, startTemporal } from '../../sandbox/services/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { longestHistory } from '../support/history-size.js';
import { runKdflow, spawnWorker } from '../support/processes.js';
import { startBusiness } from './business.js';
import { startCopyJudge } from './copy-judge.js';
import { FAULTS, WORKER_TIMEOUT } from './faults.js';
import { readTargetStates, startJudge } from './judge.js';
import { startSilencer } from './relay.js';

/** So that faults go on hitting these jobs too. */
const FAULTS_BETWEEN = { backfills: 25, verifies: 6 };
const LONGEST_WAIT = 300_000;
/** How the guard fails a job while a permission is lost. */
const HELD = /(Nothing|No more) was removed/;

export async function runChaos({ seed, faults, lines, deadline, only = undefined, log = (line: string) => void line }) {
  const folder = mkdtempSync(join(tmpdir(), 'kdflow-chaos-'));
  const [temporal, mysql, postgres, company, wms] = await Promise.all([
    startTemporal({ dataDir: join(folder, 'temporal') }),
    startMysql(),
    startPostgres(),
    startCompany(lines, { seed, latency: { perCallMs: 30 } }),
    startReceiver(),
  ]);
  const client = new Client({ connection: await Connection.connect({ address: temporal.address }) });
  const url = `${mysql.url}/chaos`;
  const bi = `${postgres.url}/postgres`;
  const [relay, biRelay] = [await startSilencer(url), await startSilencer(bi)];
  const [workers, problems, struck] = [[], [], {}];
  let business;

  async function withHub(work, uri = url) {
    const db = await createConnection({ uri, dateStrings: true, supportBigNumbers: true, bigNumberStrings: true });
    return work({ db, sql: async (...query) => (await db.query(...query))[0] }).finally(() => db.end());
  }
  const sql = (statement: string) => withHub((hub) => hub.sql(statement));
  const targetStates = () => readTargetStates(sql);

  async function until(what: string, isDone, every = 200) {
    for (
      const end = Date.now() + LONGEST_WAIT;
      !(await isDone());
      await sleep(every, undefined, { signal: deadline })
    ) {
      if (Date.now() > end) throw new Error(`The chaos run waited in vain for ${what}.`);
    }
  }

  const start = (kind: string, strategy: string) =>
    client.workflow.start(kind, {
      taskQueue: 'kdflow',
      workflowId: `chaos-${kind}-${strategy}-${Date.now()}`,
      args: [strategy],
    });
  const run = async (kind: string, strategy: string) => (await start(kind, strategy)).result();

  async function setUp() {
    for (const name of ['chaos', 'outside']) await withHub((hub) => hub.sql(`CREATE DATABASE ${name}`), mysql.url);
    const config = await writeConfig(company, {
      ...{ folder, temporal: temporal.address, mysql: relay.url, postgres: biRelay.url, wms, only },
      // More would swamp a Temporal server that runs under emulation.
      schedules: { main: 'every 10s', others: 'every 2m' },
      erp: { pageSize: 100, timeout: '4s', callsPerMinute: 6000 },
      // No reconcile, and a look-back too short to cover for a lost change.
      mirrors: { reconcile: 'manual', lookBack: '1s' },
      sections: {
        timing: { firstRetry: '1s', longestRetry: '3s', countEvery: '25s', workerTimeout: `${WORKER_TIMEOUT}ms` },
      },
    });
    const strategies = Object.values(loadConfig(config, {}).strategies).filter(({ kind }) => kind !== 'keep-alive');
    const names = strategies.map(({ name }) => name);
    async function notLoaded() {
      const known = await targetStates();
      return names.filter((name) => !known[name].watermark);
    }
    const status = () => runKdflow(config, 'status', '--json').then(({ stdout }) => JSON.parse(stdout).strategies);
    return {
      ...{ folder, temporal, mysql, relay, company, wms, workers, problems, config, strategies },
      ...{ postgres, bi, biRelay },
      ...{ withHub, sql, targetStates, until, start, run, status },
      problemsOf: async (name: string) => (await status()).find(({ strategy }) => strategy === name).problemDetails,
      followers: strategies.flatMap(({ kind, name }) => (kind === 'push' || kind === 'copy' ? name : [])),
      startWorker() {
        const worker = spawnWorker(config);
        worker.child.on('exit', (code, signal) => {
          if (signal !== 'SIGKILL') problems.push(`A worker stopped by itself: ${worker.log.slice(-2000)}`);
        });
        return worker;
      },
      async apply() {
        const { code, stderr } = await runKdflow(config, 'apply');
        if (code !== 0) throw new Error(stderr);
      },
      loadWhatIsNot: async () => Promise.all((await notLoaded()).map((name) => start('backfill', name))),
      whenLoaded: () => until('the first loads', async () => (await notLoaded()).length === 0),
    };
  }

  async function wreak(scene) {
    // Each kind comes once before any comes twice, so that a short run has them all.
    const random = new Random(seed);
    const draws = Object.entries(FAULTS).flatMap(([name, { weight }]) => Array(weight).fill(name));
    const lateness = (name: string) => Number(FAULTS[name].afterLoads ?? false);
    const order = random.shuffled(Object.keys(FAULTS)).sort((a, b) => lateness(a) - lateness(b));
    const underWay = new Map();
    let nextVerify = 1;
    for (let count = 1; count <= faults && problems.length === 0; count++) {
      const name = order.shift() ?? random.pick(draws);
      const { strike, overlaps, afterLoads } = FAULTS[name];
      await sleep(random.between(0, 2000), undefined, { signal: deadline });
      await Promise.all([underWay.get(name), afterLoads && scene.whenLoaded()]);
      log(`${count}. ${name}`);
      const striking = Promise.resolve(strike({ ...scene, random: new Random(random.between(0, 2 ** 30)) })).then(
        () => (struck[name] = (struck[name] ?? 0) + 1),
        (error) => problems.push(`${name}: ${error.stack}`),
      );
      underWay.set(name, striking);
      if (!overlaps) await striking;
      await scene.check();
      if (count >= nextVerify && (await targetStates())['transfer-out'].watermark) {
        nextVerify = count + FAULTS_BETWEEN.verifies;
        // Several, since a later change may bring one.
        for (let edits = 0; edits < 3; edits++) business.editSilently();
        await start('verify', 'transfer-out');
      }
      if (count % FAULTS_BETWEEN.backfills === 0 && !only) await start('backfill', 'transfer-in');
    }
    await Promise.all(underWay.values());
    log('The faults are over.');
  }

  /** One more sync of each strategy, and then every cell is compared. */
  async function settle({ status, strategies, followers, whenLoaded, check }) {
    business.stop();
    company.galaxy.clearFaults();
    await whenLoaded();
    for await (const { scheduleId } of client.schedule.list()) await client.schedule.getHandle(scheduleId).pause();
    const whenIdle = () => until('the last jobs', async () => (await status()).every(({ jobs }) => jobs.length === 0));
    await whenIdle();
    await Promise.all(strategies.flatMap(({ name }) => (followers.includes(name) ? [] : run('sync', name))));
    await Promise.all(followers.map((name) => run('sync', name)));
    await whenIdle();
    await check();

    const mirrors = strategies.filter(({ kind }) => kind === 'mirror');
    const tables = [...(await audit(company, url, mirrors)).values()];
    const copied = mirrors.find(({ name }) => name === 'transfer-out');
    tables.push(auditReceiver(company, wms), await auditCopy(company, bi, copied));
    problems.push(...tables.flatMap(({ differences }) => differences));
    for (const name of ['transfer-out', COPY]) {
      await run('verify', name).catch((error) => problems.push(`The last verify of ${name}: ${error.cause?.message}`));
    }
    return tables.reduce((sum, { rows }) => sum + rows, 0);
  }

  async function judgeRecords() {
    const runs = await sql('SELECT strategy, kind, outcome, summary FROM kdflow_run');
    const hasStruck = (words: RegExp) => Object.keys(struck).some((name) => words.test(name));
    for (const { strategy, kind, outcome, summary } of runs) {
      // A job is cancelled when the workflow that asked for it is gone.
      const isExpected =
        outcome === 'cancelled' ? hasStruck(/loses all/) : HELD.test(summary) && hasStruck(/permission/);
      // A fault may ask for a sync before the first load.
      if (/is not live yet/.test(summary)) continue;
      if (outcome !== 'done' && !isExpected) problems.push(`${strategy}: a ${kind} ${outcome}: ${summary}`);
    }
    const rows = await sql(`SELECT step, row_key, GROUP_CONCAT(
        CONCAT_WS(' ', written_at, job, state, COALESCE(new_value, 'nothing')) ORDER BY id SEPARATOR '; ') AS entries
      FROM kdflow_ledger GROUP BY step, row_key
      HAVING SUM(state <> 'written') > 0 OR COUNT(*) > COUNT(DISTINCT new_value IS NULL, changed_at)`);
    for (const { step, row_key: key, entries } of rows)
      problems.push(`The ledger has an unsettled or a repeated entry for row ${key} of ${step}: ${entries}`);
    return runs.length;
  }

  async function play() {
    const scene = await setUp();
    await scene.apply();
    workers.push(scene.startWorker(), scene.startWorker());
    // One that finds Temporal away at its start exits, for its supervisor to start it again.
    await Promise.all([scene.loadWhatIsNot(), ...workers.map(({ started }) => started)]);
    business = startBusiness(company, new Random(-seed));
    const judge = startJudge({ ...scene, business });
    const copyJudge = startCopyJudge({ ...scene, business });
    const check = async () => void problems.push(...(await judge.check()), ...(await copyJudge.check()));
    Object.assign(scene, { business, judge, copyJudge, check });
    await wreak(scene);
    const rows = problems.length === 0 ? await settle(scene) : undefined;
    const jobs = await judgeRecords();
    const verdicts = {};
    for (const outcome of judge.verdicts.values()) verdicts[outcome] = (verdicts[outcome] ?? 0) + 1;
    return { struck, changes: business.made, jobs, verdicts, rows, history: await longestHistory(client), problems };
  }

  try {
    const overdue = once(deadline, 'abort').then(() => Promise.reject(new Error('The chaos run did not end in time.')));
    return await Promise.race([play(), overdue]);
  } catch (error) {
    problems.push(error.message);
    throw error;
  } finally {
    for (const worker of problems.length > 0 ? workers : []) log(`A worker's last lines:\n${worker.log.slice(-4000)}`);
    business?.stop();
    await Promise.all(workers.map((worker) => worker.kill()));
    await client.connection.close();
    for (const each of [relay, biRelay]) each.stop();
    await Promise.all([temporal.stop(), mysql.stop(), postgres.stop(), company.stop(), wms.stop()]);
    rmSync(folder, { recursive: true, force: true });
  }
}
