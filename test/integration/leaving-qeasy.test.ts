// A scheme is imported, loaded, and compared with the table that it filled.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { batch, fillOldTable, scheme, SINCE_LAST_SYNC, source, sourceByProperties } from '../support/qeasy.js';
import { openWorkbook, units, withoutZeros } from '../support/workbook.js';
import { startWorld } from '../support/world.js';

const FORM = 'SAL_OUTSTOCK';
const COLUMNS = {
  line_id: ['FEntity_FEntryID', 'VARCHAR(30)'],
  bill_id: ['FID', 'INT'],
  bill_no: ['FBillNo', 'VARCHAR(30)'],
  day: ['FDate', 'VARCHAR(30)'],
  status: ['FDocumentStatus', 'CHAR(1)'],
  org: ['FStockOrgId.FNumber', 'VARCHAR(30)'],
  audited_at: ['FApproveDate', 'DATETIME'],
  source_no: ['FSrcBillNo', 'VARCHAR(12)'],
  currency: ['FSettleCurrId.FNumber', 'VARCHAR(30)'],
  qty: ['FRealQty', 'VARCHAR(30)'],
  price: ['FPrice', 'FLOAT'],
  amount: ['FAllAmount', 'DOUBLE'],
};
const FIELDS = Object.values(COLUMNS).map(([field]) => field);
const isAudited = (row) => row.FDocumentStatus === 'C';

/** 24 audited bills of two lines, in three months and two currencies. */
async function tenant(strategies = {}) {
  const world = await startWorld({
    strategies,
    apply: false,
    worker: false,
    galaxy: { data: { [FORM]: { bills: 0 } } },
  });
  const form = world.galaxy.form(FORM);
  let count = 0;
  function create(status = 'C', header = {}) {
    const n = count++;
    const line = (qty) => ({
      FRealQty: `${qty}.5`,
      FPrice: '19.99',
      FAllAmount: `${1000 * n + qty}.1`,
      FSrcBillNo: ' ',
    });
    const own = { FDate: `2026-0${(n % 3) + 1}-15T00:00:00`, 'FSettleCurrId.FNumber': n % 2 ? 'PRE007' : 'PRE001' };
    const stamp = '2026-04-01T08:00:00.647';
    return form.create({
      status,
      stamp,
      header: { ...own, 'FStockOrgId.FNumber': '100', ...header },
      lines: [line(1), line(2)],
    });
  }
  const bills = Array.from({ length: 24 }, () => create());
  async function load(given) {
    await world.reconfigure({ strategies: given });
    await world.ok('backfill', '--all');
  }
  const compare = (name, ...flags) => world.kdflow('compare', name, '--table', 'old_sales', '--json', ...flags);
  return { ...world, form, bills, create, load, compare };
}

function amountsOf(rows, [month, currency, amount]) {
  const totals = {};
  for (const row of rows) {
    const key = `${row[month].slice(0, 7)} ${row[currency]}`;
    totals[key] = (totals[key] ?? 0n) + units(row[amount]);
  }
  return totals;
}

const reported = (totals, side, of = 'amount') =>
  withoutZeros(
    Object.fromEntries(
      totals
        .filter((total) => total.of === of && total.month !== 'all' && total.counted)
        .map((total) => [`${total.month} ${Object.values(total.unit)}`, units(total[side])]),
    ),
  );

