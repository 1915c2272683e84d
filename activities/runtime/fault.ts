import { isTransient, type FaultKind, type Hold } from '../contract/faults.js';

/** An error whose message is fit for workflow history: it names the cause and the fix, but no secret or row value. */
export class Fault extends Error {
  override readonly name = 'Fault';

  constructor(
    readonly kind: FaultKind,
    message: string,
    /** How long the server asked us to wait, in milliseconds. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }

  get transient(): boolean {
    return isTransient(this);
  }
}

/** Nothing is wrong, but the work may not be done before a time that is known. */
export class Held extends Fault {
  constructor(
    message: string,
    readonly hold: Hold,
  ) {
    super('Waiting', message, Math.max(hold.until - Date.now(), 1));
  }
}
