// These plant faults and count statements, so they always use the stand-in.
import { expect, onTestFinished, test, vi } from 'vitest';
import { standInFixture } from '../support/sqlserver.js';
import { gate, until } from '../support/world.js';
import { letter, NUMBERS, ONLY_OUT, range, startWriteback, TABLES } from '../support/writeback.js';

/** Runs `act` once, when a statement of this kind on the transfer-out table has done its work. */
function afterNext(standIn, next, act) {
  const remove = standIn.intercept(({ kind, table }, moment) => {
    if (kind !== next || table !== TABLES.out || moment !== 'after') return;
    remove();
    return act();
  });
}

test('transfer-out waits for transfer-in, a repeat updates nothing, and no history holds a number', async () => {
  const world = await startWriteback(await standInFixture(), { temporal: true });
  const { standIn } = world.store;
  await world.addRows([1], null, TABLES.in);
  await world.addRows([1]);
  await world.addRows([2], 'THEIR-SECRET');
  const [first, second] = [world.bill(1, { side: 'in' }), world.bill(1), world.bill(2)];
  const updated = () => standIn.statements.filter(({ kind }) => kind === 'update').map(({ table }) => table);

  const repair = standIn.failTable(TABLES.in);
  const failed = await world.attempt('backfill');
  expect(failed).toMatchObject({ code: 1, json: { summary: expect.stringMatching(/denied access.*TRANSFERIN/) } });
  expect(standIn.statements.filter(({ table }) => table === TABLES.out)).toEqual([]);

  repair();
  const { job } = await world.job('backfill');
  expect(await world.filled(TABLES.in)).toEqual({ 1: first.number });
  expect(await world.filled()).toEqual({ 1: second.number, 2: 'THEIR-SECRET' });
  expect(updated()).toEqual([TABLES.in, TABLES.out]);
  await world.job('replay', '--days', '30');
  expect(updated()).toHaveLength(2);
  expect(await world.ledger()).toHaveLength(2);

  const { events } = await world.owner(NUMBERS).fetchHistory();
  const ids = events.flatMap((e) => e.startChildWorkflowExecutionInitiatedEventAttributes?.workflowId ?? []);
  const slices = ids.map((id) => world.client.workflow.getHandle(id));
  const [a, b] = await Promise.all(slices.filter((s) => s.workflowId.includes(job)).map((s) => s.describe()));
  expect([a.workflowId, b.workflowId]).toEqual([
    expect.stringContaining('-transfer-in-'),
    expect.stringContaining('-transfer-out-'),
  ]);
  expect(+a.closeTime).toBeLessThanOrEqual(+b.startTime);

  const histories = await Promise.all([world.owner(NUMBERS), ...slices].map((handle) => handle.fetchHistory()));
  const texts = (value) =>
    value instanceof Uint8Array
      ? Buffer.from(value).toString()
      : value && typeof value === 'object'
        ? Object.values(value).map(texts).join()
        : String(value);
  const history = texts(histories);
  expect(history).toContain('"written":1');
  for (const secret of [first.number, second.number, 'THEIR-SECRET', standIn.password]) {
    expect(history).not.toContain(secret);
  }
});

test('deadlocks, lost connections, slow commits and races end with right values and one entry for each change', async () => {
  const columns = { F_CDPS_INTEGRATIONNO: { type: 'nvarchar(50)', unique: true } } as const;
  const world = await startWriteback(await standInFixture({ noCount: true }), { numbers: ONLY_OUT, columns });
  const { standIn } = world.store;
  const { out, galaxy } = world;
  await world.addRows(range(1, 12));
  await world.addRows([50], 'TAKEN');
  // The backfill's own tests come before any of this.
  world.bill(99);
  await world.job('backfill');
  await world.addRows([99], world.out.bill(world.out.ids()[0]).number);
  const first = await world.filled();
  const expected = {};
  const audited = (key, written = true) => {
    const bill = world.bill(key, { stamp: galaxy.now() });
    if (written) expected[key] = bill.number;
    return bill;
  };
  async function expectRight() {
    expect(await world.filled()).toEqual({ ...first, ...expected, 3: 'THEIRS' });
    expect(await world.ledger()).toEqual(Object.entries(expected).map(([key, number]) => [+key, null, number]));
  }

  // One bill is un-audited while a deadlock is retried, and someone fills a row after kdflow has read it.
  audited(1);
  const retried = audited(2, false);
  audited(3, false);
  world.bill(4, { stamp: galaxy.now(), header: { FBillNo: 'TAKEN' } });
  afterNext(standIn, 'update', () => out.unaudit(retried.id));
  standIn.deadlockNextUpdate(2);
  galaxy.settings.beforeQuery = ({ filter }) => filter.includes('F_CDPS_SID in') && world.setRow(3, 'THEIRS');
  await world.job('sync');
  await expectRight();
  expect(await world.letters()).toEqual([letter('3 conflict'), letter('4 rejected', 'unique')]);

  // The status grows too old before the commit, and then the connection drops before the next one.
  audited(5);
  const slow = audited(6, false);
  const now = performance.now.bind(performance);
  let updates = 0;
  standIn.intercept(({ kind }, moment) => {
    if (kind !== 'update' || moment !== 'after') return;
    if (++updates === 2) standIn.dropNextCommit('before');
    if (updates > 1) return;
    out.unaudit(slow.id);
    vi.spyOn(performance, 'now').mockImplementation(() => now() + 31_000);
  });
  onTestFinished(() => void vi.restoreAllMocks());
  await world.job('sync');
  expect(updates).toBe(3);
  await expectRight();

  // The commit takes effect but is never answered, and one of its bills is un-audited meanwhile.
  audited(7);
  const late = audited(8);
  afterNext(standIn, 'commit', () => (out.unaudit(late.id), 'drop'));
  expect((await world.job('sync')).counts).toMatchObject({ written: 2 });
  await expectRight();
});

