import { showTime, zoneOf } from '../../activities/contract/times.js';
import { duration } from '../../activities/contract/words.js';
import { readRuns } from '../../activities/hub/runs.js';
import { chooseStrategies } from '../choose.js';
import { appliedStrategy } from '../hub-lookups.js';
import type { Invocation } from '../invocation.js';
import { table } from '../table.js';

export async function runsCommand(
  invocation: Invocation,
  typed: string[],
  { all, limit, json }: { all?: boolean; limit: number; json?: boolean },
): Promise<void> {
  const { terminal } = invocation;
  const { strategies, only } = chooseStrategies(invocation.config(), typed, { all });
  const runsOf = async ({ name }: { name: string }) => {
    const runs = await readRuns(invocation.hub(), (await appliedStrategy(invocation, name)).id, limit);
    return runs.map((run) => ({ ...(!only && { strategy: name }), ...run }));
  };
  const runs = (await Promise.all(strategies.map(runsOf)))
    .flat()
    .sort((a, b) => b.endedAt - a.endedAt)
    .slice(0, limit);
  if (json) {
    return terminal.json(
      runs.map((run) => ({ ...run, startedAt: new Date(run.startedAt), endedAt: new Date(run.endedAt) })),
    );
  }
  if (runs.length === 0) return terminal.print(only ? `${only.name} has run no job yet.` : 'No job has run yet.');
  const zone = zoneOf(invocation.config(), strategies);
  const rows = runs.map(({ strategy, job, startedAt, endedAt, kind, outcome, summary, notes }) => [
    showTime(startedAt, zone),
    job,
    kind,
    outcome,
    duration(endedAt - startedAt),
    [...(only ? [] : [`${strategy}:`]), summary, ...notes].join(' '),
  ]);
  terminal.print(table([`Started (${zone})`, 'Job', 'Kind', 'Outcome', 'Took', 'Result'], rows));
}
