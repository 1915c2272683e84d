// Adding a column reads only the keys, the dates and its field.
import { expect, test } from 'vitest';
import { afterFetches } from '../support/direct.js';
import { OUT, startWorld } from '../support/world.js';

const FORM = 'STK_TRANSFEROUT';
const OLD = { bills: 60, fromDaysAgo: 90, toDaysAgo: 10 };
const KEYS_AND_DATES = ['FID', 'FSTKTRSOUTENTRY_FEntryID', 'FModifyDate', 'FApproveDate', 'FCreateDate', 'FCancelDate'];
const KEEPER = 'FSTOCKERID.FName';
/** No page here has this size. The guard asks for so many lines, to see that a deleted bill's references are still given. */
const SAMPLE = 10;

/** The fields of the calls that went through the form, and the bills that were asked for by id. */
function asked({ galaxy }, form = FORM) {
  const calls = galaxy.stats.calls.filter((call) => call.form === form && call.limit > 1 && call.rows > 0);
  const idsIn = ({ filter }) => /FID in \(([\d,]+)\)/.exec(filter)?.[1].split(',');
  return {
    fields: new Set(calls.filter((call) => !idsIn(call) && call.limit !== SAMPLE).flatMap(({ fields }) => fields)),
    byId: new Set(calls.flatMap((call) => idsIn(call) ?? [])),
  };
}

const causes = async (world) =>
  (await world.sql('SELECT DISTINCT bill, cause FROM kdflow_change')).map(({ bill, cause }) => `${bill} ${cause}`);

test('only a bill that the table does not hold in the same version is read whole', async () => {
  const world = await startWorld({ erp: { pageSize: 30 }, galaxy: { data: { [FORM]: OLD } } });
  const { out, galaxy, sql } = world;
  const stamp = galaxy.now(-5 * 86_400_000);
  const [edited, longer, deleted, byHand, spoilt, racing, later, laterByHand] = Array.from({ length: 8 }, () =>
    out.create({ stamp, header: { 'FSTOCKERID.FNumber': 'E-0001' }, lines: [{ FQty: '1' }] }),
  );
  out.editLine(spoilt.id, spoilt.lineIds[0], { FQty: '***' }, null);
  await world.job('backfill');
  const reconciled = async () => JSON.parse((await sql('SELECT standing FROM kdflow_standing'))[0].standing).reconciled;
  const before = await reconciled();

  const edit = ({ id }) => out.edit(id, { 'FSTOCKERID.FNumber': 'E-0002', FNOTE: 'another keeper' });
  edit(edited);
  out.addLine(longer.id, {}, null);
  out.delete(deleted.id);
  out.editLine(spoilt.id, spoilt.lineIds[0], { FQty: '2' }, null);
  const created = out.create();
  await sql('UPDATE transfer_out SET FQty = 7 WHERE FID = ?', [byHand.id]);
  galaxy.settings.beforeQuery = ({ fields, limit }) => {
    if (!fields.includes(KEEPER) || limit <= 1) return;
    galaxy.settings.beforeQuery = undefined;
    edit(racing);
  };
  galaxy.stats.reset();

  await world.reconfigure({ out: { columns: { keeper: KEEPER } } });

  await world.expectEqual();
  expect(asked(world)).toEqual({
    fields: new Set([...KEYS_AND_DATES, KEEPER]),
    byId: new Set([edited, longer, deleted, byHand, spoilt, racing, created].map(({ id }) => id)),
  });
  expect(await world.status()).toMatchObject({ problems: [], openDeadLetters: 0 });
  // The other columns were not compared.
  expect(await reconciled()).toEqual(before);
  const journalled = await causes(world);
  expect(new Set(journalled.map((entry) => entry.split(' ')[0]))).toEqual(asked(world).byId);
  expect(journalled).toEqual(expect.arrayContaining([`${edited.id} kingdee`, `${racing.id} kingdee`]));

  // The digests cover the new column.
  out.editLine(later.id, later.lineIds[0], { FQty: '3' }, null);
  await sql("UPDATE transfer_out SET keeper = 'someone' WHERE FID = ?", [laterByHand.id]);
  await world.job('reconcile');
  expect(await causes(world)).toEqual(expect.arrayContaining([`${later.id} kingdee`, `${laterByHand.id} repair`]));
});

