import { expect, test } from 'vitest';
import { holdPagesAfter, isPage, OUT, rowsServed, startWorld, until } from '../support/world.js';

const DAY = 86_400_000;
const checksum = async (world) => (await world.sql('CHECKSUM TABLE transfer_out'))[0].Checksum;

test('among 50,000 rows, verify finds a changed cell, a missing row and an extra one, and reconcile writes only those', async () => {
  const world = await startWorld({ galaxy: { data: { STK_TRANSFEROUT: { lines: 50_000 } } } });
  await world.job('backfill');
  const [changed] = await world.sql('SELECT id, FBillNo, FQty FROM transfer_out ORDER BY id LIMIT 31000, 1');
  const [missing] = await world.sql('SELECT id, FBillNo FROM transfer_out ORDER BY id LIMIT 777, 1');
  await world.sql('UPDATE transfer_out SET FQty = FQty + 0.0000000001 WHERE id = ?', [changed.id]);
  await world.sql('DELETE FROM transfer_out WHERE id = ?', [missing.id]);
  await world.sql(`INSERT INTO transfer_out (id, FID, FBillNo) VALUES (5, 5, 'BY-HAND')`);
  const before = await checksum(world);

  const { code, json } = await world.kdflow('verify', OUT, '--json');

  expect(code).toBe(1);
  expect(json.counts).toEqual({ read: 50_000, missing: 1, extra: 1, different: 1 });
  expect(json.differences).toMatchObject([
    {
      kind: 'different',
      billNumber: changed.FBillNo,
      rowKey: changed.id,
      column: 'FQty',
      kingdee: String(Number(changed.FQty)),
    },
    { kind: 'extra', billNumber: 'BY-HAND', rowKey: '5' },
    { kind: 'missing', billNumber: missing.FBillNo, rowKey: missing.id },
  ]);
  expect(json.differences[0].target).toMatch(/1$/);
  expect(await checksum(world)).toBe(before);
  expect((await world.status()).lastVerification.outcome).toBe('differs');

  expect((await world.job('reconcile')).counts).toMatchObject({ written: 2, removed: 1 });
  await world.expectEqual();
});

test('verify finds nothing on a correct table while bills are being edited', async () => {
  const world = await startWorld({ bills: 100, galaxy: { pageCap: 60 } });
  const { galaxy, out } = world;
  const ids = out.ids();
  await world.job('backfill');
  out.removeLines(ids[0], 'all');
  galaxy.settings.beforeQuery = () => {
    for (const kind of ['create', 'edit', 'editLine', 'addLine', 'removeLine', 'audit'] as const)
      galaxy.churn({ kinds: [kind] });
  };

  const { counts, differences } = await world.job('verify');

  expect(differences).toEqual([]);
  expect(counts.unsynced).toBeGreaterThan(10);
});

test('the hourly pass repairs a recent deletion, and the weekly pass an old un-audit and a renamed material', async () => {
  const world = await startWorld({ bills: 20, out: { schedule: '0 3 1 1 *' } });
  const { galaxy, out } = world;
  const old = out.create({ status: 'C', stamp: galaxy.now(-90 * DAY), lines: [{ 'FMaterialID.FNumber': 'M-0001' }] });
  const recent = out.create({ status: 'C', stamp: galaxy.now(-2 * DAY), lines: 2 });
  await world.job('backfill');
  await world.moveToTemporal();
  out.unaudit(old.id);
  out.delete(recent.id);
  galaxy.renameMaterial('M-0001', '改了名的物料');
  async function fire(name) {
    const schedule = world.client.schedule.getHandle(`${world.queue}-${OUT}-${name}`);
    const before = (await schedule.describe()).info.recentActions.length;
    await schedule.trigger('BUFFER_ALL');
    const action = await until(async () => (await schedule.describe()).info.recentActions[before]?.action);
    await world.client.workflow.getHandle(action.workflow.workflowId).result();
  }
  const rowsOf = ({ id }) =>
    world.sql('SELECT FDocumentStatus, FMaterialID_FName FROM transfer_out WHERE FID = ?', [id]);

  await fire('reconcile-recent');
  expect(await rowsOf(recent)).toEqual([]);
  expect(await rowsOf(old)).toMatchObject([{ FDocumentStatus: 'C' }]);

  await fire('reconcile-all');
  expect(await rowsOf(old)).toEqual([{ FDocumentStatus: 'D', FMaterialID_FName: '改了名的物料' }]);
  await world.expectEqual();
});

test('a window selects bills by their dates on either side, a quiet one is no alarm, and a truncated table is rebuilt', async () => {
  const world = await startWorld({ bills: 30 });
  const { out } = world;
  const [inside, movedOut, outside] = ['2020-03-01T23:59:59', '2020-03-01T08:00:00', '2020-03-02T00:00:00'].map(
    (stamp) => out.create({ stamp }),
  );
  await world.job('backfill');
  out.delete(inside.id);
  out.delete(outside.id);
  out.edit(movedOut.id, { FNOTE: 'moved', FCreateDate: '2019-01-01T00:00:00' }, '2019-01-01T00:00:00');

  expect((await world.job('reconcile', '--from', '2001-01-01', '--to', '2001-01-02')).counts).toEqual({});
  const { counts } = await world.job('reconcile', '--from', '2020/3/1', '--to', '2020-03-01');
  expect(counts).toEqual({ extra: 1, removed: 1, different: 1, written: 1 });
  expect((await world.compare()).differences).toEqual([`transfer_out has an extra row ${outside.lineIds[0]}`]);

  await world.sql('TRUNCATE transfer_out');
  await world.job('reconcile');
  await world.expectEqual();
});

