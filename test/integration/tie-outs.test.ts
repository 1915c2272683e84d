// Expected figures are the company's own answers, which it works out from its events.
import Big from 'big.js';
import { expect, onTestFinished, test } from 'vitest';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { viewFiles } from '../../strategies/view-files.js';
import { openConsole, USERS } from '../support/console.js';
import { prove } from '../support/workbook.js';
import { startWorld } from '../support/world.js';

const sourcesOf = (view: string) =>
  viewFiles()
    .find(({ name }) => name === view)
    .sources.map(({ name }) => name);
const STOCK = sourcesOf('stock_movements');
const PARTIES = ['receivables', 'payables']
  .flatMap((side) => [...sourcesOf(`${side}_ageing`), `${side}-summary`])
  .filter((name) => !name.endsWith('-plans'));
const ALL = [...STOCK, 'stock-summary', ...PARTIES, 'vouchers', 'gl-balances'];
const using = (names: string[]) => Object.fromEntries(names.map((use) => [use, { use }]));

/** The totals that are not 0, by material. */
function netOf(movements) {
  const net = new Map();
  for (const { material, baseQty } of movements) net.set(material, Big(baseQty).plus(net.get(material) ?? 0));
  return Object.fromEntries([...net].flatMap(([material, qty]) => (qty.eq(0) ? [] : [[material, qty.toFixed()]])));
}
const gapsOf = ({ gaps }) => Object.fromEntries(gaps.map(({ code, gap }) => [code, gap]));
const said = ({ findings }) => findings.map(({ en }) => en).join(' ');

test('a month ties to the reports, and an unposted voucher, a form left out and a hidden warehouse show', async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 24, months: 4 }, unknownKeys: 'accepted' },
    strategies: using(ALL),
  });
  const { galaxy, kdflow, ok } = world;
  const { company } = galaxy;
  const month = company.periods.at(-2);
  async function tieOuts(period = month) {
    const { json, code } = await kdflow('tie-outs', '--month', period, '--json');
    return { code, ...Object.fromEntries(json.tieOuts.map((tieOut) => [tieOut.kind, tieOut])), all: json.tieOuts };
  }
  const sign = (...ids: string[]) =>
    kdflow('tie-outs', '--month', month, '--sign', ...ids, '--note', '已查明', '--by', '会计');
  const moved = company.answers
    .stockMovements()
    .filter(({ date, ownerType }) => date.startsWith(month) && ownerType === 'BD_OwnerOrg');

  const unloaded = await tieOuts();
  expect([unloaded.code, unloaded.ledger.outcome]).toEqual([1, 'lacks']);
  expect(said(unloaded.ledger)).toContain('vouchers is not loaded yet. gl-balances is not loaded yet.');

  for (const name of ALL) await ok('backfill', name, '--allow-empty');
  for (const period of company.periods.slice(-3)) {
    const { code, all } = await tieOuts(period);
    expect(
      all.map(({ outcome, gaps }) => [outcome, gaps]),
      period,
    ).toEqual(Array(4).fill(['ties', []]));
    expect(code).toBe(0);
    if (period === month) for (const { compared } of all) expect(compared).toBeGreaterThan(1);
    expect(said(all[1]).includes('before the month was over')).toBe(period === company.periods.at(-1));
  }
  const accounts = company.answers
    .trialBalance()
    .filter(({ period, debit, credit }) => period === month && (Number(debit) || Number(credit)));
  expect((await tieOuts()).ledger.compared).toBe(accounts.length);
  expect(said((await tieOuts('2011-01')).stock)).toBe('stock-summary has no rows for this month.');

  // Unposting moves no date, so at first only the balances have it.
  const voucher = company.unpostVoucher(month);
  await ok('sync', 'gl-balances');
  const after = company.answers.trialBalance().filter(({ period }) => period === month);
  const lost = accounts.flatMap(({ book, account, ...before }) =>
    ['debit', 'credit'].flatMap((side) => {
      const now = after.find((row) => row.book === book && row.account === account)?.[side] ?? 0;
      const gap = Big(now).minus(before[side]);
      return gap.eq(0) ? [] : `${book} ${account} ${side}s ${gap}`;
    }),
  );
  const { ledger, code } = await tieOuts();
  expect(
    ledger.gaps.map(({ per, code, measure, gap }) => `${per} ${code} ${measure.en.toLowerCase()} ${gap}`).sort(),
  ).toEqual(lost.sort());
  expect([code, ledger.outcome, ledger.usualReasons.en]).toEqual([1, 'gaps', expect.stringContaining('unposted')]);
  await ok('reconcile', 'vouchers', '--month', month);
  const posted = (await tieOuts()).ledger;
  expect([posted.outcome, said(posted)]).toEqual(['ties', expect.stringMatching(`not posted: .*${voucher}`)]);

  const leftOut = ['sales-deliveries', 'receipts'];
  await world.reconfigure({ strategies: using(ALL.filter((name) => !leftOut.includes(name))) });
  const { stock, receivables, payables } = await tieOuts();
  expect(gapsOf(stock)).toEqual(netOf(moved.filter(({ form }) => form === 'SAL_OUTSTOCK')));
  expect(said(stock)).toContain('No strategy mirrors sales-deliveries.');
  expect(said(receivables)).toContain('No strategy mirrors receipts.');
  expect(new Set(receivables.gaps.map(({ measure }) => measure.en))).toEqual(new Set(['Received, less refunds']));
  expect(payables.outcome).toBe('ties');
  expect((await kdflow('tie-outs', '--month', month)).stdout).toContain(`--sign ${stock.id} --note`);

  // A signature is for what was shown, and for nothing else.
  expect((await kdflow('tie-outs', '--month', month, '--sign', stock.id)).stderr).toContain('Give a note');
  expect((await sign(stock.gaps[0].id)).stdout).toContain('1 gap signed');
  expect((await sign(stock.id, receivables.id)).stderr).toContain('Nothing was signed');
  const rest = (await tieOuts()).stock;
  expect([rest.outcome, rest.gaps.at(-1).signed]).toEqual([
    'gaps',
    { by: '会计', note: '已查明', at: expect.any(Number) },
  ]);

  const site = await openConsole(world, { settings: { users: USERS } });
  const path = `/tie-outs/${month}?lang=zh`;
  const form = (gap: string) => ({ month, gap, note: '销售出库单未同步', back: path });
  await site.logIn('audit');
  expect((await site.get(path)).html).not.toContain('name="gap"');
  expect((await site.post('/actions/sign-gaps', form(rest.id))).status).toBe(403);
  const operator = site.visitor();
  await operator.logIn('运维');
  expect((await operator.get(path)).html).toContain(`value="${rest.id}"`);
  expect((await operator.act('/actions/sign-gaps', form(stock.id))).text).toContain('未签认任何差额');
  expect((await operator.act('/actions/sign-gaps', form(rest.id))).text).toMatch(/差额已签认.*销售出库单未同步 运维/);
  await sign(receivables.id);
  expect(await tieOuts()).toMatchObject({ code: 0, stock: { outcome: 'signed' }, receivables: { outcome: 'signed' } });

  // The proofs are equal, since every bill that the user may see is in the tables.
  const { warehouse, warehouseName } = moved.find(({ form }) => form === 'SAL_OUTSTOCK');
  galaxy.hideWarehouse(warehouse);
  await world.reconfigure({ strategies: using(ALL) });
  for (const name of STOCK) await ok('reconcile', name, '--allow-deletes', '--allow-empty');
  const lineOf = ({ form, lineId }) => `${form} ${lineId}`;
  const hidden = new Set(moved.filter((movement) => movement.warehouse === warehouse).map(lineOf));
  // A transfer-in names the warehouse that its goods left, though it may move nothing there.
  for (const line of galaxy.rows('STK_TRANSFERIN', ['FSTKTRSINENTRY_FEntryID', 'FSrcStockID.FNumber']))
    if (line['FSrcStockID.FNumber'] === warehouse) hidden.add(`STK_TRANSFERIN ${line.FSTKTRSINENTRY_FEntryID}`);
  const unseen = (await tieOuts()).stock;
  const lacking = moved.filter((movement) => hidden.has(lineOf(movement)));
  expect(gapsOf(unseen)).toEqual(netOf(lacking));
  expect(said(unseen)).toContain(`The report has figures for ${warehouseName}, and kdflow has no bill there`);
  const netIn = (place) => netOf(lacking.filter((movement) => movement.warehouseName === place));
  const allPlaces = [...new Set(lacking.map((movement) => movement.warehouseName))];
  for (const { code, gap, signed, places } of unseen.gaps) {
    const lackingIn = allPlaces.filter((place) => code in netIn(place));
    expect([Boolean(signed), places.toSorted()]).toEqual([gapsOf(stock)[code] === gap, lackingIn.sort()]);
  }
  expect(unseen.outcome).toBe('gaps');
});

