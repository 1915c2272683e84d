// A push and a copy follow their mirrors: these checks list the bills to read, and move the cursor.
import { hasWindow } from '../contract/jobs.js';
import type { Checked } from '../contract/passes.js';
import { suspectUnseen } from '../hub/bill-lists.js';
import { readBillNumbers } from '../hub/bill-numbers.js';
import { billsWithLetters } from '../hub/dead-letters.js';
import { mirrorsOf, requireApplied, strategyId } from '../hub/strategies.js';
import { billsWithProblems } from '../hub/unsettled.js';
import { journalEnd } from '../journal/store.js';
import { Fault } from '../runtime/fault.js';
import { kindOf } from '../targets/index.js';
import { requireCurrentView } from '../views/current.js';
import type { PassContext } from './context.js';
import { requestedWindow } from './selections.js';
import { noteNumbered } from './suspects.js';

export async function suspectFollowed(context: PassContext): Promise<Checked> {
  const { config, strategy, pass, hub, scope, applied, fenced } = context;
  const { request } = pass;
  const mirrors = await Promise.all(mirrorsOf(strategy).map((name) => requireApplied(hub, config, name)));
  const movesCursor = !['replay', 'verify'].includes(request.kind) && !request.dryRun && !hasWindow(request);
  const isOfView = strategy.kind === 'copy' && strategy.isBusinessView;
  const view = isOfView ? await requireCurrentView(context, strategy.original) : undefined;
  const following = { ...context, request, mirrors, movesCursor, view };
  const survey = await kindOf(strategy).follower!.survey(strategy, following);

  if (request.kind === 'sync' && applied.targetState.cursor !== undefined && survey.changed) {
    for (const bills of [...survey.changed, ...(request.allowDeletes ? [billsWithProblems(scope)] : [])])
      await fenced((tx) => suspectUnseen(tx, scope, bills));
  } else if (request.billList) {
    const numbers = await readBillNumbers(hub, request.billList);
    const found = await context.withTarget(async (target, tx) => [
      ...(await target.billsNumbered(numbers)),
      ...(await survey.billsNumbered(tx, numbers)),
    ]);
    await noteNumbered(context, found);
  } else if (request.deadLetters) await fenced((tx) => suspectUnseen(tx, scope, billsWithLetters(scope)));
  else {
    // A new column is filled without entries, so a bill that went before then would stay without its value.
    const unfilled = mirrors.find(({ revision, targetState }) => targetState.filledRevision !== revision);
    if (unfilled) throw new Fault('Waiting', `Waiting for ${unfilled.definition.name} to reload.`);
    await survey.suspectEveryBill(requestedWindow(context));
  }
  return { cursor: survey.cursor, covered: requestedWindow(context) };
}

/** Every change up to the pass's `cursor` has arrived, or is a dead letter. Says if more have come. */
export async function moveCursor(context: PassContext): Promise<Checked> {
  const { config, strategy, pass, hub, applied } = context;
  await context.changeTargetState((targetState) => {
    const { copied, cursor = 0 } = targetState;
    if (copied?.following.job === pass.job) copied.followed = copied.following.viewsRead;
    targetState.cursor = Math.max(cursor, pass.cursor!);
    targetState.watermark = { at: applied.readAt, ahead: 0 };
    targetState.lastGoodSync = Date.now();
  });
  const ends = await Promise.all(mirrorsOf(strategy).map((name) => journalEnd(hub, strategyId(config, name))));
  return { cursor: Math.max(...ends) };
}