test("a worker killed between SQL Server's commit and the hub's leaves both right", async () => {
  const sections = { timing: { firstRetry: '500ms', longestRetry: '2s', workerTimeout: '5s' } };
  const world = await startWriteback(await standInFixture(), {
    numbers: ONLY_OUT,
    temporal: true,
    worker: false,
    sections,
  });
  await world.addRows([1, 2]);
  const [kept, withdrawn] = [world.bill(1), world.bill(2)];
  const committed = gate();
  afterNext(world.store.standIn, 'commit', committed.wait);
  const worker = await world.spawnWorker();

  const backfill = world.job('backfill');
  await until(() => committed.reached);
  await worker.kill();
  committed.open();
  expect(await world.sql('SELECT state FROM kdflow_ledger')).toEqual([{ state: 'intended' }, { state: 'intended' }]);
  world.out.unaudit(withdrawn.id);
  await world.work();
  await backfill;

  expect(await world.filled()).toEqual({ 1: kept.number, 2: withdrawn.number });
  expect(await world.ledger()).toEqual([
    [1, null, kept.number],
    [2, null, withdrawn.number],
  ]);
  expect(await world.letters()).toEqual([letter('2 withdrawn')]);
});

test('10,000 bills take at most 200 statements, and rivals in different batches both write nothing', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: ONLY_OUT });
  const keys = range(1, 10_000);
  await world.addRows([...keys, 20_000]);
  world.bill(20_000);
  const numbers = keys.map((key) => [key, world.bill(key).number]);
  world.bill(20_000);

  await world.job('backfill');

  expect(world.store.standIn.statements.length).toBeLessThanOrEqual(200);
  expect(await world.filled()).toEqual(Object.fromEntries(numbers));
  expect(await world.count('kdflow_ledger')).toBe(10_000);
  expect(await world.letters()).toEqual([letter('20000 rejected', 'another'), letter('20000 rejected', 'another')]);
});

test('a writer that has lost its hub transaction leaves no intent, which another worker could take for a write', async () => {
  const world = await startWriteback(await standInFixture(), { numbers: ONLY_OUT });
  await world.addRows([1]);
  const { number } = world.bill(1);
  const lock = `CONCAT(DATABASE(), ' intents')`;
  await world.sql(
    `CREATE TRIGGER held BEFORE INSERT ON kdflow_ledger FOR EACH ROW DO GET_LOCK(${lock}, 600), RELEASE_LOCK(${lock})`,
  );
  // As if the writer died before it could take its intent back.
  await world.sql('CREATE TABLE taken_back (intent CHAR(36))');
  await world.sql(
    'CREATE TRIGGER noted AFTER DELETE ON kdflow_ledger FOR EACH ROW INSERT INTO taken_back VALUES (OLD.intent)',
  );
  const holder = await world.db.getConnection();
  await holder.query(`DO GET_LOCK(${lock}, 600)`);

  const backfill = world.job('backfill');
  const sessions = async (where) =>
    (await holder.query(`SELECT ID FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND ${where}`))[0];
  await until(async () => (await sessions("STATE = 'User lock'")).length > 0);
  // One of them holds the batch's transaction. Another may have ended by itself.
  for (const { ID } of await sessions("COMMAND = 'Sleep'")) await holder.query(`KILL ${ID}`).catch(() => undefined);
  holder.destroy();
  await backfill;

  expect(await world.sql('SELECT * FROM taken_back')).toEqual([]);
  expect(await world.ledger()).toEqual([[1, null, number]]);
});
