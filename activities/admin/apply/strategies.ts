// The hub's record of what was applied, and what a change to a strategy sets off.
import type { Mirror, Strategy } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { epochLane, raiseEpoch } from '../../hub/epoch.js';
import { changeTargetState } from '../../hub/target-state.js';
import { fingerprintOf, retire, saveApplied, strategyId, type AppliedStrategy } from '../../hub/strategies.js';
import { noteNewColumns } from '../../journal/record/gaps.js';
import { appliedAs, previousOn, type Hub } from './hub.js';
import { planPlaces } from './places.js';
import type { ApplyStep } from './step.js';

/** With `needsRefill`, its table gains columns. `allowedLoss` is how many rows its new filter may cost. */
export function recordStrategy(hub: Hub, strategy: Strategy, needsRefill: boolean, allowedLoss?: number): ApplyStep {
  const { db, config } = hub;
  const { name } = strategy;
  const id = strategyId(config, name);
  const before = appliedAs(hub, name);
  const places = strategy.kind === 'writeback' ? planPlaces(hub, strategy) : undefined;
  const needsBackfill = before !== undefined && (places?.needsBackfill || before.definition.kind !== strategy.kind);
  const changed = before !== undefined && (needsBackfill || before.fingerprint !== fingerprintOf(config, strategy));
  const refill = needsRefill || needsBackfill || (changed && changesContents(hub, strategy, before));
  const next = needsBackfill
    ? `It stops until its new backfill has checked it: kdflow backfill ${name}`
    : 'It reloads by itself';
  const consequences = [changed && 'Restart the workers', refill && before?.targetState.watermark && next];

  const what = before?.retired
    ? `Add ${name} again, with the state that it had`
    : (changed || refill) && `Update ${name}`;

  return {
    description: !before ? `Add ${name}` : what ? [what, ...consequences].filter(Boolean).join('. ') : undefined,
    make: () =>
      epochLane(db, name).transaction(async (tx) => {
        if (changed || refill) await raiseEpoch(tx, id);
        await saveApplied(tx, config, strategy, refill);
        await places?.make(tx);
        await changeTargetState(tx, id, (targetState) => {
          if (refill)
            Object.assign(targetState, {
              verdict: undefined,
              absent: undefined,
              masked: undefined,
              allowedLoss: allowedLoss ?? targetState.allowedLoss,
            });
          for (const name of newColumns(strategy, before))
            targetState.filledAt = { ...targetState.filledAt, [name]: null };
          if (strategy.kind === 'mirror' && before && !previousOn(hub, strategy)) targetState.newTable = true;
          if (refill && before && changesSelection(hub, strategy)) targetState.newSelection = true;
          if (strategy.kind === 'mirror')
            targetState.formerColumns = formerColumns(hub, strategy, targetState.formerColumns);
          if (needsBackfill) targetState.watermark = undefined;
        });
        if (strategy.kind === 'mirror' && before?.definition.kind === 'mirror')
          await noteNewColumns(tx, id, before.definition, strategy, newColumns(strategy, before));
      }),
  };
}

function formerColumns(hub: Hub, mirror: Mirror, known: string[] = []): string[] | undefined {
  const previous = previousOn(hub, mirror);
  const filled = previous ? [...known, ...previous.columns.map(({ name }) => name)] : [];
  const former = filled.filter((name) => !mirror.columns.some((column) => sameName(column.name, name)));
  return former.length > 0 ? former : undefined;
}

/** Whether its table is to hold other rows than it does. */
function changesSelection(hub: Hub, strategy: Strategy): boolean {
  if (strategy.kind !== 'mirror') return false;
  const previous = previousOn(hub, strategy);
  const selectionOf = ({ from, source }: Mirror): string =>
    JSON.stringify([
      from,
      source.billKey,
      source.lineKey,
      'conditions' in source ? [source.form, source.conditions] : 'path' in source && [source.path, source.data],
    ]);
  return !previous || selectionOf(previous) !== selectionOf(strategy);
}

/** Filling them is no change to a bill, so the journal leaves it out. */
function newColumns(strategy: Strategy, before?: AppliedStrategy): string[] {
  const old = before?.targetState.watermark && before.definition;
  if (strategy.kind !== 'mirror' || old?.kind !== 'mirror') return [];
  return strategy.columns
    .map(({ name }) => name)
    .filter((name) => !old.columns.some((column) => sameName(column.name, name)));
}

/** Whether a field is optional changes what a worker does, but not what the table should hold. */
function changesContents({ config }: Hub, strategy: Strategy, { definition, fingerprint }: AppliedStrategy): boolean {
  if (strategy.kind !== 'mirror' || !('optionalFields' in strategy.source)) return true;
  if (definition.kind !== 'mirror' || !('optionalFields' in definition.source)) return true;
  const source = { ...strategy.source, optionalFields: definition.source.optionalFields };
  return fingerprintOf(config, { ...strategy, source }) !== fingerprint;
}

export function retireStrategy(
  { db, objects }: Hub,
  { id, definition: { name }, retired }: AppliedStrategy,
): ApplyStep {
  const left = objects.filter(({ strategy }) => strategy === id).map((object) => object.name);
  const frozen = left.length > 0 ? `, but these are no longer kept up to date: ${left.join(', ')}` : '';
  return {
    description: retired ? undefined : `Retire ${name}, which left the config. Its data stays${frozen}`,
    make: () => retire(db, id).then(() => epochLane(db, name).transaction((tx) => raiseEpoch(tx, id))),
  };
}
