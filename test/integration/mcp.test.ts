// `kdflow mcp` as a process, with the SDK's own client, an account that can only read, and no other secret.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { announceWorker } from '../../activities/hub/upkeep.js';
import { MAIN } from '../support/processes.js';
import { units } from '../support/workbook.js';
import { startWorld } from '../support/world.js';

/** The world's config as an analyst has it. */
async function readersCopy(world) {
  await world.sql(`CREATE USER ${world.queue} IDENTIFIED BY 'only-reads'`);
  await world.sql(`GRANT SELECT ON ${world.queue}.* TO ${world.queue}`);
  onTestFinished(() => world.sql(`DROP USER ${world.queue}`));
  const config = parse(readFileSync(world.file, 'utf8'));
  for (const key of ['url', 'acctId', 'username', 'appId', 'appSecret']) config.connections.erp[key] = `\${K_${key}}`;
  config.connections.warehouse.url = '${MYSQL_URL}';
  config.temporal.address = '${TEMPORAL}';
  config.webhook = { url: '${ROBOT}' };
  const MYSQL_URL = `mysql://${world.queue}:only-reads@${new URL(world.servers.mysql).host}/${world.queue}`;
  return (mcp = {}) => {
    const file = join(world.folder, 'reader.yaml');
    writeFileSync(file, stringify({ ...config, mcp }));
    return { command: process.execPath, args: [MAIN, 'mcp', '--config', file], env: { MYSQL_URL } };
  };
}

async function connect(server) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  async function call(name: string, given: object, isError?: boolean) {
    const result = await client.callTool({ name, arguments: given });
    const [{ text }] = result.content;
    expect(result.isError, text).toBe(isError);
    expect(text.length).toBeLessThan(50_000);
    return isError ? text : JSON.parse(text);
  }
  return { client, ask: (name, given = {}) => call(name, given), mistake: (name, given) => call(name, given, true) };
}

const records = ({ columns, rows }) =>
  rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));

