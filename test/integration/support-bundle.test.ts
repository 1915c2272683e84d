// Names, amounts, bill numbers and secrets are planted wherever kdflow keeps or meets text. None may reach the bundle.
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startReceiver } from '../../sandbox/receiver.js';
import { cosmicConnection } from '../support/cosmic.js';
import { isPage, startWorld, until } from '../support/world.js';

/** Every planted text has one of these in it. */
const MARKS = /zq|机密|7391|华辰/i;
const SAID = 'Zq Trading 机密公司 ZQ_Corp FZqName F_ZQ_Field owes 7391.25 on ZQ7391';

async function bundleOf(world, ...flags: string[]) {
  const printed = await world.ok('support-bundle', ...flags);
  const text = readFileSync(join(world.folder, 'kdflow-support.json'), 'utf8');
  return { printed, text, bundle: JSON.parse(text) };
}

/** Times are left out, since their digits could be anything. */
const withoutTimes = (text: string) =>
  text.replace(/"\d{4}-\d\d-\d\dT[\d:.]+Z"|"(newestBillAge|clockAhead|kdflow)": .*/g, '');

test('it has what went wrong, and nothing that was planted', async () => {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.stop());
  receiver.answer = () => ({ status: 422, body: SAID });
  const { cosmic, connection: cloud } = await cosmicConnection();
  const credentials = { username: 'zq-user', acctId: 'zq7391', appSecret: 'zq-app-secret' };
  const world = await startWorld({
    bills: 8,
    // With this, the jobs share their budget through the hub, as workers do.
    erp: { callsPerDay: 100_000 },
    galaxy: { credentials },
    connections: {
      'zq-wms': { type: 'http', url: `${receiver.url}?zq=7391`, secret: receiver.secret, headers: { 'X-Zq': 'zq' } },
      'zq-cloud': cloud,
    },
    sections: {
      webhook: { url: `${receiver.url}/zq-robot`, format: 'dingtalk', secret: 'zq-robot-secret' },
      codeMaps: { zqmap: { codes: { zq1: '机密' }, unlisted: 'dead-letter' } },
      views: { zq_view: { sql: "SELECT 'zq' AS zq_name", label: '机密' } },
    },
    strategies: {
      'transfer-out': { use: 'transfer-out', columns: { FNOTE: { type: 'text', length: 5 } } },
      'zq-orders': {
        ...{ form: 'STK_TRANSFEROUT', table: 'zq_机密', billKey: 'FID', indexes: ['zq_status'] },
        filter: "FNOTE <> 'Zq 机密' and FID <> 7391",
        views: { zq_some: "zq_status <> '机密'" },
        columns: {
          zq_status: { from: 'FDocumentStatus', label: '机密' },
          zq_fixed: { value: 'zq 7391' },
          zq_mapped: { from: 'FCancelStatus', codeMap: 'zqmap' },
          zq_lacked: { from: 'F_ZQ_Secret', optional: true },
        },
      },
      'zq-form': {
        form: 'ZQ_Secret',
        table: 'zq_form',
        billKey: 'FZqId',
        columns: { zq: { from: 'FZq', type: 'text' } },
      },
      'zq-push': { kind: 'push', from: 'transfer-out', to: 'zq-wms' },
      'zq-users': { use: 'users', from: 'zq-cloud' },
    },
  });
  const { galaxy, out, kdflow, ok } = world;
  out.create({ status: 'C', header: { FBillNo: 'ZQ7391', FNOTE: SAID }, lines: [{ FQty: '7391.25' }] });
  await ok('backfill', 'transfer-out');
  for (const name of ['zq-orders', 'zq-form', 'zq-push']) await kdflow('backfill', name);

  const replies = [
    { kind: 'msgCode', code: 77, message: `数据库 ${SAID} 超出范围 overflow` },
    { kind: 'responseError', message: SAID },
    { kind: 'reply', status: 502, body: `<html>${SAID}</html>` },
    { kind: 'reply', body: JSON.stringify({ [SAID]: 7391, Result: { Rows: [{ ErrorCode: 7391 }], Message: SAID } }) },
    { kind: 'reply', body: `[["${SAID}",7391.25` },
    { kind: 'reply', body: JSON.stringify([[SAID, 7391.25, null]]) },
  ] as const;
  for (const reply of replies) {
    galaxy.plant(reply, { when: isPage, times: 1 });
    await kdflow('replay', 'transfer-out', '--bill', 'ZQ7391');
  }
  await world.sql("UPDATE transfer_out SET FBillNo = 'ZQ-edited' LIMIT 1");
  await kdflow('verify', 'transfer-out');
  await ok('pause', 'zq-orders', '--reason', SAID);
  cosmic.plant({ kind: 'badGateway' }, { when: () => true });
  await until(async () => (await world.sql('SELECT 1 FROM kdflow_failed_reply')).length === replies.length);
  const kept = JSON.stringify(
    await Promise.all(['run', 'dead_letter', 'strategy'].map((name) => world.sql(`SELECT * FROM kdflow_${name}`))),
  );
  for (const planted of ['ZQ7391', '机密公司', 'ZQ_Secret', 'zqmap']) expect(kept).toContain(planted);

  const { printed, text, bundle } = await bundleOf(world);
  expect(withoutTimes(text)).not.toMatch(MARKS);
  const cells = galaxy.rows('STK_TRANSFEROUT', ['FBillNo', 'FNOTE', 'FMaterialID.FNumber', 'FMaterialID.FName']);
  const secrets = [
    galaxy.credentials.appId,
    cloud.appSecret,
    cloud.accountId,
    receiver.secret,
    world.queue,
    world.folder,
  ];
  const others = [...cells.flatMap(Object.values), ...secrets, '127.0.0.1', 'localhost', `"${hostname()}"`];
  expect(others.filter((one) => one?.trim().length > 2 && text.includes(one.trim()))).toEqual([]);
  expect(printed).toMatch(/strategy-2 +zq-orders/);

  const version = expect.stringMatching(/^\d+\.\d+/);
  expect(bundle.versions).toMatchObject({
    kdflow: version,
    mysql: version,
    temporal: version,
    node: process.versions.node,
  });
  const [erp, , , ofCloud] = bundle.connections;
  expect(erp).toMatchObject({
    settings: { auth: 'sign', url: 'http' },
    server: { version: '9.0.100.1', counts: 'lines' },
  });
  expect(erp.failedReplies.map(({ status, body }) => `${status} ${body}`).reverse()).toEqual([
    expect.stringMatching(
      /^200 \[\[1 × {Result: {ResponseStatus: .*Message: text\(数据库 .*超出 范围 overflow\).*MsgCode: 77}/,
    ),
    expect.stringMatching(/^200 response_error\(/),
    expect.stringMatching(/^502 markup\(/),
    expect.stringMatching(/^200 {\?: number, Result: {Rows: \[{\?: number}\], Message: text\(/),
    '200 broken JSON, beginning with [',
    '200 [[3 × text | number | null]]',
  ]);
  expect(ofCloud).toMatchObject({
    fault: { kind: 'Unavailable' },
    failedRepliesNow: [{ call: 'getToken', status: 502 }],
  });
  const [transfers, orders, unknown] = bundle.strategies;
  expect(transfers).toMatchObject({ name: 'transfer-out', status: { phase: 'live', lastVerification: 'differs' } });
  expect(transfers.deadLetters).toContainEqual(
    expect.objectContaining({ reason: 'tooManyCharacters', column: 'FNOTE' }),
  );
  expect(transfers.problems.map(({ key }) => key)).toEqual(expect.arrayContaining(['differs', 'deadLetters']));
  expect(transfers.runs.at(-1)).toMatchObject({
    kind: 'backfill',
    outcome: 'done',
    counts: { read: expect.any(Number) },
  });
  expect(transfers.runs).toContainEqual(
    expect.objectContaining({ outcome: 'failed', fault: { kind: 'BadQuery', system: 'kingdee' } }),
  );
  expect(orders).toMatchObject({
    settings: {
      source: {
        form: 'STK_TRANSFEROUT',
        conditions: ['FNOTE', 'FID'].map((key) => expect.stringMatching(new RegExp(`^${key}$`, 'i'))),
      },
    },
    status: { paused: true },
    check: [{ readable: true, absentFields: ['other'] }],
  });
  expect(unknown).toMatchObject({ settings: { source: { form: 'other' } }, check: [{ readable: false }] });
});

test('it is written on a first day on which nothing works, and tries one login', async () => {
  const connections = { warehouse: { type: 'mysql', url: '${UNSET}' } };
  const world = await startWorld({ erp: { appSecret: 'zq-wrong' }, connections, apply: false, worker: false });
  const { text, bundle } = await bundleOf(world);
  expect(withoutTimes(text)).not.toMatch(MARKS);
  expect(bundle.config.loads).toBe('only without its variables');
  expect(bundle.connections[0]).toMatchObject({
    fault: { kind: 'Credentials', symptom: 'login-refused' },
    failedRepliesNow: [{ call: 'LoginBySign', body: expect.stringContaining('LoginResultType: ') }],
  });
  await bundleOf(world, '--no-kingdee');
  expect(world.galaxy.stats.loginsAttempted).toBe(1);
});
