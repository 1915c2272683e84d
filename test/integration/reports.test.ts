import { describe, expect, it } from 'vitest';
import { compareTable } from '../../sandbox/compare.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startWorld } from '../support/world.js';

const EVERY_ACCOUNT = { FBALANCEZERO: true, FPERIODNOBALANCE: true, FYEARNOBALANCE: true, FFORBIDBALANCE: true };
const BOOK = { FACCTBOOKID: { FNumber: '001' }, FCURRENCY: '1', ...EVERY_ACCOUNT };
const galaxy = { company: { orders: 3, months: 6, colours: false } };
const modelFor = (period, more = {}) => {
  const [year, month] = period.split('-').map(Number);
  const stock = { FACCTGSYSTEMID: 'KJHSTX01_SYS', FACCTGORGID: '100', FACCTPOLICYID: 'KJZC01_SYS' };
  const references = Object.fromEntries(Object.entries(stock).map(([key, FNumber]) => [key, { FNumber }]));
  return { ...BOOK, ...references, FSTARTYEAR: year, FSTARTPERIOD: month, FYear: year, FPeriod: month, ...more };
};

/** Against the simulator's own numbers, which never were display text. */
async function expectEqual(world, name, more = {}, periods = world.galaxy.company.periods) {
  const { table, source, columns } = loadConfig(world.file, world.env).strategies[name];
  const expected = periods.flatMap((period) =>
    world.galaxy.reports.rows(source.report, modelFor(period, more)).map((row) => ({
      ...row,
      period,
      period_start: `${period}-01`,
      row_key: [period, ...source.key.map((field) => row[field] ?? '')].join('|'),
    })),
  );
  expect(expected.length).toBeGreaterThan(0);
  expect((await compareTable(world.db, { table, columns, key: 'row_key' }, expected)).differences).toEqual([]);
}

const periodsAsked = ({ galaxy }) => [
  ...new Set(
    galaxy.stats.calls
      .filter(({ kind, limit }) => kind === 'report' && limit > 3)
      .map(({ filter }) => JSON.parse(filter).FSTARTPERIOD),
  ),
];

