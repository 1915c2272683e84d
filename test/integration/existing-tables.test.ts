import { expect, test } from 'vitest';
import { compareTable } from '../../sandbox/compare.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startWorld } from '../support/world.js';

const orders = (table: string, more = {}) => ({
  form: 'SAL_SaleOrder',
  table,
  billKey: 'FID',
  lineKey: 'FSaleOrderEntry_FEntryID',
  columns: { line: 'FSaleOrderEntry_FEntryID', qty: { from: 'FQty', type: 'decimal' }, note: 'FEntryNote' },
  ...more,
});

test("kdflow writes into another tool's tables, and leaves their own columns and ids alone", async () => {
  const world = await startWorld({
    galaxy: { data: { STK_TRANSFERAPPLY: { bills: 20 }, SAL_SaleOrder: { bills: 20 } } },
    strategies: { requisitions: { use: 'transfer-requisition' }, orders: orders('texts') },
    apply: false,
  });
  const { sql, ok, galaxy } = world;
  const [{ FEntity_FEntryID: line }] = galaxy.rows('STK_TRANSFERAPPLY', ['FEntity_FEntryID']);
  await sql(`CREATE TABLE tp_jd_transpferapply (id INT AUTO_INCREMENT PRIMARY KEY, fentryid BIGINT UNIQUE, FID BIGINT,
    FQty DECIMAL(23,10), checked_by VARCHAR(20) NOT NULL DEFAULT 'nobody') DEFAULT CHARSET=utf8mb4`);
  await sql(`INSERT INTO tp_jd_transpferapply VALUES (5, ${line}, NULL, -1, '李会计'), (6, 1, 1, 1, 'gone'),
    (7, NULL, NULL, 1, 'keyless'), (8, 2, NULL, 1, 'of no bill')`);
  const texts = ['FID', 'FBillNo', 'FModifyDate', 'FApproveDate', 'qty', 'note'].map((name) => `${name} VARCHAR(255)`);
  await sql(`CREATE TABLE texts (line VARCHAR(50) PRIMARY KEY, ${texts}) DEFAULT CHARSET=utf8mb4`);
  const state = () => Promise.all([sql('SHOW TABLES'), sql('SHOW CREATE TABLE tp_jd_transpferapply')]);
  const before = await state();

  const plan = await ok('apply', '--dry-run');

  expect(plan).toMatch(/^ALTER TABLE `tp_jd_transpferapply`\n {2}ADD COLUMN `FBillNo`/m);
  expect(plan).not.toMatch(/MODIFY|DROP/);
  expect(await state()).toEqual(before);

  await ok('apply');
  const [loaded] = await Promise.all([ok('backfill', 'requisitions'), ok('backfill', 'orders')]);

  await world.expectEqual('orders');
  expect(loaded).toContain('rows that Kingdee lacks were left alone');
  expect(await sql('SELECT id, fentryid, checked_by FROM tp_jd_transpferapply WHERE id < 7 ORDER BY id')).toEqual([
    { id: 5, fentryid: line, checked_by: '李会计' },
    { id: 6, fentryid: '1', checked_by: 'gone' },
  ]);

  const [verified] = await Promise.all([
    ok('verify', 'orders', '--json'),
    ok('reconcile', 'requisitions', '--allow-deletes'),
  ]);
  expect(verified.counts.read).toBe(await world.count('texts'));
  const columns = loadConfig(world.file, world.env).strategies.requisitions.columns.filter(({ name }) => name !== 'id');
  await sql('ALTER TABLE tp_jd_transpferapply CHANGE fentryid FEntryID BIGINT');
  const expected = galaxy.rows('STK_TRANSFERAPPLY', [...new Set(columns.map(({ from }) => from))]);
  const compared = await compareTable(world.db, { table: 'tp_jd_transpferapply', columns, key: 'FEntryID' }, expected);
  expect(compared.differences).toEqual([]);
});

