// The commands of a month end.
import type { Command } from 'commander';
import { examples } from '../usage.js';
import { languageOption, positiveInteger, takingStrategies, type Definitions } from './shared.js';

const signed = (command: Command): Command =>
  takingStrategies(
    command,
    command.name() === 'close' ? 'every strategy that has months' : 'every strategy that has closed the month',
  )
    .requiredOption('--month <month>', 'such as 2026-03')
    .option('--by <name>', 'who does it, for the record; by default, your user name')
    .option('--note <text>', 'why, for the record');

export const MONTHS: Definitions = {
  prove: {
    summary: 'Sync, compare every cell of a month with Kingdee, and write a workbook to sign. Exits 0 only if equal',
    flags: (command) =>
      takingStrategies(command, 'every strategy that has months or balances')
        .requiredOption('--month <month>', 'such as 2026-03')
        .option('--by <columns>', "group the totals by these columns, separated by commas, in place of the strategy's")
        .option('--out <file>', 'the workbook to write; without it, the proof is only kept in the hub')
        .addOption(languageOption())
        .option('--allow-empty', 'the month truly has no bills')
        .option('--repair', 'reconcile the month first')
        .option('--no-sync', 'prove the table as it stands')
        .option('--restart', 'start over, instead of going on from an unfinished one')
        .option('--detach', 'start the job and do not wait for it')
        .option('--json', 'print the result as JSON')
        .addHelpText(
          'after',
          examples(
            'kdflow prove transfer-out transfer-in --month 2026-03 --out march.xlsx',
            'kdflow prove transfer-out --month 2026-03 --by FMaterialID_FNumber',
          ),
        ),
    load: async () => (await import('../commands/prove.js')).proveCommand,
  },
  workbook: {
    summary: 'Write the workbook of a proof that was made before, without asking Kingdee',
    flags: (command) =>
      takingStrategies(command, 'every strategy that has a proof of the month')
        .option('--month <month>', "the month, for each strategy's latest proof of it")
        .option('--proof <id>', 'one proof, by its id, in place of strategies and a month')
        .requiredOption('--out <file>', 'the workbook to write')
        .addOption(languageOption())
        .addHelpText(
          'after',
          examples(
            'kdflow workbook transfer-out --month 2026-03 --out march.xlsx',
            'kdflow workbook --proof 5f2c0d9a41be --out march.xlsx',
          ),
        ),
    load: async () => (await import('../commands/prove.js')).workbookCommand,
  },
  months: {
    summary: 'List the months that have a proof. With --month, its proofs and its changes after a close',
    flags: (command) =>
      command
        .argument('[strategies...]')
        .option('--month <month>', 'such as 2026-03')
        .option('--json', 'print them as JSON')
        .addHelpText('after', examples('kdflow months', 'kdflow months transfer-out --month 2026-03')),
    load: async () => (await import('../commands/months.js')).monthsCommand,
  },
  'tie-outs': {
    summary: "Hold a month's bills against Kingdee's own reports, and list or sign the gaps",
    flags: (command) =>
      command
        .requiredOption('--month <month>', 'such as 2026-03')
        .option('--sign <ids...>', "sign these gaps, or with a tie-out's id all of its gaps")
        .option('--note <text>', 'what explains them')
        .option('--by <name>', 'who signs; by default, your user name')
        .option('--json', 'print them as JSON')
        .addHelpText(
          'after',
          examples(
            'kdflow tie-outs --month 2026-03',
            'kdflow tie-outs --month 2026-03 --sign 3f9a1c07b2e4 --note "assembly"',
          ),
        ),
    load: async () => (await import('../commands/tie-outs.js')).tieOutsCommand,
  },
  close: {
    summary: 'Close a month whose latest proof is equal. Any later change to it is then reported',
    flags: (command) =>
      signed(command).addHelpText(
        'after',
        examples('kdflow close --all --month 2026-03', 'kdflow close transfer-out --month 2026-03'),
      ),
    load: async () => (await import('../commands/close.js')).closeCommand,
  },
  acknowledge: {
    summary: 'Say that the changes to a closed month have been seen. It stays closed',
    flags: (command) =>
      signed(command)
        .option('--bill <numbers...>', 'only those of these bills')
        .option('--up-to <change>', 'only those up to this number, which kdflow months shows', positiveInteger)
        .addHelpText('after', examples('kdflow acknowledge transfer-out --month 2026-03 --bill FBDC000123')),
    load: async () => (await import('../commands/close.js')).acknowledgeCommand,
  },
  reopen: {
    summary: 'Reopen a closed month, so that changes to it are no longer reported',
    flags: (command) =>
      signed(command).addHelpText(
        'after',
        examples('kdflow reopen transfer-out --month 2026-03 --note "late receipts"'),
      ),
    load: async () => (await import('../commands/close.js')).reopenCommand,
  },
};
