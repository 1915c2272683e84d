// A lost permission destroys nothing, whatever it looks like and whichever job meets it.
import { expect, test } from 'vitest';
import { cosmicConnection } from '../support/cosmic.js';
import { afterFetches } from '../support/direct.js';
import { OUT, startWorld } from '../support/world.js';

const DAY = 86_400_000;
const ORG = 'FStockOrgID.FNumber';
const checksum = async (world, table = 'transfer_out') => (await world.sql(`CHECKSUM TABLE ${table}`))[0].Checksum;
const held = (words) => ({ code: 1, stderr: expect.stringMatching(words) });

test('a deletion that was held only because the form gave no rows goes with the next sync', async () => {
  const world = await startWorld({ bills: 100, erp: { pageSize: 20 } });
  const { out, hooks } = world;
  await world.job('backfill');
  out.delete(out.ids()[5]);
  hooks.beforeActivity = (_, [pass]) => pass.title === 'remove' && out.hideLines(true);
  expect(await world.kdflow('sync', OUT)).toMatchObject(held(/no rows at all/));

  hooks.beforeActivity = undefined;
  out.hideLines(false);
  await world.job('sync');

  await world.expectEqual();
  expect((await world.status()).problems).toEqual([]);
});

test('a deletion goes at once while hidden bills are held, and a verify sees them come back', async () => {
  const world = await startWorld({ bills: 100, erp: { pageSize: 20 } });
  const { out } = world;
  for (const lines of [1, 2]) out.create({ lines, header: { [ORG]: '777' }, stamp: world.galaxy.now(-60 * DAY) });
  await world.job('backfill');
  out.delete(out.ids()[5]);
  out.hideBills({ field: ORG, value: '777' });
  expect(await world.kdflow('sync', OUT)).toMatchObject(held(/organisation 777/));

  out.hideBills(undefined);
  await world.job('verify');
  await world.job('sync');

  await world.expectEqual();
  await world.ok('status', '--check');
});

test('hidden bills that are back do not cancel out a deletion, once a sync meets one of them', async () => {
  const world = await startWorld({ bills: 100, erp: { pageSize: 20 } });
  const { out } = world;
  const alike = { lines: 1, status: 'C', stamp: world.galaxy.now(-60 * DAY) };
  const [met] = [1, 2].map(() => out.create({ ...alike, header: { [ORG]: '777' } }));
  const deleted = out.create(alike);
  await world.job('backfill');
  out.hideBills({ field: ORG, value: '777' });
  expect(await world.kdflow('sync', OUT)).toMatchObject(held(/organisation 777/));

  out.hideBills(undefined);
  out.edit(met.id, { FNOTE: 'changed' });
  out.delete(deleted.id);
  await world.job('sync');

  await world.expectEqual();
});

test('a verify does not make the next sync pass over a deletion, for what a failed sync had noted of its bill', async () => {
  const world = await startWorld({ bills: 100, erp: { pageSize: 20 } });
  const { out } = world;
  await world.job('backfill');
  const id = out.ids()[5];
  out.edit(id, { FNOTE: 'changed' });
  out.hideLines(true);
  expect(await world.kdflow('sync', OUT)).toMatchObject(held(/no rows at all/));

  out.hideLines(false);
  out.delete(id);
  expect((await world.kdflow('verify', OUT)).code).toBe(1);
  await world.job('sync');

  await world.expectEqual();
});

