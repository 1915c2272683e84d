// A write-back has written only some of the audited bills. The others that vanish are no removals, but they are a sign.
import type { Session } from '../../databases/mysql/database.js';
import { changeTargetState } from '../../hub/target-state.js';
import type { PassContext } from '../context.js';
import { MOST_ROWS } from './limits.js';

/** For bills that are no longer among the audited ones. Counts those that Kingdee does not give in any status. */
export async function noteVanishedUnwritten(context: PassContext, tx: Session, bills: string[]): Promise<void> {
  const { strategy, scope } = context;
  if (bills.length === 0 || strategy.kind !== 'writeback' || strategy.onWithdrawn !== 'clear') return;
  const keys = bills.slice(0, MOST_ROWS);
  let vanished = keys.length;
  for await (const page of context.unfilteredSource().read({ keys }, {}, []).pages) vanished -= page.bills.length;
  if (vanished === 0) return;
  await changeTargetState(tx, scope.strategy, (targetState) => {
    const { vanishedUnwritten: known } = targetState;
    targetState.vanishedUnwritten = { ...known, [scope.step]: (known?.[scope.step] ?? 0) + vanished };
  });
}
