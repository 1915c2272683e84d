// A comparison ends equal, differs or unproven. `equal` means that everything in its scope was compared.
import { problems } from '../contract/catalogue/problems.js';
import { sentences, type Text } from '../contract/catalogue/text.js';
import { scopes, verdicts } from '../contract/catalogue/verdicts.js';
import { anyDifference } from '../contract/counts.js';
import { hasWindow } from '../contract/jobs.js';
import { iso } from '../contract/owner.js';
import type { Checked, PassTotals } from '../contract/passes.js';
import { type Verdict } from '../contract/verdict.js';
import { nameBill, plural } from '../contract/words.js';
import { billOf, BILLS_NAMED, readDifferences } from '../hub/differences.js';
import { hoursOf, stretched } from '../hub/facts.js';
import { totalLoss } from '../hub/removals.js';
import { lostFields, maskedFields, stepsWithNoRows } from '../hub/target-state.js';
import { summariseUnsettled } from '../hub/unsettled.js';
import type { PassContext } from './context.js';
import { LARGE_TABLE, whyTooMany } from './guard/limits.js';
import { findLostFields } from './guard/lost-fields.js';
import { recentDays } from './selections.js';
import { listUnmatched } from './suspects.js';

/** For a strategy with no schedule: how long a change may wait for a sync without spoiling a verdict. */
const FRESH_FOR = 60 * 60 * 1000;

/** For a job that changed nothing. */
export async function judgeAsFound(
  context: PassContext,
  totals: PassTotals,
  moreDoubts: Text[] = [],
): Promise<Checked> {
  const { lastGoodSync = 0 } = context.applied.targetState;
  const age = Math.abs(Date.now() - lastGoodSync);
  const { config, strategy } = context;
  const freshFor = stretched(hoursOf(config, strategy), 'light', lastGoodSync, strategy.staleAfter ?? FRESH_FOR);
  const isBehind = totals.counts.unsynced && age > freshFor;
  const doubts = isBehind ? [verdicts.behind(age)] : [];
  const differs = anyDifference(totals.counts);
  if (!differs && totals.counts.unsynced) doubts.push(...(await doubtLosses(context)));
  return judge(context, totals, differs, [...doubts, ...moreDoubts]);
}

/** Rows that leave a snapshot are Kingdee's own movement, unless they are more than the guard would let go. */
async function doubtLosses({ query, hub, scope, withTarget }: PassContext): Promise<Text[]> {
  if (query.changeDates.length > 0) return [];
  const loss = await totalLoss(hub, scope, 'all');
  const isTooMany = whyTooMany(loss, await withTarget((target) => target.countRows(LARGE_TABLE)));
  return isTooMany ? [verdicts.manyGone(loss.rows)] : [];
}

/** For a job that has put right whatever it could. */
export const judgeAsRepaired = (context: PassContext, totals: PassTotals): Promise<Checked> =>
  judge(context, totals, false, []);

async function judge(context: PassContext, totals: PassTotals, differs: boolean, doubts: Text[]): Promise<Checked> {
  const { pass, hub, scope, applied } = context;
  const { counts } = totals;
  const lost = await findLostFields(context);
  const { what, remedy } = problems.lostFields({ fields: lost });
  if (lost.length > 0) doubts.push(what, remedy);
  else if (counts.unread) doubts.push(verdicts.withheld);
  if (stepsWithNoRows(applied.targetState).length > 0) doubts.push(verdicts.noRows);

  const { notes: unmatched = [] } = await listUnmatched(context);
  if (unmatched.length > 0) doubts.push(verdicts.unmatched(unmatched));

  const outcome = differs ? 'differs' : counts.unproven || doubts.length > 0 ? 'unproven' : 'equal';
  const covered = describeScope(context, totals);
  const found = (await readDifferences(hub, scope.job)).filter(({ kind }) => differs !== (kind === 'unproven'));
  const bills = found
    .filter((row) => found.find((other) => billOf(other) === billOf(row)) === row)
    .map(({ billNumber, rowKey, column, kind }) => nameBill(rowKey, billNumber, column ?? kind));
  const headline = verdicts.found(outcome, covered, counts, context.strategy.kind === 'copy');
  const first = outcome !== 'equal' && bills.length > 0 ? verdicts.first(bills.slice(0, BILLS_NAMED)) : undefined;
  const summary = sentences(headline, first, ...doubts);
  const whole = !hasWindow(pass.request) && !pass.request.billList;
  const verdict: Verdict = {
    outcome,
    covered: covered.en,
    whole,
    startedAt: iso(totals.startedAt),
    at: iso(Date.now()),
    summary: summary.en,
    text: { covered, summary, withoutBills: first && sentences(headline, ...doubts) },
  };
  await context.changeTargetState((targetState) => (targetState.verdict = verdict));

  const { differences, held } = await summariseUnsettled(hub, scope.strategy);
  const unequal = differences.differing + differences.unproven + held.count;
  const elsewhere = `${plural(unequal, 'bill')} outside this comparison still stand as unequal: kdflow status ${pass.strategy}`;
  return { verdict, notes: outcome === 'equal' && unequal > 0 ? [elsewhere] : [] };
}

function describeScope({ pass, query, connection }: PassContext, { window }: PassTotals): Text {
  if (pass.request.billList) return scopes.named;
  if (!window.from && !window.to) return scopes.every;
  const { month } = pass.request;
  if (window.by) return month ? scopes.month(month, window.by) : scopes.dated(window);
  return scopes.changed(window, connection.timeZone, query.changeDates, !hasWindow(pass.request));
}

/** The job has repaired all that it covered. */
export async function noteReconciled(context: PassContext): Promise<Checked> {
  const { request } = context.pass;
  const now = Date.now();
  await context.changeTargetState((targetState) => {
    if (!hasWindow(request)) {
      const masked = Object.fromEntries(maskedFields(targetState).map((field) => [field, {}]));
      Object.assign(targetState, { reconciled: { all: now, recent: now }, allowedLoss: undefined, masked });
      if (lostFields(targetState).length === 0) delete targetState.isBehindRestore;
    } else if ((request.days ?? 0) >= (recentDays(context) ?? Infinity))
      targetState.reconciled = { ...targetState.reconciled, recent: now };
  });
  return {};
}