test('an imported scheme is compared with a table in which every kind of difference was planted', async () => {
  const world = await tenant();
  const { form, bills, create, sql, galaxy } = world;
  const values = Object.entries(COLUMNS).map(([name, [field]]) => [name, `{{${field.replaceAll('.', '_')}}}`]);
  const filter = `${SINCE_LAST_SYNC} and FStockOrgId.FNumber = '100'`;
  const json = scheme(source(FORM, FIELDS, filter), batch('old_sales', Object.fromEntries(values)));
  writeFileSync(join(world.folder, 'sales.json'), JSON.stringify(json));
  const { strategies } = parse(await world.ok('import', 'sales.json'));
  const both = {
    'old-sales': { ...strategies['old-sales'], schedule: 'manual' },
    all: { ...strategies['old-sales'], schedule: 'manual', table: 'all_sales', filter: null },
  };
  await world.load(both);
  await fillOldTable(world, 'old_sales', FORM, COLUMNS);

  // Floats, spaces, lost milliseconds and numbers as text are no differences.
  const clean = await world.compare('old-sales');
  expect(clean).toMatchObject({ code: 0, json: { outcome: 'equal', rows: { old: 48, equal: 48 } } });
  expect(Object.fromEntries(clean.json.columns.map(({ old, habits }) => [old, habits]))).toMatchObject({
    ...{ audited_at: { milliseconds: 48 }, source_no: { blank: 48 }, qty: { spelling: 48 } },
  });

  form.delete(bills[0].id);
  form.removeLines(bills[1].id, [bills[1].lineIds[0]]);
  form.unaudit(bills[2].id);
  form.editLine(bills[3].id, bills[3].lineIds[1], { FAllAmount: '3002.11' });
  form.edit(bills[4].id, { FDate: '2026-03-31T00:00:00' });
  form.edit(bills[5].id, { 'FStockOrgId.FNumber': '101' });
  form.editLine(bills[6].id, bills[6].lineIds[0], { FSrcBillNo: 'XSDD-0000000001' });
  await sql('UPDATE old_sales SET source_no = ? WHERE line_id = ?', ['XSDD-0000000', bills[6].lineIds[0]]);
  // The first copy of this line is stale, and the second is right.
  await sql('INSERT INTO old_sales SELECT * FROM old_sales WHERE line_id = ?', [bills[7].lineIds[0]]);
  await sql('UPDATE old_sales SET amount = 1 WHERE line_id = ? LIMIT 1', [bills[7].lineIds[0]]);
  await sql("INSERT INTO old_sales (line_id, day, status, currency) VALUES ('0', '2026-01-02', 'C', 'PRE001')");
  const missed = create();
  create('A');
  create('C', { 'FStockOrgId.FNumber': '102' });
  await world.ok('reconcile', '--all', '--allow-deletes');

  const state = async () => [await sql('CHECKSUM TABLE old_sales'), await sql('SHOW CREATE TABLE old_sales')];
  const before = await state();
  const errors = { deleted: 3, unaudited: 2, stale: 3, repeated: 1, neverLoaded: 2, leftFilter: 2, cut: 1, noKey: 1 };
  const own = await world.compare('old-sales', '--out', 'old.xlsx');
  const wider = await world.compare('all', '--filter', filter);
  expect([own.code, own.json.found]).toEqual([1, errors]);
  expect([wider.code, wider.json.found]).toEqual([1, { ...errors, outsideOldFilter: 4 }]);
  expect(await state()).toEqual(before);

  const right = galaxy.rows(FORM, FIELDS, (row) => isAudited(row) && row['FStockOrgId.FNumber'] === '100');
  const old = await sql('SELECT day, currency, CAST(COALESCE(amount, 0) AS DECIMAL(20, 4)) AS amount FROM old_sales');
  for (const { json } of [own, wider]) {
    expect(reported(json.totals, 'kingdee')).toEqual(
      amountsOf(right, ['FDate', 'FSettleCurrId.FNumber', 'FAllAmount']),
    );
    expect(reported(json.totals, 'old')).toEqual(amountsOf(old, ['day', 'currency', 'amount']));
  }

  const book = await openWorkbook(join(world.folder, 'old.xlsx'));
  expect(book.verdict()).toMatch(/differs from Kingdee: .* 50 rows, and 37 of them agree.* off in 3 of 3 months/);
  // January's deliveries in dollars: one cent is stale.
  const january = book
    .rows('Comparison')
    .find(([of, unit, month]) => /amount/.test(of) && /PRE007/.test(unit) && month === '2026-01');
  expect(january[5]).toEqual({ number: '-0.01' });
  const billsOf = (reason) => [
    ...new Set(book.list('Differences').flatMap((row) => (row.Reason === reason ? row.Bill : []))),
  ];
  expect(
    ['Deleted in Kingdee', 'Un-audited or voided', 'Stale value', 'Repeated', 'Never loaded'].map(billsOf),
  ).toEqual(
    [[bills[0], bills[1]], [bills[2]], [bills[3], bills[4]], [bills[7]], [missed]].map((some) =>
      some.map(({ number }) => number),
    ),
  );
});