test('an organisation that vanishes is held and named, and ordinary deletions go through and are announced', async () => {
  const world = await startWorld({ bills: 100 });
  const { out, galaxy } = world;
  for (const days of [1, 60, 90]) out.create({ header: { [ORG]: '777' }, stamp: galaxy.now(-days * DAY) });
  const onlyOne = out.create({ header: { [ORG]: '888' } });
  await world.job('backfill');
  const before = await checksum(world);

  out.hideBills({ field: ORG, value: '777' });
  for (const flags of [['--days', '30'], []]) {
    expect(await world.kdflow('reconcile', OUT, ...flags)).toMatchObject(
      held(/organisation 777 \(FStockOrgID.FNumber\)/),
    );
  }
  const dry = await world.kdflow('reconcile', OUT, '--dry-run');
  expect(dry.stdout).toMatch(/would remove 3 rows of 3 bills: FBDC.*\nThe guard would hold them: .*organisation 777/);
  expect((await world.kdflow('verify', OUT)).code).toBe(1);
  expect(await checksum(world)).toBe(before);

  out.hideBills(undefined);
  const deleted = out.bill(out.ids()[0]);
  for (const { id } of [deleted, onlyOne]) out.delete(id);
  await world.job('reconcile');
  await world.expectEqual();
  expect(world.notices.filter(({ event }) => event === 'removed').map(({ message }) => message)).toEqual([
    `Removed 2 bills that Kingdee no longer gives: ${deleted.number}, ${onlyOne.number}.`,
  ]);
  await world.ok('status', '--check');
});

test("100 of a table's 101 rows are held", async () => {
  const world = await startWorld();
  const big = world.out.create({ lines: 100, header: { [ORG]: '100', 'FStockInOrgID.FNumber': '100' } });
  world.out.create({ header: { [ORG]: '100', 'FStockInOrgID.FNumber': '100' } });
  await world.job('backfill');
  world.out.delete(big.id);

  expect(await world.kdflow('reconcile', OUT)).toMatchObject(held(/100 of 101 rows would go/));
  expect(await world.count()).toBe(101);
});

test('headers with no lines cost no row in a reload, a sync or a replay', async () => {
  const world = await startWorld({ bills: 30 });
  await world.job('backfill');
  const total = await world.count();
  world.out.hideLines(true);
  world.out.edit(world.out.ids()[0], { FNOTE: 'changed' });

  await world.reconfigure({ out: { columns: { keeper: 'FSTOCKERID.FName' } } });
  expect((await world.runs())[0]).toMatchObject({ kind: 'reconcile', outcome: 'failed' });
  const { number } = world.out.bill(world.out.ids()[1]);
  for (const job of [['sync'], ['replay', '--days', '900'], ['replay', '--bill', number], ['backfill']]) {
    expect(await world.kdflow(job[0], OUT, ...job.slice(1))).toMatchObject(held(/Nothing was removed/));
  }
  expect(await world.count()).toBe(total);
});

test.each([['sync'], ['replay', '--days', '1']])(
  'a %s that would remove lines wholesale is held',
  async (kind, ...flags) => {
    const world = await startWorld();
    const bills = Array.from({ length: 30 }, () => world.out.create({ lines: 4 }));
    await world.job('backfill');
    for (const { id, lineIds } of bills) world.out.removeLines(id, lineIds.slice(3));

    expect(await world.kdflow(kind, OUT, ...flags)).toMatchObject(held(/30 of 120 rows would go/));
    expect(await world.count()).toBe(120);
    expect((await world.kdflow('status', '--check')).code).toBe(1);

    await world.job(kind, ...flags, '--allow-deletes');
    await world.expectEqual();
    await world.ok('status', '--check');
  },
);

test('what an edit takes from a bill goes in the same transaction as the rest of the edit', async () => {
  const world = await startWorld({ bills: 30 });
  const shortened = world.out.create({ lines: 3 });
  const remade = Array.from({ length: 40 }, () => world.out.create({ lines: 2 }));
  await world.job('backfill');
  world.out.removeLines(shortened.id, [shortened.lineIds[0]]);
  for (const { id } of remade) {
    world.out.removeLines(id, 'all');
    for (const quantity of ['1', '2']) world.out.addLine(id, { FQty: quantity });
  }
  const seen = [];
  world.hooks.beforeActivity = async (name) => name === 'closePass' && seen.push((await world.compare()).differences);

  expect((await world.job('sync')).counts.removed).toBe(81);

  expect(seen).toEqual([[], [], []]);
});

