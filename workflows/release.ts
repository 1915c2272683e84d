import { workflowInfo } from '@temporalio/workflow';
import { RELEASE_MARK } from '../activities/contract/signals.js';

/**
 * An owner or a slice on the config's own task queue is an older release's. A plain error fails only this workflow task,
 * so the workflow is left as it is, for a worker of that release or for `apply`.
 */
export function requireOwnRelease(): void {
  if (workflowInfo().taskQueue.includes(RELEASE_MARK)) return;
  throw new Error('An older kdflow started this workflow, so this worker leaves it alone. Run: kdflow apply');
}
