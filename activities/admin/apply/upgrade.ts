// Takes what a 0.1.0 owner left in the hub to the present formats. The old owner has been ended by then.
import { createHash } from 'node:crypto';
import type { Config, SqlServerConnection, Strategy } from '../../../strategies/model.js';
import type { Counts } from '../../contract/counts.js';
import type { FaultReport } from '../../contract/faults.js';
import type { Clock, JobRequest, Requester } from '../../contract/jobs.js';
import { newOwnerState, recordOf, type Failure, type OwnerState } from '../../contract/owner.js';
import { newCheckpoint, type Checkpoint, type DonePass, type ScanProgress } from '../../contract/passes.js';
import { saveBillNumbers } from '../../hub/bill-numbers.js';
import { epochLane, raiseEpoch } from '../../hub/epoch.js';
import { readOwnerState, saveOwnerCopy } from '../../hub/owners.js';
import { changeStanding, type Place, type Standing } from '../../hub/standing.js';
import { columnOf, type AppliedStrategy } from '../../hub/strategies.js';
import type { Database, Session, Sql } from '../../mysql/database.js';
import { stepsOf } from '../../systems.js';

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

export async function standingAfterUpgrade(db: Sql, config: Config, applied: AppliedStrategy): Promise<Standing> {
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

/** In one transaction, so an `apply` that is killed has done all of it or none. */
export function upgradeStrategy(db: Database, config: Config, applied: AppliedStrategy): Promise<void> {
  const { id, definition } = applied;
  return epochLane(db, definition.name).transaction(async (tx) => {
    // Should an old worker start an old owner again, that can save nothing, and so can begin no slice.
    await tx.run('UPDATE kdflow_strategy SET owner_saved_at = ? WHERE strategy = ?', [Number.MAX_SAFE_INTEGER, id]);
    await raiseEpoch(tx, id);
    await tx.run('DELETE FROM kdflow_batch_part WHERE strategy = ?', [id]);
    const standing = await standingAfterUpgrade(tx, config, applied);
    const state = await stateFrom(tx, definition, (await readOwnerState<OldState>(tx, id)) ?? NEVER_SAVED);
    await changeStanding(tx, id, (empty) => Object.assign(empty, standing));
    await saveOwnerCopy(tx, id, { state, record: recordOf(state, stepsOf(definition)), runs: [] });
  });
}

async function stateFrom(tx: Session, definition: Strategy, old: OldState): Promise<OwnerState> {
  const state = newOwnerState(definition.name);
  if (old.paused) state.pauses.push(old.paused);
  if (definition.kind === 'keep-alive') return state;

  for (const job of old.jobs) {
    const { id, requesters, startedAt, cancelling } = job;
    const { bills, ...request } = job.request;
    if (bills) request.billList = await saveBillNumbers(tx, bills);
    const rest = { standalone: requesters.length === 0, askedAt: Date.now(), checkpoint: checkpointFrom(job) };
    state.jobs.push({ id, request, requesters, startedAt, cancelling, ...rest });
  }
  for (const { id, request, parkedAt, ...job } of old.parked) {
    if (request.kind === 'backfill')
      state.parked.push({ id, request, parkedAt, checkpoint: checkpointFrom({ ...job, id, request }) });
  }
  state.failures = failuresFrom(definition, old);
  return state;
}

/** A backfill keeps what it has loaded. Any other job starts again, since it now proves more than it did. */
function checkpointFrom({ request, checkpoint: old }: OldJob): Checkpoint | undefined {
  if (!old) return undefined;
  const { revision, round, batches, counts, notes, scan } = old;
  if (request.kind !== 'backfill' || old.step > 0 || old.pass === 'reload') return newCheckpoint('', undefined, round);
  // How far Kingdee's clock was ahead is not known. A wrong guess only makes the catch-up read more.
  const clockAt = (at?: number): Clock | undefined => (at === undefined ? undefined : { at, ahead: 0 });
  const passed = (title: string, readBills: boolean, clock?: Clock): DonePass => {
    return { title, lasting: true, readBills, step: 0, round, result: { window: {}, clock, suspects: 0, removals: 0 } };
  };
  const checkpoint = { ...newCheckpoint(revision, undefined, round), batches, counts, notes };
  checkpoint.done.push(passed('check the target', false));
  checkpoint.pass = { title: 'load', write: 'write' };
  if (old.pass !== 'load') checkpoint.done.push(passed('load', true, clockAt(old.since)));
  else if (scan) checkpoint.scan = { ...scan, clock: clockAt(scan.startedAt) };
  return checkpoint;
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
  const message = `${lastVerification.summary} Run: kdflow reconcile ${name}`;
  return [
    ...converted,
    { request: { kind: 'reconcile' }, fault: { kind: 'BadData', message }, at: lastVerification.at },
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
