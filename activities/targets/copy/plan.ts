// What `apply` does in a copy's database. What it cannot do there now is left to the copy's next job.
import type { Copy, Mirror } from '../../../strategies/model.js';
import { Fault } from '../../runtime/fault.js';
import { orFault } from '../../runtime/findings.js';
import type { Systems } from '../../systems.js';
import { capacityFor, covers } from '../mysql/column-types.js';
import { readTableShape } from '../mysql/table-shape.js';
import { appliedAs, described, type PlannedTable, type Planning, type TargetPlan } from '../planning.js';
import { fingerprintOf } from '../../hub/strategies.js';
import { FENCES } from './fence.js';
import { businessViewOf, originalOfMirror, originalOfView, readOriginal, type Original } from './original.js';
import { planTable, type CopyTablePlan } from './table-plan.js';

/** So that many copies wait only once for a database that does not answer. */
const failures = new WeakMap<Planning, Map<string, Fault>>();

/** As it will be once the hub has been changed. Undefined for one of the user's views that is new or has other SQL. */
async function foreseeOriginal(hub: Planning, copy: Copy, tables: PlannedTable[]): Promise<Original | undefined> {
  const { db, config } = hub;
  const view = businessViewOf(config, copy);
  if (view) {
    const isKnown = !view.kept && appliedAs(hub, copy.name)?.fingerprint === fingerprintOf(config, copy);
    const shape = isKnown ? await readTableShape(db, view.name) : undefined;
    return (view.kept ?? shape) && originalOfView(config, copy, view, shape);
  }
  const planned = tables.find(({ mirror }) => mirror.name === copy.mirror)?.mirror;
  const mirror = planned ?? (config.strategies[copy.mirror] as Mirror);
  const shape = await readTableShape(db, mirror.table);
  for (const column of mirror.columns.filter(({ name }) => !mirror.untyped?.includes(name))) {
    const actual = shape?.columns.get(column.name.toLowerCase());
    if (actual && !covers(actual.capacity, capacityFor(column))) shape!.columns.delete(column.name.toLowerCase());
  }
  return originalOfMirror(copy, mirror, shape);
}

export async function planCopy(
  systems: Systems,
  copy: Copy,
  hub: Planning,
  tables: PlannedTable[],
): Promise<TargetPlan> {
  const { config } = systems;
  const { to } = copy;
  if (hub.open && !hub.open.has(to)) return {};
  const db = await systems.copyDatabase(to);

  async function examine(): Promise<CopyTablePlan | undefined> {
    const original = await foreseeOriginal(hub, copy, tables);
    const plan = original && (await planTable(db, config, copy, original));
    for (const name of [plan?.name ?? db.nameOf(copy.table), FENCES]) {
      const lacking = await db.lackingPrivileges(name, await db.readTable(name));
      if (lacking.length > 0)
        throw new Fault('Credentials', `For ${name}, the account of ${to} needs: ${lacking.join(', ')}.`, {
          table: name,
        });
    }
    return plan;
  }

  /** Planned again, since only now are the hub's tables and views as they will stay. */
  async function make(): Promise<void> {
    const plan = await planTable(db, config, copy, await readOriginal(hub.db, config, copy));
    if (plan.problems.length > 0) throw new Fault('Config', `${copy.name}: ${plan.problems.join(' ')}`);
    await plan.make?.();
  }

  const failed = failures.get(hub) ?? failures.set(hub, new Map()).get(hub)!;
  const plan = failed.get(to) ?? (await orFault(examine()));
  if (plan instanceof Fault) {
    if (plan.system?.name === to && !plan.table) failed.set(to, plan);
    // A copy that was applied before tells of its own trouble, and does not stop changes to the others.
    if (!plan.transient && !appliedAs(hub, copy.name)) return { problems: [plan.message] };
    const left = described(
      'Leave',
      'strategy',
      copy.name,
      `'s table to its next job. ${plan.message.replace(/\.$/, '')}`,
    );
    return { lastSteps: [{ ...left, make: () => Promise.resolve() }] };
  }

  const verb = !plan ? 'Make' : plan.adopts ? 'Adopt' : plan.actual ? 'Alter' : 'Create';
  const step = {
    ...described(verb, 'table', plan?.name ?? db.nameOf(copy.table), ` in ${to}`),
    sql: plan?.statements.join(';\n') || undefined,
    needs: [],
    make: () => orFault(make(), ({ transient }) => transient),
  };
  return {
    problems: plan?.problems,
    needs: plan?.needsRefill ? 'reload' : undefined,
    lastSteps: !plan || plan.make ? [step] : [],
  };
}
