import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { pruneJournal } from '../../activities/journal/store.js';
import { openHub } from '../../activities/hub/open.js';
import { loadConfig } from '../../strategies/load/index.js';
import { openConsole } from '../support/console.js';
import {
  dateBills,
  MARCH,
  openWorkbook,
  prove,
  totalsIn,
  transferTotals,
  units,
  withoutZeros,
} from '../support/workbook.js';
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
  const [signed, signedWhole] = [transferTotals(world), transferTotals(world, [])];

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
  expect(listed.filter(({ minor }) => minor)).toMatchObject([{ bill: left.id, minor: 'remark' }]);
  const moved = { ...signed };
  for (const { counted, group, of, column, unit = {}, change } of listed.flatMap(({ effects }) => effects)) {
    const what = { bills: 'Bills', lines: 'Lines', sum: column }[of];
    const per = String(Object.values(unit)).replace(/,\w+$/, (direction) => direction.toLowerCase());
    const key = [counted ? 'Counted' : 'Not counted', ...Object.values(group), what, per].join('|');
    moved[key] = (moved[key] ?? 0n) + units(change);
  }
  expect(withoutZeros(moved)).toEqual(transferTotals(world));
  expect(listed.at(-1)).toMatchObject({ entries: [{ cause: 'repair', old: { FQty: '999' } }], effects: [] });

  const said = JSON.stringify(told());
  for (const { number } of [edited, deleted, added]) expect(said).toContain(number);
  expect(said).not.toMatch(/73519|private note/);
  expect((await world.status()).problems.join()).toContain('2026-03 is closed, and has 7 changes');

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
  expect([code, book.facts().Close]).toEqual([0, expect.stringContaining('7 changes after the close, 6 not yet')]);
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
  const [now, sums] = [transferTotals(world, []), {}];
  for (const key of new Set([...Object.keys(now), ...Object.keys(signedWhole)])) {
    if (!key.includes('|Bills|')) sums[key] = (now[key] ?? 0n) - (signedWhole[key] ?? 0n);
  }
  const at = book.rows('Proof').findIndex((row) => row[3] === 'Effect on the month');
  const [heading, ...below] = book.rows('Proof').slice(at);
  const rows = below.filter((row) => row[3]?.number);
  const onCover = rows.map((row) => Object.fromEntries(heading.slice(0, 4).map((name, column) => [name, row[column]])));
  expect(totalsIn(onCover, 'Effect on the month')).toEqual(withoutZeros(sums));
  const ofDeleted = book.list('Effect by bill').filter((row) => row.Bill === deleted.number);
  expect(ofDeleted.find((row) => row['Total of'] === 'Lines').Effect).toEqual({ number: `-${deleted.lineIds.length}` });
  await world.ok('workbook', '--proof', proof.job, '--out', 'signed.xlsx');
  expect((await openWorkbook(join(world.folder, 'signed.xlsx'))).names).not.toContain('Changes after close');

  await month('reopen', '--by', 'auditor');
  out.edit(edited.id, { FNOTE: 'after the reopening' });
  await world.job('sync');
  expect((await changes()).map(({ reopened }) => reopened.by)).toEqual(touched.map(() => 'auditor'));
  expect((await world.status()).problems).toEqual([]);
  expect(await month('acknowledge')).toMatchObject({ code: 2, stderr: expect.stringContaining('is not closed') });

  const afresh = await prove(world, OUT);
  expect(afresh.book.facts().Close).toMatch(/Reopened by auditor at [^.]+\.$/);
  expect(afresh.book.names).not.toContain('Changes after close');
  await month('close');
  expect(await changes()).toEqual([]);
  expect((await world.ok('months', '--json')).months).toMatchObject([{ changes: 0, isOutdated: false }]);
});

