import { expect, onTestFinished, test } from 'vitest';
import { localBudget } from '../../activities/sources/local-budget.js';
import { auditedSourceOf } from '../../activities/sources/index.js';
import { openSystems } from '../../activities/systems.js';
import { requireFitToGoLive } from '../../activities/targets/writeback/check.js';
import { checkWriteback, previewWriteback } from '../../activities/targets/writeback/index.js';
import { connectStep, windowAt } from '../../activities/targets/writeback/connected-step.js';
import { loadConfig } from '../../strategies/load/index.js';
import { sqlServerFixture, standInFixture, transferTable } from '../support/sqlserver.js';
import { NUMBERS, ONLY_OUT, range, startWriteback, TABLES } from '../support/writeback.js';

function inspect(world) {
  const config = loadConfig(world.file, world.env);
  const systems = openSystems(config, { budgetFor: localBudget });
  onTestFinished(() => systems.close());
  const strategy = config.strategies[NUMBERS];
  const sourceOf = (step) => auditedSourceOf(systems, strategy, step);
  return {
    preview: (limit = 10) => previewWriteback(systems, strategy, sourceOf, limit),
    goLive: async () =>
      requireFitToGoLive(
        await connectStep(systems, strategy, strategy.steps[0], sourceOf(strategy.steps[0])),
        windowAt(systems, strategy),
      ),
    problems: async () =>
      (await checkWriteback(systems, strategy, sourceOf)).flatMap(({ level, message }) =>
        level === 'ok' ? [] : `${level} ${message}`,
      ),
  };
}

const BEFORE_APPLY = { numbers: ONLY_OUT, apply: false, worker: false };
const refusal = (message: RegExp) => ({ name: 'Fault', transient: false, message: expect.stringMatching(message) });

test('check and preview work before apply, write nothing, and catch a wrong sId, column or length', async () => {
  const world = await startWriteback(await sqlServerFixture(), BEFORE_APPLY);
  const bills = range(1, 5).map((key) => world.bill(key));
  for (const key of [1, 2, 3]) await world.addRows([key], bills[key - 1].number);
  await world.addRows([4, 5]);
  expect(await inspect(world).problems()).toEqual([]);

  await world.setRow(5, 'THEIRS');
  const long = world.bill(6, { header: { FBillNo: 'X'.repeat(51) } });
  const before = await world.filled();
  expect(await inspect(world).problems()).toEqual([
    expect.stringMatching(/^problem transfer-out: 1 of 6 numbers .* takes 51 characters/),
    expect.stringMatching(/^notice .* 1 have no row yet/),
    expect.stringMatching(/^notice .* 1 of 4 filled rows disagree/),
  ]);
  const step = 'transfer-out';
  expect(await inspect(world).preview()).toEqual([
    { step, billNumber: bills[3].number, key: '4', old: null, new: bills[3].number, action: 'write' },
    expect.objectContaining({ key: '5', old: 'THEIRS', action: expect.stringMatching(/^conflict/) }),
    expect.objectContaining({ new: long.number, action: expect.stringMatching(/^rejected/) }),
  ]);
  expect(await inspect(world).preview(1)).toHaveLength(1);

  world.setNumbers({ sId: 'FID' });
  expect(await inspect(world).problems()).toContainEqual(
    expect.stringMatching(/^problem .* 3 of 3 filled .*correct sId/),
  );
  world.setNumbers({ steps: { ...ONLY_OUT.steps, 'transfer-out': { column: 'F_NOPE' } } });
  expect(await inspect(world).problems()).toEqual([expect.stringMatching(/^problem .* no column \[F_NOPE\]/)]);
  expect(await world.filled()).toEqual(before);
  expect(await world.sql('SHOW TABLES')).toEqual([]);
});

