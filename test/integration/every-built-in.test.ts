import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { compareTable } from '../../sandbox/compare.js';
import { FORM_IDS } from '../../sandbox/galaxy/index.js';
import { builtIns } from '../../strategies/built-ins.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startWorld } from '../support/world.js';

/** An installation from `init` and a filled-in .env. */
async function everyBuiltIn(flags = ['--area', 'all']) {
  const data = Object.fromEntries(FORM_IDS.filter((id) => id !== 'GL_BALANCE').map((form) => [form, { bills: 12 }]));
  const company = { orders: 3, months: 2, kitMoney: 'parts' };
  const world = await startWorld({ galaxy: { company, data, unknownKeys: 'accepted' }, apply: false, worker: false });
  const { galaxy, file, folder, servers, queue } = world;
  rmSync(file);
  await world.ok('init', ...flags);
  const { acctId, username, appId, appSecret } = galaxy.credentials;
  const values = [galaxy.url, acctId, username, appId, appSecret, `${servers.mysql}/${queue}`];
  const env = readFileSync(join(folder, '.env.example'), 'utf8');
  writeFileSync(
    join(folder, '.env'),
    env.replace(/^(\w+)=.*/gm, (_, name) => `${name}=${values.shift()}`),
  );
  const written = readFileSync(file, 'utf8').replace('type: galaxy', '$&\n    callsPerMinute: 60000');
  writeFileSync(file, `${written}temporal: { address: '${servers.temporal}', taskQueue: ${queue} }\n`);
  const { strategies } = loadConfig(file, world.env);
  const mirrors = Object.values(strategies).filter(({ source }) => source.type !== 'report');

  /** The table equals the simulator's rows, and is NULL in the fields that the tenant lacks. */
  async function expectEqual({ table, source, columns: all }, lacking: string[] = []) {
    const isLacking = (field) => lacking.some((key) => key.toLowerCase() === field.split('.')[0].toLowerCase());
    const columns = all.filter(({ from }) => from !== 'row_key');
    const rows = galaxy.rows(source.form, [...new Set(columns.map(({ from }) => from))]);
    for (const row of rows) for (const field of Object.keys(row).filter(isLacking)) row[field] = null;
    expect(rows.length, table).toBeGreaterThan(0);
    if (source.key) {
      const held = await world.sql(`SELECT ${columns.map(({ name }) => name).join()} FROM ${table}`);
      const spell = (row) =>
        String(Object.values(row).map((cell) => (/^(-?\d+\.\d+|true|false)$/.test(cell) ? +cell : cell)));
      return expect(held.map(spell).sort()).toEqual(rows.map(spell).sort());
    }
    const key = columns.findLast(({ from }) => from === (source.lineKey ?? source.billKey)).name;
    expect((await compareTable(world.db, { table, columns, key }, rows)).differences.slice(0, 5)).toEqual([]);
  }

  await world.ok('apply');
  await world.work();
  return { world, strategies, mirrors, expectEqual };
}

const cell = (row, field) => Object.entries(row).find(([key]) => key.toLowerCase() === field.toLowerCase())?.[1];
const counts = (row) =>
  (cell(row, 'FDocumentStatus') ?? 'C') === 'C' &&
  ![cell(row, 'FCancelStatus'), cell(row, 'FForbidStatus')].includes('B') &&
  !Number(cell(row, 'FIsGenForIOS') ?? 0) &&
  !Number(cell(row, 'FInvalid') ?? 0) &&
  Number(cell(row, 'FUpdateTime') === undefined || cell(row, 'FBaseQty')) !== 0 &&
  cell(row, 'FRowType') !== 'Parent';