test('a field that is refused for a while keeps its values, and the next sync makes up for it', async () => {
  const world = await startWorld({ bills: 20, out: { lookBack: '1s' } });
  const { out } = world;
  for (const id of out.ids()) out.edit(id, { FNOTE: `note ${id}` }, null);
  await world.job('backfill');
  const notes = () => world.sql('SELECT id, FNOTE FROM transfer_out WHERE FID <= ? ORDER BY id', [out.ids()[19]]);
  const before = await notes();

  out.hideFields(['FNOTE']);
  out.edit(out.ids()[0], { FBizType: 'CHANGED' });
  expect(await world.kdflow('sync', OUT)).toMatchObject(held(/no longer gives FNOTE/));
  expect(await world.sql(`SELECT 1 FROM transfer_out WHERE FBizType = 'CHANGED'`)).not.toEqual([]);
  for (const flags of [['--days', '900'], ['--allow-deletes']]) {
    expect((await world.kdflow('reconcile', OUT, '--json', ...flags)).json.verdict.outcome).toBe('unproven');
  }
  expect((await world.kdflow('verify', OUT, '--json')).json.verdict.outcome).toBe('unproven');
  expect(await notes()).toEqual(before);

  out.hideFields([]);
  out.create({ header: { FNOTE: 'made while the field was away' } });
  await world.job('sync');
  await world.expectEqual();
  await world.job('verify');
  await world.ok('status', '--check');
});

test.each(['sync', 'reconcile'])('an old bill that a %s wrote without a refused field gets it back', async (kind) => {
  const world = await startWorld({ bills: 5 });
  await world.job('backfill');
  world.out.create({ status: 'C', stamp: world.galaxy.now(-10 * 86_400_000) });

  world.out.hideFields(['FBaseQty']);
  for (const job of [kind, 'sync']) await world.kdflow(job, OUT);
  expect(await world.count('transfer_out WHERE FBaseQty IS NULL')).toBeGreaterThan(0);
  world.out.hideFields([]);
  await world.job('sync');

  await world.expectEqual();
  expect(await world.count('kdflow_unsettled_bill')).toBe(0);
});

test('a field that was away only for a job that never ended is asked for by the next sync', async () => {
  const world = await startWorld({ bills: 200, erp: { pageSize: 10, sessions: 1 } });
  const { out, hooks } = world;
  out.create({ header: { FNOTE: 'a value to keep' } });
  await world.job('backfill');
  out.hideFields(['FNOTE']);
  hooks.shouldStop = afterFetches(1);
  expect((await world.kdflow('verify', OUT, '--json')).json.outcome).toBe('cancelled');
  expect((await world.status()).absentFields).toEqual(['FNOTE']);

  hooks.shouldStop = undefined;
  out.hideFields([]);
  out.create({ header: { FNOTE: 'made once the field was back' } });
  await world.job('sync');

  await world.expectEqual();
});

test.each([
  { stop: /no longer gives FNOTE/, deleted: 0 },
  { stop: /--allow-deletes/, deleted: 30 },
])('a backfill that lacked a field, and ended with $stop, loads again once it is back', async ({ stop, deleted }) => {
  const world = await startWorld({ bills: 40 });
  const { out } = world;
  for (const id of out.ids()) out.edit(id, { FNOTE: 'old' }, null);
  await world.job('backfill');

  out.hideFields(['FNOTE']);
  for (const id of out.ids()) out.edit(id, { FNOTE: 'new' }, null);
  for (const id of out.ids().slice(0, deleted)) out.delete(id);
  expect(await world.kdflow('backfill', OUT)).toMatchObject(held(stop));
  out.hideFields([]);
  // A sync finds the field again, but not the edits, which moved no date.
  if (deleted) await world.job('sync', '--allow-deletes');

  await world.job('backfill');
  await world.expectEqual();
});

test('a field that the tenant never had is no loss, and a verify notices when it has it', async () => {
  const world = await startWorld({ bills: 5 });
  world.out.edit(world.out.ids()[0], { FNOTE: 'a note' }, null);
  world.out.hideFields(['FNOTE']);
  await world.job('backfill');
  await world.job('sync');
  await world.job('verify');

  world.out.hideFields([]);
  expect((await world.kdflow('verify', OUT, '--json')).json.verdict.outcome).toBe('differs');
});

