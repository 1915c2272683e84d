// The next sync brings everything, with no reconcile, whatever the clocks do and whichever side was restored.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/common';
import { expect, test } from 'vitest';
import { backUp } from '../support/backup.js';
import { OUT, startWorld } from '../support/world.js';

const [MINUTE, DAY] = [60_000, 86_400_000];

test('after MySQL is restored from a backup', async () => {
  const world = await startWorld({ bills: 10 });
  const { galaxy, out } = world;
  await world.job('backfill');
  const restore = await backUp(world);
  out.edit(out.ids()[0], { FNOTE: 'after the backup' });
  // The sync that sees it runs so much later that no look-back covers it.
  galaxy.settings.clockOffsetMs = 60 * MINUTE;
  await world.job('sync');
  await restore();

  await world.job('sync');

  await world.expectEqual();
});

test('a job that is under way when MySQL loses its last commits starts again', async () => {
  const world = await startWorld({ bills: 150, erp: { pageSize: 10, sessions: 1 } });
  await world.job('backfill');
  for (const id of world.out.ids()) world.out.edit(id, { FNOTE: 'changed' });
  let restore;
  world.hooks.beforeActivity = async (name) => {
    if (name === 'fetchBatch') restore ??= await backUp(world);
    if (name !== 'closePass') return;
    world.hooks.beforeActivity = undefined;
    await restore();
  };

  await world.job('sync');

  await world.expectEqual();
});

test("after Kingdee's clock has run a day ahead and been put right", async () => {
  const world = await startWorld({ bills: 10 });
  const { galaxy, out } = world;
  await world.job('backfill');
  galaxy.settings.clockOffsetMs = DAY;
  await world.job('sync');
  galaxy.settings.clockOffsetMs = 0;
  out.edit(out.ids()[0], { FNOTE: 'stamped before the watermark' });

  expect((await world.job('sync')).notes).toEqual([expect.stringContaining('fell back by 1 day')]);

  await world.expectEqual();
  expect(Date.parse((await world.status()).watermark)).toBeLessThan(Date.now() + MINUTE);
  expect((await world.job('sync')).notes).toEqual([]);
});

test("after Kingdee's clock has been put back in the middle of a load", async () => {
  const world = await startWorld({ bills: 150, erp: { pageSize: 10, sessions: 1 }, out: { lookBack: '1s' } });
  const { galaxy, out, hooks } = world;
  async function putBackAndEdit(id) {
    await sleep(1000);
    galaxy.settings.clockOffsetMs = -DAY;
    out.edit(id, { FNOTE: 'stamped before every reading of the clock' });
    await sleep(3000);
  }
  let jump;
  hooks.beforeActivity = async (name) => {
    if (name !== 'fetchBatch') return;
    const [loaded] = await world.sql('SELECT FID FROM transfer_out LIMIT 1');
    if (loaded) await (jump ??= putBackAndEdit(String(loaded.FID)));
  };

  await world.job('backfill');

  expect(jump).toBeDefined();
  await world.expectEqual();
});

test('after a restore that comes between finding a deletion and removing its rows', async () => {
  const world = await startWorld({ bills: 100, erp: { pageSize: 20 } });
  const { out, hooks } = world;
  await world.job('backfill');
  out.delete(out.ids()[5]);
  // The backup is of the slice before the last, so the owner sees that the hub has fallen behind.
  let restore;
  hooks.beforeActivity = async (name, [pass]) => {
    if (restore && name === 'closePass') return ((hooks.beforeActivity = undefined), restore());
    if (pass.title !== 'remove') return;
    restore = await backUp(world);
    throw ApplicationFailure.create({ details: [{ kind: 'Unavailable', message: 'The work was interrupted.' }] });
  };

  await world.job('sync');

  expect(hooks.beforeActivity).toBeUndefined();
  await world.expectEqual();
});

test("a timeZone that contradicts Kingdee's stops the job", async () => {
  const world = await startWorld({ bills: 3, erp: { timeZone: 'UTC' } });

  expect(await world.kdflow('backfill', OUT)).toMatchObject({ code: 1, stderr: expect.stringContaining('timeZone') });
  expect(await world.count()).toBe(0);
});