test('a key column that is no key stops the backfill, and preview then shows withdrawn bills too', async () => {
  const store = await sqlServerFixture();
  const world = await startWriteback(store, { numbers: ONLY_OUT, columns: { FID: { type: 'int' } } });
  await world.addRows([1, ...range(100, 101), ...range(100, 101)]);
  const bill = world.bill(1);

  expect(await inspect(world).problems()).toContainEqual(expect.stringMatching(/^problem .*"100" is in 2 rows/));
  expect((await world.attempt('backfill')).json.summary).toMatch(/FID is not a key/);
  expect(await world.filled()).toEqual({});

  await store.update('T_STK_STKTRANSFEROUT', { FID: 100 }, { FID: null });
  await world.job('backfill');
  expect(await inspect(world).preview()).toEqual([]);
  world.out.unaudit(bill.id);
  expect(await inspect(world).preview()).toEqual([
    expect.objectContaining({ key: '1', old: bill.number, new: null, action: expect.stringMatching(/^withdrawn/) }),
  ]);
});

test('going live is refused for a wrong or blank sId, with counts and no key or value', async () => {
  const world = await startWriteback(await sqlServerFixture(), BEFORE_APPLY);
  for (const key of range(7001, 3)) await world.addRows([key], world.bill(key).number);
  await inspect(world).goLive();

  world.setNumbers({ sId: 'FID' });
  const wrong = await inspect(world)
    .goLive()
    .catch((error) => error);
  expect(wrong).toMatchObject(refusal(/^3 of 3 filled rows disagree.*correct sId/));
  for (const cell of Object.entries(await world.filled()).flat()) expect(wrong.message).not.toContain(cell);

  world.setNumbers({ sId: 'FBillNo' });
  await expect(inspect(world).goLive()).rejects.toMatchObject(refusal(/Of 3 audited bills, 3 have no usable FBillNo/));
});

test("other people's text speaks against sId only when there is much of it, and it is not to be overwritten", async () => {
  const world = await startWriteback(await sqlServerFixture(), BEFORE_APPLY);
  for (const key of range(1, 11)) world.bill(key);
  await world.addRows(range(1, 10), 'PENDING');
  await inspect(world).goLive();
  await world.addRows([11], 'PENDING');
  await expect(inspect(world).goLive()).rejects.toMatchObject(refusal(/^(?!.*PENDING)11 of 11 filled rows disagree/));
  world.setNumbers({ overwrite: true });
  await inspect(world).goLive();
  expect(await inspect(world).problems()).toEqual([expect.stringMatching(/^notice .* 11 of 11 filled rows disagree/)]);
});

test('going live is refused for more than 100 repeated keys', async () => {
  const world = await startWriteback(await sqlServerFixture(), { ...BEFORE_APPLY, columns: { FID: { type: 'int' } } });
  await world.addRows([...range(7000, 100), ...range(7000, 101)]);
  await inspect(world).goLive();
  await world.addRows([7100]);
  await expect(inspect(world).goLive()).rejects.toMatchObject(refusal(/^(?!.*7\d{3})FID is not a key.*more than 100/));
});

test('check reports a key with no index, which stops going live, and a trigger or a view, which do not', async () => {
  const store = await standInFixture();
  const world = await startWriteback(store, { ...BEFORE_APPLY, columns: { FID: { type: 'int', indexed: false } } });
  world.bill(1);
  expect(await inspect(world).problems()).toContainEqual(expect.stringMatching(/^problem .*No index .*CREATE INDEX/));
  await expect(inspect(world).goLive()).rejects.toMatchObject(refusal(/lock the whole table/));

  for (const [more, message] of [
    [{ trigger: (value) => value }, /^notice .*sets off the trigger \[T_STK_STKTRANSFEROUT_updated\]/],
    [{ view: true }, /^notice .*is a view/],
  ] as const) {
    store.standIn.data.dropTable(TABLES.out);
    await store.createTable({ ...transferTable(TABLES.out), ...more });
    expect(await inspect(world).problems()).toContainEqual(expect.stringMatching(message));
    await inspect(world).goLive();
  }
});
