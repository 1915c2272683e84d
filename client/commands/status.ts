import { gatherOverview, type StrategyOverview } from '../../activities/admin/overview.js';
import { describeProgress } from '../../activities/contract/owner.js';
import { duration, grouped, oneLine } from '../../activities/contract/words.js';
import { findStrategy } from '../../activities/owner/requests.js';
import { examples, EXIT, type Commands } from '../invocation.js';
import { table } from '../terminal.js';

export const statusCommand: Commands = (program, invocation) => {
  program
    .command('status')
    .description('Show each strategy: phase, freshness, rows, dead letters, and what is wrong')
    .argument('[strategy]')
    .option('--check', 'exit 1 if anything is failing, stale or not proven equal, for monitors')
    .option('--json', 'print the status as JSON')
    .addHelpText('after', examples('kdflow status', 'kdflow status transfer-out --json', 'kdflow status --check'))
    .action(async (typed: string | undefined, { check, json }: { check?: boolean; json?: boolean }) => {
      const { terminal } = invocation;
      const config = invocation.config();
      const overview = await gatherOverview(
        config,
        invocation.hub(),
        invocation.temporal(),
        typed ? [findStrategy(config, typed)] : Object.values(config.strategies),
      );
      if (check && !overview.healthy) invocation.exitCode = EXIT.failed;
      if (json) return terminal.json(overview);

      const head = ['Strategy', 'Phase', 'Last good sync', 'Rows', 'Dead letters', 'Last verified', 'Next run', 'Now'];
      terminal.print(table(head, overview.strategies.map(lineFor)));
      const remarks = [...overview.problems, ...overview.strategies.flatMap(remarksOn)];
      if (remarks.length > 0) terminal.print(`\n${remarks.map((remark) => oneLine(remark)).join('\n')}`);
    });
};

const ago = (time?: string): string => (time ? `${duration(Date.now() - Date.parse(time))} ago` : 'never');
const count = (number?: number): string => (number === undefined ? '-' : grouped(number));

function lineFor(overview: StrategyOverview): string[] {
  const { strategy, phase, lastGoodSync, rows, openDeadLetters, lastVerification: verified, nextRun } = overview;
  if (phase === 'unknown') return [strategy, phase, '-', '-', '-', '-', '-', '-'];
  return [
    strategy,
    phase,
    ago(lastGoodSync),
    count(rows),
    count(openDeadLetters) + (overview.acceptedDeadLetters ? ` (${count(overview.acceptedDeadLetters)} accepted)` : ''),
    ago(verified?.at) +
      (verified ? `, ${verified.outcome}${verified.outcome === 'equal' && !verified.whole ? ' in part' : ''}` : ''),
    nextRun ? `in ${duration(Date.parse(nextRun) - Date.now())}` : overview.schedulePaused ? 'schedule paused' : '-',
    nowDoing(overview),
  ];
}

function nowDoing({ paused, jobs, failing }: StrategyOverview): string {
  const job = jobs.find(({ retrying }) => retrying) ?? jobs[0];
  if (paused) return `${paused.holding ? 'paused' : 'pausing'}${paused.reason ? `: ${paused.reason}` : ''}`;
  if (job?.retrying)
    return `${job.kind} ${job.retrying.attempts > 0 ? 'retrying' : 'waiting'}: ${oneLine(job.retrying.error, 80)}`;
  if (job) return `${job.kind}: ${job.progress ? describeProgress(job.progress) : job.state}`;
  return failing ? 'failing' : 'idle';
}

function remarksOn({
  strategy,
  problems,
  ignoredSignals = [],
  absentFields = [],
  remarks = [],
}: StrategyOverview): string[] {
  return [
    ...problems,
    ...remarks.map(({ en }) => en),
    ...ignoredSignals.map(({ at, message }) => `Ignored a signal ${ago(at)}: ${message}`),
    ...(absentFields.length > 0 ? [`The tenant lacks these optional fields: ${absentFields.join(', ')}.`] : []),
  ].map((remark) => `${strategy}: ${remark}`);
}
