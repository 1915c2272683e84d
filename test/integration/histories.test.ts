// A running workflow replays its history after an upgrade, so new code must make the same decisions as the old.
import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import * as workflows from '../../workflows/index.js';
import { historiesOn } from '../support/histories.js';
import { BUNDLE, holdPagesAfter, installRuntime, OUT, onTemporal, until } from '../support/world.js';

const FOLDER = 'test/histories';
/** `apply` replaces these, so their histories never meet other code. The first two are 0.1.0's. test/upgrade/ covers them. */
const REPLACED = ['strategyOwner', 'slice', 'owner', 'jobSlice'];
const TYPES = Object.keys(workflows).filter((type) => !REPLACED.includes(type));

/** A released recording is evidence of what runs at users' sites. If its replay fails, mend the code. */
const RELEASED = {
  '0.1.0.json.gz': '6ae4d6c8430efe474bf01f491c1ac263b35e50cea9aa7ff189e063038993a187',
  '0.2.0-first.json.gz': '58eaab4ed72684038c356221bf0cd8928bab24ecbd0b7bc52e067c0ecc1a3571',
  '0.2.0.json.gz': '4e94f0ee66363e683b247a10655458d50e163cbc9bc151a6ae621a14aea52da3',
  '0.3.0.json.gz': '3464e376f40583fff01139cc2fbf82bdd12afdb550ca63efca60eb137d49db58',
};

/** Takes a strategy through every job and signal, a tick and a back-off. */
async function liveALittle() {
  const strategies = { [OUT]: { use: OUT, schedule: '0 0 29 2 *', reconcile: 'manual' }, alive: { use: 'keep-alive' } };
  const erp = { pageSize: 20, sessions: 1 };
  const world = await onTemporal({ bills: 60, erp, strategies });
  await world.ok('sync', 'alive');
  const { galaxy, out } = world;
  await world.kdflow('sync', OUT);
  const held = holdPagesAfter(world, 7);
  const backfill = await world.start('backfill', OUT);
  await until(() => held.reached);
  await backfill.signal('pause', 'for the record');
  await until(async () => (await world.status()).paused?.holding);
  held.open();
  await world.ok('resume', OUT);
  await backfill.result();

  out.create({ lines: [{ FQty: '***' }, {}] });
  galaxy.plant({ kind: 'badGateway' }, { times: 13 });
  await world.job('sync');
  out.delete(out.ids()[0]);
  await world.kdflow('verify', OUT);
  await world.owner().signal('accept', { all: true });

  const slow = holdPagesAfter(world, 1);
  const reconcile = world.job('reconcile');
  await until(() => slow.reached);
  await world.client.schedule.getHandle(`${world.queue}-${OUT}-sync`).trigger();
  await until(async () => (await world.status()).jobs.length === 2);
  slow.open();
  await reconcile;
  await world.kdflow('prove', OUT, '--month', '2026-03', '--out', 'month.xlsx');
  await world.owner().signal('pause', { until: '2099-01-01' });
  await world.ok('resume', OUT);
  await world.start('hubAway');
  out.edit(out.ids()[0], { FNOTE: 'to be undone' });
  await world.ok('undo', OUT, (await world.job('sync')).job, '--yes');
  await world.ok('resume', OUT);
  await world.job('replay', '--bill', out.bill(out.ids()[0]).number, 'NO-SUCH');
  await world.owner().signal('replay', { deadLetters: true });
  await until(async () => (await world.runs()).filter(({ kind }) => kind === 'replay').length === 2);

  const stuck = holdPagesAfter(world, 0);
  const cancelled = await world.start('verify', OUT);
  await until(() => stuck.reached);
  await cancelled.cancel();
  await until(async () => (await world.runs())[0].outcome === 'cancelled');
  stuck.open();

  return historiesOn(world.client, world.queue, TYPES);
}

test('the recorded histories of every workflow type that outlives an upgrade replay on this code', async () => {
  if (process.env.npm_lifecycle_event === 'record-histories') {
    const recorded = (await liveALittle())
      .filter(({ type }) => TYPES.includes(type))
      .map(({ history, ...rest }) => ({
        ...rest,
        history: JSON.parse(historyToJSON(history)),
      }));
    // Who ran the recording, and where, is no part of it.
    const anonymous = (key, value) =>
      ['identity', 'stackTrace', 'normalName'].includes(key) || value?.kind === 'TASK_QUEUE_KIND_STICKY'
        ? undefined
        : value;
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(`${FOLDER}/unreleased.json.gz`, gzipSync(JSON.stringify(recorded, anonymous)));
  }
  installRuntime();
  const histories = readdirSync(FOLDER)
    .flatMap((file) => JSON.parse(gunzipSync(readFileSync(`${FOLDER}/${file}`)).toString()))
    .filter(({ type }) => !REPLACED.includes(type));

  const outcomes = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(
    { workflowBundle: { codePath: BUNDLE } },
    histories,
  )) {
    outcomes.push(error ? `${workflowId}: ${error.message}` : 'replayed');
  }

  expect(outcomes).toEqual(histories.map(() => 'replayed'));
  expect([...new Set(histories.map(({ type }) => type))].sort()).toEqual(TYPES.sort());
  const text = JSON.stringify(histories).replace(/"data":"([^"]*)"/g, (_, data) =>
    Buffer.from(data, 'base64').toString(),
  );
  expect(text).toContain('"scheduled":true');
});

test('no released recording has been changed or removed', () => {
  const files = readdirSync(FOLDER).filter((file) => file !== 'unreleased.json.gz');
  const sums = files.map((file) => [file, hash('sha256', readFileSync(`${FOLDER}/${file}`))]);
  expect(Object.fromEntries(sums)).toEqual(RELEASED);
});
