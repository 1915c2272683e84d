import { noopMetricMeter } from '@temporalio/common';
import { expect, onTestFinished, test } from 'vitest';
import { readLastApplySince } from '../../activities/hub/last-apply.js';
import { localBudget } from '../../activities/sources/local-budget.js';
import { openSystems } from '../../activities/systems.js';
import { loadConfig } from '../../strategies/load/index.js';
import { choresOf } from '../../worker/background.js';
import { LOOK_AT_LEAST_EVERY } from '../../worker/service.js';
import { watchStatements } from '../support/statements.js';
import { startWebhook } from '../support/webhook.js';
import { startWorld } from '../support/world.js';

const USES = ['transfer-out', 'transfer-in', 'sales-orders'];
const mirrors = (count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      USES[n] ?? `more-${n}`,
      USES[n] ? { use: USES[n] } : { use: 'warehouses', table: `more_${n}` },
    ]),
  );

/** What each of a worker's chores sends to MySQL in a minute, by its own interval. */
async function statementsInAMinute(world, statements) {
  const config = loadConfig(world.file, world.env);
  const systems = openSystems(config, { budgetFor: localBudget });
  onTestFinished(() => systems.close());
  let applied;
  const chores = [
    ...choresOf(
      { systems, client: world.client, meter: noopMetricMeter, logger: console },
      'worker',
      new AbortController().signal,
    ),
    {
      doing: 'follow an apply',
      run: async () => (applied = await readLastApplySince(systems.hub, config, applied)),
      every: LOOK_AT_LEAST_EVERY,
    },
  ];
  // What is left over from the start is done once.
  for (const { run } of [...chores, ...chores]) await run();
  const each = {};
  for (const { doing, run, every } of chores) {
    // A connection that has been idle for long is opened anew, which a worker's own never are.
    await systems.hub.rows('SELECT 1');
    each[doing] = ((await statements.during(run)).length * 60_000) / every;
  }
  return each;
}

test('an idle worker sends MySQL at most 180 statements a minute, and no more for 30 strategies than for 3', async () => {
  const [statements, webhook] = [await watchStatements(), await startWebhook()];
  const sections = { timing: {}, webhook: { url: webhook.url, summaryAt: '00:00' } };
  const world = await startWorld({ bills: 5, strategies: mirrors(3), sections, servers: statements.servers });
  await world.job('backfill');
  world.out.edit(world.out.ids()[0], { FNOTE: 'for the journal' });
  await world.job('sync');
  const few = await statementsInAMinute(world, statements);
  await world.reconfigure({ strategies: mirrors(30) });

  const many = await statementsInAMinute(world, statements);

  expect(many).toEqual(few);
  expect(Object.values(many).reduce((sum, each) => sum + each)).toBeLessThanOrEqual(180);
});

test('status sends MySQL at most 16 statements for each strategy', async () => {
  const statements = await watchStatements();
  const world = await startWorld({ strategies: mirrors(3), servers: statements.servers });

  const sent = await statements.during(() => world.ok('status'));

  // Opening a connection is the same for any number of strategies, since they share them.
  const opened = sent.filter((sql) => sql.startsWith('SET NAMES')).length;
  expect((sent.length - 5 * opened) / 3).toBeLessThanOrEqual(16);
});
