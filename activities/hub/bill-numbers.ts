// The bill numbers that someone gave a replay. They wait here, so that the owner's state stays small.
import { hash } from 'node:crypto';
import { ofRequests } from '../contract/catalogue/refusals.js';
import type { Session, Sql } from '../databases/mysql/database.js';
import { insertAll, literal, UTC_NOW } from '../databases/mysql/statements.js';
import { refusal } from '../runtime/fault.js';

/** Returns the list's name, which is the same whenever the numbers are. */
export async function saveBillNumbers(tx: Session, numbers: string[]): Promise<string> {
  const list = hash('sha256', JSON.stringify(numbers)).slice(0, 12);
  const rows = numbers.map((number, position) => [list, position, number, UTC_NOW]);
  await insertAll(tx, 'REPLACE INTO kdflow_bill_list (list, position, bill_number, saved_at)', rows);
  return list;
}

export async function readBillNumbers(db: Sql, list: string): Promise<string[]> {
  const rows = await db.arrays(
    `SELECT bill_number FROM kdflow_bill_list WHERE list = ${literal(list)} ORDER BY position`,
  );
  if (rows.length === 0) throw refusal(ofRequests.lostBillList);
  return rows.map(([number]) => String(number));
}
