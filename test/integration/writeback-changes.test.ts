// What a change of config, or the passing of time, does to a write-back that is live.
import { expect, onTestFinished, test } from 'vitest';
import { standInFixture, transferTable } from '../support/sqlserver.js';
import { gate, until } from '../support/world.js';
import { COLUMN, HOUR, letter, NUMBERS, ONLY_OUT, range, startWriteback, TABLES } from '../support/writeback.js';

const WRITEBACK = { use: 'transfer-writeback', to: 'stores', sId: 'F_CDPS_SID', ...ONLY_OUT };
const connectionTo = ({ connection: { host, port, user, password, database } }) => {
  return { type: 'sqlserver', host, port, user, password, database, trustServerCertificate: true };
};

test('another sId writes nothing until a backfill has tested it', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: ONLY_OUT });
  await world.addRows(range(1, 6));
  for (const key of range(1, 6)) world.bill(key, { header: { FNOTE: String((key % 6) + 1) } });
  await world.job('backfill');
  const before = await world.filled();

  world.setNumbers({ sId: 'FNOTE' });
  expect(await world.reconfigure({})).toContain(`kdflow backfill ${NUMBERS}`);

  expect((await world.attempt('sync')).json.summary).toContain('not live');
  expect((await world.attempt('backfill')).json.summary).toMatch(/6 of 6 filled rows disagree.*correct sId/);
  expect(await world.filled()).toEqual(before);
  expect((await world.kdflow('status', '--check')).code).toBe(1);
});

test('another server gets a backfill and a ledger of its own', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
  await world.addRows([1, 2]);
  const [kept, withdrawn] = [world.bill(1), world.bill(2)];
  await world.job('backfill');
  const other = await standInFixture();
  onTestFinished(() => other.stop());
  await other.createTable(transferTable(TABLES.out), [{ FID: 1 }, { FID: 2, [COLUMN]: withdrawn.number }]);
  world.out.unaudit(withdrawn.id);

  await world.reconfigure({ connections: { stores: connectionTo(other) } });
  expect((await world.attempt('sync')).json.summary).toContain('not live');
  await world.job('backfill');

  // kdflow wrote nothing there before, so the second value is not its own to clear.
  expect((await other.rows(TABLES.out)).map((row) => row[COLUMN])).toEqual([kept.number, withdrawn.number]);
});

test.each(['renamed', 'added afresh'])(
  'a strategy that is %s keeps its warnings and its own values, and finds a withdrawal of any age',
  async (how) => {
    const world = await startWriteback(await standInFixture(), { numbers: ONLY_OUT });
    const { out, galaxy } = world;
    await world.addRows([1, 2]);
    await world.addRows([3], 'THEIRS');
    const stamp = galaxy.now(-60 * 24 * HOUR);
    const [renumbered, withdrawn] = [world.bill(1), world.bill(2, { stamp }), world.bill(3, { stamp })];
    await world.job('backfill');
    await world.job('replay', '--days', '90');
    out.edit(renumbered.id, { FBillNo: 'RENUMBERED' });

    world.configure({ strategies: { renamed: WRITEBACK } });
    expect((await world.kdflow('apply')).stderr).toContain(`renamedFrom: ${NUMBERS}`);
    if (how === 'added afresh') await world.reconfigure({ strategies: {} });
    const renamedFrom = how === 'renamed' ? NUMBERS : undefined;
    await world.reconfigure({ strategies: { renamed: { ...WRITEBACK, renamedFrom } } });
    expect(await world.status('renamed')).toMatchObject({ openDeadLetters: 1 });
    await world.kdflow(renamedFrom ? 'reconcile' : 'backfill', 'renamed');
    expect(await world.filled()).toEqual({ 1: 'RENUMBERED', 2: withdrawn.number, 3: 'THEIRS' });

    out.unaudit(withdrawn.id);
    await world.kdflow('reconcile', 'renamed');
    expect(await world.letters()).toEqual([letter('2 withdrawn'), letter('3 conflict')]);
  },
);

test('a masked sId is no withdrawal', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
  await world.addRows([1]);
  const { number } = world.bill(1);
  await world.job('backfill');
  world.out.maskFields(['F_CDPS_SID']);

  expect((await world.attempt('reconcile')).json.verdict.outcome).toBe('unproven');

  expect(await world.filled()).toEqual({ 1: number });
  expect(await world.letters()).toEqual([expect.stringContaining('masked')]);
});

