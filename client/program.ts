// The `kdflow` command. Until a command is chosen, it imports nothing that takes time.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Command, CommanderError } from 'commander';
import { COMMANDS } from './command-list.js';
import type { Environment, Invocation } from './invocation.js';
import { examples, EXIT, screenWidth } from './usage.js';

const { version, description } = createRequire(import.meta.url)('kdflow/package.json') as Record<string, string>;

/** Returns the exit status. */
export async function runCommand(args: string[], environment: Environment, invocation?: Invocation): Promise<number> {
  let configFile: string | undefined;
  const program = new Command('kdflow')
    .description(description!)
    .version(version!)
    .option('-c, --config <file>', 'the config file (default: KDFLOW_CONFIG, or kdflow.yaml)')
    .on('option:config', (file: string) => (configFile = resolve(environment.cwd, file)))
    .configureHelp({ showGlobalOptions: true, helpWidth: screenWidth(), subcommandTerm: (command) => command.name() })
    .configureOutput({
      writeOut: (text) => environment.stdout.write(text),
      writeErr: (text) => environment.stderr.write(text),
    })
    .addHelpText('after', examples('kdflow demo', 'kdflow init', 'kdflow backfill --help'))
    .addHelpText('after', '\nExit status: 0 done, 1 failed or not proven equal, 2 bad usage or config.')
    .exitOverride();

  async function define(command: Command): Promise<void> {
    const listed = COMMANDS[command.name()];
    if (!listed) return;
    const [{ beginInvocation }, defineCommand] = await Promise.all([import('./invocation.js'), listed.load()]);
    invocation ??= beginInvocation(environment);
    invocation.configFile = configFile ?? invocation.configFile;
    defineCommand(command, invocation);
  }

  for (const [name, { summary }] of Object.entries(COMMANDS)) program.command(name).description(summary);
  program.hook('preSubcommand', (_, command) => define(command));
  // Commander's own would show a command before it is defined.
  program
    .command('help [command]')
    .description('display help for command')
    .action(async (name?: string) => {
      const command = program.commands.find((one) => one.name() === name);
      if (command) await define(command);
      (command ?? program).help({ error: name !== undefined && !command });
    });

  try {
    await program.parseAsync(args, { from: 'user' });
    return invocation?.exitCode ?? EXIT.done;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
    if (!invocation) throw error;
    return (await import('./invocation.js')).report(invocation, error);
  } finally {
    await invocation?.close();
  }
}
