// A verdict is never better than the truth, and a problem ends only when its own cause has.
import { expect, test } from 'vitest';
import { afterFetches } from '../support/direct.js';
import { startSplittingProxy } from '../support/mysql-proxies.js';
import { isPage, OUT, startWorld } from '../support/world.js';

const DAY = 86_400_000;
const verify = async (world, ...flags) => {
  const { code, json } = await world.kdflow('verify', OUT, '--json', ...flags);
  return { code, ...json, outcome: json.verdict.outcome };
};
const check = async (world) => (await world.kdflow('status', '--check')).code;
const events = ({ notices }) => notices.map(({ event }) => event);
/** Moves a time in the hub's target state of the strategy into the past. */
const age = (world, path, by) =>
  world.sql('UPDATE kdflow_standing SET standing = JSON_SET(standing, ?, ?)', [path, Date.now() - by]);

test('with one cell masked on every row, the other cells are still compared', async () => {
  const world = await startWorld({ bills: 40 });
  await world.job('backfill');
  const total = await world.count();
  world.out.maskFields(['FQty']);
  expect(await verify(world)).toMatchObject({ code: 1, outcome: 'unproven', counts: { unproven: total } });
  expect(await check(world)).toBe(1);

  const { affectedRows: deleted } = await world.sql('DELETE FROM transfer_out WHERE id % 2 = 0');
  await world.sql(`UPDATE transfer_out SET FBizType = 'by hand' LIMIT 1`);
  const counts = { missing: deleted, different: 1, unproven: total - deleted - 1 };
  expect(await verify(world)).toMatchObject({ code: 1, outcome: 'differs', counts });

  world.out.maskFields([]);
  expect((await world.job('reconcile')).verdict.outcome).toBe('equal');
  expect(await check(world)).toBe(0);
});

test('a dead letter leaves the table unproven until it is accepted, and only as it was accepted', async () => {
  const world = await startWorld({ bills: 5 });
  const bill = world.out.create({ lines: [{ FQty: '1' }] });
  await world.job('backfill');
  world.out.editLine(bill.id, bill.lineIds[0], { FQty: '500', FBaseQty: 'unreadable' });
  await world.job('sync');

  const found = await verify(world);
  expect(found).toMatchObject({ code: 1, outcome: 'unproven', counts: { unproven: 1 } });
  expect(found.summary).toContain(`${bill.number} (FBaseQty)`);
  expect(found.summary).not.toMatch(/unreadable|500/);
  expect(await world.kdflow('status', '--check')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(bill.number),
  });

  expect((await world.kdflow('accept', OUT)).code).toBe(2);
  expect(await world.ok('accept', OUT, '--bill', 'ANOTHER')).toContain('0 dead letters');
  expect(await world.ok('accept', OUT, '--bill', bill.number.toLowerCase(), '--note', 'a test bill')).toContain(
    '1 dead',
  );
  await world.job('reconcile');
  const accepted = await verify(world);
  expect(accepted).toMatchObject({
    code: 0,
    outcome: 'equal',
    summary: expect.stringContaining('1 accepted dead letter'),
  });
  expect(await world.ok('dead-letters', OUT)).toContain('a test bill');
  expect(await check(world)).toBe(0);

  await world.sql('UPDATE transfer_out SET FQty = 7 WHERE FID = ?', [bill.id]);
  expect((await verify(world)).code).toBe(1);
  world.out.editLine(bill.id, bill.lineIds[0], { FQty: '900' });
  expect((await world.job('sync')).counts.newDeadLetters).toBe(1);
  expect(await world.status()).toMatchObject({
    acceptedDeadLetters: 0,
    problems: [expect.stringContaining('1 dead letter')],
  });
});

test('changes that wait for a sync are excused only while syncs are on time', async () => {
  const world = await startWorld({ bills: 5, out: { staleAfter: '1h' } });
  await world.job('backfill');
  world.out.create({ stamp: world.galaxy.now(1000) });
  expect(await verify(world)).toMatchObject({ code: 0, outcome: 'equal', counts: { unsynced: 1 } });

  await age(world, '$.lastGoodSync', 7 * DAY);

  expect(await verify(world)).toMatchObject({
    code: 1,
    outcome: 'unproven',
    summary: expect.stringContaining('7 days ago'),
  });
});