test('20 write-backs that run together all finish', async () => {
  const store = await standInFixture();
  const world = await startWriteback(store, { apply: false, worker: false, erp: { sessions: 20 } });
  const names = range(1, 20).map((n) => `w${n}`);
  for (const name of names) await store.createTable(transferTable(name), [{ FID: 1 }]);
  const steps = (table) => ({ 'transfer-in': null, 'transfer-out': { table } });
  await world.reconfigure({
    strategies: Object.fromEntries(names.map((name) => [name, { ...WRITEBACK, steps: steps(name) }])),
  });
  const { number } = world.bill(1);
  const together = gate();
  world.hooks.beforeActivity = (name) => name === 'writeBatch' && together.wait();

  const backfills = Promise.all(names.map((name) => world.ok('backfill', name)));
  await until(() => together.reached === 20);
  together.open();
  await backfills;

  for (const name of names) expect((await store.rows(name))[0][COLUMN]).toBe(number);
});

test.each([['sync'], ['verify', 'sync']])(
  'a number that a cancelled sync was about to clear is cleared by the next (%s)',
  async (...jobs) => {
    const numbers = { ...ONLY_OUT, onWithdrawn: 'clear' };
    const world = await startWriteback(await standInFixture(), { numbers, erp: { pageSize: 10 } });
    await world.addRows(range(1, 30));
    const [withdrawn] = range(1, 30).map((key) => world.bill(key, { stamp: world.galaxy.now(-48 * HOUR) }));
    await world.job('backfill');
    await world.job('sync');

    world.out.unaudit(withdrawn.id);
    if (jobs.includes('verify')) await world.attempt('verify');
    let isFound = false;
    world.hooks.beforeActivity = (name) => void (isFound ||= name === 'writeBatch');
    world.hooks.shouldStop = () => isFound;
    await world.attempt('sync');
    world.hooks.shouldStop = undefined;
    expect(await world.filled()).toHaveProperty('1');

    await world.job('sync');
    expect(await world.filled()).not.toHaveProperty('1');
  },
);

test.each(['renewed', 'interrupted'])(
  'a number whose write was %s is kept when its organisation is hidden',
  async (how) => {
    const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
    await world.addRows([1, 2]);
    const inOrganisation = (number) => ({ header: { 'FStockOrgID.FNumber': number }, stamp: world.galaxy.now() });
    const seen = world.bill(1, inOrganisation('100'));
    await world.job('backfill');
    const hidden = world.bill(2, inOrganisation('101'));
    const hide = () => world.out.hideBills({ field: 'FStockOrgID.FNumber', value: '101' });
    await world.job('sync');

    if (how === 'renewed') {
      world.out.edit(hidden.id, { FNOTE: 'changed' }, world.galaxy.now(HOUR));
      world.hooks.beforeActivity = (name) => void (name === 'writeBatch' && hide());
      await world.job('sync');
    } else {
      // As when the hub's transaction is lost after SQL Server has committed.
      await world.sql(`UPDATE kdflow_ledger SET state = 'intended' WHERE row_key = '2'`);
      await world.sql(`DELETE FROM kdflow_stamp WHERE row_key = '2'`);
      hide();
    }
    const { json } = await world.attempt('sync');

    expect(await world.filled()).toEqual({ 1: seen.number, 2: hidden.number });
    expect(json.summary).toContain('the organisation 101');
  },
);

/** So that the loss of a whole organisation is not what the guard sees. */
const ONE_ORGANISATION = { header: { 'FStockOrgID.FNumber': '100' } };

test.each([
  'one sync',
  'a sync that is cancelled, and the next',
  'a reconcile',
  'a backfill',
  'a sync among many un-audits',
])('a number is kept when old bills that kdflow never wrote vanish with its own, in %s', async (how) => {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
  await world.addRows([1, 2]);
  const from = (warehouse) => ({ ...ONE_ORGANISATION, lines: [{ 'FSrcStockID.FNumber': warehouse }] });
  const old = (key, warehouse) => world.bill(key, { ...from(warehouse), stamp: world.galaxy.now(-100 * 24 * HOUR) });
  const unaudited = how.includes('un-audits') ? range(5, 1100).map((key) => old(key, 'CK001')) : [];
  for (const key of [3, 4]) old(key, 'CK002');
  const [seen, hidden] = [world.bill(1, from('CK001')), world.bill(2, from('CK002'))];
  await world.job('backfill');
  await world.job('sync');

  for (const { id } of unaudited) world.out.unaudit(id);
  world.out.hideBills({ field: 'FSrcStockID.FNumber', value: 'CK002' });
  if (how.includes('cancelled')) {
    let isFound = false;
    world.hooks.beforeActivity = (name) => void (isFound ||= name === 'writeBatch');
    world.hooks.shouldStop = () => isFound;
    await world.attempt('sync');
    world.hooks.shouldStop = undefined;
  }
  const { json } = await world.attempt(/reconcile|backfill|sync/.exec(how)[0]);

  expect(await world.filled()).toEqual({ 1: seen.number, 2: hidden.number });
  expect(json.summary).toContain('3 audited bills have vanished');
});

