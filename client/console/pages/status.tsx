// How one strategy is doing, for the overview and for its own page.
import type { VNode } from 'preact';
import type { StrategyOverview } from '../../../activities/admin/overview.js';
import { explainFault } from '../../../activities/contract/catalogue/faults.js';
import { holds, jobKinds, jobStates, progress } from '../../../activities/contract/catalogue/jobs.js';
import { explain } from '../../../activities/contract/catalogue/problems.js';
import { phrases, sentences, type Explanation, type Text } from '../../../activities/contract/catalogue/text.js';
import { outcomes } from '../../../activities/contract/catalogue/verdicts.js';
import type { Problem } from '../../../activities/contract/health.js';
import { faultBeingRetried, type ShownPause } from '../../../activities/contract/owner.js';
import type { Verdict } from '../../../activities/contract/verdict.js';
import { withLabels } from '../../../activities/display/columns.js';
import type { Strategy } from '../../../strategies/model.js';
import { healthOf, isAnythingAway, toneOf, type Tone } from '../health.js';
import { paths, useVisit } from '../visit.js';
import { ops } from '../words/actions.js';
import { status } from '../words/health.js';
import { tableOf } from './cells.js';
import { Act, Ago, Badge, Explained, Notice, Value } from './parts.js';

interface Seen {
  seen: StrategyOverview;
}

export const VERDICT_TONES: Record<Verdict['outcome'], Tone> = { equal: 'good', differs: 'bad', unproven: 'warn' };

export const Health = ({ seen }: Seen): VNode => <Badge {...healthOf(useVisit().overview!, seen)} />;

export const hasVerdicts = ({ kind }: Strategy): boolean => kind !== 'push' && kind !== 'keep-alive';

export function LastVerdict({ seen: { lastVerification: verdict } }: Seen): VNode {
  const { t } = useVisit();
  if (!verdict) return <span class="muted">{t(status.notCompared)}</span>;
  const { outcome, whole, at, mended } = verdict;
  return (
    <>
      <span class={`toned ${mended ? 'idle' : VERDICT_TONES[outcome]}`}>
        {t(phrases(outcomes[outcome], outcome === 'equal' && !whole && status.inPart, mended && ops.mended))}
      </span>{' '}
      <span class="aside">
        <Ago at={at} />
      </span>
    </>
  );
}

export function Now({ seen: { strategy, jobs, paused, quietUntil } }: Seen): VNode {
  const { t, time, overview } = useVisit();
  const job = jobs.find(({ retrying }) => retrying?.attempts) ?? jobs[0];
  if (!job) return <span class="muted">{t(quietUntil ? status.quietUntil(time(quietUntil)) : status.idle)}</span>;
  const { id, kind, state, held, retrying, progress: done } = job;
  const stands = paused?.holding || isAnythingAway(overview!) || retrying?.attempts === 0;
  const detail = held
    ? holds[held.why](time(held.until))
    : retrying?.attempts
      ? status.nextTry(time(retrying.nextAttempt))
      : done && progress(stands ? { ...done, rowsPerSecond: 0, secondsLeft: 0 } : done);
  return (
    <>
      <a href={paths.strategy(strategy, `/jobs/${id}`)}>{t(jobKinds[kind])}</a> ·{' '}
      {t(stands || held ? status.waiting : jobStates[state])}
      {done?.expectedRows ? (
        <progress value={done.rows} max={done.expectedRows} aria-label={t(jobKinds[kind])} />
      ) : null}
      {detail && <small>{t(detail)}</small>}
      {jobs.length > 1 && <small>{t(status.moreJobs(jobs.length - 1))}</small>}
    </>
  );
}

function linkFor(strategy: string, problem: Problem): string | undefined {
  if (problem.kind === 'closed-month') return `/months/${strategy}`;
  if (problem.kind === 'dead-letters') return paths.strategy(strategy, '#letters');
  return problem.kind === 'differs' ? paths.strategy(strategy, '#differences') : undefined;
}

/** A job that waits for something other than a time, or has failed too seldom to be a problem. */
const setbacksOf = ({ jobs, problemDetails }: StrategyOverview) =>
  jobs
    .flatMap(({ retrying, held }) =>
      retrying && !held && problemDetails.every(({ message }) => message !== retrying.error) ? retrying : [],
    )
    .slice(0, 1);

export const hasTroubles = (seen: StrategyOverview): boolean =>
  Boolean(seen.paused || seen.problemDetails.length || seen.pausedSchedules?.length || setbacksOf(seen).length);

/** Each with a button of its own, so that nobody lifts another's unawares. */
function Pauses({ strategy, paused }: { strategy: string; paused: NonNullable<StrategyOverview['paused']> }): VNode {
  const { time } = useVisit();
  const each: (Partial<ShownPause> & { since: string })[] = paused.each ?? [paused];
  const isAlone = each.length === 1;
  const ending = (until?: string): Text =>
    until ? (isAlone ? status.pausedUntil : ops.endsAt)(time(until)) : status.pausedUntilResumed;
  const notices = each.map(({ id, since, by, until, reason }) => (
    <Notice tone="idle" title={sentences(status.pausedSince(time(since), by), ending(until))}>
      {reason && (
        <p>
          <Value of={reason} />
        </p>
      )}
      <Act kind="resume" strategy={strategy} fields={{ pause: id, reason }} label={isAlone ? ops.lift : ops.liftOne} />
    </Notice>
  ));
  return <>{notices}</>;
}

/** What is wrong, with what to do about it. */
export function Troubles({ seen }: Seen): VNode {
  const { t, config } = useVisit();
  const { strategy, paused, problemDetails, pausedSchedules = [] } = seen;
  // A remedy may name a key of the config, which must stay as it is.
  const labelled = (said: Explanation): Explanation => ({
    ...said,
    what: withLabels(tableOf(config.strategies[strategy]), said.what),
  });
  return (
    <div class="stack">
      {paused && <Pauses strategy={strategy} paused={paused} />}
      {problemDetails.map((problem) => (
        <Explained tone={toneOf(problem)} said={labelled(explain(problem))} link={linkFor(strategy, problem)} />
      ))}
      {setbacksOf(seen).map((retrying) => (
        <Explained tone={retrying.attempts ? 'warn' : 'idle'} said={explainFault(faultBeingRetried(retrying))} />
      ))}
      {pausedSchedules.length > 0 && <p class="notice warn">{t(status.schedulesPaused(pausedSchedules))}</p>}
    </div>
  );
}
