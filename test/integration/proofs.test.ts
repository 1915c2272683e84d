import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { findProof } from '../../activities/months/admin/index.js';
import { writeWorkbook } from '../../activities/months/workbook/index.js';
import { tidyHub } from '../../activities/hub/upkeep.js';
import { openHub } from '../../activities/hub/open.js';
import { ORDERS_PATH } from '../../sandbox/cosmic/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { cosmicConnection } from '../support/cosmic.js';
import { afterFetches } from '../support/direct.js';
import {
  addUp,
  dateBills,
  MARCH,
  openWorkbook,
  OUT_GROUPS,
  prove,
  totalsIn,
  transferTotals,
  units,
  withoutZeros,
} from '../support/workbook.js';
import { onTemporal, OUT, startWorld } from '../support/world.js';

const LONG_AGO = '2026-04-02T09:00:00';
const inMarch = (world, lines, header = {}, more = {}) =>
  world.out.create({
    status: 'C',
    stamp: LONG_AGO,
    header: { FDate: '2026-03-31T00:00:00', ...header },
    lines,
    ...more,
  });

function systemsOf(world) {
  const config = loadConfig(world.file, world.env);
  const hub = openHub(config);
  onTestFinished(() => hub.close());
  return { config, hub };
}

test('a month selects on the business date of both sides, and bad dates are refused', async () => {
  const world = await startWorld({ bills: 12 });
  const [left, stays] = dateBills(world.out, 6);
  const late = inMarch(world, 1, { FDate: '2026-03-31T23:59:59' });
  const april = inMarch(world, 1, { FDate: '2026-04-01T00:00:00' });
  await world.job('backfill');
  world.out.edit(left.id, { FDate: '2026-04-15T00:00:00' }, null);
  world.out.delete(late.id);
  world.out.delete(april.id);

  const { code, json } = await world.kdflow('verify', OUT, '--month', '2026年3月', '--json');
  expect([code, json.verdict.covered]).toEqual([1, 'bills dated in 2026-03 (by FDate)']);
  expect(json.counts).toMatchObject({ different: left.lineIds.length, extra: 1 });
  const second = await world.job('verify', '--dated-from', '2026/3/2', '--dated-to', '2026-03-02');
  expect(second.counts).toEqual({ read: stays.lineIds.length });

  await world.job('reconcile', '--month', '202603');
  expect((await world.compare()).differences).toEqual([`transfer_out has an extra row ${april.lineIds[0]}`]);

  const refusals = {
    'verify --month 2026-13': 'is not a month',
    'verify --month 2026-03 --from 2026-03-01': 'only one of',
    'verify --month 2026-03 --days 3': 'not both',
    'reconcile --dated-from 2026-03-02 --dated-to 2026-03-01': '"datedFrom" must come before',
    'prove --month 2026-03 --by FQtty': 'no column "FQtty"',
    'prove --month 2026-03 --out nowhere/march.xlsx': 'folder does not exist',
    'prove --month 2026-03 --out kdflow.yaml': 'ends in .xlsx',
    'workbook --month 2026-03 --out march.xlsx': 'no proof of 2026-03',
  };
  for (const [typed, said] of Object.entries(refusals)) {
    const [command, ...flags] = typed.split(' ');
    expect(await world.kdflow(command, OUT, ...flags), typed).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(said),
    });
  }
  expect(readdirSync(world.folder)).toEqual(['kdflow.yaml']);
});

