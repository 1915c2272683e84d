// Months, as finance asks about them: their proofs, whether they are closed, and what has changed since.
import type { Config } from '../../../strategies/model.js';
import { closedMonths, closesOfMonth } from '../store/closes.js';
import { countLateChanges, readLateChanges, type ChangeCounts, type ChangeFilter } from '../store/late-changes.js';
import type { Close, LateChange, Proof, Total } from '../store/model.js';
import { firstTotals, latestProofs, proofsOfMonth, readProof } from '../store/proofs.js';
import { requireCurrentHub } from '../../hub/migrations.js';
import { isDated, readMonth, type DatedMirror } from '../jobs/input.js';
import { Fault } from '../../runtime/fault.js';
import { openMonths, type Hub } from './open.js';

export type * from '../store/model.js';
export { acknowledgeChanges, closeMonth, reopenMonth } from './closing.js';
export { writeWorkbook } from '../workbook/index.js';

export interface MonthSummary extends ChangeCounts {
  strategy: string;
  month: string;
  /** The latest. */
  proof: Proof;
  /** While the month is closed. */
  close?: Close;
}

export interface MonthHistory {
  /** Newest first. */
  proofs: Proof[];
  /** Oldest first. The last may still hold. */
  closes: Close[];
}

const PROOFS_LISTED = 50;

export const provableStrategies = ({ strategies }: Config): DatedMirror[] => Object.values(strategies).filter(isDated);

/** Those that have a proof, latest first. */
export async function listMonths(systems: Hub, strategy: string): Promise<MonthSummary[]> {
  const { hub } = systems;
  const { id, mirror } = await openMonths(systems, strategy);
  const closes = await closedMonths(hub, id);
  const months = [];
  for (const proof of await latestProofs(hub, id)) {
    const { month } = proof;
    const close = closes.find((closed) => closed.month === month);
    months.push({ strategy: mirror.name, month, proof, close, ...(await countLateChanges(hub, id, month)) });
  }
  return months;
}

export async function monthHistory(systems: Hub, strategy: string, typed: string): Promise<MonthHistory> {
  const [month, { id }] = [readMonth(typed), await openMonths(systems, strategy)];
  return {
    proofs: await proofsOfMonth(systems.hub, id, month, PROOFS_LISTED),
    closes: await closesOfMonth(systems.hub, id, month),
  };
}

/** Oldest first, a page at a time. */
export async function listLateChanges(
  systems: Hub,
  strategy: string,
  typed: string,
  filter: ChangeFilter,
): Promise<LateChange[]> {
  const [month, { id }] = [readMonth(typed), await openMonths(systems, strategy)];
  return readLateChanges(systems.hub, id, month, filter);
}

/** By the id of its job. */
export async function findProof({ config, hub }: Hub, id: string): Promise<Proof> {
  await requireCurrentHub(hub);
  const proof = await readProof(hub, config.temporal.taskQueue, id.trim().toLowerCase());
  if (proof) return proof;
  throw new Fault('BadRequest', `There is no proof ${JSON.stringify(id.slice(0, 100))}. List them with: kdflow months`);
}

/** The first few of the whole month's. */
export const monthTotals = ({ hub }: Hub, { id }: Proof, limit: number): Promise<Total[]> =>
  firstTotals(hub, id, limit);
