import { describe, expect, test } from 'vitest';
import { checkPrivileges } from '../../activities/admin/check/privileges.js';
import { privilegesFor, runDdl } from '../../activities/databases/mysql/ddl.js';
import { collect } from '../../activities/runtime/findings.js';
import { checkMysql } from '../../activities/targets/mysql/check.js';
import { fitsInRow } from '../../activities/targets/mysql/column-types.js';
import { planTable } from '../../activities/targets/mysql/table-plan.js';
import type { Mirror } from '../../strategies/model.js';
import { settingsOf, startDatabase } from '../support/mysql-database.js';
import { startRelay } from '../support/mysql-proxies.js';
import { mirror } from '../unit/config-files.js';

const TO_APPLY = 'SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, CREATE VIEW, DROP';

const fields = (count: number, keys: object, prefix = 'c') =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`${prefix}${i}`, { from: `F${prefix}${i}`, ...keys }]));
const texts = (count: number, length: number, prefix?: string) => fields(count, { length }, prefix);
const strategy = (columns: object, more = {}) =>
  mirror(
    `s: ${JSON.stringify({ from: 'erp', form: 'SAL_SaleOrder', table: 'wide', billKey: 'FID', columns, ...more })}`,
  );

/** Its texts alone would fit in an index. */
const longIndex = strategy(
  { ...texts(4, 255), ...fields(1, { type: 'decimal' }, 'd') },
  { indexes: [['c0', 'c1', 'c2', 'd0']] },
);

async function begin(privileges = TO_APPLY) {
  const database = await startDatabase();
  const db = database.open({ through: await database.userWith(privileges) });
  let previous: Mirror | undefined;
  const plan = (next: Mirror, created = true) =>
    planTable(db, next, [{ name: 'wide', kind: 'table', strategy: 's', created, removalAllowed: false }], previous);
  return {
    ...database,
    db,
    plan,
    tables: async () => (await database.sql('SHOW TABLES')).flatMap(Object.values),
    /** Makes the table, fills a row to the brim, and gives the statement that it took. */
    async apply(next: Mirror, created = true) {
      const { problems, tableStatement } = await plan(next, created);
      expect(problems).toEqual([]);
      if (tableStatement) await runDdl(db, tableStatement);
      previous = next;
      const columns = next.columns.filter(({ type }) => type === 'text');
      for (const most of [10, Infinity]) {
        const row = Object.fromEntries(columns.map(({ name, length }) => [name, '𠀀'.repeat(Math.min(length!, most))]));
        await database.sql('REPLACE INTO wide SET FID = 1, ?', [row]);
        expect(await database.sql('SELECT * FROM wide')).toMatchObject([row]);
      }
      expect(await plan(next, created)).toMatchObject({ problems: [], needsRefill: false });
      expect((await plan(next, created)).tableStatement).toBeUndefined();
      return tableStatement;
    },
  };
}

describe('a wide form', () => {
  test.each([
    [70, 50],
    [150, 255],
    [30, 700],
  ])('of %i texts of %i characters works, and goes on working as it changes', async (count, length) => {
    const { apply } = await begin();
    const indexes = [['c0']];
    const first = strategy(texts(count, length), { indexes });
    expect(fitsInRow(first.columns)).toBe(true);
    expect(await apply(first)).toMatch(/`c0` VARCHAR.*`c1` TEXT/s);
    const grown = { ...texts(count, length + 5), ...texts(20, 255, 'd') };
    await apply(strategy(grown, { indexes: [['c0'], ['c1']] }));
    expect(await apply(strategy({ ...grown, c1: { from: 'Fc1', length: 20 } }, { indexes }))).toBeUndefined();
  });

  test('that grows out of a narrow one keeps its VARCHARs for as long as they fit', async () => {
    const { apply } = await begin();
    expect(await apply(strategy(texts(35, 50)))).not.toContain('TEXT');
    const more = await apply(strategy(texts(45, 50)));
    expect(more).toContain('ADD COLUMN `c44` TEXT');
    expect(more).not.toContain('MODIFY');
    expect(await apply(strategy(texts(120, 50)))).toContain('MODIFY `c0` TEXT');
  });

  test("in someone else's table changes none of their columns", async () => {
    const { apply, plan, sql } = await begin();
    const theirs = Object.keys(texts(63, 255)).map((name) => `${name} VARCHAR(255)`);
    await sql(`CREATE TABLE wide (FID BIGINT PRIMARY KEY, ${theirs}) ROW_FORMAT=DYNAMIC CHARSET=utf8mb4`);
    expect(await apply(strategy(texts(70, 255)), false)).not.toContain('MODIFY');
    expect((await plan(strategy(texts(190, 255)), false)).problems).toEqual([expect.stringContaining('wider than')]);
  });
});

