import { expect, test } from 'vitest';
import { startWorld } from '../support/world.js';

const DAY = 86_400_000;

test('each Galaxy built-in equals Kingdee under its own rules', async () => {
  const since = new Date(Date.now() - 90 * DAY).toISOString().slice(0, 10);
  const world = await startWorld({
    galaxy: { data: { STK_TRANSFERIN: { bills: 80 }, STK_TRANSFERAPPLY: { bills: 80 }, BD_MATERIAL: { bills: 120 } } },
    strategies: {
      in: {
        use: 'transfer-in',
        billTypes: ['FBDR01_SYS', 'FBDR_MD'],
        filter: "FStockOrgID.FNumber = '100' or FStockOrgID.FNumber <> '102'",
      },
      requisitions: {
        use: 'transfer-requisition',
        since,
        write: 'replace',
        writeBatch: 7,
        columns: { store: 'F_PRSH_Base_83g1.FNumber' },
      },
      materials: { use: 'materials', orgs: ['100', '001'] },
      ping: { use: 'keep-alive' },
    },
  });
  const { galaxy, ok, sql } = world;
  const [transfers, requisitions, materials] = ['STK_TRANSFERIN', 'STK_TRANSFERAPPLY', 'BD_MATERIAL'].map(galaxy.form);

  // A keep-alive needs no backfill, and asks for one row.
  expect(await ok('sync', 'ping', '--json')).toMatchObject({ outcome: 'done' });
  expect(galaxy.stats.calls.filter(({ kind }) => kind === 'query')).toMatchObject([{ form: 'BD_MATERIAL', limit: 1 }]);
  expect([await world.count('material_all'), await world.count('kdflow_batch')]).toEqual([0, 0]);

  const header = { 'FStockOrgID.FNumber': '100', 'FBillTypeID.FNumber': 'FBDR01_SYS' };
  transfers.void(transfers.create({ status: 'C', header }).id);
  transfers.create({ status: 'C', header: { ...header, FIsGenForIOS: true } });
  transfers.create({ status: 'Z', header });
  const inOrgs = (row) => ['100', '001'].includes(row['FUseOrgId.FNumber']);
  const ours = () => galaxy.rows('BD_MATERIAL', ['FMATERIALID', 'FUseOrgId.FNumber', 'FForbidStatus'], inOrgs);
  const allowed = () =>
    ours()
      .filter((row) => row.FForbidStatus !== 'B')
      .map((row) => row.FMATERIALID);
  const inView = async () => (await sql('SELECT FMATERIALID AS id FROM material ORDER BY id')).map(({ id }) => id);
  const [forbidden] = allowed();
  materials.forbid(forbidden, galaxy.now(-DAY));
  requisitions.hideFields(['FBusinessEnd', 'FCancelDate']);
  // NOW() is the time at which the statement began, so the trigger notes which one wrote each row.
  await sql('CREATE TABLE written (statement_time DATETIME(6), connection BIGINT)');
  await sql(`CREATE TRIGGER note AFTER INSERT ON tp_jd_transpferapply
    FOR EACH ROW INSERT INTO written VALUES (NOW(6), CONNECTION_ID())`);

  const [, loaded] = await Promise.all(['in', 'requisitions', 'materials'].map((name) => ok('backfill', name)));

  const selected = (row) => row['FBillTypeID.FNumber'] !== 'FBDR02_SYS' && row['FStockOrgID.FNumber'] !== '102';
  await world.expectEqual('in', selected);
  const keys = [
    'FQty',
    'FBillTypeID.FNumber',
    'FStockOrgID.FNumber',
    'FDocumentStatus',
    'FCancelStatus',
    'FIsGenForIOS',
  ];
  const counts = (row) => row.FDocumentStatus === 'C' && row.FCancelStatus === 'A' && !row.FIsGenForIOS;
  expect(await world.count('transfer_in_counted')).toBe(
    galaxy.rows('STK_TRANSFERIN', keys, selected).filter(counts).length,
  );
  const escaping = (row) => row['FBillTypeID.FNumber'] === 'FBDR02_SYS' && row['FStockOrgID.FNumber'] !== '102';
  expect(galaxy.rows('STK_TRANSFERIN', keys, escaping)).not.toEqual([]);

  expect(loaded).toMatch(/lacks these optional fields.*FCancelDate, FBusinessEnd/);
  expect(await sql('SELECT DISTINCT FBusinessEnd AS value FROM tp_jd_transpferapply')).toEqual([{ value: null }]);
  const statements = await sql('SELECT COUNT(*) AS n FROM written GROUP BY statement_time, connection');
  expect(Math.max(...statements.map(({ n }) => Number(n)))).toBe(7);

  await world.expectEqual('materials', inOrgs);
  expect(await inView()).toEqual(allowed());
  expect(allowed()).not.toContain(forbidden);

  // Forbidding moves only its own date, enabling moves none, and the tenant gains the fields that it lacked.
  materials.forbid(allowed()[0]);
  materials.enable(forbidden);
  requisitions.hideFields([]);
  const beforeGoLive = requisitions.create({ header: { FDate: galaxy.now(-100 * DAY) } });
  await Promise.all([ok('reconcile', 'materials'), ok('reconcile', 'requisitions')]);

  expect(await inView()).toEqual(allowed());
  await world.expectEqual('materials', inOrgs);
  await world.expectEqual('requisitions', (row) => row.FDate >= since);
  expect(await sql('SELECT id FROM tp_jd_transpferapply WHERE FID = ?', [beforeGoLive.id])).toEqual([]);
});