test("an equal month has Kingdee's totals on both sides, and one digest however it was read", async () => {
  const world = await startWorld({ bills: 60 });
  const { out, hooks } = world;
  dateBills(out, 45);
  const unit = { 'FUnitID.FNumber': 'exact' };
  inMarch(
    world,
    [
      { ...unit, FQty: '0.1' },
      { ...unit, FQty: '0.2' },
    ],
    { 'FStockOrgID.FNumber': '001' },
  );
  inMarch(
    world,
    ['9007199254740993', '0.0000000001'].map((FQty) => ({ 'FUnitID.FNumber': 'long', FQty })),
  );
  // More totals than one stored piece of a bill holds.
  inMarch(
    world,
    Array.from({ length: 210 }, (_, line) => ({ 'FUnitID.FNumber': `unit-${line}` })),
  );
  inMarch(world, 2, {}, { status: 'Z' });
  out.void(inMarch(world, 2).id, LONG_AGO);
  const undated = inMarch(world, 1, { FDate: null });
  await world.job('backfill');

  const { code, json, book } = await prove(world, OUT);
  expect([code, book.names]).toEqual([0, ['Proof', 'Totals', 'Totals by group', 'Differences', 'Not compared']]);
  for (const side of ['Kingdee', 'Table']) {
    expect(totalsIn(book.list('Totals'), side)).toEqual(transferTotals(world, []));
    expect(totalsIn(book.list('Totals by group'), side, OUT_GROUPS)).toEqual(transferTotals(world));
  }
  const inUnit = (code) => book.list('Totals').find((row) => row['Unit or currency']?.startsWith(code));
  expect(inUnit('exact')).toMatchObject({ Kingdee: { number: '0.3' }, Difference: { number: '0' } });
  expect(inUnit('long').Table).toBe('9007199254740993.0000000001');
  expect(book.list('Totals by group').map((row) => Object.values(row)[1])).toContain('001');

  const rows = world.galaxy.rows('STK_TRANSFEROUT', ['FDate', 'FQty', 'FStockOrgID.FNumber'], (row) =>
    String(row.FDate).startsWith(MARCH),
  );
  const facts = book.facts();
  expect(book.rows('Proof').filter((row) => row[2]?.startsWith?.('unit-'))).toHaveLength(210);
  expect(book.verdict()).toMatch(/^Equal to Kingdee/);
  expect(facts).toMatchObject({ Form: 'STK_TRANSFEROUT', 'Proof id': json.job, Found: 'No differences' });
  expect(facts['Data centre']).toContain(world.galaxy.credentials.acctId);
  expect(facts['Kingdee user']).toContain(world.galaxy.credentials.username);
  expect(facts['Rows compared']).toMatch(new RegExp(`^${rows.length} rows`));
  expect(facts.Remarks).toContain('1 bill with no business date');
  expect(facts['Organisations seen'].split('; ').map((seen) => seen.split(' ')[0])).toEqual(
    [...new Set(rows.map((row) => row['FStockOrgID.FNumber']))].sort(),
  );

  // Small batches, each written twice; a stop half way; and a checkpoint that has not heard of what was written.
  world.configure({ erp: { pageSize: 20, sessions: 1 } });
  await world.work();
  out.edit(undated.id, { FNOTE: 'in no month' }, null);
  Object.assign(hooks, { twice: 'writeBatch', shouldStop: afterFetches(2) });
  const stopped = await world.kdflow(
    'prove',
    OUT,
    '--month',
    MARCH,
    '--by',
    'fmaterialid.fnumber，单据类型编码',
    '--no-sync',
    '--json',
  );
  expect(stopped.json.outcome).toBe('cancelled');
  hooks.twice = 'closePass';
  hooks.shouldStop = (checkpoint) => {
    checkpoint.scan.ranges = [{}];
    hooks.shouldStop = undefined;
  };
  const by = ['FMaterialID_FNumber', 'FBillTypeID_FNumber'];
  const again = await prove(world, OUT, '--by', by.join(), '--no-sync');
  expect([again.json.job, again.json.counts.read > rows.length]).toEqual([stopped.json.job, true]);
  expect(again.book.facts()['Digest (SHA-256)']).toBe(facts['Digest (SHA-256)']);
  expect(totalsIn(again.book.list('Totals by group'), 'Table', by)).toEqual(transferTotals(world, by));

  const systems = systemsOf(world);
  await tidyHub(systems.hub, systems.config);
  expect(await world.count('kdflow_proof_bill')).toBe(0);
  world.galaxy.stats.calls.length = 0;
  await world.ok('workbook', '--proof', json.job, '--out', 'again.xlsx');
  const fetched = await openWorkbook(join(world.folder, 'again.xlsx'));
  expect(fetched.names.map(fetched.rows)).toEqual(book.names.map(book.rows));
  expect(world.galaxy.stats.calls).toEqual([]);
});

