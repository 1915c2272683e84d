import readWorkbook from 'read-excel-file/node';
import { expect, onTestFinished, test } from 'vitest';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { openConsole } from '../support/console.js';
import { OUT, startWorld } from '../support/world.js';

test("a report's period is proved and closed, and the console shows it and a form with a compound key", async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 3, months: 2 } },
    strategies: {
      balances: { use: 'account-balances', model: { FACCTBOOKID: { FNumber: '001' } } },
      gl: { use: 'gl-balances' },
    },
  });
  const { periods, addVoucher } = world.galaxy.company;
  const month = periods.at(-2);
  await world.ok('backfill', '--all');
  await world.ok('prove', 'balances', '--month', month, '--out', 'proof.xlsx');
  await world.ok('close', 'balances', '--month', month);

  addVoucher({ period: month, debit: '1001', credit: '4001', amount: '12.34' });
  await world.ok('sync', 'balances');
  const effects = await world.sql(
    "SELECT month, column_name, amount FROM kdflow_closed_month_effect WHERE column_name IN ('FDEBIT', 'FCREDIT') ORDER BY 2",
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
