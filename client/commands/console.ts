import { InvalidArgumentError } from 'commander';
import { Fault } from '../../activities/runtime/fault.js';
import type { Config } from '../../strategies/model.js';
import { readHostAndPort } from '../../strategies/schema/addresses.js';
import {
  CONSOLE_ADDRESS,
  readPassword,
  readSiteUrl,
  type ConsoleSettings,
} from '../../strategies/schema/console-schema.js';
import { examples, type Commands } from '../invocation.js';

const PASSWORD_VARIABLE = 'KDFLOW_CONSOLE_PASSWORD';

const argument = (read: (typed: string) => string) => (typed: string) => {
  try {
    return read(typed);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
};

export const consoleCommand: Commands = (program, invocation) => {
  program
    .command('console')
    .description('Serve the web console for ops and finance, in Chinese and English, until stopped')
    .option(
      '--listen <host:port>',
      `in place of console.listen. Any other than loopback needs logins and TLS`,
      argument((typed) => readHostAndPort(typed, CONSOLE_ADDRESS)),
    )
    .option('--allow-cleartext', 'take logins without TLS, as in a container whose port only its host can reach')
    .option('--temporal-ui <url>', 'in place of console.temporalUi', argument(readSiteUrl))
    .addHelpText('after', examples('kdflow console', 'kdflow console --listen 0.0.0.0:8234'))
    .action(async (options: Partial<Pick<ConsoleSettings, 'listen' | 'allowCleartext' | 'temporalUi'>>) => {
      const loaded = invocation.config();
      const config = withAdmin(
        { ...loaded, console: { ...loaded.console, ...options } },
        process.env[PASSWORD_VARIABLE],
      );
      // No other command needs a web server.
      const [{ startConsole }, { createLogger }] = await Promise.all([
        import('../console/server.js'),
        import('../../worker/logger.js'),
      ]);
      const logger = createLogger('info', config.secrets, (line) => invocation.terminal.streams.stdout.write(line));
      const running = await startConsole(config, { logger });
      logger.info('Console started', { url: running.url, users: Object.keys(config.console.users).length });
      await new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
      await running.stop();
      logger.info('Console stopped');
    });
};

/** A login that needs no config, for a container. The config's own admin comes first. */
function withAdmin(config: Config, password?: string): Config {
  if (!password) return config;
  try {
    const users = { admin: { password: readPassword(password), role: 'operator' as const }, ...config.console.users };
    return { ...config, console: { ...config.console, users }, secrets: [password, ...config.secrets] };
  } catch (error) {
    throw new Fault('Config', `${PASSWORD_VARIABLE}: ${(error as Error).message}`);
  }
}
