import { getExternalWorkflowHandle, log, setDefaultSignalHandler, setHandler } from '@temporalio/workflow';
import { cancelSignal, DESCRIPTIONS, pauseSignal, replaySignal, resumeSignal } from './messages.js';

/**
 * People signal whichever workflow they have open, and mean the strategy. This passes their signals to its owner,
 * misspelt ones too, so that the status shows those.
 */
export function forwardSignals(owner: () => Promise<string>): void {
  async function forward(name: string, input: unknown): Promise<void> {
    try {
      await getExternalWorkflowHandle(await owner()).signal(name, input);
    } catch (error) {
      log.warn('Could not pass a signal on to the strategy', { signal: name, error: String(error) });
    }
  }
  for (const signal of [pauseSignal, resumeSignal, replaySignal, cancelSignal]) {
    const description = DESCRIPTIONS[signal.name as keyof typeof DESCRIPTIONS];
    setHandler(signal, (input) => forward(signal.name, input), { description });
  }
  setDefaultSignalHandler((name, input) => (name.startsWith('kdflow.') ? undefined : forward(name, input)));
}
