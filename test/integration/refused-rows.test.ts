// A target's own rules refuse one row, or every row. Only what happens to the other rows tells which.
import { expect, onTestFinished, test, vi } from 'vitest';
import { SqlError } from '../../sandbox/sqlserver/index.js';
import { standInFixture } from '../support/sqlserver.js';
import { NUMBERS, ONLY_OUT, range, startWriteback, TABLES } from '../support/writeback.js';

const listed = async (world, strategy) =>
  (await world.ok('dead-letters', strategy, '--json', '--limit', '100')).flatMap(({ letters }) => letters);

/** The transfer-out table has a trigger, which raises `rule.error` for the numbers that `rule.refuses`. */
async function writebackWithTrigger(numbers = ONLY_OUT) {
  const store = await standInFixture();
  const rule = { refuses: (_: string) => false, error: new SqlError(50_000, 'Store 7 is counting its stock.') };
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
