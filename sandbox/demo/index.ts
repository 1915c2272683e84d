// The demo: real Temporal, MySQL and PostgreSQL, simulated Kingdee and SQL Server, and the real `kdflow` command.
import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DateTime } from 'luxon';
import mysql from 'mysql2/promise';
import { DATED_CHANGES, type ChangeKind } from '../galaxy/index.js';
import { startReceiver } from '../receiver.js';
import { freePort, startMysql, startPostgres } from '../services/index.js';
import { audit, auditCopy, auditReceiver, type AuditedMirror } from './audit.js';
import { startCompany, writeConfig, type Company } from './company.js';

export interface DemoOptions {
  once: boolean;
  /** The script behind the `kdflow` command. */
  main: string;
  /** The names of a config's strategies that take a backfill, in order, and those of them that are mirrors. */
  readConfig: (file: string) => { loaded: string[]; mirrors: AuditedMirror[] };
  print: (text: string) => void;
  /** Ends the demo. */
  signal: AbortSignal;
}

const TRANSFER_LINES = 15_000;
const LATENCY = { perCallMs: 50, perRowMs: 0.25 };
const CHANGES_TO_CHECK = 200;
const CHANGE_EVERY = 2000;
const SHARE_OF_NEW_TRANSFERS = 0.5;
/** New transfers come with their links, so they are not left to chance. */
const EDITS = DATED_CHANGES.filter((kind) => kind !== 'create');
/** They leave quantities alone, so that the goods in transit stay believable however long the demo runs. */
const ROUTINE: ChangeKind[] = ['edit', 'audit'];
/** These move no date, and hit a bill of any age. */
const UNDATED_CHANGES: ChangeKind[] = ['delete', 'unaudit'];
const UNDATED_TO_CHECK = 10;
const TICKS_BETWEEN_UNDATED = 5;
/** Transfer-out, which the demo points at, changes most. */
const CHANGING = [
  'STK_TRANSFEROUT',
  'STK_TRANSFEROUT',
  'STK_TRANSFEROUT',
  'STK_TRANSFERIN',
  'STK_TRANSFERAPPLY',
  'SAL_SaleOrder',
  'BD_MATERIAL',
] as const;