test('what moves no figure is listed apart and alarms nobody, and a change that became a dead letter says so', async () => {
  const world = await startWorld({
    galaxy: { data: { AR_receivable: { bills: 0 } } },
    strategies: { ar: { use: 'receivables' } },
  });
  const form = world.galaxy.form('AR_receivable');
  const header = { FDate: '2026-03-10T00:00:00', FSetAccountType: '1', FWrittenOffStatus: 'A' };
  const lines = Array.from({ length: 7 }, (_, line) => ({
    ...{ 'FMaterialID.FNumber': 'M-0001', 'FPriceUnitId.FNumber': `unit-${line}`, FAllAmountFor_D: `${line}000.1` },
  }));
  const [paid, saved, deleted, unfit, ...others] = Array.from({ length: 12 }, () =>
    form.create({ status: 'C', header, lines }),
  );
  await world.ok('backfill', 'ar');
  const month = (command, ...flags) => world.kdflow(command, 'ar', '--month', MARCH, ...flags);
  await month('prove');
  form.edit(saved.id, {});
  await world.ok('sync', 'ar');
  expect((await month('close')).code).toBe(0);

  world.galaxy.rename('material', 'M-0001', '新名称');
  form.edit(paid.id, { FWrittenOffStatus: 'C' });
  form.editLine(paid.id, paid.lineIds[0], { FReceiveAmount: '0.1' });
  form.edit(saved.id, {}, world.galaxy.now(2000));
  await world.ok('reconcile', 'ar');
  const [{ changes, renames }] = (await month('months', '--json')).json.months;
  expect(Object.fromEntries(changes.map(({ bill, minor }) => [bill, minor]))).toEqual({
    ...Object.fromEntries([deleted, unfit, ...others].map(({ id }) => [id, 'rename'])),
    ...{ [paid.id]: 'follow-up', [saved.id]: 'remark' },
  });
  expect(renames).toMatchObject([{ bills: 12, new: { FMaterialID_FName: '新名称' } }]);
  expect(world.notices.filter(({ event }) => event === 'closed-month')).toEqual([]);
  expect((await world.status('ar')).problems).toEqual([]);

  form.editLine(unfit.id, unfit.lineIds[0], { FAllAmountFor_D: '1.00000000001' });
  form.delete(deleted.id);
  await world.kdflow('sync', 'ar');
  const site = await openConsole(world);
  const { text } = await site.get(`/months/ar/${MARCH}?lang=zh`);
  expect(text).toMatch(new RegExp(`1 处变动无法写入中间库.*${unfit.number}`));
  // Once for the month, and once for the bill.
  expect(text.match(/ \/ 业务应收 [^/]*价税合计 -21,000\.70/g)).toHaveLength(2);
  expect(text.match(/→ 新名称/g)).toHaveLength(1);
  expect(text).toContain('未核销 → 完全核销');

  const { book } = await prove(world, 'ar', '--language', 'zh');
  expect(book.facts()).toMatchObject({
    业务对象: '应收单',
    计入条件: expect.stringMatching(/^单据状态为“已审核”，作废状态不是“已作废”[^A-Z]*$/),
  });
  expect(book.list('不影响数字的变动').filter((row) => row.新值 === '新名称')).toHaveLength(1);
  expect(book.list('结账后变动').map((row) => row.单据编号)).not.toContain(paid.number);
});

test('a close is refused while a proof of the month waits, and warns if the month is not over', async () => {
  const world = await startWorld({ bills: 0 });
  const stamp = world.galaxy.now();
  const month = (command, ...flags) => world.kdflow(command, OUT, '--month', stamp.slice(0, 7), ...flags);
  world.out.create({ header: { FDate: stamp } });
  await world.job('backfill');
  await month('prove');
  let during;
  world.hooks.beforeActivity = async (name) => void (name === 'fetchBatch' && (during ??= await month('close')));
  await month('prove');
  world.hooks.beforeActivity = undefined;
  expect(during).toMatchObject({ code: 1, stderr: expect.stringContaining('a proof of it is under way') });
  expect(await month('close')).toMatchObject({ code: 0, stderr: expect.stringContaining('is not over') });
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
