import { expect, test } from 'vitest';
import { OUT, startWorld, until } from '../support/world.js';

const open = async (world) => (await world.ok('dead-letters', OUT, '--json')).flatMap(({ letters }) => letters);

test('bad rows become dead letters that are listed by reason, and each closes when its row loads or goes', async () => {
  const world = await startWorld({ bills: 5, out: { lookBack: '1s' } });
  const { galaxy, out } = world;
  const stamp = galaxy.now(-86_400_000);
  const masked = out.create({ stamp, lines: [{ FQty: '***' }, { FQty: '2' }] });
  const rounded = out.create({ stamp, lines: [{ FQty: '0.12345678901' }] });
  const long = out.create({ stamp, header: { FBizType: `\u001b[31m${'长'.repeat(40)}` } });
  const refused = out.create({ stamp, lines: [{ FQty: '666' }] });
  const spoilt = out.create({ stamp, lines: [{ FQty: '1' }] });
  await world.sql(`CREATE TRIGGER picky BEFORE INSERT ON transfer_out FOR EACH ROW
    IF NEW.FQty = 666 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'unlucky'; END IF`);

  expect((await world.job('backfill')).counts).toMatchObject({ newDeadLetters: 4 });
  out.editLine(spoilt.id, spoilt.lineIds[0], { FQty: '***' });
  expect((await world.job('sync')).counts).toMatchObject({ rejected: 1, newDeadLetters: 1 });

  const listing = await world.ok('dead-letters', OUT);
  expect(listing).toContain('2 rejected: FQty: masked');
  expect(listing).toContain("1 rejected: FQty: has more than the column's 10 decimals");
  expect(listing).toContain("1 rejected: FBizType: longer than the column's 36 characters");
  expect(listing).toMatch(new RegExp(`${refused.number} +${refused.lineIds[0]} .* unlucky`));
  expect(listing).not.toContain('\u001b');
  const quantities = await world.sql('SELECT id, FQty FROM transfer_out WHERE FID >= ? ORDER BY id', [masked.id]);
  expect(quantities).toEqual([
    { id: masked.lineIds[1], FQty: '2.0000000000' },
    { id: spoilt.lineIds[0], FQty: '1.0000000000' },
  ]);
  expect(await world.kdflow('verify', OUT, '--json')).toMatchObject({
    code: 1,
    json: { verdict: { outcome: 'unproven' }, openDeadLetters: 5, counts: { unproven: 5 } },
  });

  // None of these moves a date, so only reading the bills again can tell.
  out.editLine(masked.id, masked.lineIds[0], { FQty: '41' }, null);
  out.editLine(spoilt.id, spoilt.lineIds[0], { FQty: '3' }, null);
  await world.sql('DROP TRIGGER picky');
  await world.job('replay', '--dead-letters');
  expect((await open(world)).map(({ bill }) => bill).sort()).toEqual([rounded.id, long.id]);

  out.delete(rounded.id);
  out.edit(long.id, { FBizType: 'NORMAL' }, null);
  await world.job('reconcile');
  expect(await open(world)).toEqual([]);
  await world.expectEqual();
});

test('the hub forgets old runs, closed letters, removed rows and the lists of finished jobs', async () => {
  const world = await startWorld({ bills: 5 });
  const [closed, stillOpen] = [1, 2].map(() => world.out.create({ lines: [{ FQty: '***' }, {}] }));
  await world.job('backfill');
  world.out.removeLines(closed.id, 'all');
  await world.job('sync');
  await world.moveToTemporal({ worker: false });
  const tables = ['kdflow_run', 'kdflow_dead_letter', 'kdflow_removed_row', 'kdflow_job_bill'];
  const sizes = () => Promise.all(tables.map((table) => world.count(table)));
  const age = (days) =>
    Promise.all([
      world.sql(`UPDATE kdflow_run SET ended_at = ended_at - INTERVAL ? DAY WHERE kind = 'backfill'`, [3 * days]),
      world.sql(
        'UPDATE kdflow_dead_letter SET opened_at = opened_at - INTERVAL ? DAY, closed_at = closed_at - INTERVAL ? DAY',
        [days, days],
      ),
      world.sql('UPDATE kdflow_removed_row SET removed_at = removed_at - INTERVAL ? DAY', [days]),
    ]);
  const restart = () =>
    world
      .stopWorkers()
      .then(() => world.work())
      .then(() => world.stopWorkers());

  await age(29);
  await restart();
  expect(await sizes()).toEqual([2, 2, 1, 0]);

  await age(2);
  await restart();
  await until(async () => String(await sizes()) === '1,1,0,0');
  expect((await open(world))[0].bill).toBe(stillOpen.id);
});
