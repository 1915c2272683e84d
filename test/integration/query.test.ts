// The one query, against the practice company's own answers.
import { expect, onTestFinished, test } from 'vitest';
import { openHub } from '../../activities/hub/open.js';
import { listTables, runQuery, strategyOfBill } from '../../activities/views/query/index.js';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { units } from '../support/workbook.js';
import { OUT, startWorld } from '../support/world.js';

function queriesOf(world) {
  const hub = openHub(loadConfig(world.file, world.env));
  onTestFinished(() => hub.close());
  const config = () => loadConfig(world.file, world.env);
  const ask = (query, options = {}) => runQuery(hub, config(), query, { limit: 10_000, ...options });
  const refusal = (query, options?) =>
    ask(query, options).then(
      () => 'It answered.',
      ({ message }) => message,
    );
  return { ask, refusal, rows: async (query) => (await ask(query)).rows, tables: () => listTables(hub, config()) };
}

/** Exact sums, by the values of some keys. Those of 0 are left out. */
function sums(rows, by: string[], summed: string) {
  const found = {};
  for (const row of rows) {
    const key = by.map((name) => row[name]).join('|');
    found[key] = (found[key] ?? 0n) + units(row[summed] ?? 0);
  }
  return Object.fromEntries(Object.entries(found).filter(([, sum]) => sum !== 0n));
}

const USED = 'sales-deliveries sales-returns gl-balances account-books stock-summary transfer-out transfer-in';

