// How business views are made and kept, on a few bills whose figures are plain to see.
import { expect, onTestFinished, test } from 'vitest';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { transferFlow } from '../../sandbox/galaxy/transfer-flow.js';
import { costOf, costOfFollowing, describeView, expectRefusal } from '../support/views.js';
import { startWorld, until } from '../support/world.js';

const SALES = { out: { use: 'sales-deliveries' }, back: { use: 'sales-returns' } };
const DAY = 86_400_000;

function bill(galaxy, form: string, amount: number, header = {}) {
  const lines = [{ FRealQty: '1', FAmount_LC: String(amount) }];
  return galaxy.form(form).create({ status: 'C', header: { FDate: '2026-03-05T00:00:00', ...header }, lines });
}

/** Sells 100 and 50, and takes 30 back. */
function trade(galaxy) {
  const sold = [bill(galaxy, 'SAL_OUTSTOCK', 100), bill(galaxy, 'SAL_OUTSTOCK', 50, { FDate: '2026-01-05T00:00:00' })];
  return { sold, returned: bill(galaxy, 'SAL_RETURNSTOCK', 30) };
}

const total = async ({ sql }, view = 'net_sales') =>
  Number((await sql(`SELECT SUM(base_amount) AS n FROM ${view}`))[0].n);

function connectionTo({ url, credentials: { acctId, username, appId, appSecret } }) {
  return { type: 'galaxy', url, acctId, username, appId, appSecret, callsPerMinute: 60_000 };
}

async function westOf() {
  const west = await startGalaxy({ data: {}, credentials: { acctId: 'west0123456789' } });
  onTestFinished(west.stop);
  return { west, connection: connectionTo(west) };
}

test('a view refuses while a strategy is unloaded, filtered or reloading, or a field is lost, and heals by itself', async () => {
  const renamed = { FAmount_LC: null, 本币金额: { from: 'famount_lc', type: 'decimal' } };
  const out = {
    ...SALES.out,
    table: 'shipped',
    columns: renamed,
    totals: { sums: {} },
    views: { '{table}_counted': null },
  };
  const views = { mine: { sql: 'SELECT * FROM net_sales' } };
  const world = await startWorld({ strategies: { ...SALES, out }, sections: { views } });
  const { galaxy, ok, kdflow, sql } = world;
  const [deliveries, returns] = [galaxy.form('SAL_OUTSTOCK'), galaxy.form('SAL_RETURNSTOCK')];
  const { sold } = trade(galaxy);
  deliveries.unaudit(bill(galaxy, 'SAL_OUTSTOCK', 7).id);
  async function expectLack(words: string) {
    for (const view of ['net_sales', 'mine']) await expectRefusal(world, view);
    for (const command of [['views'], ['views', 'net_sales'], ['views', 'mine'], ['check']])
      expect((await kdflow(...command)).stdout, command.join(' ')).toContain(words);
  }

  await ok('backfill', 'out');
  await expectLack('back is not loaded yet');
  await ok('backfill', 'back');
  expect([await total(world), await total(world, 'mine')]).toEqual([120, 120]);

  returns.hideFields(['FAmount_LC']);
  bill(galaxy, 'SAL_RETURNSTOCK', 5);
  await kdflow('sync', 'back');
  await expectLack('Kingdee does not give back FAmount_LC');
  // The field is known to be back before its rows have it.
  returns.hideFields([]);
  world.hooks.beforeActivity = async (name, [pass]) => {
    if (name !== 'fetchBatch' || pass.strategy !== 'back') return;
    world.hooks.beforeActivity = undefined;
    await ok('sync', 'out');
    await expectRefusal(world, 'net_sales');
  };
  await ok('sync', 'back');
  expect([world.hooks.beforeActivity, await total(world)]).toEqual([undefined, 115]);

  const since = { ...SALES, out: { ...out, since: '2026-02-01' } };
  await world.reconfigure({ strategies: since }, '--allow-deletes');
  await expectLack("out has only the rows where FDate >= '2026-02-01");
  await world.reconfigure({ sections: { views: { ...views, net_sales: { waive: ['out'] } } } });
  expect(await total(world)).toBe(65);
  expect(await sql('SELECT DISTINCT warning FROM net_sales')).toEqual([
    { warning: expect.stringContaining('2026-02-01') },
  ]);

  world.configure({ strategies: { ...SALES, out }, sections: { views } });
  await ok('apply');
  await expectLack('out is being reloaded');
  await world.work();
  expect(await total(world)).toBe(115);
  expect(await describeView(world, 'net_sales')).toMatchObject({ state: 'whole', lacks: [], isBehind: false });

  // A reload for a column that the view does not read leaves it answering.
  world.configure({
    strategies: { ...SALES, out: { ...out, journal: false, columns: { ...renamed, again: 'FSrcBillNo' } } },
  });
  await ok('apply');
  expect(await total(world)).toBe(115);
  await world.work();
  deliveries.editLine(sold[0].id, sold[0].lineIds[0], { FAmount_LC: '101' });
  await ok('sync', 'out');
  expect(await total(world)).toBe(116);

  await world.reconfigure({ strategies: { out }, sections: {} });
  expect(await sql("SHOW TABLES LIKE '%net_sales'")).toEqual([]);
  expect((await kdflow('check')).stdout).toContain('net_sales: No strategy mirrors sales-returns from erp.');
});

