import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { progressDisplay } from '../../client/progress.js';
import { openTerminal } from '../../client/terminal.js';
import { freePort, temporalCli } from '../../sandbox/services/index.js';
import { run } from '../../sandbox/services/install.js';
import { OUT, pauseSchedule, onTemporal, until } from '../support/world.js';

test('status and runs tell how each strategy stands, with whatever is still up', async () => {
  const out = { use: OUT, schedule: '0 0 29 2 *', reconcile: 'manual' };
  const strategies = { [OUT]: out, ping: { use: 'keep-alive' } };
  const world = await onTemporal({ bills: 3, strategies });
  const rows = world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length;
  const expectUnhealthy = async (words: RegExp) =>
    expect(await world.kdflow('status', '--check')).toMatchObject({ code: 1, stdout: expect.stringMatching(words) });

  await expectUnhealthy(/transfer-out: It has never been loaded/);
  const gone = world.out.create({ lines: [{ FQty: '1.5' }] });
  await world.job('backfill');
  world.out.delete(gone.id);
  await world.job('reconcile');
  expect((await world.ok('status', '--check')).trimEnd().split('\n')).toEqual([
    expect.stringMatching(/^Strategy +State +Synced +Rows +Dead letters +Verdict$/),
    expect.stringMatching(`^transfer-out +live +\\d+s ago +${rows} +0 +equal \\d+s$`),
    expect.stringMatching(/^ping +live +never /),
    '',
    'No problems. Times are in Asia/Shanghai.',
  ]);
  expect(await world.ok('status', OUT)).toMatch(/^Next run: \d{4}-02-29 00:00:00\nLast verified: .* Equal to Kingdee/m);
  expect(await world.ok('runs', OUT)).toMatch(
    new RegExp(`reconcile +done .* 1 extra, 1 removed.*\n.* backfill +done .* ${rows + 1} written`),
  );

  const restoring = readFileSync('docs/ops/problems.md', 'utf8').match(/```sql\n([^]*?);\n```/)[1];
  const inThisWorld = restoring.replace('kdflow-', `${world.queue}-`).replace('2026-03-01', '2000-01-01');
  for (const statement of inThisWorld.split(';')) await world.sql(statement);
  expect(await world.sql('SELECT id, FBillNo, FQty FROM transfer_out_restored')).toEqual([
    { id: gone.lineIds[0], FBillNo: gone.number, FQty: '1.5000000000' },
  ]);

  const where = ['--address', world.servers.temporal, '--workflow-id', world.owner().workflowId];
  const input = ['--input', '{"reason":"stocktaking"}'];
  await run(await temporalCli(), ['workflow', 'signal', ...where, '--name', 'pause', ...input]);
  await until(async () => (await world.status()).paused?.reason === 'stocktaking');
  expect(await world.ok('pause', '--all')).toBe(
    'transfer-out is paused. It was paused already, by "stocktaking".\nping is paused.\n',
  );

  const away = `127.0.0.1:${await freePort()}`;
  world.configure({ connections: { warehouse: { type: 'mysql', url: `mysql://kdflow@${away}/gone` } } });
  await expectUnhealthy(new RegExp(`transfer-out +paused .*: stocktaking[^]*${away}`));

  await world.stopWorkers();
  world.configure({ connections: {}, strategies: { ...strategies, [OUT]: { ...out, staleAfter: '1s' } } });
  await world.ok('apply');
  await pauseSchedule(world.client.schedule.getHandle(`${world.queue}-${OUT}-sync`));
  await expectUnhealthy(/: stocktaking; schedule paused[^]*No worker is running[^]*transfer-out: Stale/);

  world.configure({ sections: { temporal: { address: away, taskQueue: world.queue } } });
  expect(await world.ok('status', '--json')).toMatchObject({
    healthy: false,
    problems: [expect.stringContaining(`Temporal at ${away} did not answer`), expect.stringContaining('No worker')],
    strategies: [{ phase: 'live', rows }, { strategy: 'ping' }],
  });
});

test.each([
  ['a bar on a terminal', true, /█{6}░{18} loading, 25 rows/],
  ['plain lines elsewhere, one for each stage', false, /^loading, 25 rows\ncomparing\n$/],
])('progress is %s', (_, isTTY, expected) => {
  const stderr = Object.assign(new PassThrough(), { isTTY, columns: 80 });
  const display = progressDisplay(openTerminal({ stdout: new PassThrough(), stderr }));
  display.show('loading', 'loading, 25 rows', 0.25);
  display.show('loading', 'loading, 50 rows', 0.5);
  display.show('comparing', 'comparing', 0);
  display.stop();
  expect(String(stderr.read())).toMatch(expected);
});
