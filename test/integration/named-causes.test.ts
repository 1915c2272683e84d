// What is wrong is named by the fault's fields, wherever it is shown.
import { expect, test } from 'vitest';
import { explain } from '../../activities/contract/catalogue/problems.js';
import { openConsole } from '../support/console.js';
import { startWebhook } from '../support/webhook.js';
import { gate, OUT, startWorld, until } from '../support/world.js';

test("a fault's fields reach the status through Temporal and the owner's saved record", async () => {
  const world = await startWorld({ bills: 2 });
  await world.job('backfill');
  world.configure({ erp: { appSecret: 'a'.repeat(32) } });
  await world.moveToTemporal();
  expect((await world.kdflow('sync', OUT)).code).toBe(1);
  expect((await world.status()).problemDetails).toMatchObject([
    { args: { kind: 'Credentials', system: { type: 'kingdee', name: 'erp' }, symptom: 'login-refused' } },
  ]);
});

test('a Kingdee that never answers is named after its first time-out, and nothing else is blamed', async () => {
  const strategies = { [OUT]: { use: OUT, staleAfter: '1s' } };
  const world = await startWorld({ bills: 2, strategies, erp: { timeout: '3s', sessions: 1 } });
  await world.job('backfill');
  const hook = await startWebhook();
  world.configure({ sections: { webhook: { url: hook.url }, timing: { workerTimeout: '10s' } } });
  await world.moveToTemporal({ worker: false });
  const silence = gate();
  world.galaxy.settings.beforeQuery = () => silence.wait();
  const sync = await world.start('sync', { strategy: OUT });
  await world.sql("UPDATE kdflow_standing SET standing = JSON_SET(standing, '$.lastGoodSync', ?)", [Date.now()]);
  await world.work();

  const isNamed = ({ args }) => args?.symptom === 'time-out';
  const status = await until(async () => world.status().then((now) => now.problemDetails.some(isNamed) && now));
  // The activity is still trying, so the owner has heard of no fault.
  expect(status.jobs).toMatchObject([{ state: 'running' }]);
  const said = status.problemDetails.map(explain);
  expect(said[0].what).toEqual({ en: 'Kingdee (erp) does not answer in time.', zh: '金蝶（erp）没有及时响应。' });
  expect(JSON.stringify(said)).not.toMatch(/workers|schedule/);
  const { visitor } = await openConsole(world);
  for (const path of ['/', `/strategies/${OUT}`]) {
    const { text } = await visitor().get(path);
    expect(text).toContain(said[0].what.en);
    expect(text).not.toContain('check the workers');
  }
  await until(() => hook.received.some(({ body }) => body.message.startsWith(said[0].what.en)));

  silence.open();
  await sync.result();
  expect((await world.status()).failing).toBeUndefined();
});

test('an error that kdflow does not know fails the job if it stays the same, and not if it passes', async () => {
  const world = await startWorld({ bills: 2 });
  await world.job('backfill');
  const message = '客户深圳市宏达电子有限公司的FCreditAmount不足，差额12345.67元';
  world.galaxy.plant({ kind: 'msgCode', code: 4, message }, { times: 6 });
  await world.job('sync');

  const error = world.galaxy.plant({ kind: 'msgCode', code: 4, message });
  const syncing = await world.directClient.workflow.start('sync', { workflowId: 'w', args: [{ strategy: OUT }] });
  const { outcome, summary } = await syncing.result().catch((failed) => failed.cause.details[0]);
  expect(outcome).toBe('failed');
  expect(summary).toMatch(/FCreditAmount.*same each time/);
  const { problemDetails, jobs } = await world.status();
  expect(jobs).toEqual([]);
  expect(problemDetails.map((problem) => explain(problem).what.en)).toEqual([
    'Kingdee (erp) gives the same error each time, and it is not one that kdflow knows.',
  ]);
  expect(JSON.stringify([world.notices, await world.runs()])).not.toMatch(/宏达|12345|network/);
  // At a terminal, the person who looks for the cause gets all of it.
  expect((await world.kdflow('check', OUT)).stdout).toContain(message);

  error.clear();
  await world.job('sync');
  await world.ok('status', '--check');
});
