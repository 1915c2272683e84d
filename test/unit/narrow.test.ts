import fc from 'fast-check';
import { expect, test } from 'vitest';
import { differingRanges } from '../../activities/pipeline/drift/narrow.js';

const [ROWS, PAGE] = [1_000_000, 2000];
/** A scan reads its last bill again, and an empty page. */
const CALLS_TO_END_A_SCAN = 2;
const bounds = ({ after = 0, upTo = ROWS }) => [Number(after), Number(upTo)];

/** A table with the keys 1 to ROWS, of which Kingdee has lost these. `calls` are the counts and the reads of keys. */
async function search(lost: number[]) {
  let calls = 0;
  const how = {
    pageSize: PAGE,
    async surplusIn(range) {
      calls++;
      const [after, upTo] = bounds(range);
      return -lost.filter((key) => key > after && key <= upTo).length;
    },
    halve: async (range, rows) => ({ key: String(bounds(range)[0] + (rows >> 1)), rows: rows >> 1 }),
  };
  const ranges = [];
  for await (const range of differingRanges(how, {}, ROWS, -lost.length)) ranges.push(bounds(range));
  for (const [after, upTo] of ranges) calls += Math.ceil((upTo - after) / PAGE) + CALLS_TO_END_A_SCAN;
  return { ranges, calls };
}

test('every lost key ends in a range, in key order, for about twelve calls each', async () => {
  const lostKeys = fc.uniqueArray(fc.integer({ min: 1, max: ROWS }), { minLength: 1, maxLength: 20 });
  const property = fc.asyncProperty(lostKeys, async (lost) => {
    const { ranges, calls } = await search(lost);
    expect(lost.filter((key) => !ranges.some(([after, upTo]) => key > after && key <= upTo))).toEqual([]);
    expect(ranges.flat()).toEqual(ranges.flat().sort((a, b) => a - b));
    expect(calls).toBeLessThanOrEqual(12 * lost.length + 1);
  });
  await fc.assert(property, { seed: 1 });
});

test('when every page differs, it costs little more than one scan', async () => {
  const { calls } = await search(Array.from({ length: 500 }, (_, n) => 1 + n * 2000));
  expect(calls).toBeLessThan((1.3 * ROWS) / PAGE);
});

test('when every page has lost several lines, the search adds less than a tenth to the scan', async () => {
  const { calls } = await search(Array.from({ length: 3000 }, (_, n) => 1 + n * 333));
  expect(calls).toBeLessThan((1.1 * ROWS) / PAGE);
});

test('a run of lost keys is found without a scan, though it lies in both halves', async () => {
  const { calls } = await search(Array.from({ length: 3000 }, (_, n) => ROWS / 2 - 1500 + n));
  expect(calls).toBeLessThan(30);
});