test('every difference is listed with both values, and each side is totalled by its own', async () => {
  const world = await startWorld({ bills: 40 });
  const { out, sql } = world;
  dateBills(out, 30);
  const [moved, unaudited, gone] = [1, 2, 3].map((FQty) => inMarch(world, [{ FQty: String(FQty) }]));
  const big = inMarch(
    world,
    [{ id: '1234567890123456789', FQty: '7.5' }],
    { FNOTE: '=SUM(A1:A9)' },
    { id: '2234567890123456789' },
  );
  await world.job('backfill');
  const signed = transferTotals(world);
  const digest = (await prove(world, OUT)).book.facts()['Digest (SHA-256)'];

  out.edit(moved.id, { FDate: '2026-04-01T00:00:00' }, null);
  out.edit(unaudited.id, { FDocumentStatus: 'D' }, null);
  out.delete(gone.id);
  const missing = inMarch(world, [{ FQty: '4' }]);
  const odd = ' 001\n_x0041_\u0001<b> ';
  await sql('UPDATE transfer_out SET FNOTE = ? WHERE FID = 2234567890123456789', [odd]);
  await sql(
    "UPDATE transfer_out SET FEntryNote = 'edited', FLOT_FNumber = '007' WHERE FDate < '2026-03-29' AND FDate >= '2026-03-01'",
  );
  const [{ edited }] = await sql("SELECT COUNT(*) AS edited FROM transfer_out WHERE FEntryNote = 'edited'");

  const { code, json, book } = await prove(world, OUT, '--no-sync');
  const differences = book.list('Differences');
  const of = ({ number }) => differences.filter((row) => row.Bill === number);
  expect([code, json.verdict.outcome]).toEqual([1, 'differs']);
  expect(book.verdict()).toMatch(/^Differs from Kingdee/);
  expect(Number(edited)).toBeGreaterThan(40);
  expect(differences).toHaveLength(2 * edited + 5);
  expect(differences.filter((row) => row.Table === '007')).toHaveLength(Number(edited));
  expect(of(moved)).toMatchObject([
    { Column: 'FDate', Kingdee: new Date('2026-04-01Z'), Table: new Date('2026-03-31Z') },
  ]);
  expect(of(unaudited)).toMatchObject([
    { Field: '单据状态', Line: { number: '1' }, Kingdee: 'to audit again', Table: 'audited' },
  ]);
  expect(of(gone)).toMatchObject([{ What: 'only in the table', Kingdee: null, Table: { number: '3' } }]);
  expect(of(missing)).toMatchObject([{ What: 'only in Kingdee', Kingdee: { number: '4' }, Table: null }]);
  const [note] = of(big);
  expect(note).toMatchObject({ 'Bill id': big.id, 'Line id': '1234567890123456789', Kingdee: '=SUM(A1:A9)' });
  expect(note.Table).toBe(odd);

  const groups = book.list('Totals by group');
  expect(totalsIn(groups, 'Kingdee', OUT_GROUPS)).toEqual(transferTotals(world));
  expect(totalsIn(groups, 'Table', OUT_GROUPS)).toEqual(signed);
  expect(groups.map((row) => units(row.Difference))).toEqual(
    groups.map((row) => units(row.Table) - units(row.Kingdee)),
  );
  expect(book.facts()['Digest (SHA-256)']).not.toBe(digest);

  const systems = systemsOf(world);
  const proofs = [await findProof(systems, json.job)];
  const stream = new PassThrough();
  const [bytes] = await Promise.all([
    buffer(stream),
    writeWorkbook(systems, proofs, stream, { language: 'zh', mostRows: 51 }),
  ]);
  const chinese = await openWorkbook(bytes);
  const parts = chinese.names.filter((name) => name.startsWith('差异明细'));
  expect(parts).toHaveLength(Math.ceil(differences.length / 50));
  expect(parts.flatMap(chinese.list).map((row) => [row.单据编号, row.行号或项目, row.字段, row.列名])).toEqual(
    differences.map((row) => [row.Bill, row.Line, row.Field, undefined]),
  );
  expect(chinese.verdict()).toMatch(/^与金蝶不一致/);

  const broken = new Writable({ write: (_chunk, _encoding, done) => done(new Error('The reader has gone.')) });
  await expect(writeWorkbook(systems, proofs, broken)).rejects.toThrow('The reader has gone.');
  expect(chinese.list(parts[0]).concat(parts.slice(1).flatMap(chinese.list))).toContainEqual(
    expect.objectContaining({ 字段: '单据状态', 金蝶: '重新审核', 中间库: '已审核' }),
  );

  expect((await prove(world, OUT)).json.verdict.outcome).toBe('differs');
  const repaired = await prove(world, OUT, '--repair');
  expect([repaired.code, totalsIn(repaired.book.list('Totals'), 'Table')]).toEqual([0, transferTotals(world, [])]);
});

