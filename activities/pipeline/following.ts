// A push follows its mirror's journal: these checks list the bills to send, and move its cursor.
import type { Mirror, Push } from '../../strategies/model.js';
import { notices } from '../contract/catalogue/notices.js';
import { ofJobs } from '../contract/catalogue/refusals.js';
import { hasWindow } from '../contract/jobs.js';
import type { Checked } from '../contract/passes.js';
import { showZonedTime, zoneOf } from '../contract/times.js';
import { addSuspects, suspectUnseen } from '../hub/bill-lists.js';
import { billsWithLetters } from '../hub/dead-letters.js';
import { journalEnd, type Gap } from '../journal/store.js';
import { raiseNotice } from '../hub/notices.js';
import { billsPushed, billsToRetry, forgetTaken, noteMaybeSent } from '../hub/pushed.js';
import { changeTargetState, type TargetState } from '../hub/target-state.js';
import { requireApplied, strategyId, type AppliedStrategy } from '../hub/strategies.js';
import { billsWithProblems } from '../hub/unsettled.js';
import { findChangedBills } from '../journal/follow/cursor.js';
import { isBehindRestore } from '../journal/record/gaps.js';
import { refusal } from '../runtime/fault.js';
import { mirrorOf, queriesOn } from '../journal/follow/table.js';
import type { PassContext } from './context.js';
import { requestedWindow } from './selections.js';
import { noteNumbered, takeHeldIds } from './suspects.js';

const followed = (context: PassContext): Mirror => mirrorOf(context, context.strategy as Push);

/** The cursor is taken before any bill is read, so whatever commits later is after it. */
export async function suspectUnsent(context: PassContext): Promise<Checked> {
  const { config, pass, hub, scope, applied, fenced } = context;
  const [{ request }, { cursor }] = [pass, applied.targetState];
  const mirror = await requireApplied(hub, config, followed(context).name);
  // New columns need nothing here: a push that sends one has a new config too, and reloads.
  const { end, bills, gaps } = await findChangedBills(hub, mirror.id, cursor ?? 0);
  const movesCursor = request.kind !== 'replay' && !hasWindow(request);
  const restored = movesCursor && cursor !== undefined ? gaps.restored : undefined;
  const waits = restored && isBehindRestore(mirror.targetState);
  const doubts = restored && !waits;
  if (doubts) await doubtReceiver(context, restored, mirror.targetState, bills);

  if (request.kind === 'sync' && cursor !== undefined && !gaps.missing && !doubts) {
    await fenced(async (tx) => {
      await suspectUnseen(tx, scope, bills);
      await suspectUnseen(tx, scope, await billsToRetry(tx, scope.strategy, scope.job));
      if (request.allowDeletes) await suspectUnseen(tx, scope, billsWithProblems(scope));
    });
  } else if (request.billList) await suspectNumbered(context, request.billList);
  else if (request.deadLetters) await fenced((tx) => suspectUnseen(tx, scope, billsWithLetters(scope)));
  else await suspectAll(context, mirror, doubts);
  // The cursor stays before the restore until the receiver has been put right.
  return { cursor: waits ? cursor : end };
}

/**
 * The hub has forgotten what was sent since the backup, so the receiver may hold anything of any bill. That includes
 * those that have left the table, which are among the query's `changed`.
 */
async function doubtReceiver(
  context: PassContext,
  { position }: Gap,
  { restoredTo }: TargetState,
  changed: string,
): Promise<void> {
  const { config, strategy, scope, applied, fenced } = context;
  if (applied.targetState.resentFor === position) return;
  const since = restoredTo === undefined ? undefined : showZonedTime(restoredTo, zoneOf(config, [strategy]));
  await fenced(async (tx) => {
    await forgetTaken(tx, scope.strategy);
    await noteMaybeSent(tx, scope.strategy, (await tx.arrays(changed)).map(String));
    await changeTargetState(tx, scope.strategy, (targetState) => (targetState.resentFor = position));
    await raiseNotice(tx, scope.strategy, notices.restored(since));
  });
}

async function suspectNumbered(context: PassContext, list: string): Promise<void> {
  const numbers = await takeHeldIds(context, list);
  if (numbers.length === 0) return;
  const found = await context.withTarget(async (target, tx) => [
    ...(await target.billsNumbered(numbers)),
    ...(await (await queriesOn(tx, followed(context))).billsNumbered(numbers)),
  ]);
  await noteNumbered(context, found);
}

/** With `doubts`, the receiver may also hold the bills that are outside the view now. */
async function suspectAll(
  context: PassContext,
  { revision, targetState }: AppliedStrategy,
  doubts = false,
): Promise<void> {
  const { pass, scope, fenced } = context;
  const mirror = followed(context);
  // A new column is filled without entries, so a bill that went before then would stay without its value.
  if (targetState.filledRevision !== revision) throw refusal(ofJobs.awaitsReload(mirror.name), undefined, 'Waiting');

  const window = requestedWindow(context);
  for (let after: string | undefined, more = true; more;) {
    await fenced(async (tx) => {
      const { bills, next } = await (await queriesOn(tx, mirror)).listBills({ ...window, after });
      const keys = bills.map(({ key }) => key);
      await addSuspects(tx, scope, keys);
      if (doubts) await noteMaybeSent(tx, scope.strategy, keys);
      [after, more] = [next, next !== undefined];
    });
  }
  if (!hasWindow(pass.request)) await fenced((tx) => suspectUnseen(tx, scope, billsPushed(scope.strategy)));
}

/** Every change up to the pass's `cursor` has been sent, or is a dead letter. Says if more have come. */
export async function moveCursor(context: PassContext): Promise<Checked> {
  const { config, pass, hub, applied } = context;
  await context.changeTargetState((targetState) => {
    targetState.cursor = Math.max(targetState.cursor ?? 0, pass.cursor!);
    targetState.watermark = { at: applied.readAt, ahead: 0 };
    targetState.lastGoodSync = Date.now();
  });
  return { cursor: await journalEnd(hub, strategyId(config, followed(context).name)) };
}
