// How two requests for a job relate.
import { hasWindow, type JobRequest, type Plan } from './jobs.js';

export function sameSelection(a: JobRequest, b: JobRequest): boolean {
  const keys = [
    'kind',
    'from',
    'to',
    'by',
    'month',
    'days',
    'billList',
    'deadLetters',
    'reload',
    'dryRun',
    'undone',
  ] as const;
  return (
    keys.every((key) => (a[key] || undefined) === (b[key] || undefined)) && String(a.groupBy) === String(b.groupBy)
  );
}

/** Whether the first job's success shows that the second's failure is over. */
export function covers(done: JobRequest, failed: JobRequest): boolean {
  if (done.kind === 'backfill') return true;
  if (done.kind === 'sync' || failed.kind === 'sync') return done.kind === failed.kind;
  if (done.kind !== 'reconcile' || done.dryRun) return false;
  if (!hasWindow(done)) return true;
  if (done.days || !hasWindow(failed)) return (failed.days ?? Infinity) <= (done.days ?? 0);
  // A range of business dates says nothing of a range of change dates.
  if (done.by !== failed.by) return false;
  const startsEarlier = !done.from || (failed.from !== undefined && done.from <= failed.from);
  return startsEarlier && (!done.to || (failed.to !== undefined && done.to >= failed.to));
}

/** Such a reload is no reconcile of the other columns. One that a person's full reconcile has joined reads them all. */
export const readsOnlyNewColumns = ({ reload, now }: JobRequest, { onlyNewColumns }: Plan): boolean =>
  Boolean(reload && !now && onlyNewColumns);

/** A source that is read whole shows what has gone, and a follower has a rule of its own. */
export const skipsCount = ({ light }: JobRequest, { incremental, follows }: Plan): boolean =>
  Boolean(light) && incremental && !follows;

/** A verify, a proof, a replay, an undo and a dry run fail for whoever asked, not for the strategy. */
export const isStrategysOwn = ({ kind, dryRun }: JobRequest): boolean =>
  kind !== 'verify' && kind !== 'prove' && kind !== 'replay' && kind !== 'undo' && !dryRun;

/** Whether it changes nothing in the target, and so may run before the first load. */
export const onlyCompares = ({ kind }: JobRequest): boolean => kind === 'verify';

/** An undo runs during the pause that it brings, so that no sync writes again what it puts back. */
export const stopsForPause = ({ kind }: JobRequest): boolean => kind !== 'undo';
