import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { raw, startCosmic, USERS_PATH, type CosmicOptions } from '../../sandbox/cosmic/index.js';
import { startGalaxy } from '../../sandbox/galaxy/index.js';

const wallClock = (hoursFromUtc: number) =>
  new Date(Date.now() + hoursFromUtc * 3_600_000).toISOString().slice(0, 19).replace('T', ' ');

async function start(options: CosmicOptions = {}) {
  const cosmic = await startCosmic(options);
  onTestFinished(cosmic.stop);
  const { clientId, clientSecret, username, accountId } = cosmic.credentials;
  const send = (path: string, body: object, headers = {}) =>
    fetch(cosmic.url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
  const post = async (...given: Parameters<typeof send>) => (await send(...given)).json();
  const getToken = (changed = {}, headers = {}) => {
    const app = { client_id: clientId, client_secret: clientSecret, username, accountId };
    return post('/kapi/oauth2/getToken', { ...app, nonce: randomUUID(), timestamp: wallClock(8), ...changed }, headers);
  };
  const token = { accesstoken: (await getToken()).data?.access_token };
  const users = (body = {}, headers = token) => post(USERS_PATH, { data: {}, pageSize: 100, ...body }, headers);
  return { cosmic, send, post, getToken, token, users };
}

test('getToken refuses a used nonce, a clock in the wrong zone, a numeric account id and another user', async () => {
  const { getToken } = await start();
  expect(await getToken({ nonce: 'once' })).toMatchObject({ status: true, data: { expires_in: '7200000' } });
  for (const changed of [{ nonce: 'once' }, { timestamp: wallClock(0) }, { accountId: 19e17 }, { username: 'x' }]) {
    expect(await getToken(changed)).toMatchObject({ status: false, errorCode: '603' });
  }
});

test('five wrong secrets lock the app for three minutes', async () => {
  const { cosmic, getToken } = await start();
  for (let n = 1; n <= 5; n++) expect((await getToken({ client_secret: 'x' })).message).toContain(`第 ${n} 次`);
  expect((await getToken()).message).toContain('180秒');
  cosmic.settings.clockOffsetMs = 181_000;
  expect((await getToken()).status).toBe(true);
  expect(cosmic.stats).toMatchObject({ loginsAttempted: 8, loginsRefused: 6 });
});

test('the thirty-first getToken in a minute is refused', async () => {
  const { getToken } = await start();
  for (let call = 2; call <= 30; call++) expect((await getToken()).status).toBe(true);
  expect((await getToken()).errorCode).toBe('429');
});

test('the older flow takes the spelling of its version, and gives a working token', async () => {
  const { cosmic, post, users } = await start({ legacySecretKey: 'appSecuret' });
  const { clientId: appId, clientSecret, username: user, accountId } = cosmic.credentials;
  const appToken = async (key: string) =>
    (await post('/api/getAppToken.do', { appId, accountId, [key]: clientSecret })).data;
  expect((await appToken('appSecret')).success).toBe(false);
  const apptoken = (await appToken('appSecuret')).app_token;
  const { data } = await post('/api/login.do', { user, apptoken, accountId, usertype: 'UserName' });
  expect((await users({}, { accesstoken: data.access_token })).data.totalCount).toBe(50);
});

test('an expired token is refused in either HTTP style', async () => {
  const { cosmic, send, token } = await start();
  const outcome = async () => {
    const reply = await send(USERS_PATH, { data: {}, pageSize: 1 }, token);
    return [reply.status, (await reply.json()).errorCode];
  };
  cosmic.settings.clockOffsetMs = 7_200_001;
  expect(await outcome()).toEqual([200, '401']);
  Object.assign(cosmic.settings, { clockOffsetMs: 0, errorStatus: 'matching' });
  expect(await outcome()).toEqual([200, '0']);
  cosmic.expireTokens();
  expect(await outcome()).toEqual([401, '401']);
});

test('a hosted tenant wants the gateway header', async () => {
  const { getToken } = await start({ credentials: { gatewayIdentity: 'abc' } });
  expect((await getToken()).errorCode).toBe('2501');
  expect((await getToken({}, { 'x-acgw-identity': 'abc' })).status).toBe(true);
});

test('capped pages add up to the users, and a removal mid-scan skips one', async () => {
  const { cosmic, users } = await start({ pageCap: 30 });
  const scan = async () => [(await users()).data, (await users({ pageNo: 2 })).data];
  const pages = await scan();
  expect(pages.map((page) => page.lastPage)).toEqual([false, true]);
  expect(pages.flatMap((page) => page.rows)).toEqual(cosmic.users());
  cosmic.settings.beforeQuery = ({ pageNo }) => pageNo === 2 && cosmic.removeUser('1');
  expect((await scan())[1].rows).toEqual(pages[1].rows.slice(1));
});

test('a query without data or a page size is refused, and planted faults pass', async () => {
  const { cosmic, users } = await start();
  expect((await users({ data: undefined })).message).toContain('data');
  expect((await users({ data: { pageSize: 5 }, pageSize: undefined })).message).toContain('pageSize');
  cosmic.plant({ kind: 'error', code: '429' }, { times: 1 });
  cosmic.plant({ kind: 'empty' }, { times: 1 });
  expect((await users()).errorCode).toBe('429');
  expect((await users()).data).toMatchObject({ rows: [], totalCount: 0 });
  expect((await users()).data.rows).toHaveLength(50);
});

test('another API can be a GET with no envelope, no count and times in UTC', async () => {
  const { cosmic, token, post } = await start({ strippedEnvelope: true, totalCount: 'missing', timeFormat: 'utc' });
  const path = '/kapi/v2/base/bd_currency/list';
  const rows = [{ id: '1' }, { id: raw('1900000000000000777'), kind: 'a', at: '2025-03-11 17:00:00' }];
  cosmic.register(path, { method: 'GET', rows, inputs: ['kind'] });
  expect(await (await fetch(`${cosmic.url}${path}?pageSize=5&kind=a&other=1`, { headers: token })).text()).toBe(
    `{"filter":"[kind = 'a']","lastPage":true,"pageNo":1,"pageSize":5,"rows":[{"id":1900000000000000777,"kind":"a","at":"2025-03-11T09:00:00.000Z"}]}`,
  );
  expect((await post(path, { data: {}, pageSize: 5 }, token)).errorCode).toBe('405');
});

test("every salesperson on Galaxy's bills is exactly one user, though other numbers repeat", async () => {
  const { cosmic } = await start();
  const galaxy = await startGalaxy({ data: { SAL_SaleOrder: { bills: 200 } } });
  onTestFinished(galaxy.stop);
  const named = (number) => cosmic.users().flatMap((user) => (user.number === number ? [user.name] : []));
  for (const order of galaxy.rows('SAL_SaleOrder', ['FSalerId.FNumber', 'FSalerId.FName'])) {
    expect(named(order['FSalerId.FNumber'])).toEqual([order['FSalerId.FName']]);
  }
  expect(named('E-0024')).toHaveLength(2);
});
