// A running workflow replays its history after an upgrade, so new code must make the same decisions as the old.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import * as workflows from '../../workflows/index.js';
import { forceContinueAsNew, historiesOn } from '../support/histories.js';
import { standInFixture } from '../support/sqlserver.js';
import { BUNDLE, holdPagesAfter, installRuntime, OUT, onTemporal, until } from '../support/world.js';
import { startWriteback } from '../support/writeback.js';

const FOLDER = 'test/histories';
const TYPES = Object.keys(workflows);

/** Takes a strategy through every job and signal, a tick, a drained slice, a back-off and a continue-as-new. */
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
  await world.job('replay', '--bill', out.bill(out.ids()[0]).number, 'NO-SUCH');
  await world.owner().signal('replay', { deadLetters: true });
  await until(async () => (await world.runs()).filter(({ kind }) => kind === 'replay').length === 2);

  const stuck = holdPagesAfter(world, 0);
  const cancelled = await world.start('verify', OUT);
  await until(() => stuck.reached);
  await cancelled.cancel();
  await until(async () => (await world.runs())[0].outcome === 'cancelled');
  stuck.open();

  await forceContinueAsNew(world.owner());
  await world.job('sync');
  return historiesOn(world.client, world.queue, TYPES);
}

async function writeBackInTwoSteps() {
  const world = await startWriteback(await standInFixture(), { temporal: true });
  for (const side of ['in', 'out']) world.bill(1, { side });
  await world.job('backfill');
  return historiesOn(world.client, world.queue, ['owner', 'backfill', 'jobSlice']);
}

test('the recorded histories of every workflow type replay on this code', async () => {
  if (process.env.npm_lifecycle_event === 'record-histories') {
    const recorded = [...(await liveALittle()), ...(await writeBackInTwoSteps())].map(({ history, ...rest }) => ({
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
  // `apply` replaces the owners and slices of 0.1.0, whose types are gone. Its requesters go on as they are.
  const histories = readdirSync(FOLDER)
    .flatMap((file) => JSON.parse(gunzipSync(readFileSync(`${FOLDER}/${file}`)).toString()))
    .filter(({ type }) => TYPES.includes(type));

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
  for (const sign of ['"scheduled":true', '"drain"', 'step transfer-out']) expect(text).toContain(sign);
});