test('a difference stands through narrower successes, until a job that covers its bill finds it gone', async () => {
  const world = await startWorld({ bills: 5 });
  const [a, b] = [1, 2].map(() => world.out.create({ stamp: world.galaxy.now(-90 * DAY) }));
  await world.job('backfill');
  await world.sql('UPDATE transfer_out SET FQty = -1 WHERE FID = ?', [a.id]);
  await world.sql("UPDATE transfer_out SET FNOTE = 'by hand' WHERE FID = ?", [b.id]);
  const whole = await verify(world);
  expect(whole.verdict).toMatchObject({ outcome: 'differs', covered: 'every bill' });
  expect(whole.summary).toContain(`${a.number} (FQty), ${b.number} (FNOTE)`);

  const narrow = await verify(world, '--days', '1');
  expect(narrow).toMatchObject({ code: 0, notes: [expect.stringContaining('2 bills outside')] });
  expect(narrow.verdict.covered).toMatch(/^bills changed from \d{4}.* \(Asia\/Shanghai, by FModifyDate, FApproveDate/);
  await world.job('reconcile', '--days', '30');
  await world.job('sync');
  expect(await world.status()).toMatchObject({
    lastVerification: { outcome: 'differs' },
    failing: expect.stringContaining(a.number),
  });
  expect(await check(world)).toBe(1);

  await world.job('replay', '--bill', a.number);
  expect((await world.status()).failing).toMatch(new RegExp(`1 bill: ${b.number}`));
  expect(events(world)).toEqual(['failing']);

  // Now neither side has it, so no scan meets it.
  world.out.delete(b.id);
  await world.sql('DELETE FROM transfer_out WHERE FID = ?', [b.id]);
  await world.job('verify');
  expect(await check(world)).toBe(0);
  expect(events(world)).toEqual(['failing', 'recovered']);
});

test('behind a proxy that reads from a stale replica, extra rows are found and removed', async () => {
  const world = await startWorld({ bills: 60 });
  await world.job('backfill');
  const proxy = await startSplittingProxy(`${world.servers.mysql}/${world.queue}`);
  await world.sql(`INSERT INTO transfer_out (id, FID) VALUES ${Array.from({ length: 13 }, (_, n) => `(${n + 1}, 1)`)}`);
  await world.reconfigure({ connections: { warehouse: { type: 'mysql', url: proxy.url } } });

  expect(await verify(world)).toMatchObject({ code: 1, counts: { extra: 13 } });
  expect((await world.job('reconcile')).counts.removed).toBe(13);
  await world.expectEqual();
});

test.each(['backfill', 'verify'])(
  'a %s that goes on from its checkpoint notices a table truncated meanwhile',
  async (kind) => {
    const world = await startWorld({ bills: 150, erp: { pageSize: 20, sessions: 1 } });
    if (kind === 'verify') await world.job('backfill');
    world.hooks.shouldStop = afterFetches(3);
    expect((await world.kdflow(kind, OUT, '--json')).json.outcome).toBe('cancelled');
    world.hooks.shouldStop = undefined;
    await world.sql('TRUNCATE transfer_out');

    const { json } = await world.kdflow(kind, OUT, '--json');

    if (kind === 'backfill') await world.expectEqual();
    else expect(json.counts.missing).toBe(world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length);
    expect(json.job).toBe((await world.runs())[1].job);
  },
);

test("a job that begins again after Temporal's state was lost trusts nothing that it saw before", async () => {
  const world = await startWorld({ bills: 20 });
  await world.job('backfill');
  let asItBegan;
  world.hooks.beforeActivity = async (name) => {
    if (name === 'fetchBatch') [asItBegan] = await world.sql('SELECT owner_state FROM kdflow_strategy');
  };
  const lost = await verify(world);
  world.hooks.beforeActivity = undefined;
  await world.sql('UPDATE kdflow_strategy SET ?', [asItBegan]);
  world.loseOwners();
  const { id, lineIds } = world.out.bill(world.out.ids()[0]);
  world.out.delete(id);

  expect(await verify(world)).toMatchObject({ job: lost.job, outcome: 'differs', counts: { extra: lineIds.length } });
});

test('a scan that Kingdee ends early does not pass over bills that the table lacks too', async () => {
  const world = await startWorld({ bills: 40, galaxy: { pageCap: 30 } });
  await world.job('backfill');
  const { affectedRows } = await world.sql('DELETE FROM transfer_out WHERE FID >= ?', [world.out.ids()[20]]);
  world.galaxy.plant({ kind: 'empty' }, { when: isPage, after: 1, times: 1 });

  expect(await verify(world)).toMatchObject({ code: 1, counts: { missing: affectedRows } });
});

test('a backfill does not go live if Kingdee stops giving rows after its load', async () => {
  const world = await startWorld({ bills: 20 });
  let hidden;
  world.hooks.beforeActivity = (name, [pass]) => {
    if (name !== 'openPass' || pass.title !== 'catch up' || hidden) return;
    world.out.edit(world.out.ids()[0], { FNOTE: 'changed during the load' });
    hidden = world.galaxy.plant({ kind: 'empty' });
  };
  expect(await world.kdflow('backfill', OUT)).toMatchObject({ code: 1, stderr: expect.stringContaining('no rows') });

  hidden.clear();
  await world.job('backfill');
  await world.expectEqual();
});

test('no rows at all is no success, unless a person says that the form is empty', async () => {
  const world = await startWorld();
  expect(await world.kdflow('backfill', OUT)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--allow-empty'),
  });
  expect(await world.status()).toMatchObject({ phase: 'new', failing: expect.stringContaining('no rows at all') });
  expect((await verify(world)).outcome).toBe('unproven');

  await world.job('backfill', '--allow-empty');
  await world.job('sync');
  expect((await verify(world)).outcome).toBe('equal');
  expect(await check(world)).toBe(0);

  // The word holds only until there have been rows.
  world.out.create();
  await world.job('sync');
  world.galaxy.plant({ kind: 'empty' });
  expect((await world.kdflow('sync', OUT)).code).toBe(1);
  expect((await world.kdflow('sync', OUT, '--allow-empty')).code).toBe(1);
  expect(await world.count()).toBe(1);
});