test('what a verify lets pass keeps a proof from being equal', async () => {
  const world = await startWorld({ bills: 8 });
  const { out } = world;
  const [first] = dateBills(out, 6);
  await world.job('backfill');
  async function unproven(...flags) {
    const { code, json, book } = await prove(world, OUT, ...flags);
    expect([code, json.verdict.outcome]).toEqual([1, 'unproven']);
    return book;
  }

  expect((await unproven('--month', '2062-03')).verdict()).toContain('Neither side has a bill');
  const empty = await prove(world, OUT, '--month', '2026-02', '--allow-empty');
  expect([empty.code, empty.book.facts().Remarks]).toEqual([0, expect.stringContaining('no bills')]);

  out.editLine(first.id, first.lineIds[0], { FQty: '12.5' }, world.galaxy.now(2000));
  await world.job('verify', '--month', MARCH);
  const waiting = await unproven('--no-sync');
  expect(waiting.list('Differences')).toContainEqual(
    expect.objectContaining({ Column: 'FQty', Kingdee: { number: '12.5' }, Remarks: 'changed since the last sync' }),
  );

  expect((await prove(world, OUT)).code).toBe(0);

  const tooFine = inMarch(world, [{ FQty: '1.00000000001' }], {}, { stamp: undefined });
  await world.job('sync');
  await world.ok('accept', OUT, '--all', '--note', 'a test bill');
  await world.job('verify', '--month', MARCH);
  const accepted = await unproven();
  expect(accepted.list('Not compared')).toMatchObject([
    {
      Bill: tooFine.number,
      Kingdee: { number: '1.00000000001' },
      Reason: expect.stringContaining('10 decimals'),
      Accepted: 'Yes: a test bill',
    },
  ]);
  expect(totalsIn(accepted.list('Totals'), 'Kingdee')).toEqual(transferTotals(world, []));

  out.delete(tooFine.id);
  await world.job('reconcile');
  out.hideFields(['FBaseQty']);
  expect((await unproven()).list('Not compared')).toMatchObject([
    { Column: 'FBaseQty', Reason: 'Kingdee no longer gives this field' },
  ]);
  expect((await world.kdflow('close', OUT, '--month', MARCH)).stderr).toContain('its last proof is unproven');
});

test("several strategies share a workbook: a header's amount counts once, and a line is in its own month", async () => {
  const fields = { qty: 'FQty', unit: 'FUnitId.FNumber', currency: 'FSettleCurrId.FNumber', status: 'FDocumentStatus' };
  const orders = { form: 'SAL_SaleOrder', billKey: 'FID', lineKey: 'FSaleOrderEntry_FEntryID', billNumber: 'FBillNo' };
  const decimal = (from) => ({ from, type: 'decimal' });
  const strategies = {
    // Its view reads a computed column, in another letter case than Kingdee's.
    deliveries: {
      ...{ ...orders, table: 'deliveries', businessDate: 'FDeliveryDate', header: ['FBillAllAmount'] },
      columns: {
        ...fields,
        qty: decimal('FQty'),
        whole: decimal('FBillAllAmount'),
        audited: { sql: "status = 'c'", type: 'boolean' },
      },
      views: { '{table}_counted': 'audited' },
      totals: { sums: { whole: ['currency'], qty: ['unit'] } },
    },
    plain: {
      ...{ ...orders, table: 'plain' },
      columns: {
        day: { from: 'FDate', type: 'date' },
        qty: decimal('FQty'),
        unit: fields.unit,
        amount: decimal('FAmount'),
      },
    },
    balances: { use: 'account-balances', model: { FACCTBOOKID: { FNumber: '001' } }, since: '2026-01' },
    'keep-alive': { use: 'keep-alive' },
  };
  const world = await startWorld({
    galaxy: { company: { orders: 0 }, data: { SAL_SaleOrder: { bills: 14 } } },
    strategies,
  });
  const form = world.galaxy.form('SAL_SaleOrder');
  for (const { id, lineIds } of dateBills(form, 10)) {
    for (const [at, line] of lineIds.entries())
      form.editLine(id, line, { FDeliveryDate: `2026-0${3 + (at % 2)}-09T00:00:00` }, null);
  }
  await world.ok('backfill', 'deliveries', 'plain');
  const keys = ['FID', 'FDate', 'FDeliveryDate', 'FBillAllAmount', ...Object.values(fields)];
  const rows = world.galaxy.rows('SAL_SaleOrder', keys);
  const expected = (month) =>
    addUp(
      rows.filter((row) => row.FDeliveryDate?.startsWith(month)),
      {
        group: (row) => [row.FDocumentStatus === 'C' ? 'Counted' : 'Not counted'],
        sums: (row) => [
          ['qty', row[fields.unit], row.FQty],
          ['whole', row[fields.currency], rows.find(({ FID }) => FID === row.FID) === row ? row.FBillAllAmount : null],
        ],
      },
    );

  const { code, book } = await prove(world, '--all');
  const of = (name) => book.list('Totals').filter((row) => row.Strategy === name);
  expect(book.names.slice(0, 3)).toEqual(['Proof', '1. deliveries', '2. plain']);
  expect([code, book.verdict(), book.verdict('2. plain')]).toEqual([
    1,
    expect.stringMatching(/^Unproven/),
    expect.stringMatching(/^Equal/),
  ]);
  expect(book.rows('Proof').find(([name]) => name === 'balances')).toContain('No proof');
  expect(book.rows('Proof').find(([name]) => name === 'keep-alive')[2]).toContain('Skipped');
  expect(totalsIn(of('deliveries'), 'Table')).toEqual(withoutZeros(expected(MARCH)));
  // It says nothing of totals, and has no currency, so its amounts are not added.
  expect(totalsIn(of('plain'), 'Kingdee')).toEqual(
    addUp(
      rows.filter((row) => row.FDate.startsWith(MARCH)),
      { group: () => ['All'], sums: (row) => [['qty', row[fields.unit], row.FQty]] },
    ),
  );
  const april = await prove(world, 'deliveries', '--month', '2026-04');
  expect(totalsIn(april.book.list('Totals'), 'Kingdee')).toEqual(withoutZeros(expected('2026-04')));

  // Kingdee has no value for a column of the user's own.
  await world.sql('ALTER TABLE plain ADD mine INT');
  await world.sql('UPDATE plain SET mine = FSaleOrderEntry_FEntryID % 2');
  strategies.plain.views = {
    '{table}_counted': "plain.mine = 1 AND day BETWEEN '2026-3-3' AND '2026-3-31' AND qty > 99.5",
  };
  await world.reconfigure({ strategies });
  const own = totalsIn((await prove(world, 'plain')).book.list('Totals'), 'Kingdee');
  expect(own['Counted|Lines|']).toBe(units(await world.count('plain_counted')));

  await world.ok('backfill', 'balances');
  const period = world.galaxy.company.periods.at(-2);
  const report = await prove(world, 'balances', '--month', period);
  const [{ lines }] = await world.sql('SELECT COUNT(*) AS `lines` FROM account_balance WHERE period = ?', [period]);
  expect([report.code, totalsIn(report.book.list('Totals'), 'Kingdee')['All|Rows|']]).toEqual([0, units(lines)]);
});

