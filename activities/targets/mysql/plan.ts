// What `apply` does to a mirror's table, and what the hub must remember of that.
import { withLinkIndexes } from '../../../strategies/load/business-views/mirrors.js';
import type { Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { factsOf } from '../../../strategies/query-facts.js';
import type { Session } from '../../databases/mysql/database.js';
import { runDdl } from '../../databases/mysql/ddl.js';
import { quoteName } from '../../databases/mysql/statements.js';
import { saveObject } from '../../hub/objects.js';
import { fingerprintOf, strategyId } from '../../hub/strategies.js';
import { changeTargetState } from '../../hub/target-state.js';
import { noteNewColumns } from '../../journal/record/gaps.js';
import type { Systems } from '../../systems.js';
import {
  appliedAs,
  described,
  previousOn,
  tableNow,
  type ApplyStep,
  type Planning,
  type TargetPlan,
} from '../planning.js';
import { planFill } from './fill-plan.js';
import { withKingdeeTypes } from './kingdee-types.js';
import { foreseeLoss } from './losses.js';
import { planTable } from './table-plan.js';
import { readTableShape } from './table-shape.js';

export async function planMirror(systems: Systems, mirror: Mirror, hub: Planning): Promise<TargetPlan> {
  const { db, config, objects } = hub;
  const indexed = withLinkIndexes(config, mirror);
  const now = tableNow(hub, mirror);
  const canAsk = hub.open?.has(mirror.from) ?? true;
  const { columns } = canAsk ? await withKingdeeTypes(systems, { ...indexed, table: now }) : indexed;
  const table = await planTable(db, { ...indexed, columns }, objects, previousOn(hub, mirror), now);
  const { exists, tableStatement: sql, problems, needsRefill } = table;
  problems.push(...(await overwrittenColumns(hub, mirror)));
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

/** A release may give a built-in a column whose name someone has used in the table already. */
async function overwrittenColumns(hub: Planning, mirror: Mirror): Promise<string[]> {
  const previous = previousOn(hub, mirror);
  const { formerColumns = [] } = appliedAs(hub, mirror.name)?.targetState ?? {};
  const added = previous ? lackingIn(previous, mirror.builtInColumns ?? []) : [];
  const shape = added.length > 0 ? await readTableShape(hub.db, tableNow(hub, mirror)) : undefined;
  const table = quoteName(tableNow(hub, mirror));
  const problems: string[] = [];
  for (const name of added.filter((name) => shape?.columns.has(name.toLowerCase()) && !formerColumns.includes(name))) {
    const held = await hub.db.rows(`SELECT 1 FROM ${table} WHERE ${quoteName(name)} IS NOT NULL LIMIT 1`);
    if (held.length === 0) continue;
    problems.push(
      `${table}.${quoteName(name)} holds values that kdflow did not write, and the built-in now has a column of that name. ` +
        `Fix: under \`columns\`, keep them with ${name}: null, or let kdflow replace them with ${name}: {}.`,
    );
  }
  return problems;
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
