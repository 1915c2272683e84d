import { expect, test } from 'vitest';
import { startGalaxy } from '../../sandbox/galaxy/index.js';
import { OUT, startWorld } from '../support/world.js';

const data = { STK_TRANSFEROUT: { bills: 4 }, BD_MATERIAL: { bills: 4 } };
const plain = (table, more = {}) => ({
  form: 'BD_MATERIAL',
  billKey: 'FMATERIALID',
  billNumber: 'FNumber',
  changeDates: ['FModifyDate'],
  table,
  columns: { name: 'FName' },
  ...more,
});
const outcomes = ({ json }) => Object.fromEntries(json.results.map(({ strategy, outcome }) => [strategy, outcome]));

test('several strategies run in the order of after, and one that fails stops only those that need its first load', async () => {
  const strategies = {
    last: plain('last', { after: ['middle'] }),
    middle: plain('middle', { after: ['first'] }),
    first: plain('first'),
    [OUT]: { use: OUT },
    alive: { use: 'keep-alive' },
  };
  const world = await startWorld({ galaxy: { data }, strategies });
  const { kdflow, hooks } = world;

  for (const [args, said] of [
    [['sync'], 'Name one or more strategies, or give --all.'],
    [['sync', 'first', '--all'], 'Name one or more strategies, or give --all.'],
    [['sync', 'first', 'frist'], 'There is no strategy "frist"'],
    [['backfill', 'first', 'alive'], 'alive writes nothing'],
    [['verify', '--all', '--from', 'soon'], 'is not a date'],
    [['verify', 'first', '--bill', 'A1', 'last'], 'last is a strategy'],
  ]) {
    expect(await kdflow(...args), args.join(' ')).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  }
  expect(await world.runs('first')).toEqual([]);

  const orphans = await kdflow('backfill', 'last,middle', '--json');
  expect(orphans.code).toBe(1);
  expect(orphans.json.results.map(({ summary }) => summary)).toEqual([
    'It comes after middle, which has not been loaded. Run: kdflow backfill middle',
    'It comes after first, which has not been loaded. Run: kdflow backfill first',
  ]);

  await world.sql('RENAME TABLE first TO away');
  const broken = await kdflow('backfill', '--all', '--json');
  expect(outcomes(broken)).toEqual({
    last: 'failed',
    middle: 'failed',
    first: 'failed',
    [OUT]: 'done',
    alive: 'skipped',
  });
  expect(broken.code).toBe(1);
  await expect.poll(async () => (await world.status('last')).jobs, { timeout: 20_000 }).toEqual([]);

  await world.sql('RENAME TABLE away TO first');
  const again = await kdflow('backfill', '--all');
  expect(again.stdout).toMatch(/^transfer-out +skipped +It is live already/m);
  expect(again.stdout).toContain('backfill of 5 strategies: 3 done, 2 skipped.');
  expect(again.code).toBe(0);
  await world.expectEqual('last');

  const order = [];
  hooks.beforeActivity = (name, [pass]) => name.endsWith('Pass') && order.push(pass.strategy);
  expect(outcomes(await kdflow('sync', 'LAST', 'first', 'middle', 'first', 'alive', '--json'))).toEqual({
    ...{ last: 'done', middle: 'done', first: 'done', alive: 'done' },
  });
  expect(order.filter((name, index) => name !== order[index - 1])).toEqual(['first', 'middle', 'last']);

  await world.sql('DELETE FROM middle LIMIT 1');
  const verified = await kdflow('verify', '--all');
  expect(verified.stdout).toContain('3 equal, 1 differs, 1 skipped.\nRepair them with: kdflow reconcile middle\n');
  expect(verified.code).toBe(1);
});

test('a group stands for its data centres, and neither an outage nor a pause keeps the command from ending', async () => {
  const west = await startGalaxy({ data });
  const { acctId, username, appId, appSecret } = west.credentials;
  const connections = { west: { type: 'galaxy', url: west.url, acctId, username, appId, appSecret } };
  const strategies = {
    items: plain('items', { from: ['erp', 'west'] }),
    later: plain('later', { after: ['items-west'] }),
    held: plain('held'),
  };
  const world = await startWorld({ galaxy: { data }, connections, strategies });
  await west.stop();
  await world.ok('pause', 'held');

  const result = await world.kdflow('backfill', 'items', 'later', 'held', '--json');
  const unfinished = { 'items-west': 'unfinished', later: 'unfinished', held: 'unfinished' };
  expect(outcomes(result)).toEqual({ 'items-erp': 'done', ...unfinished });
  expect(result.json.results.slice(1).map(({ summary }) => summary)).toEqual([
    expect.stringMatching(/^It goes on trying by itself\. .*west/),
    'It goes on by itself after the first load of items-west.',
    'It is paused. Its job goes on after: kdflow resume held',
  ]);
  expect(result.code).toBe(1);
  await world.expectEqual('items-erp');

  await world.ok('resume', 'held');
  await world.expectEqual('held');
  expect((await world.kdflow('changes', 'items')).stderr).toContain('items stands for: items-erp, items-west');
});
