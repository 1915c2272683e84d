// A new name for an old target would start from nothing, and leave the old name's journal, pauses and proofs behind.
import { kindOf } from '../../targets/index.js';
import { appliedAs, removedFrom } from '../../targets/planning.js';
import type { Hub } from './hub.js';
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

    if (strategy.kind === 'keep-alive') return [];
    const old = leaving.find((applied) => kindOf(strategy).isSameTarget(strategy, applied, hub.config))?.definition;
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
