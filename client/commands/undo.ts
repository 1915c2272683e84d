import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { undoJob, type UndoReport } from '../../activities/journal/undo/index.js';
import { zoneOf } from '../../activities/contract/times.js';
import { nameBill, plural } from '../../activities/contract/words.js';
import { wakeFollowers } from '../../activities/owner/followers.js';
import { ownerSignaller } from '../../activities/owner/signal.js';
import { Fault } from '../../activities/runtime/fault.js';
import { chooseOne } from '../choose.js';
import { describeChange } from '../describe-change.js';
import { examples, EXIT, type Commands } from '../invocation.js';
import { signalOwners } from '../signal-owners.js';
import { table } from '../table.js';

export const undoCommand: Commands = (program, invocation) => {
  program
    .command('undo')
    .description('Show what a job changed and could be put back. With --yes, pause the strategy and put it back')
    .argument('<strategy>')
    .argument('<job>', 'as kdflow runs and kdflow trace show it')
    .option('--yes', 'make the changes')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      examples('kdflow undo transfer-out 3fa85f642b1c', 'kdflow undo transfer-out 3fa85f642b1c --yes'),
    )
    .action((typed: string, typedJob: string, { yes, json }: { yes?: boolean; json?: boolean }) => {
      const { terminal } = invocation;
      const strategy = chooseOne(invocation.config(), typed);
      const { name } = strategy;
      const job = typedJob.trim().toLowerCase();
      if (!/^[\da-f]{12}$/.test(job))
        throw new Fault('BadRequest', `A job's id has 12 hex digits. See: kdflow runs ${name}`);

      return withLocalSystems(invocation.config(), async (systems) => {
        let report = await undoJob(systems, strategy, job, false);
        if (yes && report.bills > 0) {
          const reason = `the job ${job} was undone; put its cause right before you resume`;
          for (const { text, refused } of await signalOwners(invocation, 'pause', [name], { reason })) {
            if (refused) throw new Fault('BadRequest', `Nothing was undone. ${text}`);
            terminal.say(text);
          }
          report = await undoJob(systems, strategy, job, true);
          await wakeFollowers(systems, ownerSignaller(await invocation.temporal(), systems.config), name);
        }
        if (yes && report.leftAlone.length > 0) invocation.exitCode = EXIT.failed;
        if (json) terminal.data(report);
        else terminal.print(describe(report, name, job, zoneOf(systems.config, [strategy])));
      });
    });
};

function describe(
  { job, bills, rows, examples, leftAlone, alreadyBack }: UndoReport,
  name: string,
  undone: string,
  zone: string,
): string {
  const changes = examples.flatMap(({ bill, billNumber, rows }) =>
    rows.map((row) => [nameBill(bill, billNumber), row.rowKey, describeChange(row)]),
  );
  const left = leftAlone.map(({ bill, billNumber, leftAlone }) => [nameBill(bill, billNumber), leftAlone!]);
  const next = job
    ? `This undo is the job ${job}. Once its cause is put right: kdflow resume ${name}, then kdflow reconcile ${name}`
    : `Nothing was changed. To pause ${name} and put them back: kdflow undo ${name} ${undone} --yes`;
  return [
    `${job ? 'Put' : 'It would put'} back ${plural(rows, 'row')} of ${plural(bills, 'bill')}${bills > examples.length ? '. The first:' : '.'}`,
    ...(changes.length > 0 ? [table(['Bill', 'Row', 'Undo'], changes, '  '), `Times are in ${zone}.`] : []),
    ...(alreadyBack > 0
      ? [`${plural(alreadyBack, 'bill')} ${alreadyBack === 1 ? 'has' : 'have'} been put back already.`]
      : []),
    ...(left.length > 0 ? ['Left alone:', table(['Bill', 'Why'], left, '  ')] : []),
    ...(bills > 0 ? [next] : []),
  ].join('\n');
}
