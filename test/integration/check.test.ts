import { describe, expect, onTestFinished, test } from 'vitest';
import { privilegesIn } from '../../activities/databases/mysql/grants.js';
import { migrate } from '../../activities/hub/migrations.js';
import { createGalaxyClient } from '../../activities/sources/galaxy/client.js';
import { forgetRefusal, sharedBudget } from '../../activities/sources/shared-budget.js';
import { openHub } from '../../activities/hub/open.js';
import { loadConfig } from '../../strategies/load/index.js';
import { cosmicConnection } from '../support/cosmic.js';
import { standInFixture, transferTable } from '../support/sqlserver.js';
import { OUT, startWorld, type WorldOptions } from '../support/world.js';

const ORDERS = { form: 'SAL_SaleOrder', billKey: 'FID', lineKey: 'FSaleOrderEntry_FEntryID' };
const data = { STK_TRANSFEROUT: { bills: 40 }, SAL_SaleOrder: { bills: 20 }, BD_MATERIAL: { bills: 40 } };

const begin = (options: WorldOptions = {}) =>
  startWorld({ apply: false, worker: false, ...options, galaxy: { data, ...options.galaxy } });

/** Each section's findings as lines of `level: message`. */
async function check(world, ...args: string[]) {
  const { code, json, stderr } = await world.kdflow('check', '--json', ...args);
  expect(stderr).toBe('');
  const lines = (name: string, level = ''): string[] =>
    json.sections
      .filter((section) => section.name === name)
      .flatMap(({ findings }) => findings.map((finding) => `${finding.level}: ${finding.message}`))
      .filter((line) => line.startsWith(level));
  return { code, json, lines, of: (name: string) => lines(name).join('\n') };
}

test('a good config passes before apply, without Temporal, and nothing is written', async () => {
  const world = await begin({
    galaxy: { clockOffsetMs: 600_000 },
    erp: { pageSize: 20 },
    strategies: {
      [OUT]: { use: OUT, schedule: '15 4 1 1 *', billTypes: ['FBDC01_SYS'] },
      requisitions: { use: 'transfer-requisition', columns: { store: 'F_PRSH_Base_83g1.FNumber' } },
      materials: { use: 'materials', orgs: [100] },
      ping: { use: 'keep-alive' },
    },
  });
  // No Temporal answers there.
  world.configure({ sections: { temporal: { address: new URL(world.galaxy.url).host } } });
  world.out.hideFields(['FNOTE', 'FCancelDate']);
  const lines = world.galaxy.rows('STK_TRANSFEROUT', ['FQty', 'FBillTypeID.FNumber']);
  const standard = lines.filter((line) => line['FBillTypeID.FNumber'] === 'FBDC01_SYS');
  const materials = world.galaxy.rows('BD_MATERIAL', ['FUseOrgId.FNumber'], (m) => m['FUseOrgId.FNumber'] === '100');

  const { code, of } = await check(world);

  expect(code).toBe(0);
  expect(of('erp')).toContain("notice: Kingdee's clock is 10 minutes ahead");
  expect(of(OUT)).toContain(`ok: Kingdee has about ${standard.length} rows.`);
  expect(of(OUT)).toMatch(/notice: The tenant lacks these optional fields.*: FCancelDate, FNOTE\./);
  expect(of(OUT)).toContain('ok: Bill types: FBDC01_SYS (标准分步式调出单).');
  expect(of(OUT)).toMatch(/notice: Bills of these types are left out: FBDC02_SYS .*FBDC_MD/);
  expect(of(OUT)).toMatch(/Next scheduled \(Asia\/Shanghai\): sync at \d{4}-01-01 04:15 and \d{4}-01-01 04:15/);
  expect(of('requisitions')).toContain('F_PRSH_Base_83g1 is "申请部门"');
  expect(of('requisitions')).toMatch(/notice: Kingdee gives no rows. A missing permission/);
  expect(of('materials')).toContain(`ok: Kingdee has ${materials.length} rows.`);
  expect(of('ping')).toContain('ok: BD_MATERIAL (物料) accepts 1 field key.');
  expect(of('warehouse')).toMatch(/apply would do this: .*Create the table transfer_out;/);
  expect(await world.sql('SHOW TABLES')).toEqual([]);

  const text = await world.ok('check', 'Materials');
  expect(text).toMatch(/^Strategy materials\n {2}ok +BD_MATERIAL/m);
  expect(text).not.toContain('Strategy ping');
  expect(text).toMatch(/No problems, 1 notice\. Next: kdflow preview materials/);
  expect(await world.kdflow('check', 'nope')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no strategy'),
  });
});

