// Judges every strategy, and raises the notices that are due. Workers take turns at it, so each is raised once.
import { DateTime } from 'luxon';
import type { Config } from '../../../strategies/model.js';
import { notices, summary } from '../../contract/catalogue/notices.js';
import { sumCounts, type Counts } from '../../contract/counts.js';
import { judgeHealth, type Facts, type Problem } from '../../contract/health.js';
import { followIncidents, noteHubOutage, type Observed } from '../../contract/incidents.js';
import type { OwnerRecord } from '../../contract/owner.js';
import { zoneOf } from '../../contract/times.js';
import { summariseLetters } from '../../hub/dead-letters.js';
import { readFactsOfAll } from '../../hub/facts.js';
import { queueNotice, raiseNotice, readIncidents, saveIncidents, wasQueued } from '../../hub/notices.js';
import { readOwnerRecords } from '../../hub/owners.js';
import { changeTargetState } from '../../hub/target-state.js';
import { readOwnApplied, strategyId, type AppliedStrategy } from '../../hub/strategies.js';
import type { Database, Sql } from '../../databases/mysql/database.js';
import { lockName, withLock } from '../../databases/mysql/locks.js';
import type { Systems } from '../../systems.js';
import type { HubOutage } from './hub-outage.js';

export interface Judged {
  applied: AppliedStrategy;
  record: OwnerRecord;
  facts: Facts;
  problems: Problem[];
}

async function judgeAll(db: Sql, config: Config): Promise<Judged[]> {
  const all = (await readOwnApplied(db, config)).filter(({ retired, upgraded }) => !retired && upgraded);
  const [records, allFacts] = [await readOwnerRecords(db, all), await readFactsOfAll(db, config, all)];
  return all.map((applied, place) => {
    const [record, facts] = [records[place]!, allFacts[place]!];
    return { applied, record, facts, problems: judgeHealth(record, facts, Date.now()) };
  });
}

async function hasNews(db: Sql, config: Config, judged: Judged[]): Promise<boolean> {
  if (judged.some(hasNewLetters)) return true;
  const stored = await readIncidents(db, config.temporal.taskQueue);
  const { incidents, told } = followIncidents(stored, judged.map(observe), Date.now());
  if (told.length > 0 || JSON.stringify(incidents) !== JSON.stringify(stored)) return true;
  return (await dueSummary(db, config, Date.now())) !== undefined;
}

export async function raiseNotices(
  { config, hub }: Pick<Systems, 'config' | 'hub'>,
  outage?: HubOutage,
  signal?: AbortSignal,
): Promise<Judged[]> {
  // Most rounds have nothing to raise, and need no turn to find that out.
  const seen = await hub.transaction(async (tx) => {
    const judged = await judgeAll(tx, config);
    // Before `apply`, or an upgrade's, the tables for the rest are not there.
    return { judged, isNews: judged.length > 0 && (await hasNews(tx, config, judged)) };
  });
  if (!seen.isNews && !(seen.judged.length > 0 && (await outage?.ended()))) return seen.judged;

  async function round(): Promise<Judged[]> {
    const judged = await hub.transaction((tx) => judgeAll(tx, config));
    if (judged.length === 0) return judged;
    for (const one of judged.filter(hasNewLetters)) await raiseNewLetters(hub, one);
    await raiseIncidents(hub, config, judged, outage);
    await raiseSummary(hub, config, judged, Date.now());
    return judged;
  }
  return withLock(hub, lockName(hub, config.temporal.taskQueue, 'raise notices'), round, signal);
}

/** They are told of once their job has ended, or has stopped for a while. */
function hasNewLetters({ applied: { targetState }, record }: Judged): boolean {
  const goesOn = record.jobs.some((job) => job.id === targetState.untold?.job && !job.retrying && !record.paused);
  return Boolean(targetState.untold) && !goesOn;
}

async function raiseNewLetters(hub: Database, { applied: { id, definition } }: Judged): Promise<void> {
  await hub.transaction(async (tx) => {
    const { untold } = await changeTargetState(tx, id, () => undefined);
    if (untold)
      await raiseNotice(tx, id, notices.newLetters(definition.name, untold.counts, await summariseLetters(tx, id)));
    await changeTargetState(tx, id, (latest) => delete latest.untold);
  });
}

async function raiseIncidents(hub: Database, config: Config, judged: Judged[], outage?: HubOutage): Promise<void> {
  const { taskQueue } = config.temporal;
  const { firstRetry, workerTimeout } = config.timing;
  const stored = await readIncidents(hub, taskQueue);
  const known = JSON.stringify(stored);
  const ended = await outage?.ended();
  // An owner that could not save tries again after six first retries.
  if (ended)
    noteHubOutage(stored, ended.notice.strategies, ended.notice.at, Date.now() + 6 * firstRetry + workerTimeout / 2);

  const { incidents, told } = followIncidents(stored, judged.map(observe), Date.now());
  if (ended?.unsent) told.unshift(ended.notice);
  if (told.length > 0 || JSON.stringify(incidents) !== known) {
    await hub.transaction(async (tx) => {
      await saveIncidents(tx, taskQueue, incidents);
      for (const notice of told) await queueNotice(tx, taskQueue, notice);
    });
  }
  ended?.forget();
}

const observe = ({ applied: { definition }, record, facts, problems }: Judged): Observed => ({
  strategy: definition.name,
  from: definition.from,
  problems,
  lastGoodSync: facts.lastGoodSync,
  retrying: !record.paused && record.jobs.some(({ retrying, held }) => retrying?.attempts && !held),
});

/** The key of today's summary, if that is still to be raised. One that no worker was there to send is sent later that day. */
async function dueSummary(db: Sql, config: Config, now: number): Promise<string | undefined> {
  const time = DateTime.fromMillis(now, { zone: zoneOf(config) });
  const once = `summary of ${time.toISODate()}`;
  if (time.hour * 60 + time.minute < (config.webhook?.summaryAt ?? Infinity)) return undefined;
  return (await wasQueued(db, config.temporal.taskQueue, once)) ? undefined : once;
}

/** Daily, so that silence means that no worker is running. */
async function raiseSummary(hub: Database, config: Config, all: Judged[], now: number): Promise<void> {
  const { taskQueue } = config.temporal;
  const once = await dueSummary(hub, config, now);
  if (!once) return;

  const namesOf = (some: Judged[]): string[] => some.map(({ record }) => record.strategy);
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
