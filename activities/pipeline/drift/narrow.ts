// Finds the key ranges in which two counts differ, by halving at the target's own medians.
import type { KeyRange } from '../../contract/ranges.js';

export interface Narrowing {
  /** How many more Kingdee counts in a range than is accounted for. Undefined if it will not count. */
  surplusIn(range: KeyRange): Promise<number | undefined>;
  /** A key that cuts a range into two that both hold rows, and how many the first holds. */
  halve(range: KeyRange, rows: number): Promise<{ key: string; rows: number } | undefined>;
  /** How many rows one call reads. */
  pageSize: number;
}

/**
 * Where both halves of so few pages differ, reading them all costs no more than going on. The more each half differs,
 * the likelier it is that all its pages do. `most` bounds the waste if the differences lie together after all.
 */
const FEW_PAGES = { least: 16, most: 64 };

/** Where most of a range has gone or come, halving it would only find that both halves differ. */
export const isWorthHalving = (rows: number, surplus: number, pageSize: number): boolean =>
  rows > pageSize && Math.abs(surplus) < rows / 2;

/** They come in key order, so a search can stop after any of them and go on from its last key. */
export async function* differingRanges(
  how: Narrowing,
  range: KeyRange,
  rows: number,
  surplus: number | undefined,
): AsyncGenerator<KeyRange, void, undefined> {
  if (surplus === 0) return;
  const half = surplus && isWorthHalving(rows, surplus, how.pageSize) && (await how.halve(range, rows));
  if (!half) return yield range;

  const first = { after: range.after, upTo: half.key };
  const inFirst = await how.surplusIn(first);
  if (inFirst === undefined) return yield range;
  const inEach = Math.min(Math.abs(inFirst), Math.abs(surplus - inFirst));
  const fewPages = Math.min(Math.max(inEach, FEW_PAGES.least), FEW_PAGES.most);
  if (inEach > 0 && rows <= fewPages * how.pageSize) return yield range;
  yield* differingRanges(how, first, half.rows, inFirst);
  // The second half's surplus is what the first does not explain, so each halving costs one call.
  yield* differingRanges(how, { after: half.key, upTo: range.upTo }, rows - half.rows, surplus - inFirst);
}
