// Moves the watermark, and notices when Kingdee's clock has been put back behind it.
import type { Checked, PassTotals } from '../contract/passes.js';
import { duration } from '../contract/words.js';
import { stepsWithNoRows } from '../hub/target-state.js';
import { noteColumnsFilled } from '../journal/record/gaps.js';
import type { PassContext } from './context.js';
import { noRows } from './guard/no-rows.js';
import { moveRenameCursors } from './renames.js';

/** A reading of the clock is good to about a second, and a call may wait for its turn. */
const SMALLEST_STEP = 5000;

/** The watermark was taken from a clock that was ahead, so bills changed since then may bear earlier stamps. */
export function checkClock({ pass: { since }, strategy, applied }: PassContext, { clock }: PassTotals): Checked {
  if (!since || !clock) return {};
  const putBack = since.ahead - clock.ahead;
  // With the hub's clock put back too, nothing tells how long ago the watermark was taken.
  const isLost = applied.readAt < since.at - since.ahead - SMALLEST_STEP && clock.at < since.at - SMALLEST_STEP;
  if (isLost)
    return { againSince: null, notes: ["Kingdee's clock and MySQL's were put back, so every bill was read."] };
  if (putBack < Math.max(strategy.lookBack / 2, SMALLEST_STEP)) return {};
  return {
    againSince: { at: since.at - putBack, ahead: clock.ahead },
    notes: [`Kingdee's clock fell back by ${duration(putBack)}, so changes were read from that much earlier.`],
  };
}

/** Every step has written every change up to the pass's `since`. */
export async function moveWatermark(context: PassContext, { startedAt }: PassTotals): Promise<Checked> {
  if (stepsWithNoRows(context.applied.targetState).length > 0) throw await noRows(context);
  await context.changeTargetState((targetState) => {
    targetState.watermark = context.pass.since;
    targetState.lastGoodSync = Date.now();
    moveRenameCursors(targetState, context.pass.job, startedAt);
    delete targetState.isBehindRestore;
    delete targetState.rowsUnderOldKey;
    delete targetState.vanishedUnwritten;
  });
  return {};
}

/** The whole target has been written under the applied config. */
export async function noteFilled(context: PassContext): Promise<Checked> {
  const { id, revision, targetState, readAt } = context.applied;
  await context.fenced((tx) => noteColumnsFilled(tx, id, readAt));
  await context.changeTargetState((targetState) => {
    Object.assign(targetState, { filledRevision: revision, newTable: undefined, newSelection: undefined });
  });
  const absent = Object.keys(targetState.absent ?? {}).filter((field) => !targetState.absent![field]!.holdsValues);
  const note = `This tenant lacks these optional fields, so their columns stay empty: ${absent.join(', ')}.`;
  return { notes: absent.length > 0 ? [note] : [] };
}
