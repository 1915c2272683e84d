// The `kdflow` command.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Command, CommanderError } from 'commander';
import { ConfigError } from '../strategies/config-error.js';
import { acceptCommand } from './commands/accept.js';
import { applyCommand } from './commands/apply.js';
import { changesCommand } from './commands/changes.js';
import { checkCommand } from './commands/check.js';
import { closeCommands } from './commands/close.js';
import { compareCommand } from './commands/compare.js';
import { consoleCommand } from './commands/console.js';
import { controlCommands } from './commands/control.js';
import { deadLettersCommand } from './commands/dead-letters.js';
import { demoCommand } from './commands/demo.js';
import { exportCommand } from './commands/export.js';
import { fieldsCommand } from './commands/fields.js';
import { formsCommand } from './commands/forms.js';
import { healthCommand } from './commands/health.js';
import { importCommand } from './commands/import.js';
import { initCommand } from './commands/init.js';
import { jobCommands } from './commands/jobs.js';
import { mcpCommand } from './commands/mcp.js';
import { monthsCommand } from './commands/months.js';
import { previewCommand } from './commands/preview.js';
import { proveCommands } from './commands/prove.js';
import { runsCommand } from './commands/runs.js';
import { simulateCommand } from './commands/simulate.js';
import { startCommand } from './commands/start.js';
import { statusCommand } from './commands/status.js';
import { supportBundleCommand } from './commands/support-bundle.js';
import { surveyCommand } from './commands/survey.js';
import { tieOutsCommand } from './commands/tie-outs.js';
import { traceCommand } from './commands/trace.js';
import { undoCommand } from './commands/undo.js';
import { viewsCommand } from './commands/views.js';
import { workerCommand } from './commands/worker.js';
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

const COMMANDS: Commands[] = [
  demoCommand,
  simulateCommand,
  surveyCommand,
  initCommand,
  checkCommand,
  previewCommand,
  formsCommand,
  fieldsCommand,
  importCommand,
  compareCommand,
  startCommand,
  applyCommand,
  workerCommand,
  healthCommand,
  jobCommands,
  proveCommands,
  monthsCommand,
  tieOutsCommand,
  closeCommands,
  controlCommands,
  statusCommand,
  consoleCommand,
  runsCommand,
  deadLettersCommand,
  acceptCommand,
  viewsCommand,
  exportCommand,
  mcpCommand,
  traceCommand,
  undoCommand,
  changesCommand,
  supportBundleCommand,
];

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
  for (const addTo of COMMANDS) addTo(program, invocation);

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
