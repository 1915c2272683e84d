import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { letterReason, REASONS } from '../../activities/contract/catalogue/letters.js';
import { decimal } from '../../client/console/pages/parts.js';
import { CONNECTIONS, load } from './config-files.js';

test.each([
  ['users: { audit: { password: short } }', 'console.users.audit.password: Give at least 12 characters.'],
  [
    'users: { audit: { password: long-enough-now, role: admin } }',
    'console.users.audit.role: This is not a known choice.',
  ],
  [
    'users: { audit: { password: long-enough-now }, AUDIT: { password: long-enough-too } }',
    'Another user has this name.',
  ],
  ['url: https://example.com/kdflow', 'and no path'],
  ['temporalUi: "javascript:alert(1)"', 'starts with https://'],
  ['proxies: [0.0.0.0/0]', 'Give an IP address, or a range'],
  ['listen: 8234', 'Give a host and a port'],
])('the config refuses console: { %s }', (keys, message) => {
  expect(() => load(`${CONNECTIONS}console: { ${keys} }`)).toThrow(message);
});

test('by default the console is on loopback, and a user only looks', () => {
  const { console: settings } = load(
    `${CONNECTIONS}console: { url: "HTTPS://Kd.example.com/", users: { audit: { password: 123456789012 } } }`,
  );
  expect(settings).toMatchObject({
    listen: '127.0.0.1:8234',
    url: 'https://kd.example.com',
    users: { audit: { role: 'viewer' } },
  });
});

test('a decimal keeps every digit', () => {
  const digits = ['-1234567.5000000000', '1000.0000000000', '100', '9007199254740993.0000000001', '***'];
  expect(digits.map(decimal)).toEqual(['-1,234,567.5', '1,000', '100', '9,007,199,254,740,993.0000000001', '***']);
});

test("dead letters' reasons have their Chinese, under the English that the code has now", () => {
  const files = ['activities/targets', 'activities/databases'].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).flatMap((name) => (name.endsWith('.ts') ? `${folder}/${name}` : [])),
  );
  const code = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  const unfit = [...code.matchAll(/new Unfit\(\s*(['"`])(.+?)\1/g)].map(([, , reason]) =>
    reason.replace(/\$\{.*?\}/g, '1'),
  );
  expect(unfit.length).toBeGreaterThan(10);
  expect(unfit.filter((reason) => letterReason(reason).zh === reason)).toEqual([]);
  const words = Object.keys(REASONS).flatMap((reason) =>
    reason.split(/\{\}|(?<=^no match|^several matches|characters|bytes)/),
  );
  expect(words.filter((some) => !code.includes(some.trim()))).toEqual([]);
  expect(letterReason('the value does not fit: it takes 60 characters, and NO is nvarchar(50)').zh).toBe(
    '值无法写入：有 60 个字符，而 NO 的类型是 nvarchar(50)',
  );
});
