// Which keys are one row is the server's to say. These run batches on a real hub, without Temporal.
import { expect, onTestFinished, test } from 'vitest';
import { migrate } from '../../activities/hub/migrations.js';
import { localBudget } from '../../activities/sources/local-budget.js';
import { auditedSourceOf } from '../../activities/sources/index.js';
import { openSystems } from '../../activities/systems.js';
import { applyBills } from '../../activities/targets/writeback/apply.js';
import { connectStep } from '../../activities/targets/writeback/connected-step.js';
import type { ColumnDefinition } from '../../sandbox/sqlserver/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { sqlServerFixture, standInFixture } from '../support/sqlserver.js';
import { NUMBERS, ONLY_OUT, startWriteback, TABLES } from '../support/writeback.js';

async function arrange(keys: string[], key: Partial<ColumnDefinition> = {}, fixture = sqlServerFixture) {
  const columns = { FID: { type: 'nvarchar(20)', ...key } } as const;
  const world = await startWriteback(await fixture(), { numbers: ONLY_OUT, columns, apply: false, worker: false });
  await world.addRows(keys);
  const config = loadConfig(world.file, world.env);
  const systems = openSystems(config, { budgetFor: localBudget });
  onTestFinished(() => systems.close());
  const { hub } = systems;
  await migrate(hub);
  const strategy = config.strategies[NUMBERS];
  const [step] = strategy.steps;
  const connected = await connectStep(systems, strategy, step, auditedSourceOf(systems, strategy, step));

  /** What one batch decides, with every withdrawn row allowed to be cleared. */
  async function batch(...bills: { id: string | number }[]) {
    const staged = await connected.kingdee.byId(bills.map(({ id }) => String(id)));
    const writer = { connected, hub, job: 'test', signal: new AbortController().signal, confirmed: [] };
    const decisions = await hub.transaction((tx) => applyBills({ ...writer, tx }, staged, () => true));
    return decisions.map(({ action, reason }) => (reason?.en.startsWith('another audited') ? 'contested' : action));
  }
  return { ...world, batch };
}

test.each([
  ['b', 'b', 'ｂ'],
  ['ｂ', 'b', 'ｂ'],
  ['B', 'ｂ', 'b'],
])('a row %s that bills name as %s and %s gets neither number, in one batch or two', async (row, ...keys) => {
  const world = await arrange([row]);
  const [first, second] = keys.map((key) => world.bill(key));
  expect(await world.batch(first, second)).toEqual(['contested', 'contested']);
  expect(await world.batch(first)).toEqual(['contested']);
  expect(await world.batch(second)).toEqual(['contested']);
  expect(await world.filled()).toEqual({});
});

test('a rival whose spelling could not be foreseen does not replace the number that is there', async () => {
  const world = await arrange(['ab']);
  const [first, second] = [world.bill('aｂ'), world.bill('ａb')];
  expect(await world.batch(first)).toEqual(['write']);
  expect(await world.batch(second)).toEqual(['contested']);
  expect(await world.filled()).toEqual({ ab: first.number });
});

test.each([
  ['Chinese_PRC_CI_AS_WS', 'ｂ'],
  ['Chinese_PRC_CS_AS', 'B'],
] as const)('under %s, b and %s are two rows, and both are written', async (collation, other) => {
  const world = await arrange(['b', other], { collation });
  const [first, second] = [world.bill('b'), world.bill(other)];
  expect([...(await world.batch(first)), ...(await world.batch(second))]).toEqual(['write', 'write']);
  expect(await world.filled()).toEqual({ b: first.number, [other]: second.number });
});

test('a collation whose name is in lower case ignores case all the same', async () => {
  const world = await arrange(['b'], { collation: 'chinese_prc_ci_as' }, standInFixture);
  expect(await world.batch(world.bill('b'), world.bill('B'))).toEqual(['contested', 'contested']);
});

test("a row stays kdflow's own when the bill, the table or the stamp spells its key anew", async () => {
  const world = await arrange(['Ab']);
  const bill = world.bill('Ab');
  await world.batch(bill);
  const respellings = [
    () => world.out.edit(bill.id, { F_CDPS_SID: 'Ａb' }),
    () => world.sql('UPDATE kdflow_stamp SET row_key = LOWER(row_key)'),
    () => world.store.update(TABLES.out, { FID: 'Ab' }, { FID: 'AB', FNOTE: 'note AB' }),
  ];
  for (const respell of respellings) {
    await respell();
    expect(await world.batch(bill)).toEqual(['equal']);
  }
  world.out.edit(bill.id, { FBillNo: 'RENUMBERED' });
  expect(await world.batch(bill)).toEqual(['write']);
  expect(await world.sql('SELECT value FROM kdflow_stamp')).toEqual([{ value: 'RENUMBERED' }]);

  world.out.unaudit(bill.id);
  const heir = world.bill('ａＢ');
  expect(await world.batch(heir)).toEqual(['write']);
  expect(await world.batch(bill)).toEqual([]);
  expect(await world.filled()).toEqual({ AB: heir.number });
});

test('uniqueidentifier keys are written, and two spellings of one are rivals', async () => {
  const [a, b] = ['A', 'B'].map((letter) => `6F9619FF-8B86-D011-B42D-00C04FC964F${letter}`);
  const world = await arrange([a, b], { type: 'uniqueidentifier' });
  const [only, first, second] = [a.toLowerCase(), b, `{${b.toLowerCase()}}`].map((key) => world.bill(key));
  expect(await world.batch(only, first)).toEqual(['write', 'contested']);
  expect(await world.batch(second)).toEqual(['contested']);
  expect(await world.filled()).toEqual({ [a]: only.number });
});
