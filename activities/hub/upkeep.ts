// What each worker does for the hub in the background: show that it is alive, and keep the hub from growing.
import { hostname } from 'node:os';
import type { Config } from '../../strategies/model.js';
import { DAY } from '../contract/words.js';
import { countOf, type Database, type Sql } from '../databases/mysql/database.js';
import { pruneJournal } from '../journal/store.js';
import { followersOf, readOwnApplied, strategyId } from './strategies.js';

export async function announceWorker(db: Sql, id: string, taskQueue: string, validFor: number): Promise<void> {
  await db.run(
    'REPLACE INTO kdflow_worker (id, task_queue, host, expires_at) VALUES (?, ?, ?, UTC_TIMESTAMP(3) + INTERVAL ? MICROSECOND)',
    [id, taskQueue, hostname(), validFor * 1000],
  );
}

export async function withdrawWorker(db: Sql, id: string): Promise<void> {
  await db.run('DELETE FROM kdflow_worker WHERE id = ?', [id]);
}

/** On every machine, unless one is named. */
export function countWorkers(db: Sql, taskQueue: string, host?: string): Promise<number> {
  const alive = 'task_queue = ? AND host = COALESCE(?, host) AND expires_at > UTC_TIMESTAMP(3)';
  return countOf(db, `SELECT COUNT(*) FROM kdflow_worker WHERE ${alive}`, [taskQueue, host ?? null]);
}

export async function tidyHub(db: Database, config: Config): Promise<void> {
  await dropFinishedLists(db);
  await deleteAll(db, 'kdflow_worker WHERE expires_at < UTC_TIMESTAMP(3)', []);

  const { runs, closedLetters, removedRows } = config.retention;
  // A day's summary must be remembered until that day is over.
  const oldNotices = 'kdflow_notice WHERE task_queue = ? AND settled_at < UTC_TIMESTAMP(3) - INTERVAL ? SECOND';
  await deleteAll(db, oldNotices, [config.temporal.taskQueue, Math.ceil(Math.max(runs, 2 * DAY) / 1000)]);
  const oldReplies = 'kdflow_failed_reply WHERE last_at < UTC_TIMESTAMP(3) - INTERVAL ? SECOND';
  await deleteAll(db, oldReplies, [Math.ceil(runs / 1000)]);
  const ages = [
    ['kdflow_run', 'ended_at', runs],
    ['kdflow_difference', 'found_at', runs],
    ['kdflow_dead_letter', 'closed_at', closedLetters],
    ['kdflow_removed_row', 'removed_at', removedRows],
    ['kdflow_rename', 'seen_at', config.retention.journal],
  ] as const;
  const applied = await readOwnApplied(db, config);
  for (const { name } of applied.map(({ definition }) => definition)) {
    for (const [table, column, age] of ages) {
      const tooOld = `${table} WHERE strategy = ? AND ${column} < UTC_TIMESTAMP(3) - INTERVAL ? SECOND`;
      await deleteAll(db, tooOld, [strategyId(config, name), Math.ceil(age / 1000)]);
    }
    // What a push has yet to send is kept, however old. A copy can be compared instead.
    const cursors = followersOf(applied, name)
      .filter(({ definition }) => definition.kind === 'push')
      .flatMap(({ targetState }) => targetState.cursor ?? []);
    await pruneJournal(
      db,
      strategyId(config, name),
      config.retention.journal,
      Math.min(...cursors, Number.MAX_SAFE_INTEGER),
    );
  }
}

/** An owner saves a job's id before the job can write, so reading the lists first never mistakes a new one for done. */
async function dropFinishedLists(db: Sql): Promise<void> {
  const lists = [
    ['kdflow_job_bill', 'job', 'TRUE'],
    ['kdflow_removal', 'job', 'TRUE'],
    ['kdflow_proof_bill', 'job', 'TRUE'],
    // A proof that was finished is kept, with its findings.
    ['kdflow_difference', 'job', 'job IN (SELECT job FROM kdflow_proof WHERE outcome IS NULL)'],
    ['kdflow_proof', 'job', 'outcome IS NULL'],
    // A list of numbers is saved before its owner hears of it.
    ['kdflow_bill_list', 'list', 'saved_at < UTC_TIMESTAMP(3) - INTERVAL 1 DAY'],
  ];
  for (const [table, column, old] of lists) {
    const listed = await db.arrays(`SELECT DISTINCT ${column} FROM ${table} WHERE ${old}`);
    const owners = await db.arrays('SELECT owner_jobs FROM kdflow_strategy WHERE owner_jobs IS NOT NULL');
    const needed = owners.flatMap(([ids]) => JSON.parse(String(ids)) as string[]);
    for (const [id] of listed) {
      if (!needed.includes(String(id))) await deleteAll(db, `${table} WHERE ${column} = ? AND ${old}`, [id]);
    }
  }
}

/** In short transactions, which do not hold up a job's writes. */
async function deleteAll(db: Sql, rows: string, values: unknown[]): Promise<void> {
  const atOnce = 5000;
  while ((await db.run(`DELETE FROM ${rows} LIMIT ${atOnce}`, values)) === atOnce);
}
