// The record of actions, as the pages read it. A job's workflow writes its own outcome, which a terminated one cannot.
import { WorkflowNotFoundError } from '@temporalio/client';
import { readActions, recordAnswer, type Action } from '../../activities/hub/actions.js';
import { strategyId } from '../../activities/hub/strategies.js';
import type { Backend } from './backend.js';
import { ops } from './words/actions.js';

const LOOK_EVERY = 10_000;

/** No page waits for Temporal. An open one shows the outcome when it is next read. */
export async function actionsOf(backend: Backend, filter: Parameters<typeof readActions>[2]): Promise<Action[]> {
  const actions = await readActions(backend.hub(), backend.config().temporal.taskQueue, filter);
  for (const action of actions.filter(({ outcome, answer }) => outcome === 'started' && answer))
    void backend.shared(`action ${action.id}`, LOOK_EVERY, () => noteEnded(backend, action).catch(() => undefined));
  return actions;
}

async function noteEnded(backend: Backend, { id, answer, answers }: Action): Promise<void> {
  const client = await backend.temporal();
  const workflows = new Map(
    answer!.split('\n').map((workflow) => [workflow.replace(/-[a-z]+-[\da-f]{8}$/, ''), workflow]),
  );
  for (const strategy of Object.keys(answers).filter((name) => answers[name] === null)) {
    const workflow = workflows.get(strategyId(backend.config(), strategy));
    if (!workflow) continue;
    const isRunning = await client.workflow
      .getHandle(workflow)
      .describe()
      .then(
        ({ status }) => status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW',
        (error: unknown) => !(error instanceof WorkflowNotFoundError),
      );
    // One that has just ended by itself has answered, and its answer stays.
    if (!isRunning)
      await backend
        .hub()
        .transaction((tx) => recordAnswer(tx, { id, strategy }, { outcome: 'unconfirmed', said: ops.noOutcome }));
  }
}
