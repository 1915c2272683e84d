import { skipsCount } from '../../activities/contract/requests.js';
import type { Job } from './job.js';
import { catchUp, earliest, loadAll, repair, repairUntilCountsAgree } from './shared.js';

/** Writes what changed since the watermark, then finds by counting what moved no date. A Cosmic API is read whole. */
export async function sync(job: Job): Promise<void> {
  if (skipsCount(job.request, job.plan)) return lightSync(job);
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

/** With no count, a lost permission looks like no changes. So the watermark stays where it is until a sync counts. */
async function lightSync(job: Job): Promise<void> {
  for (const step of job.steps)
    await repair(job, step, await catchUp(step, job.watermark, { checks: ['suspectRenamed'] }), 'some');
  await job.do('keepWatermark', { since: job.watermark });
}
