// An empty database of each kind that can hold copies: kdflow's way into it, and someone else's.
import { onTestFinished } from 'vitest';
import type { CopyDatabase, Table, WantedColumn } from '../../activities/targets/copy/database.js';
import { openMysqlCopies } from '../../activities/targets/copy/mysql/index.js';
import { openPostgresCopies } from '../../activities/targets/copy/postgres/index.js';
import { openSqlServerCopies } from '../../activities/targets/copy/sqlserver/index.js';
import { capacityFor } from '../../activities/targets/mysql/column-types.js';
import type { Column } from '../../strategies/model.js';
import { settingsOf, startDatabase } from './mysql-database.js';
import { startPostgresDatabase } from './postgres-database.js';
import { sqlServerFixture, type SqlServerFixture } from './sqlserver.js';

export interface CopyFixture {
  /** Each call opens connections of its own, as another worker would. */
  open(changes?: { password?: string }): CopyDatabase;
  /** One column as the server itself prints it, in the order of the table's first. */
  cells(table: string, column: string): Promise<(string | null)[]>;
  /** As a person would, in the row whose `id` is given. */
  edit(table: string, id: string, column: string, value: string | null): Promise<unknown>;
}

function closedAfterwards(db: CopyDatabase) {
  onTestFinished(() => db.close());
  return db;
}

export function postgresCopies(url: string, { silenceLimit = 30_000, ...changes } = {}) {
  return closedAfterwards(
    openPostgresCopies({ ...settingsOf(url), type: 'postgres', name: 'bi', ...changes }, silenceLimit),
  );
}

export const mysqlCopies = (url: string, changes = {}) =>
  closedAfterwards(openMysqlCopies({ ...settingsOf(url), name: 'bi', ...changes }, 30_000));

export function sqlServerCopies({ connection }: SqlServerFixture, changes = {}) {
  return closedAfterwards(openSqlServerCopies({ ...connection, name: 'bi', ...changes }));
}

export const COPY_FIXTURES: Record<string, () => Promise<CopyFixture>> = {
  async postgres() {
    const { url, sql } = await startPostgresDatabase();
    return {
      open: (changes) => postgresCopies(url, changes),
      cells: async (table, column) =>
        (await sql(`SELECT ${column} AS cell FROM ${table} ORDER BY id`)).map(({ cell }) => cell!),
      edit: (table, id, column, value) => sql(`UPDATE ${table} SET ${column} = $1 WHERE id = $2`, [value, id]),
    };
  },

  async mysql() {
    const { url, sql } = await startDatabase();
    return {
      open: (changes) => mysqlCopies(url, changes),
      cells: async (table, column) =>
        (await sql(`SELECT CAST(${column} AS CHAR) AS cell FROM ${table} ORDER BY id`)).map(
          ({ cell }) => cell as string,
        ),
      edit: (table, id, column, value) => sql(`UPDATE ${table} SET ${column} = ? WHERE id = ${id}`, [value]),
    };
  },

  async sqlserver() {
    const server = await sqlServerFixture();
    onTestFinished(server.stop);
    return {
      open: (changes) => sqlServerCopies(server, changes),
      cells: async (table, column) => (await server.rows(table)).map((row) => row[column]!),
      edit: (table, id, column, value) => server.update(table, { id }, { [column]: value }),
    };
  },
};

export const wanted = (name: string, type: Column['type'], more: Partial<Column> = {}): WantedColumn => ({
  name,
  type,
  capacity: capacityFor({ name, from: '', type, ...more }),
  label: more.label,
});

/** Its key is the first of these columns, and its bill the second. By default it has them all. */
export async function tableIn(db: CopyDatabase, name: string, names?: string[]): Promise<Table> {
  const actual = (await db.readTable(name))!;
  const columns = names?.map((one) => actual.columns.find((column) => column.name === one)!) ?? actual.columns;
  return { name: actual.name, columns, key: columns[0]!, bill: columns[1]! };
}

export async function makeTable(db: CopyDatabase, table: string, added: WantedColumn[]): Promise<Table> {
  const [create, indexes] = [
    { key: added[0]!.name, label: '销售订单' },
    [{ columns: [added[1]!.name], unique: false }],
  ];
  await db.define(db.statementsFor({ table, create, added, widened: [], relabelled: [], indexes }));
  return tableIn(db, table);
}
