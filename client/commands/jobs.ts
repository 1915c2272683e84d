// backfill, sync, verify, reconcile and replay: each starts the workflow of the same name.
import { optionsOfJob } from '../../activities/owner/requests.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { Config } from '../../strategies/model.js';
import { chooseStrategies, takingStrategies } from '../choose.js';
import { examples, positiveInteger, type DefineCommand } from '../invocation.js';
import { reportJobs } from '../jobs/report.js';
import { runJobs } from '../jobs/run.js';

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

type Options = { all?: boolean; bill?: string[]; detach?: boolean; json?: boolean };

export const jobCommand: DefineCommand = (command, invocation) => {
  const kind = command.name() as keyof typeof EXAMPLES;
  const which = kind === 'backfill' ? 'every strategy that is not live yet' : `every strategy that has a ${kind}`;
  takingStrategies(command, which);
  for (const [flag, description, read] of optionsOfJob(kind).flatMap((name) => (FLAGS[name] ? [FLAGS[name]] : [])))
    command.option(flag, description, read!);
  command
    .option('--detach', 'start the job and do not wait for it')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', examples(...EXAMPLES[kind].map((example) => `kdflow ${kind} ${example}`)))
    .action(async (typed: string[], { all, json, ...flags }: Options) => {
      refuseNameAmongBills(invocation.config(), flags.bill);
      const choice = chooseStrategies(invocation.config(), typed, { all });
      await reportJobs(invocation, choice, await runJobs(invocation, kind, choice, flags), json);
    });
};

/** --bill takes every word after it. Its first is a number, whatever it looks like. */
function refuseNameAmongBills({ strategies }: Config, bills: string[] = []): void {
  const names = Object.values(strategies).flatMap(({ name, group = name }) => [name, group]);
  const name = bills.slice(1).find((bill) => names.includes(bill.trim().toLowerCase()) || names.includes(bill));
  if (name)
    throw new Fault('BadRequest', `${name} is a strategy, and --bill took it for a bill. Put it before --bill.`);
}
