// The commands that run kdflow and its jobs.
import { Option, type Command } from 'commander';
import { JOB_OPTIONS } from '../../activities/contract/job-options.js';
import { examples } from '../usage.js';
import { consoleOptions, positiveInteger, takingStrategies, type Definitions } from './shared.js';

/** The flag for each option of a workflow's input. A job has the flags of its own options. */
const FLAGS: Record<string, [flag: string, description: string, read?: (typed: string) => number]> = {
  from: ['--from <date>', "bills changed at or after this, in Kingdee's time unless it has an offset"],
  to: ['--to <date>', 'bills changed before this; a bare date includes that day'],
  days: ['--days <n>', 'bills changed in the last n days', positiveInteger],
  month: ['--month <month>', 'bills whose business date is in this month, such as 2026-03'],
  datedFrom: ['--dated-from <date>', 'bills whose business date is this or later'],
  datedTo: ['--dated-to <date>', 'bills whose business date is this or earlier'],
  bill: ['--bill <numbers...>', 'these bill numbers; put the strategies before it'],
  deadLetters: ['--dead-letters', 'the bills that have open dead letters'],
  restart: ['--restart', 'start over, instead of going on from an unfinished one'],
  now: ['--now', "do not wait for the connection's heavyHours"],
  allowDeletes: ['--allow-deletes', 'remove rows even if that looks like a lost permission'],
  allowEmpty: ['--allow-empty', 'Kingdee truly has no rows, so do not take that for a lost permission'],
  dryRun: ['--dry-run', 'change nothing, and say what would be repaired and removed'],
};

const EXAMPLES = {
  backfill: ['transfer-out', '--all', 'materials users --detach'],
  sync: ['transfer-out', 'materials users --json'],
  verify: ['--all', 'transfer-out --bill FBDC000123', 'transfer-out transfer-in --month 2026-03'],
  reconcile: ['transfer-out --days 30', 'transfer-out --dry-run', 'transfer-out --allow-deletes'],
  replay: [
    'transfer-out --from 2026-03-01 --to 2026-03-02',
    'transfer-out --bill FBDC000123 FBDC000124',
    'transfer-out --dead-letters',
  ],
};

function jobFlags(command: Command): void {
  const kind = command.name() as keyof typeof EXAMPLES;
  const which = kind === 'backfill' ? 'every strategy that is not live yet' : `every strategy that has a ${kind}`;
  takingStrategies(command, which);
  for (const [flag, description, read] of JOB_OPTIONS[kind].flatMap((name) => (FLAGS[name] ? [FLAGS[name]] : [])))
    command.option(flag, description, read!);
  command
    .option('--detach', 'start the job and do not wait for it')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', examples(...EXAMPLES[kind].map((example) => `kdflow ${kind} ${example}`)));
}

const logLevelOption = (): Option =>
  new Option('--log-level <level>').choices(['debug', 'info', 'warn', 'error']).default('info');

export const RUNNING: Definitions = {
  start: {
    summary: 'Apply the config, then run a worker and the console until stopped. With no Temporal, it runs one too',
    flags: (command) => {
      command
        .option('--state <folder>', 'where its own Temporal keeps its state (default: in .kdflow, beside the config)')
        .option('--allow-deletes', 'as for apply')
        .option('--take-over', 'as for apply. It also runs its own Temporal in place of one that is gone for good');
      consoleOptions(command)
        .addOption(logLevelOption())
        .addHelpText('after', examples('kdflow start', 'kdflow start --state /var/lib/kdflow --log-level warn'));
    },
    load: async () => (await import('../commands/start.js')).startCommand,
  },
  apply: {
    summary: 'Make tables, schedules and strategy workflows match the config. Safe to repeat',
    flags: (command) =>
      command
        .option('--dry-run', 'print the DDL, the schedule changes and the rows that would go, and change nothing')
        .option('--allow-deletes', 'let the reload remove the rows that a changed filter leaves out')
        .option('--take-over', 'pair this hub with this Temporal and task queue, though one of them belongs to another')
        .option('--json', 'print the changes as JSON')
        .addHelpText('after', examples('kdflow apply --dry-run', 'kdflow apply')),
    load: async () => (await import('../commands/apply.js')).applyCommand,
  },
  worker: {
    summary: 'Run workflows and activities until stopped. Any number of workers can share a config',
    flags: (command) =>
      command
        .addOption(logLevelOption())
        .addHelpText('after', examples('kdflow worker', 'kdflow worker --config /etc/kdflow.yaml --log-level warn')),
    load: async () => (await import('../commands/worker.js')).workerCommand,
  },
  health: {
    summary: 'Exit 1 unless a worker on this machine or container reports to the hub and polls Temporal',
    flags: (command) => command.addHelpText('after', examples('kdflow health')),
    load: async () => (await import('../commands/health.js')).healthCommand,
  },
  backfill: {
    summary: 'Load everything, check the count, and go live',
    flags: jobFlags,
    load: async () => (await import('../commands/jobs.js')).jobCommand,
  },
  sync: {
    summary: 'Run one incremental sync now',
    flags: jobFlags,
    load: async () => (await import('../commands/jobs.js')).jobCommand,
  },
  verify: {
    summary: 'Compare every cell with Kingdee and change nothing. Exits 0 only if they are equal',
    flags: jobFlags,
    load: async () => (await import('../commands/jobs.js')).jobCommand,
  },
  reconcile: {
    summary: 'Compare with Kingdee, then repair what differs',
    flags: jobFlags,
    load: async () => (await import('../commands/jobs.js')).jobCommand,
  },
  replay: {
    summary: 'Read some bills from Kingdee again: a time range, bill numbers, or the dead letters',
    flags: jobFlags,
    load: async () => (await import('../commands/jobs.js')).jobCommand,
  },
};
