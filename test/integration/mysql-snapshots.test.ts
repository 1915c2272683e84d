import { expect, test } from 'vitest';
import { rowsIn } from '../../activities/databases/mysql/row-bytes.js';
import { startDatabase } from '../support/mysql-database.js';

const DIGITS = `(${Array.from({ length: 10 }, (_, digit) => `SELECT ${digit} AS n`).join(' UNION ALL ')})`;
/** 100 MB, which no buffer on the way holds. */
const MUCH = `SELECT REPEAT('x', 10000), 'much' FROM ${['a', 'b', 'c', 'd'].map((name) => `${DIGITS} ${name}`)}`;

test('a snapshot sees one moment, holds up no writer, cannot write, and leaves its connection as it was', async () => {
  const { open, sql } = await startDatabase();
  await sql('CREATE TABLE t (id INT PRIMARY KEY, note MEDIUMTEXT) CHARSET utf8mb4');
  const notes = [null, '', '备注😀', 'x'.repeat(250), 'x'.repeat(251), 'y'.repeat(70_000), 'z'.repeat(300_000), 'last'];
  await sql('INSERT INTO t VALUES ?', [notes.map((note, id) => [id, note])]);
  const db = open({ connections: 1 });

  const rows = [];
  await db.snapshot(async (tx) => {
    await sql('DELETE FROM t WHERE id > 0');
    for await (const bytes of tx.stream('SELECT * FROM t ORDER BY id')) rows.push(...rowsIn(bytes, 2));
    await sql('DELETE FROM t');
    await expect(tx.run('INSERT INTO t VALUES (9, NULL)')).rejects.toThrow('read-only');
    await expect(tx.stream('SELECT nothing FROM t')[Symbol.asyncIterator]().next()).rejects.toThrow('nothing');
  }, 60_000);
  expect(rows).toEqual(notes.map((note, id) => [String(id), note]));

  await db.transaction(async (tx) => {
    await tx.run('INSERT INTO t VALUES (9, NULL)');
    await sql('INSERT INTO t VALUES (10, NULL)');
    expect(await tx.arrays('SELECT id FROM t')).toEqual([[9], [10]]);
    const limits = await tx.arrays(
      "SHOW VARIABLES WHERE Variable_name IN ('max_execution_time', 'max_statement_time')",
    );
    expect(limits.map(([, value]) => Number(value))).toEqual([0]);
  });
});

test('the server waits for a slow reader, and stops for one that has left or has run out of time', async () => {
  const { open, running } = await startDatabase();
  const db = open();
  await db.snapshot(async (tx) => {
    for await (const bytes of tx.stream(MUCH)) {
      expect(bytes.length).toBeLessThan(1e6);
      for (let look = 0; look < 20; look++) expect(await running('much')).toBe(1);
      break;
    }
  });
  await expect.poll(() => running('much')).toBe(0);

  const endless = `SELECT SUM(a.n * l.n) FROM ${[...'abcdefghijkl'].map((name) => `${DIGITS} ${name}`)}`;
  await expect(db.snapshot((tx) => tx.arrays(endless), 100)).rejects.toMatchObject({
    errno: expect.toBeOneOf([1969, 3024]),
  });
});
