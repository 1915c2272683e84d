// The flags and the variable that go over the config's `console`.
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

function readFlag(flag: string, typed: string | undefined, read: (typed: string) => string): string | undefined {
  try {
    return typed === undefined ? undefined : read(typed);
  } catch (error) {
    throw new Fault('BadRequest', `${flag}: ${(error as Error).message}`);
  }
}

/** `ownUi` is that of a Temporal which this process runs. */
export function withConsoleOptions(config: Config, flags: ConsoleFlags, ownUi = TEMPORAL_UI): Config {
  const given = config.console;
  const { allowCleartext = given.allowCleartext } = flags;
  const listen = readFlag('--listen', flags.listen, (typed) => readHostAndPort(typed, CONSOLE_ADDRESS)) ?? given.listen;
  const temporalUi =
    readFlag('--temporal-ui', flags.temporalUi, readSiteUrl) ??
    (given.temporalUi === TEMPORAL_UI ? ownUi : given.temporalUi);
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
