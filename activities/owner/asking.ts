// Takes a request, from a workflow or a signal, to the strategy's owner.
import type { Config, Timing } from '../../strategies/model.js';
import { ASK_VERSION, type Ask, type JobKind, type JobRequest, type Requester } from '../contract/jobs.js';
import { ASK } from '../contract/signals.js';
import { saveBillNumbers } from '../hub/bill-numbers.js';
import { readApplied, requireApplied, strategyId } from '../hub/strategies.js';
import { requireChanges } from '../journal/undo/index.js';
import { Fault } from '../runtime/fault.js';
import { requireHoursFor } from '../sources/hours.js';
import type { Systems } from '../systems.js';
import { asJobInput, readJobInput, readReplaySignal, type TypedRequest } from './requests.js';
import type { SignalOwner } from './signal.js';

export interface Asked {
  owner: string;
  askAgainAfter: number;
  /** The value for the search attribute, if that is registered. */
  searchAs?: string;
  /** A keep-alive is one call, which the requester makes itself. */
  keepAlive?: { strategy: string; timing: Timing };
}

export const askAgainAfter = ({ timing }: Config): number => 2 * timing.workerTimeout;

export async function askOwner(
  systems: Systems,
  signalOwner: SignalOwner,
  { kind, input, requester }: { kind: JobKind; input: unknown; requester: Requester },
): Promise<Asked> {
  const { config, hub } = systems;
  const options = { ...asJobInput(input) };
  // A tick's, for the requester alone.
  delete options.askAgainAfter;
  await waitForNewConfig(systems, options.strategy);
  const { strategy, request } = readJobInput(config, kind, options);
  const applied = await requireApplied(hub, config, strategy).catch((error: unknown) => {
    // A hub that is away is for the owner to wait for, and to show.
    if (error instanceof Fault && error.transient && error.kind !== 'Outdated') return undefined;
    throw error;
  });
  const asked = {
    owner: strategyId(config, strategy),
    askAgainAfter: askAgainAfter(config),
    searchAs: applied?.targetState.searchable ? strategy : undefined,
  };
  if (config.strategies[strategy]!.kind === 'keep-alive') {
    // Whoever asked is shown why it waits. A schedule's call waits unseen, in its activity.
    if (!requester.scheduled) requireHoursFor(config, strategy, request);
    return { ...asked, keepAlive: { strategy, timing: config.timing } };
  }
  if (request.undone) await requireChanges(hub, asked.owner, config.strategies[strategy]!, request.undone);
  const ask: Ask = { version: ASK_VERSION, request: await withBillList(systems, request), requester };
  await signalOwner(strategy, ASK, ask);
  return asked;
}

export function readReplay(systems: Systems, strategy: string, input: unknown): Promise<JobRequest> {
  return withBillList(systems, readReplaySignal(systems.config, strategy, input));
}

/** A strategy that has just been applied is not yet in the config of a worker that was running. */
async function waitForNewConfig({ config, hub }: Systems, name: unknown): Promise<void> {
  if (typeof name !== 'string' || Object.hasOwn(config.strategies, name)) return;
  if (!(await readApplied(hub, config, name).catch(() => undefined))) return;
  throw new Fault(
    'Outdated',
    `${name} has been applied, but this worker's config lacks it. Give the worker the applied file.`,
  );
}

async function withBillList({ hub }: Systems, { bills, ...request }: TypedRequest): Promise<JobRequest> {
  return bills ? { ...request, billList: await hub.transaction((tx) => saveBillNumbers(tx, bills)) } : request;
}
