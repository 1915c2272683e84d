import { expect, test } from 'vitest';
import { failureOf } from '../support/histories.js';
import { standInFixture } from '../support/sqlserver.js';
import { holdPagesAfter, OUT, startWorld, until } from '../support/world.js';
import { NUMBERS, ONLY_OUT, startWriteback } from '../support/writeback.js';

const undo = async (world, job, name = OUT) => (await world.kdflow('undo', name, job, '--yes', '--json')).json;
const cells = (world) => world.sql('SELECT *, ratio + 0e0 AS exact FROM transfer_out ORDER BY id');

test("it restores a table cell by cell, with the user's own columns", async () => {
  const world = await startWorld({ bills: 60 });
  const { galaxy, sql } = world;
  await world.job('backfill');
  await sql(`ALTER TABLE transfer_out ADD memo TEXT, ADD scan BLOB, ADD ratio FLOAT, ADD flags BIT(3), ADD doubled DECIMAL(40, 10) AS (FQty * 2),
    ADD touched TIMESTAMP(3) NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP(3)`);
  await sql(
    `UPDATE transfer_out SET memo = CONCAT('it''s \\\\ 𠮷 ', id), scan = UNHEX('00FF80'), ratio = id / 7, flags = b'101'`,
  );
  const before = await cells(world);

  for (let n = 0; n < 80; n++)
    galaxy.churn({ kinds: ['create', 'edit', 'editLine', 'addLine', 'removeLine', 'delete', 'unaudit'] });
  const { job } = await world.job('sync', '--allow-deletes');
  const after = await cells(world);
  expect(after).not.toEqual(before);

  const report = await undo(world, job);
  expect(report.leftAlone).toEqual([]);
  expect(await cells(world)).toEqual(before);
  expect((await world.kdflow('status', '--check')).code).toBe(1);
  expect(await sql('SELECT DISTINCT cause FROM kdflow_change WHERE job = ?', [report.job])).toEqual([
    { cause: 'undo' },
  ]);

  await undo(world, report.job);
  expect(await cells(world)).toEqual(after);
  await world.ok('resume', OUT, '--force');
  await world.job('reconcile');
  await world.ok('status', '--check');
});

test('it leaves alone, and lists, each bill that has changed since', async () => {
  const world = await startWorld({ bills: 20 });
  const { out, sql } = world;
  const [later, byHand, plain] = [1, 2, 3].map(() => out.create({ header: { FNOTE: 'first' }, lines: 2 }));
  await world.job('backfill');
  for (const { id } of [later, byHand, plain]) out.edit(id, { FNOTE: 'second' });
  const { job } = await world.job('sync');
  out.editLine(later.id, later.lineIds[0], { FQty: '77' }, null);
  const next = await world.job('reconcile');
  await sql("UPDATE transfer_out SET FNOTE = 'mine' WHERE id = ?", [byHand.lineIds[1]]);
  const notes = async () =>
    (await sql('SELECT FNOTE FROM transfer_out WHERE FID >= ? ORDER BY id', [later.id])).map(({ FNOTE }) => FNOTE);

  const shown = await world.ok('undo', OUT, job.toUpperCase());
  expect(shown).toMatch(/would put back 2 rows of 1 bill.*FNOTE: second → first/s);
  expect(shown).toMatch(
    new RegExp(`${later.number} +the job ${next.job} has changed it.*${byHand.number} +someone has changed it`, 's'),
  );
  expect(await notes()).not.toContain('first');

  await undo(world, job);
  expect(await notes()).toEqual(['second', 'second', 'second', 'mine', 'first', 'first']);
  expect(await world.kdflow('undo', OUT, '0'.repeat(12))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no changes on record'),
  });
});

test('a bill that MySQL refuses stays whole, and the bills beside it go back', async () => {
  const world = await startWorld();
  const { out, sql } = world;
  const bills = [1, 2, 3, 4, 5].map(() => out.create({ header: { FNOTE: 'first' }, lines: 3 }));
  await world.job('backfill');
  const rowsOf = (where) => sql(`SELECT * FROM transfer_out WHERE FID ${where} ${bills[3].id} ORDER BY id`);
  const others = await rowsOf('<>');
  for (const [at, { id, lineIds }] of bills.entries()) {
    out.editLine(id, lineIds[0], at % 2 ? { FQty: '77' } : { FBaseQty: '78' });
    out.removeLines(id, [lineIds[1]]);
    out.addLine(id);
  }
  const { job } = await world.job('sync', '--allow-deletes');
  const refused = await rowsOf('=');
  // The insert is the last of the bill's three statements.
  await sql(`CREATE TRIGGER refuse BEFORE INSERT ON transfer_out FOR EACH ROW
    IF NEW.FID = ${bills[3].id} THEN SIGNAL SQLSTATE '45000'; END IF`);
  expect((await undo(world, job)).leftAlone).toMatchObject([{ billNumber: bills[3].number }]);
  expect([await rowsOf('='), await rowsOf('<>')]).toEqual([refused, others]);
});

