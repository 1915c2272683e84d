import { describe, expect, onTestFinished, test } from 'vitest';
import { closeSqlServer, openSqlServer } from '../../activities/databases/sqlserver/pool.js';
import { findRepeatedKeys, readFilledRows, readRows } from '../../activities/databases/sqlserver/read.js';
import { updateRows, type ValueUpdate as Change } from '../../activities/databases/sqlserver/statements.js';
import { describeTable } from '../../activities/databases/sqlserver/table.js';
import { compareAndSet } from '../../activities/databases/sqlserver/update.js';
import type { ColumnDefinition } from '../../sandbox/sqlserver/index.js';
import { sqlServerFixture } from '../support/sqlserver.js';

type Pair = [key: string | number | null, value: string | null];

async function connect() {
  const fixture = await sqlServerFixture();
  const server = openSqlServer(fixture.connection);
  onTestFinished(() => closeSqlServer(server).then(fixture.stop));
  return { fixture, server };
}

async function tableOf(rows: Pair[], key: Partial<ColumnDefinition> = {}, value: Partial<ColumnDefinition> = {}) {
  const { fixture, server } = await connect();
  await fixture.createTable(
    {
      name: 'T',
      columns: { FID: { type: 'int', ...key }, NO: { type: 'nvarchar(20)', ...value }, NOTE: { type: 'nvarchar(9)' } },
    },
    rows.map(([FID, NO]) => ({ FID, NO, NOTE: 'untouched' })),
  );
  const table = await describeTable(server, { table: 'T', keyColumn: 'FID', column: 'NO' });
  const outcomes = async (...changes: Change[]) => (await compareAndSet(server, table, changes)).map((r) => r.outcome);
  return {
    server,
    table,
    outcomes,
    statuses: async (...changes: Change[]) => (await outcomes(...changes)).map((outcome) => outcome.status),
    async values() {
      const stored = await fixture.rows('T');
      expect(stored.map((row) => row.NOTE)).toEqual(rows.map(() => 'untouched'));
      return stored.map((row) => row.NO);
    },
  };
}

const set = (key: string | number, value: string | null, expected: string | null = null) => ({
  key: String(key),
  value,
  expected,
});
const empty = (...keys: Pair[0][]) => keys.map((key): Pair => [key, null]);

