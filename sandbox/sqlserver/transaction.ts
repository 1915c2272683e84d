import type { Plan } from './shapes.js';
import { insertion, type Query, type Store, type Table } from './store.js';
import { resultTokens, statementDone } from './tokens.js';

/** Each locked table, when its lock is released, and how to end its holder. Writers lock a whole table; readers see what is committed. */
export type Locks = Map<Table, { released: Promise<void>; kill: () => void }>;

/** How the engine differs from SQL Server with its default settings. */
export interface Quirks {
  /** Sends no row counts, as under SET NOCOUNT ON. */
  noCount?: boolean;
  /** A select locks nothing, whatever it asks for, as on Babelfish. */
  ignoresLockHints?: boolean;
}

/** One client's transaction. A statement outside any gets one of its own. */
export class Transaction {
  /** The name of the table that it updated. */
  updated?: string;
  private readonly writes: Query[] = [];
  private readonly held = new Map<Table, () => void>();

  constructor(
    private readonly store: Store,
    private readonly locks: Locks,
    private readonly quirks: Quirks,
    private readonly endSession: () => void,
  ) {}

  /** Returns the tokens of the reply. */
  async execute(plan: Plan, signal: AbortSignal): Promise<Buffer[]> {
    const counted = (rows: unknown[]) => statementDone(this.quirks.noCount ? undefined : rows.length);
    if ('results' in plan) return plan.results.flatMap((result) => [resultTokens(result), counted(result.rows)]);

    if (plan.kind === 'kill') return (plan.table && this.locks.get(plan.table)?.kill(), []);
    // Unlike a real server, it does not undo a definition when the transaction is rolled back.
    if (plan.kind === 'define') return (plan.run(), [statementDone(undefined)]);

    if (plan.kind === 'update' || plan.kind === 'write' || (plan.kind === 'lock' && !this.quirks.ignoresLockHints))
      await this.lock(plan.table, signal);
    signal.throwIfAborted();
    if (plan.kind === 'write') {
      this.store.run([...this.writes, ...plan.queries], 'ROLLBACK');
      for (const query of plan.queries) this.writes.push(query);
      this.updated = plan.table.name;
      return [];
    }
    const rows = this.store.run([...this.writes, plan.query], 'ROLLBACK') as (string | number | null)[][];
    if (plan.kind !== 'update') return [resultTokens({ columns: plan.columns, rows }), counted(rows)];

    this.writes.push(plan.query);
    this.updated = plan.table.name;
    const { trigger, logsTo } = plan.table;
    if (logsTo && rows[0]) {
      const log = this.store.table(logsTo);
      this.writes.push(insertion(log, { [log.columns[0]!.name]: rows[0][0]! }));
    }
    const triggerCounts = trigger || logsTo ? [counted([]), counted([...rows, ...rows])] : [];
    const rowCount = resultTokens({ columns: { changed: 'int' }, rows: [[rows.length]] });
    return [...triggerCounts, counted(rows), rowCount, counted([rows.length])];
  }

  end(how: 'commit' | 'rollback'): void {
    try {
      if (how === 'commit') this.store.run(this.writes, 'COMMIT');
    } finally {
      for (const [table, release] of this.held) {
        this.locks.delete(table);
        release();
      }
      this.held.clear();
    }
  }

  private async lock(table: Table, signal: AbortSignal): Promise<void> {
    if (this.held.has(table)) return;
    while (this.locks.has(table)) await this.locks.get(table)!.released;
    signal.throwIfAborted();
    const released = new Promise<void>((release) => this.held.set(table, release));
    this.locks.set(table, { released, kill: this.endSession });
  }
}
