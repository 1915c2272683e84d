// From version 2 of the owner's state, which 0.2.0 saved.
import type { Counts } from '../../../contract/counts.js';
import type { FaultFields, FaultReport } from '../../../contract/faults.js';
import type { Clock, JobRequest } from '../../../contract/jobs.js';
import { newCheckpoint, type Checkpoint, type Load, type ScanProgress } from '../../../contract/passes.js';
import type { Window } from '../../../contract/ranges.js';

/** Only what is converted. The rest of the state, and of each job, is kept as it is. */
export interface State2 {
  jobs: Job2[];
  parked: Job2[];
  failures: { fault: FaultReport }[];
}

interface Job2 {
  id: string;
  request: JobRequest;
  checkpoint?: Checkpoint2;
}

export interface Checkpoint2 {
  revision: string;
  done: { title: string; step: number; round: number; result: { window: Window; clock?: Clock } }[];
  step: number;
  round: number;
  pass?: { title: string };
  scan?: ScanProgress;
  batches: number;
  counts: Counts;
  notes: string[];
}

/** The passes of every job have changed. A backfill and a reload keep what they have loaded, and the others start again. */
export function fromVersion2(old: State2): object {
  for (const job of [...old.jobs, ...old.parked])
    Object.assign(job, { checkpoint: checkpointFrom(job), backOff: undefined });
  for (const { fault } of old.failures) Object.assign(fault, fieldsIn(fault.message));
  return { ...old, version: 3, running: undefined, parked: old.parked.filter(({ checkpoint }) => checkpoint) };
}

const OPENINGS = {
  Connection: 'kingdee',
  MySQL: 'hub',
  'SQL Server': 'sqlserver',
  'The receiver': 'receiver',
} as const;

/** 0.2.0 had these only in a fault's words. */
function fieldsIn(message: string): FaultFields {
  const [, opening, name, refusal] =
    /^(Connection|MySQL|SQL Server|The receiver) "([^"]+)"(: Kingdee refused the login)?/.exec(message) ?? [];
  if (name === undefined) return {};
  return {
    system: { type: OPENINGS[opening as keyof typeof OPENINGS], name },
    symptom: refusal ? 'login-refused' : undefined,
  };
}

function checkpointFrom({ request, checkpoint: old }: Job2): Checkpoint | undefined {
  if (!old || !(request.kind === 'backfill' || request.reload)) return undefined;
  const { revision, done, batches, counts, notes } = old;
  // A load that is over has no ranges left to read.
  const over = { ranges: [], rows: counts.read ?? 0, batchRows: 1, elapsed: 0 };
  const loads: Load[] = done
    .filter(({ title }) => title === 'load')
    .map(({ step, round, result: { window, clock } }) => ({ step, round, scan: { ...over, window, clock } }));
  if (old.pass?.title === 'load' && old.scan) loads.push({ step: old.step, round: old.round, scan: old.scan });
  if (loads.length === 0) return undefined;
  const fresh = newCheckpoint(revision, undefined, loads.at(-1)!.round + 1);
  return { ...fresh, loads, batches, counts, notes };
}
