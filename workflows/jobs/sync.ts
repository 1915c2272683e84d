import type { PassResult } from '../../activities/contract/passes.js';
import type { Job, JobPass, Step } from './job.js';
import { catchUp, earliest, loadAll, repair } from './shared.js';

const countAgain: JobPass = { title: 'count', checks: ['compareCounts'], afresh: true };
const readKeys: JobPass = { title: 'read the keys', select: 'keys', checks: ['suspectVanished'] };
const moveWatermark: JobPass = { title: 'move the watermark', checks: ['requireFields', 'moveWatermark'], quick: true };

/** On a source so busy that the counts never settle, the next sync goes on. */
const MOST_COUNTS = 7;

/** Writes what changed since the watermark, then finds by counting what moved no date. A Cosmic API is read whole. */
export async function sync(job: Job): Promise<void> {
  const clocks = [];
  for (const step of job.steps) {
    const read = await (job.plan.incremental ? catchUp(step, job.watermark, 'compareCounts') : step.pass(loadAll));
    await repairUntilCountsAgree(step, read);
    clocks.push(read.clock);
  }
  await job.pass({ ...moveWatermark, since: earliest(clocks) });
}

async function repairUntilCountsAgree(step: Step, read: PassResult): Promise<void> {
  let counted = read;
  for (let counts = 1; ; counts++) {
    const { scan } = counted;
    await repair(step, scan ? await step.pass({ ...readKeys, window: scan.window, ranges: scan.ranges }) : counted);
    if (!scan || scan.last || counts === MOST_COUNTS) return;
    counted = await step.pass({ ...countAgain, since: read.clock, before: { gap: scan.gap, rounds: scan.rounds } });
  }
}
