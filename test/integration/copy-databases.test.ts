// What every database that holds copies must do alike.
import { describe, expect, it } from 'vitest';
import { collect } from '../../activities/runtime/findings.js';
import type { Row } from '../../activities/targets/copy/database.js';
import { covers } from '../../activities/targets/mysql/column-types.js';
import { COPY_FIXTURES, makeTable, tableIn, wanted } from '../support/copy-databases.js';

const COLUMNS = [
  wanted('id', 'id', { label: '分录内码' }),
  wanted('bill', 'id'),
  wanted('amount', 'decimal', { precision: 38, scale: 10, label: "it's a \\ 金额 $1 ]" }),
  wanted('note', 'text', { length: 20 }),
  wanted('story', 'longtext'),
  wanted('day', 'date'),
  wanted('moment', 'datetime'),
  wanted('closed', 'boolean'),
];

const line = (id: number, bill: number, note: string | null = null, day: string | null = null): Row => [
  ...[String(id), String(bill), null, note, null, day, null, null],
];

/** Each value is beyond a double, a time zone or a careless escape. */
const HARD: Row[] = [
  ['-9223372036854775808', '9007199254740993', '-9999999999999999999999999999.9999999999', '', '', '1000-01-01', '1000-01-01 00:00:00.001', '0'],
  ['1', '9007199254740992', '0.0000000001', "\\N\t'\"\r\n\\.\n ", '长'.repeat(70_000), '1991-04-14', '1991-04-14 02:30:00.999', '1'],
  ['2', '9007199254740992', null, null, null, null, null, null],
  ['9223372036854775807', '9007199254740993', '1234567890123456789012345678.0123456789', '𠮷😀 NULL ?', '\ufeff{a,"b"}$1', '9999-12-31', '9999-12-31 23:59:59.997', '1'],
]; // prettier-ignore

const byId = (rows: Row[]) => rows.toSorted((a, b) => (BigInt(a[0]!) < BigInt(b[0]!) ? -1 : 1));

