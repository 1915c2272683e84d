// A short form of `npm run faults`.
import { expect, inject, onTestFinished, test } from 'vitest';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { noteRemovals } from '../../activities/hub/removals.js';
import { loadConfig } from '../../strategies/load/index.js';
import { runEpisode } from '../faults/episode.js';
import { openSite } from '../faults/site.js';
import { standInFixture } from '../support/sqlserver.js';
import { isPage, OUT, startWorld, until } from '../support/world.js';
import { ONLY_OUT, range, startWriteback } from '../support/writeback.js';

async function startSite() {
  const site = await openSite(inject('servers'));
  onTestFinished(() => site.close());
  return site;
}

test('after 300 faults nothing is lost, and no verdict is wrong', async () => {
  const site = await startSite();
  for (const episode of [1, 2, 3]) {
    const { problems } = await runEpisode(site, { seed: 1, episode });
    expect(problems[0], `npm run faults -- --seed 1 --episode ${episode}`).toBeUndefined();
  }
});

test('a seed gives the same steps, statements and faults each time', async () => {
  const site = await startSite();
  const play = () => runEpisode(site, { seed: 2, episode: 1, faults: 15 });
  expect(await play()).toEqual(await play());
});

test('a batch is not written once a newer slice has begun, and its job begins that batch again', async () => {
  const world = await startWorld({ bills: 5 });
  let rowsAfterIt;
  world.hooks.beforeActivity = async (name) => {
    if (name !== 'writeBatch') return;
    await world.sql('UPDATE kdflow_epoch SET epoch = epoch + 1');
    world.hooks.beforeActivity = async () => (rowsAfterIt ??= await world.count());
  };

  await world.job('backfill');

  expect(rowsAfterIt).toBe(0);
  await world.expectEqual();
});

test('a bill that changes behind the cursor of a slow sync is brought by the next', async () => {
  const world = await startWorld({ bills: 30, erp: { pageSize: 10 } });
  const { galaxy, out } = world;
  await world.job('backfill');
  for (const id of out.ids()) out.edit(id, { FNOTE: 'first' });
  let pages = 0;
  galaxy.settings.beforeQuery = (call) => {
    if (!isPage(call) || ++pages !== 2) return;
    out.edit(out.ids()[0], { FNOTE: 'second' });
    galaxy.settings.clockOffsetMs = 3_600_000;
  };

  await world.job('sync');
  expect((await world.compare()).differences).not.toEqual([]);
  await world.job('sync');
  await world.expectEqual();
});

test('a deletion that the guard held with hidden bills still waits for a person when those are back', async () => {
  const world = await startWorld({ bills: 30 });
  const { galaxy, out } = world;
  const field = 'FStockOrgID.FNumber';
  await world.job('backfill');
  const [{ FID, [field]: value }] = galaxy.rows('STK_TRANSFEROUT', ['FID', field]);
  out.delete(FID);
  out.hideBills({ field, value });
  expect((await world.kdflow('sync', OUT)).stderr).toContain('--allow-deletes');

  out.hideBills(undefined);
  await world.job('sync');
  expect((await world.compare()).differences).not.toEqual([]);
  expect((await world.kdflow('status', '--check')).code).toBe(1);

  await world.ok('sync', OUT, '--allow-deletes');
  await world.expectEqual();
  await world.ok('status', '--check');
});

test('a write-back clears no number when three audited bills vanish, and is well when they are back', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
  const field = 'FStockInOrgID.FNumber';
  await world.addRows(range(1, 12));
  for (const key of range(1, 12))
    world.bill(key, { header: { 'FStockOrgID.FNumber': '100', [field]: key <= 3 ? '101' : '102' } });
  await world.job('backfill');
  const filled = await world.filled();

  world.out.hideBills({ field, value: '101' });
  const { stdout } = await world.attempt('sync');
  expect(await world.filled()).toEqual(filled);
  expect(stdout).toContain('3 audited bills have vanished');

  world.out.hideBills(undefined);
  await world.job('sync');
  expect(await world.letters()).toEqual([]);
  await world.ok('status', '--check');
});

