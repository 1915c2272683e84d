// open: what happens before a pass's batches.
import { fieldsReadByViews } from '../../strategies/load/business-views/mirrors.js';
import { unmetNeeds } from '../../strategies/load/views.js';
import type { Mirror, Push } from '../../strategies/model.js';
import { factsOf } from '../../strategies/query-facts.js';
import { lineFor } from '../contract/catalogue/problems.js';
import type { OpenedPass } from '../contract/passes.js';
import { fieldsInDoubt } from '../hub/target-state.js';
import { requireApplied } from '../hub/strategies.js';
import { Fault } from '../runtime/fault.js';
import { yieldToSyncs, type PassContext } from './context.js';
import { reviewMasks } from './guard/masked-fields.js';
import { pageSizeOf, SELECTIONS, type SelectionName } from './selections.js';

/** Temporal's cost is per batch, so a batch spans many pages. They are handled one at a time. */
const PAGES_IN_A_BATCH = 20;
/** A batch waits in memory, and is one transaction. */
const ROWS_IN_A_BATCH = 20_000;

export async function openPass(context: PassContext): Promise<OpenedPass> {
  const { pass, strategy } = context;
  await yieldToSyncs(context);
  if (strategy.kind === 'push' && strategy.condition) await requireFieldsOfView(context, strategy);
  await context.withTarget((target) => target.check(pass.write === 'write' || pass.write === 'repair'));
  if (pass.first) await lookForAbsentFields(context).then(() => reviewMasks(context));
  return {
    ...(await SELECTIONS[pass.select as SelectionName].open(context)),
    batchRows: Math.min(PAGES_IN_A_BATCH * pageSizeOf(context), ROWS_IN_A_BATCH),
  };
}

/** The tenant may have gained them. A job that only reads changes asks just for those whose lack is a problem. */
async function lookForAbsentFields(context: PassContext): Promise<void> {
  const { pass, source, query, strategy, applied } = context;
  const all = Object.keys(applied.targetState.absent ?? {});
  const needed = strategy.kind === 'mirror' ? unmetNeeds(strategy, all) : [];
  const read = [...needed, ...fieldsReadByViews(context.config, strategy.name)];
  const asked = pass.select === 'changes' ? [...new Set([...fieldsInDoubt(applied.targetState), ...needed])] : all;
  if (asked.length === 0) return;
  const still = await source.stillAbsent(asked);
  const gained = asked.filter((field) => !still.includes(field));
  // Where rows are a period's lines, each period replaces its own.
  const changesKeys = !query.lineKey && gained.some((field) => factsOf(query).key.includes(field));
  const rows = changesKeys ? await context.withTarget((target) => target.countRows()) : undefined;
  await context.changeTargetState((targetState) => {
    const { absent = {}, watermark } = targetState;
    targetState.rowsUnderOldKey ??= rows;
    for (const field of gained) {
      // No row has it yet, so the views are wrong until a reload.
      if (watermark && read.includes(field) && absent[field]?.holdsValues === false)
        targetState.filledRevision = targetState.fill = undefined;
      delete absent[field];
    }
  });
}

/** Without them, a push could not tell a draft from a bill that counts. It goes on from its cursor once they are back. */
async function requireFieldsOfView({ hub, config }: PassContext, push: Push): Promise<void> {
  const { targetState } = await requireApplied(hub, config, push.mirror);
  const mirror = config.strategies[push.mirror] as Mirror;
  const fields = unmetNeeds(mirror, Object.keys(targetState.absent ?? {}), push.condition);
  if (fields.length > 0) throw new Fault('FieldLost', lineFor({ key: 'neededFields', args: { fields } }));
}
