// Which bills may lose rows in a copy at once. The others must meet the guard.
import { goesByJournal } from '../../../strategies/load/copies.js';
import type { Config, Copy, Mirror } from '../../../strategies/model.js';
import type { Session } from '../../databases/mysql/database.js';
import { readBillDigests } from '../../hub/copied.js';
import { readRowDigests } from '../../hub/row-digests.js';
import { requireApplied, strategyId } from '../../hub/strategies.js';
import { readUnsettled } from '../../hub/unsettled.js';
import { findMissed } from '../../journal/follow/cursor.js';
import { findExplainedRemovals } from '../../journal/follow/removals.js';
import { queriesOn } from '../../journal/follow/table.js';

/**
 * What a mirror has removed has passed its guard already. So this one is for rows that someone else put in the copy or
 * took from the hub, and for a change to the config that leaves rows out. `isOwnTable` is false if it was adopted.
 */
export async function findFreeToLose(
  tx: Session,
  config: Config,
  copy: Copy,
  bills: string[],
  isOwnTable: boolean,
): Promise<Set<string>> {
  if (bills.length === 0) return new Set();
  const applied = await requireApplied(tx, config, copy.name);
  const { id, targetState, revision } = applied;
  const unsettled = await readUnsettled(tx, { strategy: id, step: '', job: '', round: 0 }, bills);
  const isUsual = (bill: string): boolean =>
    targetState.filledRevision === revision && unsettled.get(bill)?.reason !== 'held';
  if (copy.isBusinessView) return new Set(bills.filter(isUsual));

  const mirror = strategyId(config, copy.mirror);
  // From the journal's start, since a copy that was restored holds bills that went before its cursor.
  const explained = await findExplainedRemovals(tx, mirror, applied, bills, 0);
  const { gaps } = await findMissed(tx, mirror, targetState.cursor ?? 0);
  const copied = goesByJournal(copy) ? undefined : await readBillDigests(tx, id, bills);
  const isUntold = (bill: string): boolean =>
    isUsual(bill) && Boolean(gaps.missing ?? gaps.restored ?? copied?.has(bill));

  const written = await readRowDigests(tx, mirror, bills);
  const there = await (await queriesOn(tx, config.strategies[copy.mirror] as Mirror)).lines.countOf(bills);
  const isIntact = (bill: string): boolean => (written.get(bill)?.rows.size ?? 0) <= (there.get(bill) ?? 0);
  // A backup from before the copy's load knows nothing of it. A line that waited for the guard would spoil its bill.
  const isLostInRestore = (bill: string): boolean =>
    Boolean(gaps.restored) &&
    (there.has(bill) ? !copy.condition : isOwnTable) &&
    unsettled.get(bill)?.reason !== 'held';
  const isFree = (bill: string): boolean => explained.has(bill) || isUntold(bill) || isLostInRestore(bill);
  return new Set(bills.filter((bill) => isIntact(bill) && isFree(bill)));
}
