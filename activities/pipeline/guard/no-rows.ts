// A lost permission can look like a form with no rows at all.
import { NO_ROWS } from '../../contract/health.js';
import type { Checked, PassTotals } from '../../contract/passes.js';
import { Fault } from '../../runtime/fault.js';
import type { PassContext } from '../context.js';

/** The job to run again with a flag. A replay's bills are a reconcile's too. */
export const commandFor = ({ pass: { request } }: PassContext): string =>
  request.kind === 'backfill' || request.kind === 'sync' ? request.kind : 'reconcile';

/** Notes whether Kingdee gives any rows. That it gives none is believed only of an empty target, on a person's word. */
export async function seeRows(context: PassContext, { rows }: PassTotals): Promise<Checked> {
  const { pass, scope, source, applied, withTarget } = context;
  const { allowEmpty, allowDeletes } = pass.request;
  const known = applied.targetState.empty?.[scope.step];
  if (rows > 0 || !(await source.isEmpty())) {
    if (known) await context.changeTargetState(({ empty = {} }) => delete empty[scope.step]);
    return {};
  }
  const holdsNone = (await withTarget((target) => target.countRows(1))) === 0;
  const allowed = Boolean((allowEmpty || known?.allowed) && (holdsNone || allowDeletes));
  await context.changeTargetState(
    (targetState) => (targetState.empty = { ...targetState.empty, [scope.step]: { allowed } }),
  );
  return { empty: !allowed };
}

/** With `allowDeletes` the job goes on to empty the target, but that is still no success. */
export async function requireRows(context: PassContext, totals: PassTotals): Promise<Checked> {
  const seen = await seeRows(context, totals);
  if (seen.empty && !context.pass.request.allowDeletes) throw await noRows(context);
  return seen;
}

export async function noRows(context: PassContext): Promise<Fault> {
  const holdsSome = (await context.withTarget((target) => target.countRows(1))) > 0;
  const [{ strategy }, { step }] = [context.pass, context.scope];
  const command = `kdflow ${commandFor(context)} ${strategy} --allow-empty${holdsSome ? ' --allow-deletes' : ''}`;
  const said = `${step && `${step}: `}${holdsSome ? 'Nothing was removed: ' : ''}${NO_ROWS}`;
  return new Fault('NoRows', `${said}, and the ${context.adapter.chosenBy}. If there truly are none, run: ${command}`);
}
