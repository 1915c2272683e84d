// Copies in PostgreSQL.
import { setTimeout as sleep } from 'node:timers/promises';
import type { PostgresConnection } from '../../../../strategies/model.js';
import { openPostgres, quoteName } from '../../../databases/postgres/database.js';
import { LOCK_NOT_AVAILABLE, PostgresFault } from '../../../databases/postgres/errors.js';
import { ok, problem, type Findings } from '../../../runtime/findings.js';
import type { CopyDatabase } from '../database.js';
import { nameOf } from './names.js';
import { sessionOn } from './session.js';
import { readTable, statementsFor, typeOf } from './tables.js';

const OLDEST_VERSION = 12;
const DDL = { lockTimeout: '2s', attempts: 12 };
/** Each transaction that writes to a table shares the advisory lock with this number and the table's. */
const WRITERS = 0x6b64666c;
const TABLE_ID = '$1::text::regclass::oid';

export function openPostgresCopies(settings: PostgresConnection, silenceLimit: number): CopyDatabase {
  const db = openPostgres(settings, silenceLimit);
  const firstRow = async (sql: string, values?: unknown[]) => (await db.transaction((tx) => tx.send(sql, values)))[0]!;

  return {
    nameOf,
    typeOf,
    statementsFor,
    readTable: (name, signal) => db.transaction((tx) => readTable(tx, name), { signal }),

    /** All or none. While DDL waits for a table, every reader queues behind it, so it waits briefly and tries again. */
    async define(statements, signal) {
      const deadline = performance.now() + 2 * silenceLimit;
      const sql = [`SET LOCAL lock_timeout = '${DDL.lockTimeout}'`, ...statements].join(';\n');
      for (let attempt = 1; ; attempt++) {
        try {
          return void (await db.transaction((tx) => tx.send(sql, undefined, { defines: true }), { signal }));
        } catch (error) {
          const isLocked = error instanceof PostgresFault && error.code === LOCK_NOT_AVAILABLE;
          if (!isLocked || attempt === DDL.attempts || performance.now() > deadline) throw error;
        }
        await sleep(Math.min(silenceLimit / 10, 3000), undefined, { signal });
      }
    },

    transaction: (work, { signal, writes: table } = {}) =>
      db.transaction(
        async (tx) => {
          const mark = `SELECT pg_advisory_xact_lock_shared(${WRITERS}, ${TABLE_ID}::int)`;
          if (table) await tx.send(mark, [quoteName(table)], { table });
          return work(sessionOn(tx));
        },
        { lane: table, signal },
      ),

    /** No time-out of the server ends a COPY that waits for its client. */
    endWriters: (table, signal) =>
      db.transaction(
        async (tx) => {
          const end = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database ON pg_database.oid = database
            WHERE datname = current_database() AND locktype = 'advisory' AND classid = ${WRITERS} AND objid = ${TABLE_ID}`;
          const waitForThem = `SELECT pg_advisory_xact_lock(${WRITERS}, ${TABLE_ID}::int)`;
          for (const sql of [end, waitForThem]) await tx.send(sql, [quoteName(table)], { table });
        },
        { signal },
      ),

    whyRefused: (error) =>
      error instanceof PostgresFault && error.letterReason
        ? { reason: error.letterReason, detail: error.serverMessage }
        : undefined,

    async *checkLogin(): Findings {
      const { user, database, tls, schema: wanted } = settings;
      const [version, readOnly, encoding, schema] = await firstRow(`SELECT current_setting('server_version'),
        current_setting('transaction_read_only'), getdatabaseencoding(), current_schema()`);
      const link = `${tls ? 'with' : 'without'} TLS`;
      yield ok(`Logged in to PostgreSQL ${version!.split(' ')[0]} as ${user}, to the database ${database}, ${link}.`);
      if (parseInt(version!) < OLDEST_VERSION) yield problem(`kdflow needs PostgreSQL ${OLDEST_VERSION} or later.`);
      if (readOnly === 'on') yield problem('The server is read-only. Connect to the primary.');
      if (!/^(UTF8|SQL_ASCII|EUC_CN)$/.test(encoding!)) {
        yield problem(`The database's encoding is ${encoding}, which has no Chinese. Use a database in UTF8.`);
      }
      if (!schema) {
        const fix = `CREATE SCHEMA ${quoteName(wanted ?? user)} AUTHORIZATION ${quoteName(user)};`;
        yield problem(
          `The schema ${wanted ?? 'for its tables'} is missing, or ${user} lacks USAGE on it. To make it: ${fix}`,
        );
      }
    },

    async lackingPrivileges(_name, actual) {
      if (!actual) {
        const [schema, may] = await firstRow(
          "SELECT current_schema(), has_schema_privilege(current_schema(), 'CREATE')",
        );
        return may === 't'
          ? []
          : [`${schema ? '' : 'USAGE, '}CREATE ON SCHEMA ${schema ?? settings.schema ?? 'public'}`];
      }
      const needed = ['SELECT', 'INSERT', 'UPDATE', 'DELETE'];
      const questions = needed.map((privilege) => `has_table_privilege($1::text, '${privilege}')`);
      const answers = await firstRow(`SELECT ${questions.join(', ')}`, [quoteName(actual.name)]);
      return needed.filter((_, n) => answers[n] !== 't');
    },

    close: () => Promise.resolve(db.close()),
  };
}
