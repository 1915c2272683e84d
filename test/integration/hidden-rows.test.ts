// A permission can hide some rows and move no date. They are held, and stay held, while ordinary deletions go through.
import { expect, onTestFinished, test, vi } from 'vitest';
import { OUT, startWorld } from '../support/world.js';

const [HOUR, DAY] = [3_600_000, 86_400_000];
const WAREHOUSE = 'FSrcStockID.FNumber';
const held = (words) => ({ code: 1, stderr: expect.stringMatching(words) });

/** A loaded table of old bills, and more that `make` adds. */
async function loaded(make, options = {}) {
  const data = { STK_TRANSFEROUT: { bills: 300, fromDaysAgo: 400, toDaysAgo: 60 } };
  const world = await startWorld({ erp: { pageSize: 50 }, galaxy: { data }, ...options });
  const audited = (lines, more = {}, days = 90) =>
    world.out.create({ status: 'C', stamp: world.galaxy.now(-days * DAY), lines, ...more });
  const made = make(audited);
  await world.job('backfill');
  await world.job('sync');
  return { ...world, made, total: await world.count() };
}
const several = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const isHealthy = async (world) => (await world.kdflow('status', '--check')).code === 0;

/** 1,600 rows that no reference tells from the others. 128 of them are recent and open. */
const manyHidden = () =>
  loaded((audited) => several(400, (n) => audited(4, { header: { FNOTE: 'hidden' } }, n < 32 ? 5 : 90)), {
    out: { open: 'FQty > 0 and FModifyDate > FDate' },
  });
const hideMany = ({ out }) => out.hideBills({ field: 'FNOTE', value: 'hidden' });

test('what the guard holds stays held in every job, until a person allows it', async () => {
  const world = await manyHidden();
  hideMany(world);
  expect(await world.kdflow('sync', OUT)).toMatchObject(held(/1,600 of .* rows would go/));

  expect(await world.kdflow('reconcile', OUT, '--days', '30')).toMatchObject(held(/--allow-deletes/));
  expect(await world.kdflow('replay', OUT, '--bill', world.made[0].number)).toMatchObject(held(/--allow-deletes/));
  expect((await world.kdflow('verify', OUT, '--days', '30')).code).toBe(1);
  expect(await world.kdflow('reconcile', OUT, '--days', '30')).toMatchObject(held(/--allow-deletes/));
  expect(await world.count()).toBe(world.total);
  expect(await isHealthy(world)).toBe(false);

  await world.job('sync', '--allow-deletes');
  expect(await world.count()).toBe(world.total - 1600);
});

test('the hourly read of open bills removes none that is held, and an ordinary deletion goes meanwhile', async () => {
  const make = (audited) =>
    several(400, (n) => audited(4, { header: { FNOTE: 'hidden', FBizType: n < 32 ? 'OPEN' : 'X' } }));
  const world = await loaded(make, { out: { open: "FBizType = 'OPEN'" } });
  hideMany(world);
  expect((await world.kdflow('sync', OUT)).code).toBe(1);

  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.now() + HOUR });
  onTestFinished(() => void vi.useRealTimers());
  const deleted = world.out.bill(world.out.ids()[3]);
  world.out.delete(deleted.id);
  await world.job('sync');
  expect(await world.count()).toBe(world.total - deleted.lineIds.length);
  expect((await world.status()).problems.join()).toMatch(/400 bills.*--allow-deletes/);

  world.out.hideBills(undefined);
  await world.job('sync');
  await world.expectEqual();
  expect(await isHealthy(world)).toBe(true);
});

test('a job that covers only some of the hidden rows is judged by all of them', async () => {
  const world = await manyHidden();
  hideMany(world);

  expect(await world.kdflow('reconcile', OUT, '--days', '30')).toMatchObject(held(/1,600 of .* rows would go/));
  expect(await world.count()).toBe(world.total);
});

test('a hidden warehouse costs no line and no bill, and is not named', async () => {
  const [hidden, seen] = [{ [WAREHOUSE]: 'CK-SECRET' }, { [WAREHOUSE]: 'CK001' }];
  const world = await loaded((audited) => [
    ...several(3, () => audited([seen, hidden, seen])),
    ...several(2, () => audited([hidden, hidden])),
    audited([hidden], { status: 'A' }),
  ]);
  const { out, made } = world;
  const deleted = out.bill(out.ids()[3]);
  out.hideBills({ field: WAREHOUSE, value: 'CK-SECRET' });
  out.delete(deleted.id);
  // An edit does not excuse the line that is hidden, nor does a new line in its place.
  out.edit(made[0].id, { FNOTE: 'edited' });
  out.addLine(made[1].id, seen);

  const stopped = await world.kdflow('sync', OUT);
  expect(stopped).toMatchObject(held(/FSrcStockID.FNumber/));
  expect(stopped.stderr).not.toContain('SECRET');
  await world.kdflow('sync', OUT);
  expect((await world.kdflow('reconcile', OUT)).code).toBe(1);
  expect(await world.count()).toBe(world.total + 1 - deleted.lineIds.length);
  expect((await world.kdflow('verify', OUT, '--json')).json.verdict.outcome).toBe('differs');

  out.hideBills(undefined);
  await world.job('sync');
  await world.expectEqual();
  expect(await isHealthy(world)).toBe(true);
});

