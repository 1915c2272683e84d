// Who did what in the console, and what came of it. It is for audit, so no retention applies.
import { ENDINGS, type ActionAnswer, type ActionNews, type ActionRef } from '../contract/actions.js';
import type { Text } from '../contract/catalogue/text.js';
import { excerpt } from '../contract/words.js';
import { countOf, jsonOf, type Session, type Sql } from '../databases/mysql/database.js';
import { fromUtc, toUtc } from './runs.js';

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
  /** What the person typed or chose, and in `said` and `saidZh` what the console told them. */
  input: Record<string, string>;
  /** `asked` for good if the console stopped half way. `started` until each strategy has answered. */
  outcome: 'asked' | 'started' | ActionAnswer['outcome'];
  /** The console's own, for engineers. While jobs are under way, it has a line with the id of each one's workflow. */
  answer: string | null;
  /** By strategy, for an action that workers carry out. Null until it has answered. */
  answers: Record<string, ActionAnswer | null>;
}

/** The kind of the one row that no person caused. */
export const PAUSE_ENDED = 'pause-ended';

const LONGEST_ANSWER = 2000;
/** What its column is sure to hold. */
const LONGEST_OWN_ANSWER = 16_000;

/** Goes before the action itself, so that none is done unrecorded. `awaited` are those that will answer. Returns its id. */
export async function recordAction(
  session: Sql,
  taskQueue: string,
  { person, address, strategy, kind, input }: Pick<Action, 'person' | 'address' | 'strategy' | 'kind' | 'input'>,
  awaited: string[] = [],
): Promise<number> {
  const json = [input, Object.fromEntries(awaited.map((name) => [name, null]))].map((value) => JSON.stringify(value));
  await session.run(
    `INSERT INTO kdflow_action (at, outcome, task_queue, strategy, person, address, kind, input, answers)
    VALUES (UTC_TIMESTAMP(3), 'asked', ?)`,
    [[taskQueue, strategy && `${taskQueue}-${strategy}`, person, excerpt(address, 64), kind, ...json]],
  );
  return countOf(session, 'SELECT LAST_INSERT_ID()');
}

/** What the console knows. The strategies may have answered first, and they know better. */
export async function recordOutcome(
  db: Sql,
  id: number,
  outcome: Action['outcome'],
  answer?: string,
  said?: Text,
): Promise<void> {
  const [en, zh] = [said?.en, said?.zh].map((words) => excerpt(words ?? null, LONGEST_ANSWER));
  await db.run(
    `UPDATE kdflow_action SET outcome = ?, answer = ?, input = IF(?, JSON_SET(input, '$.said', ?, '$.saidZh', ?), input)
    WHERE id = ? AND outcome = 'asked'`,
    [outcome, excerpt(answer ?? null, LONGEST_OWN_ANSWER), said !== undefined, en, zh, id],
  );
}

/** Safe to repeat. The last of the answers gives the action its outcome. */
export async function recordAnswer(tx: Session, { id, strategy }: ActionRef, answer: ActionAnswer): Promise<void> {
  const answers = await jsonOf<Action['answers']>(tx, 'SELECT answers FROM kdflow_action WHERE id = ? FOR UPDATE', [
    id,
  ]);
  if (answers?.[strategy] !== null) return;
  answers[strategy] = { ...answer, detail: excerpt(answer.detail ?? null, LONGEST_ANSWER) ?? undefined };
  const all = Object.values(answers);
  await tx.run('UPDATE kdflow_action SET answers = ? WHERE id = ?', [JSON.stringify(answers), id]);
  if (all.includes(null)) return;
  await tx.run(
    `UPDATE kdflow_action SET outcome = ?, answer = NULL, input = JSON_REMOVE(input, '$.said', '$.saidZh') WHERE id = ?`,
    [ENDINGS.find((ending) => all.some((one) => one!.outcome === ending)), id],
  );
}

/** An owner hands over the same news again if it does not hear that this was saved. */
export async function recordNews(tx: Session, strategy: string, news: ActionNews): Promise<void> {
  if ('action' in news) return recordAnswer(tx, news.action, news.answer);
  const { pauseEndedAt, ...pause } = news;
  const row = [toUtc(pauseEndedAt), PAUSE_ENDED, JSON.stringify(pause), strategy];
  if (
    await countOf(
      tx,
      'SELECT COUNT(*) FROM kdflow_action WHERE at = ? AND kind = ? AND input = ? AND strategy = ?',
      row,
    )
  )
    return;
  await tx.run(
    `INSERT INTO kdflow_action (at, kind, input, strategy, task_queue, address, outcome)
    SELECT ?, ?, ?, strategy, task_queue, '', 'done' FROM kdflow_strategy WHERE strategy = ?`,
    row,
  );
}

/** Newest first. Those of a strategy include what was done to all. */
export async function readActions(
  db: Sql,
  taskQueue: string,
  { id, strategy, limit = 1, skip = 0 }: { id?: number; strategy?: string; limit?: number; skip?: number },
): Promise<Action[]> {
  const prefix = `${taskQueue}-`;
  const rows = await db.rows<Omit<Action, 'at' | 'input' | 'answers'> & Record<'at' | 'input' | 'answers', string>>(
    `SELECT id, at, person, address, strategy, kind, input, outcome, answer, answers FROM kdflow_action
    WHERE task_queue = ? AND (? OR id = ?) AND (? OR strategy IS NULL OR strategy = ?) ORDER BY id DESC LIMIT ?, ?`,
    [taskQueue, id === undefined, id ?? 0, strategy === undefined, prefix + strategy, skip, limit],
  );
  return rows.map((row) => ({
    ...row,
    id: Number(row.id),
    at: fromUtc(row.at),
    strategy: row.strategy?.slice(prefix.length) ?? null,
    input: JSON.parse(row.input) as Action['input'],
    answers: JSON.parse(row.answers ?? '{}') as Action['answers'],
  }));
}