test('an unsafe table is refused with its cause, and the ALTER that is printed makes apply pass', async () => {
  const KEY = 'line BIGINT PRIMARY KEY';
  const cases = {
    no_key: ['line BIGINT', /no unique key on the column that holds FSaleOrderEntry_FEntryID/],
    no_key_column: ['other INT', /no unique key/],
    long_key: ['line TEXT', /no unique key/],
    counter_key: ['line BIGINT AUTO_INCREMENT PRIMARY KEY', /is auto-increment/],
    second_key: [`${KEY}, FBillNo VARCHAR(80), UNIQUE KEY by_no (FBillNo)`, /unique key by_no .* could merge/],
    number_key: ['line BIGINT, FBillNo VARCHAR(80) PRIMARY KEY', /unique key PRIMARY .* could merge/],
    narrow_text: [
      `${KEY}, note TEXT CHARSET utf8, FBillNo VARCHAR(80) CHARSET utf8`,
      /each of .* cannot hold all of Unicode/,
    ],
    few_decimals: [`${KEY}, qty DECIMAL(18,2)`, /has 2 decimals/],
    floats: [`${KEY}, qty DOUBLE`, /cannot hold decimal values exactly/],
    whole_seconds: [`${KEY}, FModifyDate DATETIME`, /milliseconds/],
    never_blank: [`${KEY}, note VARCHAR(500) NOT NULL`, /a blank value is stored as NULL/],
    unfilled: [`${KEY}, owner VARCHAR(20) NOT NULL`, /kdflow does not fill it/],
    text_key: ['line VARCHAR(50) PRIMARY KEY', /could merge two keys that differ in letter case/],
    myisam: [KEY, /no transactions/, 'ENGINE=MyISAM'],
  };
  const strategies = Object.fromEntries(Object.keys(cases).map((name) => [name, orders(name)]));
  strategies.text_key.columns.line = { from: 'FSaleOrderEntry_FEntryID', type: 'text' };
  const world = await startWorld({ strategies, apply: false, worker: false });
  for (const [name, [columns, , options = '']] of Object.entries(cases)) {
    await world.sql(`CREATE TABLE ${name} (${columns}) DEFAULT CHARSET=utf8mb4 ${options}`);
  }
  const note = '长'.repeat(400);
  for (const name of ['narrow_text', 'never_blank'])
    await world.sql(`INSERT INTO ${name} (line, note) VALUES (1, ?)`, [note]);

  const { code, stderr } = await world.kdflow('apply');

  expect(code).toBe(2);
  expect(await world.sql('SHOW TABLES')).toHaveLength(Object.keys(cases).length);
  for (const [name, [, cause]] of Object.entries(cases)) {
    expect(stderr.match(new RegExp(`^${name}: .*`, 'gm'))?.join('\n'), name).toMatch(cause);
  }
  for (const alter of stderr.match(/ALTER TABLE .*;$/gm)) await world.sql(alter);
  await world.ok('apply', '--dry-run');
  await world.ok('apply');
  expect(await world.sql('SELECT note FROM narrow_text UNION ALL SELECT note FROM never_blank')).toEqual([
    { note },
    { note },
  ]);
});

test('write: replace is refused where it would lose data', async () => {
  const replace = { write: 'replace' };
  const strategies = { parent: orders('parent', replace), extra: orders('extra', replace) };
  const world = await startWorld({ strategies, apply: false, worker: false });
  await world.sql('CREATE TABLE parent (line BIGINT PRIMARY KEY)');
  await world.sql('CREATE TABLE child (line BIGINT, FOREIGN KEY (line) REFERENCES parent (line))');
  await world.sql('CREATE TABLE extra (line BIGINT PRIMARY KEY, checked_by VARCHAR(20))');

  const [applied, checked] = [await world.kdflow('apply'), await world.kdflow('check')];

  expect([applied.code, checked.code]).toEqual([2, 1]);
  for (const printed of [applied.stderr, checked.stdout]) {
    expect(printed).toMatch(/REPLACE deletes rows of `parent` that a foreign key of child points at/);
    expect(printed).toMatch(/REPLACE would reset columns of `extra` that kdflow does not fill: checked_by/);
  }
});
