// The reference is INSERT: the bulk path may only ever do what that would have done.
import { expect, onTestFinished, test } from 'vitest';
import { loadInBulk } from '../../activities/databases/mysql/bulk.js';
import { startMysql } from '../../sandbox/services/index.js';
import { meter } from '../support/cost.js';
import { startDatabase } from '../support/mysql-database.js';
import { startWorld } from '../support/world.js';

const into = { table: 't', columns: ['id', 'note'].map((name) => ({ name, nullable: false })) };
const rows = () => Array.from({ length: 600 }, (_, id) => [String(id), `n${id}`]);
const loadsIn = ({ each }) => each.filter(({ sql }) => sql.startsWith('LOAD DATA')).length;

test('takes every row or none, and leaves the rest of its transaction alone', async () => {
  const { sql, open } = await startDatabase();
  await sql('CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(5) NOT NULL) CHARACTER SET utf8mb4');
  await sql(`CREATE TRIGGER objects BEFORE INSERT ON t FOR EACH ROW
    IF NEW.note = 'no' THEN SIGNAL SQLSTATE '45000'; END IF`);
  await open().transaction(async (tx) => {
    await tx.run("INSERT INTO t VALUES (-1, 'first')");
    const count = async () => Number(await tx.arrays('SELECT COUNT(*) FROM t'));
    expect(await loadInBulk(tx, into, rows(), 200)).toBe(true);
    expect(await count()).toBe(601);
    await tx.run('DELETE FROM t WHERE id >= 0');
    for (const last of [
      ['-1', 'again'],
      ['900', 'too long'],
      ['900', null],
      ['nine', 'word'],
      ['900', 'no'],
    ]) {
      expect(await loadInBulk(tx, into, [...rows(), last], 300), String(last)).toBe(false);
      expect(await count()).toBe(1);
    }
    expect(await loadInBulk(tx, into, rows())).toBe(true);
  });
});

test('a load goes in bulk, and a row that MySQL refuses is still a dead letter by itself', async () => {
  const world = await startWorld({ bills: 300 });
  const { number } = world.out.create({ lines: [{ FEntryNote: 'refuse me' }] });
  world.out.create({ header: { FNOTE: 'a\ttab, a\nline, \\N, 😀 and \0' }, lines: [{ FEntryNote: '\\N' }] });
  expect(loadsIn(await meter(() => world.job('backfill')))).toBeGreaterThan(0);
  await world.expectEqual();

  await world.sql('DELETE FROM transfer_out');
  await world.sql(`CREATE TRIGGER objects BEFORE INSERT ON transfer_out FOR EACH ROW
    IF NEW.FEntryNote = 'refuse me' THEN SIGNAL SQLSTATE '45000'; END IF`);
  await world.job('backfill');
  expect(await world.sql('SELECT bill_number FROM kdflow_dead_letter')).toEqual([{ bill_number: number }]);
  expect(await world.count()).toBe(world.galaxy.rows('STK_TRANSFEROUT', ['FQty']).length - 1);
});

test('a server that refuses it is asked once', async () => {
  const server = await startMysql({ serverArgs: ['--local-infile=0'] });
  onTestFinished(() => server.stop());
  const { sql, open } = await startDatabase(server.url);
  await sql('CREATE TABLE t (id INT PRIMARY KEY, note TEXT)');
  const db = open();
  async function write(id: number) {
    await db.transaction(async (tx) => {
      await tx.run(`INSERT INTO t VALUES (${id}, '')`);
      expect(await loadInBulk(tx, into, rows())).toBe(false);
    });
  }
  expect(loadsIn(await meter(() => write(-1).then(() => write(-2))))).toBe(1);
  expect(await sql('SELECT id FROM t ORDER BY id')).toEqual([{ id: -2 }, { id: -1 }]);
});
