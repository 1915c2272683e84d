// The hub's record of each business view, and the tables behind those that kdflow ships.
import { quoted } from '../../strategies/load/business-views/sql.js';
import type { Config } from '../../strategies/model.js';
import type { KeptView, Lack } from '../../strategies/view-model.js';
import type { Sql } from '../databases/mysql/database.js';
import { OPTIONS } from '../hub/table-parts.js';

/** What was last known of one strategy that a view reads. */
export interface SourceState {
  /** How far the rows follow its journal. */
  cursor?: number;
  /** When Kingdee was last read, in epoch milliseconds. Only a history goes by it. */
  readAt?: number;
  /** The digest of its columns when it was last known to be filled. */
  filledAs?: string;
  /** The fields that Kingdee did not give, and the strategy's last good jobs at that time. */
  absent?: { fields: string[]; after: string };
}

export interface ViewState {
  /** Stands for what the rows were made under. Absent, they must all be made again. */
  madeUnder?: string;
  sources: Record<string, SourceState>;
  lacks: Lack[];
  /** For its copies: the bills that were last worked out again, oldest first. Nothing is known of what led to the first. */
  rewritten?: { id: string; bills: string[] }[];
  /** When the last attempt to fill it failed, in epoch milliseconds. */
  failedAt?: number;
}

export interface StoredView {
  name: string;
  taskQueue: string;
  /** A user's own view has no table. */
  kept?: KeptView;
  state: ViewState;
  /** Whether a query gets rows, and not an error. */
  answers: boolean;
}

async function select(db: Sql, rest: string, values: string[]): Promise<StoredView[]> {
  const rows = await db.rows<Record<keyof StoredView, string | null>>(
    `SELECT name, task_queue AS taskQueue, definition AS kept, state, answers FROM kdflow_view ${rest}`,
    values,
  );
  return rows.map((row) => ({
    name: row.name!,
    taskQueue: row.taskQueue!,
    kept: row.kept ? (JSON.parse(row.kept) as KeptView) : undefined,
    state: JSON.parse(row.state!) as ViewState,
    answers: Boolean(row.answers),
  }));
}

export const readStoredViews = (db: Sql, { temporal }: Config): Promise<StoredView[]> =>
  select(db, 'WHERE task_queue = ? ORDER BY name', [temporal.taskQueue]);

/** Until the transaction ends, nobody else changes its rows. */
export const lockView = async (tx: Sql, name: string): Promise<StoredView | undefined> =>
  (await select(tx, 'WHERE name = ? FOR UPDATE', [name]))[0];

export async function saveState(
  tx: Sql,
  name: string,
  state: ViewState,
  answers: boolean,
  warning?: string,
): Promise<void> {
  const values = [JSON.stringify(state), answers, warning ?? null, name];
  await tx.run('UPDATE kdflow_view SET state = ?, answers = ?, warning = ? WHERE name = ?', values);
}

/** The view refuses until it has been filled again. */
export async function defineView(tx: Sql, { temporal }: Config, name: string, kept?: KeptView): Promise<void> {
  const state: ViewState = { sources: (await lockView(tx, name))?.state.sources ?? {}, lacks: [] };
  await tx.run('REPLACE INTO kdflow_view (name, task_queue, definition, state, answers) VALUES (?)', [
    [name, temporal.taskQueue, kept ? JSON.stringify(kept) : null, JSON.stringify(state), false],
  ]);
}

export async function forgetView(db: Sql, name: string): Promise<void> {
  await db.run('DELETE FROM kdflow_view WHERE name = ?', [name]);
}

const TYPES: Record<KeptView['columns'][number]['type'], string> = {
  text: 'VARCHAR(255)',
  longtext: 'MEDIUMTEXT',
  id: 'BIGINT',
  integer: 'BIGINT',
  decimal: 'DECIMAL(38,10)',
  date: 'DATE',
  datetime: 'DATETIME',
  boolean: 'BOOLEAN',
};

/** Each row belongs to a bill, with which it is made again. A history's belongs to a month. */
function columnsOf({ columns, isHistory }: KeptView): [name: string, type: string][] {
  const own: [string, string][] = isHistory
    ? [
        ['data_centre', 'CHAR(12)'],
        ['distance', 'BIGINT'],
        ['warning', 'TEXT'],
      ]
    : [
        ['form', 'VARCHAR(64)'],
        ['bill_id', 'VARCHAR(255)'],
      ];
  return [
    ['connection', 'VARCHAR(64)'],
    ...own,
    ...columns.map(({ name, type }): [string, string] => [name, TYPES[type]]),
  ];
}

export function createTableOf(kept: KeptView): string {
  const indexes = [kept.isHistory ? ['month', 'connection'] : ['bill_id', 'form', 'connection'], ...kept.indexes];
  const parts = [
    'kdflow_row BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY',
    ...columnsOf(kept).map(([name, type]) => `${quoted(name)} ${type} NULL`),
    ...indexes.map((index) => `KEY (${index.map(quoted).join(', ')})`),
  ];
  return `CREATE TABLE IF NOT EXISTS ${quoted(kept.table)} (${parts.join(', ')}) ${OPTIONS}`;
}

/** A query with the view's columns, for trying the views that read it before it is there. */
export function standInFor(kept: KeptView, names: string[]): string {
  const types = new Map(columnsOf(kept));
  const valueOf = (type = ''): string =>
    /CHAR|TEXT/.test(type) ? 'CONVERT(NULL USING utf8mb4)' : `CAST(NULL AS ${/^D/.test(type) ? type : 'SIGNED'})`;
  return `SELECT ${names.map((name) => `${valueOf(types.get(name))} AS ${quoted(name)}`).join(', ')}`;
}
