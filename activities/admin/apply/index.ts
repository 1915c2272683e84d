// What `kdflow apply` would do. Planning only reads; each step's `make` does it.
import type { Client, Connection } from '@temporalio/client';
import { REFRESH } from '../../contract/signals.js';
import { grouped, plural } from '../../contract/words.js';
import { noteApplying } from '../../hub/applying.js';
import {
  noteConfig,
  noteTemporal,
  readLastApply,
  requireHubsTemporal,
  temporalAt,
  type TemporalRecord,
} from '../../hub/last-apply.js';
import { migrate } from '../../hub/migrations.js';
import { changeTargetState } from '../../hub/target-state.js';
import { noteRelease, strategyId } from '../../hub/strategies.js';
import { ownerSignaller } from '../../owner/signal.js';
import { Fault } from '../../runtime/fault.js';
import type { Systems } from '../../systems.js';
import { kindOf } from '../../targets/index.js';
import { appliedAs, removedFrom, type PlannedTable, type Planning } from '../../targets/planning.js';
import { readHub, type Hub } from './hub.js';
import { unstatedRenames } from './lookalikes.js';
import { endOwner, findOwner, handOver, replaceOwner } from './owners.js';
import { renameSteps } from './renames.js';
import { anotherHub, planSchedules } from './schedules.js';
import { confirmSearchAttributes } from './search-attributes.js';
import { sideBySide, type ApplyStep, type Problem } from './step.js';
import { recordStrategy, retireStrategy } from './strategies.js';
import { whyTaken } from './tables.js';
import { requireNoWorkersOfVersion1 } from './upgrade/from-0.1.0.js';
import { upgradeStrategy } from './upgrade/index.js';
import { dropUnwantedViews, planViews } from './views.js';

export interface ApplyOptions {
  dryRun?: boolean;
  allowDeletes?: boolean;
  /** This hub replaces the one that the task queue's schedules and owners were made for, or this Temporal the hub's. */
  takeOver?: boolean;
  /** From `kdflow start`, when it has chosen to run the Temporal that keeps its state there. */
  temporalFolder?: string;
}

export interface HubPlan {
  hub: Hub;
  steps: ApplyStep[];
  tables: PlannedTable[];
  /** With any, nothing may be changed. */
  problems: Problem[];
}

interface HubOptions extends ApplyOptions, Pick<Planning, 'open'> {
  /** Whether to ask Kingdee what a changed filter would remove. */
  countLosses?: boolean;
  /** Ends a strategy's owner of a former name. */
  endOldOwner?: (name: string) => Promise<void>;
  /** Made as soon as the hub has its tables, so that no strategy is there without it. */
  recordTemporal?: () => Promise<void>;
}

/** The part in MySQL: the hub's tables, target tables and views, and the record of what was applied. */
export async function planHub(systems: Systems, options: HubOptions = {}): Promise<HubPlan> {
  const { config, hub: db } = systems;
  const hub = { ...(await readHub(db, config)), open: options.open };
  const plan: HubPlan = { hub, steps: [], tables: [], problems: [...hub.problems] };
  if (plan.problems.length === 0) plan.problems.push(...unstatedRenames(hub));
  // The rest would be planned for the wrong tables, and give advice that loses state.
  if (plan.problems.length > 0) return plan;
  if (hub.migrations.left > 0) {
    const description = `${hub.migrations.done === 0 ? 'Create' : 'Upgrade'} the hub's own tables (kdflow_*)`;
    plan.steps.push({ description, needs: ['CREATE', 'ALTER'], make: () => migrate(db) });
  }
  if (options.recordTemporal) plan.steps.push({ make: options.recordTemporal });
  plan.steps.push({ make: () => noteApplying(db, config, true) });
  for (const old of hub.toUpgrade) {
    const { name } = old.definition;
    plan.steps.push({
      description: old.retired ? undefined : `Upgrade the state of ${name}`,
      make: () => upgradeStrategy(db, config, old),
    });
  }

  plan.steps.push(...renameSteps(db, config, hub.renames, options.endOldOwner), ...dropUnwantedViews(hub));
  const afterViews: ApplyStep[] = [];
  for (const strategy of Object.values(config.strategies)) {
    const { name } = strategy;
    const taken = whyTaken(hub, strategy);
    const target =
      taken || strategy.kind === 'keep-alive'
        ? undefined
        : await kindOf(strategy).plan?.(systems, strategy, hub, plan.tables);
    const problems = taken ? [taken] : (target?.problems ?? []);
    if (target?.table) plan.tables.push(target.table);
    afterViews.push(...(target?.lastSteps ?? []));

    const loss = options.countLosses && problems.length === 0 ? await target?.foreseeLoss?.() : undefined;
    const wouldGo =
      loss && `${grouped(loss.rows)} of ${plural(loss.of, 'row')}, which Kingdee does not give under the new config`;
    if (wouldGo && !options.allowDeletes && !options.dryRun) {
      problems.push(`Its reload would remove ${wouldGo}. If they should go, run: kdflow apply --allow-deletes`);
    }
    plan.problems.push(...problems.map((message) => ({ strategy: name, message })));
    plan.steps.push(...(target?.steps ?? []), recordStrategy(hub, strategy, target ?? {}, loss?.rows));
    if (wouldGo) {
      const description = `Let the reload of ${name} remove ${wouldGo}${options.allowDeletes ? '' : '. This needs --allow-deletes'}`;
      plan.steps.push({ description, make: () => Promise.resolve() });
    }
  }
  const views = await planViews(hub, plan.tables);
  plan.problems.push(...views.problems);
  plan.steps.push(...views.steps, ...afterViews, ...removedFrom(hub).map((removed) => retireStrategy(hub, removed)));
  // Running workers and consoles now take up the file.
  plan.steps.push({ make: () => noteConfig(db, config) });
  return plan;
}

