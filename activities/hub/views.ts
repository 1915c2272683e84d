// What has become of the views and tables that kdflow looks after.
import type { Config } from '../../strategies/model.js';
import type { Sql } from '../databases/mysql/database.js';
import { MysqlFault, NO_SUCH_TABLE } from '../databases/mysql/errors.js';
import { quoteName } from '../databases/mysql/statements.js';
import { groupBy } from '../runtime/collections.js';
import { readObjects } from './objects.js';
import { readOwnApplied } from './strategies.js';

/** A view runs as the account that made it. MySQL says that this is gone only to a superuser, and denies the rest. */
const MAKER_GONE = [1045, 1449, 3118, 4151];
/** This account may not read the view, which says nothing of the view. */
const NOT_GRANTED = 1142;
/** An unknown column, and an unknown table. */
const GONE = [1054, NO_SUCH_TABLE];

/** Why MySQL would refuse a query. It is only prepared, so it reads no row and waits for no locked table. */
export async function refusalOf(db: Sql, select: string): Promise<MysqlFault | undefined> {
  try {
    await db.run('PREPARE kdflow_trial FROM ?', [select]);
    return undefined;
  } catch (error) {
    if (error instanceof MysqlFault && !error.transient) return error;
    throw error;
  }
}

export interface UnreadableViews {
  views: string[];
  /** Of at least one of them. */
  makerGone: boolean;
}

/** Whether each has lost its maker, by name. They are tried together, and a group that is refused is halved. */
async function findRefused(db: Sql, names: string[]): Promise<[string, boolean][]> {
  if (names.length === 0) return [];
  const trials = names.map((name) => `SELECT 1 FROM (SELECT * FROM ${quoteName(name)}) trial`);
  const refusal = await refusalOf(db, trials.join(' UNION ALL '));
  if (!refusal) return [];
  if (names.length === 1) return refusal.errno === NOT_GRANTED ? [] : [[names[0]!, MAKER_GONE.includes(refusal.errno)]];
  const half = names.length >> 1;
  return [...(await findRefused(db, names.slice(0, half))), ...(await findRefused(db, names.slice(half)))];
}

const unreadable = (views: string[], refused: Map<string, boolean>): UnreadableViews | undefined =>
  views.length > 0 ? { views, makerGone: views.some((name) => refused.get(name)) } : undefined;

export async function findUnreadable(db: Sql, names: string[]): Promise<UnreadableViews | undefined> {
  const refused = new Map(await findRefused(db, names));
  return unreadable([...refused.keys()], refused);
}

/** By strategy. A view over several belongs to the first. A business view that could not be filled is among them. */
export async function findUnreadableOf(
  db: Sql,
  strategies: string[],
): Promise<Map<string, UnreadableViews | undefined>> {
  if (strategies.length === 0) return new Map();
  const views = await db.rows<{ strategy: string; name: string; failedAt: string | null }>(
    `SELECT o.strategy, o.name, JSON_EXTRACT(v.state, '$.failedAt') AS failedAt
    FROM kdflow_object o LEFT JOIN kdflow_view v ON v.name = o.name WHERE o.strategy IN (?) AND o.kind = 'view' ORDER BY o.name`,
    [strategies],
  );
  const namesOf = (some: typeof views): string[] => some.map(({ name }) => name);
  const refused = new Map(await findRefused(db, namesOf(views)));
  const broken = views.filter(({ name, failedAt }) => failedAt !== null || refused.has(name));
  return new Map(
    Array.from(
      groupBy(broken, ({ strategy }) => strategy),
      ([strategy, own]) => [strategy, unreadable(namesOf(own), refused)],
    ),
  );
}

/** The tables, views and columns that are still there, though they have left the config. */
export async function findFrozen(db: Sql, config: Config): Promise<string[]> {
  const [applied, objects] = [await readOwnApplied(db, config), await readObjects(db)];
  const left = applied.flatMap(({ id, definition, retired, targetState }): Part[] => {
    const table = !retired && definition.kind === 'mirror' ? definition.table : undefined;
    const own = objects.filter(({ strategy }) => strategy === id);
    return [
      ...own
        .filter(({ kind, name }) => retired || (kind === 'table' && name !== table))
        .map(({ name }): Part => [name]),
      ...(table ? (targetState.formerColumns ?? []).map((column): Part => [table, column]) : []),
    ];
  });
  const frozen: string[] = [];
  for (const [table, column] of left) {
    const refusal = await refusalOf(db, `SELECT ${column ? quoteName(column) : 1} FROM ${quoteName(table)}`);
    if (!refusal || !GONE.includes(refusal.errno)) frozen.push(column ? `${table}.${column}` : table);
  }
  return frozen;
}

type Part = [table: string, column?: string];
