import type { JobRequest, Plan } from '../../activities/contract/jobs.js';
import { backfill } from './backfill.js';
import { follow } from './follow.js';
import type { Job } from './job.js';
import { prove } from './prove.js';
import { reconcile } from './reconcile.js';
import { reload } from './reload.js';
import { replay } from './replay.js';
import { sync } from './sync.js';
import { undo } from './undo.js';
import { verify } from './verify.js';

export function jobFor(request: JobRequest, plan: Plan): (job: Job) => Promise<void> {
  if (plan.follows) return follow;
  if (request.reload) return reload;
  return request.dryRun ? verify : { backfill, sync, verify, reconcile, replay, prove, undo }[request.kind];
}
