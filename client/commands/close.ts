// close, acknowledge and reopen: each is signed.
import type { Command } from 'commander';
import {
  acknowledgeChanges,
  closeMonth,
  reopenMonth,
  type MonthRequest,
} from '../../activities/months/admin/closing.js';
import { closing } from '../../activities/contract/catalogue/proofs.js';
import { closedMonths } from '../../activities/months/store/closes.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { describeClosed } from './months.js';
import { showZonedTime, zoneOf } from '../../activities/contract/times.js';
import { oneLine, plural } from '../../activities/contract/words.js';
import { hasMonths, isOver, isProvable, readMonth, requireProvable } from '../../activities/months/jobs/input.js';
import { Fault } from '../../activities/runtime/fault.js';
import { chooseStrategies, takingStrategies } from '../choose.js';
import { systemsOf } from '../hub-lookups.js';
import { examples, exitCodeOf, positiveInteger, userName, type DefineCommand, type Invocation } from '../invocation.js';

export const closeCommand: DefineCommand = (command, invocation) => {
  signed(command)
    .addHelpText('after', examples('kdflow close --all --month 2026-03', 'kdflow close transfer-out --month 2026-03'))
    .action((typed: string[], options: Signing) =>
      forEach(
        invocation,
        typed,
        options,
        async (request) => {
          const systems = systemsOf(invocation);
          const { already, closed, month, proof } = await closeMonth(systems, request);
          const zone = zoneOf(systems.config, [systems.config.strategies[request.strategy]!]);
          if (!already && !isOver(month, zone)) invocation.terminal.say(closing.notOver(month).en);
          const before = `was closed already, by ${oneLine(closed.by)} at ${showZonedTime(closed.at, zone)}`;
          return `${month} ${already ? before : 'is closed'}, on the proof ${proof}.`;
        },
        'open',
      ),
    );
};

export const acknowledgeCommand: DefineCommand = (command, invocation) => {
  signed(command)
    .option('--bill <numbers...>', 'only those of these bills')
    .option('--up-to <change>', 'only those up to this number, which kdflow months shows', positiveInteger)
    .addHelpText('after', examples('kdflow acknowledge transfer-out --month 2026-03 --bill FBDC000123'))
    .action((typed: string[], { bill: bills, upTo, ...options }: Signing & { bill?: string[]; upTo?: number }) =>
      forEach(invocation, typed, options, async (request) => {
        const count = await acknowledgeChanges(systemsOf(invocation), { ...request, bills, upTo });
        return `${plural(count, 'change')} to ${request.month} acknowledged.`;
      }),
    );
};

export const reopenCommand: DefineCommand = (command, invocation) => {
  signed(command)
    .addHelpText('after', examples('kdflow reopen transfer-out --month 2026-03 --note "late receipts"'))
    .action((typed: string[], options: Signing) =>
      forEach(invocation, typed, options, async (request) => {
        await reopenMonth(systemsOf(invocation), request);
        return `${request.month} is open again.`;
      }),
    );
};

interface Signing {
  all?: boolean;
  month: string;
  by?: string;
  note?: string;
}

const signed = (command: Command): Command =>
  takingStrategies(
    command,
    command.name() === 'close' ? 'every strategy that has months' : 'every strategy that has closed the month',
  )
    .requiredOption('--month <month>', 'such as 2026-03')
    .option('--by <name>', 'who does it, for the record; by default, your user name')
    .option('--note <text>', 'why, for the record');

/** A strategy that refuses does not hold up the others. Unless the work is for `open` months, --all leaves those out. */
async function forEach(
  invocation: Invocation,
  typed: string[],
  { by = userName() ?? '', note, all, ...options }: Signing,
  work: (request: MonthRequest) => Promise<string>,
  months: 'open' | 'closed' = 'closed',
): Promise<void> {
  const month = readMonth(options.month);
  const systems = systemsOf(invocation);
  const { strategies } = chooseStrategies(systems.config, typed, { all });
  const isClosed = async (name: string): Promise<boolean> =>
    (await closedMonths(systems.hub, strategyId(systems.config, name))).some((close) => close.month === month);
  for (const { name } of all ? strategies.filter(isProvable).filter(hasMonths) : strategies.map(requireProvable)) {
    if (all && months === 'closed' && !(await isClosed(name))) continue;
    try {
      invocation.terminal.print(`${name}: ${await work({ strategy: name, month, by, note })}`);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      invocation.terminal.say(error.message);
      invocation.exitCode = Math.max(invocation.exitCode, exitCodeOf(error));
    }
  }
  if (all) invocation.terminal.print(await describeClosed(systems, month));
}
