// Files what a target could not put right, tells that from a fault of the whole, and finds what is worth another try.
import type { Counts } from '../contract/counts.js';
import type { Checked, PassTotals } from '../contract/passes.js';
import { grouped } from '../contract/words.js';
import { nameRow, namingOf } from '../display/rows.js';
import { addSuspects, countSeen, suspectUnseen } from '../hub/bill-lists.js';
import {
  billsWithLetters,
  commonestRejection,
  fileLetters,
  type Letter,
  type OpenLetter,
} from '../hub/dead-letters.js';
import { billsAwaiting, billsInDoubt, endDoubts, readAwaited, refusalsInDoubt } from '../hub/waiting-letters.js';
import type { Session, Sql } from '../databases/mysql/database.js';
import { Fault } from '../runtime/fault.js';
import type { Mismatch } from '../targets/target.js';
import type { PassContext } from './context.js';
import { suspectDue } from './drift/unsettled.js';

export const NEARLY_ALL = 0.9;
/** One or two bills that are refused with no other in sight are most likely at fault themselves. */
const FEWEST_BILLS_FOR_ALL = 3;
const DOUBTS_TRIED_IN_A_SYNC = 500;

/** `accepted` are the rows, by `rowId`, whose letters a person has accepted as they now stand. */
export async function fileObstacles(
  tx: Session,
  { scope, strategy }: PassContext,
  mismatches: Mismatch[],
  filed: Map<string, OpenLetter>,
): Promise<{ counts: Counts; accepted: Set<string> }> {
  const naming = strategy.kind === 'mirror' ? namingOf(strategy) : undefined;
  const letters = mismatches.flatMap((mismatch): Letter[] => {
    const { bill, rowKey, billNumber, obstacle } = mismatch;
    if (!obstacle) return [];
    const line = naming && nameRow(naming, mismatch.cells?.());
    return [{ bill, rowKey, billNumber, line, ...obstacle, digest: mismatch.details().digest }];
  });
  const { news, accepted } = await fileLetters(tx, scope, letters, filed);
  return { counts: { ...news, rejected: letters.filter(({ kind }) => kind === 'rejected').length }, accepted };
}

/** That is a mistake in the config, not in the data, so the pass names it instead of filing a million letters. */
export async function stopIfMostlyRejected(db: Sql, { pass, scope }: PassContext, fewestRows: number): Promise<void> {
  const commonest = pass.stopIfMostlyRejected ? await commonestRejection(db, scope) : undefined;
  const rows = commonest ? (await countSeen(db, scope)).lines : 0;
  if (!commonest || rows < fewestRows || commonest.count < rows * NEARLY_ALL) return;
  const { count, column, reason } = commonest;
  throw new Fault(
    'MostlyRejected',
    `The backfill stopped: ${count} of its first ${rows} rows fail for one reason. ${column ? `${column}: ` : ''}${reason}. ` +
      `See the values with: kdflow preview ${pass.strategy}`,
  );
}

/**
 * Judged once every row of the pass has had its turn, so that refused rows never hold back others. Each sync tries
 * again those in doubt, so refusals add up even if they come one at a time.
 */
export async function stopIfAllRefused(
  { pass, scope, hub, fenced }: PassContext,
  { wrote }: PassTotals,
): Promise<void> {
  const { bills, reason } = await refusalsInDoubt(hub, scope);
  if (bills > 0 && wrote) return fenced((tx) => endDoubts(tx, scope));
  if (bills < FEWEST_BILLS_FOR_ALL) return;
  throw new Fault(
    'AllRefused',
    `The target${scope.step && ` of ${scope.step}`} refused the rows of ${grouped(bills)} bills, and took no other: ${reason}. ` +
      `Its own words are in: kdflow dead-letters ${pass.strategy}`,
  );
}

/** The bills that every sync tries again, and those whose lookups would find a value now. */
export async function suspectRetries(context: PassContext): Promise<Checked> {
  const { scope, withTarget } = context;
  await withTarget(async ({ retries }, tx) => {
    await suspectDue(tx, context);
    const awaited = await readAwaited(tx, scope);
    const hasArrived = await retries?.arrivals?.([...awaited.values()]);
    const healed = [...awaited].flatMap(([stored, codes]) => (hasArrived?.(codes) ? stored : []));
    const retried = [billsWithLetters(scope, 'to retry'), billsInDoubt(scope, DOUBTS_TRIED_IN_A_SYNC)];
    for (const bills of [...retried, ...billsAwaiting(tx, scope, healed)]) await suspectUnseen(tx, scope, bills);
    await addSuspects(tx, scope, (await retries?.unfinishedBills?.()) ?? []);
  });
  return {};
}
