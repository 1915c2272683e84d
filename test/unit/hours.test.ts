// Quiet and heavy hours, and pauses that end: how they are written, when they hold, and what the owner does meanwhile.
import { afterEach, describe, expect, it, vi } from 'vitest';
import { judgeHealth } from '../../activities/contract/health.js';
import { newOwnerState, recordOf } from '../../activities/contract/owner.js';
import { stretched } from '../../activities/hub/facts.js';
import { readPauseEnd } from '../../activities/owner/pause-end.js';
import { requireHoursFor } from '../../activities/sources/hours.js';
import { barredUntil, readDayRanges } from '../../strategies/hours.js';
import { liftEndedPauses, pause } from '../../workflows/owner/commands.js';
import { newOutbox } from '../../workflows/owner/outbox.js';
import { afterSlice, checkpointFor } from '../../workflows/owner/outcomes.js';
import { enqueue, nextJob, takeRequest } from '../../workflows/owner/queue.js';
import { load, refusal, withStrategies } from './config-files.js';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const at = (time: string) => Date.parse(`2026-03-${time}+08:00`);
const yaml = (keys: string) =>
  withStrategies('s: { use: transfer-out, from: erp }').replace('type: galaxy,', `type: galaxy, ${keys},`);
afterEach(() => void vi.useRealTimers());

describe('hours', () => {
  it.each([
    '[22:00-06:30]',
    '22:00 - 6:30',
    "'22:00~06:30'",
    '２２：００～０６：３０',
    '22:00–06:30',
    '22点至次日6点30分',
    '10pm to 6:30 AM',
    '2200-0630',
    '22:00:00-06:30:00',
  ])('may be written %s', (typed) => {
    expect(load(yaml(`quietHours: ${typed}`)).connections.erp.quietHours).toEqual([{ from: 1320, to: 390 }]);
  });

  it.each([
    ['quietHours: [22:00]', 'Give a start and an end'],
    ['quietHours: [22:00-25:00]', '"25:00" is not a time of day'],
    ['quietHours: [22:00-22:00]', 'starts and ends at the same time'],
    ['quietHours: [00:00-23:59]', 'quietHours: These cover the whole day'],
    ['quietHours: 06:00-18:00，18:00-06:00', 'quietHours: These cover the whole day'],
    ['quietHours: [20:00-07:00], heavyHours: [22:00-06:00]', 'heavyHours: These leave no time'],
    ['heavyHours: []', 'heavyHours: These leave no time'],
  ])('refuse %s', (keys, words) => expect(refusal(yaml(keys))).toContain(words));

  it.each([
    ['Europe/Berlin', '2026-03-28'],
    ['Europe/Berlin', '2026-10-24'],
    ['Australia/Lord_Howe', '2026-10-02'],
    ['America/Santiago', '2026-04-04'],
  ])('follow the wall clock of %s through the change after %s', (timeZone, day) => {
    const clock = new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short' });
    const times = Array.from({ length: 4 * 96 }, (_, quarter) => Date.parse(day) + quarter * 15 * MINUTE);
    const walls = times.map((time) => clock.format(time));
    for (const [from, to] of [
      ['02:15', '02:45'],
      ['23:30', '02:30'],
      ['02:30', '23:30'],
    ]) {
      const inside = walls.map((wall) => (from < to ? wall >= from && wall < to : wall >= from || wall < to));
      const ranges = readDayRanges(`${from}-${to}`);
      for (let index = 0; index < 192; index += 3) {
        const next = (wanted: boolean) => (inside[index] === wanted ? undefined : times[inside.indexOf(wanted, index)]);
        expect(barredUntil({ timeZone, quietHours: ranges }, 'light', times[index] + 1)).toBe(next(false));
        expect(barredUntil({ timeZone, heavyHours: ranges }, 'heavy', times[index] + 1)).toBe(next(true));
      }
    }
  });
});

const config = load(yaml('quietHours: [22:00-23:00], heavyHours: [20:00-06:00]'));
const { erp } = config.connections;

function holdOf(request) {
  try {
    return void requireHoursFor(config, 's', request);
  } catch ({ kind, message, retryAfter, hold }) {
    return { kind, message, retryAfter, hold };
  }
}

it('only jobs that read everything keep to the heavy hours, and none may ignore the quiet ones', () => {
  const heavy = [{ kind: 'backfill' }, { kind: 'verify' }, { kind: 'reconcile' }, { kind: 'reconcile', reload: true }];
  const month = { from: '2026-02-01 00:00:00', to: '2026-03-01 00:00:00', by: 'FDate' };
  const light = [{ kind: 'sync' }, { kind: 'replay' }, { kind: 'reconcile', days: 30 }, { kind: 'prove', ...month }];
  const hurried = [
    { kind: 'backfill', now: true },
    { kind: 'verify', billList: 'b' },
  ];
  const holds = (requests) => new Set(requests.map((request) => JSON.stringify(holdOf(request)?.hold)));
  const only = (hold?) => new Set([JSON.stringify(hold)]);

  vi.setSystemTime(at('02T06:00'));
  expect(holds(heavy)).toEqual(only({ why: 'heavy', until: at('02T20:00') }));
  expect(holds([...light, ...hurried])).toEqual(only());
  vi.setSystemTime(at('02T22:00'));
  expect(holds([...heavy, ...light, ...hurried])).toEqual(only({ why: 'quiet', until: at('02T23:00') }));
  vi.setSystemTime(at('03T05:59'));
  expect(holds(heavy)).toEqual(only());
});

