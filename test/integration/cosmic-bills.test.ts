import { expect, test } from 'vitest';
import { compareTable } from '../../sandbox/compare.js';
import { ORDERS_PATH, raw, type CosmicOptions } from '../../sandbox/cosmic/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { cosmicConnection } from '../support/cosmic.js';
import { startWorld } from '../support/world.js';

const ORDERS = {
  ...{ from: 'cloud', path: ORDERS_PATH, table: 'order_line', pageSize: 20 },
  ...{ lineKey: 'billentry.id', billNumber: 'billno', changeDates: ['modifytime', 'auditdate'] },
  columns: {
    id: 'billentry.id',
    bill_id: 'id',
    status: 'billstatus',
    org: 'org_number',
    bizdate: { from: 'bizdate', type: 'date' },
    material: 'billentry.material_masterid_number',
    qty: { from: 'billentry.qty', type: 'decimal' },
    auxpty: 'billentry.auxpty',
  },
};

async function setUp(options: CosmicOptions, strategy = {}, entry?) {
  const { cosmic, connection } = await cosmicConnection(options);
  const { orders } = cosmic;
  const world = await startWorld({
    connections: { cloud: connection },
    strategies: { orders: { ...ORDERS, ...strategy } },
  });
  const mirror = loadConfig(world.file, world.env).strategies.orders;
  const differences = async () =>
    (await compareTable(world.db, { table: mirror.table, columns: mirror.columns, key: 'id' }, orders.lines(entry)))
      .differences;

  /** Runs a job after which the table must be equal. `bills` is how many Kingdee served. */
  async function job(kind: string, ...flags: string[]) {
    const before = cosmic.stats.calls.length;
    const result = await world.ok(kind, 'orders', '--json', ...flags);
    expect(await differences()).toEqual([]);
    const calls = cosmic.stats.calls.slice(before);
    return { ...result, calls: calls.length, bills: calls.reduce((sum, { rows }) => sum + rows, 0) };
  }
  return { cosmic, orders, world, mirror, job };
}

test('a bill with no lines that has only just changed hides no deletion', async () => {
  const { orders, job } = await setUp({ orders: 500 });
  const ids = orders.ids();
  await job('backfill');
  orders.create({ modifytime: `${new Date().getFullYear() + 2}-01-01 00:00:00` }, 0);
  await job('sync');

  for (const id of [ids[10], ids[480]]) orders.delete(id);
  await job('sync');
});

test('bills become lines, and a sync reads only what changed or was deleted', async () => {
  const { cosmic, orders, world, mirror, job } = await setUp({
    orders: 500,
    timeFormat: 'offset',
    needsBothEnds: true,
  });
  orders.api.sort = { by: 'modifytime', descending: true };
  const ids = orders.ids();
  const lineless = orders.create({ modifytime: '2020-01-01 00:00:00' }, 0);
  expect(mirror.header).toEqual(['bill_id', 'status', 'org', 'bizdate', 'billno', 'modifytime', 'auditdate']);
  await job('backfill');
  await job('sync');
  expect(await job('sync')).toMatchObject({ calls: 3, bills: 1 });

  orders.editLine(ids[1], orders.lineIds(ids[1])[0], { qty: raw('12345678901234567.8901234567') });
  orders.addLine(ids[2]);
  orders.removeLines(ids[3], orders.lineIds(ids[3]).slice(0, 1));
  orders.audit(orders.api.rows.find(({ billstatus }) => billstatus === 'A').id);
  orders.addLine(lineless);
  orders.create({}, 3);
  expect((await job('sync')).bills).toBeLessThan(20);

  // A new bill with no lines, and a deleted one, leave the total as it was.
  const draft = orders.create({}, 0);
  orders.delete(ids[100]);
  expect((await job('sync')).bills).toBeLessThan(150);
  for (const id of [ids[10], ids[480]]) orders.delete(id);
  expect((await job('sync')).bills).toBeLessThan(300);
  expect(await world.ok('trace', 'orders', 'SO-000481')).toMatch(/remove/i);
  orders.delete(draft);
  await job('sync');
  expect((await job('sync')).calls).toBe(3);

  // Bills keep coming, and none of that is taken for a gap.
  const calls = cosmic.stats.calls.length;
  cosmic.settings.beforeQuery = () => orders.create();
  await world.ok('sync', 'orders');
  expect(cosmic.stats.calls.length - calls).toBeLessThan(25);
  cosmic.settings.beforeQuery = undefined;

  const bad = orders.create({}, [{ qty: '一箱' }]);
  await world.kdflow('sync', 'orders');
  expect(await world.sql('SELECT bill FROM kdflow_dead_letter WHERE closed_at IS NULL')).toEqual([{ bill: bad }]);
  const served = cosmic.stats.calls.length;
  await world.kdflow('sync', 'orders');
  expect(cosmic.stats.calls.length - served).toBeLessThan(8);
  orders.editLine(bad, orders.lineIds(bad)[0], { qty: raw('12') });
  await job('sync');

  // An un-audit moves no time. The bill is also dated out of its month.
  const audited = orders.api.rows.slice(200).find(({ billstatus }) => billstatus === 'C');
  const month = audited.bizdate.slice(0, 7);
  orders.unaudit(audited.id);
  audited.bizdate = '2020-01-01 00:00:00';
  const verified = await world.kdflow('verify', 'orders', '--month', month);
  expect(verified).toMatchObject({
    code: expect.toSatisfy((code) => code > 0),
    stdout: expect.stringContaining(audited.billno),
  });
  expect((await job('reconcile', '--month', month)).bills).toBeLessThan(200);

  // The guard sees the whole of a large loss, and not only its newest part.
  const held = await world.count('order_line');
  const { rows } = orders.api;
  orders.api.rows = rows.filter((_, index) => index % 3 > 0);
  expect((await world.kdflow('sync', 'orders')).stderr).toContain('Nothing was removed');
  orders.api.rows = rows;
  for (const hidden of [['billentry'], ['qty']]) {
    orders.api.hidden = hidden;
    expect((await world.kdflow('reconcile', 'orders')).code).toBe(1);
    expect(await world.sql('SELECT COUNT(qty) AS n FROM order_line')).toEqual([{ n: String(held) }]);
  }
});

