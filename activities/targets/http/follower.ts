// Which bills a push must send.
import type { Push } from '../../../strategies/model.js';
import { notices } from '../../contract/catalogue/notices.js';
import { hasWindow } from '../../contract/jobs.js';
import { showZonedTime, zoneOf } from '../../contract/times.js';
import { addSuspects, suspectUnseen } from '../../hub/bill-lists.js';
import { raiseNotice } from '../../hub/notices.js';
import { billsPushed, billsToRetry, forgetTaken, noteMaybeSent } from '../../hub/pushed.js';
import { changeTargetState } from '../../hub/target-state.js';
import { findChangedBills } from '../../journal/follow/cursor.js';
import { mirrorOf, queriesOn } from '../../journal/follow/table.js';
import type { Gap } from '../../journal/store.js';
import type { Following, Survey } from '../follower.js';

export async function surveyPush(push: Push, following: Following): Promise<Survey> {
  const { systems, hub, scope, applied, request, mirrors, movesCursor, fenced } = following;
  const [{ cursor }, { id, targetState }, mirror] = [applied.targetState, mirrors[0]!, mirrorOf(systems, push)];
  // New columns need nothing here: a push that sends one has a new config too, and reloads.
  const { end, bills, gaps } = await findChangedBills(hub, id, cursor ?? 0);
  const restored = movesCursor && cursor !== undefined ? gaps.restored : undefined;
  const waits = restored && targetState.isBehindRestore;
  const doubts = restored && !waits;
  if (doubts) await doubtReceiver(push, following, restored, bills);

  return {
    // It stays before the restore until the receiver has been put right.
    cursor: waits ? cursor : end,
    changed: gaps.missing || doubts ? undefined : [bills, await billsToRetry(hub, scope.strategy, scope.job)],
    billsNumbered: async (tx, numbers) => (await queriesOn(tx, mirror)).billsNumbered(numbers),
    async suspectEveryBill(window) {
      for (let after: string | undefined, more = true; more;) {
        await fenced(async (tx) => {
          const { bills, next } = await (await queriesOn(tx, mirror)).listBills({ ...window, after });
          const keys = bills.map(({ key }) => key);
          await addSuspects(tx, scope, keys);
          // The receiver may then also hold the bills that are outside the view now.
          if (doubts) await noteMaybeSent(tx, scope.strategy, keys);
          [after, more] = [next, next !== undefined];
        });
      }
      if (!hasWindow(request)) await fenced((tx) => suspectUnseen(tx, scope, billsPushed(scope.strategy)));
    },
  };
}

/**
 * The hub has forgotten what was sent since the backup, so the receiver may hold anything of any bill. That includes
 * those that have left the table, which are among the query's `changed`.
 */
async function doubtReceiver(push: Push, following: Following, { position }: Gap, changed: string): Promise<void> {
  const { systems, scope, applied, mirrors, fenced } = following;
  if (applied.targetState.resentFor === position) return;
  const { restoredTo } = mirrors[0]!.targetState;
  const since = restoredTo === undefined ? undefined : showZonedTime(restoredTo, zoneOf(systems.config, [push]));
  await fenced(async (tx) => {
    await forgetTaken(tx, scope.strategy);
    await noteMaybeSent(tx, scope.strategy, (await tx.arrays(changed)).map(String));
    await changeTargetState(tx, scope.strategy, (targetState) => (targetState.resentFor = position));
    await raiseNotice(tx, scope.strategy, notices.restored(since));
  });
}
