// An export against the mysql client's plain dump of the same rows, and the first page of a query.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { openHub } from '../../activities/hub/open.js';
import { runQuery } from '../../activities/views/query/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { MAIN } from '../support/processes.js';
import { PRINT_USAGE_AT_EXIT } from './installation.js';

/** From the start of the process to its exit. */
async function timed(command: string, args: string[], stdout: number | 'pipe', env = {}) {
  const began = performance.now();
  const child = spawn(command, args, { env: { PATH: process.env.PATH, ...env }, stdio: ['ignore', stdout, 'inherit'] });
  const [printed, [code]] = await Promise.all([child.stdout ? text(child.stdout) : '', once(child, 'exit')]);
  if (code !== 0) throw new Error(`${command} exited with ${code}.`);
  return { printed, seconds: (performance.now() - began) / 1000 };
}

export async function measureExports({ config: file, run }, lines: number, show, figure) {
  await run('backfill');
  const config = loadConfig(file, {});
  const [strategy] = Object.values(config.strategies);
  const inFolder = (name: string) => join(dirname(file), name);

  async function dump() {
    const { host, port, user, password, database } = config.hub;
    const login = [`--host=${host}`, `--port=${port}`, `--user=${user}`, '--default-character-set=utf8mb4'];
    const args = ['--no-defaults', ...login, '--quick', '--batch', '-e', `SELECT * FROM ${strategy.table}`, database];
    const out = openSync(inFolder('dump.tsv'), 'w');
    return timed('mysql', args, out, { MYSQL_PWD: password }).finally(() => closeSync(out));
  }
  async function exported(name: string, rows = lines, ...flags: string[]) {
    const args = ['--import', PRINT_USAGE_AT_EXIT, MAIN, 'export', strategy.name, '--out', inFolder(name), ...flags];
    const { printed, seconds } = await timed(process.execPath, args, 'pipe', { KDFLOW_CONFIG: file });
    if (!printed.includes(`Wrote ${rows.toLocaleString('en')} rows`)) throw new Error(printed);
    const megabytes = Math.round((JSON.parse(printed.trim().split('\n').at(-1)).maxRSS * 1024) / 1e6);
    return { seconds, megabytes, size: Math.round(statSync(inFolder(name)).size / 1e6) };
  }

  // The first reads the table into memory. Then in an order in which a machine that slows down favours neither.
  await dump();
  const [first, csv, again, last] = [await dump(), await exported('a.csv'), await exported('b.csv'), await dump()];
  const [dumping, exporting] = [(first.seconds + last.seconds) / 2, (csv.seconds + again.seconds) / 2];
  show("the mysql client's dump", `${dumping.toFixed(1)} s`);
  show('.csv', `${exporting.toFixed(1)} s, ${csv.size} MB`);
  figure("of the dump's time", exporting / dumping, (ratio) => `${ratio.toFixed(2)} times`);
  show('.csv of no rows', `${(await exported('none.csv', 0, '--where', 'id<0')).seconds.toFixed(1)} s`);
  const xlsx = await exported('a.xlsx');
  show('.xlsx', `${xlsx.seconds.toFixed(1)} s, ${xlsx.size} MB`);

  const hub = openHub(config);
  try {
    const ask = (options) => runQuery(hub, config, { table: strategy.name, columns: ['id'] }, options);
    const [{ id }] = (await ask({ limit: 1, offset: lines / 10 })).rows;
    for (const [format, all] of Object.entries({ csv, xlsx })) {
      const tenth = await exported(`tenth.${format}`, lines / 10, '--where', `id<${id}`);
      show(`peak memory of .${format}`, `${all.megabytes} MB, and ${tenth.megabytes} MB for a tenth of the lines`);
    }
    const newest = { table: strategy.name, order: [{ column: 'FDate', descending: true }] };
    for (const [measure, options] of Object.entries({
      'a first page': { limit: 100 },
      totals: { limit: 0, totals: true },
    })) {
      const began = performance.now();
      await runQuery(hub, config, newest, options);
      show(measure, `${Math.round(performance.now() - began)} ms`);
    }
  } finally {
    await hub.close();
  }
}
