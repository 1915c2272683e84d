// A target's own rules refuse one row, or every row. Only what happens to the other rows tells which.
import { expect, onTestFinished, test, vi } from 'vitest';
import { SqlError } from '../../sandbox/sqlserver/index.js';
import { standInFixture } from '../support/sqlserver.js';
import { OUT, startWorld } from '../support/world.js';
import { NUMBERS, ONLY_OUT, range, startWriteback, TABLES } from '../support/writeback.js';

const listed = async (world, strategy) =>
  (await world.ok('dead-letters', strategy, '--json', '--limit', '100')).flatMap(({ letters }) => letters);

/** The transfer-out table has a trigger, which raises `rule.error` for the numbers that `rule.refuses`. */
async function writebackWithTrigger(numbers = ONLY_OUT) {
  const store = await standInFixture();
  const rule = { refuses: () => false, error: new SqlError(50_000, 'Store 7 is counting its stock.') };
  const trigger = (value) => {
    if (rule.refuses(value)) throw rule.error;
    return value;
  };
  const createTable = (table) => store.createTable(table.name === TABLES.out ? { ...table, trigger } : table);
  const world = await startWriteback({ ...store, createTable }, { numbers });
  await world.addRows(range(1, 60));
  return { ...world, rule };
}

test("a row that SQL Server's rules refuse is one dead letter, whatever the error, and the rest are written", async () => {
  const world = await writebackWithTrigger();
  world.bill(60);
  await world.job('backfill');
  const errors = [
    new SqlError(50_000, 'Store 7 is counting its stock.'),
    new SqlError(51_000, 'Raised with a high severity.', 18),
    new SqlError(3609, 'The transaction ended in the trigger.'),
    new SqlError(245, 'Conversion failed.'),
    new SqlError(229, 'No permission on the archive.', 14, 'its_trigger'),
  ];
  const refused = [];
  world.rule.refuses = (value) => refused.some(({ number }) => number === value);
  for (const [index, error] of errors.entries()) {
    const bills = range(1 + 3 * index, 3).map((key) => world.bill(key, { stamp: world.galaxy.now() }));
    refused.push(bills[1]);
    world.rule.error = error;
    const result = await world.job('sync');
    expect(result.counts).toMatchObject({ written: 2, newDeadLetters: 1 });
    expect(JSON.stringify(result)).not.toContain(error.message);
    expect(await listed(world, NUMBERS)).toContainEqual(
      expect.objectContaining({ kind: 'rejected', billNumber: bills[1].number, value: error.message }),
    );
  }
  expect(Object.keys(await world.filled()).map(Number)).toEqual([1, 3, 4, 6, 7, 9, 10, 12, 13, 15, 60]);

  // Known ones that are tried again by themselves are not "every row".
  expect((await world.job('replay', '--dead-letters')).counts).toMatchObject({ rejected: 5 });
  expect(await world.ledger()).toHaveLength(11);
});

test('SQL Server refusing every row of one step fails the job, though the step before it wrote', async () => {
  const world = await writebackWithTrigger({});
  await world.addRows([1, 2], null, TABLES.in);
  for (const side of ['in', 'out']) world.bill(1, { side });
  await world.job('backfill');
  world.rule.refuses = () => true;
  const stamp = world.galaxy.now();
  world.bill(2, { side: 'in', stamp });
  const bills = range(2, 4).map((key) => world.bill(key, { stamp }));
  for (let syncs = 0; syncs < 2; syncs++) {
    const { code, json } = await world.attempt('sync');
    expect([code, json.summary]).toEqual([1, expect.stringMatching(/refused the rows of 4 bills.*a trigger/)]);
  }
  world.rule.refuses = () => false;
  await world.job('sync');
  expect(await world.filled()).toMatchObject(Object.fromEntries(bills.map(({ number }, n) => [n + 2, number])));
  expect(await world.letters()).toEqual([]);
});

test('refusals that take longer than a status stays fresh do not keep the last row from being written', async () => {
  const world = await writebackWithTrigger();
  const last = range(1, 4).map((key) => world.bill(key))[3];
  let late = 0;
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + late);
  onTestFinished(() => clock.mockRestore());
  world.rule.refuses = (value) => value !== last.number && (late += 11_000) > 0;
  expect((await world.job('backfill')).counts).toMatchObject({ written: 1, newDeadLetters: 3 });
});

test('MySQL refusing every row fails the sync, also when they come one by one, and all heal afterwards', async () => {
  const world = await startWorld({ bills: 5, out: { lookBack: '1s' } });
  await world.job('backfill');
  await world.sql(`CREATE TRIGGER shut BEFORE INSERT ON transfer_out FOR EACH ROW SIGNAL SQLSTATE '45000'`);
  const codes = [];
  for (const isNew of [true, true, false, true, false]) {
    if (isNew) world.out.create({ lines: [{}, {}, {}] });
    codes.push((await world.kdflow('sync', OUT)).code);
    world.galaxy.settings.clockOffsetMs += 60_000;
  }
  expect(codes).toEqual([0, 0, 0, 1, 1]);
  expect((await world.kdflow('status', OUT)).stdout).toMatch(/refused\s+the\s+rows\s+of\s+3\s+bills/);
  await world.sql('DROP TRIGGER shut');
  await world.job('sync');
  expect(await listed(world, OUT)).toEqual([]);
  await world.expectEqual();
});

test('bills that MySQL refuses hold back no other, and are left alone once it has taken one', async () => {
  const world = await startWorld({ bills: 5, out: { lookBack: '1s' } });
  await world.job('backfill');
  await world.sql(`CREATE TRIGGER picky BEFORE INSERT ON transfer_out FOR EACH ROW
    IF NEW.FQty = 666 THEN SIGNAL SQLSTATE '45000'; END IF`);
  for (let bills = 0; bills < 3; bills++) world.out.create({ lines: [{ FQty: '666' }] });
  expect((await world.kdflow('sync', OUT)).code).toBe(1);
  world.out.create({ lines: [{ FQty: '1' }] });
  world.galaxy.settings.clockOffsetMs += 60_000;
  expect((await world.job('sync')).counts).toMatchObject({ written: 1 });
  expect((await world.job('sync')).counts.rejected).toBeUndefined();
  expect((await world.job('replay', '--dead-letters')).counts).toMatchObject({ rejected: 3 });
});
