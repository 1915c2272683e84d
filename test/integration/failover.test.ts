// MySQL fails over to a replica that is a few activities behind.
import { ApplicationFailure } from '@temporalio/common';
import { expect, test } from 'vitest';
import { backUp } from '../support/backup.js';
import { OUT, startWorld } from '../support/world.js';

/** Takes back what the first such activity writes. Returns whether that has happened. */
function loseWritesOf(world, activity: string, title: string) {
  let isLost = false;
  world.hooks.beforeActivity = async (name, [pass]) => {
    if (name !== activity || pass.title !== title) return;
    const restore = await backUp(world);
    world.hooks.beforeActivity = async () => {
      [world.hooks.beforeActivity, isLost] = [undefined, true];
      await restore();
    };
  };
  return () => isLost;
}

test('a sync does not fail for a field that is back, when the note that it was lost comes back too', async () => {
  const world = await startWorld({ bills: 5 });
  await world.job('backfill');
  world.out.hideFields(['FBaseQty']);
  expect((await world.kdflow('sync', OUT)).stderr).toContain('FBaseQty');
  world.out.hideFields([]);
  world.out.edit(world.out.ids()[0], { FNOTE: 'changed' });
  const isLost = loseWritesOf(world, 'openPass', 'catch up');

  await world.job('sync');

  expect(isLost()).toBe(true);
  await world.expectEqual();
});

test('a reconcile that has lost its suspects finds them again', async () => {
  const world = await startWorld({ bills: 5 });
  await world.job('backfill');
  world.out.delete(world.out.ids()[0]);
  const isLost = loseWritesOf(world, 'closePass', 'compare');

  await world.job('reconcile');

  expect(isLost()).toBe(true);
  await world.expectEqual();
});

test('a sync that has lost the keys that it read reads them again', async () => {
  const world = await startWorld({ bills: 5 });
  await world.job('backfill');
  await world.sql('DELETE FROM transfer_out WHERE FID = ?', [world.out.ids()[0]]);
  const isLost = loseWritesOf(world, 'fetchBatch', 'read the keys');

  await world.job('sync');

  expect(isLost()).toBe(true);
  await world.expectEqual();
});

test('a sync hears of the rows that it has lost, although the answer that first said so is lost too', async () => {
  const world = await startWorld({ bills: 5 });
  await world.job('backfill');
  world.out.edit(world.out.ids()[1], { FNOTE: 'in the journal' });
  await world.job('sync');
  world.out.edit(world.out.ids()[0], { FNOTE: 'changed' });
  let restore;
  world.hooks.twice = 'brief';
  world.hooks.beforeActivity = async (name, [pass]) => {
    if (name === 'writeBatch') restore = await backUp(world);
    if (pass.title !== 'read the keys') return;
    world.hooks.beforeActivity = undefined;
    await restore();
    throw ApplicationFailure.create({ details: [{ kind: 'Unavailable', message: 'MySQL is failing over.' }] });
  };

  await world.job('sync');

  expect(world.hooks.beforeActivity).toBeUndefined();
  expect(await world.sql(`SELECT cause FROM kdflow_journal WHERE cause = 'restored'`)).toHaveLength(1);
  await world.expectEqual();
});

test('no epoch is given out twice, even if the hub is restored and the owner forgets', async () => {
  const world = await startWorld({ bills: 5 });
  await world.job('backfill');
  // As after a clock that was far ahead.
  await world.sql('UPDATE kdflow_epoch SET epoch = epoch + 1e13');
  const restore = await backUp(world);
  async function epochsOfSync() {
    const epochs = new Set();
    world.hooks.beforeActivity = (name, [pass]) => void (name === 'closePass' && epochs.add(pass.epoch));
    await world.job('sync');
    return [...epochs];
  }

  const before = await epochsOfSync();
  await restore();
  world.loseOwners();

  const after = await epochsOfSync();
  expect(new Set([...before, ...after]).size).toBe(before.length + after.length);
});

test('a sync that has lost what it was to search for counts again', async () => {
  const world = await startWorld({ bills: 100, erp: { pageSize: 20 } });
  await world.job('backfill');
  world.out.delete(world.out.ids()[0]);
  const isLost = loseWritesOf(world, 'closePass', 'catch up');

  await world.job('sync');

  expect(isLost()).toBe(true);
  await world.expectEqual();
});
