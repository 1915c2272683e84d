// What can happen to a copy, to its hub and to its worker. Each is noticed and put right with no person.
import { expect, test } from 'vitest';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { requireApplied } from '../../activities/hub/strategies.js';
import { tidyHub } from '../../activities/hub/upkeep.js';
import { passContext } from '../../activities/pipeline/context.js';
import { loadConfig } from '../../strategies/load/index.js';
import { backUp } from '../support/backup.js';
import { COPY, startCopy } from '../support/copy.js';
import { afterFetches } from '../support/direct.js';
import { onPostgres } from '../support/postgres-database.js';
import { gate, OUT, until } from '../support/world.js';

const withSystems = ({ file, env }, work) => withLocalSystems(loadConfig(file, env), work);
const isRetrying = (world) => until(async () => (await world.status(COPY)).jobs.some((job) => job.retrying));

/** More than the guard would let go. */
async function deleteMost({ world }) {
  for (const id of world.out.ids().slice(0, 14)) world.out.delete(id);
  world.out.edit(world.out.ids()[0], { FNOTE: 'newer' });
  world.out.create();
  await world.job('sync', '--allow-deletes');
}

test('a copy that was emptied, edited, dropped or restored is put right by the next sync', async () => {
  const copy = await startCopy();
  const { world, bi } = copy;
  await copy.goLive();
  await bi.sql('CREATE TABLE backup AS TABLE transfer_out; CREATE TABLE fences AS TABLE kdflow_copy');
  await deleteMost(copy);
  await copy.idle();

  for (const damage of [
    'TRUNCATE transfer_out',
    'UPDATE transfer_out SET fqty = fqty + 1 WHERE id = (SELECT max(id) FROM transfer_out)',
    'TRUNCATE transfer_out, kdflow_copy; INSERT INTO transfer_out TABLE backup; INSERT INTO kdflow_copy TABLE fences',
    'ALTER TABLE transfer_out DROP COLUMN fbillno',
    'DROP TABLE transfer_out, kdflow_copy',
  ]) {
    await bi.sql(damage);
    await copy.job('sync');
    expect(await copy.differences(), damage).toEqual([]);
    expect((await copy.job('sync')).counts.read, damage).toBeUndefined();
  }
  expect(world.notices.filter(({ event }) => event === 'copy-changed')).toHaveLength(4);
  await world.ok('status', '--check');
});

