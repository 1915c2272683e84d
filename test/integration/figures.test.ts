// Every business view against the practice company's own answers, which come from its events and from no SQL.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { viewFiles } from '../../strategies/view-files.js';
import { addUp, expectAnswers, QUESTIONS } from '../support/answers.js';
import { costOf, describeView, expectRefusal } from '../support/views.js';
import { startWorld } from '../support/world.js';

function companyWith(views: string[]) {
  const sources = viewFiles().flatMap(({ name, sources }) => (views.includes(name) ? sources : []));
  const strategies = Object.fromEntries(sources.map(({ name }) => [name, { use: name }]));
  return startWorld({ galaxy: { company: {}, unknownKeys: 'accepted' }, strategies });
}

const queriesIn = (page: string) =>
  [...readFileSync(page, 'utf8').matchAll(/^```sql\n(.*?);\n```/gms)].map(([, sql]) => sql);

test(
  'every view gives the company’s own answers, to the cent, after a load and after changes',
  { timeout: 400_000 },
  async () => {
    const world = await companyWith(viewFiles().map(({ name }) => name));
    const { ok, sql, galaxy } = world;
    const { company } = galaxy;
    await ok('backfill', '--all');
    for (const view of Object.keys(QUESTIONS)) await expectAnswers(world, view);

    company.trade(80);
    company.runCosting();
    company.postVouchers();
    await ok('reconcile', '--all');
    for (const view of Object.keys(QUESTIONS)) await expectAnswers(world, view);
    const described = await ok('views', '--json');
    expect(described.filter(({ state, isBehind }) => state !== 'whole' || isBehind)).toEqual([]);

    for (const { name, key } of described) {
      expect(
        await sql(`SELECT 1 FROM ${name} GROUP BY ${key.join(', ')} HAVING COUNT(*) > 1`),
        `the key of ${name}`,
      ).toEqual([]);
      const { indexes } = viewFiles().find((file) => file.name === name);
      for (const [column] of indexes) {
        const [rarest] = await sql(
          `SELECT ${column} AS value FROM ${name} WHERE ${column} IS NOT NULL GROUP BY 1 ORDER BY COUNT(*) LIMIT 1`,
        );
        const { rows, reads } = await costOf(world, `SELECT * FROM ${name} WHERE ${column} = '${rarest.value}'`);
        // Where the part is a large share of the table, a server rightly reads all of it.
        if (rows * 10 < (await world.count(name))) expect.soft(reads, `${name}.${column}`).toBeLessThan(rows + 5);
      }
    }

    const currenciesOf = (view: string) =>
      sql(`SELECT DISTINCT base_currency, base_currency_name FROM ${view} WHERE base_amount IS NOT NULL ORDER BY 1`);
    expect(await currenciesOf('stock_at_month_end')).toEqual(await currenciesOf('net_sales'));

    const today = Date.parse(galaxy.now().slice(0, 10));
    const daysSince = (day: string) => (today - Date.parse(day)) / 864e5;
    const queries = queriesIn('docs/analysts/figures.md');
    expect(queriesIn('docs/zh/figures.md')).toEqual(queries);
    for (const page of ['README.md', 'docs/zh/README.md']) expect(queriesIn(page)).toEqual([queries[0]]);
    const period = company.periods.at(-2);
    const { answers } = company;
    const debts = answers.receivables().filter(({ kind }) => kind !== 'estimate');
    const within = (row, from, to) =>
      daysSince(row.dueDate) >= from && daysSince(row.dueDate) <= to ? row.openAmount : 0;
    const asked = [
      [
        'month customer base_currency',
        'net_sales',
        answers.netSales().map((row) => [row.date.slice(0, 7), row.party, row.baseCurrency, row.baseAmount]),
      ],
      [
        'bill_no material days_overdue',
        'open_qty',
        answers.openSalesOrders().map((row) => [row.billNo, row.material, daysSince(row.dueDate), row.openQty]),
      ],
      [
        'supplier currency',
        'to_come',
        answers.openPurchaseOrders().map((row) => [row.party, row.currency, row.openAmount]),
      ],
      [
        'party currency',
        'owed not_due up_to_90_days over_90_days',
        debts.map((row) => [
          row.party,
          row.currency,
          row.openAmount,
          within(row, -Infinity, 0),
          within(row, 1, 90),
          within(row, 91, Infinity),
        ]),
      ],
      ['material warehouse', 'qty', answers.stockOnHand().map((row) => [row.material, row.warehouse, row.baseQty])],
      [
        'material warehouse_name',
        'qty',
        QUESTIONS.stock_at_month_end
          .answers(answers)
          .flatMap((row) => (row.period === period ? [[row.material, row.warehouseName, row.baseQty]] : [])),
      ],
    ];
    expect(queries).toHaveLength(asked.length);
    for (const [index, [keys, amounts, rows]] of asked.entries()) {
      const [by, sums] = [keys.split(' '), amounts.split(' ')];
      const named = rows.map((row) => Object.fromEntries([...by, ...sums].map((name, at) => [name, row[at]])));
      expect(addUp(await sql(queries[index].replace('2026-03', period)), by, sums), queries[index]).toEqual(
        addUp(named, by, sums),
      );
    }
  },
);

test('on a tenant that lacks fields, a view is right in what it shows, or refuses', async () => {
  const world = await companyWith(['net_sales', 'open_sales_orders', 'receivables_ageing', 'stock_at_month_end']);
  const { galaxy, ok, sql } = world;
  galaxy.form('SAL_RETURNSTOCK').hideFields(['FCostAmount_LC', 'FSalesManId']);
  galaxy.form('SAL_SaleOrder').hideFields(['FMrpTerminateStatus']);
  galaxy.form('AR_REFUNDBILL').hideFields(['FNotVerificateAmount']);
  await ok('backfill', '--all');

  await expectAnswers(world, 'net_sales', ['baseCost', 'person']);
  expect(await sql('SELECT 1 FROM net_sales WHERE base_cost IS NOT NULL OR salesperson IS NOT NULL')).toEqual([]);
  expect((await describeView(world, 'net_sales')).emptyColumns).toEqual([
    'salesperson',
    'salesperson_name',
    'base_cost',
  ]);
  const checked = (await world.kdflow('check')).stdout;
  for (const [view, lack] of [
    ['open_sales_orders', 'sales-orders FMrpTerminateStatus'],
    ['receivables_ageing', 'receipt-refunds FNotVerificateAmount'],
  ]) {
    await expectRefusal(world, view);
    expect(checked).toContain(`${view}: Kingdee does not give ${lack}.`);
  }

  // Without plans, an invoice is due as a whole. The months of stock outlive their report.
  galaxy.form('AR_REFUNDBILL').hideFields([]);
  const kept = ['receivables', 'other-receivables', 'receipts', 'receipt-refunds', 'inventory'];
  const strategies = Object.fromEntries(kept.map((name) => [name, { use: name }]));
  await world.reconfigure({ strategies, sections: { views: { receivables_ageing: { waive: ['receivable-plans'] } } } });
  await ok('reconcile', 'receipt-refunds');
  await expectAnswers(world, 'receivables_ageing', ['dueDate']);
  await expectAnswers(world, 'stock_at_month_end');
});
