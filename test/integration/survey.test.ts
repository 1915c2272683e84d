// `kdflow survey`, on the practice tenant and its switches. Expected values are the simulator's own.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { loadBuiltIns, logIn, surveyServer } from '../../activities/admin/survey/connection.js';
import { describeServer } from '../../activities/admin/survey/server-findings.js';
import { readSetup, withReach } from '../../activities/admin/survey/setup.js';
import { watchBill } from '../../activities/admin/survey/watch.js';
import { runCommand } from '../../client/program.js';
import { startCompany } from '../../sandbox/practice/company.js';
import { DIFFERENCES, TEST_BILL, testBill } from '../../sandbox/practice/differences.js';
import { envFile } from '../../sandbox/practice/settings.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startWorld } from '../support/world.js';

const DAY = 86_400_000;
const MYSQL_URL = 'mysql://user:password@127.0.0.1:1/none';

/** A folder with the practice tenant's .env. With `erp`, also a config whose hub's variable is not set. */
async function practice(options = {}, erp: object | null = {}) {
  const company = await startCompany({ port: 0, bills: 20, seed: 1, lacking: 0, allChanges: false, ...options });
  const cwd = mkdtempSync(join(tmpdir(), 'kdflow-survey-'));
  onTestFinished(async () => (await company.stop(), rmSync(cwd, { recursive: true })));
  writeFileSync(join(cwd, '.env'), envFile(company));
  const { galaxy } = company;
  const { acctId, username, appId } = galaxy.credentials;
  const login = { url: galaxy.url, acctId, username, appId, appSecret: '${KINGDEE_APP_SECRET}' };
  const connections = {
    erp: { type: 'galaxy', ...login, callsPerMinute: 600_000, ...erp },
    warehouse: { type: 'mysql', url: '${MYSQL_URL}' },
  };
  const file = join(cwd, 'kdflow.yaml');
  if (erp) writeFileSync(file, stringify({ connections }));
  async function kdflow(...args: string[]) {
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const reading = Promise.all([text(stdout), text(stderr)]);
    const code = await runCommand(args, { stdout, stderr, cwd, env: {} });
    for (const stream of [stdout, stderr]) stream.end();
    const [out, err] = await reading;
    return { code, stdout: out, stderr: err, json: args.includes('--json') && out ? JSON.parse(out) : undefined };
  }
  const written = () => loadConfig(join(cwd, 'kdflow.survey.yaml'), { MYSQL_URL });
  return { galaxy, cwd, file, kdflow, written };
}

describe('the server', () => {
  async function tested(options: object, erp = {}, before?) {
    const { galaxy, file } = await practice({ bills: 12, ...options }, erp);
    before?.(galaxy);
    const setup = readSetup(file, {});
    return withReach(setup, 'erp', async (reach) => {
      const loggedIn = await logIn(setup, 'erp', reach);
      const traits = await surveyServer(loggedIn, Object.values(loadBuiltIns(setup, 'erp')));
      const findings = describeServer(traits, setup.load('erp').connections.erp, loggedIn.keys);
      const remarks = findings
        .filter(({ level }) => level !== 'ok')
        .map(({ level, message }) => `${level}: ${message}`);
      return { traits, remarks, keys: loggedIn.keys, galaxy };
    });
  }

  const USUAL = {
    ...{ version: '9.0.100.1', utcOffset: 480, keepsOrder: true, keepsStartRow: true, selectsAfterKey: true },
    ...{ counts: 'lines', dates: 'exact', keepsFractions: true },
  };
  const CASES = [
    [{}, { ...USUAL, page: { larger: 'untested' } }, []],
    [
      { pageCap: 30, counts: 'bills', clockAhead: -600, differs: ['no-fractions', 'zero-line-id'] },
      {
        page: { rows: 30, larger: 'cut' },
        counts: 'bills',
        keepsFractions: false,
        blankLineId: '0',
      },
      [/^notice: .*10 minutes behind/, /^notice: It counts bills/],
    ],
    [
      { pageCap: 700, counts: 'refused', differs: ['refuses-large-pages', 'refuses-dates'] },
      { page: { rows: 500, larger: 'refused' }, counts: 'refused', dates: 'refused' },
      [/^notice: It will not count/, /^problem: It refuses a date/],
    ],
    [
      { counts: 'wrong', zone: 'Asia/Kolkata', differs: ['dates-by-day'] },
      { counts: 'wrong', utcOffset: 330, dates: 'wrong' },
      [
        /^notice: The server is at UTC\+5:30.*Set timeZone: Asia\//,
        /^notice: Its counts/,
        /^problem: It selects the wrong/,
      ],
    ],
    [{ differs: ['ignores-order'] }, { keepsOrder: false }, [/^problem: It does not sort/]],
    [{ differs: ['ignores-start-row'] }, { keepsOrder: true, keepsStartRow: false }, [/^problem: It does not start/]],
  ] as const;

  test.each(CASES)('with %j is told', async (options, expected, said) => {
    const { traits, remarks, galaxy } = await tested(options);
    expect(traits).toMatchObject(expected);
    expect(remarks).toEqual(said.map((pattern) => expect.stringMatching(pattern)));
    expect(galaxy.stats.loginsRefused).toBe(0);
  });

  test('has no switch that these tests leave out', () => {
    const told = [
      ...CASES.flatMap(([{ differs = [] }]) => differs),
      ...OF_THE_TENANT,
      'no-form-list',
      'audit-moves-date',
    ];
    expect(told.sort()).toEqual(DIFFERENCES.toSorted());
  });

  test('shows its zone by its dates, where the login does not', async () => {
    const newBill = (galaxy) => galaxy.form('SAL_SaleOrder').create();
    const { remarks } = await tested({ zone: 'Asia/Tokyo' }, { auth: 'headers' }, newBill);
    expect(remarks).toEqual([expect.stringMatching(/dated (60 minutes|1 hour) in the future, by Asia\/Shanghai/)]);
    expect(
      (await tested({ zone: 'Asia/Tokyo' }, { auth: 'headers', timeZone: 'Asia/Tokyo' }, newBill)).remarks,
    ).toEqual([]);
  });
});

