import { readsOnlyNewColumns } from '../../activities/contract/requests.js';
import type { Job, JobPass } from './job.js';
import { findRestOfLoss, loadAll, removeBehindGuard, repairSuspects } from './shared.js';

const fill: JobPass = {
  ...loadAll,
  title: 'fill the columns',
  select: 'newColumns',
  checks: [...loadAll.checks!, 'suspectUndated'],
};
const finish: JobPass = { title: 'finish', checks: ['requireFields'], quick: true };

/** Follows a config change. Most rows are expected to differ, so it writes at first sight. */
export async function reload(job: Job): Promise<void> {
  const isPartial = readsOnlyNewColumns(job.request, job.plan);
  for (const step of job.steps) {
    const repaired = await repairSuspects(step, await step.pass(isPartial ? fill : loadAll));
    // Before the guard, so that a removal that it holds does not have everything loaded again.
    if (step === job.steps.at(-1)) await step.do('noteNewConfig');
    await findRestOfLoss(job, step, repaired, 'all');
    await removeBehindGuard(step, repaired);
  }
  await (isPartial ? job.pass(finish) : job.do('noteReconciled'));
}