test('figures are the company’s own, and are never added across currencies, units or periods', async () => {
  const world = await startWorld({
    galaxy: { company: {}, unknownKeys: 'accepted' },
    strategies: Object.fromEntries(USED.split(' ').map((name) => [name, { use: name }])),
    sections: {
      views: {
        mine: { sql: 'SELECT customer, month, currency, amount, qty FROM net_sales', date: 'month' },
        closings: { sql: 'SELECT book, account, currency, closing FROM trial_balance' },
      },
    },
  });
  const { ask, rows, refusal, tables } = queriesOf(world);
  expect(await refusal({ table: 'net_sales' })).toMatch(/cannot answer.*sales-deliveries is not loaded yet/);
  expect(await refusal({ table: 'sales_delivery' })).toMatch(/cannot answer.*sales-deliveries is not loaded yet/);
  await world.ok('backfill', '--all');
  const { answers } = world.galaxy.company;
  const sales = answers.netSales().map((row) => ({ ...row, month: row.date.slice(0, 7) }));
  const month = sales[0].month;

  // Nobody asks for the currency, and no row mixes two.
  const byCustomer = await ask({ table: '销售净额', groupBy: [{ column: '客户编码' }], sum: ['Amount without tax'] });
  expect(byCustomer.columns.map(({ name }) => name)).toEqual(
    'customer customer_name currency currency_name rows amount'.split(' '),
  );
  expect(new Set(sales.map(({ currency }) => currency)).size).toBeGreaterThan(1);
  expect(sums(byCustomer.rows, ['customer', 'currency'], 'amount')).toEqual(
    sums(sales, ['party', 'currency'], 'amount'),
  );

  const ofMonth = sales.filter((row) => row.month === month);
  const { totals, freshness, hasMore } = await ask({ table: 'net_sales', month }, { limit: 2, totals: true });
  const totalOf = (name) =>
    totals.sums.find(({ column }) => column.name === name).parts.map(({ of, sum }) => ({ ...of, sum }));
  expect([totals.rows, hasMore]).toEqual([ofMonth.length, true]);
  expect(sums(totalOf('amount'), ['currency'], 'sum')).toEqual(sums(ofMonth, ['currency'], 'amount'));
  expect(sums(totalOf('qty'), ['unit'], 'sum')).toEqual(sums(ofMonth, ['unit'], 'qty'));
  expect(freshness).toMatchObject({ warnings: [], syncedAt: expect.any(String), sources: { length: 2 } });

  const monthly = await rows({ table: 'net_sales', groupBy: [{ column: 'date', by: 'month' }], count: ['bill_no'] });
  const billsOf = (wanted) => new Set(sales.filter((row) => row.month === wanted).map(({ billNo }) => billNo)).size;
  expect(monthly.map((row) => [row.date_month, +row.bill_no_count])).toEqual(
    [...new Set(sales.map((row) => row.month))].sort().map((one) => [one, billsOf(one)]),
  );

  // Pages of an order with many ties give each row once.
  const paged = [];
  for (let offset = 0; offset < sales.length; offset += 50)
    paged.push(...(await ask({ table: 'net_sales', order: [{ column: 'org' }] }, { limit: 50, offset })).rows);
  expect(paged.map((row) => row.form + row.line_id).sort()).toEqual(sales.map((row) => row.form + row.lineId).sort());
  const aReturn = paged.find(({ kind }) => kind === 'return');
  expect(strategyOfBill(byCustomer.table, 'bill_no', aReturn)).toBe('sales-returns');

  // A mirror has drafts, kits twice and settlements between organisations.
  const delivered = sales.filter(({ form }) => form === 'SAL_OUTSTOCK');
  const mirrored = (query) => rows({ table: 'sales-deliveries', ...query });
  const inMirror = (found) => sums(found, ['FSettleCurrId_FNumber'], 'FAmount');
  expect(inMirror(await mirrored({ sum: ['金额'] }))).toEqual(sums(delivered, ['currency'], 'amount'));
  expect(sums(await mirrored({ sum: ['金额(本位币)'] }), ['FLocalCurrID_FNumber'], 'FAmount_LC')).toEqual(
    sums(delivered, ['baseCurrency'], 'baseAmount'),
  );
  const all = await mirrored({ sum: ['FAmount'], allRows: true });
  expect(inMirror(all.filter(({ counted }) => counted === '1'))).toEqual(sums(delivered, ['currency'], 'amount'));
  expect(all.reduce((count, row) => count + +row.rows, 0)).toBe(await world.count('sales_delivery'));
  expect(all.some(({ counted }) => counted === '0')).toBe(true);
  expect((await mirrored({}))[0]).not.toHaveProperty('FBillAllAmount');
  expect(await refusal({ table: 'sales-deliveries', sum: ['整单价税合计'] })).toMatch(
    /repeats on each line.*FAllAmount/,
  );
  expect(await refusal({ table: 'sales-deliveries', sum: ['FPrice'] })).toMatch(/may be a price/);

  // A balance stays in its book and its period. What moved may be added over periods.
  const ledger = answers.trialBalance();
  const cash = [{ column: 'account', is: 'starts', value: '100' }];
  const ofCash = ledger.filter(({ account }) => account.startsWith('100'));
  expect(
    sums(await rows({ table: 'trial_balance', where: cash, sum: ['closing'] }), ['book', 'period'], 'closing'),
  ).toEqual(sums(ofCash, ['book', 'period'], 'closing'));
  const debits = await rows({ table: 'trial_balance', sum: ['debit'] });
  expect(debits).toHaveLength(new Set(ledger.map(({ book }) => book)).size);
  expect(sums(debits, ['book'], 'debit')).toEqual(sums(ledger, ['book'], 'debit'));
  const { period } = ledger.at(-1);
  expect(
    sums(await rows({ table: 'gl-balances', month: period, sum: ['FDebit'] }), ['FAccountBookID_FNumber'], 'FDebit'),
  ).toEqual(
    sums(
      ledger.filter((row) => row.period === period),
      ['book'],
      'debit',
    ),
  );
  const stock = answers.stockAtMonthEnd().filter(({ ownerType }) => ownerType === 'BD_OwnerOrg');
  const held = await rows({ table: 'stock_at_month_end', groupBy: [{ column: 'material' }], sum: ['base_qty'] });
  expect(sums(held, ['month', 'material'], 'base_qty')).toEqual(sums(stock, ['period', 'material'], 'baseQty'));
  const past = {
    table: 'stock-summary',
    to: stock.at(-1).period,
    groupBy: [{ column: '物料编码' }],
    sum: ['期末数量'],
  };
  expect(sums(await rows(past), ['period', 'FMATERIALBASEID'], 'FENDQty')).toEqual(
    sums(stock, ['period', 'material'], 'baseQty'),
  );

  // A view of the user's keeps the rules of those that it reads, or is not added up.
  expect(sums(await rows({ table: 'mine', month, sum: ['amount'] }), ['currency'], 'amount')).toEqual(
    sums(ofMonth, ['currency'], 'amount'),
  );
  expect(await refusal({ table: 'mine', sum: ['qty'] })).toMatch(/no known currency or unit/);
  expect(await refusal({ table: 'closings', sum: ['closing'] })).toMatch(/cannot be added up/);

  for (const { name, answers: does, roles, columns } of await tables()) {
    if (!does) expect(await refusal({ table: name })).toMatch(/No strategy mirrors/);
    else expect((await ask({ table: name }, { limit: 1, totals: true })).rows, name).toHaveLength(1);
    expect(
      columns.map((column) => column.name),
      name,
    ).toEqual(expect.arrayContaining(Object.values(roles).flat().filter(Boolean)));
  }

  const transit = await ask({ table: '在途物资', order: [{ column: 'age_days', descending: true }] });
  const ages = transit.rows.map((row) => +row.age_days);
  expect(ages).toEqual(ages.toSorted((a, b) => b - a));
  const middle = ages[Math.floor(ages.length / 2)];
  const banded = await rows({ table: '在途物资', groupBy: [{ column: 'age_days', bands: [middle] }] });
  expect(banded).toEqual([
    { age_days_band: `≤ ${middle}`, rows: `${ages.filter((age) => age <= middle).length}` },
    { age_days_band: `> ${middle}`, rows: `${ages.filter((age) => age > middle).length}` },
  ]);
  expect(strategyOfBill(transit.table, 'last_transfer_in_no', transit.rows[0])).toBe('transfer-in');
}, 200_000);

