import type { Writable } from 'node:stream';
import type { Command } from 'commander';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { Fault } from '../../activities/runtime/fault.js';
import { entriesOf } from '../../activities/views/query/tables.js';
import type { Invocation } from '../invocation.js';

export async function mcpCommand(invocation: Invocation, _: object, command: Command): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config('hub');
  try {
    entriesOf(config, config.mcp.tables);
  } catch (error) {
    throw error instanceof Fault ? new Fault('Config', `mcp.tables: ${error.message}`) : error;
  }
  // The SDK is slow to import, and no other command needs it.
  const { serveMcp } = await import('../mcp/server.js');
  const streams = { input: process.stdin, output: terminal.streams.stdout as Writable };
  const log = (text: string): void => terminal.say(text);
  await withLocalSystems(config, (systems) =>
    serveMcp(systems, { version: command.parent!.version()!, ...streams, log }),
  );
}
