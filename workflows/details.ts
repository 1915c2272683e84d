// The Markdown that the Temporal UI shows as a workflow's current details.
import type { StrategyStatus } from '../activities/contract/health.js';
import type { JobKind } from '../activities/contract/jobs.js';
import { describeProgress, type JobStatus, type Progress } from '../activities/contract/owner.js';
import { showZonedTime } from '../activities/contract/times.js';
import { grouped } from '../activities/contract/words.js';
import type { News } from './messages.js';

/**
 * Keeps words from Kingdee, a database or a person from turning into links, images or markup. It makes a code span,
 * since the UI's Markdown shows most backslash escapes as typed. Not for summaries, which timelines show unrendered.
 */
export function plain(text: string): string {
  const longestRun = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  return `${fence} ${text.replace(/\s+/g, ' ').trim()} ${fence}`;
}

type Line = string | false | undefined;

const list = (lines: Line[]): string => lines.flatMap((line) => (line ? `- ${line}` : [])).join('\n');

const JOBS_SHOWN = 5;

export function ownerDetails(status: StrategyStatus): string {
  const { phase, paused, failing, jobs, watermark, lastGoodSync, lastVerification, lastReplay } = status;
  const { openDeadLetters, acceptedDeadLetters, timeZone } = status;
  const time = (iso: string): string => showZonedTime(iso, timeZone);
  const reason = paused?.reason ? `: ${plain(paused.reason)}` : '';
  const until = paused?.until ? `, until ${time(paused.until)}` : '';
  const by = paused?.by ? `, by ${plain(paused.by)}` : '';
  return list([
    `**Phase:** ${phase}${failing ? ', failing' : ''}`,
    phase === 'new' && `**Next:** start a \`backfill\` workflow with the input \`{"strategy":"${status.strategy}"}\``,
    paused && `**${paused.holding ? 'Paused' : 'Pausing'}** since ${time(paused.since)}${until}${by}${reason}`,
    ...status.problems.map((problem) => `**Problem:** ${plain(problem)}`),
    ...status.remarks.map(({ en }) => plain(en)),
    status.pausedSchedules.length > 0 && `**Paused schedules:** ${status.pausedSchedules.join(', ')}`,
    ...jobs.slice(0, JOBS_SHOWN).flatMap((job) => jobLines(job, timeZone, paused && 'waiting for `resume`', failing)),
    jobs.length > JOBS_SHOWN && `**More jobs:** ${jobs.length - JOBS_SHOWN}`,
    openDeadLetters > 0 &&
      `**Open dead letters:** ${grouped(openDeadLetters)}, ${grouped(acceptedDeadLetters)} accepted`,
    watermark && `**Watermark:** ${time(watermark)}`,
    lastGoodSync && `**Last good sync:** ${time(lastGoodSync)}`,
    lastVerification && `**Last compared:** ${time(lastVerification.at)}. ${plain(lastVerification.summary)}`,
    lastReplay && `**Last replay:** ${time(lastReplay.at)}. ${plain(lastReplay.summary)}`,
    ...status.ignoredSignals.map(({ at, message }) => `**Ignored a signal** at ${time(at)}: ${plain(message)}`),
  ]);
}

/** `paused` stands in for the state of a job that is not running. An error that is `shown` already is left out. */
function jobLines(
  { kind, state, progress, retrying, held }: JobStatus,
  timeZone: string,
  paused?: string,
  shown?: string,
): Line[] {
  const time = (iso: string): string => showZonedTime(iso, timeZone);
  const waiting = paused ?? (held && `waiting until ${time(held.until)}`);
  const backingOff = retrying && retrying.attempts > 0 && !waiting;
  return [
    `**Job:** ${kind}, ${(state === 'queued' || state === 'retrying') && waiting ? waiting : state}`,
    ...progressLines(progress),
    backingOff && `**Retrying** since ${time(retrying.since)}, next at ${time(retrying.nextAttempt).slice(11)}`,
    retrying &&
      retrying.error !== shown &&
      `**${retrying.attempts > 0 ? 'Last error' : 'Held up'}:** ${plain(retrying.error)}`,
  ];
}

function progressLines(progress?: Progress): Line[] {
  if (!progress) return [];
  return [
    progress.done.length > 0 && `**Done:** ${progress.done.join(', ')}`,
    `**Now:** ${describeProgress(progress)}`,
  ];
}

const ENDINGS = { done: 'is done', failed: 'failed', cancelled: 'was cancelled', skipped: 'was skipped' };

export function requesterDetails(kind: JobKind, { job, waiting, result, timeZone = 'UTC' }: Partial<News>): string {
  if (result)
    return list([`**The ${kind} ${ENDINGS[result.outcome]}:** ${plain(result.summary)}`, ...result.notes.map(plain)]);
  return list([
    ...(job ? jobLines(job, timeZone) : [`**Job:** ${kind}, asked for`]),
    waiting && `**Waiting:** ${plain(waiting)}`,
  ]);
}

export function sliceDetails(progress?: Progress, ending?: string): string {
  return list([ending && `**This slice ${ending}.**`, ...progressLines(progress)]);
}
