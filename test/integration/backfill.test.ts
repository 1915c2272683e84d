import { expect, test } from 'vitest';
import { historiesOn, textIn } from '../support/histories.js';
import { gate, holdPagesAfter, isPage, OUT, rowsServed, onTemporal, startWorld, until } from '../support/world.js';

test('a backfill equals Kingdee with capped pages, a bill longer than a page, and bills changing under it', async () => {
  const world = await startWorld({ bills: 200, galaxy: { pageCap: 30 }, erp: { pageSize: 50, sessions: 2 } });
  const { galaxy, out } = world;
  out.create({ lines: 95, stamp: galaxy.now(-86_400_000) });
  const ids = out.ids();
  let pages = 0;
  galaxy.settings.beforeQuery = (call) => {
    if (!isPage(call) || ++pages > 20) return;
    out.edit(ids[(pages * 37) % 200], { FNOTE: `changed on page ${pages}` });
    out.addLine(ids[(pages * 11) % 200]);
    out.create({ lines: 2 });
  };

  await world.job('backfill');

  await world.expectEqual();
  expect(await world.status()).toMatchObject({ phase: 'live', rows: await world.count(), openDeadLetters: 0 });
  expect(galaxy.stats.peakConcurrentCalls).toBeLessThanOrEqual(2);
  expect(await world.count('kdflow_batch')).toBe(0);
  const counted = galaxy.rows('STK_TRANSFEROUT', ['FQty', 'FDocumentStatus', 'FCancelStatus', 'FIsGenForIOS']);
  expect(await world.count('transfer_out_counted')).toBe(
    counted.filter((row) => row.FDocumentStatus === 'C' && row.FCancelStatus === 'A' && !row.FIsGenForIOS).length,
  );
});

test('values arrive exactly, and none of them, nor any secret, is in a workflow history', async () => {
  const world = await onTemporal({ bills: 5 });
  const note = `😀 'single' "double" back\\slash \\' ? %s \0 换行\n𠮷 `;
  const bill = world.out.create({
    id: '9007199254740993',
    header: { FNOTE: note },
    lines: [
      { id: '9007199254740995', FQty: '12345678901234.567891' },
      { id: '9007199254740997', FQty: '-0.0000000001', FEntryNote: ' ' },
      { id: '9007199254740999', FQty: 'a-value-that-is-no-number' },
    ],
  });

  const result = await world.job('backfill');
  world.out.editLine(bill.id, '9007199254740999', { FQty: '1' });
  await world.sql(`UPDATE transfer_out SET FBizType = 'a-value-typed-by-hand' WHERE FID < 1000000`);
  await world.job('reconcile');

  expect(result.counts.newDeadLetters).toBe(1);
  await world.expectEqual();
  expect(await world.sql('SELECT id, FID, FQty, FNOTE FROM transfer_out WHERE id = 9007199254740995')).toEqual([
    { id: '9007199254740995', FID: '9007199254740993', FQty: '12345678901234.5678910000', FNOTE: note },
  ]);
  const histories = textIn(await historiesOn(world.client, world.queue, ['owner', 'backfill', 'jobSlice']));
  const [{ 'FMaterialID.FName': material }] = world.galaxy.rows('STK_TRANSFEROUT', ['FMaterialID.FName']);
  const { appSecret, appId } = world.galaxy.credentials;
  const mysqlPassword = new URL(world.servers.mysql).password;
  expect(histories).toContain('"written":');
  for (const text of ['😀', '12345678901234', 'a-value-', material, appSecret, appId, mysqlPassword]) {
    expect(histories).not.toContain(text);
  }
});

test('a worker killed mid-backfill is followed by another, which goes on from the checkpoint', async () => {
  const timing = { firstRetry: '500ms', workerTimeout: '5s' };
  const world = await onTemporal({
    bills: 300,
    erp: { pageSize: 25, sessions: 1 },
    sections: { timing },
    worker: false,
  });
  const total = world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length;
  const first = await world.spawnWorker();
  const held = gate();
  world.galaxy.settings.beforeQuery = async (call) => isPage(call) && (await world.count()) > total / 3 && held.wait();
  const backfill = world.job('backfill');
  // Not by the table's rows: those of a batch that Temporal has not heard of are read again.
  await until(async () => held.reached > 0 && (await world.status()).jobs[0].progress?.rows > total / 3);

  await first.kill();
  const written = await world.count();
  world.galaxy.stats.reset();
  held.open();
  await world.work();

  expect((await backfill).counts.read).toBe(total);
  await world.expectEqual();
  // Each page reads its last bill again, so a new start would be served more than the total.
  expect(rowsServed(world)).toBeLessThan(total);
  expect(rowsServed(world)).toBeGreaterThanOrEqual(total - written);
  expect(await world.count('kdflow_batch')).toBe(0);
});

