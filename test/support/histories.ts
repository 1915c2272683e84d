import type { Client } from '@temporalio/client';
import { until } from './world.js';

/** Every run on a task queue, with its history. The list lags, so this waits until it holds the types named. */
export async function historiesOn(client: Client, queue: string, types: string[] = []) {
  const runs = await until(async () => {
    const listed = [];
    for await (const run of client.workflow.list({ query: `TaskQueue STARTS_WITH "${queue}"` })) listed.push(run);
    return types.every((type) => listed.some((run) => run.type === type)) && listed;
  });
  return Promise.all(
    runs.map(async ({ type, workflowId, runId }) => ({
      type,
      workflowId,
      history: await client.workflow.getHandle(workflowId, runId).fetchHistory(),
    })),
  );
}

/** Large signals are the quickest way to a long history. Temporal lets no run end while more arrive. */
export async function forceContinueAsNew(owner) {
  const { runId } = await owner.describe();
  for (let sent = 0; sent < 3; sent++) await owner.signal('filler', ' '.repeat(400_000));
  await until(async () => (await owner.describe()).runId !== runId);
}

/** Every text in a history, with its payloads decoded. */
export function textIn(value: unknown): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return typeof value === 'object' && value ? Object.values(value).map(textIn).join('\n') : String(value);
}

/** What the Temporal UI shows of a running workflow. */
export async function metadataOf(handle) {
  return (await handle.query('__temporal_workflow_metadata')) as {
    currentDetails: string;
    definition: Record<'signalDefinitions' | 'queryDefinitions', { name: string; description: string }[]>;
  };
}

/** The message with which a workflow failed. */
export const failureOf = (handle): Promise<string> =>
  handle.result().then(
    () => 'It did not fail.',
    (error) => error.cause?.message ?? error.message,
  );
