import { DEADLOCK, SqlError } from './errors.js';

export interface Statement {
  /** `set` follows each login; `lock` is a select that locks its rows; `invalid` was refused before it could run. `update` is a write-back's, and `write` a copy's. */
  kind:
    | 'set'
    | 'ping'
    | 'describe'
    | 'select'
    | 'lock'
    | 'update'
    | 'write'
    | 'announce'
    | 'define'
    | 'kill'
    | 'begin'
    | 'commit'
    | 'rollback'
    | 'invalid';
  /** As it was created. For a commit or rollback, the table that the transaction updated. */
  table?: string;
  sql: string;
}

/** `after` is when the work is done and the reply not yet sent. */
export type Moment = 'before' | 'after';

/** The statement waits for the hook, which may answer with an error to send instead, or `drop` to hang up. */
export type Hook = (statement: Statement, moment: Moment) => Verdict | Promise<Verdict>;
type Verdict = SqlError | 'drop' | void;

export interface PlantedFaults {
  /** Returns a function that removes the hook. */
  intercept: (hook: Hook) => () => void;
  /** The next updates lose a deadlock, which rolls their transactions back. */
  deadlockNextUpdate: (times?: number) => void;
  /** Hangs up on the next commit of an update, before or after it takes effect. */
  dropNextCommit: (moment: Moment) => void;
  /** Fails every query on the table, by default for lack of a privilege. Returns a function that repairs it. */
  failTable: (table: string, error?: SqlError) => () => void;
}

export function plantedFaults(hooks: Set<Hook>): PlantedFaults {
  const intercept = (hook: Hook) => {
    hooks.add(hook);
    return () => void hooks.delete(hook);
  };
  return {
    intercept,
    deadlockNextUpdate(times = 1) {
      intercept(({ kind }, moment) => {
        if (kind !== 'update' || moment !== 'after' || times-- <= 0) return;
        return new SqlError(DEADLOCK, 'The transaction was chosen as the deadlock victim.', 13);
      });
    },
    dropNextCommit(when) {
      const remove = intercept(({ kind, table }, moment) => {
        if (kind !== 'commit' || !table || moment !== when) return;
        remove();
        return 'drop';
      });
    },
    failTable: (name, error = new SqlError(229, `Permission was denied on the object '${name}'.`, 14)) =>
      intercept(({ kind, table }) => (table === name && kind !== 'commit' && kind !== 'rollback' ? error : undefined)),
  };
}
