// The worker as a process: logs, metrics, and a clean stop on SIGTERM or SIGINT.
import { lookup } from 'node:dns/promises';
import { setFlagsFromString } from 'node:v8';
import { Runtime, type Logger } from '@temporalio/worker';
import type { Level } from 'pino';
import { Fault } from '../activities/runtime/fault.js';
import { JOB_SECONDS } from '../activities/runtime/metrics.js';
import type { Config } from '../strategies/model.js';
import { createLogger } from './logger.js';
import { startWorker } from './worker.js';

const JOB_BUCKETS = [1, 2, 5, 15, 60, 300, 900, 3600, 14_400];
/** After the time that activities are given, and under the 30 seconds that container runtimes usually allow. */
const TIME_TO_STOP = 25_000;

export async function runWorker(config: Config, level: Level, write: (line: string) => void): Promise<void> {
  // On a large machine, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=60');
  const logger = createLogger(level, config.secrets, write);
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
  exitInTime(logger, TIME_TO_STOP);
  const worker = await startWorker(config).catch(async (error: unknown) => {
    // It would keep the process alive.
    await Runtime.instance().shutdown();
    throw error;
  });
  logger.info('Worker started', { taskQueue: config.temporal.taskQueue, strategies: Object.keys(config.strategies) });
  await worker.stopped;
  logger.info('Worker stopped');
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
