// What every activity runs inside: heartbeats, cancellation, and errors made fit for workflow history.
import { setMaxListeners } from 'node:events';
import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import type { Config } from '../../strategies/model.js';
import { reportOf } from '../contract/faults.js';
import { Fault } from './fault.js';
import { limitsOf } from './limits.js';
import { textWithoutSecrets, withoutSecrets } from './secrets.js';

/** A pause reaches a running activity only in the answer to a heartbeat. */
export const heartbeatInterval = ({ timing }: Config): number => Math.min(timing.workerTimeout / 6, 5000);

export async function asActivity<T>(config: Config, work: (signal: AbortSignal) => T | Promise<T>): Promise<T> {
  const context = Context.current();
  // Each of a batch's calls and statements listens while it waits.
  setMaxListeners(0, context.cancellationSignal);
  const beating = context.info.isLocal ? undefined : setInterval(() => context.heartbeat(), heartbeatInterval(config));
  try {
    return await work(context.cancellationSignal);
  } catch (error) {
    if (context.cancellationSignal.aborted) throw new CancelledFailure('Stopped on request');
    if (!(error instanceof Fault)) context.log.error('An activity met an error that kdflow does not expect', { error });
    throw toFailure(error instanceof Fault ? error : unexpected(error), config);
  } finally {
    clearInterval(beating);
  }
}

/** Its own message might quote a row, so that goes to the worker's log alone. */
function unexpected(error: unknown): Fault {
  return new Fault(
    'Bug',
    `kdflow met an unexpected ${(error as Error)?.name ?? 'error'}. The worker's log has the details.`,
  );
}

function toFailure(fault: Fault, config: Config): ApplicationFailure {
  const { kind, transient, retryAfter, message: text } = fault;
  const message = withoutSecrets(text, config.secrets).slice(0, 4000);
  const reason = fault.reason && textWithoutSecrets(fault.reason, config.secrets);
  const hold = fault.hold && { ...fault.hold, limits: limitsOf(config) };
  const failure = ApplicationFailure.create({
    message,
    type: kind,
    details: [{ ...reportOf(fault), message, reason, hold }],
    // Overtaken work cannot succeed until the owner starts a new slice, and the other two outlast three attempts.
    nonRetryable: !transient || kind === 'Superseded' || kind === 'Outdated' || kind === 'Waiting',
    nextRetryDelay: retryAfter,
  });
  failure.stack = '';
  return failure;
}
