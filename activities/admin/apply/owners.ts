// This config's owner workflows.
import { WorkflowNotFoundError, type Client, type Workflow, type WorkflowHandle } from '@temporalio/client';
import { RawValue, tsToMs } from '@temporalio/common';
import type { Config } from '../../../strategies/model.js';
import { ASK, OWNER_TYPE, RELEASE_MARK } from '../../contract/signals.js';
import { readOwnerState } from '../../hub/owners.js';
import { strategyId } from '../../hub/strategies.js';
import { ownerOptions, ownerSignaller } from '../../owner/signal.js';
import { Fault } from '../../runtime/fault.js';
import { releaseQueue } from '../../runtime/release.js';
import type { Hub } from './hub.js';

const SIGNALS_OF_PEOPLE = ['pause', 'resume', 'replay', 'cancel', 'accept'];

function ignoreMissing(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError) return undefined;
  throw error;
}

async function runningOwner(client: Client, config: Config, name: string) {
  const owner = await client.workflow.getHandle(strategyId(config, name)).describe().catch(ignoreMissing);
  return owner?.status.name === 'RUNNING' ? owner : undefined;
}

/** The owner that runs under this strategy's id, if any. Fails if that is another config's. */
export async function findOwner(
  client: Client,
  config: Config,
  name: string,
): Promise<{ isOfThisRelease: boolean } | undefined> {
  const owner = await runningOwner(client, config, name);
  if (!owner) return undefined;
  const taskQueue = owner.taskQueue.split(RELEASE_MARK)[0]!;
  if (taskQueue !== config.temporal.taskQueue) throw new Fault('Config', idTaken(owner.workflowId, name, taskQueue));
  return { isOfThisRelease: owner.taskQueue === releaseQueue(config) };
}

export const idTaken = (id: string, name: string, taskQueue: string): string =>
  `${name} would have the workflow id ${id}, which a strategy on the task queue ${taskQueue} has. ` +
  'Rename it, or set another temporal.taskQueue.';

/**
 * Puts a new owner in the place of another release's, of one whose workflow task keeps failing, or of any if `always`.
 * That is one step, so no worker can start an old one in between, and it ends the old one's slice.
 */
export async function replaceOwner(client: Client, { config, db }: Hub, name: string, always = false): Promise<void> {
  const old = await runningOwner(client, config, name);
  const isStuck = (old?.raw.pendingWorkflowTask?.attempt ?? 0) > 1;
  if (old?.taskQueue === releaseQueue(config) && !isStuck && !always) return;
  await client.workflow.start<Workflow>(OWNER_TYPE, {
    ...ownerOptions(config, name),
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  });
  if (!old || always) return;
  const savedAt = (await readOwnerState(db, old.workflowId))?.savedAt;
  await passOnSignals(client, config, client.workflow.getHandle(old.workflowId, old.runId), name, savedAt);
}

/** Ends the owner of a former name, which an old worker may have started again, as `replaceOwner` would. */
export async function handOver(client: Client, config: Config, from: string, to: string): Promise<void> {
  await endOwner(client, config, from);
  if (!Object.hasOwn(config.strategies, to)) return;
  await passOnSignals(client, config, client.workflow.getHandle(strategyId(config, from)), to).catch(ignoreMissing);
}

/** Sends on what no worker had taken in, and what people had sent since the old owner's last save. */
async function passOnSignals(
  client: Client,
  config: Config,
  old: WorkflowHandle,
  name: string,
  savedAt = Infinity,
): Promise<void> {
  const events = (await old.fetchHistory()).events ?? [];
  const lastTask = events.findLast((event) => event.workflowTaskCompletedEventAttributes);
  const takenUpTo = Number(lastTask?.workflowTaskCompletedEventAttributes?.startedEventId ?? 0);
  for (const [index, { eventTime, workflowExecutionSignaledEventAttributes: signal }] of events.entries()) {
    const signalName = signal?.signalName ?? '';
    const isLost = SIGNALS_OF_PEOPLE.includes(signalName)
      ? index >= takenUpTo || tsToMs(eventTime) > savedAt
      : index >= takenUpTo && signalName === ASK && old.workflowId === strategyId(config, name);
    if (!isLost) continue;
    const args = (signal!.input?.payloads ?? []).map((payload) => RawValue.fromPayload(payload));
    await ownerSignaller(client, config)(name, signalName, ...args);
  }
}

export async function endOwner(client: Client, config: Config, name: string): Promise<void> {
  await client.workflow
    .getHandle(strategyId(config, name))
    .terminate('The strategy left the config, or was renamed')
    .catch(ignoreMissing);
}
