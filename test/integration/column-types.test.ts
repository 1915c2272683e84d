// The type of a column that names none, and what check advises for a table that another tool made.
import { expect, test } from 'vitest';
import { startWorld } from '../support/world.js';

const galaxy = { data: { SAL_SaleOrder: { bills: 20 } } };
const COLUMNS = {
  line: 'FSaleOrderEntry_FEntryID',
  amount: 'FAllAmount',
  day: 'FDate',
  free: 'FIsFree',
  no: 'FBillNo',
};
const orders = (table: string, columns = {}) => ({
  ...{ form: 'SAL_SaleOrder', table, billKey: 'FID', lineKey: COLUMNS.line },
  columns: { ...COLUMNS, ...columns },
});
const typesIn = async ({ sql }, table) =>
  Object.fromEntries((await sql(`SHOW COLUMNS FROM ${table}`)).map(({ Field, Type }) => [Field, Type]));
const largest = ({ galaxy }) => Math.max(...galaxy.rows('SAL_SaleOrder', ['FAllAmount']).map((row) => +row.FAllAmount));

test("a column with no type has the table's, or else Kingdee's", async () => {
  const strategies = { theirs: orders('theirs'), fresh: orders('fresh') };
  const world = await startWorld({ galaxy, strategies, apply: false, worker: false });
  const { sql, ok } = world;
  await sql('CREATE TABLE theirs (line BIGINT PRIMARY KEY, amount DECIMAL(18,2), day DATE, free INT) CHARSET=utf8mb4');

  expect(await ok('check')).not.toMatch(/MODIFY|sort as text/);
  await world.reconfigure({});
  await ok('backfill', '--all');

  expect(await typesIn(world, 'theirs')).toMatchObject({ amount: 'decimal(18,2)', day: 'date' });
  expect(await typesIn(world, 'fresh')).toMatchObject({
    ...{ amount: 'decimal(38,10)', day: expect.stringMatching(/^date/), free: 'tinyint(1)', no: 'varchar(255)' },
  });
  const rows = world.galaxy.rows('SAL_SaleOrder', ['FIsFree']);
  for (const table of ['theirs', 'fresh']) {
    const [found] = await sql(`SELECT MAX(amount), COUNT(*), SUM(free) FROM ${table}`);
    expect(Object.values(found).map(Number)).toEqual([
      largest(world),
      rows.length,
      rows.filter((row) => row.FIsFree).length,
    ]);
    await ok('verify', table);
  }
  expect(await ok('apply')).toContain('Everything already matches');

  // Taking a type out of the config does not turn the column into text.
  await world.reconfigure({
    strategies: { fresh: orders('fresh', { qty: { from: 'FQty', type: 'decimal', scale: 4 } }) },
  });
  await world.reconfigure({ strategies: { fresh: orders('fresh', { qty: 'FQty' }) } });
  expect(await typesIn(world, 'fresh')).toMatchObject({ qty: 'decimal(38,4)' });
});

test('every ALTER that check prints runs, and keeps what the table held', async () => {
  const KEY = 'line BIGINT PRIMARY KEY';
  const amount = (type) => ({ amount: { from: 'FAllAmount', type } });
  const cases = {
    as_text: [`${KEY}, amount DECIMAL(18,2)`, amount('text'), /Remove its `type`/],
    floats: [`${KEY}, amount DOUBLE COMMENT '金额'`, {}, /MODIFY `amount` DECIMAL.* COMMENT '金额'/],
    whole: [`${KEY}, amount DOUBLE`, amount('integer'), /MODIFY `amount` DECIMAL/],
    wide: [`${KEY}, amount DECIMAL(50,2)`, amount('decimal'), /DECIMAL\(58,10\)/],
    repeats: ['line BIGINT, amount DECIMAL(18,2)', {}, /repeat.*HAVING COUNT/],
    in_key: ['line BIGINT UNIQUE, amount DECIMAL(18,2), PRIMARY KEY (line, amount)', {}, /DROP PRIMARY KEY/],
    computed: [`${KEY}, amount DECIMAL(18,2), free INT AS (1) VIRTUAL`, {}, /another name/],
  };
  const strategies = Object.fromEntries(
    Object.entries(cases).map(([name, [, columns]]) => [name, orders(name, columns)]),
  );
  const world = await startWorld({ galaxy, strategies, apply: false, worker: false });
  for (const [name, [columns]] of Object.entries(cases)) {
    await world.sql(`CREATE TABLE ${name} (${columns}) CHARSET=utf8mb4`);
    await world.sql(`INSERT INTO ${name} (line, amount) VALUES (1, 88634.25), (${name === 'repeats' ? 1 : 2}, 9936)`);
  }

  const { sections } = (await world.kdflow('check', '--json')).json;

  for (const [table, [, , advice]] of Object.entries(cases)) {
    const { findings } = sections.find(({ name }) => name === table);
    const said = findings.flatMap(({ level, message }) => (level === 'problem' ? message : [])).join('\n');
    expect(said, table).toMatch(advice);
    for (const alter of said.match(/ALTER TABLE .*?;/g) ?? []) await world.sql(alter);
    expect(Number((await world.sql(`SELECT MAX(amount) AS most FROM ${table}`))[0].most), table).toBe(88634.25);
  }
});

test("check prints MySQL's words on one line", async () => {
  const strategies = { orders: orders('orders', { twice: { sql: 'amount *', type: 'decimal' } }) };
  const world = await startWorld({ galaxy, strategies, apply: false, worker: false });
  const { stdout } = await world.kdflow('check');
  expect(stdout).toContain('error 1064');
  expect(stdout).not.toContain('\\n');
});
