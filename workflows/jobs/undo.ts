import type { Job, JobPass } from './job.js';

/** Closed months hear of a pass's changes as the next one ends. */
const finish: JobPass = { title: 'finish' };

/** Puts back what another job changed. The owner has paused the strategy for it. */
export async function undo(job: Job): Promise<void> {
  for (const step of job.steps) await step.do('putBack');
  await job.pass(finish);
}
