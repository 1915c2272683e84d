// Views that MySQL would refuse, that can no longer be read, or that nothing keeps up to date.
import { randomBytes } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { gatherOverview } from '../../activities/admin/overview.js';
import { openHub } from '../../activities/hub/open.js';
import { statusReport } from '../../client/status/report.js';
import { loadConfig } from '../../strategies/load/index.js';
import { OUT, startWorld } from '../support/world.js';

const TRANSFERS = { [OUT]: { use: OUT }, in: { use: 'transfer-in' } };
const data = { STK_TRANSFEROUT: { bills: 8 }, STK_TRANSFERIN: { bills: 8 } };

/** What `kdflow status` prints, where Temporal is away. */
async function statusOf({ file, env }) {
  const config = loadConfig(file, env);
  const hub = openHub(config);
  const away = Promise.reject(new Error('Temporal is away.'));
  const overview = await gatherOverview(config, hub, away, Object.values(config.strategies)).finally(() => hub.close());
  return statusReport(config, overview, Date.now());
}

test('views whose maker was dropped, or that are gone, are a problem until apply makes them again', async () => {
  const world = await startWorld({ galaxy: { data }, strategies: TRANSFERS, apply: false, worker: false });
  const { sql, ok, kdflow, queue } = world;
  async function account() {
    const username = `u${randomBytes(5).toString('hex')}`;
    await sql(`CREATE USER ${username} IDENTIFIED BY 'a-long-password'`);
    await sql(`GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, CREATE VIEW, DROP ON ${queue}.* TO ${username}`);
    const url = Object.assign(new URL(`${world.servers.mysql}/${queue}`), { username, password: 'a-long-password' });
    await world.reconfigure({ connections: { warehouse: { type: 'mysql', url: url.href } } });
    const drop = async () => void (await sql(`DROP USER IF EXISTS ${username}`));
    onTestFinished(drop);
    return drop;
  }
  const dropMaker = await account();
  await account();
  await ok('backfill', '--all');
  const views = (await sql("SHOW FULL TABLES WHERE Table_type = 'VIEW'")).map((row) => Object.values(row)[0]);
  expect(views).toEqual(expect.arrayContaining(['transfer_out_counted', 'transfer_out_in_transit', 'kdflow_change']));

  for (const [harm, cause, named] of [
    [dropMaker, /account that made/, views],
    [
      () => sql('DROP VIEW transfer_out_counted, transfer_out_in_transit'),
      /cannot be read/,
      ['transfer_out_counted', 'transfer_out_in_transit'],
    ],
  ]) {
    await harm();
    const checked = await kdflow('check');
    expect(checked.code).toBe(1);
    expect((await world.status()).failing).toMatch(cause);
    for (const printed of [checked.stdout, await statusOf(world)]) {
      expect(printed).toMatch(cause);
      for (const view of named) expect(printed).toContain(view);
    }
    await ok('apply');
    for (const view of views) await sql(`SELECT * FROM ${view} LIMIT 0`);
    await ok('check');
    expect(await statusOf(world)).not.toContain('cannot be read');
    expect(await ok('apply')).toContain('Everything already matches');
  }
});

test('a view that MySQL will refuse fails check, and apply changes nothing', async () => {
  const refused = {
    no_function: 'is_big(FQty)',
    no_table: 'FID IN (SELECT FID FROM nowhere)',
    no_column_in_new_table: 'FID IN (SELECT i.FWrong FROM transfer_in i)',
    grouped: 'SUM(FQty) > 0',
    variable: 'FQty > @least',
    collations: 'FBillNo COLLATE latin1_bin = FNOTE',
    itself: 'FID IN (SELECT FID FROM itself)',
  };
  const strategies = (views) => ({ ...TRANSFERS, [OUT]: { use: OUT, views } });
  const world = await startWorld({ galaxy: { data }, strategies: strategies(refused), apply: false, worker: false });

  const [checked, applied] = [await world.kdflow('check'), await world.kdflow('apply')];

  expect([checked.code, applied.code]).toEqual([1, 2]);
  for (const printed of [checked.stdout, applied.stderr])
    for (const view of Object.keys(refused)) expect(printed).toContain(`MySQL refuses the view \`${view}\``);
  expect(await world.sql('SHOW TABLES')).toEqual([]);

  // These read a table and a view that the same apply makes for a later strategy.
  const received = (from) => `FBillNo IN (SELECT FSrcBillNo FROM ${from}) AND FNOTE <> 'a@b from x'`;
  await world.reconfigure({
    strategies: strategies({ a: received('transfer_in'), b: received('transfer_in_counted') }),
  });
  expect([await world.count('a'), await world.count('b')]).toEqual([0, 0]);
});

test('a new table is a problem until it is filled, and what is left behind is named', async () => {
  const world = await startWorld({ galaxy: { data }, strategies: TRANSFERS });
  const { ok, kdflow, sql } = world;
  await ok('backfill', '--all');
  const before = await world.count('transfer_out_counted');
  const sent = {
    use: OUT,
    table: 'sent',
    views: {
      '{table}_counted': null,
      transfer_out_counted: "FDocumentStatus = 'C' AND FCancelStatus = 'A' AND NOT FIsGenForIOS",
    },
  };

  world.configure({ strategies: { [OUT]: sent } });
  expect(await ok('apply')).toMatch(/Retire in.*no longer kept up to date: transfer_in, transfer_in_counted/);

  expect(await world.count('transfer_out_counted')).toBe(0);
  expect((await world.status()).problems).toEqual([expect.stringMatching(/sent is not filled yet/)]);
  await world.work();
  expect((await world.status()).problems).toEqual([]);
  expect(await world.count('transfer_out_counted')).toBe(before);

  await world.reconfigure({ strategies: { [OUT]: { ...sent, columns: { FNOTE: null } } } });
  const printed = async () => [await statusOf(world), (await kdflow('check')).stdout];
  const frozen = /no longer kept up to date.*: transfer_in, transfer_in_counted, transfer_out, sent\.FNOTE\./;
  for (const text of await printed()) expect(text).toMatch(frozen);
  await sql('DROP VIEW transfer_in_counted');
  await sql('DROP TABLE transfer_in, transfer_out');
  await sql('ALTER TABLE sent DROP COLUMN FNOTE');
  await ok('apply');
  for (const text of await printed()) expect(text).not.toContain('no longer kept');
  expect(await world.count('transfer_out_counted')).toBe(before);
});
