// kdflow import with no tenant. Whatever it prints is loaded as a config.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { splitFilter } from '../../activities/admin/qeasy/filter.js';
import { runCommand } from '../../client/program.js';
import { batch, named, scheme, SINCE_LAST_SYNC, source, sourceByProperties } from '../support/qeasy.js';
import { CONNECTIONS, load } from './config-files.js';

const LINES = ['FID', 'FEntity_FEntryID', 'FBillNo', 'FDate', 'FStockID.FNumber', 'FRealQty', 'FPrice', 'FAllAmount'];
const deliveries = (filter = SINCE_LAST_SYNC) => source('SAL_OUTSTOCK', LINES, filter, { id: 'FEntity_FEntryID' });
const KEYS = { line: '{{FEntity_FEntryID}}', no: '{{FBillNo}}' };

async function imported(files: Record<string, object | string | Buffer>, ...flags: string[]) {
  const cwd = mkdtempSync(join(tmpdir(), 'kdflow-import-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    const isJson = typeof content === 'object' && !Buffer.isBuffer(content);
    writeFileSync(join(cwd, name), isJson ? JSON.stringify(content) : content);
  }
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const reading = Promise.all([text(stdout), text(stderr)]);
  const code = await runCommand(['import', ...Object.keys(files), ...flags], { stdout, stderr, env: {}, cwd });
  stdout.end();
  stderr.end();
  const [yaml, said] = await reading;
  const { strategies } = load(CONNECTIONS + yaml);
  const [first] = Object.values(strategies);
  const columns = Object.fromEntries([...(first?.columns ?? []), ...(first?.computed ?? [])].map((c) => [c.name, c]));
  return { code, yaml, said, strategies, first, columns };
}

test('a batch target gives its columns by position, under their old names, in a table of its own', async () => {
  const target = batch('sales', { ...KEYS, day: '{{FDate|date}}', total: '{{FAllAmount}}', system: '001' });
  const filter = `${SINCE_LAST_SYNC} and (FStockOrgId.FNumber='100' or FStockOrgId.FNumber='101')`;
  const { code, first, columns, yaml } = await imported({ 'a.json': scheme(deliveries(filter), target) });
  expect(code).toBe(0);
  expect(yaml).not.toContain('Not carried');
  expect(first).toMatchObject({
    name: 'sales',
    table: 'sales_kdflow',
    totals: { sums: { total: ['FSettleCurrId_FNumber'] } },
  });
  expect(first.schedules[0].when).toEqual({ cron: '*/7 * * * *' });
  expect(first.source).toMatchObject({
    ...{
      form: 'SAL_OUTSTOCK',
      billKey: 'FID',
      lineKey: 'FEntity_FEntryID',
      changeDates: ['FModifyDate', 'FApproveDate'],
    },
    conditions: ["(FStockOrgId.FNumber='100' or FStockOrgId.FNumber='101') and FDocumentStatus = 'C'"],
  });
  expect(columns).toMatchObject({
    line: { from: 'FEntity_FEntryID', type: 'id' },
    day: { from: 'FDate', type: 'datetime' },
    total: { from: 'FAllAmount', type: 'decimal' },
    system: { value: '001' },
  });
});

test('named parameters go by name, in two files, and a second statement gives a second strategy', async () => {
  const target = named(
    "insert into [dbo].[bills] ([no], [day], [kind], [at]) values (:b, :a, N'it''s, 1', GETDATE());",
    { a: '{{FDate|datetime}}', b: '{{FBillNo}}' },
    { extend_sql_1: 'INSERT INTO lines (parent, qty) VALUES (:lastInsertId, :q)' },
  );
  target.request.push({ field: 'extend_params_1', children: [{ field: 'q', value: '{{FRealQty}}' }] });
  const { strategies, columns, yaml } = await imported({ 'source.json': deliveries(), 'target.json': target });
  expect(columns).toMatchObject({ no: { from: 'FBillNo' }, day: { from: 'FDate' }, kind: { value: "it's, 1" } });
  expect(strategies.bills.source.lineKey).toBeUndefined();
  expect(strategies.lines.source.lineKey).toBe('FEntity_FEntryID');
  for (const lost of ['column at:', 'no parameter :lastInsertId', "old table's database", 'Its cron'])
    expect(yaml).toContain(lost);
});

test('a target is not joined to a source that it does not read', async () => {
  const target = batch('people', { a: '{{FName}}', b: '{{FMobile}}', c: '{{FBillNo}}' });
  const { code, strategies, yaml } = await imported({ 'a.json': deliveries(), 'b.json': target });
  expect([code, Object.keys(strategies)]).toEqual([1, ['sales-deliveries']]);
  expect(yaml).toContain('This target has no Kingdee source');
});

test('a lookup names the other strategy, which gains the columns for it', async () => {
  const id = '0a1b2c3d-0000-4000-8000-00000000abcd';
  const stores = source('BD_STOCK', ['FStockId', 'FNumber', 'FName'], '', { id: 'FStockId' });
  const find = (scheme, more = '') =>
    `_findCollection find FName from ${scheme} where FNumber={{FStockID_FNumber}}${more}`;
  const target = batch('sales', {
    ...KEYS,
    store: find(id),
    two: find(id, ' FName={{FBillNo}}'),
    far: find(id.replace('0a', '9f')),
  });
  const { columns, yaml } = await imported({
    'all.json': [scheme(deliveries(), target), scheme(stores, batch('stores', { code: '{{FNumber}}' }), { id })],
  });
  expect(columns.store).toMatchObject({
    from: 'FStockID.FNumber',
    lookup: { strategy: 'stores', match: 'code', value: 'FName' },
  });
  expect([columns.two, columns.far]).toEqual([undefined, undefined]);
  expect(yaml).toMatch(/column two: .*one field.*column far: it looks in the scheme 9f1b2c3d/s);
});

test.each([
  ['_function {{FRealQty}} * (1 + {{FPrice}})', { sql: '`FRealQty` * (1 + `FPrice`)', type: 'decimal' }],
  ["{{FBillNo}}'{{FStockID_FNumber}}", { sql: "CONCAT(COALESCE(`no`, ''), '''', COALESCE(`FStockID_FNumber`, ''))" }],
  ["_function case '{{FBillNo}}' when 'A' then 1.5 else 0 end", { type: 'decimal' }],
  ["_function case '{{FBillNo}}' when 'A' then '是' else '' end", { type: 'text' }],
  ['FBillNo', { value: 'FBillNo' }],
  ['a: #b\n{c} [ d ]', { value: 'a: #b\n{c} [ d ]' }],
  ['{{FRealQty|intval|0}}', { from: 'FRealQty' }, 'the format intval and its default'],
  ["_function LEFT('{{FDate}}', 7)", undefined, 'not known to be a plain text'],
  ['_function SUM({{FRealQty}})', undefined, 'more than arithmetic'],
  ['_function {{FRealQty}} --1', undefined, 'more than arithmetic'],
  ['_function ({{FRealQty}}', undefined, 'more than arithmetic'],
  ['_mongoQuery abc findField=x', undefined, '_mongoQuery'],
  ['{{CURRENT_TIME|datetime}}', undefined, 'CURRENT_TIME'],
  ['{{FCustId.FBillNo}}', undefined, 'no Kingdee field'],
  ['${MYSQL_URL}', undefined, 'as a variable'],
  [{ value: '{{FPrice}}', parser: { name: 'StringToArray' } }, undefined, 'by a parser'],
  [null, undefined, 'no value'],
])('the value %j is carried over exactly, or listed', async (value, column, lost?) => {
  const { columns, yaml } = await imported({ 'a.json': scheme(deliveries(), batch('t', { ...KEYS, x: value })) });
  expect(columns.no).toBeDefined();
  expect(columns.x).toEqual(column && expect.objectContaining(column));
  expect(yaml).toMatch(lost ? new RegExp(`column x: .*${lost}`) : /^(?!.*Not carried)/s);
});

test.each([
  ["FModifyDate > '{{LAST_SYNC_TIME|datetime}}' AND FModifyDate <= '{{CURRENT_TIME|datetime}}'", []],
  [
    "(FModifyDate>='{{LAST_SYNC_TIME}}' or FApproveDate>='{{LAST_SYNC_TIME}}') and FNote='a and b'",
    ["FNote='a and b'"],
  ],
  [`((${SINCE_LAST_SYNC}) and FDocumentStatus='C') and (FA=1) or (FB=2)`, undefined],
  [
    `(${SINCE_LAST_SYNC} and FDocumentStatus='C') and FQty between 1 and 2`,
    ["FDocumentStatus='C'", 'FQty between 1 and 2'],
  ],
  ['FID > {{MAX_DATA_ID}}', []],
  ["FStockOrgId.FNumber = '{{org}}'", undefined],
  ["_function CONCAT('FDate>', NOW())", undefined],
])('of the filter %s, %j stays', (filter, terms) => expect(splitFilter(filter)?.terms).toEqual(terms));

test('a write-back becomes a step, and waits for a field that the scheme does not name', async () => {
  const update = named('update dbo.T_IN set F_NO = :number, F_AT = GETDATE() where FID = :sId', {
    number: '{{FBillNo}}',
    sId: '{{F_ABC_Sid}}',
  });
  const whole = scheme(source('STK_TRANSFERIN', ['FBillNo', 'F_ABC_Sid'], SINCE_LAST_SYNC), update);
  const { first, yaml } = await imported({ 'a.json': whole }, '--to', 'stores');
  expect(first).toMatchObject({
    ...{ kind: 'writeback', to: 'stores' },
    steps: [{ sId: 'F_ABC_Sid', number: 'FBillNo', table: 'dbo.T_IN', keyColumn: 'FID', column: 'F_NO' }],
  });
  expect(yaml).toContain('The column F_AT');

  const empty = scheme({ api: '请求空操作', id: 'sid', number: 'BillNo' }, update);
  const waiting = await imported({ 'a.json': empty }, '--to', 'stores', '--form', 'STK_TRANSFERIN');
  expect([waiting.code, waiting.strategies]).toEqual([1, {}]);
  expect(waiting.yaml).toMatch(/Set sId to .*#\s+write: .* column: F_NO/s);
});

test.each([
  ['no form', scheme(source(undefined, LINES), batch('t', KEYS)), 'with --form'],
  ['no primary key', source('ABC_Thing', ['FBillNo', 'FEntity_FEntryID']), 'primary key'],
  ['no sign of lines', source('ABC_Thing', ['FID', 'FQty']), 'a bill or a line'],
  ['only property names', sourceByProperties('BD_UNIT', ['Number', 'ModifierId_Id']), 'None of its columns'],
  ['a filter that cannot be split', deliveries(`${SINCE_LAST_SYNC} or FA = 1`), 'mixes'],
  ['a filter that the config refuses', deliveries('FA = “1”'), 'full-width'],
  ['fewer values than columns', scheme(deliveries(), { ...batch('t', KEYS), request: [] }), '2 columns and 0 values'],
  ['another source', scheme({ api: 'orders.list', request: [] }, batch('t', KEYS)), 'does not read a Galaxy form'],
])('a scheme with %s gives no strategy, and says why', async (_, json, why) => {
  const { code, strategies, yaml } = await imported({ 'a.json': json });
  expect([code, strategies]).toEqual([1, {}]);
  expect(yaml).toContain(why);
});

test('scripts, conditions, unknown keys and a cron that cannot be used are listed', async () => {
  const more = { cron: '1 1 1 1 1', scripts: [{ code: '<?php' }], target_dispatch_condition: ['x'] };
  const from = { ...deliveries("FDate >= '{{DAYS_AGO_30|date}}'"), condition: [[{ field: 'FRealQty' }]] };
  const { first, yaml } = await imported({ 'a.json': scheme(from, batch('t', KEYS), more) });
  expect(first.schedules).toEqual([]);
  for (const lost of ['event scripts', 'other schemes', 'source: condition', 'is manual', 'moving limit on FDate'])
    expect(yaml).toContain(lost);
});

test('no secret is printed, wherever the scheme has it', async () => {
  const target = batch('t', {
    ...KEYS,
    api_token: 'tok1',
    a: 'hunter2-the-password',
    b: 'mysql://root:s3cr3t@db/x',
    c: "_function AES_ENCRYPT('{{FBillNo}}', 'k3y')",
    d: "_function CONCAT('{{FBillNo}}', 'hunter2-the-password')",
    e: { label: '密钥', value: 'pw9' },
  });
  const connector = { host: 'db.internal', password: 'hunter2-the-password' };
  const files = {
    'a.json': scheme(deliveries(), target, { name: 'sales hunter2-the-password', connector }),
    'b.json': deliveries("FNote <> 'hunter2-the-password'"),
  };
  const { yaml, said, columns } = await imported(files);
  const broken = await imported({ 'a.json': '{"password": hunter2}' });
  expect([columns.no.from, broken.code]).toEqual(['FBillNo', 2]);
  expect(yaml + said + broken.said).not.toMatch(/tok1|hunter2|s3cr3t|k3y|pw9|db\.internal/);
});

test('a file gives the same strategies however it was saved, and its text cannot add keys', async () => {
  const [from, to] = [deliveries(), batch('t', { ...KEYS, x: { value: '{{FPrice}}', label: 'a\nb: ${HOME}' } })];
  const name = 'x\n  evil: { use: materials }';
  const plain = await imported({ 'a.json': scheme(from, to, { name }) });
  const asTexts = scheme(JSON.stringify(from), JSON.stringify(to), { name });
  const saved = `\uFEFF${JSON.stringify({ data: asTexts }, null, '\t').replaceAll('\n', '\r\n')}`;
  expect(Object.keys(plain.strategies)).toEqual(['t']);
  expect((await imported({ 'a.json': saved })).yaml).toBe(plain.yaml);
  expect(await imported({ 'a.json': Buffer.from(saved, 'utf16le') })).toMatchObject({ code: 2, said: /UTF-8/ });
});
