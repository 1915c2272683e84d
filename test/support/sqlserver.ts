import { randomBytes } from 'node:crypto';
import mssql from 'mssql';
import {
  startSqlServer,
  type Cells,
  type SqlServerOptions,
  type SqlServerStandIn,
  type TableDefinition,
} from '../../sandbox/sqlserver/index.js';
import type { SqlServerConnection } from '../../strategies/model.js';

/** An empty database of a test's own. */
export interface SqlServerFixture {
  connection: SqlServerConnection;
  /** Only the stand-in takes a table's `trigger`, `logsTo` or `view`. */
  createTable(table: TableDefinition, rows?: Cells[]): Promise<void>;
  insert(table: string, rows: Cells[]): Promise<void>;
  update(table: string, where: Cells, changes: Cells): Promise<void>;
  /** Every cell as text or null, ordered by the first column and then the next. */
  rows(table: string): Promise<Record<string, string | null>[]>;
  stop(): Promise<void>;
}

export interface StandInFixture extends SqlServerFixture {
  standIn: SqlServerStandIn;
}

const DEFAULTS = { type: 'sqlserver', name: 'stores', encrypt: true, legacyTls: false, timeout: 30_000 } as const;

/** A store's table of transfer bills: a unique key, the column to fill, and one that must never change. */
export function transferTable(name: string, columns: TableDefinition['columns'] = {}): TableDefinition {
  return {
    name,
    columns: {
      FID: { type: 'bigint', notNull: true, unique: true },
      F_CDPS_INTEGRATIONNO: { type: 'nvarchar(50)' },
      FNOTE: { type: 'nvarchar(50)' },
      ...columns,
    },
  };
}

/** Always the stand-in: for tests that plant faults or count statements. */
export async function standInFixture(options?: SqlServerOptions, start = startSqlServer): Promise<StandInFixture> {
  const standIn = await start(options);
  const { host, port, user, password, database, ca, data } = standIn;
  return {
    standIn,
    connection: { ...DEFAULTS, host, port, user, password, database, ca, trustServerCertificate: false },
    async createTable(table, rows = []) {
      data.createTable(table);
      data.insert(table.name, rows);
    },
    insert: async (table, rows) => data.insert(table, rows),
    update: async (table, where, changes) => data.update(table, where, changes),
    rows: async (table) => data.rows(table),
    stop: standIn.stop,
  };
}

const bracket = (name: string) => `[${name.replaceAll(']', ']]')}]`;
const bracketTable = (name: string) => name.split('.').map(bracket).join('.');
const literal = (value: Cells[string]) => (value === null ? 'NULL' : `N'${String(value).replaceAll("'", "''")}'`);
const terms = (cells: Cells, equals: (value: Cells[string]) => string) =>
  Object.entries(cells).map(([column, value]) => `${bracket(column)} ${equals(value)} ${literal(value)}`);

/** Makes a database on the server, and drops it again. A test server's certificate is taken on trust. */
async function realFixture(url: URL): Promise<SqlServerFixture> {
  const database = `kdflow_test_${randomBytes(6).toString('hex')}`;
  const [user, password] = [decodeURIComponent(url.username), decodeURIComponent(url.password)];
  const login = { port: Number(url.port || 1433), user, password };
  const connect = (name: string) =>
    new mssql.ConnectionPool({
      ...login,
      server: url.hostname,
      database: name,
      requestTimeout: 120_000,
      options: { trustServerCertificate: true },
    }).connect();
  const master = await connect('master');
  await master.batch(`CREATE DATABASE ${database} COLLATE Chinese_PRC_CI_AS`);
  const pool = await connect(database);
  async function columnsOf(table: string) {
    const sql = `SELECT name FROM sys.columns WHERE object_id = OBJECT_ID(${literal(bracketTable(table))}) ORDER BY column_id`;
    return (await pool.query<{ name: string }>(sql)).recordset.map(({ name }) => name);
  }

  async function insert(table: string, rows: Cells[]) {
    const columns = await columnsOf(table);
    for (let at = 0; at < rows.length; at += 1000) {
      const values = rows.slice(at, at + 1000).map((row) => `(${columns.map((c) => literal(row[c] ?? null)).join()})`);
      await pool.batch(`INSERT INTO ${bracketTable(table)} VALUES ${values.join()}`);
    }
  }

  return {
    connection: { ...DEFAULTS, ...login, host: url.hostname, database, trustServerCertificate: true },
    async createTable({ name, columns, trigger, logsTo, view }, rows = []) {
      if (trigger || logsTo || view) throw new Error('A trigger or a view needs standInFixture().');
      const [schema = '', table] = name.split('.');
      const createSchema = literal(`CREATE SCHEMA ${bracket(schema)}`);
      if (table) await pool.batch(`IF SCHEMA_ID(${literal(schema)}) IS NULL EXEC(${createSchema})`);
      const definitions = Object.entries(columns).map(([column, { type, collation, notNull }]) =>
        [bracket(column), type, collation && `COLLATE ${collation}`, notNull ? 'NOT NULL' : 'NULL'].join(' '),
      );
      await pool.batch(`CREATE TABLE ${bracketTable(name)} (${definitions.join()})`);
      for (const [n, [column, { unique, notNull, indexed = n === 0 }]] of Object.entries(columns).entries()) {
        const index = `INDEX ${bracket(column)} ON ${bracketTable(name)} (${bracket(column)})`;
        if (unique) await pool.batch(`CREATE UNIQUE ${index} ${notNull ? '' : `WHERE ${bracket(column)} IS NOT NULL`}`);
        else if (indexed) await pool.batch(`CREATE ${index}`);
      }
      await insert(name, rows);
    },
    insert,
    async update(table, where, changes) {
      const condition = ['1 = 1', ...terms(where, (value) => (value === null ? 'IS' : '='))].join(' AND ');
      await pool.batch(`UPDATE ${bracketTable(table)} SET ${terms(changes, () => '=').join()} WHERE ${condition}`);
    },
    async rows(table) {
      const columns = (await columnsOf(table)).map(bracket);
      const cells = columns.map((column) => `CONVERT(nvarchar(max), t.${column}, 121) AS ${column}`);
      const order = columns.map((column) => `t.${column}`);
      const sql = `SELECT ${cells.join()} FROM ${bracketTable(table)} AS t ORDER BY ${order.join()}`;
      return [...(await pool.query(sql)).recordset];
    },
    async stop() {
      await pool.close();
      await master.batch(
        `ALTER DATABASE ${database} SET SINGLE_USER WITH ROLLBACK IMMEDIATE; DROP DATABASE ${database}`,
      );
      await master.close();
    },
  };
}

/** The server that KDFLOW_TEST_MSSQL_URL names, whose user must be able to create databases; otherwise the stand-in. */
export function sqlServerFixture(): Promise<SqlServerFixture> {
  const url = process.env.KDFLOW_TEST_MSSQL_URL;
  return url ? realFixture(new URL(url)) : standInFixture();
}
