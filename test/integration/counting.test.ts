// What moves no date is found by the next sync, by counting. Pages are tiny here, so that a small table is a large one.
import { expect, onTestFinished, test, vi } from 'vitest';
import { openHub } from '../../activities/hub/open.js';
import { openTarget } from '../../activities/targets/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { standInFixture } from '../support/sqlserver.js';
import { OUT, rowsServed, startWorld, type WorldOptions } from '../support/world.js';
import { ONLY_OUT, range, startWriteback } from '../support/writeback.js';

const [HOUR, DAY] = [3_600_000, 86_400_000];
const FORM = 'STK_TRANSFEROUT';
const OLD = { bills: 300, fromDaysAgo: 400, toDaysAgo: 60 };
const isCount = (call) => call.fields[0] === 'count(1)';

async function loaded({ galaxy, ...options }: WorldOptions = {}) {
  const world = await startWorld({ erp: { pageSize: 20 }, ...options, galaxy: { data: { [FORM]: OLD }, ...galaxy } });
  await world.job('backfill');
  await world.job('sync');
  const withStatus = (status) => [
    ...new Set(
      world.galaxy
        .rows(FORM, ['FID', 'FDocumentStatus'], (row) => row.FDocumentStatus === status)
        .map(({ FID }) => FID),
    ),
  ];
  return { ...world, audited: withStatus('C'), lines: await world.count() };
}

/** Runs a sync, and gives the queries that it made and the rows that they gave. */
async function costOfSync(world, ...flags: string[]) {
  world.galaxy.stats.reset();
  const result = await world.job('sync', ...flags);
  const calls = world.galaxy.stats.calls.filter(({ kind }) => kind === 'query');
  return {
    result,
    calls: calls.length,
    rows: calls.reduce((sum, { rows }) => sum + rows, 0),
    whole: rowsServed(world),
  };
}

/** Moves kdflow's clock, and Kingdee's with it. */
function later(ms: number) {
  const now = Date.now() + ms;
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now });
  onTestFinished(() => void vi.useRealTimers());
}

test.each(['lines', 'headersOnly'] as const)(
  'one sync finds an old bill that was deleted, un-audited or submitted, when the server counts %s',
  async (count) => {
    const world = await loaded({ galaxy: { count } });
    const { out, audited, lines } = world;
    expect((await costOfSync(world)).calls).toBeLessThanOrEqual(5);

    const changes = [
      () => out.delete(audited[0]),
      () => out.unaudit(audited[100]),
      () => out.submit(audited[100]),
      () => out.delete(audited.at(-1)),
    ];
    for (const change of changes) {
      change();
      const cost = await costOfSync(world);
      await world.expectEqual();
      expect(cost.calls).toBeLessThanOrEqual(30);
      expect(cost.rows).toBeLessThan(lines / 10);
    }
    expect((await costOfSync(world)).calls).toBeLessThanOrEqual(5);
  },
);

test('changes of several kinds at once are all found by one sync, also into and out of the filter', async () => {
  const inFilter = (row) => row.FNOTE !== 'out';
  const world = await startWorld({
    erp: { pageSize: 20 },
    galaxy: { data: { [FORM]: OLD } },
    out: { filter: "FNOTE <> 'out'" },
  });
  const { out } = world;
  const [leaves, enters, unaudited, submitted, deleted] = [3, 2, 4, 5, 7].map((lines, n) =>
    out.create({
      lines,
      status: n === 3 ? 'A' : 'C',
      stamp: world.galaxy.now(-90 * DAY),
      header: { FNOTE: n === 1 ? 'out' : 'in' },
    }),
  );
  await world.job('backfill');

  out.edit(leaves.id, { FNOTE: 'out' }, null);
  out.edit(enters.id, { FNOTE: 'in' }, null);
  out.unaudit(unaudited.id);
  out.submit(submitted.id);
  out.delete(deleted.id);
  out.delete(out.ids()[5]);
  await world.job('sync');
  await world.expectEqual(OUT, inFilter);
});

test('the other values of the watched fields take turns', async () => {
  const world = await loaded({ out: { watch: ['FDocumentStatus', 'FCancelStatus', 'FTransferDirect'] } });
  const [first] = world.galaxy.rows(FORM, ['FID', 'FCancelStatus'], (row) => row.FCancelStatus === 'A');
  world.out.edit(first.FID, { FCancelStatus: 'B' }, null);
  world.out.edit(world.audited[50], { FTransferDirect: 'SIDEWAYS' }, null);

  for (let syncs = 0; syncs < 6; syncs++) await world.job('sync');
  await world.expectEqual();
});