test('a column that one source cannot give is empty for all, until every row has it', async () => {
  const world = await startWorld({ strategies: SALES });
  const { galaxy, ok, sql } = world;
  trade(galaxy);
  galaxy.form('SAL_RETURNSTOCK').hideFields(['FCostAmount_LC']);
  expect(await ok('check')).toMatch(/net_sales: .*These columns are NULL.*base_cost/);
  await ok('backfill', '--all');
  const costs = async () => Number((await sql('SELECT COUNT(base_cost) AS n FROM net_sales'))[0].n);
  expect([await total(world), await costs()]).toEqual([120, 0]);

  galaxy.form('SAL_RETURNSTOCK').hideFields([]);
  await ok('reconcile', 'back', '--from', galaxy.now(DAY).slice(0, 10));
  await ok('sync', 'back');
  expect(await costs()).toBe(3);

  const { id, lineIds } = bill(galaxy, 'SAL_OUTSTOCK', 1);
  galaxy.form('SAL_OUTSTOCK').editLine(id, lineIds[0], { FRealQty: 'many' });
  await ok('sync', 'out');
  expect(await sql('SELECT DISTINCT warning FROM net_sales')).toEqual([{ warning: 'out could not store 1 row.' }]);
});

test('a view follows a change to what its mirror counts, which reloads nothing', async () => {
  const counting = (statuses: string) => ({
    strategies: { ...SALES, out: { ...SALES.out, views: { '{table}_counted': `FDocumentStatus IN (${statuses})` } } },
  });
  const world = await startWorld(counting("'C'"));
  world.galaxy.form('SAL_OUTSTOCK').unaudit(trade(world.galaxy).sold[1].id);
  await world.ok('backfill', '--all');
  expect(await total(world)).toBe(70);
  await world.reconfigure(counting("'C', 'D'"));
  expect(await total(world)).toBe(120);
});

