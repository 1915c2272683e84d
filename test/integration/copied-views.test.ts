// Copies of business views and of `all`, against the practice company's own answers.
import { DateTime, Settings } from 'luxon';
import { expect, test } from 'vitest';
import { openHub } from '../../activities/hub/open.js';
import { tidyHub } from '../../activities/hub/upkeep.js';
import { loadConfig } from '../../strategies/load/index.js';
import { viewFiles } from '../../strategies/view-files.js';
import { startCopy } from '../support/copy.js';
import { meter } from '../support/cost.js';
import { afterFetches } from '../support/direct.js';
import { startRelay } from '../support/mysql-proxies.js';
import { startPostgresDatabase } from '../support/postgres-database.js';
import { OUT, startWorld, until } from '../support/world.js';

const cents = (rows, name) => rows.reduce((sum, row) => sum + Math.round(Number(row[name]) * 100), 0);

async function companyWith(views: string[], from) {
  const bi = await startPostgresDatabase();
  const sources = viewFiles().flatMap(({ name, sources }) => (views.includes(name) ? sources : []));
  const world = await startWorld({
    galaxy: { company: {}, unknownKeys: 'accepted' },
    connections: { bi: { type: 'postgres', url: bi.url } },
    strategies: {
      ...Object.fromEntries(sources.map(({ name }) => [name, { use: name }])),
      everything: { kind: 'copy', from, to: 'bi' },
    },
  });
  await world.ok('backfill', '--all');
  return { world, bi, mirrors: [...new Set(sources.map(({ name }) => name))] };
}

const rowsOf = async (bi, table) =>
  new Set((await bi.sql(`SELECT (t.*)::text AS cells, xmin FROM ${table} t`)).map((row) => `${row.xmin} ${row.cells}`));

test('`all` gives the right figures to a plain SUM, and a view’s copy writes only the rows that differ', async () => {
  const { world, bi, mirrors } = await companyWith(['net_sales', 'open_sales_orders', 'stock_on_hand'], 'all');
  const { company } = world.galaxy;
  async function expectAnswers() {
    const sum = async (column, table) => cents(await bi.sql(`SELECT SUM(${column}) FROM ${table}`), 'sum');
    expect(await sum('base_amount', 'net_sales')).toBe(cents(company.answers.netSales(), 'baseAmount'));
    expect(await sum('open_qty', 'open_sales_orders')).toBe(cents(company.answers.openSalesOrders(), 'openQty'));
    expect(await sum('base_qty', 'stock_on_hand')).toBe(cents(company.answers.stockOnHand(), 'baseQty'));
    for (const { name } of await world.sql('SELECT name FROM kdflow_object')) {
      const [{ count }] = await bi.sql(`SELECT count(*) FROM ${name}`);
      expect(Number(count), name).toBe(await world.count(name));
    }
  }
  await expectAnswers();
  expect(
    await bi.sql(
      "SELECT col_description('net_sales'::regclass, attnum) AS label FROM pg_attribute WHERE attrelid = 'net_sales'::regclass AND attname = 'bill_no'",
    ),
  ).toEqual([{ label: expect.stringMatching(/number/i) }]);

  const before = await rowsOf(bi, 'net_sales');
  company.trade(60);
  await world.ok('sync', ...mirrors, '--allow-deletes');
  await until(async () => (await world.ok('status', '--json')).strategies.every(({ jobs }) => jobs.length === 0));
  await expectAnswers();
  const written = [...(await rowsOf(bi, 'net_sales'))].filter((row) => !before.has(row));
  const cellsOf = (row) => row.slice(row.indexOf(' '));
  expect(written.length).toBeGreaterThan(0);
  expect(written.filter((row) => [...before].map(cellsOf).includes(cellsOf(row)))).toEqual([]);
  expect((await world.ok('sync', 'everything-net_sales', '--json')).counts.read).toBeUndefined();
  await world.ok('verify', 'everything');
});

