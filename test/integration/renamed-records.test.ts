// Kingdee shows a new name or code on old bills at once, and moves none of their dates.
import { expect, onTestFinished, test } from 'vitest';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { openConsole } from '../support/console.js';
import { cosmicConnection } from '../support/cosmic.js';
import { followJournal } from '../support/follower.js';
import { OUT, startWorld } from '../support/world.js';

const [FORM, LINE] = ['STK_TRANSFEROUT', 'FSTKTRSOUTENTRY_FEntryID'];
const OLD = { bills: 150, fromDaysAgo: 90, toDaysAgo: 10 };
const MATERIALS = { use: 'materials', orgs: 'all' };
const own = (table: string, columns: object, more = {}) => ({
  form: FORM,
  table,
  billKey: 'FID',
  lineKey: LINE,
  columns,
  ...more,
});
const withId = (field: string) => ({
  id: { from: field, type: 'id' },
  code: `${field}.FNumber`,
  name: `${field}.FName`,
});

const billsWith = (galaxy, fields: string[], ...values: string[]) =>
  new Set(
    galaxy
      .rows(FORM, ['FID', ...fields], (row) => fields.some((one) => values.includes(row[one])))
      .map(({ FID }) => FID),
  );

/** Syncs one strategy, which must then be equal. Gives the bills that it read whole by their ids. */
async function sync(world, name: string) {
  world.galaxy.stats.reset();
  await world.ok('sync', name);
  if (name !== 'few') await world.expectEqual(name);
  const whole = world.galaxy.stats.calls.filter(({ fields }) => fields.includes('FModifyDate'));
  return new Set(whole.flatMap(({ filter }) => /FID in \(([\d,]+)\)/.exec(filter)?.[1].split(',') ?? []));
}

