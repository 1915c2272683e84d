// What every process shares about one account of another system: which account it is, and its last time-out.
import { hash } from 'node:crypto';
import type { Connection, HttpConnection, KingdeeConnection } from '../../strategies/model.js';
import type { TimeOut } from '../contract/progress.js';
import type { Sql } from '../databases/mysql/database.js';

/** Its data centre, or false if it is not one of Kingdee's. */
export const tenantOf = (connection: Connection): string | false =>
  connection.type === 'galaxy' ? connection.acctId : connection.type === 'cosmic' && connection.accountId;

/** Budgets and lock-outs belong to the Kingdee account, whatever a config calls the connection. */
export function accountOf(connection: KingdeeConnection | HttpConnection): string {
  if (connection.type === 'http') return hash('sha256', connection.url);
  return hash('sha256', JSON.stringify([connection.url, tenantOf(connection), connection.username]));
}

export async function saveTimeOut(db: Sql, account: string, timeOut: TimeOut): Promise<void> {
  await db.run('UPDATE kdflow_connection SET last_time_out = ? WHERE account = ?', [JSON.stringify(timeOut), account]);
}

/** By account. */
export async function readTimeOuts(db: Sql): Promise<Map<string, TimeOut>> {
  const rows = await db.arrays('SELECT account, last_time_out FROM kdflow_connection WHERE last_time_out IS NOT NULL');
  return new Map(rows.map(([account, json]) => [String(account), JSON.parse(String(json)) as TimeOut]));
}
