import type { Client } from '@temporalio/client';

/** The most events, and the most bytes, in any workflow's history on a server. */
export async function longestHistory(client: Client) {
  const longest = { events: 0, bytes: 0 };
  for await (const listed of client.workflow.list()) {
    // The list gives sizes only for workflows that have ended.
    const { historyLength, historySize } = listed.closeTime
      ? listed
      : await client.workflow.getHandle(listed.workflowId).describe();
    longest.events = Math.max(longest.events, historyLength);
    longest.bytes = Math.max(longest.bytes, historySize);
  }
  return longest;
}
