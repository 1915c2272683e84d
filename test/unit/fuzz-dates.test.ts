// kdflow reads dates with patterns and Luxon. The references are the calendar's own rule, Date and Intl.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCell } from '../../activities/sources/keyed/display-text.js';
import { lookBackFrom, toWallTime } from '../../activities/sources/wall-time.js';
import { toValue, Unfit } from '../../activities/targets/mysql/values.js';
import { parseMonth, parseWhen } from '../../strategies/dates.js';
import { attempt, digits, fullWidth, fuzz, spoilt } from '../support/fuzz.js';

const HOUR = 3_600_000;
const ZONES = ['Asia/Shanghai', 'UTC', 'Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe', 'Asia/Kathmandu'];
const CLOCKS = Object.fromEntries(
  ZONES.map((timeZone) => [
    timeZone,
    new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' }),
  ]),
);
const zone = fc.constantFrom(...ZONES);
const instant = fc.noBias(fc.integer({ min: Date.UTC(1995, 0), max: Date.UTC(2037, 0) }));
const two = (number: number) => String(number).padStart(2, '0');
const between = (min: number, max: number) => fc.integer({ min, max });

/** Some are not on the calendar. */
const day = fc
  .tuple(fc.oneof(between(1890, 2110), fc.constantFrom(1900, 2000, 2100)), between(0, 13), between(0, 32))
  .map(([year, month, date]) => {
    const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
    const length = [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1];
    return { year, month, date, exists: date >= 1 && date <= length, iso: `${year}-${two(month)}-${two(date)}` };
  });
const time = fc.tuple(between(0, 25), between(0, 61), between(0, 61)).map(([hour, minute, second]) => ({
  exists: hour < 24 && minute < 60 && second < 60,
  iso: [hour, minute, second].map(two).join(':'),
  short: `${hour}:${two(minute)}:${two(second)}`,
}));
const SPELLINGS = [
  ({ iso }) => iso,
  ({ year, month, date }) => `${year}/${month}/${date}`,
  ({ year, month, date }) => `${year}.${two(month)}.${two(date)}`,
  ({ year, month, date }) => `${year}年${month}月${date}日`,
];
const TYPED = [...SPELLINGS, ({ iso }) => iso.replaceAll('-', ''), ({ iso }) => ` ${fullWidth(iso)} `];
const orUndefined = (value) => (value instanceof Unfit ? undefined : value);

test('a typed day starts at its midnight, ends at the next, and is refused if the calendar lacks it', () => {
  fuzz(fc.tuple(day, fc.constantFrom(...TYPED), zone), ([one, spell, timeZone]) => {
    const next = new Date(Date.UTC(one.year, one.month - 1, one.date + 1)).toISOString().slice(0, 10);
    const read = ['from', 'to'].map((edge) => attempt(() => parseWhen(spell(one), timeZone, edge)));
    expect(read).toEqual(one.exists ? [`${one.iso} 00:00:00`, `${next} 00:00:00`] : [undefined, undefined]);
  });
});

test('a typed time without an offset stays as it is, in any zone', () => {
  fuzz(fc.tuple(day, time, fc.constantFrom(...TYPED), zone), ([one, at, spell, timeZone]) => {
    if (at.iso === '24:00:00') return;
    const read = attempt(() => parseWhen(`${spell(one)} ${at.short}`, timeZone, 'from'));
    expect(read).toBe(one.exists && at.exists ? `${one.iso} ${at.iso}` : undefined);
  });
});

test("a typed time with an offset becomes what Kingdee's clock showed", () => {
  fuzz(fc.tuple(instant, between(-48, 56), zone), ([at, quarters, timeZone]) => {
    const minutes = Math.abs(quarters * 15);
    const offset = `${quarters < 0 ? '-' : '+'}${two(Math.floor(minutes / 60))}:${two(minutes % 60)}`;
    const typed = new Date(at + (quarters * HOUR) / 4).toISOString().replace('Z', offset);
    expect(parseWhen(typed, timeZone, 'from')).toBe(CLOCKS[timeZone].format(at));
    expect(parseWhen(typed, timeZone, 'to')).toBe(CLOCKS[timeZone].format(Math.ceil(at / 1000) * 1000));
  });
});

