// A kdflow installation for one test: a config file, a database, a Galaxy simulator, and something to run
// the jobs: a plain loop, or a task queue and a worker where Temporal is the subject.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, Runtime } from '@temporalio/worker';
import mysql from 'mysql2/promise';
import { expect, inject, onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { runCommand } from '../../client/program.js';
import { compareTable } from '../../sandbox/compare.js';
import { startGalaxy, type GalaxyOptions } from '../../sandbox/galaxy/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startWorker } from '../../worker/worker.js';
import { directEngine } from './direct.js';
import { spawnWorker } from './processes.js';

export const OUT = 'transfer-out';
export const BUNDLE = resolve('dist/workflow-bundle.js');

// Tests look for whole sentences in tables. The one that is about wrapping sets its own width.
process.env.COLUMNS = '10000';

export interface WorldOptions {
  /** Shorthand for that many seeded transfer-out bills. */
  bills?: number;
  galaxy?: GalaxyOptions;
  /** More keys for the Galaxy connection, `erp`. */
  erp?: object;
  /** More keys for the one default strategy, transfer-out. */
  out?: object;
  /** In place of the default strategy. Each is from `erp` and has `schedule: manual`, unless it says otherwise. */
  strategies?: Record<string, object>;
  /** More connections, and more top-level sections. */
  connections?: object;
  sections?: object;
  /** In place of the shared servers, for tests that restart them. */
  servers?: { temporal?: string; mysql?: string };
  temporal?: boolean;
  apply?: boolean;
  worker?: boolean;
}

export const until = <T>(check: () => T | Promise<T>) => vi.waitUntil(check, { timeout: 120_000, interval: 100 });

/** Something that a hook waits on, and that the test opens. */
export function gate() {
  let open;
  const opened = new Promise<void>((resolve) => (open = resolve));
  const self = { reached: 0, open, wait: () => (self.reached++, opened) };
  onTestFinished(() => open());
  return self;
}

/** A world whose jobs run on Temporal. */
export const onTemporal = (options: WorldOptions = {}) => startWorld({ ...options, temporal: true });

export async function startWorld(given: WorldOptions = {}) {
  let options = given;
  const servers = { ...inject('servers'), ...options.servers };
  const queue = `t${randomBytes(5).toString('hex')}`;
  const folder = mkdtempSync(join(tmpdir(), 'kdflow-test-'));
  const file = join(folder, 'kdflow.yaml');
  const env = { PATH: process.env.PATH, KDFLOW_CONFIG: file };
  const data = options.bills ? { STK_TRANSFEROUT: { bills: options.bills } } : {};
  const galaxy = await startGalaxy({ data, ...options.galaxy });

  const admin = await mysql.createConnection(servers.mysql);
  await admin.query(`CREATE DATABASE ${queue}`);
  await admin.end();
  const exact = { dateStrings: true, supportBigNumbers: true, bigNumberStrings: true, charset: 'utf8mb4' };
  const db = mysql.createPool({ uri: `${servers.mysql}/${queue}`, ...exact });
  const client = new Client({ connection: Connection.lazy({ address: servers.temporal }) });
  let direct = options.temporal ? undefined : directEngine(file, env);
  const workers = new Set<() => Promise<unknown>>();

  /** Writes the config again, with these options changed. */
  function configure(changes: WorldOptions = {}) {
    options = { ...options, ...changes };
    const { acctId, username, appId, appSecret } = galaxy.credentials;
    const strategies = Object.entries(options.strategies ?? { [OUT]: { use: OUT, ...options.out } });
    const config = {
      temporal: { address: servers.temporal, taskQueue: queue },
      timing: { firstRetry: direct ? '100ms' : '500ms', longestRetry: direct ? '200ms' : '2s', workerTimeout: '20s' },
      connections: {
        erp: {
          type: 'galaxy',
          url: galaxy.url,
          acctId,
          username,
          appId,
          appSecret,
          callsPerMinute: 60_000,
          ...options.erp,
        },
        warehouse: { type: 'mysql', url: `${servers.mysql}/${queue}` },
        ...options.connections,
      },
      strategies: Object.fromEntries(
        strategies.map(([name, keys]) => [name, { from: 'erp', schedule: 'manual', ...keys }]),
      ),
      ...options.sections,
    };
    writeFileSync(file, stringify(config));
  }

  /** Runs a command in this process. With --json, `json` is its parsed output. */
  async function kdflow(...args: string[]) {
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const reading = Promise.all([text(stdout), text(stderr)]);
    const code = await (direct?.command ?? runCommand)(args, { stdout, stderr, env, cwd: folder });
    stdout.end();
    stderr.end();
    const [out, err] = await reading;
    return { code, stdout: out, stderr: err, json: args.includes('--json') && out ? JSON.parse(out) : undefined };
  }

  /** Runs a command that must succeed, and returns its JSON or its text. */
  async function ok(...args: string[]) {
    const { code, stdout, stderr, json } = await kdflow(...args);
    expect(code, `kdflow ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
    return json ?? stdout;
  }

  /** A worker in this process. */
  async function work(wrapActivities?) {
    if (direct) return direct.reload();
    installRuntime();
    const worker = await startWorker(loadConfig(file, env), { bundle: BUNDLE, wrapActivities });
    workers.add(worker.stop);
    return worker;
  }

  /** A worker in a process of its own, from the built package. */
  async function workApart(moreEnv = {}) {
    const worker = spawnWorker(file, { ...env, ...moreEnv });
    workers.add(worker.kill);
    await worker.started;
    return worker;
  }

  const stopWorkers = () => Promise.all([...workers].map((stop) => (workers.delete(stop), stop())));
  const sql = async (statement: string, values?: unknown[]) =>
    (await db.query(statement, values))[0] as Record<string, string>[];

  /** Compares a Galaxy mirror's plain columns with the simulator's own rows, of which `keep` says which belong. */
  function compare(name = OUT, keep?, where?: string) {
    const { table, source, columns: all } = loadConfig(file, env).strategies[name];
    const columns = all.filter(({ from, lookup, codeMap }) => from && !lookup && !codeMap);
    const key = columns.findLast(({ from }) => from === (source.lineKey ?? source.billKey)).name;
    return compareTable(db, { table, columns, key, where }, galaxy.iterateRows(source.form, source.fields, keep));
  }

  const world = {
    ...{
      servers,
      queue,
      folder,
      file,
      env,
      galaxy,
      db,
      client,
      configure,
      kdflow,
      ok,
      sql,
      work,
      spawnWorker: workApart,
      stopWorkers,
      compare,
    },
    close,
    /** Without Temporal: what people were told, and ways into the running job. */
    notices: direct?.notices,
    hooks: direct?.hooks,
    loseOwners: direct?.loseOwners,
    /** Stands for Temporal's client in starting jobs, and in pause, resume and cancel. */
    directClient: direct?.client,
    out: galaxy.form('STK_TRANSFEROUT'),
    owner: (name = OUT) => client.workflow.getHandle(`${queue}-${name}`),
    /** Runs a job that must succeed, and returns its result. */
    job: (kind: string, ...flags: string[]) => ok(kind, OUT, '--json', ...flags),
    status: async (name = OUT) => (await kdflow('status', name, '--json')).json.strategies[0],
    runs: (name = OUT) => ok('runs', name, '--json', '--limit', '1000'),
    count: async (table = 'transfer_out') => Number((await sql(`SELECT COUNT(*) AS n FROM ${table}`))[0].n),
    /** Starts a workflow as the Temporal UI does. */
    start: (type: string, ...args: unknown[]) =>
      client.workflow.start(type, {
        taskQueue: queue,
        workflowId: `${queue}-ui-${randomBytes(4).toString('hex')}`,
        args,
      }),
    async expectEqual(name = OUT, keep?) {
      const { rows, differences } = await compare(name, keep);
      expect(differences.slice(0, 10)).toEqual([]);
      expect(rows).toBeGreaterThan(0);
    },
    /** Goes on with Temporal from what the jobs so far have left in the hub, so that a test's set-up is quick. */
    async moveToTemporal({ worker = true } = {}) {
      await direct.close();
      direct = undefined;
      configure();
      await ok('apply');
      if (worker) await work();
    },
    /** Changes the config, applies it, and restarts the worker with it. */
    async reconfigure(changes: WorldOptions, ...flags: string[]) {
      configure(changes);
      await stopWorkers();
      const printed = await ok('apply', ...flags);
      await work();
      return printed;
    },
  };

  let closed = false;
  async function close() {
    if (closed) return;
    closed = true;
    const applied = await sql('SELECT strategy, definition FROM kdflow_strategy').catch(() => []);
    for (const { strategy, definition } of direct ? [] : applied) {
      for (const { name } of JSON.parse(definition).schedules) {
        await client.schedule
          .getHandle(`${strategy}-${name}`)
          .delete()
          .catch(() => undefined);
      }
      await client.workflow
        .getHandle(strategy)
        .terminate()
        .catch(() => undefined);
    }
    await galaxy.stop();
    await Promise.all([stopWorkers(), direct?.close()]);
    await sql(`DROP DATABASE ${queue}`).catch(() => undefined);
    await Promise.all([db.end(), client.connection.close()]);
    rmSync(folder, { recursive: true, force: true });
  }
  onTestFinished(close);

  configure();
  if (options.apply !== false) await ok('apply');
  if (options.worker !== false) await work();
  return world;
}

export function installRuntime() {
  if (globalThis.kdflowRuntime) return;
  const logger = new DefaultLogger((process.env.KDFLOW_TEST_LOG ?? 'ERROR') as 'ERROR');
  const telemetryOptions = { logging: { filter: 'ERROR', forward: {} } };
  globalThis.kdflowRuntime = Runtime.install({ logger, telemetryOptions, shutdownSignals: [] });
}

/** A call that reads a page of rows, and not a count or a probe. */
export const isPage = (call) => call.fields.length > 10;

/** Holds every page after the first `pages`, until the returned gate is opened. */
export function holdPagesAfter({ galaxy }, pages: number) {
  const held = gate();
  galaxy.settings.beforeQuery = (call) => isPage(call) && pages-- <= 0 && held.wait();
  return held;
}

export const rowsServed = ({ galaxy }) => galaxy.stats.calls.filter(isPage).reduce((sum, call) => sum + call.rows, 0);

/** A schedule takes in changes a moment after they are accepted, and an update that is under way can undo a pause. */
export const pauseSchedule = (schedule) =>
  until(async () => (await schedule.describe()).state.paused || (await schedule.pause(), false));
