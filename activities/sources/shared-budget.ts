// A connection's budget, kept in the hub so that all workers share it.
import { scryptSync } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KingdeeConnection } from '../../strategies/model.js';
import { reportOf } from '../contract/faults.js';
import { accountOf, saveTimeOut } from '../hub/accounts.js';
import { keepCallsOfEarlierDay } from '../hub/call-history.js';
import { saveFailedReply } from '../hub/failed-replies.js';
import { countOf, type Database, type Session, type Sql } from '../databases/mysql/database.js';
import { lockName, takeLock, withLock } from '../databases/mysql/locks.js';
import { MICROSECONDS_NOW as NOW } from '../databases/mysql/statements.js';
import type { Budget, Budgeted } from './budget.js';
import { dayOf, spent } from './daily-calls.js';
import { LoginRefused } from './faults.js';
import { localBudget } from './local-budget.js';
import { isRetryAfter, retryAfter } from './retry-after.js';

/** For a slot that another worker frees. One that this worker frees is taken at once. */
const LOOK_FOR_A_SLOT_EVERY = 25;
const TIME_TO_SEND = 10;

/** Those that hold a slot, the next in line, and a login or a hold-off beside each. */
export const connectionsForBudget = ({ sessions }: Budgeted): number => 2 * sessions + 1;

export function sharedBudget(db: Database, connection: Budgeted): Budget {
  // Keeps this worker's callers in line. One more than can call is let in, to have its turn booked when a slot frees.
  const local = localBudget({ ...connection, sessions: connection.sessions + 1 });
  const account = accountOf(connection);
  const kingdee = connection.type === 'http' ? undefined : connection;
  const credentials = kingdee ? credentialsOf(kingdee) : '';
  const turnstile = lockName(db, account, 'turnstile');
  const slots = Array.from({ length: connection.sessions }, (_, slot) => lockName(db, account, slot));
  // A few calls may bunch up, and the steady rate is lowered by as many, so that no minute holds too many.
  const burst = Math.floor(connection.callsPerMinute / 40);
  const interval = Math.ceil(60_000_000 / (connection.callsPerMinute - burst));
  const book = callCounter(connection, interval);
  let onSlotFreed: (() => void) | undefined;

  /** Whoever is next holds the turnstile, so a worker that has just freed a slot queues behind them. */
  async function takeSlot(session: Session, signal?: AbortSignal): Promise<string> {
    await takeLock(session, turnstile, signal);
    await pace(session, signal);
    const take = (slot: string, index: number): string =>
      `WHEN GET_LOCK('${slot}', 0) THEN ${index} + RELEASE_LOCK('${turnstile}')`;
    for (;;) {
      const freed = new Promise<void>((resolve) => (onSlotFreed = resolve));
      const slot = slots[(await countOf(session, `SELECT CASE ${slots.map(take).join(' ')} END`)) - 1];
      if (slot) return slot;
      await Promise.race([freed, sleep(LOOK_FOR_A_SLOT_EVERY)]);
      signal?.throwIfAborted();
    }
  }

  async function pace(session: Session, signal?: AbortSignal): Promise<void> {
    await book(session);
    const early = await countOf(session, `SELECT CAST(LAST_INSERT_ID() AS SIGNED) - ${NOW} - ${burst * interval}`);
    if (isRetryAfter(connection, early / 1000)) {
      // No call is made, so its turn is given back.
      const giveBack = `UPDATE kdflow_connection SET next_call_micros = next_call_micros - ${interval} WHERE account = ?`;
      await session.run(giveBack, [account]);
      throw retryAfter(connection, early / 1000);
    }
    if (early > 0) await sleep(early / 1000, undefined, { signal });
  }

  return {
    withSession: (work, signal) =>
      local.withSession(
        (paceLocally) =>
          db.session(async (session) => {
            const slot = await takeSlot(session, signal);
            let booked = true;
            const result = await work(async () => {
              if (!booked) await pace(session, signal);
              booked = false;
              await paceLocally();
            });
            await session.run('DO RELEASE_LOCK(?)', [slot]);
            onSlotFreed?.();
            // Parsing this reply would hold up the next in line, so that gets to send its call first.
            await sleep(TIME_TO_SEND);
            return result;
          }),
        signal,
      ),

    login: (attempt) =>
      withLock(db, lockName(db, account, 'login'), async (session) => {
        const refused = await refusalIn(session, connection, credentials);
        if (refused) throw refused;
        return attempt().catch(async (error: unknown) => {
          if (!(error instanceof LoginRefused)) throw error;
          const refusal = `${error.message} So that the account is not locked, no login is tried again until the credentials change or someone runs: kdflow resume`;
          await session.run(
            `INSERT INTO kdflow_connection (account, refused_credentials, refusal) VALUES (?)
            ON DUPLICATE KEY UPDATE refused_credentials = VALUES(refused_credentials), refusal = VALUES(refusal)`,
            [[account, credentials, refusal]],
          );
          throw new LoginRefused(connection, refusal);
        });
      }),

    noteTimeOut(fault) {
      const at = Date.now();
      return saveTimeOut(db, account, { fault: reportOf(fault), began: at - connection.timeout, at });
    },

    noteFailedReply: (shape) => void saveFailedReply(db, account, shape).catch(() => undefined),

    async holdOff(milliseconds) {
      // The next in line has its turn already, and only this can still hold it back.
      await local.holdOff(milliseconds);
      await db.run(
        `UPDATE kdflow_connection SET next_call_micros = GREATEST(next_call_micros, ${NOW} + ?) WHERE account = ?`,
        [Math.ceil(milliseconds * 1000) + burst * interval, account],
      );
    },
  };
}

