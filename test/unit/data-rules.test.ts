// The rules for values, for losses, for health, and for when schedules fire.
import { describe, expect, it } from 'vitest';
import { timingOf } from '../../activities/admin/apply/schedule-timing.js';
import { judgeHealth } from '../../activities/contract/health.js';
import { newOwnerState, recordOf } from '../../activities/contract/owner.js';
import { isWithinAllowance, whyTooMany } from '../../activities/pipeline/guard/limits.js';
import { checkFit, isStored, toValue } from '../../activities/targets/mysql/values.js';

const unfit = (words) => ({ reason: expect.objectContaining({ en: expect.stringContaining(words) }) });

describe('a value', () => {
  it.each([
    ['decimal', '12345678901234.567891000', '12345678901234.567891'],
    ['decimal', '-0.00', '0'],
    ['decimal', '1.5E-3', '0.0015'],
    ['decimal', '***', unfit('masked')],
    ['decimal', '1,000', unfit('not a number')],
    ['integer', '7.0', '7'],
    ['integer', '7.5', unfit('whole number')],
    ['id', '9007199254740993', '9007199254740993'],
    ['id', '0', null],
    ['text', ' ', null],
    ['text', '007 ', '007 '],
    ['text', '\ud83d', unfit('half of')],
    ['datetime', '2026-03-01T08:00:00.670', '2026-03-01 08:00:00.67'],
    ['datetime', '2026-02-30T00:00:00', unfit('not a date')],
    ['date', '2026-03-01T08:00:00', unfit('time of day')],
    ['boolean', false, '0'],
  ])('of type %s, %j, is stored as %j', (type, cell, expected) => expect(toValue(cell, type)).toEqual(expected));

  it.each([
    ['𠮷𠮷', { family: 'text', characters: 2, bytes: 8, keepsTrailingSpaces: true }, '𠮷𠮷'],
    ['a ', { family: 'text', characters: 5, bytes: 20, keepsTrailingSpaces: false }, unfit('space')],
    ['0.125', { family: 'number', wholeDigits: 5, scale: 2 }, unfit('decimals')],
    ['128', { family: 'number', wholeDigits: 3, scale: 0, min: -128n, max: 127n }, unfit('range')],
    ['2026-03-01 08:00:00.6789', { family: 'datetime', decimals: 3 }, unfit('finer')],
  ])('%j is never cut or rounded', (value, capacity, expected) => expect(checkFit(value, capacity)).toEqual(expected));

  it('is compared by what it means, but a blank that someone stored is not NULL', () => {
    expect([isStored('1.5000', '1.5', 'decimal'), isStored('', null, 'text'), isStored('a', 'A', 'text')]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

describe('a loss', () => {
  it.each([
    [1, 1, 1, undefined],
    [50, 1, 300, undefined],
    [100, 1, 101, 'more than half'],
    [10, 10, 99, 'more than 10%'],
    [101, 2, 1000, 'more than 10%'],
    [1000, 500, 10_000, undefined],
    [1001, 500, 1_000_000, 'more than 1,000'],
  ])('of %i rows in %i bills, from %i rows, is: %s', (rows, bills, held, why) =>
    expect(whyTooMany({ rows, bills }, held)?.en).toBe(why),
  );

  it('that apply allowed may have grown a little, not a lot', () => {
    expect([isWithinAllowance(1015, 1000), isWithinAllowance(1100, 1000), isWithinAllowance(5)]).toEqual([
      true,
      false,
      false,
    ]);
  });
});

describe('health', () => {
  const NOW = 1e12;
  const none = { open: 0, accepted: 0, alarming: 0, differing: 0, unproven: 0, examples: [] };
  const healthy = {
    live: true,
    lastGoodSync: NOW,
    staleAfter: 1000,
    restartWithin: 1000,
    progressWithin: 5000,
    letters: none,
    differences: none,
    held: { count: 0 },
    countsDifferBy: 0,
  };
  const judge = (facts, record = {}) =>
    judgeHealth(
      { ...recordOf(newOwnerState('s'), ['']), ...record },
      { ...healthy, reconciles: [], noRows: [], lostFields: [], lateChanges: [], ...facts },
      NOW,
    ).map(({ kind, quiet }) => (quiet ? `(${kind})` : kind));
  const retrying = (fault, attempts, since = NOW) => ({
    jobs: [{ retrying: { error: 'e', fault, attempts, since: new Date(since).toISOString() } }],
  });

  const ago = (time) => new Date(NOW - time).toISOString();
  const sync = (still, more) => ({ jobs: [{ kind: 'sync', stillSince: still && ago(still), ...more }] });
  const timeOut = { fault: { kind: 'Unavailable', message: 'e' }, began: NOW - 900, at: NOW - 100 };

  it.each([
    ['a long sync that makes progress', { lastGoodSync: 0 }, sync(900), ['(stale)']],
    ['a sync that makes none, once stale', { lastGoodSync: 0 }, sync(1100), ['failing', '(stale)']],
    ['a slow batch, while fresh', {}, sync(4000), []],
    ['a backfill that makes none', { live: false }, sync(5001, { kind: 'backfill' }), ['failing', '(never-loaded)']],
    ['the same in a pause', {}, { ...sync(5001), paused: {} }, []],
    ['a job that waits for its hours', {}, sync(undefined, { held: { until: ago(-1) } }), []],
    ['one that did not go on after them', {}, sync(undefined, { held: { until: ago(5001) } }), ['failing']],
    ['a time-out, and no progress since', { timeOut }, sync(900), ['failing']],
    ['a time-out, and progress since', { timeOut }, sync(50), []],
    ['nothing wrong', {}, {}, []],
    ['a blip', {}, retrying('Unavailable', 2), []],
    ['an outage', { lastGoodSync: 0 }, retrying('Unavailable', 3), ['failing', '(stale)']],
    ['a worker about to be restarted', {}, retrying('Outdated', 0), []],
    ['a worker that never was', {}, retrying('Outdated', 0, 0), ['failing']],
    ['no sync for long', { lastGoodSync: 0 }, {}, ['stale']],
    ['the same in a pause', { lastGoodSync: 0 }, { paused: {} }, ['(stale)']],
    ['a last sync from a clock that was ahead', { lastGoodSync: Date.now() + 3_600_000 }, {}, ['stale']],
    ['accepted letters', { letters: { ...none, open: 2, accepted: 2 } }, {}, []],
    ['other letters', { letters: { ...none, open: 2, alarming: 2 } }, {}, ['(dead-letters)']],
    ['an unproven bill', { differences: { ...none, unproven: 1 } }, {}, ['differs']],
    ['no backfill yet', { live: false, lastGoodSync: undefined }, {}, ['(never-loaded)']],
  ])('with %s', (_, facts, record, expected) => expect(judge(facts, record)).toEqual(expected));
});

it('syncs on one schedule do not start together, and a time that someone chose is kept', () => {
  const jitter = (when) => timingOf({ job: 'sync', when, timeZone: 'UTC' }).spec.jitter;
  expect([{ cron: '*/7 * * * *' }, { every: 3_600_000 }, { cron: '3 2 * * *' }].map(jitter)).toEqual([
    140_000,
    180_000,
    undefined,
  ]);
});
