// The reference is MySQL itself: what it reads from a statement is what was put in.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tuple } from '../../activities/databases/mysql/statements.js';
import { tabSeparated, mostBytesOf } from '../../activities/databases/tab-separated.js';
import { fold, unfold } from '../../activities/pipeline/folding.js';
import { digestOfRow, rowDigester } from '../../activities/targets/mysql/row-digest.js';
import { tuples } from '../../activities/targets/mysql/tuples.js';
import { fuzz, samples, textOf } from '../support/fuzz.js';
import { startDatabase } from '../support/mysql-database.js';

const value = fc.oneof(
  fc.constantFrom(null, '', 'NULL', '\\N', 'a'),
  textOf([...`'"\\\0\t\n\r\x1a%_?),(;a0急😀`, '--', '/*']),
);
const rows = fc.array(fc.tuple(value, value, value), { minLength: 1, maxLength: 6 });

test('any text reaches MySQL as it is, within the bytes that were allowed for', async () => {
  const { sql, open } = await startDatabase();
  await sql('CREATE TABLE t (n INT AUTO_INCREMENT PRIMARY KEY, a TEXT, b TEXT, c TEXT) CHARACTER SET utf8mb4');
  const pages = [
    ...samples(rows),
    [['长'.repeat(20_000), "'".repeat(60_000), null]].flatMap((row) => Array(9).fill(row)),
  ];

  await open().transaction(async (tx) => {
    for (const page of pages) {
      expect(Buffer.byteLength(tuples(page))).toBeLessThanOrEqual(page.reduce((sum, row) => sum + mostBytesOf(row), 0));
      for (const list of [tuples(page), page.map(tuple).join()]) await tx.run(`INSERT INTO t (a, b, c) VALUES ${list}`);
      await tx.sendFile(`LOAD DATA LOCAL INFILE '' INTO TABLE t CHARACTER SET utf8mb4 (a, b, c)`, [
        ...tabSeparated(page),
      ]);
    }
    expect(await tx.arrays('SELECT a, b, c FROM t ORDER BY n')).toEqual(
      pages.flatMap((page) => [...page, ...page, ...page]),
    );
  });
});

test('a page comes out of staging as it went in', () => {
  const bill = fc.record({
    key: fc.string(),
    lines: fc.oneof(
      rows,
      fc.constant(null).map(() => []),
    ),
  });
  fuzz(fc.array(bill), (bills) => {
    const page = JSON.parse(JSON.stringify({ fields: ['a', 'b', 'c'], bills }));
    expect(unfold(fold(page))).toEqual(bills);
  });
});

test("a row's digest depends on that row alone, and tells it from its near neighbours", () => {
  fuzz(rows, (some) => expect(some.map(rowDigester(3))).toEqual(some.map(digestOfRow)));

  const near = Array.from({ length: 100_000 }, (_, n) => String(n)).flatMap((n) => [
    [n, null, 'x'],
    [null, n, 'x'],
    [`${n}x`, null, null],
  ]);
  expect(new Set(near.map(digestOfRow)).size).toBe(near.length);
});
