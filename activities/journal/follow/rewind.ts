// A bill's rows as they were, worked back from the table through the journal.
import type { Cells, Entry } from '../store.js';
import type { WholeRow } from '../../targets/mysql/whole-rows.js';

/** By row key. */
export type Rows = Map<string, Cells>;

export const rowsOf = (rows: WholeRow[] = []): Rows => new Map(rows.map(({ rowKey, cells }) => [rowKey, cells]));

/** The rows before these entries, which are oldest first. */
export function rewind(rows: Rows, entries: Entry[]): Rows {
  const before = new Map(rows);
  for (const { rowKey, old } of entries.toReversed()) {
    if (old) before.set(rowKey, { ...before.get(rowKey), ...old });
    else before.delete(rowKey);
  }
  return before;
}

/** Nobody knows when the edit that a repair put right was made, so the past is shown without either. */
export const withoutRepairs = (entries: Entry[]): Entry[] => entries.filter(({ cause }) => cause !== 'repair');