test('init --area all brings up every built-in, each equal to Kingdee', async () => {
  const { world, strategies, mirrors, expectEqual } = await everyBuiltIn();
  const { galaxy, ok, sql, count } = world;
  const left = builtIns().filter(({ name }) => !(name in strategies));
  expect(left.map(({ name }) => name)).toEqual(['keep-alive', 'transfer-writeback', 'users']);

  const { sections } = (await world.kdflow('check', '--json')).json;
  const remarks = sections.flatMap(({ kind, name, findings }) =>
    findings.flatMap(({ level, message }) => (kind === 'strategy' && level !== 'ok' ? `${name}: ${message}` : [])),
  );
  expect(remarks).toEqual([]);
  const written = mirrors.filter(({ open, source }) => open && source.form !== 'GL_VOUCHER');
  const open = written.map(({ source: { form, lineKey } }) => {
    const lines = lineKey.startsWith('FEntityPlan') ? [{}, { FEndDate: galaxy.now() }] : 2;
    return galaxy.form(form).create({ status: 'C', lines, stamp: galaxy.now(-86_400_000) }).id;
  });
  const voucher = galaxy
    .form('GL_VOUCHER')
    .create({ status: 'C', header: { FPosterID: null }, stamp: galaxy.now(-86_400_000) });
  for (const { source } of mirrors.filter(({ source }) => source.fields.includes('FForbidStatus'))) {
    const form = galaxy.form(source.form);
    form.forbid(form.create({ status: 'C' }).id);
  }
  await ok('backfill', '--all');

  // Later bills write back, and a voucher is posted. None of it moves a date.
  for (const [index, { source }] of written.entries()) {
    const before = galaxy.rows(source.form, source.fields);
    galaxy.form(source.form).writeBack(open[index], '0.5');
    expect(galaxy.rows(source.form, source.fields), source.form).not.toEqual(before);
  }
  const [{ FPosterID }] = galaxy.rows('GL_VOUCHER', ['FPosterID'], (row) => row.FPosterID !== '0');
  galaxy.form('GL_VOUCHER').edit(voucher.id, { FPosterID }, null);
  await ok('sync', 'vouchers', ...written.map(({ name }) => name));

  for (const mirror of mirrors) {
    await expectEqual(mirror);
    const view = `${mirror.table}_counted`;
    // The ledger's is held to Kingdee's own totals in counted-views.test.ts.
    if (!(view in mirror.views) || mirror.source.form === 'GL_BALANCE') continue;
    const fields = mirror.source.fields.filter((field) => field !== 'row_key');
    expect(await count(view), view).toBe(galaxy.rows(mirror.source.form, fields, counts).length);
  }
  expect([await count('account_balance'), await count('stock_summary')]).not.toContain(0);
  expect((await sql("SHOW FULL COLUMNS FROM sales_order LIKE 'FQty'"))[0].Comment).toBe('销售数量');
});

test("init's own choice has all that the business views read, within the 50,000 calls that some tenants allow a day", async () => {
  const { world } = await everyBuiltIn([]);
  const told = (await world.ok('check')).replace(/\s+/g, ' ');
  const [, calls] = /A day of its schedules costs about ([\d,]+) calls/.exec(told);
  expect(Number(calls.replaceAll(',', ''))).toBeLessThan(50_000);
  await world.ok('backfill', '--all');
  const states = (await world.ok('views')).match(/^[a-z_]+ {2}.*/gm).map((line) => line.split(/ {2,}/).at(-1));
  expect([...new Set(states)]).toEqual(['whole']);
});

test('so it does on a tenant that lacks a third of the optional fields', async () => {
  const { world, strategies, mirrors, expectEqual } = await everyBuiltIn();
  const { galaxy, ok, count } = world;
  const lacking = galaxy.lackFields(1 / 3);
  // Those that `open`, `watch`, `orgField` and the views name.
  lacking.SAL_SaleOrder = ['FCancelStatus', 'FCancelDate', 'FDocumentStatus', 'FSaleOrgId', 'FDate'];
  lacking.PUR_PurchaseOrder = ['FCloseStatus', 'FMrpCloseStatus'];
  for (const form of ['SAL_SaleOrder', 'PUR_PurchaseOrder']) galaxy.form(form).hideFields(lacking[form]);

  const told = (await world.kdflow('check', 'sales-orders')).stdout.replace(/\s+/g, ' ');
  expect(told).toContain('PROBLEM Kingdee does not give FDocumentStatus, FCancelStatus, FSaleOrgId.FNumber, FDate,');
  expect(told).toContain('Without FCancelStatus, open may miss bills');
  const orders = galaxy.form('SAL_SaleOrder');
  const open = orders.create({ status: 'C', stamp: galaxy.now(-86_400_000) });
  await ok('backfill', '--all');

  orders.writeBack(open.id, '0.5');
  await ok('sync', ...mirrors.filter((mirror) => mirror.open).map(({ name }) => name));
  for (const mirror of mirrors) await expectEqual(mirror, lacking[mirror.source.form]);
  expect(await count('sales_order_counted')).toBe(0);

  // With every field waived that check objects to, each view holds rows.
  const config = parse(readFileSync(world.file, 'utf8'));
  for (const { name, findings } of (await world.kdflow('check', '--json')).json.sections) {
    const [, fields] = /waive: \[(.*?)\]/.exec(findings.map(({ message }) => message).join()) ?? [];
    if (fields) config.strategies[name].waive = fields.split(', ');
  }
  writeFileSync(world.file, stringify(config));
  await ok('apply');
  for (const view of mirrors.flatMap(({ views }) => Object.keys(views)))
    expect(await count(view), view).toBeGreaterThan(0);
  expect(await count('sales_order_counted')).toBe(
    await count(`${strategies['sales-orders'].table} WHERE NOT FRowType <=> 'Parent'`),
  );
});
