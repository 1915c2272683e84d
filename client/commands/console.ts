import { serve } from '../../worker/service.js';
import { consoleOptions, withConsoleOptions, type ConsoleFlags } from '../console-options.js';
import { examples, type DefineCommand } from '../invocation.js';
import { servingOf } from '../serving.js';

export const consoleCommand: DefineCommand = (command, invocation) => {
  consoleOptions(command)
    .addHelpText('after', examples('kdflow console', 'kdflow console --listen 0.0.0.0:8234'))
    .action(async (flags: ConsoleFlags) => {
      const serving = await servingOf(invocation, { logLevel: 'info' }, (read) => withConsoleOptions(read, flags));
      // Most commands need no web server.
      const { consoleService } = await import('../console/service.js');
      await serve(serving, [consoleService()]);
    });
};
