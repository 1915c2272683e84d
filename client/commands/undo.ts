import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { zoneOf } from '../../activities/contract/times.js';
import { nameBill, oneLine, plural } from '../../activities/contract/words.js';
import { previewUndo, type UndoPart, type UndoReport } from '../../activities/journal/undo/index.js';
import { readJobInput } from '../../activities/owner/requests.js';
import { chooseOne, chooseStrategies } from '../choose.js';
import { describeChange } from '../describe-change.js';
import { EXIT, type Invocation } from '../invocation.js';
import { reportJobs } from '../jobs/report.js';
import { runJobs } from '../jobs/run.js';
import { table } from '../table.js';

interface Shown extends UndoPart, Pick<UndoReport, 'leftAlone'> {
  /** The undo's own job, if it was made. */
  job?: string;
  /** The bills that an earlier undo had put back. */
  alreadyBack: number;
  notes: string[];
}

export function undoCommand(
  invocation: Invocation,
  typed: string,
  typedJob: string,
  { yes, json }: { yes?: boolean; json?: boolean },
): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config();
  const strategy = chooseOne(config, typed);
  const { name } = strategy;
  const undone = readJobInput(config, 'undo', { strategy: name, job: typedJob, yes: true }).request.undone!;

  return withLocalSystems(config, async (systems) => {
    const { due, back, leftAlone } = await previewUndo(systems, name, undone);
    let shown: Shown = { ...due, leftAlone, alreadyBack: back.bills, notes: [] };
    if (yes && due.bills > 0) {
      const choice = chooseStrategies(config, [name], {});
      const endings = await runJobs(invocation, 'undo', choice, { job: undone, yes });
      const { outcome, job, notes } = endings[0]!;
      if (outcome !== 'done') return reportJobs(invocation, choice, endings, json);
      // Values stay out of Temporal, so what the job did is read from the target.
      const after = await previewUndo(systems, name, undone);
      const refused = after.due.examples.map((bill) => ({ ...bill, leftAlone: 'the database refuses it' }));
      const left = [...after.leftAlone, ...refused];
      shown = { job, ...after.back, leftAlone: left, alreadyBack: 0, notes: refused.length > 0 ? notes : [] };
    }
    if (yes && shown.leftAlone.length > 0) invocation.exitCode = EXIT.failed;
    if (json) terminal.data(shown);
    else terminal.print(describe(shown, name, undone, zoneOf(config, [strategy])));
  });
}

function describe(
  { job, bills, rows, examples, leftAlone, alreadyBack, notes }: Shown,
  name: string,
  undone: string,
  zone: string,
): string {
  const changes = examples.flatMap(({ bill, billNumber, rows }) =>
    rows.map((row) => [nameBill(bill, billNumber), row.rowKey, describeChange(row)]),
  );
  const left = leftAlone.map(({ bill, billNumber, leftAlone }) => [nameBill(bill, billNumber), leftAlone!]);
  const next = job
    ? `This undo is the job ${job}, and ${name} is paused. Once its cause is put right: kdflow resume ${name}, then kdflow reconcile ${name}`
    : `Nothing was changed. To pause ${name} and put them back: kdflow undo ${name} ${undone} --yes`;
  return [
    `${job ? 'Put' : 'It would put'} back ${plural(rows, 'row')} of ${plural(bills, 'bill')}${bills > examples.length ? '. The first:' : '.'}`,
    ...(changes.length > 0 ? [table(['Bill', 'Row', 'Undo'], changes, '  '), `Times are in ${zone}.`] : []),
    ...(alreadyBack > 0
      ? [`${plural(alreadyBack, 'bill')} ${alreadyBack === 1 ? 'has' : 'have'} been put back already.`]
      : []),
    ...(left.length > 0 ? ['Left alone:', table(['Bill', 'Why'], left, '  ')] : []),
    ...notes.map((note) => oneLine(note)),
    ...(job || bills > 0 ? [next] : []),
  ].join('\n');
}
