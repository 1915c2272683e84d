// The run log: one row for each job that ended.
import type { Counts } from '../contract/counts.js';
import type { Run } from '../contract/jobs.js';
import type { Sql } from '../databases/mysql/database.js';

export const toUtc = (time: number): string => new Date(time).toISOString().slice(0, -1);

const IDLE_SYNC = `kind = 'sync' AND outcome = 'done' AND counts NOT REGEXP 'written|removed|new'`;

/** The hub's times are UTC. */
export const fromUtc = (stored: string): number => Date.parse(`${stored.replace(' ', 'T')}Z`);

export async function logRun(db: Sql, strategy: string, run: Run): Promise<void> {
  const { job, kind, outcome, summary, counts, notes, startedAt, endedAt } = run;
  const json = [counts, notes, run.fault].map((value) => JSON.stringify(value) ?? null);
  await db.run(
    'REPLACE INTO kdflow_run (strategy, ended_at, job, kind, outcome, started_at, summary, counts, notes, fault) VALUES (?)',
    [[strategy, toUtc(endedAt), job, kind, outcome, toUtc(startedAt), summary, ...json]],
  );
}

export interface RunFilter {
  /** Leaves out the syncs that succeeded with nothing to change. */
  eventful?: boolean;
  kind?: Run['kind'];
  since?: number;
  skip?: number;
}

/** Newest first. */
export async function readRuns(
  db: Sql,
  strategy: string,
  limit: number,
  { eventful, kind, since = 0, skip = 0 }: RunFilter = {},
): Promise<Omit<Run, 'strategy'>[]> {
  type Logged = Pick<Run, 'job' | 'kind' | 'outcome' | 'summary'> &
    Record<'counts' | 'notes' | 'fault' | 'startedAt' | 'endedAt', string>;
  const rows = await db.rows<Logged>(
    `SELECT job, kind, outcome, summary, counts, notes, fault, started_at AS startedAt, ended_at AS endedAt
    FROM kdflow_run WHERE strategy = ? AND ended_at >= ? AND kind = COALESCE(?, kind)
      ${eventful ? `AND NOT (${IDLE_SYNC})` : ''} ORDER BY ended_at DESC LIMIT ?, ?`,
    [strategy, toUtc(since), kind ?? null, skip, limit],
  );
  return rows.map((row) => ({
    ...row,
    counts: JSON.parse(row.counts) as Counts,
    notes: JSON.parse(row.notes) as string[],
    fault: row.fault ? (JSON.parse(row.fault) as Run['fault']) : undefined,
    startedAt: fromUtc(row.startedAt),
    endedAt: fromUtc(row.endedAt),
  }));
}

export interface RunCounts {
  endedAt: number;
  written: number;
  removed: number;
  failed: boolean;
  isGoodSync: boolean;
}

const GOOD_SYNC = `outcome = 'done' AND kind IN ('sync', 'backfill')`;

/** Oldest first. */
export async function readRunCounts(db: Sql, strategy: string, since: number): Promise<RunCounts[]> {
  const rows = await db.rows<{ endedAt: string; counts: string; failed: unknown; good: unknown }>(
    `SELECT ended_at AS endedAt, counts, outcome = 'failed' AS failed, ${GOOD_SYNC} AS good
    FROM kdflow_run WHERE strategy = ? AND ended_at >= ? ORDER BY ended_at`,
    [strategy, toUtc(since)],
  );
  return rows.map(({ endedAt, counts, failed, good }) => {
    const { written = 0, removed = 0 } = JSON.parse(counts) as Counts;
    return { endedAt: fromUtc(endedAt), written, removed, failed: Number(failed) > 0, isGoodSync: Number(good) > 0 };
  });
}

export async function lastGoodSyncBefore(db: Sql, strategy: string, time: number): Promise<number | undefined> {
  const [row] = await db.rows<{ endedAt: string }>(
    `SELECT ended_at AS endedAt FROM kdflow_run WHERE strategy = ? AND ended_at < ? AND ${GOOD_SYNC}
    ORDER BY ended_at DESC LIMIT 1`,
    [strategy, toUtc(time)],
  );
  return row && fromUtc(row.endedAt);
}
