// A process that runs until it is stopped: the worker, the console, or both. After each `apply` it reads its own config
// file again, and takes that up if it is the one that was applied. So no address and no secret ever comes from the hub.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '@temporalio/common';
import { isStampOf, readLastApply, readLastApplySince, type LastApply } from '../activities/hub/last-apply.js';
import { hubIdentity } from '../activities/hub/migrations.js';
import { Fault } from '../activities/runtime/fault.js';
import { openHub } from '../activities/hub/open.js';
import type { Config } from '../strategies/model.js';

export interface Service {
  /** Goes on with this config, which may be the same as before. If it fails, it must go on with the one that it had. */
  follow(config: Config): Promise<void>;
  /** Asked after each `apply`, also one that could not be followed. To fail ends the process. */
  requireWanted?(applied: LastApply): Promise<void>;
  /** Settles if it ends by itself, and the others then end too. */
  ended?: Promise<void>;
  stop(): Promise<void>;
}

export type StartService = (config: Config, logger: Logger) => Promise<Service>;

export interface Serving {
  config: Config;
  /** Reads the file and its .env afresh. */
  readConfig: () => Config;
  logger: Logger;
  /** The list that the logger scrubs. It gains those of each new config. */
  secrets: string[];
}

interface Hooks {
  onReady?: () => void;
  /** Ends them all when it settles. */
  until?: Promise<void>;
}

export const LOOK_AT_LEAST_EVERY = 2000;

/** Starts them in order, and returns once all have stopped, on SIGTERM or SIGINT. */
export async function serve(serving: Serving, starts: StartService[], { onReady, until }: Hooks = {}): Promise<void> {
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const stopped = once(stopping.signal, 'abort');
  process.once('SIGTERM', stop).once('SIGINT', stop);
  const services: Service[] = [];
  let following: Promise<void> | undefined;
  try {
    for (const start of starts)
      if (!stopping.signal.aborted) services.push(await start(serving.config, serving.logger));
    if (stopping.signal.aborted) return;
    onReady?.();
    following = followApplies(serving, services, stopping.signal);
    await Promise.race([
      stopped,
      following,
      ...[until, ...services.map(({ ended }) => ended)].filter((one) => one !== undefined),
    ]);
  } finally {
    stop();
    process.off('SIGTERM', stop).off('SIGINT', stop);
    await following?.catch(() => undefined);
    await Promise.all(services.map((service) => service.stop()));
  }
}

async function followApplies(serving: Serving, services: Service[], signal: AbortSignal): Promise<void> {
  const { readConfig, logger, secrets } = serving;
  let { config } = serving;
  let hub = openHub(config, 1);
  let identity: string | undefined;
  /** The stamps of the last `apply` that was followed, and of the last that the services were asked about. */
  let followed: string | undefined;
  let asked: string | undefined;
  /** Loading a config takes a moment, so after a failure it is not done again in each round. */
  let retryAt = 0;
  let lastProblem: string | undefined;

  const retryLater = (): number => (retryAt = performance.now() + config.timing.workerTimeout / 3);

  /** Fails unless that config's login opens the hub that this process has been using. */
  async function readThrough(next: Config): Promise<LastApply | undefined> {
    const db = openHub(next, 1);
    try {
      if (next.temporal.taskQueue === config.temporal.taskQueue && (await hubIdentity(db)) === identity)
        return await readLastApply(db, next);
      throw new Fault('Config', 'It names another hub or task queue, which takes a restart.');
    } finally {
      await db.close();
    }
  }

  async function read(known?: LastApply): Promise<LastApply | undefined> {
    try {
      identity ??= await hubIdentity(hub);
      return await readLastApplySince(hub, config, known);
    } catch (error) {
      if (performance.now() < retryAt) throw error;
      retryLater();
      // The hub's password or address may be what has changed.
      const next = readConfig();
      if (JSON.stringify(next.hub) === JSON.stringify(config.hub)) throw error;
      return readThrough(next);
    }
  }

  async function follow(stamp: string): Promise<void> {
    const next = readConfig();
    secrets.splice(0, Infinity, ...new Set([...secrets, ...next.secrets].sort((a, b) => b.length - a.length)));
    if (!isStampOf(next, stamp)) {
      throw new Fault(
        'Outdated',
        `${next.file} is not the file that was applied. Put that one there, or apply this one.`,
      );
    }
    await readThrough(next);
    if (signal.aborted) return;
    // One that cannot follow keeps no other from it.
    const results = await Promise.allSettled(services.map(async (service) => service.follow(next)));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    const old = hub;
    [config, hub, followed] = [next, openHub(next, 1), stamp];
    await old.close();
    logger.info('Following the applied config', { strategies: Object.keys(next.strategies) });
  }

  function warn({ message }: Error): void {
    if (message !== lastProblem && !signal.aborted)
      logger.warn('Could not follow the applied config', { error: message });
    lastProblem = message;
    retryLater();
  }

  // A hub that does not answer must not hold up the end.
  signal.addEventListener('abort', () => void hub.close());
  try {
    for (let applied: LastApply | undefined; !signal.aborted;) {
      // The worker's log and the console's pages say already when the hub is away.
      applied = await read(applied).catch(() => undefined);
      const isDue = applied?.stamp !== asked || performance.now() >= retryAt;
      if (applied?.stamp && applied.stamp !== followed && isDue)
        await follow(applied.stamp).then(() => (lastProblem = undefined), warn);
      if (applied && applied.stamp !== asked && !signal.aborted) {
        for (const service of services) await service.requireWanted?.(applied);
        asked = applied.stamp;
      }
      const interval = Math.min(config.timing.workerTimeout / 6, LOOK_AT_LEAST_EVERY);
      await sleep(interval, undefined, { signal }).catch(() => undefined);
    }
  } finally {
    await hub.close();
  }
}
