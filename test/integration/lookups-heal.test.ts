import { expect, test } from 'vitest';
import { MIGRATIONS } from '../../activities/hub/migrations.js';
import { cosmicConnection } from '../support/cosmic.js';
import { startWorld } from '../support/world.js';

test('a row heals with the sync after its value arrives, and Kingdee is not asked for it before', async () => {
  const { cosmic, connection } = await cosmicConnection();
  const lookup = { strategy: 'users', match: 'number', value: 'name' };
  const orders = {
    ...{ form: 'SAL_SaleOrder', table: 'sales_order', billKey: 'FID', lookBack: '1s' },
    columns: {
      seller: { from: 'FSalerId.FNumber', lookup },
      editor: { from: 'FModifierId.FNumber', lookup },
      creator: { from: 'FCreatorId.FNumber', lookup: { ...lookup, required: true } },
    },
  };
  const world = await startWorld({
    connections: { cloud: connection },
    strategies: { users: { use: 'users', from: 'cloud' }, orders },
  });
  const order = (seller: string, editor: string, creator: string) =>
    world.galaxy.form('SAL_SaleOrder').create({
      stamp: world.galaxy.now(-86_400_000),
      header: { 'FSalerId.FNumber': seller, 'FModifierId.FNumber': editor, 'FCreatorId.FNumber': creator },
    });
  const [KNOWN, FIRST, SECOND] = ['E-0002', "E-'7777", 'E-8888'];
  const [one, two, required] = [order(FIRST, KNOWN, KNOWN), order(SECOND, FIRST, KNOWN), order(KNOWN, KNOWN, FIRST)];
  const rowOf = async ({ id }) => (await world.sql('SELECT * FROM sales_order WHERE FID = ?', [id]))[0];
  async function readBySync() {
    const before = world.galaxy.stats.calls.length;
    await world.ok('sync', 'orders');
    return world.galaxy.stats.calls.slice(before).filter(({ fields }) => fields.includes('FSalerId.FNumber'));
  }
  async function arrive(number: string, name: string) {
    cosmic.addUser({ number, name });
    await world.ok('sync', 'users');
  }
  await world.ok('backfill', 'users');
  await world.ok('backfill', 'orders');
  // MySQL would take this for the same number.
  await arrive(FIRST.toLowerCase(), '别人');
  const idle = await readBySync();
  expect(idle.map(({ rows }) => rows)).toEqual([0]);
  expect((await world.status('orders')).problems).toEqual([expect.stringMatching(/3 dead letters.*next sync/)]);
  expect(await world.ok('dead-letters', 'orders')).toMatch(/^(?!.*replay).*next sync/s);

  await arrive(FIRST, '新同事');
  await readBySync();
  expect(await rowOf(one)).toMatchObject({ seller: '新同事' });
  expect(await rowOf(two)).toMatchObject({ seller: null, editor: '新同事' });
  expect(await rowOf(required)).toMatchObject({ creator: '新同事' });
  expect(await readBySync()).toHaveLength(idle.length);

  await arrive(SECOND, '另一位');
  await readBySync();
  expect(await rowOf(two)).toMatchObject({ seller: '另一位' });
  expect((await world.status('orders')).problems).toEqual([]);
});

test("the upgrade lets 0.2.0's lookup letters heal too, and leaves its other letters alone", async () => {
  const { cosmic, connection } = await cosmicConnection();
  const lookup = { strategy: 'users', match: 'number', value: 'name' };
  const columns = { seller: { from: 'FSalerId.FNumber', lookup }, day: { from: 'FNote', type: 'date' } };
  const orders = { form: 'SAL_SaleOrder', table: 'sales_order', billKey: 'FID', lookBack: '1s', columns };
  const world = await startWorld({
    connections: { cloud: connection },
    strategies: { users: { use: 'users', from: 'cloud' }, orders },
  });
  const [ABSENT, TWICE] = ['E-"77\\', 'E-8888'];
  const [twin] = ['甲', '乙'].map((name) => cosmic.addUser({ number: TWICE, name }));
  const stamp = world.galaxy.now(-86_400_000);
  for (const [seller, FNote] of [
    [ABSENT, '2026-01-01'],
    [TWICE, '2026-01-01'],
    ['E-0002', 'no date'],
  ])
    world.galaxy.form('SAL_SaleOrder').create({ stamp, header: { 'FSalerId.FNumber': seller, FNote } });
  await world.ok('backfill', 'users');
  await world.ok('backfill', 'orders');
  const open = () => world.sql('SELECT column_name, awaits FROM kdflow_dead_letter WHERE closed_at IS NULL');
  expect(await open()).toHaveLength(3);

  // 0.2.0 wrote the same letters, without this column.
  await world.sql('UPDATE kdflow_dead_letter SET awaits = NULL');
  for (const statement of MIGRATIONS[2].filter((sql) => String(sql).startsWith('UPDATE kdflow_dead_letter')))
    await world.sql(statement);
  cosmic.addUser({ number: ABSENT, name: '新同事' });
  cosmic.removeUser(twin);
  await world.ok('sync', 'users');
  await world.ok('sync', 'orders');

  expect(await world.sql('SELECT seller FROM sales_order ORDER BY FID')).toEqual([
    { seller: '新同事' },
    { seller: '乙' },
  ]);
  expect(await open()).toEqual([{ column_name: 'day', awaits: null }]);
});
