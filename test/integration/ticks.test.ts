import { expect, test } from 'vitest';
import { OUT, startWorld, until } from '../support/world.js';

test('a short scheduled sync runs in its owner, a long one goes on in a child, and either brings an owner back', async () => {
  const strategies = { [OUT]: { use: OUT, schedule: '0 0 29 2 *', reconcile: 'manual', lookBack: '1s' } };
  const world = await startWorld({ bills: 400, erp: { pageSize: 10 }, strategies });
  const { client, out } = world;
  await world.job('backfill');
  await world.moveToTemporal();
  const schedule = client.schedule.getHandle(`${world.queue}-${OUT}-sync`);
  const having = async (workflow, attributes: string) =>
    (await workflow.fetchHistory()).events.filter((event) => event[`${attributes}EventAttributes`]).length;

  async function tick(bills: string[]) {
    for (const id of bills) out.edit(id, { FNOTE: `one of ${bills.length}` });
    const before = (await schedule.describe()).info.recentActions.length;
    await schedule.trigger();
    const { action } = await until(async () => (await schedule.describe()).info.recentActions[before]);
    const workflow = client.workflow.getHandle(action.workflow.workflowId);
    expect(await workflow.result()).toMatchObject({ outcome: 'done' });
    await world.expectEqual();
    return {
      activities: await having(workflow, 'markerRecorded'),
      children: await having(world.owner(), 'childWorkflowExecutionStarted'),
    };
  }

  expect(await tick(out.ids().slice(0, 1))).toEqual({ activities: 0, children: 0 });
  expect(await tick(out.ids())).toEqual({ activities: 0, children: 1 });
  await world.owner().terminate();
  expect(await tick(out.ids().slice(0, 2))).toMatchObject({ activities: 1 });
});