describe.each(Object.keys(COPY_FIXTURES))('copies in %s', (kind) => {
  async function start(rows: Row[] = []) {
    const fixture = await COPY_FIXTURES[kind]!();
    const db = fixture.open();
    const table = await makeTable(db, 'orders', COLUMNS);
    if (rows.length > 0) await db.transaction((tx) => tx.insert(table, rows), { writes: table.name });
    return { ...fixture, db, table };
  }

  it('makes a table that reads back as it was asked for', async () => {
    const { db } = await start();
    const actual = (await db.readTable('ORDERS'))!;
    expect(actual.name).toBe('orders');
    expect(actual.columns.map(({ name, type, comment, nullable }) => [name, type, comment, nullable])).toEqual(
      COLUMNS.map((column) => [column.name, db.typeOf(column), column.label ?? '', column.name !== 'id']),
    );
    const narrower = COLUMNS.filter(({ capacity }, n) => !covers(actual.columns[n]!.capacity, capacity));
    expect(narrower.filter(({ type }) => type !== 'boolean')).toEqual([]);
    expect(actual.indexes).toHaveLength(2);
    expect(actual.indexes).toContainEqual({ columns: ['id'], unique: true });
    expect(actual.indexes).toContainEqual({ columns: ['bill'], unique: false });
    expect(await db.readTable('order_')).toBeUndefined();
    expect(await db.lackingPrivileges('orders', actual)).toEqual([]);
    expect(await db.lackingPrivileges('another')).toEqual([]);
    expect((await collect(db.checkLogin())).flatMap(({ level }) => (level === 'notice' ? [] : level))).toEqual(['ok']);
  });

  it('adds, widens, relabels and indexes columns, and keeps the rows', async () => {
    const { db, cells } = await start([line(1, 1, 'kept')]);
    const [note, more] = [wanted('note', 'text', { length: 90 }), wanted('more', 'integer', { label: '新' })];
    const relabelled = [wanted('id', 'id', { label: "行's" }), { ...note, label: '备注' }, wanted('amount', 'decimal')];
    const indexes = [{ columns: ['note', 'id'], unique: true }];
    const change = { table: 'orders', actual: await db.readTable('orders'), relabelled, indexes };
    await db.define(db.statementsFor({ ...change, added: [more], widened: [note] }));

    const actual = (await db.readTable('orders'))!;
    expect(Object.fromEntries(actual.columns.map((column) => [column.name, column]))).toMatchObject({
      id: { comment: "行's", nullable: false },
      amount: { comment: '', type: db.typeOf(COLUMNS[2]!) },
      note: { comment: '备注', type: db.typeOf(note), nullable: true },
      more: { comment: '新', type: db.typeOf(more), nullable: true },
    });
    expect(actual.indexes).toContainEqual(indexes[0]);
    expect(await cells('orders', 'note')).toEqual(['kept']);
  });

  it('keeps every value exactly, whether it is inserted or updated', async () => {
    const { db, table, cells } = await start(HARD);
    const read = async () =>
      byId(
        await db.transaction((tx) =>
          tx.read(
            table,
            table.key,
            HARD.map(([id]) => id!),
          ),
        ),
      );
    expect(await read()).toEqual(HARD);
    for (const n of [0, 2, 3, 4, 5, 6])
      expect(await cells('orders', COLUMNS[n]!.name)).toEqual(HARD.map((row) => row[n]));

    const swapped = HARD.map(([id], n) => [id!, ...HARD.at(-1 - n)!.slice(1)]);
    await db.transaction((tx) => tx.update(table, swapped));
    expect(await read()).toEqual(swapped);
    const ofOneBill = await db.transaction((tx) => tx.read(table, table.bill, ['9007199254740993']));
    expect(byId(ofOneBill)).toEqual([swapped[0], swapped[3]]);
  });

  it('takes names that need quoting, and keys that differ only in letter case', async () => {
    const db = (await COPY_FIXTURES[kind]!()).open();
    const names = ['order', 'FBill No', '备注]`"\''].map((name) => db.nameOf(name));
    const table = await makeTable(
      db,
      db.nameOf('user'),
      names.map((name) => wanted(name, 'text', { length: 9, label: name })),
    );
    const rows = ['a', 'A', 'á', "'\\"].map((key) => [key, 'b', key]);
    await db.transaction((tx) => tx.insert(table, rows));
    await db.transaction((tx) => tx.update(table, [['A', 'b', 'new']]));
    await db.transaction((tx) => tx.remove(table, ['a', "'\\"]));
    const left = await db.transaction((tx) => tx.read(table, table.bill, ['b']));
    expect(left.sort()).toEqual([['A', 'b', 'new'], rows[2]]);
  });

  it('takes lists of any length, and leaves the other columns alone', async () => {
    const ids = Array.from({ length: 2500 }, (_, n) => String(n + 1));
    const { db, cells } = await start(ids.map((id) => line(Number(id), Number(id), 'old', '2026-01-01')));
    const table = await tableIn(db, 'orders', ['id', 'bill', 'note']);
    await db.transaction(async (tx) => {
      await tx.update(
        table,
        ids.map((id) => [id, id, `new ${id}`]),
      );
      expect(await tx.read(table, table.bill, ids, true)).toHaveLength(2500);
      expect(await tx.summarise(table, ids)).toEqual(await tx.summarise(table));
      await tx.remove(table, ids.slice(1, -1));
    });
    expect(await cells('orders', 'note')).toEqual(['new 1', 'new 2500']);
    expect(await cells('orders', 'day')).toEqual(['2026-01-01', '2026-01-01']);
  });

  it('lists bills in pages and by period, and the rows that have none', async () => {
    const days = ['2026-01-31', '2026-02-01', '2026-02-28', '2026-03-01', null];
    const { db, table } = await start(days.flatMap((day, n) => [0, 1].map((m) => line(2 * n + m, 8 + n, null, day))));
    const period = { column: table.columns[5]!, from: '2026-02-01', to: '2026-03-01' };
    await db.transaction(async (tx) => {
      await tx.insert(table, [line(99, 0).with(1, null)]);
      expect(await tx.keysWithoutBill(table)).toEqual(['99']);
      expect(await tx.listBills(table, { limit: 3 })).toEqual(['8', '9', '10']);
      expect(await tx.listBills(table, { limit: 3, after: '10' })).toEqual(['11', '12']);
      expect(await tx.listBills(table, { limit: 9, period })).toEqual(['9', '10']);
      expect(await tx.listBills(table, { limit: 9, after: '9', period: { ...period, to: undefined } })).toEqual([
        '10',
        '11',
      ]);
    });
  });

  it('gives a summary that adds up, and that moves with any edit', async () => {
    const { db, table, edit } = await start();
    const summary = (bills?: string[]) => db.transaction((tx) => tx.summarise(table, bills));
    expect(await summary()).toEqual({ rows: 0, sum: 0n });
    const beforeCommit = await db.transaction(async (tx) => {
      await tx.insert(table, [line(1, 1, 'a'), line(2, 1), line(3, 2)]);
      return tx.summarise(table);
    });
    const [first, second] = [await summary(['1']), await summary(['2', '3'])];
    expect([first.rows, second.rows]).toEqual([2, 1]);
    expect(await summary()).toEqual({ rows: 3, sum: first.sum + second.sum });
    expect(await summary()).toEqual(beforeCommit);

    const edits = { note: ['A', '', null], amount: ['1', '10', '-10'], story: ['x'.repeat(5000), 'x'.repeat(5001)] };
    const sums = [beforeCommit.sum];
    for (const [column, values] of Object.entries(edits)) {
      for (const value of values)
        sums.push(await edit('orders', '1', column, value).then(async () => (await summary()).sum));
    }
    expect(new Set(sums).size).toBe(sums.length);
    expect(await summary(['2'])).toEqual(second);
  });

  it('commits nothing of a transaction that throws or is cancelled', async () => {
    const { db, table, cells } = await start([line(1, 1)]);
    const thrown = db.transaction(async (tx) => {
      await tx.insert(table, [line(2, 1)]);
      await tx.remove(table, ['1']);
      throw new Error('mine');
    });
    await expect(thrown).rejects.toThrow('mine');
    const stop = new AbortController();
    const cancelled = db.transaction(
      (tx) => tx.insert(table, [line(3, 1)]).then(() => stop.abort(new Error('cancelled'))),
      { signal: stop.signal },
    );
    await expect(cancelled).rejects.toThrow('cancelled');
    await db.transaction((tx) => tx.insert(table, [line(3, 1)]));
    expect(await cells('orders', 'id')).toEqual(['1', '3']);
  });

  it('makes a second worker wait for a locked row, and then shows it what was committed', async () => {
    const { db, table, open } = await start([line(1, 1, 'old')]);
    const other = open();
    let second!: Promise<Row[]>;
    await db.transaction(async (tx) => {
      await tx.read(table, table.key, ['1'], true);
      second = other.transaction((waiting) => waiting.read(table, table.key, ['1'], true));
      // Time for a read that does not wait to finish.
      await Promise.race([second, new Promise((resolve) => setTimeout(resolve, 300))]);
      await tx.update(table, [line(1, 1, 'new')]);
    });
    expect(await second).toEqual([line(1, 1, 'new')]);
  });

  it("tells a refused row from the server's own trouble, and quotes no value or password", async () => {
    const { db, table, open } = await start([line(770077, 1)]);
    const many = Array.from({ length: 3000 }, (_, n) => line(n, 1, 'x'.repeat(20)));
    const refused = await db
      .transaction((tx) => tx.insert(table, [line(770077, 1), ...many]))
      .catch((error: Error) => error);
    expect(db.whyRefused(refused)).toMatchObject({ detail: expect.stringContaining('770077') });
    expect(refused).toMatchObject({ system: { type: kind, name: 'bi' } });
    expect(
      [refused!.message, refused!.stack, JSON.stringify(refused), db.whyRefused(refused)!.reason.en].join(),
    ).not.toContain('770077');

    const missing = await db
      .transaction((tx) => tx.summarise({ ...table, name: 'gone' }))
      .catch((error: unknown) => error);
    expect(missing).toMatchObject({ kind: 'Config', system: { type: kind } });
    expect(db.whyRefused(missing)).toBeUndefined();

    const denied = await open({ password: 'not-the-password' })
      .readTable('orders')
      .catch((error: Error) => error);
    expect(denied).toMatchObject({ kind: 'Credentials', system: { type: kind, name: 'bi' } });
    expect(String(denied)).not.toContain('not-the-password');
  });
});