test('a copy that is down holds up nothing, and catches up although the journal has expired', async () => {
  const copy = await startCopy();
  const { world, bi } = copy;
  await copy.goLive();
  const admin = (sql) => onPostgres(`${world.servers.postgres}/postgres`, sql);
  const [{ pid }] = await bi.sql('SELECT pg_backend_pid() AS pid');
  await admin(`ALTER DATABASE ${bi.name} ALLOW_CONNECTIONS false`);
  await admin(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${bi.name}' AND pid <> ${pid}`);

  await deleteMost(copy);
  await isRetrying(world);
  await world.expectEqual();
  expect(await world.ok('apply')).toContain(`Leave ${COPY}'s table to its next job`);
  await world.sql('UPDATE kdflow_journal SET seen_at = seen_at - INTERVAL 500 DAY');
  await withSystems(world, ({ hub, config }) => tidyHub(hub, config));
  expect(await world.count('kdflow_change')).toBe(0);

  await admin(`ALTER DATABASE ${bi.name} ALLOW_CONNECTIONS true`);
  await copy.idle();
  await copy.expectEqual();
  await world.ok('status', '--check');
});

test('a copy that goes back to how it was before a write that the hub never heard of is put right', async () => {
  const copy = await startCopy();
  const { world, bi } = copy;
  /** The copy commits and the hub does not. So the second attempt finds nothing to write. */
  async function unheard(job) {
    await world.sql(`CREATE TRIGGER unheard BEFORE UPDATE ON kdflow_batch FOR EACH ROW
      IF NEW.counts RLIKE '"written": ?[1-9]' AND NEW.strategy LIKE '%${COPY}'
      THEN SIGNAL SQLSTATE '40001' SET MYSQL_ERRNO = 1213; END IF`);
    await job();
    await world.sql('DROP TRIGGER unheard');
    await copy.expectEqual();
  }

  await unheard(copy.goLive);
  await bi.sql('TRUNCATE transfer_out');
  await copy.job('sync');
  await copy.expectEqual();

  await bi.sql('CREATE TABLE fences AS TABLE kdflow_copy');
  const { id } = world.out.create();
  await unheard(copy.syncMirror);
  // As a restore of its files leaves it: the other rows keep their versions.
  await bi.sql(
    `DELETE FROM transfer_out WHERE fid = ${id}; TRUNCATE kdflow_copy; INSERT INTO kdflow_copy TABLE fences`,
  );
  await copy.job('sync');
  await copy.expectEqual();
  expect((await copy.job('sync')).counts.read).toBeUndefined();
});

test('a hub from before the load of a copy leaves no bill there with a line that it has lost', async () => {
  const copy = await startCopy({ bills: 3 });
  const { world } = copy;
  const { id, lineIds } = world.out.create({ status: 'A', lines: 3 });
  await world.job('backfill');
  const restore = await backUp(world);
  await world.job('sync');
  await copy.job('backfill');
  await restore();
  world.out.removeLines(id, [lineIds[0]]);
  await world.job('sync');

  let afterWrite;
  world.hooks.beforeActivity = async (name, [pass]) => {
    if (name === 'closePass' && pass.title === 'send') afterWrite ??= await copy.differences();
  };
  await copy.job('backfill');
  expect(afterWrite).toEqual([]);
});

test('a hub from before the load of a copy takes the bills that nobody remembers out of it', async () => {
  const copy = await startCopy({ bills: 3 });
  const { world } = copy;
  await world.job('backfill');
  const restore = await backUp(world);
  const forgotten = Array.from({ length: 12 }, () => world.out.create());
  await world.job('sync');
  await copy.job('backfill');
  await restore();
  for (const { id } of forgotten) world.out.delete(id);

  await copy.job('backfill');

  await copy.expectEqual();
});

test('after a restored hub, the copy is not taken back, and loses the bills that nobody remembers', async () => {
  const copy = await startCopy({ bills: 3 });
  const { world } = copy;
  await copy.goLive();
  const restore = await backUp(world);
  const forgotten = Array.from({ length: 12 }, () => world.out.create());
  world.out.edit(world.out.ids()[0], { FNOTE: 'after the backup' });
  await copy.syncMirror();
  await restore();
  await world.ok('pause', OUT);

  const waiting = copy.job('sync');
  await isRetrying(world);
  await copy.expectEqual();
  for (const { id } of forgotten) world.out.delete(id);
  await world.ok('resume', OUT);
  await waiting;
  await copy.idle();
  await copy.expectEqual();
  await world.ok('status', '--check');
});

test('a copy that finds the hub restored has its mirror sync, and does not wait for its schedule', async () => {
  const copy = await startCopy({ bills: 3 });
  const { world } = copy;
  await copy.goLive();
  const restore = await backUp(world);
  await copy.job('sync');
  await restore();
  world.out.create();

  await copy.job('sync');

  await copy.expectEqual();
});

test('a reconcile of the restored mirror ends the wait of its copy, as a sync does', async () => {
  const copy = await startCopy({ bills: 3 });
  const { world } = copy;
  await copy.goLive();
  const restore = await backUp(world);
  await world.job('sync');
  await restore();
  world.out.create();

  await world.job('reconcile');
  await copy.job('sync');

  await copy.expectEqual();
});

test('a write that reached the copy, but not the hub, is made up for', async () => {
  const copy = await startCopy({ bills: 3 });
  const { world } = copy;
  await copy.goLive();
  await world.sql(`CREATE TRIGGER crash BEFORE UPDATE ON kdflow_batch FOR EACH ROW
    IF NEW.counts IS NOT NULL AND NEW.strategy LIKE '%${COPY}' THEN SIGNAL SQLSTATE '45000'; END IF`);
  const bill = world.out.create();
  await copy.syncMirror();
  await copy.expectEqual();
  await world.sql('DROP TRIGGER crash');
  world.out.delete(bill.id);
  await copy.syncMirror();
  await copy.expectEqual();
  expect((await copy.job('sync')).counts.read).toBeUndefined();
});

test('a backfill that is stopped goes on from its last batch, and a large copy is not read whole for each change', async () => {
  const copy = await startCopy({ galaxy: { data: { STK_TRANSFEROUT: { lines: 21_000 } } } });
  const { world, bi } = copy;
  await world.job('backfill');
  world.hooks.shouldStop = afterFetches(1);
  await copy.attempt('backfill');
  const [{ count }] = await bi.sql('SELECT count(*) FROM transfer_out');
  expect(Number(count)).toSatisfy((rows) => rows > 0 && rows < 21_000);

  const fetched = [];
  world.hooks.shouldStop = undefined;
  world.hooks.beforeActivity = (name, [, , portion]) => name === 'fetchBatch' && fetched.push(portion.after);
  expect((await copy.job('backfill')).counts).toMatchObject({ read: 21_000, written: 21_000 });
  expect(fetched).not.toContain(undefined);

  await bi.sql('DELETE FROM transfer_out WHERE id = (SELECT min(id) FROM transfer_out)');
  const bill = world.out.create();
  await copy.syncMirror();
  expect((await world.runs(COPY))[0].counts.read).toBe(bill.lineIds.length);
  expect((await copy.job('sync')).counts.written).toBe(1);
  await copy.expectEqual();
});

test.each(['before it takes the fence', 'before it writes', 'before it commits'])(
  'a worker that freezes %s undoes nothing when it wakes',
  async (moment) => {
    const copy = await startCopy({ bills: 0 });
    const { world } = copy;
    const bill = world.out.create({ lines: [{ FQty: '1' }] });
    const setQuantity = (FQty) => (world.out.editLine(bill.id, bill.lineIds[0], { FQty }), world.job('sync'));
    await copy.goLive();
    await world.ok('pause', COPY);
    await setQuantity('2');

    await withSystems(world, async (systems) => {
      const db = await systems.copyDatabase('bi');
      const [frozen, woken] = [gate(), gate()];
      const freeze = async (now) => now === moment && (frozen.open(), await woken.wait());
      const freezing = {
        ...db,
        async transaction(work, options) {
          if (!options?.writes) return db.transaction(work, options);
          await freeze('before it writes');
          const update = (tx) => async (table, rows) => (await tx.update(table, rows), freeze('before it commits'));
          return db.transaction((tx) => work({ ...tx, update: update(tx) }), options);
        },
      };
      const { id } = await requireApplied(systems.hub, systems.config, COPY);
      const [{ epoch }] = await world.sql('SELECT epoch FROM kdflow_epoch WHERE strategy = ?', [id]);
      const pass = {
        strategy: COPY,
        epoch: Number(epoch),
        step: 0,
        job: 'frozen',
        round: 0,
        request: { kind: 'sync' },
      };
      const context = await passContext(
        { ...systems, copyDatabase: async () => freezing },
        pass,
        new AbortController().signal,
      );
      let session;
      const late = context.withTarget(async (target, tx) => {
        [[session]] = await tx.arrays('SELECT CONNECTION_ID()');
        for await (const page of context.source.read({ keys: [bill.id] }, {}).pages) {
          await freeze('before it takes the fence');
          await target.write(await target.map(page));
        }
      });
      const ended = late.then(
        () => 'wrote',
        () => 'failed',
      );

      await frozen.wait();
      // As MySQL does with a session that is silent.
      await world.sql(`KILL ${session}`);
      await setQuantity('3');
      await world.ok('resume', COPY);
      await copy.job('sync');
      await copy.expectEqual();
      woken.open();
      expect(await ended).toBe('failed');
    });
    await copy.expectEqual();
  },
);

test("a copy keeps its state when it is renamed or put in a list, and another config's table is refused", async () => {
  const copy = await startCopy({ bills: 3 });
  const { world, connections } = copy;
  await copy.goLive();
  const everything = { kind: 'copy', from: 'all', to: 'bi' };
  await world.reconfigure({ strategies: { [OUT]: { use: OUT }, everything } });
  expect((await world.ok('sync', `everything-${OUT}`, '--json')).counts.read).toBeUndefined();

  const other = await startCopy({ apply: false, worker: false, url: () => connections.bi.url });
  expect((await other.world.kdflow('apply')).stderr).toContain(
    `is filled by a config on the task queue ${world.queue}`,
  );
});
