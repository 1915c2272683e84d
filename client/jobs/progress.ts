// What a command shows of its jobs while they run.
import { describeProgress } from '../../activities/contract/owner.js';
import { listed } from '../../activities/contract/words.js';
import type { ProgressDisplay } from '../progress.js';
import { screenWidth } from '../usage.js';
import type { Turn } from './turns.js';

const RUNNING_NAMED = 3;

function whyHeld({ news }: Turn): string | undefined {
  const { waiting, job: { retrying } = {} } = news ?? {};
  if (waiting) return `Waiting. ${waiting}`;
  return retrying && `${retrying.attempts > 0 ? 'Retrying' : 'Waiting'}. ${retrying.error}`;
}

function fractionOf({ news, ending }: Turn): number {
  const { rows = 0, expectedRows } = news?.job?.progress ?? {};
  return ending ? 1 : expectedRows ? rows / expectedRows : 0;
}

export function showTurns(display: ProgressDisplay, turns: Turn[]): void {
  if (turns.length > 1) return showSeveral(display, turns);
  const turn = turns[0]!;
  const [held, progress] = [whyHeld(turn), turn.news?.job?.progress];
  if (held) display.tell(held);
  else if (progress)
    display.show(progress.doing, `${turn.strategy.name}: ${describeProgress(progress)}`, fractionOf(turn));
}

/** One line for them all. A failure is told at once, and so is an outage, but only once for all that it holds up. */
function showSeveral(display: ProgressDisplay, all: Turn[]): void {
  const turns = all.filter(({ ending }) => ending?.outcome !== 'skipped');
  const open = turns.filter(({ ending }) => !ending);
  for (const { strategy, ending } of turns)
    if (ending?.outcome === 'failed') display.tell(`${strategy.name} failed. ${ending.summary}`, strategy.name);
  for (const turn of open) {
    const held = whyHeld(turn);
    const waitsForOurs = turn.after.some(({ ending }) => !ending);
    if (held && !waitsForOurs) display.tell(`${turn.strategy.name}: ${held}`, held);
  }
  if (!open.some(({ news }) => news)) return;

  const running = open.filter((turn) => turn.handle && !whyHeld(turn));
  const named = running.slice(0, RUNNING_NAMED).map((turn) => {
    const percent = Math.floor(fractionOf(turn) * 100);
    return `${turn.strategy.name}${percent > 0 ? ` ${percent}%` : ''}`;
  });
  const line = (): string =>
    [
      `${turns.length - open.length} of ${turns.length} ended`,
      running.length < open.length && `${open.length - running.length} waiting`,
      running.length > 0 && `running ${listed(named, running.length)}`,
    ]
      .filter(Boolean)
      .join('; ');
  while (named.length > 1 && line().length > screenWidth()) named.pop();
  const fraction = turns.reduce((sum, turn) => sum + fractionOf(turn), 0) / turns.length;
  display.show('several', line(), fraction);
}
