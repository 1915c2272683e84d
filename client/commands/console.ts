import { serve } from '../../worker/service.js';
import { consoleOptions, withConsoleOptions, type ConsoleFlags } from '../console-options.js';
import { examples, type Commands } from '../invocation.js';
import { servingOf } from '../serving.js';

export const consoleCommand: Commands = (program, invocation) => {
  const description = 'Serve the web console for ops and finance, in Chinese and English, until stopped';
  consoleOptions(program.command('console').description(description))
    .addHelpText('after', examples('kdflow console', 'kdflow console --listen 0.0.0.0:8234'))
    .action(async (flags: ConsoleFlags) => {
      const serving = await servingOf(invocation, { logLevel: 'info' }, (read) => withConsoleOptions(read, flags));
      // Most commands need no web server.
      const { consoleService } = await import('../console/service.js');
      await serve(serving, [consoleService()]);
    });
};