test('a long reconcile lets a sync through, and a bill that the sync brings back is not removed', async () => {
  const world = await startWorld({
    bills: 90,
    erp: { pageSize: 20, sessions: 1 },
    out: { filter: "FDocumentStatus = 'C'" },
  });
  const { galaxy, out } = world;
  const bill = out.create({ status: 'C', stamp: galaxy.now(-DAY) });
  await world.job('backfill');
  await world.moveToTemporal();
  out.unaudit(bill.id);

  const held = holdPagesAfter(world, 1);
  const reconcile = world.job('reconcile');
  await until(() => held.reached);
  out.audit(bill.id);
  const sync = world.job('sync');
  await until(async () => (await world.status()).jobs.length === 2);
  held.open();
  await Promise.all([reconcile, sync]);

  expect((await world.runs()).map(({ kind }) => kind)).toEqual(['reconcile', 'sync', 'backfill']);
  await world.expectEqual(OUT, (row) => row.FDocumentStatus === 'C');
});

test('a lost permission and an error on page two each remove nothing', async () => {
  const world = await startWorld({ bills: 15, galaxy: { pageCap: 20 } });
  await world.job('backfill');
  const before = await checksum(world);

  const lost = world.galaxy.plant({ kind: 'empty' });
  const empty = await world.kdflow('reconcile', OUT);
  expect(empty).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Nothing was removed: Kingdee gives no rows at all/),
  });
  lost.clear();

  const broken = world.galaxy.plant({ kind: 'msgCode', code: 2 }, { when: isPage, after: 1 });
  expect((await world.kdflow('reconcile', OUT)).code).toBe(1);
  broken.clear();

  // Here the scan alone is blind. Reading each bill again by id is what counts.
  world.galaxy.plant({ kind: 'empty' }, { when: isPage, after: 1, times: 1 });
  expect((await world.job('reconcile')).counts.removed).toBeUndefined();
  expect(await checksum(world)).toBe(before);
  expect((await world.status()).failing).toBeUndefined();
});

test.each([
  { lines: 600, gone: 101, why: '101 of 600 rows would go, which is more than 10%' },
  { lines: 11_000, gone: 1001, why: '1,001 of 11,000 rows would go, which is more than 1,000' },
])('removing $gone of $lines rows needs --allow-deletes', async ({ lines, gone, why }) => {
  const world = await startWorld({ galaxy: { data: { STK_TRANSFEROUT: { lines, linesPerBill: [1, 1] } } } });
  await world.job('backfill');
  for (const id of world.out.ids().slice(0, gone)) world.out.delete(id);

  const refused = await world.kdflow('reconcile', OUT);
  expect(refused.code).toBe(1);
  expect(refused.stderr).toContain(why);
  expect(refused.stderr).toContain('--allow-deletes');
  expect(await world.count()).toBe(lines);

  expect((await world.job('reconcile', '--allow-deletes')).counts.removed).toBe(gone);
  await world.expectEqual();
  expect(await world.count('kdflow_removed_row')).toBe(gone);
});

test('the first removal from a table that kdflow did not create needs --allow-deletes, and later ones do not', async () => {
  const world = await startWorld({ bills: 5, apply: false });
  await world.sql('CREATE TABLE transfer_out (id BIGINT PRIMARY KEY, theirs TEXT) CHARSET utf8mb4');
  await world.sql(`INSERT INTO transfer_out VALUES (1, 'left by another tool')`);
  await world.ok('apply');
  expect((await world.job('backfill')).notes.join()).toContain('left alone');

  expect((await world.kdflow('reconcile', OUT)).stderr).toContain('a table that kdflow did not create');
  await world.job('reconcile', '--allow-deletes');
  expect((await world.sql('SELECT last_values FROM kdflow_removed_row'))[0].last_values).toContain(
    'left by another tool',
  );

  world.out.delete(world.out.ids()[0]);
  await world.job('reconcile');
  await world.expectEqual();
});

test('a verify that failed goes on from its checkpoint, with what it had found', async () => {
  const world = await startWorld({ bills: 90, erp: { pageSize: 20, sessions: 1 } });
  await world.job('backfill');
  const total = await world.count();
  await world.sql('UPDATE transfer_out SET FQty = -1 ORDER BY id LIMIT 1');
  const denied = world.galaxy.plant({ kind: 'msgCode', code: 2 }, { when: isPage, after: 20 });
  expect((await world.kdflow('verify', OUT, '--json')).json.outcome).toBe('failed');
  denied.clear();
  world.galaxy.stats.reset();

  const { json } = await world.kdflow('verify', OUT, '--json');

  expect(json.counts).toEqual({ read: total, different: 1 });
  expect(rowsServed(world)).toBeLessThan(total * 0.8);
});
