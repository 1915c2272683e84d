/** Faults that go away by themselves, and are retried for as long as it takes. */
const TRANSIENT = [
  'Unavailable',
  'RateLimited',
  'Deadlock',
  'Superseded',
  /** For another strategy's first load, for the connection's hours, or for the next day's calls. */
  'Waiting',
  /** This worker's config or version is not the applied one, as between `apply` and the workers' restart. */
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
  | 'BadRequest'
  /** The loss guard's three: rows that would go, no rows at all, and a field that is no longer given. */
  | 'RemovalRefused'
  | 'NoRows'
  | 'FieldLost'
  | 'Bug';

export type FaultKind = (typeof TRANSIENT)[number] | PermanentKind;

/** Why work must wait, and until when, in epoch milliseconds. */
export interface Hold {
  why: 'quiet' | 'heavy' | 'calls';
  until: number;
}

/** The first of a failed activity's details. */
export interface FaultReport {
  kind: FaultKind;
  message: string;
  retryAfter?: number;
  hold?: Hold;
}

export const isTransient = ({ kind }: { kind: FaultKind }): boolean => TRANSIENT.some((known) => known === kind);

const OPENINGS = {
  Connection: 'kingdee',
  MySQL: 'hub',
  'SQL Server': 'sqlserver',
  'The receiver': 'receiver',
} as const;

export interface System {
  type: (typeof OPENINGS)[keyof typeof OPENINGS];
  /** Of its connection. */
  name: string;
}

/** A fault that comes from another system begins by naming that system's connection. */
export function systemOf(message: string): System | undefined {
  const [, opening, name] = /^(Connection|MySQL|SQL Server|The receiver) "([^"]+)"/.exec(message) ?? [];
  return name === undefined ? undefined : { type: OPENINGS[opening as keyof typeof OPENINGS], name };
}
