// What the hub knows of the last `apply` of a task queue: which release made it, and whether it came to its end.
import type { Config } from '../../strategies/model.js';
import { countOf, type Database, type Sql } from '../databases/mysql/database.js';
import { lockName } from '../databases/mysql/locks.js';
import { requireCurrentHub } from './migrations.js';
import { requireThisRelease } from './strategies.js';

/** Lets one `apply` run at a time. */
export const applyLock = (db: Database): string => lockName(db, 'apply');

export async function noteApplying(db: Sql, { temporal }: Config, applying: boolean): Promise<void> {
  await db.run('UPDATE kdflow_strategy SET applying = ? WHERE task_queue = ?', [+applying, temporal.taskQueue]);
}

/** One that is still at work holds its lock. */
export async function applyStopped(db: Database, { temporal }: Config): Promise<boolean> {
  const stopped = 'SELECT COUNT(*) FROM kdflow_strategy WHERE task_queue = ? AND applying AND IS_FREE_LOCK(?)';
  return (await countOf(db, stopped, [temporal.taskQueue, applyLock(db)])) > 0;
}

/** Fails unless the hub and the config's strategies are ready for this release. */
export async function requireAppliedRelease(db: Sql, { temporal }: Config): Promise<void> {
  await requireCurrentHub(db);
  const releases = await db.rows<{ applied_by: string }>(
    'SELECT DISTINCT applied_by FROM kdflow_strategy WHERE task_queue = ? AND NOT retired AND applied_by IS NOT NULL',
    [temporal.taskQueue],
  );
  for (const { applied_by: release } of releases) requireThisRelease(release);
}
