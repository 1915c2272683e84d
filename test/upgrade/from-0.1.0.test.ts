// The documented upgrade, on an installation of the real 0.1.0: stop the workers, install, `kdflow apply`, start them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { planApply } from '../../activities/admin/apply/index.js';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { loadConfig } from '../../strategies/load/index.js';
import { MAIN } from '../support/processes.js';
import { isPage, onTemporal, OUT, until } from '../support/world.js';
import { letter, NUMBERS, ONLY_OUT, startWriteback } from '../support/writeback.js';
import * as site from './installation.js';
import { buildRelease } from './release.js';

const { IN, HIDDEN } = site;
let oldMain;
beforeAll(() => void (oldMain = buildRelease('0.1.0')), 600_000);

/** The runbook's own queries. */
async function runbookAnswers(world, billNumber: string) {
  const queryIn = (page) =>
    readFileSync(`docs/${page}.md`, 'utf8').match(/```sql\n([^`]*kdflow_(?:ledger|removed_row)[^`]*);\n```/)[1];
  const restoring = queryIn('ops/problems').replace('kdflow-', `${world.queue}-`).replace('2026-03-01', '2000-01-01');
  await world.sql('DROP TABLE IF EXISTS transfer_out_restored');
  for (const statement of restoring.split(';')) await world.sql(statement);
  return {
    removed: await world.sql('SELECT * FROM transfer_out_restored'),
    ledger: await world.sql(queryIn('reference/write-back').replace('FBDC000123', billNumber)),
  };
}

test('everything that a running 0.1.0 holds is there after the upgrade', async () => {
  const data = {
    STK_TRANSFEROUT: { bills: 20 },
    [IN.form]: { bills: 300 },
    [HIDDEN.form]: { bills: 300 },
    BD_MATERIAL: { bills: 20 },
  };
  const options = { temporal: true, apply: false, worker: false, galaxy: { data }, erp: { pageSize: 25, sessions: 2 } };
  const world = await startWriteback(await site.oldStore(oldMain), options);
  const { galaxy, out, client, sql } = world;
  const numbers = {
    use: 'transfer-writeback',
    to: 'stores',
    sId: 'F_CDPS_SID',
    filter: "FNOTE = 'store'",
    ...ONLY_OUT,
  };
  world.configure({
    sections: { timing: site.TIMING },
    strategies: {
      [OUT]: { use: OUT, schedule: '0 0 29 2 *', reconcile: 'manual' },
      in: { use: 'transfer-in' },
      [HIDDEN.name]: { use: 'transfer-requisition' },
      materials: { use: 'materials', orgs: 'all' },
      [NUMBERS]: numbers,
    },
  });
  const { old, worker } = await site.installOld(world, oldMain);

  await world.addRows([1, 2]);
  await world.addRows([3], 'THEIRS');
  const [written, renumbered] = [1, 2, 3].map((key) => world.bill(key, { header: { FNOTE: 'store' } }));
  const spoilt = out.create({ lines: [{ FQty: '***' }] });
  const gone = out.create({ lines: [{ FQty: '1.5' }] });
  await Promise.all([OUT, HIDDEN.name, 'materials', NUMBERS].map((name) => old('backfill', name)));
  out.delete(gone.id);
  await old('reconcile', OUT);
  const keptRows = await site.hideOrganisation(world);
  await expect(old('reconcile', HIDDEN.name)).rejects.toMatchObject({ code: 1 });
  await old('pause', 'materials', '--reason', 'month-end close');
  const bills = Array.from({ length: 300 }, (_, n) => `NO-SUCH-${n}`);
  await world.owner('materials').signal('replay', { bills });

  await until(async () => JSON.parse(await old('status', 'materials', '--json')).strategies[0].jobs.length > 0);

  const reading = site.holdReading(world);
  out.edit(out.ids()[0], { FNOTE: 'changed during the upgrade' });
  const sync = await world.start('sync', OUT);
  await until(() => reading.sync.reached);
  const backfill = await world.start('backfill', IN.name);
  const { total } = reading;
  const loaded = await site.checkpointedRows(world, total);
  const answers = await runbookAnswers(world, written.number);
  expect([answers.removed.length, answers.ledger.length]).toEqual([1, 1]);
  const before = JSON.parse(await old('status', '--json')).strategies;
  const runsBefore = await world.count('kdflow_run');
  await site.keepReleasedColumns(world);

  // However slow the machine, the worker counts as alive until it is killed.
  await sql(`INSERT INTO kdflow_worker VALUES ('old', ?, 'host', '2099-01-01')`, [world.queue]);
  expect(await world.kdflow('apply')).toMatchObject({ code: 2, stderr: expect.stringContaining('Stop the workers') });
  await worker.kill();
  await sql('DELETE FROM kdflow_worker');
  reading.open();
  await site.renewStore(world.store);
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
  for (const steps of [3, 4]) {
    await withLocalSystems(loadConfig(world.file, world.env), async (systems) => {
      const plan = await planApply(systems, async () => client, {});
      for (const step of plan.steps.slice(0, steps)) await step.make();
    });
  }
  expect(await world.ok('apply')).not.toContain('reloads');

  expect(await world.count('kdflow_run')).toBe(runsBefore);
  const after = (await world.kdflow('status', '--json')).json.strategies;
  const kept = ({ strategy, phase, watermark, lastGoodSync, paused, openDeadLetters, jobs }) => {
    return { strategy, phase, watermark, lastGoodSync, paused, openDeadLetters, jobs: jobs.map(({ id }) => id) };
  };
  expect(after.map(kept)).toMatchObject(before.map(kept));

  await world.work();

  expect((await sync.result()).counts).toMatchObject({ written: out.bill(out.ids()[0]).lineIds.length });
  await world.expectEqual(OUT, (row) => row.FID !== spoilt.id);
  const pages = galaxy.stats.calls.filter((call) => isPage(call) && call.form === 'STK_TRANSFEROUT');
  expect(pages.filter(({ filter }) => !filter.includes('FModifyDate >='))).toEqual([]);
  expect(await runbookAnswers(world, written.number)).toEqual(answers);
  const [{ past }] = (await world.ok('trace', OUT, out.ids()[0], '--json')).bills;
  expect(past[0]).toMatchObject({ cause: 'kingdee', new: { FNOTE: 'changed during the upgrade' } });

  expect((await backfill.result()).counts.read).toBe(total);
  await world.expectEqual('in');
  expect(site.rowsServedOf(world, IN.form)).toBeLessThan(total - loaded / 2);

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
  expect(await sql(`SELECT kind FROM kdflow_run WHERE outcome <> 'done'`)).toEqual([{ kind: 'reconcile' }]);

  expect((await world.status(HIDDEN.name)).failing).toBeDefined();
  for (const kind of ['sync', 'reconcile']) await world.kdflow(kind, HIDDEN.name);
  expect(await world.count(HIDDEN.table)).toBe(keptRows);
});

test('with the old workers stopped first, a pause that none took in holds, and a known difference stands', async () => {
  const world = await onTemporal({ bills: 5, apply: false, worker: false });
  const { old, worker } = await site.installOld(world, oldMain);
  await old('backfill', OUT);
  await world.sql('DELETE FROM transfer_out LIMIT 1');
  await expect(old('verify', OUT)).rejects.toMatchObject({ code: 1 });
  await worker.kill('SIGTERM');
  await old('pause', OUT, '--reason', 'for the upgrade');
  await site.keepReleasedColumns(world);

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
