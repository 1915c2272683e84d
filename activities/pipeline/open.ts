// open: what happens before a pass's batches.
import type { OpenedPass } from '../contract/passes.js';
import { fieldsInDoubt } from '../hub/standing.js';
import { named, yieldToSyncs, type PassContext } from './context.js';
import { reviewMasks } from './guard/masked-fields.js';
import { pageSizeOf, SELECTIONS } from './selections.js';

/** Temporal's cost is per batch, so a batch spans many pages. They are handled one at a time. */
const PAGES_IN_A_BATCH = 20;
/** A batch waits in memory, and is one transaction. */
const ROWS_IN_A_BATCH = 40_000;

export async function openPass(context: PassContext): Promise<OpenedPass> {
  const { pass } = context;
  await yieldToSyncs(context);
  await context.withTarget((target) => target.check(pass.write === 'write' || pass.write === 'repair'));
  if (pass.first) await lookForAbsentFields(context).then(() => reviewMasks(context));
  return {
    ...(await named(SELECTIONS, pass.select!).open(context)),
    batchRows: Math.min(PAGES_IN_A_BATCH * pageSizeOf(context), ROWS_IN_A_BATCH),
  };
}

/** The tenant may have gained them. A job that only reads changes does not ask for those that never held a value. */
async function lookForAbsentFields(context: PassContext): Promise<void> {
  const { pass, source, applied } = context;
  const asked =
    pass.select === 'changes' ? fieldsInDoubt(applied.standing) : Object.keys(applied.standing.absent ?? {});
  if (asked.length === 0) return;
  const still = await source.stillAbsent(asked);
  await context.changeStanding(({ absent = {} }) => {
    for (const field of asked) if (!still.includes(field)) delete absent[field];
  });
}
