// Gathers what `kdflow support-bundle` writes, from whatever answers. All of it then passes `keepListed`.
import type { Client } from '@temporalio/client';
import { builtInNames } from '../../../strategies/built-ins.js';
import { ConfigError } from '../../../strategies/config-error.js';
import type { Config, KingdeeConnection, Strategy } from '../../../strategies/model.js';
import { valueAt } from '../../../strategies/problems.js';
import { parseReason } from '../../contract/catalogue/reasons.js';
import type { Problem } from '../../contract/health.js';
import type { Database } from '../../databases/mysql/database.js';
import { accountOf } from '../../hub/accounts.js';
import { letterGroups } from '../../hub/dead-letters.js';
import { readFailedReplies } from '../../hub/failed-replies.js';
import { pendingMigrations } from '../../hub/migrations.js';
import { readRuns } from '../../hub/runs.js';
import { strategyId } from '../../hub/strategies.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import { thisRelease } from '../../runtime/release.js';
import { gatherOverview, type StrategyOverview } from '../overview.js';
import { mapAt, type Setup } from '../survey/setup.js';
import { keepListed } from './contents.js';
import { tryKingdee, type Tried } from './try-kingdee.js';

export interface Bundle {
  contents: unknown;
  /** What the file calls each strategy and connection that the user has named. They are not in it. */
  aliases: [alias: string, name: string][];
}

export interface BundleOptions {
  /** For a config that loads. */
  servers: () => { hub: Database; temporal: Promise<Client> };
  callsKingdee: boolean;
}

const LATEST_RUNS = 5;
const EVENTFUL_RUNS = 30;
const TIME_FOR_TEMPORAL = 10_000;

export async function gatherBundle(setup: Setup, { servers, callsKingdee }: BundleOptions): Promise<Bundle> {
  const { whole, own } = setup;
  const config = own instanceof ConfigError ? undefined : own;
  const strategies = Object.values(config?.strategies ?? {});
  const connections = Object.keys(mapAt(setup.written, 'connections'));
  const connectionAlias = (name: string): string => `connection-${connections.indexOf(name) + 1}`;
  const strategyAlias = ({ name }: Strategy, index: number): string =>
    builtInNames().includes(name) ? name : `strategy-${index + 1}`;

  const { hub, temporal } = whole ? servers() : {};
  const overview = whole && (await gatherOverview(whole, hub!, temporal!, strategies));
  const versions = await readVersions(hub, temporal);
  const isSetUp = overview?.workers !== undefined;

  const tried = new Map<string, Tried>();
  const ofConnections = [];
  for (const name of connections) {
    const isKingdee = /^(galaxy|cosmic)$/i.test(String(valueAt(setup.written, 'connections', name, 'type')));
    if (isKingdee && callsKingdee) tried.set(name, await tryKingdee(setup, name, strategies));
    const settings = config?.connections[name] ?? tried.get(name)?.connection;
    const stored =
      isKingdee && isSetUp && (await orFault(readFailedReplies(hub!, accountOf(settings as KingdeeConnection))));
    ofConnections.push({ ...tried.get(name), name: connectionAlias(name), settings, failedReplies: stored });
  }
  const ofStrategies = [];
  for (const [index, strategy] of strategies.entries()) {
    const status: StrategyOverview | undefined = overview?.strategies[index];
    const past = isSetUp ? await orFault(readPast(whole!, hub!, strategy)) : {};
    ofStrategies.push({
      ...{ name: strategyAlias(strategy, index), connection: connectionAlias(strategy.from), settings: strategy },
      ownColumns:
        strategy.kind === 'mirror' && strategy.columns.filter(({ name }) => !strategy.builtInColumns?.includes(name)),
      check: tried.get(strategy.from)?.checks.get(strategy.name),
      ...{ status, problems: status?.problemDetails.map(withoutWords) },
      ...(past instanceof Fault ? { fault: past } : past),
    });
  }

  const loads = whole ? 'yes' : config ? 'only without its variables' : own ? 'no' : 'there is none';
  const contents = keepListed({
    ...{ madeAt: Date.now(), versions, config: { ...config, loads } },
    ...{ workers: overview?.workers, problems: overview?.problemDetails.map(withoutWords) },
    ...{ connections: ofConnections, strategies: ofStrategies },
  });
  const aliases: Bundle['aliases'] = [
    ...connections.map((name): [string, string] => [connectionAlias(name), name]),
    ...strategies.map((one, index): [string, string] => [strategyAlias(one, index), one.name]),
  ];
  return { contents, aliases: aliases.filter(([alias, name]) => alias !== name) };
}

const withoutWords = ({ key, args }: Problem): object => ({
  key,
  fault: key === 'fault' && args,
  count: valueAt(args, 'count'),
  fields: valueAt(args, 'fields'),
});

async function readVersions(hub?: Database, temporal?: Promise<Client>): Promise<object> {
  const ask = (client: Client) =>
    client.withDeadline(Date.now() + TIME_FOR_TEMPORAL, () => client.workflowService.getSystemInfo({}));
  const [[mysql] = []] = (await hub?.arrays('SELECT VERSION()').catch(() => undefined)) ?? [];
  return {
    ...{ kdflow: thisRelease(), node: process.versions.node, platform: process.platform, arch: process.arch },
    ...(typeof mysql === 'string' && { mysql, isMariaDb: /mariadb/i.test(mysql) }),
    hubMigrations: mysql && (await pendingMigrations(hub!).catch(() => undefined))?.done,
    temporal: (await temporal?.then(ask).catch(() => undefined))?.serverVersion,
  };
}

async function readPast(config: Config, hub: Database, { name }: Strategy): Promise<object> {
  const id = strategyId(config, name);
  const latest = await readRuns(hub, id, LATEST_RUNS);
  const eventful = await readRuns(hub, id, EVENTFUL_RUNS, { eventful: true });
  const runs = [...latest, ...eventful.filter(({ endedAt }) => endedAt < latest.at(-1)!.endedAt)];
  const deadLetters = (await letterGroups(hub, id)).map((group) => ({
    ...group,
    reason: parseReason(group.reason.en)?.key ?? '',
  }));
  return { runs, deadLetters };
}