test('a table that lost rows, or all of them, is filled again for one scan of the keys', async () => {
  const world = await loaded();
  for (const damage of ['DELETE FROM transfer_out WHERE id % 3 = 0', 'TRUNCATE TABLE transfer_out']) {
    await world.sql(damage);
    const { rows, whole } = await costOfSync(world);
    await world.expectEqual();
    // A page's last bill is read again with the next, which weighs much on pages of 20.
    expect(rows - whole).toBeLessThan(world.lines * 1.5);
  }
});

test('text keys are narrowed down too', async () => {
  const columns = {
    id: { from: 'FNumber', type: 'text', length: 80 },
    FDocumentStatus: { from: 'FDocumentStatus', length: 1 },
    FModifyDate: { from: 'FModifyDate', type: 'datetime' },
  };
  const items = {
    form: 'BD_MATERIAL',
    table: 'items',
    billKey: 'FNumber',
    billNumber: null,
    changeDates: ['FModifyDate'],
    columns,
  };
  const world = await startWorld({ erp: { pageSize: 20 }, strategies: { items } });
  const materials = world.galaxy.form('BD_MATERIAL');
  const made = range(0, 600).map((n) =>
    materials.create({
      status: 'C',
      stamp: world.galaxy.now(-90 * DAY),
      header: { FNumber: `${['A', 'B.', "O'", 'Z-', '物'][n % 5]}${n}` },
    }),
  );
  await world.ok('backfill', 'items');
  await world.ok('sync', 'items');

  materials.delete(made[302].id);
  materials.unaudit(made[599].id);
  world.galaxy.stats.reset();
  await world.ok('sync', 'items');
  await world.expectEqual('items');
  expect(world.galaxy.stats.calls.reduce((sum, { rows }) => sum + rows, 0)).toBeLessThan(150);
});

test('with no count, the recent keys are read hourly, and status says so', async () => {
  const world = await loaded({ galaxy: { count: 'unsupported' } });
  const recent = world.out.create({ status: 'C', stamp: world.galaxy.now(-3 * DAY) });
  await world.job('reconcile');
  expect((await world.status()).remarks).toMatchObject([{ en: expect.stringContaining('30 days are read hourly') }]);

  world.out.delete(recent.id);
  expect((await costOfSync(world)).calls).toBeLessThanOrEqual(2);
  later(HOUR);
  expect((await costOfSync(world)).rows).toBeLessThan(world.lines / 10);
  await world.expectEqual();
});

test('with no count, a sync that is cancelled before it reads the recent keys leaves that to the next', async () => {
  const world = await loaded({ galaxy: { count: 'unsupported' } });
  const recent = world.out.create({ status: 'C', stamp: world.galaxy.now(-3 * DAY) });
  await world.job('reconcile');
  world.out.delete(recent.id);
  later(HOUR);
  world.hooks.shouldStop = ({ pass }) => pass?.title === 'read the keys';
  await world.kdflow('sync', OUT);
  world.hooks.shouldStop = undefined;

  await world.job('sync');

  await world.expectEqual();
});

test('a count is not taken for wrong because bills keep going while it is searched', async () => {
  const world = await loaded();
  const old = range(1, 5).map(() => world.out.create({ lines: 1, stamp: world.galaxy.now(-90 * DAY) }));
  await world.job('sync');
  world.hooks.beforeActivity = (name, [pass]) => {
    if (name === 'closePass' && ['catch up', 'count'].includes(pass.title) && old.length > 0)
      world.out.delete(old.pop().id);
  };

  await world.job('sync');
  await world.job('sync');

  expect(old).toEqual([]);
  await world.expectEqual();
});

test('a server that stops counting, or starts to count bills, fails no sync and misses nothing for long', async () => {
  const world = await loaded();
  world.galaxy.settings.count = 'headersOnly';
  world.out.delete(world.audited[7]);
  await world.job('sync');
  await world.expectEqual();
  expect((await costOfSync(world)).calls).toBeLessThanOrEqual(5);

  world.galaxy.settings.count = 'unsupported';
  expect((await world.job('sync')).notes.join()).toContain('no count');
  world.galaxy.settings.count = 'lines';
  world.out.unaudit(world.audited[8]);
  later(HOUR);
  await world.job('sync');
  await world.expectEqual();
  expect((await world.status()).remarks).toEqual([]);
});

