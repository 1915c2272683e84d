import type { Text } from './catalogue/text.js';

/** Faults that go away by themselves, and are retried for as long as it takes. */
const TRANSIENT = [
  'Unavailable',
  'RateLimited',
  'Deadlock',
  'Superseded',
  /** For another strategy's first load, for the connection's hours, or for the next day's calls. */
  'Waiting',
  /** This worker's config or version is not the applied one, as until it has followed an `apply`. */
  'Outdated',
] as const;

/** Faults that need a person, and fail the job at once. */
type PermanentKind =
  /** A refused login, or a missing privilege. */
  | 'Credentials'
  /** The source refused the query: an unknown form or field, or a bad filter. */
  | 'BadQuery'
  /** The config does not fit the tenant, the table, or what was applied. */
  | 'Config'
  /** The data breaks a rule that the whole job depends on, such as a unique key or a size limit. */
  | 'BadData'
  /** Nearly all of a backfill's first rows were rejected for one reason. */
  | 'MostlyRejected'
  /** The target's own rules refused several bills, and took none. */
  | 'AllRefused'
  /** Kingdee gave an error that kdflow does not know, and the same one for a long time. */
  | 'UnknownError'
  | 'BadRequest'
  /** The loss guard's three: rows that would go, no rows at all, and a field that is no longer given. */
  | 'RemovalRefused'
  | 'NoRows'
  | 'FieldLost'
  | 'Bug';

export type FaultKind = (typeof TRANSIENT)[number] | PermanentKind;

/** Why work must wait, and until when, in epoch milliseconds. */
export interface Wait {
  why: 'quiet' | 'heavy' | 'calls' | 'retry-after';
  until: number;
  /** Stands for the limits in the config of the worker that made it wait. */
  limits?: string;
}

/** Another system, by the name of its connection. */
export interface System {
  type: 'kingdee' | 'hub' | 'mysql' | 'postgres' | 'sqlserver' | 'receiver';
  name: string;
}

/** What code may decide by, beside a fault's kind. The message is for people alone. */
export interface FaultFields {
  /** The system that it comes from. kdflow's own objections have none. */
  system?: System;
  /** The system's table that it concerns, if it does not concern the whole connection. */
  table?: string;
  /** What the system did, where that has a remedy of its own. */
  symptom?: 'login-refused' | 'takes-nothing' | 'unexplained-removals' | 'time-out' | 'server-error';
  /** The cause in every language, where the kind alone does not say it. It names no command. */
  reason?: Text;
  /** Of an error that kdflow does not know, and so cannot say will pass. It is equal for equal errors. */
  signature?: string;
  /** How long the system asked us to wait, in milliseconds. */
  retryAfter?: number;
  hold?: Wait;
}

/** The first of a failed activity's details. */
export interface FaultReport extends FaultFields {
  kind: FaultKind;
  message: string;
}

export const isTransient = ({ kind }: { kind: FaultKind }): boolean => TRANSIENT.some((known) => known === kind);

export function fieldsOf({ system, table, symptom, reason, signature, retryAfter, hold }: FaultFields): FaultFields {
  return { system, table, symptom, reason, signature, retryAfter, hold };
}

/** As plain data, which an error is not. */
export const reportOf = (fault: FaultReport): FaultReport => ({
  kind: fault.kind,
  message: fault.message,
  ...fieldsOf(fault),
});

/** A request that is turned down. `advice` is for a terminal, and may name a command. */
export const refusalOf = (reason: Text, advice?: string, kind: FaultKind = 'BadRequest'): FaultReport => ({
  kind,
  message: advice ? `${reason.en} ${advice}` : reason.en,
  reason,
});
