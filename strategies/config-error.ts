/** The configuration cannot be used. The message has a line for each problem, and holds no secret. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';
}
