// A mirror's copy in a real PostgreSQL: its table, its jobs, and what it does with rows that it cannot take.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { COPY, startCopy } from '../support/copy.js';
import { startDatabase } from '../support/mysql-database.js';
import { sqlServerFixture } from '../support/sqlserver.js';
import { openWorkbook } from '../support/workbook.js';
import { OUT, startWorld, until } from '../support/world.js';

const counted = (row) => row.FDocumentStatus === 'C' && row.FCancelStatus !== 'B' && !row.FIsGenForIOS;
const changedIn = (before, after) => Object.keys(after).filter((key) => after[key] !== before[key]);

test('a backfill fills a table with exact types, and each change arrives after the sync that saw it', async () => {
  const copy = await startCopy();
  const { world, bi } = copy;
  await world.job('backfill');
  const calls = world.galaxy.stats.calls.length;
  await copy.job('backfill');
  await copy.expectEqual();
  expect((await copy.job('verify')).verdict.summary).toMatch(/^Equal to the hub, for every bill/);
  expect(world.galaxy.stats.calls).toHaveLength(calls);
  expect(
    await bi.sql(`SELECT format_type(atttypid, atttypmod) AS type, col_description(attrelid, attnum) AS label
      FROM pg_attribute WHERE attrelid = 'transfer_out'::regclass AND attname IN ('id', 'fisgenforios') ORDER BY attnum`),
  ).toMatchObject([{ type: 'bigint', label: '分录内码' }, { type: 'boolean' }]);
  const indexes = await bi.sql(
    "SELECT substring(indexdef, '\\((.*)\\)') AS key FROM pg_indexes WHERE tablename = 'transfer_out'",
  );
  expect(indexes.map(({ key }) => key)).toEqual(expect.arrayContaining(['id', 'fid', 'fdate', 'fmaterialid_fnumber']));

  const before = await copy.versions();
  const bill = world.out.create({
    header: { FNOTE: '备注\t"x" \\N 𠮷' },
    lines: [{ id: '9007199254740993', FQty: '0.1' }, { FQty: '12' }],
  });
  world.out.delete(world.out.ids()[0]);
  await copy.syncMirror();
  await copy.expectEqual();
  expect(changedIn(before, await copy.versions())).toEqual(bill.lineIds);
  // As a report would write it, with no quotes.
  expect(await bi.sql(`SELECT SUM(FQty)::float AS sum FROM transfer_out WHERE FBillNo = '${bill.number}'`)).toEqual([
    { sum: '12.1' },
  ]);
  expect(world.notices.filter(({ strategies }) => strategies.includes(COPY))).toEqual([]);
  await world.ok('status', '--check');
  expect(await world.ok('apply')).not.toContain('in bi');
});

test('a reader sees a bill as it was until all of its edit has arrived', async () => {
  const copy = await startCopy({ bills: 3 });
  const { world, bi } = copy;
  const bill = world.out.create({ lines: [{ FQty: '1' }, { FQty: '2' }, { FQty: '3' }] });
  await copy.goLive();
  const quantities = async () =>
    (await bi.sql(`SELECT fqty::int FROM transfer_out WHERE fid = ${bill.id} ORDER BY id`)).map(({ fqty }) => fqty);
  // The new line is the edit's last write, and waits here.
  await bi.sql(`CREATE FUNCTION wait() RETURNS trigger AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NEW; END' LANGUAGE plpgsql;
    CREATE TRIGGER wait BEFORE INSERT ON transfer_out FOR EACH ROW EXECUTE FUNCTION wait(); SELECT pg_advisory_lock(7)`);
  world.out.removeLines(bill.id, bill.lineIds.slice(0, 2));
  world.out.editLine(bill.id, bill.lineIds[2], { FQty: '30' });
  world.out.addLine(bill.id, { FQty: '40' });
  const synced = copy.syncMirror();
  await until(
    async () =>
      (await bi.sql("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = 7 AND NOT granted")).length,
  );
  expect(await quantities()).toEqual(['1', '2', '3']);
  await bi.sql('SELECT pg_advisory_unlock(7)');
  await synced;
  expect(await quantities()).toEqual(['30', '40']);
});

