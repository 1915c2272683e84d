import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { backUp } from '../support/backup.js';
import { startPush } from '../support/push.js';
import { dateBills, MARCH } from '../support/workbook.js';
import { OUT, startWorld } from '../support/world.js';

async function sync({ world }) {
  await world.job('sync');
  await world.ok('sync', 'wms');
}
const cursorOf = async (world) => JSON.parse(await world.ok('changes', OUT)).cursor;
const feed = (world, cursor) => world.sql('SELECT * FROM kdflow_feed WHERE position > ? ORDER BY position', [cursor]);
const refused = (words) => ({ code: 1, stdout: '', stderr: expect.stringContaining(words) });
const audited = (row) => row.FDocumentStatus === 'C';

test('a bill with a line that is a dead letter of the mirror waits, says so, and goes when it is whole', async () => {
  const push = await startPush({ bills: 3 });
  const { world, deliveries } = push;
  await push.goLive();
  const bill = world.out.create({ lines: [{}, {}, {}, { FEntryNote: 'refused' }] });
  await world.sql(`CREATE TRIGGER objects BEFORE INSERT ON transfer_out FOR EACH ROW
    IF NEW.FEntryNote = 'refused' THEN SIGNAL SQLSTATE '45000'; END IF`);
  await sync(push);
  expect(await world.sql('SELECT 1 FROM transfer_out WHERE FID = ?', [bill.id])).toHaveLength(3);
  expect(deliveries).toEqual([]);
  expect(await world.ok('dead-letters', 'wms')).toMatch(new RegExp(`not whole in ${OUT}.*${bill.number}`, 's'));

  // No row of the table changes, so the journal says nothing.
  world.out.removeLines(bill.id, [bill.lineIds[3]], null);
  await world.job('replay', '--dead-letters');
  // The receiver has never refused it, so it gets as many attempts as any other.
  push.reply = () => (deliveries.length <= 2 ? { status: 502 } : undefined);
  await world.ok('sync', 'wms');
  expect(push.held()).toEqual(push.inKingdee());
  await world.ok('status', '--check');
});

test("a mistake in a view's condition removes nothing from the receiver until a person allows it", async () => {
  const views = (wanted) => ({ views: { wanted } });
  const push = await startPush({ bills: 30, mirror: views('FQty > 0'), push: { view: 'wanted' } });
  const { world, deliveries } = push;
  await push.goLive();
  const [changed, deleted] = world.out.ids();
  await world.reconfigure({ strategies: push.strategies({}, views('FQty < 0')) });
  expect(deliveries).toEqual([]);
  expect((await world.status('wms')).failing).toContain('kdflow reconcile wms --allow-deletes');

  world.out.edit(changed, { FNOTE: 'it changed, but did not leave the view by that' });
  world.out.delete(deleted);
  await world.job('sync');
  await world.kdflow('sync', 'wms');
  expect(deliveries.map(({ message }) => [message.type, message.data.id])).toEqual([['bill.removed', deleted]]);

  await world.reconfigure({ strategies: push.strategies() });
  expect(push.held()).toEqual(push.inKingdee());
  await world.ok('sync', 'wms');
  await world.ok('status', '--check');

  await world.reconfigure({ strategies: push.strategies({}, views('FQty < 0')) });
  await world.ok('reconcile', 'wms', '--allow-deletes');
  expect(push.held()).toEqual([]);
  await world.ok('sync', 'wms');
  await world.ok('status', '--check');
});

test('bills that Kingdee un-audits, and those that a person let the mirror remove, leave the receiver unasked', async () => {
  const push = await startPush({ bills: 0, push: { view: 'transfer_out_counted' } });
  const { world } = push;
  const bills = Array.from({ length: 40 }, () => world.out.create({ status: 'C', header: { FIsGenForIOS: false } }));
  await push.goLive();
  for (const { id } of bills.slice(0, 15)) world.out.unaudit(id);
  await world.job('reconcile');
  await world.ok('sync', 'wms');
  expect(push.held()).toEqual(push.inKingdee(audited));

  for (const { id } of bills.slice(15, 35)) world.out.delete(id);
  await world.job('reconcile', '--allow-deletes');
  await world.ok('sync', 'wms');
  expect(push.held()).toEqual(push.inKingdee(audited));
});

test('after a restored hub, the feed refuses a cursor from the lost time, also once it has passed it', async () => {
  const world = await startWorld({ bills: 3 });
  const edit = (FNOTE) => (world.out.edit(world.out.ids()[0], { FNOTE }), world.job('sync'));
  await world.job('backfill');
  const [kept, restore] = [await cursorOf(world), await backUp(world)];
  await edit('lost');
  const lost = await cursorOf(world);
  await restore();
  expect(await world.kdflow('changes', OUT, '--after', String(lost))).toMatchObject(refused('restored'));

  await edit('later');
  expect(await cursorOf(world)).toBeGreaterThan(lost);
  expect(await world.kdflow('changes', OUT, '--after', String(lost))).toMatchObject(refused('restored'));
  await expect(feed(world, lost)).rejects.toThrow('the hub was restored');
  expect(await world.ok('changes', OUT, '--after', String(kept))).toContain('later');
  expect(await feed(world, await cursorOf(world))).toEqual([]);
});

