import { setImmediate as idle } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { newCheckpoint } from '../../activities/contract/passes.js';
import { runPasses } from '../../workflows/run-passes.js';

const [RANGES, BATCH_ROWS] = [6, 40_000];

/** The batches that a scan has fetched by the time that it has to wait for a target that writes nothing. */
async function fetchedWhileWritesHang(rowsLeftInARange: number) {
  const fetched = [];
  const ranges = Array.from({ length: RANGES }, () => ({ rows: 1 }));
  const activities = {
    openPass: async () => ({ window: {}, ranges, batchRows: BATCH_ROWS, expected: RANGES * (rowsLeftInARange + 1) }),
    fetchBatch: async (pass, window, { rows }) => (fetched.push(rows), { batch: 'batch', rows, done: false }),
    mapBatch: async () => undefined,
    writeBatch: () => new Promise(() => undefined),
  };
  void runPasses(
    { request: { kind: 'reconcile' }, plan: { steps: [''] }, checkpoint: newCheckpoint('') },
    { activities: () => activities, shouldStop: () => false, onProgress() {}, written: 0 },
  );
  await idle();
  return fetched;
}

test('a scan holds at most one full batch for each range', async () => {
  expect(await fetchedWhileWritesHang(1_000_000)).toEqual(Array(RANGES).fill(BATCH_ROWS));
});

test('the small batches at the end of a scan hold up no range', async () => {
  expect(await fetchedWhileWritesHang(20_000)).toHaveLength(2 * RANGES);
});

test('a range that goes on far past its expected end has full batches again', async () => {
  expect(await fetchedWhileWritesHang(-1_000_000)).toEqual(Array(RANGES).fill(BATCH_ROWS));
});

/** The sizes of one range's batches, where either each fetch or each write takes time. */
async function batchesOfARange(slower: 'fetchBatch' | 'writeBatch') {
  const sizes = [];
  let left = 3 * BATCH_ROWS;
  const quick = {
    openPass: async () => ({ window: {}, ranges: [{}], batchRows: BATCH_ROWS, expected: left }),
    async fetchBatch(pass, window, portion) {
      const rows = Math.min(portion.rows, left);
      sizes.push(rows);
      return { batch: 'batch', rows, done: (left -= rows) === 0 };
    },
    mapBatch: async () => undefined,
    writeBatch: async () => ({}),
    closePass: async () => ({}),
  };
  const activities = { ...quick, [slower]: (...given) => idle().then(() => quick[slower](...given)) };
  await runPasses(
    { request: { kind: 'reconcile' }, plan: { steps: [''] }, checkpoint: newCheckpoint('') },
    { activities: () => activities, shouldStop: () => left === 0, onProgress() {}, written: 0 },
  );
  return sizes;
}

test('a range ends with small batches only where Kingdee is the slower side', async () => {
  expect((await batchesOfARange('fetchBatch')).at(-1)).toBeLessThanOrEqual(BATCH_ROWS / 5);
  expect(await batchesOfARange('writeBatch')).toEqual(Array(3).fill(BATCH_ROWS));
});
