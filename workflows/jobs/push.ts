import { hasWindow } from '../../activities/contract/jobs.js';
import type { Job, JobPass } from './job.js';
import { removeBehindGuard } from './shared.js';

const find: JobPass = { title: 'find the bills', checks: ['suspectUnsent'], afresh: true, lasting: true };
const send: JobPass = { title: 'send', select: 'suspects', write: 'write' };
const moveCursor: JobPass = { title: 'move the cursor', checks: ['moveCursor'], quick: true };
const finish: JobPass = { title: 'finish', checks: ['listUnmatched'], quick: true };

/** A request that comes while a sync waits out an outage joins it, so the sync must end with what is there by then. */
const MOST_ROUNDS = 5;

/** Every job of a push. They differ only in which bills they find, and whether those go out even if unchanged. */
export async function push({ request, pass }: Job): Promise<void> {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { suspects, cursor } = await pass(find);
    if (suspects > 0) await removeBehindGuard({ pass }, await pass({ ...send, wary: request.kind === 'backfill' }));
    if (request.kind === 'replay' || hasWindow(request)) return void (await pass(finish));
    if (request.kind !== 'sync')
      return void (await pass({ ...moveCursor, cursor, checks: ['moveCursor', 'noteFilled'] }));
    if ((await pass({ ...moveCursor, cursor })).cursor === cursor) return;
  }
}