test("a month of Cosmic's bills is proved the same way", async () => {
  const { cosmic, connection } = await cosmicConnection({ orders: 5 });
  const [org, material, qty] = ['org_number', 'billentry.material_masterid_number', 'billentry.qty'];
  const orders = {
    ...{ from: 'cloud', path: ORDERS_PATH, table: 'order_line', lineKey: 'billentry.id', billNumber: 'billno' },
    columns: { org, material, bizdate: { from: 'bizdate', type: 'date' }, qty: { from: qty, type: 'decimal' } },
    totals: { sums: { qty: ['material'] } },
  };
  const world = await startWorld({ connections: { cloud: connection }, strategies: { orders } });
  for (const bizdate of ['2026-03-01', '2026-03-31', '2026-04-01']) cosmic.orders.create({ bizdate }, 3);
  await world.ok('backfill', 'orders');

  const { code, book } = await prove(world, 'orders');

  const rows = [...cosmic.orders.lines()].filter((row) => row.bizdate.startsWith(MARCH));
  const how = {
    group: (row) => ['All', row[org]],
    sums: (row) => [['qty', row[material], row[qty]]],
    bill: (row) => row.id,
  };
  expect([code, book.facts().Form]).toEqual([0, ORDERS_PATH]);
  expect(totalsIn(book.list('Totals by group'), 'Kingdee', ['org'])).toEqual(addUp(rows, how));
});

test('prove is a workflow type, whose history holds no value of a bill', async () => {
  const world = await onTemporal();
  const bill = inMarch(world, [{ FQty: '73519.25' }]);
  await world.job('backfill');
  world.out.editLine(bill.id, bill.lineIds[0], { FQty: '86420.75' }, null);

  const started = await world.start('prove', { strategy: OUT, month: 202603, by: ['FQty'] });
  const { cause } = await started.result().catch((error) => error);

  expect(cause).toMatchObject({ type: 'DifferencesFound', details: [{ kind: 'prove', counts: { different: 1 } }] });
  await world.ok('workbook', '--proof', cause.details[0].job, '--out', 'march.xlsx');
  const book = await openWorkbook(join(world.folder, 'march.xlsx'));
  expect(book.list('Differences')).toMatchObject([{ Kingdee: { number: '86420.75' }, Table: { number: '73519.25' } }]);
  const textsIn = (value) =>
    value instanceof Uint8Array
      ? [Buffer.from(value).toString()]
      : Object.values(Object(value) === value ? value : {}).flatMap(textsIn);
  const payloads = textsIn([await started.fetchHistory(), await world.owner().fetchHistory()]);
  expect(payloads.join()).toContain(bill.number);
  expect(payloads.join()).not.toMatch(/73519\.25|86420\.75/);
});