describe.each([
  ['a table', TO_APPLY],
  ['a temporary table', 'SELECT, INSERT, CREATE TEMPORARY TABLES'],
])('the server judges a plan on %s', (_, privileges) => {
  const tooMany = strategy({ ...texts(4, 255), ...fields(500, { type: 'decimal' }, 'd') });

  test('for a CREATE and for an ALTER, and nothing is left behind', async () => {
    const { plan, sql, tables } = await begin(privileges);
    for (const existing of [[], ['wide']]) {
      if (existing.length > 0) await sql((await plan(strategy(texts(4, 255)))).tableStatement!);
      expect((await plan(longIndex)).problems).toEqual([expect.stringMatching(/`wide`: .*error 1071.*`indexes`/)]);
      expect((await plan(tooMany)).problems).toEqual([expect.stringContaining('wider than a MySQL row')]);
      expect((await plan(strategy(texts(5, 255)))).problems).toEqual([]);
      expect(await tables()).toEqual(existing);
    }
  });
});

test('a table that cannot be temporary is still judged, and what a killed command left is swept', async () => {
  const { plan, sql, tables } = await begin('ALL');
  await sql('CREATE TABLE kdflow_trial (id INT)');
  for (const kind of [') PARTITION BY HASH (FID) PARTITIONS 2', ', note TEXT, FULLTEXT (note))']) {
    await sql(`CREATE TABLE wide (FID BIGINT PRIMARY KEY${kind}`);
    expect((await plan(strategy(texts(4, 255)))).problems).toEqual([]);
    const { problems } = await plan(longIndex);
    expect(problems).toEqual([expect.stringContaining('error 1071')]);
    expect(await tables()).toEqual(['wide']);
    await sql('DROP TABLE wide');
  }
});

test('a user who may not drop makes no stand-in, and is told so; the width is still reckoned', async () => {
  const { db, plan, tables } = await begin('SELECT, INSERT, UPDATE, DELETE, CREATE');
  const { problems, tableStatement } = await plan(strategy(texts(70, 50)));
  expect(problems).toEqual([]);
  expect((await plan(strategy(texts(500, 50)))).problems).toEqual([expect.stringContaining('wider than')]);
  expect(await tables()).toEqual([]);
  expect(await collect(checkPrivileges(db, privilegesFor(tableStatement)))).toMatchObject([
    { level: 'notice' },
    { level: 'notice', message: expect.stringContaining('not tried out') },
  ]);
});

test('a plan says which privileges it needs, and those are enough', async () => {
  const { db, plan, open, userWith } = await begin('SELECT, INSERT, UPDATE, DELETE');
  for (const [next, lacks] of [
    [strategy(texts(1, 50)), 'CREATE'],
    [strategy(texts(2, 50)), 'CREATE, ALTER'],
    [strategy(texts(2, 50)), 'CREATE VIEW, DROP'],
  ] as const) {
    const { tableStatement: sql = 'CREATE OR REPLACE VIEW few AS SELECT * FROM wide' } = await plan(next);
    const needs = privilegesFor(sql);
    expect(await collect(checkPrivileges(db, needs))).toEqual([
      { level: 'problem', message: expect.stringContaining(`lacks ${lacks}.`) },
    ]);
    const granted = open({ through: await userWith(['SELECT', ...needs].join()) });
    await runDdl(granted, sql);
  }
});

test('check tries the named locks', async () => {
  const { open, url } = await startDatabase();
  const relay = await startRelay(url);
  const check = async () => (await collect(checkMysql(open({ through: relay.url }), settingsOf(relay.url)))).slice(1);
  expect(await check()).toEqual([{ level: 'ok', message: 'Its named locks work.' }]);

  // As in a cluster whose nodes each have their own.
  relay.rewrite = (text, connection) => text.replaceAll("'kdflow:", `'kdflow${connection % 10}`);
  expect(await check()).toEqual([{ level: 'problem', message: expect.stringContaining('keep two sessions apart') }]);
  relay.rewrite = (text) => text.replaceAll('GET_LOCK', 'NOT_HERE');
  expect(await check()).toEqual([{ level: 'problem', message: expect.stringContaining('refuses named locks') }]);
});
