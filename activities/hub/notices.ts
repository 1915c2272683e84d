// Notices wait in the hub until a worker has sent them, so they outlive owners, workers and a webhook that is away.
import { hash } from 'node:crypto';
import type { News } from '../contract/notices.js';
import type { Sql } from '../mysql/database.js';

/**
 * Tells people of something about a strategy, given by its id. In a transaction, they are told only if that commits.
 * Of a strategy's notices with the same `once`, only the first counts, for as long as the run log is kept.
 */
export async function raiseNotice(tx: Sql, strategy: string, news: News, once?: string): Promise<void> {
  const [row] = await tx.rows<{ taskQueue: string; name: string }>(
    'SELECT task_queue AS taskQueue, name FROM kdflow_strategy WHERE strategy = ?',
    [strategy],
  );
  await queueNotice(tx, row!.taskQueue, { ...news, strategies: [row!.name] }, { strategy, once });
}

export async function queueNotice(
  tx: Sql,
  taskQueue: string,
  notice: News & { strategies: string[] },
  { strategy = '', once }: { strategy?: string; once?: string } = {},
): Promise<void> {
  const key = once === undefined ? null : hash('sha256', JSON.stringify([taskQueue, strategy, once]));
  await tx.run(
    `INSERT INTO kdflow_notice (task_queue, strategy, once, notice, raised_at) VALUES (?, UTC_TIMESTAMP(3))
    ON DUPLICATE KEY UPDATE id = id`,
    [[taskQueue, strategy, key, JSON.stringify(notice)]],
  );
}
