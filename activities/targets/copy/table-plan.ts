// What must be done to a copy's table before it can take the rows. `apply` does it, and so does a job that finds it undone.
import type { Config, Copy } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { covers } from '../mysql/column-types.js';
import type { ActualColumn, ActualTable, CopyDatabase, TableChange, WantedColumn } from './database.js';
import { addFence, FENCES, fenceStatements, readFence, readFences } from './fence.js';
import { copiedAs, type Original, type OriginalColumn } from './original.js';

export interface CopyTablePlan {
  name: string;
  actual?: ActualTable;
  /** It is someone else's table, which kdflow has not filled before. */
  adopts: boolean;
  /** The table, or some of its columns, will start empty. */
  needsRefill: boolean;
  /** With any, nothing may be done. Each names its cause and its fix. */
  problems: string[];
  statements: string[];
  /** Absent if nothing is to be done. */
  make?(): Promise<void>;
}

/** What every database can index. */
const MOST_INDEXED_CHARACTERS = 768;

export const findColumn = (
  db: CopyDatabase,
  table: ActualTable | undefined,
  { name }: WantedColumn,
): ActualColumn | undefined => table?.columns.find((actual) => sameName(actual.name, db.nameOf(name)));

/** Whether each value either stays exactly as it is, or can be seen not to fit. */
function keepsValues({ capacity: { family } }: ActualColumn, { capacity: wanted }: WantedColumn): boolean {
  return (
    family === 'text' || family === wanted.family || (family.startsWith('date') && wanted.family.startsWith('date'))
  );
}

function indexesFor(db: CopyDatabase, { columns, key, bill, indexes }: Original, created: boolean): string[][] {
  const size = (index: OriginalColumn[]): number =>
    index.reduce((sum, { capacity }) => sum + (capacity.family === 'text' ? capacity.characters : 8), 0);
  const copied = (created ? indexes : [])
    .filter((index) => index.length > 0 && index.every((one) => copiedAs(columns, one)))
    .filter((index) => size(index) <= MOST_INDEXED_CHARACTERS)
    .map((index) => index.map((one) => copiedAs(columns, one)!));
  return [[key], [bill], ...copied].map((index) => index.map(({ name }) => db.nameOf(name)));
}

function changeFor(db: CopyDatabase, table: string, original: Original, created: boolean, actual?: ActualTable) {
  const change: TableChange = { table, actual, added: [], widened: [], relabelled: [], indexes: [] };
  const problems: string[] = [];
  const key = db.nameOf(original.key.name);
  if (!actual) change.create = { key, label: original.label };

  for (const column of original.columns) {
    const found = findColumn(db, actual, column);
    const wanted = { ...column, name: found?.name ?? db.nameOf(column.name) };
    const twin = original.columns.find(({ name }) => sameName(db.nameOf(name), wanted.name));
    if (twin !== column)
      problems.push(`Two columns would be called ${wanted.name}. Fix: give one another name under \`columns\`.`);
    if (!found) {
      change.added.push(wanted);
      continue;
    }
    const isNarrower = !covers(found.capacity, wanted.capacity) && covers(wanted.capacity, found.capacity);
    if (created && isNarrower && found.type !== db.typeOf(wanted)) change.widened.push(wanted);
    else if (!keepsValues(found, wanted)) {
      const fix = `make it ${db.typeOf(wanted)}, or drop it and kdflow fills it again`;
      problems.push(`${table}.${found.name} is ${found.type}, which would change some values. Fix: ${fix}.`);
    }
    if (created && wanted.label && wanted.label !== found.comment) change.relabelled.push(wanted);
  }

  const there = actual?.indexes.map(({ columns }) => columns) ?? [[key]];
  for (const columns of indexesFor(db, original, created)) {
    if (there.some((index) => columns.every((name, at) => sameName(name, index[at] ?? '')))) continue;
    change.indexes.push({ columns, unique: false });
    there.push(columns);
  }
  return { change, problems: [...problems, ...(actual ? problemsOf(db, actual, original) : [])] };
}

function problemsOf(db: CopyDatabase, actual: ActualTable, original: Original): string[] {
  const key = findColumn(db, actual, original.key);
  const isUnique = actual.indexes.some(
    ({ unique, columns }) => unique && columns.length === 1 && sameName(columns[0]!, key?.name ?? ''),
  );
  const filled = original.columns.map((column) => findColumn(db, actual, column));
  const required = actual.columns.filter((one) => !filled.includes(one) && !one.nullable && !one.hasDefault);
  return [
    ...(key && isUnique && !key.nullable
      ? []
      : [
          `${actual.name} needs the column ${db.nameOf(original.key.name)} as its primary key, or unique and NOT NULL. ` +
            'Fix: make it so, give the key its name there under `columns`, or name another `table`.',
        ]),
    ...required.map(
      ({ name }) => `${actual.name}.${name} is NOT NULL, and nothing fills it. Fix: allow NULL, or give it a default.`,
    ),
  ];
}

export async function planTable(
  db: CopyDatabase,
  config: Config,
  copy: Copy,
  original: Original,
  signal?: AbortSignal,
): Promise<CopyTablePlan> {
  const [actual, fences] = [await db.readTable(db.nameOf(copy.table), signal), await readFences(db, signal)];
  const name = actual?.name ?? db.nameOf(copy.table);
  const fence = fences && (await db.transaction((tx) => readFence(tx, fences, name), { signal }));
  const created = !actual || (fence?.created ?? false);
  const { change, problems } = changeFor(db, name, original, created, actual);
  if (actual && fence && fence.taskQueue !== config.temporal.taskQueue) {
    problems.push(
      `${name} is filled by a config on the task queue ${fence.taskQueue}. Fix: name another \`table\`. ` +
        `If that config is gone, delete the table's row from ${FENCES} in ${copy.to}.`,
    );
  }
  const statements = db.statementsFor(change);
  async function make(): Promise<void> {
    if (!fence || !actual) await addFence(db, config, { table: name, created }, signal);
    if (statements.length > 0) await db.define(statements, signal);
  }
  return {
    ...{ name, actual, problems, adopts: Boolean(actual && !fence), needsRefill: change.added.length > 0 },
    statements: [...(fences ? [] : fenceStatements(db)), ...statements],
    make: !fence || statements.length > 0 ? make : undefined,
  };
}