/** Returns whether all went well. Whatever happens, it stops what it started. */
export async function runDemo(options: DemoOptions): Promise<boolean> {
  const cleanUps: (() => Promise<unknown>)[] = [];
  try {
    return await show(options, (cleanUp) => cleanUps.unshift(cleanUp));
  } catch (error) {
    if (options.signal.aborted) return !options.once;
    throw error;
  } finally {
    options.print('Stopping everything…');
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

async function show(options: DemoOptions, onEnd: (cleanUp: () => Promise<unknown>) => void): Promise<boolean> {
  const { print, signal, main } = options;
  async function started<T extends { stop: () => Promise<void> }>(starting: Promise<T>): Promise<T> {
    const thing = await starting;
    onEnd(() => thing.stop());
    signal.throwIfAborted();
    return thing;
  }

  print('Starting MySQL, PostgreSQL, and simulators of Kingdee and SQL Server…');
  const folder = await mkdtemp(join(tmpdir(), 'kdflow-demo-'));
  onEnd(() => rm(folder, { recursive: true, force: true }));
  // These two first, since the user may have to install them.
  const url = await createDatabase((await started(startMysql())).url);
  const postgres = await started(startPostgres()).then(
    ({ url: server }) => `${server}/postgres`,
    (error: Error) => {
      if (options.once || signal.aborted) throw error;
      return void print(`${error.message}\nThe demo goes on without its copy in PostgreSQL.`);
    },
  );
  const company = await started(startCompany(TRANSFER_LINES, { latency: LATENCY, linked: true }));
  const wms = await started(startReceiver());
  const schedules = options.once ? { main: 'manual', others: 'manual' } : { main: 'every 15s', others: 'every 1m' };
  const config = await writeConfig(company, { folder, mysql: url, schedules, wms, postgres });
  await writeFile(join(folder, '.env'), `KDFLOW_TEMPORAL_PORT=${await freePort()}\n`);
  const { loaded, mirrors } = options.readConfig(config);

  // The user's own settings are for another Temporal, and another console.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(TEMPORAL_|KDFLOW_CONSOLE_|KDFLOW_TEMPORAL_PORT)/.test(name)),
  );
  function launch(args: string[], stdio: StdioOptions): ChildProcess {
    const child = spawn(process.execPath, [main, ...args, '--config', config], {
      stdio,
      env,
    });
    const exited = once(child, 'exit');
    onEnd(() => (child.kill(), exited));
    return child;
  }
  async function kdflow(...args: string[]): Promise<void> {
    print(`\n$ kdflow ${args.join(' ')}`);
    const [code] = (await once(launch(args, ['ignore', 'inherit', 'inherit']), 'exit', { signal })) as [number | null];
    if (code !== 0) throw new Error(`kdflow ${args.join(' ')} failed.`);
  }

  print('\n$ kdflow start');
  const logFile = join(folder, 'kdflow.log');
  const log = openSync(logFile, 'w');
  const died = once(launch(['start', '--listen', '127.0.0.1:0'], ['ignore', log, log]), 'exit').then(async () => {
    throw new Error(`kdflow start stopped:\n${(await readFile(logFile, 'utf8')).slice(-2000)}`);
  });
  closeSync(log);

  async function tour(): Promise<boolean> {
    let ready: RegExpExecArray | null;
    while (!(ready = /^Console +(\S+)\nTemporal UI +(\S+)\n/m.exec(await readFile(logFile, 'utf8'))))
      await sleep(100, undefined, { signal });
    const [consoleUrl, ui] = [ready[1]!, ready[2]!];
    print(`\nWatch the first load in the console: ${consoleUrl}`);
    for (const strategy of loaded) await kdflow('backfill', strategy);
    const month = DateTime.fromISO(company.galaxy.now().slice(0, 10)).minus({ months: 1 }).toFormat('yyyy-MM');
    const workbook = join(folder, `transfer-out-${month}.xlsx`);
    await kdflow('prove', 'transfer-out', '--month', month, '--out', workbook);
    if (!options.once) {
      await kdflow('status');
      print(invitation({ consoleUrl, ui, url, workbook, config, main, logFile }, postgres));
      for (let tick = 1; ; tick++) {
        await sleep(CHANGE_EVERY, undefined, { signal });
        change(company, tick % TICKS_BETWEEN_UNDATED === 0 ? UNDATED_CHANGES : ROUTINE, 1);
      }
    }
    print(`\nDeleting or un-auditing ${UNDATED_TO_CHECK} old bills in Kingdee, and changing ${CHANGES_TO_CHECK}…`);
    change(company, UNDATED_CHANGES, UNDATED_TO_CHECK);
    change(company, EDITS, CHANGES_TO_CHECK);
    company.cosmic.addUser();
    for (const strategy of [...loaded, 'keep-alive']) await kdflow('sync', strategy);
    await kdflow('status');
    print(`\nThe console says: ${await headlineAt(consoleUrl)}`);
    const copied = mirrors.find(({ table }) => table === 'transfer_out')!;
    const tables = (await audit(company, url, mirrors)).set('the WMS', auditReceiver(company, wms));
    return report(tables.set('the copy in PostgreSQL', await auditCopy(company, postgres!, copied)), print);
  }
  return Promise.race([tour(), died]);
}

/** It also fetches every file that the page and its script load, which an installed package could lack. */
async function headlineAt(consoleUrl: string): Promise<string | undefined> {
  async function get(path: string): Promise<string> {
    const reply = await fetch(`${consoleUrl}${path}`, { headers: { 'accept-language': 'en' } });
    if (!reply.ok) throw new Error(`The console answered HTTP ${reply.status} for ${path}.`);
    return reply.text();
  }
  const page = await get('/');
  const imported = (await get('/assets/console.js')).match(/(?<='\.\/)[\w.]+/g) ?? [];
  await Promise.all(
    [...(page.match(/\/assets\/[\w.]+/g) ?? []), ...imported.map((name) => `/assets/${name}`)].map(get),
  );
  return /<h1>(.*?)<\/h1>/.exec(page)?.[1];
}

async function createDatabase(server: string): Promise<string> {
  const connection = await mysql.createConnection(server);
  await connection.query('CREATE DATABASE kingdee');
  await connection.end();
  return `${server}/kingdee`;
}

function change({ galaxy, transfers, receiveTransfers }: Company, kinds: readonly ChangeKind[], times: number): void {
  for (let made = 0; made < times; made++) {
    if (kinds !== UNDATED_CHANGES && Math.random() < SHARE_OF_NEW_TRANSFERS) transfers.step();
    else galaxy.churn({ kinds, forms: CHANGING });
  }
  receiveTransfers();
}

function report(tables: Awaited<ReturnType<typeof audit>>, print: DemoOptions['print']): boolean {
  print("\nCompared cell by cell with the simulators' own data:");
  for (const [table, { rows, differences }] of tables) {
    print(
      `  ${table.padEnd(22)} ${String(rows).padStart(6)} rows  ${differences.length === 0 ? 'equal' : `${differences.length} DIFFERENCES`}`,
    );
    for (const difference of differences.slice(0, 5)) print(`    ${difference}`);
  }
  return [...tables.values()].every(({ rows, differences }) => rows > 0 && differences.length === 0);
}

function invitation(
  {
    consoleUrl,
    workbook,
    ui,
    url,
    config,
    main,
    logFile,
  }: Record<'consoleUrl' | 'workbook' | 'ui' | 'url' | 'config' | 'main' | 'logFile', string>,
  postgres?: string,
): string {
  const { hostname, port, username, password } = new URL(url);
  return `
Bills keep changing in the simulator, old ones are deleted and un-audited, and transfer-out syncs every 15 seconds.

  Console      ${consoleUrl}
  Last month   ${workbook}
  Temporal UI  ${ui}/namespaces/default/workflows/kdflow-transfer-out
  MySQL        ${url}${postgres ? `\n  PostgreSQL   ${postgres}, with a copy of transfer_out` : ''}
  Log          ${logFile}

Try, in another terminal:

  mysql -h ${hostname} -P ${port} -u ${username} -p${password} --default-character-set=utf8mb4 kingdee \\
    -e 'SELECT FBillNo, status, FMaterialID_FName, FQty, FModifyDate FROM transfer_out ORDER BY FModifyDate DESC LIMIT 5'

  export KDFLOW_CONFIG='${config}'
  node '${main}' verify transfer-out
  node '${main}' trace transfer-out BILL

Press Ctrl-C to stop everything.`;
}
