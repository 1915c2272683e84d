import mssql from 'mssql';
import type { SqlServerConnection } from '../../../strategies/model.js';
import { isDriverError, toFault } from './faults.js';
import { guardLogin, keepLoginErrors, tlsOptions } from './login.js';

export interface SqlServer {
  settings: SqlServerConnection;
  pool: mssql.ConnectionPool;
}

/** Connects on first use, and again after any failure, so a server that is down holds nothing else up. */
export function openSqlServer(settings: SqlServerConnection): SqlServer {
  const { host, port, user, password, database, encrypt, ca, legacyTls, timeout } = settings;
  const pool = new mssql.ConnectionPool({
    server: host,
    port,
    user,
    password,
    database,
    connectionTimeout: timeout,
    requestTimeout: timeout,
    // Spares a `SELECT 1` before every statement.
    validateConnection: 'socket',
    beforeConnect(connection) {
      keepLoginErrors(connection);
      if (encrypt) guardLogin(connection, settings);
    },
    options: {
      appName: 'kdflow',
      encrypt,
      ...tlsOptions(settings),
      // The job tries again, with a back-off.
      maxRetriesOnTransientErrors: 0,
      cryptoCredentialsDetails: { ca, ...(legacyTls && { minVersion: 'TLSv1', ciphers: 'DEFAULT@SECLEVEL=0' }) },
      abortTransactionOnError: true,
    },
  });
  // The call that an error concerns gets it too, and an idle connection that breaks is simply replaced.
  pool.on('error', () => undefined);
  return { settings, pool };
}

export async function closeSqlServer({ pool }: SqlServer): Promise<void> {
  // The driver refuses to close while it is connecting.
  if (pool.connecting) await pool.connect().catch(() => undefined);
  await pool.close();
}

/** Runs work on `table`, and turns the driver's errors into faults. */
export async function withPool<T>(
  { settings, pool }: SqlServer,
  table: string,
  work: (pool: mssql.ConnectionPool) => Promise<T>,
): Promise<T> {
  try {
    return await work(await pool.connect());
  } catch (error) {
    throw isDriverError(error) ? toFault(error, settings, table) : error;
  }
}
