// The hub's record of what was applied, and what a change to a strategy sets off.
import type { Strategy } from '../../../strategies/model.js';
import { epochLane, raiseEpoch } from '../../hub/epoch.js';
import { changeTargetState } from '../../hub/target-state.js';
import { fingerprintOf, retire, saveApplied, strategyId, type AppliedStrategy } from '../../hub/strategies.js';
import { appliedAs, described, type TargetPlan } from '../../targets/planning.js';
import type { Hub } from './hub.js';
import type { ApplyStep } from './step.js';

/** `allowedLoss` is how many rows its new filter may cost. */
export function recordStrategy(hub: Hub, strategy: Strategy, target: TargetPlan, allowedLoss?: number): ApplyStep {
  const { db, config } = hub;
  const { name } = strategy;
  const id = strategyId(config, name);
  const before = appliedAs(hub, name);
  const needsBackfill =
    before !== undefined && (target.needs === 'backfill' || before.definition.kind !== strategy.kind);
  const changed = before !== undefined && (needsBackfill || before.fingerprint !== fingerprintOf(config, strategy));
  const refill = needsBackfill || target.needs === 'reload' || (changed && target.needs !== 'nothing');
  const next = needsBackfill
    ? `It stops until its new backfill has checked it: kdflow backfill ${name}`
    : 'It reloads by itself';
  const rest = refill && before?.targetState.watermark ? `. ${next}` : '';
  const said = before?.retired
    ? { description: `Add ${name} again, with the state that it had${rest}` }
    : (!before || changed || refill) && described(before ? 'Update' : 'Add', 'strategy', name, rest);

  return {
    ...said,
    make: () =>
      epochLane(db, name).transaction(async (tx) => {
        if (changed || refill) await raiseEpoch(tx, id);
        await saveApplied(tx, config, strategy, refill);
        await target.record?.(tx, refill);
        await changeTargetState(tx, id, (targetState) => {
          if (refill)
            Object.assign(targetState, {
              verdict: undefined,
              absent: undefined,
              masked: undefined,
              allowedLoss: allowedLoss ?? targetState.allowedLoss,
            });
          if (needsBackfill) targetState.watermark = undefined;
        });
      }),
  };
}

export function retireStrategy(
  { db, objects }: Hub,
  { id, definition: { name }, retired }: AppliedStrategy,
): ApplyStep {
  const left = objects.filter(({ strategy }) => strategy === id).map((object) => object.name);
  const frozen = left.length > 0 ? `, but these are no longer kept up to date: ${left.join(', ')}` : '';
  return {
    ...(!retired && described('Retire', 'strategy', name, `, which left the config. Its data stays${frozen}`)),
    make: () => retire(db, id).then(() => epochLane(db, name).transaction((tx) => raiseEpoch(tx, id))),
  };
}