test('a wrong --allow-deletes is undone by its owner, which stops the running job and stays paused with the reason', async () => {
  const world = await startWorld({ bills: 30 });
  await world.job('backfill');
  const field = 'FStockOrgID.FNumber';
  world.out.hideBills({ field, value: world.galaxy.rows('STK_TRANSFEROUT', [field])[0][field] });
  const { job } = await world.job('reconcile', '--allow-deletes');
  expect((await world.compare()).differences).not.toEqual([]);
  await world.moveToTemporal();

  expect(await failureOf(await world.start('undo', { strategy: OUT, job }))).toContain('"yes" must be true');
  const unknown = await world.start('undo', { strategy: OUT, job: '0'.repeat(12), yes: true });
  expect(await failureOf(unknown)).toContain('no changes on record');
  expect((await world.status()).paused).toBeUndefined();
  const held = holdPagesAfter(world, 0);
  const verify = await world.start('verify', OUT);
  await until(() => held.reached);

  const report = await world.ok('undo', OUT, job, '--yes', '--json');
  held.open();
  await world.expectEqual();
  const [{ epoch, owner_state: state }] = await world.sql(
    'SELECT * FROM kdflow_epoch JOIN kdflow_strategy USING (strategy)',
  );
  expect(JSON.parse(state).position.epoch).toBe(Number(epoch));
  expect((await world.status()).paused.reason).toContain(`the job ${job} was undone`);
  expect((await world.runs())[0]).toMatchObject({ kind: 'undo', job: report.job, counts: { putBack: report.rows } });

  await verify.cancel();
  world.out.hideBills(undefined);
  await world.ok('resume', OUT);
  await world.job('reconcile');
  await world.ok('status', '--check');
});

test("a write-back's undo puts back only where its value stands, and never makes another's value kdflow's own", async () => {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, overwrite: true } });
  await world.addRows([1, 3, 4]);
  await world.addRows([2], 'THEIRS');
  const renumbered = world.bill(4);
  await world.job('backfill');
  const [, , third] = [1, 2, 3].map((key) => world.bill(key, { stamp: world.galaxy.now() }));
  world.out.edit(renumbered.id, { FBillNo: 'WRONG' });
  const { job } = await world.job('sync');
  await world.setRow(3, 'EDITED');

  const report = await undo(world, job, NUMBERS);
  expect(await world.filled()).toEqual({ 2: 'THEIRS', 3: 'EDITED', 4: renumbered.number });
  expect(report.leftAlone).toMatchObject([{ billNumber: third.number, leftAlone: 'the row 3 has changed since' }]);
  expect(
    (await world.sql('SELECT row_key FROM kdflow_ledger WHERE job = ? ORDER BY 1', [report.job])).map(
      ({ row_key }) => row_key,
    ),
  ).toEqual(['1', '2', '4']);

  expect(await world.ok('undo', NUMBERS, job, '--json')).toMatchObject({ bills: 0, leftAlone: report.leftAlone });

  world.setNumbers({ overwrite: false });
  await world.reconfigure({});
  await world.ok('resume', NUMBERS);
  await world.attempt('reconcile');
  expect(await world.filled()).toMatchObject({ 2: 'THEIRS', 3: 'EDITED', 4: 'WRONG' });
});

test('an undo that was interrupted is finished by the next, which knows its own work', async () => {
  const world = await startWorld({ bills: 5 });
  const { out, sql } = world;
  const bills = [1, 2, 3].map(() => out.create({ header: { FNOTE: 'first' }, lines: 2 }));
  await world.job('backfill');
  for (const { id } of bills) out.edit(id, { FNOTE: 'second' });
  const { job } = await world.job('sync');
  await sql(`CREATE TRIGGER refuse BEFORE UPDATE ON transfer_out FOR EACH ROW
    IF NEW.FID = ${bills[2].id} THEN SIGNAL SQLSTATE '45000'; END IF`);
  expect(await world.kdflow('undo', OUT, job, '--yes')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Put back 4 rows of 2 bills.*MySQL refuses it: a trigger/s),
  });
  await sql('DROP TRIGGER refuse');
  await sql("UPDATE transfer_out SET FNOTE = 'mine' WHERE id = ?", [bills[1].lineIds[0]]);

  const shown = await world.ok('undo', OUT, job);
  expect(shown).toMatch(/would put back 2 rows of 1 bill.*1 bill has been put back already/s);
  expect(shown).not.toContain('the job ');
  const { leftAlone } = await undo(world, job);
  expect(leftAlone).toMatchObject([
    { billNumber: bills[1].number, leftAlone: 'someone has changed it in MySQL since' },
  ]);
  expect(await sql("SELECT id FROM transfer_out WHERE FNOTE = 'second'")).toEqual([]);
});
