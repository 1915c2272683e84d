// The owner's bookkeeping in the hub.
import type { Config } from '../../strategies/model.js';
import { ofJobs, ofRequests } from '../contract/catalogue/refusals.js';
import type { Facts } from '../contract/health.js';
import { OWNER_VERSION, type Plan } from '../contract/jobs.js';
import type { OwnerCopy, OwnerState } from '../contract/owner.js';
import type { HubPosition } from '../contract/passes.js';
import { lastRoundOf } from '../hub/bill-lists.js';
import { acceptLetters } from '../hub/dead-letters.js';
import { epochLane, raiseEpoch } from '../hub/epoch.js';
import { isLive, readFacts } from '../hub/facts.js';
import { readOwnerState, saveOwnerCopy } from '../hub/owners.js';
import {
  asApplied,
  followsMirror,
  mirrorsOf,
  requireApplied,
  strategyId,
  type AppliedStrategy,
} from '../hub/strategies.js';
import { findMissed } from '../journal/follow/cursor.js';
import { noteRestored, wasLoadedFromDump } from '../journal/record/gaps.js';
import type { Session } from '../databases/mysql/database.js';
import { Fault, refusal } from '../runtime/fault.js';
import { hasFastSchedule } from '../sources/daily-calls.js';
import { requireHoursFor } from '../sources/hours.js';
import { isIncremental } from '../sources/index.js';
import { forgetRefusal } from '../sources/shared-budget.js';
import { kingdeeOf, stepsOf, type Systems } from '../systems.js';
import { readAcceptance } from './requests.js';

export interface Briefing {
  plan: Plan;
  facts: Facts;
}

/** `restored`: the hub had fallen short of what the owner knew it to hold. */
export interface Fence {
  position: HubPosition;
  restored: boolean;
}

export interface BegunSlice {
  plan: Plan;
  fenced: Fence;
  /** The highest round in which the job has lists, or -1. A slice that was lost may have gone past its checkpoint's. */
  lastRound: number;
}

/** From what was applied, so that an owner also starts on a worker that has not been given the new config yet. */
function planOf(config: Config, applied: AppliedStrategy): Plan {
  const { definition, revision, targetState } = applied;
  return {
    steps: stepsOf(definition),
    incremental: definition.kind !== 'mirror' || isIncremental(definition.source),
    hasFastSchedule: hasFastSchedule(definition, config.timing),
    movesRows: definition.kind !== 'keep-alive',
    follows: followsMirror(definition),
    copies: definition.kind === 'copy',
    writesBack: definition.kind === 'writeback',
    live: isLive(applied),
    watermark: targetState.watermark,
    revision,
    filled: targetState.filledRevision === revision,
    onlyNewColumns: targetState.fill !== undefined,
    timing: config.timing,
    searchable: targetState.searchable ?? false,
  };
}

/** A follower tells its mirrors too, whose own owners may have lost their memory, or not have looked yet. */
async function noteRestore(tx: Session, config: Config, name: string, lostEpoch?: number): Promise<void> {
  const isFollowed = Object.values(config.strategies).some((other) => mirrorsOf(other).includes(name));
  await noteRestored(tx, strategyId(config, name), lostEpoch, isFollowed);
  const { definition, targetState } = await requireApplied(tx, config, name);
  for (const mirror of mirrorsOf(definition).map((other) => strategyId(config, other)))
    if (!(await findMissed(tx, mirror, targetState.cursor ?? 0)).gaps.restored) await noteRestored(tx, mirror);
}

async function fenceOff(tx: Session, config: Config, name: string, known?: HubPosition): Promise<Fence> {
  const fence = await raiseEpoch(tx, strategyId(config, name), known);
  if (fence.restored) await noteRestore(tx, config, name, known!.epoch);
  return fence;
}

/** With `fence`, a slice has just ended: its late writes are shut out. */
export async function brief(
  { config, hub }: Systems,
  name: string,
  fence?: HubPosition | boolean,
): Promise<Briefing & { fenced?: Fence }> {
  const known = typeof fence === 'object' ? fence : undefined;
  const fenced = fence ? await epochLane(hub, name).transaction((tx) => fenceOff(tx, config, name, known)) : undefined;
  return hub.transaction(async (tx) => {
    const applied = await requireApplied(tx, config, name);
    return { plan: planOf(config, applied), facts: await readFacts(tx, config, applied), fenced };
  });
}

export async function loadOwner(
  systems: Systems,
  name: string,
  workflowId: string,
): Promise<Briefing & { state?: OwnerState }> {
  // Under any other id, a strategy would have two owners.
  if (workflowId !== strategyId(systems.config, name)) {
    throw refusal(
      ofRequests.startedByHand,
      'An owner is started by kdflow apply. Start backfill, sync, verify or reconcile instead.',
    );
  }
  const briefing = await brief(systems, name);
  if (await wasLoadedFromDump(systems.hub, await requireApplied(systems.hub, systems.config, name)))
    await systems.hub.transaction((tx) => noteRestore(tx, systems.config, name));
  const state = await readOwnerState(systems.hub, workflowId);
  if (state && state.version !== OWNER_VERSION)
    throw new Fault('Outdated', 'Another version of kdflow saved this state.');
  return { ...briefing, state };
}

export async function beginSlice(systems: Systems, copy: OwnerCopy): Promise<BegunSlice> {
  const { config, hub } = systems;
  const { strategy, position, jobs, running } = copy.state;
  const applied = await requireApplied(hub, config, strategy);
  asApplied(config, applied);
  const job = jobs.find(({ id }) => id === running);
  if (job) requireHoursFor(config, strategy, job.request);
  // As applied, since this worker may know one of them by a former name.
  for (const name of applied.definition.after) {
    if (isLive(await requireApplied(hub, config, name))) continue;
    throw refusal(ofJobs.awaitsLoad(name), `Start it with: kdflow backfill ${name}`, 'Waiting');
  }
  await saveOwner(systems, copy);
  return epochLane(hub, strategy).transaction(async (tx) => {
    const fenced = await fenceOff(tx, config, strategy, position);
    // Read under the new epoch, so that no `apply` and no late write comes between the two.
    const plan = planOf(config, await requireApplied(tx, config, strategy));
    return { fenced, plan, lastRound: await lastRoundOf(tx, running!) };
  });
}

export async function saveOwner({ config, hub }: Systems, copy: OwnerCopy): Promise<void> {
  await hub.transaction((tx) => saveOwnerCopy(tx, strategyId(config, copy.state.strategy), copy));
}

export async function allowLogin({ config, hub }: Systems, name: string): Promise<void> {
  const strategy = config.strategies[name];
  if (strategy && !followsMirror(strategy)) await forgetRefusal(hub, kingdeeOf(config, strategy));
}

export function accept(
  { config, hub }: Pick<Systems, 'config' | 'hub'>,
  name: string,
  input: unknown,
): Promise<number> {
  return acceptLetters(hub.lane(name), strategyId(config, name), readAcceptance(name, input));
}
