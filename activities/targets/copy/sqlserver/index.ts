// Copies in SQL Server, in T-SQL that 2012 accepts.
import mssql from 'mssql';
import type { SqlServerConnection } from '../../../../strategies/model.js';
import { shareOut, type Share } from '../../../databases/shares.js';
import {
  definitionFault,
  isDriverError,
  refusalIn,
  rowFault,
  toFault,
  type RowRefusal,
} from '../../../databases/sqlserver/faults.js';
import { closeSqlServer, openSqlServer, withPool } from '../../../databases/sqlserver/pool.js';
import { quote } from '../../../databases/sqlserver/table.js';
import { Fault } from '../../../runtime/fault.js';
import { notice, ok, problem, type Findings } from '../../../runtime/findings.js';
import type { CopyDatabase, Work } from '../database.js';
import { sessionOn, type Send } from './session.js';
import { readTable, statementsFor, typeOf } from './tables.js';

/** How many times the connection's `timeout` a writer waits for those ahead of it in this process. */
const TIMEOUTS_IN_LINE = 10;
const TO_FILL = ['SELECT', 'INSERT', 'UPDATE', 'DELETE'];

const MAY_END_SESSIONS = `HAS_PERMS_BY_NAME(NULL, NULL, 'VIEW SERVER STATE') = 1
  AND HAS_PERMS_BY_NAME(NULL, NULL, 'ALTER ANY CONNECTION') = 1`;

type Facts = { version: string; schema: string; readOnly: boolean; snapshots: boolean; mayEndSessions: number };

const FACTS = `SELECT CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(128)) AS [version], SCHEMA_NAME() AS [schema],
  d.is_read_only AS [readOnly], d.is_read_committed_snapshot_on AS [snapshots],
  CASE WHEN ${MAY_END_SESSIONS} THEN 1 ELSE 0 END AS [mayEndSessions] FROM sys.databases AS d WHERE d.name = DB_NAME()`;

/** Without the privileges, the next writer waits until the frozen one's connection ends. */
const END_WRITER = `DECLARE @kill nvarchar(20);
  IF ${MAY_END_SESSIONS}
    SELECT @kill = N'KILL ' + CAST(s.session_id AS nvarchar(10))
    FROM sys.dm_tran_locks AS l JOIN sys.dm_exec_sessions AS s ON s.session_id = l.request_session_id
    WHERE l.resource_type = 'OBJECT' AND l.resource_database_id = DB_ID() AND l.resource_associated_entity_id = OBJECT_ID(@table)
      AND l.request_mode = 'X' AND l.request_status = 'GRANT' AND s.program_name = 'kdflow' AND s.login_name = SUSER_SNAME();
  IF @kill IS NOT NULL EXEC (@kill)`;

