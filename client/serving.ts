// What the commands that run until they are stopped have in common.
import type { Level } from 'pino';
import { loadConfig } from '../strategies/load/index.js';
import type { Config } from '../strategies/model.js';
import type { Serving } from '../worker/service.js';
import type { Invocation } from './invocation.js';

export interface LogFlags {
  logLevel: Level;
}

/** `adjust` puts the command's options over the config, each time that it is read. */
export async function servingOf(
  invocation: Invocation,
  { logLevel }: LogFlags,
  adjust = (read: Config) => read,
): Promise<Serving> {
  const { terminal } = invocation;
  const config = adjust(invocation.config());
  const secrets = (terminal.secrets = [...config.secrets]);
  const { createLogger } = await import('../worker/logger.js');
  const logger = createLogger(logLevel, secrets, (line) => terminal.streams.stdout.write(line));
  return { config, secrets, logger, readConfig: () => adjust(loadConfig(config.file)) };
}