const OF_THE_TENANT = ['masks', 'other-keys', 'own-forms'];

test('it tells what the tenant holds, lacks and masks, and writes a config with what is certain', async () => {
  const { galaxy, kdflow, written, cwd } = await practice({ pageCap: 90, zone: 'Asia/Tokyo', differs: OF_THE_TENANT });
  galaxy.form('PUR_MRB').hideFields(['FBaseUnitQty', 'FLot']);
  galaxy.plant({ kind: 'empty' }, { when: ({ form }) => form === 'AP_REFUNDBILL' });
  galaxy.plant({ kind: 'msgCode', code: 2, message: '没有查看权限' }, { when: ({ form }) => form === 'PRD_FeedMtrl' });
  galaxy.plant({ kind: 'rateLimit' }, { after: 99, times: 1, when: () => true });
  const { code, json, stderr } = await kdflow('survey', '--json', '--write');
  const of = (name: string) => json.builtIns.find(({ builtIn }) => builtIn === name);

  expect(code).toBe(1);
  expect(new Set(galaxy.stats.calls.map(({ kind }) => kind))).not.toContain('other');
  expect(json.calls).toBe(galaxy.stats.calls.length);
  for (const [list, form] of [
    ['organisations', 'ORG_Organizations'],
    ['books', 'BD_AccountBook'],
    ['currencies', 'BD_Currency'],
  ]) {
    const rows = galaxy.rows(form, ['FNumber', 'FName']).map(({ FNumber, FName }) => ({ code: FNumber, name: FName }));
    expect(json[list]).toMatchObject(rows);
  }
  for (const [name, form, org] of [
    ['sales-orders', 'SAL_SaleOrder', 'FSaleOrgId.FNumber'],
    ['vouchers', 'GL_VOUCHER', 'FAccountBookID.FNumber'],
  ]) {
    const bills = galaxy.rows(form, [org, 'FDate']);
    const held = (some) => ({ bills: some.length, since: some.map(({ FDate }) => FDate.slice(0, 10)).sort()[0] });
    const codes = [...new Set(bills.map((bill) => bill[org]))].sort();
    const each = codes.map((code) => ({ code, ...held(bills.filter((bill) => bill[org] === code)) }));
    expect(of(name).holding).toMatchObject({ ...held(bills), each });
  }
  expect(of('transfer-out').custom).toMatchObject([{ key: 'F_CDPS_SID' }]);
  expect(json.otherForms).toMatchObject([
    { form: 'ZZZZ_SampleIssue', bills: 12, moves: ['stock'] },
    { form: 'ZZZZ_Deposit', bills: 5, moves: ['money'] },
  ]);
  expect(of('sales-deliveries').masked.sort()).toEqual(['FAllAmount', 'FPrice', 'FStockID.FName']);
  expect(of('sales-deliveries').lacked).toEqual([
    { key: 'FCustomerID', label: '客户', found: 'FBuyerId', isTaken: false },
    { key: 'FExchangeRate', label: '汇率', found: 'FExchRate', isTaken: false },
  ]);
  expect(of('purchase-returns').lacked.map(({ key, found }) => [key, found])).toEqual([
    ['FLot', undefined],
    ['FBaseUnitQty', undefined],
  ]);
  expect(of('purchase-returns').needed).toEqual(['FBaseUnitQty']);
  expect(of('payment-refunds').isEmpty).toBe(true);
  expect(of('production-extra-picks').problems).toEqual([expect.stringContaining('denied access')]);
  const views = json.config.views.map(({ message }) => message).join('\n');
  expect(views).toMatch(/^stock_movements: No strategy mirrors production-extra-picks/m);
  expect(views).toMatch(/^net_purchases: Kingdee does not give purchase-returns FBaseUnitQty/m);
  expect(views).toMatch(/^These have all that they need:.*trial_balance/m);

  const config = written();
  expect(config.connections.erp).toMatchObject({
    pageSize: 90,
    timeZone: 'Etc/GMT-9',
    callsPerMinute: expect.closeTo(80, -1),
  });
  expect(Object.keys(config.strategies)).toEqual(json.config.strategies);
  expect(Object.keys(config.strategies)).toContain('payment-refunds');
  expect(Object.keys(config.strategies)).not.toContain('production-extra-picks');
  expect(config.strategies['sales-deliveries'].source.tenantKeys).toBeUndefined();
  const file = readFileSync(join(cwd, 'kdflow.survey.yaml'), 'utf8');
  expect(file).toContain('add tenantKeys: { FCustomerID: FBuyerId }');
  expect(file).not.toContain(galaxy.credentials.appSecret);
  expect(stderr).toContain('--allow-empty');

  const calls = galaxy.stats.calls.length;
  expect(await kdflow('survey', '--write')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already there'),
  });
  expect(galaxy.stats.calls).toHaveLength(calls);
});

