// The daily summary, so that silence means that no worker is running.
import { DateTime } from 'luxon';
import type { Config } from '../../../strategies/model.js';
import { summary } from '../../contract/catalogue/notices.js';
import { sumCounts, type Counts } from '../../contract/counts.js';
import type { Problem } from '../../contract/health.js';
import type { OwnerRecord } from '../../contract/owner.js';
import { zoneOf } from '../../contract/times.js';
import { queueNotice, wasQueued } from '../../hub/notices.js';
import { strategyId } from '../../hub/strategies.js';
import type { Sql } from '../../databases/mysql/database.js';

interface TargetState {
  record: OwnerRecord;
  problems: Problem[];
}

/** One that no worker was there to send on time is sent later the same day. */
export async function raiseSummary(hub: Sql, config: Config, all: TargetState[], now: number): Promise<void> {
  const { taskQueue } = config.temporal;
  const time = DateTime.fromMillis(now, { zone: zoneOf(config) });
  const once = `summary of ${time.toISODate()}`;
  if (time.hour * 60 + time.minute < (config.webhook?.summaryAt ?? Infinity)) return;
  if (await wasQueued(hub, taskQueue, once)) return;

  const namesOf = (some: TargetState[]): string[] => some.map(({ record }) => record.strategy);
  const runs = await hub.rows<{ outcome: string; counts: string; jobs: string }>(
    `SELECT outcome, counts, COUNT(*) AS jobs FROM kdflow_run
    WHERE strategy IN (?) AND ended_at > UTC_TIMESTAMP(3) - INTERVAL 1 DAY GROUP BY outcome, counts`,
    [namesOf(all).map((name) => strategyId(config, name))],
  );
  const day = { jobs: 0, failedJobs: 0, counts: {} };
  for (const run of runs) {
    const [jobs, { written = 0, removed = 0 }] = [Number(run.jobs), JSON.parse(run.counts) as Counts];
    day.jobs += jobs;
    if (run.outcome === 'failed') day.failedJobs += jobs;
    day.counts = sumCounts(day.counts, { written: written * jobs, removed: removed * jobs });
  }
  const unhealthy = namesOf(all.filter(({ problems }) => problems.length > 0));
  const paused = namesOf(all.filter(({ record }) => record.paused));
  const news = summary({ strategies: all.length, unhealthy, paused, ...day });
  await queueNotice(hub, taskQueue, { ...news, strategies: [], at: now }, { once });
}
