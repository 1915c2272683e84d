// Asks MySQL which rows meet a view's condition, by their own values: they need not be in the table.
import { namesRead } from '../../../strategies/load/business-views/reading.js';
import type { Mirror } from '../../../strategies/model.js';
import { sameName } from '../../../strategies/problems.js';
import { wordsOf } from '../../../strategies/schema/conditions.js';
import type { Session, Stored } from '../../databases/mysql/database.js';
import { inGroups, literal, quoteName } from '../../databases/mysql/statements.js';
import { perCombination } from './combinations.js';
import type { LaidColumn, Layout } from './layout.js';
import type { TableShape } from './table-shape.js';
import { keyLiteral, keyOf } from './table.js';
import { withStandIns } from './view-trial.js';

export interface LaidTable {
  tx: Session;
  mirror: Mirror;
  shape: TableShape;
  layout: Layout;
}

/** The parser of MySQL 5.7 runs out of stack on a longer UNION. */
const ROWS_IN_A_UNION = 250;

/** A condition may look at the other lines of a row's bill. It then sees those that are given, and not the table's. */
export async function rowsMeeting(table: LaidTable, condition: string, bills: Stored[][][]): Promise<Set<Stored[]>> {
  const readsLines = namesRead(condition).some((name) => sameName(name, table.mirror.table));
  const meeting: Stored[][][] = [];
  for (const rows of readsLines ? inBatches(table.layout, bills) : [bills.flat()])
    meeting.push(await ask(table, condition, rows, readsLines));
  return new Set(meeting.flat());
}

/** Whole bills, and never two versions of one together. */
function inBatches({ billKey }: Layout, bills: Stored[][][]): Stored[][][] {
  const versions = new Map<string, number>();
  const byVersion: Stored[][][][] = [];
  for (const rows of bills.filter(({ length }) => length > 0)) {
    const key = keyOf(rows[0]![billKey]);
    const version = versions.get(key) ?? 0;
    versions.set(key, version + 1);
    const batches = (byVersion[version] ??= []);
    const last = batches.at(-1);
    if (last && last.length + rows.length <= ROWS_IN_A_UNION) last.push(...rows);
    else batches.push([...rows]);
  }
  return byVersion.flat();
}

async function ask(table: LaidTable, condition: string, rows: Stored[][], together: boolean): Promise<Stored[][]> {
  const { columns, around } = inputsOf(table, condition);
  const { tx, mirror, layout } = table;
  // A condition reads a few codes, so a page has only a few different cases.
  const alike: Stored[][][] = [];
  const caseOf = perCombination(() => alike[alike.push([]) - 1]!);
  for (const row of rows) caseOf(columns.map((column) => row[column]!)).push(row);
  const selects = alike.map(([row], index) =>
    [`SELECT ${index}`, ...columns.map((column) => typedLiteral(layout.columns[column]!, row![column]!))].join(),
  );
  // No row comes from the table, but its columns give the values their names, types and collations.
  const names = columns.map((column) => quoteName(layout.columns[column]!.name));
  const head = `${['SELECT 0 AS kdflow_case', ...names].join()} FROM ${quoteName(mirror.table)} WHERE FALSE`;

  const sizeOf = (select: string): number => Buffer.byteLength(` UNION ALL ${select}`);
  const unions = [...inGroups(tx, selects, sizeOf, ROWS_IN_A_UNION)].map((some) => [head, ...some].join(' UNION ALL '));
  const asOne = (): string => unions.map((union) => `SELECT * FROM (${union}) kdflow_some`).join(' UNION ALL ');

  const meeting: Stored[][][] = [];
  for (const inputs of (together ? [asOne()] : unions).map(around)) {
    const test = withStandIns(condition, new Map([[mirror.table.toLowerCase(), inputs]]));
    const answers = await tx.arrays(
      `SELECT kdflow_case, (${test}) IS TRUE FROM (${inputs}) ${quoteName(mirror.table)}`,
    );
    for (const [index, holds] of answers) if (Number(holds)) meeting.push(alike[Number(index)]!);
  }
  return meeting.flat();
}

/** The filled columns that a condition depends on, and what adds its other columns to a query of those. */
function inputsOf({ mirror, shape, layout }: LaidTable, condition: string) {
  const table = quoteName(mirror.table);
  let read = condition;
  const isRead = (name: string): boolean =>
    read.toLowerCase().includes(quoteName(name).toLowerCase()) ||
    wordsOf(read).some((word) => word.toLowerCase() === name.toLowerCase());

  // A computed column may read those before it.
  const added: string[] = [];
  for (const { name, sql } of mirror.computed.toReversed()) {
    if (!isRead(name)) continue;
    added.unshift(`(${sql}) AS ${quoteName(name)}`);
    read += ` ${sql}`;
  }
  // Kingdee has no value for a column of the user's own, so both sides go by the table's.
  const known = new Set([...layout.columns, ...mirror.computed].map(({ name }) => name.toLowerCase()));
  const key = quoteName(layout.columns[layout.rowKey]!.name);
  const own = [...shape.columns].filter(([lower, { name }]) => !known.has(lower) && isRead(name));
  for (const name of own.map(([, column]) => quoteName(column.name))) {
    added.unshift(`(SELECT ${name} FROM ${table} kdflow_own WHERE ${key} = ${table}.${key}) AS ${name}`);
  }
  return {
    columns: layout.columns.flatMap(({ name }, at) =>
      isRead(name) || (own.length > 0 && at === layout.rowKey) ? at : [],
    ),
    around: (query: string) =>
      added.reduce((inner, column) => `SELECT ${table}.*, ${column} FROM (${inner}) ${table}`, query),
  };
}

function typedLiteral(column: LaidColumn, value: Stored): string {
  const { family } = column.capacity;
  if (value === null) return 'NULL';
  if (family === 'date') return `CAST(${literal(value)} AS DATE)`;
  return family === 'datetime'
    ? `CAST(${literal(value)} AS DATETIME(6))`
    : (keyLiteral(column, String(value)) ?? 'NULL');
}