test('a view covers every data centre, gives way to what is not kdflow’s, and is repaired', async () => {
  const { west, connection } = await westOf();
  const from = ['erp', 'west'];
  const strategies = { out: { ...SALES.out, from }, back: SALES.back };
  const world = await startWorld({ connections: { west: connection }, strategies, apply: false, worker: false });
  const { galaxy, ok, kdflow, sql } = world;
  await sql('CREATE VIEW net_sales AS SELECT 42 AS base_amount');
  await world.reconfigure({});
  expect(await total(world)).toBe(42);
  expect(await ok('check')).toContain('net_sales: Another table or view has its name.');

  const own = "SELECT connection, SUM(base_amount) AS sales -- Isn't ? a comment\nFROM sales GROUP BY connection;";
  const sections = (by = own) => ({
    views: { net_sales: { name: 'sales' }, by_centre: { sql: by, label: '各中心', columns: { sales: '销售额' } } },
  });
  for (const wrong of ['SELECT nothing FROM sales', 'SELECT 1 AS a, 2 AS a', 'SELECT * FROM by_centre']) {
    world.configure({ sections: sections(wrong) });
    const [checked, applied] = [await kdflow('check'), await kdflow('apply')];
    expect([checked.code, applied.code]).toEqual([1, 2]);
    for (const printed of [checked.stdout, applied.stderr])
      expect(printed).toContain('MySQL refuses the view `by_centre`');
  }
  await world.reconfigure({ sections: sections() });
  // The bills of the two have the same ids and numbers.
  const [, { returned }] = [trade(galaxy), trade(west)];
  await ok('backfill', '--all');
  await expectRefusal(world, 'sales');
  expect((await kdflow('views', 'sales')).stdout).toContain('No strategy mirrors sales-returns from west.');

  await world.reconfigure({
    strategies: { ...strategies, 'back-west': { ...SALES.back, from: 'west', table: 'west_back' } },
  });
  await ok('backfill', 'back-west');
  west.form('SAL_RETURNSTOCK').void(returned.id);
  await ok('sync', 'back-west');
  const byCentre = async () =>
    (await sql('SELECT * FROM by_centre ORDER BY 1')).map((row) => [row.connection, +row.sales].join());
  expect(await byCentre()).toEqual(['erp,120', 'west,150']);
  expect((await describeView(world, '各中心')).columns.map(({ label }) => label.zh)).toEqual(['数据中心', '销售额']);

  await sql('DROP TABLE kdflow_view_sales');
  expect((await world.status('out-erp')).failing).toMatch(/cannot be read/);
  await ok('apply');
  await sql("DELETE FROM kdflow_view_sales WHERE connection = 'erp'");
  await ok('views', 'sales', '--refill');
  expect([await byCentre(), await total(world)]).toEqual([['erp,120', 'west,150'], 42]);
  expect(await ok('apply')).toContain('Everything already matches');

  // Rows that cannot be worked out stop the view, and not the sync.
  await sql('ALTER TABLE kdflow_view_sales ADD COLUMN needed INT NOT NULL');
  bill(galaxy, 'SAL_OUTSTOCK', 1);
  await ok('sync', 'out-erp');
  await expectRefusal(world, 'sales');
  expect((await world.status('out-erp')).failing).toMatch(/sales/);
  expect(await kdflow('check')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('sales: It could not be filled'),
  });
  await sql('ALTER TABLE kdflow_view_sales DROP COLUMN needed');
  await ok('apply');
  expect(await total(world, 'sales')).toBe(271);
});

test('one bill, party or month costs what it holds, to read and to keep', async () => {
  const strategies = {
    ...{ ...SALES, sent: { use: 'transfer-out' }, in: { use: 'transfer-in' }, asked: { use: 'transfer-requisition' } },
  };
  const data = { SAL_OUTSTOCK: { bills: 400 }, SAL_RETURNSTOCK: { bills: 100 } };
  const world = await startWorld({ galaxy: { data }, strategies });
  const { galaxy, ok, sql } = world;
  const flow = transferFlow(galaxy);
  flow.seed({ transfers: 300 });
  const asked = flow.request({}, [{ material: 0, qty: 10 }]);
  const sent = flow.send({}, [{ material: 0, qty: 10, requisition: asked }]);
  const { number } = bill(galaxy, 'SAL_OUTSTOCK', 1, { FDate: '2019-01-01T00:00:00', 'FCustomerID.FNumber': 'ONLY' });
  await ok('backfill', '--all');

  for (const question of [
    ...[`bill_no = '${number}'`, "customer = 'ONLY'", "month = '2019-01'", "date < '2019-02-01'"].map(
      (one) => `net_sales WHERE ${one}`,
    ),
    `transfer_out_flow WHERE requisition_no = '${asked.number}'`,
    `transfer_out_in_transit WHERE transfer_out_no = '${sent.number}'`,
  ]) {
    const { rows, reads } = await costOf(world, `SELECT * FROM ${question}`);
    expect(rows, question).toBeGreaterThan(0);
    expect(reads, question).toBeLessThan(rows + 5);
  }
  expect((await costOf(world, 'SELECT * FROM transfer_out_flow')).reads).toBeGreaterThan(100);

  flow.receive(sent, {}, [{ material: 0, qty: 4 }]);
  galaxy.form('SAL_OUTSTOCK').void(galaxy.form('SAL_OUTSTOCK').find({ FBillNo: number })[0]);
  expect((await costOfFollowing(world, () => ok('sync', 'in', 'out'))).reads).toBeLessThan(1000);
  const [row] = await sql(`SELECT in_transit_qty FROM transfer_out_flow WHERE requisition_no = '${asked.number}'`);
  expect([Number(row.in_transit_qty), await world.count("net_sales WHERE customer = 'ONLY'")]).toEqual([6, 0]);
});

