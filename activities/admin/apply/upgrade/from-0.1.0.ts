// From version 1 of the owner's state, which 0.1.0 saved. It also held what is now the target state.
import { createHash } from 'node:crypto';
import type { Config, SqlServerConnection, Strategy } from '../../../../strategies/model.js';
import { ofJobs } from '../../../contract/catalogue/refusals.js';
import type { Counts } from '../../../contract/counts.js';
import type { FaultReport } from '../../../contract/faults.js';
import type { Clock, JobRequest, Requester } from '../../../contract/jobs.js';
import type { Failure } from '../../../contract/owner.js';
import type { ScanProgress } from '../../../contract/passes.js';
import { saveBillNumbers } from '../../../hub/bill-numbers.js';
import { readOwnerState } from '../../../hub/owners.js';
import { changeTargetState, type Place, type TargetState } from '../../../hub/target-state.js';
import { columnOf, type AppliedStrategy } from '../../../hub/strategies.js';
import type { Sql } from '../../../databases/mysql/database.js';
import { Fault } from '../../../runtime/fault.js';
import type { Checkpoint2 } from './from-0.2.0.js';
import type { Upgrading } from './step.js';

interface OldJob {
  id: string;
  request: JobRequest & { bills?: string[] };
  requesters: Requester[];
  startedAt?: number;
  cancelling?: boolean;
  checkpoint?: {
    revision: string;
    step: number;
    round: number;
    pass: string;
    scan?: ScanProgress & { startedAt?: number };
    since?: number;
    batches: number;
    counts: Counts;
    notes: string[];
  };
}

interface OldState {
  watermark?: number;
  filledRevision?: string;
  paused?: { at: number; reason?: string };
  jobs: OldJob[];
  parked: (OldJob & { parkedAt: number })[];
  failures: Record<string, { fault: FaultReport; at: number }>;
  lastGoodSync?: number;
  lastVerification?: { at: number; outcome: string; summary: string };
}

const NEVER_SAVED: OldState = { jobs: [], parked: [], failures: {} };

/** On a newer hub they would not wait, but fail every request. That goes for all the configs that share it. */
export async function requireNoWorkersOfVersion1(db: Sql): Promise<void> {
  const hosts = await db.arrays('SELECT DISTINCT host FROM kdflow_worker WHERE expires_at > UTC_TIMESTAMP(3)');
  if (hosts.length === 0) return;
  throw new Fault(
    'Config',
    `Stop the workers of kdflow 0.1.0 first. They run on: ${hosts.join(', ')}. Nothing was changed.`,
  );
}

export async function targetStateAfterUpgrade(db: Sql, config: Config, applied: AppliedStrategy): Promise<TargetState> {
  const { watermark, filledRevision, lastGoodSync, failures } =
    (await readOwnerState<OldState>(db, applied.id)) ?? NEVER_SAVED;
  if (applied.definition.kind === 'keep-alive') return { lastGoodSync, callFault: failures.sync?.fault.message };
  return {
    watermark: watermark === undefined ? undefined : { at: watermark, ahead: watermark - (lastGoodSync ?? watermark) },
    ...{ lastGoodSync, filledRevision },
    reconciled: { all: Date.now(), recent: Date.now() },
    places: oldPlaces(config, applied),
  };
}

export async function fromVersion1(saved: OldState | undefined, { tx, config, applied }: Upgrading): Promise<object> {
  const { id, definition } = applied;
  const targetState = await targetStateAfterUpgrade(tx, config, applied);
  await changeTargetState(tx, id, (empty) => Object.assign(empty, targetState));

  const old = (definition.kind !== 'keep-alive' && saved) || NEVER_SAVED;
  const jobs = [];
  for (const job of old.jobs) {
    const { id, requesters, startedAt, cancelling } = job;
    const { bills, ...request } = job.request;
    if (bills) request.billList = await saveBillNumbers(tx, bills);
    const rest = { standalone: requesters.length === 0, askedAt: Date.now(), checkpoint: checkpointFrom(job) };
    jobs.push({ id, request, requesters, startedAt, cancelling, ...rest });
  }
  return {
    ...{ version: 2, strategy: definition.name, jobs, owed: [], ignoredSignals: [] },
    pauses: saved?.paused ? [saved.paused] : [],
    parked: old.parked.map((job) => ({
      id: job.id,
      request: job.request,
      parkedAt: job.parkedAt,
      checkpoint: checkpointFrom(job),
    })),
    failures: failuresFrom(definition, old),
  };
}

/** A backfill and a reload keep what they have loaded in their first step. */
function checkpointFrom({ request, checkpoint: old }: OldJob): Checkpoint2 | undefined {
  if (!old || old.step > 0 || (request.kind !== 'backfill' && old.pass !== 'reload')) return undefined;
  const { revision, round, batches, counts, notes, scan } = old;
  // How far Kingdee's clock was ahead is not known. A wrong guess only makes the catch-up read more.
  const clockAt = (at?: number): Clock | undefined => (at === undefined ? undefined : { at, ahead: 0 });
  const checkpoint = { revision, step: 0, round, batches, counts, notes, done: [] };
  if (old.pass === 'load' || old.pass === 'reload')
    return { ...checkpoint, pass: { title: 'load' }, scan: scan && { ...scan, clock: clockAt(scan.startedAt) } };
  return {
    ...checkpoint,
    done: [{ title: 'load', step: 0, round, result: { window: {}, clock: clockAt(old.since) } }],
  };
}

function failuresFrom({ name, schedules }: Strategy, { failures, lastVerification }: OldState): Failure[] {
  const days = schedules.find((schedule) => schedule.days)?.days ?? 1;
  const converted = Object.entries(failures).map(([scope, { fault, at }]): Failure => {
    const request: JobRequest =
      scope === 'reconcile-recent' ? { kind: 'reconcile', days } : { kind: scope as JobRequest['kind'] };
    return { request, fault: { kind: fault.kind, message: fault.message }, at };
  });
  if (lastVerification?.outcome !== 'differs' || failures.reconcile) return converted;
  // Which bills differed was not kept, so only a reconcile of them all can show that none does.
  const reason = ofJobs.differedBeforeUpgrade;
  const message = `${lastVerification.summary} Run: kdflow reconcile ${name}`;
  return [
    ...converted,
    { request: { kind: 'reconcile' }, fault: { kind: 'BadData', message, reason }, at: lastVerification.at },
  ];
}

/** 0.1.0 worked a ledger's name out from the names of the strategy, the step and the column. */
function oldPlaces(config: Config, { id, definition }: AppliedStrategy): Place[] | undefined {
  if (definition.kind !== 'writeback') return undefined;
  const renamed = config.strategies[definition.name];
  const to = renamed?.kind === 'writeback' ? renamed.to : definition.to;
  const connection = config.connections[to] as SqlServerConnection | undefined;
  if (connection?.type !== 'sqlserver') return undefined;
  return definition.steps.map((step) => {
    const names = [connection.database, step.table, step.keyColumn, step.column].map((name) =>
      name.replace(/[[\]]/g, '').toLowerCase(),
    );
    const place = createHash('sha256')
      .update(JSON.stringify([id, step.name, names]))
      .digest('hex')
      .slice(0, 24);
    return { step: step.name, column: columnOf(config, { ...definition, to }, step), place };
  });
}
