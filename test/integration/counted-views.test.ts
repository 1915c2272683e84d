// A plain SUM over a built-in's view counts nothing twice.
import { expect, test } from 'vitest';
import { startWorld } from '../support/world.js';
import { prove, totalsIn, units } from '../support/workbook.js';

const DAY = 86_400_000;
const sum = (rows, field) => rows.reduce((total, row) => total + units(row[field]), 0n);

test.each([
  { allCurrencies: true, lacking: [] },
  { allCurrencies: false, lacking: ['FAccountID.FIsDetail'] },
])('the ledger has each balance once: %o', async ({ allCurrencies, lacking }) => {
  const world = await startWorld({
    galaxy: { company: { orders: 10, months: 2, allCurrencies }, unknownKeys: 'accepted' },
    strategies: { gl: { use: 'gl-balances' } },
  });
  world.galaxy.form('GL_BALANCE').hideFields(lacking);
  await world.ok('backfill', 'gl');
  expect(await world.status('gl')).toMatchObject({ absentFields: lacking, problems: [] });
  const fields = ['FAccountBookID.FNumber', 'FAccountID.FNumber', 'FAdjustPeriod', 'FCurrencyID', 'FDetailID'];
  const rows = world.galaxy
    .rows('GL_BALANCE', [...fields, 'FEndBalance'])
    .filter((row) => row['FAccountBookID.FNumber'] === '001' && row.FAdjustPeriod === '0' && row.FDetailID === '0');
  const inView = async (amount, accounts) => {
    const where = "FAccountBookID_FNumber = '001' AND FAccountID_FNumber LIKE ?";
    return sum(await world.sql(`SELECT SUM(${amount}) AS n FROM gl_balance_counted WHERE ${where}`, [accounts]), 'n');
  };

  // 1122 has two currencies and dimensions, and 1002 has a child. Kingdee's own total is the row with no currency.
  for (const account of ['1122', '1002']) {
    const own = rows.filter((row) => row['FAccountID.FNumber'] === account);
    const total = own.filter((row) => !allCurrencies || row.FCurrencyID === '0');
    expect(await inView('FEndBalance', `${account}%`), account).toBe(sum(total, 'FEndBalance'));
  }
  expect(await inView('FEndBalance', '%')).toBe(0n);
  expect(await inView('FDebit', '%')).toBe(await inView('FCredit', '%'));
});

