// A write-back's ledger belongs to the column that a step fills: it follows a rename, and not a move to another server.
import { randomBytes } from 'node:crypto';
import type { Writeback, WritebackStep } from '../../../strategies/model.js';
import { closeLettersOf, handOverLetters } from '../../hub/dead-letters.js';
import { settleStep } from '../../hub/unsettled.js';
import { changeTargetState, type Place } from '../../hub/target-state.js';
import { columnOf, strategyId } from '../../hub/strategies.js';
import { appliedAs, removedFrom, type Planning, type TargetPlan } from '../planning.js';

type Known = Place & { strategy: string };

export function planPlaces(hub: Planning, strategy: Writeback): TargetPlan {
  const id = strategyId(hub.config, strategy.name);
  const before = appliedAs(hub, strategy.name);
  const free = [...(before ? [before] : []), ...removedFrom(hub)].flatMap((applied) =>
    (applied.targetState.places ?? []).map((place): Known => ({ ...place, strategy: applied.id })),
  );
  const take = (matches: (known: Known) => boolean): Known | undefined => {
    const index = free.findIndex(matches);
    return index < 0 ? undefined : free.splice(index, 1)[0];
  };
  const steps = strategy.steps
    .map((step) => ({ step, column: columnOf(hub.config, strategy, step) }))
    .map((one) => ({ ...one, from: take((known) => known.column === one.column && known.step === one.step.name) }))
    .map((one) => ({ ...one, from: one.from ?? take((known) => known.column === one.column) }));
  const givenUp = free.filter((known) => known.strategy === id);

  function wasChecked({ sId, number }: WritebackStep, from?: Known): boolean {
    const old = before?.definition.kind === 'writeback' ? before.definition.steps : [];
    const was = from?.strategy === id ? old.find(({ name }) => name === from.step) : undefined;
    return `${was?.sId} ${was?.number}`.toLowerCase() === `${sId} ${number}`.toLowerCase();
  }

  return {
    // A step now writes where, or what, the last backfill did not check.
    needs: before && steps.some(({ step, from }) => !wasChecked(step, from)) ? 'backfill' : undefined,
    async record(tx) {
      for (const { step } of givenUp) {
        if (step === undefined) continue;
        await closeLettersOf(tx, { strategy: id, step });
        await settleStep(tx, id, step);
      }
      for (const { step, from } of steps) {
        if (!from || (from.strategy === id && from.step === step.name)) continue;
        if (from.step !== undefined) {
          await handOverLetters(tx, { strategy: from.strategy, step: from.step }, { strategy: id, step: step.name });
          await settleStep(tx, from.strategy, from.step);
        }
        await changeTargetState(
          tx,
          from.strategy,
          (old) => (old.places = old.places?.filter(({ place }) => place !== from.place)),
        );
      }
      const places = [
        ...steps.map(({ step, column, from }) => ({
          step: step.name,
          column,
          place: from?.place ?? randomBytes(12).toString('hex'),
        })),
        ...givenUp.map(({ column, place }) => ({ column, place })),
      ];
      await changeTargetState(tx, id, (targetState) => (targetState.places = places));
    },
  };
}
