// The loss guard. A lost permission looks like no rows, fewer rows, no lines or a missing field, so in every job every
// loss comes through here.
import { notices } from '../contract/catalogue/notices.js';
import { forgetGaps } from '../hub/gaps.js';
import { raiseNotice } from '../hub/notices.js';
import { sumCounts, type Counts } from '../contract/counts.js';
import { describeLostFields, NO_ROWS } from '../contract/health.js';
import type { Checked, Tally } from '../contract/passes.js';
import { grouped, listed, oneLine, plural } from '../contract/words.js';
import { closeLetters, lettersOfBills, rowId } from '../hub/dead-letters.js';
import { closeDifferences, openHeldRemovals } from '../hub/open-differences.js';
import {
  billsWaiting,
  nameLosingBills,
  noteRemovals,
  organisationsLosingRows,
  takeRemovals,
  totalLoss,
  type LossTotal,
  type Removal,
} from '../hub/removals.js';
import { fieldsInDoubt, lostFields } from '../hub/standing.js';
import type { Session } from '../mysql/database.js';
import { Fault } from '../runtime/fault.js';
import type { Mismatch, Target } from '../targets/target.js';
import type { PassContext } from './context.js';
import { fileObstacles } from './dead-letters.js';
import { recountGaps } from './keys.js';
import { isWithinAllowance, LARGE_TABLE, MOST_ROWS, whyTooMany } from './loss-limits.js';

const BILLS_NAMED = 10;
const ORGANISATIONS_NAMED = 10;
/** An audited bill must be un-audited before it can be deleted, and few are both between two jobs. */
const MOST_VANISHED = 2;

const removalOf = ({ bill, rowKey, billNumber, loss }: Mismatch): Removal => ({ bill, rowKey, billNumber, ...loss! });

/** They wait until the job has read everything, and the guard can see the whole loss. */
export function collectLosses(tx: Session, { scope }: PassContext, mismatches: Mismatch[]): Promise<void> {
  return noteRemovals(tx, scope, mismatches.filter(({ loss }) => loss).map(removalOf), false);
}

/**
 * Removes at once what an edit took from a bill, so that readers never see half of the edit, and collects the rest.
 * A row that the target will not let go gets an obstacle.
 */
export async function takeLosses(
  tx: Session,
  context: PassContext,
  target: Target,
  mismatches: Mismatch[],
): Promise<{ removed: number; waiting: Mismatch[] }> {
  const losses = mismatches.filter(({ loss }) => loss);
  if (losses.length === 0) return { removed: 0, waiting: [] };
  const replaced = losses.filter(({ loss }) => loss!.replaced);
  const lines = losses.filter(({ loss }) => !loss!.replaced && !loss!.wholeBill && loss!.organisations.length === 0);
  const edited = (await looksEdited(tx, context, target, lines)) ? lines : [];

  const now = new Map([...replaced, ...edited].map((mismatch) => [rowId(mismatch), mismatch]));
  const { removed, refused } = now.size > 0 ? await target.remove([...now.values()]) : { removed: [], refused: [] };
  for (const refusal of refused)
    Object.assign(now.get(rowId(refusal))!, { obstacle: refusal.obstacle, loss: undefined });
  await noteRemovals(tx, context.scope, edited.filter(({ loss }) => loss).map(removalOf), true);
  const waiting = losses.filter((mismatch) => !now.has(rowId(mismatch)));
  await collectLosses(tx, context, waiting);
  return { removed: removed.length, waiting };
}

/** The bills were selected because a date of theirs moved, and the job's loss is still within the limits. */
async function looksEdited(
  tx: Session,
  { pass, scope }: PassContext,
  target: Target,
  lines: Mismatch[],
): Promise<boolean> {
  if (lines.length === 0 || pass.select !== 'changes') return false;
  const { rows, bills, done } = await totalLoss(tx, scope);
  const loss = { rows: rows + lines.length, bills: bills + new Set(lines.map(({ bill }) => bill)).size };
  return !whyTooMany(loss, (await target.countRows(LARGE_TABLE)) + done);
}

