import { expect, test } from 'vitest';
import { sqlServerFixture } from '../support/sqlserver.js';
import { HOUR, letter, NUMBERS, ONLY_OUT, range, startWriteback, TABLES } from '../support/writeback.js';

test('only audited bills reach their one row, and every other case is a dead letter until it is repaired', async () => {
  const world = await startWriteback(await sqlServerFixture(), {
    numbers: ONLY_OUT,
    columns: { FID: { type: 'bigint' }, F_CDPS_INTEGRATIONNO: { type: 'varchar(24)' } },
  });
  const { bill, out, galaxy } = world;
  const numbered = (key, FBillNo) => bill(key, { header: { FBillNo } });
  await world.addRows([...range(1, 14), 14, 15, 16, 17, 18, 99]);
  await world.addRows([20], 'THEIRS');
  await world.addRows([21], 'ALREADY');
  const plain = bill(1);
  const [, , submitted] = (['Z', 'A', 'B', 'D'] as const).map((status, n) => bill(2 + n, { status }));
  out.void(bill(6).id);
  bill(7, { stamp: galaxy.now(-31 * 24 * HOUR) });
  const odd = `调拨'; --"单`;
  numbered(8, odd);
  numbered(9, '十三个汉字要占二十六个字节');
  numbered(10, 'FB😀');
  numbered(11, ' ');
  const [twin, voidedLater] = [bill(12), bill('012')];
  bill(13);
  bill(13, { stamp: galaxy.now(-90 * 24 * HOUR) });
  bill(14);
  bill(' ');
  bill('0 OR 1=1');
  const early = bill(19);
  const conflicting = bill(20);
  numbered(21, 'ALREADY');

  const backfill = await world.job('backfill');

  const filled = { 1: plain.number, 8: odd, 20: 'THEIRS', 21: 'ALREADY' };
  expect(await world.filled()).toEqual(filled);
  expect(backfill.counts).toMatchObject({ written: 2, newDeadLetters: 9, newConflicts: 1 });
  expect(await world.letters()).toEqual([
    letter(' rejected', 'F_CDPS_SID is blank'),
    letter('0 OR 1=1 rejected', 'not a whole number'),
    letter('9 rejected', 'takes 26 bytes'),
    letter('10 rejected', 'cannot hold'),
    letter('11 rejected', 'FBillNo is blank'),
    letter('12 rejected', 'another audited bill'),
    letter('12 rejected', 'another audited bill'),
    letter('13 rejected', 'another audited bill'),
    letter('14 rejected', 'several rows'),
    letter('19 no-row-yet'),
    letter('20 conflict'),
  ]);

  out.audit(submitted.id);
  await world.addRows([19]);
  out.void(voidedLater.id);
  bill('01', { stamp: galaxy.now() });
  expect((await world.job('sync')).counts).toMatchObject({ written: 3, newDeadLetters: 1 });
  Object.assign(filled, { 4: submitted.number, 12: twin.number, 19: early.number });
  expect(await world.filled()).toEqual(filled);
  expect((await world.letters()).filter((line) => /^(1|12|19) /.test(line))).toEqual([
    letter('1 rejected', 'another audited bill'),
  ]);

  await world.setRow(20, '');
  await world.setRow(1, null);
  await world.setRow(8, null);
  await world.job('replay', '--dead-letters');
  await world.job('replay', '--bill', odd);
  expect(await world.filled()).toEqual({ ...filled, 1: undefined, 20: conflicting.number });
  expect(await world.ledger()).toEqual([
    [1, null, plain.number],
    [4, null, submitted.number],
    [8, null, odd],
    [8, null, odd],
    [12, null, twin.number],
    [19, null, early.number],
    [20, '', conflicting.number],
  ]);
  expect((await world.status(NUMBERS)).phase).toBe('live');
});

