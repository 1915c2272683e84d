import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { RowRefused } from '../../activities/databases/mysql/errors.js';
import { startDatabase } from '../support/mysql-database.js';

const CELL = 'a-private-cell';
const failureOf = (work: Promise<unknown>) => work.then(() => 'no failure').catch((error) => error);

test('a refused row has a reason with no values, and its transaction goes on', async () => {
  const { open, sql } = await startDatabase();
  await sql('CREATE TABLE bills (id VARCHAR(20) PRIMARY KEY, qty INT NOT NULL DEFAULT 0)');
  await sql('CREATE TABLE notes (bill VARCHAR(20), FOREIGN KEY (bill) REFERENCES bills (id))');
  await sql(`CREATE TRIGGER picky BEFORE UPDATE ON bills FOR EACH ROW
    IF NEW.qty = 13 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '${CELL}', MYSQL_ERRNO = 1146; END IF`);
  const names = Array.from({ length: 70 }, (_, index) => `c${index}`);
  await sql('SET innodb_strict_mode = OFF');
  await sql(`CREATE TABLE wide (${names.map((name) => `${name} VARCHAR(50)`)}) CHARSET=utf8mb4`);
  await sql('INSERT INTO bills SET id = ?', [CELL]);
  await sql('INSERT INTO notes SET bill = ?', [CELL]);

  await open().transaction(async (tx) => {
    await tx.run("INSERT INTO bills SET id = 'before'");
    for (const [statement, reason] of [
      [`DELETE FROM bills WHERE id = '${CELL}'`, 'a foreign key refuses its removal'],
      [`UPDATE bills SET id = 'x' WHERE id = '${CELL}'`, 'a foreign key refuses its change'],
      [`INSERT INTO notes SET bill = '${CELL}2'`, 'a foreign key finds no row for it to refer to'],
      [`INSERT INTO wide VALUES (${names.map(() => "REPEAT('仓', 50)")})`, 'it is too large for a MySQL row'],
      [`INSERT INTO bills SET id = '${CELL}'`, 'it repeats a unique key'],
      [`INSERT INTO bills SET id = 'x', qty = '${CELL}'`, 'a value does not fit its column'],
      ["INSERT INTO bills SET id = 'x', qty = NULL", 'a NOT NULL column would be blank'],
      ['UPDATE bills SET qty = 13', 'a trigger refuses it'],
    ]) {
      const failure = await failureOf(tx.run(statement));
      expect(failure, statement).toBeInstanceOf(RowRefused);
      expect(failure).toMatchObject({
        letterReason: { en: reason },
        transient: false,
        message: expect.stringMatching(/of (bills|notes|wide): /),
      });
      expect(inspect(failure)).not.toContain(CELL);
    }
    await tx.run("INSERT INTO bills SET id = 'after'");
  });
  expect(await sql('SELECT COUNT(*) AS n FROM bills')).toEqual([{ n: 3 }]);
});

test.each([
  ['HY000', 1105, false],
  ['42000', 1139, false],
  ['HY000', 7777, false],
  ['42000', 1064, false],
  ['HY000', 1290, true],
  ['40001', 1213, true],
  ['70100', 1317, true],
])(
  'SQLSTATE %s, error %i: transient is %s, and the words of the server are left out',
  async (state, errno, transient) => {
    const { open, sql } = await startDatabase();
    await sql('CREATE TABLE bills (id TEXT)');
    await sql(`CREATE TRIGGER odd BEFORE INSERT ON bills FOR EACH ROW
    SIGNAL SQLSTATE '${state}' SET MESSAGE_TEXT = '${CELL}', MYSQL_ERRNO = ${errno}`);
    const failure = await failureOf(open().run('INSERT INTO `bills` VALUES (?)', [`' FROM ${CELL}`]));
    expect(failure).toMatchObject({ transient, errno, serverMessage: CELL });
    expect(inspect(failure) + JSON.stringify(failure)).not.toContain(CELL);
  },
);
