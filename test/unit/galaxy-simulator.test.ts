import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { DATED_CHANGES, raw, startGalaxy, type GalaxyOptions } from '../../sandbox/galaxy/index.js';

const vectors = JSON.parse(readFileSync(new URL('../fixtures/galaxy-signing-vectors.json', import.meta.url), 'utf8'));
const OUT = 'STK_TRANSFEROUT';
const ENTRY = 'FSTKTRSOUTENTRY_FEntryID';
const QUERY = 'DynamicFormService.ExecuteBillQuery';
const SOME_BILLS = { data: { [OUT]: { bills: 60 } } };

const post = (url: string, service: string, body: unknown, headers = {}, signal?: AbortSignal) =>
  fetch(`${url}/Kingdee.BOS.WebApi.ServicesStub.${service}.common.kdsvc`, {
    method: 'POST',
    headers,
    body: body instanceof URLSearchParams ? body : JSON.stringify(body),
    signal,
  });
const msgCode = (reply) => reply[0][0].Result.ResponseStatus.MsgCode;

async function start(options: GalaxyOptions = {}) {
  const galaxy = await startGalaxy(options);
  onTestFinished(galaxy.stop);
  const { acctId, username, password } = galaxy.credentials;
  const login = async (method = 'ValidateUser', parameters: unknown[] = [acctId, username, password, 2052]) =>
    (await post(galaxy.url, `AuthService.${method}`, { parameters })).json();
  const session = { 'kdservice-sessionid': (await login()).KDSVCSessionId };
  const send = (query = {}, headers: object = session, signal?: AbortSignal) => {
    const whole = { FormId: OUT, FieldKeys: 'FID', OrderString: 'FID', ...query };
    return post(galaxy.url, QUERY, { parameters: [JSON.stringify(whole)] }, headers, signal);
  };
  const query = async (...given: Parameters<typeof send>) => (await send(...given)).json();
  return { galaxy, out: galaxy.form(OUT), login, session, send, query };
}

describe('authentication', () => {
  test.each(vectors.signedHeaders.vectors)('signed headers are checked: $name', async ({ input, headers }) => {
    const { acctId, userName: username, appId, appSecret } = input;
    const { galaxy } = await start({ credentials: { acctId, username, appId, appSecret } });
    const body = JSON.stringify({ data: { FormId: OUT, FieldKeys: 'FID' } });
    const call = async (changed = {}) => {
      const url = new URL(new URL(input.url).pathname, galaxy.url);
      await fetch(url, { method: 'POST', body, headers: { ...headers, ...changed } });
      return galaxy.stats.calls.at(-1)?.msgCode;
    };
    expect(await call()).toBeUndefined();
    expect(galaxy.stats).toMatchObject({ loginsAttempted: 2, loginsRefused: 0 });
    expect(await call({ 'X-Kd-Signature': 'x' })).toBe(1);
    expect(await call({ 'x-api-nonce': '1' })).toBe(headers['X-Api-Signature'] ? 1 : undefined);
  });

  test.each(vectors.loginBySign.vectors)('LoginBySign takes the hash of its age: $name', async (vector) => {
    const { acctId, userName: username, appId, appSecret, timestamp } = vector.input;
    const { galaxy, login } = await start({ credentials: { acctId, username, appId, appSecret } });
    const result = async (sign: string) =>
      (await login('LoginBySign', [acctId, username, appId, timestamp, sign, 2052])).LoginResultType;
    expect([await result(vector.sha256), await result(vector.sha1)]).toEqual([1, 0]);
    galaxy.settings.signHash = 'sha1';
    expect([await result(vector.sha256), await result(vector.sha1)]).toEqual([0, 1]);
  });

  test('five refused logins lock the account against the right secret too', async () => {
    const { galaxy, login } = await start();
    const { acctId, username, appId, appSecret } = galaxy.credentials;
    const result = async (secret: string) =>
      (await login('LoginByAppSecret', [acctId, username, appId, secret, 2052])).LoginResultType;
    for (let attempt = 0; attempt < 5; attempt++) await result('wrong');
    expect(await result(appSecret)).toBe(0);
    galaxy.unlock();
    expect(await result(appSecret)).toBe(1);
  });

  test('an old server gives its session in cookies, and an idle session ends', async () => {
    const { galaxy, query } = await start({ nullSessionId: true });
    const { acctId, username, password } = galaxy.credentials;
    const reply = await post(galaxy.url, 'AuthService.ValidateUser', { acctID: acctId, username, password });
    expect((await reply.json()).KDSVCSessionId).toBeNull();
    const cookie = reply.headers.getSetCookie().map((line) => line.split(';')[0]);
    expect(await query({}, { cookie: cookie.join('; ') })).toEqual([]);
    galaxy.settings.clockOffsetMs = 21 * 60_000;
    expect(msgCode(await query({}, { cookie: cookie.join('; ') }))).toBe(1);
  });

  test('a session serves one request at a time, and other sessions do not wait for it', async () => {
    const { galaxy, login, query } = await start();
    const other = { 'kdservice-sessionid': (await login()).KDSVCSessionId };
    const begun: number[] = [];
    let release = () => {};
    galaxy.settings.beforeQuery = ({ limit }) => begun.push(limit) === 1 && new Promise<void>((go) => (release = go));
    const held = query({ Limit: 1 });
    await vi.waitUntil(() => begun.length === 1);
    const queued = query({ Limit: 2 });
    await vi.waitUntil(() => galaxy.stats.concurrentCalls === 2);
    await query({ Limit: 3 }, other);
    release();
    await Promise.all([held, queued]);
    expect(begun).toEqual([1, 3, 2]);
    expect(galaxy.stats.peakConcurrentCalls).toBe(3);
  });
});

