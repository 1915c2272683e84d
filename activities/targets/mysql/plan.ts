// What `apply` does to a mirror's table, and what the hub must remember of that.
import { withLinkIndexes } from '../../../strategies/load/business-views/mirrors.js';
import type { Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { factsOf } from '../../../strategies/query-facts.js';
import type { Session } from '../../databases/mysql/database.js';
import { runDdl } from '../../databases/mysql/ddl.js';
import { saveObject } from '../../hub/objects.js';
import { fingerprintOf, strategyId } from '../../hub/strategies.js';
import { changeTargetState } from '../../hub/target-state.js';
import { noteNewColumns } from '../../journal/record/gaps.js';
import type { Systems } from '../../systems.js';
import { appliedAs, described, previousOn, type ApplyStep, type Planning, type TargetPlan } from '../planning.js';
import { planFill } from './fill-plan.js';
import { withKingdeeTypes } from './kingdee-types.js';
import { foreseeLoss } from './losses.js';
import { planTable } from './table-plan.js';

export async function planMirror(systems: Systems, mirror: Mirror, hub: Planning): Promise<TargetPlan> {
  const { db, config, objects } = hub;
  const indexed = withLinkIndexes(config, mirror);
  const typed = (hub.open?.has(mirror.from) ?? true) ? await withKingdeeTypes(systems, indexed) : indexed;
  const table = await planTable(db, typed, objects, previousOn(hub, mirror));
  const { exists, tableStatement: sql, problems, needsRefill } = table;
  const owned = objects.find(({ name }) => name === mirror.table);
  const created = !exists || owned?.created === true;
  const removalAllowed = created || owned?.removalAllowed === true;
  const strategy = strategyId(config, mirror.name);
  const steps: ApplyStep[] = [
    {
      description: exists && !owned ? `Use the existing table ${mirror.table} for ${mirror.name}` : undefined,
      make: () => saveObject(db, { name: mirror.table, kind: 'table', strategy, created, removalAllowed }),
    },
  ];
  if (sql)
    steps.push({ ...described(exists ? 'Alter' : 'Create', 'table', mirror.table), sql, make: () => runDdl(db, sql) });
  return {
    steps,
    problems,
    table,
    needs: needsRefill ? 'reload' : keepsContents(hub, mirror) ? 'nothing' : undefined,
    foreseeLoss: () => foreseeLoss(systems, hub, mirror),
    record: (tx, refill) => noteChanges(tx, hub, mirror, refill, table.altered),
  };
}

/** Whether a field is optional changes what a worker does, but not what the table should hold. */
function keepsContents(hub: Planning, mirror: Mirror): boolean {
  const before = appliedAs(hub, mirror.name);
  const optionalFields = before?.definition.kind === 'mirror' && factsOf(before.definition.source).optionalFields;
  if (!optionalFields) return false;
  const source = { ...mirror.source, optionalFields };
  return fingerprintOf(hub.config, { ...mirror, source }) === before.fingerprint;
}

async function noteChanges(
  tx: Session,
  hub: Planning,
  mirror: Mirror,
  refill: boolean,
  altered?: string[],
): Promise<void> {
  const id = strategyId(hub.config, mirror.name);
  const [before, previous] = [appliedAs(hub, mirror.name), previousOn(hub, mirror)];
  const old = before?.definition.kind === 'mirror' ? before.definition : undefined;
  // Filling them is no change to a bill, so the journal leaves it out.
  const added = old && before!.targetState.watermark ? lackingIn(old, namesOf(mirror)) : [];
  await changeTargetState(tx, id, (targetState) => {
    for (const name of added) targetState.filledAt = { ...targetState.filledAt, [name]: null };
    if (refill) targetState.fill = before && altered && planFill(hub.config, mirror, before, altered);
    if (before && !previous) targetState.newTable = true;
    const holdsOtherRows = !previous || selectionOf(previous) !== selectionOf(mirror);
    if (refill && before && holdsOtherRows) targetState.newSelection = true;
    const former = previous ? lackingIn(mirror, [...(targetState.formerColumns ?? []), ...namesOf(previous)]) : [];
    targetState.formerColumns = former.length > 0 ? former : undefined;
  });
  if (old) await noteNewColumns(tx, id, old, mirror, added);
}

const namesOf = ({ columns }: Mirror): string[] => columns.map(({ name }) => name);

const lackingIn = ({ columns }: Mirror, names: string[]): string[] =>
  names.filter((name) => !columns.some((column) => sameName(column.name, name)));

/** Stands for the rows that a sync counts. */
function selectionOf({ from, source }: Mirror): string {
  const { isComputed, subject, conditions, inputs } = factsOf(source);
  return JSON.stringify([from, source.billKey, source.lineKey, isComputed ?? [subject, conditions, inputs]]);
}