test('a status that is translated still decides the view, and a sync still counts by it', async () => {
  const named = { lookup: { strategy: 'names', match: 'FNumber', value: 'FName' } };
  const world = await startWorld({
    galaxy: { data: { STK_TRANSFEROUT: { bills: 20 } } },
    strategies: {
      names: { use: 'warehouses' },
      mapped: { use: 'transfer-out', columns: { FDocumentStatus: { codeMap: 'status' } } },
      looked: { use: 'transfer-out', table: 'looked', columns: { FDocumentStatus: named } },
      own: {
        ...{ form: 'STK_TRANSFEROUT', table: 'own', billKey: 'FID' },
        columns: { status: { from: 'FDocumentStatus', ...named } },
      },
    },
    sections: { codeMaps: { status: { codes: { C: 'audited' }, unlisted: 'keep' } } },
  });
  const { galaxy, out, ok, sql } = world;
  for (const FNumber of 'ZABCD') galaxy.form('BD_STOCK').create({ header: { FNumber, FName: `status ${FNumber}` } });
  const { id } = out.create({ status: 'C', lines: 1, stamp: galaxy.now(-3 * DAY) });
  await ok('backfill', '--all');
  const statuses = async () => {
    const selects = ['transfer_out_counted', 'looked_counted'].map((view) => `FDocumentStatus AS status FROM ${view}`);
    const rows = await Promise.all([...selects, 'status FROM own'].map((s) => sql(`SELECT ${s} WHERE FID = ?`, [id])));
    return rows.map(([row]) => row?.status);
  };
  expect(await statuses()).toEqual(['audited', 'status C', 'status C']);

  out.unaudit(id);
  await ok('sync', '--all');
  expect(await statuses()).toEqual([undefined, undefined, 'status D']);
});

test("a built-in's new column does not overwrite one of the same name that someone else fills", async () => {
  const columns = { FStockOrgID: null, FUnitID: null, FLOT: null };
  const world = await startWorld({ bills: 3, out: { columns } });
  const { sql, kdflow } = world;
  await world.job('backfill');
  await sql('ALTER TABLE transfer_out ADD FStockOrgID BIGINT DEFAULT 7, ADD FUnitID BIGINT');

  world.configure({ out: {} });
  const { code, stderr } = await kdflow('apply');
  expect([code, stderr.match(/\w+(?=` holds values that kdflow did not write)/g)]).toEqual([2, ['FStockOrgID']]);

  await world.reconfigure({ out: { columns: { FStockOrgID: {} } } });
  await world.job('reconcile');
  await world.expectEqual();
});
