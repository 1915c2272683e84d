// The Markdown that the Temporal UI shows as a workflow's current details.
import type { News } from './messages.js';
import { describeProgress, type JobStatus, type Progress, type StrategyStatus } from './status.js';

/**
 * Keeps words from Kingdee, a database or a person from turning into links, images or markup. It makes a code span,
 * since the UI's Markdown shows most backslash escapes as typed. Not for summaries, which timelines show unrendered.
 */
export function plain(text: string): string {
  const longestRun = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  return `${fence} ${text.replace(/\s+/g, ' ').trim()} ${fence}`;
}

const time = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)} UTC`;

export function ownerDetails(status: StrategyStatus): string {
  const { phase, paused, failing, jobs, watermark, lastGoodSync, lastVerification, ignoredSignals } = status;
  const reason = paused?.reason ? `: ${plain(paused.reason)}` : '';
  const lines = [
    `**Phase:** ${phase}`,
    phase === 'new' && `**Next:** start a \`backfill\` workflow with the input \`{"strategy":"${status.strategy}"}\``,
    paused && `**${paused.holding ? 'Paused' : 'Pausing'}** since ${time(paused.since)}${reason}`,
    failing && !jobs.some((job) => job.retrying?.error === failing) && `**Last error:** ${plain(failing)}`,
    ...jobs.flatMap((job) => jobLines(job, paused !== undefined)),
    watermark && `**Watermark:** ${time(watermark)}`,
    lastGoodSync && `**Last good sync:** ${time(lastGoodSync)}`,
    lastVerification && `**Last compared:** ${time(lastVerification.at)}. ${lastVerification.summary}`,
    ...ignoredSignals.map(({ at, message }) => `**Ignored a signal** at ${time(at)}: ${plain(message)}`),
  ];
  return lines.flatMap((line) => (line ? `- ${line}` : [])).join('\n');
}

function jobLines({ kind, state, progress, retrying }: JobStatus, paused: boolean): (string | false | undefined)[] {
  const shownState = paused && (state === 'queued' || state === 'retrying') ? 'waiting for `resume`' : state;
  const backingOff = retrying && retrying.attempts > 0 && !paused;
  return [
    `**Job:** ${kind}, ${shownState}${progress ? `: ${describeProgress(progress)}` : ''}`,
    backingOff && `**Retrying** since ${time(retrying.since)}, next at ${time(retrying.nextAttempt).slice(11)}`,
    retrying && `**${retrying.attempts > 0 ? 'Last error' : 'Held up'}:** ${plain(retrying.error)}`,
  ];
}

const ENDINGS = { done: 'is done', failed: 'failed', cancelled: 'ended early', skipped: 'was skipped' };

export function requesterDetails({ status, result }: News): string {
  if (!result) return ownerDetails(status);
  const summary = result.outcome === 'failed' ? plain(result.summary) : result.summary;
  return [`**The ${result.kind} ${ENDINGS[result.outcome]}:** ${summary}`, ...result.notes.map(plain)]
    .map((l) => `- ${l}`)
    .join('\n');
}

export function sliceDetails(progress: Progress): string {
  return `- **Progress:** ${describeProgress(progress)}`;
}
