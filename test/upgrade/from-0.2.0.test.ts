// The documented upgrade, on an installation of the real 0.2.0: install, `kdflow apply`, restart the workers.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startReceiver } from '../../sandbox/receiver.js';
import { run } from '../../sandbox/services/install.js';
import { dateBills, MARCH } from '../support/workbook.js';
import { gate, OUT, onTemporal, until } from '../support/world.js';
import { letter, NUMBERS, ONLY_OUT, startWriteback } from '../support/writeback.js';
import * as site from './installation.js';
import { buildRelease } from './release.js';

const { IN, HIDDEN } = site;
let main;
beforeAll(() => void (main = buildRelease('0.2.0')), 600_000);

const tablesOf = async (world) =>
  (
    await world.sql(`SELECT TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE FROM information_schema.COLUMNS
    WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME LIKE 'kdflow%' AND TABLE_NAME NOT LIKE 'kdflow_view_%'
    ORDER BY 1, 2`)
  )
    .map(Object.values)
    .map(String);

test('what a running 0.2.0 has under way is finished by the new workers, while an old one still runs', async () => {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.stop());
  const data = {
    STK_TRANSFEROUT: { bills: 40 },
    [IN.form]: { bills: 300 },
    [HIDDEN.form]: { bills: 30 },
    BD_MATERIAL: { bills: 5 },
  };
  const options = { temporal: true, apply: false, worker: false, galaxy: { data }, erp: { pageSize: 25, sessions: 3 } };
  const world = await startWriteback(await site.oldStore(main), options);
  const { galaxy, out, sql } = world;
  const { host, port, user, password, database } = world.store.connection;
  world.configure({
    sections: { timing: site.TIMING },
    connections: {
      stores: { type: 'sqlserver', host, port, user, password, database, trustServerCertificate: true, timeout: '5s' },
      wms: { type: 'http', url: receiver.url, secret: receiver.secret, callsPerMinute: 60_000 },
    },
    strategies: {
      [OUT]: { use: OUT, schedule: '0 0 29 2 *', reconcile: 'manual' },
      [IN.name]: { use: 'transfer-in' },
      [HIDDEN.name]: { use: 'transfer-requisition' },
      materials: { use: 'materials', orgs: 'all' },
      wms: { kind: 'push', from: OUT, to: 'wms', columns: { number: 'FBillNo', note: 'FNOTE' } },
      [NUMBERS]: { use: 'transfer-writeback', to: 'stores', sId: 'F_CDPS_SID', filter: "FNOTE = 'store'", ...ONLY_OUT },
    },
  });
  const { old, worker } = await site.installOld(world, main);

  // What stands: a closed month, a dead letter, a held removal, a pause, and a ledger.
  const [closed, pushed] = dateBills(out, 10);
  await world.addRows([1, 2]);
  const first = world.bill(1, { header: { FNOTE: 'store' } });
  await old('backfill', OUT, HIDDEN.name, 'materials', NUMBERS);
  await old('backfill', 'wms');
  await old('prove', OUT, '--month', MARCH, '--out', join(world.folder, 'march.xlsx'));
  await old('close', OUT, '--month', MARCH);
  const spoilt = out.create({ lines: [{ FQty: '***' }] });
  const keptRows = await site.hideOrganisation(world);
  await expect(old('reconcile', HIDDEN.name)).rejects.toMatchObject({ code: 1 });
  await old('pause', 'materials', '--reason', 'month-end close');
  const paused = await world.start('verify', 'materials');

  // What is under way: a push's message, a write-back's commit, a sync's page, and a backfill.
  const sending = gate();
  receiver.answer = () => sending.wait();
  out.edit(pushed.id, { FNOTE: 'on its way' });
  await old('sync', OUT);
  await until(() => sending.reached);
  const committing = site.silenceAfterCommit(world.store);
  const second = world.bill(2, { header: { FNOTE: 'store' }, stamp: galaxy.now() });
  const writeback = await world.start('sync', NUMBERS);
  await until(() => committing.reached);
  const reading = site.holdReading(world);
  out.edit(closed.id, { FNOTE: 'changed in a closed month' });
  const sync = await world.start('sync', OUT);
  await until(() => reading.sync.reached);
  const backfill = await world.start('backfill', IN.name);
  const loaded = await site.checkpointedRows(world, reading.total);
  await until(async () => (await paused.query('status')).job);
  const kept = ({ strategy, phase, watermark, lastGoodSync, paused, openDeadLetters, jobs }) => {
    return { strategy, phase, watermark, lastGoodSync, paused, openDeadLetters, jobs: jobs.map(({ id }) => id) };
  };
  const before = JSON.parse(await old('status', '--json')).strategies.map(kept);
  const revisions = () => sql('SELECT name, revision FROM kdflow_strategy ORDER BY name');
  const revisionsBefore = await revisions();
  const runs = await world.count('kdflow_run');
  await site.keepReleasedColumns(world);

  await world.ok('apply');

  expect((await world.kdflow('status', '--json')).json.strategies.map(kept)).toMatchObject(before);
  expect(await revisions()).toEqual(revisionsBefore);
  // Whatever the old worker was waiting for now comes, and it may write none of it.
  const checksums = () => sql(`CHECKSUM TABLE transfer_out, ${IN.table}`);
  const tables = await checksums();
  for (const held of [reading, sending, committing]) held.open();
  await site.renewStore(world.store);
  await until(() => worker.log.includes('from a newer kdflow'));
  await until(async () => (await world.kdflow('status')).stdout.includes('No worker is running'));
  expect([await checksums(), await world.count('kdflow_run')]).toEqual([tables, runs]);

  galaxy.stats.reset();
  await world.work();
  for (const requester of [sync, writeback, backfill])
    expect(await requester.result()).toMatchObject({ outcome: 'done' });
  await worker.kill('SIGTERM');

  await world.expectEqual(OUT, (row) => row.FID !== spoilt.id);
  await world.expectEqual(IN.name);
  expect(site.rowsServedOf(world, IN.form)).toBeLessThan(reading.total - loaded / 2);
  expect(site.rowsServedOf(world, 'STK_TRANSFEROUT')).toBeLessThan((await world.count()) / 2);
  expect(await world.letters()).toEqual([letter(`${spoilt.lineIds[0]} rejected`)]);
  expect(await world.ledger()).toEqual([
    [1, null, first.number],
    [2, null, second.number],
  ]);
  expect(await world.filled()).toEqual({ 1: first.number, 2: second.number });
  const noteOf = ({ id }) => receiver.bills().find((bill) => bill.id === id).header.note;
  await until(() => noteOf(pushed) === 'on its way' && noteOf(closed) === 'changed in a closed month');
  const [{ changes }] = (await world.kdflow('months', OUT, '--month', MARCH, '--json')).json.months;
  expect(changes.map(({ bill }) => bill)).toEqual([pushed.id, closed.id]);

  expect((await world.status(HIDDEN.name)).failing).toBeDefined();
  for (const kind of ['sync', 'reconcile']) await world.kdflow(kind, HIDDEN.name);
  expect(await world.count(HIDDEN.table)).toBe(keptRows);
  galaxy.form(HIDDEN.form).hideBills(undefined);
  for (const kind of ['sync', 'reconcile']) await world.ok(kind, HIDDEN.name);
  expect((await world.status(HIDDEN.name)).problems).toEqual([]);

  expect((await world.status('materials')).paused).toMatchObject({ reason: 'month-end close' });
  await world.ok('resume', 'materials');
  expect((await paused.result()).verdict.outcome).toBe('equal');
  expect(await tablesOf(world)).toEqual(await tablesOf(await onTemporal({ worker: false })));
});

