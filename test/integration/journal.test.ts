// The journal, and its feed. KDFLOW_PROPERTY_RUNS and KDFLOW_PROPERTY_SEED are as in random-changes.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { traceBill } from '../../activities/journal/trace/index.js';
import { appendChanges } from '../../activities/journal/store.js';
import { tidyHub } from '../../activities/hub/upkeep.js';
import { ALL_CHANGES } from '../../sandbox/galaxy/index.js';
import { loadConfig } from '../../strategies/load/index.js';
import { plain, tableOf } from '../support/journal.js';
import { gate, OUT, startWorld, until } from '../support/world.js';

const DAY = 86_400_000;
const numRuns = Number(process.env.KDFLOW_PROPERTY_RUNS ?? 2);
const seed = Number(process.env.KDFLOW_PROPERTY_SEED ?? 1);

const feed = async (world, after, ...flags) =>
  JSON.parse(await world.ok('changes', OUT, ...(after === undefined ? [] : ['--after', String(after)]), ...flags));
const entries = (world) => world.sql('SELECT * FROM kdflow_change ORDER BY position');
const withSystems = (world, work) => withLocalSystems(loadConfig(world.file, world.env), work);

function replay(rows, changes) {
  for (const change of changes) {
    if (change.action === 'removed') delete rows[change.rowKey];
    else rows[change.rowKey] = { ...rows[change.rowKey], ...change.new };
  }
}

test(
  'the journal over a snapshot gives the table, and as-of gives each earlier state',
  { timeout: numRuns * 120_000 },
  async () => {
    const change = fc.constantFrom(...ALL_CHANGES.filter((kind) => kind !== 'forbid' && kind !== 'enable'));
    const round = fc.record({
      kinds: fc.array(change, { minLength: 5, maxLength: 20 }),
      job: fc.constantFrom('sync', 'reconcile'),
    });
    const history = fc.record({
      tenant: fc.integer({ min: 1, max: 1_000_000 }),
      rounds: fc.array(round, { minLength: 4, maxLength: 6 }),
    });
    const property = fc.asyncProperty(history, async ({ tenant, rounds }) => {
      const world = await startWorld({
        bills: 40,
        galaxy: { seed: tenant },
        out: { filter: "FDocumentStatus <> 'D'" },
      });
      const { out, galaxy } = world;
      const [wavers, returns] = [1, 2].map(() => out.create({ status: 'C', lines: [{ FQty: '10' }, {}] }));
      await world.job('backfill');
      let { cursor } = await feed(world);
      const copy = await tableOf(world);
      const states = [];

      for (const [index, { kinds, job }] of rounds.entries()) {
        await sleep(5);
        states.push({ at: Date.now(), rows: await tableOf(world) });
        await sleep(5);
        for (const kind of kinds) galaxy.churn({ kinds: [kind] });
        // A to B to A, and a bill that leaves and comes back, unless chance has deleted them.
        const has = ({ id }, line?) => out.ids().includes(id) && (!line || out.bill(id).lineIds.includes(line));
        if (has(wavers, wavers.lineIds[0]))
          out.editLine(wavers.id, wavers.lineIds[0], { FQty: index % 2 ? '10' : '12' });
        if (has(returns)) out[index % 2 ? 'audit' : 'unaudit'](returns.id);
        await world.job(job, '--allow-deletes');

        for (let more = true; more;) {
          const page = await feed(world, cursor, '--limit', '50');
          replay(copy, page.changes);
          ({ cursor, more } = page);
        }
        expect(copy).toEqual(await tableOf(world));
      }

      const changed = [...new Set((await entries(world)).map(({ bill }) => bill))];
      expect(changed.length).toBeGreaterThan(2);
      await withSystems(world, async (systems) => {
        for (const { at, rows } of states) {
          for (const bill of changed) {
            const { bills } = await traceBill(systems, systems.config.strategies[OUT], bill, { asOf: at });
            expect(bills[0].rows).toEqual(Object.values(rows).filter(({ FID }) => FID === bill));
          }
        }
      });
      await world.close();
    });
    await fc.assert(property, { seed, numRuns, endOnFailure: true });
  },
);

