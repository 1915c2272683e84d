// What is particular to copies in a second MySQL.
import { expect, it } from 'vitest';
import { makeTable, mysqlCopies, tableIn, wanted } from '../support/copy-databases.js';
import { startDatabase } from '../support/mysql-database.js';

it("keeps the default and the collation of someone else's column when it alters it", async () => {
  const { url, sql } = await startDatabase();
  await sql(`CREATE TABLE old (id int AUTO_INCREMENT PRIMARY KEY,
    code varchar(8) CHARACTER SET gbk COLLATE gbk_bin NOT NULL DEFAULT ' COMMENT' COMMENT 'it''s', story text)`);
  const db = mysqlCopies(url);
  const code = wanted('code', 'text', { length: 30, label: '编码' });
  const relabelled = [code, wanted('id', 'id', { label: '内码' })];
  const indexes = [{ columns: ['story'], unique: false }];
  await db.define(
    db.statementsFor({
      table: 'old',
      actual: await db.readTable('old'),
      added: [],
      widened: [code],
      relabelled,
      indexes,
    }),
  );
  await sql('INSERT INTO old () VALUES ()');
  expect(await sql('SELECT id, code, COLLATION(code) AS letters FROM old')).toEqual([
    { id: 1, code: ' COMMENT', letters: 'gbk_bin' },
  ]);
  const actual = (await db.readTable('old'))!;
  expect(actual.columns.map(({ type, comment }) => `${type} ${comment}`)).toEqual([
    'int 内码',
    'varchar(30) 编码',
    'text ',
  ]);
  expect(actual.indexes).toContainEqual(indexes[0]);

  const table = await tableIn(db, 'old');
  const outside = await db.transaction((tx) => tx.insert(table, [['2', '😀', null]])).catch((error: unknown) => error);
  expect(db.whyRefused(outside)!.reason.en).toBe('a value does not fit its column');
});

it('makes a table whose texts would not fit in one row', async () => {
  const db = mysqlCopies((await startDatabase()).url);
  const texts = Array.from({ length: 100 }, (_, n) => wanted(`text${n}`, 'text', { length: 255 }));
  const table = await makeTable(db, 'wide', texts);
  const row = texts.map(() => '😀'.repeat(255));
  await db.transaction((tx) => tx.insert(table, [row]));
  expect(await db.transaction((tx) => tx.read(table, table.key, [row[0]!]))).toEqual([row]);
});

it('refuses a table that has no transactions, and names the privileges that are lacking', async () => {
  const { sql, url, userWith } = await startDatabase();
  await sql('CREATE TABLE old (id int) ENGINE=MyISAM');
  await expect(mysqlCopies(url).readTable('old')).rejects.toThrow('old is a table in MyISAM');
  const db = mysqlCopies(await userWith('SELECT, INSERT'));
  expect(await db.lackingPrivileges('orders')).toEqual(['UPDATE', 'DELETE', 'CREATE']);
});
