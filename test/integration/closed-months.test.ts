import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { pruneJournal } from '../../activities/journal/store.js';
import { openHub } from '../../activities/systems.js';
import { loadConfig } from '../../strategies/load/index.js';
import { dateBills, MARCH, openWorkbook, prove, transferTotals, units, withoutZeros } from '../support/workbook.js';
import { OUT, startWorld } from '../support/world.js';

async function setUp() {
  const world = await startWorld({ bills: 14 });
  const bills = dateBills(world.out, 10);
  for (const { id } of bills) world.out.edit(id, { FDocumentStatus: 'C', FCancelStatus: 'A' }, null);
  await world.job('backfill');
  const month = (command, ...flags) => world.kdflow(command, OUT, '--month', MARCH, ...flags);
  return {
    ...{ world, bills, month },
    changes: async () => (await month('months', '--json')).json.months[0].changes,
    told: () => world.notices.filter(({ event }) => event === 'closed-month'),
  };
}

test('a closed month is still mirrored, and each change is told, and listed with its effect on the totals', async () => {
  const { world, bills, month, changes, told } = await setUp();
  const { out } = world;
  const [edited, unaudited, deleted, left, byHand] = bills;
  const [came, elsewhere] = out.ids().slice(10).map(out.bill);
  expect(await month('close')).toMatchObject({ code: 1, stderr: expect.stringContaining('it has no proof') });
  await month('prove');
  out.editLine(edited.id, edited.lineIds[0], { FQty: '100' });
  await world.job('sync');
  expect((await month('close')).stderr).toContain(`${edited.number} changed after its last proof`);

  const { json: proof } = await month('prove', '--json');
  out.edit(elsewhere.id, { FNOTE: 'another month' });
  await world.job('sync');
  expect((await month('close', '--by', '会计主管')).stdout).toContain(`is closed, on the proof ${proof.job}`);
  expect((await month('close')).stdout).toContain('was closed already, by 会计主管');
  const signed = transferTotals(world);

  out.editLine(edited.id, edited.lineIds[0], { FQty: '73519.25', FEntryNote: 'a private note' });
  out.unaudit(unaudited.id);
  out.delete(deleted.id);
  out.edit(left.id, { FDate: '2026-04-01T00:00:00' });
  out.edit(came.id, { FDate: '2026-03-15T00:00:00' });
  out.edit(elsewhere.id, { FNOTE: 'still another month' });
  const added = out.create({ status: 'C', header: { FDate: '2026-03-20T00:00:00' }, lines: 2 });
  await world.job('sync');
  out.edit(left.id, { FNOTE: 'it was in March' });
  await world.job('sync');
  await world.sql('UPDATE transfer_out SET FQty = 999 WHERE id = ?', [byHand.lineIds[0]]);
  await world.job('reconcile');
  await world.expectEqual();

  const listed = await changes();
  const touched = [edited, unaudited, deleted, left, left, came, added, byHand];
  expect(listed.map(({ bill }) => bill).sort()).toEqual(touched.map(({ id }) => id).sort());
  const moved = { ...signed };
  for (const { counted, group, of, column, unit = {}, change } of listed.flatMap(({ effects }) => effects)) {
    const what = { bills: 'Bills', lines: 'Lines', sum: column }[of];
    const key = [counted ? 'Counted' : 'Not counted', ...Object.values(group), what, Object.values(unit)].join('|');
    moved[key] = (moved[key] ?? 0n) + units(change);
  }
  expect(withoutZeros(moved)).toEqual(transferTotals(world));
  expect(listed.at(-1)).toMatchObject({ entries: [{ cause: 'repair', old: { FQty: '999' } }], effects: [] });

  const said = JSON.stringify(told());
  for (const { number } of [edited, deleted, added]) expect(said).toContain(number);
  expect(said).not.toMatch(/73519|private note/);
  expect((await world.status()).problems.join()).toContain('2026-03 is closed, and has 8 changes');

  const hub = openHub(loadConfig(world.file, world.env));
  onTestFinished(() => hub.close());
  await pruneJournal(hub, `${world.queue}-${OUT}`, -5000, Number.MAX_SAFE_INTEGER);
  expect(await world.count('kdflow_change')).toBe(0);
  const [row] = await world.sql('SELECT * FROM kdflow_closed_month_change WHERE row_key = ?', [edited.lineIds[0]]);
  expect([JSON.parse(row.old_values).FQty, JSON.parse(row.new_values).FQty, row.closed_by]).toEqual([
    '100',
    '73519.25',
    '会计主管',
  ]);
  const [{ sum }] = await world.sql(
    "SELECT SUM(amount) AS sum FROM kdflow_closed_month_effect WHERE total_of = 'sum' AND bill = ?",
    [edited.id],
  );
  expect(Number(sum)).toBe(73419.25);
  expect((await month('months')).stdout).toContain('FQty 100 -> 73519.25');

  const acknowledged = await month(
    'acknowledge',
    '--bill',
    edited.number.toLowerCase(),
    '--by',
    'Li',
    '--note',
    'agreed',
  );
  expect(acknowledged.stdout).toContain('1 change to 2026-03 acknowledged');
  const { code, book } = await prove(world, OUT);
  expect([code, book.facts().Close]).toEqual([0, expect.stringContaining('8 changes after the close, 7 not yet')]);
  expect(
    book.list('Changes after close').find((cell) => cell.Bill === edited.number && cell.Column === 'FQty'),
  ).toMatchObject({
    'Old value': { number: '100' },
    'New value': { number: '73519.25' },
    Acknowledged: expect.stringMatching(/^Li, .* agreed$/),
  });
  expect(book.list('Effect on totals').filter((effect) => effect.Bill === edited.number)).toMatchObject([
    { Effect: { number: '73419.25' } },
  ]);
  await world.ok('workbook', '--proof', proof.job, '--out', 'signed.xlsx');
  expect((await openWorkbook(join(world.folder, 'signed.xlsx'))).names).not.toContain('Changes after close');

  await month('reopen', '--by', 'auditor');
  out.edit(edited.id, { FNOTE: 'after the reopening' });
  await world.job('sync');
  expect((await changes()).map(({ reopened }) => reopened.by)).toEqual(touched.map(() => 'auditor'));
  expect((await world.status()).problems).toEqual([]);
  expect(await month('acknowledge')).toMatchObject({ code: 2, stderr: expect.stringContaining('is not closed') });
});

