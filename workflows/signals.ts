import {
  getExternalWorkflowHandle,
  defineSignal,
  log,
  setDefaultSignalHandler,
  setHandler,
} from '@temporalio/workflow';
import { DESCRIPTIONS, SIGNALS_FOR_PEOPLE } from './messages.js';

/** Anyone can send any signal with any input, so each handler checks its own. */
export type SignalHandlers = Record<string, (input: never) => void | Promise<void>>;
type Otherwise = (name: string, input: unknown) => void | Promise<void>;

/** The default handler is set first, because it alone receives the signals that were waiting in the order they were sent. */
export function onSignals(handlers: SignalHandlers, otherwise: Otherwise): void {
  const dispatch: Otherwise = (name, input) =>
    Object.hasOwn(handlers, name) ? handlers[name]!(input as never) : otherwise(name, input);
  setDefaultSignalHandler(dispatch);
  for (const name of new Set([...SIGNALS_FOR_PEOPLE, ...Object.keys(handlers)])) {
    const description = DESCRIPTIONS[name] ?? 'Sent by kdflow itself';
    setHandler(defineSignal<[unknown?]>(name), (input) => dispatch(name, input), { description });
  }
}

/**
 * People signal whichever workflow they have open, and mean the strategy. This passes their signals to its owner,
 * misspelt ones too, so that the status shows those.
 */
export function forwardTo(owner: () => Promise<string>): Otherwise {
  return async (name, input) => {
    try {
      await getExternalWorkflowHandle(await owner()).signal(name, input);
    } catch (error) {
      log.warn('Could not pass a signal on to the strategy', { signal: name, error: String(error) });
    }
  };
}
