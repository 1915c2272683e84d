import { createHash } from 'node:crypto';
import type { Schedule } from './model.js';
import { limitsBothDays, longestGap } from './next-runs.js';
import { filled, readDuration } from './schema/values.js';

const MINUTE = 60_000;

/** hourly, nightly and weekly leave the exact time to kdflow. */
export type When = Schedule['when'] | 'manual' | 'hourly' | 'nightly' | 'weekly';

export function readWhen(typed: string): When {
  const line = filled(typed).replace(/\s+/g, ' ');
  const word = line.toLowerCase();
  if (word === 'manual' || word === 'hourly' || word === 'nightly' || word === 'weekly') return word;
  if (word.startsWith('every ')) return { every: readDuration(word.slice('every '.length), '1s') };
  try {
    longestGap({ cron: line });
  } catch (error) {
    throw new Error(
      `${(error as Error).message} Write a cron line such as "*/10 * * * *", or every 30s, hourly, nightly, weekly or manual.`,
      { cause: error },
    );
  }
  if (limitsBothDays(line)) {
    throw new Error(
      'This gives both a day of the month and a day of the week. Cron would run on either, and Temporal only when both match. Make one of them *.',
    );
  }
  return { cron: line };
}

/** Settles the exact time of one schedule. */
export type Timetable = (id: string, when: Exclude<When, 'manual'>) => Schedule['when'];

// Night runs have minutes of their own, so they never meet an hourly run.
const MINUTES = Array.from({ length: 60 }, (_, minute) => minute);
const HOURLY_SLOTS = MINUTES.filter((minute) => minute % 5 !== 4).map((minute) => `${minute} *`);
const NIGHT_SLOTS = [1, 2, 3, 4].flatMap((hour) =>
  MINUTES.filter((minute) => minute % 5 === 4).map((minute) => `${minute} ${hour}`),
);

/** A schedule takes the slot that its id hashes to, or the next free one, so adding a strategy seldom moves another. */
export function createTimetable(): Timetable {
  const taken = new Set<string | undefined>();
  return (id, when) => {
    if (typeof when !== 'string') return when;
    const hash = createHash('sha256').update(id).digest().readUInt32BE();
    const slots = when === 'hourly' ? HOURLY_SLOTS : NIGHT_SLOTS;
    const preferred = slots.map((_, index) => slots[(hash + index) % slots.length]);
    const slot = preferred.find((candidate) => !taken.has(candidate)) ?? preferred[0];
    taken.add(slot);
    return { cron: `${slot} * * ${when === 'weekly' ? hash % 7 : '*'}` };
  };
}

interface ScheduleSettings {
  schedule: When;
  staleAfter?: number;
  reconcile?: { recent?: When; days?: number; all: When };
}

export function planSchedules(
  strategy: string,
  { schedule, staleAfter, reconcile }: ScheduleSettings,
  timeZone: string,
  timetable: Timetable,
): { schedules: Schedule[]; staleAfter?: number } {
  const plan = (name: Schedule['name'], job: Schedule['job'], when: When = 'manual', days?: number): Schedule[] =>
    when === 'manual'
      ? []
      : [{ name, job, when: timetable(`${strategy}/${name}`, when), timeZone, ...(days && { days }) }];
  const [sync] = plan('sync', 'sync', schedule);
  if (!sync) return { schedules: [], staleAfter };
  const gap = longestGap(sync.when);
  // A full reconcile that is as frequent covers the recent bills too.
  const recent = reconcile?.recent === reconcile?.all ? 'manual' : reconcile?.recent;
  return {
    schedules: [
      sync,
      ...plan('reconcile-recent', 'reconcile', recent, reconcile?.days),
      ...plan('reconcile-all', 'reconcile', reconcile?.all),
    ],
    // Two more runs may be missed, but a nightly sync is not left for three days.
    staleAfter: staleAfter ?? gap + Math.min(Math.max(2 * gap, 5 * MINUTE), 120 * MINUTE),
  };
}
