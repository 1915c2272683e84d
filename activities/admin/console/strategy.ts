// What is open for one strategy, and what it did last.
import type { Config } from '../../../strategies/model.js';
import type { Run } from '../../contract/jobs.js';
import { readActions, type Action } from '../../hub/actions.js';
import { readRuns } from '../../hub/runs.js';
import { strategyId } from '../../hub/strategies.js';
import { listProblemBills, PROBLEM_REASONS, type ProblemBills, type ProblemReason } from '../../hub/unsettled.js';
import type { Sql } from '../../databases/mysql/database.js';
import type { StrategyOverview } from '../overview.js';

export interface StrategyDetails {
  differences: ProblemBills;
  removals: ProblemBills;
  runs: Omit<Run, 'strategy'>[];
  actions: Action[];
}

const SHOWN = { bills: 20, runs: 10, actions: 5 };

export async function readDetails(db: Sql, config: Config, { strategy }: StrategyOverview): Promise<StrategyDetails> {
  const id = strategyId(config, strategy);
  const open = (reasons: ProblemReason[]): Promise<ProblemBills> => listProblemBills(db, id, reasons, SHOWN.bills);
  const [differences, removals, runs, actions] = await Promise.all([
    open(PROBLEM_REASONS.filter((reason) => reason !== 'held')),
    open(['held']),
    readRuns(db, id, SHOWN.runs, { eventful: true }),
    readActions(db, config.temporal.taskQueue, { strategy, limit: SHOWN.actions }),
  ]);
  return { differences, removals, runs, actions };
}