test("a view's copy reads only the bills that the view has worked out again", async () => {
  const { world, bi } = await companyWith(['open_sales_orders'], 'open_sales_orders');
  const bills = await world.sql('SELECT bill_id AS id, COUNT(*) AS n FROM kdflow_view_open_sales_orders GROUP BY 1');
  const [untold, changed] = bills;
  // Only a read of the whole view would find this.
  await world.sql('UPDATE kdflow_view_open_sales_orders SET open_qty = 123456 WHERE bill_id = ?', [untold.id]);
  world.galaxy.form('SAL_SaleOrder').edit(changed.id, { FBillNo: 'RENUMBERED' });
  await world.ok('sync', 'sales-orders');
  await world.ok('sync', 'everything');
  const count = async (where) => (await bi.sql(`SELECT count(*) FROM open_sales_orders WHERE ${where}`))[0].count;
  expect([await count("bill_no = 'RENUMBERED'"), await count('open_qty = 123456')]).toEqual([changed.n, '0']);
});

test('days overdue move on at midnight, and a view that refuses leaves its copy alone', async () => {
  const { world, bi } = await companyWith(['open_sales_orders'], 'open_sales_orders');
  const relay = await startRelay(`${world.servers.mysql}/${world.queue}`);
  await world.reconfigure({
    connections: { bi: { type: 'postgres', url: bi.url }, warehouse: { type: 'mysql', url: relay.url } },
  });
  const copiedDay = async () =>
    (
      await bi.sql(
        'SELECT DISTINCT due_date + days_overdue::int AS day FROM open_sales_orders WHERE due_date IS NOT NULL',
      )
    ).map(({ day }) => day);
  await world.ok('sync', 'everything');
  expect(await copiedDay()).toEqual([DateTime.now().setZone('Asia/Shanghai').toISODate()]);
  // Tomorrow comes for the hub and for the worker.
  relay.rewrite = (sql) => sql.replaceAll('INTERVAL (480) MINUTE', 'INTERVAL (1920)MINUTE');
  Settings.now = () => Date.now() + 86_400_000;
  try {
    await world.ok('sync', 'everything');
    expect(await copiedDay()).toEqual([DateTime.now().setZone('Asia/Shanghai').toISODate()]);
  } finally {
    [Settings.now, relay.rewrite] = [Date.now, undefined];
  }

  const before = await rowsOf(bi, 'open_sales_orders');
  const strategies = {
    'sales-orders': { use: 'sales-orders', since: '2099-01-01' },
    everything: { kind: 'copy', from: 'open_sales_orders', to: 'bi' },
  };
  await world.reconfigure({ strategies }, '--allow-deletes');
  const { json } = await world.kdflow('sync', 'everything', '--json');
  expect(json.summary).toContain('gives no figures, so its copy stays as it is');
  expect(await rowsOf(bi, 'open_sales_orders')).toEqual(before);
});

test("one of the user's views is copied with its repeated rows, and a changed one meets the guard", async () => {
  const sql = 'SELECT FStockOrgID_FNumber AS org, FQty AS qty, FQty * 0.5e0 AS half FROM transfer_out';
  const copy = await startCopy({ bills: 0, copy: { from: 'moves' }, sections: { views: { moves: { sql } } } });
  const { world, bi } = copy;
  const bills = ['1', '1', '1', '2', '3', '4'].map((FQty) =>
    world.out.create({ header: { 'FStockOrgID.FNumber': '100' }, lines: [{ FQty }] }),
  );
  const halves = async () => (await bi.sql('SELECT half::float FROM moves ORDER BY 1')).map(({ half }) => half);
  await copy.goLive();
  expect(await halves()).toEqual(['0.5', '0.5', '0.5', '1', '1.5', '2']);
  world.out.delete(bills[0].id);
  await copy.syncMirror();
  expect(await halves()).toEqual(['0.5', '0.5', '1', '1.5', '2']);
  await bi.sql('TRUNCATE moves');
  await copy.job('sync');
  await copy.job('verify');

  await world.reconfigure({ sections: { views: { moves: { sql: `${sql} WHERE FQty > 100` } } } });
  await copy.idle();
  expect((await copy.attempt('reconcile')).summary).toContain('Nothing was removed');
  expect(await halves()).toHaveLength(5);
});

