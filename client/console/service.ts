// The console as a part of a process.
import type { StartService } from '../../worker/service.js';
import { startConsole } from './server.js';

export { requireSafeAccess } from './transport.js';

export const consoleService =
  (onListening?: (url: string) => void): StartService =>
  async (config, logger) => {
    const running = await startConsole(config, { logger });
    logger.info('Console started', { url: running.url, users: Object.keys(config.console.users).length });
    onListening?.(running.url);
    return { follow: running.follow, stop: () => running.stop().then(() => void logger.info('Console stopped')) };
  };
