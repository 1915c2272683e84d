// The work of a month goes by the size of that month, however many others the tables hold.
import mysql from 'mysql2';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openConsole } from '../support/console.js';
import { costOf } from '../support/views.js';
import { rowsServed, startWorld } from '../support/world.js';

const TABLES = {
  vouchers: 'voucher',
  'gl-balances': 'gl_balance',
  receivables: 'receivable',
  'receivables-summary': 'receivable_summary',
  'sales-deliveries': 'sales_delivery',
  'stock-summary': 'stock_summary',
};
const PAST_YEARS = 10;

test("a month's proof, tie-outs and pages read no more once ten past years are there", async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 12, months: 2 }, unknownKeys: 'accepted' },
    strategies: Object.fromEntries(Object.keys(TABLES).map((use) => [use, { use }])),
  });
  const { galaxy, ok, sql } = world;
  const month = galaxy.company.periods.at(-2);
  await ok('backfill', '--all');
  const spy = vi.spyOn(mysql.Connection.prototype, 'query');
  onTestFinished(() => spy.mockRestore());

  /** The statements that `work` sends, and the rows that MySQL reads for those of them that ask a mirror's table. */
  async function costs(work: () => Promise<unknown>) {
    spy.mockClear();
    galaxy.stats.reset();
    await work();
    const sent = spy.mock.calls.map(([given]) => given.sql ?? given);
    const ofMirrors = new RegExp(
      `^(/\\*.*?\\*/)?\\s*\\(?SELECT.*FROM \`(${Object.values(TABLES).join('|')})(_counted)?\``,
      's',
    );
    let reads = 0;
    for (const select of sent.filter((one) => ofMirrors.test(one))) reads += (await costOf(world, select)).reads;
    return { statements: sent.length, reads, served: rowsServed(world) };
  }
  async function pages() {
    const site = await openConsole(world);
    expect((await site.get(`/months?month=${month}`)).text).toContain('1 of 6 closed');
    expect((await site.get(`/months/receivables/${month}`)).text).toContain('Closed by');
    await site.stop();
  }
  const measure = async () => ({
    proof: await costs(() => ok('prove', 'receivables', '--month', month, '--no-sync', '--out', 'proof.xlsx')),
    tieOuts: await costs(() => world.kdflow('tie-outs', '--month', month)),
    pages: await costs(pages),
  });
  await ok('prove', 'receivables', '--month', month, '--out', 'proof.xlsx');
  await ok('close', 'receivables', '--month', month);
  const before = await measure();

  for (const table of Object.values(TABLES)) {
    const columns = (await sql(`SHOW COLUMNS FROM ${table}`)).filter(({ Extra }) => !/generated/i.test(Extra));
    const earlier = (years) =>
      columns.map(({ Field: name, Key: key, Type: type }) => {
        if (name === 'FDate' || name === 'period_start') return `${name} - INTERVAL ${years} YEAR`;
        if (name === 'FYear') return `FYear - ${years}`;
        if (name === 'period') return `CONCAT(LEFT(period, 4) - ${years}, RIGHT(period, 3))`;
        if (key !== 'PRI' && !/^(FID|FVOUCHERID|row_key|\w+_FEntryID)$/.test(name)) return `\`${name}\``;
        return /int/.test(type) ? `${name} + ${years * 1e7}` : `CONCAT(${years}, ' ', ${name})`;
      });
    const copies = Array.from({ length: PAST_YEARS }, (_, at) => `SELECT ${earlier(at + 1)} FROM ${table}`);
    await sql(`INSERT INTO ${table} (${columns.map(({ Field }) => `\`${Field}\``)}) ${copies.join(' UNION ALL ')}`);
    await sql(`ANALYZE TABLE ${table}`);
  }
  for (const past of ['2011-01', '2011-02', '2011-03', '2011-04']) {
    await ok('prove', 'receivables', '--month', past, '--no-sync', '--allow-empty', '--out', 'proof.xlsx');
    await ok('close', 'receivables', '--month', past);
  }
  const after = await measure();

  expect(before.proof.served).toBeGreaterThan(0);
  expect(after.proof.served).toBe(before.proof.served);
  for (const [job, { reads }] of Object.entries(before)) {
    expect(reads, job).toBeGreaterThan(0);
    expect(after[job].reads, job).toBeLessThan(1.2 * reads);
  }
  for (const job of ['tieOuts', 'pages']) expect(after[job].statements, job).toBeLessThan(before[job].statements + 4);
});
