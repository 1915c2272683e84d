// A new name for an old target would start from nothing, and leave the old name's journal, pauses and proofs behind.
import type { Config, Strategy } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { columnOf } from '../../hub/strategies.js';
import { appliedAs, removedFrom, type Hub } from './hub.js';
import type { Problem } from './step.js';

/** Each strategy that is new, and looks like one that leaves the config in the same change. */
export function unstatedRenames(hub: Hub): Problem[] {
  const leaving = removedFrom(hub).filter(({ retired }) => !retired);
  return Object.values(hub.config.strategies).flatMap((strategy): Problem[] => {
    const { name, from } = strategy;
    if (appliedAs(hub, name)?.retired === false) return [];
    const member = leaving.find(({ definition }) => definition.group === name && definition.from === from);
    const list = `It has been read from a list of data centres. To keep its table and its state, write: from: [${from}]`;
    if (member) return [{ strategy: name, message: list }];

    const old = leaving.find((applied) => hasSameTarget(hub.config, strategy, applied))?.definition;
    if (!old) return [];
    const former = (strategy.group && old.group) || old.name;
    const keep = appliedAs(hub, name)
      ? `${name} has been applied before, so to keep that state, choose another name with`
      : `To keep its journal, dead letters, pauses and the rest, give ${strategy.group ?? name}`;
    const message =
      `It looks like ${old.name} under a new name, since its target is the same. ${keep}: renamedFrom: ${former}\n` +
      `  To start afresh, apply the config with neither of them first.`;
    return [{ strategy: name, message }];
  });
}

function hasSameTarget(
  config: Config,
  strategy: Strategy,
  { definition: old, targetState }: Hub['ours'][number],
): boolean {
  switch (strategy.kind) {
    case 'mirror':
      return old.kind === 'mirror' && sameName(old.table, strategy.table);
    case 'push':
      return old.kind === 'push' && old.mirror === strategy.mirror && old.to === strategy.to;
    case 'writeback':
      return strategy.steps.some((step) =>
        targetState.places?.some(({ column }) => column === columnOf(config, strategy, step)),
      );
    case 'keep-alive':
      return false;
  }
}
