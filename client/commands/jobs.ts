// backfill, sync, verify, reconcile and replay: each starts the workflow of the same name.
import { Option } from 'commander';
import type { JobKind } from '../../activities/contract/jobs.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { Config } from '../../strategies/model.js';
import { chooseStrategies, takingStrategies } from '../choose.js';
import { examples, positiveInteger, type Commands } from '../invocation.js';
import { reportJobs } from '../jobs/report.js';
import { runJobs } from '../jobs/run.js';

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
const bills = (): Option => new Option('--bill <numbers...>', 'these bill numbers; put the strategies before it');
const restart = (): Option => new Option('--restart', 'start over, instead of going on from an unfinished one');
const allowDeletes = (): Option =>
  new Option('--allow-deletes', 'remove rows even if that looks like a lost permission');
const allowEmpty = (): Option =>
  new Option('--allow-empty', 'Kingdee truly has no rows, so do not take that for a lost permission');

interface JobCommand {
  description: string;
  options: () => Option[];
  examples: string[];
}

const JOBS: Partial<Record<JobKind, JobCommand>> = {
  backfill: {
    description: 'Load everything, check the count, and go live',
    options: () => [restart(), now(), allowDeletes(), allowEmpty()],
    examples: ['transfer-out', '--all', 'materials users --detach'],
  },
  sync: {
    description: 'Run one incremental sync now',
    options: () => [now(), allowDeletes(), allowEmpty()],
    examples: ['transfer-out', 'materials users --json'],
  },
  verify: {
    description: 'Compare every cell with Kingdee and change nothing. Exits 0 only if they are equal',
    options: () => [...window(), ...businessDates(), bills(), restart(), now()],
    examples: ['--all', 'transfer-out --bill FBDC000123', 'transfer-out transfer-in --month 2026-03'],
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

type Options = { all?: boolean; bill?: string[]; detach?: boolean; json?: boolean };

export const jobCommands: Commands = (program, invocation) => {
  for (const [kind, job] of Object.entries(JOBS) as [JobKind, JobCommand][]) {
    const which = kind === 'backfill' ? 'every strategy that is not live yet' : `every strategy that has a ${kind}`;
    const command = takingStrategies(program.command(kind).description(job.description), which);
    for (const option of job.options()) command.addOption(option);
    command
      .option('--detach', 'start the job and do not wait for it')
      .option('--json', 'print the result as JSON')
      .addHelpText('after', examples(...job.examples.map((example) => `kdflow ${kind} ${example}`)))
      .action(async (typed: string[], { all, json, ...flags }: Options) => {
        refuseNameAmongBills(invocation.config(), flags.bill);
        const choice = chooseStrategies(invocation.config(), typed, { all });
        await reportJobs(invocation, choice, await runJobs(invocation, kind, choice, flags), json);
      });
  }
};

/** --bill takes every word after it. Its first is a number, whatever it looks like. */
function refuseNameAmongBills({ strategies }: Config, bills: string[] = []): void {
  const names = Object.values(strategies).flatMap(({ name, group = name }) => [name, group]);
  const name = bills.slice(1).find((bill) => names.includes(bill.trim().toLowerCase()) || names.includes(bill));
  if (name)
    throw new Fault('BadRequest', `${name} is a strategy, and --bill took it for a bill. Put it before --bill.`);
}
