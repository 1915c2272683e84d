// Notes in the journal when its entries stop telling the whole story: the hub was restored, or columns are filled.
import type { Mirror } from '../../../strategies/model.js';
import { appendGap, journalEnd } from '../store.js';
import { changeTargetState } from '../../hub/target-state.js';
import type { AppliedStrategy } from '../../hub/strategies.js';
import { countOf, type Session, type Sql } from '../../databases/mysql/database.js';

/**
 * Every cursor that was given out since the backup lies before this gap. A strategy with no journal needs none, but a
 * write-back has lost the end of its ledger. `lostEpoch` keeps a repeated attempt from noting it twice. A follower
 * learns from the gap that its mirror knows of the restore, so a mirror that `isFollowed` gets one in an empty journal too.
 */
export async function noteRestored(tx: Session, id: string, lostEpoch?: number, isFollowed = false): Promise<void> {
  let isNews = true;
  await changeTargetState(tx, id, (targetState) => {
    isNews = lostEpoch === undefined || lostEpoch > (targetState.lostEpoch ?? 0);
    if (!isNews) return;
    targetState.lostEpoch = lostEpoch ?? targetState.lostEpoch;
    targetState.restoredTo = targetState.lastGoodSync;
    targetState.isBehindRestore = targetState.lastGoodSync !== undefined;
    targetState.toRecover = targetState.places?.map(({ place }) => place);
  });
  if (isNews && (isFollowed || (await journalEnd(tx, id)) > 0)) await appendGap(tx, id, 'restored');
}

/**
 * An owner that starts from the hub remembers nothing to hold it against. But loading a dump makes each table again,
 * and leaves it younger than all that it holds.
 */
export async function wasLoadedFromDump(db: Sql, { id, targetState, readAt }: AppliedStrategy): Promise<boolean> {
  const madeAt = await countOf(
    db,
    `SELECT UNIX_TIMESTAMP(CREATE_TIME) * 1000 FROM information_schema.TABLES
    WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'kdflow_epoch'`,
  );
  const lastWritten = Math.max((await journalEnd(db, id)) / 1000, targetState.lastGoodSync ?? 0);
  return lastWritten > 0 && lastWritten < madeAt && madeAt <= readAt;
}

/**
 * A new column is filled without entries. If it takes the place of another, or becomes the business date, changes to
 * what followers already know go unrecorded from now until it is full.
 */
export async function noteNewColumns(
  tx: Session,
  id: string,
  old: Mirror,
  mirror: Mirror,
  added: string[],
): Promise<void> {
  const kept = new Set(mirror.columns.map(({ name }) => name.toLowerCase()));
  const dropped = old.columns.filter(({ name }) => !kept.has(name.toLowerCase())).map(({ from }) => from);
  const taken = [...dropped, mirror.businessDate === old.businessDate ? undefined : mirror.businessDate];
  if (!mirror.columns.some(({ name, from }) => added.includes(name) && from && taken.includes(from))) return;
  await changeTargetState(tx, id, (targetState) => (targetState.hasRenamedColumns = true));
  await appendGap(tx, id, 'renamed');
}

/** At the end of a reload. `at` is the hub's clock. */
export async function noteColumnsFilled(tx: Session, id: string, at: number): Promise<void> {
  let cause: 'added' | 'renamed' | undefined;
  await changeTargetState(tx, id, (targetState) => {
    const { filledAt = {} } = targetState;
    if (Object.values(filledAt).includes(null)) cause = targetState.hasRenamedColumns ? 'renamed' : 'added';
    for (const column of Object.keys(filledAt)) filledAt[column] ??= at;
    targetState.hasRenamedColumns = undefined;
  });
  if (cause) await appendGap(tx, id, cause);
}
