// The DDL that makes a table match a strategy. It never drops or narrows anything that holds data.
import type { Column, ComputedColumn, Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { factsOf } from '../../../strategies/query-facts.js';
import type { OwnedObject } from '../../hub/objects.js';
import type { Database } from '../../databases/mysql/database.js';
import { literal, quoteName } from '../../databases/mysql/statements.js';
import type { PlannedTable } from '../planning.js';
import { capacityFor, covers, sqlTypeOf, TEXT, typedColumns } from './column-types.js';
import { columnsHolding, filledColumns, rowKeyField } from './layout.js';
import { tableProblems } from './table-problems.js';
import { readTableShape, type ColumnShape, type TableShape } from './table-shape.js';
import { trialProblems } from './table-trial.js';
import { fitRow } from './table-width.js';

export interface TablePlan extends PlannedTable {
  /** Whether the table gains columns that old rows lack values for. */
  needsRefill: boolean;
  /** Their names, in a table that exists. */
  altered?: string[];
  tableStatement?: string;
  problems: string[];
}

/** `previous` is the strategy as it was last applied to this table, and `now` the name that the table has until then. */
export async function planTable(
  db: Database,
  mirror: Mirror,
  objects: OwnedObject[],
  previous?: Mirror,
  now: string = mirror.table,
): Promise<TablePlan> {
  const shape = await readTableShape(db, now);
  const plan: TablePlan = {
    exists: shape !== undefined,
    needsRefill: !shape,
    columns: futureColumns(mirror, previous, shape),
    mirror: { ...mirror, columns: typedColumns(mirror, shape) },
    problems: [],
  };
  if (shape) {
    const created = objects.some(({ name, created }) => name === mirror.table && created);
    await planChanges(db, plan, { mirror, previous, shape, created }, now);
  } else {
    const { asText, fits } = fitRow(mirror, mirror.columns);
    const definition = tableDefinition(mirror, asText);
    plan.tableStatement = `CREATE TABLE ${quoteName(mirror.table)} ${definition}`;
    plan.problems.push(...(await trialProblems(db, mirror.table, { definition, fits })));
  }
  plan.problems.push(...mergingKeys(mirror));
  return plan;
}

function futureColumns(mirror: Mirror, previous?: Mirror, shape?: TableShape): TablePlan['columns'] {
  const dropped = droppedColumns(mirror, previous, shape);
  const kept = [...(shape?.columns.values() ?? [])].filter(({ name }) => !dropped.some((one) => sameName(one, name)));
  const added = [...mirror.columns, ...mirror.computed].filter(({ name }) => !shape?.columns.has(name.toLowerCase()));
  const example = ({ type }: Column): string =>
    type.endsWith('text') ? "CONVERT('' USING utf8mb4)" : type.startsWith('date') ? 'CURRENT_DATE' : '0';
  return new Map([
    ...kept.map(({ name }) => [name, quoteName(name)] as const),
    ...added.map((column) => [column.name, example(column)] as const),
  ]);
}

/** Only computed ones are ever dropped. */
function droppedColumns({ computed }: Mirror, previous?: Mirror, shape?: TableShape): string[] {
  return (previous?.computed ?? [])
    .map(({ name }) => name)
    .filter(
      (name) => shape?.columns.get(name.toLowerCase())?.generated && !computed.some((one) => sameName(one.name, name)),
    );
}

export function mergingKeys(mirror: Mirror): string[] {
  const holders = columnsHolding(mirror.columns, rowKeyField(mirror)).map(({ name }) => name);
  return mirror.uniqueKeys
    .filter((names) => !names.some((name) => holders.includes(name)))
    .map(
      (names) =>
        `The unique key (${names.join(', ')}) could merge two different rows. Fix: under \`uniqueKeys\`, add ` +
        `${holders[0]} to it, or move it to \`indexes\`.`,
    );
}

function tableDefinition(mirror: Mirror, asText: Column[]): string {
  const key = columnsHolding(mirror.columns, rowKeyField(mirror))[0]!;
  const parts = [
    ...mirror.columns.map((column) => definitionOf(mirror, column, column === key, asText)),
    ...mirror.computed.map(computedDefinition),
    `PRIMARY KEY (${quoteName(key.name)})`,
    ...mirror.uniqueKeys.map((names) => `UNIQUE KEY ${indexOn(mirror, names)}`),
    ...mirror.indexes.map((names) => `KEY ${indexOn(mirror, names)}`),
  ];
  const options = 'ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4';
  return `(\n  ${parts.join(',\n  ')}\n) ${options}`;
}

function definitionOf(mirror: Mirror, column: Column, required: boolean, asText: Column[] = []): string {
  const type = asText.includes(column) ? 'TEXT CHARACTER SET utf8mb4' : sqlTypeOf(column);
  // Under the usual collations, two keys that differ in case or accents would be one row.
  const exact = column.type === 'text' && column.from === rowKeyField(mirror) ? ' COLLATE utf8mb4_bin' : '';
  return `${quoteName(column.name)} ${type}${exact} ${required ? 'NOT NULL' : 'NULL'}${commentOn(column)}`;
}

/** Stored, so that a value which does not fit refuses its row, and is never cut as it is read. */
const computedDefinition = (column: ComputedColumn): string =>
  `${quoteName(column.name)} ${sqlTypeOf(column)} GENERATED ALWAYS AS (${column.sql}\n) STORED${commentOn(column)}`;

const commentOn = ({ label }: Column): string => (label ? ` COMMENT ${literal(label)}` : '');

function indexOn(mirror: Mirror, names: string[], shape?: TableShape): string {
  const columns = [...mirror.columns, ...mirror.computed];
  const parts = names.map((name) => {
    const capacity =
      shape?.columns.get(name.toLowerCase())?.capacity ?? capacityFor(columns.find((c) => c.name === name)!);
    return quoteName(name) + (capacity.family === 'text' && capacity.characters > 255 ? '(191)' : '');
  });
  return `(${parts.join(', ')})`;
}

interface Existing {
  mirror: Mirror;
  previous?: Mirror;
  shape: TableShape;
  created: boolean;
}

async function planChanges(
  db: Database,
  plan: TablePlan,
  { mirror, previous, shape, created }: Existing,
  now: string,
): Promise<void> {
  const table = quoteName(now);
  if (previous && identityOf(previous).toLowerCase() !== identityOf(mirror).toLowerCase()) {
    plan.problems.push(
      `${table} holds ${identityOf(previous)}, and the config now asks for ${identityOf(mirror)}, which would mix up ` +
        `its rows. Fix: give the strategy a new \`table\`, and drop the old one once nothing reads it.`,
    );
    return;
  }

  const changed: Column[] = [];
  const filled = filledColumns(mirror, shape);
  const former = previous ? filledColumns(previous, shape) : [];
  for (const column of filled) {
    const actual = shape.columns.get(column.name.toLowerCase());
    const before = former.find(({ name }) => sameName(name, column.name));
    const wanted = capacityFor(column);
    if (!actual) changed.push(column);
    else if (column.type !== 'text' && mirror.untyped?.includes(column.name)) continue;
    // It holds a text of any length, so a new `length` changes nothing.
    else if (actual.type === 'text' && column.type === 'text' && before?.type === 'text') continue;
    else if (covers(wanted, actual.capacity)) {
      // Someone else's table is theirs to alter, and numbers or dates that became text would sort wrongly.
      const keepsMeaning = wanted.family !== 'text' || actual.capacity.family === 'text';
      if (created && keepsMeaning && !covers(actual.capacity, wanted)) changed.push(column);
    } else if (before && !covers(wanted, capacityFor(before))) {
      plan.problems.push(
        `${table}.${quoteName(column.name)} would go from ${sqlTypeOf(before)} to ${sqlTypeOf(column)}, which could ` +
          `lose data. Fix: map the field to a column of a new name, or change the column yourself first: ` +
          `ALTER TABLE ${table} MODIFY ${definitionOf(mirror, column, !actual.nullable)};`,
      );
    }
  }
  plan.needsRefill = changed.length > 0;
  plan.altered = changed.map(({ name }) => name);

  const { asText, fits } = fitRow(mirror, changed, shape, created ? filled : []);
  const after = { ...shape, columns: new Map(shape.columns) };
  const changes = filled
    .filter((column) => changed.includes(column) || asText.includes(column))
    .map((column) => {
      const actual = shape.columns.get(column.name.toLowerCase());
      if (!actual) return `ADD COLUMN ${definitionOf(mirror, column, false, asText)}`;
      const capacity = asText.includes(column) ? TEXT : capacityFor(column);
      after.columns.set(column.name.toLowerCase(), { ...actual, capacity, charset: 'utf8mb4' });
      return `MODIFY ${definitionOf(mirror, column, !actual.nullable, asText)}`;
    });

  changes.push(...computedChanges(plan, { mirror, previous, shape, created }));

  const isMissing = (names: string[]): boolean =>
    names.every((name) => [...filled, ...mirror.computed].some((column) => column.name === name)) &&
    !shape.indexes.some(({ columns }) => names.every((name, i) => columns[i]?.split('(')[0] === name.toLowerCase()));
  for (const names of mirror.indexes.filter(isMissing)) changes.push(`ADD KEY ${indexOn(mirror, names, after)}`);
  for (const names of mirror.uniqueKeys.filter(isMissing))
    changes.push(`ADD UNIQUE KEY ${indexOn(mirror, names, after)}`);

  if (plan.problems.length === 0) plan.problems.push(...(await tableProblems(db, { ...mirror, table: now }, after)));
  if (changes.length === 0) return;
  const alteration = changes.join(',\n  ');
  plan.tableStatement = `ALTER TABLE ${quoteName(mirror.table)}\n  ${alteration}`;
  if (plan.problems.length === 0) plan.problems.push(...(await trialProblems(db, now, { alteration, fits })));
}

/** A computed column holds nothing of its own, so it follows the config freely. */
function computedChanges(plan: TablePlan, { mirror, previous, shape }: Existing): string[] {
  const before = previous?.computed ?? [];
  const actual = ({ name }: Column): ColumnShape | undefined => shape.columns.get(name.toLowerCase());
  const twinIn = (columns: ComputedColumn[], { name }: Column) => columns.find((other) => sameName(other.name, name));
  const changes = droppedColumns(mirror, previous, shape).map((name) => `DROP COLUMN ${quoteName(name)}`);
  for (const column of mirror.computed) {
    const [found, was, definition] = [actual(column), twinIn(before, column), computedDefinition(column)];
    if (!found) changes.push(`ADD COLUMN ${definition}`);
    else if (!found.generated) {
      plan.problems.push(
        `${quoteName(mirror.table)}.${quoteName(column.name)} holds values of its own, which computing it would replace. ` +
          'Fix: give the computed column another name.',
      );
    } else if (!was || computedDefinition(was) !== definition) changes.push(`MODIFY ${definition}`);
  }
  return changes;
}

function identityOf({ source }: Mirror): string {
  const { subject, key } = factsOf(source);
  return `${subject} keyed by ${[source.billKey, source.lineKey, ...key].filter(Boolean).join(' and ')}`;
}
