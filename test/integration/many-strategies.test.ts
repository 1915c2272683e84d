// What one strategy's work costs MySQL does not depend on how many others the config has.
import { expect, onTestFinished, test } from 'vitest';
import { openHub } from '../../activities/hub/open.js';
import { runQuery } from '../../activities/views/query/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { expectAnswers } from '../support/answers.js';
import { meter } from '../support/cost.js';
import { OUT, startWorld } from '../support/world.js';

const MONTH = '2026-03';

test('a proof reads no more of the records of strategies among 30 than among 3', async () => {
  const others = (count: number) =>
    Array.from({ length: count }, (_, n) => [`more-${n}`, { use: 'warehouses', table: `more_${n}` }]);
  const strategies = (count: number) => ({ [OUT]: { use: OUT }, ...Object.fromEntries(others(count - 1)) });
  const world = await startWorld({ strategies: strategies(3) });
  world.out.create({ header: { FDate: `${MONTH}-05` } });
  await world.job('backfill');
  const prove = () => meter(() => world.job('prove', '--month', MONTH));
  await prove();
  const few = await prove();
  await world.reconfigure({ strategies: strategies(30) });
  await prove();

  const many = await prove();

  expect(many.readsOf('kdflow_strategy')).toBeLessThan(1.5 * few.readsOf('kdflow_strategy'));
  expect(many.statements, 'with its sync').toBeLessThan(450);
});

test('a view over many mirrors of one form counts each line once, and reads each mirror no more often', async () => {
  const world = await startWorld({ galaxy: { company: { orders: 10 }, unknownKeys: 'accepted' } });
  const { galaxy, ok, sql } = world;
  async function costsWith(count: number) {
    // The first has no bill, and each of the others has them all.
    const parts = Array.from({ length: count }, (_, n) => [
      `part-${n}`,
      { use: 'sales-deliveries', table: `part_${n}`, filter: n > 0 ? `FID > ${n}` : 'FID < 0' },
    ]);
    await world.reconfigure({
      strategies: { returns: { use: 'sales-returns' }, ...Object.fromEntries(parts) },
      sections: { views: { net_sales: { waive: ['sales-deliveries'] } } },
    });
    await ok('backfill', '--all', '--allow-empty');
    await expectAnswers(world, 'net_sales');
    const refill = await meter(() => ok('views', 'net_sales', '--refill'));
    const mentions = refill.each.flatMap(({ sql }) => sql.match(/`part_1_counted`/g) ?? []).length;
    const config = loadConfig(world.file, world.env);
    const hub = openHub(config);
    onTestFinished(() => hub.close());
    const ask = () => runQuery(hub, config, { table: 'net_sales' }, { limit: 1 });
    const { statements } = await ask().then(() => meter(ask));
    return { mentions, statementsOfAQuery: statements };
  }
  const [few, many] = [await costsWith(2), await costsWith(8)];
  expect(few.mentions).toBeGreaterThan(0);
  expect(many).toEqual(few);

  // One mirror has a change, and the others have yet to learn of it.
  const before = await sql('SELECT COUNT(*), SUM(base_amount) FROM net_sales');
  const form = galaxy.form('SAL_OUTSTOCK');
  for (const id of form.ids()) form.edit(id, {});
  await ok('sync', 'part-5');
  expect(await sql('SELECT COUNT(*), SUM(base_amount) FROM net_sales')).toEqual(before);
});
