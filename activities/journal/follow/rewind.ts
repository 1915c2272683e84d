// A bill's rows as they were, worked back from the table through the journal.
import type { Cells, Entry } from '../store.js';
import type { WholeRow } from '../../targets/mysql/whole-rows.js';

/** By row key. */
export type Rows = Map<string, Cells>;

export const rowsOf = (rows: WholeRow[] = []): Rows => new Map(rows.map(({ rowKey, cells }) => [rowKey, cells]));

/** The rows before these entries, which are oldest first. */
export function rewind(rows: Rows, entries: Entry[]): Rows {
  const before = new Map(rows);
  for (const entry of entries.toReversed()) rewindOne(before, entry);
  return before;
}

/** In place, since a copy for each entry of a large bill would cost the square of its rows. */
export function rewindOne(rows: Rows, { rowKey, old }: Entry): void {
  if (old) rows.set(rowKey, { ...rows.get(rowKey), ...old });
  else rows.delete(rowKey);
}

/** Nobody knows when the edit that a repair put right was made, so the past is shown without either. */
export const withoutRepairs = (entries: Entry[]): Entry[] => entries.filter(({ cause }) => cause !== 'repair');
