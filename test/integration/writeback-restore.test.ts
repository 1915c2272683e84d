// A hub that is restored from a backup has forgotten the numbers that were written since.
import { expect, test } from 'vitest';
import { backUp } from '../support/backup.js';
import { standInFixture } from '../support/sqlserver.js';
import { HOUR, letter, ONLY_OUT, range, startWriteback } from '../support/writeback.js';

/** `typed` had its number before kdflow came, and `late` got its row after the backup. */
async function restored(onWithdrawn: string) {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn } });
  const [kept, typed, late] = [world.bill(1), world.bill(2), world.bill(6)];
  await world.addRows(range(1, 5));
  await world.setRow(2, typed.number);
  await world.job('backfill');
  const restore = await backUp(world);

  const [after, before, moved] = range(3, 3).map((key) => world.bill(key, { stamp: world.galaxy.now() }));
  await world.addRows([6, 7]);
  await world.job('sync');
  world.out.unaudit(before.id);
  await restore();
  await world.job('sync');
  return { ...world, kept, typed, late, after, before, moved };
}

test('numbers that were written since the backup are listed when their bills are withdrawn, and people are told', async () => {
  const world = await restored('list');
  expect(await world.letters()).toEqual([letter('4 withdrawn')]);

  world.out.unaudit(world.after.id);
  await world.job('sync');

  expect(await world.letters()).toEqual([letter('3 withdrawn'), letter('4 withdrawn')]);
  expect(Object.keys(await world.filled())).toHaveLength(6);
  const notices = (await world.sql('SELECT notice FROM kdflow_notice')).map(({ notice }) => JSON.parse(notice));
  expect(notices.filter(({ event }) => event === 'restored')).toMatchObject([
    { means: { en: expect.stringMatching(/after \d{4}-.*deleted.*stay in SQL Server/) } },
  ]);
});

test("they are cleared or moved, but a number that may be someone else's is only listed", async () => {
  const { kept, typed, late, after, before, moved, ...world } = await restored('clear');

  for (const { id } of [typed, late, after]) world.out.unaudit(id);
  world.out.edit(moved.id, { F_CDPS_SID: '7' }, null);
  await world.job('sync');
  const [reconcile, verify] = [await world.attempt('reconcile'), await world.attempt('verify')];

  expect([reconcile, verify].map(({ json }) => json.verdict.outcome)).toEqual(['equal', 'equal']);
  expect(await world.filled()).toEqual({ 1: kept.number, 2: typed.number, 4: before.number, 7: moved.number });
  expect(await world.letters()).toEqual([letter('2 withdrawn', 'restored'), letter('4 withdrawn', 'restored')]);
});

test('a number that was found again is not cleared when its organisation is hidden', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
  await world.addRows([1, 2]);
  const inOrganisation = (number) => ({ header: { 'FStockOrgID.FNumber': number } });
  const seen = world.bill(1, inOrganisation('100'));
  await world.job('backfill');
  const restore = await backUp(world);
  // With no date that a sync reads, only the recovery meets it.
  const hidden = world.bill(2, { ...inOrganisation('101'), stamp: world.galaxy.now(-48 * HOUR) });
  await world.job('reconcile');
  await restore();
  await world.job('sync');

  world.out.hideBills({ field: 'FStockOrgID.FNumber', value: '101' });
  const { json } = await world.attempt('sync');

  expect(await world.filled()).toEqual({ 1: seen.number, 2: hidden.number });
  expect(json.summary).toContain('the organisation 101');
});
