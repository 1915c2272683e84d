// Kingdee calls by day. The budget counts only the day under way, and hands each day's count over before it starts anew.
import type { Sql } from '../databases/mysql/database.js';

/** Goes before a process's first call of `today`. Days are the connection's own, as 2026-03-01. */
export async function keepCallsOfEarlierDay(db: Sql, account: string, today: string): Promise<void> {
  await db.run(
    `REPLACE INTO kdflow_call_day (account, day, calls)
    SELECT account, call_day, calls_that_day FROM kdflow_connection WHERE account = ? AND call_day < ?`,
    [account, today],
  );
}

/** By day, from `first` on. */
export async function readCallsByDay(db: Sql, account: string, first: string): Promise<Map<string, number>> {
  const rows = await db.rows<{ day: string; calls: number }>(
    `SELECT day, MAX(calls) AS calls FROM (
      SELECT day, calls FROM kdflow_call_day WHERE account = ?
      UNION ALL SELECT call_day, calls_that_day FROM kdflow_connection WHERE account = ?
    ) days WHERE day >= ? GROUP BY day`,
    [account, account, first],
  );
  return new Map(rows.map(({ day, calls }) => [day, Number(calls)]));
}
