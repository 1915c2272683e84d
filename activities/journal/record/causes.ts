// Says who changed a row, from the digest of what kdflow last left in it.
import type { Cause } from '../store.js';
import type { RenameInRow } from './renames.js';
import { digestOfRow } from '../../targets/mysql/row-digest.js';
import type { Value } from '../../targets/mysql/values.js';

/** Beyond this, there are too many ways to share a row's changed columns between two causes. */
const MOST_COLUMNS_TO_SHARE = 10;

/**
 * Shares the columns in which a stored row differs from Kingdee's between their causes, in the order in which they
 * happened. `digest` is the digest of the row as kdflow left it.
 */
export function shareColumns(
  stored: Value[],
  row: Value[],
  columns: number[],
  lastDigest: string,
): [Cause, number[]][] {
  if (digestOfRow(stored) === lastDigest) return [['kingdee', columns]];
  if (digestOfRow(row) === lastDigest) return [['repair', columns]];
  // The edited columns are those which, once put right, give the row as kdflow left it.
  for (let set = 1; columns.length <= MOST_COLUMNS_TO_SHARE && set < 2 ** columns.length - 1; set++) {
    const edited = columns.filter((_, index) => set & (1 << index));
    if (digestOfRow(stored.map((value, column) => (edited.includes(column) ? row[column]! : value))) !== lastDigest)
      continue;
    return [
      ['repair', edited],
      ['kingdee', columns.filter((column) => !edited.includes(column))],
    ];
  }
  return [['both', columns]];
}

/** One entry of a row's change. `shown` are the columns that it holds. */
export interface Part extends Pick<RenameInRow, 'isOwn'> {
  cause: Cause;
  changed: number[];
  shown: number[];
}

/** Takes each rename out of Kingdee's share. Its entry also has the record's columns that stay, which say what was renamed. */
export function splitRenames(shares: [Cause, number[]][], renames: RenameInRow[], differing: number[]): Part[] {
  return shares.flatMap(([cause, some]) => {
    const renamed = (cause === 'kingdee' ? renames : []).map(({ columns, isOwn }): Part => {
      const shown = columns.filter((column) => some.includes(column) || !differing.includes(column));
      return { cause: 'rename', changed: shown.filter((column) => some.includes(column)), shown, isOwn };
    });
    const rest = some.filter((column) => !renamed.some(({ changed }) => changed.includes(column)));
    return [{ cause, changed: rest, shown: rest }, ...renamed].filter(({ changed }) => changed.length > 0);
  });
}
