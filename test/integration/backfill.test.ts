import { expect, test } from 'vitest';
import { startWorld } from '../support/world.js';

const isPage = (call) => call.fields.length > 10;

test('a backfill equals Kingdee with capped pages, a bill longer than a page, and bills changing under it', async () => {
  const world = await startWorld({ bills: 200, galaxy: { pageCap: 30 }, erp: { pageSize: 50, sessions: 2 } });
  const { galaxy, out } = world;
  out.create({ lines: 95, stamp: galaxy.now(-86_400_000) });
  const ids = out.ids();
  let pages = 0;
  galaxy.settings.beforeQuery = (call) => {
    if (!isPage(call) || ++pages > 20) return;
    out.edit(ids[(pages * 37) % 200], { FNOTE: `changed on page ${pages}` });
    out.addLine(ids[(pages * 11) % 200]);
    out.create({ lines: 2 });
  };

  await world.job('backfill');

  await world.expectEqual();
  expect(await world.status()).toMatchObject({ phase: 'live', rows: await world.count(), openDeadLetters: 0 });
  expect(galaxy.stats.peakConcurrentCalls).toBeLessThanOrEqual(2);
  expect(await world.count('kdflow_batch')).toBe(0);
  expect(await world.count('kdflow_batch_part')).toBe(0);
  const counted = galaxy.rows('STK_TRANSFEROUT', ['FQty', 'FDocumentStatus', 'FCancelStatus', 'FIsGenForIOS']);
  expect(await world.count('transfer_out_counted')).toBe(
    counted.filter((row) => row.FDocumentStatus === 'C' && row.FCancelStatus === 'A' && !row.FIsGenForIOS).length,
  );
});
