// Gathers what `kdflow status` and the console show. It answers with whatever is up: the hub, Temporal, or both.
import type { Client } from '@temporalio/client';
import { barredUntil } from '../../strategies/hours.js';
import type { Config, Strategy } from '../../strategies/model.js';
import { faultProblem, problemOf, statusOf, type Problem, type StrategyStatus } from '../contract/health.js';
import { iso, type Phase } from '../contract/owner.js';
import { applyStopped, requireAppliedRelease } from '../hub/applying.js';
import { hoursOf, readFacts } from '../hub/facts.js';
import { HUB_VIEWS, requireCurrentHub } from '../hub/migrations.js';
import { readOwnerRecord } from '../hub/owners.js';
import { fingerprintOf, readApplied, strategyId } from '../hub/strategies.js';
import { countWorkers } from '../hub/upkeep.js';
import { findFrozen, findUnreadable } from '../hub/views.js';
import { countOf, type Database, type Sql } from '../databases/mysql/database.js';
import { quoteName } from '../databases/mysql/statements.js';
import { Fault } from '../runtime/fault.js';
import { describeSchedule, scheduleId } from './apply/schedules.js';
import { webhookProblem } from './notices/webhook.js';

export { NO_WORKER } from '../contract/catalogue/problems.js';

export interface Overview extends Pick<StrategyStatus, 'problems' | 'problemDetails'> {
  /** False if there is any problem here or in a strategy. */
  healthy: boolean;
  workers?: number;
  /** The tables and views that nothing keeps up to date any more. */
  frozen?: string[];
  strategies: StrategyOverview[];
}

type Always = 'strategy' | 'jobs' | 'problems' | 'problemDetails';

export interface StrategyOverview
  extends Pick<StrategyStatus, Always>, Partial<Omit<StrategyStatus, Always | 'phase'>> {
  /** Unknown when neither the hub nor the owner answers. */
  phase: Phase | 'unknown';
  rows?: number;
  /** The table is large, and `rows` is MySQL's estimate. */
  rowsEstimated?: boolean;
  nextRun?: string;
  /** Someone paused the Temporal Schedule of its syncs. */
  schedulePaused?: boolean;
  /** The end of the quiet hours that its connection is in. */
  quietUntil?: string;
}

export interface OverviewOptions {
  /** Only the hub's own records: no table is counted, and Temporal is not asked about any strategy. */
  brief?: boolean;
  /** Count even large tables. */
  exact?: boolean;
}

const QUERY_TIME = 10_000;
const MOST_ROWS_COUNTED = 50_000;

export async function gatherOverview(
  config: Config,
  hub: Database,
  temporal: Promise<Client>,
  strategies: Strategy[],
  options: OverviewOptions = {},
): Promise<Overview> {
  const found: Problem[] = [];
  let frozen: string[] | undefined;
  const counting = requireCurrentHub(hub).then(async () => {
    if (await applyStopped(hub, config)) found.push(problemOf('setup', { key: 'applyStopped', args: undefined }));
    await requireAppliedRelease(hub, config);
    const unreadable = await findUnreadable(hub, [...HUB_VIEWS.keys()]);
    if (unreadable) found.push(problemOf('setup', { key: 'unreadableViews', args: unreadable }));
    frozen = await findFrozen(hub, config);
    const unheard = await webhookProblem(hub, config);
    if (unheard) found.push(unheard);
    return countWorkers(hub, config.temporal.taskQueue);
  });
  const [reached, workers] = await Promise.all([
    temporal.catch((error: Error) => void found.push(temporalAway(error.message))),
    counting.catch((error: Error) => void found.push(hubProblem(error))),
  ]);
  if (workers === 0) found.push(problemOf('setup', { key: 'noWorker', args: undefined }));

  const client = options.brief ? undefined : reached;
  const overviews = await Promise.all(
    strategies.map(async (strategy) => {
      const seen = await (workers === undefined
        ? fromOwner(config, client, strategy)
        : overviewInHub(config, hub, strategy, options));
      return client ? withNextRun(config, client, strategy, seen) : seen;
    }),
  );
  const healthy = found.length === 0 && overviews.every(({ problems }) => problems.length === 0);
  const problems = found.map(({ message }) => message);
  return { healthy, workers, frozen, problems, problemDetails: found, strategies: overviews };
}

