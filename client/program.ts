// The `kdflow` command. Until a command's arguments have been read, it imports nothing that takes time.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Command, CommanderError } from 'commander';
import { DATA } from './flags/data.js';
import { MONTHS } from './flags/months.js';
import { OPERATING } from './flags/operating.js';
import { PRACTICE } from './flags/practice.js';
import { RUNNING } from './flags/running.js';
import { SET_UP } from './flags/set-up.js';
import type { Environment, Invocation } from './invocation.js';
import { examples, EXIT, screenWidth } from './usage.js';

const { version, description } = createRequire(import.meta.url)('kdflow/package.json') as Record<string, string>;

const COMMANDS = { ...PRACTICE, ...SET_UP, ...RUNNING, ...MONTHS, ...OPERATING, ...DATA };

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

  for (const [name, { summary, flags, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    flags(command);
    command.action(async (...given: unknown[]) => {
      const [{ beginInvocation }, action] = await Promise.all([import('./invocation.js'), load()]);
      invocation ??= beginInvocation(environment);
      invocation.configFile = configFile ?? invocation.configFile;
      await action(invocation, ...(given as never[]));
    });
  }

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