describe('a report', () => {
  it('is loaded a period at a time, and its recent periods are read again', async () => {
    const world = await startWorld({
      galaxy,
      strategies: {
        balances: { use: 'account-balances', model: { fbalancelevel: 2 }, recentPeriods: 2 },
        stock: { use: 'stock-summary', model: { FCOMBOTotalType: '1' } },
      },
    });
    const { reports, stats } = world.galaxy;
    const { periods, addVoucher } = world.galaxy.company;
    Object.assign(reports.settings, { pageCap: 7, rowCount: 'page', pastTheEnd: 'error' });
    expect(await world.ok('check')).toContain('The report GL_RPT_AccountBalance answers');
    for (const name of ['balances', 'stock']) await world.ok('backfill', name);
    await expectEqual(world, 'balances', { FBALANCELEVEL: 2 });
    await expectEqual(world, 'stock');

    Object.assign(reports.settings, { pageCap: 5, rowCount: 'whole' });
    addVoucher({ period: periods.at(-2), debit: '1001', credit: '4001', amount: '1234567890123456.78' });
    expect((await world.ok('verify', 'balances', '--json')).counts.unsynced).toBe(4);
    stats.calls.length = 0;
    expect((await world.ok('sync', 'balances', '--json')).counts.written).toBe(4);
    expect(periodsAsked(world)).toEqual(periods.slice(-2).map((period) => String(Number(period.slice(5)))));
    await expectEqual(world, 'balances', { FBALANCELEVEL: 2 });
    const [{ past }] = (await world.ok('trace', 'balances', periods.at(-1), '--json')).bills;
    expect(past.map(({ rowKey }) => rowKey)).toEqual([`${periods.at(-1)}|1001|`, `${periods.at(-1)}|4001|`]);

    // An old period is the reconcile's.
    addVoucher({ period: periods[0], debit: '1001', credit: '4001', amount: '0.01' });
    await world.ok('sync', 'balances');
    expect((await world.kdflow('verify', 'balances', '--json')).json.verdict.outcome).toBe('differs');
    await world.ok('reconcile', 'balances');
    await expectEqual(world, 'balances', { FBALANCELEVEL: 2 });
    await world.ok('verify', 'balances');
    expect((await world.kdflow('verify', 'balances', '--days', '3')).stderr).toContain('has no change dates');
  });

  it('of account balances has the accounts that are idle, forbidden or at zero', async () => {
    const world = await startWorld({ galaxy, strategies: { balances: { use: 'account-balances' } } });
    const { periods, addVoucher } = world.galaxy.company;
    addVoucher({ period: periods.at(-2), debit: '1511', credit: '1901', amount: '5' });
    await world.ok('backfill', 'balances');
    const rows = await world.sql('SELECT * FROM account_balance WHERE period = ?', [periods.at(-1)]);
    const closing = Object.fromEntries(rows.map((row) => [row.FBALANCEID, row.FENDDEBIT - row.FENDCREDIT]));
    const accounts = world.galaxy.rows('BD_Account', ['FNumber', 'FLevel'], ({ FLevel }) => FLevel === '1');
    expect(Object.keys(closing).sort()).toEqual(accounts.map(({ FNumber }) => FNumber).sort());
    expect(closing).toMatchObject({ 1511: 5, 1901: -5, 6051: 0 });
  });

  it('names what is wrong with a reply, and keeps the table', async () => {
    const first = (world) => world.galaxy.company.periods[0];
    const world = await startWorld({ galaxy, strategies: { balances: { use: 'account-balances' } } });
    await world.reconfigure({ strategies: { balances: { use: 'account-balances', since: first(world) } } });
    await world.ok('backfill', 'balances');
    const { settings, byId } = world.galaxy.reports;
    const { periods } = world.galaxy.company;
    const endDebit = (call) => call.fields.indexOf('FENDDEBIT');
    const isLatest = (call) => JSON.parse(call.filter).FSTARTPERIOD === String(Number(periods.at(-1).slice(5)));
    const cases = [
      [(rows) => rows.splice(1, 1), 'do not add up to its total row in'],
      [
        (rows) => rows.splice(1, 0, [...rows[0]]),
        'The key [FBALANCEID, FDETAILNUMBER] is not unique in the report GL_RPT_AccountBalance for',
      ],
      [(rows) => rows.forEach((row) => row.pop()), 'the layout of the report GL_RPT_AccountBalance'],
      [(rows) => rows.forEach((row) => (row[0] = null)), 'is blank in rows that are not marked as totals'],
      [(rows) => rows.forEach((row) => row.fill(null, 4)), 'Kingdee fills none of the amounts'],
      [(rows, call) => rows.forEach((row) => (row[endDebit(call)] = null)), 'no longer fills one of its amounts'],
      [
        (rows, call) => isLatest(call) && rows.splice(0),
        `no longer gives any row for ${periods.at(-1)}, as with a wrong model`,
      ],
      [(rows) => rows.splice(0), 'Kingdee gives no rows at all'],
    ];
    for (const [tamper, message] of cases) {
      settings.tamper = tamper;
      const { code, stderr } = await world.kdflow('sync', 'balances');
      expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
      await expectEqual(world, 'balances');
    }

    settings.tamper = (rows, call) => isLatest(call) && (rows[0][endDebit(call)] = '1.234,50');
    await world.ok('sync', 'balances');
    expect(await world.ok('dead-letters', 'balances', '--json')).toMatchObject([
      { column: 'FENDDEBIT', reason: 'not a number', letters: [{ value: '1.234,50', billNumber: periods.at(-1) }] },
    ]);
    settings.tamper = undefined;
    await world.ok('sync', 'balances');
    await world.ok('verify', 'balances');

    const { columns } = byId.get('gl_rpt_accountbalance');
    columns.splice(columns.indexOf('FENDCREDIT'), 1);
    expect((await world.kdflow('sync', 'balances')).stderr).toContain(
      'has no column FENDCREDIT. Its layout may have changed',
    );

    world.configure({
      strategies: {
        balances: {
          use: 'account-balances',
          since: first(world),
          model: { FACCTBOOKID: { FNumber: '9' } },
          columns: { FENDCREDIT: null },
          totals: null,
        },
      },
    });
    expect((await world.kdflow('apply')).stderr).toContain('Its reload would remove');
    await expect(world.count('account_balance')).resolves.toBeGreaterThan(0);
  });

  it('with no placeholders is one snapshot, whose dates, flags and negatives become values', async () => {
    const columns = {
      day: { from: 'FDate', type: 'datetime' },
      account: 'FName',
      balance: { from: 'FBal', type: 'decimal' },
      shut: { from: 'FShut', type: 'boolean' },
      extra: { from: 'FMissing', optional: true },
    };
    const world = await startWorld({
      strategies: { cash: { report: 'CN_Cash', table: 'cash', key: ['FDate', 'FName'], columns } },
    });
    const laidOut = [
      { FDate: '2026/2/1', FName: '综合计量', FBal: '(1,200.5)', FShut: '否' },
      { FDate: '2026/2/1 9:05:00', FName: 'a|b', FBal: '¥3,000', FShut: '是' },
      { FDate: '2026-02-02', FName: '合计', FBal: '', FShut: '' },
      { FDate: '', FName: '本位币合计', FBal: '1,799.50', FShut: '' },
    ];
    world.galaxy.reports.byId.set('cn_cash', { columns: Object.keys(laidOut[0]), run: () => ({ real: [], laidOut }) });
    await world.ok('backfill', 'cash');
    expect((await world.sql('SELECT day, account, balance, shut FROM cash ORDER BY day')).map(Object.values)).toEqual([
      ['2026-02-01 00:00:00.000', '综合计量', '-1200.5000000000', 0],
      ['2026-02-01 09:05:00.000', 'a|b', '3000.0000000000', 1],
      ['2026-02-02 00:00:00.000', '合计', '0.0000000000', null],
    ]);
    laidOut.splice(2, 1);
    world.galaxy.reports.settings.tamper = (_, call) => (call.startRow = 0);
    expect((await world.ok('sync', 'cash', '--json')).counts).toMatchObject({ read: 2, removed: 1 });
    expect((await world.status('cash')).absentFields).toEqual(['FMissing']);
  });
});
