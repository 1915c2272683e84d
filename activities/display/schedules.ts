// When a schedule runs, in words.
import cronstrue from 'cronstrue';
import 'cronstrue/locales/zh_CN.js';
import type { Schedule } from '../../strategies/model.js';
import { longestGap, runsPerDay } from '../../strategies/next-runs.js';
import type { Text } from '../contract/catalogue/text.js';
import { DAY } from '../contract/words.js';

const HOUR = DAY / 24;
const WEEKDAYS = ['Sun', 'Mon', 'Tues', 'Wednes', 'Thurs', 'Fri', 'Satur'];

/** In the largest unit that divides it, since 90 minutes are not 2 hours. */
function every(time: number): Text {
  const units = [
    [DAY, 'day', '天'],
    [HOUR, 'hour', '小时'],
    [HOUR / 60, 'minute', '分钟'],
    [1000, 'second', '秒'],
  ] as const;
  const [size, en, zh] = units.find(([size]) => time % size === 0) ?? units[3];
  return time === size
    ? { en: `every ${en}`, zh: `每${zh}` }
    : { en: `every ${time / size} ${en}s`, zh: `每 ${time / size} ${zh}` };
}

export function describeWhen(when: Schedule['when']): Text {
  if ('every' in when) return every(when.every);
  const [, minute, hour, day] = /^(\d+) (\d+) \* \* ([\d*])$/.exec(when.cron) ?? [];
  if (day) {
    const [time, weekday] = [`${hour!.padStart(2, '0')}:${minute!.padStart(2, '0')}`, Number(day) % 7];
    return day === '*'
      ? { en: `daily at ${time}`, zh: `每天 ${time}` }
      : { en: `${WEEKDAYS[weekday]}days at ${time}`, zh: `每周${'日一二三四五六'[weekday]} ${time}` };
  }
  // The minute at which evenly spaced runs begin only spreads the load.
  const gap = longestGap(when);
  if (gap <= HOUR && gap * runsPerDay(when) === DAY) return every(gap);
  const inWords = (locale: string): string => cronstrue.toString(when.cron, { locale, use24HourTimeFormat: true });
  return {
    en: inWords('en').replace(/^./, (first) => first.toLowerCase()),
    zh: inWords('zh_CN').replaceAll(', ', '，'),
  };
}