test("the config that it writes loads the tenant's rows, and costs what check says", async () => {
  const galaxy = {
    company: { orders: 12, months: 2 },
    unknownKeys: 'accepted',
    count: 'unsupported',
    pageCap: 60,
  } as const;
  const world = await startWorld({ galaxy, erp: { callsPerDay: 5000 }, strategies: {}, apply: false, worker: false });
  world.galaxy.form('SAL_OUTSTOCK').changeKeys({ FCustomerID: 'FBuyerId', FDate: 'FBizDate' });
  world.galaxy.plant({ kind: 'empty' }, { when: ({ form }) => form === 'BOS_ObjectType' });
  const printed = await world.ok('survey', '--area', '销售', '--take-matches', '--write');
  expect(await world.sql('SHOW TABLES')).toEqual([]);
  expect(printed).toContain('FCustomerID (客户): FBuyerId');
  expect(printed).toContain('does not list its bills');
  expect(printed).toMatch(/ materials +物料: 60\+/);
  expect(printed).toContain('its most frequent schedule is every 30m');

  writeFileSync(world.file, readFileSync(join(world.folder, 'kdflow.survey.yaml')));
  const cost = /A day of its schedules costs .* allowed\./.exec(printed)[0];
  expect((await world.ok('check', '--json')).sections.find(({ kind }) => kind === 'calls').findings[0].message).toBe(
    cost,
  );
  await world.ok('apply');
  await world.work();
  await world.ok('backfill', '--all');
  await world.expectEqual('sales-deliveries');
});

test('it stops at callsPerDay, says so, and then writes no config', async () => {
  const { galaxy, kdflow, cwd } = await practice({ bills: 5 }, { callsPerDay: 150 });
  const { code, stdout } = await kdflow('survey', '--write');
  expect([code, galaxy.stats.calls.length]).toEqual([1, 150]);
  expect(stdout).toMatch(/It sorts and pages by key.*not complete.*may make 150 calls a day.*No config was written/s);
  expect(existsSync(join(cwd, 'kdflow.survey.yaml'))).toBe(false);
});

test('with no config it logs in by .env, once, and leaves the folder as it was', async () => {
  const { galaxy, kdflow, cwd } = await practice({ bills: 3, differs: ['ignores-order'] }, null);
  expect(await kdflow('survey', '--write')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('does not sort'),
  });
  galaxy.credentials.appSecret = 'another';
  expect(await kdflow('survey', '--write')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('refused the login'),
  });
  expect([galaxy.stats.loginsRefused, readdirSync(cwd)]).toEqual([1, ['.env']]);
  writeFileSync(join(cwd, '.env'), '');
  expect(await kdflow('survey')).toMatchObject({ code: 2, stderr: expect.stringContaining('not set: KINGDEE_URL,') });
});