/** Applies the removals that the job collected, unless they look like a lost permission. */
export async function removeCollected(context: PassContext): Promise<Checked> {
  const { pass, hub, scope, fenced, withTarget } = context;
  const before = await totalLoss(hub, scope);
  const objection = before.rows > before.done && (await objectionTo(context, before));
  if (objection) {
    await fenced((tx) => openHeldRemovals(tx, scope));
    // Nothing can be judged while Kingdee gives no rows, so the counts must find these bills again.
    if (await context.source.isEmpty())
      await fenced(async (tx) => forgetGaps(tx, scope, await billsWaiting(tx, scope)));
    throw new Fault(
      'RemovalRefused',
      `${before.done > 0 ? 'No more was' : 'Nothing was'} removed: ${objection}. If Kingdee's permissions are in order ` +
        `and the rows should go, run: kdflow ${commandFor(context)} ${pass.strategy} --allow-deletes`,
    );
  }

  let counts: Counts = {};
  for (let more: Counts | undefined; (more = await withTarget((target, tx) => removeSome(tx, context, target)));) {
    counts = sumCounts(counts, more);
  }
  const { wholeBills } = await totalLoss(hub, scope);
  if (wholeBills === 0) return { counts };
  const news = notices.removed(wholeBills, await nameLosingBills(hub, scope, BILLS_NAMED, true));
  await fenced((tx) => raiseNotice(tx, scope.strategy, news, `removed ${scope.job} ${scope.round} ${wholeBills}`));
  return { counts, notes: [news.what.en] };
}

/** Undefined when none is left. */
async function removeSome(tx: Session, { scope }: PassContext, target: Target): Promise<Counts | undefined> {
  const removals = await takeRemovals(tx, scope);
  if (removals.length === 0) return undefined;
  const bills = [...new Set(removals.map(({ bill }) => bill))];
  const filed = await lettersOfBills(tx, scope, bills);
  const { removed, refused } = await target.remove(removals);
  const [gone, staying] = [new Set(removed.map(rowId)), new Set(refused.map(rowId))];
  const went = removals.filter((removal) => gone.has(rowId(removal)));
  await noteRemovals(tx, scope, went, true);
  await closeDifferences(tx, scope, bills);
  await recountGaps(tx, scope, target, bills);
  const settled = removals.filter((removal) => filed.has(rowId(removal)) && !staying.has(rowId(removal)));
  await closeLetters(tx, scope, settled);
  const { counts, accepted } = await fileObstacles(tx, scope, refused, filed);
  return { ...counts, removed: removed.length, accepted: accepted.size, unproven: refused.length - accepted.size };
}

/** What `removeCollected` would do. */
export async function foreseeRemovals(context: PassContext): Promise<Checked> {
  const loss = await totalLoss(context.hub, context.scope);
  const bills = listed(await nameLosingBills(context.hub, context.scope, BILLS_NAMED, false), loss.bills);
  const objection = await objectionTo(context, loss);
  const whole = `${plural(loss.rows, 'row')} of ${plural(loss.bills, 'bill')}`;
  return {
    notes: [
      `A reconcile would remove ${whole}: ${bills}.`,
      ...(objection ? [`The guard would hold them: ${objection}.`] : []),
    ],
  };
}

async function objectionTo(context: PassContext, loss: LossTotal): Promise<string | undefined> {
  const { pass, source, applied, withTarget } = context;
  if (pass.request.allowDeletes) return undefined;
  const held = (await withTarget((target) => target.countRows())) + loss.done;
  const wouldGo = `${grouped(loss.rows)} of ${plural(held, 'row')} would go`;
  if (await source.isEmpty()) return `Kingdee gives no rows at all, as after a lost permission, and ${wouldGo}`;
  if (isWithinAllowance(loss.rows, applied.standing.allowedLoss)) return undefined;

  if (context.query.type === 'report' && context.query.periods && loss.wholeBills > 0) {
    const periods = listed(await nameLosingBills(context.hub, context.scope, BILLS_NAMED, true), loss.wholeBills);
    return `the report no longer gives any row for ${periods}, as with a wrong model, and ${wouldGo}`;
  }

  const tooMany = whyTooMany(loss, held);
  const lost = await lostOrganisations(context, tooMany ? ORGANISATIONS_NAMED : MOST_ROWS);
  if (lost.length > 0)
    return `Kingdee no longer gives any row with ${listed(lost)}, as after a lost permission, and ${wouldGo}`;
  if (tooMany) return `${wouldGo}, which is ${tooMany}`;
  const vanished = await withTarget(async (target, tx) =>
    target.countVanished?.(await billsWaiting(tx, context.scope)),
  );
  if (vanished && vanished > MOST_VANISHED)
    return `${grouped(vanished)} audited bills have vanished from Kingdee, as after a lost permission, and ${wouldGo}`;
  const inherited = loss.wholeBills > 0 && (await withTarget(async (target) => target.isInherited?.()));
  return inherited ? `${wouldGo}, the first from a table that kdflow did not create` : undefined;
}

