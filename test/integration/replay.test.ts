import { expect, test } from 'vitest';
import { failureOf, metadataOf } from '../support/histories.js';
import { OUT, onTemporal, startWorld, until } from '../support/world.js';

test('a replay reads a time range or named bills again, and leaves the watermark alone', async () => {
  const world = await startWorld({ bills: 10 });
  const { out } = world;
  const stamps = ['2020-02-29T23:59:59', '2020-03-01T00:00:00', '2020-03-01T23:59:59.997', '2020-03-02T00:00:00'];
  const [before, first, last, after] = stamps.map((stamp) => out.create({ stamp }));
  const quoted = out.create({ stamp: stamps[0], header: { FBillNo: "调'出%" } });
  await world.job('backfill');
  const { watermark } = await world.status();
  for (const id of out.ids()) out.edit(id, { FNOTE: 'unseen' }, null);
  const replayed = async () =>
    (await world.sql(`SELECT DISTINCT FID FROM transfer_out WHERE FNOTE = 'unseen' ORDER BY FID`)).map(
      ({ FID }) => FID,
    );

  await world.job('replay', '--from', '2020/3/1', '--to', '2020-03-01');
  expect(await replayed()).toEqual([first.id, last.id]);

  out.delete(after.id);
  const injection = "x') or (1=1) or ('a'='a";
  const result = await world.job('replay', '--bill', quoted.number, after.number.toLowerCase(), injection, 'NO-SUCH');
  expect(await replayed()).toEqual([first.id, last.id, quoted.id]);
  expect(result.counts.removed).toBe(1);
  expect(result.notes).toEqual([
    expect.stringMatching(/^Removed 1 bill/),
    `2 numbers matched no bill within the filter: ${injection}, NO-SUCH.`,
  ]);
  await world.moveToTemporal();

  await world.owner().signal('replay', { from: '2020-02-29T15:59:00Z', to: '2020-02-29T16:00:00Z' });
  await until(async () => (await replayed()).includes(before.id));
  await until(async () => (await world.status()).jobs.length === 0);
  expect((await world.status()).watermark).toBe(watermark);

  await world.owner().signal('replay', { bills: ['NOT-THERE'] });
  await until(async () =>
    /Last replay.*matched no bill.*NOT-THERE/.test((await metadataOf(world.owner())).currentDetails),
  );
});

test('a bad start fails at once and says what is valid, and a bare name works', async () => {
  const world = await onTemporal({ bills: 2 });
  const cases = [
    ['backfill', [], `must name a strategy, as in {"strategy":"${OUT}"}. The strategies are: ${OUT}.`],
    ['sync', [{ strategy: 'transfer_out' }], `There is no strategy "transfer_out". The strategies are: ${OUT}.`],
    ['verify', [[1, 2]], 'must name a strategy'],
    ['reconcile', [{ strategy: OUT, allowDelete: true }], 'has no option "allowDelete". Its options are: from, to'],
    ['verify', [{ strategy: OUT, from: '03/04/2026' }], 'ambiguous'],
    ['replay', [{ strategy: OUT, bills: Array.from({ length: 10_001 }, (_, n) => `B${n}`) }], 'more than 10000'],
    ['sync', [OUT], 'not live yet'],
    ['jobSlice', [], 'A slice is started by its strategy'],
    ['owner', [{ strategy: OUT }], 'An owner is started by kdflow apply'],
  ] as const;

  for (const [type, args, message] of cases)
    expect(await failureOf(await world.start(type, ...args))).toContain(message);

  expect(await world.kdflow('replay', OUT)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('exactly one of'),
  });
  expect((await (await world.start('backfill', OUT)).result()).outcome).toBe('done');
});

test('a bad signal is ignored and shown in the status, and the signals describe themselves', async () => {
  const world = await onTemporal();
  const owner = world.owner();
  const lastIgnored = async () => (await owner.query('status')).ignoredSignals.at(-1)?.message ?? '';
  const cases = [
    ['pause', [{ raison: 1 }], 'It did not pause'],
    ['puase', [], 'There is no signal "puase"'],
    ['replay', [], 'exactly one of'],
    ['replay', [{ from: '03/04/2026' }], 'ambiguous'],
    ['replay', [{ bills: [1] }], '"bills" must be bill numbers in quotes'],
    ['replay', [{ deadLetters: true }], 'not live yet'],
    ['kdflow.ask', [{ request: 5 }], 'for kdflow itself'],
    ['cancel', [], 'no job'],
    ['resume', [{ strategy: 'other' }], 'It did not resume'],
    ['cancel', [{ strategy: 'other' }], 'It cancelled nothing'],
    ['accept', [], 'Say which dead letters'],
  ] as const;

  for (const name of ['kdflow.progress', 'kdflow.withdraw', 'kdflow.refresh']) await owner.signal(name, null);
  for (const [name, args, message] of cases) {
    await owner.signal(name, ...args);
    await until(async () => (await lastIgnored()).includes(message));
  }
  await world.client.workflowService.signalWorkflowExecution({
    namespace: 'default',
    workflowExecution: { workflowId: owner.workflowId },
    signalName: 'pause',
    input: { payloads: [{ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('{not json') }] },
  });
  await until(async () => (await world.ok('status')).includes('It did not pause'));

  expect((await owner.query('status')).paused).toBeUndefined();
  const { events } = await owner.fetchHistory();
  expect(events.filter((event) => event.workflowTaskFailedEventAttributes)).toEqual([]);
  const { signalDefinitions, queryDefinitions } = (await metadataOf(owner)).definition;
  const described = [...signalDefinitions, ...queryDefinitions]
    .filter(({ description }) => description)
    .map(({ name }) => name);
  expect(described).toEqual(expect.arrayContaining(['pause', 'resume', 'replay', 'cancel', 'status']));
});
