// A write-back that reads Cosmic query APIs.
import { expect, test } from 'vitest';
import { ORDERS_PATH } from '../../sandbox/cosmic/index.js';
import { cosmicConnection } from '../support/cosmic.js';
import { standInFixture } from '../support/sqlserver.js';
import { COLUMN, letter, NUMBERS, range, startWriteback, TABLES } from '../support/writeback.js';

const stepTo = (table: string, more = {}) => ({ path: ORDERS_PATH, table, keyColumn: 'FID', column: COLUMN, ...more });

async function setUp(numbers = {}, step = {}) {
  const { cosmic, connection } = await cosmicConnection();
  const { orders } = cosmic;
  const world = await startWriteback(await standInFixture(), {
    connections: { cloud: connection },
    numbers: { use: undefined, from: 'cloud', sId: 'sid', steps: { out: stepTo(TABLES.out, step) }, ...numbers },
  });
  /** An audited order, numbered after the row that it names. */
  function order(key: number, header = {}) {
    const id = orders.create({ sid: String(key), billno: `SO-${key}`, org_number: '100', ...header });
    orders.audit(id);
    return id;
  }
  return { ...world, cosmic, orders, order };
}

test.each([
  ['selects by status', ['id', 'billno', 'billstatus', 'sid']],
  ['has no inputs', []],
])('only audited bills are written, and withdrawn ones listed, where the API %s', async (_, inputs) => {
  const { orders, order, ...world } = await setUp();
  orders.api.inputs = inputs;
  await world.addRows(range(1, 6));
  const [, unaudited, deleted] = [order(1), order(2), order(3)];
  const draft = orders.create({ sid: '4', billno: 'SO-4' });
  orders.create({ sid: '5', billno: 'SO-5', billstatus: 'B' });
  order(6);
  order(6, { billno: 'RIVAL' });

  expect(await world.ok('check')).toContain('The numbers of 5 audited bills fit');
  const { changes } = await world.ok('preview', NUMBERS, '--json', '--bill', 'SO-2');
  expect(changes).toMatchObject([{ key: '2', new: 'SO-2', action: 'write' }]);
  await world.job('backfill');
  expect(await world.filled()).toEqual({ 1: 'SO-1', 2: 'SO-2', 3: 'SO-3' });

  orders.audit(draft);
  orders.unaudit(unaudited);
  orders.delete(deleted);
  await world.job('sync');

  expect(await world.filled()).toEqual({ 1: 'SO-1', 2: 'SO-2', 3: 'SO-3', 4: 'SO-4' });
  const rival = letter('6 rejected', 'another audited bill');
  expect(await world.letters()).toEqual([letter('2 withdrawn'), letter('3 withdrawn'), rival, rival]);
});

test.each([
  ['counts by status', ['id', 'billstatus', 'sid']],
  ['ignores the status', ['id', 'sid']],
])('a sync clears an un-audited bill of a list of many pages, where the API %s', async (_, inputs) => {
  const { orders, order, ...world } = await setUp({ onWithdrawn: 'clear' }, { pageSize: 10 });
  orders.api.inputs = inputs;
  await world.addRows(range(1, 60));
  const ids = range(1, 60).map((key) => order(key, { modifytime: '2020-01-01 00:00:00' }));
  await world.job('backfill');

  orders.unaudit(ids[30]);
  await world.job('sync');

  const kept = range(1, 60).filter((key) => key !== 31);
  expect(await world.filled()).toEqual(Object.fromEntries(kept.map((key) => [key, `SO-${key}`])));
  expect(await world.letters()).toEqual([]);
});

test('steps run in order, each with its own bills, and the second waits while the first fails', async () => {
  const steps = {
    first: stepTo(TABLES.in, { path: '/kapi/v2/im/transferin/query' }),
    second: stepTo(TABLES.out, { only: { org_number: ['100'] } }),
  };
  const { cosmic, orders, order, ...world } = await setUp({ steps });
  await world.addRows([1, 2], null, TABLES.in);
  await world.addRows([1, 2]);
  order(1);
  order(2, { org_number: '101' });

  expect((await world.attempt('backfill')).code).toBe(1);
  expect(await world.filled()).toEqual({});

  cosmic.register(steps.first.path, orders.api);
  await world.job('backfill');
  const written = await world.sql('SELECT step, new_value FROM kdflow_ledger ORDER BY id');
  expect(written.map((entry) => Object.values(entry).join(' '))).toEqual(['first SO-1', 'first SO-2', 'second SO-1']);
});

test('nothing is cleared for a lost field or a lost organisation', async () => {
  const { orders, order, ...world } = await setUp({ onWithdrawn: 'clear' }, { orgField: 'org_number' });
  await world.addRows([1, 2]);
  const [, hidden] = [order(1), order(2, { org_number: '101' })];
  await world.job('backfill');

  const rows = orders.api.rows as Record<string, unknown>[];
  for (const field of ['billstatus', 'sid']) {
    const values = rows.map((row) => row[field]);
    for (const row of rows) delete row[field];
    expect((await world.attempt('reconcile')).json.summary).toMatch(new RegExp(`${field}.*give that field`));
    rows.forEach((row, index) => (row[field] = values[index]));
  }
  orders.delete(hidden);
  expect((await world.attempt('sync')).json.summary).toContain('the organisation 101');

  expect(await world.filled()).toEqual({ 1: 'SO-1', 2: 'SO-2' });
});

test('no setting moves the audit gate', async () => {
  const world = await setUp();
  world.setNumbers({ steps: { out: stepTo(TABLES.out, { only: { BillStatus: 'A' }, data: { billstatus: ['B'] } }) } });
  const refused = JSON.stringify(await world.kdflow('check'));
  expect(refused.match(/chooses the audited bills by itself/g)).toHaveLength(2);
});
