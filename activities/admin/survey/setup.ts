// What a survey starts from: one Galaxy connection. The rest of the config may be missing, or not work yet.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ConfigError } from '../../../strategies/config-error.js';
import { readYaml, type YamlFile } from '../../../strategies/load/document.js';
import { readEnvironment } from '../../../strategies/load/environment.js';
import { loadDocument } from '../../../strategies/load/index.js';
import type { Needs } from '../../../strategies/load/stand-ins.js';
import type { Config, GalaxyConnection, KingdeeConnection } from '../../../strategies/model.js';
import { isMapping, valueAt } from '../../../strategies/problems.js';
import { starterConfig, starterKingdeeEnv } from '../../../strategies/starter.js';
import type { ReplyShape } from '../../hub/failed-replies.js';
import { Fault } from '../../runtime/fault.js';
import type { Budget } from '../../sources/budget.js';
import type { GalaxyClient } from '../../sources/galaxy/client.js';
import type { FormMetadata } from '../../sources/galaxy/metadata.js';
import type { OnCall } from '../../sources/transport.js';
import { openHub } from '../../hub/open.js';
import { openSystems, type Systems } from '../../systems.js';
import { commandBudget } from '../local-systems.js';

export type Written = Record<string, unknown>;
/** The connection's keys that a survey may change. */
export type ConnectionKeys = Partial<Pick<GalaxyConnection, 'timeZone' | 'pageSize' | 'callsPerMinute'>>;

export interface Setup {
  /** The config file's sections, or those that `kdflow init` would write. */
  written: Written;
  /** The user's config, or why it does not load. Its other systems may be stand-ins. */
  own?: Config | ConfigError;
  /** The same, if it loads as it stands. */
  whole?: Config;
  /** A config with only this connection, and these strategies. */
  load(connection: string, keys?: ConnectionKeys, strategies?: Written): Config;
}

/** The loader wants a hub. Nothing connects to this one. */
const NO_HUB = { type: 'mysql', url: 'mysql://none@hub.invalid/none' };

export const mapAt = (value: unknown, ...path: string[]): Written => {
  const found = valueAt(value, ...path);
  return isMapping(found) ? found : {};
};

export function readSetup(file: string, env: NodeJS.ProcessEnv): Setup {
  const exists = existsSync(file);
  if (!exists) requireVariables(file, env);
  const yaml: YamlFile = exists ? readYaml(file) : readYaml(file, starterConfig([]));
  const written = mapAt(yaml.value);
  const connections = mapAt(written, 'connections');
  const loadAs = (value: Written, needs?: Needs): Config => loadDocument({ ...yaml, value }, file, env, needs);
  function orError(value: Written, needs?: Needs): Config | ConfigError {
    try {
      return loadAs(value, needs);
    } catch (error) {
      if (error instanceof ConfigError) return error;
      throw error;
    }
  }

  const hasHub = Object.keys(connections).some((name) => valueAt(connections, name, 'type') === 'mysql');
  const withHub = hasHub ? written : { ...written, connections: { ...connections, 'no-hub': NO_HUB } };
  const whole = exists ? orError(written) : undefined;
  const isWhole = whole && !(whole instanceof ConfigError);
  return {
    written,
    ...(isWhole && { whole }),
    own: isWhole ? whole : whole && orError(withHub, 'nothing'),
    load: (name, keys, strategies = {}) =>
      loadAs({
        connections: { [name]: { ...mapAt(connections, name), ...keys }, [`${name}-hub`]: NO_HUB },
        strategies,
      }),
  };
}

function requireVariables(file: string, env: NodeJS.ProcessEnv): void {
  const envFile = join(dirname(file), '.env');
  const variables = readEnvironment(envFile, env);
  const unset = starterKingdeeEnv.match(/^\w+(?==)/gm)!.filter((name) => !variables.get(name));
  if (unset.length === 0) return;
  const problem = `There is no ${file}, and these are not set: ${unset.join(', ')}.`;
  const other = 'For another way to log in, or a proxy, run kdflow init and edit the connection.';
  throw new Fault('Config', `${problem}\nFill in these lines, in ${envFile}:\n\n${starterKingdeeEnv}\n${other}`);
}

export interface Reach {
  /** The connection as this config has it. All share one budget. A survey never uses their `hub`. */
  systemsOf(config: Config): Systems;
  /** How many calls have been made. */
  calls(): number;
  /** How many Kingdee had taken in the minute before it first asked for a wait. */
  limitedAt(): number | undefined;
  /** Each shape once. */
  failedReplies(): ReplyShape[];
}

const MINUTE = 60_000;

/** Keeps to the connection's budget. A hub that answers adds the workers' calls of the day, and their refused logins. */
export async function withReach<T>(setup: Setup, name: string, work: (reach: Reach) => Promise<T>): Promise<T> {
  const hub = setup.whole && openHub(setup.whole);
  const failed = new Map<string, ReplyShape>();
  const budget: Budget = {
    ...commandBudget(setup.load(name).connections[name] as KingdeeConnection, () => hub),
    noteFailedReply: (shape) => void failed.set(JSON.stringify(shape), shape),
  };
  const opened: Systems[] = [];
  const times: number[] = [];
  let limitedAt: number | undefined;
  const onCall: OnCall = (outcome) => {
    const now = performance.now();
    if (outcome === 'RateLimited') limitedAt ??= times.filter((time) => time > now - MINUTE).length;
    times.push(now);
  };

  function systemsOf(config: Config): Systems {
    const systems = openSystems(config, { budgetFor: () => budget, onCall: () => onCall });
    opened.push(systems);
    const client = describingOnce(systems.galaxy(name));
    return { ...systems, galaxy: () => client };
  }
  try {
    return await work({
      systemsOf,
      calls: () => times.length,
      limitedAt: () => limitedAt,
      failedReplies: () => [...failed.values()],
    });
  } finally {
    await Promise.all([...opened, hub].map(async (one) => one?.close()));
  }
}

/** A form's metadata is a large reply, and several steps need it. */
function describingOnce(client: GalaxyClient): GalaxyClient {
  const known = new Map<string, Promise<FormMetadata>>();
  return { ...client, metadata: (form) => known.get(form) ?? known.set(form, client.metadata(form)).get(form)! };
}
