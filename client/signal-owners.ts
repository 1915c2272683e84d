// A command to an owner is a signal, which waits for a worker if need be, and an update that fetches its answer.
import { randomUUID } from 'node:crypto';
import { WorkflowUpdateRPCTimeoutOrCancelledError } from '@temporalio/client';
import type { Origin } from '../activities/contract/signals.js';
import { strategyId } from '../activities/hub/strategies.js';
import { ownerSignaller } from '../activities/owner/signal.js';
import { Fault } from '../activities/runtime/fault.js';
import { answerUpdate, type Answer, type SignalForPeople } from '../workflows/messages.js';
import { lacksWorker } from './hub-lookups.js';
import type { Connections } from './invocation.js';

export async function signalOwners(
  invocation: Connections,
  signal: SignalForPeople,
  names: string[],
  input: object,
  /** The console's record, which each owner answers too. */
  action?: number,
): Promise<Answer[]> {
  const config = invocation.config();
  const client = await invocation.temporal();
  const command = randomUUID();
  const originFor = (strategy: string): Origin => ({ command, action: action ? { id: action, strategy } : undefined });
  await Promise.all(names.map((name) => ownerSignaller(client, config)(name, signal, input, originFor(name))));
  if (await lacksWorker(invocation)) {
    return names.map((name) => ({
      text: `${name} has been signalled. No worker is running; the signal takes hold when one starts.`,
    }));
  }

  const deadline = Date.now() + 4 * config.timing.workerTimeout;
  const answers: Answer[] = [];
  for (const name of names) {
    const ask = () =>
      client.workflow.getHandle(strategyId(config, name)).executeUpdate(answerUpdate, { args: [command] });
    const answer = await client.withDeadline(deadline, ask).catch((error: Error) => {
      const why =
        error instanceof WorkflowUpdateRPCTimeoutOrCancelledError
          ? 'has not acted on it yet'
          : `gave no answer (${error.message})`;
      throw new Fault('Unavailable', `The signal was sent, but ${name} ${why}. See: kdflow status ${name}`);
    });
    answers.push(answer);
  }
  return answers;
}
