import type { SqlServer } from './pool.js';
import { readRows } from './read.js';
import type { KeyedValue } from './statements.js';
import type { KeyedTable } from './table.js';
import { keyToSend } from './values.js';

/** The rows that some keys name. Only the server knows whether `b`, `B` and a full-width `ｂ` are one key. */
export class Rows {
  private readonly found = new Map<string, KeyedValue[]>();

  constructor(
    private readonly server: SqlServer,
    private readonly table: KeyedTable,
  ) {}

  /** Asks for each key once. */
  async read(keys: string[]): Promise<void> {
    const unread = keys.filter((key) => !this.found.has(key));
    for (const [key, rows] of await readRows(this.server, this.table, unread)) {
      this.found.set(key, rows);
      if (!this.found.has(this.storedKey(key))) this.found.set(this.storedKey(key), rows);
    }
  }

  of(key: string): KeyedValue[] {
    return this.found.get(key)!;
  }

  /** The key as the table spells it, and so the same for all keys that name one row. With no row, the key itself. */
  storedKey(key: string): string {
    const stored = this.of(key).map((row) => keyToSend(this.table, row.key));
    return stored.sort()[0] ?? key;
  }
}