test('a change to every bill costs a view little more than its first fill', async () => {
  const world = await startWorld({ strategies: SALES });
  const { galaxy, ok, sql } = world;
  const form = galaxy.form('SAL_OUTSTOCK');
  const lines = Array.from({ length: 5 }, () => ({ FRealQty: '1', FAmount_LC: '1' }));
  const bills = Array.from({ length: 1300 }, () => form.create({ status: 'C', lines }));
  bill(galaxy, 'SAL_RETURNSTOCK', 30);
  const fill = await costOfFollowing(world, () => ok('backfill', '--all'));
  for (const { id, lineIds } of bills) for (const line of lineIds) form.editLine(id, line, { FAmount_LC: '2' });
  const following = await costOfFollowing(world, () => ok('sync', 'out'));
  // It also deletes the view's old rows.
  expect(following.readsOf('kdflow_view_net_sales')).toBeLessThan(2.5 * fill.readsOf('kdflow_view_net_sales'));
  expect(Number((await sql('SELECT SUM(base_amount) AS total FROM net_sales'))[0].total)).toBe(13_000 - 30);
});

test('a month of stock is the snapshot nearest to its end, and is kept for good', async () => {
  const { connection } = await westOf();
  const strategies = { stock: { use: 'inventory' }, far: { use: 'inventory', from: 'west', table: 'far' } };
  const world = await startWorld({ connections: { west: connection }, strategies });
  const { galaxy, ok, sql } = world;
  const inventory = galaxy.form('STK_Inventory');
  const { id } = inventory.create({ header: { FBaseQty: '1' } });
  async function syncAt(time: string, qty: number, job = 'sync') {
    galaxy.settings.clockStoppedAt = Date.parse(`${time}+08:00`);
    inventory.edit(id, { FBaseQty: String(qty) });
    await ok(job, 'stock');
  }
  const months = async (view = 'stock_at_month_end') =>
    (await sql(`SELECT * FROM ${view} ORDER BY month`)).map((row) =>
      [row.month, row.method, row.taken_at.slice(0, 13), +row.base_qty, row.connection].join(' '),
    );
  await expectRefusal(world, 'stock_at_month_end');

  await syncAt('2026-01-10T12:00', 1, 'backfill');
  expect(await months()).toEqual([]);
  await syncAt('2026-01-31T20:30', 2);
  await syncAt('2026-02-01T01:30', 3);
  await syncAt('2026-02-01T02:30', 4);
  await syncAt('2026-03-09T09:30', 5);
  await syncAt('2026-03-31T23:30', 6);
  await syncAt('2026-04-01T08:30', 7);
  const taken = ['2026-01 snapshot 2026-02-01 01 3 erp', '2026-03 snapshot 2026-03-31 23 6 erp'];
  expect(await months()).toEqual(taken);
  expect(await sql('SELECT DISTINCT warning FROM stock_at_month_end')).toEqual([
    { warning: 'This month was not taken from west.' },
  ]);
  expect(await ok('views', 'stock_at_month_end', '--refill')).toMatch(/2026-03 +erp +snapshot +2026-03-31 23/);

  await world.reconfigure({ strategies: { units: { use: 'warehouses' } } });
  expect(await months()).toEqual(taken);
  await world.reconfigure({ strategies, sections: { views: { stock_at_month_end: { name: 'past' } } } });
  expect(await months('past')).toEqual(taken);
  const east = connectionTo(galaxy);
  await world.reconfigure({ connections: { east }, strategies: { stock: { use: 'inventory', from: 'east' } } });
  expect(await months('past')).toEqual(taken.map((month) => month.replace('erp', 'east')));
});

test('a worker fills a view that no job has', async () => {
  const world = await startWorld({ strategies: SALES });
  trade(world.galaxy);
  await world.ok('backfill', '--all');
  await world.moveToTemporal({ worker: false });
  await world.sql(`UPDATE kdflow_view SET answers = FALSE, state = '{"sources":{},"lacks":[]}'`);
  expect(await describeView(world, 'net_sales')).toMatchObject({ state: 'refuses', lacks: [{ why: 'unfilled' }] });
  await world.work();
  await until(async () => (await total(world).catch(() => 0)) === 120);
});
