// Closed months. Each follows the journal by a cursor, as a push does.
import { excerpt } from '../../contract/words.js';
import { countOf, type Session, type Sql } from '../../databases/mysql/database.js';
import { literal, tuple } from '../../databases/mysql/statements.js';
import { fromUtc } from '../../hub/runs.js';
import type { Close, Proof, Signature } from './model.js';

/** Who does it, and why. */
export type Signer = Omit<Signature, 'at'>;

/** The assignments of the columns `<what>_at`, `_by` and `_note`. */
export const signing = (what: string, { by, note }: Signer): string =>
  `${what}_at = UTC_TIMESTAMP(3), ${what}_by = ${literal(excerpt(by, 255))}, ` +
  `${what}_note = ${literal(excerpt(note || null, 255))}`;

export function signatureIn(row: Record<string, string | null>, what: string): Signature | undefined {
  const at = row[`${what}_at`];
  return at ? { by: row[`${what}_by`]!, at: fromUtc(at), note: row[`${what}_note`] ?? undefined } : undefined;
}

async function selectCloses(db: Sql, strategy: string, condition: string): Promise<Close[]> {
  const rows = await db.rows<Record<string, string>>(
    `SELECT * FROM kdflow_close WHERE strategy = ${literal(strategy)} AND ${condition} ORDER BY id`,
  );
  return rows.map((row) => ({
    ...{ id: Number(row.id), month: row.month!, proof: row.proof!, position: Number(row.position) },
    by: JSON.parse(row.grouped_by!) as string[],
    closed: signatureIn(row, 'closed')!,
    reopened: signatureIn(row, 'reopened'),
  }));
}

/** The months that are closed now. */
export const closedMonths = (db: Sql, strategy: string): Promise<Close[]> =>
  selectCloses(db, strategy, 'reopened_at IS NULL');

/** A condition that all months meet, unless one is given. */
export const inMonth = (month?: string): string => (month === undefined ? 'TRUE' : `month = ${literal(month)}`);

/** Each month's last, whether or not it still holds. */
export const lastCloses = async (db: Sql, strategy: string, only?: string): Promise<Map<string, Close>> =>
  new Map((await selectCloses(db, strategy, inMonth(only))).map((close) => [close.month, close]));

/** Every time that the month was closed, oldest first. */
export const closesOfMonth = (db: Sql, strategy: string, month: string): Promise<Close[]> =>
  selectCloses(db, strategy, inMonth(month));

/** How many of the strategies have the month closed now. */
export const countCloses = (db: Sql, strategies: string[], month: string): Promise<number> =>
  countOf(
    db,
    `SELECT COUNT(*) FROM kdflow_close
    WHERE strategy IN ${tuple([null, ...strategies])} AND month = ${literal(month)} AND reopened_at IS NULL`,
  );

export async function saveClose(
  tx: Session,
  strategy: string,
  proof: Proof,
  at: number,
  signer: Signer,
): Promise<void> {
  const values = { strategy, month: proof.month, proof: proof.id, grouped_by: JSON.stringify(proof.plan.by) };
  const columns = Object.entries(values).map(([name, value]) => `${name} = ${literal(value)}`);
  await tx.run(`INSERT INTO kdflow_close SET ${columns.join(', ')}, position = ${at}, ${signing('closed', signer)}`);
}

export async function saveReopening(tx: Session, { id }: Close, signer: Signer): Promise<void> {
  await tx.run(`UPDATE kdflow_close SET ${signing('reopened', signer)} WHERE id = ${id}`);
}

export async function moveCloses(tx: Session, strategy: string, position: number): Promise<void> {
  await tx.run('UPDATE kdflow_close SET position = ? WHERE strategy = ? AND reopened_at IS NULL', [position, strategy]);
}
