// A progress bar on a terminal, and plain lines elsewhere.
import { SingleBar } from 'cli-progress';
import { oneLine } from '../activities/contract/words.js';
import type { Terminal } from './terminal.js';

export interface ProgressDisplay {
  /** `stage` is what must be printed as soon as it changes. */
  show(stage: string, text: string, fraction: number): void;
  /** A line that stays. With `about`, only the first about that is printed; without, it is not repeated in a row. */
  tell(text: string, about?: string): void;
  stop(): void;
}

const LINE_EVERY = 5000;
const BAR_WIDTH = 24;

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