describe('queries', () => {
  test('every envelope is understood, and a URL without /k3cloud is not', async () => {
    const { galaxy, out, session } = await start();
    out.create({ id: 7 });
    const q = { FormId: OUT, FieldKeys: 'fid' };
    const data = JSON.stringify(q);
    const bodies = [{ Data: q }, { formid: OUT, data: '{"FieldKeys":"FID"}' }, new URLSearchParams({ data })];
    for (const body of bodies) expect(await (await post(galaxy.url, QUERY, body, session)).json()).toEqual([[7]]);
    const keyed = await post(galaxy.url, 'DynamicFormService.BillQuery', { data }, session);
    expect(await keyed.json()).toEqual([{ fid: 7 }]);
    expect((await post(new URL(galaxy.url).origin, QUERY, {})).status).toBe(403);
  });

  test.each([
    ['FID > 1 and FID <= 3', [2, 3]],
    ['FID = 1 or FID = 2 and FID = 3', [1]],
    ['(fid in (4, 1, 9)) AND (not FID = 4 or 1 = 1)', [1, 4]],
    [`FID > 3 or (FID = 2 and ${ENTRY} > 21)`, [2, 4]],
    ["FNOTE = 'o''neil'", [1]],
    ["FNOTE = ''", [3, 4]],
    ["FNOTE like '%[%]'", [2]],
    ["FNOTE not like 'O_N%'", [2, 3, 4]],
    ["FApproveDate >= '2025-01-02 03:04:05'", [1]],
    ["not (FApproveDate > '2025-01-02')", [2]],
    ['FApproveDate is null', [3, 4]],
    ['FID not in (1, null)', []],
    ["FSTOCKERID.FNumber <> 'E-0001'", [2]],
    ['FQty between 1.5 and 2', [1]],
  ])('the filter %s matches bills %j', async (FilterString, ids) => {
    const { out, query } = await start();
    const header = (FNOTE: string, keeper: string | null) => ({ FNOTE, 'FSTOCKERID.FNumber': keeper });
    const stamp = '2025-01-02T03:04:05.67';
    out.create({ id: 1, status: 'C', stamp, header: header("O'Neil", 'E-0001'), lines: [{ FQty: '1.5' }] });
    const lines = [21, 22].map((id) => ({ id, FQty: 9 }));
    out.create({ id: 2, status: 'C', stamp: '2025-01-02', header: header('50%', 'E-0002'), lines });
    for (const id of [4, 3]) out.create({ id, header: header(' ', null), lines: 0 });
    expect((await query({ FilterString })).flat()).toEqual(ids);
  });

  test.each([
    [{ FieldKeys: 'FID,FNope' }, 9],
    [{ FieldKeys: 'FSTKTRSOUTENTRY_FQty' }, 9],
    [{ FieldKeys: 'FNOTE.FName' }, 9],
    [{ FieldKeys: 'FLOT.FNumber' }, 9],
    [{ FieldKeys: '' }, 8],
    [{ FormId: 'STK_Nope' }, 4],
    [{ FilterString: "FNOTE = 'open" }, 4],
    [{ FilterString: 'FID > 1) or (FID > 0' }, 4],
    [{ FilterString: "FDate > '2025-02-30'" }, 6],
    [{ OrderString: 'FNope' }, 9],
  ])('%j is refused with MsgCode %i', async (given, code) => {
    const { out, query } = await start();
    out.hideFields(['FLOT']);
    expect(msgCode(await query(given))).toBe(code);
  });

  test('keyset pages under a silent cap add up to the data, on every form with lines', async () => {
    const entries = { [OUT]: ENTRY, STK_TRANSFERIN: 'FSTKTRSINENTRY_FEntryID', STK_TRANSFERAPPLY: 'FEntity_FEntryID' };
    for (const [FormId, entry] of Object.entries({ ...entries, SAL_SaleOrder: 'FSaleOrderEntry_FEntryID' })) {
      const { galaxy, query } = await start({ pageCap: 30, data: { [FormId]: { lines: 100, clumps: 3 } } });
      const keys = ['FID', entry, 'FBillNo', 'FMaterialID.FName', 'FApproveDate', 'FBillTypeID.FNumber'];
      const read = [];
      for (let page = [[0, 0]]; page.length > 0; read.push(...page)) {
        const [bill, line] = page.at(-1);
        const FilterString = `FID > ${bill} or (FID = ${bill} and ${entry} > ${line})`;
        page = await query({ FormId, FieldKeys: keys.join(), FilterString, OrderString: `FID,${entry}`, Limit: 99 });
      }
      expect(galaxy.stats.calls.map((call) => call.rows)).toEqual([0, 30, 30, 30, 10, 0]);
      const cells = read.map((row) => row.map((cell) => (typeof cell === 'number' ? String(cell) : cell)));
      expect(cells).toEqual(galaxy.rows(FormId, keys).map(Object.values));
      expect(read.at(-1)[0] - read[0][0]).toBeGreaterThan(2e8);
    }
  });

  test('rows are scrambled as far as the order leaves open', async () => {
    const { query } = await start(SOME_BILLS);
    const read = (OrderString: string, more = {}) => query({ FieldKeys: `FID,${ENTRY}`, OrderString, ...more });
    const sorted = await read(`FID,${ENTRY}`);
    const [unordered, partly] = [await read(''), await read('FID')];
    for (const rows of [unordered, partly]) {
      expect(rows).not.toEqual(sorted);
      expect(rows.toSorted((a, b) => a[1] - b[1])).toEqual(sorted);
    }
    expect(partly.map(([id]) => id)).toEqual(sorted.map(([id]) => id));
    expect(await read(`${ENTRY} desc`, { StartRow: 2, Limit: 3 })).toEqual(sorted.toReversed().slice(2, 5));
    expect(await read(`FID desc,${ENTRY} desc`, { Limit: 9 })).toEqual(sorted.toReversed().slice(0, 9));
    expect(await read(`FID,${ENTRY}`, { StartRow: '50', TopRowCount: 55, Limit: 20 })).toEqual(sorted.slice(50, 55));
  });

  test('a bill with no lines gives one row, and counts follow the switches', async () => {
    const { galaxy, out, query } = await start();
    out.create({ id: 1, lines: 0 });
    out.create({ id: 2, lines: 3 });
    const first = () => query({ FieldKeys: `FID,${ENTRY},FQty`, Limit: 1 });
    const count = (FilterString = '') => query({ FieldKeys: 'count(1)', FilterString, OrderString: '' });
    expect([await first(), await count(), await count(`${ENTRY} > 0`)]).toEqual([[[1, null, null]], [[2]], [[3]]]);
    Object.assign(galaxy.settings, { emptyEntryId: 0, count: 'headersOnly' });
    expect([await first(), await count(`${ENTRY} > 0`)]).toEqual([[[1, 0, null]], [[1]]]);
    galaxy.settings.count = 'unsupported';
    expect(msgCode(await count())).toBe(9);
  });

  test('values reach the wire digit for digit', async () => {
    const { out, send } = await start();
    const line = { id: '9007199254740995', FQty: '12345678901234.567891', FBaseQty: '***', FExpiryDate: raw('1E3') };
    const header = { FNOTE: '急😀"\\', FSTOCKERID: null };
    out.create({ id: '9007199254740992' });
    out.create({ id: '9007199254740993', status: 'Z', stamp: '2025-01-02 03:04:05.670', header, lines: [line] });
    const FieldKeys = `FID,${ENTRY},FQty,FBaseQty,FExpiryDate,FNOTE,FBillNo,FSTOCKERID,FSTOCKERID.FName,FModifyDate,FDate,FIsGenForIOS`;
    expect(await (await send({ FieldKeys, FilterString: 'FID > 9007199254740992' })).text()).toBe(
      '[[9007199254740993,9007199254740995,12345678901234.567891,"***",1E3,"急😀\\"\\\\"," ",0,null,"2025-01-02T03:04:05.67","2025-01-02T00:00:00",false]]',
    );
  });

  test('metadata gives keys and labels, without hidden fields', async () => {
    const { galaxy, session } = await start();
    galaxy.form('STK_TRANSFERAPPLY').hideFields(['FRemarks']);
    const data = { FormId: 'STK_TRANSFERAPPLY' };
    const reply = await post(galaxy.url, 'DynamicFormService.QueryBusinessInfo', { data }, session);
    const [head, entry] = (await reply.json()).Result.NeedReturnData.Entrys;
    const labels = Object.fromEntries(head.Fields.map((field) => [field.Key, field.Name[0].Value]));
    expect(labels.F_PRSH_Base_83g1).toBe('申请部门');
    expect(labels).not.toHaveProperty('FRemarks');
    expect(entry).toMatchObject({ Key: 'FEntity', EntryPkFieldName: 'FEntryID' });
  });
});

