// No address is called here but those of the test's own servers.
import { expect, onTestFinished, test, vi } from 'vitest';
import { sendNotice } from '../../activities/runtime/notices.js';
import { readTemporalSettings } from '../../worker/temporal-settings.js';
import { startWebhook } from '../support/webhook.js';
import { load, refusal } from './config-files.js';

const HUB = "connections:\n  hub: { type: mysql, url: 'mysql://u:p@localhost/d' }\n";
const galaxy = (keys: string) =>
  `${HUB}  it: { type: galaxy, acctId: a, username: u, appId: i, appSecret: hunter2, ${keys} }`;
const cosmic = (keys: string) =>
  `${HUB}  it: { type: cosmic, accountId: 1, username: u, appId: i, appSecret: hunter2, ${keys} }`;
const receiver = (keys: string) => `${HUB}  it: { type: http, secret: ${'x'.repeat(32)}, ${keys} }`;
const webhook = (keys: string) => `${HUB}webhook: { ${keys} }`;
const TOKEN = 'hunter2-0123456789-abcdef';

test.each([
  [galaxy("url: 'http://erp.test/k3cloud', auth: password, password: hunter2"), 'it.url: The password', 'erp.test'],
  [galaxy("url: 'HTTP://192.0.2.1:81/k3cloud', auth: app-secret"), 'it.url: The app secret', '192.0.2.1:81'],
  [galaxy("url: 'http://localhost.test/k3cloud', auth: app-secret"), 'it.url: The app secret', 'localhost.test'],
  [galaxy("url: 'http://erp.test/k3cloud', auth: headers"), 'it.url: A signature that never expires', 'erp.test'],
  [galaxy("url: 'http://localhost', auth: headers, proxy: 'http://proxy.test'"), 'it.proxy: A signature', 'proxy.test'],
  [cosmic("url: 'http://[2001:db8::1]/ierp'"), 'it.url: The app secret', '[2001:db8::1]'],
  [cosmic("url: 'http://erp.test', auth: two-step"), 'it.url: The app secret', 'erp.test'],
  [cosmic("url: 'http://erp.test', proxy: 'https://proxy.test'"), 'it.url: The app secret', 'erp.test'],
  [cosmic("url: 'http://localhost', proxy: 'http://proxy.test'"), 'it.proxy: The app secret', 'proxy.test'],
  [galaxy("url: 'https://erp.test', proxy: 'http://u:hunter2@proxy.test'"), "it.proxy: The proxy's", 'proxy.test'],
  [receiver("url: 'http://wms.test/in', headers: { X-Key: hunter2 }"), 'it.url: A token in headers', 'wms.test'],
  [receiver("url: 'http://u:hunter2@wms.test/in'"), 'it.url: A token in the address', 'wms.test'],
  [receiver("url: 'http://wms.test/in?key=hunter2'"), 'it.url: A token in the address', 'wms.test'],
  [receiver(`url: 'http://wms.test/in/${TOKEN}'`), 'it.url: A token in the address', 'wms.test'],
  [webhook("url: 'http://chat.test/hook/hunter2', format: feishu"), "webhook.url: The robot's address", 'chat.test'],
  [webhook("url: 'http://alerts.test/?token=hunter2'"), 'webhook.url: A token in the address', 'alerts.test'],
])('a secret for http:// on another machine needs allowCleartext (%#)', (yaml, what, host) => {
  const message = refusal(yaml);
  for (const part of [what, `${host} in clear text`, 'allowCleartext: true']) expect(message).toContain(part);
  expect(message).not.toContain('hunter2');
  expect(load(yaml.replace(/ }$/, ', allowCleartext: true }')).hub.type).toBe('mysql');
});

test.each([
  galaxy("url: 'http://erp.test/k3cloud'"),
  galaxy("url: 'http://erp.test/k3cloud', auth: sign, proxy: 'http://proxy.test'"),
  galaxy("url: 'https://erp.test/k3cloud', auth: headers, proxy: 'http://proxy.test'"),
  galaxy("url: 'https://erp.test/k3cloud', auth: app-secret, proxy: 'http://proxy.test'"),
  galaxy("url: 'https://erp.test/k3cloud', proxy: 'https://u:p@proxy.test'"),
  galaxy("url: 'https://erp.test/k3cloud', proxy: 'http://u:p@127.0.0.1:3128'"),
  ...['LocalHost', '127.8.0.2:81', '[::1]', '[::ffff:127.0.0.1]'].map((host) => cosmic(`url: 'http://${host}'`)),
  receiver("url: 'http://wms.test/hooks/v2/materials-and-their-units'"),
  receiver(`url: 'https://wms.test/${TOKEN}', headers: { X-Key: k }`),
  webhook("url: 'http://alerts.test/kdflow'"),
  webhook("url: 'http://127.0.0.1/?token=t', format: dingtalk"),
])('signatures, TLS and this machine need nothing (%#)', (yaml) => {
  expect(load(yaml).hub.type).toBe('mysql');
});

test.each([
  { TEMPORAL_API_KEY: 'hunter2', TEMPORAL_TLS: 'false' },
  { TEMPORAL_GRPC_META_AUTHORIZATION: 'Bearer hunter2' },
  { TEMPORAL_GRPC_META_X_ACCESS_TOKEN: 'hunter2' },
])("Temporal's credentials need TLS, this machine or allowCleartext: %o", (env) => {
  const read = (keys: string, more = {}) =>
    readTemporalSettings(load(`${HUB}temporal: { ${keys} }`, { env: { ...env, ...more } }).temporal).connection;
  const [name] = Object.keys(env);
  expect(() => read("address: 'temporal.test:7233'")).toThrow(
    new RegExp(`^(?!.*hunter2).*${name} would go to temporal.test:7233 in clear text.*allowCleartext`),
  );
  expect(read("address: 'temporal.test:7233', allowCleartext: true").tls).toBe(false);
  expect(read("address: '[::1]:7233'").tls).toBe(false);
  expect(read("address: 'temporal.test:7233'", { TEMPORAL_TLS: 'true' }).tls).toBeTruthy();
  expect(load(HUB, { env }).secrets).toContain(env[name]);
});

test("a notice for this machine does not leave it through the environment's proxy", async () => {
  const [hook, proxy] = [await startWebhook(), await startWebhook()];
  for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, new URL(proxy.url).origin);
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const text = { en: 'It broke.', zh: '坏了。' };
  const notice = { strategies: [], event: 'failing', at: 0, what: text, means: text };
  await sendNotice(load(webhook(`url: '${hook.url}'`)), notice);
  expect([hook.received.length, proxy.received.length]).toEqual([1, 0]);
});
