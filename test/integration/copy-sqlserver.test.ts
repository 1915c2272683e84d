// What is particular to copies in SQL Server.
import { expect, it, onTestFinished } from 'vitest';
import { collect } from '../../activities/runtime/findings.js';
import { SqlError } from '../../sandbox/sqlserver/index.js';
import { makeTable, sqlServerCopies, tableIn, wanted } from '../support/copy-databases.js';
import { sqlServerFixture, standInFixture } from '../support/sqlserver.js';

const COLUMNS = [wanted('id', 'id'), wanted('bill', 'id'), wanted('note', 'text', { length: 50 })];
const failure = (work: Promise<unknown>) =>
  work.then(
    () => expect.unreachable(),
    (error: Error) => error,
  );

async function onStandIn() {
  const server = await standInFixture();
  onTestFinished(server.stop);
  const db = sqlServerCopies(server);
  return { ...server, db, table: await makeTable(db, 'orders', COLUMNS), other: () => sqlServerCopies(server) };
}

it("fills someone else's table of older types, and says what its columns cannot hold", async () => {
  const server = await sqlServerFixture();
  onTestFinished(server.stop);
  await server.createTable({
    name: 'Old',
    columns: {
      FID: { type: 'int', notNull: true, unique: true },
      code: { type: 'char(6)', collation: 'SQL_Latin1_General_CP1_CI_AS' },
      name: { type: 'varchar(4)' },
      mark: { type: 'nvarchar(2)' },
      price: { type: 'money' },
      at: { type: 'datetime' },
      rate: { type: 'float' },
    },
  });
  const db = sqlServerCopies(server);
  const { columns } = (await db.readTable('old'))!;
  const [, code, name, mark, , at, rate] = columns;
  expect(code!.whyUnfit!('仓')!.en).toContain('code page 1252');
  expect(name!.whyUnfit!('𠮷')!.en).toContain('code page 936');
  expect(name!.whyUnfit!('仓库A')!.en).toContain('takes 5 bytes');
  expect(mark!.whyUnfit!('a😀')!.en).toContain('takes 3 characters');
  expect(
    ['', '.1', '.12', '.123', '.127', '.125'].map((end) => Boolean(at!.whyUnfit!(`2026-01-02 03:04:05${end}`))),
  ).toEqual([false, false, false, false, false, true]);
  expect(rate!.capacity.family).toBe('other');

  const table = await tableIn(db, 'old', ['FID', 'code', 'name', 'mark', 'price', 'at']);
  const row = ['1', 'café', '仓库', '😀', '99999999999999.9999', '2026-01-02 03:04:05.127'];
  await db.transaction(async (tx) => {
    await tx.insert(table, [row, row.with(0, '2').with(1, 'x')]);
    await tx.update(table, [row.with(0, '2')]);
    expect((await tx.read(table, table.bill, ['café'])).sort()).toEqual([row, row.with(0, '2')]);
  });
  const tooEarly = await failure(
    db.transaction((tx) => tx.insert(table, [row.with(0, '3').with(5, '1700-01-01 00:00:00')])),
  );
  expect(db.whyRefused(tooEarly)).toBeDefined();
});

it('inserts by bulk load', async () => {
  const { db, table, standIn } = await onStandIn();
  await db.transaction((tx) => tx.insert(table, [['1', '1', 'a']]));
  expect(standIn.statements.find(({ kind }) => kind === 'announce')!.sql).toContain('insert bulk [orders]');
});

it("does not blame a row for a load that does not match the table, or for the server's trouble", async () => {
  const { db, table, standIn } = await onStandIn();
  const changed = { ...table, columns: table.columns.map((column) => ({ ...column, nullable: true })) };
  const mismatch = await failure(db.transaction((tx) => tx.insert(changed, [['1', '1', 'a']])));
  expect([mismatch, db.whyRefused(mismatch)]).toMatchObject([{ kind: 'Config' }, undefined]);

  standIn.intercept(({ kind }) => (kind === 'write' ? new SqlError(9002, 'The log is full.', 17) : undefined));
  const full = await failure(db.transaction((tx) => tx.insert(table, [['1', '1', 'a']])));
  expect([full, db.whyRefused(full)]).toMatchObject([{ kind: 'Unavailable', table: '[orders]' }, undefined]);
});

it('ends a frozen writer where the account may, and says so where it may not', async () => {
  const { db, table, standIn, other, rows } = await onStandIn();
  const frozen = other().transaction(
    async (tx) => {
      await tx.insert(table, [['1', '1', 'old']]);
      await db.endWriters!('orders');
      await db.transaction((newer) => newer.insert(table, [['1', '1', 'new']]), { writes: 'orders' });
    },
    { writes: 'orders' },
  );
  expect(await failure(frozen)).toMatchObject({ kind: 'Unavailable' });
  expect(await rows('orders')).toEqual([{ id: '1', bill: '1', note: 'new' }]);

  standIn.data.lacking.add('ALTER ANY CONNECTION').add('DELETE').add('CREATE TABLE');
  expect((await collect(db.checkLogin())).at(-1)).toMatchObject({
    level: 'notice',
    message: expect.stringContaining('GRANT'),
  });
  expect(await db.lackingPrivileges('orders', await db.readTable('orders'))).toEqual(['DELETE']);
  expect(await db.lackingPrivileges('new')).toEqual(['CREATE TABLE', 'DELETE ON SCHEMA::[dbo]']);
});

it('lets a unique index have many NULLs, and stays within what a column or an index can be', async () => {
  const { db, table } = await onStandIn();
  const added = [wanted('story', 'text', { length: 5000 }), wanted('total', 'decimal', { precision: 65, scale: 10 })];
  const indexes = [
    { columns: ['note'], unique: true },
    { columns: ['story'], unique: false },
  ];
  const change = { table: 'orders', actual: await db.readTable('orders'), added, widened: [], relabelled: [], indexes };
  await db.define(db.statementsFor(change));
  await db.transaction((tx) =>
    tx.insert(table, [
      ['1', '1', null],
      ['2', '1', null],
    ]),
  );
  const actual = (await db.readTable('orders'))!;
  expect(actual.columns.slice(3).map(({ type }) => type)).toEqual(['nvarchar(max)', 'decimal(38,10)']);
  // So no later `apply` has anything to do.
  expect(db.statementsFor({ ...change, actual, added: [], widened: added, indexes: indexes.slice(1) })).toEqual([]);
});
