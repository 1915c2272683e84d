import { chooseStrategies } from '../choose.js';
import { EXIT, type Invocation } from '../invocation.js';
import { statusReport } from '../status/report.js';

export async function statusCommand(
  invocation: Invocation,
  typed: string[],
  { all, check, json }: { all?: boolean; check?: boolean; json?: boolean },
): Promise<void> {
  const config = invocation.config();
  const { strategies, only } = chooseStrategies(config, typed, { all: all || typed.length === 0 });
  const exact = only !== undefined;
  // It brings Temporal's client, which a mistake in the config need not wait for.
  const { gatherOverview } = await import('../../activities/admin/overview.js');
  const overview = await gatherOverview(config, invocation.hub(), invocation.temporal(), strategies, { exact });
  if (check && !overview.healthy) invocation.exitCode = EXIT.failed;
  if (json) invocation.terminal.json(overview);
  else invocation.terminal.print(statusReport(config, overview, Date.now()));
}
