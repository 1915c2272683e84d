// A change to ten times the bills costs ten times the reads: in an undo, in a closed month, and in its workbook.
import { expect, test } from 'vitest';
import { meter } from '../support/cost.js';
import { costOf } from '../support/views.js';
import { OUT, startWorld } from '../support/world.js';

/** The quiet month has one bill, and the busy one all the others. */
const [QUIET, BUSY] = ['2026-02', '2026-03'];

async function changeEveryBill(count: number) {
  const world = await startWorld();
  const { out, ok, sql } = world;
  const bills = Array.from({ length: count }, (_, at) =>
    out.create({ header: { FDate: `${at === 0 ? QUIET : BUSY}-05`, FNOTE: 'first' }, lines: 3 }),
  );
  const cells = () => sql('SELECT * FROM transfer_out ORDER BY id');
  const prove = (month) => world.kdflow('prove', OUT, '--month', month, '--no-sync', '--out', 'proof.xlsx');
  /** A third of the bills get only the note, which moves no figure. */
  function change(note: string) {
    for (const [at, { id, lineIds }] of bills.entries()) {
      out.edit(id, { FNOTE: note });
      if (at % 3 < 2) out.editLine(id, lineIds[0], { [at % 3 ? 'FQty' : 'FBaseQty']: `${note.length}00${at}` });
    }
  }
  await world.job('backfill');
  for (const month of [QUIET, BUSY]) await prove(month).then(() => ok('close', OUT, '--month', month));

  change('second');
  const late = await meter(() => world.job('sync'));
  expect(await world.count('kdflow_late_change')).toBe(count);
  const months = await meter(() => ok('months', '--month', BUSY));
  const quietMonths = await meter(() => ok('months', '--month', QUIET));
  const second = await cells();
  const workbook = await meter(() => prove(BUSY));
  for (const month of [QUIET, BUSY]) await ok('acknowledge', OUT, '--month', month, '--note', 'seen');
  const quiet = await meter(() => prove(QUIET));
  for (const month of [QUIET, BUSY]) await ok('reopen', OUT, '--month', month, '--note', 'to undo');

  change('the third');
  for (const [at, { id, lineIds }] of bills.entries()) {
    if (at % 5 === 0) out.addLine(id);
    if (at % 7 === 0) out.removeLines(id, [lineIds[2]]);
  }
  let job;
  const sync = await meter(async () => ({ job } = await world.job('sync', '--allow-deletes')));
  const undo = await meter(() => ok('undo', OUT, job, '--yes'));
  expect(JSON.stringify(await cells()) === JSON.stringify(second)).toBe(true);

  await sql("UPDATE kdflow_journal SET seen_at = '2099-01-01' ORDER BY position DESC LIMIT 3");
  const byTime = [];
  for (const rest of ['', `AND strategy = '${world.queue}-${OUT}' ORDER BY position`])
    byTime.push(await costOf(world, `SELECT * FROM kdflow_change WHERE seen_at >= '2099-01-01' ${rest}`));
  await world.close();
  return { late, months, quietMonths, workbook, quiet, sync, undo, byTime };
}

test('a change to ten times the bills costs ten times as much to follow in a closed month, to list and to undo', async () => {
  const [small, large] = [await changeEveryBill(300), await changeEveryBill(3000)];
  const growth = (work: string, table: string) => large[work].readsOf(table) / small[work].readsOf(table);
  expect.soft(growth('late', 'kdflow_journal'), 'closed month').toBeLessThan(11);
  expect.soft(growth('late', 'kdflow_late_'), 'closed month').toBeLessThan(11);
  // It lists at most 1,000 changes, and no rename has to be looked for among the rest.
  expect.soft(growth('months', 'kdflow_late_entry'), 'months').toBeLessThan(3.5);
  expect.soft(growth('months', 'kdflow_late_'), 'months').toBeLessThan(11);
  expect.soft(growth('quietMonths', 'kdflow_late_'), 'months, of another month').toBeLessThan(1.5);
  expect.soft(growth('workbook', 'kdflow_late_'), 'workbook').toBeLessThan(11);
  expect.soft(growth('quiet', 'kdflow_late_'), "another month's workbook").toBeLessThan(1.5);
  expect.soft(growth('undo', 'kdflow_journal'), 'undo').toBeLessThan(11);
  for (const { undo, sync } of [small, large]) expect.soft(undo.statements / sync.statements).toBeLessThan(3);
  for (const { rows, reads } of large.byTime) {
    expect.soft(rows).toBe(3);
    expect.soft(reads, 'by time').toBeLessThan(20);
  }
});
