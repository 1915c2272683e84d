// Months, as finance asks about them: their proofs, whether they are closed, and what has changed since.
import PQueue from 'p-queue';
import type { Config, Mirror, Strategy } from '../../../strategies/model.js';
import { ofMonths } from '../../contract/catalogue/refusals.js';
import { closesOfMonth, countCloses, lastCloses } from '../store/closes.js';
import {
  countAfterCloses,
  readLateChanges,
  readLateRenames,
  readMonthEffects,
  type ChangeCounts,
  type ChangeFilter,
} from '../store/late-changes.js';
import type { Close, Effect, LateChange, LateRename, Proof } from '../store/model.js';
import { latestProofs, proofsOfMonth, readProof } from '../store/proofs.js';
import type { Run } from '../../contract/jobs.js';
import { DAY } from '../../contract/words.js';
import { requireCurrentHub } from '../../hub/migrations.js';
import { readRuns } from '../../hub/runs.js';
import { strategyId } from '../../hub/strategies.js';
import { hasMonths, isProvable, readMonth, requireProvable } from '../jobs/input.js';
import { refusal } from '../../runtime/fault.js';
import { openMonths, type Hub, type OpenMonths } from './open.js';
import { readUnwritten, type UnwrittenChange } from './unwritten.js';

/** Its counts are of the changes after its last close. */
export interface MonthSummary extends ChangeCounts {
  strategy: string;
  month: string;
  /** The latest. */
  proof: Proof;
  /** While the month is closed. */
  close?: Close;
  /** Changes since then that became dead letters. */
  unwritten: UnwrittenChange[];
  /** A change that can move a figure is known to have come after the proof. */
  isOutdated: boolean;
}

export interface Months {
  /** Those with changes that wait come first, then the latest. */
  months: MonthSummary[];
  /** A strategy's last proof of the past day, if it ended with no verdict. */
  unfinished: Run[];
}

export interface ChangesPage {
  changes: LateChange[];
  /** Whether there is another page. */
  more: boolean;
}

/** Its changes are one page of those after the last close. */
export interface MonthHistory extends ChangesPage {
  /** If the month has a proof. */
  summary?: MonthSummary;
  /** Newest first. */
  proofs: Proof[];
  /** Oldest first. The last may still hold. */
  closes: Close[];
  /** What all of those changes add up to, and the renames among them. */
  effects: Effect[];
  renames: LateRename[];
}

const STRATEGIES_AT_ONCE = 6;
const PROOFS_LISTED = 50;

export const provableStrategies = ({ strategies }: Config): Mirror[] => Object.values(strategies).filter(isProvable);

/** How many of the strategies have closed the month, and how many have months to close. By default, of all. */
export async function countClosed({ config, hub }: Hub, month: string, names?: string[]): Promise<[number, number]> {
  const closable = provableStrategies(config).filter(
    (mirror) => hasMonths(mirror) && (names?.includes(mirror.name) ?? true),
  );
  const ids = closable.map(({ name }) => strategyId(config, name));
  return [await countCloses(hub, ids, month), ids.length];
}

/** Those that have a proof, latest first. */
export const listMonths = async (systems: Hub, strategy: string): Promise<MonthSummary[]> =>
  summarise(systems, await openMonths(systems, strategy));

/** With `only`, nothing is read of any other month. */
async function summarise({ hub }: Hub, { id, mirror }: OpenMonths, only?: string): Promise<MonthSummary[]> {
  const [proofs, closes] = [await latestProofs(hub, id, only), await lastCloses(hub, id, only)];
  const countsAfter = await countAfterCloses(hub, [...closes.values()]);
  const holding = [...closes.values()].filter(({ reopened }) => !reopened);
  const unwrittenIn = await readUnwritten(hub, mirror, id, holding);
  return proofs.map((proof) => {
    const { month } = proof;
    const last = closes.get(month);
    const [close, counts] = [last?.reopened ? undefined : last, countsAfter(last)];
    const unwritten = close ? unwrittenIn(close) : [];
    const isOutdated =
      counts.lastPosition > proof.position || unwritten.some(({ isNew, seenAt }) => !isNew && seenAt > proof.provedAt);
    return { strategy: mirror.name, month, proof, close, unwritten, isOutdated, ...counts };
  });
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

export async function pageOfChanges(
  { hub }: Hub,
  close: Close | undefined,
  { limit, ...filter }: ChangeFilter,
): Promise<ChangesPage> {
  const changes = close ? await readLateChanges(hub, close, { ...filter, limit: limit + 1 }) : [];
  return { changes: changes.slice(0, limit), more: changes.length > limit };
}

export async function monthHistory(
  systems: Hub,
  strategy: string,
  typed: string,
  filter: ChangeFilter,
): Promise<MonthHistory> {
  const [month, opened] = [readMonth(typed), await openMonths(systems, strategy)];
  const [summary] = await summarise(systems, opened, month);
  const closes = await closesOfMonth(systems.hub, opened.id, month);
  const close = closes.at(-1);
  return {
    summary,
    proofs: await proofsOfMonth(systems.hub, opened.id, month, PROOFS_LISTED),
    closes,
    effects: close ? await readMonthEffects(systems.hub, close) : [],
    renames: close ? await readLateRenames(systems.hub, close) : [],
    ...(await pageOfChanges(systems, close, filter)),
  };
}

/** Each strategy's latest proof of the month, and the names of those that have none. By default, of all that can have one. */
export async function latestOfMonth(
  { config, hub }: Hub,
  month: string,
  strategies: Strategy[] = provableStrategies(config),
): Promise<{ proofs: Proof[]; unfinished: string[] }> {
  await requireCurrentHub(hub);
  const [proofs, unfinished]: [Proof[], string[]] = [[], []];
  for (const { name } of strategies.map(requireProvable)) {
    const [latest] = await proofsOfMonth(hub, strategyId(config, name), month, 1);
    if (latest) proofs.push(latest);
    else unfinished.push(name);
  }
  return { proofs, unfinished };
}

/** By the id of its job. */
export async function findProof({ config, hub }: Hub, id: string): Promise<Proof> {
  await requireCurrentHub(hub);
  const proof = await readProof(hub, config.temporal.taskQueue, id.trim().toLowerCase());
  if (proof) return proof;
  throw refusal(ofMonths.noProof(id), 'List them with: kdflow months');
}
