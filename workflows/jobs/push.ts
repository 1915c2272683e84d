import { hasWindow } from '../../activities/contract/jobs.js';
import type { Job, JobPass } from './job.js';
import { removeBehindGuard } from './shared.js';

const find: JobPass = { title: 'find the bills', checks: ['suspectUnsent'], newLists: true, keepOnRestart: true };
const send: JobPass = { title: 'send', select: 'suspects', write: 'write' };
const finish: JobPass = { title: 'finish', checks: ['listUnmatched'], quick: true };

/** A request that comes while a sync waits out an outage joins it, so the sync must end with what is there by then. */
const MOST_ROUNDS = 5;

/** Every job of a push. They differ only in which bills they find, and whether those go out even if unchanged. */
export async function push(job: Job): Promise<void> {
  const { request, pass } = job;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { suspects, cursor } = await pass(find);
    if (suspects > 0)
      await removeBehindGuard(job, await pass({ ...send, stopIfMostlyRejected: request.kind === 'backfill' }));
    if (request.kind === 'replay' || hasWindow(request)) return void (await pass(finish));
    if (request.kind !== 'sync') return void (await job.do('moveCursorPastAll', { cursor }));
    if ((await job.do('moveCursor', { cursor })).cursor === cursor) return;
  }
}