test('a built-in is compared by a mapping, with a table that has no status and no currency', async () => {
  const world = await tenant();
  const { form, bills, create, sql } = world;
  const columns = { line: COLUMNS.line_id, FBILLNO: COLUMNS.bill_no, FDate: COLUMNS.day, 价税合计: COLUMNS.amount };
  await fillOldTable(world, 'old_sales', FORM, columns);
  await sql('ALTER TABLE old_sales ADD FID INT AUTO_INCREMENT PRIMARY KEY');
  form.unaudit(bills[0].id);
  form.delete(bills[1].id);
  create('A');
  create();
  for (let more = 3; more--;) create('C', { 'FStockOrgId.FNumber': '102' });
  const unloaded = await world.kdflow('compare', 'sales', '--table', 'old_sales');
  await world.load({
    sales: { use: 'sales-deliveries' },
    recent: { use: 'sales-deliveries', table: 'r', since: '2026-02-01' },
  });

  expect(unloaded.code).toBe(2);
  expect((await world.compare('sales')).stderr).toContain('--map OLD=FEntity_FEntryID');
  expect((await world.compare('sales', '--key', 'FBILLNO')).stderr).toContain('Add a column to --key');
  const map = ['--map', 'line=FEntity_FEntryID'];
  const { json } = await world.compare('sales', ...map);
  expect(json.found).toEqual({ deleted: 2, unaudited: 2, neverLoaded: 2, outsideOldFilter: 8 });
  expect(json.seemsLeftOut.map(({ value }) => value)).toEqual(['C', '102']);
  // Nothing says in which of two currencies the deleted bill was.
  expect(json.remarks).toEqual([expect.stringContaining('currency of 2 old rows is not known')]);
  expect(reported(json.totals, 'difference', 'FAllAmount')).toEqual({
    '2026-01 PRE001': units('3.2'),
    '2026-02 PRE007': units('-50003.2'),
  });
  expect((await world.compare('sales', ...map, '--filter', 'FID = = 1')).stderr).toContain('not a condition');
  expect((await world.compare('sales', ...map, '--filter', '')).json.found).toEqual({ deleted: 2, neverLoaded: 10 });
  expect((await world.compare('recent', ...map)).json.found).toMatchObject({
    deleted: 2,
    unaudited: 2,
    outsideStrategy: 14,
  });
});

test('old rows with a blank currency are not added together', async () => {
  const world = await tenant();
  const columns = { FEntity_FEntryID: COLUMNS.line_id, FDate: COLUMNS.day, FAllAmount: COLUMNS.amount };
  await fillOldTable(world, 'old_sales', FORM, { ...columns, FSettleCurrId_FNumber: COLUMNS.currency });
  await world.sql("UPDATE old_sales SET FSettleCurrId_FNumber = ' '");
  for (const { id } of world.bills.slice(0, 2)) world.form.delete(id);
  await world.load({ sales: { use: 'sales-deliveries' } });
  const { json } = await world.compare('sales');
  expect(json.found).toEqual({ deleted: 4, stale: 44 });
  expect(json.remarks).toEqual([expect.stringContaining('currency of 4 old rows is not known')]);
  expect(reported(json.totals, 'difference', 'FAllAmount')).toEqual({});
});