test("a hub that was loaded from a dump is known as restored when Temporal's state is lost too", async () => {
  const world = await startWorld({ bills: 3 });
  await world.job('backfill');
  const cursor = await cursorOf(world);
  world.loseOwners();
  await world.job('sync');
  expect(await feed(world, cursor)).toEqual([]);

  // MySQL notes when a table was made only to the second.
  await sleep(1100);
  await world.sql('RENAME TABLE kdflow_epoch TO dumped');
  await world.sql('CREATE TABLE kdflow_epoch LIKE dumped');
  await world.sql('INSERT INTO kdflow_epoch SELECT * FROM dumped');
  world.loseOwners();
  await world.job('sync');
  await expect(feed(world, cursor)).rejects.toThrow('the hub was restored');
});

test('after a restored hub, the push puts its receiver right, and says what it cannot know', async () => {
  const push = await startPush({ bills: 0, push: { view: 'transfer_out_counted' } });
  const { world, deliveries } = push;
  const [undone, changed, draft] = ['C', 'C', 'A'].map((status) =>
    world.out.create({ status, header: { FIsGenForIOS: false }, lines: [{ FQty: '1' }] }),
  );
  const set = (bill, FQty) => world.out.editLine(bill.id, bill.lineIds[0], { FQty });
  await push.goLive();
  const restore = await backUp(world);
  set(undone, '2');
  set(changed, '2');
  world.out.audit(draft.id);
  await sync(push);
  set(undone, '1');
  world.out.unaudit(draft.id);
  await push.idle();
  await world.ok('pause', 'wms');
  await restore();

  // Until the mirror has caught up, its rows are older than the receiver's.
  deliveries.length = 0;
  await world.job('verify', '--bill', draft.number).catch(() => undefined);
  await world.ok('pause', OUT);
  await world.ok('resume', 'wms');
  await world.ok('sync', 'wms');
  expect(deliveries).toEqual([]);

  await world.ok('resume', OUT);
  await sync(push);
  expect(push.held()).toEqual(push.inKingdee(audited));
  expect(deliveries).toHaveLength(3);
  const told = world.notices.filter(({ event }) => event === 'restored');
  expect(told).toMatchObject([{ strategies: ['wms'], means: { en: expect.stringContaining('cannot know') } }]);
});

test('a push that finds the hub restored says so for a mirror whose owner has forgotten', async () => {
  const push = await startPush({ bills: 0 });
  const { world } = push;
  const bill = world.out.create({ lines: [{ FQty: '1' }] });
  const set = (FQty) => world.out.editLine(bill.id, bill.lineIds[0], { FQty }, null);
  await push.goLive();
  const restore = await backUp(world);
  set('2');
  await sync(push);
  set('1');
  await push.idle();
  await restore();
  world.loseOwners(OUT);

  await sync(push);
  await sync(push);

  expect(push.held()).toEqual(push.inKingdee());
});

test('after a restored hub, the push takes back a deleted bill that it had yet to send at the backup', async () => {
  const push = await startPush({ bills: 3 });
  const { world } = push;
  await push.goLive();
  await world.ok('pause', 'wms');
  const bill = world.out.create();
  await world.job('sync');
  const restore = await backUp(world);
  await world.ok('resume', 'wms');
  await sync(push);
  expect(push.held()).toEqual(push.inKingdee());
  await push.idle();
  await restore();

  world.out.delete(bill.id);
  await sync(push);

  expect(push.held()).toEqual(push.inKingdee());
});

test('a closed month reports a gap when its columns are renamed, and none when one is added', async () => {
  const world = await startWorld({ bills: 4 });
  const [bill] = dateBills(world.out, 3);
  const month = (command, ...flags) => world.ok(command, OUT, '--month', MARCH, ...flags);
  const changes = async () => (await month('months', '--json')).months[0].changes.map((change) => change.bill);
  await world.job('backfill');
  await month('prove');
  await month('close');

  const cursor = await cursorOf(world);
  await world.reconfigure({ out: { columns: { extra: { value: 'x' } } } });
  expect(await changes()).toEqual([]);
  expect(await world.kdflow('changes', OUT, '--after', String(cursor))).toMatchObject(refused('columns'));
  await expect(feed(world, cursor)).rejects.toThrow('columns');

  const columns = {
    FDate: null,
    FQty: null,
    day: { from: 'FDate', type: 'date' },
    qty: { from: 'FQty', type: 'decimal' },
  };
  world.configure({ out: { columns, indexes: [], totals: { sums: { FQty: null, qty: [] } } } });
  await world.ok('apply');
  world.out.editLine(bill.id, bill.lineIds[0], { FQty: '5' }, null);
  expect(await changes()).toEqual([null]);
  await month('acknowledge', '--by', 'Li');
  await world.work();
  await world.expectEqual();
  expect(await changes()).toEqual([null, null]);
});