test('each mistake in a strategy is named, all in one run', async () => {
  const mistakes = {
    keys: {
      ...ORDERS,
      header: ['FCustmId'],
      columns: {
        a: { from: 'FQtty', label: '销售数量', type: 'datetime' },
        b: { from: 'FCustmId.FName', label: '客户名称' },
        c: 'FSaleOrderEntry_FPrice',
        d: 'FMaterialId_FNumber',
        e: 'FUnitID.FNmae',
      },
    },
    bare: { ...ORDERS, columns: { material: 'FMATERIALID', id: { from: 'FCustId', type: 'id' } } },
    types: { ...ORDERS, columns: { day: { from: 'FDate', type: 'decimal' }, qty: { from: 'FQty', type: 'text' } } },
    short: { ...ORDERS, columns: { name: { from: 'FMaterialId.FName', length: 2 } } },
    filter: { ...ORDERS, filter: "FSaleOrg.FNumber = 'Fake'", columns: { qty: { from: 'FQty', type: 'decimal' } } },
    form: { ...ORDERS, form: 'SAL_SalesOrder', columns: { note: 'FNote' } },
    defaults: { form: 'BD_MATERIAL', billKey: 'FID', changeDates: ['FEditDate'], columns: { a: 'FZzzzzzz' } },
    dates: { ...ORDERS, changeDates: ['FEditDate'], columns: { note: 'FNote' } },
    entry: { ...ORDERS, lineKey: 'FEntity_FEntryID', columns: { note: 'FNote' } },
    master: { form: 'BD_MATERIAL', billKey: 'FMasterId', billNumber: 'FNumber', columns: { name: 'FName' } },
    number: {
      form: ORDERS.form,
      billKey: 'FBillNo',
      columns: { no: { from: 'FBillNo', type: 'text' }, n: 'FEntryNote' },
    },
    seq: { ...ORDERS, lineKey: 'FSaleOrderEntry_FSeq', columns: { note: 'FEntryNote' } },
    view: { ...ORDERS, columns: { note: 'FNote' }, views: { noted: "notes <> '?'" } },
    unique: { ...ORDERS, columns: { note: 'FNote' }, uniqueKeys: [['FBillNo']] },
    wide: { ...ORDERS, columns: { a: { from: 'FNote', length: 9000 }, b: { from: 'FEntryNote', length: 9000 } } },
    pasted: { ...ORDERS, columns: { material: '{{FMATERIALID.FNumber}}', note: 'fentrynote' } },
  };
  const strategies = Object.entries(mistakes).map(([name, keys]) => [name, { table: `t_${name}`, ...keys }]);
  const world = await begin({ strategies: Object.fromEntries(strategies) });

  const { code, of, lines } = await check(world);

  expect(code).toBe(1);
  expect(lines('keys', 'problem').map((line) => /no field (\S+).* to query\. (.*)/.exec(line)?.slice(1))).toEqual([
    ['FQtty', 'Did you mean FQty (销售数量)?'],
    ['FCustmId.FName', expect.stringMatching(/^FCustId has the label \(客户\).*tenantKeys: { FCustmId: FCustId }/)],
    ['FSaleOrderEntry_FPrice', 'Write FPrice (单价).'],
    ['FMaterialId_FNumber', 'Write FMaterialId.FNumber (物料编码).'],
    ['FUnitID.FNmae', 'FUnitID (销售单位) has its code in .FNumber, and its name in .FName.'],
  ]);
  expect(lines('bare', 'problem')).toEqual([expect.stringMatching(/column material .*write FMATERIALID\.FNumber/)]);
  expect(of('types')).toMatch(/problem: The column day is decimal, but FDate \(日期\).*Set type: datetime/);
  expect(of('types')).toMatch(/notice: The column qty is text.*Set type: decimal/);
  expect(of('short')).toMatch(/problem: Column name: longer than the column's 2 characters.*dead letters, such as "/);
  expect(of('filter')).toMatch(
    /problem: Kingdee refuses the filter.*no FSaleOrg\.FNumber\. Did you mean FSaleOrgId\.FNumber/,
  );
  expect(of('filter')).not.toContain('no Fake');
  expect(of('form')).toContain('problem: Kingdee does not know the form SAL_SalesOrder');
  expect(of('defaults')).toMatch(
    /lists the keys.*this form's is FMATERIALID.*billNumber: set that.*changeDates.*FModifyDate/s,
  );
  expect(of('dates')).toContain('set those to [FModifyDate, FApproveDate, FCreateDate, FCancelDate');
  expect(of('entry')).toContain("It is the lineKey, and this form's is FSaleOrderEntry_FEntryID.");
  expect(of('master')).toMatch(/problem: The billKey FMasterId of BD_MATERIAL is not unique/);
  expect(of('number')).toMatch(/problem: .*FBillNo is not unique.*Set lineKey: FSaleOrderEntry_FEntryID/);
  expect(of('seq')).toMatch(/problem: The lineKey FSaleOrderEntry_FSeq of SAL_SaleOrder is not unique/);
  expect(of('view')).toMatch(/problem: MySQL refuses the view `noted`.*Unknown column 'notes'/);
  expect(of('unique')).toMatch(/problem: The unique key \(FBillNo\) could merge/);
  expect(of('wide')).not.toContain('problem:');
  expect(lines('pasted')).toEqual(lines('pasted', 'ok'));
});

test('mistakes that need no server are refused as bad config', async () => {
  const world = await begin({
    strategies: {
      a: { use: OUT, filter: "FApproveDate>='{{LAST_SYNC_TIME|datetime}}'" },
      b: { use: 'transfer-in', schedule: '*/7 * * *' },
      c: { use: 'materials' },
      d: { use: 'transfer-requisition', filter: "FBillNo = 'x') or (1 = 1" },
    },
  });

  const { code, stderr } = await world.kdflow('check');

  expect(code).toBe(2);
  expect(stderr).toMatch(/a\.filter: \{\{LAST_SYNC_TIME\|datetime\}\} is another tool's placeholder/);
  expect(stderr).toMatch(/b\.schedule: .*five fields/);
  expect(stderr).toMatch(/c\.orgs: This key is missing/);
  expect(stderr).toMatch(/d\.filter: A closing bracket/);
  expect(world.galaxy.stats.calls).toEqual([]);
});

test('a refused login is tried once, and a bad url or time zone is named', async () => {
  const strategies = { [OUT]: { use: OUT }, in: { use: 'transfer-in' } };
  const world = await begin({ strategies, erp: { appSecret: 'not-the-right-secret' } });

  const refused = await check(world);
  expect(refused.json.problems).toBe(1);
  expect(refused.of('erp')).toMatch(/^problem: .*refused the login/);
  expect(refused.of('in')).toContain('notice: Skipped, since the connection erp failed');
  expect(world.galaxy.stats.loginsAttempted).toBe(1);
  expect(JSON.stringify(refused.json)).not.toContain('not-the-right-secret');

  world.configure({ erp: { url: world.galaxy.url.replace('/k3cloud', '') } });
  expect((await check(world)).of('erp')).toMatch(/^problem: .*ends in \/k3cloud/);

  world.configure({ erp: { timeZone: 'Asia/Tokyo' } });
  expect((await check(world)).of('erp')).toMatch(/^problem: .*server is at UTC\+8, but timeZone is Asia\/Tokyo/);

  world.configure({ erp: { auth: 'headers' } });
  expect((await check(world)).of('erp')).toMatch(/notice: This login does not reveal the server's time zone/);

  world.configure({ erp: {} });
  world.galaxy.plant({ kind: 'msgCode', code: 2 }, { when: ({ form }) => form === 'STK_TRANSFEROUT' });
  const denied = await check(world);
  expect(denied.of(OUT)).toMatch(/^problem: .*denied access/);
  expect([...denied.lines('erp', 'problem'), ...denied.lines('in', 'problem')]).toEqual([]);
});

test('no command logs in with credentials that a worker found refused', async () => {
  const world = await begin({ erp: { appSecret: 'not-the-right-secret' } });
  const config = loadConfig(world.file, world.env);
  const hub = openHub(config);
  onTestFinished(() => hub.close());
  await migrate(hub);
  const worker = createGalaxyClient(config.connections.erp, sharedBudget(hub, config.connections.erp));
  onTestFinished(() => worker.close());
  await expect(worker.metadata('BD_MATERIAL')).rejects.toThrow('refused the login');

  for (const command of [['check'], ['preview', OUT], ['fields', 'BD_MATERIAL']]) {
    const { code, stdout, stderr } = await world.kdflow(...command);
    expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/refused the login.*kdflow resume/)]);
  }
  expect(world.galaxy.stats.loginsAttempted).toBe(1);

  await forgetRefusal(hub, config.connections.erp);
  await check(world);
  expect(world.galaxy.stats.loginsAttempted).toBe(2);
  await expect(worker.metadata('BD_MATERIAL')).rejects.toThrow('refused the login');
  world.configure({ erp: {} });
  expect((await check(world)).code).toBe(0);
});

