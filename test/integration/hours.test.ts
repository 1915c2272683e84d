// Quiet and heavy hours on real jobs, with this process's clock put forward.
import { expect, onTestFinished, test } from 'vitest';
import { overviewInHub } from '../../activities/admin/overview.js';
import { openHub } from '../../activities/hub/open.js';
import { statusReport } from '../../client/status/report.js';
import { loadConfig } from '../../strategies/load/index.js';
import { isPage, OUT, rowsServed, startWorld, until } from '../support/world.js';

const HOUR = 3_600_000;
const wall = (time: number) => new Date(time + 8 * HOUR).toISOString().slice(0, 16).replace('T', ' ');

test('a backfill waits for its heavy hours, stops for the quiet hours, and goes on from its checkpoint', async () => {
  const { now } = Date;
  const start = now();
  const putClockTo = (hours: number) => void (Date.now = () => now() + hours * HOUR);
  onTestFinished(() => void (Date.now = now));
  const inHours = (hours: number) => wall(start + hours * HOUR);
  const range = (from: number, to: number) => [from, to].map((hours) => inHours(hours).slice(11)).join('-');
  // With callsPerDay, the calls go through the budget that workers share.
  const erp = { pageSize: 20, sessions: 1, callsPerDay: 100_000, heavyHours: [range(1, 6)], quietHours: [range(2, 3)] };
  const world = await startWorld({ bills: 60, erp, out: { staleAfter: '20m' } });
  const { galaxy } = world;
  const config = loadConfig(world.file, world.env);
  const hub = openHub(config);
  onTestFinished(() => hub.close());
  async function statusOnceHeld(why: string, language = 'en') {
    await until(async () => (await world.status()).jobs[0]?.held?.why === why);
    const strategies = [await overviewInHub(config, hub, config.strategies[OUT])];
    return statusReport({ ...config, language }, { strategies, problems: [], problemDetails: [] }, Date.now());
  }

  const backfill = world.job('backfill');
  expect(await statusOnceHeld('heavy')).toContain(`backfill: waits until ${inHours(1)}:00, when the heavy hours begin`);
  expect(galaxy.stats.calls).toEqual([]);

  // The quiet hours begin in the middle of a batch.
  let pages = 0;
  galaxy.settings.beforeQuery = (call) => {
    if (isPage(call) && ++pages === 4) putClockTo(2);
  };
  putClockTo(1);
  expect(await statusOnceHeld('quiet', 'zh')).toContain(`全量加载：处于静默时段，${inHours(3)}:00 自动继续`);
  expect(pages).toBe(4);
  const callsBefore = galaxy.stats.calls.length;
  for (const command of ['preview', 'check']) {
    const { code, stdout, stderr } = await world.kdflow(command, OUT);
    expect([code, stdout + stderr]).toEqual([
      1,
      expect.stringContaining(`not called until ${inHours(3)}:00 Asia/Shanghai`),
    ]);
  }
  expect(galaxy.stats.calls).toHaveLength(callsBefore);

  putClockTo(3);
  const total = galaxy.rows('STK_TRANSFEROUT', ['FQty']).length;
  expect((await backfill).counts).toMatchObject({ read: total, written: total });
  expect(rowsServed(world)).toBeLessThan(1.5 * total);
  await world.expectEqual();

  putClockTo(7);
  await world.job('sync');
  const waiting = world.job('verify');
  await statusOnceHeld('heavy');
  await world.ok('status', '--check');
  const [hurried, first] = [await world.job('verify', '--now'), await waiting];
  expect(hurried).toMatchObject({ job: first.job, verdict: { outcome: 'equal' } });
  expect(hurried.verdict.text.summary.zh).toBe(`与金蝶一致。范围：全部单据；读取 ${total} 行。`);
  expect(world.notices).toEqual([]);
});