export function openSqlServerCopies(settings: SqlServerConnection): CopyDatabase {
  const server = openSqlServer(settings);
  const { name, user, database, timeout } = settings;
  const refusals = new WeakMap<object, RowRefusal>();
  const [takeTurn, lanes] = [shareOut(0), new Map<string, Share>()];

  function ask<Answer>(sql: string, values: Record<string, string> = {}): Promise<Answer> {
    return withPool(server, values.table ?? 'its catalog', async (pool) => {
      const request = pool.request();
      for (const [key, value] of Object.entries(values)) request.input(key, mssql.NVarChar(4000), value);
      return (await request.query<Answer>(sql)).recordset?.[0] as Answer;
    });
  }

  function inTransaction<T>(work: (send: Send) => Promise<T>, { signal, writes }: Work): Promise<T> {
    return withPool(server, writes ? quote(writes) : 'a table', async (pool) => {
      signal?.throwIfAborted();
      const transaction = await pool.transaction().begin();
      let last: Promise<unknown> = Promise.resolve();

      const sendNow: Send = async (table, use, writesRows) => {
        signal?.throwIfAborted();
        const request = transaction.request();
        const cancel = (): unknown => request.cancel();
        signal?.addEventListener('abort', cancel);
        try {
          return await use(request);
        } catch (error) {
          signal?.throwIfAborted();
          const refusal = writesRows && refusalIn(error);
          const fault = refusal && rowFault(error, refusal, settings, quote(table));
          if (fault) refusals.set(fault, refusal);
          throw fault || (isDriverError(error) ? toFault(error, settings, quote(table)) : error);
        } finally {
          signal?.removeEventListener('abort', cancel);
        }
      };

      try {
        // The driver takes one request at a time.
        const result = await work((...request) => {
          const answer = last.then(() => sendNow(...request));
          last = answer;
          return answer;
        });
        signal?.throwIfAborted();
        await transaction.commit();
        return result;
      } catch (error) {
        await last.catch(() => undefined);
        // The server may have rolled it back already.
        await transaction.rollback().catch(() => undefined);
        throw error;
      }
    });
  }

  return {
    nameOf: (name) => name,
    typeOf,
    statementsFor,
    readTable: (table) => withPool(server, quote(table), (pool) => readTable(pool.request(), table)),

    define: (statements, signal) =>
      inTransaction(
        async (send) => {
          for (const sql of statements) {
            await send('a table', (request) =>
              request.query(sql).catch((error: unknown) => Promise.reject(definitionFault(error, settings))),
            );
          }
        },
        { signal },
      ),

    /** A writer locks the whole table. With row locks, a report could read some lines of a bill before it, and some after. */
    async transaction(work, { signal, writes } = {}) {
      if (!writes) return inTransaction((send) => work(sessionOn(send)), { signal });
      if (!lanes.has(writes)) lanes.set(writes, { own: 1, borrows: false, inUse: 0 });
      const endTurn = await takeTurn(lanes.get(writes)!, TIMEOUTS_IN_LINE * timeout, signal);
      if (!endTurn) {
        const fields = { system: { type: 'sqlserver', name }, table: quote(writes) } as const;
        throw new Fault('Unavailable', `SQL Server "${name}" is slow to take the rows of ${quote(writes)}.`, fields);
      }
      const lock = `SELECT TOP (1) 1 FROM ${quote(writes)} WITH (TABLOCKX, HOLDLOCK)`;
      return inTransaction((send) => send(writes, (request) => request.query(lock)).then(() => work(sessionOn(send))), {
        signal,
        writes,
      }).finally(endTurn);
    },

    endWriters: (table) => ask(END_WRITER, { table: quote(table) }),

    whyRefused(error) {
      const refusal = refusals.get(error as object);
      return refusal && { reason: refusal.reason, detail: refusal.detail ?? null };
    },

    async *checkLogin(): Findings {
      const { version, readOnly, snapshots, mayEndSessions } = await ask<Facts>(FACTS);
      yield ok(`Logged in to SQL Server ${version} as ${user}, to the database ${database}.`);
      if (readOnly) yield problem('The database is read-only. Connect to the primary.');
      if (!snapshots) {
        const fix = `ALTER DATABASE ${quote(database)} SET READ_COMMITTED_SNAPSHOT ON`;
        yield notice(`Reports and a copy's writes will wait for each other. To avoid that, run: ${fix}`);
      }
      if (!mayEndSessions) {
        const fix = `GRANT VIEW SERVER STATE, ALTER ANY CONNECTION TO ${quote(user)}`;
        yield notice(
          `A worker that freezes keeps its copy locked until it is stopped. To let another end it, run: ${fix}`,
        );
      }
    },

    async lackingPrivileges(_table, actual) {
      const schema = quote((await ask<Facts>(FACTS)).schema);
      const needed = actual
        ? TO_FILL.map((privilege) => ({ privilege, kind: 'OBJECT', on: quote(actual.name) }))
        : [
            { privilege: 'CREATE TABLE', kind: 'DATABASE', on: quote(database) },
            ...['ALTER', ...TO_FILL].map((privilege) => ({ privilege, kind: 'SCHEMA', on: schema })),
          ];
      const lacking: string[] = [];
      for (const one of needed) {
        const { held } = await ask<{ held: number }>('SELECT HAS_PERMS_BY_NAME(@on, @kind, @privilege) AS [held]', one);
        if (!held) lacking.push(one.privilege + (one.kind === 'SCHEMA' ? ` ON SCHEMA::${schema}` : ''));
      }
      return lacking;
    },

    close: () => closeSqlServer(server),
  };
}
