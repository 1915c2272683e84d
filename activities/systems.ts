// The systems that a process talks to, and the source and target of each step of a strategy.
// A new kind of source or target is added here, and no workflow changes.
import type {
  ApiQuery,
  Config,
  FormQuery,
  KingdeeConnection,
  SqlServerConnection,
  Strategy,
} from '../strategies/model.js';
import type { Budget } from './budget.js';
import { createCosmicClient, type CosmicClient } from './cosmic/client.js';
import { cosmicSource } from './cosmic/source.js';
import { createGalaxyClient, type GalaxyClient } from './galaxy/client.js';
import { keepAliveSource } from './galaxy/keep-alive.js';
import { galaxySource } from './galaxy/source.js';
import type { OnCall } from './kingdee/transport.js';
import { mirrorTarget } from './mirror/target.js';
import { openDatabase, type Database } from './mysql/database.js';
import type { Source, SourceContext } from './source.js';
import type { SqlServer } from './sqlserver/pool.js';
import type { Target, TargetContext } from './target.js';

export interface Systems {
  config: Config;
  hub: Database;
  galaxy(connection: string): GalaxyClient;
  cosmic(connection: string): CosmicClient;
  /** Loads the driver on first use: it is slow to import, and most commands never need it. */
  sqlServer(connection: string): Promise<SqlServer>;
  close(): Promise<void>;
}

export interface SystemsOptions {
  budgetFor: (connection: KingdeeConnection) => Budget;
  onCall?: (connection: string) => OnCall;
}

const HUB_CONNECTIONS = 16;

export function openHub(config: Config, connections = HUB_CONNECTIONS): Database {
  return openDatabase(config.hub, { connections, silenceLimit: config.timing.workerTimeout });
}

/** Nothing connects until it is used. */
export function openSystems(config: Config, { budgetFor, onCall }: SystemsOptions): Systems {
  const hub = openHub(config);
  const galaxies = new Map<string, GalaxyClient>();
  const cosmics = new Map<string, CosmicClient>();
  const sqlServers = new Map<string, SqlServer>();
  for (const [name, connection] of Object.entries(config.connections)) {
    if (connection.type === 'galaxy')
      galaxies.set(name, createGalaxyClient(connection, budgetFor(connection), onCall?.(name)));
    if (connection.type === 'cosmic')
      cosmics.set(name, createCosmicClient(connection, budgetFor(connection), onCall?.(name)));
  }
  return {
    config,
    hub,
    galaxy: (name) => galaxies.get(name)!,
    cosmic: (name) => cosmics.get(name)!,
    async sqlServer(name) {
      const { openSqlServer } = await import('./sqlserver/pool.js');
      if (!sqlServers.has(name)) sqlServers.set(name, openSqlServer(config.connections[name] as SqlServerConnection));
      return sqlServers.get(name)!;
    },
    async close() {
      for (const client of [...galaxies.values(), ...cosmics.values()]) client.close();
      for (const server of sqlServers.values()) await (await import('./sqlserver/pool.js')).closeSqlServer(server);
      await hub.close();
    },
  };
}

export const kingdeeOf = (config: Config, { from }: Strategy): KingdeeConnection =>
  config.connections[from] as KingdeeConnection;

/** The one step of a strategy that has no others has no name. */
export const stepsOf = (strategy: Strategy): string[] =>
  strategy.kind === 'writeback' ? strategy.steps.map(({ name }) => name) : [''];

export function queryOf(strategy: Strategy, step: number): FormQuery | ApiQuery | undefined {
  if (strategy.kind === 'keep-alive') return undefined;
  return strategy.kind === 'mirror' ? strategy.source : strategy.steps[step]!.source;
}

export function sourceOf(systems: Systems, strategy: Strategy, step: number, context: SourceContext): Source {
  if (strategy.kind === 'keep-alive') return keepAliveSource(systems.galaxy(strategy.from), strategy, context.signal);
  const query = queryOf(strategy, step)!;
  if (query.type === 'galaxy') {
    const client = systems.galaxy(strategy.from);
    return galaxySource(client, query, client.connection.pageSize, context);
  }
  const dates = strategy.kind === 'mirror' ? strategy.columns.filter(({ type }) => type.startsWith('date')) : [];
  return cosmicSource(
    systems.cosmic(strategy.from),
    query,
    context,
    dates.map(({ from }) => from),
  );
}

/** A keep-alive has none. */
export async function targetOf(
  systems: Systems,
  strategy: Strategy,
  step: number,
  context: TargetContext,
): Promise<Target | undefined> {
  if (strategy.kind === 'writeback') {
    const { writebackTarget } = await import('./writeback/target.js');
    return writebackTarget(systems, strategy, strategy.steps[step]!, context);
  }
  return strategy.kind === 'mirror' ? mirrorTarget(systems.hub, strategy, context) : undefined;
}