test('columns are chosen and renamed, a view keeps only its rows, and new columns follow the mirror', async () => {
  const chosen = {
    kind: 'copy',
    from: 'transfer_out_counted',
    to: 'bi',
    table: 'Moves',
    columns: { No: 'fbillno', order: 'FQty' },
  };
  const copy = await startCopy({ mirror: { columns: { FNOTE: null } }, others: { chosen } });
  const { world, bi } = copy;
  const leaves = world.out.create({ status: 'C', header: { FIsGenForIOS: false } });
  await copy.goLive();
  await world.ok('backfill', 'chosen');
  world.out.unaudit(leaves.id);
  await copy.syncMirror();
  await copy.idle('chosen');
  const expected = world.galaxy.rows(
    'STK_TRANSFEROUT',
    ['FBillNo', 'FQty', 'FID', 'FSTKTRSOUTENTRY_FEntryID', 'FDocumentStatus', 'FCancelStatus', 'FIsGenForIOS'],
    counted,
  );
  expect(
    (await bi.sql('SELECT * FROM Moves ORDER BY id')).map((row) => ({ ...row, order_: Number(row.order_) })),
  ).toEqual(
    expected.map((row) => ({
      no: row.FBillNo,
      order_: Number(row.FQty),
      id: row.FSTKTRSOUTENTRY_FEntryID,
      fid: row.FID,
    })),
  );

  const printed = await world.reconfigure({
    strategies: copy.strategies({}, { columns: { FBillNo: { length: 400 } } }),
  });
  expect(printed).toContain('Alter the table transfer_out in bi');
  await until(async () => (await copy.differences()).length === 0);
  expect(
    await bi.sql("SELECT character_maximum_length AS n FROM information_schema.columns WHERE column_name = 'fbillno'"),
  ).toEqual([{ n: '400' }]);
});

test('a NUL is a dead letter that keeps its whole bill as it was, and holds up no other', async () => {
  const copy = await startCopy({ bills: 3 });
  const { world, bi } = copy;
  const bill = world.out.create({ lines: [{ FQty: '1' }, { FQty: '2' }] });
  await copy.goLive();
  world.out.editLine(bill.id, bill.lineIds[0], { FQty: '10' });
  world.out.editLine(bill.id, bill.lineIds[1], { FEntryNote: 'a\0b' });
  world.out.create();
  await copy.syncMirror();
  expect(
    await bi.sql(`SELECT fqty::int, fentrynote FROM transfer_out WHERE fid = ${bill.id} ORDER BY id`),
  ).toMatchObject([{ fqty: '1' }, { fqty: '2' }]);
  expect(await copy.differences()).toSatisfy((found) =>
    found.every((one) => bill.lineIds.some((id) => one.includes(id))),
  );
  expect(await world.ok('dead-letters', COPY)).toMatch(/fentrynote.*NUL/s);
  expect((await copy.attempt('verify')).verdict.outcome).toBe('unproven');

  world.out.editLine(bill.id, bill.lineIds[1], { FEntryNote: 'ab' });
  await copy.syncMirror();
  await copy.expectEqual();
  await world.ok('status', '--check');
});

test("a bill waits while it is not whole in the mirror, or while the table's own rules refuse it", async () => {
  const copy = await startCopy({ mirror: { columns: { FEntryNote: { type: 'text', length: 40 } } } });
  const { world, bi } = copy;
  await copy.goLive();
  await bi.sql('ALTER TABLE transfer_out ADD CONSTRAINT small CHECK (fqty <> 777777)');
  const half = world.out.create({ lines: [{ FQty: '1' }, { FEntryNote: 'x'.repeat(41) }] });
  const refused = world.out.create({ lines: [{ FQty: '1' }, { FQty: '777777' }] });
  world.out.create();
  await copy.syncMirror();
  await copy.expectEqual((row) => ![half.id, refused.id].includes(row.FID));
  const letters = await world.ok('dead-letters', COPY);
  expect(letters).toContain(`a dead letter in ${OUT}`);
  expect(letters).toContain('CHECK');

  await bi.sql('ALTER TABLE transfer_out DROP CONSTRAINT small');
  await copy.job('replay', '--dead-letters');
  await copy.expectEqual((row) => row.FID !== half.id);
});

