// What a command's definition is, and the flags that several commands have.
// Every run of kdflow waits for whatever this folder imports, and so do the help and a mistake in the arguments.
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Invocation } from '../invocation.js';

export interface Definition {
  summary: string;
  /** Gives it its arguments, options and examples. */
  flags: (command: Command) => unknown;
  /** The action gets the invocation, and then what Commander gives: the arguments, the options and the command. */
  load: () => Promise<(invocation: Invocation, ...given: never[]) => unknown>;
}

/** By name, in the order of the help. */
export type Definitions = Record<string, Definition>;

/** Its action gets the names as a list. */
export const takingStrategies = (command: Command, all = 'every strategy'): Command =>
  command.argument('[strategies...]').option('--all', all);

export const languageOption = (): Option =>
  new Option('--language <language>', "the workbook's language, in place of the config's").choices(['en', 'zh']);

export const consoleOptions = (command: Command): Command =>
  command
    .option('--listen <host:port>', 'in place of console.listen. Any other than loopback needs logins and TLS')
    .option('--allow-cleartext', 'take logins without TLS, as in a container whose port only its host can reach')
    .option('--temporal-ui <url>', 'in place of console.temporalUi');

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}