test('check names what is wrong with an API, and syncs stay right when it ignores its inputs', async () => {
  const entry = 'billentry.orderdeliverentry';
  const columns = {
    id: `${entry}.id`,
    bill_id: 'id',
    line: 'billentry.id',
    part: { from: `${entry}.qty`, type: 'decimal' },
  };
  const options = { orders: 120, emptyEntry: 'missing', omitNulls: true } as const;
  const { cosmic, orders, world, job } = await setUp(options, { lineKey: `${entry}.id`, columns }, entry);
  const check = async () => (await world.kdflow('check', 'orders')).stdout.replace(/\s+/g, ' ');
  expect(await check()).toContain('It selects by modifytime, through start_modifytime and end_modifytime.');
  const previewed = await world.ok('preview', 'orders');
  expect(previewed).toContain(orders.lines(entry)[0][`${entry}.id`]);

  orders.api.ranges = { createtime: ['start_modifytime', 'end_modifytime'] };
  for (const row of orders.api.rows) row.createtime = '2020-01-01 00:00:00';
  const found = await check();
  expect(found).toContain('leaves that bill out');
  expect(found).toContain('It ignores start_auditdate and end_auditdate');
  orders.api.hidden = ['billentry'];
  expect(await check()).toContain('has the entry billentry.orderdeliverentry');

  Object.assign(orders.api, { ranges: {}, inputs: [], hidden: [] });
  await job('backfill');
  for (let changes = 0; changes < 15; changes++) orders.churn();
  expect((await job('sync')).notes.join()).toContain('does not select by modifytime');
  expect(JSON.stringify(await world.status('orders'))).toContain('does not select');

  cosmic.settings.totalCount = 'missing';
  orders.delete(orders.lines(entry).at(-1).id);
  expect((await job('sync')).notes.join()).toContain('no count');
});

test('a long list is loaded in stretches, and no bill that is edited meanwhile is skipped', async () => {
  const { cosmic, orders, world, job } = await setUp({ orders: 300, rangeIncludes: 'end' }, { maxRows: 200 });
  const { rows } = orders.api;
  for (const row of rows.slice(100, 210)) row.modifytime = rows[100].modifytime;
  expect((await world.kdflow('check', 'orders')).stdout).not.toContain('maxRows');
  const unread = orders.ids().slice(250, 255);
  cosmic.settings.beforeQuery = ({ pageNo }) => pageNo === 2 && unread.length > 0 && orders.addLine(unread.pop());
  await job('backfill');
  cosmic.settings.beforeQuery = undefined;
  expect((await job('verify')).counts.read).toBe(orders.lines().length);

  // A fault in the last stretch does not cost the earlier ones.
  cosmic.plant(
    { kind: 'badGateway' },
    { when: ({ data, pageSize }) => pageSize > 1 && data?.end_modifytime > '2099', times: 6 },
  );
  expect((await job('reconcile')).bills).toBeLessThan(450);

  // No stretch holds a bill that has no time.
  rows[0].modifytime = null;
  expect((await world.kdflow('verify', 'orders')).stderr).toContain('maxRows');
});
