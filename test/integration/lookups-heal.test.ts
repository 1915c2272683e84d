import { expect, test } from 'vitest';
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