test('the materials built-in runs on a tenant whose database fails on the names of groups', async () => {
  const world = await begin({ strategies: { materials: { use: 'materials', orgs: 'all' } } });
  const failure = { kind: 'msgCode', code: 4, message: "对象名 'FormGroup_L' 无效。" } as const;
  world.galaxy.plant(failure, { when: ({ fields }) => fields.includes('FMaterialGroup.FName') });
  const { code, of } = await check(world);
  expect(code).toBe(0);
  expect(of('materials')).toMatch(/optional fields.*: FMaterialGroup\.FName\..*40 sampled rows mapped/s);
});

test('a Cosmic API is sampled, not read whole, and a misspelt field is named', async () => {
  const { cosmic, connection } = await cosmicConnection({ users: 2500 });
  const users = { use: 'users', from: 'cloud', columns: { mail: 'emial', badge: 'badgecolour' } };
  const world = await begin({ connections: { cloud: connection }, strategies: { users } });

  const { of } = await check(world);

  expect(of('users')).toContain('problem: No row of the first page has emial. The nearest is email.');
  expect(of('users')).toMatch(/notice: No row of the first page has badgecolour.*The rows have: id, /);
  expect(of('users')).toContain('ok: Kingdee has about 2,500 rows.');
  expect(Math.max(...cosmic.stats.calls.map(({ pageNo }) => pageNo))).toBeLessThan(5);

  world.configure({ connections: { cloud: { ...connection, appSecret: 'not-the-right-secret' } } });
  expect((await check(world)).of('users')).toContain('notice: Skipped');
  expect(cosmic.stats.loginsRefused).toBe(1);
});