test.each(['C', 'A'])(
  'a warehouse that is hidden during a sync does not cost the one bill that it reads (%s)',
  async (status) => {
    const hidden = { [WAREHOUSE]: 'CK-HIDDEN' };
    const world = await loaded((audited) => [audited([hidden], { status }), audited([hidden])]);
    const { out, made } = world;
    out[status === 'C' ? 'unaudit' : 'submit'](made[0].id);
    world.hooks.beforeActivity = (_, [pass]) =>
      pass?.title === 'repair' && out.hideBills({ field: WAREHOUSE, value: 'CK-HIDDEN' });

    expect(await world.kdflow('sync', OUT)).toMatchObject(held(/FSrcStockID.FNumber/));
    expect(await world.count()).toBe(world.total);
  },
);

test('drafts that take the last of a warehouse with them are removed', async () => {
  const world = await loaded((audited) => several(3, () => audited([{ [WAREHOUSE]: 'CK-NEW' }], { status: 'A' })));
  for (const { id } of world.made) world.out.delete(id);

  await world.job('sync');

  await world.expectEqual();
});

test('an audited bill keeps a line that goes with no date moving, and a draft does not', async () => {
  const lines = [{}, { FEntryNote: 'hidden' }];
  const world = await loaded((audited) => [audited(lines), audited(lines, { status: 'A' })]);
  world.out.hideBills({ field: 'FEntryNote', value: 'hidden' });

  expect(await world.kdflow('sync', OUT)).toMatchObject(held(new RegExp(`no date.*${world.made[0].number}`)));
  expect(await world.count()).toBe(world.total - 1);
});

test('more than 50 audited bills that vanish at once are held, and 50 are not', async () => {
  const world = await loaded((audited) => several(700, () => audited(1)));
  for (const { id } of world.made.slice(0, 50)) world.out.delete(id);
  await world.job('sync');
  await world.expectEqual();

  for (const { id } of world.made.slice(50, 101)) world.out.delete(id);
  expect(await world.kdflow('sync', OUT)).toMatchObject(held(/51 audited bills/));
  expect(await world.count()).toBe(world.total - 50);
});

test('rows that only leave the filter are no loss, however many, and nor is a renumbered warehouse', async () => {
  const line = { [WAREHOUSE]: 'CK-OLD', FEntryNote: 'in' };
  const world = await loaded((audited) => several(700, (n) => audited(n === 0 ? [line, line] : [line])), {
    out: { filter: "FEntryNote is null or FEntryNote <> 'out'" },
  });
  const { out, made } = world;
  const inFilter = (row) => row.FEntryNote !== 'out';
  for (const { id, lineIds } of made.slice(0, 60)) out.editLine(id, lineIds[0], { FEntryNote: 'out' }, null);
  await world.job('sync');
  await world.expectEqual(OUT, inFilter);

  for (const { id, lineIds } of made)
    for (const line of lineIds) out.editLine(id, line, { [WAREHOUSE]: 'CK-NEW' }, null);
  for (const { id } of made.slice(-2)) out.delete(id);
  await world.job('sync');
  expect(await world.count()).toBe(world.total - 62);
});

test('a row that someone added to an audited bill is removed unasked', async () => {
  const world = await loaded((audited) => [audited(2)]);
  await world.sql('CREATE TABLE copied AS SELECT * FROM transfer_out WHERE id = ?', [world.made[0].lineIds[0]]);
  await world.sql('UPDATE copied SET id = 7, FSTKTRSOUTENTRY_FEntryID = 7');
  await world.sql('INSERT INTO transfer_out SELECT * FROM copied');

  await world.job('sync');
  await world.expectEqual();
});

test('rows are not removed if their permission comes back just before the guard looks', async () => {
  const world = await loaded((audited) => several(3, () => audited([{ [WAREHOUSE]: 'CK-HIDDEN' }])));
  world.out.hideBills({ field: WAREHOUSE, value: 'CK-HIDDEN' });
  world.hooks.beforeActivity = (_, [pass]) => pass?.title === 'remove' && world.out.hideBills(undefined);

  await world.kdflow('sync', OUT);
  expect(await world.count('kdflow_removed_row')).toBe(0);

  await world.job('sync');
  expect(await isHealthy(world)).toBe(true);
});

test('a backfill that the guard stopped after its load removes the rows once it is allowed to', async () => {
  const world = await startWorld({ erp: { pageSize: 20 }, bills: 40 });
  world.hooks.beforeActivity = (_, [pass]) => {
    if (pass.title !== 'catch up') return;
    world.hooks.beforeActivity = undefined;
    for (const id of world.out.ids().slice(0, 15)) world.out.delete(id);
  };
  expect(await world.kdflow('backfill', OUT)).toMatchObject(held(/--allow-deletes/));

  await world.job('backfill', '--allow-deletes');

  await world.expectEqual();
});

test('a bill that loses its last line is not held because it gains another before the guard looks', async () => {
  const world = await loaded((audited) => audited(1, { status: 'A' }));
  world.out.removeLines(world.made.id, 'all');
  world.hooks.beforeActivity = (_, [pass]) => void (pass?.title === 'remove' && world.out.addLine(world.made.id));

  await world.job('sync');

  expect(await world.count('kdflow_removed_row')).toBe(1);
});
