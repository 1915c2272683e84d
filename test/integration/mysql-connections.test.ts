import mysql from 'mysql2/promise';
import { describe, expect, test, vi } from 'vitest';
import { countOf } from '../../activities/databases/mysql/database.js';
import { runDdl } from '../../activities/databases/mysql/ddl.js';
import { takeLock, withLock } from '../../activities/databases/mysql/locks.js';
import { startDatabase } from '../support/mysql-database.js';
import { startRelay, startSplittingProxy } from '../support/mysql-proxies.js';

const until = (check: () => unknown) => vi.waitUntil(check, { timeout: 60_000, interval: 25 });
const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, i) => make(i));
const failureOf = (work: Promise<unknown>) => work.then(() => 'no failure').catch((error) => error);

async function withTables(...tables: string[]) {
  const database = await startDatabase();
  for (const table of tables) await database.sql(`CREATE TABLE ${table} (id INT PRIMARY KEY, note VARCHAR(50))`);
  return database;
}

describe('lanes', () => {
  test('40 lanes that are stuck on a locked table stop nobody else, and take few connections', async () => {
    const { open, other, running, sql } = await withTables('locked', 'free');
    const [db, report] = [open(), await other()];
    await report('LOCK TABLES locked READ');
    const stuck = times(240, (id) =>
      db.lane(`s${id % 40}`).transaction((tx) => tx.run(`INSERT INTO locked SET id = ${id}`)),
    );
    await until(async () => (await running('INTO locked')) === 40 + 16);

    await Promise.all(times(20, (id) => db.lane('other').run(`INSERT INTO free SET id = ${id}`)));
    expect(await countOf(db, 'SELECT COUNT(*) FROM free')).toBe(20);
    expect(await countOf(db.aside, 'SELECT COUNT(*) FROM free')).toBe(20);
    expect(await running('INTO locked')).toBe(40 + 16);

    await report('UNLOCK TABLES');
    await Promise.all(stuck);
    expect(await sql('SELECT COUNT(*) AS n FROM locked')).toEqual([{ n: 240 }]);
  });

  test('a lock that lasts is a transient fault that names the table, as is the wait behind it', async () => {
    const { open, other } = await withTables('bills', 'line_items');
    const [db, report, clerk] = [open({ silenceLimit: 1000, connections: 0 }), await other(), await other()];
    await report('LOCK TABLES bills READ');
    await clerk('START TRANSACTION');
    await clerk('INSERT INTO line_items SET id = 1');
    const insert = (lane: string, table: string) =>
      failureOf(db.lane(lane).run(`INSERT INTO ${table} VALUES (1, ?)`, ["it's FROM secret"]));
    const [table, row, , queued] = await Promise.all([
      insert('a', 'bills'),
      insert('b', 'line_items'),
      insert('a', 'bills'),
      insert('a', 'bills'),
    ]);
    expect(table).toMatchObject({ transient: true, message: expect.stringContaining(': bills is locked by another') });
    expect(row).toMatchObject({
      transient: true,
      message: expect.stringContaining(': line_items is locked by another'),
    });
    expect(queued).toMatchObject({ transient: true, message: expect.stringContaining('for a have all been busy') });
  });

  test('an abort ends the wait and the statement, frees its locks, and nothing commits later', async () => {
    const { open, other, running, sql, userWith } = await withTables('bills', 'fence');
    const db = open({ through: await userWith('SELECT, INSERT'), connections: 1, silenceLimit: 600_000 });
    const clerk = await other();
    await clerk('START TRANSACTION');
    await clerk('INSERT INTO bills (id) VALUES (1), (2)');
    const stop = new AbortController();
    const lane = db.lane('a', stop.signal);
    const failures = [
      lane.transaction((tx) =>
        tx.run('INSERT INTO fence SET id = 1').then(() => tx.run('INSERT INTO bills SET id = 1')),
      ),
      lane.run('INSERT INTO bills SET id = 2'),
      lane.run('INSERT INTO bills SET id = 3'),
    ].map(failureOf);
    await until(async () => (await running('INTO bills')) === 2);

    stop.abort(new Error('paused'));
    expect(await Promise.all(failures)).toEqual(times(3, () => stop.signal.reason));
    await until(async () => (await running('INTO bills')) === 0);
    await db.lane('a').run('INSERT INTO fence SET id = 1');
    await clerk('ROLLBACK');
    expect(await sql('SELECT * FROM bills FOR UPDATE')).toEqual([]);
  });

  test('an abort between the last statement and the commit rolls back', async () => {
    const { open, sql } = await withTables('bills');
    const stop = new AbortController();
    const lane = open().lane('a', stop.signal);
    const work = lane.transaction(async (tx) => {
      await tx.run('INSERT INTO bills SET id = 1');
      stop.abort(new Error('paused'));
      await lane.aside.run('INSERT INTO bills SET id = 2');
    });
    await expect(work).rejects.toThrow('paused');
    expect(await sql('SELECT id FROM bills FOR UPDATE')).toEqual([{ id: 2 }]);
  });

  test('20 transactions that each commit something aside all finish', async () => {
    const { open, sql } = await withTables('intents');
    const db = open();
    let holding = 0;
    const writeBack = (id: number) =>
      db.lane(`w${id}`).transaction(async () => {
        holding++;
        await until(() => holding === 20);
        await db.aside.transaction((tx) => tx.run(`INSERT INTO intents SET id = ${id}`));
      });
    await Promise.all(times(20, writeBack));
    expect(await sql('SELECT COUNT(*) AS n FROM intents')).toEqual([{ n: 20 }]);
  });
});

