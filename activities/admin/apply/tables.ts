// The names that a strategy takes in the hub's database, which the configs of several task queues may share.
import type { Strategy } from '../../../strategies/model.js';
import { strategyId } from '../../hub/strategies.js';
import type { Hub } from './hub.js';
import { idTaken } from './owners.js';

export type { PlannedTable } from '../../targets/planning.js';

export function namesOf(strategy: Strategy): string[] {
  return strategy.kind === 'mirror'
    ? [strategy.table, ...Object.keys(strategy.views)].map((name) => name.toLowerCase())
    : [];
}

export function whyTaken({ config, theirs }: Hub, strategy: Strategy): string | undefined {
  const twin = theirs.find(({ id }) => id === strategyId(config, strategy.name));
  if (twin) return idTaken(twin.id, strategy.name, twin.taskQueue);
  const rival = theirs.find(
    (other) => !other.retired && namesOf(other.definition).some((name) => namesOf(strategy).includes(name)),
  );
  return (
    rival &&
    `Its table or a view belongs to ${rival.definition.name} on the task queue ${rival.taskQueue}. Fix: take that strategy out of its own config and apply it, or name another \`table\`.`
  );
}
