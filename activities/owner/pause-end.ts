// The end of a pause, as people type it.
import { DateTime } from 'luxon';
import { parseWhen } from '../../strategies/dates.js';
import { readClock } from '../../strategies/hours.js';
import { readDuration } from '../../strategies/schema/values.js';
import { ofPauseEnds } from '../contract/catalogue/refusals.js';
import type { Text } from '../contract/catalogue/text.js';
import type { PauseEnd } from '../contract/owner.js';
import { showZonedTime } from '../contract/times.js';
import { DAY } from '../contract/words.js';
import { type Fault, refusal } from '../runtime/fault.js';

const LONGEST_PAUSE = 366 * DAY;
const UNITS: Record<string, string> = { 分钟: 'm', 小时: 'h', 天: 'd' };

/** A date with an optional time, the next such time of day, or a length of time. */
export function readPauseEnd(text: string, zone: string, now = Date.now()): PauseEnd {
  const refuse = (why: Text): Fault => refusal(ofPauseEnds.refused(text, why));
  let at: number;
  try {
    at = read(text.slice(0, 100).normalize('NFKC').trim(), DateTime.fromMillis(now, { zone }));
  } catch {
    throw refuse(ofPauseEnds.unreadable);
  }
  if (at <= now) throw refuse(ofPauseEnds.passed);
  if (at > now + LONGEST_PAUSE) throw refuse(ofPauseEnds.tooLate);
  return { at, shown: showZonedTime(at, zone) };
}

function read(typed: string, now: DateTime): number {
  if (/^\d{4}(\s*[-/.年]|\d{4})/.test(typed)) {
    // With an offset it is an instant, even in the hour that a zone repeats.
    const zone = /:.*(Z|[+-]\d\d(:?\d\d)?)$/i.test(typed) ? 'UTC' : now.zoneName!;
    return DateTime.fromSQL(parseWhen(typed, zone, 'from'), { zone }).toMillis();
  }
  const length = typed.replace(/分钟|小时|天/, (unit) => UNITS[unit]!);
  if (/^[\d.]+\s*[smhdw]/i.test(length)) return now.toMillis() + readDuration(length, '1s');
  // A bare number could as well be a count of minutes or hours.
  if (/^\d{1,2}$/.test(typed)) throw new Error('No unit');
  const minutes = readClock(typed);
  const clock = { hour: Math.floor(minutes / 60) % 24, minute: minutes % 60, second: 0, millisecond: 0 };
  return (now.set(clock) > now ? now : now.plus({ days: 1 })).set(clock).toMillis();
}
