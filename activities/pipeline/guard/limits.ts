// How much a job may remove before that looks more like a lost permission than like deletions.
import { shares } from '../../contract/catalogue/guard.js';
import type { Text } from '../../contract/catalogue/text.js';

export const MOST_ROWS = 1000;
const SHARE = { of: 0.1, aboveRows: 100, fromBills: 10 };
const MOST = { of: 0.5, aboveRows: 3 };

/** No larger table changes the answer, so counting can stop here. */
export const LARGE_TABLE: number = MOST_ROWS / SHARE.of;

/** `held` is how many rows the target had before any of them went. */
export function whyTooMany({ rows, bills }: { rows: number; bills: number }, held: number): Text | undefined {
  if (rows > MOST_ROWS) return shares.rows(MOST_ROWS);
  if (rows > MOST.aboveRows && rows > held * MOST.of) return shares.half;
  const isMany = rows > SHARE.aboveRows || bills >= SHARE.fromBills;
  return isMany && rows > held * SHARE.of ? shares.percent(SHARE.of * 100) : undefined;
}

/** Bills go on being deleted between `apply`'s count and the reload. */
export const isWithinAllowance = (rows: number, allowed = 0): boolean => allowed > 0 && rows <= allowed * 1.01 + 10;

/** How many audited bills may vanish at once. A write-back takes their numbers from someone else's table. */
export const MOST_VANISHED = { mirror: 50, writeback: 2 };
/** Each may cost a call. */
export const MOST_REFERENCES_ASKED = 40;