test('an entry has both values, the job and both times; a load, a new column and a retried batch add none', async () => {
  const world = await startWorld({ bills: 20 });
  const bill = world.out.create({ stamp: world.galaxy.now(-DAY), lines: [{ FQty: '10' }] });
  await world.job('backfill');
  await world.reconfigure({ out: { columns: { again: 'FBillNo' } } });
  expect(await world.sql('SELECT id FROM transfer_out WHERE again IS NULL')).toEqual([]);
  await world.reconfigure({ out: { table: 'moved' } });
  await world.expectEqual();
  expect(await entries(world)).toEqual([]);

  const stamp = world.galaxy.now(-60_000).slice(0, 19);
  world.out.editLine(bill.id, bill.lineIds[0], { FQty: '12.50' }, stamp);
  world.hooks.twice = 'writeBatch';
  const began = Date.now();
  const { job } = await world.job('sync');

  const [entry, ...others] = await entries(world);
  expect(others).toEqual([]);
  expect(entry).toMatchObject({
    job,
    bill: bill.id,
    bill_number: bill.number,
    row_key: bill.lineIds[0],
    action: 'changed',
    cause: 'kingdee',
    changed_at: stamp.replace('T', ' '),
  });
  expect([JSON.parse(entry.old_values).FQty, JSON.parse(entry.new_values)]).toEqual([
    '10',
    { FQty: '12.5', FModifyDate: entry.changed_at },
  ]);
  expect(Date.parse(`${entry.seen_at}Z`)).toBeGreaterThanOrEqual(began - 1000);
});

test('a change whose entry cannot be written is not made, and its retry makes both', async () => {
  const world = await startWorld({ bills: 5 });
  await world.job('backfill');
  world.out.edit(world.out.ids()[0], { FNOTE: 'changed' });
  await world.sql(
    "CREATE TRIGGER full_disk BEFORE INSERT ON kdflow_journal FOR EACH ROW SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114",
  );
  let changedAfterIt;
  world.hooks.beforeActivity = (name) => {
    if (name !== 'writeBatch') return;
    world.hooks.beforeActivity = async () => {
      world.hooks.beforeActivity = undefined;
      changedAfterIt = await world.sql("SELECT id FROM transfer_out WHERE FNOTE = 'changed'");
      await world.sql('DROP TRIGGER full_disk');
    };
  };

  const { job } = await world.job('sync');

  expect(changedAfterIt).toEqual([]);
  expect(await world.sql('SELECT 1 FROM kdflow_journal WHERE job = ?', [job])).not.toEqual([]);
  await world.expectEqual();
});

test('an edit in MySQL is told from a change in Kingdee, also one that moves no date, and both in one row', async () => {
  const world = await startWorld({ bills: 30 });
  const { out, sql } = world;
  const [edited, undated, mixed, clash, lost, gone] = Array.from({ length: 6 }, () =>
    out.create({ stamp: world.galaxy.now(-90 * DAY), header: { FNOTE: 'a' }, lines: [{ FQty: '1' }] }),
  );
  await world.job('backfill');
  await sql('UPDATE transfer_out SET FQty = 99 WHERE FID IN (?)', [[edited.id, mixed.id, clash.id]]);
  await sql('DELETE FROM transfer_out WHERE FID IN (?)', [[lost.id, gone.id]]);
  for (const { id } of [undated, mixed]) out.edit(id, { FNOTE: 'b' }, null);
  out.editLine(clash.id, clash.lineIds[0], { FQty: '2' }, null);
  out.delete(gone.id);
  await world.job('verify').catch(() => undefined);
  await world.job('reconcile');

  const told = (await entries(world)).map(({ bill, action, cause, new_values }) => [
    bill,
    cause,
    action === 'changed' ? new_values : action,
  ]);
  expect(told.toSorted(([a], [b]) => a - b)).toEqual([
    [edited.id, 'repair', '{"FQty":"1"}'],
    [undated.id, 'kingdee', '{"FNOTE":"b"}'],
    [mixed.id, 'repair', '{"FQty":"1"}'],
    [mixed.id, 'kingdee', '{"FNOTE":"b"}'],
    [clash.id, 'both', '{"FQty":"2"}'],
    [lost.id, 'repair', 'added'],
    [gone.id, 'both', 'removed'],
  ]);
});

