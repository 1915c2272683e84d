// A worker: its connections, the activities, and the workflow bundle.
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import { NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createActivities, type Activities } from '../activities/index.js';
import { ownerSignaller } from '../activities/owner/signal.js';
import { heartbeatInterval } from '../activities/runtime/activity.js';
import { loadAxios } from '../activities/runtime/axios.js';
import { createMetrics } from '../activities/runtime/metrics.js';
import { releaseQueue } from '../activities/runtime/release.js';
import { connectionsForBudget, sharedBudget } from '../activities/sources/shared-budget.js';
import { openHub } from '../activities/hub/open.js';
import { kingdeeOf, openSystems } from '../activities/systems.js';
import type { Config } from '../strategies/model.js';
import { startBackground } from './background.js';
import { reachTemporal, temporalFault } from './temporal.js';

export interface RunningWorker {
  /** The id that its namespace had when it started. */
  temporalId: string;
  /** Settles when the worker has stopped and closed its connections. */
  stopped: Promise<void>;
  /** Takes no new work, and lets the activities under way finish. */
  stop(): Promise<void>;
}

export interface WorkerOptions {
  bundle?: string;
  /** The config of the worker that this one replaces in its process. */
  previous?: Config;
  wrapActivities?: (activities: Activities) => Activities;
}

/** Under the 30 seconds that container runtimes usually allow. What is still running then is retried elsewhere. */
const DRAIN_TIME = '20 seconds';

/**
 * A paused machine can run out the SDK's five seconds for a workflow's turn, and Node aborts when it stops one midway.
 * The SDK takes this option, though its types leave it out.
 */
const PATIENT_WITH_WORKFLOWS = { isolateExecutionTimeout: '10 minutes' };

/** Enough for every strategy's ranges to fetch and write at once, so that those that are stuck leave the others theirs. */
function activitySlots(config: Config): number {
  const strategies = Object.values(config.strategies);
  return strategies.reduce((slots, strategy) => slots + 2 * (kingdeeOf(config, strategy).sessions + 2) + 1, 10);
}

export async function startWorker(config: Config, options: WorkerOptions = {}): Promise<RunningWorker> {
  const { bundle = fileURLToPath(new URL('../workflow-bundle.js', import.meta.url)), wrapActivities } = options;
  // So that the first job does not wait for it.
  loadAxios();
  const settings = await reachTemporal(config);
  const { namespace } = settings;
  const connection = await NativeConnection.connect(settings.connection).catch((error: unknown) => {
    throw temporalFault(settings, error);
  });
  const client = new Client({ connection, namespace });
  const { logger } = Runtime.instance();
  // The labels that Temporal's own metrics have, so that two configs can share a Prometheus.
  const metricMeter = Runtime.instance().metricMeter.withTags({ namespace, task_queue: config.temporal.taskQueue });
  const metrics = createMetrics(metricMeter);

  // Budgets have a pool of their own, so that writes that fill the other cannot keep a session idle.
  const needs = Object.values(config.connections).map((each) => ('sessions' in each ? connectionsForBudget(each) : 1));
  const budgets = openHub(
    config,
    needs.reduce((sum, count) => sum + count),
  );
  const systems = openSystems(config, {
    budgetFor: (kingdee) => sharedBudget(budgets, kingdee),
    onCall: (name) => (outcome) => metrics.countCall(name, outcome),
  });
  const { taskQueue } = config.temporal;
  const ownQueue = `${taskQueue}@${randomUUID()}`;
  const plain = createActivities({ systems, metrics, signalOwner: ownerSignaller(client, config), ownQueue });
  const activities = wrapActivities?.(plain) ?? plain;

  async function close(): Promise<void> {
    await Promise.all([systems.close(), budgets.close()]);
    await connection.close();
  }

  const shared = {
    ...{ connection, namespace, activities },
    shutdownGraceTime: DRAIN_TIME,
    maxHeartbeatThrottleInterval: heartbeatInterval(config),
    maxConcurrentActivityTaskExecutions: activitySlots(config),
  } as const;
  const runningWorkflows = (taskQueue: string): Promise<Worker> =>
    Worker.create({
      ...shared,
      taskQueue,
      workflowBundle: { codePath: bundle },
      stickyQueueScheduleToStartTimeout: Math.max(config.timing.workerTimeout / 6, 1000),
      maxCachedWorkflows: 200,
      ...PATIENT_WITH_WORKFLOWS,
    });
  // Requesters run on the workers of any release. Owners and slices run only on those of their own.
  const workers = await Promise.all([taskQueue, releaseQueue(config)].map(runningWorkflows)).catch(
    async (error: unknown) => {
      await close();
      throw error;
    },
  );
  // Maps and writes the batches that this process has fetched.
  workers.push(await Worker.create({ ...shared, taskQueue: ownQueue, maxConcurrentActivityTaskPolls: 2 }));

  function shutDown(): void {
    for (const each of workers) if (each.getState() === 'RUNNING') each.shutdown();
  }
  const stopBackground = startBackground({ systems, client, meter: metricMeter, logger, previous: options.previous });
  const running = workers.map((each) => each.run().finally(shutDown));
  const stopped = Promise.allSettled(running).then(async () => {
    await stopBackground().then(close);
    await Promise.all(running);
  });
  return { temporalId: settings.id, stopped, stop: () => (shutDown(), stopped) };
}
