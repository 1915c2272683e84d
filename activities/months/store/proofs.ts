// Proofs, which are kept for good: their facts and their totals. Their findings are with the other differences.
import type { Session, Sql } from '../../databases/mysql/database.js';
import type { DifferingCellKind } from '../../hub/differences.js';
import { insertAll, literal } from '../../databases/mysql/statements.js';
import { overtaken } from '../../hub/epoch.js';
import { journalEnd } from '../../journal/store.js';
import { fromUtc } from '../../hub/runs.js';
import { inPages } from '../../runtime/collections.js';
import { inMonth } from './closes.js';
import type { Proof, ProofFacts, Total, TotalsPlan } from './model.js';

const AT_ONCE = 5000;

/** A job that starts over keeps its id, so what it had found goes. */
export async function beginProof(tx: Session, strategy: string, job: string, plan: TotalsPlan): Promise<void> {
  for (const table of ['kdflow_proof_bill', 'kdflow_difference']) {
    await tx.run(`DELETE FROM ${table} WHERE job = ?`, [job]);
  }
  await tx.run(
    'REPLACE INTO kdflow_proof (job, strategy, month, position, plan, begun_at) VALUES (?, ?, ?, ?, ?, UTC_TIMESTAMP(3))',
    [job, strategy, plan.month, await journalEnd(tx, strategy), JSON.stringify(plan)],
  );
}

/** As it was when the job began, whatever has been applied since. */
export async function readPlan(db: Sql, job: string): Promise<TotalsPlan> {
  const [row] = await db.rows<{ plan: string }>('SELECT plan FROM kdflow_proof WHERE job = ?', [job]);
  if (!row) throw overtaken();
  return JSON.parse(row.plan) as TotalsPlan;
}

export async function finishProof(
  tx: Session,
  job: string,
  { outcome, facts, totals }: { outcome: Proof['outcome']; facts: ProofFacts; totals: Total[] },
): Promise<void> {
  await tx.run('DELETE FROM kdflow_proof_total WHERE job = ?', [job]);
  const rows = totals.map((total, position) => [job, Boolean(total.group), position, JSON.stringify(total)]);
  await insertAll(tx, 'INSERT INTO kdflow_proof_total (job, by_group, position, total)', rows);
  const finish = 'UPDATE kdflow_proof SET outcome = ?, facts = ?, proved_at = UTC_TIMESTAMP(3) WHERE job = ?';
  await tx.run(finish, [outcome, JSON.stringify(facts), job]);
}

export async function* readTotals(db: Sql, job: string, level: 'month' | 'group'): AsyncGenerator<Total> {
  const pages = inPages(AT_ONCE, (size, last?: { position: string; total: string }) =>
    db.rows(
      `SELECT position, total FROM kdflow_proof_total
      WHERE job = ${literal(job)} AND by_group = ${level === 'group'} AND position > ${last?.position ?? -1}
      ORDER BY position LIMIT ${size}`,
    ),
  );
  for await (const rows of pages) yield* rows.map(({ total }) => JSON.parse(total) as Total);
}

/** The first few of the whole month's. */
export async function firstTotals(db: Sql, job: string, limit: number): Promise<Total[]> {
  const totals = [];
  for await (const total of readTotals(db, job, 'month')) if (totals.push(total) === limit) break;
  return totals;
}

async function selectProofs(db: Sql, condition: string, limit = ''): Promise<Proof[]> {
  const rows = await db.rows<Record<keyof Proof | 'facts', string>>(
    `SELECT job AS id, s.name AS strategy, month, outcome, position, plan, facts, begun_at AS begunAt, proved_at AS provedAt
    FROM kdflow_proof p JOIN kdflow_strategy s USING (strategy)
    WHERE outcome IS NOT NULL AND ${condition} ORDER BY month DESC, proved_at DESC ${limit}`,
  );
  return rows.map(({ facts, id, strategy, month, ...row }) => ({
    ...{ id, strategy, month, outcome: row.outcome as Proof['outcome'], position: Number(row.position) },
    ...{ begunAt: fromUtc(row.begunAt), provedAt: fromUtc(row.provedAt), plan: JSON.parse(row.plan) as TotalsPlan },
    ...(JSON.parse(facts) as ProofFacts),
  }));
}

/** Of any of a task queue's strategies, also of one that has left the config. */
export const readProof = async (db: Sql, taskQueue: string, id: string): Promise<Proof | undefined> =>
  /^\w+$/.test(id)
    ? (await selectProofs(db, `s.task_queue = ${literal(taskQueue)} AND job = ${literal(id)}`))[0]
    : undefined;

/** Newest first. */
export const proofsOfMonth = (db: Sql, strategy: string, month: string, limit: number): Promise<Proof[]> =>
  selectProofs(db, `p.strategy = ${literal(strategy)} AND ${inMonth(month)}`, `LIMIT ${limit}`);

/** The last of each month, latest month first. */
export const latestProofs = (db: Sql, strategy: string, only?: string): Promise<Proof[]> =>
  selectProofs(
    db,
    `p.strategy = ${literal(strategy)} AND ${inMonth(only)}
    AND proved_at = (SELECT MAX(proved_at) FROM kdflow_proof WHERE strategy = p.strategy AND month = p.month)`,
  );

export interface DifferingBill {
  bill: string;
  billNumber: string | null;
  /** The number or the name of one of its rows. */
  line: string | null;
  /** What is wrong with one of its rows. */
  kind: DifferingCellKind;
  rows: number;
}

/** The first few that a proof found to differ, or could not compare. */
export async function differingBills(db: Sql, job: string, limit: number): Promise<DifferingBill[]> {
  const bills = await db.rows<DifferingBill>(
    `SELECT bill, MAX(bill_number) AS billNumber, MIN(line_number) AS line, MIN(kind) AS kind,
      COUNT(DISTINCT row_key) AS \`rows\`
    FROM kdflow_difference WHERE job = ${literal(job)} AND bill IS NOT NULL GROUP BY bill ORDER BY bill LIMIT ${limit}`,
  );
  return bills.map((bill) => ({ ...bill, rows: Number(bill.rows) }));
}
