// What queries, exports and copies cost MySQL in the practice company, and in one ten times its size.
import { expect, onTestFinished, test, vi } from 'vitest';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { Connection } from '../../activities/databases/postgres/connection.js';
import { countWithin } from '../../activities/journal/follow/table.js';
import { traceInHub } from '../../activities/journal/trace/in-hub.js';
import { listTables, readHealth, runQuery } from '../../activities/views/query/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { viewFiles } from '../../strategies/view-files.js';
import { meter } from '../support/cost.js';
import { startDatabase } from '../support/mysql-database.js';
import { startPostgresDatabase } from '../support/postgres-database.js';
import { standInFixture } from '../support/sqlserver.js';
import { startWorld, until } from '../support/world.js';

const MIRRORS = viewFiles().flatMap(({ name, sources }) => (name === 'net_sales' ? sources.map((s) => s.name) : []));
const COPIED = { mirror: 'sales-deliveries', view: 'net_sales', own: 'own_view' };
const sql = 'SELECT bill_no, material, SUM(base_qty) AS qty FROM net_sales GROUP BY bill_no, material';

/** Those copies are in MySQL, so what they cost there is counted too. The other databases have one each. */
async function costsIn(orders: number) {
  const copies = Object.entries(COPIED).map(([name, from]) => [name, { kind: 'copy', from, to: 'bi' }]);
  copies.push(...['postgres', 'sqlserver'].map((to) => [to, { kind: 'copy', from: 'own_view', to }]));
  const { standIn, stop } = await standInFixture();
  onTestFinished(stop);
  const { host, port, user, password, database } = standIn;
  const url = `mssql://${user}:${encodeURIComponent(password)}@${host}:${port}/${database}`;
  const world = await startWorld({
    galaxy: { company: { orders, months: 3 }, unknownKeys: 'accepted' },
    connections: {
      bi: { type: 'mysql', url: (await startDatabase()).url },
      postgres: { type: 'postgres', url: (await startPostgresDatabase()).url },
      sqlserver: { type: 'sqlserver', url, trustServerCertificate: true },
    },
    strategies: Object.fromEntries([...MIRRORS.map((use) => [use, { use }]), ...copies]),
    sections: { hub: 'warehouse', views: { own_view: { sql } } },
  });
  await world.ok('backfill', ...MIRRORS);
  // The server does this by itself, some seconds after a load.
  await world.sql('ANALYZE TABLE sales_delivery, kdflow_view_net_sales');
  const config = loadConfig(world.file, world.env);
  const [{ FID, FBillNo: bill }] = await world.sql(
    'SELECT FID, FBillNo FROM sales_delivery WHERE FBillNo IN (SELECT bill_no FROM net_sales) ORDER BY FID DESC LIMIT 1',
  );
  const [ofAFew, ofAll] = [{}, {}];

  await withLocalSystems(config, async (systems) => {
    const { hub } = systems;
    const page = (query) => meter(() => runQuery(hub, config, query, { limit: 10 }));
    ofAFew.tables = await meter(() => listTables(hub, config));
    ofAFew.health = await meter(() => readHealth(hub, config));
    ofAFew.trace = await meter(() => traceInHub(systems, bill, undefined, {}));
    for (const [table, number, date] of [
      ['net_sales', 'bill_no', 'date'],
      ['sales-deliveries', 'FBillNo', 'FDate'],
    ]) {
      ofAFew[`first of ${table}`] = await page({ table });
      ofAFew[`latest of ${table}`] = await page({ table, order: [{ column: date, descending: true }] });
      ofAFew[`a bill of ${table}`] = await page({ table, where: [{ column: number, is: '=', value: [bill] }] });
    }
  });
  for (const [name, table] of Object.entries(COPIED)) {
    ofAll[`export of ${name}`] = await meter(() => world.ok('export', table, '--out', 'all.xlsx'));
    for (const job of ['backfill', 'verify']) ofAll[`${job} of ${name}`] = await meter(() => world.ok(job, name));
  }

  const toPostgres = vi.spyOn(Connection.prototype, 'send');
  onTestFinished(() => toPostgres.mockRestore());
  const sentSoFar = { postgres: () => toPostgres.mock.calls.length, sqlserver: () => standIn.statements.length };
  for (const [name, sent] of Object.entries(sentSoFar)) {
    const before = sent();
    const { reads } = await meter(() => world.ok('backfill', name).then(() => world.ok('verify', name)));
    ofAll[name] = { statements: sent() - before, reads };
  }

  // The mirror's sync starts those of the copies, so their number is a matter of timing. Their largest read is not.
  await world.ok('pause', 'own', 'postgres', 'sqlserver');
  world.galaxy.form('SAL_OUTSTOCK').edit(FID, { FBillNo: 'RENUMBERED' });
  const { each } = await meter(async () => {
    for (const name of ['sales-deliveries', 'mirror', 'view']) await world.ok('sync', name);
    await until(async () =>
      (await world.ok('status', '--json')).strategies.every(({ jobs, paused }) => paused || !jobs.length),
    );
  });
  const readsOfCopies = each.filter(({ sql }) => /^SELECT `(FID|connection)`, `(FBillNo|kind)`/.test(sql));
  expect(readsOfCopies.length).toBeGreaterThanOrEqual(2);
  return { ofAFew, ofAll, ofOneChange: Math.max(...readsOfCopies.map(({ reads }) => reads)) };
}

test(
  'a few rows cost the same in ten times the data, and all of them cost ten times as much',
  { timeout: 300_000 },
  async () => {
    const [small, large] = [await costsIn(40), await costsIn(400)];
    for (const [work, { statements, reads }] of Object.entries(small.ofAFew)) {
      expect.soft(large.ofAFew[work].statements, work).toBe(statements);
      expect.soft(large.ofAFew[work].reads, work).toBeLessThan(1.5 * reads);
    }
    for (const [work, { statements, reads }] of Object.entries(small.ofAll)) {
      expect.soft(large.ofAll[work].statements, work).toBeLessThan(1.5 * statements);
      expect.soft(large.ofAll[work].reads, work).toBeLessThan(12 * reads);
    }
    expect(large.ofOneChange).toBeLessThan(30);
  },
);

test("a follower's batch is sized without counting the lines of bills far past its end", async () => {
  const keys = Array.from({ length: 10_000 }, (_, n) => String(n));
  const linesOf = vi.fn(async (some: string[]) => new Map(some.map((key) => [key, 4])));
  expect(await countWithin(10_000, keys, linesOf)).toBe(2500);
  expect(linesOf.mock.calls.flat(2)).toHaveLength(4000);
  expect(await countWithin(50_000, keys, linesOf)).toBe(10_000);
});
