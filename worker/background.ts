// What a worker does beside Temporal's tasks: it shows that it is alive, watches the strategies' health, sends notices,
// keeps the business views and the lists of bill numbers up to date, and tidies the hub.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Logger, MetricMeter } from '@temporalio/common';
import type { Config } from '../strategies/model.js';
import { keepNumberLists } from '../activities/admin/console/endings.js';
import { deliverNotices } from '../activities/admin/notices/deliver.js';
import { watchHub } from '../activities/admin/notices/hub-outage.js';
import { raiseNotices, type Judged } from '../activities/admin/notices/raise.js';
import { webhookProblem } from '../activities/admin/notices/webhook.js';
import { refreshOwners } from '../activities/admin/watch.js';
import { isFailing } from '../activities/contract/health.js';
import { requireAppliedRelease } from '../activities/hub/applying.js';
import { heartbeatOf, tidyHub, withdrawWorker } from '../activities/hub/upkeep.js';
import { Fault } from '../activities/runtime/fault.js';
import type { Systems } from '../activities/systems.js';
import { followViews } from '../activities/views/follow.js';

interface Dependencies {
  systems: Systems;
  client: Client;
  meter: MetricMeter;
  logger: Logger;
  /** The config that this process had before. */
  previous?: Config;
}

const seconds = (time?: string): number => (time ? Date.parse(time) / 1000 : 0);

export interface Chore {
  /** What the log says that the worker could not do. */
  doing: string;
  run(): Promise<void>;
  /** Between two runs, in milliseconds. */
  every: number;
  /** The wait after a failure, which doubles while the chore fails. Without this, it is the usual one. */
  retry?: { first: number; longest: number };
}