test('two backfills started together run once, and one that failed goes on from its checkpoint', async () => {
  const world = await onTemporal({ bills: 200, erp: { pageSize: 25, sessions: 1 } });
  const total = world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length;
  const denied = world.galaxy.plant({ kind: 'msgCode', code: 2, message: '您没有查看权限' }, { after: 25 });

  const held = holdPagesAfter(world, 0);
  const both = Promise.all([1, 2].map(() => world.kdflow('backfill', OUT, '--json')));
  await until(async () => (await world.status()).jobs[0]?.requesters.length === 2);
  held.open();
  const [a, b] = await both;

  expect([a.code, b.code]).toEqual([1, 1]);
  expect(a.json.job).toBe(b.json.job);
  expect(a.stderr).toContain('您没有查看权限');
  expect(await world.runs()).toHaveLength(1);
  expect(await world.status()).toMatchObject({ phase: 'backfilling', failing: expect.stringContaining('权限') });
  const written = await world.count();
  expect(written).toBeGreaterThan(0);

  denied.clear();
  world.galaxy.stats.reset();
  expect((await world.job('backfill')).counts.read).toBe(total);
  await world.expectEqual();
  expect(rowsServed(world)).toBeLessThan((total - written) * 1.4);
  expect((await world.status()).failing).toBeUndefined();
});

test('a lost session, a rate limit, a 502 page and a reply cut short only delay a backfill', async () => {
  const world = await startWorld({ bills: 120, erp: { pageSize: 40, sessions: 2 } });
  const kinds = ['sessionLost', 'rateLimit', 'badGateway', 'cutShort'] as const;
  const faults = kinds.map((kind, index) =>
    world.galaxy.plant({ kind }, { when: isPage, after: 2 + 3 * index, times: 1 }),
  );

  await world.job('backfill');

  expect(faults.map(({ hits }) => hits)).toEqual([1, 1, 1, 1]);
  await world.expectEqual();
});

test('a backfill whose scan was cut short by an empty answer notices by the count, and repairs', async () => {
  const world = await startWorld({ bills: 60, galaxy: { pageCap: 40 } });
  const glitch = world.galaxy.plant({ kind: 'empty' }, { when: isPage, after: 2, times: 1 });

  const { counts } = await world.job('backfill');

  expect(glitch.hits).toBe(1);
  expect(counts.missing).toBeGreaterThan(0);
  await world.expectEqual();
});

/** Deletes the first bill once it has been read. */
async function worldThatLosesABill() {
  const world = await startWorld({ bills: 400, erp: { pageSize: 40, sessions: 1 } });
  const { galaxy, out } = world;
  galaxy.settings.beforeQuery = (call) => {
    // The ranges begin in any order, and only the first has no lower bound.
    if (!isPage(call) || call.filter.includes('FID >')) return;
    galaxy.settings.beforeQuery = () => {
      galaxy.settings.beforeQuery = undefined;
      out.delete(out.ids()[0]);
    };
  };
  return world;
}

test('a bill deleted during a backfill is found by counting, and the form is not read again', async () => {
  const world = await worldThatLosesABill();

  const { counts } = await world.job('backfill');

  expect(counts.removed).toBeGreaterThan(0);
  await world.expectEqual();
  const served = world.galaxy.stats.calls.reduce((sum, { rows }) => sum + rows, 0);
  expect(served).toBeLessThan(1.5 * (await world.count()));
});

test('such a bill does not make a backfill remove, or stop for, the rows of a table that was there before', async () => {
  const world = await worldThatLosesABill();
  await world.sql('UPDATE kdflow_object SET removal_allowed = FALSE');
  await world.sql('INSERT INTO transfer_out (id, FID) VALUES (1, 1)');

  const { notes } = await world.job('backfill');

  expect(notes.join()).toContain('rows that Kingdee lacks were left alone');
  expect(await world.sql('SELECT id FROM transfer_out WHERE FID = 1')).toHaveLength(1);
  expect(await world.status()).toMatchObject({ phase: 'live' });
});

test('a source that changes before every single call still goes live', async () => {
  const world = await startWorld({ bills: 30 });
  const ids = world.out.ids();
  let calls = 0;
  world.galaxy.settings.beforeQuery = () => {
    world.out.create();
    world.out.addLine(ids[calls++ % 20]);
    if (calls === 8) world.out.delete(ids[25]);
  };

  await world.job('backfill');
  world.galaxy.settings.beforeQuery = undefined;
  await world.job('sync');

  await world.expectEqual();
});

test('a backfill whose first rows nearly all fail for one reason stops and names it', async () => {
  const columns = { biz: { from: 'FBizType', type: 'integer' } };
  const world = await startWorld({ galaxy: { data: { STK_TRANSFEROUT: { lines: 3000 } } }, out: { columns } });

  const { code, stderr } = await world.kdflow('backfill', OUT);

  expect(code).toBe(1);
  expect(stderr).toMatch(/ (\d{4}) of its first \1 rows fail for one reason. biz: not a number/);
  expect(await world.count('kdflow_dead_letter')).toBe(0);
  expect((await world.status()).phase).toBe('new');
});