describe('--watch', () => {
  /** Follows a bill that is a day old. `step` makes a change, and then runs a real sync. */
  async function watching(strategy = {}, options = {}) {
    const galaxy = { data: { SAL_SaleOrder: { bills: 5 } }, unknownKeys: 'accepted', ...options.galaxy };
    const strategies = { orders: { use: 'sales-orders', open: null, ...strategy } };
    const world = await startWorld({ ...options, galaxy, strategies });
    const orders = world.galaxy.form('SAL_SaleOrder');
    const bill = orders.create({ stamp: world.galaxy.now(-DAY), lines: 2 });
    await world.ok('backfill', 'orders');
    const setup = readSetup(world.file, world.env);
    const run = (work) =>
      withReach(setup, 'erp', async (reach) => {
        const signal = new AbortController().signal;
        const { steps } = await watchBill(setup, 'erp', reach, { number: bill.number, signal, interval: 1 });
        await work(async (change) => {
          change();
          const [seen] = (await steps.next()).value;
          await world.ok('sync', 'orders');
          const wasBrought = (await world.compare('orders')).differences.length === 0;
          return { ...seen, wasBrought, said: seen.findings.map(({ message }) => message).join(' ') };
        }, steps);
      });
    return { world, orders, bill, run };
  }

  test('says of each step what a real sync then does', async () => {
    const { orders, bill, run, world } = await watching({ changeDates: ['FModifyDate', 'FApproveDate'] });
    const { id, lineIds } = bill;
    await run(async (step, steps) => {
      const brought = { arrives: 'next sync', wasBrought: true };
      const missed = { arrives: 'reconcile', wasBrought: false };
      expect(await step(() => orders.submit(id))).toMatchObject({ what: 'submitted', moved: [], ...brought });
      expect(await step(() => orders.audit(id))).toMatchObject({
        what: 'audited',
        moved: ['FApproveDate'],
        ...brought,
      });
      expect(await step(() => orders.unaudit(id))).toMatchObject({
        what: 'un-audited',
        cleared: ['FApproveDate'],
        ...brought,
      });
      expect(await step(() => orders.removeLines(id, [lineIds[1]], null))).toMatchObject(brought);
      expect(await step(() => orders.edit(id, { FNote: 'a' }, null))).toMatchObject({ fields: ['FNote'], ...missed });
      const byOtherDate = await step(() => orders.edit(id, { FNote: 'b', FChangeDate: world.galaxy.now() }, null));
      expect(byOtherDate).toMatchObject({ ...missed, said: expect.stringContaining('add FChangeDate to changeDates') });
      expect(await step(() => orders.edit(id, { FNote: 'c' }))).toMatchObject({ moved: ['FModifyDate'], ...brought });
      expect(await step(() => orders.delete(id))).toMatchObject({ what: 'deleted', ...brought });
      expect((await steps.next()).done).toBe(true);
    });
  });

  test('shows a wrong zone that the login hides', async () => {
    const { orders, bill, run } = await watching(
      {},
      { galaxy: { timeZone: 'Asia/Bangkok' }, erp: { auth: 'headers' } },
    );
    await run(async (step) => {
      const edited = await step(() => orders.edit(bill.id, { FNote: 'a' }));
      expect(edited).toMatchObject({
        wasBrought: false,
        said: expect.stringMatching(/lies (60 minutes|1 hour) before.*Set timeZone/),
      });
    });
  });

  test("follows simulate's test bill by its built-in, and ends when it is deleted", async () => {
    const { galaxy, kdflow } = await practice({ bills: 3, differs: ['audit-moves-date'] }, null);
    const next = testBill(galaxy);
    expect(await kdflow('survey', '--watch', "it's none")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Save the bill'),
    });
    // The readings of a bill are the only calls for all its fields, with its key. Some steps pass before each.
    let readings = 0;
    galaxy.settings.beforeQuery = ({ fields, filter }) => {
      if (fields.length > 10 && filter.includes('FID in'))
        for (let steps = [0, 1, 2, 2][readings++]; steps > 0; steps--) next();
    };
    const { code, stdout } = await kdflow('survey', '--watch', ` ${TEST_BILL} `);
    expect(stdout).toMatch(
      /^Changed\..*Audited\. Dates that moved: FModifyDate, FApproveDate.*Deleted\. No date moved.*by comparing counts.*every step/s,
    );
    expect(code).toBe(0);
  });
});
