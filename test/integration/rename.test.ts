import { expect, onTestFinished, test } from 'vitest';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { startReceiver } from '../../sandbox/receiver.js';
import { holdPagesAfter, onTemporal, OUT, pauseSchedule, rowsServed, startWorld, until } from '../support/world.js';

const data = { STK_TRANSFEROUT: { bills: 6 }, BD_MATERIAL: { bills: 4 } };

/** For each of the hub's tables, how many rows it has of a strategy. */
async function rowsOf(world, name) {
  const tables = await world.sql(
    `SELECT TABLE_NAME AS name FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND COLUMN_NAME = 'strategy'`,
  );
  const counts = {};
  for (const { name: table } of tables.filter(({ name }) => !/_(feed|change)$/.test(name))) {
    const [{ n }] = await world.sql(`SELECT COUNT(*) AS n FROM ${table} WHERE strategy = ?`, [
      `${world.queue}-${name}`,
    ]);
    if (Number(n) > 0) counts[table] = Number(n);
  }
  return counts;
}

test('a renamed mirror and its push keep all their state and reload nothing, also when apply is killed half way', async () => {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.stop());
  const connections = { wms: { type: 'http', url: receiver.url, secret: receiver.secret, callsPerMinute: 60_000 } };
  const named = (mirror, push, more = {}, pushMore = {}) => ({
    [mirror]: { use: OUT, columns: { FNOTE: { type: 'text', length: 20 } }, ...more },
    [push]: { kind: 'push', from: mirror, to: 'wms', columns: { number: 'FBillNo', quantity: 'FQty' }, ...pushMore },
    items: {
      ...{ form: 'BD_MATERIAL', billKey: 'FMATERIALID', billNumber: 'FNumber', table: 'items' },
      columns: { moved: { from: 'FNumber', lookup: { strategy: mirror, match: 'FBillNo', value: 'FID' } } },
    },
  });
  const world = await startWorld({ galaxy: { data }, connections, strategies: named(OUT, 'wms') });
  const { kdflow, ok, sql, out, queue } = world;
  const applying = (strategies) => (world.configure({ strategies }), kdflow('apply'));
  await ok('backfill', '--all');
  const cursor = String(JSON.parse(await ok('changes', OUT)).cursor);
  await ok('pause', 'wms', '--reason', 'stocktaking');
  const unsent = out.create({ header: { FNOTE: 'short' } });
  out.create({ header: { FNOTE: 'a note that is too long for its column' } });
  await kdflow('sync', OUT);
  await ok('pause', OUT, '--reason', 'month end');
  await sql('CREATE TABLE kdflow_of_a_later_version (strategy VARCHAR(128))');
  await sql('INSERT INTO kdflow_of_a_later_version VALUES (?), (?)', [`${queue}-${OUT}`, 'of another queue']);
  const before = {
    rows: await rowsOf(world, OUT),
    status: await world.status(),
    changes: await ok('changes', OUT, '--after', cursor),
    revisions: await sql('SELECT revision FROM kdflow_strategy ORDER BY revision'),
  };
  expect(before.status.openDeadLetters).toBeGreaterThan(0);

  const renamed = named('moves', 'to-wms', { renamedFrom: OUT }, { renamedFrom: 'wms' });
  for (const [strategies, said] of [
    [named('moves', 'wms'), `give moves: renamedFrom: ${OUT}`],
    [named('moves', 'wms', { renamedFrom: 'transfer-ou' }), `give moves: renamedFrom: ${OUT}`],
    [named('moves', 'to-wms', { renamedFrom: OUT }), 'give to-wms: renamedFrom: wms'],
    [named('moves', 'wms', { renamedFrom: 'moves' }), 'its own name'],
    [named('moves', 'wms', { renamedFrom: 'items' }), 'still in the config'],
    [named('moves', 'to-wms', { renamedFrom: 'wms' }), 'It is a mirror, and wms is a push'],
    [named('moves', 'to-wms', { renamedFrom: OUT }, { renamedFrom: OUT }), 'Only one can take over'],
  ]) {
    expect(await applying(strategies)).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  }
  world.configure({ strategies: renamed });
  expect(await ok('apply', '--dry-run')).toContain(`-- Rename ${OUT} to moves`);
  expect(await rowsOf(world, OUT)).toEqual(before.rows);

  await sql(`CREATE TRIGGER stop BEFORE UPDATE ON kdflow_imprint FOR EACH ROW SIGNAL SQLSTATE '45000'`);
  expect((await kdflow('apply')).code).not.toBe(0);
  expect((await kdflow('changes', 'moves', '--after', cursor)).stderr).toContain('moves is being renamed');
  expect((await applying(named(OUT, 'wms'))).stderr).toContain('Its rename to moves is not finished');
  expect((await kdflow('sync', OUT)).stderr).toContain(`${OUT} has been renamed to moves`);
  await sql('DROP TRIGGER stop');

  const served = rowsServed(world);
  expect(await world.reconfigure({ strategies: renamed })).toBe(
    `Finish renaming ${OUT} to moves, with its state\n` + 'Rename wms to to-wms, with its state\n',
  );
  expect(await ok('apply')).toBe('Everything already matches the config.\n');
  expect(await rowsOf(world, 'moves')).toEqual(before.rows);
  expect(await rowsOf(world, OUT)).toEqual({ kdflow_epoch: 1, kdflow_journal: 1, kdflow_journal_end: 1 });
  expect(await sql('SELECT revision FROM kdflow_strategy ORDER BY revision')).toEqual(before.revisions);
  expect(await world.status('moves')).toEqual(JSON.parse(JSON.stringify(before.status).replaceAll(OUT, 'moves')));
  expect(await ok('changes', 'moves', '--after', cursor)).toBe(before.changes);
  const feed = sql('SELECT action FROM kdflow_feed WHERE strategy = ? AND position > ?', [`${queue}-${OUT}`, cursor]);
  await expect(feed).rejects.toThrow('this cursor is too old');
  expect(rowsServed(world)).toBe(served);

  const sent = [];
  receiver.answer = ({ body }) => void sent.push(JSON.parse(body).data);
  await ok('resume', 'to-wms');
  expect(sent.map(({ number }) => number)).toEqual([unsent.number]);
  await ok('sync', 'items');

  await world.reconfigure({ strategies: named(OUT, 'to-wms', { renamedFrom: 'moves' }) });
  expect(await ok('changes', OUT, '--after', cursor)).toBe(before.changes);
});

