import { expect, test } from 'vitest';
import { failureOf, forceContinueAsNew, metadataOf } from '../support/histories.js';
import { holdPagesAfter, OUT, rowsServed, onTemporal, until } from '../support/world.js';

/** Time has to pass for "nothing happens" to mean anything, so another strategy runs a job meanwhile. */
const WITH_WITNESS = { [OUT]: { use: OUT }, witness: { use: 'keep-alive', form: 'BD_MATERIAL', field: 'FMATERIALID' } };
async function expectStill(world, meanwhile?) {
  const look = async () => [
    world.galaxy.stats.calls.filter(({ form }) => form === 'STK_TRANSFEROUT').length,
    await world.count(),
  ];
  const before = await look();
  await meanwhile?.();
  await world.ok('sync', 'witness');
  expect(await look()).toEqual(before);
}

test('a pause sent to a backfill holds through a worker restart and apply, and resume goes on from the checkpoint', async () => {
  const world = await onTemporal({ bills: 200, strategies: WITH_WITNESS, erp: { pageSize: 25, sessions: 1 } });
  const total = world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length;
  const held = holdPagesAfter(world, 22);
  const backfill = await world.start('backfill', { strategy: OUT });
  await until(async () => held.reached > 0 && (await world.count()) > total / 4);

  await backfill.signal('pause', { reason: '[month-end](http://127.0.0.1/) <b>close</b>' });
  await until(async () => (await world.status()).paused?.holding);
  held.open();
  await expectStill(world, () => world.reconfigure({}));

  const { currentDetails } = await metadataOf(world.owner());
  expect(currentDetails).toContain('**Phase:** backfilling');
  expect(currentDetails).toMatch(/\*\*Paused\*\* since .*: ` \[month-end\].*<\/b> `/);
  expect(currentDetails).toMatch(new RegExp(`\\d+ of ${total} rows`));
  expect(await world.count('kdflow_batch')).toBe(0);

  const written = await world.count();
  world.galaxy.stats.reset();
  await world.ok('resume', OUT);
  expect((await backfill.result()).counts.read).toBe(total);
  await world.expectEqual();
  expect(rowsServed(world)).toBeLessThan((total - written) * 1.5);
});

test('a pause takes hold while an activity is backing off', async () => {
  const world = await onTemporal({
    bills: 5,
    strategies: WITH_WITNESS,
    sections: { timing: { firstRetry: '2h', longestRetry: '2h' } },
  });
  await world.job('backfill');
  world.out.create();
  const outage = world.galaxy.plant({ kind: 'badGateway' }, { when: ({ form }) => form === 'STK_TRANSFEROUT' });
  const sync = world.job('sync');
  await until(() => outage.hits > 0);

  expect(await world.ok('pause', OUT)).toBe(`${OUT} is paused.\n`);
  outage.clear();
  await expectStill(world);

  await world.ok('resume', OUT);
  await sync;
  await world.expectEqual();
  expect(await world.runs()).toHaveLength(2);
});

test('an idle pause survives the loss of its owner, skips ticks, and ends with one catch-up run', async () => {
  const world = await onTemporal({ bills: 5, strategies: WITH_WITNESS });
  await world.job('backfill');
  await world.ok('pause', '--all', '--reason', 'stocktaking');
  await world.ok('resume', 'witness');
  world.out.create();
  await world.owner().terminate();

  await expectStill(world, async () => {
    const options = {
      taskQueue: world.queue,
      workflowId: `${world.queue}-tick`,
      args: [OUT],
      memo: { scheduled: true },
    };
    expect(await world.client.workflow.execute('sync', options)).toMatchObject({
      outcome: 'skipped',
      summary: `${OUT} is paused.`,
    });
  });
  expect(await world.ok('status', OUT)).toMatch(/transfer-out +paused .* paused, by .*: stocktaking/);

  await world.owner().signal('resume');
  await until(async () => (await world.runs()).length === 2 && (await world.status()).jobs.length === 0);
  await world.expectEqual();
});

test('a pause, and a waiting job, survive continue-as-new', async () => {
  const world = await onTemporal({ bills: 5 });
  await world.ok('pause', OUT);
  const backfill = await world.start('backfill', OUT);
  await until(async () => (await world.status()).jobs.length === 1);

  await forceContinueAsNew(world.owner());

  expect(await world.owner().query('status')).toMatchObject({
    paused: { holding: true },
    jobs: [{ kind: 'backfill' }],
  });
  expect(world.galaxy.stats.calls).toEqual([]);
  await backfill.signal('resume');
  await backfill.result();
  await world.expectEqual();
});

test('cancelling a job, or terminating its slice, its requester or its owner, leaves nothing stuck', async () => {
  const timing = { firstRetry: '500ms', workerTimeout: '4s' };
  const world = await onTemporal({ bills: 10, sections: { timing } });
  const runningSlice = () =>
    until(async () => (await world.owner().describe()).raw.pendingChildren?.find(({ runId }) => runId)?.workflowId);
  const held = holdPagesAfter(world, 0);

  const cancelled = await world.start('backfill', OUT);
  await until(() => held.reached > 0);
  expect(await world.ok('cancel', OUT)).toBe(`${OUT} has ended its backfill.\n`);
  expect(await failureOf(cancelled)).toBe('The backfill was cancelled.');
  expect(await world.status()).toMatchObject({ phase: 'new', jobs: [] });

  held.reached = 0;
  const [terminated, patient] = [await world.start('backfill', OUT), await world.start('backfill', OUT)];
  await until(() => held.reached > 0);
  await terminated.terminate();
  held.reached = 0;
  await world.client.workflow.getHandle(await runningSlice()).terminate();
  await until(() => held.reached > 0);
  await world.owner().terminate();
  held.open();

  expect((await patient.result()).outcome).toBe('done');
  await world.expectEqual();
  expect(await world.count('kdflow_batch')).toBe(0);
});

test('signals sent while no worker runs take effect in the order sent', async () => {
  const world = await onTemporal({ worker: false });
  for (const command of ['pause', 'resume']) expect(await world.ok(command, OUT)).toContain('No worker is running');
  await world.ok('pause', OUT, '--reason', 'the last word');

  await world.work();

  expect(await until(async () => (await world.status()).paused)).toMatchObject({ reason: 'the last word' });
  expect((await world.status()).ignoredSignals).toEqual([]);
  const { typedSearchAttributes } = await until(async () => {
    const owner = await world.owner().describe();
    return owner.typedSearchAttributes.getAll().length > 1 && owner;
  });
  const attributes = Object.fromEntries(typedSearchAttributes.getAll().map(({ key, value }) => [key.name, value]));
  expect(attributes).toMatchObject({ KdflowStrategy: OUT, KdflowPhase: 'paused' });
});
