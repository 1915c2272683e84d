// A config that is not applied, or only in part, or by another release: everyone who meets it says so.
import { WorkflowClient } from '@temporalio/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ATTRIBUTE_NAMES } from '../../activities/admin/apply/search-attributes.js';
import { startTemporal } from '../../sandbox/services/index.js';
import { historiesOn } from '../support/histories.js';
import { OUT, onTemporal, until } from '../support/world.js';

test('a job on a config that was never applied says to apply it, with no worker running', async () => {
  const world = await onTemporal({ apply: false, worker: false });
  const refused = { code: 2, stderr: expect.stringContaining('kdflow apply') };
  expect(await world.kdflow('backfill', OUT, '--detach')).toMatchObject(refused);
  expect(await world.kdflow('backfill', '--all', '--detach')).toMatchObject(refused);

  await world.ok('apply');
  world.configure({ strategies: { [OUT]: { use: OUT }, in: { use: 'transfer-in' } } });
  expect(await world.kdflow('sync', 'in', '--detach')).toMatchObject(refused);
  const { code, json } = await world.kdflow('backfill', '--all', '--detach', '--json');
  expect([code, ...json.results.map(({ outcome }) => outcome)]).toEqual([2, 'started', 'failed']);
});

test('an apply that stopped half way says so, as do status and job commands, until one has finished', async () => {
  const world = await onTemporal({ worker: false });
  world.configure({ strategies: { [OUT]: { use: OUT }, in: { use: 'transfer-in' } } });
  await world.sql(`CREATE TRIGGER refuse BEFORE INSERT ON kdflow_strategy FOR EACH ROW
    IF NEW.name = 'in' THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'not now'; END IF`);
  const said = async () => [
    (await world.kdflow('status')).stdout,
    (await world.kdflow('sync', OUT, '--detach')).stderr,
  ];

  const stopped = await world.kdflow('apply');
  expect(stopped.code).not.toBe(0);
  expect(stopped.stderr).toMatch(/stopped half way.*Not made yet:.*Add in/s);
  for (const text of await said()) expect(text).toMatch(/stopped half way.*kdflow apply/);

  await world.sql('DROP TRIGGER refuse');
  await world.ok('apply');
  for (const text of await said()) expect(text).not.toContain('half way');
});

test('apply registers search attributes that have gone, before anything needs them', async () => {
  const temporal = await startTemporal();
  const strategies = { [OUT]: { use: OUT, schedule: '0 0 29 2 *', reconcile: 'manual' } };
  onTestFinished(() => temporal.stop());
  const world = await onTemporal({ bills: 3, strategies, servers: { temporal: temporal.address } });
  const { connection, workflow } = world.client;
  await connection.operatorService.removeSearchAttributes({ namespace: 'default', searchAttributes: ATTRIBUTE_NAMES });
  await until(() => workflow.count(`${ATTRIBUTE_NAMES[0]} = "x"`).then(() => false, Boolean));
  await world.owner().signal('pause');
  await until(async () => (await world.owner().describe()).raw.pendingWorkflowTask?.attempt > 1);

  await world.ok('apply');

  await until(async () => (await world.status()).paused);
  await world.ok('resume', OUT);
  await world.job('backfill');
});

test("a worker takes none of another release's work and says why, and apply hands that work over", async () => {
  const world = await onTemporal({ bills: 3, worker: false });
  const { client, queue } = world;
  const theirs = `${queue}@release-9.9.9-00000000`;
  await client.workflow.start('owner', {
    ...{ workflowId: `${queue}-${OUT}`, taskQueue: theirs, args: [{ strategy: OUT }] },
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  });
  await world.sql(`UPDATE kdflow_strategy SET applied_by = '9.9.9-00000000'`);
  await world.owner().signal('pause', 'sent to the other');
  await world.work();

  const backfill = await world.start('backfill', OUT);
  await until(async () => (await backfill.query('status')).waiting?.includes('applied by kdflow 9.9.9'));
  expect((await world.kdflow('status')).stdout).toContain('applied by kdflow 9.9.9');
  expect(await world.count('kdflow_worker')).toBe(0);
  const [{ history }] = (await historiesOn(client, theirs, ['owner'])).filter(({ type }) => type === 'owner');
  expect(history.events.filter((event) => event.workflowTaskStartedEventAttributes)).toEqual([]);

  expect(await world.ok('apply')).toContain(`Replace the workflow ${queue}-${OUT}`);
  await until(async () => (await world.status()).paused?.reason === 'sent to the other');
  await world.ok('resume', OUT);
  expect(await backfill.result()).toMatchObject({ outcome: 'done' });
});

test("an apply that is killed as it replaces an owner loses none of that owner's signals, and none comes twice", async () => {
  const world = await onTemporal({ bills: 3, worker: false });
  await world.client.workflow.start('owner', {
    ...{ workflowId: `${world.queue}-${OUT}`, taskQueue: `${world.queue}@release-9.9.9-0`, args: [{ strategy: OUT }] },
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  });
  await world.owner().signal('pause', 'sent to the old one');
  const { start } = WorkflowClient.prototype;
  const killing = vi.spyOn(WorkflowClient.prototype, 'start').mockImplementation(async function (...args) {
    await start.apply(this, args);
    throw new Error('killed');
  });
  const killed = await world.kdflow('apply').finally(() => killing.mockRestore());
  expect(killed.stderr).toContain('stopped half way');
  const pauses = async () =>
    (await world.owner().fetchHistory()).events.filter(
      (event) => event.workflowExecutionSignaledEventAttributes?.signalName === 'pause',
    );
  expect(await pauses()).toHaveLength(0);

  await world.ok('apply');
  expect(await pauses()).toHaveLength(1);
  await world.work();
  await until(async () => (await world.status()).paused?.reason === 'sent to the old one');
  await world.ok('resume', OUT);
  await world.ok('apply');
  expect(await pauses()).toHaveLength(1);
});
