import { Cron } from 'croner';
import type { Schedule } from './model.js';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

interface CronField {
  label: string;
  min: number;
  max: number;
  names?: string[];
}

const FIELDS: CronField[] = [
  { label: 'minute', min: 0, max: 59 },
  { label: 'hour', min: 0, max: 23 },
  { label: 'day of the month', min: 1, max: 31 },
  { label: 'month', min: 1, max: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { label: 'day of the week', min: 0, max: 7, names: 'sun mon tue wed thu fri sat'.split(' ') },
];

/** The next times at which Temporal starts a schedule. */
export function nextRuns(schedule: Pick<Schedule, 'when' | 'timeZone'>, count: number, after = new Date()): Date[] {
  const { when, timeZone } = schedule;
  if ('cron' in when) return cronOf(expand(when.cron), timeZone).nextRuns(count, after);
  // Temporal counts intervals from the Unix epoch.
  const last = Math.floor(after.getTime() / when.every);
  return Array.from({ length: count }, (_, index) => new Date((last + index + 1) * when.every));
}

/** The longest wait between two runs. Throws if Temporal would refuse the cron line, or never start it. */
export function longestGap(when: Schedule['when']): number {
  if ('every' in when) return when.every;
  const [times, days] = [timesOfDay(when.cron), daysOf(when.cron)];
  if (days.length === 0) throw new Error('That day never comes. Check the day of the month and the month.');
  const widest = (points: number[]): number => Math.max(...points.map((point, i) => point - (points[i - 1] ?? point)));
  return Math.max(widest(times), widest(days) - (Math.max(...times) - Math.min(...times)));
}

/** Dates fall on the same days of the week again after 28 years. */
const CALENDAR = { from: Date.UTC(2024, 0, 1), to: Date.UTC(2052, 0, 1) };
const DAYS_OF_A_YEAR = 366;

/**
 * The first days on which a line runs, from a fixed start, so that a file loads the same on any day. Every load of a
 * config asks, and Croner takes a tenth of a second for so many runs.
 */
function daysOf(line: string): number[] {
  const [days, months, weekdays] = expand(line).slice(2) as [number[], number[], number[]];
  const found: number[] = [];
  for (let time = CALENDAR.from; time < CALENDAR.to && found.length <= DAYS_OF_A_YEAR; time += DAY) {
    const date = new Date(time);
    const isDate = months.includes(date.getUTCMonth() + 1) && days.includes(date.getUTCDate());
    if (isDate && weekdays.some((weekday) => weekday % 7 === date.getUTCDay())) found.push(time);
  }
  return found;
}

/** The shortest wait between two runs of one day. Infinite if a day has only one. */
export function shortestGap(when: Schedule['when']): number {
  if ('every' in when) return when.every;
  return Math.min(...timesOfDay(when.cron).map((time, index, times) => time - (times[index - 1] ?? -Infinity)));
}

function timesOfDay(line: string): number[] {
  const [minutes = [], hours = []] = expand(line);
  return hours.flatMap((hour) => minutes.map((minute) => (hour * 60 + minute) * MINUTE));
}

/** A field that lists every day counts too, since cron then runs daily. */
export function limitsBothDays(line: string): boolean {
  const [, , day, , weekday] = line.split(' ');
  return day !== '*' && weekday !== '*';
}

/** On average. */
export function runsPerDay(when: Schedule['when']): number {
  if ('every' in when) return DAY / when.every;
  const [minutes = [], hours = [], days = [], months = [], weekdays = []] = expand(when.cron);
  const shareOfDays = (days.length / 31) * (months.length / 12) * (new Set(weekdays.map((day) => day % 7)).size / 7);
  return minutes.length * hours.length * shareOfDays;
}

/** Where both days are restricted, Temporal needs both to match; classic cron takes either. */
function cronOf(fields: number[][], timezone: string): Cron {
  return new Cron(fields.map((values) => values.join(',')).join(' '), { timezone, domAndDow: true });
}

/** Croner knows more syntax than Temporal (seconds, L, #, ?), so it is given only the values that Temporal reads. */
function expand(line: string): number[][] {
  const parts = line.split(' ');
  if (parts.length !== FIELDS.length) {
    throw new Error(`A cron line has five fields (minute, hour, day, month, weekday), and this has ${parts.length}.`);
  }
  return FIELDS.map((field, index) => {
    const values = (parts[index] ?? '').split(',').flatMap((range) => expandRange(range, field));
    return [...new Set(values)].sort((a, b) => a - b);
  });
}

function expandRange(range: string, { label, min, max, names = [] }: CronField): number[] {
  const valueOf = (word: string): number => (names.includes(word) ? names.indexOf(word) + min : Number(word));
  const match = /^(?:\*|(\d+|[a-z]{3})(?:-(\d+|[a-z]{3}))?)(?:\/(\d+))?$/.exec(range.toLowerCase());
  const [, from, to, every] = match ?? [];
  const first = from ? valueOf(from) : min;
  const last = to ? valueOf(to) : from && !every ? first : max;
  const step = Number(every ?? 1);
  if (!match || !(min <= first && first <= last && last <= max && step >= 1 && step <= max + 1)) {
    throw new Error(`The ${label} cannot be "${range}". Use *, ${min} to ${max}, a list, a rising range or a /step.`);
  }
  return Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
}
