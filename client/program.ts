// The `kdflow` command.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Command, CommanderError } from 'commander';
import { ConfigError } from '../strategies/config-error.js';
import {
  asFault,
  beginInvocation,
  examples,
  EXIT,
  exitCodeOf,
  type Commands,
  type Environment,
  type Invocation,
} from './invocation.js';
import { screenWidth } from './table.js';

/** By file, in the order of the help. */
const COMMANDS: Record<string, () => Promise<Commands>> = {
  demo: async () => (await import('./commands/demo.js')).demoCommand,
  simulate: async () => (await import('./commands/simulate.js')).simulateCommand,
  survey: async () => (await import('./commands/survey.js')).surveyCommand,
  init: async () => (await import('./commands/init.js')).initCommand,
  check: async () => (await import('./commands/check.js')).checkCommand,
  preview: async () => (await import('./commands/preview.js')).previewCommand,
  forms: async () => (await import('./commands/forms.js')).formsCommand,
  fields: async () => (await import('./commands/fields.js')).fieldsCommand,
  import: async () => (await import('./commands/import.js')).importCommand,
  compare: async () => (await import('./commands/compare.js')).compareCommand,
  start: async () => (await import('./commands/start.js')).startCommand,
  apply: async () => (await import('./commands/apply.js')).applyCommand,
  worker: async () => (await import('./commands/worker.js')).workerCommand,
  health: async () => (await import('./commands/health.js')).healthCommand,
  jobs: async () => (await import('./commands/jobs.js')).jobCommands,
  prove: async () => (await import('./commands/prove.js')).proveCommands,
  months: async () => (await import('./commands/months.js')).monthsCommand,
  'tie-outs': async () => (await import('./commands/tie-outs.js')).tieOutsCommand,
  close: async () => (await import('./commands/close.js')).closeCommands,
  control: async () => (await import('./commands/control.js')).controlCommands,
  status: async () => (await import('./commands/status.js')).statusCommand,
  console: async () => (await import('./commands/console.js')).consoleCommand,
  runs: async () => (await import('./commands/runs.js')).runsCommand,
  'dead-letters': async () => (await import('./commands/dead-letters.js')).deadLettersCommand,
  accept: async () => (await import('./commands/accept.js')).acceptCommand,
  views: async () => (await import('./commands/views.js')).viewsCommand,
  export: async () => (await import('./commands/export.js')).exportCommand,
  mcp: async () => (await import('./commands/mcp.js')).mcpCommand,
  trace: async () => (await import('./commands/trace.js')).traceCommand,
  undo: async () => (await import('./commands/undo.js')).undoCommand,
  changes: async () => (await import('./commands/changes.js')).changesCommand,
  'support-bundle': async () => (await import('./commands/support-bundle.js')).supportBundleCommand,
};

/** A command that has a file of its own name waits for no other to be imported. */
function loadCommands([name = '']: string[]): Promise<Commands[]> {
  return Promise.all(
    Object.hasOwn(COMMANDS, name) ? [COMMANDS[name]!()] : Object.values(COMMANDS).map((load) => load()),
  );
}

const { version, description } = createRequire(import.meta.url)('kdflow/package.json') as Record<string, string>;

/** Returns the exit status. */
export async function runCommand(
  args: string[],
  environment: Environment,
  invocation = beginInvocation(environment),
): Promise<number> {
  const program = new Command('kdflow')
    .description(description!)
    .version(version!)
    .option('-c, --config <file>', 'the config file (default: KDFLOW_CONFIG, or kdflow.yaml)')
    .on('option:config', (file: string) => (invocation.configFile = resolve(environment.cwd, file)))
    .configureHelp({ showGlobalOptions: true, helpWidth: screenWidth(), subcommandTerm: (command) => command.name() })
    .configureOutput({
      writeOut: (text) => environment.stdout.write(text),
      writeErr: (text) => environment.stderr.write(text),
    })
    .addHelpText('after', examples('kdflow demo', 'kdflow init', 'kdflow backfill --help'))
    .addHelpText('after', '\nExit status: 0 done, 1 failed or not proven equal, 2 bad usage or config.')
    .exitOverride();
  for (const addTo of await loadCommands(args)) addTo(program, invocation);

  try {
    await program.parseAsync(args, { from: 'user' });
    return invocation.exitCode;
  } catch (error) {
    return report(invocation, error);
  } finally {
    await invocation.close();
  }
}

function report({ terminal }: Invocation, error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  const fault = asFault(error);
  const known = fault ?? (error instanceof ConfigError ? error : undefined);
  const { stack, cause } = error as Error;
  terminal.say(
    known?.message ?? [stack, cause instanceof Error && `Caused by: ${cause.message}`].filter(Boolean).join('\n'),
  );
  return fault ? exitCodeOf(fault) : known ? EXIT.usage : EXIT.failed;
}
