import { expect, test } from 'vitest';
import { OUT, startWorld, until } from '../support/world.js';

test('while a report locks eight tables that are being loaded, another strategy goes on', async () => {
  const locked = [...'abcdefgh'];
  const strategies = Object.fromEntries(
    [...locked, OUT].map((name) => [name, { use: OUT, table: name.replace('-', '_') }]),
  );
  const world = await startWorld({ bills: 40, strategies, erp: { pageSize: 10 } });
  const report = await world.db.getConnection();
  await report.query(`LOCK TABLES ${locked.map((table) => `${table} READ`)}`);
  const waiting = async () =>
    (await world.sql('SHOW PROCESSLIST')).filter(({ db, State }) => db === world.queue && /lock/.test(State)).length;

  const stuck = Promise.all(locked.map((name) => world.ok('backfill', name)));
  // Each strategy's own connection, and all but the last of the shared ones.
  await until(async () => (await waiting()) >= locked.length + 15);
  await world.job('backfill');
  await world.expectEqual();
  expect(await world.count('a')).toBe(0);

  report.destroy();
  await stuck;
  for (const name of locked) await world.expectEqual(name);
});
