import { describe, expect, it } from 'vitest';
import { parseWhen } from '../../strategies/dates.js';
import { longestGap, nextRuns } from '../../strategies/next-runs.js';
import { load, mirror, refusal, withStrategies } from './config-files.js';

const ZONE = 'Asia/Shanghai';
const scheduled = (schedule: string) => `t: { use: transfer-out, from: erp, schedule: '${schedule}' }`;

describe('a typed date', () => {
  it.each(['2026-03-01', '2026/3/1', '2026.3.1', '2026年3月1日', '20260301', ' ２０２６-03-01 '])(
    '%s covers that whole day',
    (text) => {
      expect(parseWhen(text, ZONE, 'from')).toBe('2026-03-01 00:00:00');
      expect(parseWhen(text, ZONE, 'to')).toBe('2026-03-02 00:00:00');
    },
  );

  it.each([
    '2026-03-01 08:00',
    '2026/3/1 8:00:00',
    '2026年3月1日8：00',
    '2026-03-01T08:00:00',
    '2026-03-01T00:00:00.000Z',
    '2026-02-28T19:00-05:00',
  ])("%s is eight o'clock at Kingdee", (text) => {
    expect(parseWhen(text, ZONE, 'from')).toBe('2026-03-01 08:00:00');
    expect(parseWhen(text, ZONE, 'to')).toBe('2026-03-01 08:00:00');
  });

  it('widens a fraction of a second outwards', () => {
    expect(parseWhen('2026-12-31 23:59:59.5', ZONE, 'from')).toBe('2026-12-31 23:59:59');
    expect(parseWhen('2026-12-31 23:59:59.5', ZONE, 'to')).toBe('2027-01-01 00:00:00');
  });

  it('stays as typed in an hour that daylight saving skips', () => {
    expect(parseWhen('2026-03-08 02:30', 'America/New_York', 'from')).toBe('2026-03-08 02:30:00');
  });

  it.each([
    ['03/04/2026', 'ambiguous'],
    ['26-3-1', 'ambiguous'],
    ['2026-02-30', 'not on the calendar'],
    ['2026-03-01 25:00', 'not on the calendar'],
    ['2026-03', 'not a date'],
    ['2026-03-011', 'not a date'],
    ['2026-03-01 8:00 PM', 'not a date'],
    ['', 'not a date'],
  ])('%j is refused', (text, cause) => {
    expect(() => parseWhen(text, ZONE, 'from')).toThrow(cause);
  });
});

describe('the next runs', () => {
  const after = new Date('2026-03-01T00:00:10Z');
  const next = (when: { cron: string } | { every: number }) =>
    nextRuns({ when, timeZone: ZONE }, 2, after).map((run) => run.toISOString().slice(0, 19));

  it.each([
    ['3 2 * * *', ['2026-03-01T18:03:00', '2026-03-02T18:03:00']],
    ['5/30 * * * *', ['2026-03-01T00:05:00', '2026-03-01T00:35:00']],
    ['0 9 * * 7', ['2026-03-01T01:00:00', '2026-03-08T01:00:00']],
  ])("of %s are in Kingdee's zone", (cron, times) => {
    expect(next({ cron })).toEqual(times);
  });

  it('of an interval count from the epoch', () => {
    expect(next({ every: 30_000 })).toEqual(['2026-03-01T00:00:30', '2026-03-01T00:01:00']);
  });
});