/** Gives the function that counts one call in the day's, and books its turn, `interval` microseconds long. */
export function callCounter(connection: Budgeted, interval = 0): (db: Sql) => Promise<void> {
  const account = accountOf(connection);
  const kingdee = connection.type === 'http' ? undefined : connection;
  const callsPerDay = kingdee?.callsPerDay ?? Number.MAX_SAFE_INTEGER;
  let keptBefore = '';
  return async (db) => {
    const { date } = dayOf(kingdee ?? { timeZone: 'UTC' });
    if (date !== keptBefore) await keepCallsOfEarlierDay(db, account, date);
    keptBefore = date;
    // The call is counted only if one is left, in one statement, so that workers cannot both take the last.
    const book = (): Promise<number> =>
      db.run(
        `UPDATE kdflow_connection SET next_call_micros = LAST_INSERT_ID(GREATEST(next_call_micros, ${NOW})) + ${interval},
          calls_that_day = IF(call_day >= ?, calls_that_day, 0) + 1, call_day = GREATEST(COALESCE(call_day, ?), ?)
        WHERE account = ? AND (call_day IS NULL OR call_day < ? OR calls_that_day < ?)`,
        [date, date, date, account, date, callsPerDay],
      );
    if ((await book()) > 0) return;
    await db.run('INSERT IGNORE INTO kdflow_connection (account) VALUES (?)', [account]);
    if ((await book()) === 0) throw spent(kingdee!, 'has made them');
  };
}

/** By every worker, so far in the connection's day. */
export function callsToday(db: Sql, connection: KingdeeConnection): Promise<number> {
  const select = 'SELECT calls_that_day FROM kdflow_connection WHERE account = ? AND call_day >= ?';
  return countOf(db, select, [accountOf(connection), dayOf(connection).date]);
}

/** The refusal that a worker got for these credentials, if it has not been forgotten since. */
export function rememberedRefusal(db: Sql, connection: KingdeeConnection): Promise<LoginRefused | undefined> {
  return refusalIn(db, connection, credentialsOf(connection));
}

async function refusalIn(db: Sql, connection: Budgeted, credentials: string): Promise<LoginRefused | undefined> {
  const [row] = await db.rows<{ refusal: string }>(
    'SELECT refusal FROM kdflow_connection WHERE account = ? AND refused_credentials = ?',
    [accountOf(connection), credentials],
  );
  return row && new LoginRefused(connection, row.refusal);
}

export async function forgetRefusal(db: Sql, connection: KingdeeConnection): Promise<void> {
  await db.run('UPDATE kdflow_connection SET refused_credentials = NULL, refusal = NULL WHERE account = ?', [
    accountOf(connection),
  ]);
}

/** A slow hash, since anyone who can read the hub can read it. */
function credentialsOf(connection: KingdeeConnection): string {
  const { auth, appId, appSecret } = connection;
  const more =
    connection.type === 'galaxy'
      ? [connection.password, connection.signHash, connection.lcid]
      : [connection.gatewayIdentity, connection.tenantId, connection.userType];
  return scryptSync(JSON.stringify([auth, appId, appSecret, more]), accountOf(connection), 32).toString('hex');
}
