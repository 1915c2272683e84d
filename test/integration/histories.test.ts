// A running workflow replays its history after an upgrade, so new code must make the same decisions as the old.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import * as workflows from '../../workflows/index.js';
import { historiesOn } from '../support/histories.js';
import { BUNDLE, holdPagesAfter, installRuntime, OUT, startWorld, until } from '../support/world.js';

const FOLDER = 'test/histories';
const TYPES = Object.keys(workflows);

/** Takes a strategy through every job and signal, a failure, a back-off and a continue-as-new. */
async function liveALittle() {
  const world = await startWorld({ bills: 60, erp: { pageSize: 20, sessions: 1 } });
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
  galaxy.plant({ kind: 'badGateway' }, { times: 4 });
  await world.job('sync');
  out.delete(out.ids()[0]);
  await world.kdflow('verify', OUT);
  await world.job('reconcile');
  await world.job('replay', '--bill', out.bill(out.ids()[0]).number, 'NO-SUCH');
  await world.owner().signal('replay', { deadLetters: true });
  await until(async () => (await world.runs()).filter(({ kind }) => kind === 'replay').length === 2);

  const stuck = holdPagesAfter(world, 0);
  const cancelled = await world.start('verify', OUT);
  await until(() => stuck.reached);
  await cancelled.cancel();
  await until(async () => (await world.runs())[0].outcome === 'cancelled');
  stuck.open();

  const { runId } = await world.owner().describe();
  await until(async () => {
    await world.owner().signal('filler', ' '.repeat(400_000));
    return (await world.owner().describe()).runId !== runId;
  });
  await world.job('sync');
  return historiesOn(world.client, world.queue, TYPES);
}

test('the recorded histories of every workflow type replay on this code', async () => {
  if (process.env.npm_lifecycle_event === 'record-histories') {
    const recorded = (await liveALittle()).map(({ history, ...rest }) => ({
      ...rest,
      history: JSON.parse(historyToJSON(history)),
    }));
    // Who ran the recording, and where, is no part of it.
    const anonymous = (key, value) =>
      ['identity', 'stackTrace', 'normalName'].includes(key) || value?.kind === 'TASK_QUEUE_KIND_STICKY'
        ? undefined
        : value;
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(`${FOLDER}/${manifest.version}.json.gz`, gzipSync(JSON.stringify(recorded, anonymous)));
  }
  installRuntime();
  const histories = readdirSync(FOLDER).flatMap((file) =>
    JSON.parse(gunzipSync(readFileSync(`${FOLDER}/${file}`)).toString()),
  );

  const outcomes = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(
    { workflowBundle: { codePath: BUNDLE } },
    histories,
  )) {
    outcomes.push(error ? `${workflowId}: ${error.message}` : 'replayed');
  }

  expect(outcomes).toEqual(histories.map(() => 'replayed'));
  expect([...new Set(histories.map(({ type }) => type))].sort()).toEqual(TYPES.sort());
});
