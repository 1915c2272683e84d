// Notices wait in the hub until a worker has sent them, so they outlive owners, workers and a webhook that is away.
import { hash } from 'node:crypto';
import { sumCounts, type Counts } from '../contract/counts.js';
import type { Incident } from '../contract/incidents.js';
import type { News, Notice } from '../contract/notices.js';
import { countOf, jsonOf, type Session, type Sql } from '../databases/mysql/database.js';
import type { JobScope } from './bill-lists.js';
import { fromUtc } from './runs.js';
import { changeTargetState } from './target-state.js';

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

const keyOf = (...parts: string[]): string => hash('sha256', JSON.stringify(parts));

/** Without `at`, it happened now. */
export async function queueNotice(
  tx: Sql,
  taskQueue: string,
  notice: Omit<Notice, 'at'> & { at?: number },
  { strategy = '', once }: { strategy?: string; once?: string } = {},
): Promise<void> {
  const key = once === undefined ? null : keyOf(taskQueue, strategy, once);
  await tx.run(
    `INSERT INTO kdflow_notice (task_queue, strategy, once, notice, raised_at) VALUES (?, UTC_TIMESTAMP(3))
    ON DUPLICATE KEY UPDATE id = id`,
    [[taskQueue, strategy, key, JSON.stringify(notice)]],
  );
}

export async function wasQueued(db: Sql, taskQueue: string, once: string): Promise<boolean> {
  return (await countOf(db, 'SELECT COUNT(*) FROM kdflow_notice WHERE once = ?', [keyOf(taskQueue, '', once)])) > 0;
}

/** In the transaction that files them. They are told together, when their job ends or has to wait. */
export async function noteNewLetters(tx: Session, { strategy, job }: JobScope, news: Counts): Promise<void> {
  if (Object.keys(news).length === 0) return;
  await changeTargetState(tx, strategy, (targetState) => {
    targetState.untold = { job, ...targetState.untold, counts: sumCounts(targetState.untold?.counts, news) };
  });
}

export type Unsent = Notice & { id: string };

/** Oldest first. */
export async function readUnsent(db: Sql, taskQueue: string, most: number): Promise<Unsent[]> {
  const rows = await db.rows<Record<'id' | 'notice' | 'raisedAt', string>>(
    `SELECT id, notice, raised_at AS raisedAt FROM kdflow_notice WHERE task_queue = ? AND settled_at IS NULL
    ORDER BY id LIMIT ?`,
    [taskQueue, most],
  );
  return rows.map(({ id, notice, raisedAt }) => ({
    at: fromUtc(raisedAt),
    ...(JSON.parse(notice) as News & Pick<Notice, 'strategies'>),
    id,
  }));
}

/** As if this one had been raised now, but in the other's place in the queue. */
export async function replaceNotice(db: Sql, id: string, notice: Omit<Notice, 'at'>): Promise<void> {
  const replace = 'UPDATE kdflow_notice SET notice = ?, raised_at = UTC_TIMESTAMP(3) WHERE id = ?';
  await db.run(replace, [JSON.stringify(notice), id]);
}

/** It was sent, or never will be. */
export async function settleNotice(db: Sql, id: string, posted: boolean): Promise<void> {
  await db.run('UPDATE kdflow_notice SET settled_at = UTC_TIMESTAMP(3), posted = ? WHERE id = ?', [posted, id]);
}

export function postedInLastMinute(db: Sql, taskQueue: string): Promise<number> {
  const recent = 'task_queue = ? AND posted AND settled_at > UTC_TIMESTAMP(3) - INTERVAL 1 MINUTE';
  return countOf(db, `SELECT COUNT(*) FROM kdflow_notice WHERE ${recent}`, [taskQueue]);
}

export const readIncidents = async (db: Sql, taskQueue: string): Promise<Incident[]> =>
  (await jsonOf(db, 'SELECT incidents FROM kdflow_incident WHERE task_queue = ?', [taskQueue])) ?? [];

export async function saveIncidents(tx: Sql, taskQueue: string, incidents: Incident[]): Promise<void> {
  await tx.run(
    'INSERT INTO kdflow_incident (task_queue, incidents) VALUES (?) ON DUPLICATE KEY UPDATE incidents = VALUES(incidents)',
    [[taskQueue, JSON.stringify(incidents)]],
  );
}

/** Why the last notice did not get through, and from when that is a problem, in epoch milliseconds. */
export interface WebhookFault {
  message: string;
  countsFrom: number;
}

export const readWebhookFault = (db: Sql, taskQueue: string): Promise<WebhookFault | undefined> =>
  jsonOf(db, 'SELECT webhook_fault FROM kdflow_incident WHERE task_queue = ?', [taskQueue]);

export async function saveWebhookFault(db: Sql, taskQueue: string, fault: WebhookFault | undefined): Promise<void> {
  await db.run(
    `INSERT INTO kdflow_incident (task_queue, incidents, webhook_fault) VALUES (?)
    ON DUPLICATE KEY UPDATE webhook_fault = VALUES(webhook_fault)`,
    [[taskQueue, '[]', fault ? JSON.stringify(fault) : null]],
  );
}
