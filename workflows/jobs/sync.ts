import type { Job } from './job.js';
import { catchUp, earliest, loadAll, repairUntilCountsAgree } from './shared.js';

/** Writes what changed since the watermark, then finds by counting what moved no date. A Cosmic API is read whole. */
export async function sync(job: Job): Promise<void> {
  const clocks = [];
  for (const step of job.steps) {
    const read = await (job.plan.incremental
      ? catchUp(step, job.watermark, { checks: ['suspectOpenHourly', 'suspectRenamed', 'compareCounts'] })
      : step.pass(loadAll));
    await repairUntilCountsAgree(step, read, read.clock);
    clocks.push(read.clock);
  }
  await job.do('moveWatermark', { since: earliest(clocks) });
}