const temporalAway = (detail: string): Problem => problemOf('setup', { key: 'temporalAway', args: { detail } });

/** kdflow's own objections to a hub that does answer name no system. */
export function hubProblem(error: Error): Problem {
  const answers = error instanceof Fault && !error.system;
  return problemOf('setup', { key: answers ? 'hubNotReady' : 'hubAway', args: { detail: error.message } });
}

const blank = (strategy: string, phase: StrategyOverview['phase']): StrategyOverview => ({
  ...{ strategy, phase, jobs: [], ignoredSignals: [], problems: [], problemDetails: [] },
});

const withProblem = (seen: StrategyOverview, problem: Problem): StrategyOverview => ({
  ...seen,
  problems: [...seen.problems, problem.message],
  problemDetails: [...seen.problemDetails, problem],
});

export function overviewInHub(
  config: Config,
  hub: Database,
  strategy: Strategy,
  options: OverviewOptions = {},
): Promise<StrategyOverview> {
  return readOverview(config, hub, strategy, options).catch((error: unknown) => {
    if (!(error instanceof Fault)) throw error;
    return withProblem(blank(strategy.name, 'unknown'), hubProblem(error));
  });
}

async function readOverview(config: Config, hub: Database, strategy: Strategy, { brief, exact }: OverviewOptions) {
  const { applied, status } = await hub.transaction(async (tx) => {
    const applied = await readApplied(tx, config, strategy.name);
    return {
      applied,
      status: applied && statusOf(await readOwnerRecord(tx, applied), await readFacts(tx, config, applied), Date.now()),
    };
  });
  if (!applied || !status)
    return withProblem(blank(strategy.name, 'new'), problemOf('setup', { key: 'notApplied', args: undefined }));

  const hours = hoursOf(config, strategy);
  const quietUntil = hours && barredUntil(hours, 'light', Date.now());
  let seen: StrategyOverview = {
    ...status,
    quietUntil: quietUntil ? iso(quietUntil) : undefined,
  };
  const { definition, fingerprint } = applied;
  if (fingerprint !== fingerprintOf(config, strategy))
    seen = withProblem(seen, problemOf('setup', { key: 'configDiffers', args: undefined }));
  if (brief || definition.kind !== 'mirror') return seen;
  return hub
    .lane(strategy.name)
    .transaction((tx) => countRows(tx, definition.table, exact))
    .then(
      (counted) => ({ ...seen, ...counted }),
      (fault: Fault) => withProblem(seen, faultProblem(fault)),
    );
}

/** InnoDB reads a whole index to count. Its estimate in a plan is live, where that in information_schema is cached. */
async function countRows(db: Sql, table: string, exact?: boolean) {
  const [plan] = await db.rows<{ rows: unknown }>(`EXPLAIN FORMAT=TRADITIONAL SELECT * FROM ${quoteName(table)}`);
  const estimate = Number(plan?.rows);
  if (!exact && estimate > MOST_ROWS_COUNTED) return { rows: estimate, rowsEstimated: true };
  return { rows: await countOf(db, `SELECT COUNT(*) FROM ${quoteName(table)}`) };
}

/** With the hub away, the owner itself still knows what it is waiting for. */
async function fromOwner(config: Config, client: Client | undefined, { name }: Strategy): Promise<StrategyOverview> {
  const query = () => client!.workflow.getHandle(strategyId(config, name)).query<StrategyStatus>('status');
  const status = await client?.withDeadline(Date.now() + QUERY_TIME, query).catch(() => undefined);
  return { ...blank(name, 'unknown'), ...status };
}

async function withNextRun(config: Config, client: Client, strategy: Strategy, seen: StrategyOverview) {
  if (!strategy.schedules.some(({ name }) => name === 'sync')) return seen;
  const id = scheduleId(config, strategy.name, 'sync');
  try {
    const schedule = await client.withDeadline(Date.now() + QUERY_TIME, () => describeSchedule(client, id));
    if (!schedule) return withProblem(seen, problemOf('setup', { key: 'noSchedule', args: undefined }));
    if (schedule.state.paused) return { ...seen, schedulePaused: true };
    return { ...seen, nextRun: schedule.info.nextActionTimes[0]?.toISOString() };
  } catch (error) {
    return withProblem(seen, temporalAway(`Temporal did not describe its schedule: ${(error as Error).message}`));
  }
}
