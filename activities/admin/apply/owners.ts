// This config's owner workflows.
import { hash } from 'node:crypto';
import { WorkflowNotFoundError, type Client, type Workflow } from '@temporalio/client';
import { tsToMs } from '@temporalio/common';
import type { Config } from '../../../strategies/model.js';
import { ASK, OWNER_TYPE, RELEASE_MARK } from '../../contract/signals.js';
import { readOwnerState } from '../../hub/owners.js';
import { strategyId } from '../../hub/strategies.js';
import { ownerOptions } from '../../owner/signal.js';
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

/** In the memo of an owner's first run: the run that it replaced, and when that had last saved its state. */
interface Replaced {
  runId: string;
  savedAt?: number;
}

/**
 * Puts a new owner in the place of another release's, of one whose workflow task keeps failing, or of any if `always`.
 * That is one step, so no worker can start an old one in between, and it ends the old one's slice.
 */
export async function replaceOwner(client: Client, { config, db }: Hub, name: string, always = false): Promise<void> {
  const id = strategyId(config, name);
  const old = await runningOwner(client, config, name);
  // The `apply` that started it may have been killed before it passed the signals on.
  if (old?.memo?.replaced) await passOnSignals(client, id, id, old.memo.replaced as Replaced);
  const isStuck = (old?.raw.pendingWorkflowTask?.attempt ?? 0) > 1;
  if (old?.taskQueue === releaseQueue(config) && !isStuck && !always) return;
  const replaced = old && !always && { runId: old.runId, savedAt: (await readOwnerState(db, id))?.savedAt };
  await client.workflow.start<Workflow>(OWNER_TYPE, {
    ...ownerOptions(config, name),
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    memo: replaced ? { replaced } : undefined,
  });
  if (replaced) await passOnSignals(client, id, id, replaced);
}

/** Ends the owner of a former name, which an old worker may have started again, as `replaceOwner` would. */
export async function handOver(client: Client, config: Config, from: string, to: string): Promise<void> {
  await endOwner(client, config, from);
  if (Object.hasOwn(config.strategies, to))
    await passOnSignals(client, strategyId(config, from), strategyId(config, to));
}

/** Sends on what no worker had taken in, and what people had sent since the old owner's last save. Safe to repeat. */
async function passOnSignals(client: Client, from: string, to: string, replaced?: Replaced): Promise<void> {
  const history = await client.workflow.getHandle(from, replaced?.runId).fetchHistory().catch(ignoreMissing);
  const events = history?.events ?? [];
  const lastTask = events.findLast((event) => event.workflowTaskCompletedEventAttributes);
  const takenUpTo = Number(lastTask?.workflowTaskCompletedEventAttributes?.startedEventId ?? 0);
  for (const [index, { eventTime, workflowExecutionSignaledEventAttributes: signal }] of events.entries()) {
    const { signalName, input } = signal ?? {};
    const isLost = SIGNALS_OF_PEOPLE.includes(signalName ?? '')
      ? index >= takenUpTo || tsToMs(eventTime) > (replaced?.savedAt ?? Infinity)
      : index >= takenUpTo && signalName === ASK && from === to;
    if (!isLost) continue;
    // Temporal drops a signal whose request id the run has seen. Only the raw call takes one.
    const requestId = hash('sha256', JSON.stringify([from, index, eventTime])).slice(0, 32);
    const { namespace, identity } = client.options;
    const request = { namespace, identity, workflowExecution: { workflowId: to }, signalName, input, requestId };
    await client.workflowService.signalWorkflowExecution(request);
  }
}

export async function endOwner(client: Client, config: Config, name: string): Promise<void> {
  await client.workflow
    .getHandle(strategyId(config, name))
    .terminate('The strategy left the config, or was renamed')
    .catch(ignoreMissing);
}
