// Why kdflow must not write into a table as it stands. Each problem names its fix, and no ALTER among them changes
// what a value means.
import type { Column, Mirror } from '../../../strategies/model.js';
import type { Sql } from '../../databases/mysql/database.js';
import { literal, quoteName } from '../../databases/mysql/statements.js';
import { retyped, sqlTypeOf, typedLike } from './column-types.js';
import { columnsHolding, filledColumns, rowKeyField, uniqueKeyColumn } from './layout.js';
import { referringTables, type ColumnShape, type TableShape } from './table-shape.js';

const MOST_DIGITS = 65;

/** Columns that the table lacks are not among the problems, since `apply` adds them. */
export async function tableProblems(db: Sql, mirror: Mirror, shape: TableShape): Promise<string[]> {
  const table = quoteName(mirror.table);
  if (shape.isView) return [`${table} is a view. Name another \`table\`.`];
  const alter = (change: string): string => `ALTER TABLE ${table} ${change};`;
  const filled = filledColumns(mirror, shape);
  const unfilled = [...shape.columns.values()].filter(
    ({ name, generated }) => !generated && !filled.some((column) => column.name.toLowerCase() === name.toLowerCase()),
  );
  const problems = await keyProblems(db, mirror, shape, alter);

  if (shape.engine !== 'InnoDB') {
    problems.push(`${table} uses ${shape.engine}, which has no transactions. Fix: ${alter('ENGINE=InnoDB')}`);
  }
  const keyFields = [mirror.source.billKey, mirror.source.lineKey];
  // Columns with one cause share one ALTER, since an old table may have forty of them.
  const unfit = new Map<string, { name: string; change: string }[]>();
  function note(cause: string, { name, comment }: ColumnShape, definition: string): void {
    const change = `MODIFY ${quoteName(name)} ${definition}${comment && ` COMMENT ${literal(comment)}`}`;
    unfit.set(cause, [...(unfit.get(cause) ?? []), { name, change }]);
  }
  for (const column of filled) {
    const actual = shape.columns.get(column.name.toLowerCase());
    if (!actual) continue;
    const isKey = keyFields.includes(column.from);
    const isTextKey = column.type === 'text' && columnsHolding([column], rowKeyField(mirror)).length > 0;
    const cause = whyUnfit(column, actual) ?? (isTextKey ? whyKeysMerge(actual) : undefined);
    const held = cause ? repairedType(column, actual) : keptType(actual);
    if (!held) {
      const retype = actual.generated ? '' : "Remove its `type`, so that it keeps the table's, or give";
      problems.push(`${table}.${quoteName(actual.name)} ${cause}. Fix: ${retype || 'Give'} the column another name.`);
      continue;
    }
    const type = isTextKey && cause ? `${held.replace(/ COLLATE \w+$/, '')} COLLATE utf8mb4_bin` : held;
    if (cause) note(cause, actual, `${type} ${isKey && !actual.nullable ? 'NOT NULL' : 'NULL'}`);
    else if (!actual.nullable && !isKey)
      note('is NOT NULL, but a blank value is stored as NULL', actual, `${type} NULL`);
  }
  for (const actual of unfilled) {
    const { nullable, hasDefault, autoIncrement } = actual;
    if (nullable || hasDefault || autoIncrement) continue;
    const definition = `${keptType(actual)} NULL`;
    note('is NOT NULL with no default, and kdflow does not fill it', actual, definition);
  }
  for (const [cause, columns] of unfit) {
    const names = columns.map(({ name }) => quoteName(name)).join(', ');
    const subject = columns.length === 1 ? `${table}.${names}` : `In ${table}, each of ${names}`;
    problems.push(`${subject} ${cause}. Fix: ${alter(columns.map(({ change }) => change).join(', '))}`);
  }

  if (mirror.write === 'replace') {
    const fix = 'Fix: remove `write: replace`; the default upsert is safe here.';
    const referring = await referringTables(db, mirror.table);
    if (referring.length > 0) {
      problems.push(`REPLACE deletes rows of ${table} that a foreign key of ${referring.join(', ')} points at. ${fix}`);
    }
    if (unfilled.length > 0) {
      const names = unfilled.map(({ name }) => name).join(', ');
      problems.push(`REPLACE would reset columns of ${table} that kdflow does not fill: ${names}. ${fix}`);
    }
  }
  return problems;
}

const keptType = ({ type, charset, collation }: ColumnShape): string =>
  charset ? `${type} CHARACTER SET ${charset} COLLATE ${collation}` : type;

/** A type that holds the strategy's values and the table's, if one does. */
function repairedType(column: Column, actual: ColumnShape): string | undefined {
  if (actual.generated) return undefined;
  // A text column keeps its length, so that the ALTER cannot cut what it holds.
  if (actual.capacity.family === 'text') return `${actual.type} CHARACTER SET utf8mb4`;
  const held = typedLike(retyped(column, 'longtext'), actual);
  const kindOf = ({ type }: Column): string => /text|date/.exec(type)?.[0] ?? 'number';
  if (kindOf(held) !== kindOf(column) || /blob|binary/.test(actual.type)) return undefined;
  if (kindOf(held) !== 'number') return sqlTypeOf(held);
  const wholeDigits = ({ precision = 20, scale = 0 }: Column): number => precision - scale;
  const scale = Math.max(held.scale ?? 0, column.scale ?? 0);
  const precision = Math.max(wholeDigits(held), wholeDigits(column)) + scale;
  return precision > MOST_DIGITS ? undefined : sqlTypeOf(retyped(column, 'decimal', precision, scale));
}

