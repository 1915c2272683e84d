// pause, resume and cancel.
import { iso } from '../../activities/contract/owner.js';
import { zoneOf } from '../../activities/contract/times.js';
import { readPauseEnd } from '../../activities/owner/pause-end.js';
import type { Fault } from '../../activities/runtime/fault.js';
import type { SignalForPeople } from '../../workflows/messages.js';
import { chooseStrategies } from '../choose.js';
import { appliedStrategy } from '../hub-lookups.js';
import { EXIT, userName, type Invocation } from '../invocation.js';
import { signalOwners } from '../signal-owners.js';
import { hanging } from '../table.js';

interface Options {
  all?: boolean;
  reason?: string;
  until?: string;
  by?: string;
  force?: boolean;
}

export function pauseCommand(invocation: Invocation, typed: string[], options: Options): Promise<void> {
  return send(invocation, 'pause', typed, { by: userName(), ...options });
}

export function resumeCommand(invocation: Invocation, typed: string[], options: Options): Promise<void> {
  return send(invocation, 'resume', typed, options);
}

export function cancelCommand(invocation: Invocation, typed: string[], options: Options): Promise<void> {
  return send(invocation, 'cancel', typed, options);
}

async function send(invocation: Invocation, signal: SignalForPeople, typed: string[], options: Options) {
  const config = invocation.config();
  const { strategies } = chooseStrategies(config, typed, options);
  const names = strategies.map(({ name }) => name);
  // Settled here, so that "2h" does not count from when a worker takes the signal.
  const until =
    options.until === undefined ? undefined : iso(readPauseEnd(options.until, zoneOf(config, strategies)).at);
  // A pause must work when the hub is away.
  const tolerate = (error: Fault): void => {
    if (!error.transient) throw error;
  };
  await Promise.all(names.map((name) => appliedStrategy(invocation, name).catch(tolerate)));

  const input = signal === 'cancel' ? {} : { ...options, ...(until && { until }) };
  for (const { text, refused } of await signalOwners(invocation, signal, names, input)) {
    invocation.terminal.print(hanging('', text));
    // Having nothing to cancel is no failure.
    if (refused && signal !== 'cancel') invocation.exitCode = EXIT.failed;
  }
}
