// Whatever ops and finance read exists in both languages.
import { readdirSync, readFileSync } from 'node:fs';
import mssql from 'mssql';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { explainFault, faults } from '../../activities/contract/catalogue/faults.js';
import { counted, jobKinds, progress } from '../../activities/contract/catalogue/jobs.js';
import { explain, problems } from '../../activities/contract/catalogue/problems.js';
import { because, parseReason, REASONS } from '../../activities/contract/catalogue/reasons.js';
import { lengthOfTime } from '../../activities/contract/catalogue/text.js';
import { describeCounts } from '../../activities/contract/counts.js';
import { JOB_KINDS } from '../../activities/contract/jobs.js';
import { unavailable } from '../../activities/databases/mysql/errors.js';
import { networkFault } from '../../activities/sources/faults.js';
import { refusal } from '../../activities/sources/galaxy/errors.js';
import { toFault } from '../../activities/databases/sqlserver/faults.js';
import { load, withStrategies } from './config-files.js';

const CHINESE = /\p{Script=Han}/u;
const ENGLISH_PROSE = /\b[A-Za-z]+ [a-z]+ [a-z]+ [a-z]+\b/;

const sources = (...folders: string[]) =>
  folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.tsx?$/.test(file))
      .map((file) => ({ file: `${folder}/${file}`, code: readFileSync(`${folder}/${file}`, 'utf8') })),
  );
const matches = (pattern: RegExp, ...folders: string[]) =>
  sources(...folders).flatMap(({ code }) => [...code.matchAll(pattern)].map(([, found]) => found));

function nodesOf(node: ts.Node): ts.Node[] {
  const nodes = [node];
  ts.forEachChild(node, (child) => void nodes.push(...nodesOf(child)));
  return nodes;
}

/** Of each `{ en, zh }` in the code, what is wrong with it, if anything. */
function inspect(file: string, code: string): (string | undefined)[] {
  const tree = ts.createSourceFile(file, code, ts.ScriptTarget.Latest, true);
  return nodesOf(tree)
    .filter(ts.isObjectLiteralExpression)
    .flatMap((entry) => {
      const [en, zh] = ['en', 'zh'].map((key) => entry.properties.find(({ name }) => name?.getText() === key));
      if (!en && !zh) return [];
      const where = `${file}:${tree.getLineAndCharacterOfPosition(entry.getStart()).line + 1}`;
      if (!en || !zh) return `${where} lacks a language`;
      const [english, chinese] = [en, zh].map((side) =>
        nodesOf(side)
          .flatMap((node) => (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node) ? node.text : []))
          .join('|'),
      );
      // Words that are made elsewhere are checked there.
      const isWritten = ts.isPropertyAssignment(zh) && (chinese !== '' || ts.isStringLiteral(zh.initializer));
      const prose = chinese.replace(/kdflow( [\w-]+)+/g, '');
      const isName = english === chinese && /^[A-Z]\w*( [A-Z]\w*)+$|^[A-Z]+$|^kdflow$/.test(english);
      const isChinese = CHINESE.test(chinese) || /\.zh\b/.test(zh.getText());
      const untranslated = (/[a-z]{3}/i.test(english) && !isChinese) || ENGLISH_PROSE.test(prose);
      return isWritten && untranslated && !isName ? `${where} is not translated` : [undefined];
    });
}

test('every entry has English and Chinese', () => {
  const entries = sources('activities', 'client', 'workflows')
    .filter(({ code }) => /\b(en|zh):/.test(code))
    .flatMap(({ file, code }) => inspect(file, code));
  expect(entries.length).toBeGreaterThan(150);
  expect(entries.filter(Boolean)).toEqual([]);
});

test.each([
  ["{ en: 'It is late.' }", 'lacks a language'],
  ["{ en: 'Paused', zh: 'Paused' }", 'is not translated'],
  ["{ en: 'It is late.', zh: '' }", 'is not translated'],
  ['(n) => ({ en: `${n} rows are late.`, zh: `${n} 行 have not been synced.` })', 'is not translated'],
])('the entry %s is caught', (entry, verdict) => {
  expect(inspect('x.ts', `const entry = ${entry};`)).toEqual([`x.ts:1 ${verdict}`]);
});