/** `id` is the worker's. */
export function choresOf(
  { systems, client, meter, logger, previous }: Dependencies,
  id: string,
  signal: AbortSignal,
): Chore[] {
  const { config, hub } = systems;
  const { workerTimeout, longestRetry } = config.timing;
  const outage = watchHub(config, client);
  const gauge = (name: string, description: string) =>
    meter.createGauge(`kdflow_${name}`, 'float', undefined, description);
  const hubUp = gauge('hub_up', 'Whether this worker can use the hub');
  const webhookFailing = gauge('webhook_failing', 'Whether notices do not get through to the webhook');
  const lastSuccess = gauge('last_success_timestamp_seconds', "When the strategy's last good sync ended; 0 if never");
  const staleAfter = gauge('stale_after_seconds', 'How long without a good sync counts as stale, with any quiet hours');
  const failing = gauge('failing', 'Whether a job is failing, the table differs, or a reconcile is overdue');
  const pausedAt = gauge('paused_timestamp_seconds', 'When the strategy was paused; 0 if it is not paused');
  const pausedUntil = gauge('paused_until_timestamp_seconds', 'When the pause ends by itself; 0 if it does not');
  const heldUntil = gauge(
    'waiting_until_timestamp_seconds',
    'When a job that waits for its hours or calls goes on; 0 if none',
  );
  const openLetters = gauge('open_dead_letters', 'Dead letters that are open');
  const alarmingLetters = gauge('unaccepted_dead_letters', 'Open dead letters that need a person');

  // A gauge cannot be taken back, and its last value would set off an alarm. No comparison with NaN holds.
  for (const { name: strategy, staleAfter: limit } of Object.values(previous?.strategies ?? {})) {
    const all = [lastSuccess, failing, pausedAt, pausedUntil, heldUntil, openLetters, alarmingLetters];
    if (!config.strategies[strategy]) for (const each of all) each.set(NaN, { strategy });
    if (limit && !config.strategies[strategy]?.staleAfter) staleAfter.set(NaN, { strategy });
  }

  const heartbeat = heartbeatOf(hub, config, id, workerTimeout / 2);
  let mayHaveNotices = true;

  async function announce(): Promise<void> {
    try {
      if ((await heartbeat()).noticesWait) mayHaveNotices = true;
      hubUp.set(1);
      await outage.note();
    } catch (error) {
      mayHaveNotices = true;
      hubUp.set(0);
      await outage.note(error as Error);
      throw error;
    }
  }

  /** From the hub, so that every worker reports the same, also straight after a restart. */
  function setGauges({ record, facts, problems }: Judged): void {
    const tags = { strategy: record.strategy };
    lastSuccess.set((facts.lastGoodSync ?? 0) / 1000, tags);
    if (facts.staleAfter) staleAfter.set(facts.staleAfter / 1000, tags);
    failing.set(problems.some(isFailing) ? 1 : 0, tags);
    pausedAt.set(seconds(record.paused?.since), tags);
    pausedUntil.set(seconds(record.paused?.until), tags);
    heldUntil.set(seconds(record.jobs.find(({ held }) => held)?.held?.until), tags);
    openLetters.set(facts.letters.open, tags);
    alarmingLetters.set(facts.letters.alarming, tags);
  }

  async function watch(): Promise<void> {
    const judged = await raiseNotices(systems, outage, signal);
    judged.forEach(setGauges);
    if (judged.length > 0) webhookFailing.set((await webhookProblem(hub, config)) ? 1 : 0);
    await refreshOwners(systems, client, judged);
  }

  /** It asks the hub only once the heartbeat has seen a notice there, or could not look. */
  async function deliver(): Promise<void> {
    if (!mayHaveNotices) return;
    mayHaveNotices = false;
    const logLost = (notice: string): void => void logger.warn('A notice was not delivered', { notice });
    await deliverNotices(systems, signal, logLost).catch((error: Error) => {
      // That the hub is away is logged already, and must not slow the notices that follow its return.
      if (error instanceof Fault && error.system?.type === 'hub') return;
      mayHaveNotices = true;
      throw error;
    });
  }

  async function keepViews(): Promise<void> {
    if (!config.businessViews.some(({ kept }) => kept)) return;
    await followViews(hub, config, { signal, first: (tx) => requireAppliedRelease(tx, config) });
  }

  return [
    { doing: 'use the hub', run: announce, every: workerTimeout / 6 },
    { doing: 'tidy the hub', run: () => tidyHub(hub, config), every: workerTimeout * 2 },
    { doing: 'watch the strategies', run: watch, every: workerTimeout / 2 },
    { doing: 'keep the business views up to date', run: keepViews, every: workerTimeout / 2 },
    { doing: "list the bills' numbers", run: () => keepNumberLists(hub, config, signal), every: workerTimeout * 2 },
    {
      doing: 'send notices',
      run: deliver,
      every: workerTimeout / 60,
      retry: { first: workerTimeout / 6, longest: longestRetry },
    },
  ];
}

async function repeat(chore: Chore, logger: Logger, signal: AbortSignal): Promise<void> {
  const { doing, every, retry: { first, longest } = { first: every, longest: every } } = chore;
  let lastProblem: string | undefined;
  let wait = every;
  while (!signal.aborted) {
    const problem = await chore.run().then(undefined, (error: Error) => error.message);
    if (signal.aborted) return;
    wait = !problem ? every : lastProblem ? Math.max(Math.min(2 * wait, longest), first) : first;
    if (problem && problem !== lastProblem) logger.warn(`Could not ${doing}`, { error: problem });
    if (!problem && lastProblem) logger.info(`Can ${doing} again`);
    lastProblem = problem ?? undefined;
    await sleep(wait, undefined, { signal }).catch(() => undefined);
  }
}

/** Returns the function that stops it. */
export function startBackground(dependencies: Dependencies): () => Promise<void> {
  const [id, stopping] = [randomUUID(), new AbortController()];
  const chores = choresOf(dependencies, id, stopping.signal);
  const loops = chores.map((chore) => repeat(chore, dependencies.logger, stopping.signal));
  return async () => {
    stopping.abort();
    for (const loop of loops) await loop;
    await withdrawWorker(dependencies.systems.hub, id).catch(() => undefined);
  };
}
