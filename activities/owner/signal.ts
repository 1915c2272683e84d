// How a process reaches a strategy's owner.
import type { Client, Workflow, WorkflowOptions } from '@temporalio/client';
import type { Config } from '../../strategies/model.js';
import { OWNER_TYPE, type OwnerInput } from '../contract/signals.js';
import { strategyId } from '../hub/strategies.js';
import { Fault } from '../runtime/fault.js';
import { releaseQueue } from '../runtime/release.js';

const ANSWER_TIME = 30_000;

export type SignalOwner = (strategy: string, signal: string, ...args: unknown[]) => Promise<void>;

export function ownerOptions(config: Config, strategy: string): WorkflowOptions & { args: [OwnerInput] } {
  return {
    workflowId: strategyId(config, strategy),
    taskQueue: releaseQueue(config),
    args: [{ strategy }],
    staticSummary: `Owner of ${strategy}: send pause, resume, replay, cancel and accept here`,
  };
}

/** It starts the owner if that is not running, so a signal needs neither an owner nor a worker to be there. */
export function ownerSignaller(client: Client, config: Config): SignalOwner {
  return async (strategy, signal, ...signalArgs) => {
    const options = { ...ownerOptions(config, strategy), signal, signalArgs };
    await client
      .withDeadline(Date.now() + ANSWER_TIME, () =>
        client.workflow.signalWithStart<Workflow, unknown[]>(OWNER_TYPE, options),
      )
      .catch((error: Error) => {
        throw new Fault('Unavailable', `Temporal did not take the signal for ${strategy}: ${error.message}`);
      });
  };
}