test('a good sync does not end a failed reconcile, and emptying the table is no recovery', async () => {
  const world = await startWorld({ bills: 10 });
  await world.job('backfill');
  const denied = world.galaxy.plant({ kind: 'msgCode', code: 2 });
  await world.kdflow('reconcile', OUT);
  denied.clear();
  await world.job('sync');
  await world.job('reconcile', '--days', '1');
  expect(await check(world)).toBe(1);
  expect(events(world)).toEqual(['failing']);
  await world.job('reconcile');
  expect(events(world)).toEqual(['failing', 'recovered']);

  world.galaxy.plant({ kind: 'empty' });
  await world.kdflow('reconcile', OUT);
  const emptied = await world.kdflow('reconcile', OUT, '--allow-deletes', '--json');
  expect(emptied).toMatchObject({ code: 1, json: { verdict: { outcome: 'unproven' } } });
  expect(await world.count()).toBe(0);
  expect(events(world).slice(2)).toEqual(['failing', 'removed']);
  expect(await check(world)).toBe(1);
});

test('a reconcile that has not succeeded lately is a problem', async () => {
  const world = await startWorld({ bills: 5, out: { schedule: '*/7 * * * *' } });
  await world.job('backfill');
  await age(world, '$.reconciled.all', 7.5 * DAY);
  expect(await check(world)).toBe(0);

  await age(world, '$.reconciled.all', 9 * DAY);
  await world.job('reconcile', '--days', '30');
  expect((await world.status()).failing).toContain('No full reconcile has succeeded for 9 days');

  await world.job('reconcile');
  expect(await check(world)).toBe(0);
});
