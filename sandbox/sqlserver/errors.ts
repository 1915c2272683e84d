/** An error as SQL Server numbers it. Like the real ones, the message may quote a row's value. */
export class SqlError extends Error {
  constructor(
    readonly number: number,
    message: string,
    readonly severity = 16,
    /** The trigger or procedure in which it arose. */
    readonly procedure = '',
  ) {
    super(message);
  }
}

export const DEADLOCK = 1205;

export function notUnderstood(what: string): SqlError {
  return new SqlError(102, `The stand-in does not know ${what}`, 15);
}
