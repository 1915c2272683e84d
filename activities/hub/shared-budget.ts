// A Kingdee connection's budget, kept in the hub so that all workers share it.
import { createHash, scryptSync } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KingdeeConnection } from '../../strategies/model.js';
import type { Budget } from '../budget.js';
import { Fault } from '../fault.js';
import { countOf, type Database, type Session, type Sql } from '../mysql/database.js';
import { lockName, takeLock, withLock } from '../mysql/locks.js';

const NOW = `TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))`;
const LOOK_FOR_A_SLOT_EVERY = 10;

/** `local` keeps this worker's callers in line, so that at most `sessions` of them hold a MySQL connection. */
export function sharedBudget(db: Database, connection: KingdeeConnection, local: Budget): Budget {
  const account = accountOf(connection);
  const credentials = credentialsOf(connection);
  const turnstile = lockName(db, account, 'turnstile');
  const slots = Array.from({ length: connection.sessions }, (_, slot) => lockName(db, account, slot));
  // A few calls may bunch up, and the steady rate is lowered by as many, so that no minute holds too many.
  const burst = Math.floor(connection.callsPerMinute / 40);
  const interval = Math.ceil(60_000_000 / (connection.callsPerMinute - burst));

  /** Whoever is waiting holds the turnstile, so a worker that has just freed a slot queues behind them. */
  async function takeSlot(session: Session, signal?: AbortSignal): Promise<string> {
    await takeLock(session, turnstile, signal);
    const firstFree = `SELECT CASE ${slots.map((slot, i) => `WHEN GET_LOCK('${slot}', 0) THEN ${i + 1}`).join(' ')} END`;
    for (;;) {
      const slot = slots[(await countOf(session, firstFree)) - 1];
      if (slot) return slot;
      await sleep(LOOK_FOR_A_SLOT_EVERY, undefined, { signal });
    }
  }

  async function pace(session: Session, signal?: AbortSignal): Promise<void> {
    await session.run(
      `INSERT INTO kdflow_connection (account, next_call_micros) VALUES (?, LAST_INSERT_ID(${NOW}) + ${interval})
      ON DUPLICATE KEY UPDATE next_call_micros = LAST_INSERT_ID(GREATEST(next_call_micros, ${NOW})) + ${interval}`,
      [account],
    );
    const early = await countOf(session, `SELECT CAST(LAST_INSERT_ID() AS SIGNED) - ${NOW} - ${burst * interval}`);
    if (early > 0) await sleep(early / 1000, undefined, { signal });
  }

  return {
    withSession: (work, signal) =>
      local.withSession(
        () =>
          db.session(async (session) => {
            const slot = await takeSlot(session, signal);
            await session.run('DO RELEASE_LOCK(?)', [turnstile]);
            const result = await work(() => pace(session, signal));
            await session.run('DO RELEASE_LOCK(?)', [slot]);
            return result;
          }),
        signal,
      ),

    login: (attempt) =>
      withLock(db, lockName(db, account, 'login'), async (session) => {
        const [refused] = await session.rows<{ refusal: string }>(
          'SELECT refusal FROM kdflow_connection WHERE account = ? AND refused_credentials = ?',
          [account, credentials],
        );
        if (refused) throw new Fault('Credentials', refused.refusal);
        return attempt().catch(async (error: unknown) => {
          if (!(error instanceof Fault && error.kind === 'Credentials')) throw error;
          const refusal = `${error.message} So that the account is not locked, no login is tried again until the credentials change or someone runs: kdflow resume`;
          await session.run(
            `INSERT INTO kdflow_connection (account, refused_credentials, refusal) VALUES (?)
            ON DUPLICATE KEY UPDATE refused_credentials = VALUES(refused_credentials), refusal = VALUES(refusal)`,
            [[account, credentials, refusal]],
          );
          throw new Fault('Credentials', refusal);
        });
      }),

    async holdOff(milliseconds) {
      await db.run(
        `UPDATE kdflow_connection SET next_call_micros = GREATEST(next_call_micros, ${NOW} + ?) WHERE account = ?`,
        [Math.ceil(milliseconds * 1000) + burst * interval, account],
      );
    },
  };
}

export async function forgetRefusal(db: Sql, connection: KingdeeConnection): Promise<void> {
  await db.run('UPDATE kdflow_connection SET refused_credentials = NULL, refusal = NULL WHERE account = ?', [
    accountOf(connection),
  ]);
}

/** Budgets and lock-outs belong to the Kingdee account, whatever a config calls the connection. */
function accountOf(connection: KingdeeConnection): string {
  const tenant = connection.type === 'galaxy' ? connection.acctId : connection.accountId;
  return createHash('sha256')
    .update(JSON.stringify([connection.url, tenant, connection.username]))
    .digest('hex');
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
