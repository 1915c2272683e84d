// The DDL that makes a table and its views match a strategy. It never drops or narrows anything that holds data.
import type { Column, Mirror } from '../../strategies/model.js';
import type { OwnedObject } from '../hub/objects.js';
import type { Sql } from '../mysql/database.js';
import { quoteName } from '../mysql/statements.js';
import { readTableShape, type TableShape } from '../mysql/table-shape.js';
import { capacityFor, covers, sqlTypeOf } from './column-types.js';
import { columnsHolding, filledColumns, rowKeyField } from './layout.js';
import { tableProblems } from './table-problems.js';

export interface TablePlan {
  exists: boolean;
  /** Whether the table gains columns that old rows lack values for. */
  needsRefill: boolean;
  tableStatement?: string;
  viewStatements: Map<string, string>;
  problems: string[];
}

/** `previous` is the strategy as it was last applied to this table. */
export async function planTable(
  db: Sql,
  mirror: Mirror,
  objects: OwnedObject[],
  previous?: Mirror,
): Promise<TablePlan> {
  const shape = await readTableShape(db, mirror.table);
  const plan: TablePlan = { exists: shape !== undefined, needsRefill: !shape, viewStatements: new Map(), problems: [] };
  if (shape) {
    const created = objects.some(({ name, created }) => name === mirror.table && created);
    await planChanges(db, plan, { mirror, previous, shape, created });
  } else plan.tableStatement = createTable(mirror);

  for (const [view, condition] of Object.entries(mirror.views)) {
    const existing = await readTableShape(db, view);
    if (existing && !(existing.isView && objects.some(({ name, kind }) => name === view && kind === 'view'))) {
      plan.problems.push(
        `${quoteName(view)} already exists, and is not a view that kdflow made. ` +
          `Fix: under \`views\`, set it to null and give the view another name.`,
      );
    } else if (!existing || plan.tableStatement || previous?.views[view] !== condition) {
      const select = `SELECT * FROM ${quoteName(mirror.table)} WHERE (${condition}\n)`;
      plan.viewStatements.set(view, `CREATE OR REPLACE VIEW ${quoteName(view)} AS ${select}`);
    }
  }
  return plan;
}

function createTable(mirror: Mirror): string {
  const key = columnsHolding(mirror.columns, rowKeyField(mirror))[0]!;
  const parts = [
    ...mirror.columns.map((column) => definitionOf(mirror, column, column === key)),
    `PRIMARY KEY (${quoteName(key.name)})`,
    ...mirror.uniqueKeys.map((names) => `UNIQUE KEY ${indexOn(mirror, names)}`),
    ...mirror.indexes.map((names) => `KEY ${indexOn(mirror, names)}`),
  ];
  const options = 'ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4';
  return `CREATE TABLE ${quoteName(mirror.table)} (\n  ${parts.join(',\n  ')}\n) ${options}`;
}

function definitionOf(mirror: Mirror, column: Column, required: boolean): string {
  // Under the usual collations, two keys that differ in case or accents would be one row.
  const exact = column.type === 'text' && column.from === rowKeyField(mirror) ? ' COLLATE utf8mb4_bin' : '';
  return `${quoteName(column.name)} ${sqlTypeOf(column)}${exact} ${required ? 'NOT NULL' : 'NULL'}`;
}

function indexOn({ columns }: Mirror, names: string[], shape?: TableShape): string {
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

async function planChanges(db: Sql, plan: TablePlan, { mirror, previous, shape, created }: Existing): Promise<void> {
  const table = quoteName(mirror.table);
  if (previous && identityOf(previous).toLowerCase() !== identityOf(mirror).toLowerCase()) {
    plan.problems.push(
      `${table} holds ${identityOf(previous)}, and the config now asks for ${identityOf(mirror)}, which would mix up ` +
        `its rows. Fix: give the strategy a new \`table\`, and drop the old one once nothing reads it.`,
    );
    return;
  }

  const changes: string[] = [];
  const after = { ...shape, columns: new Map(shape.columns) };
  const filled = filledColumns(mirror, shape);
  for (const column of filled) {
    const actual = shape.columns.get(column.name.toLowerCase());
    const before = previous?.columns.find(({ name }) => name.toLowerCase() === column.name.toLowerCase());
    const wanted = capacityFor(column);
    if (!actual) changes.push(`ADD COLUMN ${definitionOf(mirror, column, false)}`);
    else if (covers(wanted, actual.capacity)) {
      // Someone else's table is theirs to alter.
      if (!created || covers(actual.capacity, wanted)) continue;
      changes.push(`MODIFY ${definitionOf(mirror, column, !actual.nullable)}`);
      after.columns.set(column.name.toLowerCase(), { ...actual, capacity: wanted, charset: 'utf8mb4' });
    } else if (before && !covers(wanted, capacityFor(before))) {
      plan.problems.push(
        `${table}.${quoteName(column.name)} would go from ${sqlTypeOf(before)} to ${sqlTypeOf(column)}, which could ` +
          `lose data. Fix: map the field to a column of a new name, or change the column yourself first: ` +
          `ALTER TABLE ${table} MODIFY ${definitionOf(mirror, column, !actual.nullable)};`,
      );
    }
  }
  plan.needsRefill = changes.length > 0;

  const isMissing = (names: string[]): boolean =>
    names.every((name) => filled.some((column) => column.name === name)) &&
    !shape.indexes.some(({ columns }) => names.every((name, i) => columns[i]?.split('(')[0] === name.toLowerCase()));
  for (const names of mirror.indexes.filter(isMissing)) changes.push(`ADD KEY ${indexOn(mirror, names, after)}`);
  for (const names of mirror.uniqueKeys.filter(isMissing))
    changes.push(`ADD UNIQUE KEY ${indexOn(mirror, names, after)}`);

  if (changes.length > 0) plan.tableStatement = `ALTER TABLE ${table}\n  ${changes.join(',\n  ')}`;
  if (plan.problems.length === 0) plan.problems.push(...(await tableProblems(db, mirror, after)));
}

function identityOf({ source }: Mirror): string {
  const keys = [source.billKey, source.lineKey].filter(Boolean).join(' and ');
  return `${source.type === 'galaxy' ? source.form : 'an API'} keyed by ${keys}`;
}