test('a slow count is made less often, and one that is never answered costs no sync', async () => {
  const world = await loaded({ erp: { pageSize: 20, timeout: '3s' } });
  const { galaxy } = world;
  const slowBy = (ms) =>
    (galaxy.settings.beforeQuery = (call) => isCount(call) && new Promise((done) => setTimeout(done, ms)));

  slowBy(500);
  expect((await world.job('sync')).notes.join()).toMatch(/takes .* to count, so counts are compared only every/);
  await costOfSync(world);
  expect(galaxy.stats.calls.filter(isCount)).toEqual([]);

  later(HOUR);
  slowBy(3500);
  world.out.edit(world.audited[0], { FNOTE: 'dated' });
  await world.job('sync');
  await world.expectEqual();
  expect((await world.status()).remarks).toHaveLength(1);
});

test("counting goes on after the worker's clock has run ahead and been put right", async () => {
  const world = await loaded();
  later(DAY);
  world.galaxy.settings.clockOffsetMs = -DAY;
  await world.job('sync');
  vi.useRealTimers();
  world.galaxy.settings.clockOffsetMs = 0;

  world.out.delete(world.audited[7]);
  await world.job('sync');

  await world.expectEqual();
});

test('bills that arrive between the changes and the count are not hunted', async () => {
  const world = await loaded();
  world.galaxy.settings.beforeQuery = (call) => {
    if (!isCount(call)) return;
    world.galaxy.settings.beforeQuery = undefined;
    world.out.create({ status: 'C', lines: 3 });
  };
  expect((await costOfSync(world)).calls).toBeLessThanOrEqual(8);
  await world.job('sync');
  await world.expectEqual();
  expect((await costOfSync(world)).calls).toBeLessThanOrEqual(7);
});

test('a dead letter is not hunted on every sync, hides no deletion, and closes when its bill goes', async () => {
  const world = await loaded();
  const { out, audited } = world;
  const spoilt = out.create({ status: 'C', stamp: world.galaxy.now(-90 * DAY), lines: [{ FQty: '***' }, {}] });
  const notSpoilt = (row) => row.FSTKTRSOUTENTRY_FEntryID !== spoilt.lineIds[0];
  await world.job('sync');
  expect((await world.status()).openDeadLetters).toBe(1);
  expect((await costOfSync(world)).calls).toBeLessThanOrEqual(5);

  out.delete(audited[3]);
  await world.job('sync');
  await world.expectEqual(OUT, notSpoilt);
  out.delete(spoilt.id);
  await world.job('sync');
  await world.expectEqual();
  expect((await world.status()).openDeadLetters).toBe(0);
});

test('removals that the guard holds stay unhealthy and are not hunted again, until they are allowed or come back', async () => {
  const world = await loaded();
  const { out, audited, lines } = world;
  const hidden = {
    field: 'FStockOrgID.FNumber',
    value: world.galaxy.rows(FORM, ['FStockOrgID.FNumber'])[0]['FStockOrgID.FNumber'],
  };
  const hold = async () => {
    expect((await world.kdflow('sync', OUT)).stderr).toContain('--allow-deletes');
    expect((await costOfSync(world)).calls).toBeLessThanOrEqual(5);
    expect(await world.count()).toBe(lines);
    expect((await world.kdflow('status', '--check')).code).toBe(1);
  };

  out.hideBills(hidden);
  await hold();
  out.hideBills(undefined);
  await world.job('sync');
  await world.ok('status', '--check');

  for (const id of audited.slice(0, 100)) out.delete(id);
  await hold();
  await world.job('sync', '--allow-deletes');
  await world.expectEqual();
  await world.ok('status', '--check');
});

test('open bills are read again hourly, also after the write-back that closes them', async () => {
  const world = await loaded({ out: { open: "FNOTE = 'open' and FQty > 0" } });
  const { out, galaxy } = world;
  const [stays, closes, reopens] = ['open', 'open', 'closed'].map((FNOTE) =>
    out.create({ stamp: galaxy.now(-90 * DAY), header: { FNOTE }, lines: [{ FQty: '5' }, { FQty: '0' }] }),
  );
  await world.job('sync');

  out.editLine(stays.id, stays.lineIds[0], { FQty: '3' }, null);
  out.editLine(closes.id, closes.lineIds[0], { FQty: '0' }, null);
  out.edit(reopens.id, { FNOTE: 'open' }, null);
  expect((await costOfSync(world)).whole).toBe(0);
  later(HOUR);
  expect((await costOfSync(world)).whole).toBeLessThanOrEqual(8);
  await world.expectEqual();
});

