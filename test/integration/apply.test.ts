import { expect, test } from 'vitest';
import { OUT, pauseSchedule, onTemporal, startWorld, until } from '../support/world.js';

test("apply creates, updates and removes its own schedules, and touches no one else's", async () => {
  const strategies = {
    [OUT]: { use: OUT, schedule: '0 3 1 1 *', reconcile: 'manual' },
    alive: { use: 'keep-alive', schedule: '0 4 1 1 *' },
  };
  const world = await onTemporal({ strategies, apply: false, worker: false });
  const { queue, client } = world;
  const handle = (name) => client.schedule.getHandle(`${queue}-${name}`);
  expect(await world.ok('apply', '--dry-run')).toMatch(/schedule.*0 3 1 1 \*/);
  await expect(world.owner().describe()).rejects.toThrow(/not found/);
  await expect(handle(`${OUT}-sync`).describe()).rejects.toThrow(/not found/);
  await world.ok('apply');
  const foreign = await client.schedule.create({
    scheduleId: `${queue}-${OUT}-reconcile-all`,
    spec: {},
    action: { type: 'startWorkflow', workflowType: 'theirs', taskQueue: queue },
  });
  await world.sql('INSERT INTO transfer_out (id, FID) VALUES (1, 1)');
  const [{ TABLE_COLLATION }] = await world.sql(
    `SELECT TABLE_COLLATION FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'transfer_out'`,
  );
  expect(TABLE_COLLATION).toMatch(/^utf8mb4/);
  expect(await world.ok('apply')).toBe('Everything already matches the config.\n');
  await pauseSchedule(handle(`${OUT}-sync`));

  world.configure({ strategies: { [OUT]: { ...strategies[OUT], schedule: '30 5 1 1 *' } } });
  expect(await world.ok('apply')).toContain(`Update the schedule ${queue}-${OUT}-sync: 30 5 1 1 * (Asia/Shanghai)`);
  const nextRun = async () => (await handle(`${OUT}-sync`).describe()).info.nextActionTimes[0].toISOString();
  await expect.poll(nextRun, { timeout: 60_000 }).toMatch(/-12-31T21:30:00/);
  expect((await handle(`${OUT}-sync`).describe()).state.paused).toBe(true);
  await expect(handle('alive-sync').describe()).rejects.toThrow(/not found/i);
  expect((await world.owner('alive').describe()).status.name).toBe('TERMINATED');

  world.configure({ strategies: { [OUT]: { ...strategies[OUT], reconcile: 'nightly' } } });
  expect(await world.kdflow('apply')).toMatchObject({ code: 2, stderr: expect.stringContaining('did not make it') });

  world.configure({ strategies: {} });
  await world.ok('apply');
  await expect(handle(`${OUT}-sync`).describe()).rejects.toThrow(/not found/i);
  expect((await foreign.describe()).action.workflowType).toBe('theirs');
  expect(await world.count()).toBe(1);
  await foreign.delete();
});

test('a new column is filled unasked, a removed one stays, and a changed filter brings the table in line', async () => {
  const world = await startWorld({ bills: 30 });
  await world.job('backfill');
  await world.moveToTemporal();
  const before = await world.sql('SELECT id, FBizType FROM transfer_out ORDER BY id');
  const reloads = async () =>
    (await world.runs()).filter(({ kind, outcome }) => kind === 'reconcile' && outcome === 'done').length;

  const columns = { keeper: 'FSTOCKERID.FName', FBizType: null };
  world.configure({ out: { columns } });
  expect(await world.ok('apply')).toContain('It reloads by itself');
  const sync = world.kdflow('sync', OUT);
  await until(async () => (await world.status()).jobs.filter(({ retrying }) => retrying).length === 2);
  expect(JSON.stringify((await world.status()).jobs)).toContain('differs from the one that was applied');
  await world.ok('status', '--check');

  await world.reconfigure({});
  expect((await sync).code).toBe(0);
  await until(async () => (await reloads()) === 1);
  await world.expectEqual();
  expect(await world.sql('SELECT id, FBizType FROM transfer_out ORDER BY id')).toEqual(before);
  expect(Object.keys((await world.sql('SELECT * FROM transfer_out_counted LIMIT 1'))[0])).toContain('keeper');
  expect((await world.status()).failing).toBeUndefined();

  await world.reconfigure({ out: { columns, filter: "FDocumentStatus = 'C'" } }, '--allow-deletes');
  await until(async () => (await reloads()) === 2);
  await world.expectEqual(OUT, (row) => row.FDocumentStatus === 'C');
  expect(await world.count()).toBeLessThan(before.length);
});

test('a wider type is applied, and a narrower one or another key is refused with the way forward', async () => {
  const world = await startWorld({ worker: false });
  const typeOf = async (name) => (await world.sql('SHOW COLUMNS FROM transfer_out LIKE ?', [name]))[0].Type;
  const apply = (out) => (world.configure({ out }), world.kdflow('apply'));

  const narrower = await apply({ columns: { FQty: { scale: 2 }, extra: 'FSTOCKERID.FName' } });
  expect(narrower.code).toBe(2);
  expect(narrower.stderr).toMatch(/FQty.*DECIMAL\(38,10\) to DECIMAL\(38,2\).*could lose data.*ALTER TABLE/);
  expect(await world.sql(`SHOW COLUMNS FROM transfer_out LIKE 'extra'`)).toEqual([]);

  const otherKey = await apply({ lineKey: null, uniqueKeys: null });
  expect(otherKey.code).toBe(2);
  expect(otherKey.stderr).toMatch(/keyed by FID and FSTKTRSOUTENTRY_FEntryID.*new `table`/);

  expect((await apply({ columns: { FBillNo: { length: 200 } } })).code).toBe(0);
  expect(await typeOf('FBillNo')).toBe('varchar(200)');
  expect(await typeOf('FQty')).toBe('decimal(38,10)');
});

test('a job on a missing table, or before apply, fails at once with the fix; apply then rebuilds the table', async () => {
  const world = await onTemporal({ bills: 5, apply: false });
  expect(await world.kdflow('backfill', OUT)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('kdflow apply'),
  });
  await world.ok('apply');
  await world.job('backfill');

  await world.sql('DROP TABLE transfer_out');
  expect(await world.kdflow('sync', OUT)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/does not exist.*kdflow apply/),
  });

  await world.ok('apply');
  await until(async () => (await world.compare()).differences.length === 0);
});