test('every table of the data centre follows what a base-data mirror sees, by reading only those bills', async () => {
  const data = { [FORM]: OLD, BD_MATERIAL: { bills: 240 } };
  const west = await startGalaxy({ data, credentials: { acctId: 'west' } });
  onTestFinished(() => west.stop());
  const lookup = (match: string, value: string) => ({ strategy: 'materials', match, value });
  const world = await startWorld({
    galaxy: { data, renameMovesDates: 'original' },
    connections: { west: { type: 'galaxy', url: west.url, ...west.credentials, password: undefined } },
    sections: { codeMaps: { kinds: { codes: { 'M-0002': 'second', 'M-0003': 'third' }, unlisted: 'keep' } } },
    strategies: {
      materials: MATERIALS,
      [OUT]: { use: OUT },
      west: { use: OUT, from: 'west', table: 'west' },
      names: own('names', { name: 'FMaterialID.FName' }, { journal: false }),
      codes: own('codes', { code: 'FMaterialID.FNumber' }),
      unfilled: own('unfilled', { code: 'FMaterialID.FNumber', name: 'FMaterialID.FName' }),
      mapped: own('mapped', { kind: { from: 'FMaterialID.FNumber', codeMap: 'kinds' } }),
      looked: own('looked', {
        by_id: { from: 'FMaterialID', lookup: lookup('FMATERIALID', 'FName') },
        by_code: { from: 'FMaterialID.FNumber', lookup: lookup('FNumber', 'FMasterId') },
      }),
    },
  });
  const { galaxy, sql } = world;
  await world.ok('backfill', '--all');
  const follower = followJournal(sql, `${world.queue}-${OUT}`, 'transfer_out');
  await follower.takeSnapshot();
  const [{ FName: former }] = galaxy.rows('BD_MATERIAL', ['FNumber', 'FName'], (row) => row.FNumber === 'M-0001');

  galaxy.rename('material', 'M-0001', "新名称 '一'");
  for (const [from, to] of [
    ['M-0002', 'X'],
    ['M-0003', 'M-0002'],
    ['X', 'M-0003'],
  ])
    galaxy.renumber('material', from, to);
  // Until its own table has synced, a swapped code finds the other material.
  world.out.create({ lines: [{ 'FMaterialID.FNumber': 'M-0002' }] });
  await world.ok('sync', 'looked');
  // The other organisations' copies have no new date.
  await sync(world, 'materials');

  const holding = (fields: string[], ...codes: string[]) => billsWith(galaxy, fields, ...codes);
  const [material, swapped] = [['FMaterialID.FNumber'], ['M-0002', 'M-0003']];
  const all = holding([...material, 'FDestMaterialID.FNumber'], 'M-0001', ...swapped);
  expect(all.size).toBeGreaterThan(10);
  expect(await sync(world, OUT)).toEqual(all);
  expect(await sync(world, 'names')).toEqual(holding(material, 'M-0001'));
  expect(await sync(world, 'codes')).toEqual(holding(material, ...swapped));
  await sql('UPDATE unfilled SET name = NULL');
  await world.ok('sync', 'unfilled');
  expect(await world.count(`unfilled JOIN codes USING (${LINE}, code)`)).toBe(await world.count('codes'));
  await sync(world, 'mapped');
  await sync(world, 'looked');
  const truth = galaxy.rows(FORM, [LINE, 'FMaterialID.FNumber', 'FMaterialID.FName', 'FMaterialID.FMasterId']);
  const kinds = { 'M-0002': 'second', 'M-0003': 'third' };
  expect(await sql(`SELECT kind, by_id, by_code FROM mapped JOIN looked USING (${LINE}) ORDER BY ${LINE}`)).toEqual(
    truth.map((row) => ({
      kind: kinds[row['FMaterialID.FNumber']] ?? row['FMaterialID.FNumber'],
      by_id: row['FMaterialID.FName'],
      by_code: row['FMaterialID.FMasterId'],
    })),
  );

  // Having followed, they do not set each other off again.
  for (const name of [OUT, 'names', 'codes']) expect(await sync(world, name), name).toEqual(new Set());
  west.stats.reset();
  expect((await world.ok('sync', 'west', '--json')).counts).toEqual({});
  expect(west.stats.calls.filter(({ filter }) => filter.includes('FID in'))).toEqual([]);

  expect(await follower.check()).toEqual([]);
  const entries = await sql('SELECT * FROM kdflow_change WHERE strategy = ? AND action = ?', [
    `${world.queue}-${OUT}`,
    'changed',
  ]);
  expect(new Set(entries.map(({ cause }) => cause))).toEqual(new Set(['rename']));
  const entry = entries.find(({ old_values }) => old_values.includes(former));
  expect([entry.old_values, entry.new_values].map((values) => JSON.parse(values))).toMatchObject([
    { FMaterialID_FNumber: 'M-0001', FMaterialID_FName: former },
    { FMaterialID_FNumber: 'M-0001', FMaterialID_FName: "新名称 '一'" },
  ]);

  const [bill] = galaxy.rows(
    FORM,
    ['FID', 'FBillNo', 'FModifierId.FName', 'FApproverId.FName', 'FDocumentStatus', ...material],
    (row) => row.FDocumentStatus === 'C' && row['FMaterialID.FNumber'] === 'M-0001',
  );
  const [changer, auditor] = [bill['FModifierId.FName'], bill['FApproverId.FName']];
  const printed = await world.ok('trace', OUT, bill.FBillNo);
  expect(printed).toMatch(new RegExp(`a rename in Kingdee .*M-0001; FMaterialID_FName: ${former} → 新名称`));
  for (const trace of [printed, await world.ok('trace', 'codes', bill.FBillNo)])
    expect(trace).toMatch(new RegExp(`Last changed by ${changer} at 20.*\nAudited by ${auditor}`));
  expect(await world.ok('trace', 'materials', 'M-0001')).toContain('a rename in Kingdee');

  const { visitor } = await openConsole(world);
  const page = async (language) =>
    (await visitor({ 'accept-language': language }).get(`/strategies/${OUT}/bill?number=${bill.FBillNo}`)).text;
  expect(await page('en')).toMatch(new RegExp(`Last changed by ${changer}.*Audited by ${auditor}.*M-0001.*a rename`));
  expect(await page('zh-CN')).toMatch(new RegExp(`最后修改人 ${changer}.*审核人 ${auditor}.*基础资料改名`));
});