describe('data', () => {
  test('seeded bills are varied, and the newest is an hour old by a clock in another zone', async () => {
    const { galaxy, send } = await start({ data: { [OUT]: { bills: 600 } }, clockOffsetMs: -1_800_000 });
    const bills = galaxy.rows(OUT, ['FDocumentStatus', 'FBillTypeID.FNumber', 'FModifyDate', 'FApproveDate']);
    expect(new Set(bills.map((bill) => bill.FDocumentStatus))).toEqual(new Set('ZABCD'));
    expect(new Set(bills.map((bill) => bill['FBillTypeID.FNumber'])).size).toBe(3);
    const newest = bills.map((bill) => bill.FApproveDate ?? bill.FModifyDate).sort()[599];
    expect(newest <= galaxy.now(-3_600_000)).toBe(true);
    const dated = Date.parse((await send()).headers.get('date'));
    expect(Math.round((Date.now() - dated) / 600_000)).toBe(3);
    expect(Math.round((Date.parse(`${galaxy.now()}Z`) - dated) / 600_000)).toBe(48);
  });

  test('auditing, un-auditing and renaming a material leave FModifyDate alone', async () => {
    const { galaxy, out } = await start({ data: { BD_MATERIAL: { bills: 8 } } });
    const FModifyDate = '2025-01-02T03:04:05';
    const { id } = out.create({ status: 'Z', stamp: FModifyDate, lines: [{ 'FMaterialID.FNumber': 'M-0002' }] });
    const row = () => galaxy.rows(OUT, ['FBillNo', 'FModifyDate', 'FApproveDate', 'FMaterialID.FName'])[0];
    out.audit(id, '2025-02-03');
    expect(row()).toMatchObject({ FBillNo: 'FBDC000001', FModifyDate, FApproveDate: '2025-02-03T00:00:00' });
    out.unaudit(id);
    galaxy.renameMaterial('M-0002', '新名');
    expect(row()).toMatchObject({ FModifyDate, FApproveDate: null, 'FMaterialID.FName': '新名' });
    const copies = galaxy.rows('BD_MATERIAL', ['FMasterId', 'FName'], (copy) => copy.FName === '新名');
    expect(copies).toEqual(Array(4).fill({ FMasterId: '200010', FName: '新名' }));
  });

  test('a dated change stamps its bill and touches no other, though rows share storage', async () => {
    const { galaxy } = await start({ data: { [OUT]: { lines: 8000 } } });
    const keys = ['FID', ENTRY, 'FQty', 'FNOTE', 'FModifyDate', 'FApproveDate'];
    const [before, since] = [galaxy.rows(OUT, keys), galaxy.now()];
    const changed = new Set(Array.from({ length: 200 }, () => galaxy.churn({ kinds: DATED_CHANGES }).id));
    const recent = (bill) => bill.FModifyDate >= since || bill.FApproveDate >= since;
    expect(new Set(galaxy.rows(OUT, ['FID', 'FModifyDate', 'FApproveDate'], recent).map((b) => b.FID))).toEqual(
      changed,
    );
    const untouched = (row) => !changed.has(row.FID);
    expect(galaxy.rows(OUT, keys, untouched)).toEqual(before.filter(untouched));
  });

  test('the simulator runs as a process of its own', async () => {
    const child = spawn(process.execPath, ['--import', 'tsx', 'sandbox/galaxy/serve.ts', JSON.stringify(SOME_BILLS)]);
    onTestFinished(() => void child.kill());
    const { url, credentials } = JSON.parse(String(await once(child.stdout, 'data')));
    expect((await (await post(url, 'AuthService.ValidateUser', credentials)).json()).LoginResultType).toBe(1);
    child.kill();
    expect(await once(child, 'exit')).toEqual([0, null]);
  }, 60_000);
});