test.each(['transactions', 'hints'] as const)(
  'every read is from the primary, where a proxy goes by %s',
  async (routing) => {
    const { open, sql, url, name } = await withTables('bills');
    const proxy = await startSplittingProxy(url, routing);
    await sql('INSERT INTO bills (id) VALUES (1), (2), (3)');
    const count = 'SELECT COUNT(*) AS n FROM bills';
    const careless = await mysql.createConnection(proxy.url);
    expect((await careless.query(count))[0]).toEqual([{ n: 0 }]);
    await careless.end();
    expect(proxy.replicaReads.splice(0)).toEqual([count]);

    const db = open({ through: proxy.url });
    for (const each of [db, db.lane('a'), db.aside]) {
      expect(await each.rows(count)).toEqual([{ n: '3' }]);
      expect(await each.arrays(`(${count})`)).toEqual([['3']]);
      expect(await each.transaction((tx) => countOf(tx, count))).toBe(3);
    }
    await withLock(db, name, async (session) => {
      await session.run('INSERT INTO bills SET id = LAST_INSERT_ID(77)');
      expect(await sql(count)).toEqual([{ n: 4 }]);
      expect(await countOf(session, 'SELECT LAST_INSERT_ID()')).toBe(77);
      await expect(session.rows('SELECT * FROM later')).rejects.toMatchObject({ errno: 1146 });
      await session.run('CREATE TABLE later (id INT)');
      const counts = [count, 'SELECT COUNT(*) FROM later', count].map((read) => countOf(session, read));
      expect(await Promise.all(counts)).toEqual([4, 0, 4]);
    });
    expect(await sql('SELECT IS_FREE_LOCK(?) AS free', [name])).toEqual([{ free: 1 }]);
    expect(proxy.replicaReads).toEqual([]);
  },
);

describe('DDL on a table that a report has open', () => {
  const ALTER = 'ALTER TABLE `bills` ADD COLUMN extra INT';
  async function reporting() {
    const database = await withTables('bills');
    const report = await database.other();
    await report('START TRANSACTION');
    await report('SELECT * FROM bills');
    return { ...database, report };
  }

  test('lets readers through, and is made once the report ends', async () => {
    const { open, report, running, sql } = await reporting();
    const db = open({ connections: 1, silenceLimit: 10_000 });
    const altering = runDdl(db, ALTER);
    await until(() => running('Waiting for table metadata lock'));
    await sql('SET lock_wait_timeout = 5');
    expect(await sql('SELECT * FROM bills')).toEqual([]);
    await report('COMMIT');
    await altering;
    expect(await sql('SELECT extra FROM bills')).toEqual([]);
    expect(await countOf(db, 'SELECT @@lock_wait_timeout')).toBe(11);
  });

  test('gives up, and names the cause', async () => {
    const { open } = await reporting();
    await expect(runDdl(open({ silenceLimit: 1000 }), ALTER)).rejects.toThrow(
      /`bills` is locked by another session.*open transaction.*tried 2 times.*kdflow apply/,
    );
  });
});

