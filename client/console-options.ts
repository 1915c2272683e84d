// The flags and the variable that go over the config's `console`.
import { InvalidArgumentError, type Command } from 'commander';
import { Fault } from '../activities/runtime/fault.js';
import type { Config } from '../strategies/model.js';
import { readHostAndPort } from '../strategies/schema/addresses.js';
import {
  CONSOLE_ADDRESS,
  readPassword,
  readSiteUrl,
  TEMPORAL_UI,
  type ConsoleSettings,
} from '../strategies/schema/console-schema.js';

export type ConsoleFlags = Partial<Pick<ConsoleSettings, 'listen' | 'allowCleartext' | 'temporalUi'>>;

const PASSWORD_VARIABLE = 'KDFLOW_CONSOLE_PASSWORD';

const argument = (read: (typed: string) => string) => (typed: string) => {
  try {
    return read(typed);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
};

export const consoleOptions = (command: Command): Command =>
  command
    .option(
      '--listen <host:port>',
      `in place of console.listen. Any other than loopback needs logins and TLS`,
      argument((typed) => readHostAndPort(typed, CONSOLE_ADDRESS)),
    )
    .option('--allow-cleartext', 'take logins without TLS, as in a container whose port only its host can reach')
    .option('--temporal-ui <url>', 'in place of console.temporalUi', argument(readSiteUrl));

/** `ownUi` is that of a Temporal which this process runs. */
export function withConsoleOptions(config: Config, flags: ConsoleFlags, ownUi = TEMPORAL_UI): Config {
  const given = config.console;
  const {
    listen = given.listen,
    allowCleartext = given.allowCleartext,
    temporalUi = given.temporalUi === TEMPORAL_UI ? ownUi : given.temporalUi,
  } = flags;
  const console = { ...given, listen, allowCleartext, temporalUi };
  return withAdmin({ ...config, console }, process.env[PASSWORD_VARIABLE]);
}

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