test('a write-back clears the number of a bill of any age within one sync of its withdrawal', async () => {
  const world = await startWriteback(await standInFixture(), {
    numbers: { ...ONLY_OUT, days: 7, onWithdrawn: 'clear' },
    erp: { pageSize: 10 },
  });
  await world.addRows(range(1, 200));
  const bills = range(1, 200).map((key) => world.bill(key, { stamp: world.galaxy.now(-5 * DAY) }));
  await world.job('backfill');
  later(60 * DAY);
  await world.job('sync');
  expect((await costOfSync(world)).calls).toBeLessThanOrEqual(5);

  world.out.unaudit(bills[9].id);
  world.out.delete(bills[149].id);
  expect((await costOfSync(world)).rows).toBeLessThan(80);
  const kept = bills.map(({ number }, n) => [n + 1, number]).filter(([key]) => key !== 10 && key !== 150);
  expect(await world.filled()).toEqual(Object.fromEntries(kept));
});

test("a write-back's count writes no bill from before its days", async () => {
  const world = await startWriteback(await standInFixture(), { numbers: ONLY_OUT, erp: { pageSize: 10 } });
  await world.addRows(range(1, 61));
  for (const key of range(1, 60)) world.bill(key, { stamp: world.galaxy.now(-400 * DAY) });
  const recent = world.bill(61, { stamp: world.galaxy.now(-DAY) });
  await world.job('backfill');
  await world.job('sync');

  expect((await costOfSync(world)).calls).toBeLessThanOrEqual(5);
  expect(await world.filled()).toEqual({ 61: recent.number });
});

test('nor does it when such bills are hidden from its count, and are back before it reads them again', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: ONLY_OUT, erp: { pageSize: 10 } });
  const { galaxy, out } = world;
  await world.addRows(range(1, 22));
  const hide = (key, days) => world.bill(key, { stamp: galaxy.now(-days * DAY), header: { FNOTE: 'hidden' } });
  for (const key of range(1, 20)) hide(key, 400);
  const [recent, seen] = [hide(21, 1), world.bill(22)];
  await world.job('backfill');
  await world.job('sync');

  out.hideBills({ field: 'FNOTE', value: 'hidden' });
  let readsById = 0;
  galaxy.settings.beforeQuery = ({ filter }) => {
    if (/FID in \(/i.test(filter) && ++readsById) out.hideBills(undefined);
  };
  await world.job('sync');

  expect(readsById).toBeGreaterThan(0);
  expect(await world.filled()).toEqual({ 21: recent.number, 22: seen.number });
});

test("the recent reconcile costs its window: not the table's rows, and no old dead letter", async () => {
  const data = { [FORM]: { ...OLD, bills: 3000 } };
  const world = await startWorld({ galaxy: { data } });
  const { out, galaxy, sql } = world;
  for (let n = 0; n < 50; n++) out.create({ stamp: galaxy.now(-90 * DAY), lines: [{ FQty: '***' }] });
  for (let n = 0; n < 10; n++) out.create({ stamp: galaxy.now(-DAY) });
  await world.job('backfill');
  await sql('ANALYZE TABLE transfer_out');
  galaxy.stats.reset();

  await world.job('reconcile', '--days', '30');
  expect(rowsServed(world)).toBeLessThanOrEqual(11);

  // The server's own count of the rows that this session touched.
  const config = loadConfig(world.file, world.env);
  const hub = openHub(config);
  onTestFinished(() => hub.close());
  await hub.transaction(async (tx) => {
    const touched = async () =>
      (await tx.arrays("SHOW SESSION STATUS LIKE 'Handler_read%'")).reduce((sum, [, count]) => sum + Number(count), 0);
    const target = await openTarget({ config, hub }, config.strategies[OUT], 0, { tx, absentFields: [] });
    const before = await touched();
    const { bills } = await target.listBills({ from: galaxy.now(-30 * DAY).slice(0, 10) });
    expect(bills).toHaveLength(10);
    expect((await touched()) - before).toBeLessThan((await world.count()) / 10);
  });
});
