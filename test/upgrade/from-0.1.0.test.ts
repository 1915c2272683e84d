// The documented upgrade, on an installation of the real 0.1.0: install, `kdflow apply`, restart the workers.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { planApply } from '../../activities/admin/apply/index.js';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { run } from '../../sandbox/services/install.js';
import { loadConfig } from '../../strategies/load/index.js';
import { MAIN, spawnWorker } from '../support/processes.js';
import { standInFixture, transferTable } from '../support/sqlserver.js';
import { gate, isPage, onTemporal, OUT, until } from '../support/world.js';
import { letter, NUMBERS, ONLY_OUT, startWriteback, TABLES } from '../support/writeback.js';
import { buildRelease } from './release.js';

let oldMain;
beforeAll(() => void (oldMain = buildRelease('0.1.0')), 600_000);

async function installOld(world) {
  const old = (...args: string[]) => run(process.execPath, [oldMain, ...args], world.env);
  await old('apply');
  const worker = spawnWorker(world.file, {}, [], oldMain);
  onTestFinished(async () => void (await worker.kill()));
  await worker.started;
  return { old, worker };
}

/** A stand-in knows only its own release's statements, so the store's rows move to today's at the upgrade. */
async function oldStore() {
  const { startSqlServer } = await import(join(oldMain, '../../sandbox/sqlserver/index.js'));
  const store = await standInFixture({}, startSqlServer);
  Object.assign(store.connection, { ca: undefined, trustServerCertificate: true });
  return store;
}

async function renewStore(store) {
  const tables = await Promise.all(Object.values(TABLES).map(async (name) => [name, await store.rows(name)]));
  await store.stop();
  const { port, password } = store.connection;
  Object.assign(store, await standInFixture({ port, password }));
  for (const [name, rows] of tables) await store.createTable(transferTable(name), rows);
}

/** The runbook's own queries. */
async function runbookAnswers(world, billNumber: string) {
  const queryIn = (page) =>
    readFileSync(`docs/${page}.md`, 'utf8').match(/```sql\n([^`]*kdflow_(?:ledger|removed_row)[^`]*);\n```/)[1];
  const restoring = queryIn('operations').replace('kdflow-', `${world.queue}-`).replace('2026-03-01', '2000-01-01');
  await world.sql('DROP TABLE IF EXISTS transfer_out_restored');
  for (const statement of restoring.split(';')) await world.sql(statement);
  return {
    removed: await world.sql('SELECT * FROM transfer_out_restored'),
    ledger: await world.sql(queryIn('write-back').replace('FBDC000123', billNumber)),
  };
}

