// The trigger and a fast schedule ask for light syncs, which read the changes and do not count. These rules say which
// of them counts after all, and when the owner syncs unasked: to look again after a call, and to make up for a count.
import type { JobRequest } from '../../activities/contract/jobs.js';
import type { QueuedJob } from '../../activities/contract/owner.js';
import { skipsCount } from '../../activities/contract/requests.js';
import type { TriggerCall } from '../../activities/contract/signals.js';
import type { OwnerContext } from './outbox.js';
import { enqueue } from './queue.js';

const LIGHT_SYNC: JobRequest = { kind: 'sync', light: true };

/** A clock may have been put back. */
const isCountDue = ({ state: { countedAt = -Infinity }, plan }: OwnerContext): boolean =>
  Math.abs(Date.now() - countedAt) >= plan.timing.countEvery;

/** A pause ends with a sync, and so does a first load. */
const maySync = ({ state, plan }: OwnerContext): boolean => plan.live && plan.movesRows && state.pauses.length === 0;

export function takeCall(context: OwnerContext, input: unknown): void {
  const { state, plan } = context;
  const { atOnce, lookAgainAfter } = Object(input) as TriggerCall;
  if (!maySync(context) || !Number.isFinite(lookAgainAfter)) return;
  if (atOnce) enqueue(context, LIGHT_SYNC);
  // A follower reads the hub, where nothing is still to be committed.
  if (atOnce && plan.follows) return;
  const last = Date.now() + lookAgainAfter;
  state.lookAgain = { next: Math.min(state.lookAgain?.next ?? last, last), last };
}

/** When the owner next syncs unasked. It looks at this again when the sync that is running has ended. */
export function nextOwnSyncAt(context: OwnerContext): number {
  const { jobs, running, lookAgain, uncounted, countedAt = 0 } = context.state;
  const syncs = jobs.filter(({ request }) => request.kind === 'sync');
  if (!maySync(context) || syncs.some(({ id }) => id === running)) return Infinity;
  if (lookAgain) return lookAgain.next;
  if (!uncounted || syncs.length > 0) return Infinity;
  return isCountDue(context) ? 0 : countedAt + context.plan.timing.countEvery;
}

export function enqueueOwnSync(context: OwnerContext): void {
  const { state } = context;
  const { lookAgain } = state;
  if (nextOwnSyncAt(context) > Date.now()) return;
  enqueue(context, lookAgain ? LIGHT_SYNC : { kind: 'sync' });
  if (!lookAgain) state.uncounted = undefined;
  else state.lookAgain = lookAgain.last > Date.now() ? { ...lookAgain, next: lookAgain.last } : undefined;
}

/** As a sync begins, or begins again. Only a sync that counts can show that a failure or a restore has been put right. */
export function decideWhetherToCount(context: OwnerContext, job: QueuedJob): void {
  const { state, plan } = context;
  if (job.request.kind !== 'sync' || job.checkpoint!.batches > 0) return;
  const isInDoubt = state.countedAt === undefined || state.failures.some(({ request }) => request.kind === 'sync');
  // Kingdee may not have committed a deletion yet, so the count is better spent on the second look.
  const isFirstLook = state.lookAgain !== undefined && !state.uncounted;
  if (skipsCount(job.request, plan) && (isInDoubt || (isCountDue(context) && !isFirstLook)))
    job.request = { ...job.request, light: undefined };
  state.uncounted = skipsCount(job.request, plan) || undefined;
}
