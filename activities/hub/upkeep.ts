// What each worker does for the hub in the background: show that it is alive, and keep the hub from growing.
import { hostname } from 'node:os';
import type { Config } from '../../strategies/model.js';
import { DAY } from '../contract/words.js';
import { countOf, type Database, type Sql } from '../databases/mysql/database.js';
import { literal, tuple } from '../databases/mysql/statements.js';
import { prunable, pruneJournal } from '../journal/store.js';
import { requireAppliedRelease } from './applying.js';
import { followersOf, readOwnApplied, type AppliedStrategy } from './strategies.js';

export async function announceWorker(db: Sql, id: string, taskQueue: string, validFor: number): Promise<void> {
  await db.run(
    'REPLACE INTO kdflow_worker (id, task_queue, host, expires_at) VALUES (?, ?, ?, UTC_TIMESTAMP(3) + INTERVAL ? MICROSECOND)',
    [id, taskQueue, hostname(), validFor * 1000],
  );
}

/**
 * Gives the function by which a worker shows that it is alive, and learns whether any notice waits. It fails unless
 * the hub is ready for this release, which is judged again only when the hub's versions or releases have changed.
 */
export function heartbeatOf(
  db: Database,
  config: Config,
  id: string,
  validFor: number,
): () => Promise<{ noticesWait: boolean }> {
  const { taskQueue } = config.temporal;
  const own = `task_queue = ${literal(taskQueue)}`;
  const select = `SELECT EXISTS (SELECT 1 FROM kdflow_notice WHERE ${own} AND settled_at IS NULL), MAX(version), COUNT(applied_at),
    (SELECT GROUP_CONCAT(DISTINCT applied_by) FROM kdflow_strategy WHERE ${own} AND NOT retired) FROM kdflow_migration`;
  let judged: string | undefined;
  return () =>
    db.transaction(async (tx) => {
      const [[waits, ...versions] = []] = await tx.arrays(select).catch(async (error: unknown) => {
        // A hub of another version may lack these tables, and is named as such.
        await requireAppliedRelease(tx, config);
        throw error;
      });
      if (String(versions) !== judged) await requireAppliedRelease(tx, config);
      judged = String(versions);
      await announceWorker(tx, id, taskQueue, validFor);
      return { noticesWait: Number(waits) === 1 };
    });
}

export async function withdrawWorker(db: Sql, id: string): Promise<void> {
  await db.run('DELETE FROM kdflow_worker WHERE id = ?', [id]);
}

/** On every machine, unless one is named. */
export function countWorkers(db: Sql, taskQueue: string, host?: string): Promise<number> {
  const alive = 'task_queue = ? AND host = COALESCE(?, host) AND expires_at > UTC_TIMESTAMP(3)';
  return countOf(db, `SELECT COUNT(*) FROM kdflow_worker WHERE ${alive}`, [taskQueue, host ?? null]);
}

/** The table, its column of ids, and which of its rows go once no owner needs their id. */
const LISTS = [
  ['kdflow_job_bill', 'job', 'TRUE'],
  ['kdflow_removal', 'job', 'TRUE'],
  ['kdflow_proof_bill', 'job', 'TRUE'],
  ['kdflow_saved_bill', 'job', 'TRUE'],
  ['kdflow_saved_row', 'job', 'TRUE'],
  // A proof that was finished is kept, with its findings.
  ['kdflow_difference', 'job', 'job IN (SELECT job FROM kdflow_proof WHERE outcome IS NULL)'],
  ['kdflow_proof', 'job', 'outcome IS NULL'],
  // A list of numbers is saved before its owner hears of it.
  ['kdflow_bill_list', 'list', 'saved_at < UTC_TIMESTAMP(3) - INTERVAL 1 DAY'],
] as const;

interface Tidying {
  /** A query that gives a row if there may be something to do. */
  due: string;
  make(): Promise<void>;
}

function tidyingsOf(db: Database, config: Config, applied: AppliedStrategy[]): Tidying[] {
  const { runs, closedLetters, removedRows, journal } = config.retention;
  const olderThan = (age: number): string => `< UTC_TIMESTAMP(3) - INTERVAL ${Math.ceil(age / 1000)} SECOND`;
  const own = `strategy IN ${tuple(applied.map(({ id }) => id))}`;
  const ofStrategies = [
    `kdflow_run WHERE ${own} AND ended_at ${olderThan(runs)}`,
    `kdflow_difference WHERE ${own} AND found_at ${olderThan(runs)}`,
    `kdflow_dead_letter WHERE ${own} AND closed_at ${olderThan(closedLetters)}`,
    `kdflow_removed_row WHERE ${own} AND removed_at ${olderThan(removedRows)}`,
    `kdflow_rename WHERE ${own} AND seen_at ${olderThan(journal)}`,
  ];
  const old = [
    `kdflow_worker WHERE expires_at ${olderThan(0)}`,
    // A day's summary must be remembered until that day is over.
    `kdflow_notice WHERE task_queue = ${literal(config.temporal.taskQueue)} AND settled_at ${olderThan(Math.max(runs, 2 * DAY))}`,
    `kdflow_failed_reply WHERE last_at ${olderThan(runs)}`,
    ...(applied.length > 0 ? ofStrategies : []),
  ];
  return [
    ...LISTS.map((list) => ({ due: `SELECT 1 FROM ${list[0]} WHERE ${list[2]}`, make: () => dropFinished(db, list) })),
    ...old.map((rows) => ({ due: `SELECT 1 FROM ${rows}`, make: () => deleteAll(db, rows) })),
    ...applied.map(({ id, definition }) => {
      // What a push has yet to send is kept, however old. A copy can be compared instead.
      const cursors = followersOf(applied, definition.name)
        .filter((follower) => follower.definition.kind === 'push')
        .flatMap(({ targetState }) => targetState.cursor ?? []);
      const most = Math.min(...cursors, Number.MAX_SAFE_INTEGER);
      return { due: prunable(id, journal, most), make: () => pruneJournal(db, id, journal, most) };
    }),
  ];
}

export async function tidyHub(db: Database, config: Config): Promise<void> {
  // Most of the time there is nothing to do, and one statement finds that out for all.
  const due = await db.transaction(async (tx) => {
    const all = tidyingsOf(db, config, await readOwnApplied(tx, config));
    const [found] = await tx.arrays(`SELECT ${all.map(({ due }) => `EXISTS (${due})`).join()}`);
    return all.filter((_, index) => Number(found![index]));
  });
  for (const tidying of due) await tidying.make();
}

/** An owner saves a job's id before the job can write, so reading the list first never mistakes a new one for done. */
async function dropFinished(db: Sql, [table, column, old]: (typeof LISTS)[number]): Promise<void> {
  const listed = await db.arrays(`SELECT DISTINCT ${column} FROM ${table} WHERE ${old}`);
  const owners = await db.arrays('SELECT owner_jobs FROM kdflow_strategy WHERE owner_jobs IS NOT NULL');
  const needed = new Set(owners.flatMap(([ids]) => JSON.parse(String(ids)) as string[]));
  for (const [id] of listed) {
    if (!needed.has(String(id))) await deleteAll(db, `${table} WHERE ${column} = ${literal(id)} AND ${old}`);
  }
}

/** In short transactions, which do not hold up a job's writes. */
async function deleteAll(db: Sql, rows: string): Promise<void> {
  const atOnce = 5000;
  while ((await db.run(`DELETE FROM ${rows} LIMIT ${atOnce}`)) === atOnce);
}