test('values are read as people type them, text stays text, and an answer says what is wrong', async () => {
  const world = await startWorld({ bills: 8, out: { columns: { again: { from: 'FBillNo', label: '单据编号' } } } });
  const notes = [`' OR 1=1 -- \\`, '100%_!', '100 percent', '? 😀 Ab', null];
  const ids = world.out.ids();
  const dates = ['2026-02-28T23:59:59', '2026-03-01T00:00:00', '2026-03-31T23:59:59', '2026-04-01T00:00:00'];
  for (const [index, id] of ids.entries())
    world.out.edit(id, { FNote: notes[index] ?? null, FDate: dates[index] ?? '2025-01-05T00:00:00' }, null);
  await world.job('backfill');
  const { ask, rows, refusal } = queriesOf(world);
  const table = { table: OUT, allRows: true };
  const bills = async (query) =>
    (await rows({ ...table, groupBy: [{ column: 'FID' }], ...query })).map((row) => ids.map(String).indexOf(row.FID));
  const where = (column, is, value?) => bills({ where: [{ column, is, value }] });

  expect(await where('FNote', '=', notes[0])).toEqual([0]);
  expect(await where('FNote', '=', [notes[3], `${notes[2]}\t`])).toEqual([2, 3]);
  expect(await where('FNote', 'contains', '%_!')).toEqual([1]);
  expect(await where('FNote', 'contains', '😀 aB')).toEqual([3]);
  expect(await where('FNote', 'starts', '100')).toEqual([1, 2]);
  expect(await where('FNote', '!=', notes.slice(0, 3))).toEqual([3, 4, 5, 6, 7]);
  expect(await where('FNote', 'empty')).toEqual([4, 5, 6, 7]);
  expect(await where('FNote', 'filled')).toEqual([0, 1, 2, 3]);
  expect(await where(['FNote', 'FBillNo'], '=', [notes[1], world.out.bill(ids[5]).number])).toEqual([1, 5]);
  const audited = world.galaxy.rows(
    'STK_TRANSFEROUT',
    ['FID', 'FDocumentStatus'],
    (row) => row.FDocumentStatus === 'C',
  );
  expect(await where('单据状态', '=', '已审核')).toEqual(audited.map(({ FID }) => ids.map(String).indexOf(`${FID}`)));
  expect(await where('fid', '=', Number(ids[2]).toLocaleString('en-US'))).toEqual([2]);

  for (const month of ['2026-03', '2026年3月', '202603', '２０２６／３', '2026-03-15'])
    expect(await bills({ month }), month).toEqual([1, 2]);
  expect(await bills({ from: '2026/2/28', to: '2026年3月31日' })).toEqual([0, 1, 2]);
  expect(await bills({ from: '2026-04', to: '9999-12-31' })).toEqual([3]);
  expect(await where('FDate', '>', '2026.3')).toEqual([3]);
  expect(await where('FDate', '=', '2025')).toEqual([4, 5, 6, 7]);
  expect(await where('FDate', '=', '2026-02-28T15:59:59Z')).toEqual([0]);

  const mistakes = [
    [{ table: 'transfer-ouy' }, 'Did you mean transfer-out?'],
    [{ columns: ['FQty` FROM mysql.user -- '] }, 'has no column'],
    [{ columns: ['单据编号'] }, 'is the label of FBillNo, again'],
    [{ from: '03/01/2026' }, 'is ambiguous'],
    [{ from: '2026-02-30' }, 'is not on the calendar'],
    [{ from: '2026-04-01', to: '2026-03-01' }, 'is after the last'],
    [{ month: '2026-13' }, 'is not a month'],
    [{ where: [{ column: 'FQty', is: '>', value: '1 OR 1' }] }, 'holds numbers'],
    [{ where: [{ column: 'FQty', is: '>', value: '1,5' }] }, 'holds numbers'],
    [{ where: [{ column: 'FNote', is: '=', value: [] }] }, 'needs a value'],
    [{ where: [{ column: 'FNote', is: '=', value: Array(3000).fill('a') }] }, 'at most 2,000 values'],
    [{ sum: ['FID'] }, 'not an amount or a quantity'],
    [{ sum: ['FQty'], columns: ['FID'] }, 'either chosen columns'],
    [{ sum: ['FQty'], order: [{ column: 'FDate' }] }, 'The answer has no column "FDate"'],
  ];
  for (const [query, said] of mistakes) expect(await refusal({ ...table, ...query })).toContain(said);

  await world.job('verify');
  expect((await ask(table)).freshness).toMatchObject({ warnings: [], sources: [{ verdict: { outcome: 'equal' } }] });
  await world.sql(`UPDATE transfer_out SET FQty = FQty + 1 WHERE FID = ${ids[0]}`);
  await world.kdflow('verify', OUT);
  const { warnings, sources } = (await ask(table)).freshness;
  expect(sources[0].verdict.outcome).toBe('differs');
  expect(warnings[0].en).toContain(`Differs from Kingdee in 1 bill: ${world.out.bill(ids[0]).number}`);

  const slow = 'SELECT a.FID FROM transfer_out a WHERE a.FID + SLEEP(1) > 0';
  await world.reconfigure({ sections: { views: { slow: { sql: slow } } } });
  await expect(ask({ table: 'slow' }, { timeLimit: 1500 })).rejects.toMatchObject({ why: 'tooSlow' });
});