test('a strategy that gains a second data centre keeps its rows and its state, and its reports go on', async () => {
  const west = await startGalaxy({ data });
  onTestFinished(() => west.stop());
  const connectionTo = ({ url, credentials: { acctId, username, appId, appSecret } }) => {
    return { type: 'galaxy', url, acctId, username, appId, appSecret, callsPerMinute: 60_000 };
  };
  const world = await startWorld({ galaxy: { data }, connections: { west: connectionTo(west) } });
  const { job } = await world.job('backfill');
  const rows = await world.count();
  const counted = await world.count('transfer_out_counted');

  world.configure({ out: { from: ['erp', 'west'] } });
  await world.sql('CREATE TABLE transfer_out_erp (note TEXT)');
  expect(await world.kdflow('apply')).toMatchObject({ code: 2, stderr: expect.stringContaining('That name is taken') });
  await world.sql('DROP TABLE transfer_out_erp');
  const planned = await world.ok('apply', '--dry-run');
  expect(planned).toMatch(/RENAME TABLE `transfer_out` TO `transfer_out_erp`;.*ALTER TABLE `transfer_out_erp`/s);
  expect(planned).not.toContain('CREATE TABLE `transfer_out_erp`');
  expect(await world.sql("SHOW TABLES LIKE 'transfer\\_out\\_erp'")).toEqual([]);

  // It is stopped once while it waits for a reader of the table, and once after it has renamed the table.
  await world.sql("CREATE TRIGGER stop BEFORE UPDATE ON kdflow_imprint FOR EACH ROW SIGNAL SQLSTATE '45000'");
  const reader = await world.db.getConnection();
  await reader.query('START TRANSACTION');
  await reader.query('SELECT 1 FROM transfer_out LIMIT 1');
  const applying = world.kdflow('apply');
  const renaming =
    "SELECT ID FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND INFO LIKE '%/ RENAME%' AND ID <> CONNECTION_ID()";
  onTestFinished(() => reader.destroy());
  const waiting = await Promise.race([applying, until(async () => (await world.sql(renaming))[0])]);
  expect(waiting).toEqual({ ID: expect.anything() });
  await world.sql(`KILL ${waiting.ID}`);
  expect((await applying).stderr).toMatch(/Not made yet:\s+Rename the table transfer_out to transfer_out_erp/);
  await reader.query('COMMIT');
  expect(await world.kdflow('apply')).toMatchObject({ code: 1, stdout: expect.stringContaining('Rename the table') });
  expect([await world.count(), await world.count('transfer_out_counted')]).toEqual([rows, counted]);
  await world.sql('DROP TRIGGER stop');

  await world.reconfigure({});
  expect((await world.runs(`${OUT}-erp`)).at(-1).job).toBe(job);
  expect(await world.sql('SELECT data_centre, COUNT(*) AS n FROM transfer_out GROUP BY 1')).toEqual([
    { data_centre: 'erp', n: String(rows) },
  ]);
  expect(await world.count('transfer_out_counted')).toBe(await world.count('transfer_out_erp_counted'));
  expect(await world.ok('backfill', '--all')).toContain('1 skipped, 1 done');

  await world.reconfigure({ connections: { chengdu: connectionTo(west) }, out: { from: ['erp', 'chengdu'] } });
  expect(await world.ok('verify', OUT)).toContain('2 equal');

  world.configure({ out: { from: 'erp' } });
  expect((await world.kdflow('apply')).stderr).toContain('write: from: [erp]');
});

