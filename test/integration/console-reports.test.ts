// The console's reports, against the practice company's own answers and the transfers' own account.
import { expect, test } from 'vitest';
import { transferFlow } from '../../sandbox/galaxy/transfer-flow.js';
import { openConsole } from '../support/console.js';
import { openWorkbook, units } from '../support/workbook.js';
import { OUT, startWorld } from '../support/world.js';

const linkIn = ({ html }, pattern: RegExp) =>
  [...html.matchAll(/href="([^"]*)"/g)]
    .map(([, href]) => href.replaceAll('&amp;', '&'))
    .find((href) => pattern.test(href));

async function downloaded(site, page) {
  const reply = await fetch(site.url + linkIn(page, /\/xlsx/));
  const book = await openWorkbook(Buffer.from(await reply.arrayBuffer()));
  return book.list(book.names[0]);
}

const money = (rows) => {
  const cents = rows.reduce((sum, { amount }) => sum + units(amount), 0n) / units('0.01');
  return (Number(cents) / 100).toLocaleString('en', { minimumFractionDigits: 2 });
};

test('every view has a page, whose totals and download are of exactly the filtered rows', async () => {
  const world = await startWorld({
    galaxy: { company: {}, unknownKeys: 'accepted' },
    strategies: Object.fromEntries(
      ['sales-deliveries', 'sales-returns', 'gl-balances', 'account-books'].map((use) => [use, { use }]),
    ),
    sections: {
      views: {
        大客户: { sql: 'SELECT customer, customer_name, currency, amount FROM net_sales', label: '<i>Big</i>' },
      },
    },
  });
  await world.ok('apply');
  const site = await openConsole(world);
  const early = await site.get('/reports/net_sales');
  expect(early.text).toMatch(/no figures yet.*sales-deliveries is not loaded yet/);
  expect(linkIn(early, /xlsx/)).toBeUndefined();
  expect((await site.get('/reports/net_sales/xlsx')).status).toBe(503);

  await world.ok('backfill', '--all');
  const list = await site.get('/reports');
  expect(list.text).toMatch(/Net sales .* Trial balance .*<i>Big<\/i>.* need more forms .*Receivables by age/);
  expect(list.html).not.toContain('<i>');
  for (const name of ['sales-deliveries', 'nothing']) expect((await site.get(`/reports/${name}`)).status).toBe(404);

  const sales = world.galaxy.company.answers.netSales();
  const { party, date } = sales.find(({ form }) => form === 'SAL_RETURNSTOCK');
  const wanted = sales.filter((row) => row.party === party && row.date >= date);
  const page = await site.get(`/reports/net_sales?is.customer=${party}&from=${date}`);
  expect(wanted.length).toBeLessThan(sales.length);
  expect(page.text).toMatch(new RegExp(`Totals ${wanted.length} rows?`));
  for (const currency of new Set(wanted.map((row) => row.currency)))
    expect(page.text).toContain(` ${money(wanted.filter((row) => row.currency === currency))} `);
  const lines = (rows, number, amount) => rows.map((row) => `${row[number]} ${units(row[amount])}`).sort();
  expect(lines(await downloaded(site, page), 'Bill number', 'Amount without tax')).toEqual(
    lines(wanted, 'billNo', 'amount'),
  );
  const bill = linkIn(page, /sales-returns\/bill/);
  expect((await site.get(bill)).text).toContain('The target is as it should be');

  // A part of a code is a search, and a whole code is not.
  const count = async (query) => +/Totals ([\d,]+) row/.exec((await site.get(`/reports/net_sales?${query}`)).text)[1];
  await world.sql("UPDATE kdflow_view_net_sales SET customer = CONCAT(?, '9') WHERE customer <> ?", [party, party]);
  expect(await count(`is.customer=${party}`)).toBe(sales.filter((row) => row.party === party).length);
  expect(await count(`is.customer=${party.slice(1)}`)).toBe(sales.length);

  // The periods of a balance overlap, so the page chooses the latest, and so does its download.
  const balances = await site.get('/reports/trial_balance');
  const periods = new Set((await downloaded(site, balances)).map((row) => row.Period));
  expect([...periods]).toEqual([world.galaxy.company.periods.at(-1)]);

  const own = await site.get(linkIn(list, /reports\/%/));
  expect(own.text).toContain(`Totals ${sales.length} rows`);
  expect(own.html).toContain('data-chart');

  const mistaken = await site.get('/reports/net_sales?from=31/02&lang=zh');
  expect([mistaken.status, mistaken.text]).toEqual([400, expect.stringMatching(/起始日期.*不是有效的日期/)]);
  expect((await site.get(`/reports/net_sales?is.material=${encodeURIComponent(`%' OR ''='"><b>`)}`)).text).toContain(
    '没有符合条件的记录',
  );
});

test('what has been in transit for over a week, for one organisation, is one page and one file', async () => {
  const world = await startWorld({ bills: 0, strategies: { [OUT]: { use: OUT }, in: { use: 'transfer-in' } } });
  const flow = transferFlow(world.galaxy);
  const old = flow.send({ daysAgo: 40 }, [{ material: 1, qty: 1200 }]);
  flow.receive(old, { daysAgo: 39 }, [{ material: 1, qty: 150 }]);
  const incoming = flow.send({ from: 2, to: 0, daysAgo: 12 }, [{ material: 2, qty: 5 }]);
  flow.send({ daysAgo: 2 }, [{ material: 2, qty: 12 }]);
  flow.send({ from: 2, to: 1, daysAgo: 30 }, [{ material: 3, qty: 1 }]);
  await world.ok('backfill', '--all');
  const site = await openConsole(world);

  const [{ org }] = world.galaxy
    .rows(old.form, ['FID', 'FStockOrgID.FNumber'], ({ FID }) => String(FID) === old.id)
    .map((row) => ({ org: row['FStockOrgID.FNumber'] }));
  const page = await site.get(`/reports/transfer_out_in_transit?organisation=${org}&over=7`);
  expect(page.text).toMatch(
    new RegExp(`Totals 2 rows.* 8–30 1 31–90 1 .*${old.number} ${old.day} 40 In transit .* 1,050 .*${incoming.number}`),
  );
  expect((await downloaded(site, page)).map((row) => [row['Transfer-out'], row['In transit'].number])).toEqual([
    [old.number, '1050'],
    [incoming.number, '5'],
  ]);
  const rising = await site.get(linkIn(page, /sort=age_days/));
  expect(rising.text).toMatch(new RegExp(`${incoming.number}.*${old.number}`));

  await world.ok('pause', 'in', '--reason', 'count');
  expect((await site.get('/reports/transfer_out_in_transit')).text).toMatch(/may be wrong.* It is paused/);
});
