// Allowing what the guard holds, for the targets and the rows that test/ui/actions.test.ts leaves out.
import { expect, test } from 'vitest';
import { openConsole, withWorker } from '../support/console.js';
import { COPY, startCopy } from '../support/copy.js';
import { startPush } from '../support/push.js';
import { sqlServerFixture } from '../support/sqlserver.js';
import { onTemporal, OUT, startWorld, until } from '../support/world.js';
import { NUMBERS, ONLY_OUT, range, startWriteback } from '../support/writeback.js';

/** Ticks the first held bill on the page, and waits for the outcome. Returns that bill. */
async function allowFirst(world, strategy: string) {
  await withWorker(world);
  const site = await openConsole(world);
  const back = `/strategies/${strategy}`;
  const [, bill] = /name="bill" value="([^"]+)"/.exec((await site.get(back)).html);
  const { to } = await site.post('/actions/remove-held', { strategy, bill, back });
  await until(async () => !(await site.get(to)).text.includes('bills go, started'));
  expect((await site.get(to)).text).toMatch(/bills go, done/);
  return bill;
}

test('a held row with no bill number is allowed to go by its id', async () => {
  const world = await startWorld({
    galaxy: { company: { orders: 3, months: 2 } },
    strategies: { gl: { use: 'gl-balances' } },
  });
  const keys = async () => (await world.sql('SELECT row_key FROM gl_balance ORDER BY 1')).map(({ row_key }) => row_key);
  await world.ok('backfill', 'gl');
  const form = world.galaxy.form('GL_BALANCE');
  for (const id of form.ids().slice(1)) form.delete(id);
  expect((await world.kdflow('sync', 'gl')).stderr).toContain('may be a lost permission');
  const before = await keys();

  const key = await allowFirst(world, 'gl');
  expect(before).toContain(key);
  await world.kdflow('sync', 'gl');
  expect(await keys()).toEqual(before.filter((other) => other !== key));
});

test('a write-back clears the number of the ticked bill alone', async () => {
  const world = await startWriteback(await sqlServerFixture(), { numbers: { ...ONLY_OUT, onWithdrawn: 'clear' } });
  await world.addRows(range(1, 8));
  const bills = range(1, 8).map((key) => world.bill(key));
  await world.job('backfill');
  for (const { id } of bills.slice(1)) world.out.delete(id);
  expect((await world.attempt('reconcile')).json.summary).toContain('may be a lost permission');
  const before = Object.values(await world.filled());

  const allowed = await allowFirst(world, NUMBERS);
  expect(before).toContain(allowed);
  expect(Object.values(await world.filled())).toEqual(before.filter((number) => number !== allowed));
  expect((await (await openConsole(world)).get(`/strategies/${NUMBERS}/mapping`)).text).toMatch(
    /audited in the last 30 days .* it stays, and is reported .* its number is cleared/,
  );
});

test('a push removes the ticked bill alone from its receiver', async () => {
  const views = (wanted) => ({ views: { wanted } });
  const push = await startPush({ bills: 12, mirror: views('FQty > 0'), push: { view: 'wanted' } });
  const { world, deliveries } = push;
  await push.goLive();
  await world.reconfigure({ strategies: push.strategies({}, views('FQty < 0')) });

  const allowed = await allowFirst(world, 'wms');
  await world.kdflow('sync', 'wms');
  const sent = deliveries.map(({ message }) => [message.type, world.out.bill(message.data.id).number]);
  expect(sent).toEqual([['bill.removed', allowed]]);
});

test("a copy's pages compare it with the hub, and a row that was added to it is allowed to go", async () => {
  const { world, bi, goLive, attempt, expectEqual } = await startCopy({ bills: 3 });
  await goLive();
  const strays = range(1, 40).map((n) => `(${900_000 + n}, ${800_000 + n}, 'STRAY${n}')`);
  await bi.sql(`INSERT INTO transfer_out (id, fid, fbillno) VALUES ${strays}`);
  await attempt('sync');
  await bi.sql("UPDATE transfer_out SET fnote = 'edited' WHERE id = (SELECT min(id) FROM transfer_out)");
  await attempt('verify');

  const site = await openConsole(world);
  const { text } = await site.get(`/strategies/${COPY}`);
  expect(text).toMatch(/Verify .*40 bills that the hub lacks.*Differs from the hub in 1 bill.*Last verdict differs/);
  expect(text).not.toMatch(/lost permission|from Kingdee|receiver/);
  for (const page of ['mapping', 'jobs']) expect((await site.get(`/strategies/${COPY}/${page}`)).status).toBe(200);

  const allowed = await allowFirst(world, COPY);
  const left = (await bi.sql("SELECT fbillno FROM transfer_out WHERE fbillno LIKE 'STRAY%'")).map((row) => row.fbillno);
  expect([left.length, left.includes(allowed)]).toEqual([strays.length - 1, false]);
  await attempt('reconcile', '--allow-deletes');
  await expectEqual();
});

test('a job whose workflow is terminated does not stay started', async () => {
  const world = await onTemporal({ worker: false });
  const site = await openConsole(world);
  const ask = async () => (await site.post('/actions/sync', { strategy: OUT, back: '/activity' })).to;
  const [ended] = [await ask(), await ask()];
  const recorded = () => world.sql('SELECT outcome, answer FROM kdflow_action ORDER BY id');
  const [first, second] = await recorded();
  await world.client.workflow.getHandle(first.answer).terminate();

  await until(async () => (await site.get(ended)).text.includes('ended in Temporal before it had a result'));

  expect((await recorded()).map(({ outcome }) => outcome)).toEqual(['unconfirmed', 'started']);
  await world.client.workflow.getHandle(second.answer).terminate();
});
