// What `apply` does to a mirror's table.
import type { Mirror, Strategy } from '../../../strategies/model.js';
import { saveObject } from '../../hub/objects.js';
import { strategyId } from '../../hub/strategies.js';
import { runDdl } from '../../databases/mysql/ddl.js';
import { planTable, type TablePlan } from '../../targets/mysql/table-plan.js';
import { previousOn, type Hub } from './hub.js';
import type { ApplyStep } from './step.js';

export interface MirrorPlan {
  steps: ApplyStep[];
  problems: string[];
  /** Whether old rows need filling. */
  needsRefill: boolean;
  planned?: PlannedTable;
}

export interface PlannedTable extends Pick<TablePlan, 'exists' | 'columns'> {
  /** With the types that its columns will have. */
  mirror: Mirror;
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
    columns,
    typed,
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
  return { steps, problems, needsRefill, planned: { mirror: typed, exists, columns } };
}

export function namesOf(strategy: Strategy): string[] {
  return strategy.kind === 'mirror'
    ? [strategy.table, ...Object.keys(strategy.views)].map((name) => name.toLowerCase())
    : [];
}