test('the old table is not blamed for what kdflow has not synced, may not see, or cannot ask', async () => {
  const world = await tenant();
  const { form, bills, create, galaxy } = world;
  create('C', { 'FStockOrgId.FNumber': '102' });
  form.hideBills({ field: 'FStockOrgId.FNumber', value: '102' });
  await world.load({ sales: { use: 'sales-deliveries' } });
  form.editLine(bills[0].id, bills[0].lineIds[0], { FAllAmount: '7' });
  create();
  const byField = Object.values(COLUMNS).map((column) => [column[0].replaceAll('.', '_'), column]);
  await fillOldTable(world, 'old_sales', FORM, Object.fromEntries(byField));

  const { code, json } = await world.compare('sales');
  expect([code, json.outcome, json.found]).toEqual([1, 'unproven', { mirrorBehind: 3, hidden: 2 }]);
  expect(json.totals.filter(({ difference }) => difference !== '0')).toEqual([]);

  // The same table, through a connection that may be to any server.
  const other = { type: 'mysql', url: `${world.servers.mysql}/information_schema` };
  world.configure({ connections: { other }, sections: { hub: 'warehouse' } });
  expect((await world.compare('sales', '--in', 'other')).stderr).toContain('"other" has no table old_sales');
  const elsewhere = await world.compare('sales', '--in', 'other', '--table', `${world.queue}.old_sales`);
  expect(elsewhere.json.found).toEqual(json.found);

  await galaxy.stop();
  expect((await world.compare('sales')).json).toMatchObject({ outcome: 'unproven', found: { notAsked: 5 } });
});

test("the tenant gives the keys and types that a scheme or a table's names do not", async () => {
  const world = await tenant();
  const units = sourceByProperties('BD_Customer', ['Number', 'Name', 'UseOrgId_Id', 'UseOrgId_Name', 'Nothing']);
  const target = batch('formulas', {
    no: '{{FBillNo}}',
    gone: '{{F_ABC_Gone}}',
    twice: '_function ROUND({{FRealQty}} * 2, 1)',
    mark: "_function CASE '{{FDocumentStatus}}' WHEN 'C' THEN '{{FBillNo}}!' ELSE '' END",
  });
  const formulas = scheme(source(FORM, ['FBillNo', 'FRealQty', 'FDocumentStatus', 'F_ABC_Gone']), target);
  writeFileSync(join(world.folder, 'a.json'), JSON.stringify([scheme(units, { api: '写入空操作' }), formulas]));
  await world.sql('CREATE TABLE old_sales (id INT, FBILLNO TEXT, FMaterialId_FNumber TEXT, 实发数量 FLOAT)');
  const printed = [
    await world.ok('import', 'a.json'),
    await world.ok('import', '--table', 'old_sales', '--form', '销售出库单'),
  ];
  for (const lost of ['column Nothing:', 'Kingdee refuses F_ABC_Gone', 'column id:'])
    expect(printed.join()).toContain(lost);

  const strategies = Object.assign({}, ...printed.map((yaml) => parse(yaml).strategies));
  expect(strategies).toMatchObject({
    customers: {
      columns: {
        Number: { from: 'FNumber' },
        UseOrgId_Id: { from: 'FUseOrgId', type: 'id' },
        UseOrgId_Name: { from: 'FUseOrgId.FName' },
      },
    },
    'old-sales': {
      lineKey: 'FEntity_FEntryID',
      columns: {
        FMaterialId_FNumber: { from: 'FMaterialId.FNumber' },
        实发数量: { from: 'FRealQty', type: 'decimal' },
      },
    },
  });
  await world.load({ formulas: { ...strategies.formulas, schedule: 'manual' }, sales: strategies['old-sales'] });
  await world.expectEqual('sales');
  const [{ number, lineIds }] = world.bills;
  expect(await world.sql('SELECT twice, mark FROM formulas_kdflow WHERE FEntity_FEntryID = ?', [lineIds[0]])).toEqual([
    { twice: '3.0000000000', mark: `${number}!` },
  ]);
});