/** Kingdee is asked, since a job may cover only some of an organisation's bills. One with a single bill is no sign. */
async function lostOrganisations({ hub, scope, source, withTarget }: PassContext, most: number): Promise<string[]> {
  const lost: string[] = [];
  for (const [field, value] of await organisationsLosingRows(hub, scope, most)) {
    if (lost.length === ORGANISATIONS_NAMED || ((await source.has?.(field, value)) ?? true)) continue;
    if (await withTarget(async (target) => target.holdsSeveralWith?.(field, value))) {
      lost.push(`the organisation ${oneLine(value, 60)} (${field})`);
    }
  }
  return lost;
}

/** The job to run again with a flag. A replay's bills are a reconcile's too. */
const commandFor = ({ pass: { request } }: PassContext): string =>
  request.kind === 'backfill' || request.kind === 'sync' ? request.kind : 'reconcile';

/** Notes whether Kingdee gives any rows. That it gives none is believed only of an empty target, on a person's word. */
export async function seeRows(context: PassContext, { rows }: Tally): Promise<Checked> {
  const { pass, scope, source, applied, withTarget } = context;
  const { allowEmpty, allowDeletes } = pass.request;
  const known = applied.standing.empty?.[scope.step];
  if (rows > 0 || !(await source.isEmpty())) {
    if (known) await context.changeStanding(({ empty = {} }) => delete empty[scope.step]);
    return {};
  }
  const holdsNone = (await withTarget((target) => target.countRows(1))) === 0;
  const allowed = Boolean((allowEmpty || known?.allowed) && (holdsNone || allowDeletes));
  await context.changeStanding((standing) => (standing.empty = { ...standing.empty, [scope.step]: { allowed } }));
  return { empty: !allowed };
}

/** With `allowDeletes` the job goes on to empty the target, but that is still no success. */
export async function requireRows(context: PassContext, tally: Tally): Promise<Checked> {
  const seen = await seeRows(context, tally);
  if (seen.empty && !context.pass.request.allowDeletes) throw await noRows(context);
  return seen;
}

export async function noRows(context: PassContext): Promise<Fault> {
  const holdsSome = (await context.withTarget((target) => target.countRows(1))) > 0;
  const [{ strategy }, { step }] = [context.pass, context.scope];
  const command = `kdflow ${commandFor(context)} ${strategy} --allow-empty${holdsSome ? ' --allow-deletes' : ''}`;
  const said = `${step && `${step}: `}${holdsSome ? 'Nothing was removed: ' : ''}${NO_ROWS}`;
  return new Fault(
    'NoRows',
    `${said}, and the ${context.query.type === 'report' ? 'model' : 'filter'}. If there truly are none, run: ${command}`,
  );
}

/** Of the fields that Kingdee does not give, finds those whose columns hold values. The table has kept them. */
export async function findLostFields(context: PassContext): Promise<string[]> {
  for (const field of fieldsInDoubt(context.applied.standing)) {
    const holdsValues = await context.withTarget(async (target) => (await target.holdsValuesOf?.(field)) ?? false);
    await context.changeStanding(({ absent = {} }) => field in absent && (absent[field] = { holdsValues }));
  }
  return lostFields(context.applied.standing);
}

/** Looking through a large table takes a while, so it is done before the job's quick last pass needs the answer. */
export const seeFields = (context: PassContext): Promise<Checked> => findLostFields(context).then(() => ({}));

/** The job has written everything else. It fails, so that its bills are read again once the field is back. */
export async function requireFields(context: PassContext, { counts }: Tally): Promise<Checked> {
  const lost = await findLostFields(context);
  if (lost.length > 0) throw new Fault('FieldLost', describeLostFields(lost));
  if (counts.unread && context.query.type === 'report') {
    const fix = "Check the strategy's model, or drop the column that it no longer fills.";
    throw new Fault(
      'FieldLost',
      `The report no longer fills one of its amounts, so the table keeps the old values. ${fix}`,
    );
  }
  if (counts.unread) throw new Fault('FieldLost', 'Kingdee withheld a field during the job. Run it again.');
  return {};
}