test("a write-back's Kingdee side and its tables are checked and previewed, and a refused SQL Server is skipped", async () => {
  const fixture = await standInFixture();
  onTestFinished(() => fixture.stop());
  const { host, port, user, password, database } = fixture.connection;
  const stores = { type: 'sqlserver', host, port, user, password, database, trustServerCertificate: true };
  const numbers = { use: 'transfer-writeback', to: 'stores', sId: 'F_CDPS_SID', steps: { 'transfer-in': null } };
  const world = await begin({ galaxy: { data: {} }, connections: { stores }, strategies: { numbers } });
  const [, second] = ['1', '2'].map((key) => world.out.create({ status: 'C', header: { F_CDPS_SID: key } }));
  await fixture.createTable(transferTable('T_STK_STKTRANSFEROUT'), [{ FID: 1 }, { FID: 2 }]);

  const good = await check(world);
  expect(good.code).toBe(0);
  expect(good.of('numbers')).toMatch(/F_CDPS_SID is "门店系统单据内码".*transfer-out: FID is unique/s);
  expect((await world.ok('preview', 'numbers', '--json')).changes).toHaveLength(2);
  expect((await world.ok('preview', 'numbers', '--bill', second.number)).match(/^transfer-out .*/gm)).toEqual([
    expect.stringMatching(`${second.number} +2 +NULL +${second.number} +write`),
  ]);

  world.configure({
    connections: { stores: { ...stores, password: 'Wrong-Pa55word' } },
    strategies: { numbers: { ...numbers, sId: 'F_CDPS_ID' } },
  });
  const bad = await check(world);
  expect(bad.lines('stores')).toEqual([expect.stringMatching(/^problem: /)]);
  expect(bad.of('numbers')).toMatch(/no field F_CDPS_ID .*skipped, since the connection stores failed/s);
});

