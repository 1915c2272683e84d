import { describe, expect, it } from 'vitest';
import { compareTable } from '../../sandbox/compare.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startWorld } from '../support/world.js';

async function expectBalances(world) {
  const { table, source, columns } = loadConfig(world.file, world.env).strategies.gl;
  const rows = world.galaxy.rows(
    'GL_BALANCE',
    source.fields.filter((field) => field !== 'row_key'),
  );
  const expected = rows.map((row) => ({ ...row, row_key: source.key.map((field) => row[field]).join('|') }));
  expect(rows.length).toBeGreaterThan(100);
  expect((await compareTable(world.db, { table, columns, key: 'row_key' }, expected)).differences).toEqual([]);
}

describe('a snapshot', () => {
  it("of a form with no change date writes only what differs, so the journal has yesterday's stock", async () => {
    const world = await startWorld({
      galaxy: { data: { STK_Inventory: { bills: 60 } }, pageCap: 25, unknownKeys: 'accepted' },
      strategies: { stock: { use: 'inventory' } },
    });
    const form = world.galaxy.form('STK_Inventory');
    await world.ok('backfill', 'stock');
    const [changed, gone] = form.ids();
    const [{ FBaseQty: before }] = world.galaxy.rows(
      'STK_Inventory',
      ['FID', 'FBaseQty'],
      ({ FID }) => FID === changed,
    );
    form.edit(changed, { FBaseQty: '7.25' }, null);
    form.delete(gone);
    form.create();

    expect((await world.ok('sync', 'stock', '--json')).counts).toMatchObject({ read: 60, written: 2, removed: 1 });
    await world.expectEqual('stock');
    const [{ past }] = (await world.ok('trace', 'stock', changed, '--json')).bills;
    expect([Number(past[0].old.FBaseQty), past[0].new.FBaseQty]).toEqual([Number(before), '7.25']);
    expect((await world.ok('sync', 'stock', '--json')).counts).toEqual({ read: 60 });
  });

  it('of a form with a compound key skips no row while rows come and go between its pages', async () => {
    const world = await startWorld({
      galaxy: { company: { orders: 3, months: 2 }, pageCap: 40 },
      strategies: { gl: { use: 'gl-balances' } },
    });
    const { galaxy } = world;
    const form = galaxy.form('GL_BALANCE');
    const held = async () => (await world.sql('SELECT row_key FROM gl_balance')).map(({ row_key }) => row_key);
    await world.ok('check');
    await world.ok('backfill', 'gl');
    await expectBalances(world);

    // Each deletion among the first rows moves every later row one place forward.
    await world.sql('DELETE FROM gl_balance');
    const early = form.find({ FPeriod: Number(galaxy.rows('GL_BALANCE', ['FPeriod'])[0].FPeriod) }).slice(0, 3);
    galaxy.settings.beforeQuery = ({ startRow }) => startRow > 0 && early.length > 0 && form.delete(early.pop());
    await world.ok('sync', 'gl');
    expect(early).toEqual([]);
    const { key } = loadConfig(world.file, world.env).strategies.gl.source;
    const staying = galaxy.rows('GL_BALANCE', key).map((row) => Object.values(row).join('|'));
    expect(await held()).toEqual(expect.arrayContaining(staying));

    galaxy.company.addVoucher({ period: galaxy.company.periods.at(-1), debit: '1001', credit: '4001', amount: '5' });
    expect((await world.ok('verify', 'gl', '--json')).counts.unsynced).toBeGreaterThan(0);
    await world.ok('sync', 'gl');
    await expectBalances(world);
    await world.ok('verify', 'gl');

    galaxy.plant({ kind: 'empty' });
    expect((await world.kdflow('sync', 'gl')).stderr).toContain('Nothing was removed');
    galaxy.clearFaults();
    await expectBalances(world);
  });
});
