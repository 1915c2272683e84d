// The fence. An activity can outlive its workflow, so whatever it writes is tied to the epoch of its slice.
import { randomInt } from 'node:crypto';
import type { HubPosition } from '../contract/passes.js';
import { countOf, type Database, type Session, type Sql } from '../databases/mysql/database.js';
import { literal } from '../databases/mysql/statements.js';
import { Fault } from '../runtime/fault.js';

const LONGEST_STEP = 1_000_000;

export const overtaken = (): Fault => new Fault('Superseded', 'This work was overtaken by newer work, and dropped.');

/** Raising an epoch waits for the strategy's writes, so it must neither queue behind them nor hold up other strategies. */
export const epochLane = (hub: Database, strategy: string): Database => hub.lane(`${strategy}'s epoch`);

/**
 * Waits for the writes under way, and shuts out all later ones from older epochs. It rises by a random step, since
 * a counter would give out the same numbers again after a restore.
 */
export async function raiseEpoch(
  tx: Session,
  strategy: string,
  known?: HubPosition,
): Promise<{ position: HubPosition; restored: boolean }> {
  await tx.run('INSERT INTO kdflow_epoch (strategy, epoch) VALUES (?, 0) ON DUPLICATE KEY UPDATE epoch = epoch', [
    strategy,
  ]);
  const [row = []] = await tx.arrays(
    `SELECT epoch, earlier_batches FROM kdflow_epoch WHERE strategy = ${literal(strategy)}`,
  );
  const [last = 0, before = 0] = row.map(Number);
  const earlier = before + (await tx.run('DELETE FROM kdflow_batch WHERE strategy = ?', [strategy]));
  const epoch = Math.max(last, known?.epoch ?? 0) + randomInt(1, LONGEST_STEP);
  await tx.run('UPDATE kdflow_epoch SET epoch = ?, earlier_batches = ? WHERE strategy = ?', [epoch, earlier, strategy]);
  // Raising leaves the sum of batches as it is, so an attempt whose answer is lost hides nothing from the next.
  const restored = known !== undefined && (last < known.epoch || earlier < (known.earlier ?? 0) + known.batches);
  return { position: { epoch, earlier, batches: 0 }, restored };
}

/** The batches that this epoch has written. */
export function countWritten(db: Sql, strategy: string): Promise<number> {
  return countOf(db, 'SELECT COUNT(*) FROM kdflow_batch WHERE strategy = ?', [strategy]);
}

/** A transaction that runs only if `epoch` is still the strategy's, and keeps it so until it has committed. */
export function fenced<T>(
  hub: Database,
  strategy: string,
  epoch: number,
  work: (tx: Session) => Promise<T>,
): Promise<T> {
  return hub.transaction(async (tx) => {
    const current = await countOf(tx, 'SELECT epoch FROM kdflow_epoch WHERE strategy = ? LOCK IN SHARE MODE', [
      strategy,
    ]);
    if (current !== epoch) throw overtaken();
    return work(tx);
  });
}
