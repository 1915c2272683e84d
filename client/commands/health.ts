import { hostname } from 'node:os';
import { requireAppliedRelease } from '../../activities/hub/applying.js';
import { countWorkers } from '../../activities/hub/upkeep.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { Invocation } from '../invocation.js';

const ACTIVITY_TASKS = 2;

export async function healthCommand(invocation: Invocation): Promise<void> {
  const { taskQueue } = invocation.config().temporal;
  const host = hostname();
  await requireAppliedRelease(invocation.hub(), invocation.config());
  if ((await countWorkers(invocation.hub(), taskQueue, host)) === 0) {
    throw new Fault('Unavailable', `No worker on ${host} has reported to the hub lately.`);
  }

  const client = await invocation.temporal();
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace: client.options.namespace,
    taskQueue: { name: taskQueue },
    taskQueueType: ACTIVITY_TASKS,
  });
  // The SDK calls a worker pid@host.
  if (!pollers.some(({ identity }) => identity?.endsWith(`@${host}`))) {
    throw new Fault('Unavailable', `No worker on ${host} polls Temporal's task queue ${taskQueue}.`);
  }
  invocation.terminal.print(`A worker on ${host} reports to the hub and polls Temporal.`);
}
