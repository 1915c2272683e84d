// Puts what the judge of health has found into one word and one colour.
import type { Overview, StrategyOverview } from '../../activities/admin/overview.js';
import type { Text } from '../../activities/contract/catalogue/text.js';
import { isFailing, type Problem } from '../../activities/contract/health.js';
import { states } from './words/health.js';

/** Gravest first. */
export const TONES = ['bad', 'warn', 'busy', 'idle', 'good'] as const;
export type Tone = (typeof TONES)[number];

export function toneOf(problem: Problem): Tone {
  if (problem.key === 'backfilling') return 'busy';
  return isFailing(problem) || problem.kind === 'stale' ? 'bad' : 'warn';
}

/** The hub then has only what was true before. Jobs do not need the webhook. */
export const isAnythingAway = ({ problemDetails }: Overview): boolean =>
  problemDetails.some(({ key }) => key !== 'webhookFails');

export function healthOf(overview: Overview, seen: StrategyOverview): { tone: Tone; label: Text } {
  const { phase, paused, jobs, problemDetails, pausedSchedules = [] } = seen;
  const [problem] = problemDetails.toSorted((a, b) => TONES.indexOf(toneOf(a)) - TONES.indexOf(toneOf(b)));
  if (phase === 'unknown') return { tone: 'idle', label: states.unknown };
  if (problem && problem.key !== 'backfilling') return { tone: toneOf(problem), label: states[problem.kind] };
  if (paused) return { tone: 'idle', label: paused.holding ? states.paused : states.pausing };
  if (isAnythingAway(overview)) return { tone: 'idle', label: states.unknown };
  if (jobs.some(({ retrying }) => retrying?.attempts)) return { tone: 'warn', label: states.retrying };
  if (pausedSchedules.length > 0) return { tone: 'warn', label: states.schedulePaused };
  if (phase === 'new' && jobs.length === 0) return { tone: 'idle', label: states['never-loaded'] };
  return phase === 'live' ? { tone: 'good', label: states.healthy } : { tone: 'busy', label: states.loading };
}
