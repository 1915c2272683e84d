// A comparison ends equal, differs or unproven. `equal` means that everything in its scope was compared.
import { anyDifference, describeCounts } from '../contract/counts.js';
import { describeLostFields, NO_ROWS } from '../contract/health.js';
import { hasWindow } from '../contract/jobs.js';
import { iso } from '../contract/owner.js';
import type { Checked, Tally } from '../contract/passes.js';
import { type Verdict } from '../contract/verdict.js';
import { duration, nameBill, plural } from '../contract/words.js';
import { readDifferences } from '../hub/differences.js';
import { summariseOpenDifferences } from '../hub/open-differences.js';
import { stepsWithNoRows } from '../hub/standing.js';
import type { PassContext } from './context.js';
import { findLostFields } from './guard.js';
import { recentDays } from './selections.js';
import { listUnmatched } from './suspects.js';

/** For a strategy with no schedule: how long a change may wait for a sync without spoiling a verdict. */
const FRESH_FOR = 60 * 60 * 1000;
const BILLS_NAMED = 5;
const HEADLINES = { equal: 'Equal to Kingdee', differs: 'Differs from Kingdee', unproven: 'Unproven' };

/** For a job that changed nothing. */
export function judgeAsFound(context: PassContext, tally: Tally): Promise<Checked> {
  const { lastGoodSync = 0 } = context.applied.standing;
  const age = Date.now() - lastGoodSync;
  const isBehind = tally.counts.unsynced && age > (context.strategy.staleAfter ?? FRESH_FOR);
  const doubts = isBehind ? [`The last good sync was ${duration(age)} ago, so those changes are overdue.`] : [];
  return judge(context, tally, anyDifference(tally.counts), doubts);
}

/** For a job that has put right whatever it could. */
export const judgeAsRepaired = (context: PassContext, tally: Tally): Promise<Checked> =>
  judge(context, tally, false, []);

async function judge(context: PassContext, tally: Tally, differs: boolean, doubts: string[]): Promise<Checked> {
  const { pass, hub, scope, applied } = context;
  const { counts } = tally;
  const lost = await findLostFields(context);
  if (lost.length > 0) doubts.push(describeLostFields(lost));
  else if (counts.unread) doubts.push('Kingdee withheld a field during the job.');
  if (stepsWithNoRows(applied.standing).length > 0) doubts.push(`${NO_ROWS}.`);

  const { notes: unmatched = [] } = await listUnmatched(context);
  doubts.push(...unmatched);

  const outcome = differs ? 'differs' : counts.unproven || doubts.length > 0 ? 'unproven' : 'equal';
  const covered = describeScope(context, tally);
  const found = (await readDifferences(hub, scope.job)).filter(({ kind }) => differs !== (kind === 'unproven'));
  const bills = new Set(
    found.map(({ billNumber, rowKey, column, kind }) => nameBill(rowKey, billNumber, column ?? kind)),
  );
  const summary = [
    `${HEADLINES[outcome]}, for ${covered}: ${describeCounts(counts) || 'no rows to read'}.`,
    ...(outcome !== 'equal' && bills.size > 0 ? [`First: ${[...bills].slice(0, BILLS_NAMED).join(', ')}.`] : []),
    ...doubts,
  ].join(' ');
  const whole = !hasWindow(pass.request) && !pass.request.billList;
  const verdict: Verdict = { outcome, covered, whole, startedAt: iso(tally.startedAt), at: iso(Date.now()), summary };
  await context.changeStanding((standing) => (standing.verdict = verdict));

  const { differing, unproven } = await summariseOpenDifferences(hub, scope.strategy);
  const elsewhere = `${plural(differing + unproven, 'bill')} outside this comparison still stand as unequal: kdflow status ${pass.strategy}`;
  return { verdict, notes: outcome === 'equal' && differing + unproven > 0 ? [elsewhere] : [] };
}

function describeScope({ pass, query, connection }: PassContext, { window: { from, to, by } }: Tally): string {
  if (pass.request.billList) return 'the bills that were named';
  if (!from && !to) return 'every bill';
  const edges = [from && `from ${from}`, to && `before ${to}`].filter(Boolean).join(' and ');
  if (by) return `bills dated ${edges} (by ${by})`;
  const dates = query.changeDates.join(', ');
  const ledger = hasWindow(pass.request) ? '' : ', and every bill in the ledger';
  return `bills changed ${edges} (${connection.timeZone}, by ${dates})${ledger}`;
}

/** The job has repaired all that it covered. */
export async function noteReconciled(context: PassContext): Promise<Checked> {
  const { request } = context.pass;
  const now = Date.now();
  await context.changeStanding((standing) => {
    if (!hasWindow(request)) Object.assign(standing, { reconciled: { all: now, recent: now }, allowedLoss: undefined });
    else if ((request.days ?? 0) >= (recentDays(context) ?? Infinity))
      standing.reconciled = { ...standing.reconciled, recent: now };
  });
  return {};
}
