import { serve } from '../../worker/service.js';
import type { Invocation } from '../invocation.js';
import { servingOf, type LogFlags } from '../serving.js';

export async function workerCommand(invocation: Invocation, flags: LogFlags): Promise<void> {
  const serving = await servingOf(invocation, flags);
  // Temporal's native worker is slow to load, and most commands do not need it.
  const { workerService } = await import('../../worker/process.js');
  const { triggerService } = await import('../trigger/service.js');
  await serve(serving, [workerService, triggerService]);
}