describe('silence', () => {
  async function relayed(silenceLimit: number) {
    const database = await withTables('bills');
    const relay = await startRelay(await database.userWith('SELECT, INSERT'));
    return { ...database, relay, db: database.open({ through: relay.url, silenceLimit }) };
  }

  test('after a failover, silent connections are given up, and the next try works', async () => {
    const { db, relay, sql } = await relayed(2000);
    await Promise.all(times(5, () => db.run('DO SLEEP(0.1)')));
    const failure = await failureOf(
      db.transaction(async (tx) => {
        await tx.run('INSERT INTO bills SET id = 1');
        relay.silence();
      }),
    );
    expect(failure).toMatchObject({ transient: true, message: expect.stringContaining('silent for 2 seconds') });
    await db.run("INSERT INTO bills VALUES (1, 'again')");
    expect(await sql('SELECT note FROM bills')).toEqual([{ note: 'again' }]);
  });

  test('a slow statement, and a session that rests, are left alone', async () => {
    const { db } = await relayed(2000);
    const resting = db.transaction(async (tx) => {
      expect(await countOf(db, 'SELECT SLEEP(4.5) + 7')).toBe(7);
      return tx.run('INSERT INTO bills SET id = 1');
    });
    expect(await resting).toBe(1);
  });

  test('a frozen server fails statements and logins', async () => {
    const { db, relay } = await relayed(1000);
    await db.run('DO 1');
    relay.frozen = true;
    relay.silence();
    const [open, fresh] = await Promise.all(times(2, () => failureOf(db.run('DO 1'))));
    expect(open).toMatchObject({ transient: true, message: expect.stringContaining('silent') });
    expect(fresh).toMatchObject({ transient: true, message: expect.stringContaining('no answer in 3 seconds') });
  });

  test('closing waits for no silent connection', async () => {
    const { db, relay } = await relayed(600_000);
    await Promise.all(times(3, () => db.run('DO SLEEP(0.1)')));
    relay.frozen = true;
    relay.silence();
    const sent = relay.sent.length;
    const hanging = failureOf(db.run('DO 1'));
    await until(() => relay.sent.length > sent);
    await db.close();
    expect(await hanging).toMatchObject({ transient: true });
    await expect(db.run('DO 1')).rejects.toThrow('closing');
  });

  test('connections say goodbye when idle, after work that failed, and at the close', async () => {
    const { db, relay } = await relayed(1500);
    const goodbyes = () => relay.sent.filter((data) => data.equals(Buffer.from([1, 0, 0, 0, 1]))).length;
    await Promise.all(times(3, () => db.run('DO 1')));
    await until(() => goodbyes() === 3);
    await expect(db.transaction(() => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
    await until(() => goodbyes() === 4);
    await db.run('DO 1');
    await db.close();
    expect(goodbyes()).toBe(5);
  });

  test('a named lock is not waited for without end', async () => {
    const { open, sql, name } = await startDatabase();
    await sql('DO GET_LOCK(?, 0)', [name]);
    const failure = await failureOf(open().session((session) => takeLock({ ...session, patience: 100 }, name)));
    expect(failure).toMatchObject({ transient: true, message: expect.stringContaining(`IS_USED_LOCK('${name}')`) });
  });
});

test.each([500, 2000])('%i keys are looked up by index, though the statistics predate the rows', async (many) => {
  const { sql, open } = await startDatabase();
  await sql('CREATE TABLE loading (id INT PRIMARY KEY, bill INT, note TEXT, KEY (bill)) STATS_AUTO_RECALC = 0');
  await sql('INSERT INTO loading VALUES ?', [Array.from({ length: 50 }, (_, id) => [id, 0, ''])]);
  await sql('ANALYZE TABLE loading');
  await sql('INSERT INTO loading VALUES ?', [Array.from({ length: 30_000 }, (_, id) => [id + 50, id, ''])]);
  const bills = Array.from({ length: many }, (_, bill) => bill + 29_900);

  const reads = await open().transaction(async (tx) => {
    const soFar = async () =>
      (await tx.arrays("SHOW SESSION STATUS LIKE 'Handler_read%'")).reduce((sum, [, n]) => sum + Number(n), 0);
    const before = await soFar();
    expect(await tx.arrays(`SELECT * FROM loading WHERE bill IN (${bills})`)).toHaveLength(100);
    return (await soFar()) - before;
  });

  expect(reads).toBeLessThan(3 * many);
});
