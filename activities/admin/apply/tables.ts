// What `apply` does to a mirror's table and views.
import type { Mirror, Strategy } from '../../../strategies/model.js';
import { forgetObject, saveObject } from '../../hub/objects.js';
import { strategyId } from '../../hub/strategies.js';
import { runDdl } from '../../mysql/ddl.js';
import { quoteName } from '../../mysql/statements.js';
import { planTable } from '../../targets/mysql/table-plan.js';
import { previousOn, type Hub } from './hub.js';
import type { ApplyStep } from './step.js';

export interface MirrorPlan {
  steps: ApplyStep[];
  problems: string[];
  /** Whether old rows need filling. */
  needsRefill: boolean;
}

export async function planMirror(hub: Hub, mirror: Mirror): Promise<MirrorPlan> {
  const { db, config, theirs, objects } = hub;
  const id = strategyId(config, mirror.name);
  const rival = theirs.find(
    (other) => !other.retired && namesOf(other.definition).some((name) => namesOf(mirror).includes(name)),
  );
  if (rival) {
    const problem = `Its table or a view belongs to ${rival.definition.name} on the task queue ${rival.taskQueue}. Fix: take that strategy out of its own config and apply it, or name another \`table\`.`;
    return { steps: [], problems: [problem], needsRefill: false };
  }

  const {
    exists,
    tableStatement: sql,
    viewStatements,
    problems,
    needsRefill,
  } = await planTable(db, mirror, objects, previousOn(hub, mirror));
  const owned = objects.find(({ name }) => name === mirror.table);
  const created = !exists || owned?.created === true;
  const removalAllowed = created || owned?.removalAllowed === true;
  const steps: ApplyStep[] = [
    {
      description: exists && !owned ? `Use the existing table ${mirror.table} for ${mirror.name}` : undefined,
      make: () => saveObject(db, { name: mirror.table, kind: 'table', strategy: id, created, removalAllowed }),
    },
  ];
  if (sql) {
    const description = `${exists ? 'Alter' : 'Create'} the table ${mirror.table}`;
    steps.push({ description, sql, make: () => runDdl(db, sql) });
  }
  for (const [name, sql] of viewStatements) {
    const view = { name, kind: 'view', strategy: id, created: true, removalAllowed: false } as const;
    steps.push({
      description: `Create the view ${name}`,
      sql,
      make: () => saveObject(db, view).then(() => runDdl(db, sql)),
    });
  }
  return { steps, problems, needsRefill };
}

function namesOf(strategy: Strategy): string[] {
  return strategy.kind === 'mirror'
    ? [strategy.table, ...Object.keys(strategy.views)].map((name) => name.toLowerCase())
    : [];
}

/** A view holds no data. Those of a retired strategy stay, with its table. */
export function staleViews({ db, config, objects }: Hub): ApplyStep[] {
  const strategies = Object.values(config.strategies);
  const wanted = [...strategies.flatMap(namesOf), ...config.joinedViews.map(({ name }) => name.toLowerCase())];
  return objects
    .filter(({ kind, name }) => kind === 'view' && !wanted.includes(name.toLowerCase()))
    .filter(({ strategy }) => strategies.some(({ name }) => strategyId(config, name) === strategy))
    .map(({ name }) => {
      const sql = `DROP VIEW IF EXISTS ${quoteName(name)}`;
      const make = (): Promise<void> => runDdl(db, sql).then(() => forgetObject(db, name));
      return { description: `Drop the view ${name}`, sql, make };
    });
}