test('a field that a Cosmic API stops giving keeps its values', async () => {
  const { cosmic, connection } = await cosmicConnection();
  const path = '/kapi/v2/basedata/bd_supplier/getList';
  cosmic.register(path, { rows: [1, 2].map((id) => ({ id: String(id), name: `supplier ${id}` })) });
  const suppliers = { from: 'cloud', path, billKey: 'id', table: 'supplier', columns: { name: 'name' } };
  const world = await startWorld({ connections: { cloud: connection }, strategies: { suppliers } });
  await world.ok('backfill', 'suppliers');
  const before = await checksum(world, 'supplier');

  cosmic.register(path, { rows: [{ id: '1' }, { id: '2' }] });

  expect(await world.kdflow('sync', 'suppliers')).toMatchObject(held(/no longer gives name/));
  expect(await checksum(world, 'supplier')).toBe(before);
});

test('a mask in a text column does not replace its value, and typed asterisks are stored', async () => {
  const world = await startWorld({ out: { columns: { price: { from: 'FQty', type: 'text' } } } });
  const bill = world.out.create({ header: { FNOTE: 'a note' }, lines: [{ FQty: '12.5' }] });
  await world.job('backfill');
  const row = async () => (await world.sql('SELECT price, FNOTE FROM transfer_out'))[0];
  world.out.edit(bill.id, { FNOTE: '***' });
  await world.job('sync');
  const good = await row();
  expect(good).toEqual({ price: expect.stringMatching(/^12\.5/), FNOTE: '***' });

  await world.reconfigure({ out: { columns: { price: { from: 'FQty', type: 'text' }, FQty: null } } });
  world.out.maskFields(['FQty']);
  expect((await world.job('sync')).counts.newDeadLetters).toBe(1);
  expect(await row()).toEqual(good);
});

test('apply counts the rows that a new filter would remove, and needs --allow-deletes for them', async () => {
  const world = await startWorld({ bills: 60 });
  await world.job('backfill');
  const since = world.galaxy.now(-30 * DAY).slice(0, 10);
  const total = await world.count();
  const going = world.galaxy.rows('STK_TRANSFEROUT', ['FQty', 'FDate'], (row) => row.FDate < since).length;
  const said = `remove ${going} of ${total} rows`;
  world.configure({ out: { since } });

  expect(await world.ok('apply', '--dry-run')).toContain(said);
  expect(await world.kdflow('apply')).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  expect(await world.count()).toBe(total);

  expect(await world.reconfigure({}, '--allow-deletes')).toContain(said);
  await world.expectEqual(OUT, (row) => row.FDate >= since);
  // The allowance is spent.
  for (const id of world.out.ids().slice(0, -1)) world.out.delete(id);
  world.out.create();
  expect(await world.kdflow('reconcile', OUT)).toMatchObject(held(/Nothing was removed/));
});

test('a removal that a foreign key refuses becomes a dead letter, and the rest goes on', async () => {
  const world = await startWorld({ bills: 30 });
  const [edited, deleted, free] = [1, 2, 3].map(() => world.out.create({ lines: 2 }));
  await world.job('backfill');
  await world.sql('CREATE TABLE checked (line BIGINT, FOREIGN KEY (line) REFERENCES transfer_out (id))');
  await world.sql('INSERT INTO checked VALUES (?), (?)', [edited.lineIds[0], deleted.lineIds[0]]);
  for (const { id, lineIds } of [edited, free]) world.out.removeLines(id, [lineIds[0]]);
  world.out.delete(deleted.id);

  expect((await world.job('sync')).counts).toMatchObject({ removed: 2, newDeadLetters: 2 });
  expect((await world.job('sync')).counts.newDeadLetters).toBeUndefined();
  const { json } = await world.kdflow('reconcile', OUT, '--json');
  expect(json).toMatchObject({
    verdict: { outcome: 'unproven' },
    counts: { unproven: 2 },
  });
  expect(await world.ok('dead-letters', OUT)).toMatch(/2 rejected: a foreign key/);
  expect(await world.count('kdflow_removed_row')).toBe(2);

  await world.sql('DROP TABLE checked');
  await world.job('reconcile');
  await world.expectEqual();
  await world.ok('status', '--check');
});
