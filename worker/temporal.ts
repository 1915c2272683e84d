// Where Temporal is, and how to reach a strategy's owner there.
import type { Client, SignalDefinition, Workflow } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { Fault } from '../activities/fault.js';
import { strategyId } from '../activities/hub/strategies.js';
import type { Config } from '../strategies/model.js';
import type { OwnerInput } from '../workflows/owner.js';

type ConnectionSettings = Pick<NativeConnectionOptions, 'tls' | 'metadata'> & { address: string; apiKey?: string };

/** The config file comes first, then the standard TEMPORAL_* variables and profile. */
export function temporalSettings({ temporal }: Config): { namespace: string; connection: ConnectionSettings } {
  const standard = loadClientConnectConfig({ overrideEnvVars: temporal.env });
  const { address, tls, apiKey, metadata } = standard.connectionOptions;
  return {
    namespace: temporal.namespace ?? standard.namespace ?? 'default',
    connection: { address: temporal.address ?? address ?? 'localhost:7233', tls, apiKey, metadata },
  };
}

export function unreachable(address: string, error: unknown): Fault {
  return new Fault(
    'Unavailable',
    `Temporal at ${address} did not answer (${(error as Error).message}). Start it, or set temporal.address.`,
  );
}

/** Starts the owner if it is not running, so a signal needs neither an owner nor a worker to be there. */
export async function signalOwner<Args extends unknown[]>(
  client: Client,
  config: Config,
  strategy: string,
  signal: SignalDefinition<Args>,
  ...signalArgs: Args
): Promise<void> {
  await client.workflow.signalWithStart<Workflow, unknown[]>('strategyOwner', {
    workflowId: strategyId(config, strategy),
    taskQueue: config.temporal.taskQueue,
    args: [{ strategy } satisfies OwnerInput],
    staticSummary: `Owner of ${strategy}: send pause, resume, replay and cancel here`,
    signal: signal.name,
    signalArgs,
  });
}
