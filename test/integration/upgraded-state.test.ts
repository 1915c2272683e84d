// The state that 0.2.0 saved, in its own shape, on today's jobs. test/upgrade/ does the same with the real program.
import { expect, test } from 'vitest';
import { openConsole } from '../support/console.js';
import { afterFetches } from '../support/direct.js';
import { OUT, rowsServed, startWorld } from '../support/world.js';

const result = { window: {}, suspects: 0, removals: 0 };
const passed = (title, more = {}) => ({ title, lasting: true, step: 0, round: 0, result: { ...result, ...more } });

/** Stops a backfill, or a reload, in its load. That leaves real rows and lists. Saves it as 0.2.0 would have. */
async function stoppedAs(fetches: number, checkpointOf, reloadFor?: object) {
  const world = await startWorld({ bills: 120, erp: { pageSize: 20, sessions: 1 } });
  if (reloadFor) await world.job('backfill');
  await world.sql('DELETE FROM kdflow_job_bill');
  world.hooks.shouldStop = afterFetches(fetches);
  await (reloadFor ? world.reconfigure({ out: reloadFor }) : world.kdflow('backfill', OUT));
  world.hooks.shouldStop = undefined;
  const [{ owner_state: saved, revision }] = await world.sql('SELECT * FROM kdflow_strategy');
  const { parked, position, savedAt } = JSON.parse(saved);
  const { id, request, checkpoint: stopped } = parked[0];
  const { counts, batches } = stopped;
  await world.sql('UPDATE kdflow_job_bill SET round = 0');
  const checkpoint = { revision, step: 0, round: 0, rounds: 0, batches, counts, notes: [], ...checkpointOf(stopped) };
  const job = { id, request, requesters: [], standalone: true, askedAt: 1, checkpoint };
  const lists = { pauses: [], parked: [], failures: [], owed: [], ignoredSignals: [] };
  const state = { version: 2, strategy: OUT, jobs: [job], running: id, position, savedAt, ...lists };
  await world.sql('UPDATE kdflow_strategy SET owner_state = ?', [JSON.stringify(state)]);
  world.loseOwners();
  world.galaxy.stats.reset();
  return world;
}

test("a backfill of 0.2.0 goes on from its load's cursor, and needs no second reading", async () => {
  const world = await stoppedAs(3, ({ scan }) => ({
    done: [passed('check the target')],
    pass: { title: 'load' },
    scan,
  }));
  const [loaded, total] = [await world.count(), world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length];
  expect(loaded).toBeGreaterThan(total / 3);
  expect(loaded).toBeLessThan(total);

  expect(await world.ok('apply')).toContain(`Upgrade the state of ${OUT}`);
  await world.job('backfill');

  await world.expectEqual();
  expect(rowsServed(world)).toBeLessThan(total - loaded / 2);
  expect(await world.ok('apply')).toContain('already matches');
});

test('a backfill of 0.2.0 that had finished its load only catches up', async () => {
  const world = await stoppedAs(3, ({ scan }) => ({
    done: [passed('check the target'), passed('load', { clock: scan.clock })],
    pass: { title: 'catch up' },
  }));
  // What it has loaded is all that there is.
  const loaded = new Set((await world.sql('SELECT FID FROM transfer_out')).map(({ FID }) => String(FID)));
  for (const id of world.out.ids()) if (!loaded.has(String(id))) world.out.delete(id);
  world.out.edit(world.out.ids()[0], { FNOTE: 'changed meanwhile' });

  await world.ok('apply');
  await world.job('backfill');

  await world.expectEqual();
  expect(rowsServed(world)).toBeLessThan((await world.count()) / 4);
});

test("a reload of 0.2.0 goes on from its load's cursor, fills every row, and removes what has gone", async () => {
  const loading = ({ scan }) => ({ done: [], pass: { title: 'load' }, scan });
  const world = await stoppedAs(3, loading, { columns: { qty_again: { from: 'FQty', type: 'decimal' } } });
  const [filled, total] = [await world.count('transfer_out WHERE qty_again IS NOT NULL'), await world.count()];
  expect(filled).toBeGreaterThan(total / 3);
  expect(filled).toBeLessThan(total);
  const [{ FID: unread }] = await world.sql('SELECT FID FROM transfer_out WHERE qty_again IS NULL LIMIT 1');
  world.out.delete(world.out.ids().find((id) => String(id) === unread));

  expect(await world.ok('apply')).toContain(`Upgrade the state of ${OUT}`);
  await world.ok('resume', OUT);

  await world.expectEqual();
  expect(rowsServed(world)).toBeLessThan(total - filled / 2);
  expect(await world.runs()).toContainEqual(expect.objectContaining({ kind: 'reconcile', outcome: 'done' }));
  expect((await world.status()).problems).toEqual([]);
});

test('a failure that 0.2.0 saved keeps its system and its remedy', async () => {
  const world = await startWorld();
  const fault = { kind: 'Credentials', message: 'Connection "erp": Kingdee refused the login: "no".' };
  const lists = { jobs: [], pauses: [], parked: [], owed: [], ignoredSignals: [] };
  const state = { version: 2, strategy: OUT, failures: [{ request: { kind: 'sync' }, fault, at: 1 }], ...lists };
  await world.sql('UPDATE kdflow_strategy SET owner_state = ?', [JSON.stringify(state)]);
  await world.ok('apply');
  expect((await world.status()).problemDetails).toMatchObject([
    { args: { system: { type: 'kingdee', name: 'erp' }, symptom: 'login-refused' } },
  ]);
});

test('the reasons that earlier releases kept in English alone are read in Chinese too', async () => {
  const world = await startWorld({ bills: 1 });
  world.out.create({ lines: [{ FQty: 'many' }] });
  await world.job('backfill');
  const site = await openConsole(world);
  const cause = { strategy: OUT, kind: 'rejected', column: 'FQty', cause: 'not a number' };
  await site.post('/actions/accept', { ...cause, all: 'true' });
  await world.sql(`UPDATE kdflow_action SET input = JSON_REMOVE(input, '$.causeZh')`);
  await site.post('/actions/resume', { strategy: OUT });
  await world.sql(`UPDATE kdflow_action SET answers = NULL, outcome = IF(kind = 'resume', 'waiting', 'failed')`);
  await world.sql(`UPDATE kdflow_run SET outcome = 'failed'`);
  await world.sql('UPDATE kdflow_dead_letter SET reason_zh = NULL');
  for (const reason of ['the value does not fit: it takes 60 characters, and NO is nvarchar(50)', 'of no release']) {
    const ids = { strategy: `${world.queue}-${OUT}`, step: '', bill: '1', row_key: reason, kind: 'rejected' };
    await world.sql('INSERT INTO kdflow_dead_letter SET ?, opened_at = NOW()', [{ ...ids, reason }]);
  }

  await world.sql('DELETE FROM kdflow_migration WHERE version = 3');
  await world.ok('apply');

  const chinese = site.visitor({ 'accept-language': 'zh-CN' });
  const { text } = await chinese.get(`/strategies/${OUT}`);
  for (const words of ['不是数字', '值无法写入：有 60 个字符，而 NO 的类型是 nvarchar(50)', 'of no release'])
    expect(text).toContain(words);
  expect(text).toContain('原因由旧版本记录');
  expect((await chinese.get('/activity')).text).toMatch(/恢复 .* 已提交 .* · 不是数字 .* 未能确认/);
  expect(await world.ok('dead-letters', OUT, '--json')).toContainEqual(
    expect.objectContaining({ reason: 'not a number', letters: [expect.objectContaining({ reason: 'not a number' })] }),
  );
});
