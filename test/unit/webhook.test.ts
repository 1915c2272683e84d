import { expect, onTestFinished, test, vi } from 'vitest';
import { watchHub } from '../../activities/admin/notices/hub-outage.js';
import { unavailable } from '../../activities/databases/mysql/errors.js';
import { sendNotice } from '../../activities/runtime/notices.js';
import { startWebhook } from '../support/webhook.js';
import { load, withStrategies } from './config-files.js';

const AT = Date.parse('2026-03-01T08:00:00Z');
const NOTICE = {
  ...{ strategies: ['out'], event: 'failing', at: AT, detail: '服务器忙' },
  what: { en: 'It broke.', zh: '坏了。' },
  means: { en: 'Old numbers.', zh: '数字是旧的。' },
} as const;
const MESSAGE = 'It broke.\nEffect: Old numbers.\nDetail: 服务器忙';
const TEXT = `kdflow: erp-out is failing.\n${MESSAGE}\nTime: 2026-03-01 16:00:00 Asia/Shanghai`;
const SECRET = 'SEC-made-up';
const CONFIG = { ...load(withStrategies('out: { use: transfer-out, from: erp }')), temporal: { taskQueue: 'erp' } };
const CONSOLE = { console: { url: 'https://kdflow.example.com' } };

async function sent(format, answer, { secret = undefined, notice = {}, config = {} } = {}) {
  vi.setSystemTime(AT);
  onTestFinished(() => void vi.useRealTimers());
  const hook = Object.assign(await startWebhook(), { answer });
  await sendNotice({ ...CONFIG, ...config, webhook: { url: hook.url, format, secret } }, { ...NOTICE, ...notice });
  return { query: Object.fromEntries(hook.received[0].query), body: hook.received[0].body };
}

test('plain JSON names the task queue, the strategy and the event, and links to the console', async () => {
  expect((await sent('json', 'thanks', { config: CONSOLE })).body).toEqual({
    ...{ taskQueue: 'erp', strategy: 'out', event: 'failing', message: MESSAGE, at: '2026-03-01T08:00:00.000Z' },
    ...{ strategies: ['out'], url: 'https://kdflow.example.com/strategies/out?lang=en' },
  });
});

// The signatures were worked out with Python's hmac, by each vendor's recipe.
test('DingTalk is signed in the address, in milliseconds, beside its token', async () => {
  expect(await sent('dingtalk', { errcode: 0 }, { secret: SECRET })).toEqual({
    query: {
      access_token: 'robot-token-1234',
      timestamp: '1772352000000',
      sign: 'MzRfT6qoNQcca4PzTUSbu53iu+K4DSvi9jSoZOKxrDs=',
    },
    body: { msgtype: 'text', text: { content: TEXT } },
  });
  expect((await sent('dingtalk', { errcode: 0 })).query).toEqual({ access_token: 'robot-token-1234' });
});

test('Feishu is signed in the body, in seconds', async () => {
  const message = { msg_type: 'text', content: { text: TEXT } };
  const signature = { timestamp: '1772352000', sign: 'k1ceA3t3QaIImg+dMW+hWuBN5tGbBa6aENSJdfVq6I0=' };
  expect((await sent('feishu', { code: 0 }, { secret: SECRET })).body).toEqual({ ...message, ...signature });
  expect((await sent('feishu', { code: 0 })).body).toEqual(message);
});

test("a message fits WeCom's 2,048 bytes, and mentions nobody", async () => {
  expect((await sent('wecom', { errcode: 0 })).body).toEqual({ msgtype: 'text', text: { content: TEXT } });
  const long = `<at user_id="all"></at> @all ${'长😀'.repeat(4000)}`;
  const notice = { what: { zh: long }, detail: long, strategies: ['out', 'in'], path: '/#top' };
  const config = { ...CONSOLE, language: 'zh' };
  const { content } = (await sent('wecom', { errcode: 0 }, { notice, config })).body.text;
  expect(content).toMatch(/^kdflow：erp-out 等 2 个策略出现故障。\n.*…\n时间：.*\nhttps:.*\/\?lang=zh#top$/);
  expect(content.isWellFormed()).toBe(true);
  expect(Buffer.byteLength(content)).toBeLessThanOrEqual(2048);
  expect(content).not.toMatch(/[<@]/);
});

test.each([
  ['json', 503, {}, 'Unavailable', 'HTTP 503'],
  ['json', 404, {}, 'Unavailable', 'HTTP 404'],
  ['json', 401, {}, 'Config', 'HTTP 401'],
  ['dingtalk', 200, { errcode: 130101 }, 'Unavailable', 'code 130101'],
  ['dingtalk', 200, { errcode: 660026 }, 'Unavailable', 'code 660026'],
  ['dingtalk', 200, { errcode: 310000 }, 'Config', 'code 310000'],
  ['wecom', 200, { errcode: 45009 }, 'Unavailable', 'code 45009'],
  ['feishu', 200, { code: 19021 }, 'Config', 'code 19021'],
  ['feishu', 200, '<html>Sign in</html>', 'Config', 'not as a feishu robot does'],
] as const)('%s answering %i %j is a fault of kind %s', async (format, status, answer, kind, words) => {
  const { url } = Object.assign(await startWebhook(), { status, answer });
  const message = expect.stringContaining(words);
  await expect(sendNotice({ ...CONFIG, webhook: { url, format } }, NOTICE)).rejects.toMatchObject({ kind, message });
});

test('a webhook that is away is a transient fault, which does not quote its address', async () => {
  const { url, stop } = await startWebhook();
  await stop();
  await expect(sendNotice({ ...CONFIG, webhook: { url, format: 'json' } }, NOTICE)).rejects.toMatchObject({
    transient: true,
    message: 'The webhook did not answer (ECONNREFUSED).',
  });
});

test('that the hub is away is told once it has lasted, also with Temporal away, and is tried until it is taken', async () => {
  onTestFinished(() => void vi.useRealTimers());
  const hook = Object.assign(await startWebhook(), { status: 503 });
  const temporal = { workflow: { getHandle() {} }, withDeadline: () => Promise.reject(new Error('no answer')) };
  const outage = watchHub({ ...CONFIG, webhook: { url: hook.url, format: 'json' } }, temporal);
  async function postsAfter(seconds: number) {
    vi.setSystemTime(AT + seconds * 1000);
    await outage.note(unavailable(CONFIG.hub, 'ECONNREFUSED'));
    return hook.received.length;
  }
  expect([await postsAfter(0), await postsAfter(29), await postsAfter(30)]).toEqual([0, 0, 1]);
  hook.status = 200;
  expect([await postsAfter(35), await postsAfter(40), await outage.ended()]).toEqual([2, 2, undefined]);
  await outage.note();
  expect(await outage.ended()).toMatchObject({ unsent: false, notice: { strategies: ['out'], at: AT } });
});
