import { expect, test } from 'vitest';
import { FAULTS } from '../chaos/faults.js';
import { runChaos } from '../chaos/run.js';

const timeout = 480_000;

test('after one fault of every kind, every table equals Kingdee and nothing is left staged', { timeout }, async () => {
  const kinds = Object.keys(FAULTS);

  const { problems, struck } = await runChaos({
    seed: 7,
    faults: kinds.length,
    lines: 1500,
    only: ['users', 'transfer-out', 'numbers'],
    deadline: AbortSignal.timeout(timeout - 30_000),
  });

  expect(problems).toEqual([]);
  expect(Object.keys(struck).sort()).toEqual(kinds.sort());
});
