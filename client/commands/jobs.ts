// backfill, sync, verify, reconcile and replay: each starts the workflow of the same name.
import type { Command } from 'commander';
import type { JobKind } from '../../activities/contract/jobs.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { Config } from '../../strategies/model.js';
import { chooseStrategies } from '../choose.js';
import type { Invocation } from '../invocation.js';
import { reportJobs } from '../jobs/report.js';
import { runJobs } from '../jobs/run.js';

type Options = { all?: boolean; bill?: string[]; detach?: boolean; json?: boolean };

export async function jobCommand(
  invocation: Invocation,
  typed: string[],
  { all, json, ...flags }: Options,
  command: Command,
): Promise<void> {
  const kind = command.name() as JobKind;
  refuseNameAmongBills(invocation.config(), flags.bill);
  const choice = chooseStrategies(invocation.config(), typed, { all });
  await reportJobs(invocation, choice, await runJobs(invocation, kind, choice, flags), json);
}

/** --bill takes every word after it. Its first is a number, whatever it looks like. */
function refuseNameAmongBills({ strategies }: Config, bills: string[] = []): void {
  const names = Object.values(strategies).flatMap(({ name, group = name }) => [name, group]);
  const name = bills.slice(1).find((bill) => names.includes(bill.trim().toLowerCase()) || names.includes(bill));
  if (name)
    throw new Fault('BadRequest', `${name} is a strategy, and --bill took it for a bill. Put it before --bill.`);
}
