// What a proof costs beyond a verify of the same rows.
import { dirname, join } from 'node:path';
import { runKdflow } from '../support/processes.js';

const month = '2026-03';

export async function measureProof({ galaxy, config, run }, show) {
  await galaxy.ask('dateAll', `${month}-15T00:00:00`);
  await run('backfill');
  const seconds = { verify: 0, prove: 0 };
  // In this order, so that a machine that speeds up or slows down favours neither.
  for (const kind of ['verify', 'prove', 'prove', 'verify']) {
    await run(
      async (job) =>
        void (seconds[kind] += (await job(kind, { month, ...(kind === 'prove' && { sync: false }) })).seconds / 2),
    );
  }
  const began = performance.now();
  const out = join(dirname(config), 'proof.xlsx');
  const written = await runKdflow(config, 'workbook', '--all', '--month', month, '--out', out);
  if (written.code !== 0) throw new Error(written.stderr);

  show('verify --month', `${seconds.verify.toFixed(1)} s`);
  show('prove', `${seconds.prove.toFixed(1)} s: ${(seconds.prove / seconds.verify).toFixed(2)} times the verify`);
  show('kdflow workbook, start to exit', `${((performance.now() - began) / 1000).toFixed(1)} s`);
}
