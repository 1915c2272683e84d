// Prints how jobs ended, and sets the exit status by the worst of them.
import { isSuccess, type JobResult } from '../../activities/contract/jobs.js';
import { showTime, zoneOf } from '../../activities/contract/times.js';
import { oneLine, plural, showValue } from '../../activities/contract/words.js';
import { summariseLetters } from '../../activities/hub/dead-letters.js';
import { readDifferences } from '../../activities/hub/differences.js';
import { strategyId } from '../../activities/hub/strategies.js';
import type { Choice } from '../choose.js';
import { EXIT, exitCodeOf, type Invocation } from '../invocation.js';
import { table } from '../table.js';
import type { Ending } from './turns.js';

export async function reportJobs(
  invocation: Invocation,
  { only }: Choice,
  endings: Ending[],
  json?: boolean,
): Promise<void> {
  const codes = endings.map((ending) => {
    if (ending.fault) return exitCodeOf({ kind: ending.fault, message: ending.summary });
    const isFine = ending.outcome === 'started' || (ending.outcome === 'skipped' && !only);
    return isFine || isSuccess(ending as JobResult) ? EXIT.done : EXIT.failed;
  });
  invocation.exitCode = Math.max(invocation.exitCode, ...codes);
  const reports = await Promise.all(endings.map((ending) => addFindings(invocation, ending)));
  if (only) return reportOne(invocation, reports[0]!, json);
  if (json) return invocation.terminal.json({ results: reports.map(asJson) });
  invocation.terminal.print(describeSeveral(reports));
}

type Report = Awaited<ReturnType<typeof addFindings>>;

async function addFindings(invocation: Invocation, ending: Ending) {
  if (ending.outcome !== 'done') return { ending };
  const hub = invocation.hub();
  const differences = await readDifferences(hub, ending.job!);
  const letters = await summariseLetters(hub, strategyId(invocation.config(), ending.strategy));
  return { ending, differences, letters };
}

const asJson = ({ ending, differences, letters }: Report): object => ({
  ...ending,
  differences,
  openDeadLetters: letters?.open,
});

const unaccepted = ({ letters }: Report): number => (letters ? letters.open - letters.accepted : 0);

function reportOne(invocation: Invocation, report: Report, json?: boolean): void {
  const { terminal } = invocation;
  const { ending, differences = [] } = report;
  const { strategy, kind, outcome, summary, notes, verdict, workflowId } = ending;
  if (json) terminal.json(outcome === 'started' ? { workflowId } : asJson(report));
  if (outcome !== 'done' && outcome !== 'started') {
    const said = `${strategy}: the ${kind} ${outcome === 'failed' ? 'failed' : 'did not finish'}. ${summary}`;
    return terminal.say([said, ...notes.map((note) => oneLine(note))].join('\n'));
  }
  if (json) return;
  if (outcome === 'started') return terminal.print(`Started ${workflowId}. Follow it with: kdflow status ${strategy}`);

  terminal.print(`${strategy}: ${kind} done. ${summary}`);
  const zone = zoneOf(invocation.config(), [invocation.config().strategies[strategy]!]);
  if (verdict)
    terminal.print(`Compared from ${showTime(verdict.startedAt, zone)} to ${showTime(verdict.at, zone)} ${zone}.`);
  if (differences.length > 0) {
    const rows = differences.map(({ kind, billNumber, rowKey, column, kingdee, target }) =>
      [kind, billNumber ?? '', rowKey].concat(column ? [column, showValue(kingdee), showValue(target)] : ['', '', '']),
    );
    const repaired = kind !== 'verify' && verdict?.outcome !== 'differs';
    terminal.print(
      table(['Example', 'Bill', 'Key', 'Column', 'Kingdee', repaired ? 'Target had' : 'Target'], rows, '  '),
    );
  }
  for (const note of notes) terminal.print(oneLine(note));
  if (verdict?.outcome === 'differs') terminal.print(`Repair them with: kdflow reconcile ${strategy}`);
  if (unaccepted(report) > 0)
    terminal.print(`${plural(unaccepted(report), 'open dead letter')}: kdflow dead-letters ${strategy}`);
}

/** A comparison goes by its verdict, since "done" would pass for "equal". */
const wordFor = ({ outcome, verdict }: Ending): string => (outcome === 'done' && verdict ? verdict.outcome : outcome);

function describeSeveral(reports: Report[]): string {
  const endings = reports.map(({ ending }) => ending);
  const named = (word: string): string[] =>
    endings.filter((ending) => wordFor(ending) === word).map(({ strategy }) => strategy);
  const rows = reports.map((report) => {
    const { strategy, summary, notes } = report.ending;
    const letters = unaccepted(report) > 0 ? [`${plural(unaccepted(report), 'open dead letter')}.`] : [];
    return [strategy, wordFor(report.ending), [summary, ...notes, ...letters].join(' ')];
  });
  const tally = [...new Set(endings.map(wordFor))].map((word) => `${named(word).length} ${word}`);
  const withLetters = reports.filter(unaccepted).map(({ ending }) => ending.strategy);
  const goingOn = [...named('started'), ...named('unfinished')];
  return [
    table(['Strategy', 'Outcome', 'Result'], rows),
    `\n${endings[0]!.kind} of ${endings.length} ${endings.length === 1 ? 'strategy' : 'strategies'}: ${tally.join(', ')}.`,
    ...(named('differs').length > 0 ? [`Repair them with: kdflow reconcile ${named('differs').join(' ')}`] : []),
    ...(withLetters.length > 0 ? [`List the dead letters with: kdflow dead-letters ${withLetters.join(' ')}`] : []),
    ...(goingOn.length > 0 ? ['Follow those that go on with: kdflow status'] : []),
  ].join('\n');
}