test("a large view of the user's own is worked out a few times for a job, and its copy never goes back", async () => {
  const digits = `(${Array.from({ length: 10 }, (_, n) => `SELECT ${n} AS n`).join(' UNION ALL ')})`;
  const sql = `SELECT CONCAT(t.FBillNo, a.n, b.n, c.n) AS bill_no, t.FQty AS qty, t.FQty * 0.1e0 AS tenth, t.FDate AS day,
      t.FNOTE AS note, 1 / a.n AS part, JSON_OBJECT('n', b.n) AS doc
    FROM transfer_out t, ${digits} a, ${digits} b, ${digits} c`;
  const copy = await startCopy({ bills: 0, copy: { from: 'wide' }, sections: { views: { wide: { sql } } } });
  const { world, bi } = copy;
  const FNOTE = '"it\'s" \\ 𠮷\t\u0001';
  const create = (count) =>
    Array.from({ length: count }, () =>
      world.out.create({ header: { FDate: '2026-03-05', FNOTE }, lines: [{ FQty: '3' }] }),
    );
  async function readings(work) {
    const { each } = await meter(work);
    // With 10,000 keys of text in one list, MySQL reads the whole table.
    const lists = each.flatMap(({ sql }) => sql.match(/b\.bill IN \([^)]*/g) ?? []);
    expect(Math.max(...lists.map((list) => list.split(',').length))).toBe(2000);
    return each.filter(({ sql }) => sql.includes('FROM `wide`')).length;
  }
  const kinds = () =>
    bi.sql(`SELECT qty::float, tenth::text, day::text, note, COUNT(*) AS rows, SUM(part)::text AS parts,
      COUNT(DISTINCT doc) AS docs FROM wide GROUP BY 1, 2, 3, 4 ORDER BY 1`);

  // These few are read straight from the view, and the others must come out the same.
  const [first] = create(1);
  await copy.goLive();
  const [one] = await kinds();
  expect(one).toMatchObject({ qty: '3', note: FNOTE, rows: '1000', docs: '10' });
  const [second] = create(41);
  expect(await readings(() => copy.syncMirror())).toBeLessThanOrEqual(3);
  expect(await kinds()).toMatchObject([{ ...one, rows: '42000', parts: expect.any(String) }]);
  const prove = () => world.ok('prove', OUT, '--month', '2026-03', '--no-sync', '--out', 'proof.xlsx');
  expect(await readings(prove)).toBeLessThanOrEqual(2);

  // A sync comes between two slices of a reconcile, which had saved the older rows. One bill has changed since, and
  // another has changed back to what the copy holds, so the sync has no need to read it.
  const setSecond = (quantity) => world.sql('UPDATE transfer_out SET FQty = ? WHERE FID = ?', [quantity, second.id]);
  await setSecond(5);
  world.hooks.shouldStop = afterFetches(2);
  const { job, outcome } = await copy.attempt('reconcile');
  expect(outcome).toBe('cancelled');
  world.hooks.shouldStop = undefined;
  await setSecond(3);
  world.out.editLine(first.id, first.lineIds[0], { FQty: '4' });
  await copy.syncMirror();
  expect(await copy.job('reconcile')).toMatchObject({ job, verdict: { outcome: 'equal' } });
  expect((await kinds()).map(({ qty, rows }) => [qty, rows])).toEqual([
    ['3', '41000'],
    ['4', '1000'],
  ]);

  const config = loadConfig(world.file, world.env);
  const hub = openHub(config);
  expect(await world.count('kdflow_saved_row')).toBeGreaterThan(0);
  await tidyHub(hub, config).finally(() => hub.close());
  expect([await world.count('kdflow_saved_bill'), await world.count('kdflow_saved_row')]).toEqual([0, 0]);
});

test("a mirror's view that goes by the clock is followed with no change to any bill", async () => {
  const copy = await startCopy({
    bills: 0,
    copy: { from: 'due' },
    mirror: { views: { due: 'FQty > UNIX_TIMESTAMP()' } },
  });
  const { world, bi } = copy;
  const stays = world.out.create({ lines: [{ FQty: '9000000000' }] });
  await copy.goLive();
  const [{ now }] = await world.sql('SELECT UNIX_TIMESTAMP() AS now');
  world.out.create({ lines: [{ FQty: String(Number(now) + 5) }] });
  await world.job('sync');
  await copy.job('sync');
  await until(async () => (await world.count('due')) === 1);
  await copy.job('sync');
  expect(await bi.sql('SELECT fid FROM due')).toEqual([{ fid: stays.id }]);
});
