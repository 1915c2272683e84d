// What is particular to copies in PostgreSQL.
import { X509Certificate } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { collect } from '../../activities/runtime/findings.js';
import { nameOf } from '../../activities/targets/copy/postgres/names.js';
import { makeTable, postgresCopies, tableIn, wanted } from '../support/copy-databases.js';
import { startRelay } from '../support/mysql-proxies.js';
import { startPostgresDatabase, startPostgresWithTls } from '../support/postgres-database.js';

const COLUMNS = [wanted('id', 'id'), wanted('bill', 'id'), wanted('note', 'text', { length: 50 })];
const failure = (work: Promise<unknown>) =>
  work.then(
    () => expect.unreachable(),
    (error: Error) => error,
  );

it("gives names that work without quotes, even for the server's own keywords", async () => {
  const { url, sql } = await startPostgresDatabase();
  const keywords = (await sql('SELECT word FROM pg_get_keywords()')).map(({ word }) => word!.toUpperCase());
  const long = ['1', '2'].map((end) => '很长的名字'.repeat(5) + end);
  const names = [...keywords, 'FBillNo', 'F Qty.base', '2nd', '数量（基本）', 'xmin', ...long].map(nameOf);
  expect(names.slice(-7, -2)).toEqual(['fbillno', 'f_qty_base', '_2nd', '数量（基本）', 'xmin_']);
  expect(names.map(nameOf)).toEqual(names);

  const db = postgresCopies(url);
  const table = await makeTable(
    db,
    nameOf('Order'),
    names.map((name) => wanted(name, 'integer')),
  );
  expect(table.columns.map(({ name }) => name)).toEqual(names);
  await db.transaction((tx) => tx.insert(table, [names.map(() => '1')]));
  expect(await sql(`SELECT ${names.join(' + ')} AS sum FROM order_`)).toEqual([{ sum: String(names.length) }]);
});

it("fills someone else's table, in the schema that is named, and says what its columns cannot hold", async () => {
  const { url, sql } = await startPostgresDatabase();
  await sql(`CREATE SCHEMA "ERP"; CREATE TABLE public.old (decoy int); ALTER DATABASE ${new URL(url).pathname.slice(1)} SET DateStyle = German;
    CREATE TABLE "ERP"."Old" ("FID" int PRIMARY KEY, code char(6), qty numeric, at timestamp, rate float8, zoned timestamptz,
      n serial); CREATE UNIQUE INDEX ON "ERP"."Old" (code) WHERE n > 0`);
  const db = postgresCopies(url, { schema: 'ERP' } as object);
  const { columns, indexes } = (await db.readTable('old'))!;
  expect(columns.map(({ capacity }) => capacity.family).join(' ')).toBe(
    'number text number datetime other other number',
  );
  expect(columns[1]!.capacity).toMatchObject({ characters: 6, keepsTrailingSpaces: false });
  expect(columns[1]!.whyUnfit!('a\0b')!.en).toContain('NUL');
  expect(columns[6]).toMatchObject({ nullable: false, hasDefault: true });
  expect(indexes).toEqual([{ columns: ['FID'], unique: true }]);

  const table = await tableIn(db, 'old', ['FID', 'code', 'qty', 'at']);
  const row = ['1', 'ab', '1.5', '2026-03-04 05:06:07'];
  await db.transaction(async (tx) => {
    await tx.insert(table, [['1', 'x', null, null]]);
    await tx.update(table, [row]);
    expect(await tx.read(table, table.bill, ['ab'])).toEqual([row]);
    expect(await tx.listBills(table, { limit: 5 })).toEqual(['ab']);
  });
  const tooLong = await failure(db.transaction((tx) => tx.update(table, [['1', 'abcdefg', null, null]])));
  expect(db.whyRefused(tooLong)!.reason.en).toBe('a value does not fit its column');
});

it("takes a trigger's error or a character outside the encoding as a refusal of the row", async () => {
  const { url, sql } = await startPostgresDatabase({ options: "ENCODING 'EUC_CN' LOCALE 'C'" });
  const db = postgresCopies(url);
  const table = await makeTable(db, 'orders', COLUMNS);
  const outside = await failure(db.transaction((tx) => tx.insert(table, [['1', '1', '😀']])));
  expect(db.whyRefused(outside)!.reason.en).toContain('encoding');

  await sql(`CREATE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE '%', NEW.note USING ERRCODE = '42501'; END $$;
    CREATE TRIGGER no BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION no()`);
  const raised = await failure(db.transaction((tx) => tx.insert(table, [['1', '1', '机密']])));
  expect(db.whyRefused(raised)).toMatchObject({ reason: { en: 'a trigger refuses it' }, detail: '机密' });
  expect(raised.message).not.toContain('机密');
});

