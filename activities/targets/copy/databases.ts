// The databases that can hold copies. A new one is a folder and a line here.
import type { DatabaseConnection } from '../../../strategies/model.js';
import type { CopyDatabase } from './database.js';

/** Nothing connects until it is used. `silenceLimit` is how long a worker may be silent before its locks are freed. */
type OpenCopyDatabase<Connection = DatabaseConnection> = (connection: Connection, silenceLimit: number) => CopyDatabase;

/** A driver is loaded on first use: it is slow to import, and most commands never need it. */
const DATABASES: { [C in DatabaseConnection as C['type']]: () => Promise<OpenCopyDatabase<C>> } = {
  postgres: async () => (await import('./postgres/index.js')).openPostgresCopies,
  mysql: async () => (await import('./mysql/index.js')).openMysqlCopies,
  sqlserver: async () => (await import('./sqlserver/index.js')).openSqlServerCopies,
};

export async function openCopyDatabase(connection: DatabaseConnection, silenceLimit: number): Promise<CopyDatabase> {
  const open = (await DATABASES[connection.type]()) as OpenCopyDatabase;
  return open(connection, silenceLimit);
}