test('every kind of job, pass and count has Chinese', () => {
  const titles = matches(/\btitle: '([^']+)'/g, 'workflows');
  expect(titles).toContain('catch up');
  const inChinese = (pass, step?) => progress({ done: [], doing: '', pass, step, rows: 0 }).zh;
  expect(titles.filter((title) => /[a-z]/.test(inChinese(title)))).toEqual([]);
  expect(inChinese('catch up', 'transfer-in')).toBe('transfer-in: 读取变动');
  expect(JOB_KINDS.filter((kind) => !jobKinds[kind])).toEqual([]);

  const names = [...readFileSync('activities/contract/counts.ts', 'utf8').matchAll(/^ {2}(\w+):/gm)].map(
    ([, name]) => name,
  );
  expect(names).toContain('written');
  expect(names.filter((name) => describeCounts({ [name]: 2 }) && !CHINESE.test(counted({ [name]: 2 }).zh))).toEqual([]);
  expect([0, 59_000, 5_400_000, 86_400_000].map((time) => lengthOfTime(time).zh)).toEqual([
    '1 秒',
    '59 秒',
    '2 小时',
    '1 天',
  ]);
});

test('every fault and problem says what happened, what it means and what to do, whole in Chinese and with no command', () => {
  const thrown = matches(/new (?:Fault|LoginRefused|LoginFailure)\(\s*'(\w+)'/g, 'activities', 'client');
  expect(Object.keys(faults)).toEqual(expect.arrayContaining([...new Set(thrown)]));
  const args = {
    strategy: 's',
    count: 7,
    examples: ['A1'],
    fields: ['FQty'],
    views: ['v'],
    table: 't',
    age: 1,
    job: 'sync',
    month: '2026-03',
    changes: 2,
    detail: 'x',
  };
  const explanations = [
    ...Object.keys(faults).map((kind) => explainFault({ kind, message: 'It broke in some way.' })),
    ...Object.keys(problems).map((key) => explain({ key, args: { ...args, kind: 'Bug', message: '' } })),
  ];
  for (const { what, means, remedy, command = '' } of explanations) {
    for (const { en, zh } of [what, means, remedy]) {
      expect(zh).toMatch(CHINESE);
      expect(zh).not.toMatch(ENGLISH_PROSE);
      expect(en + zh).not.toMatch(/undefined|NaN|--\w|: kdflow [a-z-]+ s\b/);
    }
    expect(command).not.toMatch(/--allow|undo/);
  }
});

test('a fault is put down to the system that it came from', () => {
  const wms = { type: 'http', name: 'wms', url: 'https://wms.example.com' };
  const { erp, warehouse, stores } = load(withStrategies()).connections;
  const met = [
    networkFault(erp, 'ECONNREFUSED'),
    refusal(erp, '用户名或密码错误'),
    networkFault(wms, 'ECONNREFUSED'),
    unavailable(warehouse, 'it is starting'),
    toFault(new mssql.ConnectionError('gone', 'ESOCKET'), stores, 't'),
  ];
  expect(met.map((fault) => explainFault(fault).what.zh)).toEqual([
    '金蝶（erp）无法访问或响应异常。',
    expect.stringMatching(/^金蝶（erp）拒绝登录/),
    '推送接收方（wms）无法访问或响应异常。',
    'MySQL 中间库（warehouse）无法访问或响应异常。',
    'SQL Server 数据库（stores）无法访问或响应异常。',
  ]);
});

test("a dead letter's words give back its reason, even where another reason is a part of them", () => {
  for (const [key, { en }] of Object.entries(REASONS)) {
    for (const part of ['a (name)', because('notANumber').en]) {
      const parts = (en.match(/\{\d\}/g) ?? []).map(() => part);
      expect(parseReason(because(key, ...parts).en)).toEqual({ key, parts });
    }
  }
});