test('verify shows what changed after a write-back, and the nightly pass repairs or lists it', async () => {
  const world = await startWriteback(await sqlServerFixture(), { numbers: ONLY_OUT });
  const { out, galaxy } = world;
  await world.addRows(range(1, 12));
  const bills = range(1, 9).map((key) => world.bill(key));
  const [blanked, altered, unaudited, voided, deleted, renumbered, moved, reissued, unkeyed] = bills;
  await world.job('backfill');

  await world.setRow(1, null);
  await world.setRow(2, 'THEIRS');
  out.unaudit(unaudited.id);
  out.void(voided.id);
  out.delete(deleted.id);
  out.edit(renumbered.id, { FBillNo: 'RENUMBERED' }, null);
  out.edit(moved.id, { F_CDPS_SID: '10' }, null);
  out.void(reissued.id);
  const successor = world.bill(8);
  out.edit(unkeyed.id, { F_CDPS_SID: ' ' }, null);
  const recent = world.bill(11, { stamp: galaxy.now() });
  const before = await world.filled();
  const verify = await world.attempt('verify');
  expect(verify.code).toBe(1);
  expect(verify.json.counts).toMatchObject({ missing: 3, different: 3, extra: 5, unsynced: 1 });
  expect(verify.json.differences).toContainEqual(
    expect.objectContaining({ kind: 'different', rowKey: '2', kingdee: altered.number, target: 'THEIRS' }),
  );
  expect(await world.filled()).toEqual(before);
  expect(await world.letters()).toEqual([]);

  const { json: nightly } = await world.attempt('reconcile');
  expect(nightly.verdict.outcome).toBe('unproven');
  expect(nightly.counts).toMatchObject({ written: 5, removed: 1, newConflicts: 1, newWithdrawn: 4 });
  const repaired = { 1: blanked.number, 6: 'RENUMBERED', 7: undefined, 8: successor.number };
  expect(await world.filled()).toEqual({ ...before, ...repaired, 10: moved.number, 11: recent.number });
  expect(await world.letters()).toEqual([
    letter(' rejected'),
    letter('2 conflict'),
    ...[3, 4, 5].map((key) => letter(`${key} withdrawn`, 'un-audited')),
    letter('9 withdrawn', 'no longer names'),
  ]);
  expect(await world.attempt('verify')).toMatchObject({ code: 1, json: { verdict: { outcome: 'unproven' } } });
  await world.ok('accept', NUMBERS, '--all');
  expect((await world.job('verify')).counts).toEqual({ read: 7, rejected: 6, accepted: 6 });

  out.audit(unaudited.id);
  await world.setRow(4, null);
  await world.job('reconcile');
  expect((await world.letters()).filter((line) => line.includes('withdrawn'))).toEqual([
    letter('5 withdrawn'),
    letter('9 withdrawn'),
  ]);
  expect((await world.ledger()).filter(([, old]) => old !== null)).toEqual([
    [6, renumbered.number, 'RENUMBERED'],
    [7, moved.number, null],
    [8, reissued.number, successor.number],
  ]);
});

test("overwrite replaces other people's values, and clear blanks only kdflow's own, under the guard", async () => {
  const numbers = { ...ONLY_OUT, overwrite: true, onWithdrawn: 'clear' };
  const world = await startWriteback(await sqlServerFixture(), { numbers });
  const { out, galaxy } = world;
  await world.addRows([1], 'THEIRS');
  await world.addRows(range(2, 119));
  await world.addRows([1], null, TABLES.in);
  const bills = range(1, 120).map((key) => world.bill(key));
  await world.job('backfill');
  const all = Object.fromEntries(bills.map(({ number }, n) => [n + 1, number]));
  expect(await world.filled()).toEqual(all);
  expect((await world.ledger())[0]).toEqual([1, 'THEIRS', bills[0].number]);

  galaxy.plant({ kind: 'empty' });
  expect((await world.attempt('reconcile')).json.summary).toMatch(/no rows at all.* lost permission/);
  expect(await world.letters()).toEqual([]);
  galaxy.clearFaults();

  out.unaudit(bills[1].id);
  out.unaudit(bills[2].id);
  await world.setRow(3, 'THEIRS');
  expect((await world.job('reconcile')).counts).toMatchObject({ removed: 1 });
  const afterOne = { ...all, 2: undefined, 3: 'THEIRS' };
  expect(await world.filled()).toEqual(afterOne);
  expect(await world.letters()).toEqual([]);

  for (const { id } of bills.slice(10)) out.void(id);
  expect((await world.attempt('reconcile')).json.summary).toMatch(/Nothing was removed: 110 of 118/);
  expect(await world.filled()).toEqual(afterOne);
  expect(await world.letters()).toHaveLength(110);
  expect((await world.attempt('verify')).json).toMatchObject({
    verdict: { outcome: 'differs' },
    counts: { extra: 110 },
  });

  await world.job('reconcile', '--allow-deletes');
  expect(await world.filled()).toEqual(Object.fromEntries(Object.entries(afterOne).slice(0, 10)));
  expect(await world.letters()).toEqual([]);
  expect((await world.ledger()).filter(([, , value]) => value === null)).toHaveLength(111);
  expect(await world.filled(TABLES.in)).toEqual({});
});