test("a new worker that starts before apply leaves the old owners alone, and a write-back's backfill goes on in its second step", async () => {
  const store = await site.oldStore(main);
  const world = await startWriteback(store, {
    temporal: true,
    apply: false,
    worker: false,
    sections: { timing: site.TIMING },
  });
  await world.addRows([1], null, 'T_STK_STKTRANSFERIN');
  await world.addRows([1]);
  const [first, second] = [world.bill(1, { side: 'in' }), world.bill(1)];
  const { old, worker } = await site.installOld(world, main);
  const held = gate();
  world.galaxy.settings.beforeQuery = async ({ form }) =>
    form === 'STK_TRANSFEROUT' && (await world.count('kdflow_ledger')) > 0 && held.wait();
  const backfill = await world.start('backfill', NUMBERS);
  await until(async () => held.reached && (await old('status', '--json')).includes('transfer-out:'));
  await worker.kill();
  held.open();
  await site.renewStore(store);

  const early = await world.spawnWorker();
  await world.owner(NUMBERS).signal('pause', 'for the upgrade');
  await until(() => early.log.includes('leaves it alone. Run: kdflow apply'));
  expect((await world.kdflow('status', '--check')).stdout).toContain('kdflow apply');
  await world.ok('apply');

  await until(async () => (await world.status(NUMBERS)).paused?.reason === 'for the upgrade');
  await world.ok('resume', NUMBERS);
  await backfill.result();
  expect([await world.filled('T_STK_STKTRANSFERIN'), await world.filled()]).toEqual([
    { 1: first.number },
    { 1: second.number },
  ]);
  expect(await world.ledger()).toHaveLength(2);
});

