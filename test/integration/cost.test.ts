import { expect, test } from 'vitest';
import { ORDERS_PATH } from '../../sandbox/cosmic/index.js';
import { cosmicConnection } from '../support/cosmic.js';
import { startWorld } from '../support/world.js';

test("check's cost of a day is near what the jobs then ask, for snapshots, reports and Cosmic APIs", async () => {
  const { cosmic, connection } = await cosmicConnection({ orders: 300 });
  const daily = { schedule: '0 3 * * *' };
  const nightly = { ...daily, reconcile: { recent: 'manual', all: 'nightly' } };
  const strategies = {
    stock: { use: 'inventory', ...daily },
    balances: { use: 'gl-balances', ...daily },
    report: { use: 'account-balances', ...daily, reconcile: 'manual' },
    reconciled: { use: 'stock-summary', ...daily, reconcile: { all: 'nightly' } },
    users: { use: 'users', from: 'cloud', ...daily, pageSize: 10 },
    orders: {
      ...{ from: 'cloud', path: ORDERS_PATH, table: 'orders', pageSize: 20, lineKey: 'billentry.id' },
      ...{ changeDates: ['modifytime'], columns: { status: 'billstatus' }, ...nightly },
    },
  };
  const world = await startWorld({
    galaxy: { company: { orders: 5, months: 6 }, data: { STK_Inventory: { bills: 300 } } },
    erp: { pageSize: 30 },
    connections: { cloud: connection },
    strategies,
  });
  await world.ok('backfill', '--all');
  const { sections } = await world.ok('check', '--json');
  const calls = () => world.galaxy.stats.calls.length + cosmic.stats.calls.length;

  for (const name of Object.keys(strategies)) {
    const said = sections.find((section) => section.name === name).findings.map(({ message }) => message);
    const [, ...estimate] = said
      .join()
      .replaceAll(',', '')
      .match(/costs about (\d+) calls? and (\d+) rows/)
      .map(Number);
    const made = [-calls(), 0];
    for (const kind of strategies[name].reconcile?.all ? ['sync', 'reconcile'] : ['sync'])
      made[1] += (await world.ok(kind, name, '--json')).counts.read ?? 0;
    made[0] += calls();
    for (const [index, real] of made.entries())
      expect.soft(Math.abs(estimate[index] - real), `${name}: ${estimate} for ${made}`).toBeLessThanOrEqual(real / 4);
  }
});

test('check reads the recent periods of a report once, as a sync does, however long its past is', async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 40, months: 8 } },
    strategies: { stock: { use: 'stock-summary', schedule: '0 3 * * *', reconcile: 'manual' } },
  });
  const { stats } = world.galaxy;
  async function asked(...command: string[]) {
    stats.reset();
    await world.ok(...command);
    const calls = stats.calls.filter(({ kind }) => kind === 'report');
    return { calls: calls.length, rows: calls.reduce((sum, { rows }) => sum + rows, 0) };
  }
  await world.ok('backfill', 'stock');

  const [check, sync] = [await asked('check'), await asked('sync', 'stock')];

  expect.soft(check.calls).toBeLessThan(1.5 * sync.calls);
  expect.soft(check.rows).toBeLessThan(1.5 * sync.rows);
});
