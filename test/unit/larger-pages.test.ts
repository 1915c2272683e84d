import { beforeEach, expect, test } from 'vitest';
import { form, setUp } from './galaxy-support.js';
import { fakeStopwatch, linesOf } from './kingdee-support.js';

const [USUAL, LARGEST, LINES] = [100, 500, 6000];

let pass: (milliseconds: number) => void;
beforeEach(() => void (pass = fakeStopwatch()));

/** Reads every line, as a load does. */
async function load(options = {}, settings = {}, prepare = (galaxy) => void galaxy) {
  const { galaxy, source, queries, expected } = await setUp(
    { data: { [form]: { lines: LINES } }, ...options },
    { pageSize: USUAL, largestPage: LARGEST, ...settings },
  );
  prepare(galaxy);
  expect(await linesOf(source(USUAL).read({}, { rows: LINES }))).toEqual(expected());
  return queries();
}
const above = (calls, limit: number) => calls.filter((call) => call.limit > limit).map((call) => call.limit);

test('a server that allows larger pages gets them after one usual page, in under a third of the calls', async () => {
  const [found, set] = [await load(), await load({}, { largestPage: USUAL })];
  expect(found.slice(0, 2).map(({ limit }) => limit)).toEqual([USUAL, LARGEST]);
  expect(above(set, USUAL)).toEqual([]);
  expect(found.length).toBeLessThan(set.length / 3);
});

test('a server that cuts them costs no more calls', async () => {
  const [found, set] = [await load({ pageCap: USUAL }), await load({ pageCap: USUAL }, { largestPage: USUAL })];
  expect(found.length).toBe(set.length);
});

test('a server that refuses them is asked for half as many, until that is the usual size', async () => {
  // An unknown error is tried once more, on a new session.
  expect(above(await load({ pageCap: USUAL, abovePageCap: 'refused' }), USUAL)).toEqual([500, 500, 250, 125]);
  const calls = await load({ pageCap: 300, abovePageCap: 'refused' });
  expect(above(calls, 250)).toEqual([500, 500]);
  expect(above(calls, USUAL).length).toBeGreaterThan(20);
});

test.each([{ kind: 'badGateway' }, { kind: 'cutShort' }, { kind: 'responseError' }])(
  'a server that fails on them with $kind is read all the same',
  async (fault) => {
    const calls = await load({}, {}, (galaxy) => galaxy.plant(fault, { when: ({ limit }) => limit > USUAL }));
    expect(above(calls, USUAL)).toEqual([500, 250, 125]);
  },
);

test('pages stay within the size of a reply', async () => {
  const calls = await load({}, { maxReplyBytes: 45_000 });
  expect(above(calls, 250)).toEqual([500]);
});

test('a page grows only to what would come in a quarter of the time-out', async () => {
  const slow = (galaxy) => (galaxy.settings.beforeQuery = ({ limit }) => pass(10 * limit));
  expect(Math.max(...above(await load({}, { timeout: 8000 }, slow), 0))).toBe(200);
});