test('verify finds every kind of difference, tells them from changes that wait, and reconcile repairs them', async () => {
  const copy = await startCopy();
  const { world, bi } = copy;
  const bill = world.out.create({ header: { FDate: '2021-05-06' }, lines: [{ FQty: '1' }, { FQty: '2' }] });
  await copy.goLive();
  // The mirror's job does not wake the copy this time.
  const move = (by) => world.sql(`UPDATE kdflow_strategy SET retired = ${by} WHERE name = '${COPY}'`);
  world.out.create({ lines: [{}] });
  await move(true);
  await world.job('sync');
  await move(false);
  expect(await copy.job('verify')).toMatchObject({ verdict: { outcome: 'equal' }, counts: { unsynced: 1 } });
  await copy.job('sync');

  await bi.sql(`UPDATE transfer_out SET fqty = 1.0000000001 WHERE id = ${bill.lineIds[0]};
    DELETE FROM transfer_out WHERE id = ${bill.lineIds[1]};
    INSERT INTO transfer_out (id, fid, fdate) VALUES (1, 1, '2021-05-31'), (2, 2, '2021-06-01'), (3, NULL, NULL)`);
  const damaged = await copy.versions();
  expect(await copy.attempt('verify')).toMatchObject({
    verdict: { outcome: 'differs' },
    counts: { different: 1, missing: 1, extra: 3 },
  });
  expect((await copy.attempt('verify', '--month', '2021-05')).counts).toEqual({
    read: 2,
    different: 1,
    missing: 1,
    extra: 2,
  });
  expect((await copy.attempt('verify', '--bill', bill.number)).counts).toEqual({ read: 2, different: 1, missing: 1 });
  expect((await copy.attempt('reconcile', '--dry-run')).notes.join()).toContain('would remove 3 rows');
  expect(await copy.versions()).toEqual(damaged);
  expect((await world.kdflow('status', '--check')).code).not.toBe(0);

  expect(await copy.job('reconcile')).toMatchObject({
    verdict: { outcome: 'equal' },
    counts: { written: 2, removed: 3 },
  });
  await copy.expectEqual();
  await world.ok('status', '--check');
});

test("a month's proof covers the copies and says so, but one that is down does not spoil it", async () => {
  const copy = await startCopy({ bills: 0 });
  const { world, bi } = copy;
  const [, june] = ['2021-05-06', '2021-06-01'].map((FDate) =>
    world.out.create({ header: { FDate }, lines: [{}, {}] }),
  );
  const prove = async () => (await world.kdflow('prove', OUT, '--month', '2021-05', '--json')).json;
  const saying = (outcome, words) => ({ verdict: { outcome }, notes: [`The copy of transfer_out in bi: ${words}.`] });
  await world.job('backfill');
  expect(await prove()).toMatchObject(saying('equal', 'not compared, since it has yet to be filled'));
  await copy.job('backfill');
  await bi.sql(`UPDATE transfer_out SET fqty = -1 WHERE fid = ${june.id}`);
  expect(await prove()).toMatchObject(saying('equal', 'equal to the hub, 2 rows compared'));

  await bi.sql(`UPDATE transfer_out SET fdate = '2021-05-31' WHERE fid = ${june.id}`);
  expect(await prove()).toMatchObject(saying('unproven', 'not equal to the hub, 4 rows compared, 1 bill wrong'));
  await world.ok('workbook', OUT, '--month', '2021-05', '--out', 'may.xlsx');
  expect(JSON.stringify((await openWorkbook(join(world.folder, 'may.xlsx'))).rows('Proof'))).toContain('1 bill wrong');

  await world.reconfigure({ connections: { bi: { type: 'postgres', url: `${bi.url}_gone` } } });
  expect(await prove()).toMatchObject(saying('equal', 'not compared, since it could not be read'));
});

describe('the guard', () => {
  const ORG = { from: 'transfer_out_some' };
  const views = (condition) => ({ views: { transfer_out_some: condition } });

  test('lets through what the mirror has removed, and holds what a new condition would remove', async () => {
    const copy = await startCopy({ copy: ORG, mirror: views('TRUE') });
    const { world } = copy;
    await copy.goLive();
    for (const id of world.out.ids().slice(0, 12)) world.out.delete(id);
    await world.job('sync', '--allow-deletes');
    await copy.job('sync');
    await copy.expectEqual(undefined, ORG.from);

    await world.reconfigure({ strategies: copy.strategies({}, views('FQty < 0')) });
    await copy.idle();
    expect((await copy.attempt('reconcile')).summary).toMatch(/Nothing was removed.*--allow-deletes/);
    await copy.expectEqual(undefined, ORG.from);
    await copy.job('reconcile', '--allow-deletes');
    await copy.expectEqual(() => false, ORG.from);
  });

  test("holds rows that someone took from the hub's table", async () => {
    const copy = await startCopy();
    const { world } = copy;
    await copy.goLive();
    for (const id of world.out.ids()) world.out.edit(id, { FNOTE: 'journalled' });
    await copy.syncMirror();
    await world.sql('TRUNCATE transfer_out');
    expect((await copy.attempt('reconcile')).summary).toContain('Nothing was removed');
    await copy.expectEqual();
    await copy.syncMirror();
    await world.ok('status', '--check');
  });
});

