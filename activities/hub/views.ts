// What has become of the views and tables that kdflow looks after.
import type { Config } from '../../strategies/model.js';
import type { Sql } from '../mysql/database.js';
import { MysqlFault } from '../mysql/errors.js';
import { quoteName } from '../mysql/statements.js';

/** A view runs as the account that made it. MySQL says that this is gone only to a superuser, and denies the rest. */
const MAKER_GONE = [1045, 1449, 3118, 4151];
/** This account may not read the view, which says nothing of the view. */
const NOT_GRANTED = 1142;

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

export async function findUnreadable(db: Sql, names: string[]): Promise<UnreadableViews | undefined> {
  const found: UnreadableViews = { views: [], makerGone: false };
  for (const name of names) {
    const refusal = await refusalOf(db, `SELECT * FROM ${quoteName(name)}`);
    if (!refusal || refusal.errno === NOT_GRANTED) continue;
    found.views.push(name);
    found.makerGone ||= MAKER_GONE.includes(refusal.errno);
  }
  return found.views.length > 0 ? found : undefined;
}

/** A view over several strategies belongs to the first. */
export async function viewsOf(db: Sql, strategy: string): Promise<string[]> {
  const select = `SELECT name FROM kdflow_object WHERE strategy = ? AND kind = 'view' ORDER BY name`;
  return (await db.rows<{ name: string }>(select, [strategy])).map(({ name }) => name);
}

/** Those that are still there, though their strategy was removed or has another table now. */
export async function findFrozen(db: Sql, { temporal }: Config): Promise<string[]> {
  const left = await db.rows<{ name: string }>(
    `SELECT o.name FROM kdflow_object o JOIN kdflow_strategy s ON s.strategy = o.strategy
    WHERE s.task_queue = ? AND (s.retired OR o.kind = 'table'
      AND NOT CAST(o.name AS BINARY) <=> CAST(JSON_UNQUOTE(JSON_EXTRACT(s.definition, '$.table')) AS BINARY))
    ORDER BY o.name`,
    [temporal.taskQueue],
  );
  if (left.length === 0) return [];
  const present = new Set((await db.arrays('SHOW TABLES')).map(([name]) => String(name).toLowerCase()));
  return left.map(({ name }) => name).filter((name) => present.has(name.toLowerCase()));
}
