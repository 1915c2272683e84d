import { expect, test } from 'vitest';
import { compareBill } from '../../activities/targets/mysql/compare.js';

const columns = Object.entries({ id: 'integer', modified: 'datetime' }).map(([name, type]) => ({ name, type }));
const layout = { columns, rowKey: 0, billKey: 0, changeDates: [1], references: [] };
const [BEFORE, NOW] = ['2026-03-01 08:00:00', '2026-03-02 09:30:00'];

/** How many cells are looked at when a bill has changed, and has lost every other line. */
function cellsReadFor(lines: number) {
  let reads = 0;
  const watched = (row: string[]) => new Proxy(row, { get: (cells, at) => (reads++, cells[at]) });
  const stored = Array.from({ length: lines }, (_, id) => watched([String(id), BEFORE]));
  const rows = Array.from({ length: lines / 2 }, (_, id) => watched([String(2 * id), NOW]));

  const { mismatches } = compareBill(layout, { key: '1', rows }, stored);

  expect(mismatches.map((mismatch) => mismatch.changedAt())).toEqual(stored.map(() => NOW));
  return reads;
}

test('a bill with ten times the lines takes ten times the work to compare', () => {
  expect(cellsReadFor(1000)).toBeLessThan(11 * cellsReadFor(100));
});
