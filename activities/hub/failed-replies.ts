// The shapes of the replies that kdflow could not use, for `kdflow support-bundle`. Each is kept once, with a count.
import { hash } from 'node:crypto';
import type { FaultKind } from '../contract/faults.js';
import type { Sql } from '../databases/mysql/database.js';
import { fromUtc } from './runs.js';

/** It holds nothing of the tenant's. */
export interface ReplyShape {
  call: string;
  status: number;
  type: string;
  body: string;
  /** What kdflow took it for. */
  fault: FaultKind;
}

export interface FailedReply extends ReplyShape {
  times: number;
  /** In epoch milliseconds. */
  firstAt: number;
  lastAt: number;
}

const MOST_READ = 100;

export async function saveFailedReply(db: Sql, account: string, shape: ReplyShape): Promise<void> {
  const text = JSON.stringify(shape);
  await db.run(
    `INSERT INTO kdflow_failed_reply (account, digest, shape, times, first_at, last_at)
    VALUES (?, ?, ?, 1, UTC_TIMESTAMP(3), UTC_TIMESTAMP(3))
    ON DUPLICATE KEY UPDATE times = times + 1, last_at = VALUES(last_at)`,
    [account, hash('sha256', text), text],
  );
}

/** Latest first. */
export async function readFailedReplies(db: Sql, account: string): Promise<FailedReply[]> {
  const rows = await db.rows<Record<'shape' | 'times' | 'firstAt' | 'lastAt', string>>(
    `SELECT shape, times, first_at AS firstAt, last_at AS lastAt FROM kdflow_failed_reply WHERE account = ?
    ORDER BY last_at DESC LIMIT ${MOST_READ}`,
    [account],
  );
  return rows.map(({ shape, times, firstAt, lastAt }) => ({
    ...(JSON.parse(shape) as ReplyShape),
    ...{ times: Number(times), firstAt: fromUtc(firstAt), lastAt: fromUtc(lastAt) },
  }));
}