test('everything that a running 0.1.0 holds is there after the upgrade', async () => {
  const data = { STK_TRANSFEROUT: { bills: 20 }, STK_TRANSFERIN: { bills: 200 }, BD_MATERIAL: { bills: 20 } };
  const options = { temporal: true, apply: false, worker: false, galaxy: { data }, erp: { pageSize: 25, sessions: 1 } };
  const world = await startWriteback(await oldStore(), options);
  const { galaxy, out, client, queue, sql } = world;
  const numbers = {
    use: 'transfer-writeback',
    to: 'stores',
    sId: 'F_CDPS_SID',
    filter: "FNOTE = 'store'",
    ...ONLY_OUT,
  };
  world.configure({
    sections: { timing: { firstRetry: '500ms', longestRetry: '2s', workerTimeout: '8s' } },
    strategies: {
      [OUT]: { use: OUT, schedule: '0 0 29 2 *', reconcile: 'manual' },
      in: { use: 'transfer-in' },
      materials: { use: 'materials', orgs: 'all' },
      [NUMBERS]: numbers,
    },
  });
  const { old, worker } = await installOld(world);

  await world.addRows([1, 2]);
  await world.addRows([3], 'THEIRS');
  const [written, renumbered] = [1, 2, 3].map((key) => world.bill(key, { header: { FNOTE: 'store' } }));
  const spoilt = out.create({ lines: [{ FQty: '***' }] });
  const gone = out.create({ lines: [{ FQty: '1.5' }] });
  await Promise.all([OUT, 'materials', NUMBERS].map((name) => old('backfill', name)));
  out.delete(gone.id);
  await old('reconcile', OUT);
  await old('pause', 'materials', '--reason', 'month-end close');
  const bills = Array.from({ length: 300 }, (_, n) => `NO-SUCH-${n}`);
  await world.owner('materials').signal('replay', { bills });

  const held = gate();
  let pages = 20;
  galaxy.settings.beforeQuery = (call) => isPage(call) && call.form === 'STK_TRANSFERIN' && pages-- <= 0 && held.wait();
  const backfill = await world.start('backfill', 'in');
  const total = galaxy.rows('STK_TRANSFERIN', ['FQty']).length;
  await until(async () => held.reached > 0 && (await world.count('transfer_in')) > total / 4);
  await old('pause', 'in');
  held.open();

  const loaded = await world.count('transfer_in');
  const answers = await runbookAnswers(world, written.number);
  expect([answers.removed.length, answers.ledger.length]).toEqual([1, 1]);
  const before = JSON.parse(await old('status', '--json')).strategies;
  const runsBefore = await world.count('kdflow_run');
  await renewStore(world.store);
  galaxy.stats.reset();

  // The first apply is killed in the middle of the hub's migration, and the next few after one step more each.
  const killed = spawn(process.execPath, [MAIN, 'apply'], { env: world.env });
  const blocker = await world.db.getConnection();
  await blocker.query('START TRANSACTION');
  await blocker.query('SELECT * FROM kdflow_dead_letter LIMIT 1');
  await until(async () => (await sql(`SHOW TABLES LIKE 'kdflow_bill_list'`)).length > 0);
  killed.kill('SIGKILL');
  await once(killed, 'exit');
  blocker.destroy();
  for (const steps of [2, 2]) {
    await withLocalSystems(loadConfig(world.file, world.env), async (systems) => {
      const plan = await planApply(systems, async () => client, {});
      for (const step of plan.steps.slice(0, steps)) await step.make();
    });
  }
  expect(await world.ok('apply')).not.toContain('reloads');

  // The old worker is still running. It refuses a tick, which leaves the schedule free, and takes a person's request.
  out.edit(out.ids()[0], { FNOTE: 'changed during the upgrade' });
  const schedule = client.schedule.getHandle(`${queue}-${OUT}-sync`);
  await schedule.trigger();
  const action = await until(async () => (await schedule.describe()).info.recentActions[0]?.action);
  await expect(client.workflow.getHandle(action.workflow.workflowId).result()).rejects.toThrow();
  const sync = await world.start('sync', OUT);
  await until(async () => (await sync.fetchHistory()).events.some((event) => event.timerStartedEventAttributes));
  expect(galaxy.stats.calls).toEqual([]);
  expect(await world.count('kdflow_run')).toBe(runsBefore);
  const after = (await world.kdflow('status', '--json')).json.strategies;
  const kept = ({ strategy, phase, watermark, lastGoodSync, paused, openDeadLetters, jobs }) => {
    return { strategy, phase, watermark, lastGoodSync, paused, openDeadLetters, jobs: jobs.map(({ id }) => id) };
  };
  expect(after.map(kept)).toEqual(before.map(kept));

  await worker.kill('SIGTERM');
  await world.work();

  expect((await sync.result()).counts).toMatchObject({ written: out.bill(out.ids()[0]).lineIds.length });
  await world.expectEqual(OUT, (row) => row.FID !== spoilt.id);
  expect(galaxy.stats.calls.filter((call) => isPage(call) && !call.filter.includes('FModifyDate >='))).toEqual([]);
  expect(await runbookAnswers(world, written.number)).toEqual(answers);
  const [{ past }] = (await world.ok('trace', OUT, out.ids()[0], '--json')).bills;
  expect(past[0]).toMatchObject({ cause: 'kingdee', new: { FNOTE: 'changed during the upgrade' } });

  await world.ok('resume', 'in');
  expect((await backfill.result()).counts.read).toBe(total);
  await world.expectEqual('in');
  const served = galaxy.stats.calls.filter((call) => isPage(call) && call.form === 'STK_TRANSFERIN');
  expect(served.reduce((sum, { rows }) => sum + rows, 0)).toBeLessThan((total - loaded) * 1.5);

  expect((await world.status('materials')).paused).toMatchObject({ reason: 'month-end close' });
  await world.ok('resume', 'materials');
  await until(async () => (await world.status('materials')).jobs.length === 0);
  expect((await world.runs('materials')).map(({ kind }) => kind).sort()).toEqual(['backfill', 'replay', 'sync']);
  expect((await world.status('materials')).lastReplay.summary).toContain('300 numbers matched no bill');

  // Only a value that kdflow knows for its own is replaced.
  out.edit(renumbered.id, { FBillNo: 'RENUMBERED' });
  await world.job('sync');
  expect(await world.filled()).toEqual({ 1: written.number, 2: 'RENUMBERED', 3: 'THEIRS' });
  expect(await world.letters()).toEqual([letter('3 conflict'), letter(`${spoilt.lineIds[0]} rejected`)]);
  await world.ok('accept', OUT, '--all');
  expect((await world.ok('verify', OUT, '--json')).counts.accepted).toBe(1);
  expect(await sql(`SELECT * FROM kdflow_run WHERE outcome <> 'done'`)).toEqual([]);
});

test('with the old workers stopped first, a pause that none took in holds, and a known difference stands', async () => {
  const world = await onTemporal({ bills: 5, apply: false, worker: false });
  const { old, worker } = await installOld(world);
  await old('backfill', OUT);
  await world.sql('DELETE FROM transfer_out LIMIT 1');
  await expect(old('verify', OUT)).rejects.toMatchObject({ code: 1 });
  await worker.kill('SIGTERM');
  await old('pause', OUT, '--reason', 'for the upgrade');

  await world.work();
  expect((await world.kdflow('status', '--check')).stdout).toContain('kdflow apply');
  await world.ok('apply');

  await until(async () => (await world.status()).paused?.reason === 'for the upgrade');
  expect((await world.status()).failing).toContain('Differs from Kingdee');
  await world.ok('resume', OUT);
  await world.job('reconcile');
  // This worker began before `apply`, and reports to the hub every few seconds.
  await until(async () => !(await world.kdflow('status')).stdout.includes('No worker is running'));
  await world.ok('status', '--check');
});
