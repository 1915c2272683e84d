// The months of several strategies at once.
import PQueue from 'p-queue';
import type { Run } from '../../contract/jobs.js';
import { DAY } from '../../contract/words.js';
import { readRuns } from '../../hub/runs.js';
import { strategyId } from '../../hub/strategies.js';
import { listMonths, type MonthSummary } from '../../months/admin/index.js';
import type { Hub } from '../../months/admin/open.js';

export interface Months {
  /** Those with changes that wait come first, then the latest. */
  months: MonthSummary[];
  /** A strategy's last proof of the past day, if it ended with no verdict. */
  unfinished: Run[];
}

const AT_ONCE = 6;

export async function readMonths(systems: Hub, strategies: string[]): Promise<Months> {
  const all = await new PQueue({ concurrency: AT_ONCE }).addAll(
    strategies.map((strategy) => async () => {
      const recent = { kind: 'prove', since: Date.now() - DAY } as const;
      const runs = await readRuns(systems.hub, strategyId(systems.config, strategy), 1, recent);
      const unfinished = runs.filter(({ outcome }) => outcome !== 'done').map((run) => ({ ...run, strategy }));
      return { unfinished, months: await listMonths(systems, strategy) };
    }),
  );
  return {
    months: all
      .flatMap(({ months }) => months)
      .sort((a, b) => Number(b.waiting > 0) - Number(a.waiting > 0) || b.month.localeCompare(a.month)),
    unfinished: all.flatMap(({ unfinished }) => unfinished),
  };
}