test('a reader skips nothing when the transaction that began first commits last', async () => {
  const world = await startWorld({ bills: 1 });
  await world.job('backfill');
  const { cursor } = await feed(world);
  const change = (bill) => ({
    bill,
    billNumber: null,
    rowKey: bill,
    action: 'added',
    cause: 'kingdee',
    old: null,
    new: {},
    changedAt: null,
  });
  const id = `${world.queue}-${OUT}`;

  await withSystems(world, async ({ hub }) => {
    const slow = gate();
    const first = hub.transaction((tx) => appendChanges(tx, id, 'a', [change('slow')]).then(slow.wait));
    await until(() => slow.reached);
    const second = hub.transaction((tx) => appendChanges(tx, id, 'b', [change('quick')]));
    await Promise.race([second, sleep(500)]);
    const early = await feed(world, cursor);
    slow.open();
    await Promise.all([first, second]);
    const late = await feed(world, early.cursor);
    expect([...early.changes, ...late.changes].map(({ bill }) => bill)).toEqual(['slow', 'quick']);
  });
});

test("the manual's SQL reader keeps up with ranges that are written in parallel", async () => {
  const world = await startWorld({ bills: 1200, erp: { pageSize: 50 } });
  const [start, poll] = [
    ...readFileSync('docs/analysts/journal.md', 'utf8').matchAll(/```sql\n([^`]*kdflow_(?:journal_end|feed)[^`]*)```/g),
  ].map(([, sql]) => sql.replaceAll("'kdflow-", `'${world.queue}-`));
  await world.job('backfill');
  const reader = await world.db.getConnection();
  const results = [];
  for (const statement of start.split(';').slice(0, -1)) results.push((await reader.query(statement))[0]);
  reader.release();
  const [[{ position }], snapshot] = results.filter(Array.isArray);
  const copy = Object.fromEntries(snapshot.map((row) => [row.id, plain(row)]));
  let cursor = position;
  async function catchUp() {
    const rows = await world.sql(poll.replace('@cursor', cursor));
    replay(
      copy,
      rows.map((row) => ({ action: row.action, rowKey: row.row_key, new: JSON.parse(row.new_values) })),
    );
    cursor = rows.at(-1)?.position ?? cursor;
    return rows.length;
  }

  for (const id of world.out.ids()) world.out.edit(id, { FNOTE: `note ${id}` }, null);
  let done = false;
  const job = world.job('replay', '--days', '1000').finally(() => (done = true));
  while (!done) await catchUp();
  await job;
  while ((await catchUp()) > 0);
  await world.expectEqual();
  expect(copy).toEqual(await tableOf(world));
});

test('a cursor from before the retention, a first load or a spell with no journal is an error, in SQL too', async () => {
  const world = await startWorld({ bills: 5 });
  const tooOld = async (cursor) => {
    expect(await world.kdflow('changes', OUT, '--after', String(cursor))).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('too old'),
    });
    await expect(world.sql('SELECT * FROM kdflow_feed WHERE position > ? ORDER BY position', [cursor])).rejects.toThrow(
      'cursor is too old',
    );
  };
  const edit = async (FNOTE) => (
    world.out.edit(world.out.ids()[0], { FNOTE }),
    await world.job('sync'),
    (await feed(world)).cursor
  );
  await world.job('backfill');
  await tooOld(0);

  const [first, second] = [await edit('one'), await edit('two'), await edit('three')];
  await world.sql('UPDATE kdflow_journal SET seen_at = seen_at - INTERVAL 401 DAY WHERE position <= ?', [second]);
  await world.sql('UPDATE kdflow_journal SET seen_at = seen_at - INTERVAL 399 DAY WHERE position > ?', [second]);
  await withSystems(world, ({ hub, config }) => tidyHub(hub, config));
  await tooOld(first);
  const kept = await feed(world, second);
  expect(new Set(kept.changes.map((change) => change.new.FNOTE))).toEqual(new Set(['three']));
  expect((await world.kdflow('changes', OUT, '--after', String(kept.cursor + 1))).stderr).toContain('has not reached');

  await world.reconfigure({ out: { journal: false } });
  world.out.edit(world.out.ids()[0], { FNOTE: 'unseen' });
  await world.job('sync');
  await world.reconfigure({ out: {} });
  await tooOld(kept.cursor);
});