test('a sync that meets a known id with another name or code has every table follow', async () => {
  const world = await startWorld({
    galaxy: { data: { [FORM]: OLD, STK_Inventory: { bills: 40 } }, unknownKeys: 'accepted' },
    strategies: {
      from: own('sent_from', withId('FSrcStockID')),
      to: own('sent_to', withId('FDestStockID')),
      // It has met no warehouse yet.
      few: own('few', withId('FSrcStockID'), { filter: "FNOTE = 'few'" }),
      inventory: { use: 'inventory' },
    },
  });
  const { galaxy, out } = world;
  const create = (code: string, FNOTE = '') =>
    out.create({ header: { FNOTE }, lines: [{ 'FSrcStockID.FNumber': code }] });
  out.create({ header: { FNOTE: 'few' }, stamp: galaxy.now(-86_400_000), lines: [{ FSrcStockID: null }] });
  await world.ok('backfill', '--all');
  async function expectFollowed(first: string, ...codes: string[]) {
    await sync(world, first);
    await sync(world, 'from');
    expect(await sync(world, 'to')).toEqual(billsWith(galaxy, ['FDestStockID.FNumber'], ...codes));
  }

  galaxy.rename('stock', 'CK001', '一号仓');
  create('CK001');
  await expectFollowed('from', 'CK001');

  galaxy.renumber('stock', 'CK002', 'CK902');
  create('CK902', 'few');
  await expectFollowed('few', 'CK902');

  // Only one of the two is met.
  for (const [from, to] of [
    ['CK003', 'X'],
    ['CK004', 'CK003'],
    ['X', 'CK004'],
  ])
    galaxy.renumber('stock', from, to);
  create('CK004');
  await expectFollowed('from', 'CK003', 'CK004');

  await sync(world, 'inventory');
  galaxy.rename('stock', 'CK001', '原料仓');
  await expectFollowed('inventory', 'CK001');

  // An edit that picks another warehouse is no rename.
  const edited = create('CK001');
  await sync(world, 'from');
  out.editLine(edited.id, edited.lineIds[0], { 'FSrcStockID.FNumber': 'CK005' });
  expect(await sync(world, 'from')).toEqual(new Set());
  expect(await world.sql('SELECT DISTINCT cause FROM kdflow_change WHERE bill = ?', [edited.id])).toEqual([
    { cause: 'kingdee' },
  ]);
});

