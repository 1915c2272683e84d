import readWorkbook from 'read-excel-file/node';
import { expect, onTestFinished, test } from 'vitest';
import { words as tieOuts } from '../../activities/contract/catalogue/tie-outs.js';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { openConsole } from '../support/console.js';
import { prove, units } from '../support/workbook.js';
import { OUT, startWorld } from '../support/world.js';

test("a report's period is proved and closed, and the console shows it and a form with a compound key", async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 3, months: 2 } },
    strategies: {
      balances: { use: 'account-balances', model: { FACCTBOOKID: { FNumber: '001' } } },
      gl: { use: 'gl-balances' },
      inventory: { use: 'inventory' },
      units: { use: 'warehouses' },
    },
  });
  const { periods, addVoucher } = world.galaxy.company;
  const month = periods.at(-2);
  await world.ok('backfill', '--all');
  const { code, book } = await prove(world, '--all', '--month', month);
  const totalOf = (name, what) =>
    book
      .list('Totals')
      .filter((row) => row.Strategy === name && row['Which bills'] !== 'Not counted' && row['Total of'].includes(what))
      .reduce((sum, row) => sum + units(row.Kingdee), 0n);
  const sumOf = (rows, field) => rows.reduce((sum, row) => sum + units(row[field]), 0n);
  const [year, period] = month.split('-').map(Number);
  const isPosted = (row) => Number(row.FYear) === year && Number(row.FPeriod) === period && Number(row.FPosterID) > 0;
  const debit = sumOf(world.galaxy.rows('GL_VOUCHER', ['FYear', 'FPeriod', 'FPosterID', 'FDebit'], isPosted), 'FDebit');
  expect([code, debit > 0n, totalOf('gl', 'FDebit')]).toEqual([0, true, debit]);
  expect(totalOf('inventory', 'FBaseQty')).toBe(sumOf(world.galaxy.rows('STK_Inventory', ['FBaseQty']), 'FBaseQty'));
  expect(book.facts()).toHaveProperty([tieOuts.title.en]);
  expect(book.rows('Proof').find(([name]) => name === 'units')[2]).toContain('Skipped');
  expect((await world.kdflow('close', 'inventory', '--month', month)).stderr).toContain('has no months');
  expect(await world.kdflow('close', '--all', '--month', month)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 of 2 closed'),
  });

  addVoucher({ period: month, debit: '1001', credit: '4001', amount: '12.34' });
  await world.ok('sync', 'balances', 'gl');
  const [{ effects: inGl }] = (await world.ok('months', 'gl', '--month', month, '--json')).months;
  expect(inGl.filter(({ counted, column }) => counted && column).map(({ change }) => change)).toEqual([
    '12.34',
    '12.34',
  ]);
  // The two accounts ask for acknowledgement, by name, and the rows that total them do not.
  const { problems } = await world.status('gl');
  expect(problems.join()).toMatch(/has 2 changes that nobody has acknowledged: 001 \S+ \/ 1001 库存现金.*4001/);
  const effects = await world.sql(
    "SELECT month, column_name, amount FROM kdflow_closed_month_effect WHERE strategy LIKE '%-balances' AND column_name IN ('FDEBIT', 'FCREDIT') ORDER BY 2",
  );
  expect(effects.map((row) => [row.month, row.column_name, Number(row.amount)])).toEqual([
    [month, 'FCREDIT', 12.34],
    [month, 'FDEBIT', 12.34],
  ]);

  const site = await openConsole(world);
  const pages = {
    '/strategies/balances/mapping': 'GL_RPT_AccountBalance',
    '/strategies/gl/mapping': 'GL_BALANCE',
    '/strategies/gl': 'gl_balance',
    [`/strategies/balances/bill?number=${month}`]: '库存现金',
    [`/months/balances/${month}`]: '12.34',
    [`/months?month=${month}`]: '2 of 2 closed',
    [`/months/inventory/${month}`]: 'not at the end of the month',
    '/bills?number=FBDC000001': 'FBDC000001',
  };
  for (const [path, shown] of Object.entries(pages)) {
    expect(await site.get(path), path).toMatchObject({ status: 200, text: expect.stringContaining(shown) });
  }
});

test('a group is proved in one workbook, and rows that the guard holds in one data centre make it differ', async () => {
  const west = await startGalaxy({ credentials: { acctId: 'west' } });
  onTestFinished(() => west.stop());
  const header = { FDate: '2026-03-10T00:00:00' };
  const world = await startWorld({
    connections: { west: { type: 'galaxy', url: west.url, ...west.credentials, password: undefined } },
    strategies: { out: { use: OUT, from: ['erp', 'west'] } },
  });
  const form = west.form('STK_TRANSFEROUT');
  const bills = Array.from({ length: 10 }, () => form.create({ header }));
  world.out.create({ header });
  await world.ok('backfill', 'out');
  const prove = () => world.kdflow('prove', 'out', '--month', '2026-03', '--out', 'march.xlsx');
  expect((await prove()).code).toBe(0);

  for (const { id } of bills.slice(2)) form.delete(id);
  expect((await world.kdflow('sync', 'out-west')).stderr).toContain('Nothing was removed');
  expect(await prove()).toMatchObject({ code: 1, stdout: expect.stringMatching(/out-erp +equal.*out-west +differs/s) });
  const [first, ...others] = await readWorkbook(`${world.folder}/march.xlsx`);
  expect(JSON.stringify(first)).toContain('Differs from Kingdee');
  for (const { number } of bills.slice(2)) expect(JSON.stringify(others)).toContain(number);
  expect((await world.kdflow('close', 'out-west', '--month', '2026-03')).code).toBe(1);
});
