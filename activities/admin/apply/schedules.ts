// This config's Temporal Schedules. One is ours only if its memo names our task queue.
import { createHash } from 'node:crypto';
import { ScheduleNotFoundError, type Client, type ScheduleDescription, type ScheduleOptions } from '@temporalio/client';
import type { Config, Schedule } from '../../../strategies/model.js';
import { STRATEGY_ATTRIBUTE } from '../../contract/search-attributes.js';
import type { TickInput } from '../../contract/signals.js';
import { duration } from '../../contract/words.js';
import { hubIdentity } from '../../hub/migrations.js';
import { strategyId } from '../../hub/strategies.js';
import { askAgainAfter } from '../../owner/asking.js';
import { Fault } from '../../runtime/fault.js';
import { appliedAs, described, removedFrom } from '../../targets/planning.js';
import type { Hub } from './hub.js';
import { timingOf } from './schedule-timing.js';
import { sideBySide, type ApplyStep } from './step.js';

const NAMES: Schedule['name'][] = ['sync', 'reconcile-recent', 'reconcile-all'];

export const scheduleId = (config: Config, strategy: string, name: Schedule['name']): string =>
  `${strategyId(config, strategy)}-${name}`;

export function describeSchedule(client: Client, id: string): Promise<ScheduleDescription | undefined> {
  return client.schedule
    .getHandle(id)
    .describe()
    .catch((error: unknown) => {
      if (error instanceof ScheduleNotFoundError) return undefined;
      throw error;
    });
}

export function anotherHub({ temporal, hub }: Config, what: string): Fault {
  return new Fault(
    'Config',
    `The task queue ${temporal.taskQueue} is in use with another hub than ${hub.database}: ${what} was not made from this one. ` +
      'Nothing was changed. For a trial, set another temporal.taskQueue. If this hub replaces that one, run: kdflow apply --take-over',
  );
}

interface Options {
  takeOver?: boolean;
  searchable: boolean;
}

/** Only reads. */
export async function planSchedules(client: Client, hub: Hub, { takeOver, searchable }: Options): Promise<ApplyStep[]> {
  const { config, db } = hub;
  const formers = hub.renames.map(({ from }) => from);
  const removed = [...removedFrom(hub).map(({ definition }) => definition.name), ...formers];
  const identity = await hubIdentity(db);
  const isOurs = ({ memo }: { memo?: Record<string, unknown> }): boolean => memo?.kdflow === config.temporal.taskQueue;
  const isKnown = (name: string): boolean => appliedAs(hub, name) !== undefined || formers.includes(name);
  const isOfThisHub = ({ action: { memo, args } }: ScheduleDescription): boolean =>
    (memo?.hub ?? identity) === identity && isKnown((args?.[0] as { strategy: string }).strategy);
  const wanted = new Map(
    Object.values(config.strategies).flatMap(({ name, schedules }) =>
      schedules.map((schedule) => [scheduleId(config, name, schedule.name), { strategy: name, schedule }] as const),
    ),
  );
  // The list lags behind recent changes, so the ids that we may have made are looked up as well.
  const ids = new Set(
    [...Object.keys(config.strategies), ...removed].flatMap((s) => NAMES.map((name) => scheduleId(config, s, name))),
  );
  for await (const listed of client.schedule.list()) if (isOurs(listed)) ids.add(listed.scheduleId);

  const found = new Map(await sideBySide([...ids], async (id) => [id, await describeSchedule(client, id)] as const));
  const steps: ApplyStep[] = [];
  // An old name's schedules go last, so that whether they were paused is not lost if `apply` is killed.
  const deletions: ApplyStep[] = [];
  const wave = 'schedules';
  for (const [id, existing] of found) {
    const handle = client.schedule.getHandle(id);
    const want = wanted.get(id);
    if (existing && isOurs(existing) && !isOfThisHub(existing) && !takeOver)
      throw anotherHub(config, `the schedule ${id}`);
    if (!want) {
      if (existing && isOurs(existing))
        deletions.push({ ...described('Delete', 'schedule', id), wave: 'deletions', make: () => handle.delete() });
      continue;
    }
    const options = async (): Promise<ScheduleOptions> =>
      optionsFor(config, id, { ...want, searchable, hub: identity ?? (await hubIdentity(db)) });
    const when = describeWhen(want.schedule);
    if (!existing) {
      const former = hub.renames.find(({ to }) => to === want.strategy)?.from;
      const { paused } = (former && found.get(scheduleId(config, former, want.schedule.name))?.state) || {};
      const make = (): Promise<unknown> =>
        options().then((fresh) => client.schedule.create({ ...fresh, state: { ...fresh.state, paused } }));
      steps.push({ ...described('Create', 'schedule', id, `: ${when}`), wave, make });
    } else if (isOurs(existing)) {
      const same = existing.action.memo?.settings === digest(want.schedule);
      // One that was ever updated is written again, which undoes edits made by hand. Whether it is paused is left as it is.
      async function make(): Promise<void> {
        const fresh = await options();
        const isAsCreated = !existing!.info.lastUpdatedAt && existing!.action.memo?.made === fresh.action.memo!.made;
        if (!isAsCreated) await handle.update(({ state }) => ({ ...fresh, state }));
      }
      steps.push({ ...(!same && described('Update', 'schedule', id, `: ${when}`)), wave, make });
    } else {
      throw new Fault(
        'Config',
        `The schedule ${id} exists, and this config did not make it. Set another temporal.taskQueue, or rename the strategy.`,
      );
    }
  }
  return [...steps, ...deletions];
}

function describeWhen({ when, timeZone }: Schedule): string {
  return 'cron' in when ? `${when.cron} (${timeZone})` : `every ${duration(when.every)}`;
}

const digest = (value: object): string => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);

function optionsFor(
  config: Config,
  id: string,
  { strategy, schedule, searchable, hub }: { strategy: string; schedule: Schedule; searchable: boolean; hub?: string },
): ScheduleOptions {
  const { job, days } = schedule;
  const { taskQueue } = config.temporal;
  const summary = `Scheduled ${job} of ${strategy}${days ? `, last ${days} days` : ''}`;
  const goesToOwner = job === 'sync' && config.strategies[strategy]!.kind !== 'keep-alive';
  const options: ScheduleOptions = {
    scheduleId: id,
    memo: { kdflow: taskQueue },
    ...timingOf(schedule),
    state: {
      note: `${summary}. Made by kdflow apply. To stop the work, send pause to the workflow ${strategyId(config, strategy)}.`,
    },
    action: {
      type: 'startWorkflow',
      workflowType: job,
      workflowId: id,
      taskQueue,
      args: [{ strategy, days, askAgainAfter: goesToOwner ? askAgainAfter(config) : undefined } satisfies TickInput],
      memo: { scheduled: true, settings: digest(schedule), hub },
      staticSummary: summary,
      typedSearchAttributes: searchable ? [{ key: STRATEGY_ATTRIBUTE, value: strategy }] : undefined,
    },
  };
  options.action.memo!.made = digest(options);
  return options;
}
