import { serve } from '../../worker/service.js';
import { examples, type DefineCommand } from '../invocation.js';
import { logLevelOption, servingOf, type LogFlags } from '../serving.js';

export const workerCommand: DefineCommand = (command, invocation) => {
  command
    .addOption(logLevelOption())
    .addHelpText('after', examples('kdflow worker', 'kdflow worker --config /etc/kdflow.yaml --log-level warn'))
    .action(async (flags: LogFlags) => {
      const serving = await servingOf(invocation, flags);
      // Temporal's native worker is slow to load, and most commands do not need it.
      const { workerService } = await import('../../worker/process.js');
      const { triggerService } = await import('../trigger/service.js');
      await serve(serving, [workerService, triggerService]);
    });
};
