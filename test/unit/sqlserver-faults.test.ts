import mssql from 'mssql';
import { describe, expect, onTestFinished, test } from 'vitest';
import { closeSqlServer, openSqlServer } from '../../activities/databases/sqlserver/pool.js';
import { readRows } from '../../activities/databases/sqlserver/read.js';
import { updateRows } from '../../activities/databases/sqlserver/statements.js';
import { describeTable } from '../../activities/databases/sqlserver/table.js';
import { compareAndSet } from '../../activities/databases/sqlserver/update.js';
import { SqlError, type SqlServerOptions, type TableDefinition } from '../../sandbox/sqlserver/index.js';
import type { SqlServerConnection } from '../../strategies/model.js';
import { standInFixture, transferTable } from '../support/sqlserver.js';

interface Scene extends SqlServerOptions {
  settings?: Partial<SqlServerConnection>;
  table?: Partial<TableDefinition>;
  rows?: number;
}

async function arrange({ settings, table, rows = 2, ...options }: Scene = {}) {
  const fixture = await standInFixture(options);
  const server = openSqlServer({ ...fixture.connection, ...settings });
  onTestFinished(() => closeSqlServer(server).then(fixture.stop));
  const keys = Array.from({ length: rows }, (_, n) => String(n + 1));
  await fixture.createTable(
    { ...transferTable('T'), ...table },
    keys.map((FID) => ({ FID })),
  );
  const changes = keys.map((key) => ({ key, expected: null, value: `NO-${key}` }));
  const described = () => describeTable(server, { table: 'T', keyColumn: 'FID', column: 'F_CDPS_INTEGRATIONNO' });
  return {
    standIn: fixture.standIn,
    server,
    changes,
    described,
    write: async (some = changes) =>
      (await compareAndSet(server, await described(), some)).map((r) => r.outcome.status),
    values: () => fixture.standIn.data.rows('T').map((row) => row.F_CDPS_INTEGRATIONNO),
  };
}

const fault = (kind: string, message = /./) => ({ name: 'Fault', kind, message: expect.stringMatching(message) });
const BOTH_WRITTEN = ['written', 'written'];
const BY_ADDRESS = { certifiedAs: '127.0.0.1', settings: { host: '127.0.0.1' } };

