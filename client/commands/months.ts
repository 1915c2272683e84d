// Finance's commands: prove a month, fetch its workbook again, close it, and deal with what changes afterwards.
import type { Command } from 'commander';
import { acknowledgeChanges, closeMonth, reopenMonth } from '../../activities/months/admin/index.js';
import type { MonthRequest } from '../../activities/months/admin/closing.js';
import { showZonedTime, zoneOf } from '../../activities/contract/times.js';
import { oneLine, plural } from '../../activities/contract/words.js';
import { readMonth, requireDated } from '../../activities/months/jobs/input.js';
import { Fault } from '../../activities/runtime/fault.js';
import { chooseStrategies, takingStrategies } from '../choose.js';
import { examples, exitCodeOf, positiveInteger, userName, type Commands, type Invocation } from '../invocation.js';
import { showMonths } from '../months/show.js';
import { fetchWorkbook, languageOption, prove } from '../months/workbook.js';
import { systemsOf } from '../months/systems.js';

const MONTH = ['--month <month>', 'such as 2026-03'] as const;

export const monthCommands: Commands = (program, invocation) => {
  takingStrategies(program.command('prove'), 'every strategy that has a business date')
    .description('Compare every cell of a month with Kingdee, and write a workbook to sign. Exits 0 only if equal')
    .requiredOption(...MONTH)
    .option('--by <columns>', "group the totals by these columns, separated by commas, in place of the strategy's")
    .option('--out <file>', 'the workbook to write; without it, the proof is only kept in the hub')
    .addOption(languageOption())
    .option('--allow-empty', 'the month truly has no bills')
    .option('--restart', 'start over, instead of going on from an unfinished one')
    .option('--detach', 'start the job and do not wait for it')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      examples(
        'kdflow prove transfer-out transfer-in --month 2026-03 --out march.xlsx',
        'kdflow prove transfer-out --month 2026-03 --by FMaterialID_FNumber',
      ),
    )
    .action((typed: string[], options: Parameters<typeof prove>[2]) => prove(invocation, typed, options));

  takingStrategies(program.command('workbook'), 'every strategy that has a proof of the month')
    .description('Write the workbook of a proof that was made before, without asking Kingdee')
    .option(MONTH[0], "the month, for each strategy's latest proof of it")
    .option('--proof <id>', 'one proof, by its id, in place of strategies and a month')
    .requiredOption('--out <file>', 'the workbook to write')
    .addOption(languageOption())
    .addHelpText(
      'after',
      examples(
        'kdflow workbook transfer-out --month 2026-03 --out march.xlsx',
        'kdflow workbook --proof 5f2c0d9a41be --out march.xlsx',
      ),
    )
    .action((typed: string[], options: Parameters<typeof fetchWorkbook>[2]) =>
      fetchWorkbook(invocation, typed, options),
    );

  program
    .command('months')
    .description('List the months that have a proof. With --month, its proofs and its changes after a close')
    .argument('[strategies...]')
    .option(...MONTH)
    .option('--json', 'print them as JSON')
    .addHelpText('after', examples('kdflow months', 'kdflow months transfer-out --month 2026-03'))
    .action((typed: string[], options: Parameters<typeof showMonths>[2]) => showMonths(invocation, typed, options));

  signed(program, 'close', 'Close a month whose latest proof is equal. Any later change to it is then reported')
    .addHelpText('after', examples('kdflow close transfer-out --month 2026-03'))
    .action((typed: string[], options: Signing) =>
      forEach(invocation, typed, options, async (request) => {
        const systems = systemsOf(invocation);
        const { already, closed, month, proof } = await closeMonth(systems, request);
        const zone = zoneOf(systems.config, [systems.config.strategies[request.strategy]!]);
        const before = `was closed already, by ${oneLine(closed.by)} at ${showZonedTime(closed.at, zone)}`;
        return `${month} ${already ? before : 'is closed'}, on the proof ${proof}.`;
      }),
    );

  signed(program, 'acknowledge', 'Say that the changes to a closed month have been seen. It stays closed')
    .option('--bill <numbers...>', 'only those of these bills')
    .option('--up-to <change>', 'only those up to this number, which kdflow months shows', positiveInteger)
    .addHelpText('after', examples('kdflow acknowledge transfer-out --month 2026-03 --bill FBDC000123'))
    .action((typed: string[], { bill: bills, upTo, ...options }: Signing & { bill?: string[]; upTo?: number }) =>
      forEach(invocation, typed, options, async (request) => {
        const count = await acknowledgeChanges(systemsOf(invocation), { ...request, bills, upTo });
        return `${plural(count, 'change')} to ${request.month} acknowledged.`;
      }),
    );

  signed(program, 'reopen', 'Reopen a closed month, so that changes to it are no longer reported')
    .addHelpText('after', examples('kdflow reopen transfer-out --month 2026-03 --note "late receipts"'))
    .action((typed: string[], options: Signing) =>
      forEach(invocation, typed, options, async (request) => {
        await reopenMonth(systemsOf(invocation), request);
        return `${request.month} is open again.`;
      }),
    );
};

interface Signing {
  month: string;
  by?: string;
  note?: string;
}

const signed = (program: Command, name: string, description: string): Command =>
  program
    .command(name)
    .description(description)
    .argument('<strategies...>')
    .requiredOption(...MONTH)
    .option('--by <name>', 'who does it, for the record; by default, your user name')
    .option('--note <text>', 'why, for the record');

/** A strategy that refuses does not hold up the others. */
async function forEach(
  invocation: Invocation,
  typed: string[],
  { by = userName() ?? '', note, ...options }: Signing,
  work: (request: MonthRequest) => Promise<string>,
): Promise<void> {
  const month = readMonth(options.month);
  for (const { name } of chooseStrategies(invocation.config(), typed).strategies.map(requireDated)) {
    try {
      invocation.terminal.print(`${name}: ${await work({ strategy: name, month, by, note })}`);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      invocation.terminal.say(error.message);
      invocation.exitCode = Math.max(invocation.exitCode, exitCodeOf(error));
    }
  }
}
