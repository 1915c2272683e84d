// A connection's budget, kept in the hub so that all workers share it.
import { scryptSync } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { KingdeeConnection } from '../../strategies/model.js';
import { reportOf } from '../contract/faults.js';
import { accountOf, saveTimeOut } from '../hub/accounts.js';
import { keepCallsOfEarlierDay } from '../hub/call-history.js';
import { saveFailedReply } from '../hub/failed-replies.js';
import { countOf, type Database, type Session, type Sql } from '../databases/mysql/database.js';
import { lockName, withLock } from '../databases/mysql/locks.js';
import { MICROSECONDS_NOW as NOW } from '../databases/mysql/statements.js';
import type { Budget, Budgeted } from './budget.js';
import { dayOf, spent } from './daily-calls.js';
import { LoginRefused } from './faults.js';
import { localBudget } from './local-budget.js';
import { isRetryAfter, retryAfter } from './retry-after.js';
import { sharedSlots, type Slot } from './shared-slots.js';

const TIME_TO_SEND = 10;
/**
 * A receiver may answer far faster than the hub can hand out a slot and a turn. So a worker books several turns at once,
 * and passes a slot from one message to the next. It uses neither for longer than this, which is the shortest time in
 * which MySQL frees a silent worker's locks.
 */
const KEPT_FOR = 1000;
/** Of a minute's turns. Another worker's call waits for no more than these. */
const SHARE_BOOKED_AT_ONCE = 1 / 240;

/** Those that hold a slot, the next in line, and a login or a hold-off beside each. */
export const connectionsForBudget = ({ sessions }: Budgeted): number => 2 * sessions + 1;

export function sharedBudget(db: Database, connection: Budgeted): Budget {
  const { sessions, callsPerMinute } = connection;
  const account = accountOf(connection);
  const kingdee = connection.type === 'http' ? undefined : connection;
  const credentials = kingdee ? credentialsOf(kingdee) : '';
  // Kingdee's calls are slow, and each counts against the day's, so they are booked one by one.
  const turnsAtOnce = kingdee ? 1 : Math.ceil(callsPerMinute * SHARE_BOOKED_AT_ONCE);
  const keptFor = turnsAtOnce > 1 ? KEPT_FOR : 0;
  // Keeps this worker's callers in line. Where slots are not passed on, one more than can call is let in, to have its
  // turn booked when a slot frees.
  const local = localBudget({ ...connection, sessions: keptFor ? sessions : sessions + 1 });
  const takeSlot = sharedSlots(db, account, sessions);
  // A few calls may bunch up, or come late. The steady rate is lowered by as many, so that no minute holds too many.
  const burst = Math.floor(callsPerMinute / 40);
  const interval = Math.ceil((1000 * (60_000 + keptFor)) / (callsPerMinute - burst));
  const book = callCounter(connection, turnsAtOnce * interval);
  const bookings = new PQueue({ concurrency: 1 });
  const spareSlots = new Set<Slot>();
  let spareTurns = { left: 0, until: 0 };

  const takeSpareTurn = (): boolean => performance.now() < spareTurns.until && spareTurns.left-- > 0;

  async function bookTurns(session: Session, signal?: AbortSignal): Promise<void> {
    const bookedAt = performance.now();
    await book(session);
    const allowance = (burst - (turnsAtOnce - 1)) * interval;
    const early = await countOf(session, `SELECT CAST(LAST_INSERT_ID() AS SIGNED) - ${NOW} - ${allowance}`);
    if (isRetryAfter(connection, early / 1000)) {
      // No call is made, so the turns are given back.
      const giveBack = 'UPDATE kdflow_connection SET next_call_micros = next_call_micros - ? WHERE account = ?';
      await session.run(giveBack, [turnsAtOnce * interval, account]);
      throw retryAfter(connection, early / 1000);
    }
    if (early > 0) await sleep(early / 1000, undefined, { signal });
    spareTurns = { left: turnsAtOnce - 1, until: bookedAt + Math.max(early / 1000, 0) + keptFor };
  }

  async function pace(session: Session, signal?: AbortSignal): Promise<void> {
    if (takeSpareTurn()) return;
    await bookings.add(async () => takeSpareTurn() || bookTurns(session, signal), { signal });
  }

  const isFresh = ({ takenAt }: Slot): boolean => performance.now() - takenAt < keptFor;

  function takeSpareSlot(): Slot | undefined {
    const slot = [...spareSlots].find(isFresh);
    return slot && spareSlots.delete(slot) ? slot : undefined;
  }

  async function giveUp(slot: Slot): Promise<void> {
    if (!keptFor) {
      await slot.release();
      // Parsing this reply would hold up the next in line, so that gets to send its call first.
      return sleep(TIME_TO_SEND);
    }
    // A call that is waiting in this worker takes it before then. A release that fails has freed the lock too.
    spareSlots.add(slot);
    setImmediate(() => spareSlots.delete(slot) && void slot.release().catch(() => undefined));
  }

  return {
    withSession: (work, signal) =>
      local.withSession(async (paceLocally) => {
        const spare = takeSpareSlot();
        const slot = spare ?? (await takeSlot((session) => pace(session, signal), signal));
        let booked = !spare;
        try {
          const result = await work(async () => {
            if (!booked) await pace(slot.session, signal);
            booked = false;
            await paceLocally();
          });
          await giveUp(slot);
          return result;
        } catch (error) {
          slot.drop();
          throw error;
        }
      }, signal),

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

/** Gives the function that counts a call to Kingdee in the day's, and books the next `interval` microseconds. */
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
          calls_that_day = IF(call_day >= ?, calls_that_day, 0) + ${kingdee ? 1 : 0}, call_day = GREATEST(COALESCE(call_day, ?), ?)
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