test.each(['un-audited with it', 'deleted before the last sync'])(
  "a deleted bill's number is cleared, although old bills were %s",
  async (how) => {
    const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
    await world.addRows([1, 2]);
    const old = range(3, 5).map((key) => world.bill(key, { stamp: world.galaxy.now(-100 * 24 * HOUR) }));
    const [kept, deleted] = [world.bill(1, ONE_ORGANISATION), world.bill(2, ONE_ORGANISATION)];
    await world.job('backfill');
    await world.job('sync');

    for (const { id } of old) world.out[how.startsWith('deleted') ? 'delete' : 'unaudit'](id);
    if (how.startsWith('deleted')) await world.job('sync');
    world.out.delete(deleted.id);
    await world.job('sync');

    expect(await world.filled()).toEqual({ 1: kept.number });
  },
);

test('a bill that changed while it was hidden gets its number with the next sync, unless it is old', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: ONLY_OUT });
  await world.addRows(range(1, 4));
  const from = (warehouse) => ({ ...ONE_ORGANISATION, lines: [{ 'FSrcStockID.FNumber': warehouse }] });
  const seen = world.bill(1, from('CK001'));
  const [edited] = [2, 3].map((key) =>
    world.bill(key, { ...from('CK002'), stamp: world.galaxy.now(-100 * 24 * HOUR) }),
  );
  await world.job('backfill');
  await world.job('sync');

  world.out.hideBills({ field: 'FSrcStockID.FNumber', value: 'CK002' });
  const beforeLookBack = world.galaxy.now(-24 * HOUR);
  world.out.edit(edited.id, { FNOTE: 'changed unseen' }, beforeLookBack);
  const audited = world.bill(4, { ...from('CK002'), stamp: beforeLookBack });
  await world.job('sync');
  expect(await world.filled()).toEqual({ 1: seen.number });
  world.out.hideBills(undefined);
  await world.job('sync');

  expect(await world.filled()).toEqual({ 1: seen.number, 2: edited.number, 4: audited.number });
});

test('such a bill stays due when a job that only weighs other losses is the first to see it again', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
  await world.addRows(range(1, 3));
  const from = (warehouse) => ({ ...ONE_ORGANISATION, lines: [{ 'FSrcStockID.FNumber': warehouse }] });
  const [kept, deleted] = [1, 2].map((key) => world.bill(key, from('CK001')));
  await world.job('backfill');

  world.out.hideBills({ field: 'FSrcStockID.FNumber', value: 'CK002' });
  const audited = world.bill(3, { ...from('CK002'), stamp: world.galaxy.now(-24 * HOUR) });
  await world.job('sync');
  world.out.hideBills(undefined);
  world.out.delete(deleted.id);
  await world.job('replay', '--bill', deleted.number);
  expect(await world.filled()).toEqual({ 1: kept.number });
  await world.job('sync');

  expect(await world.filled()).toEqual({ 1: kept.number, 3: audited.number });
});

test('a bill that is hidden between its read and its write gets its number once it is back', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: ONLY_OUT });
  await world.addRows([1, 2]);
  const from = (warehouse) => ({ ...ONE_ORGANISATION, lines: [{ 'FSrcStockID.FNumber': warehouse }] });
  const seen = world.bill(1, from('CK001'));
  const hidden = world.bill(2, { ...from('CK002'), stamp: world.galaxy.now(-24 * HOUR) });
  world.hooks.beforeActivity = (name) => {
    if (name === 'writeBatch') world.out.hideBills({ field: 'FSrcStockID.FNumber', value: 'CK002' });
  };
  await world.job('backfill');
  expect(await world.filled()).toEqual({ 1: seen.number });

  world.hooks.beforeActivity = undefined;
  world.out.hideBills(undefined);
  await world.job('sync');

  expect(await world.filled()).toEqual({ 1: seen.number, 2: hidden.number });
});
