import type { Job, JobPass } from './job.js';
import { confirm, look } from './shared.js';

const find: JobPass = { title: 'find the bills', checks: ['seeFields', 'suspectNamed'] };
const foresee: JobPass = { title: 'ask the guard', checks: ['foreseeRemovals'] };

/** Compares every cell, and changes nothing. A reconcile's dry run is this, and also says what would go. */
export async function verify(job: Job): Promise<void> {
  let window;
  for (const { pass } of job.steps) {
    const compared = await pass(job.request.billList ? find : look);
    const { removals } = compared.suspects > 0 ? await pass(confirm) : compared;
    if (job.request.dryRun && removals > 0) await pass(foresee);
    ({ window } = compared);
  }
  await job.do('judgeAsFound', { window });
}