test('a rename takes over a running backfill and paused schedules, and a worker with the old config writes no more', async () => {
  const keys = { use: OUT, schedule: '0 3 1 1 *', reconcile: 'manual' };
  const world = await onTemporal({ bills: 30, erp: { pageSize: 20, sessions: 1 }, strategies: { [OUT]: keys } });
  const schedule = (name) => world.client.schedule.getHandle(`${world.queue}-${name}-sync`);
  await pauseSchedule(schedule(OUT));
  const held = holdPagesAfter(world, 2);
  await world.ok('backfill', OUT, '--detach');
  await until(() => held.reached > 0);
  const [{ id }] = (await world.status()).jobs;

  world.configure({ strategies: { moves: { ...keys, renamedFrom: OUT } } });
  await world.ok('apply');
  const rows = await world.count();
  held.open();
  await until(async () => (await world.status('moves')).jobs[0]?.retrying?.fault === 'Outdated');
  expect(await world.count()).toBe(rows);
  expect((await world.owner().describe()).status.name).toBe('TERMINATED');
  expect((await schedule('moves').describe()).state.paused).toBe(true);
  await expect(schedule(OUT).describe()).rejects.toThrow(/not found/i);

  // With no worker, a pause waits in the old owner's history, and goes to the new one.
  await world.stopWorkers();
  await world.ok('pause', 'moves', '--reason', 'not taken in yet');
  await world.reconfigure({ strategies: { again: { ...keys, renamedFrom: 'moves' } } });
  await until(async () => (await world.status('again')).paused?.reason === 'not taken in yet');
  await world.ok('resume', 'again');
  // It is live a moment before its owner logs the run.
  await until(async () => (await world.runs('again')).length > 0);
  expect((await world.runs('again')).at(-1)).toMatchObject({ job: id, kind: 'backfill', outcome: 'done' });
  await world.expectEqual('again');
});
