// A lost permission can look like a missing field. Its column keeps its values.
import { ofJobs } from '../../contract/catalogue/refusals.js';
import { describeLostFields } from '../../contract/health.js';
import type { Checked, PassTotals } from '../../contract/passes.js';
import { fieldsInDoubt, lostFields, maskedFields } from '../../hub/target-state.js';
import { Fault } from '../../runtime/fault.js';
import type { PassContext } from '../context.js';

/** Of the fields that Kingdee does not give, finds those whose columns hold values. The table has kept them. */
export async function findLostFields(context: PassContext): Promise<string[]> {
  for (const field of fieldsInDoubt(context.applied.targetState)) {
    const holdsValues = await context.withTarget(async ({ columns }) => (await columns?.holdValuesOf(field)) ?? false);
    await context.changeTargetState(({ absent = {} }) => field in absent && (absent[field] = { holdsValues }));
  }
  return lostFields(context.applied.targetState);
}

/** Looking through a large table takes a while, so it is done before the job's quick last pass needs the answer. */
export const seeFields = (context: PassContext): Promise<Checked> => findLostFields(context).then(() => ({}));

/** The job has written everything else. It fails, so that its bills are read again once the field is back. */
export async function requireFields(context: PassContext, { counts }: PassTotals): Promise<Checked> {
  const lost = await findLostFields(context);
  const masked = maskedFields(context.applied.targetState);
  if (masked.length > 0) {
    throw new Fault(
      'FieldLost',
      `Kingdee gives only asterisks, a blank or 0 for ${masked.join(', ')} on every row, so the table keeps the old values. ` +
        `Restore the Kingdee user's right to see them. If they should go, run: kdflow reconcile ${context.pass.strategy} --allow-deletes`,
      { reason: ofJobs.fields(masked) },
    );
  }
  if (lost.length > 0) throw new Fault('FieldLost', describeLostFields(lost), { reason: ofJobs.fields(lost) });
  if (counts.unread)
    throw new Fault('FieldLost', context.adapter.whyUnread ?? 'Kingdee withheld a field during the job. Run it again.');
  return {};
}