test('data centres are kept apart, and no figure goes by a field that Kingdee does not give', async () => {
  const data = { STK_TRANSFEROUT: { bills: 6 }, SAL_OUTSTOCK: { bills: 4 } };
  const west = await startGalaxy({ data, seed: 2, credentials: { acctId: 'west' } });
  onTestFinished(() => west.stop());
  const strategies = {
    out: { use: OUT, from: ['erp', 'west'], views: { '{table}_drafts': "FDocumentStatus <> 'C'" } },
    deliveries: { use: 'sales-deliveries' },
  };
  const connections = { west: { type: 'galaxy', url: west.url, ...west.credentials, password: undefined } };
  const world = await startWorld({ galaxy: { data }, connections, strategies });
  world.galaxy.form('SAL_OUTSTOCK').hideFields(['FSettleCurrId', 'FIsGenForIOS']);
  await world.ok('backfill', '--all');
  const { ask, rows, refusal } = queriesOf(world);

  const fields = ['FBillNo', 'FUnitID.FNumber', 'FQty', 'FDocumentStatus'];
  const lines = Object.entries({ erp: world.galaxy, west }).flatMap(([centre, tenant]) =>
    tenant.rows('STK_TRANSFEROUT', fields).map((row) => ({ ...row, centre })),
  );
  const added = await rows({ table: 'transfer_out', allRows: true, sum: ['FQty'] });
  expect(sums(added, ['data_centre', 'FUnitID_FNumber'], 'FQty')).toEqual(
    sums(lines, ['centre', 'FUnitID.FNumber'], 'FQty'),
  );
  // Both number their bills from 1.
  expect(await rows({ table: 'out', allRows: true, count: ['FBillNo'] })).toEqual([
    { rows: `${lines.length}`, FBillNo_count: '12' },
  ]);
  expect(await rows({ table: 'transfer_out_drafts' })).toHaveLength(
    lines.filter((row) => row.FDocumentStatus !== 'C').length,
  );
  const { table, rows: all, freshness } = await ask({ table: 'out', allRows: true });
  expect(all.map((row) => strategyOfBill(table, 'FBillNo', row))).toEqual(lines.map(({ centre }) => `out-${centre}`));
  expect(freshness.sources.map(({ strategy }) => strategy)).toEqual(['out-erp', 'out-west']);

  expect(await refusal({ table: 'deliveries' })).toMatch(/cannot answer.*does not give deliveries FIsGenForIOS/);
  await world.reconfigure({
    strategies: { ...strategies, deliveries: { use: 'sales-deliveries', waive: ['FIsGenForIOS'] } },
  });
  expect(await refusal({ table: 'deliveries', sum: ['FAmount'] })).toContain('its currency or unit is not');
  const inYuan = [{ column: 'FSettleCurrId_FNumber', is: '=', value: 'PRE001' }];
  expect(await refusal({ table: 'deliveries', where: inYuan })).toContain('FSettleCurrId_FNumber is not filled');
  const { totals, freshness: lacking } = await ask({ table: 'deliveries' }, { totals: true });
  expect(totals.sums.map(({ column }) => column.name)).toContain('FRealQty');
  expect(totals.sums.map(({ column }) => column.name)).not.toContain('FAmount');
  expect(lacking.warnings.map(({ en }) => en)).toEqual([expect.stringContaining('does not give FSettleCurrId')]);
});

test('a row that an outer join leaves empty is empty, and equal to no value', async () => {
  const sql = 'SELECT a.FID, b.FBillNo AS other FROM transfer_out a LEFT JOIN transfer_out b ON b.id = -a.id';
  const world = await startWorld({ bills: 2, sections: { views: { unmatched: { sql } } } });
  await world.job('backfill');
  const { ask } = queriesOf(world);
  for (const test of [{ is: 'empty' }, { is: '!=', value: 'X' }]) {
    const { rows } = await ask({ table: 'unmatched', where: [{ column: 'other', ...test }] });
    expect(rows, test.is).toHaveLength(await world.count());
  }
});
