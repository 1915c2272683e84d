// The systems that a process talks to.
import type {
  Config,
  DatabaseConnection,
  KingdeeConnection,
  SqlServerConnection,
  Strategy,
} from '../strategies/model.js';
import type { Database } from './databases/mysql/database.js';
import { openHub } from './hub/open.js';
import { together, type Together } from './runtime/together.js';
import type { Budget, Budgeted } from './sources/budget.js';
import { createCosmicClient, type CosmicClient } from './sources/cosmic/client.js';
import { createGalaxyClient, type GalaxyClient } from './sources/galaxy/client.js';
import type { OnCall } from './sources/transport.js';
import type { CopyDatabase } from './targets/copy/database.js';
import { openCopyDatabase } from './targets/copy/databases.js';
import { createReceiver, type Receiver } from './targets/http/receiver.js';
import type { SqlServer } from './databases/sqlserver/pool.js';

export interface Systems {
  config: Config;
  hub: Database;
  /** Given here, so that a seeded run can fix the order. */
  together: Together;
  galaxy(connection: string): GalaxyClient;
  cosmic(connection: string): CosmicClient;
  /** Loads the driver on first use: it is slow to import, and most commands never need it. */
  sqlServer(connection: string): Promise<SqlServer>;
  copyDatabase(connection: string): Promise<CopyDatabase>;
  receiver(connection: string): Receiver;
  close(): Promise<void>;
}

export interface SystemsOptions {
  budgetFor: (connection: Budgeted) => Budget;
  onCall?: (connection: string) => OnCall;
}

/** Nothing connects until it is used. */
export function openSystems(config: Config, { budgetFor, onCall }: SystemsOptions): Systems {
  const hub = openHub(config);
  const galaxies = new Map<string, GalaxyClient>();
  const cosmics = new Map<string, CosmicClient>();
  const receivers = new Map<string, Receiver>();
  const sqlServers = new Map<string, SqlServer>();
  const copyDatabases = new Map<string, Promise<CopyDatabase>>();
  for (const [name, connection] of Object.entries(config.connections)) {
    if (connection.type === 'galaxy')
      galaxies.set(name, createGalaxyClient(connection, budgetFor(connection), onCall?.(name)));
    if (connection.type === 'http')
      receivers.set(name, createReceiver(connection, budgetFor(connection), onCall?.(name)));
    if (connection.type === 'cosmic')
      cosmics.set(name, createCosmicClient(connection, budgetFor(connection), onCall?.(name)));
  }
  return {
    config,
    hub,
    together,
    galaxy: (name) => galaxies.get(name)!,
    cosmic: (name) => cosmics.get(name)!,
    receiver: (name) => receivers.get(name)!,
    async sqlServer(name) {
      const { openSqlServer } = await import('./databases/sqlserver/pool.js');
      if (!sqlServers.has(name)) sqlServers.set(name, openSqlServer(config.connections[name] as SqlServerConnection));
      return sqlServers.get(name)!;
    },
    copyDatabase(name) {
      const connection = config.connections[name] as DatabaseConnection;
      if (!copyDatabases.has(name)) copyDatabases.set(name, openCopyDatabase(connection, config.timing.workerTimeout));
      return copyDatabases.get(name)!;
    },
    async close() {
      for (const database of copyDatabases.values()) await (await database).close();
      for (const client of [...galaxies.values(), ...cosmics.values(), ...receivers.values()]) client.close();
      for (const server of sqlServers.values())
        await (await import('./databases/sqlserver/pool.js')).closeSqlServer(server);
      await hub.close();
    },
  };
}

export const kingdeeOf = (config: Config, { from }: Strategy): KingdeeConnection =>
  config.connections[from] as KingdeeConnection;

/** The one step of a strategy that has no others has no name. */
export const stepsOf = (strategy: Strategy): string[] =>
  strategy.kind === 'writeback' ? strategy.steps.map(({ name }) => name) : [''];
