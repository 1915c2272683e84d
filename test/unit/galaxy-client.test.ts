import { describe, expect, test } from 'vitest';
import type { GalaxyFault } from '../../sandbox/galaxy/index.js';
import { faultOf, galaxyAndClient, galaxyClient } from './kingdee-support.js';

const form = 'STK_TRANSFEROUT';
const data = { [form]: { bills: 5 } };
const ids = { form, fields: ['FID'], orderBy: ['FID'], limit: 100 };
const times = <T>(count: number, work: () => Promise<T>) => Promise.all(Array.from({ length: count }, work));

describe.each(['sign', 'app-secret', 'password', 'headers'] as const)('with auth: %s', (auth) => {
  test.each([1_800_000, -1_800_000])('it logs in once to a server whose clock is %i ms off', async (clockOffsetMs) => {
    const { galaxy, client, outcomes } = await galaxyAndClient({ data, clockOffsetMs }, { auth });
    expect((await client.query(ids)).rows.flat()).toEqual(galaxy.form(form).ids());
    outcomes.length = 0;
    const before = Date.now();
    const { startedAt } = await client.query(ids);
    expect(startedAt).toBeLessThanOrEqual(galaxy.stats.calls.at(-1)!.time + clockOffsetMs);
    expect(startedAt).toBeGreaterThan(before + clockOffsetMs - 60_000);
    expect(outcomes).toEqual(['ok']);
    expect(galaxy.stats).toMatchObject({ loginsAttempted: 1, loginsRefused: 0 });
  });

  test('a wrong secret costs at most two attempts, however many calls there are', async () => {
    const wrong = { auth, appSecret: 'wrong-secret', password: 'wrong-password' };
    const { galaxy, client } = await galaxyAndClient({}, wrong);
    const faults = [...(await times(12, () => faultOf(client.query(ids)))), await faultOf(client.query(ids))];
    for (const { kind, message } of faults) {
      expect(kind).toBe('Credentials');
      expect(message).not.toContain('wrong-');
    }
    expect(galaxy.stats.loginsAttempted).toBe(auth === 'headers' ? 2 : 1);
  });

  test('a wrong account id, which looks like a data centre that is down, is named', async () => {
    const { client } = await galaxyAndClient({}, { auth, acctId: 'nope' });
    expect(await faultOf(client.query(ids))).toMatchObject({
      kind: 'Unavailable',
      message: expect.stringContaining('acctId'),
    });
  });

  test('a lost session is renewed and the call repeated', async () => {
    const { galaxy, client } = await galaxyAndClient({ data }, { auth });
    await client.query(ids);
    galaxy.plant({ kind: 'sessionLost' }, { times: 1 });
    expect((await client.query(ids)).rows).toHaveLength(5);
    expect(galaxy.stats.loginsAttempted).toBe(2);
  });

  test.each<GalaxyFault>([{ kind: 'badGateway' }, { kind: 'cutShort' }, { kind: 'responseError' }])(
    '$kind during login is not remembered as a refusal',
    async (fault) => {
      const { galaxy, client } = await galaxyAndClient({ data }, { auth });
      const planted = galaxy.plant(fault, { when: ({ kind }) => kind !== 'dataCenters' });
      expect((await faultOf(client.query(ids))).transient).toBe(true);
      planted.clear();
      expect((await client.query(ids)).rows).toHaveLength(5);
    },
  );

  test('one denied form does not shut the connection', async () => {
    const { galaxy, client } = await galaxyAndClient({ data }, { auth });
    galaxy.plant({ kind: 'msgCode', code: 2 }, { times: 1 });
    expect((await faultOf(client.query(ids))).kind).toBe('Credentials');
    galaxy.dropSessions();
    expect((await client.query(ids)).rows).toHaveLength(5);
  });

  test('parallel calls share a pool of sessions, one call on each at a time', async () => {
    const { galaxy, client, queries } = await galaxyAndClient({ latency: { perCallMs: 10 } }, { auth, sessions: 3 });
    await times(20, () => client.query(ids));
    expect(galaxy.stats.peakConcurrentCalls).toBeLessThanOrEqual(3);
    expect(new Set(queries().map((call) => call.session)).size).toBe(3);
    expect(galaxy.stats.loginsAttempted).toBe(3);
  });
});

