import { hasWindow } from '../../activities/contract/jobs.js';
import type { Job, JobPass } from './job.js';
import { loadAll, repair } from './shared.js';

const load: JobPass = { ...loadAll, checks: ['requireRows', 'seeFields'] };
const find: JobPass = { title: 'find the bills', checks: ['suspectNamed'] };
const finish: JobPass = { title: 'finish', checks: ['requireFields', 'listUnmatched'], quick: true };

/** Reads a time range, some bill numbers or the dead letters again. The watermark stays where it is. */
export async function replay(job: Job): Promise<void> {
  for (const step of job.steps) await repair(job, step, await step.pass(hasWindow(job.request) ? load : find), 'some');
  await job.pass(finish);
}
