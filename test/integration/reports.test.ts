import { describe, expect, it } from 'vitest';
import { compareTable } from '../../sandbox/compare.js';
import { loadConfig } from '../../strategies/load/index.js';
import { units } from '../support/workbook.js';
import { startWorld } from '../support/world.js';

const EVERY_ACCOUNT = { FBALANCEZERO: true, FPERIODNOBALANCE: true, FYEARNOBALANCE: true, FFORBIDBALANCE: true };
const COMPANY = { company: { orders: 12, months: 4 } };
const ONE_BOOK = { FACCTBOOKID: { FNumber: '001' } };
const BOOK = { ...ONE_BOOK, FCURRENCY: '1', ...EVERY_ACCOUNT };
const modelFor = (period, more = {}) => {
  const [year, month] = period.split('-').map(Number);
  const stock = { FACCTGSYSTEMID: 'KJHSTX01_SYS', FACCTGORGID: '100', FACCTPOLICYID: 'KJZC01_SYS' };
  const references = Object.fromEntries(Object.entries(stock).map(([key, FNumber]) => [key, { FNumber }]));
  return { ...BOOK, ...references, FSTARTYEAR: year, FSTARTPERIOD: month, FYear: year, FPeriod: month, ...more };
};

/** Against the simulator's own numbers, which never were display text. */
async function expectEqual(world, name, more = {}, periods = world.galaxy.company.periods) {
  const { table, source, columns: all } = loadConfig(world.file, world.env).strategies[name];
  const columns = all.filter(({ from }) => !/_(id|code|name)$/.test(from));
  const keyOf = (row, fields = source.key) => fields.map((field) => row[field] ?? '').join('|');
  const expected = periods.flatMap((period) =>
    world.galaxy.reports.rows(source.report, modelFor(period, more)).map((row, _, rows) => {
      // A row that an older release could have stored keeps its key.
      const isAlone = rows.filter((other) => keyOf(other) === keyOf(row)).length === 1;
      const key = isAlone ? keyOf(row) : keyOf(row, [...source.key, ...source.dimensions]);
      // A price of 0 is shown as a blank, like none.
      for (const field in row) if (field.endsWith('Price') && !Number(row[field])) row[field] = null;
      return { ...row, period, period_start: `${period}-01`, row_key: `${period}|${key}` };
    }),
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

describe('a report of one book or organisation', () => {
  it('is loaded a period at a time, and its recent periods are read again', async () => {
    const world = await startWorld({
      galaxy: COMPANY,
      strategies: {
        balances: { use: 'account-balances', model: { ...ONE_BOOK, fbalancelevel: 2 }, recentPeriods: 2 },
        stock: { use: 'stock-summary', model: { facctgorgid: { FNumber: '100' }, FCOMBOTotalType: '1' } },
      },
    });
    const { reports, stats, company } = world.galaxy;
    const { periods } = company;
    Object.assign(reports.settings, { pageCap: 20, rowCount: 'page', pastTheEnd: 'error' });
    expect(await world.ok('check')).toContain('The report GL_RPT_AccountBalance answers');
    for (const name of ['balances', 'stock']) await world.ok('backfill', name);
    await expectEqual(world, 'balances', { FBALANCELEVEL: 2 });
    await expectEqual(world, 'stock');
    // The Kingdee user needs no right to the list of books.
    expect(stats.calls.filter(({ form }) => form === 'BD_AccountBook')).toEqual([]);

    Object.assign(reports.settings, { pageCap: 5, rowCount: 'whole' });
    company.addVoucher({ period: periods.at(-2), debit: '1001', credit: '4001', amount: '1234567890123456.78' });
    expect((await world.ok('verify', 'balances', '--json')).counts.unsynced).toBe(4);
    stats.calls.length = 0;
    expect((await world.ok('sync', 'balances', '--json')).counts.written).toBe(4);
    expect(periodsAsked(world)).toEqual(periods.slice(-2).map((period) => String(Number(period.slice(5)))));
    await expectEqual(world, 'balances', { FBALANCELEVEL: 2 });
    const [{ past }] = (await world.ok('trace', 'balances', periods.at(-1), '--json')).bills;
    expect(past.map(({ rowKey }) => rowKey)).toEqual([`${periods.at(-1)}|1001|`, `${periods.at(-1)}|4001|`]);

    // An old period is the reconcile's.
    company.addVoucher({ period: periods[0], debit: '1001', credit: '4001', amount: '0.01' });
    await world.ok('sync', 'balances');
    expect((await world.kdflow('verify', 'balances', '--json')).json.verdict.outcome).toBe('differs');
    await world.ok('reconcile', 'balances');
    await expectEqual(world, 'balances', { FBALANCELEVEL: 2 });
    await world.ok('verify', 'balances');
    expect((await world.kdflow('verify', 'balances', '--days', '3')).stderr).toContain('has no change dates');
  });

  it('names what is wrong with a reply, and keeps the table', async () => {
    const balances = { use: 'account-balances', model: ONE_BOOK };
    const world = await startWorld({ galaxy: COMPANY, strategies: { balances } });
    const { periods } = world.galaxy.company;
    await world.reconfigure({ strategies: { balances: { ...balances, since: periods[0] } } });
    await world.ok('backfill', 'balances');
    const { settings, byId } = world.galaxy.reports;
    const endDebit = (call) => call.fields.indexOf('FENDDEBIT');
    const isLatest = (call) => JSON.parse(call.filter).FSTARTPERIOD === String(Number(periods.at(-1).slice(5)));
    const cases = [
      [
        (rows) =>
          rows.splice(
            rows.findIndex((row) => row.at(-1)),
            1,
          ),
        'do not add up to its total row in',
      ],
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
          since: periods[0],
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

/** Exact sums by key, without those that come to nothing. */
function sums(rows, keyOf, amountOf) {
  const totals = {};
  for (const row of rows) totals[keyOf(row)] = (totals[keyOf(row)] ?? 0n) + amountOf(row);
  const kept = Object.entries(totals).filter(([, total]) => total !== 0n);
  expect(kept.length).toBeGreaterThan(1);
  return Object.fromEntries(kept);
}

describe('a report of every book or organisation', () => {
  it("has the company's own balances, stock and debts", async () => {
    const names = ['account-balances', 'stock-summary', 'receivables-summary', 'payables-summary'];
    const world = await startWorld({
      galaxy: { company: { orders: 40, months: 3 } },
      strategies: Object.fromEntries(names.map((use) => [use, { use }])),
    });
    const { answers, periods } = world.galaxy.company;
    const { sql, ok } = world;
    expect(await ok('check', 'account-balances', 'stock-summary')).toMatch(
      /each book, and has rows for 001, 002\..*each organisation, and has rows for 100, 101\. It has no recent rows for 102, 001/s,
    );
    await ok('backfill', '--all');

    const balances = await sql('SELECT * FROM account_balance');
    expect(
      sums(
        balances,
        (row) => [row.book_code, row.currency_code, row.period, row.FBALANCEID],
        (row) => units(row.FENDDEBIT) - units(row.FENDCREDIT),
      ),
    ).toEqual(
      sums(
        answers.trialBalance(),
        (row) => [row.book, row.currency, row.period, row.account.split('.')[0]],
        (row) => units(row.closing),
      ),
    );
    // One that is idle and one that is forbidden.
    expect(balances.map((row) => row.FBALANCEID)).toEqual(expect.arrayContaining(['1511', '1901']));

    const stock = await sql('SELECT * FROM stock_summary WHERE period < ?', [periods.at(-1)]);
    expect(stock.some((row) => row.row_key.endsWith(row.FACCTGRANGEID))).toBe(true);
    expect(
      sums(
        stock,
        (row) => [row.period, row.FSTOCKORGNAME_code, row.FSTOCKId_code, row.FOWNERNAME_code, row.FMATERIALBASEID],
        (row) => units(row.FENDQty),
      ),
    ).toEqual(
      sums(
        answers.stockAtMonthEnd().filter(({ ownerType }) => ownerType === 'BD_OwnerOrg'),
        (row) => [row.period, row.org, row.warehouse, row.owner, row.material],
        (row) => units(row.baseQty),
      ),
    );

    for (const [table, debts] of [
      ['receivable_summary', answers.receivables()],
      ['payable_summary', answers.payables()],
    ]) {
      expect(
        sums(
          await sql(`SELECT * FROM ${table} WHERE period = ?`, [periods.at(-1)]),
          (row) => [row.org_code, row.FCONTACTUNITNUMBER],
          (row) => units(row.FLEFTAMOUNTFOR),
        ),
      ).toEqual(
        sums(
          debts.filter(({ kind }) => kind !== 'estimate'),
          (row) => [row.org, row.party],
          (row) => units(row.openAmount),
        ),
      );
    }
  });

  it('gains a book that is added, follows its code, and keeps its rows while it is hidden', async () => {
    const world = await startWorld({ galaxy: COMPANY, strategies: { balances: { use: 'account-balances' } } });
    const { galaxy, ok, kdflow, sql } = world;
    const books = galaxy.form('BD_AccountBook');
    const second = { field: 'FBookID', value: '120002' };
    const held = async () =>
      (await sql('SELECT book_code, COUNT(DISTINCT period) AS n FROM account_balance GROUP BY 1 ORDER BY 1')).map(
        ({ book_code, n }) => `${book_code}: ${n}`,
      );
    const periods = galaxy.company.periods.length;
    books.hideBills(second);
    await ok('backfill', 'balances');
    books.hideBills(undefined);
    await ok('sync', 'balances');
    expect(await held()).toEqual([`001: ${periods}`, '002: 3']);

    galaxy.renumber('book', '002', 'H"K');
    expect((await ok('reconcile', 'balances', '--json')).counts.removed ?? 0).toBe(0);
    const both = [`001: ${periods}`, `H"K: ${periods}`];
    expect(await held()).toEqual(both);

    // One period of it is far too little for the guard's limits.
    const month = String(Number(galaxy.company.periods.at(-1).slice(5)));
    const isLatest = ({ filter }) => filter.includes('H\\"K') && JSON.parse(filter).FSTARTPERIOD === month;
    const blankFrom = (column) =>
      (galaxy.reports.settings.tamper = (rows, call) =>
        isLatest(call) && rows.forEach((row) => row.fill(null, column)));
    for (const [hide, message] of [
      [
        () => (galaxy.reports.settings.tamper = (rows, call) => isLatest(call) && rows.splice(0)),
        'the organisation H"K',
      ],
      [() => books.hideBills(second), 'the organisation H"K'],
      [() => blankFrom(4), 'the organisation H"K'],
    ]) {
      hide();
      const { code, stderr } = await kdflow('sync', 'balances');
      expect([code, stderr, await held()]).toEqual([1, expect.stringContaining(message), both]);
      galaxy.reports.settings.tamper = undefined;
      books.hideBills(undefined);
      await ok('sync', 'balances');
    }

    // A quiet book may leave one amount null in every row.
    blankFrom(-1);
    await ok('sync', 'balances');
    expect(await sql('SELECT DISTINCT book_code FROM account_balance WHERE FENDCREDIT IS NULL')).toEqual([
      { book_code: 'H"K' },
    ]);

    world.configure({ strategies: { balances: { use: 'account-balances', orgs: ['001', '9'] } } });
    expect((await kdflow('check')).stdout).toContain('orgs names 9, but the Kingdee user sees no such book');
    expect((await kdflow('apply')).stderr).toContain('Its reload would remove');
    galaxy.plant(
      { kind: 'msgCode', code: 2, message: '您没有权限' },
      { when: ({ form }) => form === 'BD_AccountBook', times: 99 },
    );
    expect((await kdflow('check')).stdout).toContain('Kingdee refuses their list, BD_AccountBook');
  });

  it('is also one snapshot, and does without the codes of a list that the Kingdee user may not read', async () => {
    const model = { ...modelFor('2000-01'), FACCTGORGID: { FNumber: '{org}' }, FCOMBOTotalType: '3' };
    const world = await startWorld({ galaxy: COMPANY, apply: false });
    const { galaxy, ok, kdflow, count } = world;
    const [FYear, FPeriod] = galaxy.company.periods.at(-1).split('-');
    const stock = {
      ...{ report: 'HS_INOUTSTOCKSUMMARYRPT', table: 'stock', model: { ...model, FYear, FPeriod } },
      ...{ blankInTotals: ['FSTOCKSTATUSNAME'], codes: { FSTOCKId: 'warehouse' } },
      columns: { material: 'FMATERIALBASEID', warehouse: 'FSTOCKId', code: 'FSTOCKId_code', qty: 'FENDQty' },
    };
    await world.reconfigure({ strategies: { stock } });
    const refuse = { when: ({ form }) => form === 'BD_STOCK', times: 999 };
    galaxy.plant({ kind: 'msgCode', code: 2, message: '您没有权限' }, refuse);
    expect(await ok('check')).toContain('cannot read BD_STOCK, so FSTOCKId_code is not filled');
    await ok('backfill', 'stock');
    const rows = await count('stock');
    expect([await count("stock WHERE org_code = '101'"), rows]).not.toContain(0);
    expect(await count('stock WHERE code IS NULL')).toBe(rows);

    galaxy.form('ORG_Organizations').hideBills({ field: 'FNumber', value: '101' });
    expect((await kdflow('sync', 'stock')).stderr).toContain('no longer gives any row with the organisation 101');
    expect(await count('stock')).toBe(rows);
  });
});
