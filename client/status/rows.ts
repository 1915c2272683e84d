// The status table's row for a strategy.
import type { StrategyOverview } from '../../activities/admin/overview.js';
import { holds, jobKinds, jobStates, phases, progress } from '../../activities/contract/catalogue/jobs.js';
import { states, status } from '../../activities/contract/catalogue/status.js';
import { phrases, type Text } from '../../activities/contract/catalogue/text.js';
import { outcomes } from '../../activities/contract/catalogue/verdicts.js';
import type { JobStatus } from '../../activities/contract/owner.js';
import { grouped, oneLine } from '../../activities/contract/words.js';
import type { Language } from '../../strategies/settings.js';

export interface View {
  language: Language;
  now: number;
  time(iso: string): string;
}

const count = (number?: number): string => (number === undefined ? '-' : grouped(number));

export const isInPart = ({ lastVerification: verdict }: StrategyOverview): boolean =>
  verdict?.outcome === 'equal' && !verdict.whole;

export function rowFor(overview: StrategyOverview, view: View): string[] {
  const { strategy, phase, lastGoodSync, rows, rowsEstimated, openDeadLetters, lastVerification: verdict } = overview;
  const { language, now } = view;
  if (phase === 'unknown') return [strategy, phases.unknown[language], '-', '-', '-', '-', ''];
  const inPart = isInPart(overview) ? '*' : '';
  return [
    strategy,
    stateOf(overview)[language],
    (lastGoodSync ? status.ago(now - Date.parse(lastGoodSync)) : status.never)[language],
    (rowsEstimated ? '~' : '') + count(rows),
    count(openDeadLetters),
    verdict ? status.verdict(outcomes[verdict.outcome], inPart, now - Date.parse(verdict.at))[language] : '-',
    nowDoing(overview, view),
  ];
}

function stateOf({ paused, failing, problemDetails, phase }: StrategyOverview): Text {
  if (paused) return paused.holding ? states.paused : states.pausing;
  if (failing) return states.failing;
  return problemDetails.some(({ kind }) => kind === 'stale') ? states.stale : phases[phase];
}

function nowDoing(overview: StrategyOverview, view: View): string {
  const { paused, jobs, schedulePaused, acceptedDeadLetters } = overview;
  const { language } = view;
  const pause =
    paused &&
    phrases(states.paused, paused.until && status.until(view.time(paused.until)), paused.by && status.by(paused.by));
  // The quiet hours hold every strategy of a connection, and are said once for all of them.
  const shown = paused ? [] : jobs.filter(({ held, kind }) => held?.why !== 'quiet' || kind !== 'sync');
  const notable = shown.filter(({ retrying }, index) => retrying || index === 0).slice(0, 3);
  return [
    pause && pause[language] + (paused.reason ? status.colon[language] + paused.reason : ''),
    ...notable.map((job) => jobKinds[job.kind][language] + status.colon[language] + stateOfJob(job, overview, view)),
    schedulePaused && status.schedulePaused[language],
    acceptedDeadLetters && status.accepted(acceptedDeadLetters)[language],
  ]
    .filter(Boolean)
    .join('; ');
}

function stateOfJob(job: JobStatus, { failing }: StrategyOverview, view: View): string {
  const { state, retrying, held } = job;
  const { language } = view;
  if (held) return holds[held.why](view.time(held.until))[language];
  if (!retrying) return (job.progress ? progress(job.progress) : jobStates[state])[language];
  const said =
    retrying.attempts > 0
      ? phrases(jobStates.retrying, status.nextAttempt(view.time(retrying.nextAttempt)))
      : status.waiting;
  // Once it is a problem, the error is under the table.
  return said[language] + (retrying.error === failing ? '' : ` (${oneLine(retrying.error, 160)})`);
}