test('each data centre has its own tie-outs and signatures, though their codes and their gaps are the same', async () => {
  const galaxy = { company: { orders: 4, months: 2 }, unknownKeys: 'accepted' } as const;
  const west = await startGalaxy({ ...galaxy, credentials: { acctId: 'west' } });
  onTestFinished(() => west.stop());
  const from = ['erp', 'west'];
  const world = await startWorld({
    galaxy,
    connections: { west: { type: 'galaxy', url: west.url, ...west.credentials, password: undefined } },
    strategies: { vouchers: { use: 'vouchers', from }, gl: { use: 'gl-balances', from } },
  });
  const month = west.company.periods.at(-2);
  await world.ok('backfill', '--all');
  async function ledgers() {
    const { tieOuts } = (await world.kdflow('tie-outs', '--month', month, '--json')).json;
    return Object.fromEntries(tieOuts.filter(({ kind }) => kind === 'ledger').map((one) => [one.connection, one]));
  }
  const outcomes = async () => Object.values(await ledgers()).map(({ outcome }) => outcome);
  const voucher = { period: month, debit: '1001', credit: '4001', amount: '12.34' };
  expect(await outcomes()).toEqual(['ties', 'ties']);

  west.company.addVoucher(voucher);
  await world.ok('sync', 'gl');
  expect(await outcomes()).toEqual(['ties', 'gaps']);
  world.galaxy.company.addVoucher(voucher);
  await world.ok('sync', 'gl');
  const both = await ledgers();
  for (const name of from) expect(gapsOf(both[name])).toEqual({ 1001: '12.34', 4001: '12.34' });
  await world.kdflow('tie-outs', '--month', month, '--sign', both.west.id, '--note', '凭证尚未同步');
  expect(await outcomes()).toEqual(['gaps', 'signed']);

  const { book } = await prove(world, '--all', '--month', month, '--no-sync', '--language', 'zh');
  expect(book.facts()).toMatchObject({
    账套: expect.stringMatching(/^erp（.*\nwest（账套 ID west/),
    '凭证与科目余额（erp）': expect.stringContaining('已签认 0 项'),
    '凭证与科目余额（west）': expect.stringContaining('已签认 2 项'),
  });
  expect(book.names.slice(1, 3)).toEqual(['1. 凭证（erp）', '2. 凭证（west）']);
});
