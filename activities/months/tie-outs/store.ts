// The gaps that people have signed. Nothing else of a tie-out is stored.
import type { Config } from '../../../strategies/model.js';
import { excerpt } from '../../contract/words.js';
import type { Session, Sql } from '../../databases/mysql/database.js';
import { runForLists, tuple, UTC_NOW } from '../../databases/mysql/statements.js';
import { signatureIn, type Signer } from '../store/closes.js';
import type { Signature } from '../store/model.js';
import type { Gap } from './model.js';

/** By the gap's id. */
export async function readSignatures(db: Sql, { temporal }: Config, month: string): Promise<Map<string, Signature>> {
  const rows = await db.rows<Record<string, string>>(
    'SELECT gap, signed_at, signed_by, signed_note FROM kdflow_signed_gap WHERE task_queue = ? AND month = ?',
    [temporal.taskQueue, month],
  );
  return new Map(rows.map((row) => [row.gap!, signatureIn(row, 'signed')!]));
}

/** Each keeps its figures, since the gap itself may later close. Returns how many nobody else had signed meanwhile. */
export function saveSignatures(
  tx: Session,
  config: Config,
  month: string,
  gaps: Gap[],
  signer: Signer,
): Promise<number> {
  const rows = gaps.map(({ id, code, name, per, measure, bills, report }) => {
    const figures = JSON.stringify({ code, name, per, measure: measure.en, bills, report });
    const values = [config.temporal.taskQueue, month, id, figures, excerpt(signer.by, 255), excerpt(signer.note!, 255)];
    return tuple([...values, UTC_NOW]);
  });
  const columns = 'task_queue, month, gap, figures, signed_by, signed_note, signed_at';
  return runForLists(tx, rows, (list) => `INSERT IGNORE INTO kdflow_signed_gap (${columns}) VALUES ${list}`);
}
