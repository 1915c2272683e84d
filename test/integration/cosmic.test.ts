import { expect, test } from 'vitest';
import { compareTable } from '../../sandbox/compare.js';
import { raw } from '../../sandbox/cosmic/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { cosmicConnection } from '../support/cosmic.js';
import { startWorld } from '../support/world.js';

async function expectUsers(world, cosmic) {
  const { table, columns } = loadConfig(world.file, world.env).strategies.users;
  const compared = await compareTable(world.db, { table, columns, key: 'id' }, cosmic.users());
  expect(compared.differences).toEqual([]);
}

test('users are updated in place, survive shifting pages, and are removed only under the guard', async () => {
  const credentials = { gatewayIdentity: 'gateway-identity-of-the-tenant' };
  const { cosmic, connection } = await cosmicConnection({ users: 250, tokenFlow: 'enhanced', credentials });
  const strategies = { users: { use: 'users', from: 'cloud' } };
  const world = await startWorld({ connections: { cloud: connection }, strategies });

  await world.ok('backfill', 'users');
  await expectUsers(world, cosmic);

  const { username, phone, email, idcard } = cosmic.users()[4];
  const tables = (await world.sql("SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")).map(
    (row) => Object.values(row)[0],
  );
  const kept = JSON.stringify(await Promise.all(tables.map((table) => world.sql(`SELECT * FROM ${table}`))));
  expect(kept).toContain(`"${username}"`);
  for (const personal of [phone, email, idcard]) expect(kept).not.toContain(personal);

  // Removing an early user in mid-scan moves a later one on to a page that has been read.
  const ids = cosmic.users().map(({ id }) => id);
  cosmic.editUser(ids[7], { name: '改名𠮷', number: 'E-9999' });
  cosmic.addUser();
  cosmic.expireTokens();
  cosmic.settings.beforeQuery = ({ pageNo }) => {
    if (pageNo !== 2) return;
    cosmic.removeUser(ids[3]);
    cosmic.settings.beforeQuery = undefined;
  };
  expect((await world.ok('sync', 'users', '--json')).counts).toMatchObject({ written: 2 });
  expect((await world.ok('sync', 'users', '--json')).counts).toMatchObject({ removed: 1 });
  await expectUsers(world, cosmic);

  for (const id of ids.slice(20)) cosmic.removeUser(id);
  expect(await world.kdflow('sync', 'users')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--allow-deletes'),
  });
  expect(await world.count('kingdee_user')).toBe(250);
  await world.ok('sync', 'users', '--allow-deletes');
  await expectUsers(world, cosmic);
});

test('any other query API is mirrored by configuration, here with the two-step token', async () => {
  const { cosmic, connection } = await cosmicConnection({ tokenFlow: 'legacy', timeFormat: 'utc', pageCap: 2 });
  const path = '/kapi/v2/basedata/bd_supplier/getList';
  const supplier = (code: string, enable: string) => {
    return { code, enable, credit: raw('12345678901234567.89'), createtime: '2025-03-11 07:00:00' };
  };
  const rows = [supplier('S-1', '1'), supplier('s-1', '1'), supplier('S-2', '0'), supplier('S-3', '1')];
  cosmic.register(path, { method: 'GET', rows, inputs: ['enable'] });
  const columns = {
    code: { from: 'code', type: 'text' },
    credit: { from: 'credit', type: 'decimal', scale: 2 },
    created: { from: 'createtime', type: 'datetime' },
  };
  const suppliers = {
    from: 'cloud',
    path,
    method: 'GET',
    data: { enable: '1' },
    billKey: 'code',
    table: 'supplier',
    columns,
  };
  const world = await startWorld({
    connections: { cloud: { ...connection, auth: 'two-step' } },
    strategies: { suppliers },
  });

  await world.ok('backfill', 'suppliers');

  expect(await world.sql('SELECT code, credit, LEFT(created, 19) AS created FROM supplier ORDER BY code')).toEqual(
    ['S-1', 'S-3', 's-1'].map((code) => ({ code, credit: '12345678901234567.89', created: '2025-03-11 07:00:00' })),
  );
});