it('names the privileges, the schema or the encoding that is lacking', async () => {
  const { url, sql, userWith } = await startPostgresDatabase({ options: "ENCODING 'LATIN1' LOCALE 'C'" });
  await sql('CREATE TABLE orders (id int PRIMARY KEY, bill int); REVOKE CREATE ON SCHEMA public FROM PUBLIC');
  const db = postgresCopies(await userWith('SELECT, INSERT ON orders'));
  expect(await db.lackingPrivileges('orders', await db.readTable('orders'))).toEqual(['UPDATE', 'DELETE']);
  expect(await db.lackingPrivileges('new')).toEqual(['CREATE ON SCHEMA public']);
  const table = await tableIn(db, 'orders');
  expect(await failure(db.transaction((tx) => tx.remove(table, ['1'])))).toMatchObject({
    kind: 'Credentials',
    table: 'orders',
  });

  const findings = await collect(postgresCopies(url, { schema: 'erp' } as object).checkLogin());
  expect(findings.map(({ level }) => level)).toEqual(['ok', 'problem', 'problem']);
  expect(findings[1]!.message).toContain('LATIN1');
  expect(findings[2]!.message).toContain('CREATE SCHEMA "erp"');
});

it('sends the password only to a server whose certificate is trusted', async () => {
  const { url, authority } = await startPostgresWithTls();
  const logIn = async (changes: object, to = `${url}/postgres`) =>
    (await collect(postgresCopies(to, { tls: true, host: 'localhost', ...changes }).checkLogin()))[0]!.message;
  expect(await logIn({ ca: authority.cert })).toMatch(/^Logged in .* with TLS/);
  expect(await logIn({ ca: authority.cert, host: '127.0.0.1' })).toContain('its certificate is not for 127.0.0.1');
  const untrusted = await logIn({});
  expect(untrusted).toContain('its certificate is not trusted');
  expect(await logIn({ fingerprint: [untrusted.split(' ').at(-1)] })).toMatch(/^Logged in/);
  const another = new X509Certificate(authority.cert).fingerprint256;
  expect(await logIn({ fingerprint: [another] })).toContain('not the one that `fingerprint` names');
  expect(await logIn({ host: '127.0.0.1' }, (await startPostgresDatabase()).url)).toContain('offers no TLS');
});

it('waits for a slow statement and for slow work, but not for a connection that has gone silent', async () => {
  const { url, sql } = await startPostgresDatabase();
  const relay = await startRelay(url);
  const db = postgresCopies(relay.url, { silenceLimit: 1500 });
  const table = await makeTable(db, 'orders', COLUMNS);
  await Promise.all([
    db.define(['SELECT pg_sleep(2.5)']),
    db.transaction((tx) => sleep(2500).then(() => tx.summarise(table))),
  ]);

  const cutOff = db.transaction(async (tx) => {
    await tx.insert(table, [['1', '1', 'lost']]);
    relay.silence();
    await tx.summarise(table);
  });
  expect(await failure(cutOff)).toMatchObject({ kind: 'Unavailable', message: expect.stringContaining('silent') });
  // The server has freed the key by itself.
  await sql("INSERT INTO orders VALUES (1, 1, 'new')");
});

it('ends a writer that froze in the middle of a COPY, and no writer of another table', async () => {
  const { url, sql } = await startPostgresDatabase();
  const relay = await startRelay(url);
  const [frozen, db] = [postgresCopies(relay.url), postgresCopies(url)];
  const [orders, others] = [await makeTable(db, 'orders', COLUMNS), await makeTable(db, 'others', COLUMNS)];
  relay.rewrite = (text) => (text.includes('FROM STDIN') && relay.silence(), text);
  void failure(frozen.transaction((tx) => tx.insert(orders, [['1', '1', 'old']]), { writes: 'orders' }));
  const copying = () =>
    sql("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%FROM STDIN'");
  await expect.poll(copying, { timeout: 20_000 }).toHaveLength(1);

  await db.transaction((tx) => db.endWriters!('orders').then(() => tx.insert(others, [['1', '1', null]])), {
    writes: 'others',
  });
  await sql('BEGIN; LOCK orders NOWAIT; COMMIT');
  expect(await sql('SELECT id FROM others')).toEqual([{ id: '1' }]);
});

it('lets readers through while a change to the table waits for a report', async () => {
  const { url, sql, other } = await startPostgresDatabase();
  const db = postgresCopies(url);
  await makeTable(db, 'orders', COLUMNS);
  const report = await other();
  await report('BEGIN; SELECT * FROM orders');
  const changed = db.define(['ALTER TABLE orders ADD more int']);
  await expect
    .poll(() => sql("SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'orders'::regclass"), { timeout: 20_000 })
    .toHaveLength(1);
  await sql('SELECT * FROM orders');
  await report('COMMIT');
  await changed;
  expect(await sql('SELECT more FROM orders')).toEqual([]);
});
