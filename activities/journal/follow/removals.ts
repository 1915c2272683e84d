// Which of a follower's removals the journal accounts for. The others must meet the guard.
import { readRowDigests } from '../../hub/row-digests.js';
import { entriesOfBills } from '../store.js';
import type { AppliedStrategy } from '../../hub/strategies.js';
import { readUnsettled } from '../../hub/unsettled.js';
import type { Session } from '../../databases/mysql/database.js';

/**
 * Of bills that the follower has and should no longer have: those that the mirror has removed, behind its own guard,
 * and those that left the follower's view because they changed. `mirror` is its id in the hub.
 */
export async function findExplainedRemovals(
  tx: Session,
  mirror: string,
  { id, targetState, revision }: AppliedStrategy,
  bills: string[],
  after = targetState.cursor,
): Promise<Set<string>> {
  const entries = await entriesOfBills(tx, mirror, bills, after);
  const inMirror = await readRowDigests(tx, mirror, bills);
  const unsettled = await readUnsettled(tx, { strategy: id, step: '', job: '', round: 0 }, bills);

  function isExplained(bill: string): boolean {
    const changes = entries.get(bill)!;
    if (!inMirror.has(bill) && changes.some(({ action }) => action === 'removed')) return true;
    // Under a new config, or once it is held, a bill may be outside the view whether it changed or not.
    if (targetState.filledRevision !== revision || unsettled.get(bill)?.reason === 'held') return false;
    return changes.some(({ action, cause }) => action === 'removed' || cause !== 'config');
  }
  return new Set(bills.filter(isExplained));
}