test("a kit's money counts once whichever lines carry it, and a whole bill's amount cannot be added up", async () => {
  const forms = {
    'sales-orders': ['SAL_SaleOrder', 'sales_order'],
    'sales-deliveries': ['SAL_OUTSTOCK', 'sales_delivery'],
    'sales-returns': ['SAL_RETURNSTOCK', 'sales_return'],
    'purchase-orders': ['PUR_PurchaseOrder', 'purchase_order'],
    'purchase-receipts': ['STK_InStock', 'purchase_receipt'],
    'purchase-returns': ['PUR_MRB', 'purchase_return'],
    receivables: ['AR_receivable', 'receivable', 'FAllAmountFor_D'],
    payables: ['AP_Payable', 'payable', 'FAllAmountFor_D'],
  };
  const withoutMoney = {
    'delivery-notices': ['SAL_DELIVERYNOTICE', 'delivery_notice'],
    'direct-transfers': ['STK_TransferDirect', 'direct_transfer'],
    'transfer-out': ['STK_TRANSFEROUT', 'transfer_out'],
    'transfer-in': ['STK_TRANSFERIN', 'transfer_in'],
  };
  const names = Object.keys({ ...forms, ...withoutMoney });
  const world = await startWorld({
    galaxy: { data: {}, unknownKeys: 'accepted' },
    strategies: Object.fromEntries(names.map((use) => [use, { use }])),
  });
  const { galaxy, sql, ok } = world;
  const kit = (id, whole, ...parts) => [
    { FRowType: 'Parent', FRowId: id, FAllAmount: whole },
    ...parts.map((FAllAmount) => ({ FRowType: 'Son', FParentRowId: id, FAllAmount })),
  ];
  const lines = [
    ...kit('both', '100', '60', '40'),
    ...kit('parts', '0', '700', '300'),
    ...kit('parent', '10000', '0', '0'),
    { FRowType: ' ', FAllAmount: '1' },
  ];
  const bill = { status: 'C', stamp: galaxy.now(-DAY), header: { FDate: '2026-03-05T00:00:00' } };
  for (const [form, , amount = 'FAllAmount'] of Object.values(forms))
    galaxy
      .form(form)
      .create({ ...bill, lines: lines.map(({ FAllAmount, ...line }) => ({ ...line, [amount]: FAllAmount })) });
  for (const [form] of Object.values(withoutMoney))
    galaxy.form(form).create({ ...bill, lines: lines.map(({ FRowType }) => ({ FRowType, FQty: '1' })) });
  await ok('backfill', '--all');

  const total = async (column, table) => Number((await sql(`SELECT SUM(${column}) AS n FROM ${table}`))[0].n);
  for (const [, table, amount = 'FAllAmount'] of Object.values(forms))
    expect(await total(amount, `${table}_counted`), table).toBe(11_101);
  for (const [, table] of Object.values(withoutMoney)) expect(await total('FQty', `${table}_counted`)).toBe(7);
  const { book } = await prove(world, 'sales-deliveries');
  const inProof = Object.entries(totalsIn(book.list('Totals'), 'Kingdee'));
  expect(inProof.find(([key]) => key.startsWith('Counted|FAllAmount'))[1]).toBe(units(11_101));

  // Each version of a bill is judged by its own lines, also once they have left the table.
  const month = ['sales-deliveries', '--month', '2026-03'];
  await ok('close', ...month, '--by', 'Li');
  const deliveries = galaxy.form('SAL_OUTSTOCK');
  const [gone] = deliveries.ids();
  deliveries.create({ status: 'C' });
  deliveries.delete(gone);
  await ok('sync', 'sales-deliveries', '--allow-deletes');
  const [{ effects }] = (await world.kdflow('months', ...month, '--json')).json.months[0].changes;
  const onAmount = effects.filter(({ counted, column }) => counted && column === 'FAllAmount');
  expect(sum(onAmount, 'change')).toBe(-units(11_101));

  await expect(total('FBillAllAmount', 'sales_order_counted')).rejects.toThrow('Unknown column');
  await world.reconfigure({ strategies: { 'sales-orders': { use: 'sales-orders', billAmounts: [] } } });
  expect(await total('FBillAllAmount', 'sales_order_counted')).toBeGreaterThan(0);
});

test('a sync finds a voucher that was posted, and a notice that was shipped, though no date moved', async () => {
  const world = await startWorld({
    galaxy: { data: {}, unknownKeys: 'accepted' },
    strategies: { vouchers: { use: 'vouchers' }, notices: { use: 'delivery-notices' } },
  });
  const { galaxy, ok, sql } = world;
  const [vouchers, notices] = ['GL_VOUCHER', 'SAL_DELIVERYNOTICE'].map(galaxy.form);
  const old = { status: 'C', stamp: galaxy.now(-3 * DAY) };
  const unposted = [0, -1].map((FPosterID) => vouchers.create({ ...old, header: { FPosterID } }));
  const notice = notices.create({ ...old, lines: [{ FQty: '8' }] });
  await ok('backfill', '--all');

  for (const { id } of unposted) vouchers.edit(id, { FPosterID: 7, FPostDate: '2026-03-31T00:00:00' }, null);
  notices.writeBack(notice.id, '0.25');
  await ok('sync', '--all');

  expect(await sql('SELECT DISTINCT FPosterID FROM voucher')).toEqual([{ FPosterID: '7' }]);
  expect(await sql('SELECT DISTINCT DATE(FPostDate) AS day FROM voucher')).toEqual([{ day: '2026-03-31' }]);
  const [shipped] = await sql('SELECT FSumOutQty, FRemainOutQty FROM delivery_notice');
  expect(Object.values(shipped).map(Number)).toEqual([2, 6]);
});
