// The fence. An activity can outlive its workflow, so whatever it writes is tied to the epoch of its slice.
import type { HubPosition } from '../contract/passes.js';
import { countOf, type Database, type Session, type Sql } from '../databases/mysql/database.js';
import { Fault } from '../runtime/fault.js';

export const overtaken = (): Fault => new Fault('Superseded', 'This work was overtaken by newer work, and dropped.');

/** Raising an epoch waits for the strategy's writes, so it must neither queue behind them nor hold up other strategies. */
export const epochLane = (hub: Database, strategy: string): Database => hub.lane(`${strategy}'s epoch`);

/**
 * Waits for the writes under way, shuts out all later ones from older epochs, and forgets their batches.
 * `restored` says that the hub had fallen short of the position that it was known to have reached.
 */
export async function raiseEpoch(
  tx: Session,
  strategy: string,
  known?: HubPosition,
): Promise<{ epoch: number; restored: boolean }> {
  await tx.run('INSERT INTO kdflow_epoch (strategy, epoch) VALUES (?, 1) ON DUPLICATE KEY UPDATE epoch = epoch + 1', [
    strategy,
  ]);
  const epoch = await countOf(tx, 'SELECT epoch FROM kdflow_epoch WHERE strategy = ?', [strategy]);
  const lostBatches = known?.epoch === epoch - 1 && (await countWritten(tx, strategy)) < known.batches;
  await tx.run('DELETE FROM kdflow_batch WHERE strategy = ?', [strategy]);
  return { epoch, restored: lostBatches || epoch <= (known?.epoch ?? 0) };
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
