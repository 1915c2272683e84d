import { describe, expect, it, onTestFinished } from 'vitest';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { OUT, startWorld } from '../support/world.js';

describe('several data centres', () => {
  it('share one table name, keep their colliding ids apart, and do not hold each other up', async () => {
    const data = { STK_TRANSFEROUT: { bills: 12 }, BD_MATERIAL: { bills: 30 } };
    const west = await startGalaxy({ data, seed: 2, credentials: { acctId: 'west' } });
    onTestFinished(() => west.stop());
    const from = ['erp', 'erp-west'];
    const lookup = { strategy: 'materials', match: 'FMATERIALID', value: 'FName' };
    const world = await startWorld({
      galaxy: { data },
      connections: { 'erp-west': { type: 'galaxy', url: west.url, ...west.credentials, password: undefined } },
      strategies: {
        materials: { use: 'materials', from, orgs: 'all' },
        out: { use: OUT, from, columns: { looked_up: { from: 'FMaterialID', lookup } } },
      },
    });
    const tenants = { erp: world.galaxy, 'erp-west': west };
    const keys = [
      'FSTKTRSOUTENTRY_FEntryID',
      'FBillNo',
      'FDocumentStatus',
      'FCancelStatus',
      'FIsGenForIOS',
      'FMaterialID.FName',
    ];
    const expected = (keep = (row) => row) =>
      Object.entries(tenants)
        .flatMap(([name, tenant]) =>
          tenant
            .rows('STK_TRANSFEROUT', keys, keep)
            .map((row) => `${name} ${row[keys[0]]} ${row['FMaterialID.FName']}`),
        )
        .sort();
    const held = async (view) =>
      (await world.sql(`SELECT CONCAT_WS(' ', data_centre, id, FMaterialID_FName) AS line FROM ${view}`))
        .map(({ line }) => line)
        .sort();

    // One data centre's lookups wait for its own materials alone.
    await world.ok('backfill', 'materials-erp');
    await world.ok('backfill', 'out-erp');
    await world.ok('backfill', 'materials', 'out');
    expect(await held('transfer_out')).toEqual(expected());
    expect(await held('transfer_out_counted')).toEqual(
      expected((row) => row.FDocumentStatus === 'C' && row.FCancelStatus !== 'B' && !row.FIsGenForIOS),
    );
    expect(await world.sql('SELECT id FROM transfer_out GROUP BY id HAVING COUNT(*) = 2')).not.toEqual([]);
    expect(await world.count('material')).toBeGreaterThan(await world.count('material_erp_west'));
    expect(await world.ok('apply')).toContain('Everything already matches');

    west.plant({ kind: 'msgCode', code: 2 });
    world.out.create({ lines: [{}] });
    expect((await world.kdflow('sync', 'out')).code).toBe(1);
    expect(await held('transfer_out')).toEqual(expected());
    west.clearFaults();

    await world.reconfigure({ strategies: { out: { use: OUT, from: ['erp'] } } });
    delete tenants['erp-west'];
    expect(await held('transfer_out')).toEqual(expected());
  });
});

describe('columns that read no field', () => {
  it('hold a constant, or what MySQL computes, and follow the config', async () => {
    const origin = { value: "O'Neil \\ 001", label: "来源 '系统'" };
    const double = { sql: 'FQty * 2', type: 'decimal' };
    const world = await startWorld({
      bills: 5,
      out: { columns: { origin, double }, indexes: ['double'], views: { big: '`double` > 0' } },
    });
    const wrong = (condition) => world.sql(`SELECT id FROM transfer_out WHERE NOT (${condition})`);
    await world.job('backfill');
    expect(await world.sql('SELECT DISTINCT origin FROM big')).toEqual([{ origin: origin.value }]);
    expect(await wrong('`double` <=> FQty * 2')).toEqual([]);
    const comments = await world.sql('SHOW FULL COLUMNS FROM transfer_out');
    expect(comments.filter(({ Comment }) => !Comment).map(({ Field }) => Field)).toEqual(['double']);
    expect(comments.find(({ Field }) => Field === 'origin').Comment).toBe(origin.label);

    await world.sql("UPDATE transfer_out SET origin = 'edited' LIMIT 1");
    expect((await world.kdflow('verify', OUT, '--json')).json.differences).toMatchObject([
      { column: 'origin', target: 'edited' },
    ]);

    await world.reconfigure({
      out: { columns: { origin: { value: 'ERP' }, double: { ...double, sql: 'FQty + FQty + 1' } } },
    });
    expect(await wrong("origin = 'ERP' AND `double` <=> FQty * 2 + 1")).toEqual([]);

    const short = { sql: 'FNOTE', type: 'text', length: 200 };
    expect(await world.reconfigure({ out: { columns: { origin: { value: 'ERP' }, short } } })).not.toContain('reloads');
    expect(await world.sql("SHOW COLUMNS FROM transfer_out LIKE 'double'")).toEqual([]);
    world.out.create({ header: { FNOTE: 'x'.repeat(201) }, lines: [{}] });
    expect((await world.job('sync')).counts.newDeadLetters).toBe(1);

    world.configure({ out: { columns: { origin: { value: 'ERP' }, bad: { sql: 'FQtty * 2', type: 'decimal' } } } });
    expect((await world.kdflow('apply')).stderr).toMatch(/FQtty.*Nothing was changed/s);
  });
});