test('a fill that was stopped goes on, a second change adds to it, and a new filter has everything read', async () => {
  const world = await startWorld({ erp: { pageSize: 4, sessions: 1 }, galaxy: { data: { [FORM]: OLD } } });
  const { galaxy, hooks } = world;
  await world.job('backfill');
  async function stopHalfWay(out) {
    hooks.shouldStop = afterFetches(6);
    await world.reconfigure({ out });
    hooks.shouldStop = undefined;
    expect((await world.compare()).differences).not.toEqual([]);
    galaxy.stats.reset();
  }

  const columns = { keeper: KEEPER };
  await stopHalfWay({ columns });
  const [{ filled }] = await world.sql('SELECT MIN(FID) AS filled FROM transfer_out WHERE keeper IS NOT NULL');
  await world.work();
  await world.expectEqual();
  expect(filled).not.toBeNull();
  expect(galaxy.stats.calls.filter(({ fields, filter }) => fields.includes(KEEPER) && !/FID >/.test(filter))).toEqual(
    [],
  );

  Object.assign(columns, { owner: 'FOwnerIdHead.FName' });
  await stopHalfWay({ columns });
  world.out.edit(world.out.ids().at(-1), { FNOTE: 'synced meanwhile' });
  hooks.shouldStop = ({ pass }) => pass?.title === 'fill the columns';
  await world.job('sync');
  hooks.shouldStop = undefined;
  galaxy.stats.reset();
  Object.assign(columns, { source: { value: 'erp' }, FVESTONWAY: { from: 'FOwnerTypeIdHead', length: 36 } });
  await world.reconfigure({ out: { columns } });
  await world.expectEqual();
  expect(await world.count("transfer_out WHERE source = 'erp'")).toBe(await world.count());
  expect(asked(world)).toEqual({
    fields: new Set([...KEYS_AND_DATES, 'FOwnerIdHead.FName', 'FOwnerTypeIdHead']),
    byId: new Set(),
  });

  Object.assign(columns, { status: 'FSrcStockStatusID.FName' });
  await stopHalfWay({ columns, since: '2001-01-01' });
  Object.assign(columns, { other: 'FDestStockStatusID.FName' });
  await world.reconfigure({ out: { columns, since: '2001-01-01' } });
  await world.expectEqual();
  expect(asked(world).fields).toContain('FQty');
});

test('lookups, values that do not fit, and fields that come or go end as after a whole reload', async () => {
  const strategies = (columns) => ({ materials: { use: 'materials', orgs: 'all' }, [OUT]: { use: OUT, columns } });
  const world = await startWorld({
    strategies: strategies({}),
    galaxy: { data: { [FORM]: OLD, BD_MATERIAL: { bills: 240 } } },
  });
  const { out, galaxy } = world;
  const stamp = galaxy.now(-5 * 86_400_000);
  const unknown = out.create({ stamp, lines: [{ 'FMaterialID.FNumber': 'NEW' }] });
  const long = out.create({ stamp, header: { FNOTE: 'x'.repeat(300) } });
  out.hideFields(['FBaseQty']);
  await world.ok('backfill', 'materials', OUT);
  out.hideFields(['FSTOCKERID']);
  galaxy.stats.reset();

  await world.reconfigure({
    strategies: strategies({
      keeper: { from: KEEPER, optional: true },
      name: { from: 'FMaterialID', lookup: { strategy: 'materials', match: 'FMATERIALID', value: 'FName' } },
      short: { from: 'FNOTE', length: 200 },
    }),
  });

  const letters = (await world.ok('dead-letters', OUT, '--json')).flatMap((group) => group.letters);
  expect(letters.map(({ bill, kind }) => [bill, kind]).sort()).toEqual([
    [unknown.id, 'lookup-miss'],
    [long.id, 'rejected'],
  ]);
  expect(asked(world).byId).toEqual(new Set([unknown.id, long.id]));
  expect(await world.count('transfer_out WHERE NOT name <=> FMaterialID_FName')).toBe(2);
  expect(await world.sql('SELECT FID FROM transfer_out WHERE FBaseQty IS NULL')).toEqual([{ FID: long.id }]);
});

test("a sub-entry's rows, open bills and a table with no journal are filled too", async () => {
  const serials = {
    ...{ form: 'SAL_OUTSTOCK', table: 'serial', billKey: 'FID', lineKey: 'FSerialSubEntity_FDetailID' },
    ...{ journal: false, columns: { FSerialNo: 'FSerialNo' } },
  };
  const orders = { use: 'sales-orders' };
  const world = await startWorld({ strategies: { serials, orders } });
  const { galaxy } = world;
  const [deliveries, form, stamp] = [
    galaxy.form('SAL_OUTSTOCK'),
    galaxy.form('SAL_SaleOrder'),
    galaxy.now(-86_400_000),
  ];
  const bill = deliveries.create({ stamp, lines: 3 });
  for (const FSerialNo of ['A1', 'A2'])
    deliveries.addSubRow(bill.id, bill.lineIds[1], 'FSerialSubEntity', { FSerialNo }, null);
  deliveries.create({ stamp, lines: 2 });
  const [open, closed] = [1, 2].map(() => form.create({ stamp, status: 'C' }));
  form.close(closed.id, stamp);
  await world.ok('backfill', 'serials', 'orders');
  form.writeBack(open.id, '0.5');
  galaxy.stats.reset();

  await world.reconfigure({
    strategies: {
      serials: { ...serials, columns: { ...serials.columns, material: 'FMaterialID.FNumber' } },
      orders: { ...orders, columns: { shipped: { from: 'FStockOutQty', type: 'decimal' } } },
    },
  });

  for (const name of ['serials', 'orders']) await world.expectEqual(name);
  expect(asked(world, 'SAL_OUTSTOCK').fields).not.toContain('FSerialNo');
  expect([asked(world, 'SAL_OUTSTOCK').byId, asked(world, 'SAL_SaleOrder').byId]).toEqual([
    new Set(),
    new Set([open.id]),
  ]);
});
