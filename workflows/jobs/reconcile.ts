import { hasWindow, type JobRequest } from '../../activities/contract/jobs.js';
import type { Window } from '../../activities/contract/ranges.js';
import type { Job, Step } from './job.js';
import { compare, repair } from './shared.js';

/** So many changes that moved no date are a sign of more on older bills, as after a month's costing. */
const MANY = { rows: 5, share: 0.01 };
/** The days are doubled so often. After that, every bill is compared. */
const DOUBLINGS = 2;

/** Compares every cell, and repairs what differs. */
export async function reconcile(job: Job): Promise<void> {
  let covered;
  for (const step of job.steps) covered = await (hasWindow(job.request) ? reconcileWindow : reconcileAll)(job, step);
  await job.do('judgeAsRepaired', covered);
}

type Covered = { window: Window; request?: JobRequest };

async function reconcileAll(job: Job, step: Step): Promise<Covered> {
  const request = { ...job.request, days: undefined };
  const compared = await step.pass({ ...compare, request });
  await repair(job, step, compared, 'all');
  return { window: compared.window, request };
}

/** A window of the last days grows for as long as it has many repairs. A write-back has nothing before its days. */
async function reconcileWindow(job: Job, step: Step): Promise<Covered> {
  const { days, allowDeletes } = job.request;
  let request = job.request;
  for (let doublings = 0; doublings <= DOUBLINGS; doublings++) {
    const compared = await step.pass({ ...compare, request });
    const repairs = (await repair(job, step, compared, 'some')).different - compared.different;
    const areMany = repairs >= Math.max(MANY.rows, compared.rows * MANY.share);
    if (!days || job.plan.writesBack || allowDeletes || !areMany)
      return { window: days ? { from: compared.window.from } : compared.window };
    request = { ...request, days: 2 * request.days!, to: compared.window.from };
  }
  return reconcileAll(job, step);
}
