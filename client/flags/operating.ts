// The commands that show and steer what is running.
import {} from 'commander';
import { examples } from '../usage.js';
import { consoleOptions, positiveInteger, takingStrategies, type Definitions } from './shared.js';

export const OPERATING: Definitions = {
  pause: {
    summary: 'Stop calling Kingdee and writing, at the next batch boundary, until resumed',
    flags: (command) =>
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
        ),
    load: async () => (await import('../commands/control.js')).pauseCommand,
  },
  resume: {
    summary: 'Lift the latest pause. Also retries at once, and allows another login after a refused one',
    flags: (command) =>
      takingStrategies(command, 'lift the latest pause --all from every strategy, and leave their own pauses')
        .option('--reason <text>', 'lift the pause that has this reason')
        .option('--force', 'lift every pause')
        .addHelpText(
          'after',
          examples('kdflow resume transfer-out', 'kdflow resume --all', 'kdflow resume --all --force'),
        ),
    load: async () => (await import('../commands/control.js')).resumeCommand,
  },
  cancel: {
    summary: 'End the running job. A backfill, verify or reconcile goes on from its checkpoint when started again',
    flags: (command) =>
      takingStrategies(command).addHelpText(
        'after',
        examples('kdflow cancel transfer-out', 'kdflow cancel transfer-out transfer-in'),
      ),
    load: async () => (await import('../commands/control.js')).cancelCommand,
  },
  status: {
    summary: 'Show each strategy: state, freshness, rows, dead letters, and what is wrong',
    flags: (command) =>
      takingStrategies(command, 'every strategy, as when none is named')
        .option('--check', 'exit 1 if anything is failing, stale or not proven equal, for monitors')
        .option('--json', 'print the status as JSON')
        .addHelpText('after', examples('kdflow status', 'kdflow status transfer-out --json', 'kdflow status --check')),
    load: async () => (await import('../commands/status.js')).statusCommand,
  },
  console: {
    summary: 'Serve the web console for ops and finance, in Chinese and English, until stopped',
    flags: (command) =>
      consoleOptions(command).addHelpText('after', examples('kdflow console', 'kdflow console --listen 0.0.0.0:8234')),
    load: async () => (await import('../commands/console.js')).consoleCommand,
  },
  runs: {
    summary: 'Show recent jobs, newest first',
    flags: (command) =>
      takingStrategies(command)
        .option('--limit <n>', 'how many', positiveInteger, 20)
        .option('--json', 'print the jobs as JSON')
        .addHelpText('after', examples('kdflow runs transfer-out', 'kdflow runs --all --limit 100 --json')),
    load: async () => (await import('../commands/runs.js')).runsCommand,
  },
  'dead-letters': {
    summary: 'List the rows that could not be written as they are, by reason',
    flags: (command) =>
      takingStrategies(command)
        .option('--limit <n>', 'how many rows to show for each reason', positiveInteger, 10)
        .option('--json', 'print the dead letters as JSON')
        .addHelpText(
          'after',
          examples('kdflow dead-letters transfer-out', 'kdflow dead-letters --all --limit 1000 --json'),
        ),
    load: async () => (await import('../commands/dead-letters.js')).deadLettersCommand,
  },
  accept: {
    summary: 'Accept open dead letters as they stand, so that they stop alarming until their rows change',
    flags: (command) =>
      command
        .argument('<strategy>')
        .option('--bill <numbers...>', 'those of these bills')
        .option('--column <name>', 'those of this column')
        .option('--all', 'every open one')
        .option('--note <text>', 'why, kept with each')
        .option('--undo', 'take the acceptance back')
        .addHelpText(
          'after',
          examples(
            'kdflow accept transfer-out --bill FBDC000123 --note "test bill"',
            'kdflow accept transfer-out --all',
          ),
        ),
    load: async () => (await import('../commands/accept.js')).acceptCommand,
  },
};