test('an assistant gets the company’s own figures, a bill’s past and the health, of the tables that it may see', async () => {
  const used = ['sales-deliveries', 'sales-returns', 'transfer-out'];
  const world = await startWorld({
    galaxy: { company: {}, unknownKeys: 'accepted' },
    strategies: Object.fromEntries(used.map((name) => [name, { use: name }])),
  });
  await world.ok('backfill', '--all');
  const transfer = world.out.bill(world.out.ids()[0]);
  world.out.edit(world.out.ids()[0], { FNote: '改过了' });
  await world.job('sync');
  const sales = world.galaxy.company.answers.netSales();
  const server = await readersCopy(world);
  const { client, ask, mistake } = await connect(server());

  const { tools } = await client.listTools();
  expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual(
    ['list_tables', 'describe_table', 'query', 'trace_bill', 'check_health'].map((name) => [name, true]),
  );
  const listed = Object.fromEntries((await ask('list_tables')).tables.map((table) => [table.name, table]));
  expect(listed.net_sales).not.toHaveProperty('cannotAnswer');
  expect(listed.trial_balance.cannotAnswer).toContain('No strategy mirrors gl-balances');
  const described = await ask('describe_table', { table: '销售出库单' });
  expect(described.columns.find(({ name }) => name === 'FBillAllAmount').noSum).toContain('repeats on each line');

  const owed = {};
  for (const { party, baseCurrency, baseAmount } of sales)
    owed[`${party} ${baseCurrency}`] = (owed[`${party} ${baseCurrency}`] ?? 0n) + units(baseAmount);
  const order = [{ column: 'base_amount', descending: true }];
  const best = await ask('query', { table: 'net_sales', groupBy: ['customer'], sum: ['base_amount'], order, limit: 3 });
  expect(records(best).map((row) => [`${row.customer} ${row.base_currency}`, units(row.base_amount)])).toEqual(
    Object.entries(owed)
      .sort(([, a], [, b]) => Number(b - a))
      .slice(0, 3),
  );
  expect(best).toMatchObject({ nextOffset: 3, freshness: { warnings: [], sources: { length: 2 } } });
  const gifts = await ask('query', {
    table: 'net_sales',
    where: [{ column: 'is_gift', is: '=', value: true }],
    limit: 0,
  });
  expect(gifts.totals.rows).toBe(sales.filter(({ gift }) => gift).length);

  // Wide rows fill an answer before its limit does, and the next page goes on from there.
  const [lines, cuts] = [new Set(), []];
  for (let offset = 0; offset !== undefined;) {
    const page = await ask('query', { table: 'sales_delivery', allRows: true, limit: 500, offset });
    for (const row of records(page)) lines.add(row.FEntity_FEntryID);
    cuts.push(page.cut);
    offset = page.nextOffset;
  }
  expect(lines.size).toBe(world.galaxy.rows('SAL_OUTSTOCK', ['FEntity_FEntryID']).length);
  expect([cuts[0], cuts.at(-1)]).toEqual([[expect.stringContaining('There are more rows')], undefined]);

  const asking = (more) => mistake('query', { table: 'net_sales', ...more });
  expect(await asking({ sum: ['base_amuont'] })).toContain('Did you mean base_amount?');
  expect(await asking({ group_by: ['customer'] })).toContain('Did you mean groupBy?');
  expect(await asking({ sql: 'DELETE FROM sales_delivery' })).toContain('There is no argument');
  expect(await asking({ where: [{ column: 'qty', is: 'like', value: 1 }] })).toContain('contains');
  expect(await asking({ where: [{ column: 'line_id', is: '=', value: 2 ** 60 }] })).toContain('as a string');
  expect(await asking({ groupBy: [{ column: 'date', by: 'week' }] })).toContain('or day, or year');
  const byName = [{ column: 'customer', is: '=', value: sales[0].partyName }];
  expect((await ask('query', { table: 'net_sales', where: byName })).hint).toContain('its name is in another column');
  expect(await asking({ limit: 100_000 })).toContain('500');

  const [{ bills }] = (await ask('trace_bill', { bill: ` ${transfer.number.toLowerCase()}` })).found;
  expect(bills[0]).toMatchObject({ isInTable: true, onEveryRow: { FNOTE: '改过了' } });
  expect(bills[0].changesNewestFirst[0]).toMatchObject({ action: 'changed', new: { FNOTE: '改过了' } });

  expect(await ask('check_health')).toMatchObject({ healthy: false, warnings: [expect.stringContaining('No worker')] });
  await announceWorker({ run: world.sql }, 'worker', world.queue, 600_000);
  expect(await ask('check_health')).toMatchObject({ healthy: true, warnings: [] });
  await world.sql(`UPDATE transfer_out SET FQty = FQty + 1 WHERE FBillNo = '${transfer.number}'`);
  await world.kdflow('verify', 'transfer-out');
  expect(await ask('check_health')).toMatchObject({
    healthy: false,
    warnings: [expect.stringContaining(transfer.number)],
  });
  expect((await ask('trace_bill', { bill: transfer.number })).found[0].problems).toEqual([
    expect.stringContaining('different'),
  ]);

  const limited = await connect(server({ tables: ['net_sales', 'sales-returns'] }));
  const numberOf = (wanted) => sales.find(({ form }) => form === wanted).billNo;
  expect((await limited.ask('list_tables')).tables.map(({ name }) => name)).toEqual(['net_sales', 'sales-returns']);
  for (const [tool, given] of Object.entries({
    query: {},
    describe_table: {},
    check_health: {},
    trace_bill: { bill: '1' },
  }))
    expect(await limited.mistake(tool, { table: 'transfer_out', ...given })).toMatch(
      /Choose from: net_sales, sales-returns\.$/,
    );
  expect((await limited.ask('trace_bill', { bill: numberOf('SAL_RETURNSTOCK') })).found).toHaveLength(1);
  for (const given of [{ bill: transfer.number }, { bill: numberOf('SAL_OUTSTOCK'), table: 'net_sales' }])
    expect((await limited.ask('trace_bill', given)).found).toEqual([]);
  const health = await limited.ask('check_health');
  expect([health.healthy, JSON.stringify(health).includes('transfer')]).toEqual([true, false]);

  const run = ({ command, args, env }, ...messages) =>
    spawnSync(command, args, {
      env,
      encoding: 'utf8',
      input: messages.map((one) => `${JSON.stringify(one)}\n`).join(''),
    });
  expect(run(server({ tables: 'net_sale' }))).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('Did you mean'),
  });
  // With a wrong password it still speaks the protocol, and nothing else, until its input ends.
  const locked = { ...server(), env: { MYSQL_URL: server().env.MYSQL_URL.replace('only-reads', 'wrong-password') } };
  const { status, stdout } = run(locked, {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'list_tables', arguments: {} },
  });
  expect([status, JSON.parse(stdout).result]).toEqual([
    0,
    { isError: true, content: [{ type: 'text', text: expect.stringContaining('Check its user, password') }] },
  ]);
}, 200_000);
