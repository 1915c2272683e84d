// A server may give asterisks, a blank or 0 for a field that the user may not see, and let its filters see the same.
import { expect, test } from 'vitest';
import { OUT, startWorld } from '../support/world.js';

const DAY = 86_400_000;

async function loaded(options = {}) {
  const world = await startWorld({ erp: { pageSize: 50 }, ...options });
  const stamp = world.galaxy.now(-90 * DAY);
  const bills = Array.from({ length: 100 }, (_, n) =>
    world.out.create({
      status: 'C',
      stamp,
      lines: [1, 2].map((line) => ({ FQty: `${n + line}`, FEntryNote: `note ${n}` })),
    }),
  );
  await world.job('backfill');
  const rewrite = (cells, some = bills) => {
    for (const [n, { id, lineIds }] of some.entries())
      for (const line of lineIds) world.out.editLine(id, line, cells(n), null);
  };
  const stored = (column) =>
    world.sql(`SELECT ${column} FROM transfer_out WHERE FID <= ? ORDER BY id`, [bills.at(-1).id]);
  return { ...world, bills, rewrite, stored };
}

test.each([
  ['FEntryNote', '******'],
  ['FEntryNote', ' '],
  ['FQty', '0'],
])('%s that turns to "%s" on every row keeps its values, until they are back', async (field, mask) => {
  const world = await loaded();
  const { out, bills } = world;
  const before = await world.stored(field);
  world.rewrite(() => ({ [field]: mask }));
  out.edit(bills[0].id, { FNOTE: 'edited' });

  expect(await world.kdflow('sync', OUT)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(`${field}.*--allow-deletes`),
  });
  const { id } = out.create({ lines: [{ [field]: mask }] });
  expect((await world.kdflow('sync', OUT)).code).toBe(1);
  for (const job of ['reconcile', 'verify'])
    expect((await world.kdflow(job, OUT, '--json')).json.verdict.outcome).toBe('unproven');
  expect(await world.stored(field)).toEqual(before);
  expect(await world.sql(`SELECT ${field} AS cell FROM transfer_out WHERE FID = ?`, [id])).toEqual([{ cell: null }]);
  expect(await world.sql("SELECT 1 FROM transfer_out WHERE FNOTE = 'edited'")).toHaveLength(2);

  world.rewrite((n) => ({ [field]: `${n + 7}` }), [bills[0], out.bill(id)]);
  world.rewrite((n) => ({ [field]: `${n + 7}` }));
  await world.job('sync');
  await world.job('reconcile');
  await world.expectEqual();
  await world.ok('status', '--check');
});

test('the first sync after a mask brings the cells of the bills that were written without them', async () => {
  const world = await loaded();
  const { out, bills } = world;
  world.rewrite(() => ({ FEntryNote: '******' }));
  out.edit(bills[0].id, { FNOTE: 'edited' });
  await world.kdflow('sync', OUT);
  // No date will bring this one back.
  const old = out.create({ stamp: world.galaxy.now(-90 * DAY), lines: [{ FEntryNote: '******' }] });
  out.removeLines(bills[1].id, [bills[1].lineIds.pop()]);
  for (const job of ['sync', 'reconcile']) await world.kdflow(job, OUT);

  world.rewrite((n) => ({ FEntryNote: `note ${n}` }));
  world.rewrite(() => ({ FEntryNote: 'typed behind the mask' }), [bills[0], bills[1], old]);
  await world.job('sync');

  await world.expectEqual();
});

test('cells that became dead letters under a mask keep the status unhealthy until they are read again', async () => {
  const world = await loaded();
  const [{ id, lineIds }] = world.bills;
  world.out.maskFields(['FQty']);
  world.out.editLine(id, lineIds[0], { FQty: '77' }, null);
  await world.kdflow('reconcile', OUT);
  world.out.maskFields([]);

  await world.job('sync');
  expect((await world.kdflow('status', '--check')).code).toBe(1);

  await world.job('reconcile');
  await world.expectEqual();
  await world.ok('status', '--check');
});

test('a reconcile that meets the mask first keeps the values too, and a person can let them go', async () => {
  const world = await loaded();
  const before = await world.stored('FEntryNote');
  world.rewrite(() => ({ FEntryNote: '******' }));

  expect((await world.kdflow('reconcile', OUT, '--json')).json.verdict.outcome).toBe('unproven');
  expect(await world.stored('FEntryNote')).toEqual(before);

  await world.job('reconcile', '--allow-deletes');
  await world.expectEqual();
  await world.ok('status', '--check');
});

test.each([
  ['most bills are settled', {}, (bills) => bills.slice(0, -1).toReversed().slice(0, 95), {}],
  ['all are, and another cell says so', {}, (bills) => bills, { FEntryNote: 'settled' }],
  ['all are, and `open` names the amount', { open: 'FQty > 0' }, (bills) => bills, {}],
])('an amount goes to 0 when %s', async (_, out, settled, more) => {
  const world = await loaded({ out });
  world.rewrite(() => ({ FQty: '0', ...more }), settled(world.bills));

  await world.job('reconcile');
  await world.expectEqual();
});
