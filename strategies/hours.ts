// A connection's quiet and heavy hours. They are wall-clock times in its zone, whatever daylight saving does.
import { IANAZone } from 'luxon';

const MINUTE = 60_000;
const MINUTES_A_DAY = 1440;

/** Minutes after midnight. `to` is left out, and is on the next day if it comes before `from`. */
export interface DayRange {
  from: number;
  to: number;
}

export interface Hours {
  timeZone: string;
  quietHours?: DayRange[];
  heavyHours?: DayRange[];
}

/** Any call at all, or the calls of a job that reads everything. */
export type Load = 'light' | 'heavy';

const CLOCK = /^(\d{1,2})(?:[:.]?(\d\d)(?::00)?|[点时](?:(\d{1,2})分?)?)?(?:([ap])\.?m\.?)?$/;

/** A time of day as people type it, in minutes after midnight. 24:00 is the end of the day. */
export function readClock(typed: string): number {
  const [, hours, digits, spoken, half] = CLOCK.exec(typed.normalize('NFKC').replace(/\s/g, '').toLowerCase()) ?? [];
  const minute = Number(digits ?? spoken ?? 0);
  const hour = half ? (Number(hours) % 12) + (half === 'p' ? 12 : 0) : Number(hours);
  if (!(minute < 60 && hour * 60 + minute <= MINUTES_A_DAY) || (half && Number(hours) > 12)) {
    throw new Error(`${JSON.stringify(typed.trim().slice(0, 30))} is not a time of day. Write it as 08:30 or 22:00.`);
  }
  return hour * 60 + minute;
}

export function readDayRanges(typed: string): DayRange[] {
  return typed
    .normalize('NFKC')
    .split(/[,;、]/)
    .map((range) => {
      const ends = range.split(/(?:[-‐–—−~〜至到]+|to)\s*(?:次日)?/i);
      if (ends.length !== 2) throw new Error('Give a start and an end, as in 22:00-23:00 or 20:00-06:00.');
      const [start, end] = ends.map(readClock) as [number, number];
      // Whoever writes 23:59 means the whole of that minute.
      const [from, to] = [start % MINUTES_A_DAY, end === MINUTES_A_DAY - 1 ? MINUTES_A_DAY : end];
      if (from === to) throw new Error('This starts and ends at the same time. For the whole day, write 00:00-24:00.');
      return { from, to };
    });
}

const within = (ranges: DayRange[], minute: number): boolean =>
  ranges.some(({ from, to }) => (from < to ? from <= minute && minute < to : from <= minute || minute < to));

function allowsAt({ quietHours = [], heavyHours }: Hours, load: Load, minute: number): boolean {
  return !within(quietHours, minute) && (load === 'light' || !heavyHours || within(heavyHours, minute));
}

export function minutesAllowed(hours: Hours, load: Load): number {
  return Array.from({ length: MINUTES_A_DAY }, (_, minute) => allowsAt(hours, load, minute)).filter(Boolean).length;
}

/** Whether the load is allowed at `time`, and a later time before which that does not change. */
function stretchAt(hours: Hours, load: Load, time: number): { allowed: boolean; end: number } {
  const zone = IANAZone.create(hours.timeZone);
  const offset = zone.offset(time);
  const start = Math.floor(time / MINUTE);
  const allows = (minute: number): boolean => allowsAt(hours, load, (minute + offset) % MINUTES_A_DAY);
  const allowed = allows(start);
  let end = start + 1;
  while (end < start + MINUTES_A_DAY && allows(end) === allowed) end++;
  // If the clocks change on the way, the stretch ends there.
  for (let same = start; zone.offset(end * MINUTE) !== offset && end - same > 1;) {
    const middle = Math.floor((same + end) / 2);
    if (zone.offset(middle * MINUTE) === offset) same = middle;
    else end = middle;
  }
  return { allowed, end: end * MINUTE };
}

/** The time by which the load has been allowed for `length` since `from`, and is allowed still. */
export function afterAllowed(hours: Hours, load: Load, from: number, length: number): number {
  if (!hours.quietHours?.length && (load === 'light' || !hours.heavyHours)) return from + length;
  for (let [time, left] = [from, length]; ;) {
    const { allowed, end } = stretchAt(hours, load, time);
    if (allowed && time + left < end) return time + left;
    if (allowed) left -= end - time;
    time = end;
  }
}

/** When the load is next allowed, unless it is now. */
export function barredUntil(hours: Hours, load: Load, now: number): number | undefined {
  const next = afterAllowed(hours, load, now, 0);
  return next > now ? next : undefined;
}
