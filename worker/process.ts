// The worker as a part of a process: metrics, a new config, and a stop in time on SIGTERM or SIGINT.
import { lookup } from 'node:dns/promises';
import { isDeepStrictEqual } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { Runtime, type Logger } from '@temporalio/worker';
import { requireHubsTemporal, temporalAt } from '../activities/hub/last-apply.js';
import { Fault } from '../activities/runtime/fault.js';
import { JOB_SECONDS } from '../activities/runtime/metrics.js';
import type { Config } from '../strategies/model.js';
import type { Service } from './service.js';
import { readTemporalSettings } from './temporal-settings.js';
import { reachTemporal } from './temporal.js';
import { startWorker, type RunningWorker } from './worker.js';

const JOB_BUCKETS = [1, 2, 5, 15, 60, 300, 900, 3600, 14_400];
/** After the time that activities are given, and under the 30 seconds that container runtimes usually allow. */
const TIME_TO_STOP = 25_000;

/** To compare two configs by. The files that hold Temporal's certificates are read now. */
const settingsOf = (config: Config): unknown => ({ ...config, temporal: readTemporalSettings(config.temporal) });

export async function workerService(first: Config, logger: Logger): Promise<Service> {
  await installRuntime(first, logger);
  exitInTime(logger, TIME_TO_STOP);
  let [config, settings] = [first, settingsOf(first)];
  let worker = await startWorker(config).catch(async (error: unknown) => {
    // It would keep the process alive.
    await Runtime.instance().shutdown();
    throw error;
  });
  logger.info('Worker started', { taskQueue: config.temporal.taskQueue, strategies: Object.keys(config.strategies) });

  let replaced: Promise<unknown> = Promise.resolve();
  let end: (stopped: Promise<void>) => void;
  const ended = new Promise<void>((resolve) => (end = resolve));
  function watch(one: RunningWorker): void {
    void Promise.allSettled([one.stopped]).then(() => one === worker && end(one.stopped));
  }
  watch(worker);

  return {
    ended,
    /** A new worker starts before the old one finishes its work, as in a rolling restart. */
    async follow(next) {
      if (next.metrics?.listen !== first.metrics?.listen) logger.warn('A change to metrics takes a restart');
      const nextSettings = settingsOf(next);
      if (isDeepStrictEqual(nextSettings, settings)) return;
      const old = worker;
      worker = await startWorker(next, { previous: config });
      [config, settings] = [next, nextSettings];
      watch(worker);
      replaced = Promise.allSettled([replaced, old.stop()]);
    },
    async requireWanted({ temporal: recorded }) {
      if (recorded?.id === worker.temporalId) return;
      // It may have lost its state, and got a new id, since the worker started.
      const id = await reachTemporal(config).then(
        ({ id }) => id,
        () => worker.temporalId,
      );
      const { connection, namespace } = readTemporalSettings(config.temporal);
      requireHubsTemporal(config, recorded, { id, ...temporalAt(connection.address, namespace) });
    },
    async stop() {
      await Promise.all([worker.stop(), replaced]);
      logger.info('Worker stopped');
    },
  };
}

async function installRuntime(config: Config, logger: Logger): Promise<void> {
  // On a large machine, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=35');
  // This holds only for threads that start later. Workflows make little garbage, and theirs would take 30 MB each.
  setFlagsFromString('--max-semi-space-size=1');
  const prometheus = config.metrics && {
    bindAddress: await addressOf(config.metrics.listen),
    countersTotalSuffix: true,
    histogramBucketOverrides: { [JOB_SECONDS]: JOB_BUCKETS },
  };
  try {
    // The runtime itself drains its workers on those signals.
    Runtime.install({
      logger,
      telemetryOptions: {
        logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} },
        metrics: prometheus && { prometheus },
      },
    });
  } catch (error) {
    if (!prometheus) throw error;
    const problem = `Cannot serve metrics at ${prometheus.bindAddress} (${(error as Error).message}).`;
    throw new Fault('Config', `${problem} Each worker on a machine needs a metrics.listen of its own.`);
  }
}

/** Ends the process that long after a signal, whatever it still waits for. Nothing is lost: Temporal retries the work. */
export function exitInTime(logger: Pick<Logger, 'info' | 'warn'>, limit: number): void {
  function onSignal(signal: string): void {
    logger.info('Worker stopping', { signal });
    setTimeout(() => {
      logger.warn('Worker did not stop in time, and leaves its work to be retried');
      process.exit(1);
    }, limit).unref();
  }
  process.once('SIGTERM', onSignal).once('SIGINT', onSignal);
}

/** Temporal's exporter takes no host names. */
async function addressOf(listen: string): Promise<string> {
  const colon = listen.lastIndexOf(':');
  const host = listen.slice(0, colon).replace(/^\[|\]$/g, '');
  const { address, family } = await lookup(host, { order: 'ipv4first' }).catch((error: NodeJS.ErrnoException) => {
    throw new Fault(
      'Config',
      `Cannot serve metrics at ${listen} (${error.code}). Give metrics.listen an address of this machine.`,
    );
  });
  return (family === 6 ? `[${address}]` : address) + listen.slice(colon);
}