function owner() {
  let ids = 0;
  const timing = { firstRetry: 1, longestRetry: 5 * MINUTE };
  const plan = { steps: [''], movesRows: true, live: true, revision: 'r', timing };
  const context = { state: newOwnerState('s'), outbox: newOutbox(), plan, newId: () => `job${++ids}` };
  return Object.assign(context, {
    ask: (request, scheduled = false) =>
      takeRequest(context, request, { ticket: `t${++ids}`, workflowId: 'w', scheduled }),
    /** One slice of the next job, at that time, which finishes it unless the hours or `fault` stop it. */
    run(time: string, fault?) {
      vi.setSystemTime(at(time));
      const job = nextJob(context);
      const met = holdOf(job.request) ?? fault;
      Object.assign(checkpointFor(context, job), { finished: !met, batches: 1 });
      afterSlice(context, job, met);
      return job.request.kind;
    },
    problems(time: string, lastGoodSync: string, lastReconcile = lastGoodSync) {
      const [synced, lastGood] = [at(lastGoodSync), at(lastReconcile)];
      const facts = {
        progressWithin: 30 * MINUTE,
        ...{ live: true, keepsHeavyHours: true, noRows: [], lostFields: [], lateChanges: [], letters: {} },
        ...{ differences: { differing: 0, unproven: 0 }, held: { count: 0 }, lastGoodSync: synced },
        staleAfter: stretched(erp, 'light', synced, 30 * MINUTE),
        reconciles: [{ whole: true, lastGood, within: stretched(erp, 'heavy', lastGood, 3 * HOUR) }],
      };
      return judgeHealth(recordOf(context.state, ['']), facts, at(time)).map(({ kind }) => kind);
    },
  });
}

describe('while a job waits for its hours', () => {
  const DOWN = { kind: 'Unavailable', message: 'down' };

  it('syncs go on, and --now hurries that very job, even a reload', () => {
    const context = owner();
    enqueue(context, { kind: 'reconcile', reload: true });
    context.run('02T09:00');
    context.ask({ kind: 'sync' }, true);
    expect(context.run('02T09:01')).toBe('sync');
    expect(nextJob(context)).toBeUndefined();
    expect(recordOf(context.state, ['']).jobs[0].held).toEqual({ why: 'heavy', until: '2026-03-02T12:00:00.000Z' });

    context.ask({ kind: 'reconcile', now: true });
    expect(context.state.jobs).toHaveLength(1);
    context.run('02T09:02');
    expect(context.outbox.results.at(-1).result).toMatchObject({ job: 'job1', outcome: 'done' });
  });

  it('nothing is stale or overdue, until it has had its chance', () => {
    const context = owner();
    expect(['02T22:30', '02T23:19', '02T23:21'].map((now) => context.problems(now, '02T21:50'))).toEqual([
      [],
      [],
      ['stale'],
    ]);
    expect(context.problems('02T22:30', '02T21:00')).toEqual(['stale']);
    const overdue = (now) => context.problems(now, now, '02T05:30');
    expect(['02T19:00', '02T22:30', '02T23:01'].map(overdue)).toEqual([[], [], ['overdue']]);
    // One that takes several nights.
    context.ask({ kind: 'reconcile' }, true);
    context.run('03T06:00');
    expect(overdue('03T12:00')).toEqual([]);
  });

  it('an outage that it was in stands, until another job gets through', () => {
    const context = owner();
    context.ask({ kind: 'backfill' });
    for (const minute of [57, 58, 59]) context.run(`02T05:${minute}`, DOWN);
    context.run('02T06:00');
    expect(context.problems('02T06:01', '02T05:50')).toEqual(['failing']);
    context.ask({ kind: 'sync' }, true);
    context.run('02T06:02');
    expect(context.problems('02T06:03', '02T06:02')).toEqual([]);
  });
});

describe('a pause with an end', () => {
  const read = (typed: string) => readPauseEnd(typed, 'Asia/Shanghai', at('02T09:00'));

  it.each([
    ['18:00', '02T18:00'],
    ['8：30', '03T08:30'],
    ['6pm', '02T18:00'],
    ['2h', '02T11:00'],
    ['90 分钟', '02T10:30'],
    ['2026/3/5', '05T00:00'],
    ['2026年3月5日 8:00', '05T08:00'],
    ['2026-03-05T08:00', '05T08:00'],
    ['2026-03-05T00:00:00.000Z', '05T08:00'],
  ])('reads %s', (typed, time) => expect(read(typed).at).toBe(at(time)));

  it.each([
    ['soon', 'is not a time'],
    ['8', 'is not a time'],
    ['', 'is not a time'],
    ['2026-03-02 08:59', 'has passed'],
    ['2062-03-02', 'more than a year'],
  ])('refuses "%s"', (typed, why) => expect(() => read(typed)).toThrow(why));

  it('lifts only itself, catches up, and allows no login', () => {
    const [context, other] = [owner(), owner()];
    pause(other, null);
    for (const one of [context, other]) for (const until of ['1h', '2h']) pause(one, { until, by: 'li' }, read(until));
    expect(recordOf(context.state, ['']).paused).toMatchObject({ by: 'li', until: '2026-03-02T03:00:00.000Z' });
    expect(recordOf(other.state, ['']).paused.until).toBeUndefined();

    const after = (time) => (
      vi.setSystemTime(at(time)),
      [context, other].map((one) => (liftEndedPauses(one), one.state.pauses.length))
    );
    expect(['02T10:59', '02T11:00'].map(after)).toEqual([
      [1, 2],
      [0, 1],
    ]);
    expect([context.state.jobs[0].request.kind, context.outbox.allowLogin, other.state.jobs]).toEqual([
      'sync',
      false,
      [],
    ]);
  });
});