test('hidden bills that come back do not cancel out withdrawals in the count, once a sync has met one of them', async () => {
  const numbers = { ...ONLY_OUT, onWithdrawn: 'clear' };
  const world = await startWriteback(await standInFixture(), { numbers, erp: { pageSize: 10 } });
  const field = 'FStockOrgID.FNumber';
  await world.addRows(range(1, 12));
  const bills = range(1, 12).map((key) => world.bill(key, { header: { [field]: key <= 3 ? '101' : '102' } }));
  await world.job('backfill');
  world.out.hideBills({ field, value: '101' });
  await world.attempt('sync');

  world.out.hideBills(undefined);
  world.out.edit(bills[0].id, { FNOTE: 'changed' });
  for (const { id } of bills.slice(-2)) world.out.unaudit(id);
  for (let syncs = 0; syncs < 2; syncs++) await world.job('sync');

  expect(Object.keys(await world.filled()).map(Number)).toEqual(range(1, 10));
});

test("a write-back keeps the one number of a hidden organisation, and clears a deleted bill's unasked", async () => {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
  const field = 'FStockOrgID.FNumber';
  await world.addRows(range(1, 8));
  const bills = range(1, 8).map((key) => world.bill(key, { header: { [field]: key === 1 ? '101' : '102' } }));
  await world.job('backfill');

  world.out.delete(bills[7].id);
  await world.job('sync');
  world.out.hideBills({ field, value: '101' });
  const { stdout } = await world.attempt('sync');

  expect(Object.keys(await world.filled()).map(Number)).toEqual(range(1, 7));
  expect(stdout).toContain('the organisation 101');
});

test('a number that was cleared while its bill was hidden is written again by the next sync that sees it', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
  const field = 'FSrcStockID.FNumber';
  await world.addRows(range(1, 8));
  for (const key of range(1, 8))
    world.bill(key, { header: { 'FStockOrgID.FNumber': '101' }, lines: [{ [field]: key === 1 ? 'W-1' : 'W-2' }] });
  await world.job('backfill');
  const filled = await world.filled();
  world.out.hideBills({ field, value: 'W-1' });
  await world.job('sync');
  expect(await world.filled()).not.toHaveProperty('1');

  world.out.hideBills(undefined);
  await world.job('sync');

  expect(await world.filled()).toEqual(filled);
});

test('a sync fails for the rows that it holds, also when the guard has to be asked twice', async () => {
  const world = await startWorld({ bills: 8 });
  await world.job('backfill');
  for (const id of world.out.ids().slice(1)) world.out.delete(id);
  let attempts = 0;
  world.hooks.beforeActivity = async (_, [pass]) => {
    if (pass?.title !== 'remove') return;
    const refuse = "BEFORE UPDATE ON kdflow_unsettled_bill FOR EACH ROW SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114";
    await world.sql(attempts++ === 0 ? `CREATE TRIGGER refuse ${refuse}` : 'DROP TRIGGER IF EXISTS refuse');
  };

  const { stderr } = await world.kdflow('sync', OUT);

  expect(attempts).toBe(2);
  expect(stderr).toContain('--allow-deletes');
});

test('a reconcile removes the rows that it found gone, though a sync met them too and was then cancelled', async () => {
  const world = await startWorld({ bills: 200 });
  await world.job('backfill');
  world.out.delete(world.out.ids()[3]);
  let sync;
  world.hooks.shouldStop = ({ pass, done }) => pass?.title === 'remove' && done[0].title === 'catch up';
  world.hooks.beforeActivity = async (name, [pass]) => {
    if (name !== 'closePass' || pass.request.kind !== 'reconcile' || pass.title !== 'repair' || sync) return;
    sync = world.job('sync').catch((error) => error);
    await until(async () => (await world.status()).jobs.length === 2);
  };

  const { verdict } = await world.job('reconcile');

  expect(await sync).toBeInstanceOf(Error);
  expect(verdict.outcome).toBe('equal');
  await world.expectEqual();
});

test('a sync removes the rows that it found gone, though a verify met them in between', async () => {
  const world = await startWorld({ bills: 200 });
  await world.job('backfill');
  world.out.delete(world.out.ids()[3]);
  let met = [];
  world.hooks.beforeActivity = async (name, [pass]) => {
    if (name !== 'closePass' || pass.title !== 'remove') return;
    met = await world.sql('SELECT strategy, step, bill, row_key AS rowKey FROM kdflow_removal');
    const found = met.map((row) => ({ ...row, billNumber: null, loss: { wholeBill: true } }));
    await withLocalSystems(loadConfig(world.file, world.env), ({ hub }) =>
      hub.transaction((tx) => noteRemovals(tx, { ...met[0], job: 'a-verify', round: 0 }, found, 'waiting')),
    );
  };

  const { counts } = await world.job('sync');

  expect(counts.removed).toBe(met.length);
  await world.expectEqual();
});
