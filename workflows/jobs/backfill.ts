import type { Clock } from '../../activities/contract/jobs.js';
import type { PassResult } from '../../activities/contract/passes.js';
import type { CheckName } from '../../activities/pipeline/close.js';
import type { Job, JobPass, Step } from './job.js';
import { catchUp, compare, countAgain, earliest, loadAll, repair, repairUntilCountsAgree } from './shared.js';

const checkTarget: JobPass = { title: 'check the target', checks: ['requireFitToGoLive'], keepOnRestart: true };
const load: JobPass = {
  ...loadAll,
  checks: ['requireRows', 'seeFields'],
  stopIfMostlyRejected: true,
  keepOnRestart: true,
};
const countBothSides: CheckName[] = ['checkScan', 'suspectUnloaded'];
const count: JobPass = { title: 'count', checks: [countBothSides] };
const countTable: JobPass = { ...countAgain, checks: ['compareCountsOfOwnTable'] };
const compareLoaded: JobPass = { ...compare, checks: ['requireRows', 'suspectUnloaded', 'suspectOverlooked'] };

/** Loads everything, and goes live once the target holds what Kingdee has. */
export async function backfill(job: Job): Promise<void> {
  const { incremental, writesBack } = job.plan;
  const clocks = [];
  for (const step of job.steps) {
    await step.pass({ ...checkTarget, quick: !writesBack });
    const loaded = await step.pass(load);
    const { window } = loaded;
    let { clock } = loaded;
    let counted: PassResult;
    let rounds = 0;
    // A second catch-up usually settles a count that a busy source moved.
    do {
      counted = await (incremental
        ? catchUp(step, clock, { checks: [['requireRows', ...countBothSides]], window })
        : step.pass({ ...count, window, since: clock }));
      clock = counted.clock ?? clock;
    } while (!counted.agrees && ++rounds < 2);
    await repair(job, step, counted, 'all');
    const agrees = counted.agrees || (incremental && (await settleByCounting(step, clock)));
    if (!agrees) await repair(job, step, await step.pass(compareLoaded), 'all');
    clocks.push(clock);
  }
  await job.do('goLive', { since: earliest(clocks) });
}

/** Finds what went during the load as a sync would, which spares reading everything again. */
const settleByCounting = async (step: Step, since?: Clock): Promise<boolean> =>
  repairUntilCountsAgree(step, await step.pass({ ...countTable, since }), since);