test("the built-ins' tables gain their new columns, and lose no row, no value and no closed month", async () => {
  const strategies = {
    orders: { use: 'sales-orders' },
    [OUT]: { use: OUT },
    balances: { use: 'account-balances', model: { FACCTBOOKID: { FNumber: '001' } } },
    stock: { use: 'stock-summary', model: { FACCTGORGID: { FNumber: '100' } } },
  };
  const galaxy = { company: { orders: 10, months: 3 }, unknownKeys: 'accepted' };
  const world = await onTemporal({ galaxy, strategies, apply: false, worker: false });
  // 0.2.0 cannot store rows that differ only in a further dimension.
  world.galaxy.reports.settings.tamper = (rows, { form }) => form.startsWith('HS_') && rows.splice(1);
  const month = world.galaxy.company.periods[1];
  const { old, worker } = await site.installOld(world, main);
  await old('backfill', ...Object.keys(strategies));
  const closed = ['orders', 'balances', 'stock'];
  for (const name of closed) {
    await old('prove', name, '--month', month, '--out', join(world.folder, `${name}.xlsx`));
    await old('close', name, '--month', month);
  }
  await worker.kill('SIGTERM');
  const tables = ['sales_order', 'transfer_out', 'account_balance', 'stock_summary'];
  const before = await Promise.all(tables.map((table) => world.sql(`SELECT * FROM ${table}`)));

  await world.ok('apply');
  await world.work();
  const reloads = "kdflow_run WHERE kind = 'reconcile' AND outcome = 'done'";
  await until(async () => (await world.count(reloads)) === tables.length);

  for (const [index, table] of tables.entries()) {
    const now = await world.sql(`SELECT ${Object.keys(before[index][0]).join()} FROM ${table}`);
    expect(now, table).toEqual(expect.arrayContaining(before[index]));
  }
  for (const name of ['orders', OUT]) await world.expectEqual(name);
  expect(await world.count('stock_summary WHERE FSTOCKId_code IS NULL')).toBe(0);
  for (const name of ['orders', 'stock'])
    expect((await world.ok('months', name, '--month', month, '--json')).months[0].changes, name).toEqual([]);
});

test('of all the built-ins, apply reloads only those that the changelog names', async () => {
  const world = await onTemporal({ apply: false, worker: false });
  const { galaxy, file, folder, servers, queue, env } = world;
  const old = (...args: string[]) => run(process.execPath, [main, ...args], env, folder);
  rmSync(file);
  await old('init', '--area', 'all');
  const { acctId, username, appId, appSecret } = galaxy.credentials;
  const values = [galaxy.url, acctId, username, appId, appSecret, `${servers.mysql}/${queue}`];
  const example = readFileSync(join(folder, '.env.example'), 'utf8');
  writeFileSync(
    join(folder, '.env'),
    example.replace(/^(\w+)=.*/gm, (_, name) => `${name}=${values.shift()}`),
  );
  writeFileSync(
    file,
    `${readFileSync(file, 'utf8')}temporal: { address: '${servers.temporal}', taskQueue: ${queue} }\n`,
  );
  await old('apply');
  const revisions = async () => (await world.sql('SELECT name, revision FROM kdflow_strategy')).map(Object.values);
  const before = new Map(await revisions());

  await world.ok('apply');

  expect(before.size).toBeGreaterThan(20);
  const reloaded = (await revisions()).flatMap(([name, revision]) => (revision === before.get(name) ? [] : name));
  const [sinceRelease] = readFileSync('CHANGELOG.md', 'utf8').split('\n## 0.2.0');
  expect(reloaded.filter((name) => !sinceRelease.includes(`\`${name}\``))).toEqual([]);
});
