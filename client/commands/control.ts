// pause, resume and cancel.
import { iso } from '../../activities/contract/owner.js';
import { zoneOf } from '../../activities/contract/times.js';
import { readPauseEnd } from '../../activities/owner/pause-end.js';
import type { Fault } from '../../activities/runtime/fault.js';
import type { SignalForPeople } from '../../workflows/messages.js';
import { chooseStrategies, takingStrategies } from '../choose.js';
import { appliedStrategy } from '../hub-lookups.js';
import { examples, EXIT, userName, type DefineCommand, type Invocation } from '../invocation.js';
import { signalOwners } from '../signal-owners.js';
import { hanging } from '../table.js';

interface Options {
  all?: boolean;
  reason?: string;
  until?: string;
  by?: string;
  force?: boolean;
}

export const pauseCommand: DefineCommand = (command, invocation) => {
  takingStrategies(command)
    .option('--reason <text>', 'shown in the status. Pauses with different reasons nest')
    .option(
      '--until <time>',
      "resume by itself then: 18:00 or 2026-03-01 08:00 in Kingdee's zone, or a length such as 2h",
    )
    .option('--by <name>', 'who asks, for the status; by default, your user name')
    .addHelpText(
      'after',
      examples('kdflow pause transfer-out --reason "month-end close"', 'kdflow pause --all --until 18:00'),
    )
    .action((typed: string[], options: Options) => send(invocation, 'pause', typed, { by: userName(), ...options }));
};

export const resumeCommand: DefineCommand = (command, invocation) => {
  takingStrategies(command, 'lift the latest pause --all from every strategy, and leave their own pauses')
    .option('--reason <text>', 'lift the pause that has this reason')
    .option('--force', 'lift every pause')
    .addHelpText('after', examples('kdflow resume transfer-out', 'kdflow resume --all', 'kdflow resume --all --force'))
    .action((typed: string[], options: Options) => send(invocation, 'resume', typed, options));
};

export const cancelCommand: DefineCommand = (command, invocation) => {
  takingStrategies(command)
    .addHelpText('after', examples('kdflow cancel transfer-out', 'kdflow cancel transfer-out transfer-in'))
    .action((typed: string[], options: Options) => send(invocation, 'cancel', typed, options));
};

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
