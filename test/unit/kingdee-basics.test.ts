import fc from 'fast-check';
import { parse } from 'lossless-json';
import { describe, expect, test } from 'vitest';
import { Fault } from '../../activities/runtime/fault.js';
import { LoginRefused } from '../../activities/sources/faults.js';
import { parseJson } from '../../activities/sources/json.js';
import { localBudget } from '../../activities/sources/local-budget.js';
import { lookBackFrom, toWallTime } from '../../activities/sources/wall-time.js';
import { fakeStopwatch } from './kingdee-support.js';

describe('lossless JSON', () => {
  test('numbers keep their digits, and digits inside text are left alone', () => {
    const body = String.raw`[[9007199254740993,12345678901234.567891,-0.10,1E-10,"a\\",2,"\"3, 4\"😀",true,null]]`;
    expect(parseJson(Buffer.from(body))).toEqual([
      ['9007199254740993', '12345678901234.567891', '-0.10', '1E-10', 'a\\', '2', '"3, 4"😀', true, null],
    ]);
  });

  test('any JSON reads as an independent lossless parser reads it', () => {
    const cell = fc.oneof(fc.string({ unit: 'binary' }), fc.string(), fc.double(), fc.integer(), fc.boolean());
    fc.assert(
      fc.property(fc.array(fc.array(cell)), fc.nat(2), (rows, indent) => {
        const text = JSON.stringify(rows, null, indent);
        expect(parseJson(Buffer.from(text))).toEqual(parse(text, null, (digits) => digits));
      }),
    );
  });

  test('a reply cut anywhere is not JSON', () => {
    const body = Buffer.from(String.raw`[[1,"a\"]]"],[2,"急"]]`);
    for (let end = 0; end < body.length; end++) expect(parseJson(body.subarray(0, end))).toBeUndefined();
  });
});

describe('wall time', () => {
  test('it is in the given zone, rounded down', () => {
    expect(toWallTime(Date.parse('2025-01-01T16:00:00.999Z'), 'Asia/Shanghai')).toBe('2025-01-02 00:00:00');
    expect(lookBackFrom(Date.parse('2025-01-01T16:00:00Z'), 300_000, 'Asia/Shanghai')).toBe('2025-01-01 23:55:00');
  });

  test.each([
    ['Europe/Berlin', '2025-10-26T01:00:00Z'],
    ['Europe/Berlin', '2025-03-30T01:00:00Z'],
    ['Australia/Lord_Howe', '2025-04-05T15:00:00Z'],
  ])('no later stamp precedes the look-back when the clocks of %s change at %s', (zone, change) => {
    const instants = Array.from({ length: 49 }, (_, step) => Date.parse(change) + (step - 24) * 600_000);
    const stamps = instants.map((instant) => toWallTime(instant, zone));
    instants.forEach((instant, index) => {
      const from = lookBackFrom(instant + 300_000, 300_000, zone);
      expect(stamps.slice(index).filter((stamp) => stamp < from)).toEqual([]);
    });
  });
});

describe('the local budget', () => {
  test('slots go first come first served, and an aborted wait gives up its place', async () => {
    const budget = localBudget({ sessions: 1, callsPerMinute: 100 });
    const order: string[] = [];
    const leaver = new AbortController();
    const run = (name: string, signal?: AbortSignal) => budget.withSession(async () => order.push(name), signal);
    const all = Promise.allSettled([run('a'), run('b', leaver.signal), run('c'), run('d')]);
    leaver.abort();
    expect((await all).map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled', 'fulfilled']);
    expect(order).toEqual(['a', 'c', 'd']);
  });

  test('a call over the limit waits until the minute is up', async () => {
    const wait = fakeStopwatch();
    const budget = localBudget({ sessions: 4, callsPerMinute: 2 });
    const call = (signal?: AbortSignal) => budget.withSession((pace) => pace(), signal);
    await Promise.all([call(), call()]);
    await expect(call(AbortSignal.timeout(20))).rejects.toMatchObject({ name: 'TimeoutError' });
    wait(60_000);
    await call();
  });

  test('a refused login is remembered, and a failed one is not', async () => {
    const budget = localBudget({ sessions: 1, callsPerMinute: 100 });
    await expect(budget.login(() => Promise.reject(new Fault('Unavailable', 'away')))).rejects.toThrow('away');
    await expect(
      budget.login(() => Promise.reject(new LoginRefused({ type: 'galaxy', name: 'erp' }, 'wrong'))),
    ).rejects.toThrow('wrong');
    await expect(budget.login(async () => 'never tried')).rejects.toThrow('wrong');
  });
});
