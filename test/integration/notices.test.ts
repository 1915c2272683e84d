// From a job's transaction to the webhook, with workers that raise and send at the same time.
import { expect, onTestFinished, test } from 'vitest';
import { deliverNotices } from '../../activities/admin/notices/deliver.js';
import { raiseNotices } from '../../activities/admin/notices/raise.js';
import { notices } from '../../activities/contract/catalogue/notices.js';
import { raiseNotice } from '../../activities/hub/notices.js';
import { openHub } from '../../activities/hub/open.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startWebhook } from '../support/webhook.js';
import { OUT, startWorld } from '../support/world.js';

test('a robot is told in Chinese, once, within its limits, and of no command that deletes', async () => {
  const hook = Object.assign(await startWebhook(), { answer: { errcode: 0 } });
  const webhook = { url: hook.url, format: 'wecom' };
  const sections = { language: 'zh', webhook, console: { url: 'http://localhost:8080' } };
  const world = await startWorld({ bills: 12, sections });
  const config = loadConfig(world.file, world.env);
  const workers = [0, 1].map(() => ({ config, hub: openHub(config) }));
  onTestFinished(async () => void (await Promise.all(workers.map(({ hub }) => hub.close()))));
  async function round() {
    await Promise.all(workers.map((worker) => raiseNotices(worker).then(() => deliverNotices(worker))));
    return hook.received.splice(0).map(({ body }) => body.text.content);
  }

  for (const FQty of ['secret-cell', '***']) world.out.create({ lines: [{ FQty }] });
  await world.job('backfill');
  for (const id of world.out.ids().slice(0, 9)) world.out.delete(id);
  expect((await world.kdflow('reconcile', OUT, '--json')).json.summary).toContain('--allow-deletes');
  hook.answer = { errcode: 45009 };
  await expect(deliverNotices(workers[0])).rejects.toMatchObject({ transient: true });
  Object.assign(hook, { answer: { errcode: 0 }, received: [] });

  const [letters, held, ...more] = await round();
  expect(more).toEqual([]);
  expect(letters).toMatch(/^kdflow：\S+ 有异常数据待处理。\n新增异常数据（死信）2 行。\n对报表的影响：.*\n处理办法：/);
  expect(letters.split('\n').at(-1)).toBe(`http://localhost:8080/strategies/${OUT}?lang=zh#letters`);
  expect(held).toMatch(/出现故障。\n金蝶中有数据查不到了.*将删除 \d+ 行.*\n对报表的影响：.*\n处理办法：.*\n时间/);
  expect(letters + held).not.toMatch(/--|kdflow reconcile|secret-cell/);

  await world.kdflow('reconcile', OUT, '--allow-deletes');
  config.webhook.summaryAt = 0;
  expect(await round()).toEqual([
    expect.stringContaining('金蝶中已查不到 9 张单据'),
    expect.stringContaining('已恢复。'),
    expect.stringMatching(/每日汇总。\n1 个策略中有 1 个需要关注：transfer-out。过去 24 小时运行作业 3 次，失败 1 次/),
  ]);
  expect(await round()).toEqual([]);

  const raise = (tx, once) => raiseNotice(tx, `${world.queue}-${OUT}`, notices.removed(1, [once]), once);
  const { hub } = workers[0];
  await expect(
    hub.transaction((tx) => raise(tx, 'undone').then(() => Promise.reject(new Error('no')))),
  ).rejects.toThrow();
  for (const once of ['A', 'A', 'B', 'C']) await raise(hub, once);
  // As if the minute's other messages had been sent: two places are left.
  await world.sql('UPDATE kdflow_notice SET posted = FALSE');
  const sent = [world.queue, '', '{}', true];
  for (let count = 0; count < 16; count++) {
    const into = 'kdflow_notice (task_queue, strategy, notice, posted, raised_at, settled_at)';
    await world.sql(`INSERT INTO ${into} VALUES (?, UTC_TIMESTAMP(), UTC_TIMESTAMP())`, [sent]);
  }
  const bills = async () => (await round()).map((text) => /已同步删除：(\w+)/.exec(text)[1]);
  expect(await bills()).toEqual(['A', 'B']);
  await world.sql('UPDATE kdflow_notice SET settled_at = settled_at - INTERVAL 1 MINUTE');
  expect(await bills()).toEqual(['C']);
});