test('an old server signs with SHA-1 and gives the session only as a cookie', async () => {
  const { client } = await galaxyAndClient({ data, signHash: 'sha1', nullSessionId: true }, { signHash: 'sha1' });
  expect((await client.query(ids)).rows).toHaveLength(5);
  expect(client.utcOffset()).toBe(480);
});

test('a session lost again straight after a login is a transient fault', async () => {
  const { galaxy, client } = await galaxyAndClient({ data });
  const lost = galaxy.plant({ kind: 'sessionLost' });
  expect((await faultOf(client.query(ids))).kind).toBe('Unavailable');
  expect(lost.hits).toBe(2);
  lost.clear();
  expect((await client.query(ids)).rows).toHaveLength(5);
});

test('a rate limit holds back the next call for as long as Kingdee asked', async () => {
  const { galaxy, client, queries, outcomes } = await galaxyAndClient();
  galaxy.plant({ kind: 'rateLimit', waitSeconds: 1 }, { times: 1 });
  await client.query(ids);
  expect(queries()[1]!.time - queries()[0]!.time).toBeGreaterThanOrEqual(999);
  expect(outcomes.slice(-2)).toEqual(['RateLimited', 'ok']);
});

test.each([true, false])('a reply cut short (cleanly: %s) is a transient fault', async (cleanly) => {
  const { galaxy, client } = await galaxyAndClient({ data });
  galaxy.plant({ kind: 'cutShort', cleanly });
  expect((await faultOf(client.query(ids))).kind).toBe('Unavailable');
});

test('an endless reply is refused, naming the settings', async () => {
  const { galaxy, client } = await galaxyAndClient({ data }, { maxReplyBytes: 2 ** 20 });
  galaxy.plant({ kind: 'oversized' });
  const { kind, message } = await faultOf(client.query(ids));
  expect(kind).toBe('BadData');
  expect(message).toMatch(/1 MB.*pageSize.*maxReplyMegabytes/);
});

test('an abort ends a call that hangs, and frees its slot', async () => {
  const { galaxy, client } = await galaxyAndClient({ data }, { sessions: 1 });
  const hang = galaxy.plant({ kind: 'hang' }, { times: 1 });
  const job = new AbortController();
  const call = client.query(ids, job.signal);
  await expect.poll(() => hang.hits, { timeout: 10_000 }).toBe(1);
  job.abort(new Error('cancelled'));
  await expect(call).rejects.toThrow('cancelled');
  expect((await client.query(ids)).rows).toHaveLength(5);
});

test('a url without /k3cloud gets the right one suggested', async () => {
  const { galaxy } = await galaxyAndClient();
  const { client } = galaxyClient({ url: new URL(galaxy.url).origin });
  expect(await faultOf(client.query(ids))).toMatchObject({
    kind: 'Config',
    message: expect.stringContaining(galaxy.url),
  });
});

test('metadata gives the keys to query by, with labels and types', async () => {
  const { client } = await galaxyAndClient();
  const { primaryKey, label, entities, fields } = await client.metadata(form);
  expect({ primaryKey, label }).toEqual({ primaryKey: 'FID', label: '分步式调出单' });
  expect(entities.find(({ kind }) => kind === 'entry')?.lineKey).toMatch(/^FSTKTRSOUTENTRY_FEntryID$/i);
  expect(Object.fromEntries(fields.map((field) => [field.key, field]))).toMatchObject({
    FQty: { label: '调出数量', type: 'decimal', entity: 'FSTKTRSOUTENTRY' },
    FMaterialID: { type: 'id', reference: 'BD_MATERIAL' },
    FIsGenForIOS: { type: 'boolean' },
    FModifyDate: { type: 'datetime' },
    FBillNo: { type: 'text' },
  });
  // Whether a link's own id can be queried is not known.
  const keys = fields.map(({ key }) => key).filter((key) => !key.endsWith('_FLinkId'));
  expect((await client.query({ form, fields: keys, limit: 1 })).rows).toEqual([]);
});
