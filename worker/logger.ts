// Structured logs, one JSON object a line, for kdflow and for Temporal's SDK alike.
import type { Logger, LogLevel, LogMetadata } from '@temporalio/common';
import { pino, type Level } from 'pino';
import { withoutSecrets } from '../activities/secrets.js';

export function createLogger(level: Level, secrets: string[], write: (line: string) => void): Logger {
  const logger = pino(
    {
      level,
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // An error's other properties may hold request headers or SQL.
      serializers: { error: (error) => (error instanceof Error ? error.stack || error.message : String(error)) },
      redact: { paths: ['taskToken'], remove: true },
    },
    { write: (line) => write(withoutSecrets(line, secrets)) },
  );
  const log = (at: LogLevel, message: string, meta: LogMetadata = {}): void =>
    logger[at.toLowerCase() as Level](meta, message);
  return {
    log,
    trace: (message, meta) => log('TRACE', message, meta),
    debug: (message, meta) => log('DEBUG', message, meta),
    info: (message, meta) => log('INFO', message, meta),
    warn: (message, meta) => log('WARN', message, meta),
    error: (message, meta) => log('ERROR', message, meta),
  };
}