export function requireNoProblems({ problems }: HubPlan): void {
  const lines = problems.map(({ strategy, message }) => `${strategy}: ${message}`);
  if (lines.length > 0) throw new Fault('Config', [...lines, 'Nothing was changed.'].join('\n'));
}

/** Last of all, since an `apply` that is killed before this must find its renames again. */
export function lastSteps(
  { db, config, renames }: Hub,
  first?: (from: string, to: string) => Promise<void>,
): ApplyStep[] {
  const finishRenames = renames.map(({ from, to }) => ({
    async make() {
      await first?.(from, to);
      await db.transaction((tx) =>
        changeTargetState(tx, strategyId(config, to), (targetState) => delete targetState.renaming),
      );
    },
  }));
  return [...finishRenames, { make: () => noteApplying(db, config, false) }];
}

export interface ApplyPlan {
  steps: ApplyStep[];
  /** Whether the search attributes can be used. A dry run does not find out. */
  searchable: boolean;
}

/** An `apply` beside a running `kdflow start`, perhaps through a tunnel, leaves the record of its Temporal as it is. */
async function identify(client: Client, recorded?: TemporalRecord, folder?: string): Promise<TemporalRecord> {
  const { namespace } = client.options;
  const id = (await client.workflowService.describeNamespace({ namespace })).namespaceInfo!.id!;
  if (!folder && recorded?.folder && recorded.id === id) return recorded;
  return { id, ...temporalAt((client.connection as Connection).options.address, namespace), folder };
}

/** Temporal is reached only once the tables are known to be in order. */
export async function planApply(
  systems: Systems,
  temporal: () => Promise<Client>,
  options: ApplyOptions,
): Promise<ApplyPlan> {
  const { config, hub: db } = systems;
  const names = Object.keys(config.strategies);
  const endOldOwner = async (name: string): Promise<void> => endOwner(await temporal(), config, name);
  const recordTemporal = (): Promise<void> => noteTemporal(db, config, found);
  const plan = await planHub(systems, { ...options, countLosses: true, endOldOwner, recordTemporal });
  requireNoProblems(plan);

  if (plan.hub.migrations.done === 1 && !options.dryRun) await requireNoWorkersOfVersion1(db);

  const client = await temporal();
  const recorded = (await readLastApply(db, config))?.temporal;
  const found = await identify(client, recorded, options.temporalFolder);
  if (!options.takeOver && !options.temporalFolder) requireHubsTemporal(config, recorded, found);
  // Any owner there is from before the hub left that Temporal, and knows nothing of what has happened since.
  const replacesAll = options.takeOver || (recorded !== undefined && recorded.id !== found.id);
  // First, since Temporal cannot even describe a schedule whose attribute has been removed.
  const searchable = !options.dryRun && (await confirmSearchAttributes(client));
  const formerNames = [
    ...plan.hub.renames.map(({ from }) => from),
    ...removedFrom(plan.hub).map(({ definition }) => definition.name),
  ];
  const replacements = await sideBySide([...names, ...formerNames], async (name): Promise<ApplyStep[]> => {
    const stays = names.includes(name);
    const owner = await findOwner(client, config, name);
    // An owner is started only after its strategy is in the hub.
    const isAnothers = owner && stays && !appliedAs(plan.hub, name);
    if (isAnothers && !options.takeOver) throw anotherHub(config, `the workflow ${strategyId(config, name)}`);
    if (!owner || owner.isOfThisRelease || isAnothers) return [];
    const description = stays
      ? `Replace the workflow ${strategyId(config, name)}, which another release started. Restart the workers`
      : undefined;
    return [
      {
        description,
        wave: 'replacements',
        make: () => (stays ? replaceOwner(client, plan.hub, name) : endOldOwner(name)),
      },
    ];
  });
  const schedules = await planSchedules(client, plan.hub, { takeOver: options.takeOver, searchable });

  async function refreshOwner(name: string): Promise<void> {
    await db.transaction(async (tx) => {
      await changeTargetState(tx, strategyId(config, name), (targetState) => (targetState.searchable = searchable));
      await noteRelease(tx, strategyId(config, name));
    });
    await replaceOwner(client, plan.hub, name, replacesAll);
    await ownerSignaller(client, config)(name, REFRESH);
  }
  const steps: ApplyStep[] = [
    // Before the hub changes, while the old owners can still save what they are told. The new ones wait for the rest.
    ...replacements.flat(),
    ...plan.steps,
    ...names.map((name) => ({ wave: 'owners', make: () => refreshOwner(name) })),
    ...removedFrom(plan.hub).map(({ definition }) => ({
      wave: 'owners',
      make: () => endOwner(client, config, definition.name),
    })),
    ...schedules,
    ...lastSteps(plan.hub, (from, to) => handOver(client, config, from, to)),
  ];
  return { steps, searchable };
}