describe('schedules', () => {
  const summary = (line: string) =>
    mirror(line).schedules.map(({ name, when, days }) => [name, ...Object.values(when), days ?? []].flat().join(' '));

  it("reconcile a form's recent bills nightly and all weekly, and materials all nightly", () => {
    expect(summary(scheduled('every 30s'))).toEqual([
      'sync 30000',
      expect.stringMatching(/^reconcile-recent \d+ [1-4] \* \* \* 30$/),
      expect.stringMatching(/^reconcile-all \d+ [1-4] \* \* [0-6]$/),
    ]);
    expect(
      summary('m: { use: materials, from: erp, orgs: all, reconcile: { recent: hourly, days: 7 } }').slice(1),
    ).toEqual([expect.stringMatching(/ 7$/), expect.stringMatching(/^reconcile-all \d+ [1-4] \* \* \*$/)]);
    expect(summary('m: { use: materials, from: erp, orgs: all }')).toHaveLength(2);
  });

  it('give a snapshot only its sync, and a write-back a nightly pass', () => {
    expect(summary('u: { use: users, from: cloud }')).toEqual(['sync 3 2 * * *']);
    expect(summary('w: { use: transfer-writeback, from: erp, to: stores, sId: FID }')).toEqual([
      'sync */15 * * * *',
      expect.stringMatching(/^reconcile-all \d+ [1-4] \* \* \*$/),
    ]);
  });

  it('can be turned off, together or singly', () => {
    expect(summary(scheduled('manual'))).toEqual([]);
    expect(mirror(scheduled('manual')).staleAfter).toBeUndefined();
    expect(summary('t: { use: transfer-in, from: erp, reconcile: manual }')).toEqual(['sync */7 * * * *']);
    expect(summary('t: { use: transfer-in, from: erp, reconcile: { all: manual } }')).toHaveLength(2);
  });

  it('never share a starting minute, and stay put when a strategy is added', () => {
    const lines = Array.from({ length: 24 }, (_, n) => `s${n}: { use: transfer-in, from: erp, table: t${n} }`);
    const reconciles = (count: number) =>
      Object.values(load(withStrategies(...lines.slice(0, count))).strategies).flatMap((s) => s.schedules.slice(1));
    const all = reconciles(24);
    const monday = new Date('2026-03-02T00:00:00Z');
    const starts = all.flatMap((schedule) => nextRuns(schedule, schedule.days ? 7 : 1, monday).map(Number));
    expect(new Set(starts).size).toBe(24 * 8);
    expect(all.slice(0, -2)).toEqual(reconciles(23));
  });

  it.each([
    ['every 30s', 5.5],
    ['*/7 * * * *', 21],
    ['3 2 * * *', 26 * 60],
    ['0 8-18 * * mon-fri', 64 * 60],
  ])('%s is stale after %d minutes', (schedule, minutes) => {
    expect(mirror(scheduled(schedule)).staleAfter).toBe(minutes * 60_000);
  });

  it.each([
    ['0 */5 * * * *', 'five fields'],
    ['@daily', 'five fields'],
    ['60 * * * *', 'minute cannot be "60"'],
    ['*/0 * * * *', 'minute cannot be'],
    ['*/90 * * * *', 'minute cannot be'],
    ['0 22-6 * * *', 'rising range'],
    ['0 9 13 * FRI', 'both a day of the month and a day of the week'],
    ['0 0 L * *', 'day of the month cannot be'],
    ['0 0 * * ?', 'day of the week cannot be'],
    ['0 0 30 2 *', 'never comes'],
    ['every 30', 'with its unit'],
    ['every 10ms', 'at least 1s'],
  ])('refuse %s', (schedule, cause) => {
    expect(refusal(withStrategies(scheduled(schedule)))).toContain(cause);
  });
});

it.each([
  '0 8,20 * * 1-5',
  '30 2 * * sun',
  '0 0 31 * *',
  '0 6 1,15 jan,jul *',
  '0 0 29 2 *',
  '0 3 * 12 7',
  '0 9,17 * * *',
])('the longest wait of %s is the longest between its runs', (cron) => {
  const runs = nextRuns({ when: { cron }, timeZone: 'UTC' }, 15, new Date('2024-01-01')).map(Number);
  expect(longestGap({ cron })).toBe(Math.max(...runs.slice(1).map((run, at) => run - runs[at])));
});
