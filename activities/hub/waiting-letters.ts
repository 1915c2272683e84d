// Dead letters that wait for something: for a lookup's value, or for the target to show that it takes any row at all.
import type { Session, Sql } from '../databases/mysql/database.js';
import { lists, literal } from '../databases/mysql/statements.js';
import type { JobScope } from './bill-lists.js';
import { openIn, type Obstacle } from './dead-letters.js';

export type Awaited = NonNullable<Obstacle['awaits']>;

/** What open letters wait for, each once, by its stored text. */
export async function readAwaited(db: Sql, scope: JobScope): Promise<Map<string, Awaited>> {
  const rows = await db.rows<{ awaits: string }>(
    `SELECT DISTINCT awaits FROM kdflow_dead_letter WHERE ${openIn(scope)} AND awaits IS NOT NULL`,
  );
  return new Map(rows.map(({ awaits }) => [awaits, JSON.parse(awaits) as Awaited]));
}

/** Queries for `suspectUnseen`. */
export const billsAwaiting = (tx: Session, scope: JobScope, stored: string[]): string[] =>
  lists(tx, stored.map(literal)).map(
    (list) => `SELECT DISTINCT bill FROM kdflow_dead_letter WHERE ${openIn(scope)} AND awaits IN (${list})`,
  );

/**
 * A refusal is in doubt until the target takes another row in the same job: it may be refusing them all. `doubted_by` is
 * the last job in which it did not.
 */
export const billsInDoubt = (scope: JobScope, most: number): string =>
  `SELECT DISTINCT bill FROM kdflow_dead_letter WHERE ${openIn(scope)} AND doubted_by IS NOT NULL
  AND accepted_at IS NULL ORDER BY bill LIMIT ${most}`;

/** Of this job. `reason` is that of one of them. */
export async function refusalsInDoubt(db: Sql, scope: JobScope): Promise<{ bills: number; reason: string }> {
  const [[bills, reason] = []] = await db.arrays(
    `SELECT COUNT(DISTINCT bill), MIN(reason) FROM kdflow_dead_letter
    WHERE ${openIn(scope)} AND doubted_by = ${literal(scope.job)} AND accepted_at IS NULL`,
  );
  return { bills: Number(bills), reason: String(reason) };
}

export async function endDoubts(tx: Session, scope: JobScope): Promise<void> {
  await tx.run(
    `UPDATE kdflow_dead_letter SET doubted_by = NULL WHERE ${openIn(scope)} AND doubted_by = ${literal(scope.job)}`,
  );
}
