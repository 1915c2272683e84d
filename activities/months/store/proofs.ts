// Proofs, which are kept for good: their facts, their totals and their findings.
import { excerpt } from '../../contract/words.js';
import type { Session, Sql } from '../../mysql/database.js';
import { literal, runForLists, tuple } from '../../mysql/statements.js';
import { overtaken } from '../../hub/epoch.js';
import { journalEnd } from '../../journal/store.js';
import { fromUtc } from '../../hub/runs.js';
import type { Finding, FindingKind, Proof, ProofFacts, Total, TotalsPlan } from './model.js';

const AT_ONCE = 5000;
/** A cell of a spreadsheet holds no more. */
const LONGEST_VALUE = 32_767;

/** A job that starts over keeps its id, so what it had found goes. */
export async function beginProof(tx: Session, strategy: string, job: string, plan: TotalsPlan): Promise<void> {
  for (const table of ['kdflow_proof_bill', 'kdflow_proof_finding']) {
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

/** In place of what was found in these bills before. */
export async function saveFindings(tx: Session, job: string, bills: string[], findings: Finding[]): Promise<void> {
  const ofJob = `kdflow_proof_finding WHERE job = ${literal(job)}`;
  await runForLists(tx, bills.map(literal), (list) => `DELETE FROM ${ofJob} AND bill IN (${list})`);
  const pieces = findings.map(({ bill, kind, difference, rowKey, column, acceptedNote, ...texts }, position) =>
    tuple([
      ...[job, bill, position, kind, difference, excerpt(rowKey, 255), column, acceptedNote],
      ...[excerpt(texts.billNumber, 255), excerpt(texts.dated, 32), excerpt(texts.line, 32)],
      ...[excerpt(texts.kingdee, LONGEST_VALUE), excerpt(texts.table, LONGEST_VALUE), excerpt(texts.reason, 255)],
    ]),
  );
  await runForLists(
    tx,
    pieces,
    (
      list,
    ) => `INSERT INTO kdflow_proof_finding (job, bill, position, kind, difference, row_key, column_name, accepted_note,
      bill_number, dated, line_number, kingdee_value, table_value, reason) VALUES ${list}`,
  );
}

/** In rows, not cells. */
export async function countFindings(db: Sql, job: string): Promise<ProofFacts['found']> {
  const counts = await db.arrays(
    `SELECT kind, COUNT(DISTINCT bill, row_key) FROM kdflow_proof_finding WHERE job = ${literal(job)} GROUP BY kind`,
  );
  return Object.fromEntries(counts.map(([kind, rows]) => [kind as FindingKind, Number(rows)]));
}

export async function* readFindings(db: Sql, job: string, kinds: FindingKind[]): AsyncGenerator<Finding> {
  const atOnce = 1000;
  for (let beyond = 'TRUE'; ;) {
    const rows = await db.rows<Finding & { position: number }>(
      `SELECT position, kind, difference, bill, bill_number AS billNumber, dated, row_key AS rowKey, line_number AS line,
        column_name AS \`column\`, kingdee_value AS kingdee, table_value AS \`table\`, reason, accepted_note AS acceptedNote
      FROM kdflow_proof_finding WHERE job = ${literal(job)} AND kind IN ${tuple(kinds)} AND (${beyond})
      ORDER BY bill, position LIMIT ${atOnce}`,
    );
    yield* rows;
    if (rows.length < atOnce) return;
    const { bill, position } = rows.at(-1)!;
    beyond = `bill > ${literal(bill)} OR (bill = ${literal(bill)} AND position > ${position})`;
  }
}

export async function finishProof(
  tx: Session,
  job: string,
  { outcome, facts, totals }: { outcome: Proof['outcome']; facts: ProofFacts; totals: Total[] },
): Promise<void> {
  await tx.run('DELETE FROM kdflow_proof_total WHERE job = ?', [job]);
  await runForLists(
    tx,
    totals.map((total, position) => tuple([job, total.group ? 1 : 0, position, JSON.stringify(total)])),
    (list) => `INSERT INTO kdflow_proof_total (job, by_group, position, total) VALUES ${list}`,
  );
  const finish = 'UPDATE kdflow_proof SET outcome = ?, facts = ?, proved_at = UTC_TIMESTAMP(3) WHERE job = ?';
  await tx.run(finish, [outcome, JSON.stringify(facts), job]);
}

export async function* readTotals(db: Sql, job: string, level: 'month' | 'group'): AsyncGenerator<Total> {
  for (let after = -1; ;) {
    const rows = await db.arrays(
      `SELECT position, total FROM kdflow_proof_total
      WHERE job = ${literal(job)} AND by_group = ${level === 'group'} AND position > ${after}
      ORDER BY position LIMIT ${AT_ONCE}`,
    );
    for (const [, total] of rows) yield JSON.parse(String(total)) as Total;
    if (rows.length < AT_ONCE) return;
    after = Number(rows.at(-1)![0]);
  }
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
  selectProofs(db, `p.strategy = ${literal(strategy)} AND month = ${literal(month)}`, `LIMIT ${limit}`);

/** The last of each month, latest month first. */
export const latestProofs = (db: Sql, strategy: string): Promise<Proof[]> =>
  selectProofs(
    db,
    `p.strategy = ${literal(strategy)}
    AND proved_at = (SELECT MAX(proved_at) FROM kdflow_proof WHERE strategy = p.strategy AND month = p.month)`,
  );