describe('describing a table', () => {
  test('gives lengths in characters for nvarchar and in bytes for varchar', async () => {
    const { table } = await tableOf([], { type: 'varchar(12)' }, { type: 'nvarchar(50)', notNull: true });
    expect(table.key).toMatchObject({ type: 'varchar(12)', length: 12, codePage: 936, nullable: true });
    expect(table.value).toMatchObject({ type: 'nvarchar(50)', length: 50, nullable: false });
    expect(table.value.codePage).toBeUndefined();
    expect(table.mayUpdate).toBe(true);
  });

  test.each([true, false])('tells whether the key has an index: %s', async (indexed) => {
    const { table } = await tableOf([], { indexed }, { indexed: true });
    expect(table).toMatchObject({ keyIndexed: indexed, isView: false, triggers: [] });
  });

  test.each([
    [{ table: 'Absent' }, /no table \[Absent\] that ".+" can see/],
    [{ table: 'db.dbo.T' }, /not a table's name/],
    [{ keyColumn: 'ID' }, /\[T\] has no column \[ID\]/],
    [{ column: 'NUMBER' }, /\[T\] has no column \[NUMBER\]/],
    [{ keyColumn: 'AT' }, /\[AT\] is datetime/],
    [{ column: 'QTY' }, /\[QTY\] is int/],
    [{ keyColumn: 'NO' }, /both the key and the column to fill/],
  ])('names what is wrong with %o', async (wrong, message) => {
    const { fixture, server } = await connect();
    await fixture.createTable({
      name: 'T',
      columns: { FID: { type: 'int' }, NO: { type: 'nvarchar(9)' }, AT: { type: 'datetime' }, QTY: { type: 'int' } },
    });
    await expect(describeTable(server, { table: 'T', keyColumn: 'FID', column: 'NO', ...wrong })).rejects.toMatchObject(
      {
        kind: 'Config',
        message: expect.stringMatching(message),
      },
    );
  });

  test('takes a schema, any letter case, and names with brackets, quotes and spaces', async () => {
    const { fixture, server } = await connect();
    const [name, column] = ["门店.it's a]b", 'no]; --'];
    await fixture.createTable({ name, columns: { Key: { type: 'int' }, [column]: { type: 'nvarchar(9)' } } }, [
      { Key: 1 },
    ]);
    const table = await describeTable(server, { table: "门店.[IT'S a]]b]", keyColumn: '[key]', column });
    await compareAndSet(server, table, [set(1, 'A')]);
    expect(await fixture.rows(name)).toEqual([{ Key: '1', [column]: 'A' }]);
  });
});

describe('reading', () => {
  test('tells no row from one and from several, and skips keys that the column cannot hold', async () => {
    const { server, table } = await tableOf([[1, ' '], ...empty(2, 2)]);
    expect(Object.fromEntries(await readRows(server, table, ['01', '2', '3', 'x', '2']))).toEqual({
      '01': [{ key: '1', value: ' ' }],
      2: [
        { key: '2', value: null },
        { key: '2', value: null },
      ],
      3: [],
      x: [],
    });
  });

  test('finds repeated keys as the server compares them, but not empty ones', async () => {
    const { server, table } = await tableOf(empty('a', 'A ', 'b', '', ' ', null, null), { type: 'nvarchar(9)' });
    expect(await findRepeatedKeys(server, table)).toEqual([{ key: expect.stringMatching(/^a ?$/i), rows: 2 }]);
  });

  test('finds no repeats in a unique column', async () => {
    const { server, table } = await tableOf(empty(1, 2, null, null));
    expect(await findRepeatedKeys(server, table)).toEqual([]);
  });

  test('samples the filled rows with the highest keys', async () => {
    const { server, table } = await tableOf([null, 'A', 'B', ' ', 'C', ''].map((value, n): Pair => [n + 7, value]));
    expect(await readFilledRows(server, table, 2)).toEqual([
      { key: '11', value: 'C' },
      { key: '9', value: 'B' },
    ]);
  });
});

describe('compare and set', () => {
  const holding = (...values: Pair[1][]) => values.map((value, n): Pair => [n + 1, value]);

  test('takes NULL, an empty text and a space all for empty', async () => {
    const { outcomes, values } = await tableOf(holding(null, '', ' ', null));
    expect(await outcomes(set(3, 'C'), set(1, 'A', ' '), set(2, 'B'))).toEqual(
      [' ', null, ''].map((found) => ({ status: 'written', found })),
    );
    expect(await values()).toEqual(['A', 'B', 'C', null]);
  });

  test('leaves a value that was not expected, even one that differs only in case', async () => {
    const { statuses, values } = await tableOf(holding('theirs', 'old', null, 'OLD ', 'new'));
    expect(
      await statuses(
        set(1, 'NEW'),
        set(2, 'NEW', 'OLD'),
        set(3, 'NEW', 'OLD'),
        set(4, 'NEW', 'OLD'),
        set(5, 'NEW', 'new'),
      ),
    ).toEqual(['conflict', 'conflict', 'conflict', 'written', 'written']);
    expect(await values()).toEqual(['theirs', 'old', null, 'NEW', 'NEW']);
  });

  test('writes nothing for a key with no row, with several, or named twice', async () => {
    const { statuses, values } = await tableOf(empty(1, 1, 2, 3));
    expect(await statuses(set(9, 'A'), set(1, 'B'), set(2, 'C'), set('002', 'D'), set('3.00', 'E'))).toEqual([
      'no-row',
      'several-rows',
      'claimed-twice',
      'claimed-twice',
      'written',
    ]);
    expect(await values()).toEqual([null, null, null, 'E']);
  });

  test('reports each key that does not suit an int column, and writes the rest', async () => {
    const { statuses, values } = await tableOf(empty(1, 2147483647));
    const bad = ['', 'abc', '1.5', '1e3', '2147483648', '1; DROP TABLE T'];
    expect(await statuses(...bad.map((key) => set(key, 'X')), set(2147483647, 'A'))).toEqual([
      ...bad.map(() => 'bad-key'),
      'written',
    ]);
    expect(await values()).toEqual([null, 'A']);
  });

  test('keeps keys above 2^53 apart', async () => {
    const { statuses, values } = await tableOf(empty('9007199254740992', '9007199254740993'), { type: 'bigint' });
    expect(await statuses(set('9007199254740993', 'A'))).toEqual(['written']);
    expect(await values()).toEqual([null, 'A']);
  });

  test.each(['varchar(6)', 'nvarchar(6)', 'char(6)'] as const)('matches %s keys as the server does', async (type) => {
    const { statuses, values } = await tableOf(empty('a', 'b', 'cccccc', '门店'), { type });
    expect(await statuses(set('A ', '1'), set('b', '2'), set('B', '3'), set('ccccccc', '4'), set('门店', '5'))).toEqual(
      ['written', 'claimed-twice', 'claimed-twice', 'bad-key', 'written'],
    );
    expect(await values()).toEqual(['1', null, null, '5']);
  });

  test('keeps keys that differ in case apart under a case-sensitive collation', async () => {
    const { statuses } = await tableOf(empty('a', 'A'), { type: 'varchar(6)', collation: 'Chinese_PRC_CS_AS' });
    expect(await statuses(set('a', '1'), set('A', '2'))).toEqual(['written', 'written']);
  });

  test.each([
    ['Chinese_PRC_CI_AS', 'claimed-twice', null],
    ['Chinese_PRC_CI_AS_WS', 'written', '1'],
  ] as const)('leaves it to %s whether a full-width letter is the same key', async (collation, status, value) => {
    const { statuses, values } = await tableOf(empty('b', 'c'), { type: 'nvarchar(6)', collation });
    const other = status === 'written' ? 'no-row' : status;
    expect(await statuses(set('b', '1'), set('ｂ', '2'), set('c', '3'))).toEqual([status, other, 'written']);
    expect(await values()).toEqual([value, '3']);
  });

  test('takes uniqueidentifier keys in either case and in braces, and sends no other text', async () => {
    const [a, b, c] = ['a', 'b', 'c'].map((letter) => `6f9619ff-8b86-d011-b42d-00c04fc964f${letter}`);
    const none = '00000000-0000-0000-0000-000000000000';
    const { statuses, values } = await tableOf(empty(none, a, b, c), { type: 'uniqueidentifier' });
    const bad = [`${c}0`, c.slice(1), `{${c}`, '1', none];
    expect(await statuses(set(a, 'A'), set(`{${b.toUpperCase()}}`, 'B'), ...bad.map((key) => set(key, 'X')))).toEqual([
      'written',
      'written',
      ...bad.map(() => 'bad-key'),
    ]);
    expect(await values()).toEqual([null, 'A', 'B', null]);
  });

  test.each(['nvarchar(9)', 'varchar(9)', 'char(9)'] as const)(
    'the UPDATE itself compares the old %s exactly, though the collation ignores case and width',
    async (type) => {
      const { server, table, values } = await tableOf(
        holding('old', 'OLD', 'ｏld', 'old ', null, ' ', 'x'),
        {},
        { type },
      );
      const changes = [1, 2, 3, 4].map((key) => set(key, 'new', 'old')).concat([5, 6, 7].map((key) => set(key, 'new')));
      expect(await updateRows(server.pool.request(), table, changes)).toBe(4);
      expect((await values()).map((value) => value.trimEnd())).toEqual([
        'new',
        'OLD',
        'ｏld',
        'new',
        'new',
        'new',
        'x',
      ]);
    },
  );

  test('moves a value to a lower key of a unique column', async () => {
    const keys = Array.from({ length: 600 }, (_, n) => n + 1);
    const { statuses, values } = await tableOf([...empty(...keys), [601, 'NO-1']], {}, { unique: true });
    const changes = [...keys.map((key) => set(key, `NO-${key}`)), set(601, null, 'NO-1')];
    expect(new Set(await statuses(...changes))).toEqual(new Set(['written']));
    expect(await values()).toEqual(changes.map(({ value }) => value));
  });

  test('carries quotes, Chinese, emoji and very long text intact', async () => {
    const texts = [`O'Brien"; --\\`, '分步式调出单-001', '📦 @k0', 'x'.repeat(9000)];
    const { statuses, values } = await tableOf(empty(0, 1, 2, 3), {}, { type: 'nvarchar(max)' });
    await statuses(...texts.map((text, n) => set(n, text)));
    expect(await values()).toEqual(texts);
  });

  test.each<[ColumnDefinition, string, string, RegExp]>([
    [{ type: 'nvarchar(4)' }, '调出调出', '调出调📦', /takes 5 characters/],
    [{ type: 'varchar(4)' }, '调出', '调出1', /takes 5 bytes/],
    [{ type: 'varchar(9)' }, '调出', '📦', /code page 936/],
    [{ type: 'varchar(9)', collation: 'SQL_Latin1_General_CP1_CI_AS' }, 'é?', '调', /code page 1252/],
  ])('never cuts or alters a value to suit %o', async (column, fits, unfit, reason) => {
    const { outcomes, values } = await tableOf(empty(1, 2), {}, column);
    expect(await outcomes(set(1, fits), set(2, unfit))).toEqual([
      { status: 'written', found: null },
      { status: 'unfit', reason: { en: expect.stringMatching(reason), zh: expect.any(String) } },
    ]);
    expect(await values()).toEqual([fits, null]);
  });

  test('rolls back a value that turns into question marks, and keeps the others', async () => {
    const latin = { type: 'varchar(9)', collation: 'SQL_Latin1_General_CP1_CI_AS' } as const;
    const { server, table, values } = await tableOf(empty(1, 2), {}, latin);
    const describedBeforeAlter = { ...table, value: { ...table.value, codePage: undefined } };
    const results = await compareAndSet(server, describedBeforeAlter, [set(1, '调出'), set(2, 'B')]);
    expect(results.map(({ outcome }) => outcome.status)).toEqual(['refused', 'written']);
    expect(await values()).toEqual([null, 'B']);
  });

  test('sets aside the one value that a unique index refuses', async () => {
    const { statuses, values } = await tableOf(holding('C', null, null, null, null), {}, { unique: true });
    expect(await statuses(set(2, 'B'), set(3, 'C'), set(4, 'D'), set(5, 'E'))).toEqual([
      'written',
      'refused',
      'written',
      'written',
    ]);
    expect(await values()).toEqual(['C', 'B', null, 'D', 'E']);
  });

  test('sees through the padding of a fixed-length column', async () => {
    const { statuses } = await tableOf(holding(''), {}, { type: 'nchar(8)' });
    expect(await statuses(set(1, 'A'))).toEqual(['written']);
    expect(await statuses(set(1, 'A'))).toEqual(['equal']);
  });

  test.each([
    [false, null],
    [true, ''],
  ])('clears only the expected value (NOT NULL: %s)', async (notNull, cleared) => {
    const { statuses, values } = await tableOf(holding('A', 'theirs', ' '), {}, { notNull });
    expect(await statuses(...[1, 2, 3].map((key) => set(key, null, 'A')))).toEqual(['written', 'conflict', 'equal']);
    expect(await values()).toEqual([cleared, 'theirs', ' ']);
  });

  test('lets only one of two racing writers fill a row', async () => {
    const { statuses, values } = await tableOf(empty(1));
    const race = (await Promise.all([statuses(set(1, 'A')), statuses(set(1, 'B'))])).flat();
    expect(race.toSorted()).toEqual(['conflict', 'written']);
    expect(await values()).toEqual([race[0] === 'written' ? 'A' : 'B']);
  });

  test('rolls back when the last check before the commit throws', async () => {
    const { server, table, values } = await tableOf(empty(1));
    const stale = new Error('stale');
    const beforeCommit = () => Promise.reject(stale);
    await expect(compareAndSet(server, table, [set(1, 'A')], { beforeCommit })).rejects.toBe(stale);
    expect(await values()).toEqual([null]);
  });
});