describe('connecting', () => {
  test.each<[string, Scene, boolean]>([
    ['a certificate from the given authority', {}, true],
    [
      'a certificate taken on trust',
      { settings: { host: '127.0.0.1', ca: undefined, trustServerCertificate: true } },
      true,
    ],
    ['TLS 1.0, when allowed', { tls: 'legacy', settings: { legacyTls: true } }, true],
    ['no encryption, when asked for', { tls: 'off', settings: { encrypt: false } }, false],
  ])('works with %s', async (_, scene, encrypted) => {
    const { standIn, write } = await arrange(scene);
    expect(await write()).toEqual(BOTH_WRITTEN);
    expect(new Set(standIn.logins.map((login) => login.encrypted))).toEqual(new Set([encrypted]));
  });

  test.each<[string, Scene, RegExp]>([
    ['offers no encryption', { tls: 'off' }, /offers no encryption.*encrypt: false/],
    ['has an unknown certificate', { settings: { ca: undefined } }, /cannot be trusted.*"caFile"/],
    [
      'has an unknown certificate for its address',
      { ...BY_ADDRESS, settings: { host: '127.0.0.1', ca: undefined } },
      /cannot be trusted.*SELF_SIGNED/,
    ],
    ["has another address's certificate", { ...BY_ADDRESS, certifiedAs: '127.0.0.2' }, /cannot be trusted.*ALTNAME/],
    [
      'has a certificate for the name that kdflow makes up',
      { ...BY_ADDRESS, certifiedAs: 'sqlserver' },
      /cannot be trusted.*ALTNAME/,
    ],
    ["has another host's certificate", { settings: { host: '127.0.0.1' } }, /cannot be trusted.*ALTNAME/],
    ['speaks only TLS 1.0', { tls: 'legacy' }, /legacyTls/],
    [
      'requires encryption that is turned off',
      { tls: 'required', settings: { encrypt: false } },
      /requires encryption/,
    ],
  ])('a server that %s never gets the password', async (_, scene, message) => {
    const { standIn, write } = await arrange(scene);
    await expect(write()).rejects.toMatchObject(fault('Config', message));
    expect(standIn.logins).toEqual([]);
  });

  test('verifies a certificate for an address, and never gives the address as a name, which Node refuses', async () => {
    const { standIn, write } = await arrange(BY_ADDRESS);
    expect(await write()).toEqual(BOTH_WRITTEN);
    expect(standIn.logins[0]).toMatchObject({ encrypted: true, serverName: 'sqlserver' });
  });

  test.each([[4060, 18456], [40613], [18401], [6005, 18456], [983, 18456]])(
    'error %i at login is a server that is not up yet, at first or later',
    async (...errors) => {
      const { standIn, write } = await arrange();
      const notUp = fault('Unavailable', new RegExp(`not up yet \\(error ${errors[0]} `));
      for (const statuses of [BOTH_WRITTEN, ['equal', 'equal']]) {
        await standIn.restart();
        standIn.refuseLogins(...errors);
        await expect.poll(() => write().catch((error) => error), { timeout: 20_000 }).toMatchObject(notUp);
        standIn.refuseLogins();
        expect(await write()).toEqual(statuses);
      }
    },
  );

  test('a misnamed database looks like one that is not up yet, so the fault names both causes', async () => {
    const { write } = await arrange({ settings: { database: 'storse' } });
    await expect(write()).rejects.toMatchObject(fault('Unavailable', /not up yet.*database "storse" exists/));
  });

  test('a wrong password is tried once, and is not repeated in the fault', async () => {
    const { standIn, write } = await arrange({ settings: { password: 'hunter2' } });
    await expect(write()).rejects.toMatchObject(fault('Credentials', /^(?!.*hunter2).*refused the login/));
    expect(standIn.logins).toHaveLength(1);
  });

  test('a server that is down, at first or later, is a transient fault that the same pool recovers from', async () => {
    const { standIn, write } = await arrange();
    const fails = () => expect(write()).rejects.toMatchObject(fault('Unavailable', /cannot be reached/));
    await standIn.restart(fails);
    expect(await write()).toEqual(BOTH_WRITTEN);
    await standIn.restart(fails);
    expect(await write()).toEqual(['equal', 'equal']);
  });
});