describe('faults', () => {
  test.each([
    [{ kind: 'rateLimit', waitSeconds: 3 }, 200, /^\[\[\{.*请在3秒后重试.*"MsgCode":14/],
    [{ kind: 'msgCode', code: 2, shape: 2 }, 200, /^\{"Result".*"MsgCode":2/],
    [{ kind: 'responseError' }, 200, /^response_error:/],
    [{ kind: 'gateway' }, 519, /"errcode":4002/],
    [{ kind: 'badGateway' }, 502, /^<html>/],
    [{ kind: 'empty' }, 200, /^\[\]$/],
    [{ kind: 'cutShort', cleanly: true }, 200, /^\[\[1$/],
    [{ kind: 'oversized', bytes: 200_007 }, 200, /^\[\[123\]\] {200000}$/],
  ])('%j hits only the call that it was planted for', async (fault, status, text) => {
    const { galaxy, out, send, query } = await start();
    out.create({ id: 123 });
    galaxy.plant(fault, { after: 1, times: 1 });
    expect(await query()).toEqual([[123]]);
    const reply = await send();
    expect([reply.status, await reply.text()]).toEqual([status, expect.stringMatching(text)]);
    expect(await query()).toEqual([[123]]);
  });

  test('a reply can break off or never come, and a lost session stays lost', async () => {
    const { galaxy, session, query } = await start(SOME_BILLS);
    galaxy.plant({ kind: 'cutShort' }, { times: 1 });
    await expect(query()).rejects.toThrow();
    const hang = galaxy.plant({ kind: 'hang' }, { when: (call) => call.limit === 5 });
    const abort = new AbortController();
    const waiting = query({ Limit: 5 }, session, abort.signal);
    await vi.waitUntil(() => hang.hits === 1);
    expect(await query({ Limit: 4 })).toHaveLength(4);
    abort.abort();
    await expect(waiting).rejects.toThrow('abort');
    galaxy.plant({ kind: 'sessionLost' }, { times: 1 });
    expect([msgCode(await query()), msgCode(await query())]).toEqual([1, 1]);
  });

  test('calls past the limit are refused until the minute has passed', async () => {
    const { galaxy, query } = await start({ callsPerMinute: 2 });
    expect([await query(), await query(), msgCode(await query())]).toEqual([[], [], 14]);
    galaxy.settings.clockOffsetMs = 60_000;
    expect(await query()).toEqual([]);
  });
});
