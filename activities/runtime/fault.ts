import type { Text } from '../contract/catalogue/text.js';
import { fieldsOf, isTransient, refusalOf, type FaultFields, type FaultKind, type Wait } from '../contract/faults.js';

/** An error whose message is fit for workflow history: it names the cause and the fix, but no secret or row value. */
export class Fault extends Error {
  override readonly name = 'Fault';
  declare readonly system: FaultFields['system'];
  declare readonly table: FaultFields['table'];
  declare readonly symptom: FaultFields['symptom'];
  declare readonly reason: FaultFields['reason'];
  declare readonly signature: FaultFields['signature'];
  declare readonly retryAfter: FaultFields['retryAfter'];
  declare readonly hold: FaultFields['hold'];

  constructor(
    readonly kind: FaultKind,
    message: string,
    /** To say more about another fault, pass that fault here. */
    fields: FaultFields = {},
  ) {
    super(message);
    Object.assign(this, fieldsOf(fields));
  }

  get transient(): boolean {
    return isTransient(this);
  }

  /** For the person at a terminal alone, since it may hold a row's value. */
  get wholeMessage(): string {
    return this.message;
  }
}

/** What `refusalOf` gives, to be thrown. */
export function refusal(reason: Text, advice?: string, kind?: FaultKind): Fault {
  const report = refusalOf(reason, advice, kind);
  return new Fault(report.kind, report.message, report);
}

/** Nothing is wrong, but the work may not be done before a time that is known. */
export class MustWait extends Fault {
  declare readonly hold: Wait;

  constructor(message: string, hold: Wait, system?: FaultFields['system']) {
    super('Waiting', message, { system, hold, retryAfter: Math.max(hold.until - Date.now(), 1) });
  }
}
