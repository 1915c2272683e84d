import { serve } from '../../worker/service.js';
import { withConsoleOptions, type ConsoleFlags } from '../console-options.js';
import type { Invocation } from '../invocation.js';
import { servingOf } from '../serving.js';

export async function consoleCommand(invocation: Invocation, flags: ConsoleFlags): Promise<void> {
  const serving = await servingOf(invocation, { logLevel: 'info' }, (read) => withConsoleOptions(read, flags));
  // Most commands need no web server.
  const { consoleService } = await import('../console/service.js');
  await serve(serving, [consoleService()]);
}
