import { chooseStrategies, takingStrategies } from '../choose.js';
import { examples, EXIT, type DefineCommand } from '../invocation.js';
import { statusReport } from '../status/report.js';

export const statusCommand: DefineCommand = (command, invocation) => {
  takingStrategies(command, 'every strategy, as when none is named')
    .option('--check', 'exit 1 if anything is failing, stale or not proven equal, for monitors')
    .option('--json', 'print the status as JSON')
    .addHelpText('after', examples('kdflow status', 'kdflow status transfer-out --json', 'kdflow status --check'))
    .action(async (typed: string[], { all, check, json }: { all?: boolean; check?: boolean; json?: boolean }) => {
      const config = invocation.config();
      const { strategies, only } = chooseStrategies(config, typed, { all: all || typed.length === 0 });
      const exact = only !== undefined;
      // It brings Temporal's client, which the help and a mistake in the config need not wait for.
      const { gatherOverview } = await import('../../activities/admin/overview.js');
      const overview = await gatherOverview(config, invocation.hub(), invocation.temporal(), strategies, { exact });
      if (check && !overview.healthy) invocation.exitCode = EXIT.failed;
      if (json) invocation.terminal.json(overview);
      else invocation.terminal.print(statusReport(config, overview, Date.now()));
    });
};
