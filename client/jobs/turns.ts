// What a command knows of each job that it runs, and which of them it need not start at all.
import type { WorkflowHandle } from '@temporalio/client';
import { lineFor } from '../../activities/contract/catalogue/problems.js';
import type { FaultReport } from '../../activities/contract/faults.js';
import type { JobKind, JobResult } from '../../activities/contract/jobs.js';
import type { OwnerRecord } from '../../activities/contract/owner.js';
import { applyStopped } from '../../activities/hub/applying.js';
import { isLive } from '../../activities/hub/facts.js';
import { readOwnerRecord } from '../../activities/hub/owners.js';
import { readApplied, requireApplied } from '../../activities/hub/strategies.js';
import { readJobInput } from '../../activities/owner/requests.js';
import { Fault } from '../../activities/runtime/fault.js';
import { orFault } from '../../activities/runtime/findings.js';
import type { Config, Strategy } from '../../strategies/model.js';
import type { Watched } from '../../workflows/messages.js';
import type { Choice } from '../choose.js';
import type { Connections, Invocation } from '../invocation.js';

/** A job's result, or what the command can say in its place. */
export interface Ending extends Omit<JobResult, 'outcome' | 'fault'> {
  /** `started` is for --detach. One that is `unfinished` is held up, and goes on by itself. */
  outcome: JobResult['outcome'] | 'started' | 'unfinished';
  workflowId?: string;
  /** Why a request was refused. */
  fault?: FaultReport['kind'];
}

export interface Turn {
  strategy: Strategy;
  /** The turns of the strategies that it comes after. */
  after: Turn[];
  /** Its strategy has never been loaded, so the owners of those after it wait for it by themselves. */
  firstLoad?: boolean;
  handle?: WorkflowHandle;
  news?: Watched;
  /** Why there is no telling when it will end. */
  stuck?: string;
  ending?: Ending;
}

export function endingOf(kind: JobKind, turn: Turn, outcome: Ending['outcome'], why: string | Fault): Ending {
  const reason = typeof why === 'string' ? { summary: why } : { summary: why.message, fault: why.kind };
  const { strategy, handle } = turn;
  return { strategy: strategy.name, kind, outcome, ...reason, counts: {}, notes: [], workflowId: handle?.workflowId };
}

/** Bad flags, and a named strategy that has no such job, are refused before anything starts. */
export async function planTurns(
  connections: Invocation,
  kind: JobKind,
  { strategies, all, only }: Choice,
  flags: Record<string, unknown>,
): Promise<Turn[]> {
  const turns = strategies.map((strategy): Turn => ({ strategy, after: [] }));
  const refusals = turns.map(({ strategy }) => refusalOf(connections.config(), kind, strategy, flags));
  const refusal = refusals.find(Boolean);
  if (refusal && (!all || refusals.every(Boolean))) throw refusal;
  if (turns.length === 0) throw new Fault('Config', 'The config has no strategies.');
  const unapplied = await Promise.all(turns.map(({ strategy }) => whyNotApplied(connections, strategy.name)));
  if (unapplied.every(Boolean)) throw unapplied[0]!;
  if ((await orFault(applyStopped(connections.hub(), connections.config()))) === true)
    connections.terminal.say(lineFor({ key: 'applyStopped', args: undefined }));
  if (only) return turns;

  const names = new Set(strategies.flatMap(({ name, after }) => [name, ...after]));
  const read = async (name: string) => [name, await readLoad(connections, name)] as const;
  const loads = new Map(await Promise.all([...names].map(read)));
  for (const [index, turn] of turns.entries()) {
    const { name, after } = turn.strategy;
    const load = loads.get(name);
    turn.after = turns.filter(({ strategy }) => after.includes(strategy.name));
    turn.firstLoad = kind === 'backfill' && load?.live === false;

    const isLoading = (other: string): boolean =>
      (kind === 'backfill' && turn.after.some(({ strategy }) => strategy.name === other)) ||
      loads.get(other)!.record.jobs.some((job) => job.kind === 'backfill');
    const missing = after.find((other) => loads.get(other)?.live === false && !isLoading(other));
    const isLoaded = load?.live && !load.record.backfill && load.record.failures.every(({ job }) => job !== kind);
    if (refusals[index]) turn.ending = endingOf(kind, turn, 'skipped', refusals[index].message);
    else if (unapplied[index]) turn.ending = endingOf(kind, turn, 'failed', unapplied[index]);
    else if (all && kind === 'backfill' && isLoaded && !flags.restart)
      turn.ending = endingOf(kind, turn, 'skipped', 'It is live already. To load it again, name it, or add --restart.');
    else if (missing) turn.ending = endingOf(kind, turn, 'failed', neverLoaded(missing));
  }
  return turns;
}

export const neverLoaded = (name: string): string =>
  `It comes after ${name}, which has not been loaded. Run: kdflow backfill ${name}`;

function refusalOf(config: Config, kind: JobKind, { name }: Strategy, flags: object): Fault | undefined {
  try {
    return void readJobInput(config, kind, { strategy: name, ...flags });
  } catch (error) {
    if (error instanceof Fault) return error;
    throw error;
  }
}

/** A workflow would say the same, but only once there is a worker. With the hub away, it is left to wait for that. */
async function whyNotApplied(connections: Connections, name: string): Promise<Fault | undefined> {
  const fault = await orFault(requireApplied(connections.hub(), connections.config(), name));
  return fault instanceof Fault && !fault.system ? fault : undefined;
}

/** Undefined with the hub away, and for a strategy that was not applied. */
export async function readLoad(
  connections: Connections,
  name: string,
): Promise<{ live: boolean; record: OwnerRecord } | undefined> {
  const hub = connections.hub();
  const reading = readApplied(hub, connections.config(), name).then(
    async (applied) => applied && { live: isLive(applied), record: await readOwnerRecord(hub, applied) },
  );
  const load = await orFault(reading);
  return load instanceof Fault ? undefined : load;
}
