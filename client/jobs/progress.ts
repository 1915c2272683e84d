// A progress bar on a terminal, and plain lines elsewhere.
import { SingleBar } from 'cli-progress';
import { describeProgress } from '../../activities/contract/owner.js';
import { listed, oneLine } from '../../activities/contract/words.js';
import type { Terminal } from '../terminal.js';
import type { Turn } from './turns.js';

export interface ProgressDisplay {
  /** `stage` is what must be printed as soon as it changes. */
  show(stage: string, text: string, fraction: number): void;
  /** A line that stays. With `about`, only the first about that is printed; without, it is not repeated in a row. */
  tell(text: string, about?: string): void;
  stop(): void;
}

const LINE_EVERY = 5000;
const BAR_WIDTH = 24;
const RUNNING_NAMED = 3;

/** None at 0, which is also what a pass of unknown length reports. */
const barFor = (fraction: number): string =>
  fraction > 0 ? `${'█'.repeat(Math.round(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, '░')} ` : '';

export function progressDisplay(terminal: Terminal): ProgressDisplay {
  const { stderr } = terminal.streams;
  const bar = stderr.isTTY
    ? new SingleBar({
        stream: stderr,
        format: (_options, { progress }, { text }: { text: string }) => barFor(progress) + text,
        clearOnComplete: true,
        linewrap: true,
      })
    : undefined;
  const told = new Set<string>();
  let last = { stage: '', text: '', at: 0 };
  let drawn = false;

  function stop(): void {
    if (drawn) bar?.stop();
    drawn = false;
  }

  return {
    stop,
    tell(text, about) {
      if (about ? told.has(about) : text === last.text) return;
      if (about) told.add(about);
      else last = { stage: '', text, at: Date.now() };
      stop();
      terminal.say(oneLine(text));
    },
    show(stage, text, fraction) {
      if (bar) {
        const payload = { text: oneLine(text, Math.max((stderr as NodeJS.WriteStream).columns - BAR_WIDTH - 2, 20)) };
        if (drawn) bar.update(fraction, payload);
        else bar.start(1, fraction, payload);
        drawn = true;
        last = { stage, text, at: Date.now() };
      } else if (stage !== last.stage || (text !== last.text && Date.now() - last.at >= LINE_EVERY)) {
        terminal.say(text);
        last = { stage, text, at: Date.now() };
      }
    },
  };
}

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
  const parts = [
    `${turns.length - open.length} of ${turns.length} ended`,
    running.length < open.length && `${open.length - running.length} waiting`,
    running.length > 0 && `running ${listed(named, running.length)}`,
  ];
  const fraction = turns.reduce((sum, turn) => sum + fractionOf(turn), 0) / turns.length;
  display.show('several', parts.filter(Boolean).join('; '), fraction);
}
