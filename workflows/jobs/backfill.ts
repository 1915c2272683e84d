import type { Job, JobPass } from './job.js';
import { catchUp, compare, earliest, loadAll, repair } from './shared.js';

const checkTarget: JobPass = { title: 'check the target', checks: ['requireFitToGoLive'], lasting: true };
const load: JobPass = { ...loadAll, checks: ['requireRows', 'seeFields'], wary: true, lasting: true };
const count: JobPass = { title: 'count', checks: ['count', 'suspectUnloaded'] };
const compareLoaded: JobPass = { ...compare, checks: ['requireRows', 'suspectUnloaded', 'suspectOverlooked'] };
const goLive: JobPass = {
  title: 'go live',
  checks: ['requireFields', 'moveWatermark', 'noteFilled', 'noteReconciled'],
  quick: true,
};

/** Loads everything, and goes live once the target holds what Kingdee has. */
export async function backfill(job: Job): Promise<void> {
  const clocks = [];
  for (const step of job.steps) {
    await step.pass(checkTarget);
    const loaded = await step.pass(load);
    let { clock } = loaded;
    let counted;
    // A second catch-up usually settles a count that a busy source moved.
    for (let round = 0; round < 2 && !counted?.agrees; round++) {
      if (job.plan.incremental) ({ clock } = await catchUp(step, clock, 'requireRows'));
      counted = await step.pass({ ...count, window: loaded.window, since: clock });
    }
    await repair(step, counted?.agrees ? counted : await step.pass(compareLoaded));
    clocks.push(clock);
  }
  await job.pass({ ...goLive, since: earliest(clocks) });
}