test('a mask and a stale page spread nothing, and a rename outlasts a failed sync and waits for heavy hours', async () => {
  const strategies = { from: own('sent_from', withId('FSrcStockID')), to: own('sent_to', withId('FDestStockID')) };
  const world = await startWorld({
    erp: { pageSize: 4 },
    galaxy: { data: { [FORM]: { ...OLD, bills: 300 } } },
    strategies,
  });
  const { galaxy, out } = world;
  const create = () => out.create({ lines: [{ 'FSrcStockID.FNumber': 'CK001', 'FDestStockID.FNumber': 'CK006' }] });
  await world.ok('backfill', '--all');

  const masked = create();
  out.maskFields(['FSrcStockID.FName']);
  await world.kdflow('sync', 'from');
  out.maskFields([]);
  expect(await sync(world, 'to')).toEqual(new Set());
  out.delete(masked.id);
  await world.ok('sync', '--all');

  // Only the sync's first page has this name.
  const stale = create();
  galaxy.rename('stock', 'CK001', '旧名称');
  world.hooks.beforeActivity = (name) => name === 'writeBatch' && galaxy.rename('stock', 'CK001', '原料仓');
  galaxy.stats.reset();
  await world.ok('sync', 'from');
  world.hooks.beforeActivity = undefined;
  expect(await world.sql("SELECT FID FROM sent_from WHERE name = '旧名称'")).toEqual([{ FID: stale.id }]);
  expect(await sync(world, 'to')).toEqual(new Set());
  expect(await world.count("kdflow_change WHERE cause = 'rename'")).toBe(0);
  await sync(world, 'from');

  galaxy.rename('stock', 'CK001', '一号仓');
  create();
  await sync(world, 'from');
  const refusal = galaxy.plant(
    { kind: 'msgCode', code: 2 },
    { when: ({ filter, fields }) => filter.includes('FID in') && fields.includes('FModifyDate') },
  );
  expect((await world.kdflow('sync', 'to')).code).toBe(1);
  refusal.clear();

  const at = (hours) => galaxy.now(hours * 3_600_000).slice(11, 16);
  await world.reconfigure({ erp: { pageSize: 4, heavyHours: `${at(10)}-${at(11)}` } });
  await world.ok('sync', 'to');
  expect(await world.count("sent_to WHERE name = '一号仓'")).toBe(0);
  expect((await world.status('to')).remarks).toMatchObject([{ en: expect.stringMatching(/renamed.*heavy hours/) }]);
  await world.ok('sync', 'to', '--now');
  await world.expectEqual('to');
  expect((await world.status('to')).remarks).toEqual([]);
});

test("a report's old periods and a lookup in another system follow, and an idle sync asks Kingdee for nothing more", async () => {
  const { cosmic, connection } = await cosmicConnection();
  const seller = { from: 'FSalerId.FNumber', lookup: { strategy: 'users', match: 'number', value: 'name' } };
  const world = await startWorld({
    galaxy: { company: { orders: 12, months: 4 }, unknownKeys: 'accepted' },
    connections: { cloud: connection },
    strategies: {
      users: { use: 'users', from: 'cloud' },
      materials: MATERIALS,
      orders: { use: 'sales-orders', columns: { seller } },
      stock: { use: 'stock-summary', recentPeriods: 1 },
    },
  });
  const { galaxy, ok, sql } = world;
  await ok('backfill', '--all');
  async function callsOfSync() {
    galaxy.stats.reset();
    await ok('sync', 'orders');
    return galaxy.stats.calls.length;
  }
  await callsOfSync();
  const idle = await callsOfSync();

  const [{ code }] = await sql('SELECT FMATERIALBASEID AS code FROM stock_summary ORDER BY period, 1 LIMIT 1');
  const [{ number }] = await sql('SELECT FSalerId_FNumber AS number FROM sales_order WHERE seller IS NOT NULL LIMIT 1');
  const held = await world.count(`stock_summary WHERE FMATERIALBASEID = '${code}'`);
  galaxy.renumber('material', code, 'NEW-1');
  galaxy.rename('material', 'NEW-1', '新名称');
  cosmic.editUser(cosmic.users().find((user) => user.number === number).id, { name: '改了名' });
  await ok('sync', 'users', 'materials');
  await ok('sync', 'orders', 'stock');

  expect(await world.count("stock_summary WHERE FMATERIALBASEID = 'NEW-1' AND FMATERIALNAME = '新名称'")).toBe(held);
  expect((await ok('verify', 'stock', '--json')).verdict.outcome).toBe('equal');
  await world.expectEqual('orders');
  expect(await sql('SELECT DISTINCT seller FROM sales_order WHERE FSalerId_FNumber = ?', [number])).toEqual([
    { seller: '改了名' },
  ]);
  expect(await sql("SELECT DISTINCT cause FROM kdflow_change WHERE new_values LIKE '%改了名%'")).toEqual([
    { cause: 'rename' },
  ]);
  expect(await callsOfSync()).toBe(idle);
});