test('a spoilt date is refused with advice, or is a real time', () => {
  const typed = fc.tuple(day, time, fc.constantFrom(...TYPED)).map(([one, at, spell]) => `${spell(one)} ${at.iso}`);
  fuzz(spoilt(typed, "-/.:+ TZ09'年"), (text) => {
    let read;
    try {
      read = parseWhen(text, 'Asia/Shanghai', 'from');
    } catch (error) {
      return expect(error.message).toMatch(/ is (ambiguous|not a date|not on the calendar)\. /);
    }
    expect(new Date(`${read.replace(' ', 'T')}Z`).toISOString()).toBe(`${read.replace(' ', 'T')}.000Z`);
  });
});

test('a month is read from its own spellings, and from any day in it', () => {
  const MONTHS = [
    ({ year, month }) => `${year}-${two(month)}`,
    ({ year, month }) => `${year}/${month}`,
    ({ year, month }) => `${year}${two(month)}`,
    ({ year, month }) => fullWidth(`${year}年${month}月`),
    ({ year, month }) => `${year} 年 ${month} 期`,
  ];
  fuzz(fc.tuple(day, fc.constantFrom(...MONTHS), fc.constantFrom(...TYPED)), ([one, asMonth, asDay]) => {
    const month = one.iso.slice(0, 7);
    expect(attempt(() => parseMonth(asMonth(one)))).toBe(one.month >= 1 && one.month <= 12 ? month : undefined);
    expect(attempt(() => parseMonth(asDay(one)))).toBe(one.exists ? month : undefined);
  });
});

test("a stamp on the wire, or in a report's spelling, is stored as it is or not at all", () => {
  const report = { shownAs: { FDate: 'date' } };
  fuzz(fc.tuple(day, time, digits(0, 7), fc.constantFrom(...SPELLINGS)), ([one, at, decimals, spell]) => {
    const [fraction, kept] = [decimals, decimals.replace(/0+$/, '')].map((some) => some && `.${some}`);
    const stored = one.exists && at.exists ? `${one.iso} ${at.iso}${kept}` : undefined;
    expect(orUndefined(toValue(`${one.iso}T${at.iso}${fraction}`, 'datetime'))).toBe(stored);
    expect(orUndefined(toValue(readCell(report, 'FDate', `${spell(one)} ${at.short}${fraction}`), 'datetime'))).toBe(
      stored,
    );
    expect(orUndefined(toValue(readCell(report, 'FDate', spell(one)), 'date'))).toBe(one.exists ? one.iso : undefined);
    const isMidnight = stored?.endsWith(' 00:00:00');
    expect(orUndefined(toValue(`${one.iso}T${at.iso}${fraction}`, 'date'))).toBe(isMidnight ? one.iso : undefined);
  });
});

test('no stamp made since the look-back began precedes it, also where the clocks change', () => {
  const changes = ['2025-10-26T01:00Z', '2025-03-30T01:00Z', '2025-04-06T03:00Z', '2025-04-05T15:00Z'].map(Date.parse);
  const nearChange = fc.tuple(fc.constantFrom(...changes), between(-4 * HOUR, 4 * HOUR)).map(([at, by]) => at + by);
  const inputs = fc.tuple(fc.oneof(instant, nearChange), between(0, HOUR), between(0, 5 * HOUR), zone);
  fuzz(inputs, ([watermark, lookBack, later, timeZone]) => {
    const [from, clock] = [lookBackFrom(watermark, lookBack, timeZone), CLOCKS[timeZone]];
    expect(toWallTime(watermark, timeZone)).toBe(clock.format(watermark));
    expect(from <= clock.format(watermark - lookBack + later)).toBe(true);
    expect(from >= clock.format(watermark - lookBack - 3 * HOUR)).toBe(true);
  });
});
