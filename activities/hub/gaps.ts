// Bills that Kingdee and the target are known to count differently: dead letters, and removals that the guard holds.
// A comparison of counts allows for them, so that they are not hunted again on every sync.
import type { KeyRange } from '../contract/ranges.js';
import { countOf, type Session } from '../mysql/database.js';
import { lists, literal, runForLists, tuple } from '../mysql/statements.js';
import { inStep, type JobScope } from './bill-lists.js';

/** A bill's rows: under `''` all of them, and under `field=value` those in that state. */
export type RowCounts = Record<string, number>;

export interface Gap {
  kingdee: RowCounts;
  target: RowCounts;
}

export function sameCounts(a: RowCounts = {}, b: RowCounts = {}): boolean {
  return Object.keys({ ...a, ...b }).every((state) => (a[state] ?? 0) === (b[state] ?? 0));
}

export async function forgetGaps(tx: Session, scope: JobScope, bills: string[]): Promise<void> {
  const gaps = `kdflow_gap WHERE ${inStep(scope)}`;
  if ((await tx.arrays(`SELECT 1 FROM ${gaps} LIMIT 1`)).length === 0) return;
  await runForLists(tx, bills.map(literal), (list) => `DELETE FROM ${gaps} AND bill IN (${list})`);
}

/** Replaces what was known of these bills. */
export async function saveGaps(tx: Session, scope: JobScope, gaps: Map<string, Gap>): Promise<void> {
  await forgetGaps(tx, scope, [...gaps.keys()]);
  const pieces = [...gaps].flatMap(([bill, { kingdee, target }]) =>
    (sameCounts(kingdee, target) ? [] : Object.keys({ ...kingdee, ...target })).map((state) =>
      tuple([scope.strategy, scope.step, bill, state, kingdee[state] ?? 0, target[state] ?? 0]),
    ),
  );
  await runForLists(
    tx,
    pieces,
    (list) => `REPLACE INTO kdflow_gap (strategy, step, bill, state, in_kingdee, in_target) VALUES ${list}`,
  );
}

export async function readGaps(tx: Session, scope: JobScope, bills: string[]): Promise<Map<string, Gap>> {
  const gaps = new Map<string, Gap>();
  for (const list of lists(tx, bills.map(literal))) {
    const select = `SELECT bill, state, in_kingdee, in_target FROM kdflow_gap WHERE ${inStep(scope)} AND bill IN (${list})`;
    for (const [bill, state, kingdee, target] of await tx.arrays(select)) {
      const gap = gaps.get(String(bill)) ?? { kingdee: {}, target: {} };
      [gap.kingdee[String(state)], gap.target[String(state)]] = [Number(kingdee), Number(target)];
      gaps.set(String(bill), gap);
    }
  }
  return gaps;
}

/** A gap is allowed for only while people can see its cause, or this round is still to deal with it. */
export async function dropUnaccountedGaps(tx: Session, scope: JobScope): Promise<void> {
  const causes = [
    ['kdflow_dead_letter', 'closed_at IS NULL'],
    ['kdflow_open_difference', 'TRUE'],
    ['kdflow_removal', `done = 0 AND job = ${literal(scope.job)} AND round = ${scope.round}`],
  ].map(
    ([table, open]) =>
      `NOT EXISTS (SELECT 1 FROM ${table} c WHERE ${inStep(scope)} AND c.bill = kdflow_gap.bill AND ${open})`,
  );
  await tx.run(`DELETE FROM kdflow_gap WHERE ${inStep(scope)} AND ${causes.join(' AND ')}`);
}

export interface GapRange extends KeyRange {
  numeric: boolean;
}

function inRange({ after, upTo, numeric }: GapRange): string {
  const [bill, key] = numeric ? ['CAST(bill AS DECIMAL(30))', BigInt] : ['bill', literal];
  return (
    [after !== undefined && `${bill} > ${key(after)}`, upTo !== undefined && `${bill} <= ${key(upTo)}`]
      .filter(Boolean)
      .join(' AND ') || 'TRUE'
  );
}

/** How many more Kingdee is known to count in a state than the target does. */
export function sumGaps(
  tx: Session,
  scope: JobScope,
  range: GapRange,
  state: string,
  ofBills: boolean,
): Promise<number> {
  const gap = ofBills ? '(in_kingdee > 0) - (in_target > 0)' : 'in_kingdee - in_target';
  return countOf(
    tx,
    `SELECT SUM(${gap}) FROM kdflow_gap WHERE ${inStep(scope)} AND state = ${literal(state)} AND ${inRange(range)}`,
  );
}

/** A query for `suspectUnseen`: the bills that Kingdee had when their gap was noted. */
export const billsWithGaps = (scope: JobScope, range: GapRange): string =>
  `SELECT bill FROM kdflow_gap WHERE ${inStep(scope)} AND state = '' AND in_kingdee > 0 AND ${inRange(range)}`;
