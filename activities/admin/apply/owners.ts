// This config's owner workflows.
import {
  defaultPayloadConverter,
  WorkflowNotFoundError,
  type Client,
  type Workflow,
  type WorkflowHandle,
} from '@temporalio/client';
import type { Config } from '../../../strategies/model.js';
import { OWNER_TYPE } from '../../contract/signals.js';
import { strategyId } from '../../hub/strategies.js';
import { ownerOptions, ownerSignaller } from '../../owner/signal.js';
import { Fault } from '../../runtime/fault.js';

const SIGNALS_OF_PEOPLE = ['pause', 'resume', 'replay', 'cancel'];

function ignoreMissing(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError) return undefined;
  throw error;
}

async function runningOwner(client: Client, config: Config, name: string) {
  const owner = await client.workflow.getHandle(strategyId(config, name)).describe().catch(ignoreMissing);
  return owner?.status.name === 'RUNNING' ? owner : undefined;
}

/** Whether an owner runs under this strategy's id. Fails if that is another config's. */
export async function hasOwner(client: Client, config: Config, name: string): Promise<boolean> {
  const owner = await runningOwner(client, config, name);
  if (!owner || owner.taskQueue === config.temporal.taskQueue) return owner !== undefined;
  throw new Fault('Config', idTaken(owner.workflowId, name, owner.taskQueue));
}

export const idTaken = (id: string, name: string, taskQueue: string): string =>
  `${name} would have the workflow id ${id}, which a strategy on the task queue ${taskQueue} has. ` +
  'Rename it, or set another temporal.taskQueue.';

/**
 * Puts a new owner in the place of one of an older release, or of any if `always`. That is one step, so no worker can
 * start an old one in between. What people had sent the old one, and no worker had taken in, goes to the new one.
 */
export async function replaceOwner(client: Client, config: Config, name: string, always = false): Promise<void> {
  const old = await runningOwner(client, config, name);
  if (old?.type === OWNER_TYPE && !always) return;
  await client.workflow.start<Workflow>(OWNER_TYPE, {
    ...ownerOptions(config, name),
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  });
  if (old && !always) await passOnSignals(client, config, client.workflow.getHandle(old.workflowId, old.runId), name);
}

/** Ends the owner of a former name, which an old worker may have started again, as `replaceOwner` would. */
export async function handOver(client: Client, config: Config, from: string, to: string): Promise<void> {
  await endOwner(client, config, from);
  if (!Object.hasOwn(config.strategies, to)) return;
  await passOnSignals(client, config, client.workflow.getHandle(strategyId(config, from)), to).catch(ignoreMissing);
}

async function passOnSignals(client: Client, config: Config, old: WorkflowHandle, name: string): Promise<void> {
  const events = (await old.fetchHistory()).events ?? [];
  const lastTask = events.findLast((event) => event.workflowTaskCompletedEventAttributes);
  const takenUpTo = Number(lastTask?.workflowTaskCompletedEventAttributes?.startedEventId ?? 0);
  for (const { workflowExecutionSignaledEventAttributes: signal } of events.slice(takenUpTo)) {
    if (!SIGNALS_OF_PEOPLE.includes(signal?.signalName ?? '')) continue;
    const [input] = signal!.input?.payloads ?? [];
    await ownerSignaller(client, config)(
      name,
      signal!.signalName!,
      input && defaultPayloadConverter.fromPayload(input),
    );
  }
}

export async function endOwner(client: Client, config: Config, name: string): Promise<void> {
  await client.workflow
    .getHandle(strategyId(config, name))
    .terminate('The strategy left the config, or was renamed')
    .catch(ignoreMissing);
}
