import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BUGS, planted, PROMISES } from '../planted/bugs.js';

test.each(BUGS)('$name: it can still be planted, and its test is there', (bug) => {
  const source = readFileSync(bug.file, 'utf8');
  expect(planted(source, bug)).not.toBe(source);
  const [file, name = ''] = bug.test;
  const tests = readFileSync(`test/${file}.test.ts`, 'utf8');
  // A name may go on with a case of `test.each`.
  expect(tests).toContain(name.split(' ').slice(0, 3).join(' '));
});

test('every promise has a planted bug', () => {
  expect(new Set(BUGS.map(({ promise }) => PROMISES[promise - 1]))).toEqual(new Set(PROMISES));
});
