// backfill, sync, verify, reconcile and replay: each starts the workflow of the same name.
import { randomBytes } from 'node:crypto';
import { Option } from 'commander';
import { JOB_KINDS, type JobKind } from '../../activities/contract/jobs.js';
import { strategyId } from '../../activities/hub/strategies.js';
import { readJobInput } from '../../activities/owner/requests.js';
import { followJob } from '../follow-job.js';
import { examples, positiveInteger, type Commands, type Invocation } from '../invocation.js';
import { reportJob } from '../job-report.js';

const window = (): Option[] => [
  new Option('--from <date>', "bills changed at or after this, in Kingdee's time unless it has an offset"),
  new Option('--to <date>', 'bills changed before this; a bare date includes that day'),
  new Option('--days <n>', 'bills changed in the last n days').argParser(positiveInteger),
];
const businessDates = (): Option[] => [
  new Option('--month <month>', 'bills whose business date is in this month, such as 2026-03'),
  new Option('--dated-from <date>', 'bills whose business date is this or later'),
  new Option('--dated-to <date>', 'bills whose business date is this or earlier'),
];
const now = (): Option => new Option('--now', "do not wait for the connection's heavyHours");
const bills = (): Option => new Option('--bill <numbers...>', 'these bill numbers');
const restart = (): Option => new Option('--restart', 'start over, instead of going on from an unfinished one');
const allowDeletes = (): Option =>
  new Option('--allow-deletes', 'remove rows even if that looks like a lost permission');
const allowEmpty = (): Option =>
  new Option('--allow-empty', 'Kingdee truly has no rows, so do not take that for a lost permission');

const JOBS: Record<JobKind, { description: string; options: () => Option[]; examples: string[] }> = {
  backfill: {
    description: 'Load everything, check the count, and go live',
    options: () => [restart(), now(), allowDeletes(), allowEmpty()],
    examples: ['transfer-out', 'materials --detach'],
  },
  sync: {
    description: 'Run one incremental sync now',
    options: () => [allowDeletes(), allowEmpty()],
    examples: ['transfer-out', 'users --json'],
  },
  verify: {
    description: 'Compare every cell with Kingdee and change nothing. Exits 0 only if they are equal',
    options: () => [...window(), ...businessDates(), bills(), restart(), now()],
    examples: ['transfer-out', 'transfer-out --bill FBDC000123', 'transfer-out --from 2026-03-01 --to 2026-03-31'],
  },
  reconcile: {
    description: 'Compare with Kingdee, then repair what differs',
    options: () => [
      ...window(),
      ...businessDates(),
      restart(),
      now(),
      allowDeletes(),
      allowEmpty(),
      new Option('--dry-run', 'change nothing, and say what would be repaired and removed'),
    ],
    examples: ['transfer-out --days 30', 'transfer-out --dry-run', 'transfer-out --allow-deletes'],
  },
  replay: {
    description: 'Read some bills from Kingdee again: a time range, bill numbers, or the dead letters',
    options: () => [
      ...window(),
      bills(),
      new Option('--dead-letters', 'the bills that have open dead letters'),
      allowDeletes(),
    ],
    examples: [
      'transfer-out --from 2026-03-01 --to 2026-03-02',
      'transfer-out --bill FBDC000123 FBDC000124',
      'transfer-out --dead-letters',
    ],
  },
};

interface Options {
  detach?: boolean;
  json?: boolean;
}

export const jobCommands: Commands = (program, invocation) => {
  for (const kind of JOB_KINDS) {
    const command = program.command(kind).description(JOBS[kind].description).argument('<strategy>');
    for (const option of JOBS[kind].options()) command.addOption(option);
    command
      .option('--detach', 'start the job and do not wait for it')
      .option('--json', 'print the result as JSON')
      .addHelpText('after', examples(...JOBS[kind].examples.map((example) => `kdflow ${kind} ${example}`)))
      .action((strategy: string, options: Options) => runJob(invocation, kind, strategy, options));
  }
};

async function runJob(
  invocation: Invocation,
  kind: JobKind,
  typed: string,
  { detach, json, ...flags }: Options,
): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config();
  const { strategy } = readJobInput(config, kind, { strategy: typed, ...flags });
  const workflowId = `${strategyId(config, strategy)}-${kind}-${randomBytes(4).toString('hex')}`;
  const handle = await (
    await invocation.temporal()
  ).workflow.start(kind, {
    workflowId,
    taskQueue: config.temporal.taskQueue,
    args: [{ strategy, ...flags }],
    staticSummary: `${kind} of ${strategy}, from the command line`,
  });
  if (detach)
    return json
      ? terminal.json({ workflowId })
      : terminal.print(`Started ${workflowId}. Follow it with: kdflow status ${strategy}`);

  await reportJob(invocation, await followJob(invocation, strategy, handle), json);
}
