// The batches that a slice has written.
import type { Counts } from '../contract/counts.js';
import type { Session } from '../databases/mysql/database.js';

export async function noteBatch(tx: Session, strategy: string, batch: string): Promise<void> {
  await tx.run('INSERT INTO kdflow_batch (strategy, batch) VALUES (?, ?) ON DUPLICATE KEY UPDATE batch = batch', [
    strategy,
    batch,
  ]);
}

/** A repeat waits for the first attempt, changes nothing, and returns the first time's counts. */
export async function writeOnce(
  tx: Session,
  strategy: string,
  batch: string,
  write: () => Promise<Counts>,
): Promise<Counts> {
  const key = [strategy, batch];
  await noteBatch(tx, strategy, batch);
  const [row] = await tx.rows<{ counts: string | null }>(
    'SELECT counts FROM kdflow_batch WHERE strategy = ? AND batch = ?',
    key,
  );
  if (row!.counts !== null) return JSON.parse(row!.counts) as Counts;
  const counts = await write();
  await tx.run('UPDATE kdflow_batch SET counts = ? WHERE strategy = ? AND batch = ?', [JSON.stringify(counts), ...key]);
  return counts;
}
