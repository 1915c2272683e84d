import { plural } from '../../activities/contract/words.js';
import { accept } from '../../activities/owner/chores.js';
import { appliedStrategy, systemsOf } from '../hub-lookups.js';
import { examples, type DefineCommand } from '../invocation.js';

interface Options {
  all?: boolean;
  bill?: string[];
  column?: string;
  note?: string;
  undo?: boolean;
}

export const acceptCommand: DefineCommand = (command, invocation) => {
  command
    .argument('<strategy>')
    .option('--bill <numbers...>', 'those of these bills')
    .option('--column <name>', 'those of this column')
    .option('--all', 'every open one')
    .option('--note <text>', 'why, kept with each')
    .option('--undo', 'take the acceptance back')
    .addHelpText(
      'after',
      examples('kdflow accept transfer-out --bill FBDC000123 --note "test bill"', 'kdflow accept transfer-out --all'),
    )
    .action(async (typed: string, { bill: bills, ...options }: Options) => {
      const { name } = await appliedStrategy(invocation, typed);
      const count = await accept(systemsOf(invocation), name, { ...options, bills });
      invocation.terminal.print(
        `${name}: ${plural(count, 'dead letter')} ${options.undo ? 'no longer ' : ''}accepted.`,
      );
    });
};
