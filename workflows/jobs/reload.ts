import type { Job } from './job.js';
import { loadAll, removeBehindGuard, repairSuspects } from './shared.js';

/** Follows a config change. Most rows are expected to differ, so it writes at first sight. */
export async function reload(job: Job): Promise<void> {
  for (const step of job.steps) {
    const repaired = await repairSuspects(step, await step.pass(loadAll));
    // Before the guard, so that a removal that it holds does not have everything loaded again.
    if (step === job.steps.at(-1)) await step.do('noteNewConfig');
    await removeBehindGuard(step, repaired);
  }
  await job.do('noteReconciled');
}
