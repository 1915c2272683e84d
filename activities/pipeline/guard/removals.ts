// The removal guard. A lost permission looks like deleted rows, so in every job every removal comes through here.
import { asSentence, signs, wouldGo } from '../../contract/catalogue/guard.js';
import { notices } from '../../contract/catalogue/notices.js';
import { phrases, type Text } from '../../contract/catalogue/text.js';
import { sumCounts, type Counts } from '../../contract/counts.js';
import type { Checked } from '../../contract/passes.js';
import { listed, plural } from '../../contract/words.js';
import { closeLetters, lettersOfBills, rowId } from '../../hub/dead-letters.js';
import { raiseNotice } from '../../hub/notices.js';
import {
  billsWaiting,
  forgetRemovals,
  nameLosingBills,
  noteRemovals,
  readRemovals,
  totalLoss,
  type Which,
} from '../../hub/removals.js';
import { followsMirror } from '../../hub/strategies.js';
import { noteNotRemoved } from '../../hub/unsettled.js';
import type { Session } from '../../databases/mysql/database.js';
import { Fault } from '../../runtime/fault.js';
import type { Target } from '../../targets/target.js';
import type { PassContext } from '../context.js';
import { fileObstacles } from '../dead-letters.js';
import { noteRemoved } from '../drift/unsettled.js';
import { isWithinAllowance } from './limits.js';
import { commandFor } from './no-rows.js';
import { BILLS_NAMED, holdWhatLooksHidden } from './objections.js';

interface Decision {
  /** Which removals may be made. None, while Kingdee gives no rows and so nothing can be judged. */
  allowed?: 'all' | 'free';
  /** Why the job cannot succeed. */
  objection?: Text;
}

/** A held row stays held until Kingdee gives it again, or a person allows it to go. */
async function decide(context: PassContext): Promise<Decision> {
  const { pass, hub, scope, source, applied, withTarget } = context;
  if (pass.request.allowDeletes) return { allowed: 'all' };
  const [all, free] = [await totalLoss(hub, scope, 'all'), await totalLoss(hub, scope, 'free')];
  // Status tells of the rows that were held before, so they need not fail every sync that meets them.
  const isSync = pass.request.kind === 'sync';
  // An earlier attempt at this may have held some already.
  const holdsNoMore = async (): Promise<boolean> => isSync && (await totalLoss(hub, scope, 'newly held')).rows === 0;
  if (all.rows === all.done || (free.rows === free.done && (await holdsNoMore()))) return { allowed: 'free' };

  const inTarget = (await withTarget((target) => target.countRows())) + all.done;
  if (await source.isEmpty()) return { objection: phrases(wouldGo(all.rows, inTarget), signs.noRows) };
  const { allowedLoss = 0, rowsUnderOldKey = inTarget } = applied.targetState;
  // Each row that has come under the new key takes the place of one under the old.
  const replaced = Math.max(inTarget - rowsUnderOldKey, 0);
  if (isWithinAllowance(all.rows, allowedLoss + replaced)) return { allowed: 'all' };

  const reasons = await holdWhatLooksHidden(context, inTarget);
  const { rows } = await totalLoss(hub, scope, 'held');
  if (rows === 0 || (await holdsNoMore())) return { allowed: 'free' };
  const why = reasons.length > 0 ? reasons : [signs.heldAlready(!isSync)];
  return { allowed: 'free', objection: phrases(wouldGo(rows, inTarget), ...why) };
}

/** Makes the removals that the job collected, apart from those that look like a lost permission. */
export async function removeCollected(context: PassContext): Promise<Checked> {
  const { pass, hub, scope, fenced, withTarget } = context;
  const { allowed, objection } = await decide(context);
  if (!allowed) await fenced((tx) => noteNotRemoved(tx, scope, billsWaiting(scope, 'all'), 'extra'));
  else if (allowed === 'free') await fenced((tx) => noteNotRemoved(tx, scope, billsWaiting(scope, 'held'), 'held'));

  let counts: Counts = {};
  for (let more; allowed && (more = await withTarget((target, tx) => removeSome(tx, context, target, allowed)));) {
    counts = sumCounts(counts, more);
  }
  const { wholeBills, done } = await totalLoss(hub, scope, 'done');
  const notes = wholeBills > 0 ? [await announce(context, wholeBills)] : [];
  if (!objection) return { counts, notes };
  const refused = `${done > 0 ? 'No more was' : 'Nothing was'} removed: ${objection.en}.`;
  const allow = `the rows should go, run: kdflow ${commandFor(context)} ${pass.strategy} --allow-deletes`;
  const reason = asSentence(objection);
  if (followsMirror(context.strategy)) {
    const cause = 'No change in Kingdee explains that, so it may be a mistake in the config, such as in a view.';
    throw new Fault('RemovalRefused', `${refused} ${cause} If ${allow}`, { symptom: 'unexplained-removals', reason });
  }
  throw new Fault(
    'RemovalRefused',
    `${refused} That may be a lost permission. If Kingdee's permissions are in order and ${allow}`,
    { reason },
  );
}

async function announce(context: PassContext, bills: number): Promise<string> {
  const { hub, scope, fenced } = context;
  const tell = followsMirror(context.strategy) ? notices.noLongerFollowed : notices.removed;
  const news = tell(bills, await nameLosingBills(hub, scope, BILLS_NAMED, 'done', true));
  await fenced((tx) => raiseNotice(tx, scope.strategy, news, `removed ${scope.job} ${scope.round} ${bills}`));
  return news.what.en;
}

/** Undefined when none is left. */
async function removeSome(tx: Session, context: PassContext, target: Target, which: Which) {
  const { scope } = context;
  const removals = await readRemovals(tx, scope, which, true);
  if (removals.length === 0) return undefined;
  const bills = [...new Set(removals.map(({ bill }) => bill))];
  await forgetRemovals(tx, scope, bills);
  const filed = await lettersOfBills(tx, scope, bills);
  const { removed, refused } = await target.remove(removals);
  const [gone, staying] = [new Set(removed.map(rowId)), new Set(refused.map(rowId))];
  const went = removals.filter((removal) => gone.has(rowId(removal)));
  await noteRemovals(tx, scope, went, 'done');
  await noteRemoved(tx, context, target, bills);
  const settled = removals.filter((removal) => filed.has(rowId(removal)) && !staying.has(rowId(removal)));
  await closeLetters(tx, scope, settled);
  const { counts, accepted } = await fileObstacles(tx, context, refused, filed);
  return { ...counts, removed: removed.length, accepted: accepted.size, unproven: refused.length - accepted.size };
}

/** What `removeCollected` would do. */
export async function foreseeRemovals(context: PassContext): Promise<Checked> {
  const loss = await totalLoss(context.hub, context.scope, 'all');
  const bills = listed(await nameLosingBills(context.hub, context.scope, BILLS_NAMED, 'all'), loss.bills);
  const { objection } = await decide(context);
  const whole = `${plural(loss.rows, 'row')} of ${plural(loss.bills, 'bill')}`;
  return {
    notes: [
      `A reconcile would remove ${whole}: ${bills}.`,
      ...(objection ? [`The guard would hold them: ${objection.en}.`] : []),
    ],
  };
}
