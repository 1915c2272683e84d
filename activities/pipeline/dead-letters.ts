// Files what a target could not put right.
import type { Counts } from '../contract/counts.js';
import { countSeen, type JobScope } from '../hub/bill-lists.js';
import { commonestRejection, fileLetters, type Letter, type OpenLetter } from '../hub/dead-letters.js';
import type { Session, Sql } from '../mysql/database.js';
import { Fault } from '../runtime/fault.js';
import type { Mismatch } from '../targets/target.js';
import type { PassContext } from './context.js';

export const NEARLY_ALL = 0.9;

/** `accepted` are the rows, by `rowId`, whose letters a person has accepted as they now stand. */
export async function fileObstacles(
  tx: Session,
  scope: JobScope,
  mismatches: Mismatch[],
  filed: Map<string, OpenLetter>,
): Promise<{ counts: Counts; accepted: Set<string> }> {
  const letters = mismatches.flatMap((mismatch): Letter[] => {
    const { bill, rowKey, billNumber, obstacle } = mismatch;
    return obstacle ? [{ bill, rowKey, billNumber, ...obstacle, digest: mismatch.details().digest }] : [];
  });
  const { news, accepted } = await fileLetters(tx, scope, letters, filed);
  return { counts: { ...news, rejected: letters.filter(({ kind }) => kind === 'rejected').length }, accepted };
}

/** That is a mistake in the config, not in the data, so a wary pass names it instead of filing a million letters. */
export async function stopIfMostlyRejected(db: Sql, { pass, scope }: PassContext, fewestRows: number): Promise<void> {
  const commonest = pass.wary ? await commonestRejection(db, scope) : undefined;
  const rows = commonest ? (await countSeen(db, scope)).lines : 0;
  if (!commonest || rows < fewestRows || commonest.count < rows * NEARLY_ALL) return;
  const { count, column, reason } = commonest;
  throw new Fault(
    'MostlyRejected',
    `The backfill stopped: ${count} of its first ${rows} rows fail for one reason. ${column ? `${column}: ` : ''}${reason}. ` +
      `See the values with: kdflow preview ${pass.strategy}`,
  );
}
