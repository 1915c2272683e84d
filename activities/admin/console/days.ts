// A strategy's last days, from the run log and the count of Kingdee calls.
import { DateTime } from 'luxon';
import type { Config, Strategy } from '../../../strategies/model.js';
import { accountOf } from '../../hub/accounts.js';
import { readCallsByDay } from '../../hub/call-history.js';
import { lastGoodSyncBefore, readRunCounts } from '../../hub/runs.js';
import { strategyId } from '../../hub/strategies.js';
import type { Sql } from '../../databases/mysql/database.js';
import { kingdeeOf } from '../../systems.js';

export interface Day {
  /** In the connection's zone, as 2026-03-01. */
  date: string;
  written: number;
  removed: number;
  failures: number;
  /** The greatest age that the last good sync reached, in milliseconds. Absent before there was one. */
  oldest?: number;
  /** Of the whole connection. */
  calls: number;
}

const DAYS = 14;

/** Oldest first, and today last. */
export async function readDays(db: Sql, config: Config, strategy: Strategy, now = Date.now()): Promise<Day[]> {
  const connection = kingdeeOf(config, strategy);
  const id = strategyId(config, strategy.name);
  const first = DateTime.fromMillis(now, { zone: connection.timeZone })
    .startOf('day')
    .minus({ days: DAYS - 1 });
  const [runs, before, calls] = await Promise.all([
    readRunCounts(db, id, first.toMillis()),
    lastGoodSyncBefore(db, id, first.toMillis()),
    readCallsByDay(db, accountOf(connection), first.toISODate()!),
  ]);

  let lastGood = before;
  let next = 0;
  return Array.from({ length: DAYS }, (_, index) => {
    const date = first.plus({ days: index }).toISODate()!;
    const end = first.plus({ days: index + 1 }).toMillis();
    const day: Day = { date, written: 0, removed: 0, failures: 0, calls: calls.get(date) ?? 0 };
    const ageAt = (time: number): void => {
      if (lastGood !== undefined) day.oldest = Math.max(day.oldest ?? 0, time - lastGood);
    };
    for (; next < runs.length && runs[next]!.endedAt < end; next++) {
      const { endedAt, written, removed, failed, isGoodSync } = runs[next]!;
      day.written += written;
      day.removed += removed;
      day.failures += Number(failed);
      if (!isGoodSync) continue;
      ageAt(endedAt);
      lastGood = endedAt;
    }
    ageAt(Math.min(end, now));
    return day;
  });
}
