// What several commands first ask the hub.
import { requireApplied } from '../activities/hub/strategies.js';
import { countWorkers } from '../activities/hub/upkeep.js';
import type { Hub } from '../activities/months/admin/open.js';
import { chooseOne } from './choose.js';
import type { Connections } from './invocation.js';

export const systemsOf = (invocation: Connections): Hub => ({ config: invocation.config(), hub: invocation.hub() });

/** With the hub away there is no telling, and Temporal is left to answer. */
export async function lacksWorker(invocation: Connections): Promise<boolean> {
  return (await countWorkers(invocation.hub(), invocation.config().temporal.taskQueue).catch(() => undefined)) === 0;
}

/** The name and hub id of the strategy that someone typed. It must have been applied. */
export async function appliedStrategy(invocation: Connections, typed: string): Promise<{ name: string; id: string }> {
  const { name } = chooseOne(invocation.config(), typed);
  return { name, id: (await requireApplied(invocation.hub(), invocation.config(), name)).id };
}
