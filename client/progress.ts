// A progress bar on a terminal, and plain lines elsewhere.
import { SingleBar } from 'cli-progress';
import { oneLine, type Terminal } from './terminal.js';

export interface ProgressDisplay {
  /** `stage` is what must be printed as soon as it changes. */
  show(stage: string, text: string, fraction?: number): void;
  stop(): void;
}

const LINE_EVERY = 5000;

export function progressDisplay(terminal: Terminal): ProgressDisplay {
  const { stderr } = terminal.streams;
  const bar = stderr.isTTY
    ? new SingleBar({
        stream: stderr,
        format: '{bar} {text}',
        barsize: 24,
        barCompleteChar: '█',
        barIncompleteChar: '░',
        clearOnComplete: true,
        linewrap: true,
      })
    : undefined;
  let last = { stage: '', at: 0 };
  let drawn = false;

  function stop(): void {
    if (drawn) bar?.stop();
    drawn = false;
  }

  return {
    stop,
    show(stage, text, fraction) {
      if (bar && fraction !== undefined) {
        const payload = { text: oneLine(text, Math.max((stderr as NodeJS.WriteStream).columns - 26, 20)) };
        if (drawn) bar.update(fraction, payload);
        else bar.start(1, fraction, payload);
        drawn = true;
        last = { stage, at: Date.now() };
      } else if (stage !== last.stage || (fraction !== undefined && Date.now() - last.at >= LINE_EVERY)) {
        stop();
        terminal.say(text);
        last = { stage, at: Date.now() };
      }
    },
  };
}
