import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { because, REASONS } from '../../activities/contract/catalogue/reasons.js';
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

test("dead letters' reasons have their parts in both languages, and each is in use", () => {
  const partsIn = (words) => (words.match(/\{\d\}/g) ?? []).sort();
  for (const { en, zh } of Object.values(REASONS)) {
    expect(zh).toMatch(/\p{Script=Han}/u);
    expect(partsIn(zh)).toEqual(partsIn(en));
  }
  const files = ['activities/targets', 'activities/databases'].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).flatMap((name) => (name.endsWith('.ts') ? `${folder}/${name}` : [])),
  );
  const code = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  expect(Object.keys(REASONS).filter((key) => !code.includes(`'${key}'`) && !code.includes(`  ${key}: `))).toEqual([]);
  expect(because('unfitValue', because('takesCharacters', 60, '$& {2}', 'nvarchar(50)'))).toEqual({
    en: 'the value does not fit: it takes 60 characters, and $& {2} is nvarchar(50)',
    zh: '值无法写入：有 60 个字符，而 $& {2} 的类型是 nvarchar(50)',
  });
});
