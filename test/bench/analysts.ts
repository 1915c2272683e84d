// What the short commands, exports, `mcp` and copies cost in the practice company, and in one ten times its size.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import pg from 'pg';
import { parse, stringify } from 'yaml';
import { startSqlServer } from '../../sandbox/sqlserver/index.js';
import { viewFiles } from '../../strategies/view-files.js';
import { MAIN } from '../support/processes.js';
import { costsOfCommands, showGrowth } from './commands.js';
import type { Servers } from './installation.js';
import { show, whole } from './report.js';

/** Of all the forms together. */
const LINES_FOR_AN_ORDER = 45;
const CHANGES = 20;
const OWN_VIEW = {
  sql: `SELECT bill_no, date, customer, material, base_currency, SUM(base_amount) AS amount
    FROM net_sales GROUP BY bill_no, date, customer, material, base_currency`,
};

const sourcesOf = (views): string[] => [...new Set(views.flatMap(({ sources }) => sources.map(({ name }) => name)))];
const NET_SALES = viewFiles().filter(({ name }) => name === 'net_sales');
const LOADED = sourcesOf(NET_SALES).join(' ');

/** The config has the mirrors that these views read, in a company of about this many lines. */
function inCompany(servers: Servers, lines: number, views, steps) {
  const company = { orders: Math.ceil(lines / LINES_FOR_AN_ORDER), months: 3 };
  const sources = sourcesOf(views).map((use) => [use, { use, schedule: 'manual', reconcile: undefined }]);
  return costsOfCommands(servers, { company }, Object.fromEntries(sources), async (commands) => {
    const file = join(commands.cwd, 'kdflow.yaml');
    function configure(change: (settings) => unknown) {
      const settings = parse(readFileSync(file, 'utf8'));
      change(settings);
      writeFileSync(file, stringify(settings));
    }
    configure((settings) => (settings.views = { own_view: OWN_VIEW }));
    await steps({ ...commands, configure });
  });
}

async function showRows(db, tables: string[]) {
  for (const table of tables) show(table, `${whole((await db.query(`SELECT COUNT(*) n FROM ${table}`))[0][0].n)} rows`);
}

async function read({ cwd, db, galaxy, measure, run, time, start }) {
  await start();
  await run(`backfill ${LOADED}`);
  await showRows(db, ['sales_delivery', 'net_sales', 'own_view']);
  const month = await galaxy.ask('lastMonth');
  const [[{ bill }]] = await db.query('SELECT MAX(bill_no) AS bill FROM net_sales');
  const [[{ delivery }]] = await db.query('SELECT MAX(FBillNo) AS delivery FROM sales_delivery');

  await measure("a bare Node's start", async () => execFileSync(process.execPath, ['--eval', '0']));
  for (const command of ['export --help', 'status', 'runs sales-deliveries']) await time(command);
  await time(`trace sales-deliveries ${delivery}`, 'trace');
  await time(`export net_sales --where bill_no=${bill} --out a.csv`, 'export of one bill');
  for (const table of ['sales-deliveries', 'net_sales', 'own_view'])
    for (const format of ['csv', 'xlsx']) await time(`export ${table} --out a.${format}`, `${table} as .${format}`);
  await time(`export net_sales --month ${month} --out a.xlsx`, 'a month as .xlsx');
  await time('export net_sales --group-by customer --sum base_amount --out a.xlsx', 'sums as .xlsx');

  const client = new Client({ name: 'bench', version: '1' });
  async function ask(name: string, given = {}) {
    const { isError, content } = await client.callTool({ name, arguments: given });
    if (isError) throw new Error(content[0].text);
  }
  const questions = {
    list_tables: ['list_tables'],
    describe_table: ['describe_table', { table: 'net_sales' }],
    "a view's first rows": ['query', { table: 'net_sales' }],
    "a mirror's first rows": ['query', { table: 'sales-deliveries' }],
    "an own view's first rows": ['query', { table: 'own_view' }],
    'the latest rows': ['query', { table: 'net_sales', order: [{ column: 'date', descending: true }] }],
    'one bill': ['query', { table: 'net_sales', where: [{ column: 'bill_no', is: '=', value: delivery }] }],
    "a month's sums": ['query', { table: 'net_sales', month, groupBy: ['customer'], sum: ['base_amount'] }],
    totals: ['query', { table: 'net_sales', limit: 0 }],
    trace_bill: ['trace_bill', { bill: delivery }],
    'trace_bill, by its ending': ['trace_bill', { bill: delivery.slice(-5) }],
    check_health: ['check_health'],
  };
  try {
    await measure("mcp's first answer", async () => {
      await client.connect(new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp'], cwd }));
      await ask('list_tables');
    });
    for (const [title, [name, given]] of Object.entries(questions)) await measure(title, () => ask(name, given));
  } finally {
    await client.close();
  }
}

export async function measureReading(servers: Servers, lines: number) {
  const costsAt = (size: number) => inCompany(servers, size, viewFiles(), read);
  showGrowth(await costsAt(lines / 10), await costsAt(lines));
}

const ORIGINALS = { mirror: 'sales-deliveries', view: 'net_sales', own: 'own_view' };

async function copy(servers: Servers, { db, galaxy, measure, run, time, start, configure }) {
  const name = `copies_${Date.now()}`;
  const admin = new pg.Client(`${servers.postgres}/postgres`);
  await admin.connect();
  await Promise.all([
    admin.query(`CREATE DATABASE ${name}`).finally(() => admin.end()),
    db.query(`CREATE DATABASE ${name}`),
  ]);
  const standIn = await startSqlServer();
  const { host, port, user, password, database } = standIn;
  const login = `${encodeURIComponent(user)}:${encodeURIComponent(password)}`;
  const databases = {
    postgres: { type: 'postgres', url: `${servers.postgres}/${name}` },
    mysql: { type: 'mysql', url: `${servers.mysql}/${name}` },
    sqlserver: { type: 'sqlserver', url: `mssql://${login}@${host}:${port}/${database}`, trustServerCertificate: true },
  };
  const copies = Object.keys(databases).flatMap((to) =>
    Object.entries(ORIGINALS).map(([kind, from]) => [`${kind}-to-${to}`, { kind: 'copy', from, to }]),
  );
  configure((settings) => {
    Object.assign(Object.assign(settings, { hub: 'warehouse' }).connections, databases);
    for (const [key, own] of copies) settings.strategies[key] = { ...own, schedule: 'manual', reconcile: 'manual' };
  });

  try {
    await start();
    await run(`backfill ${LOADED}`);
    await showRows(db, ['sales_delivery', 'net_sales', 'own_view']);
    for (const kind of ['backfill', 'verify', 'sync']) for (const [key] of copies) await time(`${kind} ${key}`);
    // Or the mirrors' syncs would start them all at once.
    await run(`pause ${copies.map(([key]) => key).join(' ')}`);
    await galaxy.ask('trade', CHANGES);
    await run(`sync ${LOADED} --allow-deletes`);
    for (const [key] of copies)
      await measure(`${key}, after ${CHANGES} changes`, () => run(`resume ${key}`).then(() => run(`sync ${key}`)));
  } finally {
    await standIn.stop();
  }
}

export async function measureCopies(servers: Servers, lines: number) {
  const costsAt = (size: number) => inCompany(servers, size, NET_SALES, (commands) => copy(servers, commands));
  showGrowth(await costsAt(lines / 10), await costsAt(lines));
}
