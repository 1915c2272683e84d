// The passes, and the short runs of passes, that several jobs have.
import type { Clock } from '../../activities/contract/jobs.js';
import type { PassResult } from '../../activities/contract/passes.js';
import type { Job, JobPass, Step } from './job.js';

/** Writes every bill that was asked for, and suspects those that only the target has. */
export const loadAll: JobPass = {
  title: 'load',
  select: 'requested',
  write: 'write',
  checks: ['requireRows', 'seeFields', 'suspectUnmatched'],
};

export const compare: JobPass = {
  title: 'compare',
  select: 'requested',
  write: 'compare',
  checks: ['requireRows', 'seeFields', 'suspectUnmatched', 'suspectOverlooked'],
  newLists: true,
};

/** These two change nothing: what differs at first sight is read again by id before it is reported. */
export const look: JobPass = { ...compare, checks: ['seeRows', 'seeFields', 'suspectUnmatched', 'suspectOverlooked'] };
export const confirm: JobPass = { title: 'confirm', select: 'suspects', write: 'report' };

const changes: JobPass = {
  title: 'catch up',
  select: 'changes',
  write: 'write',
  checks: ['seeFields', 'checkClock', 'suspectRetries'],
};

/** Writes what has changed, and again from earlier if Kingdee's clock turns out to have been put back. */
export async function catchUp(
  step: Step,
  since: Clock | undefined,
  andThen: Pick<JobPass, 'checks' | 'window'>,
): Promise<PassResult> {
  const read = await step.pass({ ...changes, ...andThen, since, checks: [...changes.checks!, ...andThen.checks!] });
  return read.againSince === undefined ? read : catchUp(step, read.againSince ?? undefined, andThen);
}

/** Which bills the job has read. */
type Reach = 'all' | 'some';

/** Reads the suspects again by id and puts them right, then takes what should go past the guard. */
export async function repair(job: Job, step: Step, found: PassResult, reach: Reach): Promise<PassResult> {
  const repaired = await repairSuspects(step, found);
  await findRestOfLoss(job, step, repaired, reach);
  await removeBehindGuard(step, repaired);
  return repaired;
}

export async function repairSuspects({ pass }: Step, found: PassResult): Promise<PassResult> {
  return found.suspects > 0 ? pass({ title: 'repair', select: 'suspects', write: 'repair' }) : found;
}

export async function removeBehindGuard(step: Step, { removals }: PassResult): Promise<void> {
  if (removals > 0) await step.do('removeBehindGuard');
}

export const countAgain: JobPass = { title: 'count', checks: ['compareCounts'], newLists: true };
const readKeys: JobPass = { title: 'read the keys', select: 'keys', checks: ['suspectVanished'] };

/**
 * What the job found gone may be part of a larger loss, so the counts are searched for the rest, and the guard judges
 * the whole. Only the job's own part is removed. A write-back never reads all bills, only its days and its ledger.
 */
export async function findRestOfLoss(job: Job, step: Step, { removals }: PassResult, reach: Reach): Promise<void> {
  const { request, plan, watermark } = job;
  if (reach === 'all' && !plan.writesBack) return;
  if (removals === 0 || !plan.incremental || !watermark || request.allowDeletes) return;
  const { scan } = await step.pass({ title: 'count', checks: ['compareCounts'], since: watermark });
  if (!scan) return;
  await step.pass({ ...readKeys, keyScan: scan });
  await step.pass({ title: 'read the bills', select: 'suspects', write: 'findLosses' });
}

/** On a source so busy that the counts never settle, the next sync goes on. */
const MOST_COUNTS = 7;

/** `since` is when changes were last read. Returns whether the last count found as many lines on both sides. */
export async function repairUntilCountsAgree(step: Step, first: PassResult, since?: Clock): Promise<boolean> {
  for (let [counted, counts] = [first, 1]; ; counts++) {
    const { scan, provisional, agrees = false } = counted;
    const read = scan ? await step.pass({ ...readKeys, keyScan: scan }) : counted;
    await removeBehindGuard(step, await repairSuspects(step, read));
    if (!(scan || provisional) || scan?.last || counts === MOST_COUNTS) return agrees;
    counted = await step.pass({ ...countAgain, since, keyScan: { ...scan, found: read.suspects > 0 } });
  }
}

/** No change since the first of these readings has an earlier stamp, even if Kingdee's clock was put back between them. */
export function earliest(clocks: (Clock | undefined)[]): Clock | undefined {
  const readings = clocks.filter((clock) => clock !== undefined);
  if (readings.length === 0) return undefined;
  const inHub = Math.min(...readings.map(({ at, ahead }) => at - ahead));
  const ahead = Math.min(...readings.map(({ ahead }) => ahead));
  return { at: inHub + ahead, ahead };
}
