import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { draftStrategy } from '../../activities/admin/check/draft.js';
import { loadConfig } from '../../strategies/load/index.js';
import { OUT, startWorld } from '../support/world.js';

test('from init to a loaded table, with a strategy that fields printed and files saved on Windows', async () => {
  const galaxy = { data: { SAL_SaleOrder: { bills: 25 }, STK_TRANSFEROUT: { bills: 3 } } };
  const world = await startWorld({ galaxy, apply: false, worker: false });
  const { file, folder, ok, kdflow } = world;
  const { hub, temporal } = loadConfig(file, world.env);
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const saveOnWindows = (name: string, text: string) =>
    writeFileSync(join(folder, name), `\uFEFF${text.replaceAll('\n', '\r\n')}`);
  rmSync(file);
  expect(await kdflow('check')).toMatchObject({ code: 2, stderr: expect.stringContaining('kdflow init') });

  expect(await ok('init')).toMatch(/(Wrote .*\n){4}.*kdflow check/s);
  const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(read('kdflow.yaml'));
  expect(JSON.parse(read(schema))).toEqual(JSON.parse(readFileSync('kdflow.schema.json', 'utf8')));

  const { acctId, username, appId, appSecret } = world.galaxy.credentials;
  const mysql = `mysql://${hub.user}:${encodeURIComponent(hub.password)}@${hub.host}:${hub.port}/${hub.database}`;
  const values = [world.galaxy.url, acctId, username, appId, appSecret, mysql];
  saveOnWindows(
    '.env',
    read('.env.example').replace(/^(\w+)=.*/gm, (_, name) => `${name}=${values.shift()}`),
  );
  const ours = `temporal: { address: '${temporal.address}', taskQueue: ${world.queue} }`;
  writeFileSync(
    file,
    read('kdflow.yaml')
      .replace(/^# temporal.*/m, ours)
      .replace(/^ {2}(?=[\w-]+: \{ use:)/gm, '  # '),
  );
  expect(await ok('check')).toContain('Next, add a strategy');

  expect(await ok('fields', 'SAL_SaleOrder')).toMatch(
    /FSaleOrderEntry \(明细信息\).*FMaterialId +物料编码 +id +BD_MATERIAL/s,
  );
  expect((await ok('fields', 'SAL_SaleOrder', '--from', 'erp', '--json')).fields).toContainEqual({
    key: 'FQty',
    label: '销售数量',
    type: 'decimal',
    entity: 'FSaleOrderEntry',
    property: 'Qty',
  });
  const unqueryable = ({ fields }) => fields.includes('FSaleDeptId.FName');
  world.galaxy.plant({ kind: 'msgCode', code: 6, message: '数据库执行异常' }, { when: unqueryable });
  const printed = await ok('fields', 'SAL_SaleOrder', '--strategy');
  expect(printed).toContain('will not query them: FSaleDeptId.FName.');
  appendFileSync(file, `${printed}    schedule: manual\n`);
  appendFileSync(file, await ok('fields', 'BD_MATERIAL', '--strategy'));
  appendFileSync(file, await ok('fields', 'SAL_SaleOrder', '--entry', 'fbillhead'));
  saveOnWindows('kdflow.yaml', read('kdflow.yaml'));

  const edited = read('kdflow.yaml');
  expect(await ok('init')).toMatch(/^(Kept .*\n){4}/);
  expect(read('kdflow.yaml')).toBe(edited);

  const checked = await ok('check', 'sal-saleorder-line', '--json');
  expect(checked).toMatchObject({ problems: 0, notices: 1 });
  expect(JSON.stringify(checked)).toMatch(/"notice","message":"open_sales_orders: /);
  expect(await ok('check', '--json')).toMatchObject({ problems: 0 });
  await ok('apply');
  await world.work();
  await ok('backfill', 'sal-saleorder-line');
  await world.expectEqual('sal-saleorder-line');

  for (const [args, code, message] of [
    [['SAL_Nothing'], 1, 'SAL_Nothing'],
    [['没有的单'], 2, 'No form is named 没有的单'],
    [['SAL_SaleOrder', '--from', 'warehouse'], 2, '--from: erp'],
    [['SAL_SaleOrder', '--entry', 'FPlan'], 2, 'FSaleOrderEntry (明细信息)'],
  ]) {
    expect(await kdflow('fields', ...args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
  }
});

test('a form with several entries, hundreds of fields and odd labels still gives a strategy that applies', async () => {
  const world = await startWorld({ strategies: {}, apply: false, worker: false });
  const label = '备注：“x”\n    table: other\r\u2028\u3000\t${UNSET} \u001b[2J';
  const field = (key: string, type: string, entity: string, reference?: string) => ({
    key,
    label,
    type,
    entity,
    reference,
    nameKey: reference && 'FName',
  });
  const many = (prefix: string, type: string, entity: string, reference?: string) =>
    Array.from({ length: 120 }, (_, index) => field(`${prefix}${index}`, type, entity, reference));
  const entry = (key: string) => ({ key, label, kind: 'entry', lineKey: `${key}_FEntryID` });
  const metadata = {
    form: 'BIG_Bill',
    label,
    primaryKey: 'FID',
    entities: [{ key: 'FBillHead', label, kind: 'head' }, entry('FEntity'), entry('FPlan')],
    fields: [
      field('FID', 'id', 'FBillHead'),
      ...many('FRef', 'id', 'FBillHead', 'BD_Customer'),
      ...many('FNote', 'text', 'FBillHead'),
      field('FModifyDate', 'datetime', 'FBillHead'),
      field('FOdd: key', 'text', 'FBillHead'),
      field('FEntity_FEntryID', 'id', 'FEntity'),
      ...many('FText', 'text', 'FEntity').slice(0, 40),
      field('FPlanQty', 'decimal', 'FPlan'),
    ],
  };
  const answersAnything = { connection: { name: 'erp' }, query: async () => ({ rows: [] }) };
  await expect(draftStrategy(answersAnything, metadata)).rejects.toThrow(/several entries.*--entry.*FPlan/s);

  const printed = await draftStrategy(answersAnything, metadata, 'FEntity');
  writeFileSync(
    world.file,
    readFileSync(world.file, 'utf8').replace('strategies: {}', () => `strategies:\n${printed}`),
  );
  await world.ok('apply');

  const columns = (await world.sql('SHOW COLUMNS FROM big_bill_fentity')).map(({ Field }) => Field);
  expect(columns).toEqual(expect.arrayContaining(['FID', 'FModifyDate', 'FEntity_FEntryID', 'FText39']));
  expect(columns).not.toContain('FPlanQty');
  expect(printed).toContain('# FRef119_FName: { from: FRef119.FName');
});

test('preview shows mapped rows and rejects, explains an unloaded lookup, and writes nothing', async () => {
  const lookup = { strategy: 'materials', match: 'FMATERIALID', value: 'FBARCODE' };
  const world = await startWorld({
    bills: 10,
    strategies: {
      materials: { use: 'materials', orgs: 'all' },
      [OUT]: { use: OUT, columns: { barcode: { from: 'FMaterialID', lookup } } },
      ping: { use: 'keep-alive' },
    },
    apply: false,
    worker: false,
  });
  const lines = [{ FQty: '12345678901234.567891', FEntryNote: '急\u001b[2J' }, { FQty: '***' }];
  const bill = world.out.create({ lines });
  const expected = world.galaxy.rows('STK_TRANSFEROUT', ['FSTKTRSOUTENTRY_FEntryID', 'FMaterialID.FName']);

  const { rows } = await world.ok('preview', OUT, '--limit', '7', '--json');
  expect(rows.map((row) => [row.id, row.FMaterialID_FName])).toEqual(expected.slice(0, 7).map(Object.values));

  const text = await world.ok('preview', OUT, '--bill', bill.number);
  expect(text).toMatch(/^FQty +12345678901234\.567891$/m);
  expect(text).toMatch(/^FEntryNote +急\\u001b\[2J$/m);
  expect(text).toMatch(new RegExp(`rejected +${bill.number} +${bill.lineIds[1]} +FQty +\\*{3} +masked`));
  expect(text).toContain('The lookup for barcode was not tried, since material_all is not loaded yet');
  expect(await world.ok('preview', OUT, '--bill', "x' or '1'='1")).toContain('Kingdee gives no rows for');
  expect((await world.kdflow('preview', 'ping')).code).toBe(2);
  expect(await world.sql('SHOW TABLES')).toEqual([]);
  for (const command of ['init', 'check', 'preview', 'fields']) {
    expect(await world.ok(command, '--help')).toContain(`Examples:\n  kdflow ${command}`);
  }
});
