// What a command is given. Connections open on first use, and close when the command ends.
import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import type { Client } from '@temporalio/client';
import type { FaultReport } from '../activities/contract/faults.js';
import type { Database } from '../activities/databases/mysql/database.js';
import { Fault } from '../activities/runtime/fault.js';
import { openHub } from '../activities/hub/open.js';
import { ConfigError } from '../strategies/config-error.js';
import { loadConfig } from '../strategies/load/index.js';
import type { Needs } from '../strategies/load/stand-ins.js';
import type { Config } from '../strategies/model.js';
import { openTerminal, type Streams, type Terminal } from './terminal.js';
import { EXIT } from './usage.js';

export interface Environment extends Streams {
  env: NodeJS.ProcessEnv;
  cwd: string;
}

export { EXIT } from './usage.js';

/** Undefined for an error that kdflow does not expect. */
export function asFault(error: unknown): Fault | undefined {
  if (error instanceof Fault) return error;
  if (!(error instanceof Error && ['ServiceError', 'NamespaceNotFoundError'].includes(error.name))) return undefined;
  const why = error.cause instanceof Error ? ` (${error.cause.message})` : '';
  return new Fault('Unavailable', `Temporal: ${error.message}${why}. It may be away or overloaded.`);
}

export const exitCodeOf = ({ kind }: FaultReport): number =>
  kind === 'BadRequest' || kind === 'Config' ? EXIT.usage : EXIT.failed;

export interface Invocation {
  terminal: Terminal;
  exitCode: number;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** From `--config`, or else the environment. */
  configFile: string;
  /** The first call says which systems the command needs. The variables of the others need not be set. */
  config(needs?: Needs): Config;
  hub(): Database;
  temporal(): Promise<Client>;
  close(): Promise<void>;
}

/** The part that a long-lived server also has. */
export type Connections = Pick<Invocation, 'config' | 'hub' | 'temporal'>;

export function beginInvocation({ env, cwd, ...streams }: Environment): Invocation {
  let config: Config | undefined;
  let hub: Database | undefined;
  let client: Promise<Client> | undefined;

  /** Temporal's client is slow to import, and many commands do without it. */
  async function connect(): Promise<Client> {
    const { Client, Connection } = await import('@temporalio/client');
    const { reachTemporal } = await import('../worker/temporal.js');
    const { namespace, connection } = await reachTemporal(invocation.config());
    return new Client({ connection: Connection.lazy(connection), namespace });
  }

  const invocation: Invocation = {
    terminal: openTerminal(streams),
    exitCode: EXIT.done,
    cwd,
    env,
    configFile: resolve(cwd, env.KDFLOW_CONFIG || 'kdflow.yaml'),
    config(needs) {
      config ??= loadConfig(invocation.configFile, env, needs);
      invocation.terminal.secrets = config.secrets;
      return config;
    },
    hub: () => (hub ??= openHub(invocation.config())),
    temporal: () => (client ??= connect()),
    async close() {
      await hub?.close();
      await client?.then(({ connection }) => connection.close()).catch(() => undefined);
    },
  };
  return invocation;
}

/** Says what went wrong, and returns the exit status. */
export function report({ terminal }: Invocation, error: unknown): number {
  const fault = asFault(error);
  const known = fault ?? (error instanceof ConfigError ? error : undefined);
  const { stack, cause } = error as Error;
  terminal.say(
    known?.message ?? [stack, cause instanceof Error && `Caused by: ${cause.message}`].filter(Boolean).join('\n'),
  );
  return fault ? exitCodeOf(fault) : known ? EXIT.usage : EXIT.failed;
}

/** A container may run as a user that has no name. */
export function userName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}
