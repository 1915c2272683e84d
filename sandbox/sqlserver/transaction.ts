import type { Plan } from './statements.js';
import type { Query, Store, Table } from './store.js';
import { resultTokens, statementDone } from './tokens.js';

/** Each locked table, and when its lock is released. Writers lock a whole table; readers see what is committed. */
export type Locks = Map<Table, Promise<void>>;

/** One client's transaction. A statement outside any gets one of its own. */
export class Transaction {
  /** The name of the table that it updated. */
  updated?: string;
  private readonly writes: Query[] = [];
  private readonly held = new Map<Table, () => void>();

  constructor(
    private readonly store: Store,
    private readonly locks: Locks,
    private readonly noCount: boolean,
  ) {}

  /** Returns the tokens of the reply. */
  async execute(plan: Plan, signal: AbortSignal): Promise<Buffer[]> {
    const counted = (rows: unknown[]) => statementDone(this.noCount ? undefined : rows.length);
    if ('result' in plan) return [resultTokens(plan.result), counted(plan.result.rows)];

    if (plan.kind !== 'select') await this.lock(plan.table, signal);
    signal.throwIfAborted();
    const rows = this.store.run([...this.writes, plan.query], 'ROLLBACK') as (string | number | null)[][];
    if (plan.kind !== 'update') return [resultTokens({ columns: plan.columns, rows }), counted(rows)];

    this.writes.push(plan.query);
    this.updated = plan.table.name;
    const triggerCounts = plan.table.trigger ? [counted([]), counted([...rows, ...rows])] : [];
    return [...triggerCounts, counted(rows)];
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
    while (this.locks.has(table)) await this.locks.get(table);
    signal.throwIfAborted();
    this.locks.set(table, new Promise((release) => this.held.set(table, release)));
  }
}