test('a table that is there is adopted, or refused with the fix', async () => {
  const columns = { line: 'id', bill: 'FID', qty: 'FQty', day: 'FDate', note: 'FNOTE' };
  const copy = await startCopy({ apply: false, worker: false, bills: 0, copy: { table: 'old', columns } });
  const { world, bi } = copy;
  const [fits, tooFine] = ['1.25', '1.255'].map((FQty) => world.out.create({ lines: [{ FQty }] }));
  await bi.sql('CREATE TABLE "Old" ("Line" bigint, bill int, qty float, day date, theirs text NOT NULL)');
  const { stderr } = await world.kdflow('apply');
  for (const words of ['Old.qty is double precision', 'line as its primary key', 'Old.theirs is NOT NULL'])
    expect(stderr).toContain(words);

  await bi.sql(`ALTER TABLE "Old" ADD PRIMARY KEY ("Line"), ALTER qty TYPE numeric(10,2), ALTER theirs SET DEFAULT '';
    INSERT INTO "Old" VALUES (${fits.lineIds[0]}, 5, 0, NULL, 'kept'), (1, 1, 0, NULL, 'not from Kingdee')`);
  expect(await world.ok('apply')).toContain('Adopt the table Old in bi');
  await world.work();
  await world.job('backfill');
  const checked = await world.ok('check', COPY);
  expect(checked).toMatch(/qty: has more than the column's 2 decimals.*Old took 1 real row/s);
  expect(await world.ok('preview', COPY)).toMatch(/1\.25\b.*2 decimals/s);
  expect((await copy.attempt('backfill')).summary).toContain('a table that kdflow did not create');
  await copy.job('backfill', '--allow-deletes');
  expect(await bi.sql('SELECT bill, qty, theirs FROM "Old"')).toEqual([{ bill: fits.id, qty: '1.25', theirs: 'kept' }]);
  expect(await world.ok('dead-letters', COPY)).toContain(tooFine.number);
});

test('check and apply name a privilege that the account lacks', async () => {
  const { world } = await startCopy({ apply: false, worker: false, url: (_, bi) => bi.userWith() });
  expect((await world.kdflow('check', COPY)).stdout).toContain('needs: CREATE ON SCHEMA public');
  expect((await world.kdflow('apply')).stderr).toContain('Nothing was changed');
});

test('a second MySQL and a SQL Server get the same rows', async ({ onTestFinished }) => {
  const [second, stores] = [await startDatabase(), await sqlServerFixture()];
  onTestFinished(stores.stop);
  const { type, host, port, user, password, database } = stores.connection;
  const copyTo = (to) => ({ kind: 'copy', from: OUT, to, columns: ['FQty', 'FNOTE'] });
  const world = await startWorld({
    bills: 5,
    connections: {
      second: { type: 'mysql', url: second.url },
      stores: { type, host, port, user, password, database, trustServerCertificate: true },
    },
    sections: { hub: 'warehouse' },
    strategies: { [OUT]: { use: OUT }, second: copyTo('second'), stores: copyTo('stores') },
  });
  await world.ok('backfill', '--all');
  const [first, last] = [world.out.ids()[0], world.out.ids().at(-1)];
  world.out.delete(first);
  world.out.edit(last, { FNOTE: '改 𠮷' });
  await world.job('sync');
  await world.ok('sync', 'second', 'stores');
  await world.ok('verify', 'second', 'stores');
  const expected = world.galaxy
    .rows('STK_TRANSFEROUT', ['FSTKTRSOUTENTRY_FEntryID', 'FQty', 'FNOTE'])
    .map((row) => [row.FSTKTRSOUTENTRY_FEntryID, Number(row.FQty), row.FNOTE?.trim() || null].join());
  for (const rows of [await second.sql('SELECT * FROM transfer_out'), await stores.rows('transfer_out')])
    expect(rows.map((row) => [row.id, Number(row.FQty), row.FNOTE].join()).sort()).toEqual(expected.sort());
});
