// Structured logs, one JSON object a line, for kdflow and for Temporal's SDK alike.
import { TemporalFailure, type Logger, type LogLevel, type LogMetadata } from '@temporalio/common';
import { pino, type Level } from 'pino';
import { OWNER_TYPE } from '../activities/contract/signals.js';
import { withoutSecrets } from '../activities/runtime/secrets.js';

/** What the SDK adds to each line, and an operator has no use for. */
const CLUTTER = [
  'taskToken',
  'sdkComponent',
  'isLocal',
  'namespace',
  'activityId',
  'workflowRunId',
  'runId',
  'durationMs',
];

/** An ending that kdflow meant, not a bug. A workflow's arrives as a plain copy, known by its stack or its lack of one. */
const isMeant = (error: unknown): boolean =>
  error instanceof TemporalFailure || (error instanceof Error && /^(\w+Failure: |$)/.test(error.stack ?? ''));

/** An error's other properties may hold request headers or SQL. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return isMeant(error) ? error.message : error.stack || error.message;
}

/** The SDK narrates its start and stop, and reports a failed slice or request that the job's own line explains. */
function isRoutine(
  at: LogLevel,
  message: string,
  { sdkComponent, workflowType, activityType, error }: LogMetadata,
): boolean {
  // The worker's own task queue has only activities.
  if (message.startsWith('No workflows registered')) return true;
  if (sdkComponent !== 'worker') return false;
  return at === 'INFO' || (isMeant(error) && !activityType && workflowType !== OWNER_TYPE);
}

export function createLogger(level: Level, secrets: string[], write: (line: string) => void): Logger {
  const logger = pino(
    {
      level,
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { error: describe },
      redact: { paths: CLUTTER, remove: true },
    },
    { write: (line) => write(withoutSecrets(line, secrets)) },
  );
  const log = (at: LogLevel, message: string, meta: LogMetadata = {}): void =>
    logger[isRoutine(at, message, meta) ? 'debug' : (at.toLowerCase() as Level)](meta, message);
  return {
    log,
    trace: (message, meta) => log('TRACE', message, meta),
    debug: (message, meta) => log('DEBUG', message, meta),
    info: (message, meta) => log('INFO', message, meta),
    warn: (message, meta) => log('WARN', message, meta),
    error: (message, meta) => log('ERROR', message, meta),
  };
}