async function keyProblems(
  db: Sql,
  mirror: Mirror,
  shape: TableShape,
  alter: (change: string) => string,
): Promise<string[]> {
  const table = quoteName(mirror.table);
  const field = rowKeyField(mirror);
  const holders = columnsHolding(filledColumns(mirror, shape), field);
  const problems: string[] = [];

  for (const needed of new Set([field, mirror.source.billKey])) {
    if (columnsHolding(filledColumns(mirror, shape), needed).length > 0) continue;
    const { name } = columnsHolding(mirror.columns, needed)[0]!;
    problems.push(
      `${table}.${quoteName(name)} is auto-increment, so it cannot hold ${needed}. Fix: map ${needed} to another ` +
        `column, or, if it already holds Kingdee's ids: ${alter(`MODIFY ${quoteName(name)} BIGINT NOT NULL`)}`,
    );
  }
  if (holders.length > 0 && !uniqueKeyColumn(mirror, shape)) {
    const present = holders.find(({ name }) => shape.columns.has(name.toLowerCase()));
    const key = present ?? holders[0]!;
    const capacity = shape.columns.get(key.name.toLowerCase())?.capacity;
    const isTooLongToIndex = capacity?.family === 'text' && capacity.characters > 768;
    const verb = present ? isTooLongToIndex && 'MODIFY' : 'ADD COLUMN';
    const add = verb ? `${verb} ${quoteName(key.name)} ${sqlTypeOf(key)} NULL, ` : '';
    const name = quoteName(key.name);
    const repeated = `SELECT ${name} FROM ${table} WHERE ${name} IS NOT NULL GROUP BY ${name} HAVING COUNT(*) > 1`;
    const fix =
      present && (await db.arrays(`${repeated} LIMIT 1`)).length > 0
        ? `some already repeat, and MySQL would refuse the key. Delete all but one of each, and check again. To list them: ${repeated};`
        : alter(`${add}ADD UNIQUE KEY (${name})`);
    problems.push(`${table} has no unique key on the column that holds ${field}, so rows would repeat. Fix: ${fix}`);
  }

  // Two rows that agree on a key that includes the row's own key, or a surrogate id, are the same row.
  const tellsRowsApart = (name: string): boolean =>
    holders.some((holder) => holder.name.toLowerCase() === name) || shape.columns.get(name)?.autoIncrement === true;
  const mayBeRequired = (name: string): boolean => {
    const column = filledColumns(mirror, shape).find((one) => one.name.toLowerCase() === name);
    if (column) return [mirror.source.billKey, mirror.source.lineKey].includes(column.from);
    return shape.columns.get(name)!.hasDefault || shape.columns.get(name)!.autoIncrement;
  };
  for (const { name, unique, columns } of shape.indexes) {
    if (!unique) continue;
    if (columns.some(tellsRowsApart)) {
      // A column of the primary key cannot be made to allow NULL.
      const blank = name === 'PRIMARY' && columns.find((part) => shape.columns.has(part) && !mayBeRequired(part));
      if (!blank) continue;
      const rest = columns.filter(tellsRowsApart).map(quoteName).join(', ');
      const fix = alter(`DROP PRIMARY KEY, ADD PRIMARY KEY (${rest})`);
      problems.push(`The primary key of ${table} includes ${quoteName(blank)}, which may be blank. Fix: ${fix}`);
      continue;
    }
    const fix = alter(name === 'PRIMARY' ? 'DROP PRIMARY KEY' : `DROP INDEX ${quoteName(name)}`);
    problems.push(
      `The unique key ${name} (${columns.join(', ')}) of ${table} could merge two different rows. Fix: ${fix}`,
    );
  }
  return problems;
}

function whyKeysMerge({ collation }: ColumnShape): string | undefined {
  return collation && !collation.endsWith('_bin')
    ? `compares as ${collation}, which could merge two keys that differ in letter case or accents`
    : undefined;
}

/** A column that is merely short is no problem: a value too long for it becomes a dead letter, and is never cut. */
function whyUnfit({ type, scale = 0 }: Column, actual: ColumnShape): string | undefined {
  const { capacity } = actual;
  const isText = type === 'text' || type === 'longtext';
  if (actual.generated) return 'is generated, so it cannot be written';
  if (isText && capacity.family === 'text' && actual.charset !== 'utf8mb4') {
    return `is ${actual.charset}, which cannot hold all of Unicode`;
  }
  if (type === 'decimal' && capacity.family === 'number' && capacity.scale < scale) {
    return `has ${capacity.scale} decimals, and the strategy needs ${scale} (set \`scale\` on the column if fewer are enough)`;
  }
  if (type === 'datetime' && capacity.family === 'datetime' && capacity.decimals < 3) {
    return "would round away the milliseconds of Kingdee's times";
  }
  const families = isText
    ? []
    : type === 'date'
      ? ['date', 'datetime']
      : type === 'datetime'
        ? ['datetime']
        : ['number'];
  if (capacity.family !== 'text' && !families.includes(capacity.family)) {
    return `is ${actual.type}, which cannot hold ${type} values exactly`;
  }
  return undefined;
}
