// Who did what in the console. It is for audit, so no retention applies.
import type { Text } from '../contract/catalogue/text.js';
import { excerpt } from '../contract/words.js';
import { countOf, type Sql } from '../databases/mysql/database.js';
import { fromUtc } from './runs.js';

export interface Action {
  id: number;
  /** Epoch milliseconds. */
  at: number;
  /** Null on a console with no logins. */
  person: string | null;
  address: string;
  /** The strategy's name. Null for all of them. */
  strategy: string | null;
  kind: string;
  /** What the person typed or chose, and in `said` and `saidZh` what they were told. */
  input: Record<string, string>;
  /** `asked` until its end is known, and for good if the console stopped before then. */
  outcome: 'asked' | 'done' | 'started' | 'waiting' | 'refused' | 'failed';
  answer: string | null;
}

/** Goes before the action itself, so that none is done unrecorded. Returns its id. */
export async function recordAction(
  session: Sql,
  taskQueue: string,
  { person, address, strategy, kind, input }: Omit<Action, 'id' | 'at' | 'outcome' | 'answer'>,
): Promise<number> {
  await session.run(
    `INSERT INTO kdflow_action (at, outcome, task_queue, strategy, person, address, kind, input)
    VALUES (UTC_TIMESTAMP(3), 'asked', ?)`,
    [[taskQueue, strategy && `${taskQueue}-${strategy}`, person, excerpt(address, 64), kind, JSON.stringify(input)]],
  );
  return countOf(session, 'SELECT LAST_INSERT_ID()');
}

export async function recordOutcome(
  db: Sql,
  id: number,
  outcome: Action['outcome'],
  answer?: string,
  said?: Text,
): Promise<void> {
  const values = [outcome, excerpt(answer ?? null, 2000), id];
  await db.run('UPDATE kdflow_action SET outcome = ?, answer = ? WHERE id = ?', values);
  if (said)
    await db.run(`UPDATE kdflow_action SET input = JSON_SET(input, '$.said', ?, '$.saidZh', ?) WHERE id = ?`, [
      excerpt(said.en, 2000),
      excerpt(said.zh, 2000),
      id,
    ]);
}

/** Newest first. Those of a strategy include what was done to all. */
export async function readActions(
  db: Sql,
  taskQueue: string,
  { id, strategy, limit = 1, skip = 0 }: { id?: number; strategy?: string; limit?: number; skip?: number },
): Promise<Action[]> {
  const prefix = `${taskQueue}-`;
  const rows = await db.rows<Omit<Action, 'at' | 'input'> & Record<'at' | 'input', string>>(
    `SELECT id, at, person, address, strategy, kind, input, outcome, answer FROM kdflow_action
    WHERE task_queue = ? AND (? OR id = ?) AND (? OR strategy IS NULL OR strategy = ?) ORDER BY id DESC LIMIT ?, ?`,
    [taskQueue, id === undefined, id ?? 0, strategy === undefined, prefix + strategy, skip, limit],
  );
  return rows.map((row) => ({
    ...row,
    id: Number(row.id),
    at: fromUtc(row.at),
    strategy: row.strategy?.slice(prefix.length) ?? null,
    input: JSON.parse(row.input) as Action['input'],
  }));
}