describe('writing', () => {
  test.each([false, true])("a trigger's row counts change no outcome (NOCOUNT: %s)", async (noCount) => {
    const { write, values } = await arrange({ noCount, table: { trigger: (value) => value } });
    expect(await write()).toEqual(BOTH_WRITTEN);
    expect(values()).toEqual(['NO-1', 'NO-2']);
  });

  test('a value that a trigger alters is rolled back, and the others are kept', async () => {
    const { write, values } = await arrange({ table: { trigger: (value) => (value === 'NO-1' ? 'no-1' : value) } });
    expect(await write()).toEqual(['refused', 'written']);
    expect(values()).toEqual([null, 'NO-2']);
  });

  test.each([
    ['a trigger', {}],
    ['a view that hides a trigger', { view: true }],
  ])('%s, written for one row, sees every row', async (_, table) => {
    const { standIn, changes, write } = await arrange({ rows: 120, table: { logsTo: 'LOG', ...table } });
    standIn.data.createTable({ name: 'LOG', columns: { FID: { type: 'int' } } });
    expect(await write()).toEqual(changes.map(() => 'written'));
    expect(standIn.data.rows('LOG')).toEqual(changes.map(({ key }) => ({ FID: key })));
  });

  test.each([
    ['another value', 'THEIRS', 'conflict'],
    ['the old value in another case', 'OLD', 'conflict'],
    ['the same value', 'NO-1', 'equal'],
  ])('where lock hints are ignored, a session that writes %s first keeps its row', async (_, theirs, status) => {
    const { standIn, changes, write, values } = await arrange({ ignoresLockHints: true, noCount: true });
    standIn.data.update('T', {}, { F_CDPS_INTEGRATIONNO: 'old' });
    const ours = changes.map((change) => ({ ...change, expected: 'old' }));
    let rival;
    const remove = standIn.intercept(async ({ kind }, moment) => {
      if (kind !== 'lock' || moment !== 'after') return;
      remove();
      rival = await write([{ ...ours[0], value: theirs }]);
    });
    const statuses = await write(ours);
    expect(rival).toEqual(['written']);
    expect(values()).toEqual([theirs, 'NO-2']);
    expect(statuses).toEqual([status, 'written']);
  });

  test('a row that changes and changes back under an update is still written', async () => {
    const { standIn, write, values } = await arrange({ ignoresLockHints: true });
    const remove = standIn.intercept(({ kind }, moment) => {
      if (kind !== 'update') return;
      standIn.data.update('T', { FID: 1 }, { F_CDPS_INTEGRATIONNO: moment === 'before' ? 'THEIRS' : null });
      if (moment === 'after') remove();
    });
    expect(await write()).toEqual(BOTH_WRITTEN);
    expect(values()).toEqual(['NO-1', 'NO-2']);
  });

  test('a second row that appears under a key mid-transaction leaves both unwritten', async () => {
    const { standIn, write, values } = await arrange({ table: transferTable('T', { FID: { type: 'int' } }) });
    const remove = standIn.intercept(({ kind }) => {
      if (kind !== 'update') return;
      standIn.data.insert('T', [{ FID: 1, F_CDPS_INTEGRATIONNO: 'theirs' }]);
      remove();
    });
    expect(await write()).toEqual(['several-rows', 'written']);
    expect(values()).toEqual([null, 'theirs', 'NO-2']);
  });

  test('deadlocks roll back cleanly, however many there are', async () => {
    const { standIn, write, values } = await arrange();
    const moreThanThePoolHolds = 12;
    standIn.deadlockNextUpdate(moreThanThePoolHolds);
    for (let n = 0; n < moreThanThePoolHolds; n++) await expect(write()).rejects.toMatchObject(fault('Deadlock'));
    expect(values()).toEqual([null, null]);
    expect(await write()).toEqual(BOTH_WRITTEN);
  });

  test.each([
    ['before', 'written'],
    ['after', 'equal'],
  ] as const)('a connection lost %s the commit makes the retry find the rows %s', async (moment, status) => {
    const { standIn, write, values } = await arrange();
    standIn.dropNextCommit(moment);
    await expect(write()).rejects.toMatchObject(fault('Unavailable'));
    expect(await write()).toEqual([status, status]);
    expect(values()).toEqual(['NO-1', 'NO-2']);
  });

  test.each(['describe', 'begin', 'lock', 'update'])(
    'a connection lost at %s is given back to the pool',
    async (at) => {
      const { standIn, server, write } = await arrange();
      const repair = standIn.intercept(({ kind }) => (kind === at ? 'drop' : undefined));
      await expect(write()).rejects.toMatchObject(fault('Unavailable'));
      await expect.poll(() => server.pool.borrowed).toBe(0);
      repair();
      expect(await write()).toEqual(BOTH_WRITTEN);
    },
  );

  test('a statement that times out leaves no transaction open', async () => {
    const { standIn, write, values } = await arrange({ settings: { timeout: 3000 } });
    const repair = standIn.intercept(({ kind }, moment) => {
      if (kind === 'update' && moment === 'after') return new Promise(() => undefined);
    });
    await expect(write()).rejects.toMatchObject(fault('Unavailable', /did not answer within 3 s/));
    repair();
    expect(values()).toEqual([null, null]);
    expect(await write()).toEqual(BOTH_WRITTEN);
  }, 30_000);

  test.each([
    [229, 14, 'Credentials', /Grant "kdflow" SELECT and UPDATE/],
    [208, 16, 'Config', /lacks a table or column/],
    [245, 16, 'Config', /error 245 on \[T\]/],
    [1222, 16, 'Unavailable', /error 1222/],
    [9002, 17, 'Unavailable', /error 9002/],
  ])('error %i (severity %i) is a fault of kind %s that quotes no row', async (number, severity, kind, message) => {
    const { standIn, write } = await arrange();
    const repair = standIn.failTable('T', new SqlError(number, "It concerns 'NO-1'.", severity));
    const error = await write().catch((thrown) => thrown);
    expect(error).toMatchObject(fault(kind, message));
    expect(error.stack).not.toContain('NO-1');
    repair();
    expect(await write()).toEqual(BOTH_WRITTEN);
  });

  test.each([
    [229, 14, 'Credentials'],
    [1222, 16, 'Unavailable'],
    [9002, 17, 'Unavailable'],
  ])("an update's own error %i (severity %i) is no refusal of its row", async (number, severity, kind) => {
    const { standIn, write } = await arrange();
    standIn.intercept((statement) => (statement.kind === 'update' ? new SqlError(number, '', severity) : undefined));
    await expect(write()).rejects.toMatchObject(fault(kind));
  });

  test('transactions go in key order, so a fault leaves the lowest keys written', async () => {
    const { standIn, changes, write, values } = await arrange({ rows: 1500 });
    standIn.intercept(({ kind }, moment) => {
      if (kind === 'commit' && moment === 'after') standIn.deadlockNextUpdate();
    });
    await expect(write(changes.toReversed())).rejects.toMatchObject(fault('Deadlock'));
    expect(values()).toEqual(changes.map(({ value }, n) => (n < 1000 ? value : null)));
  }, 60_000);

  test('10,000 bills take under 100 statements, and a repeat updates nothing', async () => {
    const { standIn, server, changes, described, write, values } = await arrange({ rows: 10_000 });
    for (let at = 0; at < changes.length; at += 2000) {
      const batch = changes.slice(at, at + 2000);
      const keys = batch.map((change) => change.key);
      await readRows(server, await described(), keys);
      await write(batch);
    }
    expect(values()).toEqual(changes.map((change) => change.value));
    expect(standIn.statements.splice(0).length).toBeLessThan(100);
    expect(new Set(await write())).toEqual(new Set(['equal']));
    expect(standIn.statements.filter(({ kind }) => kind === 'update')).toEqual([]);
  }, 120_000);
});

describe('the stand-in', () => {
  test('refuses a statement that it does not know, though SQLite would run it', async () => {
    const pool = await (await arrange()).server.pool.connect();
    await expect(pool.query('UPDATE [T] SET FNOTE = 1')).rejects.toMatchObject({ number: 102 });
    await expect(pool.batch('DELETE FROM T')).rejects.toMatchObject({ number: 102 });
  });

  test('takes 2,098 parameters and no more', async () => {
    const pool = await (await arrange()).server.pool.connect();
    const ping = (count: number) => {
      const request = pool.request();
      for (let n = 0; n < count; n++) request.input(`p${n}`, mssql.Int, n);
      return request.query('SELECT 1;');
    };
    expect((await ping(2098)).recordset).toHaveLength(1);
    await expect(ping(2099)).rejects.toMatchObject({ number: 8003 });
  });

  test('refuses a value that is too long', async () => {
    const { server, described } = await arrange();
    const table = await described();
    const update = updateRows(server.pool.request(), table, [{ key: '1', expected: null, value: 'x'.repeat(51) }]);
    await expect(update).rejects.toMatchObject({ number: 2628 });
  });
});