describe('MySQL privileges', () => {
  test('missing ones are named with the GRANT that repairs them, and those of a role count', async () => {
    const world = await begin();
    const { queue, sql } = world;
    const [{ version, port }] = await sql('SELECT VERSION() AS version, @@port AS port');
    const host = (await sql('SELECT USER() AS me'))[0].me.split('@').at(-1);
    const user = `'${queue}'@'${host}'`;
    await sql(`CREATE USER ${user} IDENTIFIED BY 'Check-Pa55word'`);
    onTestFinished(async () => void (await sql(`DROP USER ${user}`)));
    await sql(`GRANT SELECT, INSERT ON ${queue}.* TO ${user}`);
    const { host: server } = loadConfig(world.file, world.env).hub;
    const warehouse = { type: 'mysql', host: server, port, database: queue, user: queue, password: 'Check-Pa55word' };
    world.configure({ connections: { warehouse } });

    if (!version.startsWith('5.7')) {
      await sql(`CREATE ROLE ${queue}_role`);
      onTestFinished(async () => void (await sql(`DROP ROLE ${queue}_role`)));
      await sql(`GRANT ${queue}_role TO ${user}`);
      await sql(`SET DEFAULT ROLE ${queue}_role ${version.includes('MariaDB') ? 'FOR' : 'TO'} ${user}`);
    }
    await sql(`GRANT UPDATE ON ${queue}.* TO ${version.startsWith('5.7') ? user : `${queue}_role`}`);

    const [problem] = (await check(world)).lines('warehouse', 'problem');
    expect(problem).toContain('lacks DELETE, CREATE, ALTER, CREATE VIEW, DROP.');
    await sql(problem.split('Fix: ')[1]);
    expect((await check(world)).of('warehouse')).toContain('has every privilege');
    await world.ok('apply');

    world.configure({ connections: { warehouse: { ...warehouse, password: 'Wrong-Pa55word' } } });
    const { of } = await check(world);
    expect(of('warehouse')).toMatch(/^problem: .*Access denied/);
    expect(of(OUT)).toContain('ok: Kingdee has');
  });

  test.each([
    [['GRANT SELECT, CREATE VIEW ON `erp\\_%`.* TO `u`@`%`'], ['SELECT', 'CREATE VIEW']],
    [["GRANT SELECT ON `erp`.* TO 'u'@'%'", "GRANT DROP ON `erp_hub`.`t` TO 'u'@'%'"], []],
    [['GRANT SELECT, DELETE ON *.* TO `u`@`%`', 'REVOKE DELETE ON `erp_hub`.* FROM `u`@`%`'], ['SELECT']],
  ])('patterns, single tables and partial revokes are read: %j', (grants, held) => {
    expect([...privilegesIn(grants, 'erp_hub').everywhere]).toEqual(held);
  });
});

test('it says what a day costs, and whether callsPerDay allows that', async () => {
  const old = { STK_TRANSFEROUT: { lines: 7000, fromDaysAgo: 400, toDaysAgo: 60 } };
  const world = await begin({ galaxy: { data: old }, out: { schedule: 'every 10m' } });
  async function costUnder(callsPerDay: number) {
    world.configure({ erp: { callsPerDay } });
    return (await check(world)).lines('erp').at(-1);
  }

  // 144 syncs of 5 calls, some 23 for the reconciles, and a seventh of the rows.
  expect(await costUnder(50_000)).toBe(
    'ok: A day of its schedules costs about 740 calls and 1,000 rows, of 50,000 calls allowed.',
  );
  expect(await costUnder(730)).toMatch(/^notice: .*reconciles will wait/);
  expect(await costUnder(700)).toMatch(/^problem: .*syncs alone/);

  // 8,640 syncs of one call, and four more for each of 480 counts.
  world.configure({ out: { schedule: 'every 10s' } });
  expect(await costUnder(50_000)).toContain('about 11,000 calls');
});
