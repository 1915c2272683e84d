// Months, as finance asks about them: their proofs, whether they are closed, and what has changed since.
import PQueue from 'p-queue';
import type { Config } from '../../../strategies/model.js';
import { closedMonths, closesOfMonth } from '../store/closes.js';
import { countLateChanges, readLateChanges, type ChangeCounts, type ChangeFilter } from '../store/late-changes.js';
import type { Close, LateChange, Proof } from '../store/model.js';
import { latestProofs, proofsOfMonth, readProof } from '../store/proofs.js';
import type { Run } from '../../contract/jobs.js';
import { DAY } from '../../contract/words.js';
import { requireCurrentHub } from '../../hub/migrations.js';
import { readRuns } from '../../hub/runs.js';
import { strategyId } from '../../hub/strategies.js';
import { isDated, readMonth, type DatedMirror } from '../jobs/input.js';
import { Fault } from '../../runtime/fault.js';
import { openMonths, type Hub } from './open.js';

export interface MonthSummary extends ChangeCounts {
  strategy: string;
  month: string;
  /** The latest. */
  proof: Proof;
  /** While the month is closed. */
  close?: Close;
}

export interface Months {
  /** Those with changes that wait come first, then the latest. */
  months: MonthSummary[];
  /** A strategy's last proof of the past day, if it ended with no verdict. */
  unfinished: Run[];
}

export interface MonthHistory {
  /** Newest first. */
  proofs: Proof[];
  /** Oldest first. The last may still hold. */
  closes: Close[];
  /** One page of the changes after a close, oldest first, and whether there is another. */
  changes: LateChange[];
  more: boolean;
}

const STRATEGIES_AT_ONCE = 6;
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

export async function listMonthsOfAll(systems: Hub, strategies: string[]): Promise<Months> {
  const read = await new PQueue({ concurrency: STRATEGIES_AT_ONCE }).addAll(
    strategies.map((strategy) => async () => {
      const recent = { kind: 'prove', since: Date.now() - DAY } as const;
      const runs = await readRuns(systems.hub, strategyId(systems.config, strategy), 1, recent);
      const unfinished = runs.filter(({ outcome }) => outcome !== 'done').map((run) => ({ ...run, strategy }));
      return { unfinished, months: await listMonths(systems, strategy) };
    }),
  );
  return {
    months: read
      .flatMap(({ months }) => months)
      .sort((a, b) => Number(b.waiting > 0) - Number(a.waiting > 0) || b.month.localeCompare(a.month)),
    unfinished: read.flatMap(({ unfinished }) => unfinished),
  };
}

export async function monthHistory(
  systems: Hub,
  strategy: string,
  typed: string,
  { after, limit }: ChangeFilter,
): Promise<MonthHistory> {
  const [month, { id }] = [readMonth(typed), await openMonths(systems, strategy)];
  const changes = await readLateChanges(systems.hub, id, month, { after, limit: limit + 1 });
  return {
    proofs: await proofsOfMonth(systems.hub, id, month, PROOFS_LISTED),
    closes: await closesOfMonth(systems.hub, id, month),
    changes: changes.slice(0, limit),
    more: changes.length > limit,
  };
}

/** By the id of its job. */
export async function findProof({ config, hub }: Hub, id: string): Promise<Proof> {
  await requireCurrentHub(hub);
  const proof = await readProof(hub, config.temporal.taskQueue, id.trim().toLowerCase());
  if (proof) return proof;
  throw new Fault('BadRequest', `There is no proof ${JSON.stringify(id.slice(0, 100))}. List them with: kdflow months`);
}