test("an undo outlasts the journal's retention, and a table that changes with no journal is reported", async () => {
  const { world, bills, month, changes, told } = await setUp();
  const [bill] = bills;
  world.out.editLine(bill.id, bill.lineIds[0], { FQty: '5' });
  const { job } = await world.job('sync');
  await month('prove');
  await month('close');

  await world.ok('undo', OUT, job, '--yes');
  const hub = openHub(loadConfig(world.file, world.env));
  onTestFinished(() => hub.close());
  await pruneJournal(hub, `${world.queue}-${OUT}`, -5000, Number.MAX_SAFE_INTEGER);
  const [undone] = await changes();
  expect(undone).toMatchObject({
    bill: bill.id,
    entries: expect.arrayContaining([expect.objectContaining({ cause: 'undo' })]),
  });

  await world.reconfigure({ out: { journal: false } });
  await world.ok('resume', OUT);
  for (const FNOTE of ['one', 'two']) {
    world.out.edit(bill.id, { FNOTE });
    await world.job('sync');
  }
  expect((await changes()).map(({ bill }) => bill)).toEqual([bill.id, null]);
  expect(told().map(({ message }) => message)).toEqual([
    expect.stringContaining(bill.number),
    expect.stringContaining('no record'),
  ]);
  await month('acknowledge', '--up-to', String(undone.id));
  expect((await world.ok('months', '--json')).months).toMatchObject([{ month: MARCH, changes: 2, waiting: 1 }]);
});
