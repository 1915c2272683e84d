import { hasWindow } from '../../activities/contract/jobs.js';
import type { Job, JobPass } from './job.js';
import { removeBehindGuard } from './shared.js';

const find: JobPass = { title: 'find the bills', checks: ['suspectFollowed'], newLists: true, keepOnRestart: true };
const send: JobPass = { title: 'send', select: 'suspects', write: 'write' };
const compare: JobPass = { title: 'compare', select: 'suspects', write: 'report' };
const foresee: JobPass = { title: 'ask the guard', checks: ['foreseeRemovals'] };
const finish: JobPass = { title: 'finish', checks: ['listUnmatched'], quick: true };

/** A request that comes while a sync waits out an outage joins it, so the sync must end with what is there by then. */
const MOST_ROUNDS = 5;

/** The jobs of a push and of a copy. They differ in which bills they find, and in what they say at the end. */
export async function follow(job: Job): Promise<void> {
  const { request, plan, pass } = job;
  if (request.kind === 'verify' || request.dryRun) return verify(job);
  if (request.kind === 'sync') return catchUp(job);

  const judges = plan.copies && request.kind === 'reconcile' && !request.reload;
  const { suspects, cursor, covered } = await pass(find);
  const write: JobPass = judges ? { ...send, title: 'repair', write: 'repair' } : send;
  if (suspects > 0)
    await removeBehindGuard(job, await pass({ ...write, stopIfMostlyRejected: request.kind === 'backfill' }));
  if (request.kind === 'replay' || hasWindow(request)) await pass(finish);
  else {
    const moved = await job.do('moveCursorPastAll', { cursor });
    // No mirror wakes a copy that is not live yet.
    if (plan.copies && !judges && moved.cursor !== cursor) await catchUp(job);
  }
  if (judges) await job.do('judgeAsRepaired', { window: covered });
}

async function catchUp(job: Job): Promise<void> {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const request = { ...job.request, kind: 'sync', light: job.request.light || round > 0 } as const;
    const { suspects, cursor } = await job.pass({ ...find, request });
    if (suspects > 0) await removeBehindGuard(job, await job.pass(send));
    if ((await job.do('moveCursor', { cursor })).cursor === cursor) return;
  }
}

/** Each batch is one moment of the hub, so a difference is believed at first sight. */
async function verify(job: Job): Promise<void> {
  const { suspects, covered } = await job.pass(find);
  const { removals = 0 } = suspects > 0 ? await job.pass(compare) : {};
  if (job.request.dryRun && removals > 0) await job.pass(foresee);
  await job.do('judgeAsFound', { window: covered });
}
