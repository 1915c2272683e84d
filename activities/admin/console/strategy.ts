// What is open for one strategy, and what it did last.
import type { Config } from '../../../strategies/model.js';
import type { Run } from '../../contract/jobs.js';
import { readActions, type Action } from '../../hub/actions.js';
import { DIFFERENCE_KINDS, type DifferenceKind } from '../../hub/differences.js';
import { readOpenDifferences, type OpenDifferences } from '../../hub/open-differences.js';
import { readRuns } from '../../hub/runs.js';
import { strategyId } from '../../hub/strategies.js';
import type { Sql } from '../../mysql/database.js';
import type { StrategyOverview } from '../overview.js';

export interface StrategyDetails {
  differences: OpenDifferences;
  removals?: OpenDifferences;
  runs: Omit<Run, 'strategy'>[];
  actions: Action[];
}

const SHOWN = { bills: 20, runs: 10, actions: 5 };

export async function readDetails(
  db: Sql,
  config: Config,
  { strategy, problemDetails }: StrategyOverview,
): Promise<StrategyDetails> {
  const id = strategyId(config, strategy);
  // The guard files what it holds back as rows that only the target has.
  const guardHolds = problemDetails.some(
    (problem) => problem.key === 'fault' && problem.args.kind === 'RemovalRefused',
  );
  const open = (kinds: DifferenceKind[]): Promise<OpenDifferences> => readOpenDifferences(db, id, kinds, SHOWN.bills);
  const [differences, removals, runs, actions] = await Promise.all([
    open(DIFFERENCE_KINDS.filter((kind) => kind !== 'extra' || !guardHolds)),
    guardHolds ? open(['extra']) : undefined,
    readRuns(db, id, SHOWN.runs, { eventful: true }),
    readActions(db, config.temporal.taskQueue, { strategy, limit: SHOWN.actions }),
  ]);
  return { differences, removals, runs, actions };
}
